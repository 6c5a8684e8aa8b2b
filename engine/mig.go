package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// migState holds a GPU's instances. The overrides decide what they are: a
// setter records the layout that it wants, and reconcileMIG makes it so.
type migState struct {
	// table is the profile's, which no override changes. It and live are nil
	// for a GPU without one.
	table *mig.Table
	live  atomic.Pointer[partitioning]
	// The rest is guarded by node.mu. applied is the mig block that live reflects.
	applied *profile.MIG
	ids     idCounter
	// These hold the instance that a setter is creating. reconcileMIG reuses the
	// handle, so the setter can return it and its chosen placement is kept.
	pendingGPU     *GpuInstance
	pendingCompute *ComputeInstance
}

// partitioning is a GPU's instances at one moment. It never changes.
type partitioning struct {
	table   *mig.Table
	enabled bool
	// instances, computes and devices are ordered by id.
	instances []*GpuInstance
	computes  []*ComputeInstance
	devices   []*Device
	// layout has an entry for each of instances.
	layout mig.Layout
}

// idCounter hands out instance ids in rising order, as Mokka does.
type idCounter uint64

// pass moves the counter beyond an id that is in use.
func (c *idCounter) pass(id uint32) { *c = max(*c, idCounter(id)+1) }

// next returns the id for a new instance in layout. A driver has only count ids,
// and programs look each one up in its table of device minors. So once the
// counter has passed them all, next returns the lowest id that is free.
func (c *idCounter) next(layout mig.Layout, count idCounter) (id uint32) {
	if *c < count {
		return uint32(*c)
	}
	for slices.ContainsFunc(layout, func(i mig.Instance) bool { return i.ID == id }) {
		id++
	}
	return id
}

// migDevices returns the GPU's MIG devices in order. It takes no lock.
func (g *gpu) migDevices() []*Device {
	if live := g.mig.live.Load(); live != nil {
		return live.devices
	}
	return nil
}

// migCondition is a set of the states of MIG that keep some calls from working.
type migCondition uint8

const (
	// migModeOn: the GPU has a MIG table, and MIG is enabled.
	migModeOn migCondition = 1 << iota
	// migPartitioned: it also has a GPU instance.
	migPartitioned
)

func (p *partitioning) conditions() migCondition {
	switch {
	case p == nil || !p.enabled:
		return 0
	case len(p.instances) == 0:
		return migModeOn
	}
	return migModeOn | migPartitioned
}

func (s *state) migEnabled() bool { return s.migConditions&migModeOn != 0 }

func (p *partitioning) instance(id int) *GpuInstance {
	if p != nil {
		for _, gi := range p.instances {
			if int(gi.id) == id {
				return gi
			}
		}
	}
	return nil
}

func (p *partitioning) computesOf(gi *GpuInstance) []*ComputeInstance {
	return slices.DeleteFunc(slices.Clone(p.computes), func(ci *ComputeInstance) bool { return ci.parent != gi })
}

// draft returns a copy of the layout for a setter to change.
func (p *partitioning) draft() mig.Layout {
	layout := slices.Clone(p.layout)
	for i := range layout {
		layout[i].Computes = slices.Clone(layout[i].Computes)
	}
	return layout
}

// reconcileMIG brings the GPU's instances in line with its next state. It runs
// under node.mu after every change to the overrides.
func (g *gpu) reconcileMIG(next *state) {
	m := &g.mig
	defer func() { m.pendingGPU, m.pendingCompute = nil, nil }()
	old := m.live.Load()
	if m.table == nil || old != nil && sameMIG(m.applied, next.MIG) {
		return
	}
	old = cmp.Or(old, &unpartitioned)
	wanted, table := block(next.MIG), *m.table
	table.Slices = max(wanted.MaxGPUInstances, 0)
	live := &partitioning{table: &table, enabled: wanted.ModeCurrent == profile.Enabled}

	// Instances keep their handles only under an explicit layout, on a GPU that stays enabled.
	kept := old
	if !old.enabled || !live.enabled || wanted.Instances == nil {
		kept, m.ids = &unpartitioned, 0
	}
	if live.enabled {
		layout := kept.layoutFor(&table, &wanted)
		slices.SortFunc(layout, byID)
		for _, instance := range layout {
			g.adoptInstance(live, kept, instance)
		}
	}
	m.applied = next.MIG
	m.live.Store(live)
	old.retire(live)
}

// sameMIG reports whether two blocks mean the same, their tables aside.
func sameMIG(a, b *profile.MIG) bool {
	// The JSON tags omit an empty list exactly where it means the same as none.
	encode := func(m profile.MIG) []byte {
		m.SupportedProfiles = nil
		encoded, _ := json.Marshal(m)
		return encoded
	}
	return a == b || bytes.Equal(encode(block(a)), encode(block(b)))
}

func byID(a, b mig.Instance) int { return cmp.Compare(a.ID, b.ID) }

// layoutFor returns the layout that a block declares. An instance that gives no
// start stays where it is, unless that would cost another its place.
func (p *partitioning) layoutFor(table *mig.Table, wanted *profile.MIG) mig.Layout {
	fresh := table.Apply(wanted)
	if len(p.instances) == 0 {
		return fresh.Layout
	}
	var staying, others []profile.GPUInstance
	for i, record := range wanted.Instances {
		if gi := p.instance(int(record.ID)); gi != nil && gi.row == fresh.Entries[i].Row && record.PlacementStart == nil {
			record.PlacementStart = new(int(gi.placement.Start))
			staying = append(staying, record)
		} else {
			others = append(others, record)
		}
	}
	if settled := table.Apply(&profile.MIG{Instances: append(staying, others...)}).Layout; len(settled) >= len(fresh.Layout) {
		return settled
	}
	return fresh.Layout
}

// adoptInstance adds a GPU instance to live, and reuses the handles that it has in kept.
func (g *gpu) adoptInstance(live, kept *partitioning, instance mig.Instance) {
	gi := &GpuInstance{gpu: g, row: instance.Row, placement: instance.Placement, id: instance.ID}
	for _, known := range []*GpuInstance{kept.instance(int(gi.id)), g.mig.pendingGPU} {
		if known != nil && known.id == gi.id && known.row == gi.row && known.placement == gi.placement {
			gi = known
		}
	}
	g.mig.ids.pass(gi.id)
	live.instances = append(live.instances, gi)

	known := kept.computesOf(gi)
	if pending := g.mig.pendingCompute; pending != nil && pending.parent == gi {
		known = append(known, pending)
	}
	computes, ok := gi.placeComputes(instance.Computes, known)
	if !ok {
		computes, _ = gi.placeComputes(instance.Computes, nil)
	}
	slices.SortFunc(computes, func(a, b *ComputeInstance) int { return cmp.Compare(a.id, b.id) })
	placed := mig.Instance{Row: gi.row, Placement: gi.placement, ID: gi.id}
	for _, ci := range computes {
		gi.ids.pass(ci.id)
		live.computes, live.devices = append(live.computes, ci), append(live.devices, ci.device)
		placed.Computes = append(placed.Computes, mig.Instance{Row: ci.row, Placement: ci.placement, ID: ci.id})
	}
	live.layout = append(live.layout, placed)
}

// placeComputes returns handles for the wanted compute instances. The overrides
// have no key for their placement, so the known ones stay where they are and new
// ones take the free places. It returns false if they do not all fit that way.
func (gi *GpuInstance) placeComputes(wanted mig.Layout, known []*ComputeInstance) (computes []*ComputeInstance, ok bool) {
	var taken, added mig.Layout
	for _, want := range wanted {
		if at := slices.IndexFunc(known, func(ci *ComputeInstance) bool { return ci.id == want.ID && ci.row == want.Row }); at < 0 {
			added = append(added, want)
		} else if taken.Free(known[at].placement) {
			computes, taken = append(computes, known[at]), append(taken, mig.Instance{Placement: known[at].placement})
		} else {
			return nil, false
		}
	}
	for _, want := range added {
		if want.Placement, ok = taken.FirstFree(want.Row); !ok {
			return nil, false
		}
		computes, taken = append(computes, gi.newCompute(want)), append(taken, want)
	}
	return computes, true
}

// retire turns the handles that live no longer has into invalid arguments.
func (p *partitioning) retire(live *partitioning) {
	for _, gi := range p.instances {
		if !slices.Contains(live.instances, gi) {
			gi.destroyed.Store(true)
		}
	}
	for _, device := range p.devices {
		if !slices.Contains(live.devices, device) {
			device.part.destroyed.Store(true)
		}
	}
}
