package check

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

var pastedCharacter = Rule{
	ID: "pasted-character", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Keys and values hold no curly quotes, non-breaking spaces or invisible characters. Web pages and word processors put them in, " +
		"and YAML takes them for letters. All of a file's curly quotes make one finding. " +
		"Where the characters change which keys are read, as in indentation, it is the file's only finding until they are replaced.",
	Example: Example{Profile: head + `
device_defaults:
  name: “NVIDIA A100-SXM4-40GB”
`},
	check: func(p *pass) {
		for _, doc := range p.Documents {
			if doc.Root == nil || ascii(doc.Text) {
				continue
			}
			if p.checkPastedLayout(doc); p.unreadable[doc.Name] == nil {
				p.checkPastedQuotes(doc)
			}
		}
		for _, n := range p.nodes {
			if (!ascii(n.Name) || !ascii(n.Value)) && p.unreadable[n.Document().Name] == nil && p.causes[n] == nil {
				p.checkPastedKey(n)
				p.checkPastedValue(n)
			}
		}
	},
}

const (
	openingQuotes = "“„‘"
	closingQuotes = "”“’"
)

func ascii(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// invisible leaves out the two joiners, which emoji and some scripts need.
func invisible(r rune) bool { return strings.ContainsRune("\u00AD\u200B\u200E\u200F\u2060\uFEFF", r) }

func oddSpace(r rune) bool { return r >= utf8.RuneSelf && (unicode.Is(unicode.Zs, r) || invisible(r)) }

// plain returns what was typed before a page or an editor made r of it.
func plain(r rune) string {
	switch {
	case invisible(r):
		return ""
	case oddSpace(r):
		return " "
	case r == '–' || r == '—':
		return "-"
	}
	return `"`
}

func describeRune(r rune) string {
	switch plain(r) {
	case "":
		return fmt.Sprintf("an invisible character (%U)", r)
	case " ":
		return fmt.Sprintf("a non-breaking or other special space (%U)", r)
	case "-":
		return fmt.Sprintf("a long dash (%U)", r)
	}
	return fmt.Sprintf("a curly quote (%c)", r)
}

// bareRune is a character that is outside straight quotes and comments.
type bareRune struct {
	offset int
	r      rune
	// before is the last character that is no kind of space, or 0 if there is none.
	before rune
}

// opensValue reports whether the character is where a key or a value may start.
func (b bareRune) opensValue() bool { return b.before == 0 || strings.ContainsRune(":-[{,", b.before) }

// bareRunes returns those of a line, which is read as if its special spaces were ordinary ones.
func bareRunes(line string) (all []bareRune) {
	typed := []byte(line)
	for offset, r := range line {
		if oddSpace(r) {
			copy(typed[offset:], strings.Repeat(" ", utf8.RuneLen(r)))
		}
	}
	hidden := make([]bool, len(line))
	for token := range new(lexer.Lexer).Tokens(string(typed)) {
		for i := token.Start; i < token.End; i++ {
			hidden[i] = token.Kind == lexer.Quoted || token.Kind == lexer.Comment
		}
	}
	var before rune
	for offset, r := range line {
		if !hidden[offset] {
			all = append(all, bareRune{offset, r, before})
		}
		if typed[offset] != ' ' && r != '\t' {
			before = r
		}
	}
	return all
}

// pastedEdits returns the edits that undo a paste outside quotes and comments,
// and the first of them that changes the document's structure, or -1.
func pastedEdits(text string) (edits []finding.Edit, structural int) {
	structural = -1
	for start, line := range textline.All(text) {
		if ascii(line) {
			continue
		}
		var closer rune
		for _, b := range bareRunes(line) {
			layout := false
			switch {
			case oddSpace(b.r):
				layout = b.before == 0 || b.opensValue() && rune(line[b.offset-1]) == b.before && closer == 0
			case (b.r == '–' || b.r == '—') && b.before == 0:
				layout = true
			case closer != 0 && (b.r == closer || b.r == '“'):
				closer = 0
			case closer == 0 && b.opensValue() && strings.ContainsRune(openingQuotes+"”", b.r):
				if closer = '”'; b.r == '‘' {
					closer = '’'
				}
			default:
				continue
			}
			if layout && structural < 0 {
				structural = len(edits)
			}
			edits = append(edits, finding.Edit{Start: start + b.offset, End: start + b.offset + utf8.RuneLen(b.r), Text: plain(b.r)})
		}
	}
	return edits, structural
}

const undoPaste = "Replace the pasted characters with plain ones"

func (p *pass) checkPastedLayout(doc *profile.Document) {
	edits, structural := pastedEdits(doc.Text)
	if structural < 0 {
		return
	}
	first := edits[structural]
	r, _ := utf8.DecodeRuneInString(doc.Text[first.Start:])
	f := p.add(doc.Span(first.Start, first.End), p.rule.Severity,
		"%s stands here, which YAML takes for a letter, so the keys around it are misread; type it again", describeRune(r))
	if len(edits) > 1 {
		f.Message += fmt.Sprintf(", and the file's %d other pasted characters too", len(edits)-1)
	}
	splice(f, doc.Root, undoPaste, edits...)
	markSafe(f)
	if !p.silenced(f) {
		p.unreadable[doc.Name] = f
		p.markInvalid(doc.Root)
	}
}

// unpasted returns text without what pasting added, and the first such character or 0.
func unpasted(text string, quoted bool) (clean string, culprit rune) {
	clean = strings.Map(func(r rune) rune {
		if !oddSpace(r) {
			return r
		}
		if culprit = cmp.Or(culprit, r); invisible(r) {
			return -1
		}
		return ' '
	}, text)
	clean = strings.TrimSpace(clean)
	first, size := utf8.DecodeRuneInString(clean)
	last, _ := utf8.DecodeLastRuneInString(clean[size:])
	if strings.ContainsRune(openingQuotes+"”", first) && (!quoted || strings.ContainsRune(closingQuotes, last)) {
		return strings.Trim(clean, openingQuotes+`”’"'`), first
	}
	if culprit != 0 && !quoted {
		clean = strings.Trim(clean, `"'`)
	}
	return clean, culprit
}

func (p *pass) checkPastedKey(n *profile.Node) {
	name, culprit := unpasted(n.Name, false)
	if culprit == 0 || n.Key != nil || n.Parent.Key.Type != profile.Block {
		return
	}
	f := p.reportCause(n, n.KeySpan(), "%s is part of this key, so it is not read as %s; type it again",
		describeRune(culprit), wording.Quote(name))
	if key := n.Parent.Key.Get(name); key != nil && key.Parent == n.Parent.Key && n.Parent.Get(key.Name) == nil {
		splice(f, n, "Rename to "+key.Name, newKey(n, key.Name))
		markSafe(f)
		p.mistakenKeys = append(p.mistakenKeys, mistakenKey{n, keypath.Join(n.Parent.Path(), key.Name), f})
	}
}

func (p *pass) checkPastedValue(n *profile.Node) {
	text, culprit := unpasted(n.Value, n.Quoted)
	if culprit == 0 || n.Key == nil {
		return
	}
	f := p.reportCause(n, n.Mark(), "%s is taken as part of the value, %s; type it again", describeRune(culprit), wording.Quote(n.Value))
	if n.Key.Type == profile.String {
		rewrite(f, n, quoted(text))
	} else if scalar := retyped(n.Key, strings.ReplaceAll(text, " ", "")); scalar != "" {
		rewrite(f, n, scalar)
	}
	markSafe(f)
}
