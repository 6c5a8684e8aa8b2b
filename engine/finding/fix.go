package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End of a document's text.
type Edit struct {
	Start, End int
	// Text takes their place. It is empty for a removal.
	Text string
}

// Fix is a set of edits that removes the cause of a finding.
type Fix struct {
	// Title names the change, as a button would.
	Title string `json:"title"`
	// Safe is set if the text has only one plausible meaning, so that the fix can
	// be applied unasked. Any other fix is a suggestion for the author to judge.
	Safe bool `json:"safe"`
	// File names the document to edit. It can differ from the finding's: a
	// fault in a MIG table may be fixed in the profile.
	File string `json:"-"`
	// Edits are for [Apply].
	Edits []Edit `json:"-"`
	// Also holds the edits to other documents, as when a row is renamed together
	// with the layouts that name it. A fix that has any is only ever a suggestion.
	Also []Change `json:"-"`
}

// Apply returns text with the edits made. All offsets refer to the text as
// given. Insertions at one place keep their order; edits may not overlap.
func Apply(text string, edits []Edit) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		if edit.Start < done || edit.End < edit.Start || edit.End > len(text) {
			return "", fmt.Errorf("the edit of bytes %d to %d overlaps another or lies outside the text", edit.Start, edit.End)
		}
		out.WriteString(text[done:edit.Start])
		out.WriteString(edit.Text)
		done = edit.End
	}
	out.WriteString(text[done:])
	return out.String(), nil
}
