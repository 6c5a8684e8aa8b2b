package migplan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const head = `version: "1.0"
system: {driver_version: "550.163.01"}
device_defaults:
  memory: {total_bytes: 42949672960, free_bytes: 42949672960}
  mig:
    max_gpu_instances: 7
`

func a100Table() string {
	board, _ := profiles.Lookup("a100")
	return board.Table
}

func checked(text, table string) check.Result {
	return check.Run(check.Example{Profile: text, Table: table}.Input())
}

// faults returns what refuses a load, and the MIG rules' errors and warnings.
func faults(r check.Result) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return f.Mokka != finding.Refuses && (f.Severity == finding.Hint || !strings.HasPrefix(f.Rule, "mig-"))
	})
}

func applied(t *testing.T, board *profile.Board, change edit.Change) *profile.Board {
	t.Helper()
	after, err := edit.Apply(edit.Documents{Board: board}, change)
	if err != nil {
		t.Fatalf("%v in\n%s", err, board.Doc.Text)
	}
	return after.Board
}

func edited(t *testing.T, board *profile.Board, change edit.Change) string {
	t.Helper()
	return applied(t, board, change).Doc.Text
}

func newTable(t *testing.T, s *Sheet, width int) string {
	t.Helper()
	return applied(t, s.board, s.Start(width)).Table.Text
}

func shape(on bool, layout mig.Layout) string {
	text := fmt.Sprint(on)
	for _, instance := range layout.ByStart() {
		text += fmt.Sprintf(", %s (%s)", instance, SplitLabel(instance.Computes))
	}
	return text
}

func randomChange(r *rand.Rand, g *GPU) mig.Layout {
	if offer := Offers(g.Table, g.Layout)[r.IntN(len(g.Table.Rows))]; offer.Added != nil && (len(g.Layout) == 0 || r.IntN(2) == 0) {
		return offer.Added
	}
	which := r.IntN(len(g.Layout))
	switch splits := Splits(g.Layout[which].Row); r.IntN(7) {
	case 0, 1:
		return slices.Delete(slices.Clone(g.Layout), which, which+1)
	case 2:
		split := splits[r.IntN(len(splits))]
		return Resplit(g.Layout, which, split[r.IntN(2):])
	case 4:
		kinds := ComputeKinds(g.Layout[which].Row)
		if split, ok := OneMore(g.Layout[which], kinds[r.IntN(len(kinds))]); ok {
			return Resplit(g.Layout, which, split)
		}
	case 3:
		all := g.Table.Maximal()
		return Fill(all[r.IntN(len(all))], g.Layout)
	}
	return Drag(g.Table, g.Layout, which, 8*r.Float64())
}

func TestEveryChangeReadsBackAndSparesTheOtherGPUs(t *testing.T) {
	for seed, start := range []string{
		head,
		head + "devices: [{index: 0}]\n",
		head + "    mode_current: enabled\n    gpu_instances:\n      - profile: 1c.3g.20gb\n      - {profile_id: 19, count: 2}\ndevices:\n  - index: 1\n  - index: 5\n",
		head + "    mode_current: enabled\n    instances: [{id: 4, profile: 2g.10gb}, {id: 2, profile: 1g.5gb}]\ndevices:\n  - {index: 0, mig: {instances: []}}\n  - {index: 1}\n",
		head + "devices:\n  - index: 0\n    mig: &half\n      mode_current: enabled\n      gpu_instances: [{profile: 3g.20gb}]\n  - {index: 1, mig: *half}\n  - {index: 2, mig: {<<: *half}}\n",
		head + "    gpu_instances:\n      - {profile: 1g.5gb}\n      - {profile: 1g.5gb, count: 2}\n      - {profile: 3G.20GB, compute_instances: [{profile: 1c}, {profile: 1c}]}\ndevices: [{index: 0}]\n",
	} {
		r, text := rand.New(rand.NewPCG(uint64(seed), 5)), start
		node := Read(checked(text, a100Table()).Board)
		for range 50 {
			var want, got []string
			for _, g := range node.GPUs {
				want = append(want, shape(g.On, g.Layout))
			}
			g := node.GPUs[r.IntN(min(len(node.GPUs), 2))]
			if r.IntN(8) == 0 {
				text = edited(t, node.Board, node.SetAll(g))
				want = slices.Repeat(want[g.Index:g.Index+1], len(want))
			} else {
				layout := randomChange(r, g)
				text = edited(t, node.Board, node.Set(g, true, layout))
				want[g.Index] = shape(true, layout)
			}
			before, result := node.Board.Doc.Text, checked(text, a100Table())
			if found := faults(result); len(found) > 0 {
				t.Fatalf("%v after\n%s\nbecame\n%s", found, before, text)
			}
			node = Read(result.Board)
			for _, g := range node.GPUs {
				got = append(got, shape(g.On, g.Layout))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s after\n%s\nbecame\n%s", diff, before, text)
			}
		}
	}
}

func TestAChangeToAnAnchorSparesItsAliases(t *testing.T) {
	const list = "gpu_instances: [{profile: 3g.20gb}]"
	const unrelated = "  - {index: 2, mig: &other {" + list + "}}\n  - {index: 3, mig: *other}\n"
	for _, devices := range []string{
		"  - {index: 0, mig: &a {" + list + "}}\n  - {index: 1, mig: *a}\n",
		"  - {index: 0, mig: &a {" + list + "}}\n  - {index: 1, mig: {<<: *a}}\n",
		"  - {index: 0, mig: {gpu_instances: &a [{profile: 3g.20gb}]}}\n  - {index: 1, mig: {gpu_instances: *a}}\n",
		"  - {index: 0, mig: {gpu_instances: [&a {profile: 3g.20gb}]}}\n  - {index: 1, mig: {gpu_instances: [*a]}}\n",
		"  - &a {index: 0, mig: {" + list + "}}\n  - {<<: *a, index: 1}\n",
		"  - &a {index: 0, name: A100}\n  - {<<: *a, index: 1}\n",
	} {
		node := Read(checked(head+"devices:\n"+devices+unrelated, a100Table()).Board)
		g := node.GPUs[0]
		layout := With(g.Layout, g.Table.ByName("1g.5gb"), profile.Placement{Start: 6, Size: 1})
		text := edited(t, node.Board, node.Set(g, true, layout))
		after := Read(checked(text, a100Table()).Board).GPUs
		want := []string{shape(true, layout), shape(false, node.GPUs[1].Layout)}
		if diff := cmp.Diff(want, []string{shape(after[0].On, after[0].Layout), shape(after[1].On, after[1].Layout)}); diff != "" || !strings.HasSuffix(text, unrelated) {
			t.Errorf("%s\n%s", diff, text)
		}
	}
}

func TestCommentsSurviveAMoveAndApplyToAll(t *testing.T) {
	node := Read(checked(head+`devices:
  - index: 0
    mig:
      mode_current: enabled
      # agreed in May
      gpu_instances:
        # for training
        - profile: 2g.10gb  # two slices
          compute_instances: []
        - {profile: 1g.5gb, count: 2}  # notebooks
  - index: 1
`, a100Table()).Board)
	g := node.GPUs[0]
	moved := edited(t, node.Board, node.Set(g, true, Drag(g.Table, g.Layout, 0, 4)))
	node = Read(checked(moved, a100Table()).Board)
	want := head + `    mode_current: "enabled"
    mode_pending: "enabled"
    # agreed in May
    instances:
      # for training
      - profile: 2g.10gb  # two slices
        id: 0
        placement_start: 4
      - {profile: 1g.5gb, id: 1, placement_start: 2}  # notebooks
      - {id: 2, profile: "1g.5gb", placement_start: 3}
devices:
  - index: 0
  - index: 1
`
	if diff := cmp.Diff(want, edited(t, node.Board, node.SetAll(node.GPUs[0]))); diff != "" {
		t.Error(diff)
	}
}

func TestAChangeTouchesOnlyItsLines(t *testing.T) {
	const counted = "    gpu_instances:\n      # for training\n      - profile_id: 14  # two slices\n      - {profile: 1g.5gb, count: 1}\n"
	const explicit = "    instances:\n      - {id: 9, profile: 2g.10gb, placement_start: 2}  # keep\n      - {id: 3, profile: 1g.5gb, placement_start: 0}\n"
	for _, c := range []struct {
		list, old, replacement string
		change                 func(*GPU) mig.Layout
	}{
		{counted, "count: 1}", "count: 2}", func(g *GPU) mig.Layout { return Offers(g.Table, g.Layout)[0].Added }},
		{counted, "      - {profile: 1g.5gb, count: 1}\n", "", func(g *GPU) mig.Layout { return g.Layout[:1] }},
		{explicit, "start: 2", "start: 4", func(g *GPU) mig.Layout { return Step(g.Table, g.Layout, 0, 1) }},
	} {
		text := strings.ReplaceAll(head+"    mode_current: enabled\n"+c.list+"devices: [{index: 0}]\n", "\n", "\r\n")
		node := Read(checked(text, a100Table()).Board)
		got := edited(t, node.Board, node.Set(node.GPUs[0], true, c.change(node.GPUs[0])))
		if diff := cmp.Diff(strings.Replace(text, strings.ReplaceAll(c.old, "\n", "\r\n"), c.replacement, 1), got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOffersSayWhyAndMakeRoom(t *testing.T) {
	g := Read(checked(head+"    gpu_instances: [{profile: 3g.20gb}]\n", a100Table()).Board).GPUs[0]
	var got []string
	for _, offer := range Offers(g.Table, g.Layout)[4:] {
		got = append(got, fmt.Sprintf("%d %s %s", offer.Room, offer.Why, offer.Added))
	}
	want := []string{
		"1  3g.20gb at 0 and 3g.20gb at 4",
		"0 Starts only at 0; blocked by 3g.20gb. 3g.20gb at 4 and 4g.20gb at 0",
		"0 Needs 7 compute slices, with 4 free. ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(Meters(g.Table, g.Layout)); !strings.Contains(got, "3 of 7") || !strings.Contains(got, "19.6 of 39.5 GiB") || !strings.Contains(got, "42 of 98") {
		t.Errorf("got %s", got)
	}
}

func sheetOf(text, table string) *Sheet {
	result := checked(text, table)
	return ReadSheet(result.Board, 0, result.Findings)
}

func TestANewTableHasTheShapeOfARealOne(t *testing.T) {
	table := newTable(t, sheetOf(head, ""), 7)
	outline := func(s *Sheet) (rows []string) {
		for _, row := range s.Rows {
			rows = append(rows, fmt.Sprint(row.ProfileID, row.NVMLProfile, row.Instances, row.Placements, row.Multiprocessors, len(row.ComputeInstances)))
		}
		return rows
	}
	if diff := cmp.Diff(outline(sheetOf(head, a100Table())), outline(sheetOf(head, table))); diff != "" || len(faults(checked(head, table))) > 0 {
		t.Errorf("%s%v\n%s", diff, faults(checked(head, table)), table)
	}
}

func TestEveryRowThatCanBeAddedIsSound(t *testing.T) {
	narrow := strings.Replace(head, "instances: 7", "instances: 4", 1)
	for text, table := range map[string]string{
		head:   a100Table(),
		narrow: newTable(t, sheetOf(narrow, ""), 4),
	} {
		for s := sheetOf(text, table); len(s.Missing()) > 0; s = sheetOf(text, table) {
			table = applied(t, s.board, s.Add(s.Missing()[0])).Table.Text
		}
		if found := faults(checked(text, table)); len(found) > 0 || len(sheetOf(text, table).Rows) < 15 {
			t.Errorf("%v in\n%s", found, table)
		}
	}
}

func TestTogglingAPlacementTwiceRestoresTheText(t *testing.T) {
	toggle := func(table string) string {
		s := sheetOf(head, table)
		return applied(t, s.board, s.Toggle(&s.Rows[3], s.Rows[3].Slots[1])).Table.Text
	}
	once := toggle(a100Table())
	if row := sheetOf(head, once).Rows[3]; fmt.Sprint(row.Instances, row.Placements) != "2 [{0 2} {4 2}]" {
		t.Errorf("got %+v", row)
	}
	if diff := cmp.Diff(a100Table(), toggle(once)); diff != "" {
		t.Error(diff)
	}
}

func TestASheetMarksTheFaultyPlacement(t *testing.T) {
	s := sheetOf(head, strings.Replace(a100Table(), "{start: 4, size: 4}", "{start: 3, size: 4}", 1))
	var got []string
	for _, slot := range s.Rows[4].Slots {
		got = append(got, fmt.Sprint(slot.Start, slot.Index, slot.Fault != nil))
	}
	if diff := cmp.Diff([]string{"0 0 false", "3 1 true", "4 -1 false"}, got); diff != "" || len(s.Rows[3].Findings) > 0 {
		t.Errorf("%s%v", diff, s.Rows[3].Findings)
	}
}
