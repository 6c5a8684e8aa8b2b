package stage

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// hostProcName is the entry of the mirror on which the host's /proc is mounted.
	hostProcName = ".host"
	// A process has to find its own folder as soon as it starts, so links are
	// made ahead, for more ids than a machine gives out in one refresh.
	pidsAhead     = 2048
	mirrorRefresh = 100 * time.Millisecond
	// lowestReusedPID is where the kernel starts again after the highest id.
	lowestReusedPID = 300
)

// procMirror is a folder of links into the host's /proc, to which files can be
// added. A kernel built without modules has no /proc/modules to mount ours on,
// and procfs allows neither a new file nor an overlay.
type procMirror struct {
	dir string
	// links holds the names that are linked now.
	links map[string]bool
	quit  chan struct{}
}

// mirrorProc makes a mirror inside parent, and keeps it up to date until it is stopped.
func mirrorProc(parent string) (*procMirror, error) {
	m := &procMirror{dir: filepath.Join(parent, ".proc"), quit: make(chan struct{})}
	if err := errors.Join(os.Mkdir(m.dir, 0o755), m.refresh()); err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case <-time.After(mirrorRefresh):
				_ = m.refresh() // A link that fails is tried again at the next refresh.
			case <-m.quit:
				return
			}
		}
	}()
	return m, nil
}

// stop returns once the mirror no longer changes.
func (m *procMirror) stop() { m.quit <- struct{}{} }

func (m *procMirror) refresh() error {
	// In this order, a process that starts in between is in one list or both.
	names := comingPIDs()
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// The mounts give the mirror a driver folder of its own.
		if entry.Name() != "driver" {
			names = append(names, entry.Name())
		}
	}
	links := make(map[string]bool, len(names))
	for _, name := range names {
		if !m.links[name] {
			failed := os.Symlink(path.Join(hostProcName, name), filepath.Join(m.dir, name))
			if failed != nil && !errors.Is(failed, fs.ErrExist) {
				err = failed
				continue
			}
		}
		links[name] = true
	}
	for name := range m.links {
		if !links[name] {
			_ = os.Remove(filepath.Join(m.dir, name)) // A link to a process that has ended does no harm.
		}
	}
	m.links = links
	return err
}

// comingPIDs returns the last id that the kernel gave out, and those that follow it.
func comingPIDs() (pids []string) {
	pid, limit := lastNumber("/proc/loadavg"), lastNumber("/proc/sys/kernel/pid_max")
	for range pidsAhead {
		pids = append(pids, strconv.Itoa(pid))
		if pid++; pid == limit {
			pid = lowestReusedPID
		}
	}
	return pids
}

// lastNumber returns the number that a file ends with, or 0.
func lastNumber(file string) int {
	data, _ := os.ReadFile(file)
	text := strings.TrimSpace(string(data))
	number, _ := strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
	return number
}
