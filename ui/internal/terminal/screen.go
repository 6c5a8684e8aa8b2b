package terminal

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

const (
	// chunkLines is how many lines go in one element. The browser lays out only
	// the chunks in view, and go-app rewrites only those that change.
	chunkLines = 50
	// mostFlashes bounds the elements that an edit can add.
	mostFlashes = 200

	underlineOn, underlineOff = "\x1b[4m", "\x1b[0m"
)

// screen is the output of one run, made ready to show.
type screen struct {
	result output
	// node is the one that ran the command, and can explain its values.
	node *engine.Node
	// text is Stdout without escapes or anything else unprintable. All offsets are into it.
	text       string
	values     []smi.Span
	underlines []mark
	chunkEnds  []int
}

// mark is a range of the text that gets an element of its own.
type mark struct {
	start, end int
	class      string
}

func newScreen(node *engine.Node, result output) *screen {
	s := &screen{result: result, node: node, text: result.Stdout, values: result.Spans}
	if !s.isPlain() {
		s.clean()
	}
	end, lines := 0, 0
	for line := range strings.Lines(s.text) {
		if end, lines = end+len(line), lines+1; lines%chunkLines == 0 || end == len(s.text) {
			s.chunkEnds = append(s.chunkEnds, end)
		}
	}
	return s
}

// isPlain reports whether the output is ASCII text with no value that spans
// lines or columns. Nearly all is, and can be shown as it stands.
func (s *screen) isPlain() bool {
	next := s.values
	for i, c := range []byte(s.text) {
		if c >= ' ' && c <= '~' {
			continue
		}
		for len(next) > 0 && next[0].End <= i {
			next = next[1:]
		}
		if c != '\n' && c != '\t' || len(next) > 0 && next[0].Start <= i {
			return false
		}
	}
	return true
}

// clean takes the escapes and all else that is unprintable out of the text.
func (s *screen) clean() {
	var text strings.Builder
	done := 0
	s.values = slices.Clone(s.values)
	for i, span := range s.values {
		s.writeFrame(&text, s.text[done:span.Start])
		s.values[i].Start = text.Len()
		text.WriteString(printable(s.shown(span), ""))
		s.values[i].End, done = text.Len(), span.End
	}
	s.writeFrame(&text, s.text[done:])
	s.text = text.String()
}

// writeFrame adds text from between the values, where nvidia-smi's own escapes lie.
func (s *screen) writeFrame(text *strings.Builder, frame string) {
	for {
		before, rest, _ := strings.Cut(frame, underlineOn)
		heading, after, found := strings.Cut(rest, underlineOff)
		if !found {
			text.WriteString(printable(frame, "\t\n"))
			return
		}
		text.WriteString(printable(before, "\t\n"))
		start := text.Len()
		text.WriteString(printable(heading, "\t"))
		s.underlines, frame = append(s.underlines, mark{start, text.Len(), "underlined"}), after
	}
}

// printable puts "?" for each broken byte, and each control character but those kept.
func printable(text, kept string) string {
	return strings.Map(func(r rune) rune {
		if r == utf8.RuneError || (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(kept, r) {
			return '?'
		}
		return r
	}, text)
}

func (s *screen) shown(value smi.Span) string { return s.text[value.Start:value.End] }

// changedSince marks the values that were different on an earlier screen. Rows
// may have come or gone, so values are paired by their reading.
func (s *screen) changedSince(earlier *screen, class string) (changed []mark) {
	if s.text == earlier.text {
		return nil
	}
	now, before := s.values, earlier.values
	compare := func(is, was smi.Span) {
		if s.shown(is) != earlier.shown(was) && len(changed) < mostFlashes {
			changed = append(changed, mark{is.Start, is.End, class})
		}
	}
	// Most edits leave the rows as they are, and need no map.
	for len(now) > 0 && len(before) > 0 && now[0].Reading == before[0].Reading {
		compare(now[0], before[0])
		now, before = now[1:], before[1:]
	}
	waiting := map[engine.Reading][]smi.Span{}
	for _, value := range before {
		waiting[value.Reading] = append(waiting[value.Reading], value)
	}
	for _, value := range now {
		if queue := waiting[value.Reading]; len(queue) > 0 {
			compare(value, queue[0])
			waiting[value.Reading] = queue[1:]
		}
	}
	return changed
}

// valueAt finds the value that touches a caret, which the browser counts in UTF-16 units.
func (s *screen) valueAt(caret int) (index int, found bool) {
	offset := len(s.text)
	for i, r := range s.text {
		if caret <= 0 {
			offset = i
			break
		}
		caret -= utf16.RuneLen(r)
	}
	index, _ = slices.BinarySearchFunc(s.values, offset, func(value smi.Span, offset int) int { return cmp.Compare(value.End, offset) })
	return index, index < len(s.values) && s.values[index].Start <= offset
}

// render returns the chunks. Of marks that overlap, the one listed first is drawn.
func (s *screen) render(marks []mark) []app.UI {
	marks = append(marks, s.underlines...)
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.start, b.start) })
	chunks := make([]app.UI, 0, len(s.chunkEnds)+1)
	done := 0
	for _, end := range s.chunkEnds {
		var pieces []app.UI
		for ; len(marks) > 0 && marks[0].start < end; marks = marks[1:] {
			if m := marks[0]; m.start >= done {
				pieces = append(pieces, app.Text(s.text[done:m.start]), app.Span().Class(m.class).Text(s.text[m.start:m.end]))
				done = m.end
			}
		}
		chunks = append(chunks, app.Span().Body(append(pieces, app.Text(s.text[done:end]))...))
		done = end
	}
	if s.result.Stderr != "" {
		chunks = append(chunks, app.Span().Class("stderr").Text(printable(s.result.Stderr, "\n")))
	}
	return chunks
}
