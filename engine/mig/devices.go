package mig

import "slices"

// Devices asks for MIG devices by kind, as Kubernetes and mig-parted do,
// leaving open which of them share a GPU instance.
type Devices struct {
	// Compute is one of GPU.Computes. If it is nil, each device is a GPU
	// instance with no compute instance.
	GPU, Compute *Row
	// Count is the number of devices.
	Count int
}

// FitDevices is Fit for MIG devices. Those narrower than their GPU instance
// share as few GPU instances as they can.
func (t *Table) FitDevices(used Layout, devices []Devices) (Plan, *Conflict) {
	var requests []Request
	wanted := map[*Row][]*Row{}
	for _, d := range devices {
		if _, seen := wanted[d.GPU]; !seen {
			requests = append(requests, Request{Row: d.GPU})
		}
		// More than this cannot fit, and would conflict in the same way.
		count := min(max(d.Count, 0), (maxUnits+1)*maxUnits)
		wanted[d.GPU] = append(wanted[d.GPU], slices.Repeat([]*Row{d.Compute}, count)...)
	}
	groups := map[*Row][][]*Row{}
	for i := range requests {
		row := requests[i].Row
		groups[row] = row.pack(wanted[row])
		requests[i].Count = len(groups[row])
	}
	plan, conflict := t.Fit(used, requests)
	for i, gi := range plan.Instances {
		if group := groups[gi.Row][0]; group[0] != nil {
			inner, _ := gi.Row.Computes.Fit(nil, Tally(group))
			plan.Instances[i].Computes = inner.Instances
		}
		groups[gi.Row] = groups[gi.Row][1:]
	}
	return plan, conflict
}

// pack divides compute instances among the fewest GPU instances of the row.
// Where no GPU could hold them all, it settles for the first way that it finds.
func (r *Row) pack(computes []*Row) (best [][]*Row) {
	exact := len(computes) <= maxUnits
	var groups [][]*Row
	var place func(rest []*Row)
	place = func(rest []*Row) {
		if best != nil && (!exact || len(groups) >= len(best)) {
			return
		}
		if len(rest) == 0 || len(groups) > maxUnits {
			best = slices.Clone(groups)
			return
		}
		for i, group := range groups {
			if more := slices.Concat(group, rest[:1]); !slices.Contains(more, nil) && r.Computes.Fits(nil, Tally(more)) {
				groups[i] = more
				place(rest[1:])
				groups[i] = group
			}
		}
		groups = append(groups, rest[:1])
		place(rest[1:])
		groups = groups[:len(groups)-1]
	}
	place(computes)
	return best
}
