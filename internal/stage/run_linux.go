package stage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Run runs a command in a mount namespace where the staged files stand at the
// host's paths, and returns its exit status. That is 128 + N if signal N ended it.
func (s *Staged) Run(c Command) (int, error) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return 0, errors.New("this command needs bubblewrap, and there is no bwrap on PATH; " +
			"install it with 'apt-get install bubblewrap' or 'dnf install bubblewrap'")
	}
	if strings.ContainsAny(s.Dir, ":;") {
		return 0, fmt.Errorf("%s cannot go on a search path; set TMPDIR to a folder with no colon or semicolon in its name", s.Dir)
	}
	m := mounts{staged: s, host: "/"}
	if _, err := os.Stat("/" + modulesFile); err != nil {
		mirror, err := mirrorProc(s.Dir)
		if err != nil {
			return 0, err
		}
		defer mirror.stop()
		m.procMirror = mirror.dir
	}
	options, err := m.options()
	if err != nil {
		return 0, err
	}
	if os.Geteuid() == 0 && !canMount() {
		options = append(options, "--unshare-user") // bubblewrap does this by itself only for other users.
	}
	cmd := exec.Command(bwrap, slices.Concat(options, []string{"--die-with-parent", "--json-status-fd", "3", "--"}, c.Args)...)
	cmd.Env = append(os.Environ(), s.environment(c.Overrides)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	return supervise(cmd, c.Signals)
}

// canMount reports whether this process has CAP_SYS_ADMIN, which root in a container usually lacks.
func canMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// bwrapStatus is a line that bubblewrap writes to its --json-status-fd.
type bwrapStatus struct {
	ChildPID int `json:"child-pid"`
	// ExitCode is written only if the namespace was set up and the command started.
	ExitCode *int `json:"exit-code"`
}

// supervise runs bubblewrap, and passes signals on to its child until that has ended.
func supervise(bwrap *exec.Cmd, signals <-chan os.Signal) (int, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	bwrap.ExtraFiles = []*os.File{writer}
	// A child inherits this thread's signal mask, and --die-with-parent watches this thread too.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := maskSignals(unix.SIG_BLOCK); err != nil {
		return 0, err
	}
	if err := errors.Join(bwrap.Start(), maskSignals(unix.SIG_UNBLOCK), writer.Close()); err != nil {
		return 0, err
	}
	exitCode := followStatus(reader, signals)
	err = bwrap.Wait()
	switch {
	case exitCode != nil:
		return *exitCode, nil
	case bwrap.ProcessState.Exited():
		return 0, errors.New("bubblewrap could not set up the namespace. It needs root, or user namespaces: " +
			"check the sysctls user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns, and start a container with --privileged")
	}
	return 0, fmt.Errorf("bubblewrap: %w", err)
}

// followStatus reads bubblewrap's reports to their end, and returns the command's exit code if they give one.
func followStatus(reports io.Reader, signals <-chan os.Signal) (exitCode *int) {
	done := make(chan struct{})
	defer close(done)
	decoder := json.NewDecoder(reports)
	for {
		var status bwrapStatus
		if decoder.Decode(&status) != nil {
			return exitCode
		}
		if status.ChildPID > 0 {
			go forward(signals, status.ChildPID, done)
		}
		if status.ExitCode != nil {
			exitCode = status.ExitCode
		}
	}
}

func forward(signals <-chan os.Signal, pid int, done <-chan struct{}) {
	command, _ := os.FindProcess(pid) // It never fails on Unix.
	defer command.Release()
	// What came before the command existed cannot have reached it from the terminal.
	early := len(signals)
	for ; ; early-- {
		select {
		case s := <-signals:
			if early > 0 || !fromTerminal(s) {
				_ = command.Signal(s) // The command may have just ended.
			}
		case <-done:
			return
		}
	}
}
