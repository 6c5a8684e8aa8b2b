package repair

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// line is one line of a document.
type line struct {
	// index counts lines from 0, start is the line's offset, and indent its leading spaces.
	index, start, indent int
	// text is the whole line, and code the same without its comment and trailing space.
	text, code string
	// before is what earlier lines have left open.
	before lexer.Lexer
	// literal is set for a line of the text after | or >, which has no tokens.
	literal    bool
	tokenCount int32
}

func splitLines(text string) []line {
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	var state lexer.Lexer
	// literalBeyond is the column that the text after | or > stands to the right of, or -1.
	literalBeyond := -1
	for start, content := range textline.All(text) {
		body := strings.TrimLeft(content, " ")
		l := line{index: len(lines), start: start, indent: len(content) - len(body), text: content, before: state}
		if l.literal = literalBeyond >= 0 && (body == "" || l.indent > literalBeyond); !l.literal {
			literalBeyond = l.lex(&state)
		}
		lines = append(lines, l)
	}
	return lines
}

// tooLarge reports whether a text has more in it than any document within the
// limits needs, so that repairs are not worth their time.
func tooLarge(lines []line) bool {
	const most = 450_000
	count := len(lines)
	for _, l := range lines {
		count += int(l.tokenCount)
	}
	return count > most
}

// lex finds the line's code. If that ends in | or >, it returns the column of the key or dash before it, and otherwise -1.
func (l *line) lex(state *lexer.Lexer) (literalBeyond int) {
	var last lexer.Token
	owner := 0
	for token := range state.Tokens(l.text) {
		l.tokenCount++
		switch token.Kind {
		case lexer.Comment:
			continue
		case lexer.Dash:
			owner = token.Start
		case lexer.Colon:
			owner = last.Start
		}
		last = token
	}
	l.code = l.text[:last.End]
	if value := last.Text(l.text); last.Kind == lexer.Plain && state.Depth == 0 && strings.IndexAny(value, "|>") == 0 {
		return owner
	}
	return -1
}

// tokens returns the tokens of the line's code.
func (l line) tokens() (all []lexer.Token) {
	for token := range l.before.Tokens(l.code) {
		all = append(all, token)
	}
	return all
}

// continues reports whether the line carries on a value from the line above.
func (l line) continues() bool { return l.literal || l.before != lexer.Lexer{} }

// body returns the line's code without its indentation.
func (l line) body() string { return l.code[min(l.indent, len(l.code)):] }

// neighbour returns the next line with code above (-1) or below (1) l, or l if there is none.
func neighbour(lines []line, l line, direction int) line {
	for i := l.index + direction; i >= 0 && i < len(lines); i += direction {
		if lines[i].code != "" {
			return lines[i]
		}
	}
	return l
}
