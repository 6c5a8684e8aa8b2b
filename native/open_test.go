package native_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/native"
)

// machine is a file tree and an environment of the test's own.
type machine struct {
	t      *testing.T
	root   string
	env    map[string]string
	faults []error
}

// newMachine takes names and contents in turn.
func newMachine(t *testing.T, files ...string) *machine {
	t.Helper()
	m := &machine{t: t, root: t.TempDir(), env: map[string]string{}}
	for i := 0; i < len(files); i += 2 {
		m.write(files[i], files[i+1])
	}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) write(name, text string) {
	m.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o777), os.WriteFile(m.path(name), []byte(text), 0o666)); err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) try() (*engine.Node, error) {
	return native.Open(native.Machine{
		Root: m.root, Getenv: func(name string) string { return m.env[name] }, OnFault: func(err error) { m.faults = append(m.faults, err) },
	})
}

func (m *machine) open() *engine.Node {
	m.t.Helper()
	node, err := m.try()
	if err != nil {
		m.t.Fatal(err)
	}
	node.Init()
	m.t.Cleanup(func() { node.Shutdown() })
	return node
}

func (m *machine) gpu() *engine.Device {
	m.t.Helper()
	return firstGPU(m.t, m.open())
}

// gives returns a check that a call succeeds with a value that prints as want.
func (m *machine) gives(want string) func(any, nvml.Return) {
	return func(got any, ret nvml.Return) {
		m.t.Helper()
		if fmt.Sprint(got) != want || ret != nvml.SUCCESS {
			m.t.Errorf("got %v and %v, want %s", got, ret, want)
		}
	}
}

const installed = "etc/nvml-mock/config.yaml"

func boardNamed(name string) string {
	return "version: \"1.0\"\nsystem: {driver_version: \"610.1\", num_devices: 4}\ndevice_defaults:\n  name: " + name + "\n"
}

func TestProfileSearchOrder(t *testing.T) {
	m := newMachine(t)
	m.gives("Mock NVIDIA A100-SXM4-40GB")(m.gpu().GetName())
	m.write("opt/nvml-mock/driver/config/config.yaml", boardNamed("opt"))
	m.gives("opt")(m.gpu().GetName())
	m.write(installed, boardNamed("etc"))
	m.gives("etc")(m.gpu().GetName())
	if filepath.Separator == '/' {
		m.write("my driver/config/config.yaml", boardNamed("driver"))
		m.write("proc/self/maps", "1-2 r-xp 0 08:01 5   /usr/lib/libc.so.6\n2-3 r-xp 0 08:01 7   "+m.path("my driver/usr/lib64/libnvidia-ml.so.1")+"\n")
		m.gives("driver")(m.gpu().GetName())
	}
	m.write("named.yaml", boardNamed("named"))
	m.env["MOCK_NVML_CONFIG"] = m.path("named.yaml")
	m.gives("named")(m.gpu().GetName())
}

func TestUnusableProfileIsAnError(t *testing.T) {
	m := newMachine(t, installed, boardNamed("A"), "table.yaml", "version: 1\n")
	m.env["MOCK_NVML_CONFIG"] = m.path("absent.yaml")
	if _, err := m.try(); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "absent.yaml") {
		t.Errorf("a missing profile gives %v", err)
	}
	refusedIn := func(file string) {
		t.Helper()
		_, err := m.try()
		if refusal, ok := errors.AsType[*engine.LoadError](err); !ok || filepath.Base(refusal.Findings[0].File) != file {
			t.Errorf("got %v, want a finding in %s", err, file)
		}
	}
	m.env = map[string]string{"MOCK_MIG_PROFILES_CONFIG": m.path("table.yaml")}
	refusedIn("table.yaml")
	m.write("etc/nvml-mock/config.mig.yaml", "[")
	m.env["MOCK_MIG_PROFILES_CONFIG"] = m.path("absent.yaml")
	m.open()
	clear(m.env)
	refusedIn("config.mig.yaml")
}

func TestCountAndDriverApplyOnlyWithoutAProfile(t *testing.T) {
	m := newMachine(t)
	m.env["MOCK_NVML_DRIVER_VERSION"] = `535.1: "x"`
	for count, want := range map[string]string{"0": "0", "3": "3", "99": "8", "-1": "8"} {
		m.env["MOCK_NVML_NUM_DEVICES"] = count
		m.gives(want)(m.open().DeviceGetCount())
	}
	m.gives(`535.1: "x"`)(m.open().SystemGetDriverVersion())
	if len(m.faults) == 0 || !strings.Contains(m.faults[0].Error(), `MOCK_NVML_NUM_DEVICES is "-1"`) {
		t.Errorf("the faults are %v", m.faults)
	}
	m.env["MOCK_NVML_NUM_DEVICES"] = "0"
	m.write(installed, boardNamed("A"))
	m.gives("4")(m.open().DeviceGetCount())
	m.gives("610.1")(m.open().SystemGetDriverVersion())
}

func TestDeviceNodesDecideVisibility(t *testing.T) {
	m := newMachine(t, installed, boardNamed("A")+"devices: [{index: 2, minor_number: 9}]\n", "dev/nvidiactl", "", "dev/nvidia2", "")
	m.gives("4")(m.open().DeviceGetCount())
	m.write("dev/nvidia9", "")
	m.gives("1")(m.open().DeviceGetCount())
	m.gives("9")(m.gpu().GetMinorNumber())
}

func TestAnotherProcesssOverridesArriveWithinTheTTL(t *testing.T) {
	m := newMachine(t, installed, boardNamed("A"), "etc/nvml-mock/overrides.yaml", "all: {serial: beside}")
	m.gives("beside")(m.gpu().GetSerial())
	m.env["MOCK_NVML_OVERRIDES"], m.env["MOCK_NVML_OVERRIDES_TTL"] = m.path("state/o.yaml"), "0"
	eager := m.gpu()
	m.env["MOCK_NVML_OVERRIDES_TTL"] = "5ms"
	polling := m.gpu()
	if ret := m.gpu().SetPersistenceMode(nvml.FEATURE_ENABLED); ret != nvml.SUCCESS {
		t.Fatal(ret)
	}
	m.gives("1")(eager.GetPersistenceMode())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if mode, _ := polling.GetPersistenceMode(); mode == nvml.FEATURE_ENABLED {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("the change never arrived")
		}
	}
}

func TestTimeEpochAndSeed(t *testing.T) {
	m := newMachine(t, installed, boardNamed("A")+"  dynamic_metrics: {power: {base_mw: 1000000, variance_mw: 1000000}}\n",
		"proc/stat", fmt.Sprintf("cpu 1 2\nbtime %d\nprocesses 3\n", time.Now().Add(-time.Hour).Unix()))
	if data, _ := m.gpu().GetBBXTimeData_v1(); data.TimeRun/3600 != 1 {
		t.Errorf("the driver has run for %d s, want an hour", data.TimeRun)
	}
	m.env["BOARDSMITH_TIME"] = "1970-01-01T01:10:00+01:00"
	m.gives("{0}")(m.gpu().GetBBXTimeData_v1())
	m.env["MOCK_NVML_EPOCH"] = "100"
	m.gives("{500}")(m.gpu().GetBBXTimeData_v1())
	draw, _ := m.gpu().GetPowerUsage()
	m.env["BOARDSMITH_TIME"] = "600"
	m.gives(fmt.Sprint(draw))(m.gpu().GetPowerUsage())
	m.env["BOARDSMITH_SEED"] = "1"
	if other, _ := m.gpu().GetPowerUsage(); other == draw {
		t.Error("the seed changes nothing")
	}
	for _, name := range []string{"BOARDSMITH_SEED", "BOARDSMITH_TIME"} {
		m.env = map[string]string{name: "soon"}
		if _, err := m.try(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a bad %s gives %v", name, err)
		}
	}
}
