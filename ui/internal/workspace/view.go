package workspace

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

const (
	// landmarkBytes is how far apart a View notes its places, so that
	// converting one costs little even in a document of a single line.
	landmarkBytes = 256
	// maxEarlier is how many of its earlier forms a View keeps for undo.
	maxEarlier = 32
)

// View is a document as the editor holds it: with LF line ends, no byte order
// mark and no invalid bytes, and with positions in UTF-16 units. The document
// itself keeps all of those, so that it is exported as it came.
type View struct {
	// Text is the editor's text.
	Text string

	exact     string
	landmarks []place
	// earlier holds the views whose bytes an edit has removed and their text
	// alone cannot bring back, such as an odd line ending. The latest is last.
	earlier []*View
}

// Change replaces the editor's text between two positions.
type Change struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Insert string `json:"insert"`
}

// place is one spot, counted three ways.
type place struct{ offset, viewOffset, position int }

// NewView returns the view of a document's exact text.
func NewView(exact string) *View {
	v := &View{exact: exact}
	at := place{offset: bom.Len(exact)}
	v.Text = exact[at.offset:]
	if !utf8.ValidString(v.Text) {
		v.Text = string([]rune(v.Text))
	}
	v.Text = strings.ReplaceAll(strings.ReplaceAll(v.Text, "\r\n", "\n"), "\r", "\n")
	v.landmarks = append(v.landmarks, at)
	for next := landmarkBytes; at.offset < len(exact); {
		if at = v.step(at); at.offset >= next {
			v.landmarks, next = append(v.landmarks, at), next+landmarkBytes
		}
	}
	return v
}

// step returns the place one character on.
func (v *View) step(at place) place {
	if c := v.exact[at.offset]; c < utf8.RuneSelf {
		if c == '\r' && strings.HasPrefix(v.exact[at.offset+1:], "\n") {
			at.offset++
		}
		return place{at.offset + 1, at.viewOffset + 1, at.position + 1}
	}
	r, size := utf8.DecodeRuneInString(v.exact[at.offset:])
	return place{at.offset + size, at.viewOffset + utf8.RuneLen(r), at.position + utf16.RuneLen(r)}
}

// find returns the last place whose count is at most target.
func (v *View) find(target int, count func(place) int) place {
	i, _ := slices.BinarySearchFunc(v.landmarks, target+1, func(p place, t int) int { return cmp.Compare(count(p), t) })
	at := v.landmarks[max(i-1, 0)]
	for at.offset < len(v.exact) {
		next := v.step(at)
		if count(next) > target {
			break
		}
		at = next
	}
	return at
}

// Position returns the editor's position for a byte offset of the exact text.
func (v *View) Position(offset int) int {
	return v.find(offset, func(p place) int { return p.offset }).position
}

// Offset returns the byte offset in the exact text of an editor's position.
func (v *View) Offset(position int) int {
	return v.find(position, func(p place) int { return p.position }).offset
}

// Edited returns the view of the document after the editor's text has become
// text by these edits. The changes of one edit are in order, and all refer to
// the text before it. What was not touched keeps its bytes, new lines end as
// most do, and an undone edit gives back the bytes that it removed.
func (v *View) Edited(text string, edits ...[]Change) *View {
	if v.plain() && v.earlier == nil {
		return v.retyped(text)
	}
	for _, changes := range edits {
		v = v.Replaced(v.restored(v.changed(changes)))
	}
	// The text has the last word, as where an edit joins a lone CR and an LF into one line end.
	if v.Text != text {
		v = v.Replaced(v.restored(v.retyped(text)))
	}
	return v
}

// Replaced returns next, the view of the document after an edit, ready for that edit to be undone.
func (v *View) Replaced(next *View) *View {
	followed := *next
	followed.earlier = v.earlier
	if (!v.plain() || !next.plain()) && v.Text != next.Text && next.retyped(v.Text).exact != v.exact {
		removed := *v
		removed.earlier = nil
		followed.earlier = append(slices.Clone(v.earlier[max(len(v.earlier)+1-maxEarlier, 0):]), &removed)
	}
	return &followed
}

// plain reports whether the editor's text is the exact text.
func (v *View) plain() bool { return v.Text == v.exact }

// restored returns the latest earlier view with the text of next, or else next.
func (v *View) restored(next *View) *View {
	for _, earlier := range slices.Backward(v.earlier) {
		if earlier.Text == next.Text {
			return earlier
		}
	}
	return next
}

func (v *View) changed(changes []Change) *View {
	var exact strings.Builder
	done, ending := 0, v.lineEnding()
	for _, change := range changes {
		exact.WriteString(v.exact[done:v.Offset(change.From)])
		exact.WriteString(strings.ReplaceAll(change.Insert, "\n", ending))
		done = v.Offset(change.To)
	}
	return NewView(exact.String() + v.exact[done:])
}

// retyped takes everything from the first difference to the last as one change.
func (v *View) retyped(text string) *View {
	if v.plain() && bom.Len(text) == 0 {
		return NewView(text)
	}
	shortest, head, tail := min(len(text), len(v.Text)), 0, 0
	for head < shortest && text[head] == v.Text[head] {
		head++
	}
	for tail < shortest-head && text[len(text)-1-tail] == v.Text[len(v.Text)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(text[len(text)-tail]) {
		tail--
	}
	byView := func(p place) int { return p.viewOffset }
	from, to := v.find(head, byView), v.find(len(v.Text)-tail, byView)
	ending := v.lineEnding()
	middle := strings.ReplaceAll(text[from.viewOffset:len(text)-tail], "\n", ending)
	if edited := NewView(v.exact[:from.offset] + middle + v.exact[to.offset:]); edited.Text == text {
		return edited
	}
	// The edit has joined two things into one, such as a lone CR and an LF.
	mark := v.exact[:v.landmarks[0].offset]
	if bom.Len(text) > 0 {
		mark = bom.Mark
	}
	return NewView(mark + strings.ReplaceAll(text, "\n", ending))
}

// Exact returns the document's exact text.
func (v *View) Exact() string { return v.exact }

func (v *View) lineEnding() string {
	crlf := strings.Count(v.exact, "\r\n")
	lf, cr := strings.Count(v.exact, "\n")-crlf, strings.Count(v.exact, "\r")-crlf
	switch {
	case crlf > lf && crlf >= cr:
		return "\r\n"
	case cr > lf:
		return "\r"
	}
	return "\n"
}
