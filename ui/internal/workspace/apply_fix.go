package workspace

import "github.com/boardsmith-dev/boardsmith/engine/finding"

// ApplyFix makes a fix's edits in every document that it changes, or in none if one fails.
func (w *Workspace) ApplyFix(fix *finding.Fix) error {
	changes := fix.Changes()
	texts := make([]string, len(changes))
	for i, change := range changes {
		var err error
		if texts[i], err = finding.Apply(w.Text(w.KindOf(change.File)), change.Edits); err != nil {
			return err
		}
	}
	for i, change := range changes {
		w.SetText(w.KindOf(change.File), texts[i])
	}
	return nil
}
