package profile

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// aliasUse is one alias of a document, and the value that it refers to.
type aliasUse struct {
	at     extent
	anchor *Node
}

// KeepAliases makes the steps that follow leave every alias with the value that
// it has. Before a step changes or removes a value with an anchor, the old value
// is written out in place of its first alias, and the anchor moves there.
func (e *Editor) KeepAliases() *Editor {
	e.keepAliases = true
	return e
}

// anchorAffected returns an anchored value whose aliases would show a step's
// change, or nil. The step either replaces n or only adds to it.
func (d *Document) anchorAffected(n *Node, replaces bool) *Node {
	if len(d.aliases) == 0 {
		return nil
	}
	borrowed := d.borrowedKeys()
	for inner, outer := (*Node)(nil), n; outer != nil; inner, outer = outer, outer.Parent {
		// Blocks that merge this one may each write the changed key for themselves.
		hidden := inner != nil && outer.Type == Block && !borrowed[writtenKey{inner.start, inner.Name}]
		if outer.aliased && !outer.Borrowed() && !hidden {
			return outer
		}
	}
	for _, use := range d.aliases {
		if replaces && !n.Borrowed() && n.lead <= use.anchor.start && use.anchor.end <= n.end {
			return use.anchor
		}
	}
	return nil
}

// writtenKey identifies a key by its name and the offset at which its value is written.
type writtenKey struct {
	start int
	name  string
}

// borrowedKeys returns the keys that an alias puts in force somewhere else.
func (d *Document) borrowedKeys() map[writtenKey]bool {
	borrowed := map[writtenKey]bool{}
	for n := range d.Root.All() {
		if n.alias != nil {
			borrowed[writtenKey{n.start, n.Name}] = true
		}
	}
	return borrowed
}

// moveAnchor returns the edits that take the anchor off a value, and put a copy
// of the value in place of its first alias. No value in force changes.
func (d *Document) moveAnchor(anchor *Node) []finding.Edit {
	uses := slices.DeleteFunc(slices.Clone(d.aliases), func(use aliasUse) bool { return use.anchor != anchor })
	first := uses[0].at
	mark := "&" + d.Text[first.start+1:first.end]
	value := anchor.Copy()
	if anchor.Type == Block {
		// Keys that every merge replaces, such as an entry's index, would only mislead in the copy.
		borrowed := d.borrowedKeys()
		value.members = slices.DeleteFunc(value.members, func(member Field) bool {
			return !slices.ContainsFunc(anchor.Children, func(n *Node) bool {
				return n.Name == member.Name && borrowed[writtenKey{n.start, n.Name}]
			})
		})
	}
	edits := []finding.Edit{d.dropAnchor(anchor, mark)}
	if len(uses) == 1 {
		mark = ""
	}
	return append(edits, d.replaceAlias(first, mark, value)...)
}

// dropAnchor returns the edit that removes mark, as in "&gpu", from before a value.
func (d *Document) dropAnchor(anchor *Node, mark string) finding.Edit {
	start := strings.LastIndex(d.Text[:anchor.start], mark)
	end := start + len(mark)
	gap := d.Text[end:anchor.start]
	sameLine := !strings.ContainsAny(gap, "\r\n")
	if strings.TrimSpace(gap) == "" && (sameLine || d.column(start) == d.column(anchor.start) && anchor.Name == "") {
		// The value takes the anchor's place, as when it follows "- &gpu" on the next line.
		return cut(start, anchor.start, "")
	}
	return cut(len(strings.TrimRight(d.Text[:start], " \t")), end, "")
}

// replaceAlias returns the edits that write a value in place of an alias, after mark if that is not empty.
func (d *Document) replaceAlias(at extent, mark string, value Value) []finding.Edit {
	before := d.Text[textline.Start(d.Text, at.start):at.start]
	key := strings.TrimLeft(before, " -")
	after := strings.TrimSpace(d.Text[at.end:textline.End(d.Text, at.end)])
	endsLine := after == "" || after[0] == '#'
	if value.fitsLine() || !endsLine || d.inFlow(at.start) || key != "" && !strings.HasSuffix(strings.TrimSpace(key), ":") {
		return []finding.Edit{cut(at.start, at.end, strings.TrimPrefix(mark+" "+value.inlineIn(d), " "))}
	}
	step, margin := d.indentStep(), len(before)-len(key)
	lines := value.lines(step)
	switch {
	case key != "":
		margin += step
	case mark == "":
		// A list's item starts right after its dash.
		mark, lines = lines[0], lines[1:]
	}
	start := at.start
	if mark == "" {
		start = len(strings.TrimRight(d.Text[:start], " \t"))
	}
	edits := []finding.Edit{cut(start, at.end, mark)}
	if len(lines) > 0 {
		edits = append(edits, d.linesAfter(at.end, indent(lines, margin)))
	}
	return edits
}

// inFlow reports whether an offset lies inside brackets or braces.
func (d *Document) inFlow(offset int) bool {
	return !d.Root.each(func(n *Node) bool { return !n.Flow || offset < n.start || offset >= n.end })
}
