package check

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// part is a document inside a manifest, with the way back to the outer text.
type part struct {
	// node is the outer file's value that holds the document.
	node *profile.Node
	kind profile.Kind
	// release is the chart values around a gpu.customConfig, and nil in a ConfigMap.
	release *release
	// key is what the manifest calls the document, and name what its findings do.
	key, name string
	text      string
	// base is the outer offset of the text's start.
	base int
	// offsets give each byte's distance from base, for text that the outer file
	// spells with escapes or folds. Without them the text is a slice of that file.
	offsets []int
	// quote opens such text, and margin is a block's indentation.
	quote  byte
	margin int
}

// newPart takes the document out of a value. Text after | keeps its indentation,
// which YAML allows, so that columns and fixes hold in the outer file as they are.
func newPart(n *profile.Node) *part {
	text, span := n.Document().Text, n.Span()
	start, end := span.Start.Offset, span.End.Offset
	switch {
	case n.Flow:
		return &part{text: text[start:end], base: start}
	case n.Type == profile.Block || n.Type == profile.List:
		start = textline.Start(text, start)
	case text[start] == '|':
		start = textline.Next(text, start)
	default:
		return escapedPart(text[start:end], n.Value, start)
	}
	body := []byte(text[start:max(start, textline.Next(text, end))])
	p := &part{base: start, margin: -1}
	for offset, line := range textline.All(string(body)) {
		content := strings.TrimLeft(line, " ")
		if p.margin < 0 && content != "" {
			p.margin = len(line) - len(content)
		}
		// A document marker or a directive counts only at the start of a line.
		switch blanks := strings.Repeat(" ", max(p.margin, 0)); {
		case len(line)-len(content) != p.margin:
		case isMarker(content):
			copy(body[offset:], content[:3]+blanks)
		case strings.HasPrefix(content, "%YAML"):
			copy(body[offset:], content+blanks)
		}
	}
	p.text = string(body)
	return p
}

// hexDigits is how many digits follow the letter of an escape.
var hexDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// escapedPart lines up a scalar's value with the way it is written.
func escapedPart(written, value string, base int) *part {
	p := &part{text: value, base: base, quote: written[0], offsets: make([]int, len(value)+1)}
	at := 0
	switch p.quote {
	case '"', '\'':
		at = 1
	case '>':
		at = textline.Next(written, 0)
	}
	const blanks = " \t\r\n"
	skipBlanks := func(from int) int { return len(written) - len(strings.TrimLeft(written[from:], blanks)) }
	escaped := func(letters string) bool {
		return p.quote == '"' && at+1 < len(written) && written[at] == '\\' && (letters == "" || strings.IndexByte(letters, written[at+1]) >= 0)
	}
	for i, r := range value {
		blank := strings.ContainsRune(blanks, r)
		if !blank {
			at = skipBlanks(at)
		}
		for escaped("\r\n") {
			at = skipBlanks(at + 1)
		}
		for j := range min(utf8.RuneLen(r), len(value)-i) {
			p.offsets[i+j] = at
		}
		switch {
		case at == len(written):
		case escaped("") && (!blank || escaped(" \tntrxuU")):
			at += 2 + hexDigits[written[at+1]]
		case written[at] == '\r' || written[at] == '\n':
			at = skipBlanks(at)
		case blank && strings.IndexByte(blanks, written[at]) < 0:
			// The fold that was just passed stands for this too.
		case r == '\'' && p.quote == '\'':
			at += 2
		default:
			at += utf8.RuneLen(r)
		}
		at = min(at, len(written))
	}
	p.offsets[len(value)] = at
	return p
}

func (p *part) source() profile.Source { return profile.Source{Name: p.name, Data: []byte(p.text)} }

func (p *part) outer(offset int) int {
	if p.offsets != nil {
		offset = p.offsets[min(offset, len(p.offsets)-1)]
	}
	return p.base + offset
}

// span returns a span with the outer file's offsets, and no lines.
func (p *part) span(inner finding.Span) finding.Span {
	return finding.Span{Start: finding.Position{Offset: p.outer(inner.Start.Offset)}, End: finding.Position{Offset: p.outer(inner.End.Offset)}}
}

// translate returns a finding at the outer file's offsets, less its notes and fix.
func (p *part) translate(f finding.Finding) finding.Finding {
	f.Span, f.Related, f.Fix = p.span(f.Span), nil, nil
	if p.quote == '>' && f.Rule == ruleid.Syntax {
		f.Message = "the > above this text folds its lines into one, which is then not valid YAML; write | in its place"
	}
	return f
}

// edits returns edits of the document as edits of the outer file, or nil if they cannot be.
// Those that reindent are checked for staying inside their block.
func (p *part) edits(inner []finding.Edit, reindents bool) (outer []finding.Edit) {
	if p.offsets != nil && p.quote != '"' {
		return nil
	}
	if reindents && p.margin > 0 {
		text, _ := finding.Apply(p.text, inner)
		for _, line := range textline.All(text) {
			if content := strings.TrimLeft(line, " "); content != "" && !isMarker(line) && len(line)-len(content) < p.margin {
				return nil
			}
		}
	}
	for _, edit := range inner {
		if p.offsets != nil {
			escaped := strconv.Quote(edit.Text)
			edit.Text = escaped[1 : len(escaped)-1]
		}
		outer = append(outer, finding.Edit{Start: p.outer(edit.Start), End: p.outer(edit.End), Text: edit.Text})
	}
	return outer
}
