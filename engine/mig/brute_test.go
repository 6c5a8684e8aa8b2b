package mig_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
)

// The oracle here shares nothing with the solver: it lists every layout of a
// random table and answers each question by looking through the list.

func randomTable(r *rand.Rand) *Table {
	t := &Table{Slices: 1 + r.IntN(8)}
	t.Units = migsize.Units(t.Slices)
	for i := range 1 + r.IntN(4) {
		row := &Row{Name: string(rune('a' + i)), Slices: 1 + r.IntN(1+r.IntN(t.Slices)), Computes: &Table{}}
		row.Instances = 1 + r.IntN(t.Slices/row.Slices)
		size, mixed := min(1<<r.IntN(3), t.Units), r.IntN(3) == 0
		for _, start := range r.Perm(t.Units) {
			if mixed {
				size = min(1<<r.IntN(4), t.Units)
			}
			if start%size == 0 && (len(row.Placements) == 0 || r.IntN(3) > 0) {
				row.Placements = append(row.Placements, profile.Placement{Start: uint32(start), Size: uint32(size)})
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func overlap(a, b profile.Placement) bool {
	return a.Start < b.Start+b.Size && b.Start < a.Start+a.Size
}

func valid(t *Table, layout Layout) bool {
	width := 0
	for i, a := range layout {
		width += a.Row.Slices
		clashes := slices.ContainsFunc(layout[:i], func(b Instance) bool { return overlap(a.Placement, b.Placement) })
		if clashes || layout.Count(a.Row) > a.Row.Instances || !slices.Contains(a.Row.Placements, a.Placement) {
			return false
		}
	}
	return width <= t.Slices
}

// extensions returns every valid way to add instances to used that start at or after from.
func extensions(t *Table, used Layout, from uint32) []Layout {
	all := []Layout{nil}
	for _, row := range t.Rows {
		for _, p := range row.Placements {
			one := Layout{{Row: row, Placement: p}}
			if more := slices.Concat(used, one); p.Start >= from && valid(t, more) {
				for _, rest := range extensions(t, more, p.Start+1) {
					all = append(all, slices.Concat(one, rest))
				}
			}
		}
	}
	return all
}

func setKey(rows []*Row) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Name
	}
	slices.Sort(names)
	return strings.Join(names, "")
}

func expand(requests []Request) (rows []*Row) {
	for _, request := range requests {
		rows = append(rows, slices.Repeat([]*Row{request.Row}, request.Count)...)
	}
	return rows
}

func addableSets(t *Table, used Layout) map[string]bool {
	sets := map[string]bool{}
	for _, layout := range extensions(t, used, 0) {
		sets[setKey(layout.Rows())] = true
	}
	return sets
}

func naiveFirstFit(used Layout, row *Row) (Layout, bool) {
	for _, p := range row.Placements {
		if !slices.ContainsFunc(used, func(i Instance) bool { return overlap(i.Placement, p) }) {
			return slices.Concat(used, Layout{{Row: row, Placement: p}}), true
		}
	}
	return nil, false
}

func someOrderWorks(used Layout, rows []*Row) bool {
	for i, row := range rows {
		if next, ok := naiveFirstFit(used, row); ok && someOrderWorks(next, slices.Delete(slices.Clone(rows), i, i+1)) {
			return true
		}
	}
	return len(rows) == 0
}

func TestMaximalAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(400) {
		table := randomTable(rand.New(rand.NewPCG(seed, 1)))
		var positions, sets, gotPositions, gotSets []string
		for _, layout := range extensions(table, nil, 0)[1:] {
			if len(extensions(table, layout, 0)) == 1 {
				positions, sets = append(positions, spell(layout)), append(sets, setKey(layout.Rows()))
			}
		}
		byPosition, err := table.MaximalByPosition()
		for _, layout := range byPosition {
			gotPositions = append(gotPositions, spell(layout))
		}
		for _, layout := range table.Maximal() {
			if gotSets = append(gotSets, setKey(layout.Rows())); !slices.Contains(positions, spell(layout)) {
				t.Fatalf("seed %d: %s is not maximal", seed, layout)
			}
		}
		for _, list := range [][]string{positions, sets, gotPositions, gotSets} {
			slices.Sort(list)
		}
		if diff := cmp.Diff(positions, gotPositions) + cmp.Diff(slices.Compact(sets), gotSets); diff != "" || err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, diff)
		}
	}
}

func TestFitAgreesWithBruteForce(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 2))
		table := randomTable(r)
		all := extensions(table, nil, 0)
		used := all[r.IntN(len(all))]
		used = used[:r.IntN(len(used)+1)]
		sets := addableSets(table, used)
		for _, row := range table.Rows {
			if n := table.Room(used, row); !sets[strings.Repeat(row.Name, n)] || sets[strings.Repeat(row.Name, n+1)] {
				t.Fatalf("seed %d: room for %s is not %d", seed, row, n)
			}
		}
		for range 6 {
			rows := all[r.IntN(len(all))].Rows()
			if r.IntN(3) == 0 {
				rows = append(rows, table.Rows[r.IntN(len(table.Rows))])
			}
			r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			plan, conflict := table.Fit(used, Tally(rows))
			var fault string
			if conflict == nil {
				fault = judgePlan(table, used, rows, plan)
				seen[fmt.Sprint("first-fit ", plan.FirstFit)]++
			} else {
				fault = judgeConflict(table, sets, rows, conflict)
				seen[string(conflict.Limit)]++
			}
			if fault != "" {
				t.Fatalf("seed %d: %s on %s: %s: %v, %v", seed, setKey(rows), used, fault, plan, conflict)
			}
		}
	}
	if len(seen) != 6 {
		t.Errorf("the random tables miss a kind of answer: %v", seen)
	}
}

func judgePlan(t *Table, used Layout, rows []*Row, plan Plan) string {
	switch {
	case setKey(plan.Instances.Rows()) != setKey(rows) || !valid(t, slices.Concat(used, plan.Instances)):
		return "the plan is not a valid layout of the set"
	case plan.FirstFit != someOrderWorks(used, rows):
		return "wrong on whether an order exists"
	}
	for _, instance := range plan.Instances {
		if used, _ = naiveFirstFit(used, instance.Row); plan.FirstFit && used[len(used)-1].Placement != instance.Placement {
			return "first-fit does not follow the plan"
		}
	}
	return ""
}

func judgeConflict(t *Table, sets map[string]bool, rows []*Row, c *Conflict) string {
	core, isPart := expand(c.Requests), false
	for pick := range 1 << len(rows) {
		var part []*Row
		for i, row := range rows {
			if pick>>i&1 != 0 {
				part = append(part, row)
			}
		}
		if isPart = isPart || setKey(part) == setKey(core); len(part) < len(core) && !sets[setKey(part)] {
			return "a smaller part conflicts"
		}
	}
	if !isPart || sets[setKey(core)] || addableSets(t, c.Blockers)[setKey(core)] {
		return "that is no conflict"
	}
	for i := range c.Blockers {
		if !addableSets(t, slices.Delete(slices.Clone(c.Blockers), i, i+1))[setKey(core)] {
			return "a blocker is not needed"
		}
	}
	if c.Limit != LimitPlacement && c.Need <= c.Have {
		return "the limit is not passed"
	}
	return ""
}
