//go:build linux

package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func wantRefusal(t *testing.T, machine *nativetest.Machine, parts ...string) {
	t.Helper()
	result := machine.SMI("550", "-L")
	if result.Status == 0 || strings.Contains(result.Stdout, "GPU 0") {
		t.Errorf("exit status %d, and:\n%s", result.Status, result.Stdout)
	}
	wantText(t, result.Stdout, "Failed to initialize NVML")
	for _, part := range parts {
		if count := strings.Count(result.Stderr, part); count != 1 {
			t.Errorf("%q is there %d times, want once:\n%s", part, count, result.Stderr)
		}
	}
}

func TestRefusedProfileFailsInitWithItsFindings(t *testing.T) {
	t.Parallel()
	machine := nativetest.NewMachine(t, nativetest.Files{Profile: `version: "1.0"
system: {driver_version: "550.163.01"}
devices:
  - {index: 0, minor_number: 300, pci: {bus_id: "0000:1A:00.0"}}
  - {index: 1, pci: {bus_id: "0000:1a:00.0"}}
`})
	wantRefusal(t, machine, machine.Profile+":4:30: error", machine.Profile+":5:30: error")

	writeFile(t, machine.Profile, "version: \"1.0\"\nsystem: {num_devices: \"eight\"}\n")
	wantRefusal(t, machine, machine.Profile+":2:23: error")

	absent := filepath.Join(t.TempDir(), "absent.yaml")
	machine.Setenv("MOCK_NVML_CONFIG", absent)
	wantRefusal(t, machine, absent+": no such file")
}

func TestRefusedTableFailsInit(t *testing.T) {
	t.Parallel()
	machine := testNode(t, "")
	table := writeFile(t, filepath.Join(t.TempDir(), "other.yaml"), strings.Replace(builtIn(t, "h100").Table, "instances: 7", "instances: 8", 1))
	machine.Setenv("MOCK_MIG_PROFILES_CONFIG", table)
	wantRefusal(t, machine, table+":")
}

func TestDamagedOverridesAreReportedAndKept(t *testing.T) {
	t.Parallel()
	const damaged = "devices:\n  \"0\": {power: [\n"
	machine := testNode(t, damaged)
	result := machine.SMI("550", "-L")
	wantText(t, result.Stdout, "GPU 2: Test GPU 80GB")
	wantText(t, result.Stderr, machine.Overrides+":2:")
	if machine.SMI("550", "-pl", "300").Status == 0 {
		t.Error("a setter succeeded")
	}
	wantEqual(t, "the file", string(testenv.Read(t, machine.Overrides)), damaged)
}

func TestProfileIsFoundFromTheDriversRoot(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, dir := range []string{"usr/lib64", "config"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	writeFile(t, filepath.Join(root, "usr/lib64/libnvidia-ml.so.1"), string(testenv.Read(t, nativetest.Library(t))))
	writeFile(t, filepath.Join(root, "config/config.yaml"), builtIn(t, "t4").Profile)
	machine := nativetest.NewMachine(t, nativetest.Files{})
	machine.Setenv("LD_LIBRARY_PATH", filepath.Join(root, "usr/lib64"))
	machine.Setenv("MOCK_NVML_CONFIG", "")
	machine.Setenv("MOCK_NVML_OVERRIDES", "")
	succeed(t, machine.SMI("550", "-pl", "65"))
	wantEqual(t, "GPUs", query(t, machine, "550", "name,power.limit"), "Tesla T4, 65.00\n")
	if !exists(filepath.Join(root, "config/overrides.yaml")) {
		t.Error("the overrides are not beside the profile")
	}
}

func TestWithNoProfileTheDefaultNodeIsServed(t *testing.T) {
	t.Parallel()
	machine := nativetest.NewMachine(t, nativetest.Files{})
	machine.Setenv("MOCK_NVML_CONFIG", "")
	wantEqual(t, "GPUs", query(t, machine, "550", "name,driver_version"), strings.Repeat("Mock NVIDIA A100-SXM4-40GB, 550.163.01\n", 8))
	machine.Setenv("MOCK_NVML_NUM_DEVICES", "2")
	machine.Setenv("MOCK_NVML_DRIVER_VERSION", "535.1")
	wantEqual(t, "GPUs", query(t, machine, "550", "index,driver_version"), "0, 535.1\n1, 535.1\n")
}

func TestSeedAndTimeRepeatARun(t *testing.T) {
	t.Parallel()
	machine := testNode(t, dynamicMetrics)
	read := func(seed, time string) string {
		machine.Setenv("BOARDSMITH_SEED", seed)
		machine.Setenv("BOARDSMITH_TIME", time)
		return query(t, machine, "550", "temperature.gpu,power.draw,utilization.gpu")
	}
	first := read("7", "2026-03-04T05:06:07Z")
	wantEqual(t, "the same run", read("7", "2026-03-04T05:06:07Z"), first)
	if first == read("8", "2026-03-04T05:06:07Z") || first == read("7", "2026-03-04T05:06:08Z") {
		t.Errorf("another seed or time also reads:\n%s", first)
	}
}

func TestClusterTopologyAndFabricManagerReachClients(t *testing.T) {
	t.Parallel()
	machine := nativetest.NewMachine(t, nativetest.Files{
		Profile: "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\", num_devices: 1}\n" +
			"device_defaults: {architecture: \"hopper\", fabric: {state: \"auto\"}}\n",
		Topology: `domains: [{name: "rack", uuid: "00000000-0000-0000-0000-0000000000ab", cliques: [{id: 42, nodes: ["node-7"]}]}]`,
	})
	state := t.TempDir()
	machine.Setenv("NODE_NAME", "node-7")
	machine.Setenv("MOCK_FABRICMANAGER_STATE_DIR", state)
	wantText(t, succeed(t, machine.SMI("550", "-q")), "State : In Progress")
	writeFile(t, filepath.Join(state, "fabricmanager.ready"), "")
	wantText(t, succeed(t, machine.SMI("550", "-q")), "State : Completed", "CliqueId : 42", "ClusterUUID : 00000000-0000-0000-0000-0000000000ab")
}

func TestDebugLogsEachCallAndStrictNamesTheUnmodelled(t *testing.T) {
	t.Parallel()
	machine := testNode(t, "")
	machine.Setenv("MOCK_NVML_DEBUG", "1")
	wantText(t, machine.SMI("550", "--query-gpu=name,temperature.gpu", "--format=csv").Stderr,
		`nvmlDeviceGetName(device=GPU0, name="Test GPU 80GB", length=`, "nvmlDeviceGetTemperature(device=GPU2, sensorType=0, temp=&41) = SUCCESS")

	machine.Setenv("MOCK_NVML_DEBUG", "")
	machine.Setenv("MOCK_NVML_STRICT", "1")
	wantText(t, machine.SMI("550", "-q").Stderr, "nvmlDeviceGetVgpuHeterogeneousMode is not modelled")
}
