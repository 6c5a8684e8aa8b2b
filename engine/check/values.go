package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var unknownWord = Rule{
	ID: "unknown-word", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A key with a vocabulary has one of its words. Most are matched exactly, letter case included, and any other word is quietly taken for a default.",
	Example: Example{Profile: head + `
device_defaults:
  architecture: "ga100"
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Words == nil || n.Key.Words.Has(n.Text()) || !p.sound(n) || p.full() {
				continue
			}
			words, word := n.Key.Words, meantWord(n)
			advice := "write one of " + strings.Join(words.Words, ", ")
			if word != "" {
				advice = "did you mean " + wording.Quote(word) + "?"
			}
			f := p.report(n, "%s is not a word that %s knows, so %s; %s", wording.Quote(n.Value), cmp.Or(n.Key.Name, n.Parent.Name), words.Otherwise, advice)
			if word != "" {
				rewrite(f, n, quoted(word))
				p.vet(f, n.Path())
			}
		}
	},
}

// meantWord returns the word of n's vocabulary that n clearly stands for, or "".
func meantWord(n *profile.Node) string {
	words := slices.Concat(n.Key.Words.Words, n.Key.Words.Synonyms)
	text := strings.ToLower(strings.TrimSpace(n.Text()))
	alternatives := []string{text, "p" + text, strings.TrimPrefix(text, "nvml_gpu_instance_profile_"), string(architectureOf(text))}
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
			return word
		}
	}
	// Among short or numbered words a near one is just another word, "un" turns
	// a meaning round, and of two that are as near neither is clearly meant.
	const shortest = 4
	word := suggest.Nearest(text, words)
	if word == "" || len(text) < shortest || word[0] != text[0] && (unicode.IsDigit(rune(word[0])) || strings.HasPrefix(text, "un")) {
		return ""
	}
	if slices.Reverse(words); strings.ReplaceAll(suggest.Nearest(text, words), "_", "") != strings.ReplaceAll(word, "_", "") {
		return ""
	}
	return word
}

// mendWord mends a word that refuses the load.
func mendWord(_ *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil && n.Key != nil && n.Key.Words != nil && !n.Key.Words.Has(n.Text()) {
		if word := meantWord(n); word != "" {
			rewrite(f, n, quoted(word))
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
			if n.Key == nil || n.Key.Type != profile.String || n.Type == profile.String || n.Type == profile.Null || !p.sound(n) || p.full() {
				continue
			}
			var f *finding.Finding
			if n.Text() == n.Value {
				f = p.reportAt(n, n.Mark(), finding.Hint, "%s is read as a %s and happens to come back the same; put it in quotes", n.Value, n.Type)
				f.Mokka = finding.Accepts
			} else {
				f = p.report(n, "%s is read as a %s and becomes %s; put it in quotes", n.Value, n.Type, wording.Quote(n.Text()))
			}
			if n.Key.Limit == 0 || len(n.Value) <= n.Key.Limit {
				rewrite(f, n, quoted(n.Value))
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
					p.vet(f, n.Path())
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
			case !ok || value >= key.Min && value <= key.Max:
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

func mendType(_ *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil && n.Mismatch() != "" {
		retype(f, n)
	}
}

// retype gives a finding the fix that writes a scalar as its key's type.
func retype(f *finding.Finding, n *profile.Node) {
	if n.Type == profile.Block || n.Type == profile.List {
		return
	}
	scalar := retyped(n.Key, n.Value)
	switch {
	case n.Key.Words != nil:
		scalar = ""
		if word := meantWord(n); word != "" {
			scalar = quoted(word)
		}
	case n.Key.Type == profile.Block:
		if scalar = unfolded(n); scalar == "" {
			f.Message += "; its keys are " + inWords(n.Key.Names())
		}
	case n.Key.Unit == pciIDUnit && strings.HasPrefix(scalar, "0x"):
		id, _ := strconv.ParseUint(scalar, 0, 32)
		scalar = pciScalar(n, uint32(id))
	case n.Key.Type == profile.List && !strings.Contains(n.Value, ","):
		if item := retyped(n.Key.Item, n.Value); item != "" {
			scalar = "[" + item + "]"
		}
	}
	if scalar != "" {
		rewrite(f, n, scalar)
	}
}

// unfolded returns the block that a scalar is short for, or "" if it is none.
func unfolded(n *profile.Node) string {
	switch numbers := dotted(n.Value); {
	case inJSON(n):
	case n.Key.Name == "compute_capability" && len(numbers) == 2:
		return fmt.Sprintf("{major: %d, minor: %d}", numbers[0], numbers[1])
	case n.Key.Name == "xid" && len(numbers) == 1:
		return fmt.Sprintf("{code: %d}", numbers[0])
	}
	return ""
}

// inJSON reports whether a value's document is in braces, and so may have to stay JSON.
func inJSON(n *profile.Node) bool { return n.Document().Root.Flow }

var (
	groupedDigits = lazy.Regexp(`^\d{1,3}(,\d{3})+$`)
	hexID         = lazy.Regexp(`^(?i)(?:0x)?([0-9a-f]{8})$`)
	lspciID       = lazy.Regexp(`^(?i)([0-9a-f]{4}):([0-9a-f]{4})$`)
)

// retyped returns text as a scalar of key's type, or "" if its meaning is unclear.
func retyped(key *profile.Key, text string) string {
	switch key.Type {
	case profile.String:
		if key.Limit == 0 || len(text) <= key.Limit {
			return quoted(text)
		}
	case profile.Boolean:
		switch strings.ToLower(text) {
		case "true", "1", "yes", "on", "enabled":
			return "true"
		case "false", "0", "no", "off", "disabled":
			return "false"
		}
	case profile.Integer, profile.Number:
		return renumbered(key, strings.TrimSpace(text))
	}
	return ""
}

func renumbered(key *profile.Key, text string) string {
	if key.Unit == pciIDUnit {
		if match := lspciID().FindStringSubmatch(text); match != nil {
			return "0x" + strings.ToUpper(match[2]+match[1])
		}
		if match := hexID().FindStringSubmatch(text); match != nil {
			return "0x" + match[1]
		}
	}
	if groupedDigits().MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(cmp.Or(convert(text, key), text), 64)
	if whole, hexErr := strconv.ParseUint(text, 0, 32); err != nil && hexErr == nil {
		value, err = float64(whole), nil
	}
	if err != nil || !(value >= key.Min && value <= key.Max && math.Abs(value) < 1<<53) || key.Limit > 0 && value > float64(key.Limit) {
		return ""
	}
	if key.Type == profile.Integer {
		if least, greatest := key.Bounds(); value != math.Trunc(value) || value < float64(least) || value > float64(greatest) {
			return ""
		}
	}
	return digits(value)
}
