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
	"syscall"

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
	if err := checkRunnable(s.Dir); err != nil {
		return 0, err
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
	cmd := exec.Command(bwrap, slices.Concat(options, []string{"--die-with-parent", "--"}, c.Args)...)
	cmd.Env = append(os.Environ(), s.environment(c.Overrides)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	return supervise(cmd, c.Signals)
}

// checkRunnable returns an error if programs could not find or load the staged library and nvidia-smi.
func checkRunnable(dir string) error {
	if strings.ContainsAny(dir, ":;") {
		return fmt.Errorf("%s cannot go on a search path; set TMPDIR to a folder with no colon or semicolon in its name", dir)
	}
	var fileSystem unix.Statfs_t
	if unix.Statfs(dir, &fileSystem) == nil && fileSystem.Flags&unix.ST_NOEXEC != 0 {
		return fmt.Errorf("%s is on a file system mounted noexec, where the library cannot load; set TMPDIR to a folder on another", dir)
	}
	return nil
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
	// A child inherits this thread's signal mask, and --die-with-parent watches this thread too.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := errors.Join(start(bwrap, writer), writer.Close()); err != nil {
		return 0, err
	}
	exitCode := followStatus(reader, signals, bwrap.Process.Pid)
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

// start starts bubblewrap with the forwarded signals blocked, and has it write its reports to a pipe.
func start(bwrap *exec.Cmd, reports *os.File) error {
	// The pipe keeps its number. ExtraFiles would make it 3, which the caller may be passing to the command, as make does.
	if _, err := unix.FcntlInt(reports.Fd(), unix.F_SETFD, 0); err != nil {
		return err
	}
	bwrap.Args = slices.Insert(bwrap.Args, 1, "--json-status-fd", fmt.Sprint(reports.Fd()))
	return startBlocked(bwrap)
}

// followStatus reads bubblewrap's reports to their end, and returns the command's exit code if they give one.
func followStatus(reports io.Reader, signals <-chan os.Signal, bwrapPID int) (exitCode *int) {
	done := make(chan struct{})
	defer close(done)
	decoder := json.NewDecoder(reports)
	for {
		var status bwrapStatus
		if decoder.Decode(&status) != nil {
			return exitCode
		}
		if status.ChildPID > 0 {
			go forward(signals, status.ChildPID, bwrapPID, done)
		}
		if status.ExitCode != nil {
			exitCode = status.ExitCode
		}
	}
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
