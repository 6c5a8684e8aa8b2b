package stage

import (
	"errors"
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

// startBlocked starts a process with the forwarded signals blocked.
func startBlocked(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := maskSignals(unix.SIG_BLOCK); err != nil {
		return err
	}
	return errors.Join(cmd.Start(), maskSignals(unix.SIG_UNBLOCK))
}

// forward sends the command each signal that it has not had already, until done is closed.
func forward(signals <-chan os.Signal, commandPID, bwrapPID int, done <-chan struct{}) {
	command, _ := os.FindProcess(commandPID) // It never fails on Unix.
	defer command.Release()                  //nolint:errcheck // Nothing depends on it.
	// What came before the command existed cannot have reached it from the terminal.
	early := len(signals)
	witnesses := map[os.Signal]*witness{unix.SIGINT: {pid: bwrapPID}, unix.SIGQUIT: {pid: bwrapPID}}
	for ; ; early-- {
		select {
		case s := <-signals:
			if w := witnesses[s]; early > 0 || w == nil || !w.fromTerminal(s) {
				_ = command.Signal(s) // The command may have just ended.
			}
		case <-done:
			return
		}
	}
}
