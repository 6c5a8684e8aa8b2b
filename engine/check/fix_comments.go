package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// keepComments returns edits that also write the comments which these would
// drop, on lines of their own above the first change.
func keepComments(doc *profile.Document, edits []finding.Edit) []finding.Edit {
	lost := lostComments(doc.Text, edits)
	if len(lost) == 0 {
		return edits
	}
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b finding.Edit) int { return a.Start - b.Start })
	at := textline.Start(doc.Text, edits[0].Start)
	for n := range doc.Root.All() {
		// Inside text that spans lines, a comment would be more text.
		if span := n.Span(); n.Type == profile.String && span.Start.Offset < at && at < span.End.Offset {
			at = textline.Start(doc.Text, n.KeySpan().Start.Offset)
		}
	}
	margin := doc.Text[at : len(doc.Text)-len(strings.TrimLeft(doc.Text[at:], " "))]
	var kept strings.Builder
	for _, comment := range lost {
		kept.WriteString(margin + comment + doc.Newline())
	}
	edits[0].Start, edits[0].Text = at, kept.String()+doc.Text[at:edits[0].Start]+edits[0].Text
	return edits
}

// lostComments returns the comments that text has and would not have after the edits.
func lostComments(text string, edits []finding.Edit) (lost []string) {
	if !slices.ContainsFunc(edits, func(e finding.Edit) bool { return strings.Contains(text[textline.Start(text, e.Start):e.End], "#") }) {
		return nil
	}
	after, err := finding.Apply(text, edits)
	if err != nil {
		return nil
	}
	remaining := map[string]int{}
	for _, comment := range comments(after) {
		remaining[comment]++
	}
	for _, comment := range comments(text) {
		if remaining[comment]--; remaining[comment] < 0 {
			lost = append(lost, comment)
		}
	}
	return lost
}

func comments(text string) (all []string) {
	for _, line := range textline.All(text) {
		if at := lexer.CommentAt(line); at >= 0 {
			all = append(all, line[at:])
		}
	}
	return all
}
