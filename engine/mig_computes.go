package engine

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
)

var (
	getComputeProfile      = calls.add("GetComputeInstanceProfileInfo", guarded, migTableKey)
	getComputeProfileV     = calls.add("GetComputeInstanceProfileInfoV", guarded, migTableKey)
	getComputePlacements   = calls.add("GetComputeInstancePossiblePlacements", guarded, migTableKey)
	getComputeCapacity     = calls.add("GetComputeInstanceRemainingCapacity", guarded).keysBy(migLayoutKeys)
	getComputeInstances    = calls.add("GetComputeInstances", guarded).keysBy(migLayoutKeys)
	getComputeInstanceByID = calls.add("GetComputeInstanceById", guarded).keysBy(migLayoutKeys)
	createCompute          = calls.add("CreateComputeInstance", guarded).keysBy(migLayoutKeys)
	createPlacedCompute    = calls.add("CreateComputeInstanceWithPlacement", guarded).keysBy(migLayoutKeys)
	getComputeInstanceInfo = calls.add("ComputeInstanceGetInfo", guarded).keysBy(migLayoutKeys)
	destroyComputeInstance = calls.add("ComputeInstanceDestroy", guarded).keysBy(migLayoutKeys)
)

// ComputeInstance is a handle to a compute instance, which backs one MIG device.
// Once the instance is destroyed, the handle is an invalid argument for good.
type ComputeInstance struct {
	parent    *GpuInstance
	row       *mig.Row
	placement profile.Placement
	id        uint32
	device    *Device
}

// ComputeInstanceInfo describes a compute instance.
type ComputeInstanceInfo struct {
	// Device is the physical GPU.
	Device *Device
	// GpuInstance is the instance that it is part of.
	GpuInstance *GpuInstance
	// Id is unique in that instance, and ProfileId is NVML's constant.
	Id        uint32
	ProfileId uint32
	// Placement counts compute slices.
	Placement nvml.ComputeInstancePlacement
}

func (gi *GpuInstance) newCompute(instance mig.Instance) *ComputeInstance {
	part := &partition{
		name: gi.gpu.productName() + " MIG " + instance.Row.Name, uuid: uuids.MIG(gi.gpu.base.UUID, gi.id, instance.ID),
		memoryBytes: mebibytes(gi.row.MemoryMiB), gpuInstance: gi.id, computeInstance: instance.ID,
	}
	return &ComputeInstance{gi, instance.Row, instance.Placement, instance.ID, &Device{gpu: gi.gpu, part: part}}
}

// enterProfile begins a call about one of the instance's compute profiles.
func (gi *GpuInstance) enterProfile(c *call, info *nvml.ComputeInstanceProfileInfo) (*partitioning, *mig.Row, nvml.Return) {
	live, table, ret := gi.enter(c)
	row, ret := rowByEnum(table, int(block(info).Id), nvml.COMPUTE_INSTANCE_PROFILE_COUNT, valid(info != nil, ret))
	return live, row, ret
}

// GetComputeInstanceRemainingCapacity returns how many more compute instances
// of a profile fit.
func (gi *GpuInstance) GetComputeInstanceRemainingCapacity(info *nvml.ComputeInstanceProfileInfo) (int, nvml.Return) {
	live, row, ret := gi.enterProfile(getComputeCapacity, info)
	at := slices.Index(live.instances, gi)
	if ret = valid(at >= 0, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return gi.row.Computes.Room(live.layout[at].Computes, row), ret
}

// GetComputeInstances returns the compute instances of a profile, by id.
func (gi *GpuInstance) GetComputeInstances(info *nvml.ComputeInstanceProfileInfo) ([]*ComputeInstance, nvml.Return) {
	live, row, ret := gi.enterProfile(getComputeInstances, info)
	return answer(slices.DeleteFunc(live.computesOf(gi), func(ci *ComputeInstance) bool { return ci.row != row }), ret)
}

// GetComputeInstanceById returns the compute instance with an id.
func (gi *GpuInstance) GetComputeInstanceById(id int) (*ComputeInstance, nvml.Return) {
	live, _, ret := gi.enter(getComputeInstanceByID)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	for _, ci := range live.computes {
		if ci.parent == gi && int(ci.id) == id {
			return ci, ret
		}
	}
	return nil, nvml.ERROR_NOT_FOUND
}

// CreateComputeInstance creates a compute instance, and so a MIG device, at the
// profile's first free placement.
func (gi *GpuInstance) CreateComputeInstance(info *nvml.ComputeInstanceProfileInfo) (*ComputeInstance, nvml.Return) {
	return gi.create(createCompute, info, nil)
}

// CreateComputeInstanceWithPlacement creates a compute instance at one of the
// profile's placements. The overrides have no key for it, so another node that
// shares them sees the same compute instances with any gaps between them closed.
func (gi *GpuInstance) CreateComputeInstanceWithPlacement(info *nvml.ComputeInstanceProfileInfo, placement *nvml.ComputeInstancePlacement) (*ComputeInstance, nvml.Return) {
	return gi.create(createPlacedCompute, info, new(profile.Placement(block(placement))))
}

func (gi *GpuInstance) create(c *call, info *nvml.ComputeInstanceProfileInfo, chosen *profile.Placement) (ci *ComputeInstance, ret nvml.Return) {
	_, row, ret := gi.enterProfile(c, info)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	ret = gi.change(c, func(layout mig.Layout, at int) (mig.Layout, nvml.Return) {
		split := layout[at].Computes
		placement, ret := findPlace(gi.row.Computes, split, row, chosen)
		if ret == nvml.SUCCESS {
			instance := mig.Instance{Row: row, Placement: placement, ID: gi.ids.next(split, migsize.ComputeInstanceIDs)}
			ci = gi.newCompute(instance)
			gi.gpu.mig.pendingCompute = ci
			layout[at].Computes = append(layout[at].Computes, instance)
		}
		return layout, ret
	})
	return answer(ci, ret)
}

func (ci *ComputeInstance) enter(c *call) nvml.Return {
	_, ret := block(ci).device.enter(c)
	return ret
}

// GetInfo describes the compute instance.
func (ci *ComputeInstance) GetInfo() (ComputeInstanceInfo, nvml.Return) {
	if ret := ci.enter(getComputeInstanceInfo); ret != nvml.SUCCESS {
		return ComputeInstanceInfo{}, ret
	}
	return ComputeInstanceInfo{
		Device: ci.device.handle, GpuInstance: ci.parent, Id: ci.id, ProfileId: uint32(ci.row.ID),
		Placement: nvml.ComputeInstancePlacement(ci.placement),
	}, nvml.SUCCESS
}

// Destroy removes the compute instance and its MIG device.
func (ci *ComputeInstance) Destroy() nvml.Return {
	if ret := ci.enter(destroyComputeInstance); ret != nvml.SUCCESS {
		return ret
	}
	return ci.parent.change(destroyComputeInstance, func(layout mig.Layout, at int) (mig.Layout, nvml.Return) {
		layout[at].Computes = slices.DeleteFunc(layout[at].Computes, func(i mig.Instance) bool { return i.ID == ci.id })
		return layout, valid(!ci.device.part.destroyed.Load(), nvml.SUCCESS)
	})
}
