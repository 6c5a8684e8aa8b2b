package check

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// Mend applies the safe fixes of errors and warnings until none is left, and
// returns the documents and how many fixes it made. It fixes causes before their
// effects: syntax, then keys, then values, then relations between values, with a
// new check after each. A fix that would bring a new error is passed over. If
// files are named, only they are changed.
func Mend(in Input, files ...string) (Input, int) {
	sources, fixed := fixAll([]profile.Source{in.Profile, in.Table, in.Overrides, in.Topology}, func(s []profile.Source) []finding.Finding {
		found := Run(Input{s[0], s[1], s[2], s[3]}).Findings
		for i := range found {
			if fix := found[i].Fix; fix != nil && len(files) > 0 && !slices.Contains(files, fix.File) {
				found[i].Fix = nil
			}
		}
		return found
	})
	return Input{sources[0], sources[1], sources[2], sources[3]}, fixed
}

// Fixing stops after so many checks, or so many bytes checked, and can then be
// started again.
const (
	maxFixRuns  = 500
	maxFixBytes = 32 << 20
)

// attempt identifies a fix from one round to the next.
type attempt struct {
	file, rule, path, message string
	// line tells apart two syntax errors, which have no path.
	line int
}

func attemptAt(f finding.Finding) attempt {
	a := attempt{file: f.File, rule: f.Rule, path: f.Path, message: f.Message}
	if f.Rule == ruleid.Syntax {
		a.line = f.Start.Line
	}
	return a
}

func fixAll(sources []profile.Source, run func([]profile.Source) []finding.Finding) ([]profile.Source, int) {
	size := 1
	for _, source := range sources {
		size += len(source.Data)
	}
	found, failed, fixed := run(sources), map[attempt]bool{}, 0
	batch := nextBatch(found, failed)
	for runs := min(maxFixRuns, maxFixBytes/size); runs > 0 && len(batch) > 0; runs-- {
		trial, err := applyFixes(sources, batch)
		var after []finding.Finding
		if err == nil {
			after = run(trial)
		}
		switch {
		case err == nil && improved(found, after, batch):
			sources, found, fixed = trial, after, fixed+len(batch)
		case len(batch) > 1:
			batch = batch[:len(batch)/2]
			continue
		default:
			failed[attemptAt(batch[0])] = true
		}
		batch = nextBatch(found, failed)
	}
	return sources, fixed
}

// nextBatch returns the findings to fix together: those of the earliest stage
// with a safe fix, as far as their fixes lie apart.
func nextBatch(found []finding.Finding, failed map[attempt]bool) []finding.Finding {
	var byStage [stageRelations + 1][]finding.Finding
	causeRemains := false
	for _, f := range found {
		switch s := stageOf(&f); {
		case !f.Automatic() || len(f.Fix.Edits) == 0:
		case failed[attemptAt(f)]:
			causeRemains = causeRemains || s < stageRelations
		default:
			byStage[s] = append(byStage[s], f)
		}
	}
	if causeRemains {
		byStage[stageRelations] = nil
	}
	for _, fixable := range byStage {
		if len(fixable) > 0 {
			return apart(fixable)
		}
	}
	return nil
}

// apart returns findings whose fixes do not touch. A fix counts as covering all the text between its edits.
func apart(fixable []finding.Finding) (batch []finding.Finding) {
	taken := map[string][]finding.Edit{}
	for _, f := range fixable {
		whole := f.Fix.Edits[0]
		for _, edit := range f.Fix.Edits {
			whole.Start, whole.End = min(whole.Start, edit.Start), max(whole.End, edit.End)
		}
		touches := func(other finding.Edit) bool { return whole.Start <= other.End && other.Start <= whole.End }
		if !slices.ContainsFunc(taken[f.Fix.File], touches) {
			batch, taken[f.Fix.File] = append(batch, f), append(taken[f.Fix.File], whole)
		}
	}
	return batch
}

func applyFixes(sources []profile.Source, batch []finding.Finding) ([]profile.Source, error) {
	sources = slices.Clone(sources)
	for i, source := range sources {
		var edits []finding.Edit
		for _, f := range batch {
			if f.Fix.File == source.Name {
				edits = append(edits, f.Fix.Edits...)
			}
		}
		if len(edits) == 0 {
			continue
		}
		text, encoding, err := profile.ReadText(source.Data)
		if err == nil {
			text, err = finding.Apply(text, edits)
		}
		if err != nil {
			return nil, err
		}
		sources[i].Data = encoding.Bytes(text)
	}
	return sources, nil
}

// improved reports whether the batch's findings are gone and nothing worse has
// come. A file that could not be read before may show any fault for the first time.
func improved(before, after, batch []finding.Finding) bool {
	remaining := growth(before, after, attemptAt)
	if slices.ContainsFunc(batch, func(f finding.Finding) bool { return remaining[attemptAt(f)] >= 0 }) {
		return false
	}
	byRule := growth(before, after, func(f finding.Finding) string { return f.Rule })
	if stageOf(&batch[0]) == stageSyntax {
		return byRule[ruleid.Syntax] <= 0
	}
	// Two fixes that each add one block would make a duplicate key.
	return byRule[duplicateKey.ID] <= 0 && !worse(before, after)
}

// worse reports whether any rule has more errors after than before.
func worse(before, after []finding.Finding) bool {
	type class struct {
		rule     string
		severity finding.Severity
	}
	for c, more := range growth(before, after, func(f finding.Finding) class { return class{f.Rule, f.Severity} }) {
		if c.severity == finding.Error && more > 0 {
			return true
		}
	}
	return false
}

// growth returns how many more findings of each class there are after than before.
func growth[C comparable](before, after []finding.Finding, classOf func(finding.Finding) C) map[C]int {
	more := map[C]int{}
	for _, f := range after {
		more[classOf(f)]++
	}
	for _, f := range before {
		more[classOf(f)]--
	}
	return more
}
