package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// editBudget is how many bytes of text one run may hand to editors, each of
// which copies the document and may parse it again. Past it, findings get their
// fixes once earlier ones are fixed.
const editBudget = 1 << 20

// reloadSteps is what loading an edited document costs, in editing steps.
const reloadSteps = 4

// fixState is what the fixes of one pass share.
type fixState struct {
	// budget is what is left of editBudget. The passes over one file share it.
	budget *int
	// reserved holds the free values that fixes have taken, so that no two take the same.
	reserved map[string]bool
}

// spendEditBudget spends the cost of so many editing steps in doc, if f is a finding
// that is shown and the budget allows.
func (p *pass) spendEditBudget(f *finding.Finding, doc *profile.Document, steps int) bool {
	cost := steps * len(doc.Text)
	if f.Rule == "" || p.silenced(f) || cost > *p.budget {
		return false
	}
	*p.budget -= cost
	return true
}

// fix gives a finding the fix that edit makes in doc, if it can be made.
func (p *pass) fix(f *finding.Finding, doc *profile.Document, title string, edit func(*profile.Editor)) {
	if p.spendEditBudget(f, doc, 1) {
		editor := doc.Edit()
		edit(editor)
		if f.Fix = editor.Fix("%s", title); f.Fix != nil {
			f.Fix.Edits = keepComments(doc, f.Fix.Edits)
		}
	}
}

// set gives a finding the fix that sets the key at path below n. What an alias
// brought there is left as it is at its anchor.
func (p *pass) set(f *finding.Finding, n *profile.Node, path, title string, value profile.Value) {
	p.fix(f, n.Document(), title, func(e *profile.Editor) { e.Set(keypath.Join(n.Path(), path), value) })
}

// remove gives a finding the fix that takes out a key.
func (p *pass) remove(f *finding.Finding, n *profile.Node) {
	if !n.Borrowed() {
		p.fix(f, n.Document(), "Remove "+cmp.Or(n.Name, "it"), func(e *profile.Editor) { e.RemoveNode(n) })
	}
}

// dropFixIfRefused removes a fix that brings the value at path into force, if the
// load would then fail: a misspelled key may hide a minor number that is taken.
func (p *pass) dropFixIfRefused(f *finding.Finding, path string) {
	doc := p.Board.Doc
	if f.Fix == nil || doc == nil || f.Fix.File != doc.Name {
		return
	}
	// Loading has rules for the values of these blocks alone.
	if !mentions(path, "devices", "switches", "mig", "virtualization", "pcie_topology") {
		return
	}
	fix := f.Fix
	if f.Fix = nil; !p.spendEditBudget(f, doc, reloadSteps) {
		return
	}
	text, err := finding.Apply(doc.Text, fix.Edits)
	var table profile.Source
	if p.Board.Table != nil {
		table = profile.Source{Name: p.Board.Table.Name, Data: []byte(p.Board.Table.Text)}
	}
	if err == nil && !worse(p.Board.Findings(), profile.Load(profile.Source{Name: doc.Name, Data: []byte(text)}, table).Findings()) {
		f.Fix = fix
	}
}

// splice gives a finding a fix made of edits to n's document. These cost next
// to nothing, and change a value where it is written, even inside an anchor.
func splice(f *finding.Finding, n *profile.Node, title string, edits ...finding.Edit) {
	// An alias brings one scalar to several nodes, which then ask for the same edit.
	slices.SortStableFunc(edits, func(a, b finding.Edit) int { return a.Start - b.Start })
	f.Fix = &finding.Fix{Title: title, File: n.Document().Name, Edits: slices.Compact(edits)}
}

// rewrite gives a finding the fix that writes a scalar differently.
func rewrite(f *finding.Finding, n *profile.Node, scalar string) {
	splice(f, n, "Write "+scalar, newValue(n, scalar))
}

func newValue(n *profile.Node, scalar string) finding.Edit {
	span := n.Span()
	return finding.Edit{Start: span.Start.Offset, End: span.End.Offset, Text: scalar}
}

// newKey renames a key, in the quotes that it has.
func newKey(n *profile.Node, name string) finding.Edit {
	span := n.KeySpan()
	if quote := n.Document().Text[span.Start.Offset]; quote == '"' || quote == '\'' {
		name = string(quote) + name + string(quote)
	}
	return finding.Edit{Start: span.Start.Offset, End: span.End.Offset, Text: name}
}

// quoted returns text as a scalar in double quotes.
func quoted(text string) string { return strings.TrimSuffix(profile.Text(text).String(), "\n") }

// reserve claims a free value for a fix, unless another fix has it.
func (p *pass) reserve(kind, value string) bool {
	if p.reserved[kind+value] {
		return false
	}
	p.reserved[kind+value] = true
	return true
}
