package assist

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Half-typed YAML seldom parses, so the cursor's place is worked out from
// indentation and brackets alone.

// frame is a block or list that the scan is inside.
type frame struct {
	// indent is the column of its keys or dashes, or -1 inside brackets.
	indent int
	list   bool
	// key is the key whose value is being read, if any; keys are all so far.
	key  string
	keys []string
}

// scanner follows the nesting of a document.
type scanner struct {
	lexer lexer.Lexer
	stack []*frame
}

func (s *scanner) top() *frame {
	if len(s.stack) == 0 {
		return nil
	}
	return s.stack[len(s.stack)-1]
}

func (s *scanner) inBrackets() bool { return s.top() != nil && s.top().indent < 0 }

// enter moves to the block or list that has a key or dash at this column.
func (s *scanner) enter(column int, list bool) {
	// A list may stand at its own key's column, so a key there ends it.
	for top := s.top(); top != nil && (top.indent > column || top.indent == column && top.list && !list); top = s.top() {
		s.stack = s.stack[:len(s.stack)-1]
	}
	if top := s.top(); top == nil || top.indent < column || top.list != list {
		s.stack = append(s.stack, &frame{indent: column, list: list})
	}
	s.top().key = ""
}

// scan reads a line, or the part of it before the cursor. It returns where the
// unfinished word at its end starts, or -1 if it ends in a comment.
func (s *scanner) scan(line string) (word int) {
	// A quote that is left open is taken to end with its line.
	s.lexer.Quote = 0
	word = len(line)
	// entered is set once the line's block is known.
	entered := s.inBrackets()
	for token := range s.lexer.Tokens(line) {
		switch {
		case token.Kind == lexer.Comment:
			return -1
		case token.Kind == lexer.Dash && token.End < len(line):
			s.enter(token.Start, true)
			continue
		case !entered && token.Kind != lexer.Open:
			s.enter(token.Start, false)
		}
		entered = true
		switch {
		case s.punctuate(token, line, line[min(word, token.Start):token.Start]):
			word = len(line)
		case token.Kind != lexer.Property || token.End == len(line):
			word = min(word, token.Start)
		}
	}
	if !entered {
		s.enter(len(line), false)
	}
	return word
}

// punctuate acts on a token that follows a word, and reports whether it ends that word.
func (s *scanner) punctuate(token lexer.Token, line, word string) bool {
	switch top := s.top(); {
	case token.Kind == lexer.Open:
		s.stack = append(s.stack, &frame{indent: -1, list: token.Text(line) == "["})
	case token.Kind == lexer.Colon && top != nil && top.key == "":
		top.key = strings.Trim(word, `"' `)
		top.keys = append(top.keys, top.key)
	case token.Kind == lexer.Comma && s.inBrackets():
		top.key = ""
	case token.Kind == lexer.Close && s.inBrackets():
		s.stack = s.stack[:len(s.stack)-1]
	default:
		return false
	}
	return true
}

// cursor is a place in a document.
type cursor struct {
	// parents are the blocks and lists around it, outermost first.
	parents []frame
	// from is the offset of the word that it is in.
	from int
	// siblings are the keys of its block, on other lines too.
	siblings []string
}

// locate returns the place at a byte offset, or false inside a comment.
func locate(text string, offset int) (cursor, bool) {
	var s scanner
	scanLines := func(text string) {
		for _, line := range textline.All(text) {
			if strings.TrimSpace(line) != "" {
				s.scan(line)
			}
		}
	}
	start := textline.Start(text, offset)
	scanLines(text[:start])
	word := s.scan(text[start:offset])
	if word < 0 || s.top() == nil {
		return cursor{}, false
	}
	c := cursor{from: start + word}
	for _, f := range s.stack {
		c.parents = append(c.parents, *f)
	}
	block := s.top()
	if !s.inBrackets() {
		scanLines(text[textline.End(text, offset):])
	}
	c.siblings = slices.Clone(block.keys)
	return c, true
}
