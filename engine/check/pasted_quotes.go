package check

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// A word processor curls every quote of a file. That is one mistake, so it gets
// one finding, whose fix straightens them all.

// curlyScalar is a key or a value that starts with a curly quote, and the edit that straightens it.
type curlyScalar struct {
	node *profile.Node
	finding.Edit
	// misleads is set if the quotes also change which keys are read.
	misleads bool
}

// checkPastedQuotes reports a document's curly quotes together. A single pair
// around a whole key or value is left to the checks of that one.
func (p *pass) checkPastedQuotes(doc *profile.Document) {
	all := p.curlyScalars(doc)
	var edits []finding.Edit
	misleads, split := false, false
	for _, c := range all {
		// An alias brings one scalar to several nodes.
		if len(edits) == 0 || c.Start >= edits[len(edits)-1].End {
			edits = append(edits, c.Edit)
		}
		misleads, split = misleads || c.misleads, split || c.End > c.node.Span().End.Offset
	}
	if len(edits) < 2 && !split {
		return
	}
	f := p.add(doc.Span(edits[0].Start, edits[0].End), p.rule.Severity,
		"this is in curly quotes, which YAML takes for letters; use straight ones")
	if len(edits) > 1 {
		f.Message += " here and in " + wording.Count(len(edits)-1, "other place")
	}
	f.Path = all[0].node.Path()
	splice(f, doc.Root, undoPaste, edits...)
	markSafe(f)
	if misleads {
		p.unreadable[doc.Name] = f
		p.markInvalid(doc.Root)
	}
	for _, c := range all {
		p.causes[c.node] = f
		p.markInvalid(c.node)
	}
}

// curlyScalars returns them in written order, less those on a silenced line.
func (p *pass) curlyScalars(doc *profile.Document) (all []curlyScalar) {
	add := func(n *profile.Node, span finding.Span, text string, isKey bool) {
		first, _ := utf8.DecodeRuneInString(doc.Text[span.Start.Offset:span.End.Offset])
		if !strings.ContainsRune(openingQuotes+"”", first) || p.silenced(&finding.Finding{Span: span, Rule: p.rule.ID}) {
			return
		}
		// With no space after its colon, as in JSON, the key has taken in its value.
		if isKey && strings.Contains(text, "”:") {
			straight := strings.NewReplacer("“", `"`, "”", `"`).Replace(text)
			all = append(all, curlyScalar{n, finding.Edit{Start: span.Start.Offset, End: span.End.Offset, Text: straight}, true})
			return
		}
		rest := cutOffRest(text, doc.Text[span.End.Offset:])
		text, _ = unpasted(text+rest, false)
		scalar := quoted(text)
		if !isKey && n.Key != nil && n.Key.Type != profile.String {
			scalar = cmp.Or(retyped(n.Key, strings.ReplaceAll(text, " ", "")), scalar)
		}
		edit := finding.Edit{Start: span.Start.Offset, End: span.End.Offset + len(rest), Text: scalar}
		all = append(all, curlyScalar{n, edit, isKey || rest != ""})
	}
	for n := range doc.Root.All() {
		if !ascii(n.Name) {
			add(n, n.KeySpan(), n.Name, true)
		}
		if !ascii(n.Value) {
			add(n, n.Span(), n.Value, false)
		}
	}
	slices.SortStableFunc(all, func(a, b curlyScalar) int { return a.Start - b.Start })
	return all
}

// cutOffRest returns the rest of a text in curly quotes at whose comma, colon or #
// YAML has ended the scalar, or "" if there is none. after is what follows it.
func cutOffRest(scalar, after string) string {
	const reach = 256
	_, size := utf8.DecodeRuneInString(scalar)
	if last, _ := utf8.DecodeLastRuneInString(scalar[size:]); strings.ContainsRune(closingQuotes+`"'`, last) {
		return ""
	}
	closer := "”"
	if strings.HasPrefix(scalar, "‘") {
		closer = "’"
	}
	inside, _, closed := strings.Cut(after[:min(len(after), reach)], closer)
	if !closed || strings.ContainsAny(inside, openingQuotes+"\r\n") {
		return ""
	}
	return inside + closer
}
