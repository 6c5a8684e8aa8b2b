package check

import (
	"iter"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// The functions here read text line by line, for what the node tree leaves out:
// comments, and characters that decide how the text is parsed.

// lines yields each line of text, without its line break, and its offset.
// A CRLF gives an empty line too, between its two bytes.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := len(text) - len(strings.TrimPrefix(text, "\uFEFF"))
		for offset < len(text) {
			end := textline.End(text, offset)
			if !yield(offset, text[offset:end]) {
				return
			}
			offset = end + 1
		}
	}
}

// startOfLine returns the offset of the line that holds offset, past any byte order mark.
func startOfLine(text string, offset int) int {
	start := strings.LastIndexAny(text[:offset], "\r\n") + 1
	return offset - len(strings.TrimPrefix(text[start:offset], "\uFEFF"))
}

// bareRune is a character that is not inside straight quotes.
type bareRune struct {
	offset int
	r      rune
	// before is the last character that is no kind of space, or 0 if there is none.
	before rune
}

// opensValue reports whether the character is where a key or a value may start.
func (b bareRune) opensValue() bool { return b.before == 0 || strings.ContainsRune(":-[{,", b.before) }

// bareRunes yields a line's characters that are outside quotes, up to and
// including the # that starts its comment.
func bareRunes(line string) iter.Seq[bareRune] {
	return func(yield func(bareRune) bool) {
		var before, quote rune
		spaced, escaped := true, false
		for offset, r := range line {
			b := bareRune{offset, r, before}
			switch {
			case escaped:
				escaped = false
			case quote != 0:
				if escaped = quote == '"' && r == '\\'; r == quote {
					quote = 0
				}
			case r == '"' && b.opensValue(), r == '\'' && (b.opensValue() || before == '\''):
				quote = r
			case !yield(b), r == '#' && spaced:
				return
			}
			if spaced = r == ' ' || r == '\t' || oddSpace(r); !spaced {
				before = r
			}
		}
	}
}

// commentAt returns the offset of a line's comment, or -1.
func commentAt(line string) int {
	for b := range bareRunes(line) {
		if b.r == '#' && (b.offset == 0 || line[b.offset-1] == ' ' || line[b.offset-1] == '\t') {
			return b.offset
		}
	}
	return -1
}
