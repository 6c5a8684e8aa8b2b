package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// A slip of indentation shifts one or more lines in a row by some spaces. The
// search here tries every such shift around a fault and keeps those that read
// furthest without another. If all of them give the same nesting, that is
// what the author meant.

const (
	// maxShift is the most spaces by which lines are taken to have slipped.
	maxShift = 16
	// A slip starts at most nearRows above its fault, or farRows if it starts with a block.
	nearRows, farRows = 12, 1000
	// A shift is first tried on trialRows rows after it. Those that pass are compared over comparedRows.
	trialRows, comparedRows = 8, 300
	// stepBudget is how many rows may be read in all the searches of one document.
	stepBudget = 1_500_000
	// maxMisplaced is how many misplaced rows of one document are looked into.
	maxMisplaced = 100
)

// shift indents the rows from first to last by some more spaces, or by fewer.
type shift struct {
	first, last, by int
	// end is the walk up to the row at reach, which is at fault or has not been read.
	end   walk
	reach int
	// stop is the fault of that row.
	stop fault
	// certain is set if no other reading is as good.
	certain bool
}

// search is the state of looking for shifts in one outline.
type search struct {
	*outline
	// walks holds the walk before each row, as far as the rows have been read.
	walks  []walk
	budget int
	// parses is set if the text is valid YAML, which a shift must then leave so.
	parses bool
}

// Reindentations returns the fixes that put misplaced keys into their blocks by
// changing indentation alone. The text is one that parses. The fixes are in
// written order, do not overlap, and have no File.
func Reindentations(text string, format Format) (fixes []finding.Fix) {
	lines := splitLines(text)
	if tooLarge(lines) {
		return nil
	}
	o := newOutline(lines, format)
	for _, s := range o.shifts(len(o.rows), true) {
		fixes = append(fixes, finding.Fix{Title: o.title(s), Edits: o.edits(s), Safe: s.certain})
	}
	return fixes
}

// shifts returns the best shift for each fault above the row at end that has one.
func (o *outline) shifts(end int, parses bool) (found []shift) {
	s := &search{outline: o, walks: append(make([]walk, 0, len(o.rows)+1), o.start()), budget: stepBudget, parses: parses}
	// The rows above free belong to an earlier shift.
	free, misplaced := 0, 0
	for index := 0; index < min(end, len(o.rows)) && s.budget > 0; index = len(s.walks) - 1 {
		next, f := o.step(s.walks[index], index, 0)
		if f == wrongPlace {
			misplaced++
		}
		if f == notYAML || f == wrongPlace && misplaced <= maxMisplaced {
			if best, ok := s.best(index, f, free); ok {
				s.walks = s.walks[:best.first+1]
				for i := best.first; i <= best.last; i++ {
					next, _ = o.step(s.walks[i], i, best.by)
					s.walks = append(s.walks, next)
				}
				found, free = append(found, best), best.last+1
				continue
			}
		}
		s.walks = append(s.walks, next)
	}
	return found
}

// best returns the best shift that removes the fault of a row.
func (s *search) best(faulty int, f fault, free int) (shift, bool) {
	var all []shift
	for _, first := range s.firstRows(faulty, free) {
		for by := -maxShift; by <= maxShift; by++ {
			if by != 0 {
				all = append(all, s.tryFrom(first, by, faulty, f)...)
			}
		}
	}
	horizon := faulty
	for _, candidate := range all {
		horizon = max(horizon, candidate.last)
	}
	for i := range all {
		s.readOn(&all[i], horizon+comparedRows)
	}
	all = slices.DeleteFunc(all, func(candidate shift) bool { return s.parses && candidate.stop == notYAML })
	// A search that was cut short may have missed the right shift.
	if len(all) == 0 || s.budget <= 0 {
		return shift{}, false
	}
	byReading := func(a, b shift) int { return cmp.Or(b.reach-a.reach, a.end.oddities-b.end.oddities) }
	best := slices.MinFunc(all, func(a, b shift) int {
		return cmp.Or(byReading(a, b), a.end.uneven-b.end.uneven, (a.last-a.first)-(b.last-b.first), a.by*a.by-b.by*b.by)
	})
	rival := func(other shift) bool { return byReading(best, other) == 0 && other.end.nesting != best.end.nesting }
	// A fault right after the shift may be part of the same slip.
	alone := best.reach == len(s.rows) || best.reach > max(faulty, best.last)+2
	best.certain = alone && !slices.ContainsFunc(all, rival)
	return best, true
}

// firstRows returns the rows at which the slip behind a fault may start: those
// just above it, and the first and the latest member of each block that is open there.
func (s *search) firstRows(faulty, free int) (rows []int) {
	for index := max(faulty-nearRows, 0); index <= faulty; index++ {
		rows = append(rows, index)
	}
	for n := s.walks[faulty].last; n.parent != nil; n = n.parent {
		rows = append(rows, n.row, n.firstRow)
	}
	slices.Sort(rows)
	least := max(free, faulty-farRows)
	// Shifting a bare value would join it to the text above and so hide the fault.
	return slices.DeleteFunc(slices.Compact(rows), func(index int) bool { return index < least || len(s.rows[index].heads) == 0 })
}

// tryFrom returns the shifts by so many spaces that start at one row and remove the fault of another.
func (s *search) tryFrom(first, by, faulty int, f fault) (found []shift) {
	w := s.walks[first]
	if s.empties(w, first, by) {
		return nil
	}
	for last := first; last < len(s.rows) && s.budget > 0; last++ {
		var problem fault
		w, problem = s.step(w, last, by)
		s.budget--
		// Moving a misplaced key into a block that nothing reads would only hide it.
		if problem != noFault || f == wrongPlace && w.last.key == nil && last == faulty {
			break
		}
		// A bare value right after the shift would have become part of the text above it.
		if last+1 < len(s.rows) && len(s.rows[last+1].heads) == 0 || s.empties(w, last+1, 0) {
			continue
		}
		candidate := shift{first: first, last: last, by: by, end: w, reach: last + 1}
		if last < faulty && (!s.readOn(&candidate, faulty+1) || f == wrongPlace && candidate.end.last.key == nil) {
			continue
		}
		if s.readOn(&candidate, last+2) {
			s.readOn(&candidate, last+trialRows)
			found = append(found, candidate)
		}
	}
	return found
}

// empties reports whether a row, so shifted, would leave the key above it without a value.
func (s *search) empties(w walk, index, by int) bool {
	if index == len(s.rows) || len(s.rows[index].heads) == 0 {
		return false
	}
	h := s.rows[index].heads[0]
	h.column += by
	return w.open && w.last.key != nil && !w.opens(h)
}

// readOn reads the rows after a shift up to the one at end, and reports whether none is at fault.
func (s *search) readOn(candidate *shift, end int) bool {
	for ; candidate.reach < min(end, len(s.rows)); candidate.reach++ {
		next, f := s.step(candidate.end, candidate.reach, 0)
		if s.budget--; f != noFault || s.budget <= 0 {
			candidate.stop = f
			return false
		}
		candidate.end = next
	}
	return true
}

// edits returns a shift as edits. The comments among its rows go along, as do
// those right above that line up with it.
func (o *outline) edits(s shift) (edits []finding.Edit) {
	first, indent := o.rows[s.first].line, o.rows[s.first].indent
	isComment := func(l line) bool { return l.code == "" && !l.literal && strings.HasPrefix(l.text[l.indent:], "#") }
	for first > 0 && isComment(o.lines[first-1]) && o.lines[first-1].indent == indent {
		first--
	}
	for _, l := range o.lines[first : o.rows[s.last].lastLine+1] {
		if l.indent == len(l.text) || isComment(l) && l.indent < indent {
			continue
		}
		edits = append(edits, finding.Edit{Start: l.start, End: l.start + l.indent, Text: strings.Repeat(" ", max(l.indent+s.by, 0))})
	}
	return edits
}

func (o *outline) title(s shift) string {
	if s.first == s.last {
		return "Indent by " + wording.Count(o.rows[s.first].indent+s.by, "space")
	}
	return fmt.Sprintf("Indent %d lines to line up", s.last-s.first+1)
}
