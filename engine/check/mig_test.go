package check

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// migFindings returns the MIG rules' findings, and each as one line.
func migFindings(e Example) (found []finding.Finding, lines string) {
	for _, f := range Run(e.Input()).Findings {
		if strings.HasPrefix(f.Rule, "mig-") && f.Rule != migTableAlone.ID {
			found, lines = append(found, f), lines+fmt.Sprintf("%s %s %s: %s\n", f.Severity, f.Rule, f.Path, f.Message)
		}
	}
	return found, lines
}

// expectMIG checks that an example draws one finding that holds each part of
// want, or none if want is empty, and that its fix, which it must have or lack
// as fixed says, leaves nothing to find.
func expectMIG(t *testing.T, e Example, want string, fixed bool) {
	t.Helper()
	found, got := migFindings(e)
	if len(found) != min(len(want), 1) {
		t.Errorf("want %q, got:\n%s", want, got)
		return
	}
	for part := range strings.SplitSeq(want, "…") {
		if !strings.Contains(got, part) {
			t.Errorf("want %q, got:\n%s", want, got)
		}
	}
	if want == "" {
		return
	}
	fix := found[0].Fix
	if (fix != nil) != fixed {
		t.Errorf("%s has the fix %v", got, fix)
	}
	if fix != nil {
		text := map[string]*string{"board.yaml": &e.Profile, "board.mig.yaml": &e.Table, "overrides.yaml": &e.Overrides}[fix.File]
		*text, _ = finding.Apply(*text, fix.Edits)
		if _, left := migFindings(e); left != "" {
			t.Errorf("the fix for %s leaves %s in\n%s", got, left, *text)
		}
	}
}

func a100With(lines string) Example {
	board, _ := profiles.Lookup("a100")
	return Example{Table: board.Table, Profile: head + "\ndevice_defaults:\n  memory: {total_bytes: 42949672960}\n  mig:\n    max_gpu_instances: 7\n    " + lines + "\n"}
}

func TestMIGLayoutsDrawOneFindingForOneMistake(t *testing.T) {
	for _, c := range []struct {
		layout, want string
		fixed        bool
	}{
		{`gpu_instances: [{profile: 2g.10gb}, {profile_id: 19}, {profile: 1g.5gb+me}, {profile: 3g.20gb}]`, "", false},
		{`gpu_instances: [{profile: 3g.40gb, count: 2}]`, `error mig-unknown-profile …[0].profile: …did you mean "3g.20gb"?`, true},
		{`gpu_instances: [{profile: 3g.40gb}, {profile: 7g.40gb}]`, "mig-unknown-profile", false},
		{`gpu_instances: [{profile: 5g.20gb}]`, `mig-unknown-profile …did you mean "4g.20gb"?`, false},
		{`gpu_instances: [{profile_id: 2}]`, "no profile_id 2…19 (1g.5gb)", false},
		{`gpu_instances: [{profile: 4g.20gb, compute_instances: [{profile: 3c}]}]`, "compute_instances[0].profile…it offers 1c, 2c, 4c\n", false},
		{`gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}]`, "error mig-layout-order …[1].profile: …3g.20gb at 0…order 4g.20gb, 3g.20gb", true},
		{`gpu_instances: [{profile: 3g.20gb}, {profile: 2g.10gb}, {profile: 1g.5gb}, {profile: 1g.5gb+me}]`, "mig-layout-order", true},
		{`gpu_instances: [{profile: 3g.20gb, compute_instances: [{profile: 1c}, {profile: 2c}]}]`, "mig-layout-order …compute_instances[1]", true},
		{`gpu_instances: [{profile: 3g.20gb, count: 2}, {profile: 1g.5gb}]`, "error mig-layout-fit …[1].profile: …9 memory units", false},
		{`gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}, {profile: 1g.5gb}]`, "mig-layout-fit …8 compute slices", false},
		{`gpu_instances: [{profile: 1g.5gb, count: 1000}]`, "mig-layout-fit …count: only 7 of", false},
		{`gpu_instances: [{profile: 2g.10gb, compute_instances: [{profile: 1c, count: 3}]}]`, "mig-layout-fit …GPU instance holds at most 2", false},
		{`gpu_instances: [{profile: 1g.5gb+me, count: 2}]`, "warning mig-layout-hardware …at most 1", false},
		{`instances: [{id: 1, profile: 3g.20gb}, {id: 2, profile: 4g.20gb}]`, "mig-layout-order", true},
		{`instances: [{id: 1, profile: 3g.20gb, placement_start: 3}]`, "placement_start: …starts only at 0 or 4", true},
		{`instances: [{id: 1, profile: 3g.20gb, placement_start: 0}, {id: 2, profile: 4g.20gb, placement_start: 0}]`, "overlap 3g.20gb at 0", true},
		{"instances: []\n    gpu_instances: [{profile: 7g.40gb}]", "mig-layout-ignored", false},
		{"gpu_instances: [{profile: 7g.40gb}]\ndevices: [{index: 0, mig: {gpu_instances: []}}]", "mig-layout-ignored devices[0]", true},
		{"gpu_instances: [{profile: 7g.40gb}]\ndevices: [{index: 0, mig: {instances: []}}]", "", false},
		{"instances: []\ndevices: [{index: 0, mig: {gpu_instances: [{profile: 7g.40gb}]}}]", "mig-layout-ignored devices[0]", false},
		{"gpu_instances: [{profile: 7g.40gb}]\ndevices: [{index: 0, mig: {max_gpu_instances: 4}}]", "mig-inherited-width", false},
		{`gpu_instances: [{profile: 7g.40gb, count: -1}, {profile: 7g.40gb}]`, "mig-entry", false},
	} {
		expectMIG(t, a100With("mode_current: enabled\n    "+c.layout), c.want, c.fixed)
	}
}

func TestMIGLayoutWithNoOrderBecomesExplicit(t *testing.T) {
	// The 1g tries 4 second, so whichever entry goes first spoils the other's half.
	e := a100With("mode_current: enabled\n    gpu_instances: [{profile: 3g.20gb}, {profile: 1g.5gb, count: 4}]")
	e.Table = strings.Replace(e.Table, "{start: 0, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}, {start: 4, size: 1}",
		"{start: 0, size: 1}, {start: 4, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}", 1)
	expectMIG(t, e, "mig-layout-order …no order of these entries", true)
}

func TestMIGModeDecidesHowMuchALayoutMatters(t *testing.T) {
	const layout = "gpu_instances: [{profile: 7g.40gb}]"
	expectMIG(t, a100With(layout), "warning mig-layout-off", true)
	expectMIG(t, a100With("mode_current: disabled\n    "+layout), "hint mig-layout-off", false)
	expectMIG(t, a100With("mode_curent: enabled\n    "+layout), "", false)
	expectMIG(t, a100With(layout+"\ndevices: [{index: 0}, {index: 1, mig: {mode_current: enabled}}]"), "", false)

	e := a100With("mode_current: disabled")
	e.Overrides = "all: {mig: {mode_current: enabled, gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}]}}"
	expectMIG(t, e, "error mig-layout-order all.mig.gpu_instances[1]", true)

	for lines, want := range map[string]string{
		"mode_current: disabled":               "hint mig-no-table",
		"mode_current: enabled":                "warning mig-no-table",
		"mode_current: enabled\n    " + layout: "error mig-no-table",
	} {
		expectMIG(t, Example{Profile: a100With(lines).Profile}, want, false)
	}
}

func TestMIGTablesDrawOneFindingForOneMistake(t *testing.T) {
	for _, c := range []struct {
		old, replacement, want string
		fixed                  bool
	}{
		{`"4g.20gb"`, `"5g.20gb"`, "mig-row-name", false},
		{`{start: 0, size: 8}`, `{start: 0, size: 4}`, "mig-row-size …at least 8", false},
		{`{start: 6, size: 2}`, `{start: 6, size: 1}`, "mig-row-size …placements[3].size…2.0 of", false},
		{`, {start: 6, size: 1}`, ``, "mig-row-instances …only 6", false},
		{"profile_id: 20\n    instances: 1", "profile_id: 20\n    instances: 7", "mig-row-instances …media engines", true},
		{"    multiprocessors: 98", "    multiprocessors: 9", "mig-engines supported_profiles[6].multiprocessors", false},
		{"    multiprocessors: 42", "    multiprocessors: 50", "mig-engines supported_profiles[4].multiprocessors", false},
		{"shared_copy_engines: 2", "shared_copy_engines: 3", "mig-engines …compute_instances[0].shared_copy_engines", false},
		{`{nvml_profile: "2_SLICE", instances: 1, multiprocessors: 28`, `{nvml_profile: "1_SLICE_REV1", instances: 1, multiprocessors: 28`, "mig-row-default", true},
		{"42949672960", "21474836480", "mig-board-memory supported_profiles[6]", false},
		{"42949672960", "85899345920", "mig-board-memory supported_profiles[6]", false},
	} {
		e := a100With("mode_current: disabled")
		e.Profile, e.Table = strings.Replace(e.Profile, c.old, c.replacement, 1), strings.Replace(e.Table, c.old, c.replacement, 1)
		expectMIG(t, e, c.want, c.fixed)
	}
}

func TestBuiltInMIGTablesDrawNothing(t *testing.T) {
	for _, board := range profiles.Boards() {
		if board.Table != "" {
			expectMIG(t, Example{Profile: board.Profile, Table: board.Table}, "", false)
			expectMIG(t, Example{Table: board.Table}, "", false)
		}
	}
}

func randomMIGLayout(r *rand.Rand) string {
	names := strings.Fields("1g.5gb 1g.5gb 1g.5gb+me 1g.10gb 2g.10gb 2g.10gb 3g.20gb 3g.20gb 4g.20gb 3g.40gb")
	key, entries := []string{"gpu_instances", "instances"}[r.IntN(2)], make([]string, 1+r.IntN(4))
	for i := range entries {
		more := fmt.Sprintf("count: %d", r.IntN(3))
		if key == "instances" {
			if more = fmt.Sprintf("id: %d", i); r.IntN(2) == 0 {
				more += fmt.Sprintf(", placement_start: %d", r.IntN(4)*2)
			}
		}
		entries[i] = fmt.Sprintf("{profile: %s, %s}", names[r.IntN(len(names))], more)
	}
	return key + ": [" + strings.Join(entries, ", ") + "]"
}

func TestEverySkippedInstanceIsAnErrorAndEveryFixHelps(t *testing.T) {
	// lost returns how many entries Mokka skips, and the errors.
	lost := func(e Example) (int, []finding.Finding) {
		result := Run(e.Input())
		block := result.Board.Profile.DeviceDefaults.MIG
		entries := slices.DeleteFunc(mig.NewTable(block).Apply(block).Entries, func(e mig.Entry) bool { return e.Skipped == "" })
		return len(entries), slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	}
	r := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		e := a100With("mode_current: enabled\n    " + randomMIGLayout(r))
		skipped, found := lost(e)
		if (skipped == 0) != (len(found) == 0) || len(found) > skipped {
			t.Fatalf("%d entries are skipped, and the errors are %v in\n%s", skipped, found, e.Profile)
		}
		for _, f := range found {
			if f.Fix == nil {
				continue
			}
			fixed := e
			fixed.Profile, _ = finding.Apply(e.Profile, f.Fix.Edits)
			if left, _ := lost(fixed); left >= skipped {
				t.Fatalf("the fix for %v makes\n%s\nof\n%s", f, fixed.Profile, e.Profile)
			}
		}
	}
}
