package mig_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	. "github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func a100(tb testing.TB) *Table {
	tb.Helper()
	board, _ := profiles.Lookup("a100")
	return NewTable(profile.LoadTable(profile.Source{Name: "a100.mig.yaml", Data: []byte(board.Table)}).Profile.DeviceDefaults.MIG)
}

// named returns the rows with these names, separated by spaces.
func named(t *Table, names string) (rows []*Row) {
	for name := range strings.FieldsSeq(names) {
		rows = append(rows, t.ByName(name))
	}
	return rows
}

// placed reads a layout written as "3g.20gb@4 1g.5gb@0".
func placed(t *Table, text string) (layout Layout) {
	for field := range strings.FieldsSeq(text) {
		name, digits, _ := strings.Cut(field, "@")
		start, _ := strconv.Atoi(digits)
		p, _ := t.ByName(name).At(start)
		layout = append(layout, Instance{Row: t.ByName(name), Placement: p})
	}
	return layout
}

func spell(layout Layout) string {
	fields := make([]string, len(layout))
	for i, instance := range layout {
		fields[i] = fmt.Sprintf("%s@%d", instance.Row, instance.Start)
	}
	return strings.Join(fields, " ")
}

func TestMaximalLayoutsOfAnA100(t *testing.T) {
	table := a100(t)
	for names, want := range map[string][2]int{
		"1g.5gb 2g.10gb 3g.20gb 4g.20gb 7g.40gb":                   {14, 19},
		"1g.5gb 1g.10gb 2g.10gb 3g.20gb 4g.20gb 7g.40gb":           {38, 78},
		"1g.5gb 1g.5gb+me 1g.10gb 2g.10gb 3g.20gb 4g.20gb 7g.40gb": {64, 239},
	} {
		only := table.Only(named(table, names))
		byPosition, err := only.MaximalByPosition()
		if got := [2]int{len(only.Maximal()), len(byPosition)}; got != want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", names, got, err, want)
		}
	}
}

func TestFitGivesAnOrderOrTheReason(t *testing.T) {
	table := a100(t)
	for _, c := range []struct{ used, add, want string }{
		{"", "2g.10gb 1g.5gb 3g.20gb", "2g.10gb@0 1g.5gb@2 3g.20gb@4"},
		{"", "3g.20gb 4g.20gb", "4g.20gb@0 3g.20gb@4"},
		{"", "3g.20gb 1g.5gb 1g.5gb 1g.5gb 1g.5gb", "1g.5gb@0 1g.5gb@1 1g.5gb@2 1g.5gb@3 3g.20gb@4"},
		{"1g.5gb@1", "3g.20gb 2g.10gb", "3g.20gb@4 2g.10gb@2"},
		{"", "3g.20gb 3g.20gb 1g.5gb", "2 × 3g.20gb and 1g.5gb need 9 memory units in all, but the GPU has 8"},
		{"", "2g.10gb 1g.5gb+me 1g.5gb+me", "a GPU holds at most 1 × 1g.5gb+me"},
		{"", "2g.10gb 2g.10gb 7g.40gb", "2g.10gb and 7g.40gb need 9 compute slices in all, but the GPU has 7"},
		{"1g.5gb@6 1g.5gb@1", "4g.20gb", "there is no place for 4g.20gb beside 1g.5gb at 1: 4g.20gb starts only at 0"},
		{"4g.20gb@0 1g.5gb+me@4 2g.10gb@4", "1g.5gb+me", "a GPU holds at most 1 × 1g.5gb+me"},
	} {
		plan, conflict := table.Fit(placed(table, c.used), Tally(named(table, c.add)))
		got := spell(plan.Instances)
		if conflict != nil {
			got = conflict.String()
		}
		if got != c.want || plan.FirstFit != (conflict == nil) {
			t.Errorf("%s on [%s]:\n got %s (first-fit %v)\nwant %s", c.add, c.used, got, plan.FirstFit, c.want)
		}
	}
}

func TestSomeSetsNeedExplicitPlacements(t *testing.T) {
	// Whichever goes first takes the other's only alternative.
	a := &Row{Name: "a", Slices: 1, Instances: 1, Placements: []profile.Placement{{Start: 0, Size: 4}, {Start: 4, Size: 2}}}
	b := &Row{Name: "b", Slices: 1, Instances: 1, Placements: []profile.Placement{{Start: 0, Size: 8}, {Start: 2, Size: 2}}}
	table := &Table{Slices: 8, Units: 8, Rows: []*Row{a, b}}
	if plan, conflict := table.Fit(nil, Tally(table.Rows)); conflict != nil || plan.FirstFit || spell(plan.Instances) != "b@2 a@4" {
		t.Errorf("got %v, %v", plan, conflict)
	}
}

func describe(d Declared) string {
	var parts []string
	for _, gi := range d.Layout {
		var computes []string
		for _, ci := range gi.Computes {
			computes = append(computes, fmt.Sprintf("%d:%dc@%d", ci.ID, ci.Row.Slices, ci.Start))
		}
		parts = append(parts, fmt.Sprintf("%d:%s@%d%v", gi.ID, gi.Row, gi.Start, computes))
	}
	for _, entry := range d.Entries {
		for _, e := range append([]Entry{entry}, entry.Computes...) {
			if e.Skipped != "" {
				parts = append(parts, e.Path+"="+string(e.Skipped))
			}
		}
	}
	return strings.Join(parts, " ")
}

func TestApplyFollowsMokka(t *testing.T) {
	table := a100(t)
	for text, want := range map[string]string{
		`gpu_instances: [{profile: 3g.20gb}, {profile: 4g.20gb}, {profile_id: 14}]`: "0:3g.20gb@0[0:3c@0] 1:2g.10gb@4[0:2c@0] gpu_instances[1]=no-room",
		`gpu_instances: [{profile: 3g.20gb, count: 3}]`:                             "0:3g.20gb@0[0:3c@0] 1:3g.20gb@4[0:3c@0] gpu_instances[0]=no-room",
		`gpu_instances: [{profile: 1g.5gb+me, count: 2}]`:                           "0:1g.5gb+me@0[0:1c@0] 1:1g.5gb+me@1[0:1c@0]",
		`gpu_instances: [{profile: 3c.3g.20gb}, {profile: 1c.3g.20gb}]`:             "0:3g.20gb@0[0:1c@0] gpu_instances[0]=unknown",
		`gpu_instances: [{profile_id: 3}]`:                                          "gpu_instances[0]=unknown",
		`gpu_instances: [{profile: 7g.40gb, compute_instances: []}]`:                "0:7g.40gb@0[0:7c@0]",
		`gpu_instances: [{profile: 3g.20gb, compute_instances: [{profile: 1c}, {profile: 2c}, {profile: 4c}, {profile_id: 0}]}]`: "0:3g.20gb@0[0:1c@0 1:1c@1] " +
			"gpu_instances[0].compute_instances[1]=no-room gpu_instances[0].compute_instances[2]=unknown",
		`{gpu_instances: [{profile: 7g.40gb}], instances: []}`: "",
		`instances: [{id: 9, profile: 3g.20gb, placement_start: 4, compute_instances: []}, {id: 2, profile: 4g.20gb, compute_instances: [{id: 5, profile: 2c.4g.20gb}]}]`: "9:3g.20gb@4[] 2:4g.20gb@0[5:2c@0]",
		`instances: [{profile: 2g.10gb, placement_start: 1}, {id: 1, profile: 2g.10gb}, {id: 2, profile: 1g.5gb, placement_start: 1}, {id: 1, profile: 1g.5gb}]`: "1:2g.10gb@0[0:2c@0] " +
			"instances[0]=start-unlisted instances[2]=start-taken instances[3]=id-taken",
	} {
		var block profile.MIG
		if err := sigsyaml.Unmarshal([]byte(text), &block); err != nil {
			t.Fatal(err)
		}
		d := table.Apply(&block)
		if got := describe(d); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
		for _, byID := range []bool{false, true} {
			again := table.Apply(&profile.MIG{Instances: migwrite.Records(table, d.Layout, byID)})
			got, want := describe(Declared{Layout: again.Layout.ByStart()}), describe(Declared{Layout: d.Layout.ByStart()})
			if got != want {
				t.Errorf("%s: its records give %s, not %s", text, got, want)
			}
		}
	}
}

func TestCountsSayWhetherTheyKeepTheLayout(t *testing.T) {
	table := a100(t)
	for text, want := range map[string]bool{"1g.5gb@0 1g.5gb@1 3g.20gb@4": true, "1g.5gb@0 1g.5gb@2": false} {
		layout := placed(table, text)
		for i, gi := range layout {
			layout[i].Computes = Layout{{Row: gi.Row.Computes.Whole()}}
		}
		if entries, same := migwrite.Counts(table, layout); same != want || entries[0].Count != 2 {
			t.Errorf("%s: got %+v, %v", text, entries, same)
		}
	}
}

// worstTable has every profile at every start: the most layouts that a valid
// table can have.
func worstTable(tb testing.TB) *Table {
	tb.Helper()
	block := &profile.MIG{MaxGPUInstances: 8}
	for enum := 0; profile.GPUInstanceProfileFor(enum) != ""; enum++ {
		word := profile.GPUInstanceProfileFor(enum)
		row := profile.MIGRow{Name: string(word), NVMLProfile: word, ProfileID: enum, Instances: 8 / word.Slices()}
		for start := range uint32(8) {
			row.Placements = append(row.Placements, profile.Placement{Start: start, Size: 1})
		}
		block.SupportedProfiles = append(block.SupportedProfiles, row)
	}
	return NewTable(block)
}

func TestTheWorstTableIsListedExceptByPosition(t *testing.T) {
	table := worstTable(t)
	if _, err := table.MaximalByPosition(); !errors.Is(err, ErrTooMany) {
		t.Errorf("got %v, want ErrTooMany", err)
	}
	// Memory never runs out, so these are the ways to make up 8 slices.
	ways := [9]int{1}
	for _, row := range table.Rows {
		for sum := row.Slices; sum <= 8; sum++ {
			ways[sum] += ways[sum-row.Slices]
		}
	}
	if got := len(table.Maximal()); got != ways[8] {
		t.Errorf("got %d layouts, want %d", got, ways[8])
	}
}

func BenchmarkSolver(b *testing.B) {
	for name, table := range map[string]*Table{"a100": a100(b), "worst": worstTable(b)} {
		var everything []Request
		for _, row := range table.Rows {
			if row.Slices == 1 {
				everything = append(everything, Request{row, row.Instances})
			}
		}
		for question, ask := range map[string]func(){
			"conflict":    func() { table.Fit(nil, everything) },
			"maximal":     func() { table.Maximal() },
			"by-position": func() { _, _ = table.MaximalByPosition() },
		} {
			b.Run(name+"/"+question, func(b *testing.B) {
				for b.Loop() {
					ask()
				}
			})
		}
	}
}

func TestNarrowDevicesShareGPUInstances(t *testing.T) {
	table := a100(t)
	for names, want := range map[string]string{
		"1c.3g.20gb 1c.3g.20gb 2c.3g.20gb 2c.3g.20gb": "0:3g.20gb@0[0:2c@0 0:1c@2] 0:3g.20gb@4[0:2c@0 0:1c@2]",
		"1c.3g.20gb 4g.20gb":                          "0:4g.20gb@0[0:4c@0] 0:3g.20gb@4[0:1c@0]",
		"2c.3g.20gb 2c.3g.20gb 2c.3g.20gb":            "a GPU holds at most 2 × 3g.20gb",
	} {
		var devices []Devices
		for name := range strings.FieldsSeq(names) {
			gpu, compute := table.Lookup(name)
			devices = append(devices, Devices{gpu, compute, 1})
		}
		plan, conflict := table.FitDevices(nil, devices)
		got := describe(Declared{Layout: plan.Instances})
		if conflict != nil {
			got = conflict.String()
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", names, got, want)
		}
	}
}
