// Package check finds every fault in a board's documents: those that refuse a
// load, which package profile reports, and those that load and mislead.
//
// [Run] applies the rules that [Rules] lists, and [Mend] applies those of their fixes that are safe.
package check

import (
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

//go:generate go run ./internal/gen

// Input is the documents to check together. Any may be the zero Source; the
// others need names that differ.
type Input struct {
	// Table is the profile's MIG table, and Topology a cluster topology.
	Profile, Table, Overrides, Topology profile.Source
}

// Source returns the input's place for a kind of document.
func (in *Input) Source(kind profile.Kind) *profile.Source {
	switch kind {
	case profile.KindMIG:
		return &in.Table
	case profile.KindOverrides:
		return &in.Overrides
	case profile.KindTopology:
		return &in.Topology
	}
	return &in.Profile
}

// Result is the documents as loaded, and what was found in them.
type Result struct {
	// Board is never nil. Without a profile or a table it has no documents.
	Board *profile.Board
	// Overrides is nil without that document.
	Overrides *profile.Patches
	// Topology is nil unless that document is given and loads.
	Topology *profile.Topology
	// Documents are all that were given, in the order of [Input]'s fields.
	Documents []*profile.Document
	// Findings are sorted by file and place.
	Findings []finding.Finding
}

// Run loads the documents and applies every rule.
func Run(in Input) Result { return Rerun(nil, in) }

// Rerun is Run for an editor, which has an earlier board: see [profile.Reload].
func Rerun(earlier *profile.Board, in Input) Result { return runWithin(new(editBudget), earlier, in) }

// runWithin is Rerun with a budget for fixes, which it draws on.
func runWithin(budget *int, earlier *profile.Board, in Input) Result {
	p := load(earlier, in)
	p.budget = budget
	for _, rule := range p.rules {
		if rule.check != nil && (p.root != nil || !rule.needsProfile) {
			p.rule = rule
			rule.check(p)
		}
	}
	p.adoptLoadFindings()
	p.Findings = p.finish()
	return p.Result
}

func load(earlier *profile.Board, in Input) *pass {
	p := newPass()
	switch {
	case in.Profile.Name != "":
		p.Board = profile.Reload(earlier, in.Profile, in.Table)
	case in.Table.Name != "":
		p.Board = profile.LoadTable(in.Table)
	default:
		p.Board = &profile.Board{}
	}
	p.Documents = p.Board.Documents()
	if in.Overrides.Name != "" {
		p.Overrides = profile.LoadOverrides(in.Overrides)
		p.Documents = append(p.Documents, p.Overrides.Doc)
	}
	if in.Topology.Name != "" {
		topology, doc := profile.LoadTopology(in.Topology)
		p.Documents, p.cluster = append(p.Documents, doc), doc.Root
		if doc.Loads() {
			p.Topology = topology
		}
	}
	if root := p.Board.Root(); p.Board.Profile != nil && root != nil && root.Type == profile.Block {
		p.root, p.profile, p.gpus = root, p.Board.Profile, p.Board.Profile.GPUs()
	}
	p.index()
	return p
}
