// Package repair finds the slip behind a YAML syntax error, and the edits that undo it.
//
// The parser names the line where the enclosing block starts, or one after the
// mistake, and speaks of its own tokens. So [Diagnose] finds the line at which
// it gives up, tries the usual repairs around it, and reports the one that works.
package repair

import (
	"io"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// parseBudget is how many bytes one diagnosis may give to the parser.
const parseBudget = 7 << 20

// Reader gives a text to the parser a line at a time. How far it has got when
// the parser fails is then at most a few lines past the fault.
type Reader struct {
	text   string
	offset int
}

// NewReader returns a reader of text.
func NewReader(text string) *Reader { return &Reader{text: text} }

// Read implements [io.Reader].
func (r *Reader) Read(buffer []byte) (int, error) {
	if r.offset == len(r.text) {
		return 0, io.EOF
	}
	rest := r.text[r.offset:min(r.offset+len(buffer), len(r.text))]
	count := copy(buffer, rest[:textline.Next(rest, 0)])
	r.offset += count
	return count, nil
}

// Problem is the cause of a syntax error.
type Problem struct {
	// Start and End are the offsets of the code on the line to change.
	Start, End int
	Message    string
	// Fix has no File. It is nil if no repair works.
	Fix *finding.Fix
	// TooDeep is set, in place of a message, if the parser met its limit on nesting.
	TooDeep bool
}

// diagnosis is the search for the cause of one syntax error.
type diagnosis struct {
	text    string
	lines   []line
	format  Format
	failure error
	// failing is the line at which the parser gives up.
	failing line
	budget  int
}

// Diagnose explains the error that the parser returned while reading from r.
func Diagnose(r *Reader, failure error, format Format) Problem {
	d := &diagnosis{text: r.text, lines: splitLines(r.text), format: format, failure: failure, budget: parseBudget}
	if tooLarge(d.lines) {
		d.budget = 0
	}
	d.failing = d.findFailing(r.offset)
	if d.failedWith("exceeded max depth") {
		p := d.failing.problem("", nil)
		p.TooDeep = true
		return p
	}
	if p, found := d.foreignLine(); found {
		return p
	}
	if best, found := d.bestRepair(); found {
		return best.line.problem(best.message, &best.fix)
	}
	_, message := Explain(failure)
	return d.failing.problem(message, nil)
}

func (l line) problem(message string, fix *finding.Fix) Problem {
	return Problem{Start: l.start + l.indent, End: l.start + max(len(l.code), l.indent), Message: message, Fix: fix}
}

func (d *diagnosis) failedWith(words string) bool { return strings.Contains(d.failure.Error(), words) }

func (d *diagnosis) commaIsMissing() bool { return d.failedWith("expected ','") }

// parse returns the first document of text or the parser's error, and how many bytes the parser has read.
func (d *diagnosis) parse(text string) (root *yaml.Node, read int, err error) {
	root, reader := new(yaml.Node), NewReader(text)
	err = yaml.NewDecoder(reader).Decode(root)
	d.budget -= reader.offset
	return root, reader.offset, err
}

// findFailing returns the first line by which the parser has met its error.
// It stopped reading at offset, having looked a few tokens ahead.
func (d *diagnosis) findFailing(offset int) line {
	var suspects []int
	for _, l := range d.lines {
		if l.start < offset && (l.code != "" || l.literal) {
			suspects = append(suspects, l.index)
		}
	}
	if len(suspects) == 0 {
		return d.lines[0]
	}
	// Text that is cut off inside brackets would lack a comma too, wherever it is cut.
	ending := ""
	if d.commaIsMissing() {
		ending = "\n ,"
	}
	// Once the budget is spent, the answer is the first line that is known to fail.
	fails := func(i int) bool {
		if d.budget <= 0 {
			return false
		}
		_, _, err := d.parse(d.text[:textline.Next(d.text, d.lines[suspects[i]].start)] + ending)
		return err != nil && err.Error() == d.failure.Error()
	}
	high := len(suspects) - 1
	// A quote that is never closed takes the parser to the end, but it names the quote's line.
	if named, _ := Explain(d.failure); d.failedWith("unexpected end of stream") {
		high = min(high, sort.SearchInts(suspects, named-1))
	}
	low := 0
	for tries := 0; low < high; tries++ {
		// The line is nearly always one of the last three.
		probe := max(high-1<<max(tries-2, 0), low)
		if !fails(probe) {
			low = probe + 1
			break
		}
		high = probe
	}
	return d.lines[suspects[low+sort.Search(high-low, func(i int) bool { return fails(low + i) })]]
}

// grade says how well a repair works.
type grade int

const (
	useless grade = iota
	// doubtful: the parser gets past the place, but keys near it are unknown or misplaced.
	doubtful
	// local: all is well at the place, and the parser fails further on.
	local
	complete
)

// bestRepair returns the likeliest of the repairs that work best. Its fix is
// safe if all of those give the same values.
func (d *diagnosis) bestRepair() (best repair, found bool) {
	if d.budget <= 0 {
		return repair{}, false
	}
	top := useless
	var values *yaml.Node
	for _, r := range slices.Concat(d.lineRepairs(), d.nestingRepairs()) {
		if r.fallback && top >= local {
			continue
		}
		if d.budget <= 0 {
			best.fix.Safe = false // a rival may be among the rest
			break
		}
		switch g, root := d.grade(r, top); {
		case g > top:
			best, top, values = r, g, root
		case g == top && (g == local || !sameValues(values, root)):
			best.fix.Safe = false
		}
	}
	best.fix.Safe = best.fix.Safe && top >= local
	return best, top > useless
}

// grade tries a repair, and returns the repaired document if it parses. It gives
// up on one that cannot do better than an earlier doubtful one.
func (d *diagnosis) grade(r repair, earlier grade) (grade, *yaml.Node) {
	text, err := finding.Apply(d.text, r.fix.Edits)
	if err != nil {
		return useless, nil
	}
	// Repairs add no lines, so the lines keep their indices.
	lines := splitLines(text)
	after := neighbour(lines, lines[max(d.failing.index, r.line.index)], 1)
	worst := newOutline(lines, d.format).judge(r.line.index, after.index)
	if worst == notYAML || worst == wrongPlace && earlier >= doubtful {
		return useless, nil
	}
	root, read, err := d.parse(text)
	switch {
	case err != nil && !d.getsPast(text, after, read):
		return useless, nil
	case worst != noFault:
		return doubtful, nil
	case err != nil:
		return local, nil
	}
	return complete, root
}

// getsPast reports whether a text that does not parse is valid up to the end of a line.
func (d *diagnosis) getsPast(text string, l line, read int) bool {
	end := textline.Next(text, l.start)
	if read < end {
		return false
	}
	_, _, err := d.parse(text[:end])
	return err == nil
}

// judge returns the worst fault from one line to another. An unknown key on the first counts as misplaced.
func (o *outline) judge(from, to int) (worst fault) {
	w, first := o.start(), o.rowAt(from)
	for index := range min(o.rowAt(to)+1, len(o.rows)) {
		var f fault
		if w, f = o.step(w, index, 0); index >= first {
			worst = max(worst, f)
		}
		if n := w.last; index == first && n.key == nil && n.parent != nil && n.parent.key != nil && n.parent.key.Shape == Block {
			worst = max(worst, wrongPlace)
		}
	}
	return worst
}

func sameValues(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValues)
}
