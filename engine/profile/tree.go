package profile

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Limits on a document.
const (
	// MaxDocumentBytes is the size of the largest document that is read.
	MaxDocumentBytes = 1 << 20
	// MaxNodes is the most keys and values that it has once aliases are expanded.
	MaxNodes         = 200_000
	maxDepth         = 64
	maxExpandedBytes = 8 << 20
)

// treeBuilder turns the parser's nodes into ours, expanding aliases and merge
// keys as Mokka's reader does. It stops at the first fault, which is one that
// makes that reader give up too, or else a limit.
type treeBuilder struct {
	locator
	doc     *Document
	anchors map[*yaml.Node]*Node
	bytes   int
	failed  bool
}

func buildTree(doc *Document, root *yaml.Node) *Node {
	b := treeBuilder{locator: newLocator(doc.Text), doc: doc, anchors: map[*yaml.Node]*Node{}}
	if node := b.build(root, 1); !b.failed {
		return node
	}
	return nil
}

func (b *treeBuilder) fail(rule string, at extent, format string, args ...any) {
	if !b.failed {
		b.doc.report(rule, b.doc.Span(at.start, textline.End(b.text[:at.end], at.start)), "", fmt.Sprintf(format, args...))
	}
	b.failed = true
}

// admit counts a node against the limits.
func (b *treeBuilder) admit(at extent, bytes, depth int) bool {
	b.doc.Nodes++
	b.bytes += bytes
	switch {
	case depth > maxDepth:
		b.fail(ruleid.Limit, at, "values are nested more than %d levels deep, the limit; flatten them", maxDepth)
	case b.doc.Nodes > MaxNodes:
		b.fail(ruleid.Limit, at, "with aliases expanded the document has more than %d nodes, the limit; use fewer values or aliases",
			MaxNodes)
	case b.bytes > maxExpandedBytes:
		b.fail(ruleid.Limit, at, "with aliases expanded the document is larger than %d MiB, the limit; use fewer aliases",
			maxExpandedBytes>>20)
	}
	return !b.failed
}

func (b *treeBuilder) build(y *yaml.Node, depth int) *Node {
	if y.Kind == yaml.AliasNode {
		return b.expand(y, depth)
	}
	start := b.start(y)
	n := &Node{Type: Null, doc: b.doc, lead: start, keyEnd: start, start: start, end: start, Flow: y.Style&yaml.FlowStyle != 0}
	if y.Kind == yaml.ScalarNode {
		depth-- // only collections are levels
	}
	if !b.admit(extent{start, min(start+1, len(b.text))}, len(y.Value), depth) {
		return n
	}
	switch y.Kind {
	case yaml.ScalarNode:
		b.scalar(n, y)
	case yaml.SequenceNode:
		b.list(n, y, depth)
	case yaml.MappingNode:
		b.block(n, y, depth)
	}
	if n.Flow {
		n.end = b.flowEnd(n.start, n.end)
	}
	if y.Anchor != "" {
		b.anchors[y] = n
	}
	return n
}

func (b *treeBuilder) expand(y *yaml.Node, depth int) *Node {
	start := b.seek(y)
	at := &extent{start, min(start+1+len(y.Value), len(b.text))}
	anchor := b.anchors[y.Alias]
	if anchor == nil {
		b.fail(ruleid.Syntax, *at, "the alias *%s stands inside the value that it refers to; move it out", y.Value)
		return &Node{Type: Null, doc: b.doc, alias: at}
	}
	anchor.aliased = true
	b.doc.aliases = append(b.doc.aliases, aliasUse{*at, anchor})
	n := b.clone(anchor, at, depth)
	n.Name, n.lead, n.keyEnd, n.merged, n.badKey = "", start, start, false, false
	return n
}

func (b *treeBuilder) clone(original *Node, at *extent, depth int) *Node {
	n := *original
	n.alias, n.aliased, n.ShadowedBy, n.Children = at, false, nil, nil
	if n.Type != Block && n.Type != List {
		depth--
	}
	b.admit(*at, len(n.Name)+len(n.Value), depth)
	for _, child := range original.Children {
		if child.ShadowedBy == nil && !b.failed {
			n.adopt(b.clone(child, at, depth+1))
		}
	}
	return &n
}

func (n *Node) adopt(child *Node) {
	child.Parent, child.index = n, len(n.Children)
	n.Children = append(n.Children, child)
}

func (b *treeBuilder) scalar(n *Node, y *yaml.Node) {
	n.Type, n.Value, n.end = String, y.Value, b.scalarEnd(y, n.start)
	n.Quoted = y.Style&^yaml.TaggedStyle != 0
	if y.Style&yaml.TaggedStyle != 0 {
		b.tagged(n, y.Tag)
	} else if !n.Quoted {
		n.Type, n.canonical = resolvePlain(y.Value)
	}
}

// tagged resolves a scalar that has an explicit tag. Unknown tags give text.
func (b *treeBuilder) tagged(n *Node, tag string) {
	want, typed := map[string]Type{"!!null": Null, "!!bool": Boolean, "!!int": Integer, "!!float": Number}[tag]
	fits := true
	if typed {
		n.Type, n.canonical = resolvePlain(n.Value)
		fits = n.Type == want || n.Type == Integer && want == Number
		n.Type = want
	} else if tag == "!!binary" {
		decoded, err := base64.StdEncoding.DecodeString(n.Value)
		n.Value, fits = string(decoded), err == nil
	}
	if !fits {
		b.fail(ruleid.Syntax, n.written(), "the value is not what its tag %s says; drop the tag", tag)
	}
}

func (b *treeBuilder) list(n *Node, y *yaml.Node, depth int) {
	n.Type, n.Children = List, make([]*Node, 0, len(y.Content))
	for _, content := range y.Content {
		item := b.build(content, depth+1)
		if b.failed {
			return
		}
		if !n.Flow {
			item.lead = skipTrivia(b.text, n.end)
			item.keyEnd = item.lead
		}
		n.adopt(item)
		n.end = max(n.end, item.written().end)
	}
}

func (b *treeBuilder) block(n *Node, y *yaml.Node, depth int) {
	n.Type, n.Children = Block, make([]*Node, 0, len(y.Content)/2)
	for pair := range slices.Chunk(y.Content, 2) {
		key, value := b.build(pair[0], depth+1), b.build(pair[1], depth+1)
		if key.Type == Block || key.Type == List {
			b.fail(ruleid.Syntax, key.written(), "a %s cannot be a key; %s", key.Type, keyAdvice(b.text[key.start:]))
		}
		if b.failed {
			return
		}
		n.end = max(n.end, key.written().end, value.written().end)
		if pair[0].Kind == yaml.ScalarNode && pair[0].Tag == "!!merge" && key.Value == "<<" {
			b.merge(n, value)
			continue
		}
		value.Name, value.lead, value.keyEnd = key.Text(), key.written().start, key.written().end
		// JSON keys are made from text, booleans and numbers that fit an int64.
		value.badKey = key.Type == Null || key.Type == Integer && !fitsInt(key.canonical, 64)
		n.adopt(value)
	}
	shadow(n.Children)
}

func keyAdvice(text string) string {
	if strings.HasPrefix(text, "{ ") || strings.HasPrefix(text, "{.") {
		return "if this is a {{ template }}, render it first"
	}
	return "write a name before the colon"
}

// merge brings the keys of the blocks after << into n. Of several blocks the
// first wins, so it comes last.
func (b *treeBuilder) merge(n, value *Node) {
	sources := []*Node{value}
	if value.Type == List && value.alias == nil {
		sources = value.Children
	}
	for _, source := range slices.Backward(sources) {
		if source.Type != Block {
			b.fail(ruleid.Syntax, source.written(), "<< merges a block or a list of blocks, not this %s", source.Type)
			return
		}
		for _, child := range source.Children {
			// A copy, since an alias may yet refer to the source as it was.
			member := *child
			member.merged = true
			for _, inner := range member.Children {
				inner.Parent = &member
			}
			n.adopt(&member)
		}
	}
}

// shadow marks every value whose key is written again further on.
func shadow(members []*Node) {
	last := make(map[string]*Node, len(members))
	for _, member := range slices.Backward(members) {
		if member.ShadowedBy = last[member.Name]; member.ShadowedBy == nil {
			last[member.Name] = member
		}
	}
}
