package mig

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Limit is what keeps a set of instances from fitting.
type Limit string

// The limits. A conflict names the first of them that it runs into.
const (
	// LimitInstances: there would be more of one row than its instances allows.
	LimitInstances Limit = "instances"
	// LimitSlices: they need more compute slices than there are.
	LimitSlices Limit = "slices"
	// LimitMemory: they need more memory units than there are.
	LimitMemory Limit = "memory"
	// LimitPlacement: the totals would do, but the placements always overlap.
	LimitPlacement Limit = "placement"
)

// Conflict says why instances do not fit.
type Conflict struct {
	// Requests is a smallest part of what was asked for that does not fit.
	Requests []Request
	// Blockers are the existing instances that stand in its way. Without any
	// one of them, the others would leave room.
	Blockers Layout
	Limit    Limit
	// Need is how much of the limit the requests and the blockers take
	// together, and Have how much there is. Both are 0 for LimitPlacement.
	Need, Have int
}

func (t *Table) explain(used Layout, requests []Request) *Conflict {
	c := &Conflict{Requests: t.smallestConflict(used, requests), Blockers: slices.Clone(used), Limit: LimitPlacement}
	// Drop each blocker without which the requests still do not fit. Where a row is at its
	// own limit, try that row's instances last, since they are the clearest reason.
	own := c.Requests[0]
	atLimit := len(c.Requests) == 1 && used.Count(own.Row)+own.Count > own.Row.Instances
	for _, sameRow := range []bool{false, true} {
		for i := len(c.Blockers) - 1; i >= 0; i-- {
			others := slices.Delete(slices.Clone(c.Blockers), i, i+1)
			if sameRow == (atLimit && c.Blockers[i].Row == own.Row) && !t.Fits(others, c.Requests) {
				c.Blockers = others
			}
		}
	}
	compute, memory := c.Blockers.Slices(), c.Blockers.Units()
	for _, request := range c.Requests {
		if need := c.Blockers.Count(request.Row) + request.Count; need > request.Row.Instances {
			c.Limit, c.Need, c.Have = LimitInstances, need, request.Row.Instances
			return c
		}
		compute += request.Count * request.Row.Slices
		memory += request.Count * request.Row.leastUnits()
	}
	if compute > t.Slices {
		c.Limit, c.Need, c.Have = LimitSlices, compute, t.Slices
	} else if memory > t.Units {
		c.Limit, c.Need, c.Have = LimitMemory, memory, t.Units
	}
	return c
}

func (r *Row) leastUnits() (least int) {
	for i, p := range r.Placements {
		if i == 0 || int(p.Size) < least {
			least = int(p.Size)
		}
	}
	return least
}

// smallestConflict returns a subset of requests that does not fit and has the
// fewest instances of any such.
func (t *Table) smallestConflict(used Layout, requests []Request) []Request {
	s := t.newSearch(used, requests)
	var best []*Row
	var walk func(from int)
	walk = func(from int) {
		for i := from; i < len(s.choices) && (best == nil || len(s.chosen)+1 < len(best)); i++ {
			switch c := s.choices[i]; {
			case c.taken == c.Count:
			case s.push(c):
				walk(i)
				s.pop()
			default:
				best = nil
				for _, chosen := range s.chosen {
					best = append(best, chosen.Row)
				}
				best = append(best, c.Row)
			}
		}
	}
	walk(0)
	return Tally(best)
}

// String explains the conflict in a sentence without its full stop.
func (c *Conflict) String() string {
	first := c.Requests[0]
	subject, needs, whole := wording.All(c.Requests), "need", "GPU"
	if len(c.Blockers) > 0 {
		subject += " beside " + c.Blockers.String()
	}
	if len(c.Requests) == 1 && first.Count == 1 {
		needs = "needs"
	}
	if first.Row.Computes == nil {
		whole = "GPU instance"
	}
	switch c.Limit {
	case LimitInstances:
		return fmt.Sprintf("a %s holds at most %d × %s", whole, c.Have, first.Row)
	case LimitSlices:
		return fmt.Sprintf("%s %s %d compute slices in all, but the %s has %d", subject, needs, c.Need, whole, c.Have)
	case LimitMemory:
		return fmt.Sprintf("%s %s %d memory units in all, but the %s has %d", subject, needs, c.Need, whole, c.Have)
	}
	starts := make([]string, len(c.Requests))
	for i, request := range c.Requests {
		starts[i] = fmt.Sprintf("%s starts only at %s", request.Row, request.Row.Starts())
	}
	return fmt.Sprintf("there is no place for %s: %s", subject, wording.List(starts, "and"))
}
