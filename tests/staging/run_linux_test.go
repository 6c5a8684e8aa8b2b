package staging

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// runner calls `boardsmith run`.
type runner struct {
	*nativetest.Machine
	program string
}

func newRunner(t *testing.T, board string) runner {
	t.Helper()
	testenv.Tool(t, "bwrap")
	r := runner{nativetest.NewHost(t, board), nativetest.Boardsmith(t)}
	t.Cleanup(func() {
		if left, _ := filepath.Glob(r.Path("boardsmith-*")); len(left) > 0 {
			t.Errorf("run left %v behind", left)
		}
	})
	return r
}

func (r runner) run(args ...string) nativetest.Result {
	return r.Run(r.program, append([]string{"run", "-f", r.Profile}, args...)...)
}

func (r runner) script(text string) *exec.Cmd {
	return r.Command(r.program, "run", "-f", r.Profile, "--", "sh", "-ec", text)
}

// survey fails unless the node's files are in place, and the rest of the machine still works.
const survey = `
nvidia-smi -L | grep -q 'GPU 7: NVIDIA H100'
grep -q '^nvidia ' /proc/modules
grep -q '^gpu7/gi14/access ' /proc/driver/nvidia-caps/mig-minors
test "$(cat /sys/bus/pci/devices/0000:a8:00.0/numa_node)" = 1
test -c /dev/nvidia7
test -c /dev/nvidiactl
test /var/lib/kubelet/device-plugins -ef "$NVIDIA_DRIVER_ROOT/var/lib/kubelet/device-plugins"
touch /var/lib/kubelet/device-plugins/mine
grep -q processor /proc/cpuinfo
grep -q "^Pid:.$$" /proc/$$/status
sh -c 'test -r /proc/$$/stat'
test -r /proc/sys/kernel/pid_max
test -r /sys/devices/system/cpu/online
echo > /dev/null
echo surveyed
`

func TestRunShowsTheNodeAndChangesNothing(t *testing.T) {
	r := newRunner(t, "h100")
	hostState := func() string {
		got := r.Run("sh", "-c", "ls -d /var/lib/kubelet /var/lib/kubelet/*/mine /dev/nvidia* /proc/driver/* /sys/bus/pci/devices/*")
		return got.Stdout + got.Stderr
	}
	before := hostState()
	expect(t, r.run("sh", "-exc", survey), 0, "surveyed")
	// Inside, every mount point exists already, as on a host with NVIDIA's driver.
	expect(t, r.run(r.program, "run", "-f", r.Profile, "sh", "-exc", survey), 0, "surveyed")
	if after := hostState(); after != before {
		t.Errorf("the host had\n%s\nand now has\n%s", before, after)
	}
	if got, want := r.run("pwd").Stdout, r.Run("pwd").Stdout; got != want {
		t.Errorf("the command starts in %s, want %s", got, want)
	}
}

func TestRunHidesTheHostsOwnGPUs(t *testing.T) {
	outer, inner := newRunner(t, "h100"), nativetest.NewHost(t, "t4")
	got := outer.run(outer.program, "run", "-f", inner.Profile, "sh", "-c", "grep -l 0x10de /sys/bus/pci/devices/*/vendor; ls /dev/nvidia[0-9]")
	if want := "/sys/bus/pci/devices/0000:00:1e.0/vendor\n/dev/nvidia0\n"; got.Stdout != want {
		t.Errorf("got %+v, want %q", got, want)
	}
}

func TestRunNeedsNoRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("every other test here is running without root")
	}
	r := newRunner(t, "h100")
	r.program = copyProgram(t, r.program, r.Path("bin/boardsmith"))
	copyProgram(t, nativetest.Library(t), r.Path("bin/libnvidia-ml.so.1"))
	const nobody = 65534
	for want, cmd := range map[string]*exec.Cmd{
		"surveyed": r.script(survey),
		"sudo":     r.Command(r.program, "stage", "-f", r.Profile, "-o", "node"),
	} {
		cmd.Dir, cmd.SysProcAttr = r.Path("."), &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v, and no %q in:\n%s", cmd.Args[1], err, want, out)
		}
	}
}

func TestRunExitsAsItsCommandDoes(t *testing.T) {
	r := newRunner(t, "t4")
	expect(t, r.run("--", "sh", "-c", "exit 1"), 1)
	expect(t, r.run("sh", "-c", "exit 42"), 42)
	expect(t, r.run("sh", "-c", "kill -KILL $$"), 128+9)
	expect(t, r.run("no-such-program"), 127, "no-such-program")
	expect(t, r.run(r.Profile), 126, "permission denied")
	expect(t, r.run("printf", "%s|", "a b", "$HOME", "--help"), 0, "a b|$HOME|--help|")

	r.Setenv("SHELL", "/bin/sh")
	shell := r.Command(r.program, "run", "-f", r.Profile)
	shell.Stdin = strings.NewReader("nvidia-smi -L\n")
	if out, err := shell.Output(); err != nil || !strings.Contains(string(out), "T4") {
		t.Errorf("a shell gave %q, %v", out, err)
	}
}

// TestMain gives children the default action for the signals that this process inherited
// as ignored, as it does under nohup or as a shell's background job.
func TestMain(m *testing.M) {
	sink := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(sink, s)
		}
	}
	os.Exit(m.Run())
}

func TestRunPassesOnSignals(t *testing.T) {
	r := newRunner(t, "t4")
	const trapping = `trap 'echo caught; exit 5' HUP INT TERM USR1; echo ready; while :; do sleep 0.05 || :; done`
	for _, test := range []struct {
		script, want string
		signal       syscall.Signal
		toGroup      bool
		status       int
	}{
		{trapping, "caught", syscall.SIGTERM, false, 5},
		{trapping, "caught", syscall.SIGHUP, false, 5},
		{trapping, "caught", syscall.SIGUSR1, false, 5},
		{trapping, "caught", syscall.SIGINT, false, 5},
		{trapping, "caught", syscall.SIGINT, true, 5},
		{"echo ready; exec sleep 100", "", syscall.SIGTERM, false, 128 + 15},
	} {
		cmd := r.script(test.script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		pipe, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		out := bufio.NewReader(pipe)
		_, err = out.ReadString('\n')
		must(t, err)
		target := cmd.Process.Pid
		if test.toGroup {
			target = -target
		}
		must(t, syscall.Kill(target, test.signal))
		rest, _ := io.ReadAll(out)
		_ = cmd.Wait() // The status is checked below.
		if status := cmd.ProcessState.ExitCode(); status != test.status || !strings.HasPrefix(string(rest), test.want) {
			t.Errorf("%v, to the group %t: got status %d and %q", test.signal, test.toGroup, status, rest)
		}
	}
}

func TestTheCommandKeepsTheCallersDescriptors(t *testing.T) {
	r := newRunner(t, "t4")
	const script = `"$0" run -f "$1" sh -c 'echo three >&3; echo four >&4' 3>&1 4>&1`
	expect(t, r.Run("sh", "-c", script, r.program, r.Profile), 0, "three\nfour\n")
}

func TestOverridesArePrivateUnlessNamed(t *testing.T) {
	r := newRunner(t, "h100")
	const set, get = "nvidia-smi -i 0 -pl 300 >/dev/null; ", "nvidia-smi -i 0 --query-gpu=power.limit --format=csv,noheader"
	r.Setenv("MOCK_NVML_OVERRIDES", r.Overrides)
	expect(t, r.run("sh", "-c", set+get), 0, "300.00 W")
	expect(t, r.run("sh", "-c", get), 0, "700.00 W")
	if written, _ := filepath.Glob(r.Path("*")); len(written) != 2 {
		t.Errorf("the folder has %v, want only the profile and its table", written)
	}
	expect(t, r.run("--overrides", r.Overrides, "sh", "-c", set), 0)
	expect(t, r.run("--overrides", r.Overrides, "sh", "-c", get), 0, "300.00 W")

	r.WriteFile(r.Overrides, "devices: [")
	expect(t, r.run("--overrides", r.Overrides, "true"), 1, "faults.yaml:1")
	expect(t, r.run("--overrides", r.Path("nowhere/faults.yaml"), "true"), 2, "no folder")
}

func TestRunSaysWhatItLacks(t *testing.T) {
	r := newRunner(t, "t4")
	noexec := []string{"--unshare-user", "--uid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/", "sh", "-ec"}
	const script = `mkdir "$0"; mount -t tmpfs -o noexec none "$0"; TMPDIR=$0 exec "$@"`
	expect(t, r.Run("bwrap", append(noexec, script, r.Path("noexec"), r.program, "run", "-f", r.Profile, "true")...), 2, "mounted noexec")

	r.Setenv("PATH", r.Path("."))
	expect(t, r.run("true"), 2, "install bubblewrap")
	// This is how bubblewrap ends where user namespaces are forbidden.
	must(t, os.WriteFile(r.Path("bwrap"), []byte("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"), 0o755))
	expect(t, r.run("true"), 2, "No permissions", "user namespaces")
}

func TestRunTakesAConfigMapWithItsOverrides(t *testing.T) {
	r := newRunner(t, "t4")
	r.WriteFile(r.Profile, `apiVersion: v1
kind: ConfigMap
metadata: {name: board}
data:
  config.yaml: |
    version: "1.0"
    system: {driver_version: "550.163.01", num_devices: 1}
    device_defaults: {name: "Wrapped", thermal: {temperature_gpu_c: 30}}
  overrides.yaml: |
    all: {thermal: {temperature_gpu_c: 61}}
`)
	expect(t, r.run("nvidia-smi", "--query-gpu=name,temperature.gpu", "--format=csv,noheader"), 0, "Wrapped, 61\n")
}
