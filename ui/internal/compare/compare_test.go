package compare

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

const record = `{"gpu": "Tesla T4", "driver_major": 595, "sm_clock_max_mhz": 1590, "mem_total_kb": 16777216, "thermal_alert": false, "hottest_chassis_c": 40}`

type rig struct {
	*paneltest.Page
	t   *testing.T
	tab *Tab
	// original is the T4's profile, and xml its capture. The page has it with two figures changed.
	original, xml string
}

func newRig(t *testing.T) rig {
	t.Helper()
	t4, _ := profiles.Lookup("t4")
	r := rig{t: t, tab: New(), original: t4.Profile}
	r.Page = paneltest.New(t, r.tab, t4.Profile, "")
	r.xml = smi.Run(r.Workspace().Node(), []string{"-q", "-x"}, smi.Options{}).Stdout
	r.Workspace().SetText(profile.KindProfile, strings.NewReplacer("sm_max: 1590", "sm_max: 1700", "90.04.96", "90.04.11").Replace(t4.Profile))
	return r
}

func (r rig) shows(wants ...string) {
	r.t.Helper()
	for _, want := range wants {
		if text := r.Text(); !strings.Contains(text, want) {
			r.t.Errorf("no %q in %q", want, text)
		}
	}
}

func (r rig) enter(id, text string) { r.Fire("input", id, panel.Event{Value: text}) }

func (r rig) open(name, text string) []profile.Source {
	return r.tab.Take(r.Page, []profile.Source{{Name: name, Data: []byte(text)}})
}

func TestAdoptingAndSupplyingMakeOneBox(t *testing.T) {
	r := newRig(t)
	r.shows("Compare two machines")
	r.open("t4.xml", r.xml)
	r.shows("1 mismatch, 2 undecidable", "Max Clocks / SM all 1700 MHz 1590 MHz Adopt")
	r.Click("Max Clocks / SM")
	r.shows("Not equivalent: 2 undecidable")
	r.Fire("change", "compare-exact", panel.Event{Checked: true})
	r.shows("1 mismatch")
	r.Click("compare-adopt")
	if r.Workspace().Text(profile.KindProfile) != r.original {
		t.Error("adopting both values does not give the original back")
	}
	r.enter("compare-a-memory", "16 GiB")
	r.open("", "$ cat /proc/meminfo\r\nMemTotal:  16700000 kB\nMemFree: 1 kB\n")
	r.enter("compare-a-chassis", "40")
	r.enter("compare-b-chassis", "warm")
	r.shows("is no temperature", "1 undecidable")
	r.enter("compare-b-chassis", "50")
	r.shows("One box")
	r.open("HARDWARE.toml", "[benchmarks.limits]")
	if r.shows("needs the table"); strings.Contains(r.Text(), "One box") {
		t.Error("a refused policy still gives a verdict")
	}
}

func TestFilesGoWhereTheyCanBeUsed(t *testing.T) {
	r := newRig(t)
	if len(r.open("a.yaml", r.original)) != 1 {
		t.Error("a profile was taken unasked")
	}
	r.Click("compare-a-file")
	if len(r.open("a.yaml", r.original)) != 1 {
		t.Error("a cancelled chooser takes the next file that is opened")
	}
	r.Choose([]profile.Source{{Name: "a.yaml", Data: []byte(r.original)}})
	r.Show("GPUs")
	if len(r.open("t4.xml", r.xml)) != 1 || r.open("box.json", record) != nil || !r.Showing("Compare") {
		t.Error("from another tab, a capture is to be imported and a fingerprint compared")
	}
	if r.shows("a.yaml (profile)", "box.json (fingerprint)", "16777216 kB"); strings.Contains(r.Text(), "static readings") {
		t.Error("a fingerprint has readings")
	}
}

func TestFaultsAreShownBesideTheirSide(t *testing.T) {
	r := newRig(t)
	r.Click("compare-b-file")
	r.Choose([]profile.Source{{Name: "a.mig.yaml", Data: []byte("supported_profiles: []")}})
	r.shows("a MIG table alone")
	r.enter("compare-b-paste", r.xml[:2000])
	r.shows("cut off")
	r.Fire("change", `"compare-b"`, panel.Event{Value: "l40s"})
	if r.shows("NVIDIA L40S"); strings.Contains(r.Text(), "Adopt") {
		t.Error("a built-in board is offered for adoption")
	}
	r.Workspace().SetText(profile.KindProfile, "version: [")
	r.shows("the open board does not load")
}

// newOneBox returns a rig with the host figures typed first, and then a capture that matches the open board.
func newOneBox(t *testing.T) rig {
	t.Helper()
	r := newRig(t)
	r.Workspace().SetText(profile.KindProfile, r.original)
	for _, side := range []string{"compare-a", "compare-b"} {
		r.enter(side+"-memory", "16 GiB")
		r.enter(side+"-chassis", "40")
	}
	r.open("t4.xml", r.xml)
	r.shows("One box")
	return r
}

func TestInputThatCannotBeReadLeavesNoVerdict(t *testing.T) {
	for way, fail := range map[string]func(r rig){
		"pasted in the field": func(r rig) { r.enter("compare-b-paste", r.xml[:2000]) },
		"dropped":             func(r rig) { r.open("cut.xml", r.xml[:2000]) },
	} {
		r := newOneBox(t)
		fail(r)
		if r.shows("cut off"); strings.Contains(r.Text(), "One box") || strings.Contains(r.Text(), "readings match") {
			t.Errorf("%s: %s", way, r.Text())
		}
		r.enter("compare-b-paste", r.xml)
		r.shows("One box")
	}
}

func TestHostFiguresOutliveTheirMachineWithAReminder(t *testing.T) {
	r := newOneBox(t)
	if strings.Contains(r.Text(), "previous machine") {
		t.Error("figures that were typed ahead of the first machine are doubted")
	}
	r.open("other.xml", r.xml)
	r.shows("One box", "previous machine")
	r.open("box.json", strings.Replace(record, "40}", "90}", 1))
	r.shows("90 °C")
}

func TestALostGPUIsNamedAndUndecidable(t *testing.T) {
	r := newOneBox(t)
	r.Workspace().SetText(profile.KindOverrides, "devices: {\"0\": {failure: {mode: lost}}}")
	r.shows("Not equivalent", "Lost GPUs GPU 0 none undecidable")
}
