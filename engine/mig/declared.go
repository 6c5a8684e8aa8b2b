package mig

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Reason says why an entry of a layout is skipped.
type Reason string

// The reasons.
const (
	// Unknown: the table has no such profile, or there is no table.
	Unknown Reason = "unknown"
	// NoRoom: none of the profile's placements is free, or the GPU already has
	// as many instances as slices.
	NoRoom Reason = "no-room"
	// StartUnlisted: placement_start is not a start of the profile.
	StartUnlisted Reason = "start-unlisted"
	// StartTaken: the placement at placement_start overlaps an earlier instance.
	StartTaken Reason = "start-taken"
	// IDTaken: an earlier instance has the id. Only overrides can say that,
	// since a profile that does is refused.
	IDTaken Reason = "id-taken"
)

// Entry is an entry of a declared layout, in either form and at either level,
// and what became of it.
type Entry struct {
	// Path is its place below the mig block, as in "gpu_instances[1]" or
	// "instances[0].compute_instances[2]".
	Path string
	// Name is the profile as written. If that is empty, ProfileID is.
	Name      string
	ProfileID *int
	// Request is what it asks for. Its Row is nil if the profile is unknown.
	Request
	// Start is its placement_start, if it has one.
	Start *int
	// Placed is how many instances it makes. If that is fewer than Count,
	// Skipped says why.
	Placed  int
	Skipped Reason
	// Computes are its compute_instances entries, and Split the compute
	// instances that each of its GPU instances gets.
	Computes []Entry
	Split    Layout

	id *uint32
}

// Declared is the outcome of a mig block's layout.
type Declared struct {
	// Key is the list in force, "instances" or "gpu_instances".
	Key string
	// Entries are that list's items, in written order.
	Entries []Entry
	// Layout holds the instances that are made, in the order of their creation.
	Layout Layout
}

// Skipped returns the entries, at either level, that are not made in full.
func (d Declared) Skipped() (skipped []Entry) {
	for _, entry := range d.Entries {
		skipped = append(append(skipped, entry), entry.Computes...)
	}
	return slices.DeleteFunc(skipped, func(e Entry) bool { return e.Skipped == "" })
}

// The keys that declare a layout.
const (
	KeyCounted  = "gpu_instances"
	KeyExplicit = "instances"
)

// Apply works out what Mokka makes of a block's layout once MIG is on. Entries
// run in written order, each instance taking the first free placement, and one
// that fails is skipped. Neither a row's instances nor the sum of slices stops
// it, so the result may be one that Fit would refuse. The table may be nil.
func (t *Table) Apply(block *profile.MIG) Declared {
	d := Declared{Key: KeyCounted}
	if block == nil {
		return d
	}
	if block.Instances != nil {
		d.Key = KeyExplicit
		for i, gi := range block.Instances {
			e := Entry{Path: item("", d.Key, i), Name: gi.Profile, ProfileID: gi.ProfileID, Start: gi.PlacementStart, id: &gi.ID}
			for j, ci := range gi.ComputeInstances {
				path := item(e.Path, ".compute_instances", j)
				e.Computes = append(e.Computes, Entry{Path: path, Name: ci.Profile, ProfileID: ci.ProfileID, id: &ci.ID})
			}
			t.declare(&d, e, gi.ComputeInstances == nil)
		}
		return d
	}
	for i, gi := range block.GPUInstances {
		e := Entry{Path: item("", d.Key, i), Name: gi.Profile, ProfileID: gi.ProfileID, Request: Request{Count: gi.Count}}
		for j, ci := range gi.ComputeInstances {
			path := item(e.Path, ".compute_instances", j)
			e.Computes = append(e.Computes, Entry{Path: path, Name: ci.Profile, ProfileID: ci.ProfileID, Request: Request{Count: ci.Count}})
		}
		t.declare(&d, e, len(gi.ComputeInstances) == 0)
	}
	return d
}

func item(parent, key string, index int) string { return fmt.Sprintf("%s%s[%d]", parent, key, index) }

// declare runs one GPU instance entry. With implied set, its instances get the
// compute instance that their name stands for.
func (t *Table) declare(d *Declared, e Entry, implied bool) {
	var named *Row
	if e.Name != "" {
		e.Row, named = t.Lookup(e.Name)
	} else if e.ProfileID != nil {
		if e.Row = t.ByID(*e.ProfileID); e.Row != nil {
			named = e.Row.Computes.Whole()
		}
	}
	if e.Row != nil {
		e.Split = e.Row.split(e.Computes)
	}
	if implied && named != nil && len(named.Placements) > 0 {
		e.Split = Layout{{Row: named, Placement: named.Placements[0], Entry: -1}}
	}
	before := len(d.Layout)
	d.Layout = t.place(d.Layout, &e, len(d.Entries))
	for i := before; i < len(d.Layout); i++ {
		d.Layout[i].Computes = slices.Clone(e.Split)
	}
	d.Entries = append(d.Entries, e)
}

// split runs the compute instance entries of one GPU instance.
func (r *Row) split(entries []Entry) (layout Layout) {
	for i := range entries {
		e := &entries[i]
		if e.Name != "" {
			e.Row = r.Compute(e.Name)
		} else if e.ProfileID != nil {
			e.Row = r.Computes.ByEnum(*e.ProfileID)
		}
		layout = r.Computes.place(layout, e, i)
	}
	return layout
}

// place adds an entry's instances to layout until one fails.
func (t *Table) place(layout Layout, e *Entry, index int) Layout {
	for e.Count = max(e.Count, 1); e.Placed < e.Count; e.Placed++ {
		instance := Instance{Row: e.Row, ID: uint32(len(layout)), Entry: index}
		if e.id != nil {
			instance.ID = *e.id
		}
		if instance.Placement, e.Skipped = t.findPlacement(layout, e, instance.ID); e.Skipped != "" {
			break
		}
		layout = append(layout, instance)
	}
	return layout
}

// findPlacement returns where an entry's next instance goes, or why it is skipped.
func (t *Table) findPlacement(layout Layout, e *Entry, id uint32) (p profile.Placement, skipped Reason) {
	if e.Row == nil {
		return p, Unknown
	}
	p, found := layout.FirstFree(e.Row)
	if e.Start != nil {
		if p, found = e.Row.At(*e.Start); !found {
			return p, StartUnlisted
		}
		if !layout.Free(p) {
			return p, StartTaken
		}
	}
	switch {
	case !found || len(layout) >= t.Slices:
		return p, NoRoom
	case slices.ContainsFunc(layout, func(other Instance) bool { return other.ID == id }):
		return p, IDTaken
	}
	return p, ""
}
