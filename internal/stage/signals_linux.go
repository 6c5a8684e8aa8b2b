package stage

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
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

// fromTerminal reports whether a signal is one that the terminal sends to its
// whole foreground group. The command has then had it already.
func fromTerminal(s os.Signal) bool {
	if s != unix.SIGINT && s != unix.SIGQUIT {
		return false
	}
	for stream := range 3 {
		if group, err := unix.IoctlGetInt(stream, unix.TIOCGPGRP); err == nil {
			return group == unix.Getpgrp()
		}
	}
	return false
}

// Exec is the first thing to run inside the namespace. It replaces this process
// with the command, or returns the status that a shell gives for one that cannot start.
func Exec(args []string) (int, error) {
	const cannotExecute, notFound = 126, 127
	path, err := exec.LookPath(args[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		runtime.LockOSThread()
		if err = maskSignals(unix.SIG_UNBLOCK); err == nil {
			err = fmt.Errorf("starting %q: %w", path, syscall.Exec(path, args, os.Environ()))
		}
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return notFound, err
	}
	return cannotExecute, err
}
