package assist

import (
	"slices"
	"strings"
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
type scanner struct{ stack []*frame }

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
	word = len(line) - len(strings.TrimLeft(line, " \t"))
	if !s.inBrackets() && !strings.HasPrefix(line[word:], "#") {
		for strings.HasPrefix(line[word:], "- ") {
			s.enter(word, true)
			word = len(line) - len(strings.TrimLeft(line[word+1:], " "))
		}
		if !strings.HasPrefix(line[word:], "{") && !strings.HasPrefix(line[word:], "[") {
			s.enter(word, false)
		}
	}
	for i := word; i < len(line); i++ {
		switch c := line[i]; {
		case c == '#' && (i == 0 || line[i-1] == ' '):
			return -1
		case i == word && (c == '"' || c == '\''):
			closing := strings.IndexByte(line[i+1:], c)
			if closing < 0 {
				return word
			}
			i += closing + 1
		case s.punctuate(line, word, i):
			word = i + 1
		}
	}
	return word
}

// punctuate acts on line[i] and reports whether it parts two words.
func (s *scanner) punctuate(line string, word, i int) bool {
	switch c, top := line[i], s.top(); {
	case c == ' ':
		return i == word || line[word] == '&'
	case c == '{' || c == '[':
		s.stack = append(s.stack, &frame{indent: -1, list: c == '['})
	case c == ':' && top != nil && top.key == "" && (i+1 == len(line) || line[i+1] == ' '):
		top.key = strings.Trim(line[word:i], `"' `)
		top.keys = append(top.keys, top.key)
	case !s.inBrackets():
		return false
	case c == ',':
		top.key = ""
	case c == '}' || c == ']':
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
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if strings.TrimSpace(line) != "" {
				s.scan(line)
			}
		}
	}
	first := min(len(text)-len(strings.TrimPrefix(text, "\uFEFF")), offset)
	start := max(strings.LastIndexAny(text[:offset], "\r\n")+1, first)
	scanLines(text[first:start])
	word := s.scan(text[start:offset])
	if word < 0 || s.top() == nil {
		return cursor{}, false
	}
	c := cursor{from: start + word}
	for _, f := range s.stack {
		c.parents = append(c.parents, *f)
	}
	block := s.top()
	if end := strings.IndexAny(text[offset:], "\r\n"); end >= 0 && !s.inBrackets() {
		scanLines(text[offset+end:])
	}
	c.siblings = slices.Clone(block.keys)
	return c, true
}
