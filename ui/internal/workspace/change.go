package workspace

import (
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
)

// Documents returns the board and its overrides as they stand, which is what a change is made to.
func (w *Workspace) Documents() edit.Documents {
	checked := w.Checked()
	return edit.Documents{Board: checked.Board, Overrides: checked.Overrides}
}

// Change makes one action of the user's in all the documents that it concerns, or in none.
func (w *Workspace) Change(change edit.Change) error {
	before := w.Documents()
	after, err := edit.Apply(before, change)
	for _, kind := range share.Kinds() {
		if text := after.Document(kind).Text; text != before.Document(kind).Text {
			w.SetText(kind, text)
		}
	}
	return err
}
