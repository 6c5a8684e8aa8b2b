package migplan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
)

// ComputeKinds returns the kinds of compute instance that the planner offers in
// a row, widest first. Of two with one width it uses the plain one.
func ComputeKinds(row *mig.Row) []*mig.Row {
	kinds := slices.DeleteFunc(slices.Clone(row.Computes.Rows), func(kind *mig.Row) bool {
		return slices.ContainsFunc(row.Computes.Rows, func(other *mig.Row) bool {
			return other.Slices == kind.Slices && other.Enum < kind.Enum
		})
	})
	slices.SortFunc(kinds, mig.Larger)
	return kinds
}

// Splits returns the ways to fill a row's instance with compute instances,
// coarsest first.
func Splits(row *mig.Row) (splits []mig.Layout) {
	for _, full := range row.Computes.Only(ComputeKinds(row)).Maximal() {
		split, _ := splitInto(row, full.Rows())
		splits = append(splits, split)
	}
	return splits
}

// splitInto places compute instances in a row's instance, if they fit.
func splitInto(row *mig.Row, kinds []*mig.Row) (mig.Layout, bool) {
	slices.SortFunc(kinds, mig.Larger)
	plan, conflict := row.Computes.Fit(nil, mig.Tally(kinds))
	for i := range plan.Instances {
		plan.Instances[i].ID = uint32(i)
	}
	return plan.Instances, conflict == nil
}

// OneMore returns an instance's compute instances with another of a kind, if it
// fits. One that is not split yet gives up its default compute instance for it.
func OneMore(instance mig.Instance, kind *mig.Row) (mig.Layout, bool) {
	if instance.Unsplit() && kind.Slices < instance.Row.Slices {
		instance.Computes = nil
	}
	return splitInto(instance.Row, append(instance.Computes.Rows(), kind))
}

// OneFewer returns them with one less of a kind, if there is one.
func OneFewer(instance mig.Instance, kind *mig.Row) (mig.Layout, bool) {
	kinds := instance.Computes.Rows()
	at := slices.Index(kinds, kind)
	if at < 0 {
		return nil, false
	}
	return splitInto(instance.Row, slices.Delete(kinds, at, at+1))
}

// widths returns the slices of each compute instance, in rising order.
func widths(split mig.Layout) (all []int) {
	for _, compute := range split {
		all = append(all, compute.Row.Slices)
	}
	slices.Sort(all)
	return all
}

// SameWidths reports whether two sets of compute instances divide a GPU instance in the same way.
func SameWidths(a, b mig.Layout) bool { return slices.Equal(widths(a), widths(b)) }

// SplitLabel names a set of compute instances: "3c + 2 × 1c".
func SplitLabel(split mig.Layout) string {
	rows := split.Rows()
	slices.SortFunc(rows, mig.Larger)
	var parts []string
	for _, request := range mig.Tally(rows) {
		if part := fmt.Sprintf("%dc", request.Row.Slices); request.Count == 1 {
			parts = append(parts, part)
		} else {
			parts = append(parts, fmt.Sprintf("%d × %s", request.Count, part))
		}
	}
	return cmp.Or(strings.Join(parts, " + "), "none")
}

// Resplit returns the layout with other compute instances in one instance.
func Resplit(layout mig.Layout, which int, split mig.Layout) mig.Layout {
	layout = slices.Clone(layout)
	layout[which].Computes = split
	return layout
}
