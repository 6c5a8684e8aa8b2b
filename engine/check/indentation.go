package check

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Lines with the wrong indentation often still parse, and then show as keys
// that are misplaced, repeated or of the wrong type. The functions here report
// each such slip once, with the fix that indents the lines again.

// movedNode is a value as it is read now, and as it is read once its indentation is fixed.
type movedNode struct{ now, meant *profile.Node }

func (p *pass) reportIndentation(doc *profile.Document) {
	suspect := func(n *profile.Node) bool { return n.Document() == doc && mayBeMisindented(n) }
	if !p.valid(doc.Root) || !slices.ContainsFunc(p.nodes, suspect) {
		return
	}
	fixes := doc.Reindentations()
	var edits []finding.Edit
	for _, fix := range fixes {
		edits = append(edits, fix.Edits...)
	}
	text, err := finding.Apply(doc.Text, edits)
	if err != nil || len(fixes) == 0 {
		return
	}
	fixed := profile.Parse(doc.Kind, profile.Source{Name: doc.Name, Data: []byte(text)})
	byFix := make([][]movedNode, len(fixes))
	for _, m := range movedNodes(doc.Root, fixed.Root) {
		offset := m.now.KeySpan().Start.Offset
		if i := sort.Search(len(fixes), func(i int) bool { return fixes[i].Edits[0].Start > offset }) - 1; i >= 0 {
			byFix[i] = append(byFix[i], m)
		}
	}
	for i, moved := range byFix {
		// A key that is another name for one of its own block is where it belongs.
		if len(moved) > 0 && (moved[0].now.Key != nil || keyByOtherName(moved[0].now) == nil) {
			p.reportMoved(moved, &fixes[i])
		}
	}
}

// reportEarlyEnd reports that a document ends, with no marker, at a line that is indented less than its first.
func (p *pass) reportEarlyEnd(doc *profile.Document) bool {
	if isMarker(doc.Text[doc.Rest.Start.Offset:doc.Rest.End.Offset]) {
		return false
	}
	fixes := doc.Reindentations()
	if len(fixes) == 0 || fixes[0].Edits[0].Start > doc.Rest.Start.Offset {
		return false
	}
	f := p.add(*doc.Rest, p.rule.Severity, "this line is indented less than the first key, "+
		"so the document ends here and the rest is not read; line them up")
	f.Note(doc.Root.Mark(), "the first key").Fix = &fixes[0]
	if !p.silenced(f) {
		p.unreadable[doc.Name] = f
		p.markInvalid(doc.Root)
	}
	return true
}

func mayBeMisindented(n *profile.Node) bool {
	if n.Key == nil {
		return keysByName()[n.Document().Kind][strings.ToLower(n.Name)] != nil
	}
	repeated := func(child *profile.Node) bool { return child.ShadowedBy != nil && !child.Merged() }
	return n.Faulty() || slices.ContainsFunc(n.Children, repeated)
}

// movedNodes returns the values that have another parent in the fixed document, in written order.
func movedNodes(now, fixed *profile.Node) (moved []movedNode) {
	// Indenting adds no lines, and a line starts at most one entry and one key that matter here.
	type identity struct {
		line  int
		entry bool
	}
	identify := func(n *profile.Node) identity {
		if n.Parent == nil {
			return identity{}
		}
		return identity{n.KeySpan().Start.Line, n.Parent.Type == profile.List}
	}
	meant := map[identity]*profile.Node{}
	eachInBlockStyle(fixed, func(n *profile.Node) { meant[identify(n)] = n })
	eachInBlockStyle(now, func(n *profile.Node) {
		if other := meant[identify(n)]; other != nil && identify(other.Parent) != identify(n.Parent) {
			moved = append(moved, movedNode{n, other})
		}
	})
	return moved
}

// eachInBlockStyle visits the values below n whose place their indentation decides, shadowed ones included.
func eachInBlockStyle(n *profile.Node, visit func(*profile.Node)) {
	if n == nil || n.Flow || n.Borrowed() {
		return
	}
	for _, child := range n.Children {
		if !child.Merged() {
			visit(child)
			eachInBlockStyle(child, visit)
		}
	}
}

func (p *pass) reportMoved(moved []movedNode, fix *finding.Fix) {
	first := moved[0]
	place, together := whereIs(first.meant.Parent), 0
	for _, m := range moved {
		if m.meant.Parent == first.meant.Parent && m.now.Key == nil {
			together++
		}
	}
	name, span := wording.Quote(first.now.Name), first.now.KeySpan()
	if first.now.Parent.Type == profile.List {
		name, span = "this entry", first.now.Mark()
	}
	message := misplacedMessage(name, together, place)
	if first.now.Key != nil || first.now.Parent.Type == profile.List {
		message = fmt.Sprintf("%s is indented as if it were %s; it belongs %s", name, whereIs(first.now.Parent), place)
	}
	f := p.reportCause(first.now, span, "%s", message)
	f.Fix = fix
	for _, m := range moved {
		p.markInvalid(m.now)
		if f.Rule != "" {
			p.causes[m.now] = f
			p.mistakenKeys = append(p.mistakenKeys, mistakenKey{m.now, m.meant.Path(), f})
		}
		// A block that has taken in a list's entries, or the reverse, has the wrong type.
		if parent := m.now.Parent; f.Rule != "" && parent.Key != nil && parent.Mismatch() != "" {
			p.markInvalid(parent)
			p.causes[parent] = f
		}
	}
	if slices.ContainsFunc(moved, mayBeForAllGPUs) {
		f.Message += ", or under device_defaults if it is for every GPU"
		fix.Safe = false
	}
}

// mayBeForAllGPUs reports whether a key at the top, which the fix gives to the last GPU, could as well be a default.
func mayBeForAllGPUs(m movedNode) bool {
	root, path := m.now.Parent, "device_defaults."+m.now.Name
	return root.Parent == nil && m.meant.Parent.Name == "" && root.Key.Get(path) != nil && root.Get(path) == nil
}

func whereIs(block *profile.Node) string {
	if block.Parent == nil {
		return "at the top level"
	}
	return "under " + block.Path()
}

func misplacedMessage(first string, count int, place string) string {
	if count > 1 {
		return fmt.Sprintf("the %d keys from %s on are ignored here; they belong %s", count, first, place)
	}
	return fmt.Sprintf("%s is ignored here; it belongs %s", first, place)
}
