package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

var extraDocument = Rule{
	ID: "extra-document", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A file holds one YAML document. Mokka reads only the first.",
	Example: Example{Profile: head + `
---
devices: [{index: 0}]
`},
	check: func(p *pass) {
		for _, doc := range p.Documents {
			if doc.Rest == nil || p.reportEarlyEnd(doc) {
				continue
			}
			f := p.add(*doc.Rest, p.rule.Severity, "a second document starts here, but only the first is read; "+
				"remove this line to join them, or give each its own file")
			if doc.Root.Type == profile.Null {
				f.Message = "the first document is empty, and only the first is read; remove this line"
				p.causes[doc.Root] = f
			}
		}
	},
}

var duplicateKey = Rule{
	ID: "duplicate-key", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A block gives each key once. The last one wins whole, even over a block, and a `<<` overwrites the keys above it.",
	Example: Example{Profile: head + `
devices:
  - index: 0
    minor_number: 2
    minor_number: 3
`},
	check: func(p *pass) {
		for _, block := range p.nodes {
			// Loading refuses these in overrides.
			if block.Key == nil || block.Document().Kind == profile.KindOverrides {
				continue
			}
			for _, n := range block.Children {
				if n.ShadowedBy != nil && !n.Merged() && !p.full() && !p.invalid[block] && !p.invalid[n] && !p.invalid[n.ShadowedBy] {
					p.reportDuplicate(n, n.ShadowedBy)
				}
			}
		}
	},
}

func (p *pass) reportDuplicate(first, last *profile.Node) {
	block, name := first.Parent, wording.Quote(first.Name)
	if last.Merged() {
		f := p.add(first.KeySpan(), p.rule.Severity, "%s is overwritten by the << below it; move the << line to the top of the block", name)
		f.Note(last.Mark(), "the value that wins").Path = first.Path()
		p.causes[last] = f
		p.markInvalid(last)
		return
	}
	isEntry := block.Parent != nil && block.Parent.Type == profile.List && !block.Flow
	if isEntry && first == block.Children[0] && last.Key != nil && repeats(block) > 1 {
		key := last.KeySpan().Start
		f := p.reportCause(block, last.KeySpan(),
			"%s starts over here without a dash, so these keys overwrite the entry above; add the dash", name)
		f.Note(first.KeySpan(), "the entry that is overwritten").Path = last.Path()
		text := block.Document().Text
		if strings.HasSuffix(text[:key.Offset], "  ") && strings.HasSuffix(text[:first.KeySpan().Start.Offset], "- ") {
			splice(f, block, "Start a new entry", finding.Edit{Start: key.Offset - 2, End: key.Offset, Text: "- "})
			markSafe(f)
		}
		// The list is one entry short, so references to its entries would seem wrong too.
		p.markInvalid(block.Parent)
		return
	}
	f := p.add(last.KeySpan(), p.rule.Severity, "%s is given twice, and the first is dropped whole; keep one", name)
	f.Note(first.KeySpan(), "first given here").Path = last.Path()
	switch {
	case f.Rule == "":
	case sameValue(first, last):
		p.remove(f, first)
		// Several repeats are more likely a block that has lost its own key.
		markSafeIf(f, repeats(block) == 1)
	case len(last.Children) > 0:
		// The keys that the last block seems to be missing are probably in the first.
		p.markInvalid(last)
		if !slices.ContainsFunc(slices.Collect(last.All()), (*profile.Node).Faulty) {
			p.causes[last] = f
		}
	}
}

// repeats counts the keys of a block that are written again.
func repeats(block *profile.Node) (count int) {
	for _, n := range block.Children {
		if n.ShadowedBy != nil {
			count++
		}
	}
	return count
}

var keyCase = Rule{
	ID: "key-case", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "Keys are in lower case. Mokka's library ignores their case, but the schemas and Helm do not, " +
		"and two spellings of one key both apply.",
	Example: Example{Profile: head + `
Device_Defaults:
  brand: "nvidia"
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Name == "" || n.Name == n.Key.Name || p.full() {
				continue
			}
			name := n.Key.Name
			twin := slices.IndexFunc(n.Parent.Children, func(s *profile.Node) bool { return s != n && s.Key == n.Key && s.Name != n.Name })
			f := p.add(n.KeySpan(), p.rule.Severity,
				"%s is read as %s, but the schema and Helm know only that spelling; write it in lower case", wording.Quote(n.Name), name)
			if f.Path = n.Path(); twin < 0 {
				splice(f, n, "Rename to "+name, newKey(n, name))
				markSafe(f)
				continue
			}
			f.Mokka = finding.Misreads
			f.Message = fmt.Sprintf("%s is a second spelling of %s; both apply and lower case wins, so keep one",
				wording.Quote(n.Name), name)
			f.Note(n.Parent.Children[twin].KeySpan(), "the other spelling")
		}
	},
}

var misplacedKey = Rule{
	ID: "misplaced-key", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A key stands under the parent that the format gives it. Anywhere else Mokka skips it without a word.",
	Example: Example{Profile: head + `
devices:
  - index: 0
    bus_id: "0000:17:00.0"
`},
	check: func(p *pass) {
		for _, doc := range p.Documents {
			p.reportIndentation(doc)
		}
		tried := 0
		for _, n := range p.nodes {
			if n.Key != nil || !p.valid(n) || tried == maxGuesses {
				continue
			}
			tried++
			if g := p.guess(n); g.moves(n) {
				p.reportMisplaced(n, g)
			}
		}
	},
}

// maxGuesses bounds the work spent on a file of nothing but unknown keys.
const maxGuesses = 5 * maxPerRule

// reportMisplaced reports n together with the keys right after it that belong
// in the same block, as when several lines have the wrong indentation.
func (p *pass) reportMisplaced(n *profile.Node, g guess) {
	run, guesses := []*profile.Node{n}, []guess{g}
	for _, next := range n.Parent.Children[slices.Index(n.Parent.Children, n)+1:] {
		if next.Key != nil || next.ShadowedBy != nil {
			break
		}
		key := g.key.Parent.Get(next.Name)
		if key == nil || key.Parent != g.key.Parent || g.path == "" {
			break
		}
		run, guesses = append(run, next), append(guesses, guess{key: key, path: strings.TrimSuffix(g.path, g.key.Name) + key.Name})
	}
	f := p.reportKey(n, "%s", misplacedMessage(wording.Quote(n.Name), len(run), g.place()))
	movable := g.likely
	for i, member := range run {
		p.markInvalid(member)
		p.noteMistakenKey(member, guesses[i], f)
		movable = movable && guesses[i].free(member)
	}
	if movable && (len(run) == 1 || p.spendEditBudget(f, n.Document(), 2*len(run))) {
		p.fix(f, n.Document(), "Move "+g.place(), func(e *profile.Editor) {
			for i, member := range run {
				e.Move(member.Path(), guesses[i].path)
			}
		})
		markSafeIf(f, g.safe)
		p.dropFixIfRefused(f, g.path)
	}
}

func (p *pass) noteMistakenKey(n *profile.Node, g guess, f *finding.Finding) {
	if f.Rule != "" && g.path != "" && n.Document().Root.Get(g.path) == nil {
		p.mistakenKeys = append(p.mistakenKeys, mistakenKey{n, g.path, f})
	}
}

var unknownKey = Rule{
	ID: "unknown-key", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Every key is one that the format has. Mokka skips any other without a word. " +
		"This is an error where the load needs the key that was meant, and a hint for a key that only holds anchors.",
	Example: Example{Profile: head + `
device_defaults:
  utilization: {gpuu: 40}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key != nil || p.full() || !p.valid(n) {
				continue
			}
			if p.silenced(&finding.Finding{Span: n.KeySpan(), Rule: p.rule.ID}) {
				p.reportKey(n, "unknown key") // without the cost of a guess, which the cap does not bound here
				continue
			}
			if !p.reportJoinedPair(n) {
				p.reportUnknown(n, p.guess(n))
			}
		}
	},
}

func (p *pass) reportUnknown(n *profile.Node, g guess) {
	name := wording.Quote(n.Name)
	switch meant, _, fused := strings.Cut(n.Name, ":"); {
	case fused && n.Type == profile.Null:
		f := p.reportKey(n, "%s is read as a key with no value; put a space after the colon", name)
		p.noteMistakenKey(n, guess{path: keypath.Join(n.Parent.Path(), meant)}, f)
	case g.key != nil:
		f := p.reportKey(n, "unknown key %s is ignored; did you mean %s?", name, g.key.Name)
		p.noteMistakenKey(n, g, f)
		g.rename(f, n)
		p.dropFixIfRefused(f, g.path)
	case n.Parent.Parent == nil && holdsAnchor(n):
		p.reportAt(n, n.KeySpan(), finding.Hint, "nothing reads %s itself, only the anchors in it", name).Mokka = finding.Accepts
	default:
		var names []string
		for _, key := range n.Parent.Key.Keys {
			if key.Status != profile.Retired && (key.Status != profile.Later || n.Parent.Key.Status == profile.Later) {
				names = append(names, key.Name)
			}
		}
		p.reportKey(n, "unknown key %s is ignored; remove it, or use one of %s", name, inWords(names))
	}
}

func holdsAnchor(n *profile.Node) bool {
	for inner := range n.All() {
		if inner.Aliased() {
			return true
		}
	}
	return false
}

var unreadType = Rule{
	ID: "unread-type", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "Keys that the NVML library skips, such as `infiniband`, have the types that their own readers expect.",
	Example: Example{Profile: head + `
infiniband:
  rate_gbps: "400"
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Status == profile.Read || p.full() {
				continue
			}
			if mismatch := n.Mismatch(); mismatch != "" {
				retype(p.report(n, "%s", mismatch), n)
			}
		}
	},
}
