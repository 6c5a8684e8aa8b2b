package profile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// The functions here turn one change of the tree into edits of its text.

func cut(start, end int, text string) finding.Edit {
	return finding.Edit{Start: start, End: end, Text: text}
}

// Newline returns the document's line ending.
func (d *Document) Newline() string {
	if end := textline.End(d.Text, 0); end < len(d.Text) {
		return d.Text[end:textline.Next(d.Text, end)]
	}
	return "\n"
}

// indentStep returns how far the document indents a block under its key.
func (d *Document) indentStep() int {
	for n := range d.Root.All() {
		if n.Type == Block && !n.Flow && n.Name != "" && !n.Borrowed() {
			return max(d.column(n.start)-n.column(), 1)
		}
	}
	return 2
}

// column returns how many characters precede offset on its line.
func (d *Document) column(offset int) int {
	return utf8.RuneCountInString(d.Text[textline.Start(d.Text, offset):offset])
}

// column returns the indentation of the node's key or dash.
func (n *Node) column() int { return n.doc.column(n.lead) }

// opensLine reports whether only indentation precedes the node's key or dash.
func (n *Node) opensLine() bool {
	return strings.TrimSpace(n.doc.Text[textline.Start(n.doc.Text, n.lead):n.lead]) == ""
}

// colon returns the offset after the colon or dash that introduces the value.
func (n *Node) colon() (int, error) {
	text := n.doc.Text
	at := skipTrivia(text, n.keyEnd)
	if n.Parent == nil || at >= textline.End(text, n.keyEnd) || text[at] != ':' && text[at] != '-' {
		return 0, fmt.Errorf("%s is written in a form that cannot be edited; write it as key: value", n.Path())
	}
	return at + 1, nil
}

// headComment returns where the comment lines start that stand just above the
// node and line up with its key or dash, or else where that is.
func (n *Node) headComment() int {
	text, start, margin := n.doc.Text, n.lead, strings.Repeat(" ", n.column())
	for line := textline.Start(text, start); n.opensLine() && line > bom.Len(text); {
		above := textline.Start(text, len(strings.TrimSuffix(strings.TrimSuffix(text[:line], "\n"), "\r")))
		// Comments that open the file are about the file.
		if !strings.HasPrefix(text[above:], margin+"#") || n.lead == n.doc.Root.start {
			break
		}
		line, start = above, above+len(margin)
	}
	return start
}

// dropComments returns the edits that remove the comments around a node that opens its line.
func (n *Node) dropComments() (edits []finding.Edit) {
	if !n.opensLine() {
		return nil
	}
	if head := n.headComment(); head < n.lead {
		edits = append(edits, cut(head, n.lead, ""))
	}
	text, start := n.doc.Text, max(n.written().end, n.keyEnd)
	if strings.HasPrefix(text[start:], ",") {
		start++
	}
	end := textline.End(text, start)
	if rest := strings.TrimSpace(text[start:end]); rest != "" && rest[0] != '#' {
		return edits
	}
	for margin := strings.Repeat(" ", n.column()+1); end < len(text); {
		next := text[textline.Next(text, end):]
		if !strings.HasPrefix(next, margin) || !strings.HasPrefix(strings.TrimLeft(next, " "), "#") {
			break
		}
		end = textline.End(text, textline.Next(text, end))
	}
	if start < end {
		edits = append(edits, cut(start, end, ""))
	}
	return edits
}

func (n *Node) siblings() []*Node {
	if n.Parent == nil {
		return nil
	}
	return n.Parent.Children
}

func (n *Node) usesAnchors() bool {
	return !n.each(func(inner *Node) bool { return !inner.aliased && !inner.Borrowed() })
}

// loseAnchors fails if dropping the values would leave an alias without its anchor.
func loseAnchors(nodes ...*Node) error {
	for _, n := range nodes {
		if n.aliased {
			return fmt.Errorf("%s has an anchor that is used elsewhere; edit it by hand", n.Path())
		}
		if err := loseAnchors(n.Children...); err != nil {
			return err
		}
	}
	return nil
}

// linesAfter returns an edit that adds lines below the one that holds offset.
func (d *Document) linesAfter(offset int, lines []string) finding.Edit {
	end := textline.End(d.Text, offset)
	return cut(end, end, d.Newline()+strings.Join(lines, d.Newline()))
}

func replace(n *Node, value Value) ([]finding.Edit, error) {
	if n.merged {
		return extend(n.Parent, BlockOf(Field{Name: n.Name, Value: value}))
	}
	if err := loseAnchors(n.Children...); err != nil {
		return nil, err
	}
	d, old := n.doc, n.written()
	if n.Parent == nil {
		return replaceRoot(n, value), nil
	}
	// Brackets stay brackets, unless they were empty.
	inline := value.fitsLine() || n.Parent.Flow || n.Flow && len(n.Children) > 0 && n.alias == nil
	onOneLine := n.Flow || n.alias != nil || n.Type != Block && n.Type != List
	if inline && onOneLine && old.end > old.start {
		return []finding.Edit{cut(old.start, old.end, value.inlineIn(d))}, nil
	}
	from, err := n.colon()
	if err != nil {
		return nil, err
	}
	if n.Parent.Type == List && !inline && !n.aliased {
		item := indent(ListOf(value).lines(d.indentStep()), n.column())
		return []finding.Edit{cut(n.lead, old.end, strings.TrimLeft(strings.Join(item, d.Newline()), " "))}, nil
	}
	// What stands between the colon and the old value stays: an anchor, and a
	// comment if the value was on the lines below.
	header := min(textline.End(d.Text, from), max(old.start, from))
	if comment := strings.Index(d.Text[from:header], " #"); comment >= 0 {
		header = from + comment
	}
	header = from + len(strings.TrimRight(d.Text[from:header], " \t"))
	gone := cut(header, max(old.end, header), "")
	if old.start > textline.End(d.Text, from) {
		gone = cut(textline.End(d.Text, from), textline.End(d.Text, old.end), "")
	}
	if inline {
		return []finding.Edit{cut(header, header, " "+value.inlineIn(d)), gone}, nil
	}
	step := d.indentStep()
	return []finding.Edit{gone, d.linesAfter(gone.End, indent(value.lines(step), n.column()+step))}, nil
}

func replaceRoot(root *Node, value Value) []finding.Edit {
	d := root.doc
	text := strings.ReplaceAll(value.String(), "\n", d.Newline())
	if root.end > root.start {
		return []finding.Edit{cut(root.start, root.end, strings.TrimSuffix(text, d.Newline()))}
	}
	if textline.Start(d.Text, len(d.Text)) < len(d.Text) {
		text = d.Newline() + text
	}
	return []finding.Edit{cut(len(d.Text), len(d.Text), text)}
}

// extend adds the members of more to the end of the collection n.
func extend(n *Node, more Value) ([]finding.Edit, error) {
	d := n.doc
	if !n.Flow {
		return []finding.Edit{d.linesAfter(n.end, indent(more.lines(d.indentStep()), d.column(n.start)))}, nil
	}
	if len(n.Children) == 0 && skipTrivia(d.Text, n.start+1) == n.end-1 && !strings.Contains(d.Text[n.start:n.end], "#") {
		return replace(n, more)
	}
	if !strings.ContainsRune("[{", rune(d.Text[n.start])) {
		return nil, fmt.Errorf("%s has no braces around it; add them first", n.Path())
	}
	text := more.inlineIn(d)
	text = text[1 : len(text)-1]
	if len(n.Children) == 0 {
		return []finding.Edit{cut(n.start+1, n.start+1, text)}, nil
	}
	last := n.Children[len(n.Children)-1]
	if last.merged {
		// Where the merge key ends is not recorded, but the brace follows it.
		return []finding.Edit{cut(n.end-1, n.end-1, ", "+text)}, nil
	}
	separator := ", "
	if last.opensLine() {
		separator = "," + d.Newline() + strings.Repeat(" ", last.column())
	}
	end := max(last.written().end, last.keyEnd)
	return []finding.Edit{cut(end, end, separator+text)}, nil
}

func remove(n *Node) ([]finding.Edit, error) {
	if n.Parent == nil {
		return nil, errors.New("the whole document cannot be removed")
	}
	if err := loseAnchors(n); err != nil {
		return nil, err
	}
	if len(n.Parent.Children) == 1 {
		return replace(n.Parent, Value{shape: n.Parent.Type})
	}
	text, end := n.doc.Text, max(n.written().end, n.keyEnd)
	switch {
	case n.Parent.Flow:
		return removeFromFlow(n, end), nil
	case !n.opensLine():
		// The first key after a dash: the next one moves up, unless a comment
		// stands in between.
		if next := skipTrivia(text, end); !strings.Contains(text[textline.End(text, end):max(next, textline.End(text, end))], "#") {
			return []finding.Edit{cut(n.lead, next, "")}, nil
		}
		return []finding.Edit{cut(n.lead-1, textline.End(text, end), "")}, nil
	}
	start := textline.Start(text, n.lead)
	if textline.End(text, end) == len(text) {
		start = len(strings.TrimSuffix(text[:start], n.doc.Newline()))
	}
	return []finding.Edit{cut(start, textline.Next(text, end), "")}, nil
}

func removeFromFlow(n *Node, end int) []finding.Edit {
	text := n.doc.Text
	if after := skipTrivia(text, end); after < len(text) && text[after] == ',' {
		next := len(text) - len(strings.TrimLeft(text[after+1:], " \t\r\n"))
		// A comment needs a space before it, which a bracket does not give.
		if strings.HasPrefix(text[next:], "#") && strings.ContainsRune("[{,", rune(text[n.lead-1])) {
			return []finding.Edit{cut(n.lead, next, " ")}
		}
		return []finding.Edit{cut(n.lead, next, "")}
	}
	// The last member takes the comma before it, if no comment is in between.
	before := strings.TrimRight(text[:n.lead], " \t\r\n")
	if strings.HasSuffix(before, ",") && !strings.Contains(before[textline.Start(before, len(before)):], " #") {
		return []finding.Edit{cut(len(before)-1, end, "")}
	}
	return []finding.Edit{cut(n.lead, end, "")}
}

func reorder(list *Node, order []int) ([]finding.Edit, error) {
	if slices.ContainsFunc(list.Children, func(item *Node) bool { return loseAnchors(item) != nil }) {
		return nil, fmt.Errorf("%s has anchors, which must come before their aliases; reorder it by hand", list.Path())
	}
	text := list.doc.Text
	places := make([]extent, len(list.Children))
	for i, item := range list.Children {
		places[i] = item.written()
		if list.Flow {
			continue
		}
		places[i] = extent{item.headComment(), textline.End(text, item.written().end)}
	}
	var edits []finding.Edit
	for i, from := range order {
		if from != i {
			edits = append(edits, cut(places[i].start, places[i].end, text[places[from].start:places[from].end]))
		}
	}
	return edits, nil
}
