// Package mig places Multi-Instance GPU partitions. It applies a declared
// layout as Mokka does, first-fit and in written order, and it solves exactly
// what could fit. It knows no board: everything comes from the MIG table.
//
// [NewTable] reads a GPU's table. [Table.Fit] finds places for a set of
// instances or says why there are none, [Table.Maximal] lists the ways to fill
// the GPU, and [Table.Apply] gives the outcome of a declared layout.
//
// Compute instances divide a GPU instance as GPU instances divide a GPU, so
// the same types describe both levels.
package mig

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Table is the kinds of instance that a GPU, or one GPU instance, offers.
type Table struct {
	// Slices is the number of compute slices to share out.
	Slices int
	// Units is the length of the grid that placements lie on: memory units on
	// a GPU, compute slices within a GPU instance. It is at most 8.
	Units int
	// Rows are in written order.
	Rows []*Row
}

// Row is one kind of GPU instance or compute instance.
type Row struct {
	// Name is as NVML gives it, less the "MIG ": "3g.20gb" or "1c.3g.20gb".
	Name string
	// Index is the row's position in the document's list.
	Index int
	// Enum is NVML's constant for the profile, and ID the number that the board
	// publishes for it. They differ only for GPU instances.
	Enum, ID int
	// Slices is the width in compute slices.
	Slices int
	// Instances is the most that can exist at once.
	Instances int
	// Placements are in the order in which first-fit tries them.
	Placements []profile.Placement
	Resources
	// Computes is how a GPU instance can be split. It is nil for a compute instance.
	Computes *Table
}

// Resources is what one instance has. A compute instance shares all but its
// multiprocessors with the others in its GPU instance.
type Resources struct {
	// MemoryMiB is the memory of the whole GPU instance.
	MemoryMiB uint64
	// The rest count the engines of each sort.
	Multiprocessors, CopyEngines, Decoders, Encoders, JPEG, OFA int
}

// NewTable returns the table of a GPU's mig block, or nil if it has no rows.
// Rows and placements that no board could have are left out; they occur only
// in a profile that does not load.
func NewTable(block *profile.MIG) *Table {
	if block == nil || len(block.SupportedProfiles) == 0 {
		return nil
	}
	t := &Table{Slices: max(block.MaxGPUInstances, 0)}
	t.Units = migsize.Units(min(t.Slices, maxUnits))
	for i := range block.SupportedProfiles {
		spec := &block.SupportedProfiles[i]
		enum, known := spec.NVMLProfile.NVML()
		if !known || t.ByEnum(enum) != nil {
			continue
		}
		row := &Row{
			Name: spec.Name, Index: i, Enum: enum, ID: spec.ProfileID, Slices: spec.NVMLProfile.Slices(), Instances: spec.Instances,
			Resources: Resources{spec.MemoryMB, spec.Multiprocessors, spec.CopyEngines, spec.Decoders, spec.Encoders, spec.JPEG, spec.OFA},
		}
		for _, p := range spec.Placements {
			if _, repeated := row.At(int(p.Start)); !repeated && p.Size > 0 && uint64(p.Start)+uint64(p.Size) <= maxUnits {
				row.Placements = append(row.Placements, p)
				// A GPU may have fewer slices than the table that it inherits.
				t.Units = max(t.Units, migsize.Units(int(p.Start+p.Size)))
			}
		}
		row.Computes = computeTable(row, spec.ComputeInstances)
		t.Rows = append(t.Rows, row)
	}
	return t
}

func computeTable(parent *Row, specs []profile.ComputeRow) *Table {
	t := &Table{Slices: parent.Slices, Units: parent.Slices}
	for i, spec := range specs {
		enum, known := spec.NVMLProfile.NVML()
		if !known || t.ByEnum(enum) != nil {
			continue
		}
		row := &Row{
			Name: parent.Name, Index: i, Enum: enum, ID: enum, Slices: spec.NVMLProfile.Slices(), Instances: spec.Instances,
			Resources: Resources{
				parent.MemoryMiB, spec.Multiprocessors, spec.SharedCopyEngines, spec.Decoders, spec.Encoders, spec.JPEG, spec.OFA,
			},
		}
		if row.Slices != parent.Slices {
			row.Name = fmt.Sprintf("%dc.%s", row.Slices, parent.Name)
		}
		for k := range min(spec.Instances, t.Slices/row.Slices) {
			row.Placements = append(row.Placements, profile.Placement{Start: uint32(k * row.Slices), Size: uint32(row.Slices)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// lowest returns the matching row with the lowest enum, or nil.
func (t *Table) lowest(matches func(*Row) bool) *Row {
	var found *Row
	if t != nil {
		for _, row := range t.Rows {
			if matches(row) && (found == nil || row.Enum < found.Enum) {
				found = row
			}
		}
	}
	return found
}

// ByEnum returns the row with this NVML constant, or nil.
func (t *Table) ByEnum(enum int) *Row { return t.lowest(func(r *Row) bool { return r.Enum == enum }) }

// ByID returns the row that the board publishes under id, or nil.
func (t *Table) ByID(id int) *Row { return t.lowest(func(r *Row) bool { return r.ID == id }) }

// ByName returns the row with exactly this name, or nil.
func (t *Table) ByName(name string) *Row {
	return t.lowest(func(r *Row) bool { return r.Name == name })
}

// Whole returns the row that takes every slice, or nil. Among compute
// instances, that is the default one.
func (t *Table) Whole() *Row { return t.lowest(func(r *Row) bool { return r.Slices == t.Slices }) }

// Lookup resolves the name of a MIG device, such as "3g.20gb" or "1c.3g.20gb",
// to its GPU instance and compute instance. Like Mokka it does not parse the
// name, so "3c.3g.20gb" is unknown.
func (t *Table) Lookup(name string) (gpu, compute *Row) {
	if gpu = t.lowest(func(r *Row) bool { return r.Computes.ByName(name) != nil }); gpu == nil {
		return nil, nil
	}
	return gpu, gpu.Computes.ByName(name)
}

// Compute resolves what a layout calls one of the row's compute instances: a
// width such as "1c", or a full name. It returns nil if there is none.
func (r *Row) Compute(name string) *Row {
	if len(name) == 2 && name[1] == 'c' {
		if enum, ok := profile.ComputeInstanceProfile(name[:1] + "_SLICE").NVML(); ok {
			return r.Computes.ByEnum(enum)
		}
	}
	return r.Computes.ByName(name)
}

// At returns the row's placement with this start.
func (r *Row) At(start int) (profile.Placement, bool) {
	for _, p := range r.Placements {
		if int(p.Start) == start {
			return p, true
		}
	}
	return profile.Placement{}, false
}

// String returns the row's name for a message, in quotes if it is unusual.
func (r *Row) String() string { return wording.Label(r.Name) }

// Starts returns where the row can start, in words: "0, 2 or 4".
func (r *Row) Starts() string {
	starts := make([]string, len(r.Placements))
	for i, p := range r.Placements {
		starts[i] = strconv.Itoa(int(p.Start))
	}
	slices.Sort(starts)
	return cmp.Or(wording.List(starts, "or"), "no unit")
}
