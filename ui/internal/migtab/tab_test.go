package migtab

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

func open(t *testing.T, name, migKeys string) *paneltest.Page {
	t.Helper()
	board, _ := profiles.Lookup(name)
	if migKeys != "" {
		board.Profile = strings.Replace(board.Profile, "  mig:\n    mode_current: \"disabled\"", "  mig:\n    mode_current: \"enabled\"\n    "+migKeys, 1)
	}
	return paneltest.New(t, new(Tab), board.Profile, board.Table)
}

func holds(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func noErrors(t *testing.T, p *paneltest.Page) {
	t.Helper()
	for _, f := range p.Workspace().Findings() {
		if f.Severity == finding.Error {
			t.Error(f)
		}
	}
}

func TestPlanningOneGPUAndThenAll(t *testing.T) {
	p := open(t, "h100", "")
	p.Click("mig-gpu-2")
	p.Click(`data-add="3g.40gb"`)
	holds(t, p.Text(), "3 of 7", "Starts only at 0; blocked by 3g.40gb.", "devices[2].mig.gpu_instances")
	p.Click("3 × 1c")
	p.Click("Rearrange to fit 4g.40gb")
	holds(t, p.Focused, `.mig-instance[data-start="0"]`)
	p.Click("mig-apply-all")
	holds(t, p.Focused, ".mig-gpu")
	noErrors(t, p)

	gpu, _ := p.Workspace().Node().DeviceGetHandleByIndex(7)
	part, _ := gpu.GetMigDeviceHandleByIndex(3)
	name, _ := part.GetName()
	holds(t, name, "MIG 1c.3g.40gb")
	p.Click("nvidia-smi commands")
	holds(t, p.Copied, "nvidia-smi -i 2 -mig 1\n", "-cgi 3g.40gb:4", "-cci 0,0,0", "-cgi 4g.40gb:0 -C\n")
	p.Click("mig-parted config")
	holds(t, p.Copied, `devices: "all"`, `"1c.3g.40gb": 3`, `"4g.40gb": 1`)
}

func TestKeysMoveAndRemove(t *testing.T) {
	p := open(t, "a100", "gpu_instances: [{profile: 2g.10gb}, {profile: 1g.5gb}]")
	p.Fire("keydown", "2g.10gb at 0", panel.Event{Key: "ArrowRight"})
	holds(t, p.HTML(), "2g.10gb at 2", "1g.5gb at 0")
	holds(t, p.Focused, `data-start="2"`)
	p.Fire("keydown", "2g.10gb at 2", panel.Event{Key: "Delete"})
	holds(t, p.Text(), "1 of 7")
	holds(t, p.Focused, `data-start="0"`)
}

func TestTheGalleryNarrowsToWhatIsThere(t *testing.T) {
	p := open(t, "a100", "gpu_instances: [{profile: 4g.20gb, compute_instances: [{profile: 2c, count: 2}]}, {profile: 2g.10gb}]")
	holds(t, p.Text(), "3 of the 64")
	p.Click("4g.20gb, 2g.10gb and 1g.10gb")
	holds(t, p.HTML(), "4g.20gb at 0, compute instances: 2 × 2c", "1g.10gb at 6")
	p.Click("Show 24 more")
	holds(t, p.Text(), "Show 16 more")
}

func TestASkippedEntryIsShownWithItsFix(t *testing.T) {
	p := open(t, "a100", "gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}]")
	holds(t, p.Text(), "4g.20gb is skipped")
	p.Click("Reorder the layout")
	holds(t, p.Text(), "7 of 7")
}

func TestARunTimeLayoutCanMoveToTheProfile(t *testing.T) {
	p := open(t, "a100", "")
	w := p.Workspace()
	w.SetText(profile.KindOverrides, "devices:\n  \"0\": {mig: {mode_current: enabled, instances: [{id: 2, profile_id: 9, placement_start: 4}]}}\n")
	holds(t, p.Text(), "The overrides give this GPU 3g.20gb at 4")
	p.Click("Move to the profile")
	holds(t, w.Text(profile.KindProfile), `{id: 2, profile: "3g.20gb", placement_start: 4}`)
	if strings.Contains(p.Text(), "overrides") {
		t.Error(w.Text(profile.KindOverrides))
	}
}

func TestAStaleLayoutIsNotEdited(t *testing.T) {
	p := open(t, "a100", "")
	p.HTML()
	w := p.Workspace()
	broken := strings.Replace(w.Text(profile.KindProfile), `version: "1.0"`, "", 1)
	w.SetText(profile.KindProfile, broken)
	if p.Click(`data-add="3g.20gb"`); w.Text(profile.KindProfile) != broken {
		t.Error("the profile was edited")
	}
}

func TestATableFromNothing(t *testing.T) {
	p := open(t, "t4", "")
	w := p.Workspace()
	p.Click("mig-start-4")
	p.Click("1g.4gb+gfx")
	p.Fire("change", `name="multiprocessors"`, panel.Event{Value: " 8 "})
	p.Click("Fill in from the row")
	holds(t, p.Text(), "1 × 1c, 8 SMs")
	p.Fire("change", `name="memory_mb"`, panel.Event{Value: "4 GB"})
	holds(t, strings.Join(p.Messages, "\n"), `"4 GB" will not do for memory_mb`)
	p.Click("1g.4gb+gfx at 1")
	holds(t, w.Text(profile.KindMIG), "instances: 3", "[{start: 0, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}]")
	noErrors(t, p)
	if p.Click("Remove row"); strings.Contains(w.Text(profile.KindMIG), "gfx") {
		t.Error(w.Text(profile.KindMIG))
	}
}

func TestRemovingEveryRowLeavesABoardThatLoads(t *testing.T) {
	p := open(t, "a100", "")
	p.Click("mig-table")
	for range 7 {
		p.Click("data-row")
		p.Click("Remove row")
	}
	holds(t, p.Text(), "has no MIG table")
	noErrors(t, p)
}

func TestAnyTableCanBeDrawnAlone(t *testing.T) {
	board, _ := profiles.Lookup("a100")
	for table, want := range map[string]string{
		strings.Replace(board.Table, "{start: 0, size: 8}", "{start: 0, size: 7}", 1):                                "0:7",
		strings.Replace(board.Table, `"1g.5gb"`, `"<b>1g"`, 1):                                                       "&lt;b&gt;1g",
		"supported_profiles: [null, 3, {placements: [null, {start: 4000000000, size: 0}], compute_instances: [{}]}]": "(no name)",
		"supported_profiles: {a: 1}": "has no MIG table",
		"supported_profiles: [":      "cannot be read",
	} {
		p := paneltest.New(t, new(Tab), "", table)
		if holds(t, p.HTML(), want); strings.Contains(p.HTML(), "data-row") {
			p.Click("data-row")
			p.Click("Fill in from the row")
			holds(t, p.Text(), "Remove row")
		}
	}
}

func TestASplitCanLeaveSlicesSpare(t *testing.T) {
	p := open(t, "a100", "gpu_instances: [{profile: 4g.20gb}]")
	p.Click("4g.20gb at 0")
	for _, step := range [][2]string{
		{"Add a 1c", "1c"}, {"Add a 2c", "2c + 1c"}, {"Add a 2c", "2c + 1c"}, {"Remove a 1c", "2c"}, {"Remove a 1c", "2c"}, {"Remove a 2c", "none"},
	} {
		p.Click(step[0])
		holds(t, p.HTML(), "4g.20gb at 0, compute instances: "+step[1]+`"`)
		noErrors(t, p)
	}
}

func TestApplyToAllAsksBeforeItReplacesLayouts(t *testing.T) {
	layouts := func(p *paneltest.Page) (all []int) {
		for _, g := range migplan.Read(p.Workspace().Served()).GPUs {
			all = append(all, len(g.Layout))
		}
		return all
	}
	p := open(t, "mixed-mig", "")
	holds(t, p.Text(), "Another layout is on GPUs 1 and 2", "To those without one 1 GPU")
	p.Click("mig-apply-without")
	holds(t, fmt.Sprint(layouts(p), p.Messages), "[7 4 2 7]", "now on GPU 3 too")
	p.Click("mig-apply-replace")
	holds(t, fmt.Sprint(layouts(p), p.Messages), "[7 7 7 7]", "It replaced what GPUs 1 and 2 had")
	noErrors(t, p)
}

func TestCopyAsSaysHowTheCopyDiffers(t *testing.T) {
	const commands, config = "nvidia-smi commands", "mig-parted config"
	for _, c := range []struct{ layout, overrides, item, note, text string }{
		{"gpu_instances: [{profile: 4g.20gb}, {profile: 3g.20gb}]", "", config, "", `"3g.20gb": 1`},
		{"gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}]", "", commands, "Mokka skips are left out", "-cgi 3g.20gb:0 -C"},
		{"instances: [{profile: 1g.5gb, placement_start: 5}]", "", commands, "", "-cgi 1g.5gb:5 -C"},
		{"instances: [{profile: 1g.5gb, placement_start: 5}]", "", config, "cannot give placements", `"1g.5gb": 1`},
		{"instances: [{profile: 7g.40gb, compute_instances: []}]", "", config, "each GPU instance that has none", `"7g.40gb": 1`},
		{"gpu_instances: [{profile: 1c.3g.20gb, count: 2}]", "", config, "in another way", `"1c.3g.20gb": 2`},
		{"", "all: {mig: {mode_current: enabled, gpu_instances: [{profile: 2g.10gb}]}}", commands, "the overrides give", "-cgi 2g.10gb:0"},
		{"", "all: {mig: {gpu_instances: [{profile: 2g.10gb}]}}", commands, "MIG is off, so the layout is left out", "-mig 0"},
	} {
		p := open(t, "a100", c.layout)
		p.Workspace().SetText(profile.KindOverrides, c.overrides)
		p.Click(c.item)
		if holds(t, p.Copied, c.note, c.text); strings.HasPrefix(p.Copied, "# ") != (c.note != "") {
			t.Errorf("%s gives\n%s", c.layout, p.Copied)
		}
	}
}

func TestCopyAsRefusesWhatCannotBeSetUp(t *testing.T) {
	stale, damaged := open(t, "a100", ""), open(t, "a100", "")
	stale.HTML()
	stale.Workspace().SetText(profile.KindProfile, "version: [")
	damaged.Workspace().SetText(profile.KindOverrides, "all: [")
	for reason, p := range map[string]*paneltest.Page{
		"from an earlier text":    stale,
		"overrides do not load":   damaged,
		"a real GPU would refuse": open(t, "a100", "gpu_instances: [{profile: 1g.5gb+me, count: 2}]"),
	} {
		p.Click("nvidia-smi commands")
		p.Click("mig-parted config")
		if p.Copied != "" || strings.Count(fmt.Sprint(p.Messages), reason) != 2 {
			t.Errorf("%s: copied %q and said %v", reason, p.Copied, p.Messages)
		}
	}
}
