package edit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

const head = "version: \"1.0\"\nsystem: {driver_version: \"580.65.06\"}\n"

// plainNode is a node without addresses or wiring.
func plainNode(gpus int) string {
	return fmt.Sprintf("# my node\nversion: \"1.0\"\nsystem: {driver_version: \"580.65.06\", num_devices: %d} # stays\n", gpus)
}

func checked(text, overrides string) check.Result {
	return check.Run(check.Input{
		Profile:   profile.Source{Name: "a.yaml", Data: []byte(text)},
		Overrides: profile.Source{Name: "overrides.yaml", Data: []byte(overrides)},
	})
}

func load(text, overrides string) Documents {
	result := checked(text, overrides)
	return Documents{result.Board, result.Overrides}
}

// newProblems returns the errors and warnings of rules that found nothing before.
func newProblems(before, after check.Result) []finding.Finding {
	return slices.DeleteFunc(after.Findings, func(f finding.Finding) bool {
		return f.Severity == finding.Hint || slices.ContainsFunc(before.Findings, func(old finding.Finding) bool {
			return old.Rule == f.Rule && old.Severity == f.Severity
		})
	})
}

func mustApply(t *testing.T, docs Documents, change Change) Documents {
	t.Helper()
	after, err := Apply(docs, change)
	if err != nil {
		t.Fatalf("%v in\n%s", err, docs.Board.Doc.Text)
	}
	return after
}

func wantText(t *testing.T, doc *profile.Document, want string) {
	t.Helper()
	if diff := cmp.Diff(want, doc.Text); diff != "" {
		t.Error(diff)
	}
}

const wiredPair = head + `device_defaults: {name: "A", power: {max_limit_mw: 300000}}
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
  - {index: 1, pci: {bus_id: "0000:3B:00.0"}}
nvlink:
  device_links:
    - {index: 0, links: [{link: 0, remote_pci_bus_id: "0000:3B:00.0"}]}
    - {index: 1, links: [{link: 0, remote_pci_bus_id: "0000:17:00.0"}]}
pcie_topology: {root_complexes: [{id: "pci0000:00", devices: ["0000:17:00.0"]}]}
`

func TestAChangeOutsideItsScopeIsRefusedWhole(t *testing.T) {
	// The overrides hide GPU 1's name, which must not hide a change to it.
	docs := load(wiredPair, "devices:\n  \"1\": {name: \"B\"}\n")
	for _, c := range []struct{ path, value, reason string }{
		{"device_defaults.name", "C", "also change name of GPU 1"},
		{"devices[0].power.min_limit_mw", "1", "also change power.max_limit_mw of GPU 0"},
		{"devices[1].uuid", "GPU-1", "also change uuid of GPU 1"},
		{"system.num_devices", "1", "also change the number of GPUs"},
		{"system.cuda_version", `"13.0"`, "also change system.cuda_version"},
		{"devices[0].pci.bus_id", `"0000:18:00.0"`, "also change the root complex of GPU 0"},
		{"devices[1].pci.bus_id", `"0000:3C:00.0"`, "also change NVLink 0 of GPU 0"},
		{"devices[1].pci.bus_id", `"0000:17:00.0"`, "a.yaml would no longer load"},
		{"devices[0].name", "[", "a.yaml would no longer load"},
	} {
		change := Change{
			Scope:     Scope{GPUKeys: map[int][]string{0: {"name", "serial", "power.min_limit_mw"}, AllGPUs: {KeyAddress}}},
			Profile:   func(e *profile.Editor) { e.Set(c.path, profile.Plain(c.value)) },
			Overrides: func(e *profile.Editor) { e.Set("devices.0.serial", profile.Text("7")) },
		}
		if after, err := Apply(docs, change); err == nil || !strings.Contains(err.Error(), c.reason) || after != docs {
			t.Errorf("%s: got %v, want %q", c.path, err, c.reason)
		}
	}
	change := Change{Scope: OnGPU(0, "serial"), Overrides: func(e *profile.Editor) { e.Set("all.serial", profile.Text("7")) }}
	if _, err := Apply(docs, change); err == nil || !strings.Contains(err.Error(), "serial of GPU 1") {
		t.Errorf("an override for all GPUs gives %v", err)
	}
}

func TestLinksAndRootsFollowAGPUToItsNewAddress(t *testing.T) {
	docs := load(wiredPair, "")
	after := mustApply(t, docs, Key{docs.Board, 0, KeyAddress}.Set(profile.Text("0000:18:00.0")))
	wantText(t, after.Board.Doc, strings.ReplaceAll(wiredPair, ":17:", ":18:"))
}

const template = head + `devices:
  # The template.
  - &gpu
    index: 0
    name: "A"  # as sold
    power:
      max_limit_mw: 300000
    # Its last word.
  # The second.
  - <<: *gpu
    index: 1
  - <<: *gpu
    index: 2
`

func TestAChangeToATemplateSparesTheGPUsThatMergeIt(t *testing.T) {
	const rest = `  # The second.
  - <<: &gpu
      name: "A"
      power:
        max_limit_mw: 300000
    index: %d
  - <<: *gpu
    index: %d
`
	docs := load(template, "")
	wantText(t, mustApply(t, docs, Key{docs.Board, 0, "power.max_limit_mw"}.Set(profile.Plain("1000"))).Board.Doc, head+`devices:
  # The template.
  - index: 0
    name: "A"  # as sold
    power:
      max_limit_mw: 1000
    # Its last word.
`+fmt.Sprintf(rest, 1, 2))
	wantText(t, mustApply(t, docs, RemoveGPU(docs, 0)).Board.Doc, head+"devices:\n"+fmt.Sprintf(rest, 0, 1))
}

func TestAChangeForAllGPUsShowsThroughAliases(t *testing.T) {
	const text = head + "device_defaults: {power: &p {max_limit_mw: 300}}\ndevices: [{index: 0}, {index: 1, power: {<<: *p, min_limit_mw: 1}}]\n"
	docs := load(text, "")
	after := mustApply(t, docs, Key{docs.Board, AllGPUs, "power.max_limit_mw"}.Set(profile.Plain("400")))
	wantText(t, after.Board.Doc, strings.Replace(text, "300", "400", 1))
}

func TestARemovedGPUTakesItsCommentsAlong(t *testing.T) {
	for _, entries := range [][3]string{
		{"\n  # first\n  - index: 0\n", "  # second\n  - index: 1  # left\n    # under it\n", "  # third\n  - index: 2\n"},
		{" [\n  {index: 0}, # first\n", "  {index: 1}, # second\n", "  {index: 2} # third\n]\n"},
	} {
		docs := load(head+"devices:"+entries[0]+entries[1]+entries[2], "")
		want := head + "devices:" + entries[0] + strings.Replace(entries[2], "2", "1", 1)
		wantText(t, mustApply(t, docs, RemoveGPU(docs, 1)).Board.Doc, want)
	}
}

func TestAGPUKeepsTheDefaultPCIIdsWhenItGetsAnAddress(t *testing.T) {
	docs := load(plainNode(1), "")
	docs = mustApply(t, docs, AddGPU(docs.Board))
	docs = mustApply(t, docs, Key{docs.Board, 0, KeyAddress}.Set(profile.Text("0000:17:00.0")))
	for _, gpu := range docs.GPUs() {
		if gpu.PCI.DeviceID != pciaddr.DefaultDeviceID || gpu.PCI.SubsystemID != pciaddr.DefaultSubsystemID {
			t.Errorf("GPU %d has %+v", gpu.Index, gpu.PCI)
		}
	}
}

func TestAnAddedGPUIsLikeTheLastButHealthy(t *testing.T) {
	docs := load(head+"devices: [{name: A30, serial: SN09, pci: {device_id: 7}, memory: {total_bytes: 5}, failure: {mode: lost}}]\n", "")
	gpu := mustApply(t, docs, AddGPU(docs.Board)).GPUs()[1]
	if gpu.Name != "A30" || gpu.Serial != "SN10" || gpu.PCI.DeviceID != 7 || gpu.Memory.TotalBytes != 5 || gpu.Failure != nil {
		t.Errorf("got %+v", gpu)
	}
}

func TestInjectionRefusesWhatNothingWouldReport(t *testing.T) {
	inject := func(docs Documents, index int, fault Fault) error {
		_, err := Apply(docs, Inject(docs, index, fault))
		return err
	}
	plain := load(plainNode(2), "")
	for _, fault := range Faults() {
		if err := inject(plain, 0, fault); (err == nil) != (fault == LostGPU) {
			t.Errorf("fault %d: %v", fault, err)
		}
	}
	if inject(plain, 2, LostGPU) == nil {
		t.Error("a GPU that is not there was lost")
	}
	if inject(load(plainNode(2), "all: ["), 0, LostGPU) == nil {
		t.Error("damaged overrides were edited")
	}
}

func TestECCErrorsDoNotReviveALostGPU(t *testing.T) {
	const ecc = "device_defaults: {ecc: {mode_current: enabled}}\n"
	injected := load(plainNode(2)+ecc, "")
	injected = mustApply(t, injected, Inject(injected, 1, LostGPU))
	for _, docs := range []Documents{injected, load(plainNode(2)+ecc+"devices: [{index: 1, failure: {mode: lost}}]\n", "")} {
		if _, err := Apply(docs, Inject(docs, 1, ECCErrors)); err == nil || !strings.Contains(err.Error(), "GPU 1 is lost") {
			t.Errorf("got %v", err)
		}
		mustApply(t, docs, Inject(docs, 0, ECCErrors))
	}
}
