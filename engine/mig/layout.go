package mig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Instance is a GPU instance or a compute instance in its place.
type Instance struct {
	// Row is the kind of instance.
	Row *Row
	profile.Placement
	// ID and Entry are set for a declared instance. Entry is its position in
	// the list that declares it, or -1 for a compute instance that is implied.
	ID    uint32
	Entry int
	// Computes are a GPU instance's compute instances.
	Computes Layout
}

// String returns the instance as in "3g.20gb at 4".
func (i Instance) String() string { return fmt.Sprintf("%s at %d", i.Row, i.Start) }

// Unsplit reports whether a GPU instance has just its default compute instance.
func (i Instance) Unsplit() bool {
	return len(i.Computes) == 1 && i.Computes[0].Row == i.Row.Computes.Whole()
}

// Layout is the instances on one GPU, or within one GPU instance.
type Layout []Instance

func (l Layout) mask() (taken mask) {
	for _, instance := range l {
		taken |= maskOf(instance.Placement)
	}
	return taken
}

// Slices returns the number of compute slices in use.
func (l Layout) Slices() (n int) {
	for _, instance := range l {
		n += instance.Row.Slices
	}
	return n
}

// Units returns the number of units in use.
func (l Layout) Units() int { return l.mask().units() }

// Count returns the number of instances of a row.
func (l Layout) Count(row *Row) (n int) {
	for _, instance := range l {
		if instance.Row == row {
			n++
		}
	}
	return n
}

// Rows returns each instance's row.
func (l Layout) Rows() []*Row {
	rows := make([]*Row, len(l))
	for i, instance := range l {
		rows[i] = instance.Row
	}
	return rows
}

// ByStart returns a copy that is ordered by position.
func (l Layout) ByStart() Layout {
	sorted := slices.Clone(l)
	slices.SortFunc(sorted, func(a, b Instance) int { return cmp.Compare(a.Start, b.Start) })
	return sorted
}

// Free reports whether no instance overlaps a placement.
func (l Layout) Free(p profile.Placement) bool { return l.mask()&maskOf(p) == 0 }

// FirstFree returns the first of a row's placements that is free.
func (l Layout) FirstFree(row *Row) (profile.Placement, bool) { return row.firstFree(l.mask()) }

func (r *Row) firstFree(taken mask) (profile.Placement, bool) {
	for _, p := range r.Placements {
		if taken&maskOf(p) == 0 {
			return p, true
		}
	}
	return profile.Placement{}, false
}

// String returns the instances with their starts.
func (l Layout) String() string { return wording.All(l) }

// Request asks for a number of instances of one row.
type Request struct {
	// Row has to be one of the table that is asked.
	Row *Row
	// Count is the number of instances.
	Count int
}

// String returns the request as in "2 × 3g.20gb".
func (r Request) String() string {
	if r.Count == 1 {
		return r.Row.String()
	}
	return fmt.Sprintf("%d × %s", r.Count, r.Row)
}

// Tally counts like rows, in the order of their first appearance.
func Tally(rows []*Row) []Request {
	var requests []Request
	for _, row := range rows {
		requests = add(requests, Request{row, 1})
	}
	return requests
}

func add(requests []Request, more Request) []Request {
	if i := slices.IndexFunc(requests, func(r Request) bool { return r.Row == more.Row }); i >= 0 {
		requests[i].Count += more.Count
		return requests
	}
	return append(requests, more)
}
