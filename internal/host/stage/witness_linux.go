package stage

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// changeover is how long after a witness has started a signal may still be one that was sent before.
const changeover = 250 * time.Millisecond

// witness is a process in our group that blocks a signal. The terminal sends the signal of a key such as
// Ctrl-C to its whole foreground group, so it is then pending there, and one from kill is not.
type witness struct {
	pid     int
	started time.Time
	// input ends the process when it closes, as it does when we exit. It is nil for the first witness, which is bubblewrap.
	input io.Closer
}

// fromTerminal reports whether a signal came from a key, and so has reached the command already.
func (w *witness) fromTerminal(s os.Signal) bool {
	switch number, _ := s.(syscall.Signal); {
	case !inForeground():
		return false
	case isPending(number, w.pid):
		// It stays pending, so this witness can tell nothing more.
		w.replace()
		return true
	}
	return time.Since(w.started) < changeover
}

// replace starts a new witness. If that fails the old one stays, and takes every signal for a key's.
func (w *witness) replace() {
	cat := exec.Command("cat")
	input, err := cat.StdinPipe()
	if err != nil || startBlocked(cat) != nil {
		return
	}
	go cat.Wait() //nolint:errcheck // Nothing depends on it.
	if w.input != nil {
		_ = w.input.Close()
	}
	*w = witness{cat.Process.Pid, time.Now(), input}
}

// inForeground reports whether this process is in the foreground group of its terminal.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// isPending reports whether a process has been sent a signal that it blocks.
func isPending(s syscall.Signal, pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nShdPnd:\t")
	mask, _, _ := strings.Cut(rest, "\n")
	pending, _ := strconv.ParseUint(mask, 16, 64)
	return pending&(1<<(s-1)) != 0
}
