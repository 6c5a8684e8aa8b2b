package mig

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Plan is a way to create a set of instances.
type Plan struct {
	// Instances are in the order in which to create them.
	Instances Layout
	// FirstFit is set if that order alone puts each one in its place. If not,
	// no order does, and the placements have to be given explicitly.
	FirstFit bool
}

// Fit decides whether the requests can be added to used, which may be empty,
// without moving what is there. It respects placements, compute slices and each
// row's instances. If they fit, it returns a plan that keeps the requested
// order where that works. If not, the conflict says why.
func (t *Table) Fit(used Layout, requests []Request) (Plan, *Conflict) {
	s := t.newSearch(used, merge(requests))
	if !s.pushAll() {
		return Plan{}, t.explain(used, merge(requests))
	}
	// Splitting a request up is the last resort: it makes an order hard to read.
	var singles []Request
	for _, request := range requests {
		singles = append(singles, slices.Repeat([]Request{{request.Row, 1}}, max(request.Count, 0))...)
	}
	for _, steps := range [][]Request{requests, singles} {
		if _, placed, ok := firstFitOrder(used, steps); ok {
			return Plan{Instances: placed, FirstFit: true}, nil
		}
	}
	return Plan{Instances: s.first(s.cover())}, nil
}

// Fits is Fit's verdict alone.
func (t *Table) Fits(used Layout, requests []Request) bool {
	return t.newSearch(used, merge(requests)).pushAll()
}

// Order returns the positions of the requests in an order in which first-fit
// places them all, each request as a whole, or false if there is none.
func (t *Table) Order(used Layout, requests []Request) ([]int, bool) {
	if !t.Fits(used, requests) {
		return nil, false
	}
	order, _, ok := firstFitOrder(used, requests)
	return order, ok
}

// Room returns how many more instances of a row can be added to used.
func (t *Table) Room(used Layout, row *Row) int {
	allowed := min(row.Instances-used.Count(row), (t.Slices-used.Slices())/row.Slices)
	return max(min(allowed, mostAtOnce(used.mask(), row.Placements)), 0)
}

// mostAtOnce returns how many placements can lie beside taken and each other.
// A row has at most 8, so it tries every way.
func mostAtOnce(taken mask, placements []profile.Placement) (most int) {
	for i, p := range placements {
		if m := maskOf(p); taken&m == 0 {
			most = max(most, 1+mostAtOnce(taken|m, placements[i+1:]))
		}
	}
	return most
}

// Allows reports whether the row's instances and the table's compute slices
// leave room for one more of a row, wherever it goes.
func (t *Table) Allows(used Layout, row *Row) bool {
	return used.Count(row) < row.Instances && used.Slices()+row.Slices <= t.Slices
}

// merge returns one request for each row. It caps each count at one more than any
// GPU holds, which changes neither the verdict nor the smallest conflict.
func merge(requests []Request) (merged []Request) {
	for _, request := range requests {
		if request.Count > 0 {
			merged = add(merged, Request{request.Row, min(request.Count, maxUnits+1)})
		}
	}
	return merged
}

// firstFitOrder finds the earliest permutation of steps that first-fit can
// place. The steps must fit in some arrangement, so at most 8 ask for anything.
func firstFitOrder(used Layout, steps []Request) (order []int, placed Layout, ok bool) {
	var pending []int
	for i, step := range steps {
		if step.Count > 0 {
			pending = append(pending, i)
		} else {
			order = append(order, i)
		}
	}
	type state struct{ done, taken mask }
	failed := map[state]bool{}
	var extend func(at state) bool
	extend = func(at state) bool {
		if at.done.units() == len(pending) {
			return true
		}
		if failed[at] {
			return false
		}
		for bit, i := range pending {
			if at.done&(1<<bit) != 0 {
				continue
			}
			more, fits := firstFit(at.taken, steps[i])
			order, placed = append(order, i), append(placed, more...)
			if fits && extend(state{at.done | 1<<bit, at.taken | more.mask()}) {
				return true
			}
			order, placed = order[:len(order)-1], placed[:len(placed)-len(more)]
		}
		failed[at] = true
		return false
	}
	ok = extend(state{taken: used.mask()})
	return order, placed, ok
}

func firstFit(taken mask, request Request) (placed Layout, ok bool) {
	for range request.Count {
		p, free := request.Row.firstFree(taken)
		if !free {
			return nil, false
		}
		placed, taken = append(placed, Instance{Row: request.Row, Placement: p}), taken|maskOf(p)
	}
	return placed, true
}
