package profile

import (
	"iter"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Node is one value of a document, with aliases and merge keys expanded.
// Its lookups accept a nil Node, which stands for a value that is absent.
type Node struct {
	// Type is what Mokka's YAML 1.1 reader takes the value for.
	Type Type
	// Value is a scalar's text without its quotes.
	Value string
	// Name is the key that the value is written under, if any.
	Name string
	// Key is the format's key for the value, or nil if the format has none.
	Key *Key
	// Parent is nil for a document's root.
	Parent *Node
	// Children are a list's items or a block's values in written order,
	// shadowed ones and nulls included.
	Children []*Node
	// ShadowedBy is the later value of the same key, which takes this one's place.
	ShadowedBy *Node
	// Quoted is set for a scalar in quotes or after | or >.
	Quoted bool
	// Flow is set for a collection in brackets or braces.
	Flow bool

	doc   *Document
	index int
	// lead is the offset of the key, or of a block list item's dash, and
	// keyEnd that of the key's end. Without either they equal start.
	lead, keyEnd int
	// start and end bound the value, less its anchor and tag.
	start, end int
	// canonical is a number or boolean in the form in which it reaches JSON.
	canonical string
	// alias is where the alias stands that brought the value here, if one did.
	alias *extent
	// merged is set if a << key brought the value into its block.
	merged bool
	// aliased is set if an alias elsewhere refers to this value.
	aliased bool
	// badKey is set if the value's key is one that JSON cannot have.
	badKey bool
	faulty bool
	// incomplete is set if loading found fault with what the value leaves out.
	incomplete bool
}

type extent struct{ start, end int }

// Document returns the document that holds the node.
func (n *Node) Document() *Document { return n.doc }

// Get returns the value in force at a path such as "devices[1].pci.bus_id", or
// nil if it is absent or null.
func (n *Node) Get(path string) *Node {
	if found := n.find(path); found != nil && found.Type != Null {
		return found
	}
	return nil
}

// find is Get, but finds nulls too.
func (n *Node) find(path string) *Node {
	if n == nil || path == "" {
		return n
	}
	next, rest := cutStep(path)
	if next.index >= 0 {
		return n.At(next.index).find(rest)
	}
	// Where a key has two spellings both apply, in byte order.
	var spelling string
	var found *Node
	for _, child := range n.Children {
		if child.answersTo(next.name) && child.Name >= spelling {
			if value := child.find(rest); value != nil {
				spelling, found = child.Name, value
			}
		}
	}
	return found
}

func (n *Node) answersTo(name string) bool {
	return n.ShadowedBy == nil && n.Parent.Type == Block && (n.Name == name || n.Key != nil && n.Key.Name == name && name != "")
}

// At returns a list's item, which may be null, or nil if there is none.
func (n *Node) At(index int) *Node {
	if n == nil || n.Type != List || index < 0 || index >= len(n.Children) {
		return nil
	}
	return n.Children[index]
}

// Nearest returns the value at path, even a null, or else the closest one that
// would hold it. A finding about an absent key belongs there.
func (n *Node) Nearest(path string) *Node {
	if found := n.find(path); found != nil {
		return found
	}
	nearest, _ := n.descend(path)
	return nearest
}

// descend follows path as far as it is written and returns what is left of it.
func (n *Node) descend(path string) (*Node, string) {
	for path != "" {
		_, rest := cutStep(path)
		child := n.find(path[:len(path)-len(rest)])
		if child == nil {
			break
		}
		n, path = child, rest
	}
	return n, path
}

// All yields the node and every value in force below it, parents first.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.each(yield) }
}

func (n *Node) each(yield func(*Node) bool) bool {
	if n == nil || n.ShadowedBy != nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.each(yield) {
			return false
		}
	}
	return true
}

// Path returns the node's place in its document, as in "devices[1].pci.bus_id".
func (n *Node) Path() string {
	switch {
	case n.Parent == nil:
		return ""
	case n.Parent.Type == List:
		return n.Parent.Path() + "[" + strconv.Itoa(n.index) + "]"
	case n.Parent.Parent == nil:
		return n.Name
	}
	// A key can be empty, and still is a step.
	return n.Parent.Path() + "." + n.Name
}

// Span returns where the value is written. For a value that an alias brought,
// that is inside the anchor.
func (n *Node) Span() finding.Span { return n.doc.Span(n.start, n.end) }

// KeySpan returns where the value's key is written.
func (n *Node) KeySpan() finding.Span { return n.doc.Span(n.lead, n.keyEnd) }

// Mark returns the short span to underline for a finding about the value: a
// scalar itself, or a collection's key or else its first line.
func (n *Node) Mark() finding.Span {
	collection := n.Type == Block || n.Type == List
	if n.keyEnd > n.lead && (collection || n.start == n.end) {
		return n.KeySpan()
	}
	end := n.end
	if collection && !n.Flow && len(n.Children) > 0 && !n.Children[0].Borrowed() {
		end = min(end, max(n.start, n.Children[0].end))
	}
	return n.doc.Span(n.start, textline.End(n.doc.Text[:end], n.start))
}

// Site is Mark, except that a value that an alias brought is marked at the
// alias. It suits a finding about the value's being here at all.
func (n *Node) Site() finding.Span {
	if n.alias != nil {
		return n.doc.Span(n.alias.start, n.alias.end)
	}
	return n.Mark()
}

// Borrowed reports whether an alias or a merge key brought the value here.
func (n *Node) Borrowed() bool { return n.alias != nil || n.merged }

// Faulty reports whether loading found fault with the value or one that holds
// it. Its decoded value then means nothing, and needs no second finding.
func (n *Node) Faulty() bool {
	for ; n != nil; n = n.Parent {
		if n.faulty {
			return true
		}
	}
	return false
}

// Sound reports whether neither the value nor any inside it is faulty, or lacks
// a key that the load needs.
func (n *Node) Sound() bool {
	return !n.Faulty() && n.each(func(inner *Node) bool { return !inner.faulty && !inner.incomplete })
}

// Merged reports whether a << key brought the value into its block.
func (n *Node) Merged() bool { return n.merged }

// Aliased reports whether an alias elsewhere refers to the value.
func (n *Node) Aliased() bool { return n.aliased }

// written returns the text that stands in the node's own place: its alias, if
// it came by one.
func (n *Node) written() extent {
	if n.alias != nil {
		return *n.alias
	}
	return extent{n.start, n.end}
}
