package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// withTableOf returns a profile with so much memory, a built-in board's table and some more lines in its mig block.
func withTableOf(name string, memoryMiB uint64, lines string) Example {
	board, _ := profiles.Lookup(name)
	width := Run(Example{Table: board.Table}.Input()).Board.Profile.DeviceDefaults.MIG.MaxGPUInstances
	const format = "%s\ndevice_defaults:\n  memory: {total_bytes: %d, free_bytes: %[2]d}\n" +
		"  mig:\n    mode_current: enabled\n    max_gpu_instances: %d\n    %s\n"
	return Example{Table: board.Table, Profile: fmt.Sprintf(format, head, memoryMiB<<20, width, lines)}
}

// applyWholeFix returns the example after every change of a fix.
func applyWholeFix(t *testing.T, e Example, fix *finding.Fix) Example {
	t.Helper()
	for _, change := range fix.Changes() {
		text := map[string]*string{"board.yaml": &e.Profile, "board.mig.yaml": &e.Table, "overrides.yaml": &e.Overrides}[change.File]
		var err error
		if *text, err = finding.Apply(*text, change.Edits); err != nil {
			t.Fatal(err)
		}
	}
	return e
}

func TestRenamingRowsRenamesTheirLayouts(t *testing.T) {
	e := withTableOf("h100", 95830, `gpu_instances: [{profile: &small 1g.10gb, count: 2}, {profile: 1g.20gb}]  # 1g.10gb
devices:
  - {index: 0}
  - {index: 1, mig: {gpu_instances: [{profile: 3g.40gb, compute_instances: [{profile: 1c.3g.40gb}, {profile: 1c}]}, {profile: *small}]}}`)
	e.Overrides = "devices: {\"0\": {mig: {instances: [{id: 0, profile: 1g.10gb+me}]}}}\n"
	found, lines := migFindings(e)
	if len(found) != 1 || found[0].Fix == nil || !strings.Contains(lines, "know 1g.10gb as 1g.12gb (and so on for 6 more rows)") {
		t.Fatalf("got:\n%s", lines)
	}
	fixed := applyWholeFix(t, e, found[0].Fix)
	want := strings.NewReplacer("&small 1g.10gb", `&small "1g.12gb"`, "1g.20gb", `"1g.24gb"`, "1c.3g.40gb", `"1c.3g.47gb"`,
		"3g.40gb", `"3g.47gb"`, "1g.10gb+me", `"1g.12gb+me"`)
	if fixed.Profile != want.Replace(e.Profile) || fixed.Overrides != want.Replace(e.Overrides) {
		t.Errorf("the fix gives:\n%s\n%s", fixed.Profile, fixed.Overrides)
	}
	if left := grave(Run(fixed.Input()).Findings); len(left) > 0 || !strings.Contains(fixed.Table, "memory_mb: 11264") {
		t.Errorf("the fix leaves:%s\nin\n%s", listed(left), fixed.Table)
	}
}

func TestRowsThatTradeNamesAreRenamedTogether(t *testing.T) {
	e := withTableOf("h100", 81559, "gpu_instances: [{profile: 1g.10gb+me}, {profile: 1g.10gb, count: 1}]")
	e.Table = strings.NewReplacer(`"1g.10gb"`, `"1g.10gb+me"`, `"1g.10gb+me"`, `"1g.10gb"`, "instances: 7\n", "instances: 1\n").Replace(e.Table)
	found, lines := migFindings(e)
	if len(found) != 1 || found[0].Fix == nil || found[0].Fix.Title != "Rename 2 rows" {
		t.Fatalf("got:\n%s", lines)
	}
	if got := applyWholeFix(t, e, found[0].Fix).Profile; !strings.Contains(got, `[{profile: "1g.10gb"}, {profile: "1g.10gb+me", count: 1}]`) {
		t.Errorf("the fix gives:\n%s", got)
	}
}

func TestNoRenameIsOfferedThatAnotherGPUWouldNotShare(t *testing.T) {
	const larger = "memory: {total_bytes: 100485038080, free_bytes: 100485038080}"
	e := withTableOf("h100", 81559, "\ndevices: [{index: 0}, {index: 1, "+larger+"}]")
	expectMIG(t, e, "warning mig-computed-name supported_profiles[0].name", false)
}

func TestNamesAreComputedFromTheDefaultMemoryToo(t *testing.T) {
	without := func(board, key string) Example {
		e := withTableOf(board, 40<<10, "")
		e.Profile = strings.Replace(e.Profile, "  memory:", key, 1)
		return e
	}
	expectMIG(t, without("rtx-pro-6000", "#"), "warning mig-computed-name …40960 MiB; that is the default", false)
	expectMIG(t, without("a100", "#"), "", false)
	if found := grave(Run(without("rtx-pro-6000", "  memroy:").Input()).Findings); len(found) != 1 || found[0].Rule != unknownKey.ID {
		t.Errorf("a misspelled memory block draws:%s", listed(found))
	}
}

func TestALayoutIsHeldToTheGPUsEngines(t *testing.T) {
	for layout, want := range map[string]string{
		"[{profile: 2g.48gb+me.all}, {profile: 1g.24gb-me}, {profile: 1g.24gb}]": "warning mig-layout-engines …[2].profile…5 decoders (the GPU has 4)",
		"[{profile: 2g.48gb+me.all}, {profile: 1g.24gb-me, count: 2}]":           "",
		"[{profile: 1g.24gb+me.all, count: 2}]":                                  "mig-layout-hardware",
	} {
		expectMIG(t, withTableOf("rtx-pro-6000", 97887, "gpu_instances: "+layout), want, false)
	}
}

func TestInstanceIDsAreHeldToTheDriversRange(t *testing.T) {
	for layout, want := range map[string]string{
		"[{id: 14, profile: 3g.20gb, compute_instances: [{id: 7, profile: 1c}]}]": "",
		"[{id: 0, profile: 1g.5gb}, {id: 15, profile: 1g.5gb}]":                   "warning mig-instance-id …instances[1].id…from 0 to 14",
		"[{id: 0, profile: 1g.5gb}, {id: 256, profile: 1g.5gb}]":                  "its MIG UUID is that of id 0",
		"[{id: 1, profile: 3g.20gb, compute_instances: [{id: 8, profile: 1c}]}]":  "compute instances from 0 to 7",
	} {
		expectMIG(t, a100With("mode_current: enabled\n    instances: "+layout), want, true)
	}
}
