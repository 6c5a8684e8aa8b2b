package staging

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a new pseudo-terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { keyboard.Close() })
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

// trapOnTerminal runs a script on a terminal that prints the signals it gets. next expects its next line.
func trapOnTerminal(t *testing.T) (cmd *exec.Cmd, keyboard *os.File, next func(want string)) {
	t.Helper()
	r := newRunner(t, "t4")
	keyboard, terminal := openTerminal(t)
	cmd = r.script(`trap 'echo INT' INT; trap 'echo TERM; exit' TERM; echo ready; while :; do sleep 0.01 || :; done`)
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	out := bufio.NewReader(pipe)
	next = func(want string) {
		t.Helper()
		if got, err := out.ReadString('\n'); got != want+"\n" {
			t.Fatalf("got %q, %v, want %s", got, err, want)
		}
	}
	next("ready")
	return cmd, keyboard, next
}

func TestEachInterruptOnATerminalArrivesOnce(t *testing.T) {
	cmd, keyboard, next := trapOnTerminal(t)
	// This one goes to boardsmith alone, which has to pass it on.
	must(t, cmd.Process.Signal(syscall.SIGINT))
	next("INT")
	// Ctrl-C goes to the command too.
	_, err := io.WriteString(keyboard, "\x03")
	must(t, err)
	next("INT")
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	next("TERM")
	_ = cmd.Wait() // The status is that of the interrupted loop.
}

func TestKillStillInterruptsAfterCtrlC(t *testing.T) {
	cmd, keyboard, next := trapOnTerminal(t)
	_, err := io.WriteString(keyboard, "\x03")
	must(t, err)
	next("INT")
	// One that closely follows the key counts as the same, so this tries for a while, and then ends the command.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var sender sync.WaitGroup
	sender.Go(func() {
		defer cmd.Process.Signal(syscall.SIGTERM) //nolint:errcheck // The command may have ended.
		for try := 0; try < 100 && ctx.Err() == nil; try++ {
			_ = cmd.Process.Signal(syscall.SIGINT)
			time.Sleep(100 * time.Millisecond)
		}
	})
	next("INT")
	stop()
	sender.Wait()
	_ = cmd.Wait() // The status is that of the interrupted loop.
}
