// Package drafts keeps boards in the browser's storage, and never loses one
// that was edited: not to another tab, a full storage or a newer version.
package drafts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/share"
)

const (
	draftPrefix = "boardsmith.draft."
	currentKey  = "boardsmith.current"
	// maxUnedited is how many opened files and links are kept with no edit in them.
	maxUnedited = 5
)

// Storage is one of the browser's storage areas.
type Storage interface {
	// Get returns "" for a key that is not there.
	Get(key string) string
	// Set reports whether the value was stored.
	Set(key, value string) bool
	Remove(key string)
	Keys() []string
}

// Draft is a board and where it came from.
type Draft struct {
	ID    string
	Title string
	// BuiltIn is set if Origin is a built-in board, and Named if the user chose the title.
	BuiltIn, Named bool
	Origin, State  share.Workspace
	Saved          time.Time
	// Unreadable is set for a stored draft that is damaged or from a newer
	// version. Its profile is then all that was stored, for the user to salvage.
	Unreadable bool
	// Outdated is set once another tab has saved later work on the draft, and this one has none of its own.
	Outdated bool

	// stored and storedWork are what the storage held when this tab last read or wrote the draft.
	stored     string
	storedWork work
}

// work is the part of a draft that must never be lost. The rest, such as the
// command, says how the board is being looked at.
type work struct {
	title                     string
	profile, table, overrides share.Document
}

func (d *Draft) work() work { return work{d.Title, d.State.Profile, d.State.Table, d.State.Overrides} }

// Edited reports whether a document differs from the draft's origin.
func (d *Draft) Edited() bool {
	return d.State.Profile != d.Origin.Profile || d.State.Table != d.Origin.Table || d.State.Overrides != d.Origin.Overrides
}

// InStorage returns what Save has left in the storage, or "" unless that is the draft as it stands.
func (d *Draft) InStorage() string {
	if d.Outdated || encode(d) != d.stored {
		return ""
	}
	return d.stored
}

// Shelf is the drafts of one browser, as one of its tabs sees them.
type Shelf struct {
	// Shared is seen by every tab. Own is this tab's, and outlives a reload.
	Shared, Own Storage
	Now         func() time.Time
	// NewID returns an id that no tab has used.
	NewID func() string

	// unstored holds the drafts that the storage would not take.
	unstored map[string]*Draft
}

// Begin returns a new draft. It is stored with its first Save.
func (s *Shelf) Begin(title string, state share.Workspace, builtIn bool) *Draft {
	return &Draft{ID: s.NewID(), Title: title, BuiltIn: builtIn, Origin: state, State: state}
}

// Save stores a draft as this tab's current one, and reports whether the storage has it.
//
// Only an edit makes it the newest draft. If another tab has edited it too, it
// gets a new ID and title, so that both versions are kept.
func (s *Shelf) Save(d *Draft) bool {
	edited, now := d.stored == "" || d.work() != d.storedWork, s.Shared.Get(draftPrefix+d.ID)
	conflict := false
	if now != "" && now != d.stored {
		other := decode(now)
		if conflict = other.work() != d.storedWork && other.work() != d.work(); !conflict {
			d.Saved = other.Saved
		}
	}
	if edited {
		d.Saved = s.Now().UTC()
	}
	if edited && conflict {
		delete(s.unstored, d.ID)
		d.ID, d.Title, d.stored, d.storedWork = s.NewID(), s.copyTitle(d.Title), "", work{}
	}
	d.Outdated = conflict && !edited
	if !d.Outdated && (edited || now == "" || encode(d) != d.stored) && !s.write(d) {
		return false
	}
	if edited || s.Own.Get(currentKey) != d.ID {
		s.Own.Set(currentKey, d.ID)
		s.Shared.Set(currentKey, d.ID)
	}
	return true
}

// copyTitle numbers a title, so that no draft has it.
func (s *Shelf) copyTitle(title string) string {
	all := s.List()
	for n := 2; ; n++ {
		numbered := fmt.Sprintf("%s (%d)", title, n)
		if !slices.ContainsFunc(all, func(d *Draft) bool { return d.Title == numbered }) {
			return numbered
		}
	}
}

func (s *Shelf) write(d *Draft) bool {
	value := encode(d)
	if !s.Shared.Set(draftPrefix+d.ID, value) {
		if s.unstored == nil {
			s.unstored = map[string]*Draft{}
		}
		s.unstored[d.ID] = d
		return false
	}
	d.stored, d.storedWork = value, d.work()
	delete(s.unstored, d.ID)
	return true
}

// Stored reports whether the edits to a draft that was saved would outlive the page.
func (s *Shelf) Stored(d *Draft) bool { return s.unstored[d.ID] == nil || !d.Edited() }

// Safe reports whether every edit that was saved would outlive the page.
func (s *Shelf) Safe() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s.unstored)), (*Draft).Edited)
}

// Current returns the draft that this tab was on, or else any tab, or nil.
func (s *Shelf) Current() *Draft {
	if d := s.read(s.Own.Get(currentKey)); d != nil {
		return d
	}
	return s.read(s.Shared.Get(currentKey))
}

func (s *Shelf) read(id string) *Draft {
	value := s.Shared.Get(draftPrefix + id)
	if value == "" {
		return nil
	}
	d := decode(value)
	d.ID, d.stored, d.storedWork = id, value, d.work()
	return d
}

// List returns every draft, the latest first.
func (s *Shelf) List() []*Draft {
	all := slices.Collect(maps.Values(s.unstored))
	for _, key := range s.Shared.Keys() {
		if id, ok := strings.CutPrefix(key, draftPrefix); ok && s.unstored[id] == nil {
			if d := s.read(id); d != nil {
				all = append(all, d)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Draft) int { return cmp.Or(b.Saved.Compare(a.Saved), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Delete removes a draft. Saving it again brings it back.
func (s *Shelf) Delete(d *Draft) {
	s.Shared.Remove(draftPrefix + d.ID)
	delete(s.unstored, d.ID)
}

// Tidy removes drafts that hold no work, apart from current: built-in boards,
// repeats, and all but the latest few files and links.
func (s *Shelf) Tidy(current *Draft) {
	kept := []share.Workspace{current.Origin}
	for _, d := range s.List() {
		switch {
		case d.ID == current.ID || d.Edited() || d.Named || d.Unreadable:
		case d.BuiltIn || len(kept) > maxUnedited || slices.Contains(kept, d.Origin):
			s.Delete(d)
		default:
			kept = append(kept, d.Origin)
		}
	}
}
