// Package unwrap is the one reader of a board that comes inside a ConfigMap or Helm
// values. Every command and the page's comparison go through it.
package unwrap

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Board is the documents of one board. Those from Helm values are as the chart serves them.
type Board struct {
	check.Input
	// File is the file that was read, and Manifest what it holds, or nil if it is a plain document.
	File     profile.Source
	Manifest *check.Manifest
}

// Read returns the board in a file. A plain file is taken for the profile. A table,
// unless it is the zero Source, takes the place of any in the file.
func Read(source, table profile.Source) (*Board, error) {
	manifest := check.OpenManifest(source)
	if _, sure := check.Detect(source); manifest == nil || sure && manifest.Empty() {
		if ForeignValues(source) {
			return nil, fmt.Errorf("%s is Helm values, but holds no profile under gpu.customConfig", source.Name)
		}
		return &Board{Input: check.Input{Profile: source, Table: table}, File: source}, nil
	}
	inputs, whole := manifest.Unpack()
	if !whole {
		return nil, unreadable(source.Name, manifest)
	}
	in, err := only(source, inputs)
	if err != nil {
		return nil, err
	}
	// A line number beside such a name counts within the document, not the file.
	for _, kind := range profile.Kinds() {
		if inner := in.Source(kind); inner.Name != "" {
			inner.Name = fmt.Sprintf("%s (%s)", source.Name, inner.Name)
		}
	}
	if table.Name != "" {
		in.Table = table
	}
	return &Board{in, source, manifest}, nil
}

// ForeignValues reports whether a file that is no manifest is the values of some chart.
func ForeignValues(source profile.Source) bool {
	text, _, _ := profile.ReadText(source.Data)
	_, sure := check.Detect(source)
	return !sure && chart.LooksLikeValues(source.Name, text)
}

func unreadable(name string, manifest *check.Manifest) error {
	for _, f := range manifest.Check() {
		if f.Rule == ruleid.Syntax || f.Rule == ruleid.Limit || f.Rule == ruleid.NotChecked {
			return fmt.Errorf("%s cannot be read as a whole: %v", name, f)
		}
	}
	return fmt.Errorf("%s cannot be read as a whole; render it if it is a template", name)
}

// only returns the one profile among the inputs, or else the one MIG table.
func only(source profile.Source, inputs []check.Input) (check.Input, error) {
	for _, kind := range []profile.Kind{profile.KindProfile, profile.KindMIG} {
		found := slices.DeleteFunc(slices.Clone(inputs), func(in check.Input) bool { return in.Source(kind).Name == "" })
		switch {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return check.Input{}, fmt.Errorf("%s holds %s; give a file with one", source.Name, wording.Count(len(found), "board"))
		}
	}
	for values := range chart.Find(profile.Parse("", source).Root) {
		board, _ := values.Board()
		return check.Input{}, fmt.Errorf("%s holds no profile: it takes the chart's own board %s, which Boardsmith does not have; "+
			"start from one of ours with 'boardsmith new'", source.Name, wording.Quote(board.Name))
	}
	return check.Input{}, fmt.Errorf("%s is a ConfigMap, but holds no profile", source.Name)
}

// Load returns the board, or else the findings that keep Mokka or its chart from serving it.
// These are at the lines of the file that was read.
func (b *Board) Load() (*profile.Board, []finding.Finding) {
	board := profile.Load(b.Profile, b.Table)
	if b.Profile.Name == "" {
		board = profile.LoadTable(b.Table)
	}
	if b.Manifest != nil {
		refusals := slices.DeleteFunc(b.Manifest.Check(), func(f finding.Finding) bool {
			return f.Severity != finding.Error || f.Rule != ruleid.ChartValue && board.Loads()
		})
		if len(refusals) > 0 {
			return nil, refusals
		}
	}
	if !board.Loads() {
		return nil, board.Findings()
	}
	return board, nil
}
