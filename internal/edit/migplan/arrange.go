// Package migplan plans changes to a GPU's MIG layout and to a board's MIG table,
// and turns them into the smallest edits of the YAML.
package migplan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Offer says whether and how one more of a row can join a layout.
type Offer struct {
	Row *mig.Row
	// Room is how many more fit around the instances as they stand.
	Room int
	// Added is the layout with one more, or nil. With no Room, others have moved.
	Added mig.Layout
	// Why says what leaves no Room.
	Why string
}

// Offers returns an offer for each row, narrowest first.
func Offers(t *mig.Table, layout mig.Layout) []Offer {
	rows := slices.Clone(t.Rows)
	slices.SortStableFunc(rows, func(a, b *mig.Row) int { return a.Slices - b.Slices })
	offers := make([]Offer, len(rows))
	for i, row := range rows {
		o := Offer{Row: row, Room: t.Room(layout, row)}
		if plan, conflict := t.Fit(layout, []mig.Request{{Row: row, Count: 1}}); conflict == nil {
			o.Added = With(layout, row, plan.Instances[0].Placement)
		} else {
			o.Why = why(t, layout, row, conflict)
			o.Added = reposition(t, With(layout, row, profile.Placement{}), func(int) bool { return true })
		}
		offers[i] = o
	}
	return offers
}

// why says briefly what keeps one more of a row out, naming the plainest limit.
func why(t *mig.Table, layout mig.Layout, row *mig.Row, c *mig.Conflict) string {
	freeSlices, freeUnits := max(t.Slices-layout.Slices(), 0), t.Units-layout.Units()
	switch {
	case c.Limit == mig.LimitInstances:
		return fmt.Sprintf("A GPU holds at most %d of these.", c.Have)
	case freeSlices == 0:
		return "Every compute slice is taken."
	case freeUnits == 0:
		return "Every memory unit is taken."
	case row.Slices > freeSlices:
		return fmt.Sprintf("Needs %d compute slices, with %d free.", row.Slices, freeSlices)
	}
	return fmt.Sprintf("Starts only at %s; blocked by %s.", row.Starts(), wording.All(mig.Tally(c.Blockers.ByStart().Rows())))
}

// With returns the layout with a new instance, which is not split.
func With(layout mig.Layout, row *mig.Row, at profile.Placement) mig.Layout {
	added := mig.Instance{Row: row, Placement: at}
	for slices.ContainsFunc(layout, func(i mig.Instance) bool { return i.ID == added.ID }) {
		added.ID++
	}
	if whole := row.Computes.Whole(); whole != nil {
		added.Computes = mig.Layout{{Row: whole, Placement: profile.Placement{Size: uint32(row.Slices)}}}
	}
	return slices.Concat(layout, mig.Layout{added})
}

// reposition finds new places for the instances that moves picks by position, and
// returns nil if there are none.
func reposition(t *mig.Table, layout mig.Layout, moves func(int) bool) mig.Layout {
	var staying, moving mig.Layout
	for i, instance := range layout {
		if moves(i) {
			moving = append(moving, instance)
		} else {
			staying = append(staying, instance)
		}
	}
	plan, conflict := t.Fit(staying, mig.Tally(moving.Rows()))
	if conflict != nil {
		return nil
	}
	layout = slices.Clone(layout)
	for i := range layout {
		if moves(i) {
			at := slices.IndexFunc(plan.Instances, func(p mig.Instance) bool { return p.Row == layout[i].Row })
			layout[i].Placement = plan.Instances[at].Placement
			plan.Instances = slices.Delete(plan.Instances, at, at+1)
		}
	}
	return layout
}

// Move puts one instance at a placement. Those in its way make room, and if
// that is not enough, so do the rest. It returns nil if they cannot.
func Move(t *mig.Table, layout mig.Layout, which int, to profile.Placement) mig.Layout {
	moved := slices.Clone(layout)
	moved[which].Placement = to
	inTheWay := func(i int) bool { return i != which && !moved[which:which+1].Free(layout[i].Placement) }
	if near := reposition(t, moved, inTheWay); near != nil {
		return near
	}
	return reposition(t, moved, func(i int) bool { return i != which })
}

// Step moves an instance to the next start that it can have, to the left for a
// direction of -1 and to the right for 1. It returns nil if there is none.
func Step(t *mig.Table, layout mig.Layout, which, direction int) mig.Layout {
	for start := int(layout[which].Start) + direction; start >= 0 && start < t.Units; start += direction {
		if to, listed := layout[which].Row.At(start); listed {
			if moved := Move(t, layout, which, to); moved != nil {
				return moved
			}
		}
	}
	return nil
}

// Drag moves an instance to the start that it can have nearest to a position,
// which is in memory units.
func Drag(t *mig.Table, layout mig.Layout, which int, position float64) mig.Layout {
	placements := slices.Clone(layout[which].Row.Placements)
	distance := func(p profile.Placement) float64 { return max(position-float64(p.Start), float64(p.Start)-position) }
	slices.SortStableFunc(placements, func(a, b profile.Placement) int { return cmp.Compare(distance(a), distance(b)) })
	for _, to := range placements {
		if moved := Move(t, layout, which, to); moved != nil {
			return moved
		}
	}
	return layout
}

// Fill returns instances in the places of a maximal layout. Those that the
// current layout already has keep their ids and compute instances.
func Fill(places, current mig.Layout) (layout mig.Layout) {
	var added mig.Layout
	current = current.ByStart()
	for _, place := range places {
		at := slices.IndexFunc(current, func(i mig.Instance) bool { return i.Row == place.Row })
		if at < 0 {
			added = append(added, place)
			continue
		}
		current[at].Placement = place.Placement
		layout, current = append(layout, current[at]), slices.Delete(current, at, at+1)
	}
	for _, place := range added {
		layout = With(layout, place.Row, place.Placement)
	}
	return layout.ByStart()
}

// Holds reports whether outer has at least the instances of inner, wherever they are.
func Holds(outer, inner mig.Layout) bool {
	return !slices.ContainsFunc(inner, func(i mig.Instance) bool { return outer.Count(i.Row) < inner.Count(i.Row) })
}

// Meter is how much of one resource a layout uses.
type Meter struct {
	Label       string
	Used, Total float64
	// Text gives both with their unit.
	Text string
}

// Meters returns a layout's use of compute slices, memory and, if the table
// gives them, multiprocessors. The totals are the most that any one row can reach.
func Meters(t *mig.Table, layout mig.Layout) []Meter {
	meter := func(label, format string, amount func(*mig.Row) float64) Meter {
		m := Meter{Label: label}
		for _, row := range t.Rows {
			m.Total = max(m.Total, amount(row)*float64(row.Instances))
			m.Used += amount(row) * float64(layout.Count(row))
		}
		m.Text = fmt.Sprintf(format, m.Used, m.Total)
		return m
	}
	meters := []Meter{
		{"Slices", float64(layout.Slices()), float64(t.Slices), fmt.Sprintf("%d of %d", layout.Slices(), t.Slices)},
		meter("Memory", "%.1f of %.1f GiB", func(r *mig.Row) float64 { return float64(r.MemoryMiB) / 1024 }),
		meter("SMs", "%.0f of %.0f", func(r *mig.Row) float64 { return float64(r.Multiprocessors) }),
	}
	return slices.DeleteFunc(meters, func(m Meter) bool { return m.Total == 0 })
}
