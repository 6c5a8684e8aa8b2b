// Package textline finds the lines in text that may end them with LF, CRLF or CR.
package textline

import (
	"iter"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// End returns the offset of the line break after offset, or the text's end.
func End(text string, offset int) int {
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

// Next returns the offset of the line after the one that holds offset.
func Next(text string, offset int) int {
	end := End(text, offset)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

// Start returns the offset of the line that holds offset, past any byte order mark.
func Start(text string, offset int) int {
	return max(strings.LastIndexAny(text[:offset], "\r\n")+1, min(offset, bom.Len(text)))
}

// All yields the offset and the content of each line, without its line break
// and without any byte order mark. Text that ends in a line break has an empty last line.
func All(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := bom.Len(text); ; start = Next(text, start) {
			if end := End(text, start); !yield(start, text[start:end]) || end == len(text) {
				return
			}
		}
	}
}
