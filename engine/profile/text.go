package profile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Encoding is how a file stores its text.
type Encoding uint8

// The encodings that YAML allows.
const (
	UTF8 Encoding = iota
	UTF16LE
	UTF16BE
)

// ReadText returns a file's content as UTF-8, with its byte order mark and
// line endings kept, so that [Encoding.Bytes] gives the file back. UTF-16 is
// known by its byte order mark; anything else is returned as it is.
func ReadText(data []byte) (string, Encoding, error) {
	var encoding Encoding
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		encoding = UTF16LE
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		encoding = UTF16BE
	default:
		return string(data), UTF8, nil
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = encoding.order().Uint16(data[2*i:])
	}
	text := string(utf16.Decode(units))
	if !bytes.Equal(encoding.Bytes(text), data) {
		return text, encoding, errors.New("the file is UTF-16, but cut off or damaged")
	}
	return text, encoding, nil
}

// Bytes returns text as a file of this encoding stores it.
func (e Encoding) Bytes(text string) []byte {
	if e == UTF8 {
		return []byte(text)
	}
	units := utf16.Encode([]rune(text))
	data := make([]byte, 2*len(units))
	for i, unit := range units {
		e.order().PutUint16(data[2*i:], unit)
	}
	return data
}

func (e Encoding) order() binary.ByteOrder {
	if e == UTF16BE {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// runeBlock is how many bytes apart lineIndex counts code points, so that a
// column costs little even when the whole document is one line of JSON.
const runeBlock = 256

// lineIndex turns byte offsets into lines and columns.
type lineIndex struct {
	text   string
	starts []int // the offset of each line
	runes  []int // the code points before each block of runeBlock bytes
}

func newLineIndex(text string) lineIndex {
	index := lineIndex{text: text, starts: []int{bom.Len(text)}}
	runes := 0
	for i := range len(text) {
		if i%runeBlock == 0 {
			index.runes = append(index.runes, runes)
		}
		c := text[i]
		if utf8.RuneStart(c) {
			runes++
		}
		if c == '\n' || c == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			index.starts = append(index.starts, i+1)
		}
	}
	index.runes = append(index.runes, runes)
	return index
}

// Locator returns [Document.Span] for a text that is not parsed as one document.
func Locator(name, text string) func(start, end int) finding.Span {
	return (&Document{Name: name, Text: text, lines: newLineIndex(text)}).Span
}

func (x lineIndex) position(offset int) finding.Position {
	offset = min(max(offset, x.starts[0]), len(x.text))
	line, _ := slices.BinarySearch(x.starts, offset+1)
	return finding.Position{Line: line, Column: x.runesBefore(offset) - x.runesBefore(x.starts[line-1]) + 1, Offset: offset}
}

func (x lineIndex) runesBefore(offset int) int {
	block := offset / runeBlock
	count := x.runes[block]
	if block+1 < len(x.runes) && x.runes[block+1]-count == runeBlock {
		return count + offset%runeBlock // all ASCII
	}
	for i := offset - offset%runeBlock; i < offset; i++ {
		if utf8.RuneStart(x.text[i]) {
			count++
		}
	}
	return count
}

// skipTrivia returns the offset of the next byte that is neither white space
// nor part of a comment.
func skipTrivia(text string, offset int) int {
	for offset < len(text) {
		switch text[offset] {
		case ' ', '\t', '\r', '\n':
			offset++
		case '#':
			offset = textline.End(text, offset)
		default:
			return offset
		}
	}
	return offset
}
