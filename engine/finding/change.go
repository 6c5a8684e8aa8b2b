package finding

// Change is the edits that a fix makes in one document.
type Change struct {
	// File names the document.
	File string
	// Edits are for [Apply].
	Edits []Edit
}

// Changes returns all that the fix edits, with one element for each document. Apply all of them or none.
func (f *Fix) Changes() []Change { return append([]Change{{f.File, f.Edits}}, f.Also...) }
