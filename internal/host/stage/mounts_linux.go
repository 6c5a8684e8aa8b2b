package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// realDriverDir exists while NVIDIA's kernel driver is loaded.
const realDriverDir = "proc/driver/nvidia"

// mounts works out bubblewrap's options for showing a staged folder over a host.
type mounts struct {
	staged *Staged
	// host is the host's root, which is "/" outside tests.
	host string
	// procMirror is the folder that takes the place of /proc, or "" if the host's will do.
	procMirror string

	args []string
	err  error
}

func (m *mounts) add(args ...string) { m.args = append(m.args, args...) }

func (m *mounts) options() ([]string, error) {
	m.add("--dev-bind", m.host, "/")
	paths := m.staged.hostPaths
	if m.procMirror != "" {
		m.add("--bind", m.procMirror, "/proc", "--bind", m.onHost("proc"), path.Join("/proc", hostProcName))
		m.bindStaged(modulesFile)
		m.rebuild(path.Dir(capsDir), map[string][]string{path.Base(capsDir): nil})
		paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return strings.HasPrefix(p, "proc/") })
	}
	m.graft("", paths)
	m.devices()
	return m.args, m.err
}

func (m *mounts) onHost(name string) string { return filepath.Join(m.host, name) }

func (m *mounts) onStage(name string) string { return filepath.Join(m.staged.Dir, name) }

// devices gives the command a /dev with the usual nodes and ours, and none of a real GPU.
func (m *mounts) devices() {
	m.add("--dev", "/dev", "--dev-bind-try", m.onHost("dev/shm"), "/dev/shm", "--dev-bind", m.onStage(capsDeviceDir), "/"+capsDeviceDir)
	// Where NVIDIA's driver is loaded, a node with its numbers would open a real GPU.
	_, err := os.Stat(m.onHost(realDriverDir))
	numbered := m.staged.Devices == Numbered && errors.Is(err, fs.ErrNotExist)
	for _, name := range m.staged.deviceNames {
		source := m.onStage(path.Join("dev", name))
		if !numbered {
			source = os.DevNull // a character device that can be opened
		}
		m.add("--dev-bind", source, path.Join("/dev", name))
	}
}

// graft shows staged paths, which are relative to dir, in that folder of the host.
func (m *mounts) graft(dir string, paths []string) {
	children := map[string][]string{}
	for _, p := range paths {
		name, below, deeper := strings.Cut(p, "/")
		if deeper {
			children[name] = append(children[name], below)
		} else {
			children[name] = nil
		}
	}
	// bubblewrap would create a missing mount point on the host, so a folder that lacks one is rebuilt in memory.
	for name := range children {
		if !m.canMountOver(path.Join(dir, name)) {
			m.rebuild(dir, children)
			return
		}
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		m.place(path.Join(dir, name), children[name])
	}
}

// place shows a staged path whole, or else the paths below it.
func (m *mounts) place(name string, below []string) {
	if len(below) == 0 {
		m.bindStaged(name)
	} else {
		m.graft(name, below)
	}
}

// canMountOver reports whether the host has a file or folder where the stage has one of the same type.
func (m *mounts) canMountOver(name string) bool {
	host, hostErr := os.Lstat(m.onHost(name))
	staged, stagedErr := os.Lstat(m.onStage(name))
	return hostErr == nil && stagedErr == nil && host.Mode().Type() == staged.Mode().Type() && host.Mode().Type() != fs.ModeSymlink
}

// rebuild covers a folder with an empty one, and puts the host's entries and the staged ones into that.
func (m *mounts) rebuild(dir string, children map[string][]string) {
	m.add("--tmpfs", "/"+dir)
	entries, err := os.ReadDir(m.onHost(dir))
	if !errors.Is(err, fs.ErrNotExist) {
		m.err = errors.Join(m.err, err)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		below, staged := children[entry.Name()]
		if staged && (len(below) == 0 || !m.canMountOver(name)) || m.belongsToRealGPU(name) {
			continue
		}
		m.bind(m.onHost(name), name)
	}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		m.place(path.Join(dir, name), children[name])
	}
}

// belongsToRealGPU reports whether a host path leads to NVIDIA hardware. It is
// hidden, since mig-parted would otherwise list the real GPU among ours and configure it.
func (m *mounts) belongsToRealGPU(name string) bool {
	if path.Dir(name) != pciLinksDir {
		return false
	}
	vendor, _ := os.ReadFile(m.onHost(path.Join(name, "vendor")))
	return strings.TrimSpace(string(vendor)) == fmt.Sprintf("%#x", nvidiaVendor)
}

func (m *mounts) bindStaged(name string) { m.bind(m.onStage(name), name) }

// bind shows a file or folder at name, and copies a symbolic link there.
func (m *mounts) bind(source, name string) {
	if target, err := os.Readlink(source); err == nil {
		m.add("--symlink", target, "/"+name)
	} else {
		m.add("--dev-bind-try", source, "/"+name)
	}
}
