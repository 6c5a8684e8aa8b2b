package check

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
)

var unknownWord = Rule{
	ID: "unknown-word", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A key with a vocabulary has one of its words. " +
		"Most are matched exactly, letter case included, and any other word is quietly taken for a default.",
	Example: Example{Profile: head + `
device_defaults:
  architecture: "ga100"
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Words == nil || n.Key.Words.Has(n.Text()) || !p.valid(n) || p.full() {
				continue
			}
			words := n.Key.Words
			word, safe := meantWord(n)
			advice := "write one of " + strings.Join(words.Words, ", ")
			if word != "" {
				advice = "did you mean " + wording.Quote(word) + "?"
			}
			f := p.report(n, "%s is not a word that %s knows, so %s; %s",
				wording.Quote(n.Value), cmp.Or(n.Key.Name, n.Parent.Name), words.Otherwise, advice)
			if word != "" {
				rewrite(f, n, quoted(word))
				markSafeIf(f, safe)
				p.dropFixIfRefused(f, n.Path())
			}
		}
	},
}

// meantWord returns the word of n's vocabulary that n stands for, or "". It is safe if no other is plausible.
func meantWord(n *profile.Node) (word string, safe bool) {
	words := slices.Concat(n.Key.Words.Words, n.Key.Words.Synonyms)
	text := strings.ToLower(strings.TrimSpace(n.Text()))
	_, enum, _ := strings.Cut(text, "_instance_profile_")
	alternatives := []string{text, "p" + text, enum, string(architectureOf(text))}
	switch text {
	case "true", "on", "yes", "1":
		alternatives = append(alternatives, string(profile.Enabled))
	case "false", "off", "no", "0":
		alternatives = append(alternatives, string(profile.Disabled))
	case "compute", "graphics", "mps":
		alternatives = append(alternatives, text[:1])
	}
	for _, word := range words {
		if slices.Contains(alternatives, strings.ToLower(word)) {
			return word, true
		}
	}
	// Among short words, a near one is just another word.
	const shortest = 4
	if len(text) < shortest {
		return "", false
	}
	// Synonyms that differ only in their underscores are one word.
	alike := func(a, b string) bool { return strings.ReplaceAll(a, "_", "") == strings.ReplaceAll(b, "_", "") }
	if closest := slices.CompactFunc(suggest.Misspelled(text, words), alike); len(closest) == 1 {
		return closest[0], !unicode.IsDigit(rune(closest[0][0])) || closest[0][0] == text[0]
	}
	word = suggest.Nearest(text, words)
	if word == "" || negates(text, word) || negates(word, text) || word[0] != text[0] && unicode.IsDigit(rune(word[0])) {
		return "", false
	}
	// Of two that are as near, neither is clearly meant.
	if slices.Reverse(words); !alike(suggest.Nearest(text, words), word) {
		return "", false
	}
	return word, false
}

// negates reports whether any part of a word, such as uncorrectable in ecc_uncorrectable, negates the same part of another.
func negates(word, other string) bool {
	_, rest, _ := strings.Cut(word, "_")
	_, otherRest, _ := strings.Cut(other, "_")
	return suggest.Negates(word, other) || suggest.Negates(rest, otherRest)
}

// fixWord corrects a word that refuses the load.
func fixWord(_ *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil && n.Key != nil && n.Key.Words != nil && !n.Key.Words.Has(n.Text()) {
		if word, safe := meantWord(n); word != "" {
			rewrite(f, n, quoted(word))
			markSafeIf(f, safe)
		}
	}
}

var unquotedText = Rule{
	ID: "unquoted-text", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Text that looks like a number or a boolean is in quotes. Otherwise it is read as one and turned back into text: " +
		"`550.120` becomes `550.12`, `0123` becomes `83` and `on` becomes `true`. Where nothing is lost, this is a hint.",
	Example: Example{Profile: `version: "1.0"
system:
  driver_version: 550.120
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if !inForce(n) || n.Key.Type != profile.String || n.Type == profile.String || !p.valid(n) || p.full() {
				continue
			}
			var f *finding.Finding
			if n.Text() == n.Value {
				f = p.reportAs(n, finding.Hint, "%s is read as a %s and happens to come back the same; put it in quotes", n.Value, n.Type)
				f.Mokka = finding.Accepts
			} else {
				f = p.report(n, "%s is read as a %s and becomes %s; put it in quotes", n.Value, n.Type, wording.Quote(n.Text()))
			}
			if n.Key.Limit == 0 || len(n.Value) <= n.Key.Limit {
				rewrite(f, n, quoted(n.Value))
				markSafe(f)
			}
		}
	},
}

var octalNumber = Rule{
	ID: "octal-number", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A decimal number has no leading zero, which makes it octal.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, minor_number: 010}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Type != profile.Integer || n.Key == nil || len(n.Value) < 3 || n.Value[0] != '0' {
				continue
			}
			if decimal, err := strconv.ParseFloat(n.Value, 64); err == nil && decimal != number(n) && n.Key.Unit != pciIDUnit {
				f := p.report(n, "%s is read as octal, which is %s; drop the leading zero", n.Value, n.Text())
				if decimal <= n.Key.Max {
					rewrite(f, n, digits(decimal))
					markSafe(f)
					p.dropFixIfRefused(f, n.Path())
				}
			}
		}
	},
}

var outOfRange = Rule{
	ID: "out-of-range", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A number is within the range that the key reference gives. Mokka checks next to none of them.",
	Example: Example{Profile: head + `
device_defaults:
  failure: {mode: "lost", probability: 50}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			key := n.Key
			if key == nil || key.Type != profile.Integer && key.Type != profile.Number || math.IsInf(key.Min, 0) && math.IsInf(key.Max, 0) {
				continue
			}
			value, ok := n.Float()
			switch name := cmp.Or(key.Name, "an entry of "+n.Parent.Name); {
			case !ok || value >= key.Min && value <= key.Max || p.inLaterRange(n):
			case key.Max == 1 && value > 1 && value <= 100:
				p.report(n, "%s is %s, but is a share from 0 to 1; for %[2]s%%, write %s", name, n.Text(), digits(value/100))
			case value > key.Max:
				p.report(n, "%s is %s, but can be at most %s; lower it", name, amount(n), inUnit(key.Max, key.Unit))
			default:
				p.report(n, "%s is %s, but must be at least %s; raise it", name, amount(n), inUnit(key.Min, key.Unit))
			}
		}
	},
}
