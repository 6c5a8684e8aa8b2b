package mig

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxLayouts is the most layouts that are listed by position. A real board has
// some hundreds, but a valid table can have millions.
const MaxLayouts = 10_000

// ErrTooMany says that a table has more than MaxLayouts layouts by position.
var ErrTooMany = fmt.Errorf("too many to list: there are more than %d layouts by position", MaxLayouts)

// Maximal returns every set of instances that has an arrangement to which
// nothing can be added, each in one such arrangement, widest instances first.
// One set can be part of another: on an A100, a 3g at 0 with a 2g and a 1g
// fills the GPU, while a 3g at 4 leaves room for a second 1g.
func (t *Table) Maximal() []Layout {
	var layouts []Layout
	t.eachFull(func(s *search, full maskSet) bool {
		layouts = append(layouts, s.first(full))
		return true
	})
	return layouts
}

// MaximalByPosition returns every arrangement to which nothing can be added,
// or ErrTooMany.
func (t *Table) MaximalByPosition() ([]Layout, error) {
	var layouts []Layout
	complete := t.eachFull(func(s *search, full maskSet) bool {
		return s.arrange(full, func(l Layout) bool {
			layouts = append(layouts, l)
			return len(layouts) <= MaxLayouts
		})
	})
	if !complete {
		return nil, ErrTooMany
	}
	return layouts, nil
}

// Only returns the table with just these of its rows.
func (t *Table) Only(rows []*Row) *Table {
	only := *t
	only.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool { return !slices.Contains(rows, r) })
	return &only
}

// Larger orders rows by falling slices and then memory, and otherwise as written.
func Larger(a, b *Row) int {
	return cmp.Or(b.Slices-a.Slices, b.leastUnits()-a.leastUnits(), a.Index-b.Index)
}

// eachFull calls visit for each set of instances that has arrangements with no
// room left, giving their masks, until visit returns false.
func (t *Table) eachFull(visit func(s *search, full maskSet) bool) bool {
	requests := make([]Request, len(t.Rows))
	for i, row := range t.Rows {
		requests[i].Row = row
	}
	slices.SortFunc(requests, func(a, b Request) int { return Larger(a.Row, b.Row) })
	s := t.newSearch(nil, requests)
	var walk func(from int) bool
	walk = func(from int) bool {
		full := s.cover()
		for i, c := range s.choices {
			if s.allows(c) {
				full = full.without(c.room)
			}
			if i >= from && s.push(c) {
				if !walk(i) {
					return false
				}
				s.pop()
			}
		}
		return full.empty() || len(s.chosen) == 0 || visit(s, full)
	}
	return walk(0)
}
