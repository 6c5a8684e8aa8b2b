// Package edit changes boards for the user, in the page and in the CLI. Its
// functions describe a [Change], and [Apply] is the one way to make it: Apply
// edits the text, loads the result, and refuses if a value has moved that the
// change did not name.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Paths in a profile that several edits use.
const (
	keyCount       = "system.num_devices"
	keyLinks       = "nvlink.links"
	keyDeviceLinks = "nvlink.device_links"
	keyRoots       = "pcie_topology.root_complexes"
)

var (
	errProfile   = errors.New("the profile has an error; fix it first")
	errOverrides = errors.New("the overrides have an error; fix it first")
)

// Documents are a board and its overrides, loaded. The board need not load.
type Documents struct {
	Board *profile.Board
	// Overrides is nil if there are none.
	Overrides *profile.Patches
}

// Document returns one of the documents, which is empty if there is no such file.
func (d Documents) Document(kind profile.Kind) *profile.Document {
	switch {
	case kind == profile.KindProfile && d.Board.Doc != nil:
		return d.Board.Doc
	case kind == profile.KindMIG && d.Board.Table != nil:
		return d.Board.Table
	case kind == profile.KindOverrides && d.Overrides != nil:
		return d.Overrides.Doc
	}
	return profile.Parse(kind, profile.Source{Name: string(kind) + ".yaml"})
}

// GPUs returns the board's GPUs with the overrides applied.
func (d Documents) GPUs() []profile.GPU {
	gpus := d.Board.Profile.GPUs()
	for i := range gpus {
		// Overrides that do not decode leave the GPU as it is, and have a finding.
		device, _ := d.Overrides.Apply(&gpus[i].Device, i)
		gpus[i].Device = *device
	}
	return gpus
}

// Change is one action of the user's: edits of up to three documents, and what they may change.
type Change struct {
	Scope Scope
	// Profile, Table and Overrides edit those documents. Any of them may be nil.
	Profile, Table, Overrides func(*profile.Editor)
	// DropsTable removes the MIG table's document altogether.
	DropsTable bool
	// MayBreak lets a board that loaded end up with an error, for the user to fix next.
	MayBreak bool
	// FollowAliases lets the aliases of an edited anchor change with it, as long as
	// that stays within the Scope. Otherwise every alias keeps its value.
	FollowAliases bool

	refusal error
}

// Refuse returns a change that cannot be made, for a reason that [Apply] returns.
func Refuse(reason error) Change { return Change{refusal: reason} }

// Apply makes a change, and returns the documents that result. It makes all of
// the change or none: with an error, the documents are those that it was given.
func Apply(before Documents, change Change) (Documents, error) {
	if change.refusal != nil {
		return before, change.refusal
	}
	if before.Board.Profile == nil {
		return before, errProfile
	}
	after, err := change.attempt(before)
	if err != nil && change.FollowAliases {
		change.FollowAliases = false
		after, err = change.attempt(before)
	}
	if err != nil {
		return before, err
	}
	return after, nil
}

// Text applies a change to a board without overrides, and returns the new text of its profile.
func Text(board *profile.Board, change Change) (string, error) {
	after, err := Apply(Documents{Board: board}, change)
	return after.Document(profile.KindProfile).Text, err
}

func (c Change) attempt(before Documents) (Documents, error) {
	source, profileErr := c.run(before.Document(profile.KindProfile), c.Profile)
	table, tableErr := c.run(before.Document(profile.KindMIG), c.Table)
	overrides, overridesErr := c.run(before.Document(profile.KindOverrides), c.Overrides)
	if err := cmp.Or(profileErr, tableErr, overridesErr); err != nil {
		return before, err
	}
	after := before
	if c.DropsTable || before.Board.Table == nil && c.Table == nil {
		table = profile.Source{}
	}
	switch {
	case c.Profile == nil && c.Table == nil:
	case before.Board.Doc == nil && c.Profile == nil:
		after.Board = profile.LoadTable(table)
	default:
		after.Board = profile.Reload(before.Board, source, table)
	}
	if c.Overrides != nil {
		after.Overrides = profile.LoadOverrides(overrides)
	}
	if err := c.checkLoads(before, after); err != nil {
		return before, err
	}
	return after, c.Scope.check(before, after)
}

// run returns a document after one of the change's edits, which may be nil.
func (c Change) run(doc *profile.Document, write func(*profile.Editor)) (profile.Source, error) {
	editor := doc.Edit()
	if !c.FollowAliases {
		editor.KeepAliases()
	}
	if write != nil {
		write(editor)
	}
	text, err := editor.Text()
	// Overrides that have lost their last key are an empty file again.
	if doc.Kind == profile.KindOverrides && text != doc.Text && strings.TrimSpace(text) == "{}" {
		text = ""
	}
	return profile.Source{Name: doc.Name, Data: []byte(text)}, err
}

// checkLoads fails if the edit has made a document unreadable, or has given it an error that it may not have.
func (c Change) checkLoads(before, after Documents) error {
	for _, kind := range []profile.Kind{profile.KindProfile, profile.KindMIG, profile.KindOverrides} {
		old, edited := before.Document(kind), after.Document(kind)
		unreadable := old.Root != nil && edited.Root == nil || kind == profile.KindProfile && after.Board.Profile == nil
		if !unreadable && (c.MayBreak || !old.Loads() || edited.Loads()) {
			continue
		}
		reason := "it cannot be read"
		for _, f := range edited.Findings {
			if f.Mokka == finding.Refuses || unreadable {
				reason = f.Message
				break
			}
		}
		return fmt.Errorf("nothing was changed, since %s would no longer load: %s", edited.Name, reason)
	}
	return nil
}
