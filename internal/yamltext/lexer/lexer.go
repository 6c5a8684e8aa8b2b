// Package lexer splits lines of YAML into tokens. It is for what the parser
// cannot give: the place of a comment, and the shape of text that does not parse.
// It accepts any text.
package lexer

import (
	"iter"
	"strings"
)

// Kind is a kind of token.
type Kind uint8

// The kinds of token. White space is none.
const (
	// Plain is text without quotes. It may have spaces inside, and may be an alias.
	Plain Kind = iota
	// Quoted is text with its quotes, as far as it is on the line.
	Quoted
	// Property is an anchor or a tag.
	Property
	// Dash starts an entry of a list in block style.
	Dash
	Colon
	Comma
	// Open and Close are brackets and braces.
	Open
	Close
	Comment
)

// Token is a piece of a line.
type Token struct {
	Kind Kind
	// Start and End are byte offsets in the line.
	Start, End int
}

// Text returns the token's part of its line.
func (t Token) Text(line string) string { return line[t.Start:t.End] }

// Lexer holds what one line leaves open for the next. The zero Lexer is at the
// start of a document, and also serves to read one line by itself.
type Lexer struct {
	// Depth is how many brackets and braces are open.
	Depth int
	// Quote is the quote that is open, or 0.
	Quote byte
}

// Tokens yields the tokens of a line, which has no line break.
func (l *Lexer) Tokens(line string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		previous := Token{Kind: Dash}
		for {
			start := previous.End
			for start < len(line) && isSpace(line[start]) {
				start++
			}
			if start == len(line) {
				return
			}
			kind, end := l.next(line, start, previous)
			if previous = (Token{kind, start, end}); !yield(previous) {
				return
			}
		}
	}
}

// After returns the state after a line, or after the start of one.
func (l *Lexer) After(line string) Lexer {
	after := *l
	after.Tokens(line)(func(Token) bool { return true })
	return after
}

// next returns the kind and the end of the token at start.
func (l *Lexer) next(line string, start int, previous Token) (Kind, int) {
	switch c := line[start]; {
	case l.Quote != 0:
		return Quoted, l.quotedEnd(line, start)
	case c == '"' || c == '\'':
		l.Quote = c
		return Quoted, l.quotedEnd(line, start+1)
	case c == '#':
		return Comment, len(line)
	case c == '[' || c == '{':
		l.Depth++
		return Open, start + 1
	case c == ']' || c == '}':
		l.Depth = max(l.Depth-1, 0)
		return Close, start + 1
	case c == ',':
		return Comma, start + 1
	// After a key in quotes, as in JSON, a colon needs no space.
	case c == ':' && (spaceFollows(line, start) || previous.Kind == Quoted):
		return Colon, start + 1
	case c == '-' && spaceFollows(line, start) && previous.Kind == Dash && l.Depth == 0:
		return Dash, start + 1
	case c == '&' || c == '!':
		if length := strings.IndexAny(line[start:], " \t,]}"); length >= 0 {
			return Property, start + length
		}
		return Property, len(line)
	}
	return Plain, l.plainEnd(line, start)
}

func (l *Lexer) quotedEnd(line string, from int) int {
	for i := from; i < len(line); i++ {
		switch c := line[i]; {
		case l.Quote == '"' && c == '\\', l.Quote == '\'' && strings.HasPrefix(line[i:], "''"):
			i++
		case c == l.Quote:
			l.Quote = 0
			return i + 1
		}
	}
	return len(line)
}

func (l *Lexer) plainEnd(line string, start int) int {
	end := start + 1
	for i := end; i < len(line); i++ {
		switch c := line[i]; {
		case c == ':' && spaceFollows(line, i), c == '#' && isSpace(line[i-1]), l.Depth > 0 && strings.IndexByte(",[]{}", c) >= 0:
			return end
		case !isSpace(c):
			end = i + 1
		}
	}
	return end
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func spaceFollows(line string, i int) bool { return i+1 == len(line) || isSpace(line[i+1]) }

// CommentAt returns the offset of the comment of a line read by itself, or -1.
func CommentAt(line string) int {
	for token := range new(Lexer).Tokens(line) {
		if token.Kind == Comment {
			return token.Start
		}
	}
	return -1
}
