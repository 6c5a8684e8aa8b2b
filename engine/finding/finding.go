// Package finding describes what is wrong with a document, and how to fix
// it, as plain data.
package finding

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities, gravest first.
const (
	// Error: Mokka refuses the file, or the node cannot be served as written.
	Error Severity = "error"
	// Warning: it loads, but almost surely not as meant, or real hardware
	// could not do it.
	Warning Severity = "warning"
	// Hint: worth knowing.
	Hint Severity = "hint"
)

// Verdict says what Mokka does with the text that a finding is about.
type Verdict string

// The verdicts.
const (
	// Refuses: the load fails.
	Refuses Verdict = "refuses"
	// Misreads: the load succeeds with another meaning than was written.
	Misreads Verdict = "misreads"
	// Accepts: the text is taken as written.
	Accepts Verdict = "accepts"
)

// Position is a place in a document's UTF-8 text.
type Position struct {
	// Line counts from 1.
	Line int
	// Column counts Unicode code points from 1. A byte order mark takes none.
	Column int
	// Offset counts bytes from 0.
	Offset int
}

// Span is a range of a document. End is just past its last character.
type Span struct {
	// File is the document's name.
	File string
	// Start and End are equal for a place between two characters.
	Start, End Position
}

// Related is another place that bears on a finding, such as the other side of
// a collision.
type Related struct {
	Span
	// Message says what is there.
	Message string
}

// Finding is one fault, or one thing worth knowing, in a document.
type Finding struct {
	Span
	// Rule is the stable id of the rule that found it.
	Rule string
	// Severity says how much it matters, and Mokka what that program makes of the text.
	Severity Severity
	Mokka    Verdict
	// Path names the key, as in "devices[1].pci.bus_id". It is empty when the
	// finding is about the document as a whole.
	Path string
	// Message says what is wrong and what to do, in plain text on one line.
	Message string
	// Related are the other places that bear on it.
	Related []Related
	// Fix is nil if there is none to offer.
	Fix *Fix
}

// Note adds a related place and returns f.
func (f *Finding) Note(span Span, format string, args ...any) *Finding {
	f.Related = append(f.Related, Related{Span: span, Message: fmt.Sprintf(format, args...)})
	return f
}

// Automatic reports whether fixing everything at once takes in this finding:
// it is an error or a warning, and its fix is safe.
func (f Finding) Automatic() bool { return f.Severity != Hint && f.Fix != nil && f.Fix.Safe }

// String returns the finding on one line, in the form compilers use.
func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Start.Line, f.Start.Column, f.Severity, f.Message, f.Rule)
}

// MarshalJSON writes the form that `boardsmith validate --format json` prints.
func (f Finding) MarshalJSON() ([]byte, error) {
	type place struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Column int    `json:"column"`
	}
	type note struct {
		place
		Message string `json:"message"`
	}
	notes := make([]note, len(f.Related))
	for i, r := range f.Related {
		notes[i] = note{place{r.File, r.Start.Line, r.Start.Column}, r.Message}
	}
	return json.Marshal(struct {
		place
		EndLine   int      `json:"end_line"`
		EndColumn int      `json:"end_column"`
		Rule      string   `json:"rule"`
		Severity  Severity `json:"severity"`
		Mokka     Verdict  `json:"mokka"`
		Path      string   `json:"path"`
		Message   string   `json:"message"`
		Related   []note   `json:"related"`
		Fix       *Fix     `json:"fix,omitempty"`
	}{
		place{f.File, f.Start.Line, f.Start.Column}, f.End.Line, f.End.Column,
		f.Rule, f.Severity, f.Mokka, f.Path, f.Message, notes, f.Fix,
	})
}

// Sort orders findings by file and place, and drops repeats, which arise when
// an alias brings one faulty line to several keys.
func Sort(findings []Finding) []Finding {
	order := func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Start.Offset, b.Start.Offset),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
		)
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b Finding) bool { return order(a, b) == 0 })
}

// Count returns how many findings have the severity.
func Count(findings []Finding, severity Severity) int {
	n := 0
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}
