// Package migwrite turns MIG layouts and rows back into the format's types, for
// whatever edits a document. It is the inverse of [mig.Table.Apply] and [mig.NewTable].
package migwrite

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Records returns the layout in the explicit form, ordered by id, such that
// Apply makes the same instances of it. Profiles go by name where a name leads
// back to them, and otherwise, or with byID set, by id.
func Records(t *mig.Table, layout mig.Layout, byID bool) []profile.GPUInstance {
	records := make([]profile.GPUInstance, len(layout))
	for i, gi := range layout {
		record := profile.GPUInstance{ID: gi.ID, PlacementStart: new(int(gi.Start)), ComputeInstances: []profile.ComputeInstance{}}
		record.Profile, record.ProfileID = reference(t, gi.Row, byID)
		// A record cannot place a compute instance, but their order can.
		for _, ci := range gi.Computes.ByStart() {
			inner := profile.ComputeInstance{ID: ci.ID}
			inner.Profile, inner.ProfileID = computeReference(gi.Row, ci.Row, byID)
			record.ComputeInstances = append(record.ComputeInstances, inner)
		}
		if !byID && gi.Unsplit() && gi.Computes[0].ID == 0 {
			record.ComputeInstances = nil
		}
		records[i] = record
	}
	slices.SortFunc(records, func(a, b profile.GPUInstance) int { return int(int64(a.ID) - int64(b.ID)) })
	return records
}

// Counts returns the layout in the counted form, in the order given, and
// whether Apply makes the same instances of that, in the same places.
func Counts(t *mig.Table, layout mig.Layout) ([]profile.CountedGPUInstance, bool) {
	var entries []profile.CountedGPUInstance
	for i, gi := range layout {
		if i > 0 && layout[i-1].Row == gi.Row && SameSplit(layout[i-1].Computes, gi.Computes) {
			entries[len(entries)-1].Count++
			continue
		}
		entry := profile.CountedGPUInstance{Count: 1}
		entry.Profile, entry.ProfileID = reference(t, gi.Row, false)
		if !gi.Unsplit() {
			entry.ComputeInstances = countedComputes(gi)
		}
		entries = append(entries, entry)
	}
	made := t.Apply(&profile.MIG{GPUInstances: entries}).Layout
	return entries, slices.EqualFunc(made, layout, func(a, b mig.Instance) bool {
		return a.Row == b.Row && a.Placement == b.Placement && SameSplit(a.Computes, b.Computes)
	})
}

func countedComputes(i mig.Instance) (entries []profile.CountedComputeInstance) {
	rows := i.Computes.ByStart().Rows()
	for k, row := range rows {
		if k == 0 || rows[k-1] != row {
			var entry profile.CountedComputeInstance
			entry.Profile, entry.ProfileID = computeReference(i.Row, row, false)
			entries = append(entries, entry)
		}
		entries[len(entries)-1].Count++
	}
	return entries
}

// SameSplit reports whether two GPU instances' compute instances are of the same rows, in the same order.
func SameSplit(a, b mig.Layout) bool { return slices.Equal(a.ByStart().Rows(), b.ByStart().Rows()) }

// reference returns how a layout refers to a row: by its name or by its id.
func reference(t *mig.Table, row *mig.Row, byID bool) (name string, id *int) {
	if found, _ := t.Lookup(row.Name); found == row && !byID {
		return row.Name, nil
	}
	return "", new(row.ID)
}

// computeReference is reference for one of a row's compute instances.
func computeReference(r *mig.Row, compute *mig.Row, byID bool) (name string, id *int) {
	if name = fmt.Sprintf("%dc", compute.Slices); r.Compute(name) == compute && !byID {
		return name, nil
	}
	return "", new(compute.Enum)
}

// ComputeRow returns a kind of compute instance for the row, sharing its engines.
func ComputeRow(r *mig.Row, slices, multiprocessors int) profile.ComputeRow {
	return profile.ComputeRow{
		NVMLProfile: profile.ComputeInstanceProfile(fmt.Sprintf("%d_SLICE", slices)),
		Instances:   r.Slices / slices, Multiprocessors: multiprocessors,
		SharedCopyEngines: r.CopyEngines, Decoders: r.Decoders, Encoders: r.Encoders, JPEG: r.JPEG, OFA: r.OFA,
	}
}

// UsualComputeRows returns the compute instances that real boards offer in a
// row like this one: 1 to 4 slices (but not 3 within 4) and the full width. Only
// the full width gets the spare multiprocessors, so a narrower one gets the lowest
// number for each slice that any row of the table has.
func UsualComputeRows(t *mig.Table, row *mig.Row) (computes []profile.ComputeRow) {
	perSlice := row.Multiprocessors / row.Slices
	for _, other := range t.Rows {
		if other.Multiprocessors > 0 {
			perSlice = min(perSlice, other.Multiprocessors/other.Slices)
		}
	}
	for slices := 1; slices < row.Slices && slices <= 4; slices++ {
		if slices != 3 || row.Slices != 4 {
			computes = append(computes, ComputeRow(row, slices, slices*perSlice))
		}
	}
	return append(computes, ComputeRow(row, row.Slices, row.Multiprocessors))
}
