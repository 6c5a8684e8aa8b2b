package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// A fix is a suggestion unless its rule marks it safe, which says that the text
// has only one plausible meaning. A rule sees only its own finding, so the
// functions here take the mark back where the rest of the file casts doubt on it.

// markSafe lets a finding's fix, if it has one, be applied unasked.
func markSafe(f *finding.Finding) { markSafeIf(f, true) }

func markSafeIf(f *finding.Finding, safe bool) {
	if f.Fix != nil {
		f.Fix.Safe = safe
	}
}

func hasSafeFix(f *finding.Finding) bool { return f.Fix != nil && f.Fix.Safe }

// stage orders mistakes so that one can cause findings only of later stages.
type stage int

const (
	stageSyntax stage = iota
	// stageNesting is mistakes that put values into another block, or drop them.
	stageNesting
	stageKeys
	stageValues
	// stageRelations is values that are each well formed, but disagree.
	stageRelations
)

func stageOf(f *finding.Finding) stage {
	switch f.Rule {
	case syntax.ID, pastedCharacter.ID, extraDocument.ID:
		return stageSyntax
	case splitNumber.ID, misplacedKey.ID, duplicateKey.ID:
		return stageNesting
	case keyCase.ID, unknownKey.ID, retiredKey.ID, overrideKey.ID, overrideDevice.ID:
		return stageKeys
	case wrongType.ID, unreadType.ID, unpairedQuote.ID, unknownWord.ID, unquotedText.ID, octalNumber.ID, wrongUnit.ID,
		bdfMalformed.ID, uuidShape.ID, pciID.ID, migMode.ID, migRow.ID, vgpuHost.ID, vgpuGuest.ID:
		return stageValues
	}
	return stageRelations
}

// reviewFixes turns a safe fix into a suggestion if its finding may be the
// effect of a mistake that only the author can fix, or if it would reach other
// keys through an anchor.
func (p *pass) reviewFixes(found []finding.Finding) {
	var unresolved []*finding.Finding
	for i := range found {
		if f := &found[i]; f.Severity != finding.Hint && !hasSafeFix(f) && stageOf(f) < stageRelations {
			unresolved = append(unresolved, f)
		}
	}
	for i := range found {
		if f := &found[i]; hasSafeFix(f) && (p.mayBeEffect(f, unresolved) || p.changesOtherKeys(f.Fix)) {
			f.Fix.Safe = false
		}
	}
}

// mayBeEffect reports whether one of the unresolved findings may be the cause of f.
func (p *pass) mayBeEffect(f *finding.Finding, unresolved []*finding.Finding) bool {
	if stageOf(f) < stageRelations || len(unresolved) == 0 {
		return false
	}
	blocks := []*profile.Node{p.blockAt(f.Span)}
	for _, related := range f.Related {
		blocks = append(blocks, p.blockAt(related.Span))
	}
	return slices.ContainsFunc(unresolved, func(cause *finding.Finding) bool {
		affected := func(block *profile.Node) bool { return bearsOn(cause, block) }
		return stageOf(cause) <= stageNesting || slices.ContainsFunc(blocks, affected)
	})
}

// bearsOn reports whether a mistake in a key or a value may change what a block is taken to say.
func bearsOn(cause *finding.Finding, block *profile.Node) bool {
	if block == nil || cause.File != block.Document().Name {
		return false
	}
	if block.Parent == nil && !strings.ContainsAny(cause.Path, ".[") || block.Parent != nil && keypath.Within(cause.Path, block.Path()) {
		return true
	}
	// An unknown block further out may hold what this one needs, as "devcs" holds the GPUs' addresses.
	n := block.Document().Root.Get(cause.Path)
	return n != nil && n.Key == nil && len(n.Children) > 0 && (n.Parent.Parent == nil || keypath.Within(block.Path(), n.Parent.Path()))
}

// blockAt returns the innermost collection that holds the start of a span, or nil.
func (p *pass) blockAt(span finding.Span) *profile.Node {
	block := p.documentNamed(span.File).Root
	for block != nil {
		i := slices.IndexFunc(block.Children, func(n *profile.Node) bool {
			at := span.Start.Offset
			return len(n.Children) > 0 && !n.Borrowed() && n.KeySpan().Start.Offset <= at && at < n.Span().End.Offset
		})
		if i < 0 {
			break
		}
		block = block.Children[i]
	}
	return block
}

func (p *pass) documentNamed(name string) *profile.Document {
	for _, doc := range p.Documents {
		if doc.Name == name {
			return doc
		}
	}
	return &profile.Document{}
}

// changesOtherKeys reports whether a fix rewrites a scalar that aliases bring to keys of another type, unit or vocabulary.
func (p *pass) changesOtherKeys(fix *finding.Fix) bool {
	type place struct {
		file   string
		offset int
	}
	mixed := cached(p, "scalars of mixed use", func() map[place]bool {
		first, mixed := map[place]*profile.Key{}, map[place]bool{}
		for _, n := range p.nodes {
			if n.Key == nil || len(n.Children) > 0 || !n.Aliased() && !n.Borrowed() {
				continue
			}
			at := place{n.Document().Name, n.Span().Start.Offset}
			if key := first[at]; key == nil {
				first[at] = n.Key
			} else if key.Type != n.Key.Type || key.Unit != n.Key.Unit || key.Words != n.Key.Words {
				mixed[at] = true
			}
		}
		return mixed
	})
	return slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return mixed[place{fix.File, edit.Start}] })
}
