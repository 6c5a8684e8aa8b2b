package repair

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
)

// outline follows the nesting of a document by its indentation. Unlike the
// parser it can resume at any line, so that trying a repair costs only the
// lines around it.
type outline struct {
	format Format
	lines  []line
	rows   []row
	// keyStep and dashStep are how far most blocks and lists stand in from their key.
	keyStep, dashStep int
}

// row is a line that starts a key or an entry, with the lines that continue its value.
type row struct {
	// line and lastLine are indices of lines.
	line, lastLine, indent int
	// heads are the row's dashes and then its key. A row that is only a value has none.
	heads []head
	value value
	// malformed is set if no indentation would make the row valid YAML.
	malformed bool
}

// head is a dash or a key.
type head struct {
	column int
	dash   bool
	name   string
}

// value is what follows a row's heads on its line.
type value struct {
	written, plain bool
	shape          Shape
	// keys are those of a block in braces.
	keys []string
}

func newOutline(lines []line, format Format) *outline {
	o := &outline{format: format, lines: lines, rows: make([]row, 0, len(lines))}
	for _, l := range lines {
		marker := strings.HasPrefix(l.code, "---") || l.code == "..." || strings.HasPrefix(l.code, "%")
		if marker && len(o.rows) > 0 && !l.continues() {
			break // only the first document is read
		}
		switch {
		case l.continues() && len(o.rows) > 0:
			o.rows[len(o.rows)-1].lastLine = l.index
		case l.code != "" && !marker:
			o.rows = append(o.rows, newRow(l))
		}
	}
	o.keyStep, o.dashStep = o.usualStep(false), o.usualStep(true)
	return o
}

func newRow(l line) row {
	r := row{line: l.index, lastLine: l.index, indent: l.indent, malformed: strings.HasPrefix(l.body(), "\t")}
	tokens := l.tokens()
	for len(tokens) > 0 && tokens[0].Kind == lexer.Dash {
		r.heads, tokens = append(r.heads, head{column: tokens[0].Start, dash: true}), tokens[1:]
	}
	if rest := withoutProperties(tokens); len(rest) > 1 && rest[0].Kind != lexer.Open && rest[1].Kind == lexer.Colon {
		r.heads, tokens = append(r.heads, head{column: tokens[0].Start, name: unquote(rest[0].Text(l.code))}), rest[2:]
	}
	switch tokens = withoutProperties(tokens); {
	case len(tokens) == 0:
	case tokens[0].Text(l.code) == "[":
		r.value = value{written: true, shape: List}
	case tokens[0].Text(l.code) == "{":
		r.value = value{written: true, shape: Block, keys: keysInBraces(l.code, tokens)}
	default:
		r.value = value{written: true, shape: Scalar, plain: tokens[0].Kind == lexer.Plain}
		if text := tokens[0].Text(l.code); text[0] == '*' || text == "null" || text == "~" {
			r.value.shape = Any
		}
		r.malformed = r.malformed || len(tokens) > 1
	}
	return r
}

func withoutProperties(tokens []lexer.Token) []lexer.Token {
	for len(tokens) > 0 && tokens[0].Kind == lexer.Property {
		tokens = tokens[1:]
	}
	return tokens
}

func unquote(text string) string { return strings.Trim(text, `"'`) }

// keysInBraces returns the keys of the outermost block.
func keysInBraces(code string, tokens []lexer.Token) (keys []string) {
	depth := 0
	for i, token := range tokens {
		switch {
		case token.Kind == lexer.Open:
			depth++
		case token.Kind == lexer.Close:
			depth--
		case token.Kind == lexer.Colon && depth == 1:
			keys = append(keys, unquote(tokens[i-1].Text(code)))
		}
	}
	return keys
}

// usualStep returns how far most lists, or else most blocks, stand in from their key.
func (o *outline) usualStep(dash bool) int {
	var uses [maxShift]int
	for i := 1; i < len(o.rows); i++ {
		above, r := &o.rows[i-1], &o.rows[i]
		if above.value.written || len(above.heads) == 0 || len(r.heads) == 0 || r.heads[0].dash != dash {
			continue
		}
		if step := r.indent - above.heads[len(above.heads)-1].column; step < len(uses) && (step > 0 || step == 0 && dash) {
			uses[step]++
		}
	}
	const customary = 2
	if most := slices.Max(uses[:]); most > uses[customary] {
		return slices.Index(uses[:], most)
	}
	return customary
}

// rowAt returns the index of the row that holds a line, or of the last one above it.
func (o *outline) rowAt(line int) int {
	after, _ := slices.BinarySearchFunc(o.rows, line+1, func(r row, line int) int { return r.line - line })
	return max(after-1, 0)
}

// startsMisplacedList reports whether a dash on the line opens a list where the format has a block.
func (o *outline) startsMisplacedList(l line) bool {
	w, last := o.start(), o.rowAt(l.index)
	for index := range min(last+1, len(o.rows)) {
		w, _ = o.step(w, index, 0)
	}
	for n := w.last; n.parent != nil && n.row == last; n = n.parent {
		if n.dash && n.firstRow == last && n.parent.key != nil && n.parent.key.Shape == Block {
			return true
		}
	}
	return false
}

// fault says what is wrong with a row's place.
type fault uint8

const (
	noFault fault = iota
	// wrongPlace is valid YAML that the format does not allow: a key of another
	// block, a repeated key, or a value of the wrong shape.
	wrongPlace
	notYAML
)

// node is a key or a list's entry. Nodes never change, so walks can share them.
type node struct {
	parent *node
	// earlier is the last sibling above that the format names, for finding repeats.
	earlier *node
	// key is nil if the format does not describe the node.
	key *Key
	// row is the node's own, and firstRow that of its first sibling.
	row, firstRow int
	column, depth int
	dash          bool
	// named is set if the node is the first of its siblings to have its key.
	named bool
}

// walk is the state after some rows.
type walk struct {
	last *node
	// open is set while the last node has no value, and plain if it has one without quotes.
	open, plain bool
	// oddities counts unknown keys, empty blocks and text that spans lines.
	oddities int
	// uneven counts the blocks and lists that are not indented like most.
	uneven int
	// nesting is a hash of every row's depth. Walks that agree on it have read the same values.
	nesting uint64
}

func (o *outline) start() walk {
	return walk{last: &node{key: o.format.root, column: -1}, open: true}
}

// step reads a row as if it were indented by shift more spaces. Whatever the
// fault, the walk that it returns can go on.
func (o *outline) step(w walk, index, shift int) (walk, fault) {
	r, worst := &o.rows[index], noFault
	if r.malformed || r.indent+shift < 0 {
		worst = notYAML
	}
	for _, h := range r.heads {
		h.column = max(h.column+shift, 0)
		worst = max(worst, o.place(&w, index, h))
	}
	if len(r.heads) == 0 {
		switch deeper := r.indent+shift > w.last.column; {
		case !deeper || !w.open && !w.plain:
			return w, notYAML
		case !w.open:
			w.oddities++
			return w, worst
		}
	}
	const prime = 1099511628211
	w.nesting = (w.nesting ^ uint64(w.last.depth)) * prime
	w.open, w.plain = !r.value.written, r.value.plain
	misplaced := func(name string) bool { return o.format.misplaced(w.last.key, name) }
	if !w.last.key.takes(r.value.shape) || slices.ContainsFunc(r.value.keys, misplaced) {
		worst = max(worst, wrongPlace)
	}
	return w, worst
}

// opens reports whether a head would be the first member of the last node.
func (w walk) opens(h head) bool {
	return w.open && (h.column > w.last.column || h.column == w.last.column && h.dash && !w.last.dash)
}

// place adds a head to a walk.
func (o *outline) place(w *walk, index int, h head) fault {
	n, f := &node{row: index, firstRow: index, column: h.column, dash: h.dash}, noFault
	if w.opens(h) {
		n.parent = w.last
		if o.isUneven(n) {
			w.uneven++
		}
	} else {
		if w.open {
			w.oddities++
		}
		f = n.follow(w.last)
	}
	n.depth = n.parent.depth + 1
	if f == noFault {
		f = o.bind(n, h.name)
	}
	if n.key == nil {
		w.oddities++
	}
	w.last, w.open = n, true
	return f
}

func (o *outline) isUneven(n *node) bool {
	switch step := n.column - n.parent.column; {
	case n.parent.parent == nil:
		return n.column != 0
	case n.parent.dash:
		return false
	case n.dash:
		return step != o.dashStep
	default:
		return step != o.keyStep
	}
}

// follow makes n the sibling of the node at its column, among last and those that hold it.
func (n *node) follow(last *node) fault {
	// A list may stand at its own key's column, so a key there ends it.
	for last.column > n.column || last.column == n.column && last.dash && !n.dash {
		last = last.parent
	}
	if last.column != n.column || last.dash != n.dash {
		n.parent = last
		return notYAML
	}
	n.parent, n.firstRow, n.earlier = last.parent, last.firstRow, last.earlier
	if last.named {
		n.earlier = last
	}
	return noFault
}

// bind gives a node the format's key for it.
func (o *outline) bind(n *node, name string) fault {
	holder, shape := n.parent.key, Block
	if n.dash {
		shape = List
	}
	if !holder.takes(shape) || o.format.misplaced(holder, name) {
		return wrongPlace
	}
	if n.key = holder.member(name); n.key == nil || holder.Item != nil {
		return noFault
	}
	for other := n.earlier; other != nil; other = other.earlier {
		if other.key == n.key {
			return wrongPlace
		}
	}
	n.named = true
	return noFault
}
