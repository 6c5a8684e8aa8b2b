package mig

import "slices"

// search explores the sets of instances that can be added to a layout,
// ignoring their order. With at most 8 slices and NVML's 18 profiles there are
// fewer than 15,000 such sets, whatever the table.
type search struct {
	choices []*choice
	// slices is the number of compute slices still free.
	slices int
	// chosen is the set so far. covers[i] is every mask that the layout can
	// have with the first i of them added.
	chosen []*choice
	covers []maskSet
}

// choice is a row that the search may add.
type choice struct {
	Request
	// left is how many more the row's instances allows, and taken how many the
	// search has added.
	left, taken int
	// clear holds, for each placement, the masks that leave it free; room
	// holds those that leave any free.
	clear []maskSet
	room  maskSet
}

// newSearch starts from used. No two of the requests may name the same row.
func (t *Table) newSearch(used Layout, requests []Request) *search {
	s := &search{slices: t.Slices - used.Slices(), covers: []maskSet{setOf(used.mask())}}
	for _, request := range requests {
		c := &choice{Request: request, left: request.Row.Instances - used.Count(request.Row)}
		for _, p := range request.Row.Placements {
			free := clearOf(maskOf(p))
			c.clear, c.room = append(c.clear, free), c.room.or(free)
		}
		s.choices = append(s.choices, c)
	}
	return s
}

func (s *search) cover() maskSet { return s.covers[len(s.chosen)] }

// allows reports whether the counts leave room for one more of c.
func (s *search) allows(c *choice) bool { return c.taken < c.left && c.Row.Slices <= s.slices }

// push adds an instance to the set, if any arrangement has room for it.
func (s *search) push(c *choice) bool {
	if !s.allows(c) {
		return false
	}
	var next maskSet
	for i, p := range c.Row.Placements {
		next = next.or(s.cover().and(c.clear[i]).with(maskOf(p)))
	}
	if next.empty() {
		return false
	}
	s.chosen, s.covers = append(s.chosen, c), append(s.covers, next)
	s.slices -= c.Row.Slices
	c.taken++
	return true
}

func (s *search) pop() {
	last := len(s.chosen) - 1
	c := s.chosen[last]
	s.chosen, s.covers = s.chosen[:last], s.covers[:last+1]
	s.slices += c.Row.Slices
	c.taken--
}

// pushAll adds everything that was requested, if it fits.
func (s *search) pushAll() bool {
	for _, c := range s.choices {
		for range c.Count {
			if !s.push(c) {
				return false
			}
		}
	}
	return true
}

// arrange yields each arrangement of the chosen set whose mask is in goals,
// and reports whether yield asked for more.
func (s *search) arrange(goals maskSet, yield func(Layout) bool) bool {
	layout := make(Layout, len(s.chosen))
	// Working backwards through covers, every step leads to a solution.
	var backtrack func(n int, taken mask) bool
	backtrack = func(n int, taken mask) bool {
		if n == 0 {
			return yield(layout.ByStart())
		}
		row := s.chosen[n-1].Row
		for _, p := range slices.Backward(row.Placements) {
			// Like instances are interchangeable, so keep them in order.
			if n < len(layout) && layout[n].Row == row && layout[n].Start < p.Start {
				continue
			}
			if m := maskOf(p); taken&m == m && s.covers[n-1].has(taken&^m) {
				if layout[n-1] = (Instance{Row: row, Placement: p}); !backtrack(n-1, taken&^m) {
					return false
				}
			}
		}
		return true
	}
	for goal := range goals.all() {
		if !backtrack(len(layout), goal) {
			return false
		}
	}
	return true
}

// first returns the first arrangement whose mask is in goals.
func (s *search) first(goals maskSet) (found Layout) {
	s.arrange(goals, func(l Layout) bool {
		found = l
		return false
	})
	return found
}
