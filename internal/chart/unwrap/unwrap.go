// Package unwrap is the one reader of a board that comes inside a ConfigMap or Helm
// values. Every command and the page's comparison go through it.
package unwrap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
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
		if OtherObject(source) {
			return nil, fmt.Errorf("%s is a Kubernetes object, but its kind is not ConfigMap", source.Name)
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

// OtherObject reports whether a file that is no manifest is Kubernetes objects of other kinds.
func OtherObject(source profile.Source) bool {
	if _, sure := check.Detect(source); sure {
		return false
	}
	root := profile.Parse("", source).Root
	return root.Get("apiVersion") != nil && root.Get("kind") != nil
}

// Conceals reports whether a file in which nothing is recognised has a profile's or a
// table's keys somewhere, as a Secret, a script or another chart's values may.
func Conceals(source profile.Source) bool {
	text, _, _ := profile.ReadText(source.Data)
	return strings.Contains(text, "device_defaults:") || strings.Contains(text, "nvml_profile:") ||
		strings.Contains(text, "system:") && (strings.Contains(text, " driver_version:") || strings.Contains(text, "{driver_version:"))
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
		find := b.Manifest.Check
		if board.Loads() {
			find = b.Manifest.CheckValues
		}
		refusals := slices.DeleteFunc(find(), func(f finding.Finding) bool { return f.Severity != finding.Error })
		if len(refusals) > 0 {
			return nil, refusals
		}
	}
	if !board.Loads() {
		return nil, board.Findings()
	}
	return board, nil
}

// Rewrite returns the file that was read, with the profile that change makes of the
// loaded board. Inside Helm values, change gets the profile as it is written, so that
// what the other values say stays out of it.
func (b *Board) Rewrite(loaded *profile.Board, change func(*profile.Board) (string, error)) ([]byte, error) {
	if b.Manifest == nil {
		text, err := change(loaded)
		return loaded.Doc.Encoding.Bytes(text), err
	}
	file, err := b.Manifest.Rewrite(func(in check.Input) (string, error) {
		written := profile.Load(profile.Source{Name: b.Profile.Name, Data: in.Profile.Data}, b.Table)
		if !written.Loads() {
			return "", fmt.Errorf("the profile does not load without the chart's changes: %v", written.Findings()[0])
		}
		return change(written)
	})
	return file.Data, err
}
