package engine

import (
	"slices"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
)

var (
	getGpuInstanceInfo = calls.add("GpuInstanceGetInfo", guarded).keysBy(migLayoutKeys)
	destroyGpuInstance = calls.add("GpuInstanceDestroy", guarded).keysBy(migLayoutKeys)
)

// GpuInstance is a handle to a GPU instance. One instance always has the same
// handle. Once it is destroyed, the handle is an invalid argument for good, as a
// nil one is.
type GpuInstance struct {
	gpu       *gpu
	row       *mig.Row
	placement profile.Placement
	id        uint32
	destroyed atomic.Bool
	// ids numbers its compute instances. It is guarded by node.mu.
	ids idCounter
}

// GpuInstanceInfo describes a GPU instance.
type GpuInstanceInfo struct {
	// Device is the GPU that holds it.
	Device *Device
	// Id is unique on that GPU.
	Id uint32
	// ProfileId is the id that the board publishes, not NVML's constant.
	ProfileId uint32
	// Placement counts memory units.
	Placement nvml.GpuInstancePlacement
}

// enterProfile begins a call about one profile on a GPU whose MIG mode is on.
// unknown is the answer for a profile that the GPU lacks.
func (d *Device) enterProfile(c *call, info *nvml.GpuInstanceProfileInfo, unknown nvml.Return) (*partitioning, *mig.Row, nvml.Return) {
	live, ret := d.enterMIG(c)
	ret = valid(info != nil, supported(live.enabled, ret))
	row, ret := rowByID(live.table, block(info).Id, unknown, ret)
	return live, row, ret
}

// GetGpuInstanceRemainingCapacity returns how many more instances of a profile fit.
func (d *Device) GetGpuInstanceRemainingCapacity(info *nvml.GpuInstanceProfileInfo) (int, nvml.Return) {
	live, row, ret := d.enterProfile(getInstanceCapacity, info, nvml.ERROR_NOT_SUPPORTED)
	if ret != nvml.SUCCESS {
		return 0, ret
	}
	return live.table.Room(live.layout, row), ret
}

// GetGpuInstances returns the instances of a profile, by id. A declared layout
// can have more than the profile's InstanceCount; the list stops there, because
// C callers size their buffer by it.
func (d *Device) GetGpuInstances(info *nvml.GpuInstanceProfileInfo) ([]*GpuInstance, nvml.Return) {
	live, row, ret := d.enterProfile(getGpuInstances, info, nvml.ERROR_INVALID_ARGUMENT)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	found := slices.DeleteFunc(slices.Clone(live.instances), func(gi *GpuInstance) bool { return gi.row != row })
	return found[:min(len(found), row.Instances)], ret
}

// GetGpuInstanceById returns the instance with an id.
func (d *Device) GetGpuInstanceById(id int) (*GpuInstance, nvml.Return) {
	live, ret := d.enterMIG(getGpuInstanceByID)
	if ret = supported(live.enabled, ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	if gi := live.instance(id); gi != nil {
		return gi, ret
	}
	return nil, nvml.ERROR_NOT_FOUND
}

// CreateGpuInstance creates an instance, with no compute instance, at the
// profile's first free placement.
func (d *Device) CreateGpuInstance(info *nvml.GpuInstanceProfileInfo) (*GpuInstance, nvml.Return) {
	return d.createInstance(createGpuInstance, info, nil)
}

// CreateGpuInstanceWithPlacement creates an instance at one of the profile's placements.
func (d *Device) CreateGpuInstanceWithPlacement(info *nvml.GpuInstanceProfileInfo, placement *nvml.GpuInstancePlacement) (*GpuInstance, nvml.Return) {
	return d.createInstance(createPlacedGpuInstance, info, new(profile.Placement(block(placement))))
}

func (d *Device) createInstance(c *call, info *nvml.GpuInstanceProfileInfo, at *profile.Placement) (gi *GpuInstance, ret nvml.Return) {
	_, row, ret := d.enterProfile(c, info, nvml.ERROR_INVALID_ARGUMENT)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	ret = d.record(c, func(_ *state, e edit) nvml.Return {
		live := d.mig.live.Load()
		if !live.enabled {
			return nvml.ERROR_NOT_SUPPORTED
		}
		layout := live.draft()
		placement, ret := findPlace(live.table, layout, row, at)
		if ret != nvml.SUCCESS {
			return ret
		}
		gi = &GpuInstance{gpu: d.gpu, row: row, placement: placement, id: d.mig.ids.next(layout, migsize.GPUInstanceIDs)}
		d.mig.pendingGPU = gi
		return live.record(e, append(layout, mig.Instance{Row: row, Placement: placement, ID: gi.id}))
	})
	return answer(gi, ret)
}

// findPlace returns where a new instance goes: at, or if that is nil, the first
// free placement. Unlike Mokka, it honours the row's instances and the slices.
func findPlace(table *mig.Table, layout mig.Layout, row *mig.Row, at *profile.Placement) (profile.Placement, nvml.Return) {
	placement, free := layout.FirstFree(row)
	if at != nil {
		if !slices.Contains(row.Placements, *at) {
			return placement, nvml.ERROR_INVALID_ARGUMENT
		}
		placement, free = *at, layout.Free(*at)
	}
	if !free || !table.Allows(layout, row) {
		return placement, nvml.ERROR_INSUFFICIENT_RESOURCES
	}
	return placement, nvml.SUCCESS
}

// enter begins a call on a GPU instance, and also returns its compute table.
func (gi *GpuInstance) enter(c *call) (*partitioning, *mig.Table, nvml.Return) {
	if gi == nil {
		return &unpartitioned, unpartitioned.table, nvml.ERROR_INVALID_ARGUMENT
	}
	live, ret := gi.gpu.handle.enterMIG(c)
	return live, gi.row.Computes, valid(!gi.destroyed.Load(), ret)
}

// change records a change to the instance. decide gets the GPU's layout and the
// instance's place in it, and returns the layout that it wants.
func (gi *GpuInstance) change(c *call, decide func(layout mig.Layout, at int) (mig.Layout, nvml.Return)) nvml.Return {
	if _, _, ret := gi.enter(c); ret != nvml.SUCCESS {
		return ret
	}
	return gi.gpu.handle.record(c, func(_ *state, e edit) nvml.Return {
		// Another process may have destroyed it since the call began.
		live := gi.gpu.mig.live.Load()
		at := slices.Index(live.instances, gi)
		if at < 0 {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		layout, ret := decide(live.draft(), at)
		if ret != nvml.SUCCESS {
			return ret
		}
		return live.record(e, layout)
	})
}

// GetInfo describes the instance.
func (gi *GpuInstance) GetInfo() (GpuInstanceInfo, nvml.Return) {
	if _, _, ret := gi.enter(getGpuInstanceInfo); ret != nvml.SUCCESS {
		return GpuInstanceInfo{}, ret
	}
	return GpuInstanceInfo{gi.gpu.handle, gi.id, uint32(gi.row.ID), nvml.GpuInstancePlacement(gi.placement)}, nvml.SUCCESS
}

// Destroy removes the instance. While it has compute instances, it answers ERROR_IN_USE.
func (gi *GpuInstance) Destroy() nvml.Return {
	return gi.change(destroyGpuInstance, func(layout mig.Layout, at int) (mig.Layout, nvml.Return) {
		if len(layout[at].Computes) > 0 {
			return nil, nvml.ERROR_IN_USE
		}
		return slices.Delete(layout, at, at+1), nvml.SUCCESS
	})
}
