package capture

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func served(t *testing.T, board *profile.Board) *Capture {
	t.Helper()
	c, err := Render(board, profile.Source{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func lines(c Comparison) (all []string) {
	for _, d := range c.Differences {
		all = append(all, fmt.Sprintf("%s on %s: %s, %s", d.Reading, d.Where(), d.A, d.B))
	}
	return all
}

func TestCompareListsStaticDifferencesAlone(t *testing.T) {
	h100 := served(t, builtIn(t, "h100"))
	other := read(t, output(t, builtIn(t, "h100",
		"max_limit_mw: 700000", "max_limit_mw: 750000", "965-2G520", "999-2G520", `"1000000000002"`, `"7"`, "68920", "300000", "-8000-", "-9000-"), commandQueryXML))
	got := Compare(h100, other)
	equal(t, lines(got), []string{
		"Board Part Number on 3: 965-2G520-A800-000, 999-2G520-A800-000",
		"GPU Power Readings / Max Power Limit on all: 700.00 W, 750.00 W",
	})
	if got.Compared-got.Matched != 2 || got.Matched < 40 || !got.Differences[0].Adoptable || Compare(other, other).Differences != nil {
		t.Errorf("got %+v", got)
	}
}

func TestWhatNoProfileHoldsIsNotCounted(t *testing.T) {
	text := output(t, builtIn(t, "t4"), commandQueryXML)
	numbered := read(t, strings.Replace(text, "<gpu_part_number>N/A", "<gpu_part_number>1EB8-895-A1", 1))
	got := Compare(served(t, builtIn(t, "t4")), numbered)
	equal(t, got.NotHeld, []string{"GPU Part Number"})
	equal(t, got.Matched, got.Compared)
	equal(t, lines(Compare(read(t, text), numbered)), []string{"GPU Part Number on all: N/A, 1EB8-895-A1"})
}

func TestAProfileWithALostGPUStillCompares(t *testing.T) {
	healthy := served(t, builtIn(t, "lost-gpu", "fallen_off_bus", "healthy"))
	equal(t, lines(Compare(served(t, builtIn(t, "lost-gpu")), healthy)), nil)
	equal(t, lines(Compare(served(t, builtIn(t, "lost-gpu", "after_calls: 1", "after_calls: 0")), healthy)), nil)
}

// adopt returns the board's profile with all that it can adopt from a machine.
func adopt(t *testing.T, board *profile.Board, machine *Capture) *profile.Board {
	t.Helper()
	var table profile.Source
	if board.Table != nil {
		table = source("a.mig.yaml", board.Table.Text)
	}
	text, err := machine.Adopt(source("a.yaml", board.Doc.Text), table, Compare(served(t, board), machine).Differences...)
	if err != nil {
		t.Fatal(err)
	}
	return profile.Load(source("a.yaml", text), table)
}

func TestAdoptChangesOnlyTheLinesConcerned(t *testing.T) {
	for _, changes := range [][]string{
		{"max_limit_mw: 700000", "max_limit_mw: 750000"},
		{"965-2G520", "999-2G520"},
		{"0000:64:00.0", "0000:65:00.0"},
		{"580.105.08", "580.173.02"},
		{"total_bytes: 137438953472", "total_bytes: 68719476736", "free_bytes: 137437904896", "free_bytes: 68718428160"},
		{"    memory_app: 2619\n", ""},
	} {
		want := builtIn(t, "h100", changes...)
		equal(t, adopt(t, builtIn(t, "h100"), read(t, output(t, want, commandQueryXML))).Doc.Text, want.Doc.Text)
	}
}

func TestAdoptForOneGPUKeepsItsBlockWhole(t *testing.T) {
	capped := "platform: {module_id: 5}\n    power: {default_limit_mw: 700000, enforced_limit_mw: 500000, min_limit_mw: 200000, max_limit_mw: 700000}"
	gpus := adopt(t, builtIn(t, "h100"), read(t, output(t, builtIn(t, "h100", "platform: {module_id: 5}", capped), commandQueryXML))).Profile.GPUs()
	equal(t, []uint32{gpus[0].Power.EnforcedLimitMW, gpus[1].Power.EnforcedLimitMW, gpus[1].Power.CurrentDrawMW}, []uint32{700000, 500000, 68920})
}

func TestAdoptingEverythingTurnsOneBoardIntoAnother(t *testing.T) {
	b, _ := profiles.Lookup("b200")
	for _, board := range []*profile.Board{
		builtIn(t, "h100"),
		profile.Load(source("a.yaml", "version: \"1.0\"\nsystem: {driver_version: \"550.1\"}\ndevice_defaults: {mig: {max_gpu_instances: 7}}\n"), source("a.mig.yaml", b.Table)),
	} {
		machine := read(t, output(t, builtIn(t, "b200"), commandQueryXML))
		equal(t, lines(Compare(served(t, adopt(t, board, machine)), machine)), nil)
	}
}

func TestAdoptSaysWhenAKeyIsNotEnough(t *testing.T) {
	board, machine := builtIn(t, "t4"), read(t, output(t, builtIn(t, "a100"), commandQueryXML))
	for _, d := range Compare(served(t, board), machine).Differences {
		if d.Reading == "MIG Mode / Current" {
			if _, err := machine.Adopt(source("a.yaml", board.Doc.Text), profile.Source{}, d); err == nil || !strings.Contains(err.Error(), "depends on more") {
				t.Errorf("got %v", err)
			}
			return
		}
	}
	t.Error("the MIG modes do not differ")
}

func TestAdoptingAllAddressesKeepsEachGPUsRootAndLinks(t *testing.T) {
	board := builtIn(t, "h100")
	text, err := edit.Text(board, edit.Wire(board, edit.Pairs))
	if err != nil {
		t.Fatal(err)
	}
	board = profile.Load(source("a.yaml", text), source("a.mig.yaml", board.Table.Text))
	// The B200's GPU 3 is at the address of the H100's GPU 4.
	model := wiring.Resolve(adopt(t, board, read(t, output(t, builtIn(t, "b200"), commandQueryXML))).Profile)
	equal(t, model.GPUs[3].Address, "0000:97:00.0")
	for index := range model.GPUs {
		equal(t, []int{model.RootOf(index).NUMA, model.LinksBetween(index, index^1)}, []int{index / 4, 18})
	}
}

func TestAdoptPassesOverAnAddressThatAnotherGPUKeeps(t *testing.T) {
	board := builtIn(t, "h100")
	machine := read(t, output(t, builtIn(t, "h200", "0000:83:00.0", "0000:97:00.0"), commandQueryXML))
	left := Compare(served(t, adopt(t, board, machine)), machine)
	equal(t, lines(left), []string{"Attached GPUs on all: 8, 1", "PCI / Bus Id on all: 0000:53:00.0, 0000:97:00.0"})
	_, err := machine.Adopt(source("a.yaml", board.Doc.Text), profile.Source{}, left.Differences[1])
	if err == nil || !strings.Contains(err.Error(), "would no longer load") {
		t.Errorf("got %v", err)
	}
}

func TestAdoptForOneGPUSparesThoseThatMergeItsEntry(t *testing.T) {
	const text = `version: "1.0"
system: {driver_version: "580.65.06"}
devices:
  - &gpu {index: 0, power: {max_limit_mw: 300000}}
  - {<<: *gpu, index: 1}
`
	board := profile.Load(source("a.yaml", text), profile.Source{})
	raised := strings.NewReplacer("300000", "400000", "index: 1", "index: 1, power: {max_limit_mw: 300000}").Replace(text)
	machine := read(t, output(t, profile.Load(source("a.yaml", raised), profile.Source{}), commandQueryXML))
	gpus := adopt(t, board, machine).Profile.GPUs()
	equal(t, []uint32{gpus[0].Power.MaxLimitMW, gpus[1].Power.MaxLimitMW}, []uint32{400000, 300000})
}
