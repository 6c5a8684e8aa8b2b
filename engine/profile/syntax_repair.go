package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// line is one line of a document that does not parse.
type line struct {
	index, start, indent int
	// body is the line up to its comment, and code the same without trailing space.
	body, code string
	// unclosed holds the quote and brackets that would close what it leaves
	// open; surplus counts the brackets that it closes without opening.
	unclosed string
	surplus  int
}

func (d *Document) scanLine(index int) line {
	start := d.lines.starts[index]
	text := d.Text[start:textline.End(d.Text, start)]
	l := line{index: index, start: start, indent: len(text) - len(strings.TrimLeft(text, " "))}
	var open []byte
	for i := 0; i < len(text); i++ {
		c, top, starts := text[i], byte(0), i == 0 || strings.IndexByte(" \t[{,", text[i-1]) >= 0
		if len(open) > 0 {
			top = open[len(open)-1]
		}
		switch {
		case top == '"' && c == '\\':
			i++
		case c == top && c != 0:
			open = open[:len(open)-1]
		case top == '"' || top == '\'':
		case c == '#' && starts:
			text = text[:i]
		case c == ']' || c == '}':
			l.surplus++
		case starts && strings.IndexByte(`"'[{`, c) >= 0:
			open = append(open, `"']}`[strings.IndexByte(`"'[{`, c)])
		}
	}
	slices.Reverse(open)
	l.body, l.code, l.unclosed = text, strings.TrimRight(text, " \t"), string(open)
	return l
}

// neighbour returns the next line with code in a direction, or l if there is none.
func (s *diagnosis) neighbour(l line, direction int) line {
	for i := l.index + direction; i >= 0 && i < len(s.lines); i += direction {
		if next := s.lines[i]; next.code != "" {
			return next
		}
	}
	return l
}

// repair is a guess at what went wrong on a line.
type repair struct {
	line           line
	message, title string
	edits          []finding.Edit
	// shifts is set if the lines below move too, and so have to be judged as well.
	shifts bool
	// distant is set for a line far above the failure, which is blamed only if the repair convinces.
	distant bool
}

func (l line) repair(from, to int, text, title, format string, args ...any) repair {
	return repair{line: l, message: fmt.Sprintf(format, args...), title: title, edits: []finding.Edit{cut(l.start+from, l.start+to, text)}}
}

// repairs returns the guesses for a failure on a line, likeliest first.
func (s *diagnosis) repairs(failing line) []repair {
	suspects := []line{failing}
	if before := s.neighbour(failing, -1); before.index != failing.index {
		suspects = append(suspects, before)
	}
	// Of two lines that disagree, the one with the rarer indentation is the odd one.
	uses := map[int]int{}
	for _, l := range s.lines {
		uses[l.indent]++
	}
	slices.SortStableFunc(suspects, func(a, b line) int { return cmp.Or(uses[a.indent]-uses[b.indent], b.indent%2-a.indent%2) })

	repairs := slices.Concat(s.characterRepairs(failing), s.closingRepairs(failing), s.commaRepairs(failing))
	// The line that opens the block above goes first if it is the odd one.
	opener := s.opener(failing)
	distant := s.openerRepairs(opener, failing)
	if uses[opener.indent] < uses[suspects[0].indent] || s.sunken(s.neighbour(opener, 1)) {
		repairs, distant = append(repairs, distant...), nil
	}
	for _, guess := range []func(line) []repair{punctuationRepairs, s.indentRepairs, s.shiftRepairs} {
		for _, l := range suspects {
			repairs = append(repairs, guess(l)...)
		}
	}
	return append(repairs, distant...)
}

// opener returns the nearest line above l that is indented at most one space
// further, or l if there is none.
func (s *diagnosis) opener(l line) line {
	for _, above := range slices.Backward(s.lines[:l.index]) {
		if above.code != "" && above.indent <= l.indent+1 {
			return above
		}
	}
	return l
}

// sunken reports whether the line opens a block, but is indented as far as the next.
func (s *diagnosis) sunken(l line) bool {
	next := s.neighbour(l, 1)
	return strings.HasSuffix(l.code, ":") && next.indent == l.indent && !strings.HasPrefix(next.code[min(next.indent, len(next.code)):], "-")
}

// openerRepairs mends the start of the block that ends above the failing line.
// The parser notices a slip there only once that block is over.
func (s *diagnosis) openerRepairs(opener, failing line) (repairs []repair) {
	if !strings.HasSuffix(opener.code, ":") {
		return nil
	}
	first := s.neighbour(opener, 1)
	if first.indent == failing.indent+2 && strings.HasPrefix(strings.TrimSpace(failing.code), "- ") {
		repairs = append(repairs, first.repair(failing.indent, first.indent, "- ", "Add the dash", "the list's first entry starts here without a dash; add it"))
	}
	if opener.indent != failing.indent {
		repairs = append(repairs, opener.reindent(failing.indent))
	}
	if s.sunken(first) {
		repairs = append(repairs, first.reindent(failing.indent))
	}
	for i := range repairs {
		repairs[i].distant = true
	}
	return repairs
}

// characterRepairs mends characters that look right and are not. They come by
// pasting, so every line is mended at once.
func (s *diagnosis) characterRepairs(failing line) (repairs []repair) {
	everywhere := func(message, title string, mend func(string) string) {
		r := repair{message: message, title: title}
		for _, l := range s.lines {
			if mended := mend(l.body); mended != l.body {
				r.edits = append(r.edits, cut(l.start, l.start+len(l.body), mended))
				if l.index <= failing.index {
					r.line = l
				}
			}
		}
		if r.line.body != "" {
			repairs = append(repairs, r)
		}
	}
	for _, width := range []int{2, 4, 8} {
		everywhere("this line is indented with a tab, which YAML does not allow; use spaces", "Indent with spaces", func(code string) string {
			body := strings.TrimLeft(code, " \t")
			return strings.ReplaceAll(code[:len(code)-len(body)], "\t", strings.Repeat(" ", width)) + body
		})
	}
	everywhere("this line has a non-breaking or other special space, as text copied from a web page does; use ordinary spaces",
		"Use ordinary spaces", func(code string) string {
			parts := strings.Split(code, `"`)
			for outside := 0; outside < len(parts); outside += 2 {
				parts[outside] = oddSpace().ReplaceAllString(parts[outside], " ")
			}
			return strings.Join(parts, `"`)
		})
	everywhere("this line has curly quotes, as text from a word processor does; use straight ones",
		"Use straight quotes", strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace)
	return repairs
}

// closingRepairs closes the quote or bracket that was opened last. The parser
// may have read far past it.
func (s *diagnosis) closingRepairs(l line) []repair {
	const reach = 500
	closed := 0
	for i := l.index; i >= max(l.index-reach, 0); i-- {
		open := s.lines[i]
		if closed += open.surplus; len(open.unclosed) <= closed {
			closed -= len(open.unclosed)
			continue
		}
		return open.closings()
	}
	return nil
}

// closings returns the ways to close what the line opens last, likeliest first.
func (l line) closings() (repairs []repair) {
	closer := l.unclosed[:1]
	closeAt := func(at int) repair {
		return l.repair(at, at, closer, "Add the closing "+closer, "a %s is missing on this line; close what it opens", closer)
	}
	quote := strings.LastIndex(l.code, closer)
	if quote < 0 || !strings.ContainsAny(closer, `"'`) {
		return []repair{closeAt(len(l.code))}
	}
	// A quote that was left open takes in the comment, the commas and the brackets after it.
	value, _, _ := strings.Cut(l.code[quote:], " #")
	values := []string{strings.TrimRight(value, " "), strings.TrimRight(value, " ]}")}
	if first, _, more := strings.Cut(value, ","); more && len(l.unclosed) > 1 {
		values = slices.Insert(values, 0, first)
	}
	for _, value := range values {
		if len(value) > 1 && strings.ContainsAny(value[len(value)-1:], `"'`) {
			repairs = append(repairs, l.repair(quote, quote+len(value), `"`+value[1:len(value)-1]+`"`,
				"Make the quotes alike", "this text opens with one kind of quote and closes with the other; make them alike"))
		}
		repairs = append(repairs, closeAt(quote+len(value)))
	}
	return repairs
}

var (
	oddSpace  = lazy.Regexp(`[\x{A0}\x{2000}-\x{200A}\x{202F}\x{3000}]`)
	keyedLine = lazy.Regexp(`^(\s*(?:- +)?\w+)(:\S| *[=;：] *|: +| +|$)`)
	// unpartedKey is the end of a value and, with no comma between, the next key.
	unpartedKey = lazy.Regexp(`[^\s,{\[-] +"?\w+"?: `)
)

// commaRepairs parts two members of a collection in brackets or braces.
func (s *diagnosis) commaRepairs(failing line) (repairs []repair) {
	if !s.lacksComma() {
		return nil
	}
	add := func(l line, at int) {
		repairs = append(repairs, l.repair(at, at, ",", "Add the comma", "a comma is missing after a value on this line"))
	}
	const mostPlaces = 20
	for _, match := range unpartedKey().FindAllStringIndex(failing.code, mostPlaces) {
		add(failing, match[0]+strings.IndexByte(failing.code[match[0]:], ' '))
	}
	if before := s.neighbour(failing, -1); before.index != failing.index {
		add(before, len(before.code))
	}
	return repairs
}

func punctuationRepairs(l line) []repair {
	if body := l.code[min(l.indent, len(l.code)):]; len(body) > 1 && body[0] == '-' && body[1] != ' ' && body[1] != '-' {
		return []repair{l.repair(l.indent+1, l.indent+1, " ", "Add the space", "a space is missing after the dash")}
	}
	match := keyedLine().FindStringSubmatch(l.code)
	if match == nil {
		return nil
	}
	key, gap, value := len(match[1]), match[2], l.code[len(match[0]):]
	switch {
	case strings.HasPrefix(gap, ": "):
		if strings.HasSuffix(value, ",") {
			return []repair{l.repair(len(l.code)-1, len(l.code), "", "Remove the comma", "this line ends in a comma, which belongs only inside brackets; remove it")}
		}
		if strings.IndexAny(value, "@`%,") == 0 || strings.IndexAny(value, `"'[{&!*`) != 0 && strings.Contains(value+" ", ": ") {
			return []repair{l.repair(len(match[0]), len(l.code), Text(value).scalar, "Quote the value", "%s has a character that YAML takes for syntax; put it in quotes, or start a new line", wording.Quote(value))}
		}
		return nil
	case strings.HasPrefix(gap, ":"):
		return []repair{l.repair(key+1, key+1, " ", "Add the space", "a space is missing after the colon")}
	}
	colon := ": "
	if value == "" {
		colon = ":"
	}
	return []repair{l.repair(key, key+len(gap), colon, "Add the colon", "a colon is missing after the key")}
}

// indentRepairs lines the line up with those around it.
func (s *diagnosis) indentRepairs(l line) (repairs []repair) {
	for _, level := range s.levels(l) {
		repairs = append(repairs, l.reindent(level))
	}
	return repairs
}

func (l line) reindent(level int) repair {
	return l.repair(0, l.indent, strings.Repeat(" ", level), fmt.Sprintf("Indent by %d spaces", level),
		"this line is indented by %d spaces, which does not line up with its block; indent it by %d", l.indent, level)
}

// shiftRepairs does the same for lines that were pasted together: a key or an
// entry with all that it holds, and then also those that line up with it.
func (s *diagnosis) shiftRepairs(l line) (repairs []repair) {
	const reach = 500
	for _, least := range []int{l.indent + 1, max(l.indent, 1)} {
		run := []line{l}
		for _, next := range s.lines[l.index+1 : min(l.index+reach, len(s.lines))] {
			if next.code != "" && next.indent < least {
				break
			}
			if next.indent >= least {
				run = append(run, next)
			}
		}
		if len(run) == 1 {
			continue
		}
		for _, level := range s.levels(l) {
			r := repair{line: l, shifts: true, title: fmt.Sprintf("Indent %d lines to line up", len(run)), message: fmt.Sprintf(
				"this line is indented by %d spaces, which does not line up with its block; indent it by %d, and move the %d below it along", l.indent, level, len(run)-1)}
			for _, member := range run {
				r.edits = append(r.edits, cut(member.start, member.start+l.indent, strings.Repeat(" ", level)))
			}
			repairs = append(repairs, r)
		}
	}
	return repairs
}

// levels returns the other indentations that the line could have, nearest first.
func (s *diagnosis) levels(l line) (levels []int) {
	add := func(other line) {
		levels = append(levels, other.indent)
		if rest, dashed := strings.CutPrefix(other.code[min(other.indent, len(other.code)):], "- "); dashed {
			levels = append(levels, len(other.code)-len(strings.TrimLeft(rest, " ")))
		}
	}
	before, after := s.neighbour(l, -1), s.neighbour(l, 1)
	add(after)
	for outer, lines := before, 0; lines < 500; outer, lines = s.neighbour(outer, -1), lines+1 {
		if lines == 0 || outer.indent < slices.Min(levels[1:]) {
			add(outer)
		}
		if outer.indent == 0 {
			break
		}
	}
	levels = append(levels, before.indent+2, max(after.indent-2, 0))
	distance := func(level int) int { return max(level-l.indent, l.indent-level) }
	slices.SortStableFunc(levels, func(a, b int) int { return cmp.Or(distance(a)-distance(b), b-a) })
	return slices.DeleteFunc(slices.Compact(levels), func(level int) bool { return level == l.indent })
}
