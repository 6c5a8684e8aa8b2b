package check

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// outerName is what findings call one of the file's own documents, until they are
// placed in the file. The documents inside are called by their numbers.
const outerName = "outer"

// inputs groups the documents. In ConfigMaps, a profile gets the table that has its
// sibling's key, and the only profile gets one document of each other kind. A profile
// in Helm values gets none, as in the chart.
func (m *Manifest) inputs() (inputs []Input) {
	profiles := slices.DeleteFunc(slices.Clone(m.parts), func(p *part) bool { return p.kind != profile.KindProfile })
	for _, p := range profiles {
		inputs = append(inputs, Input{Profile: p.source()})
	}
	for _, p := range m.parts {
		if p.kind == profile.KindProfile {
			continue
		}
		owner, nearest := -1, math.MaxInt
		for i, candidate := range profiles {
			sibling := p.kind == profile.KindMIG && profile.SiblingTable(candidate.key) == p.key
			free := candidate.release == nil && inputs[i].Source(p.kind).Name == ""
			if distance := max(p.base-candidate.base, candidate.base-p.base); (sibling || len(profiles) == 1) && free && distance < nearest {
				owner, nearest = i, distance
			}
		}
		if owner < 0 {
			owner, inputs = len(inputs), append(inputs, Input{})
		}
		*inputs[owner].Source(p.kind) = p.source()
	}
	return inputs
}

// named returns the part that a source of inputs is called after.
func (m *Manifest) named(name string) *part {
	index, _ := strconv.Atoi(name)
	return m.parts[index]
}

// releaseOf returns the chart values that an input's profile is in, or nil.
func (m *Manifest) releaseOf(in Input) *release {
	if in.Profile.Name == "" {
		return nil
	}
	return m.named(in.Profile.Name).release
}

// Check returns the findings of every document in the manifest, and of any chart values.
func (m *Manifest) Check() []finding.Finding { return m.check(nil) }

// check is Check for a manifest whose boards may be nodes of a fleet.
func (m *Manifest) check(fleet *Fleet) (all []finding.Finding) {
	locate := profile.Locator(m.source.Name, m.text)
	unplaced := slices.Concat(m.faults, m.notes)
	if !m.Empty() {
		unplaced = append(unplaced, m.unparsed...)
	}
	for _, f := range unplaced {
		f.Span = locate(f.Start.Offset, f.End.Offset)
		all = append(all, f)
	}
	stopAt := func(limit finding.Finding) []finding.Finding {
		limit.Span = locate(limit.Start.Offset, limit.End.Offset)
		return finding.Sort(append(all, limit))
	}
	nodes, budget := 0, fixBudget{documents: new(editBudget), values: new(editBudget)}
	for _, r := range m.releases {
		if nodes += r.cost(nil); nodes > profile.MaxNodes {
			return stopAt(tooManyChanges(r.base + r.Span().Start.Offset))
		}
		all = append(all, placer{m, r, locate}.findings(r.check(Result{}, budget))...)
	}
	for _, in := range m.inputs() {
		if nodes > profile.MaxNodes {
			return stopAt(tooManyNodes(m.named(cmp.Or(in.Profile.Name, in.Table.Name, in.Overrides.Name, in.Topology.Name)).base))
		}
		result, place := budget.run(nil, in), placer{m, m.releaseOf(in), locate}
		for _, doc := range result.Documents {
			nodes += doc.Nodes
		}
		found := result.Findings
		if r := place.release; r != nil {
			cost := r.cost(result.Board)
			if nodes += cost; cost > 0 && nodes > profile.MaxNodes {
				return stopAt(tooManyChanges(r.profile.base))
			}
			found = r.check(result, budget)
		}
		all = append(all, place.findings(found)...)
		all = append(all, fleet.join(result.Board, place.release, place.span)...)
	}
	return finding.Sort(all)
}

// CheckValues returns the findings for which Mokka's chart refuses to install the
// values in the manifest. They are among those of [Manifest.Check], which takes far longer.
func (m *Manifest) CheckValues() (all []finding.Finding) {
	releases := slices.Clone(m.releases)
	for _, p := range m.parts {
		if p.release != nil {
			releases = append(releases, p.release)
		}
	}
	locate, budget := profile.Locator(m.source.Name, m.text), new(editBudget)
	for _, r := range releases {
		all = append(all, placer{m, r, locate}.findings(r.refusals(budget))...)
	}
	return finding.Sort(all)
}

// fixBudget is what is left to spend on fixes to a manifest's documents, and to the chart
// values around them. It is shared, so that many small documents cost no more than one large one.
type fixBudget struct{ documents, values *int }

// run is [Rerun] within the budget. However much the documents before it have spent, each gets a first fix.
func (b fixBudget) run(earlier *profile.Board, in Input) Result {
	firstFix := reloadSteps * max(len(in.Profile.Data), len(in.Table.Data), len(in.Overrides.Data), len(in.Topology.Data))
	*b.documents = max(*b.documents, min(firstFix, editBudget))
	return runWithin(b.documents, earlier, in)
}

// placer moves findings from the documents inside a manifest to the file's own lines.
type placer struct {
	*Manifest
	// release is the chart values that findings in the outer document are about, if any.
	release *release
	locate  func(start, end int) finding.Span
}

func (p placer) part(name string) *part {
	if name == outerName {
		return &part{base: p.release.base}
	}
	return p.named(name)
}

func (p placer) span(inner finding.Span) finding.Span {
	outer := p.part(inner.File).span(inner)
	return p.locate(outer.Start.Offset, outer.End.Offset)
}

func (p placer) findings(found []finding.Finding) []finding.Finding {
	placed := make([]finding.Finding, len(found))
	for i, inner := range found {
		f := p.part(inner.File).translate(inner)
		f.Span = p.span(inner.Span)
		for _, related := range inner.Related {
			f.Note(p.span(related.Span), "%s", related.Message)
		}
		if inner.Fix != nil {
			f.Fix = p.fix(inner.Fix, stageOf(&f) <= stageNesting)
		}
		placed[i] = f
	}
	return placed
}

// fix returns a fix to documents inside as one to the file, or nil if it cannot be made there.
func (p placer) fix(inner *finding.Fix, reindents bool) *finding.Fix {
	outer := *inner
	outer.File, outer.Edits, outer.Also = p.source.Name, nil, nil
	for _, change := range inner.Changes() {
		edits := p.part(change.File).edits(change.Edits, reindents)
		if edits == nil {
			return nil
		}
		outer.Edits = append(outer.Edits, edits...)
	}
	return &outer
}
