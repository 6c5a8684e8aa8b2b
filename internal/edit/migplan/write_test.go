package migplan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
)

// oneGPU puts lines in the mig block of a board whose only GPU has MIG on.
func oneGPU(lines string) string {
	return head + "    mode_current: enabled" + strings.ReplaceAll(lines, "\n", "\n    ") + "\n    mode_pending: enabled\ndevices: [{index: 0}]\n"
}

func add(name string) func(*GPU) mig.Layout {
	return func(g *GPU) mig.Layout {
		row := g.Table.ByName(name)
		at, _ := g.Layout.FirstFree(row)
		return With(g.Layout, row, at)
	}
}

func addCompute(which int, name string) func(*GPU) mig.Layout {
	return func(g *GPU) mig.Layout {
		split, _ := OneMore(g.Layout[which], g.Layout[which].Row.Compute(name))
		return Resplit(g.Layout, which, split)
	}
}

func moveTo(which int, start float64) func(*GPU) mig.Layout {
	return func(g *GPU) mig.Layout { return Drag(g.Table, g.Layout, which, start) }
}

func TestEntriesThatLiveOnKeepTheirLines(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		change func(*GPU) mig.Layout
		after  string
	}{
		"counts become ids": {`
gpu_instances:  # agreed
  - profile: 3g.20gb
    # one job
    count: 1  # training
    compute_instances:  # shared
      - profile: 1c
        count: 2  # workers`, moveTo(0, 4), `
instances:  # agreed
  - profile: 3g.20gb
    # one job
    id: 0  # training
    compute_instances:  # shared
      - profile: 1c
        id: 0  # workers
      - {id: 1, profile: "1c"}
    placement_start: 4`},
		"a split that is spelt out or implied stays so": {`
gpu_instances:
  - {profile: 1c.2g.10gb}
  - profile: 2g.10gb
    compute_instances:
      - {profile: 2c, count: 1}  # whole`, moveTo(1, 4), `
instances:
  - {profile: 1c.2g.10gb, id: 0, placement_start: 0}
  - profile: 2g.10gb
    compute_instances:
      - {profile: 2c, id: 0}  # whole
    id: 1
    placement_start: 4`},
		"entries that are alike are not merged": {`
gpu_instances:
  - profile: 1g.5gb
    count: 1  # Ann
  - profile: 1g.5gb
    count: 2  # Bo`, add("1g.5gb"), `
gpu_instances:
  - profile: 1g.5gb
    count: 1  # Ann
  - profile: 1g.5gb
    count: 3  # Bo`},
		"nor are compute instances": {`
gpu_instances:
  - profile: 4g.20gb
    compute_instances:
      - profile: 1c  # Ann
      - profile: 1c
        count: 1  # Bo`, addCompute(0, "1c"), `
gpu_instances:
  - profile: 4g.20gb
    compute_instances:
      - profile: 1c  # Ann
      - profile: 1c
        count: 2  # Bo`},
		"a comment stays with its own instance": {`
gpu_instances:
  - {profile: 3g.20gb}  # Ann
  - {profile: 3g.20gb}  # Bo`, addCompute(0, "1c"), `
gpu_instances:
  - {profile: 3g.20gb, compute_instances: [{profile: "1c", count: 1}]}  # Ann
  - {profile: 3g.20gb}  # Bo`},
		"a start is written only where first-fit misses it": {`
instances:
  - {id: 7, profile: 2g.10gb}
  - {id: 2, profile: 1g.5gb}`, moveTo(1, 5), `
instances:
  - {id: 7, profile: 2g.10gb}
  - {id: 2, profile: 1g.5gb, placement_start: 5}`},
		"an alias keeps what its anchor had": {`
gpu_instances:
  - {profile: 3g.20gb, compute_instances: &split [{profile: 1c}]}
  - {profile: 3g.20gb, compute_instances: *split}`, addCompute(0, "1c"), `
gpu_instances:
  - {profile: 3g.20gb, compute_instances: [{profile: 1c, count: 2}]}
  - {profile: 3g.20gb, compute_instances: [{profile: "1c"}]}`},
	} {
		node := Read(checked(oneGPU(c.before), a100Table()).Board)
		got := edited(t, node.Board, node.Set(node.GPUs[0], true, c.change(node.GPUs[0])))
		if diff := cmp.Diff(oneGPU(c.after), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestNoCommentIsLostWhileNothingIsRemoved(t *testing.T) {
	start := oneGPU(`
gpu_instances:  # 1
  # 2
  - profile: 2g.10gb  # 3
    count: 1  # 4
    compute_instances:  # 5
      - profile: 1c  # 6
        count: 1  # 7
  - count: 1  # 8
    profile: 1g.5gb
  - profile: 1g.5gb  # 9
    count: 2  # 10`)
	for seed := range uint64(20) {
		r, text := rand.New(rand.NewPCG(seed, 1)), start
		for range 4 {
			node := Read(checked(text, a100Table()).Board)
			g := node.GPUs[0]
			layout := Drag(g.Table, g.Layout, r.IntN(len(g.Layout)), 8*r.Float64())
			if offer := Offers(g.Table, g.Layout)[r.IntN(4)]; offer.Added != nil && r.IntN(2) == 0 {
				layout = offer.Added
			}
			text = edited(t, node.Board, node.Set(g, true, layout))
			if after := Read(checked(text, a100Table()).Board).GPUs[0]; strings.Count(text, "#") != 10 || shape(true, after.Layout) != shape(true, layout) {
				t.Fatalf("for %s\n%s\nbecame\n%s", layout, node.Board.Doc.Text, text)
			}
		}
	}
}

func TestApplyToAllLeavesNoEmptiedEntry(t *testing.T) {
	const applied = "    mode_current: \"enabled\"\n    mode_pending: \"enabled\"\n    gpu_instances:\n      - {profile: \"3g.20gb\", count: 1}\n"
	four := strings.Replace(head, "system: {", "system: {num_devices: 4, ", 1)
	for _, c := range []struct{ head, before, after string }{
		{four, "", ""},
		{four, "devices:\n  - index: 2\n", "devices:\n  - index: 2\n"},
		{four, "devices:\n  - index: 1\n    mig: {mode_current: disabled}\n  - {index: 2, name: B}\n", "devices:\n  - {index: 2, name: B}\n"},
		{four, "devices:\n  - index: 0  # left\n", "devices:\n  - index: 0  # left\n"},
		{four, "devices:\n  # left\n  - index: 0\n", "devices:\n  # left\n  - index: 0\n"},
		{head, "devices:\n  - index: 0\n  - index: 1\n", "devices:\n  - index: 0\n  - index: 1\n"},
	} {
		node := Read(checked(c.head+c.before, a100Table()).Board)
		text := edited(t, node.Board, node.Set(node.GPUs[0], true, add("3g.20gb")(node.GPUs[0])))
		node = Read(checked(text, a100Table()).Board)
		if diff := cmp.Diff(c.head+applied+c.after, edited(t, node.Board, node.SetAll(node.GPUs[0]))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestApplyToAllKeepsTheCommentedList(t *testing.T) {
	const on = "    mode_current: enabled\n    mode_pending: enabled\n"
	list := func(margin, count string) string {
		return margin + strings.Join([]string{"gpu_instances:", "  - profile: 1g.5gb", "    count: " + count}, "\n"+margin) + "\n"
	}
	for _, counts := range [][2]string{{"1  # why", "2"}, {"1", "2  # why"}} {
		text := head + on + list("    ", counts[0]) + "devices:\n  - index: 0\n    mig:\n" + list("      ", counts[1]) + "  - index: 1\n"
		node := Read(checked(text, a100Table()).Board)
		want := head + on + list("    ", "2  # why") + "devices:\n  - index: 0\n  - index: 1\n"
		if diff := cmp.Diff(want, edited(t, node.Board, node.SetAll(node.GPUs[0]))); diff != "" {
			t.Error(diff)
		}
	}
}
