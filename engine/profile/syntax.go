package profile

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// The parser names the line where the enclosing block starts, or one after the
// mistake, and speaks of its own tokens. So find the line at which it gives
// up, try the usual repairs around it, and report the one that works.

// diagnosisBudget is how many bytes may be parsed in that search.
const diagnosisBudget = 2 << 20

var parserMessage = lazy.Regexp(`(?s)^(?:.*?yaml: )?(?:line (\d+): )?(.*)`)

// diagnosis is the search for the cause of one syntax error.
type diagnosis struct {
	doc *Document
	// problem is the parser's own account.
	problem string
	lines   []line
	budget  int
}

func (d *Document) reportSyntax(err error) {
	if d.reportCharacter() {
		return
	}
	parts := parserMessage().FindStringSubmatch(err.Error())
	named, _ := strconv.Atoi(parts[1])
	problem := parts[2]
	if d.Root != nil {
		d.reportUndecodable(named, problem)
		return
	}
	s := &diagnosis{doc: d, problem: problem, lines: make([]line, len(d.lines.starts)), budget: diagnosisBudget}
	for i := range s.lines {
		s.lines[i] = d.scanLine(i)
	}
	failing := s.lines[s.firstFailing(min(max(named-1, 0), len(s.lines)-1), err)]
	if strings.Contains(problem, "exceeded max depth") {
		d.report(ruleid.Limit, s.span(failing), "", fmt.Sprintf("values are nested more than %d levels deep, the limit; flatten them", maxDepth))
		return
	}
	if s.reportForeignLine(failing) {
		return
	}
	best, grade := s.bestRepair(failing)
	if grade == useless {
		d.report(ruleid.Syntax, s.span(failing), "", explain(problem))
		return
	}
	f := d.report(ruleid.Syntax, s.span(best.line), "", best.message)
	if grade >= uneven {
		f.Fix = &finding.Fix{Title: best.title, File: d.Name, Edits: best.edits}
	}
}

// reportCharacter reports the first character that YAML does not allow.
func (d *Document) reportCharacter() bool {
	for i, r := range d.Text {
		var message string
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(d.Text[i:], "\uFFFD"):
			message = fmt.Sprintf("the byte 0x%02X is not UTF-8; save the file as UTF-8", d.Text[i])
		case r == 0:
			message = "the file has NUL bytes, so it is binary or UTF-16 without a byte order mark; save it as UTF-8"
		case r < ' ' && !strings.ContainsRune("\t\r\n", r), r >= 0x7F && r < 0xA0 && r != 0x85, r == 0xFFFE, r == 0xFFFF:
			message = fmt.Sprintf("YAML does not allow the control character %U; remove it", r)
		default:
			continue
		}
		_, size := utf8.DecodeRuneInString(d.Text[i:])
		d.report(ruleid.Syntax, d.Span(i, i+size), "", message)
		return true
	}
	return false
}

func (s *diagnosis) span(l line) finding.Span {
	return s.doc.Span(l.start+l.indent, l.start+max(len(l.code), l.indent))
}

// parse returns the first document of text, or the parser's error.
func (s *diagnosis) parse(text string) (*yaml.Node, error) {
	s.budget -= len(text)
	root := new(yaml.Node)
	return root, yaml.Unmarshal([]byte(text), root)
}

// firstFailing returns the index of the first line, from the named one on, by
// which the parser has met its error.
func (s *diagnosis) firstFailing(named int, failure error) int {
	text, starts := s.doc.Text, s.doc.lines.starts
	// Text that is cut off inside brackets would lack a comma too, wherever it is cut.
	ending := ""
	if s.lacksComma() {
		ending = "\n ,"
	}
	fails := func(index int) bool {
		if s.budget < 0 {
			return true
		}
		_, err := s.parse(text[:textline.Next(text, starts[index])] + ending)
		return err != nil && err.Error() == failure.Error()
	}
	// It is seldom far, so gallop towards it.
	low, high := named, named
	for stride := 1; !fails(high); stride *= 2 {
		if high == len(starts)-1 {
			return s.neighbour(line{index: len(starts)}, -1).index // the text ends inside brackets
		}
		low, high = high+1, min(high+stride, len(starts)-1)
	}
	return low + sort.Search(high-low, func(i int) bool { return fails(low + i) })
}

func (s *diagnosis) lacksComma() bool { return strings.Contains(s.problem, "expected ','") }

// grade says how well a repair works.
type grade int

const (
	useless grade = iota
	// local: the parser gets past the place, but fails further on.
	local
	// parses: the document parses, but keys near the place are unknown.
	parses
	// uneven: all is well, but the block is not indented like the document's others.
	uneven
	convincing
)

func (s *diagnosis) bestRepair(failing line) (best repair, top grade) {
	for _, r := range s.repairs(failing) {
		if s.budget < 0 || top == convincing {
			break
		}
		if g := s.grade(r, failing); g > top && (g >= uneven || !r.distant) {
			best, top = r, g
		}
	}
	return best, top
}

func (s *diagnosis) grade(r repair, failing line) grade {
	text, err := finding.Apply(s.doc.Text, r.edits)
	if err != nil {
		return useless
	}
	// Repairs add no lines, so the numbers of the lines to judge by still hold.
	doc := &Document{Text: text, lines: newLineIndex(text)}
	edited := s.lines[s.doc.lines.position(r.edits[len(r.edits)-1].Start).Line-1]
	if !r.shifts || edited.index < failing.index {
		edited = failing
	}
	last := min(s.neighbour(s.neighbour(edited, 1), 1).index, len(doc.lines.starts)-1)
	root, err := s.parse(text)
	if err != nil || len(root.Content) == 0 {
		if _, err := s.parse(text[:textline.Next(text, doc.lines.starts[last])]); err != nil {
			return useless
		}
		return local
	}
	tree := buildTree(doc, root.Content[0])
	if tree == nil {
		return parses
	}
	// Indenting the first line ends the document at the second, hiding the fault.
	if failing.code != "" && doc.lines.position(tree.end).Line <= failing.index {
		return useless
	}
	bind(tree, Format(s.doc.Kind))
	from, to := doc.lines.starts[min(r.line.index, last)], textline.Next(text, doc.lines.starts[last])
	var repaired *Node
	for n := range tree.All() {
		// A line that is indented further joins the text above it, hiding the fault.
		if n.Type == String && !n.Quoted && n.start < from && n.end > from {
			return useless
		}
		if repaired == nil && n.lead >= from && n.Parent != nil {
			repaired = n
		}
		misplaced := n.Key == nil && tree.Key != nil || n.Mismatch() != ""
		if n.lead >= from && n.lead < to && (misplaced || n.repeats()) {
			return parses
		}
	}
	if repaired != nil && !repaired.Parent.indentedAsUsual() {
		return uneven
	}
	return convincing
}

// indentedAsUsual reports whether the collection, or the list that it is an entry
// of, stands as far in from its key as most of its type do.
func (n *Node) indentedAsUsual() bool {
	if n.Parent != nil && n.Parent.Type == List {
		n = n.Parent
	}
	if n.Parent == nil {
		return n.column() == 0
	}
	root := n
	for root.Parent != nil {
		root = root.Parent
	}
	step := func(n *Node) int { return n.doc.column(n.start) - n.column() }
	uses, most := map[int]int{}, 0
	for other := range root.All() {
		if other.Type == n.Type && other.Name != "" && !other.Flow && !other.Borrowed() {
			uses[step(other)]++
			most = max(most, uses[step(other)])
		}
	}
	return n.Flow || uses[step(n)] == most
}

// repeats reports whether the value takes the place of an earlier one.
func (n *Node) repeats() bool {
	for _, sibling := range n.siblings() {
		if sibling.ShadowedBy == n && !sibling.merged {
			return true
		}
	}
	return false
}
