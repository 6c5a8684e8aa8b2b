package workspace

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func builtIn(name string) share.Workspace {
	b, _ := profiles.Lookup(name)
	return share.Workspace{Name: name + ".yaml", Profile: share.Document{Text: b.Profile}, Table: share.Document{Text: b.Table}}
}

func open(state share.Workspace) *Workspace {
	w := new(Workspace)
	w.Replace(state)
	return w
}

func powerLimit(t *testing.T, w *Workspace) uint32 {
	t.Helper()
	gpu, _ := w.Node().DeviceGetHandleByIndex(0)
	limit, ret := gpu.GetEnforcedPowerLimit()
	if ret != nvml.SUCCESS {
		t.Fatal(ret)
	}
	return limit
}

func TestALoadedBoardIsServedBeforeItIsChecked(t *testing.T) {
	state := builtIn("t4")
	state.Profile.Text += "colour: red\n"
	state.Overrides.Text = "all: {power: {enforced_limit_mw: 65000}}\n"
	w := open(state)
	if !w.Load() || w.Stale() || powerLimit(t, w) != 65000 || w.result != nil {
		t.Fatalf("stale %t, checked %t", w.Stale(), w.result != nil)
	}
	if got, want := w.Findings(), open(state).Findings(); len(want) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
	if w.SetText(profile.KindProfile, "version: ["); !w.Stale() {
		t.Error("an edit is taken to load too")
	}
	for _, kind := range share.Kinds() {
		w := open(state)
		if w.SetText(kind, "["); w.Load() || w.served != nil {
			t.Errorf("a damaged %s loads", kind)
		}
	}
}

func TestTheLastGoodBoardIsServedUntilAnotherIsOpened(t *testing.T) {
	w := open(builtIn("t4"))
	if w.Stale() || powerLimit(t, w) != 70000 {
		t.Fatal("the T4 is not served")
	}
	w.SetText(profile.KindProfile, "version: [")
	if !w.Stale() || powerLimit(t, w) != 70000 || finding.Count(w.Findings(), finding.Error) == 0 {
		t.Errorf("stale %t, findings %v", w.Stale(), w.Findings())
	}
	if w.Replace(w.State()); w.Node() != nil {
		t.Error("one board's node stands in for another")
	}
}

func TestSettersWriteTheOverridesAndDamagedOnesKeepTheLastGood(t *testing.T) {
	w := open(builtIn("t4"))
	revision := w.Revision()
	gpu, _ := w.Node().DeviceGetHandleByIndex(0)
	if ret := gpu.SetPowerManagementLimit(65000); ret != nvml.SUCCESS {
		t.Fatal(ret)
	}
	if !strings.Contains(w.Text(profile.KindOverrides), "65000") || w.Revision() == revision || powerLimit(t, w) != 65000 {
		t.Fatalf("overrides:\n%s", w.Text(profile.KindOverrides))
	}
	w.SetText(profile.KindOverrides, "all: [")
	if powerLimit(t, w) != 65000 || w.Node().OverridesFault() == nil {
		t.Errorf("limit %d with findings %v", powerLimit(t, w), w.Findings())
	}
	if w.SetText(profile.KindOverrides, ""); powerLimit(t, w) != 70000 {
		t.Error("clearing the overrides leaves the limit")
	}
}

func TestEditsReachBlankDocumentsAndFailWhole(t *testing.T) {
	w := open(builtIn("t4"))
	err := w.Change(edit.Change{
		Scope:     edit.OnGPU(edit.AllGPUs, "power.enforced_limit_mw"),
		Overrides: func(e *profile.Editor) { e.Set("all.power.enforced_limit_mw", profile.ValueOf(61000)) },
	})
	if err != nil || powerLimit(t, w) != 61000 {
		t.Errorf("%v:\n%s", err, w.Text(profile.KindOverrides))
	}
	before := w.State()
	outside := finding.Change{File: w.FileName(profile.KindMIG), Edits: []finding.Edit{{Start: 1 << 20, End: 1 << 20}}}
	fix := &finding.Fix{File: w.FileName(profile.KindProfile), Edits: []finding.Edit{{Text: "#"}}, Also: []finding.Change{outside}}
	if err := w.ApplyFix(fix); err == nil || w.State() != before {
		t.Errorf("an edit past the end gives %v", err)
	}
}

func TestTheNodeFollowsTheSimulatedTime(t *testing.T) {
	w := open(builtIn("t4"))
	node, later := w.Node(), Start().Add(time.Minute)
	if w.SetTime(later); !node.Now().Equal(later) {
		t.Errorf("the node says %v", node.Now())
	}
	if w.SetTime(Start()); w.State() != builtIn("t4") {
		t.Error("going back to the start leaves a time in links")
	}
}

func TestCountersDoNotDependOnTheWayToATime(t *testing.T) {
	w := open(builtIn("t4"))
	w.SetText(profile.KindOverrides, "all: {clocks_throttle_reasons: {sw_power_cap: true, counters: {sw_power_cap_us: 7}}}")
	for _, at := range []time.Time{Start(), Start().Add(time.Minute)} {
		w.SetTime(at)
		gpu, _ := w.Node().DeviceGetHandleByIndex(0)
		if got, _ := gpu.GetViolationStatus(nvml.PERF_POLICY_POWER); got.ViolationTime != 7000 {
			t.Errorf("at %v the counter is %d ns, but a link to that time gives 7000", at, got.ViolationTime)
		}
	}
}

func TestATableAloneIsCheckedAloneAndAnEmptyWorkspaceSaysSo(t *testing.T) {
	w := open(share.Workspace{Table: builtIn("h100").Table})
	if f := w.Findings(); len(f) != 1 || f[0].Severity != finding.Hint || w.KindOf(f[0].File) != profile.KindMIG || w.Node() != nil {
		t.Errorf("got %v", f)
	}
	if f := new(Workspace).Findings(); len(f) == 0 || !strings.Contains(f[0].Message, "empty") {
		t.Errorf("got %v", f)
	}
}

func TestFilesAreKnownByTheirContent(t *testing.T) {
	h100 := builtIn("h100")
	h100.Name, h100.Overrides.Text = "b.yaml", "all:\n  serial: \"1\"\n"
	zip, _ := share.Bundle(h100)
	for _, sources := range [][]profile.Source{
		{{Name: "a.yaml", Data: h100.Table.Bytes()}, {Name: "b.yaml", Data: h100.Profile.Bytes()}, {Name: "c.txt", Data: h100.Overrides.Bytes()}},
		{zip},
		{{Name: "README.txt", Data: []byte("A GPU board: notes")}, {Name: ".DS_Store", Data: []byte{0}}, zip},
	} {
		if files, err := ReadFiles(sources); err != nil || files.Onto(share.Workspace{}) != h100 {
			t.Errorf("%s: %v", sources[0].Name, err)
		}
	}
	for want, sources := range map[string][]profile.Source{
		"one board at a time": {{Name: "a.yaml", Data: h100.Profile.Bytes()}, {Name: "b.yaml", Data: h100.Profile.Bytes()}},
		"not a text file":     {{Name: "a.png", Data: []byte("\x89PNG\x00\x00")}},
		"1 MiB":               {{Name: "a.yaml", Data: make([]byte, profile.MaxDocumentBytes+1)}},
		"UTF-16":              {{Name: "a.yaml", Data: []byte("\xff\xfea")}},
		"pasted text":         {{Data: []byte("dear colleague")}},
		"Kubernetes":          {{Name: "a.yaml", Data: []byte("apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: |\n    version: \"1.0\"\n    system: {}\n")}},
		"cluster topology":    {{Name: "a.yaml", Data: []byte("version: 1\ndomains: []\n")}},
	} {
		if _, err := ReadFiles(sources); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhichFilesJoinTheOpenBoard(t *testing.T) {
	h100, t4 := builtIn("h100"), builtIn("t4")
	table := func(name string) Files { return Files{profile.KindMIG: {name, h100.Table}} }
	aProfile := Files{profile.KindProfile: {"x.yaml", t4.Profile}}
	for name, c := range map[string]struct {
		files         Files
		open          share.Workspace
		builtIn, want bool
	}{
		"a sibling table":                {table("H100.mig.yaml"), h100, false, true},
		"a table for a board with none":  {table("x.yaml"), t4, false, true},
		"another board's table":          {table("a100.mig.yaml"), h100, false, false},
		"a table on an untouched sample": {table("h100.mig.yaml"), h100, true, false},
		"a profile after its table":      {aProfile, share.Workspace{Table: h100.Table}, false, true},
		"a profile after a board":        {aProfile, h100, false, false},
		"overrides":                      {Files{profile.KindOverrides: {}}, h100, true, true},
	} {
		if got := c.files.BelongTo(c.open, c.builtIn); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}
