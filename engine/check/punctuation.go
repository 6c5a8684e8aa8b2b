package check

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// The mistakes here are slips of punctuation that leave the text valid YAML.

var splitNumber = Rule{
	ID: "split-number", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A number has no commas, between its thousands or before its fraction. Inside braces or brackets, the first comma ends it.",
	Example: Example{Profile: head + `
device_defaults:
  power: {enforced_limit_mw: 70,000}
`},
	check: func(p *pass) {
		for _, collection := range p.nodes {
			if !collection.Flow || collection.Borrowed() {
				continue
			}
			for i, n := range collection.Children {
				if rest := digitsAfter(n); rest != "" && !p.invalid[n] && !p.full() {
					p.reportSplitNumber(n, rest, collection.Children[i+1:])
				}
			}
		}
	},
}

// digitsAfter returns the rest of a number that a comma has cut short, such as ",000", or "".
func digitsAfter(n *profile.Node) string {
	if n.Key == nil || n.Type != profile.Integer && n.Type != profile.Number || n.Borrowed() {
		return ""
	}
	after := n.Document().Text[n.Span().End.Offset:]
	if n.Parent.Type == profile.List {
		// In a list, only a figure that is too small to stand alone gives the mistake away.
		const group = len(",000")
		digits := len(after) - len(strings.TrimLeft(after[min(1, len(after)):], "0123456789"))
		if n.Key.Unit != "MHz" || len(n.Value) > 1 || digits != group || after[0] != ',' {
			return ""
		}
		return after[:group]
	}
	rest := after[:len(after)-len(strings.TrimLeft(after, "0123456789,"))]
	if strings.HasPrefix(after[len(rest):], ":") {
		rest = rest[:max(strings.LastIndexByte(rest, ','), 0)] // the last digits are the next key
	}
	return strings.TrimRight(rest, ",")
}

func (p *pass) reportSplitNumber(n *profile.Node, rest string, following []*profile.Node) {
	start, text := n.Span().Start.Offset, n.Value+rest
	span := n.Document().Span(start, n.Span().End.Offset+len(rest))
	f := p.reportCause(n, span, "%s is read as %s, because a comma ends a value here; write it without commas", wording.Quote(text), n.Value)
	if whole := ungrouped(text); groupedDigits().MatchString(text) && !strings.Contains(text, ".") {
		splice(f, n, "Write "+whole, finding.Edit{Start: start, End: span.End.Offset, Text: whole})
		markSafe(f)
	}
	for _, piece := range following[:min(strings.Count(rest, ","), len(following))] {
		p.markInvalid(piece)
		p.causes[piece] = p.causes[n]
	}
}

var unpairedQuote = Rule{
	ID: "unpaired-quote", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Text that ends in a quote starts with one too. Otherwise the quote is part of the text.",
	Example: Example{Profile: head + `
device_defaults:
  name: NVIDIA A100-SXM4-40GB"
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Type != profile.String || n.Quoted || n.Value == "" || p.invalid[n] || p.full() {
				continue
			}
			text, last := n.Value[:len(n.Value)-1], n.Value[len(n.Value)-1:]
			if last != `"` && last != "'" || strings.Contains(text, last) {
				continue
			}
			f := p.reportCause(n, n.Mark(), "the quote after %s is taken as part of the text; add the opening quote", wording.Quote(text))
			rewrite(f, n, quoted(text))
			// After an s, it may be an apostrophe.
			markSafeIf(f, !strings.HasSuffix(n.Value, "s'"))
		}
	},
}

// gapCharacters are what may stand between a key and its value in place of a colon and a space.
const gapCharacters = " :=;"

// splitPair reads text as a key of block and a value with no proper colon between.
// It returns a nil key if the text is no such pair.
func splitPair(text string, block *profile.Key) (key *profile.Key, value string) {
	end := strings.IndexAny(text, gapCharacters)
	if end <= 0 || block.Type != profile.Block {
		return nil, ""
	}
	key, value = block.Get(text[:end]), strings.TrimLeft(text[end:], gapCharacters)
	if key == nil || key.Name != text[:end] || value == "" {
		return nil, ""
	}
	return key, value
}

// addColon gives a finding the fix that separates a pair, which is written as text at start.
func addColon(f *finding.Finding, n *profile.Node, start int, text string, key *profile.Key, value string) {
	title := "Add the colon"
	if text[len(key.Name)] == ':' {
		title = "Add the space"
	}
	if strings.HasPrefix(n.Document().Text[start:], text) {
		splice(f, n, title, finding.Edit{Start: start + len(key.Name), End: start + len(text) - len(value), Text: ": "})
		markSafe(f)
	}
}

// reportJoinedPair reports an unknown key that has taken in its value, as in {index 0}.
func (p *pass) reportJoinedPair(n *profile.Node) bool {
	key, value := splitPair(n.Name, n.Parent.Key)
	if key == nil || (n.Type != profile.Null || !n.Parent.Flow) && value[0] != '{' && value[0] != '[' {
		return false
	}
	f := p.reportKey(n, "%s is read as one key; put a colon and a space after %s", wording.Quote(n.Name), key.Name)
	p.noteMistakenKey(n, sibling(n, key), f)
	if n.Parent.Get(key.Name) == nil {
		addColon(f, n, n.KeySpan().Start.Offset, n.Name, key, value)
	}
	return true
}

// fixLoneMember fixes the only line of a block or list, which is read as text if it has lost its colon or the space after its dash.
func fixLoneMember(f *finding.Finding, n *profile.Node) bool {
	start := n.Span().Start
	if n.Quoted || n.Type != profile.String || n.Parent == nil || n.Parent.Type != profile.List && start.Line == n.KeySpan().Start.Line {
		return false
	}
	if key, value := splitPair(n.Value, n.Key); key != nil {
		addColon(f, n, start.Offset, n.Value, key, value)
	} else if n.Key.Type == profile.List && strings.HasPrefix(n.Value, "-") {
		splice(f, n, "Add the space", finding.Edit{Start: start.Offset + 1, End: start.Offset + 1, Text: " "})
		markSafeIf(f, start.Line == n.Span().End.Line)
	}
	return f.Fix != nil
}
