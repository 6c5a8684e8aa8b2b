package repair

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
)

// repair is a guess at what went wrong on a line.
type repair struct {
	line    line
	message string
	// fix is safe unless the guess itself is in doubt. Trying it may show that it is not.
	fix finding.Fix
	// fallback is set for a guess that counts only if none before it works.
	fallback bool
}

// replace returns the repair that puts text in place of the line's bytes from one offset to another.
func (l line) replace(from, to int, text, title, message string) repair {
	edit := finding.Edit{Start: l.start + from, End: l.start + to, Text: text}
	return repair{line: l, message: message, fix: finding.Fix{Title: title, Edits: []finding.Edit{edit}, Safe: true}}
}

// lineRepairs returns the guesses other than indentation, likeliest first.
func (d *diagnosis) lineRepairs() []repair {
	repairs := slices.Concat(d.characterRepairs(), d.closingRepairs(), d.commaRepairs(), d.dashRepairs(), d.punctuationRepairs(d.failing))
	if above := neighbour(d.lines, d.failing, -1); above.index != d.failing.index {
		repairs = append(repairs, d.punctuationRepairs(above)...)
	}
	return repairs
}

// nestingRepairs returns the guesses that change which block a line is in, likeliest first.
func (d *diagnosis) nestingRepairs() []repair {
	o := newOutline(d.lines, d.format)
	// The parser notices a dash before a block's first key only at the second, which then seems badly indented.
	for _, l := range slices.Backward(d.lines[:d.failing.index]) {
		if l.code == "" || l.indent > d.failing.indent {
			continue
		}
		if repairs := l.strayDashRepairs(); repairs != nil && o.startsMisplacedList(l) {
			return repairs
		}
		break
	}
	return append(d.failing.strayDashRepairs(), d.indentRepairs(o)...)
}

// strayDashRepairs takes out the dash before a key, if the line has one.
func (l line) strayDashRepairs() []repair {
	if !strings.HasPrefix(l.body(), "- ") || !strings.Contains(l.code, ":") {
		return nil
	}
	return []repair{l.replace(l.indent, l.indent+2, "", "Remove the dash", "this dash starts a list where a key belongs; remove it")}
}

// indentRepairs returns the shift of indentation that gets past the failing line, if there is one.
func (d *diagnosis) indentRepairs(o *outline) []repair {
	failing := o.rowAt(d.failing.index)
	find := func() (shift, bool) {
		// The last shift is the one for this failure; any before it are for misplaced keys.
		all := o.shifts(failing+1, false)
		if len(all) == 0 || all[len(all)-1].reach <= failing {
			return shift{}, false
		}
		return all[len(all)-1], true
	}
	s, found := find()
	if !found {
		// The line may have a second mistake, such as a key that is there twice.
		o.format = Format{}
		if s, found = find(); !found {
			return nil
		}
		s.certain = false
	}
	l := d.lines[o.rows[s.first].line]
	message := fmt.Sprintf("this line is indented by %s, which does not line up with its block; indent it by %d",
		wording.Count(l.indent, "space"), l.indent+s.by)
	if s.last > s.first {
		message += fmt.Sprintf(", and move the %d below it along", s.last-s.first)
	}
	return []repair{{line: l, message: message, fix: finding.Fix{Title: o.title(s), Edits: o.edits(s), Safe: s.certain}}}
}

var keyedLine = lazy.Regexp(`^(\s*(?:- +)?\w+)(:\S| *[=;：] *|: +| +|$)`)

// characterRepairs replaces characters that look right and are not. They come
// by pasting, so every line is changed at once.
func (d *diagnosis) characterRepairs() (repairs []repair) {
	below := neighbour(d.lines, d.failing, 1)
	everywhere := func(message, title string, change func(code string) string) {
		r := repair{message: message, fix: finding.Fix{Title: title, Safe: true}}
		for _, l := range d.lines {
			// On a line that is only a comment, the indentation counts too.
			code := l.text[:max(len(l.code), len(l.text)-len(strings.TrimLeft(l.text, " \t")))]
			if changed := change(code); changed != code && !l.literal {
				r.fix.Edits = append(r.fix.Edits, finding.Edit{Start: l.start, End: l.start + len(code), Text: changed})
				if l.index <= below.index && (l.index <= d.failing.index || r.line.text == "") {
					r.line = l
				}
			}
		}
		if r.line.text != "" {
			repairs = append(repairs, r)
		}
	}
	if strings.Contains(d.text, "\t") {
		for _, width := range []int{2, 4, 6, 8} {
			const message = "this line is indented with a tab, which YAML does not allow; use spaces"
			everywhere(message, "Indent with spaces", func(code string) string {
				body := strings.TrimLeft(code, " \t")
				return strings.ReplaceAll(code[:len(code)-len(body)], "\t", strings.Repeat(" ", width)) + body
			})
		}
	}
	if strings.ContainsFunc(d.text, func(r rune) bool { return r > '~' }) {
		everywhere("this line has a non-breaking or other special space, as text copied from a web page does; use ordinary spaces",
			"Use ordinary spaces", ordinarySpaces)
		everywhere("this line has curly quotes, as text from a word processor does; use straight ones",
			"Use straight quotes", strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace)
	}
	return repairs
}

// ordinarySpaces replaces the special spaces that are outside double quotes.
func ordinarySpaces(code string) string {
	parts := strings.Split(code, `"`)
	for outside := 0; outside < len(parts); outside += 2 {
		parts[outside] = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Zs, r) {
				return ' '
			}
			return r
		}, parts[outside])
	}
	return strings.Join(parts, `"`)
}

// closingRepairs closes the quote or bracket that was opened last. The parser may have read far past it.
func (d *diagnosis) closingRepairs() []repair {
	l := d.failing
	// What follows the stray closing quote is read as text that runs on to the next line.
	if above := neighbour(d.lines, l, -1); above.before.Quote != 0 {
		l = above
	}
	for l.before.Quote != 0 {
		l = d.lines[l.index-1]
	}
	if token, found := l.unclosedQuote(); found {
		return l.quoteRepairs(token)
	}
	if offset, found := d.failing.unclosedEntry(); found {
		return []repair{d.failing.closeAt(offset, "}")}
	}
	closed := 0
	for _, l := range slices.Backward(d.lines[:d.failing.index+1]) {
		for _, token := range slices.Backward(l.tokens()) {
			switch {
			case token.Kind == lexer.Close:
				closed++
			case token.Kind == lexer.Open && closed > 0:
				closed--
			case token.Kind == lexer.Open:
				return []repair{l.closeAt(len(l.code), map[string]string{"[": "]", "{": "}"}[token.Text(l.code)])}
			}
		}
		if l.before.Depth == 0 && l.index < d.failing.index {
			break
		}
	}
	return nil
}

// unclosedEntry returns where a block in braces has to end, because the next one starts: in [{a: 1, {a: 2}], at the comma.
func (l line) unclosedEntry() (offset int, found bool) {
	var open []byte
	tokens := l.tokens()
	for i, token := range tokens {
		switch {
		case token.Kind == lexer.Close && len(open) > 0:
			open = open[:len(open)-1]
		case token.Kind != lexer.Open:
		case len(open) > 0 && open[len(open)-1] == '{' && tokens[i-1].Kind == lexer.Comma:
			return tokens[i-1].Start, true
		default:
			open = append(open, l.code[token.Start])
		}
	}
	// The list's own bracket has been taken for the last entry's.
	braceIsOpen := strings.Count(l.code, "{") > strings.Count(l.code, "}")
	return len(l.code) - 1, len(open) == 1 && open[0] == '[' && braceIsOpen && strings.HasSuffix(l.code, "]")
}

func (l line) closeAt(offset int, closer string) repair {
	return l.replace(offset, offset, closer, "Add the closing "+closer, "a "+closer+" is missing on this line; close what it opens")
}

// unclosedQuote returns the text that runs on to the end of the line, or to the opening quote of a later value.
func (l line) unclosedQuote() (quoted lexer.Token, found bool) {
	for token := range l.before.Tokens(l.text) {
		if quoted.Kind == lexer.Quoted && token.Kind == lexer.Plain && token.Start == quoted.End {
			return quoted, true
		}
		quoted = token
	}
	return quoted, l.before.Quote != 0
}

// quoteRepairs returns the ways to close a quote, likeliest first.
func (l line) quoteRepairs(token lexer.Token) (repairs []repair) {
	// A quote that was left open takes in the comment, the commas and the brackets after it.
	quote := l.text[token.Start : token.Start+1]
	value, comment, commented := strings.Cut(token.Text(l.text), " #")
	values := []string{strings.TrimRight(value, " \t")}
	if end := strings.IndexAny(value, ",]}"); l.before.After(l.text[:token.Start]).Depth > 0 && end >= 0 {
		values = []string{strings.TrimRight(value[:end], " "), strings.TrimRight(value, " ,]}")}
	}
	for _, value := range slices.Compact(values) {
		end := token.Start + len(value)
		if len(value) > 1 && strings.ContainsAny(value[len(value)-1:], `"'`) {
			repairs = append(repairs, l.replace(token.Start, end, `"`+value[1:len(value)-1]+`"`,
				"Make the quotes alike", "this text opens with one kind of quote and closes with the other; make them alike"))
		}
		repairs = append(repairs, l.closeAt(end, quote))
	}
	for i := range repairs {
		repairs[i].fallback = i > 0
		// In "rack #2 the # is more likely text than a comment.
		repairs[i].fix.Safe = !commented || strings.HasPrefix(comment, " ")
	}
	return repairs
}

// commaRepairs separates two members of a collection in brackets or braces.
func (d *diagnosis) commaRepairs() (repairs []repair) {
	if !d.commaIsMissing() {
		return nil
	}
	add := func(l line, offset int) {
		repairs = append(repairs, l.replace(offset, offset, ",", "Add the comma", "a comma is missing after a value on this line"))
	}
	const mostPlaces = 20
	l, tokens := d.failing, d.failing.tokens()
	for i := 1; i < len(tokens) && len(repairs) < mostPlaces; i++ {
		before, token := tokens[i-1], tokens[i]
		endsValue := before.Kind == lexer.Quoted || before.Kind == lexer.Close || before.Kind == lexer.Plain
		switch space := strings.LastIndexByte(before.Text(l.code), ' '); {
		case endsValue && before.End < token.Start && (token.Kind == lexer.Plain || token.Kind == lexer.Quoted || token.Kind == lexer.Open):
			add(l, before.End)
		// In {a: 1 b: 2}, the value and the next key are read as one text.
		case i > 1 && tokens[i-2].Kind == lexer.Colon && before.Kind == lexer.Plain && token.Kind == lexer.Colon && space >= 0:
			add(l, before.Start+len(strings.TrimRight(before.Text(l.code)[:space], " ")))
		}
	}
	if above := neighbour(d.lines, l, -1); above.index != l.index && !strings.HasSuffix(above.code, ",") {
		add(above, len(above.code))
	}
	return repairs
}

// dashRepairs gives an entry of a list the dash that it has lost.
func (d *diagnosis) dashRepairs() []repair {
	// first is the highest of the lines just above that are indented further, and above the line before it.
	l := d.failing
	first, above := l, neighbour(d.lines, l, -1)
	for above.index != first.index && above.indent > l.indent {
		first, above = above, neighbour(d.lines, above, -1)
	}
	// The parser notices that the first entry has no dash only at the second.
	if strings.HasPrefix(l.body(), "- ") && first.indent == l.indent+2 && !strings.HasPrefix(first.body(), "-") {
		const message = "the list's first entry starts here without a dash; add it"
		return []repair{first.replace(l.indent, first.indent, "- ", "Add the dash", message)}
	}
	if key, _, _ := strings.Cut(l.body(), ":"); above.indent == l.indent && strings.HasPrefix(above.body(), "- "+key+":") {
		return []repair{l.replace(l.indent, l.indent, "- ", "Add the dash", "an entry of the list starts here without a dash; add it")}
	}
	return nil
}

// punctuationRepairs corrects what stands between a line's dash, key and value.
func (d *diagnosis) punctuationRepairs(l line) []repair {
	if body := l.body(); len(body) > 1 && body[0] == '-' && body[1] != ' ' && body[1] != '-' {
		return []repair{l.replace(l.indent+1, l.indent+1, " ", "Add the space", "a space is missing after the dash")}
	}
	match := keyedLine().FindStringSubmatch(l.code)
	if match == nil {
		return nil
	}
	keyEnd, gap, value := len(match[1]), match[2], l.code[len(match[0]):]
	switch {
	case strings.HasPrefix(gap, ": "):
		return d.valueRepairs(l, value)
	case gap != ordinarySpaces(gap):
		return nil // that is for characterRepairs
	case strings.HasPrefix(gap, ":"):
		return []repair{l.replace(keyEnd+1, keyEnd+1, " ", "Add the space", "a space is missing after the colon")}
	}
	colon := ": "
	if value == "" {
		colon = ":"
	}
	return []repair{l.replace(keyEnd, keyEnd+len(gap), colon, "Add the colon", "a colon is missing after the key")}
}

// valueRepairs corrects the value at the end of a line.
func (d *diagnosis) valueRepairs(l line, value string) []repair {
	if strings.HasSuffix(value, ",") {
		const message = "this line ends in a comma, which belongs only inside brackets; remove it"
		return []repair{l.replace(len(l.code)-1, len(l.code), "", "Remove the comma", message)}
	}
	beforeColon, _, hasColon := strings.Cut(value+" ", ": ")
	reserved, plain := strings.IndexAny(value, "@`%,") == 0, strings.IndexAny(value, `"'[{&!*`) != 0
	if !reserved && (!plain || !hasColon) {
		return nil
	}
	r := l.replace(len(l.code)-len(value), len(l.code), strconv.Quote(value), "Quote the value",
		wording.Quote(value)+" has a character that YAML takes for syntax; put it in quotes, or start a new line")
	// The value may as well hold the next key, or have lost its opening quote.
	nextKey := beforeColon[strings.LastIndexByte(beforeColon, ' ')+1:]
	r.fix.Safe = !d.format.has(nextKey) && !strings.ContainsAny(value, `"}]`) && !strings.HasSuffix(value, ":")
	return []repair{r}
}
