package staging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks a program's status, and that it printed each of the texts.
func expect(t *testing.T, got nativetest.Result, status int, texts ...string) {
	t.Helper()
	if got.Status != status {
		t.Errorf("got status %d, want %d:\n%s%s", got.Status, status, got.Stdout, got.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Errorf("want %q in:\n%s%s", text, got.Stdout, got.Stderr)
		}
	}
}

func copyProgram(t *testing.T, from, to string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(to), 0o755))
	must(t, os.WriteFile(to, testenv.Read(t, from), 0o755))
	return to
}

const twoRoots = `version: "1.0"
system: {driver_version: "550.163.01"}
device_defaults:
  pci: {device_id: 0x233010DE, subsystem_id: 0x16C110DE}
devices:
  - {index: 0, minor_number: 31, pci: {bus_id: "00000000:A8:00.0"}}
  - {index: 1, minor_number: 2, pci: {bus_id: "0001:0B:00.0"}}
nvlink:
  switches: [{bdf: "0000:F0:00.0", device_id: 0x22A310DE}, {bdf: "0000:F1:00.0"}]
pcie_topology:
  root_complexes:
    - {id: "pci0000:90", numa_node: 1, devices: ["00000000:A8:00.0", "0000:f0:00.0"]}
`

func TestStageWritesTheHostsFiles(t *testing.T) {
	host := nativetest.NewHost(t, "t4")
	host.WriteFile(host.Profile, twoRoots)
	dir := host.Path("node")
	expect(t, host.Run(nativetest.Boardsmith(t), "stage", "-f", host.Profile, "-o", dir), 0)

	const pci = "sys/bus/pci/devices/"
	for name, want := range map[string]string{
		pci + "0000:a8:00.0/vendor":           "0x10de\n",
		pci + "0000:a8:00.0/device":           "0x2330\n",
		pci + "0000:a8:00.0/subsystem_vendor": "0x10de\n",
		pci + "0000:a8:00.0/subsystem_device": "0x16c1\n",
		pci + "0000:a8:00.0/class":            "0x030200\n",
		pci + "0000:a8:00.0/numa_node":        "1\n",
		pci + "0001:0b:00.0/numa_node":        "-1\n",
		pci + "0000:f0:00.0/class":            "0x068000\n",
		pci + "0000:f0:00.0/numa_node":        "1\n",
		"config/config.yaml":                  twoRoots,
	} {
		if got := string(testenv.Read(t, filepath.Join(dir, name))); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]string{
		pci + "0000:a8:00.0":          "../../../devices/pci0000:90/0000:a8:00.0",
		pci + "0001:0b:00.0":          "../../../devices/pci0000:00/0001:0b:00.0",
		pci + "0000:f1:00.0":          "",
		"usr/lib64/libnvidia-ml.so.1": "libnvidia-ml.so.550.163.01",
	} {
		if got, _ := os.Readlink(filepath.Join(dir, name)); got != want {
			t.Errorf("%s leads to %q, want %q", name, got, want)
		}
	}
	minors := string(testenv.Read(t, filepath.Join(dir, "proc/driver/nvidia-caps/mig-minors")))
	// 4322 is where the driver's own listing ends.
	for _, line := range []string{"config 1\nmonitor 2\n", "\ngpu2/gi0/access 273\n", "\ngpu31/gi14/ci7/access 4322\n"} {
		if !strings.Contains(minors, line) {
			t.Errorf("mig-minors lacks %q", line)
		}
	}
	for _, name := range []string{"nvidia31", "nvidia2", "nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-caps/nvidia-cap4322"} {
		_, err := os.Stat(filepath.Join(dir, "dev", name))
		must(t, err)
	}

	// The folder can be moved, and needs no variable to find its profile.
	moved := host.Path("moved")
	must(t, os.Rename(dir, moved))
	ours := host.Run(filepath.Join(moved, "usr/bin/nvidia-smi"), "--query-gpu=pci.bus_id", "--format=csv,noheader")
	expect(t, ours, 0, "00000000:A8:00.0\n00000001:0B:00.0\n")
	host.Setenv("LD_LIBRARY_PATH", filepath.Join(moved, "usr/lib64"))
	expect(t, host.SMI("550", "--query-gpu=pci.bus_id", "--format=csv,noheader"), 0, ours.Stdout)
}

func TestStageReplacesOnlyWhatItWrote(t *testing.T) {
	host, boardsmith := nativetest.NewHost(t, "h100"), nativetest.Boardsmith(t)
	dir := host.Path("node")
	stage := func(more ...string) nativetest.Result {
		return host.Run(boardsmith, append([]string{"stage", "-f", host.Profile}, more...)...)
	}
	expect(t, stage("-o", host.Path("."), "--force"), 2, "holds other files")
	expect(t, stage("-o", dir), 0)
	expect(t, stage("-o", dir), 2, "--force")

	must(t, os.Remove(host.Path("board.mig.yaml")))
	for old, faulty := range map[string]string{`"550.163.01"`: `"../../x"`, `"pci0000:90"`: `"../etc"`, `"0001:0B:00.0"`: `"0000:a8:00.0"`} {
		host.WriteFile(host.Profile, strings.Replace(twoRoots, old, faulty, 1))
		if got := stage("-o", dir, "--force"); got.Status == 0 || !strings.Contains(got.Stderr, strings.Trim(faulty, `"`)) {
			t.Errorf("%s: got %+v", faulty, got)
		}
	}
	expect(t, host.Run(filepath.Join(dir, "usr/bin/nvidia-smi"), "-L"), 0, "GPU 7: NVIDIA H100")

	host.WriteFile(host.Profile, twoRoots)
	expect(t, stage("-o", dir, "--force"), 0)
	if links, _ := os.ReadDir(filepath.Join(dir, "sys/bus/pci/devices")); len(links) != 3 {
		t.Errorf("the PCI tree has %v, want only the new board's three devices", links)
	}
}

func TestTheLibraryIsFoundInAnArchiveOrAPrefix(t *testing.T) {
	host := nativetest.NewHost(t, "t4")
	program := copyProgram(t, nativetest.Boardsmith(t), host.Path("prefix/bin/boardsmith"))
	link := host.Path("boardsmith")
	must(t, os.Symlink(program, link))
	stage := func(dir string, more ...string) nativetest.Result {
		return host.Run(link, append([]string{"stage", "-f", host.Profile, "-o", host.Path(dir)}, more...)...)
	}
	expect(t, stage("a"), 2, "make library", "--library")
	expect(t, stage("a", "--library", host.Profile), 2, "cannot be read as one")
	expect(t, stage("a", "--library", program), 2, "does not define nvmlInit_v2")
	expect(t, stage("a", "--library", nativetest.Library(t)), 0)
	copyProgram(t, nativetest.Library(t), host.Path("prefix/lib/boardsmith/libnvidia-ml.so.1"))
	expect(t, stage("b"), 0)
}
