package check

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
)

// Mend applies the fixes of errors and warnings until none is left, and returns
// the documents and how many fixes it made. A fix that would bring a new error
// is passed over. If files are named, only they are changed.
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

// Mending stops after so many checks, or so many bytes checked, and can then be
// started again.
const (
	maxMendRuns  = 500
	maxMendBytes = 32 << 20
)

// attempt identifies a fix from one round to the next.
type attempt struct{ file, rule, path, message string }

func attemptAt(f finding.Finding) attempt { return attempt{f.File, f.Rule, f.Path, f.Message} }

func fixAll(sources []profile.Source, run func([]profile.Source) []finding.Finding) ([]profile.Source, int) {
	size := 1
	for _, source := range sources {
		size += len(source.Data)
	}
	found, failed, fixed := run(sources), map[attempt]bool{}, 0
	batch := compatible(found, failed)
	for runs := min(maxMendRuns, maxMendBytes/size); runs > 0 && len(batch) > 0; runs-- {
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
		batch = compatible(found, failed)
	}
	return sources, fixed
}

// compatible returns findings whose fixes lie apart. A fix counts as covering
// all the text between its edits.
func compatible(found []finding.Finding, failed map[attempt]bool) (batch []finding.Finding) {
	taken := map[string][]finding.Edit{}
	for _, f := range found {
		if f.Fix == nil || len(f.Fix.Edits) == 0 || f.Severity == finding.Hint || failed[attemptAt(f)] {
			continue
		}
		whole := f.Fix.Edits[0]
		for _, edit := range f.Fix.Edits {
			whole.Start, whole.End = min(whole.Start, edit.Start), max(whole.End, edit.End)
		}
		if !slices.ContainsFunc(taken[f.Fix.File], func(other finding.Edit) bool { return whole.Start <= other.End && other.Start <= whole.End }) {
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
	legible := true
	for _, f := range batch {
		if remaining[attemptAt(f)] >= 0 {
			return false
		}
		legible = legible && f.Rule != ruleid.Syntax && f.Fix.Title != undoPaste
	}
	byRule := growth(before, after, func(f finding.Finding) string { return f.Rule })
	// Two fixes that each add one block would make a duplicate key.
	return byRule[ruleid.Syntax] <= 0 && (!legible || byRule[duplicateKey.ID] <= 0 && !worse(before, after))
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
