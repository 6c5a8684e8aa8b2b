package profile

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// locator finds the bytes of nodes, for which the parser gives only a line and
// a column. Nodes come in written order, so it walks the text just once.
type locator struct {
	text                 string
	line, column, offset int
}

func newLocator(text string) locator {
	return locator{text: text, line: 1, column: 1, offset: bom.Len(text)}
}

// seek returns the offset of a node, at its anchor or tag if it has one.
func (l *locator) seek(y *yaml.Node) int {
	for l.offset < len(l.text) && (l.line < y.Line || l.line == y.Line && l.column < y.Column) {
		r, size := utf8.DecodeRuneInString(l.text[l.offset:])
		l.offset += size
		l.column++
		// YAML 1.1 also breaks lines at NEL and the Unicode separators.
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\r' && !l.at(l.offset, "\n") {
			l.line, l.column = l.line+1, 1
		}
	}
	return l.offset
}

// at reports whether the byte at offset is one of chars.
func (l *locator) at(offset int, chars string) bool {
	return offset < len(l.text) && strings.IndexByte(chars, l.text[offset]) >= 0
}

// start returns the offset of a node's content, past its anchor and tag.
func (l *locator) start(y *yaml.Node) int {
	offset := l.seek(y)
	if y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle == 0 && y.Anchor == "" && y.Style&yaml.TaggedStyle == 0 {
		return offset // an anchor here is the first key's
	}
	for end := offset; ; offset = skipTrivia(l.text, end) {
		if !l.at(offset, "&!") {
			if y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0 {
				return end // an empty value has no content to skip to
			}
			return offset
		}
		end = offset
		for end < len(l.text) && !l.at(end, " \t\r\n,]}") {
			end++
		}
	}
}

func (l *locator) scalarEnd(y *yaml.Node, start int) int {
	switch {
	case y.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return l.quotedEnd(start)
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return l.foldedEnd(textline.End(l.text, start), y.Value)
	case strings.HasPrefix(l.text[start:], y.Value):
		return start + len(y.Value)
	}
	return l.foldedEnd(start, y.Value)
}

func (l *locator) quotedEnd(start int) int {
	for i := start + 1; i < len(l.text); i++ {
		switch quote, c := l.text[start], l.text[i]; {
		case quote == '"' && c == '\\', quote == '\'' && c == quote && l.at(i+1, "'"):
			i++
		case c == quote:
			return i + 1
		}
	}
	return len(l.text)
}

// foldedEnd finds the end of a scalar that spans lines. Folding changes only
// white space, so the text has as many other characters as the value.
func (l *locator) foldedEnd(offset int, value string) int {
	for _, want := range value {
		for pending := !unicode.IsSpace(want); pending && offset < len(l.text); {
			r, size := utf8.DecodeRuneInString(l.text[offset:])
			offset += size
			pending = unicode.IsSpace(r)
		}
	}
	return offset
}

// flowEnd returns the end of the flow collection at start, whose last value
// ends at last. The lone pair in [a: b] has no brace of its own.
func (l *locator) flowEnd(start, last int) int {
	if !l.at(start, "[{") {
		return last
	}
	offset := max(last, start+1)
	for offset < len(l.text) && !l.at(offset, "]}") {
		offset = max(skipTrivia(l.text, offset), offset+1)
	}
	return min(offset+1, len(l.text))
}
