package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Editor changes a document's values and nothing else: comments, quoting,
// indentation and line endings stay as they are. Each step works on the
// result of the one before. After a step fails, the rest do nothing and
// Text and Edits return its error.
//
// A value that an alias brought is written out in place before it is changed,
// so that its anchor keeps its own. A change to the anchor's own value shows
// at its aliases too, unless [Editor.KeepAliases] has been called.
type Editor struct {
	original *Document
	text     string
	// doc is text parsed, or nil until a step needs it.
	doc   *Document
	steps int
	last  []finding.Edit
	err   error

	keepAliases bool
}

// Edit starts a series of changes. The document itself is never changed.
func (d *Document) Edit() *Editor { return &Editor{original: d, text: d.Text, doc: d} }

// Text returns the edited document.
func (e *Editor) Text() (string, error) { return e.text, e.err }

// Edits returns the changes as edits of the original text.
func (e *Editor) Edits() ([]finding.Edit, error) {
	if e.err != nil {
		return nil, e.err
	}
	if e.steps <= 1 {
		return e.last, nil
	}
	start, end, newEnd := differing(e.original.Text, e.text)
	return []finding.Edit{{Start: start, End: end, Text: e.text[start:newEnd]}}, nil
}

// differing returns where two texts start to differ, and where that ends in each.
func differing(before, after string) (start, end, newEnd int) {
	shorter := min(len(before), len(after))
	for start < shorter && before[start] == after[start] {
		start++
	}
	for start > 0 && !canCut(before, start) {
		start--
	}
	kept := 0
	for kept < shorter-start && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	for kept > 0 && !canCut(before, len(before)-kept) {
		kept--
	}
	return start, len(before) - kept, len(after) - kept
}

// canCut reports whether offset splits neither a character nor a CRLF.
func canCut(text string, offset int) bool {
	return offset == 0 || offset == len(text) || utf8.RuneStart(text[offset]) && text[offset-1:offset+1] != "\r\n"
}

// Fix returns the changes as a finding's fix, or nil if they cannot be made.
func (e *Editor) Fix(format string, args ...any) *finding.Fix {
	edits, err := e.Edits()
	if err != nil || len(edits) == 0 {
		return nil
	}
	return &finding.Fix{Title: fmt.Sprintf(format, args...), File: e.original.Name, Edits: edits}
}

// Root returns the top of the document as edited so far, or nil after a failure.
func (e *Editor) Root() *Node {
	if e.doc == nil {
		e.doc = Parse(e.original.Kind, Source{Name: e.original.Name, Data: []byte(e.text)})
	}
	if e.doc.Root == nil && e.err == nil {
		e.err = fmt.Errorf("%s cannot be edited: %s", e.original.Name, e.doc.Findings[0].Message)
	}
	if e.err != nil {
		return nil
	}
	return e.doc.Root
}

func (e *Editor) apply(edits []finding.Edit, err error) *Editor {
	if e.err != nil {
		return e
	}
	var text string
	if err == nil {
		text, err = finding.Apply(e.text, edits)
	}
	if e.err = err; err == nil {
		e.text, e.doc, e.last = text, nil, edits
		e.steps++
	}
	return e
}

// reach returns the deepest written value along path, and the rest of the
// path. Borrowed values that hold what path names are first written out.
// replaces says whether the step replaces that value, or only adds to it.
func (e *Editor) reach(path string, replaces bool) (*Node, string) {
	for e.Root() != nil {
		n, rest := e.doc.Root.find(path), ""
		if n == nil {
			n, rest = e.doc.Root.descend(path)
		}
		borrowed := n.toWriteOut(rest != "")
		var anchor *Node
		if e.keepAliases && borrowed == nil {
			anchor = e.doc.anchorAffected(n, replaces && rest == "")
		}
		switch {
		case borrowed != nil:
			e.apply(replace(borrowed, borrowed.Copy()))
		case anchor != nil:
			e.apply(e.doc.moveAnchor(anchor), nil)
		default:
			return n, rest
		}
	}
	return nil, ""
}

// toWriteOut returns the outermost borrowed value that has to be written out
// before n can be changed, or nil. With inside set, the change is below n.
func (n *Node) toWriteOut(inside bool) (borrowed *Node) {
	for above := n; above != nil; above = above.Parent {
		switch {
		case above.merged && n.doc.Kind == KindOverrides:
			// Overrides may not repeat a key that << brings, so its whole block is written out.
			borrowed = above.Parent
		case above.Borrowed() && (above != n || inside):
			borrowed = above
		}
	}
	return borrowed
}

// existing is reach for a value that has to be there.
func (e *Editor) existing(path string) *Node {
	n, rest := e.reach(path, true)
	if rest != "" {
		e.err = fmt.Errorf("%s has no %s", e.original.Name, path)
		return nil
	}
	return n
}

// Set gives the key at path a value, adding it and the blocks above it if need be.
func (e *Editor) Set(path string, value Value) *Editor {
	n, rest := e.reach(path, true)
	if n == nil {
		return e
	}
	if rest == "" {
		return e.apply(replace(n, value))
	}
	wrapped, err := wrap(rest, value)
	switch {
	case err != nil:
		return e.apply(nil, err)
	case n.Type == Null:
		return e.apply(replace(n, wrapped))
	case n.Type != Block:
		return e.apply(nil, fmt.Errorf("%s cannot be set, because %s is a %s", path, n.Path(), n.Type))
	}
	return e.apply(extend(n, wrapped))
}

// wrap puts value inside a block for each step of path.
func wrap(path string, value Value) (Value, error) {
	if path == "" {
		return value, nil
	}
	next, rest := cutStep(path)
	if next.index >= 0 {
		return Value{}, fmt.Errorf("the list has no entry %d", next.index)
	}
	inner, err := wrap(rest, value)
	return BlockOf(Field{Name: next.name, Value: inner}), err
}

// Add gives the block at path several keys that it lacks, in one step.
func (e *Editor) Add(path string, fields ...Field) *Editor {
	switch n, rest := e.reach(path, false); {
	case n == nil || len(fields) == 0:
		return e
	case rest != "" || n.Type == Null:
		return e.Set(path, BlockOf(fields...))
	case n.Type != Block:
		return e.apply(nil, fmt.Errorf("%s is a %s, not a block", path, n.Type))
	case n.Borrowed():
		return e.apply(replace(n, n.Copy())).Add(path, fields...)
	default:
		return e.apply(extend(n, BlockOf(fields...)))
	}
}

// Append adds an item to the list at path, adding the list if need be.
func (e *Editor) Append(path string, item Value) *Editor {
	switch n, rest := e.reach(path, false); {
	case n == nil:
		return e
	case rest != "" || n.Type == Null:
		return e.Set(path, ListOf(item))
	case n.Type != List:
		return e.apply(nil, fmt.Errorf("%s is a %s, not a list", path, n.Type))
	case n.Borrowed():
		return e.apply(replace(n, n.Copy())).Append(path, item)
	default:
		return e.apply(extend(n, ListOf(item)))
	}
}

// Remove takes out the key or list item at path, if it is there. A block or
// list left empty becomes {} or []. A key that << brings is set to null.
func (e *Editor) Remove(path string) *Editor {
	if e.Root().find(path) == nil {
		return e
	}
	n := e.existing(path)
	switch {
	case n == nil:
		return e
	case n.merged || slices.ContainsFunc(n.siblings(), func(s *Node) bool { return s.ShadowedBy == n && s.merged }):
		return e.apply(replace(n, Value{}))
	}
	return e.apply(remove(n))
}

// Discard is Remove, and also takes out the value's comments: the lines just
// above it, and those after it that are on its last line or indented under it.
func (e *Editor) Discard(path string) *Editor {
	if e.Root().find(path) == nil {
		return e
	}
	if n := e.existing(path); n != nil && n.Parent != nil && !n.merged {
		if edits := n.dropComments(); edits != nil {
			e.apply(edits, nil)
		}
	}
	return e.Remove(path)
}

// RemoveNode takes out a value of the original document, even a shadowed one,
// which no path names. It has to be the first step.
func (e *Editor) RemoveNode(n *Node) *Editor {
	if n.doc != e.doc || n.merged || n.Parent != nil && n.Parent.Borrowed() {
		return e.apply(nil, errors.New("the value is not written in this place"))
	}
	return e.apply(remove(n))
}

// Prune is Remove, and also takes out the blocks that are left empty.
func (e *Editor) Prune(path string) *Editor {
	n := e.Root().find(path)
	if n == nil || n.Parent == nil {
		return e
	}
	for n.Parent.Type == Block && len(n.Parent.Children) == 1 && n.Parent.Parent != nil && n.Parent.Parent.Type == Block {
		n = n.Parent
	}
	return e.Remove(n.Path())
}

// Rename changes the key at path where it is written, even inside an anchor.
func (e *Editor) Rename(path, name string) *Editor {
	if e.keepAliases {
		e.reach(path, false)
	}
	n := e.Root().find(path)
	if n == nil || n.keyEnd == n.lead {
		return e.apply(nil, fmt.Errorf("%s has no key %s", e.original.Name, path))
	}
	spelling := spellKey(name)
	if e.text[n.lead] == '"' {
		spelling = Text(name).scalar
	}
	return e.apply([]finding.Edit{{Start: n.lead, End: n.keyEnd, Text: spelling}}, nil)
}

// Move gives the value at from, with its comments, to a key that is not
// there yet, and prunes from.
func (e *Editor) Move(from, to string) *Editor {
	n := e.existing(from)
	if n == nil {
		return e
	}
	if e.Root().find(to) != nil {
		return e.apply(nil, fmt.Errorf("%s is already there", to))
	}
	value := n.Copy()
	colon, err := n.colon()
	if err != nil || n.Parent.Flow || n.usesAnchors() {
		return e.Set(to, value).Prune(from)
	}
	head := n.headComment()
	value.head = outdent(e.text[head:n.lead], n.column())
	value.head = value.head[:len(value.head)-1] // the key's own line
	value.tail = outdent(e.text[colon:textline.End(e.text, n.end)], n.column())
	return e.apply([]finding.Edit{cut(head, n.lead, "")}, nil).Set(to, value).Prune(from)
}

// outdent splits text into lines and takes a margin off all but the first.
func outdent(text string, margin int) (lines []string) {
	for line := range strings.Lines(text + "\n") {
		if line = strings.TrimRight(line, "\r\n"); lines != nil {
			line = strings.TrimPrefix(line, strings.Repeat(" ", margin))
		}
		lines = append(lines, line)
	}
	return lines
}

// Reorder rearranges the list at path so that place i gets the item that was
// at order[i]. In block style, an item's comments go with it.
func (e *Editor) Reorder(path string, order []int) *Editor {
	n := e.existing(path)
	if n == nil {
		return e
	}
	sorted := slices.Sorted(slices.Values(order))
	for i := range max(len(order), len(n.Children)) {
		if n.Type != List || len(order) != len(n.Children) || sorted[i] != i {
			return e.apply(nil, fmt.Errorf("%v is not an order of the items of %s", order, path))
		}
	}
	if n.Borrowed() {
		return e.apply(replace(n, n.Copy())).Reorder(path, order)
	}
	return e.apply(reorder(n, order))
}
