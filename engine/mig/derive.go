package mig

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// ComputeRow returns a kind of compute instance for the row, sharing its engines.
func (r *Row) ComputeRow(slices, multiprocessors int) profile.ComputeRow {
	return profile.ComputeRow{
		NVMLProfile: profile.ComputeInstanceProfile(fmt.Sprintf("%d_SLICE", slices)), Instances: r.Slices / slices, Multiprocessors: multiprocessors,
		SharedCopyEngines: r.CopyEngines, Decoders: r.Decoders, Encoders: r.Encoders, JPEG: r.JPEG, OFA: r.OFA,
	}
}

// UsualComputeRows returns the compute instances that real boards offer in a
// row like this one: 1 to 4 slices, bar 3 within 4, and the full width. Spare
// multiprocessors go only to the full width, so a narrower one gets as many for
// each slice as the table's leanest row has.
func (t *Table) UsualComputeRows(row *Row) (computes []profile.ComputeRow) {
	perSlice := row.Multiprocessors / row.Slices
	for _, other := range t.Rows {
		if other.Multiprocessors > 0 {
			perSlice = min(perSlice, other.Multiprocessors/other.Slices)
		}
	}
	for slices := 1; slices < row.Slices && slices <= 4; slices++ {
		if slices != 3 || row.Slices != 4 {
			computes = append(computes, row.ComputeRow(slices, slices*perSlice))
		}
	}
	return append(computes, row.ComputeRow(row.Slices, row.Multiprocessors))
}
