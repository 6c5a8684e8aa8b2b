// Package textline finds the ends of lines in text that may end them with LF, CRLF or CR.
package textline

import "strings"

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
