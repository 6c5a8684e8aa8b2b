package stage

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// bubblewrap passes on no signal, and one from the terminal would end it and
// the command with it. So it starts with these blocked, Exec unblocks them for
// the command, and Run sends them there directly.
var forwardedSignals = []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM}

// CatchSignals holds signals for [Staged.Run] to pass on. Call it before
// staging, so that no signal leaves the files behind.
func CatchSignals() (caught <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 16)
	for _, s := range forwardedSignals {
		// One that is ignored, as under nohup, stays so for the command.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals, func() { signal.Stop(signals) }
}

// maskSignals blocks or unblocks the forwarded signals in this thread, which has to be locked.
func maskSignals(how int) error {
	var set unix.Sigset_t
	for _, s := range forwardedSignals {
		set.Val[0] |= 1 << (s - 1)
	}
	return unix.PthreadSigmask(how, &set, nil)
}

// forward sends the command each signal that it has not had already, until done is closed.
func forward(signals <-chan os.Signal, commandPID, bwrapPID int, done <-chan struct{}) {
	command, _ := os.FindProcess(commandPID) // It never fails on Unix.
	defer command.Release()                  //nolint:errcheck // Nothing depends on it.
	// What came before the command existed cannot have reached it from the terminal.
	early := len(signals)
	for ; ; early-- {
		select {
		case s := <-signals:
			if early > 0 || !fromTerminal(s, bwrapPID) {
				_ = command.Signal(s) // The command may have just ended.
			}
		case <-done:
			return
		}
	}
}

// fromTerminal reports whether a signal came from a key such as Ctrl-C. The terminal sends those to its
// whole foreground group, so the command has had it, and it is pending in bubblewrap, which blocks it.
// It stays pending there, so after one Ctrl-C a SIGINT from kill is taken for another.
func fromTerminal(s os.Signal, bwrapPID int) bool {
	number, _ := s.(syscall.Signal)
	return (number == unix.SIGINT || number == unix.SIGQUIT) && inForeground() && isPending(number, bwrapPID)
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
