package engine

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// rowByEnum finds a row by NVML's constant for its profile, of which there are count.
func rowByEnum(table *mig.Table, enum, count int, ret nvml.Return) (*mig.Row, nvml.Return) {
	row := table.ByEnum(enum)
	return row, supported(row != nil, valid(within(enum, count), ret))
}

// rowByID finds a row by the id in its profile info, or answers unknown.
func rowByID(table *mig.Table, id uint32, unknown, ret nvml.Return) (*mig.Row, nvml.Return) {
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	if at := slices.IndexFunc(table.Rows, func(row *mig.Row) bool { return uint32(row.ID) == id }); at >= 0 {
		return table.Rows[at], nvml.SUCCESS
	}
	return nil, unknown
}

func instanceProfile(row *mig.Row) nvml.GpuInstanceProfileInfo_v3 {
	graphics := strings.HasSuffix(string(profile.GPUInstanceProfileFor(row.Enum)), "_GFX")
	info := nvml.GpuInstanceProfileInfo_v3{
		Id: uint32(row.ID), SliceCount: uint32(row.Slices), InstanceCount: uint32(row.Instances),
		MultiprocessorCount: narrow(row.Multiprocessors), CopyEngineCount: narrow(row.CopyEngines),
		DecoderCount: narrow(row.Decoders), EncoderCount: narrow(row.Encoders),
		JpegCount: narrow(row.JPEG), OfaCount: narrow(row.OFA), MemorySizeMB: row.MemoryMiB,
		Capabilities: flag[uint32](graphics) * nvml.GPU_INSTANCE_PROFILE_CAPS_GFX,
	}
	nvml.SetText(info.Name[:], "MIG "+row.Name)
	return info
}

func computeProfile(row *mig.Row) nvml.ComputeInstanceProfileInfo_v3 {
	info := nvml.ComputeInstanceProfileInfo_v3{
		Id: uint32(row.ID), SliceCount: uint32(row.Slices), InstanceCount: uint32(row.Instances),
		MultiprocessorCount: narrow(row.Multiprocessors), SharedCopyEngineCount: narrow(row.CopyEngines),
		SharedDecoderCount: narrow(row.Decoders), SharedEncoderCount: narrow(row.Encoders),
		SharedJpegCount: narrow(row.JPEG), SharedOfaCount: narrow(row.OFA),
	}
	nvml.SetText(info.Name[:], "MIG "+row.Name)
	return info
}

func (d *Device) profileByEnum(c *call, enum int) (nvml.GpuInstanceProfileInfo_v3, nvml.Return) {
	live, ret := d.enterMIG(c)
	row, ret := rowByEnum(live.table, enum, nvml.GPU_INSTANCE_PROFILE_COUNT, ret)
	if ret != nvml.SUCCESS {
		return nvml.GpuInstanceProfileInfo_v3{}, ret
	}
	return instanceProfile(row), ret
}

// GetGpuInstanceProfileInfo describes the profile with one of NVML's
// GPU_INSTANCE_PROFILE constants, whether or not MIG is on. The Id in it is the
// one that the board publishes, which the other calls take.
func (d *Device) GetGpuInstanceProfileInfo(enum int) (nvml.GpuInstanceProfileInfo, nvml.Return) {
	v, ret := d.profileByEnum(getInstanceProfile, enum)
	return nvml.GpuInstanceProfileInfo{
		Id: v.Id, SliceCount: v.SliceCount, InstanceCount: v.InstanceCount, MultiprocessorCount: v.MultiprocessorCount,
		CopyEngineCount: v.CopyEngineCount, DecoderCount: v.DecoderCount, EncoderCount: v.EncoderCount,
		JpegCount: v.JpegCount, OfaCount: v.OfaCount, MemorySizeMB: v.MemorySizeMB,
	}, ret
}

// GetGpuInstanceProfileInfoV is GetGpuInstanceProfileInfo with the profile's
// name, such as "MIG 1g.5gb".
func (d *Device) GetGpuInstanceProfileInfoV(enum int) (nvml.GpuInstanceProfileInfo_v3, nvml.Return) {
	return d.profileByEnum(getInstanceProfileV, enum)
}

// GetGpuInstanceProfileInfoByIdV is GetGpuInstanceProfileInfoV by published id.
func (d *Device) GetGpuInstanceProfileInfoByIdV(id int) (nvml.GpuInstanceProfileInfo_v3, nvml.Return) {
	live, ret := d.enterMIG(getInstanceProfileByID)
	row, ret := rowByID(live.table, uint32(id), nvml.ERROR_NOT_SUPPORTED, ret)
	if ret != nvml.SUCCESS {
		return nvml.GpuInstanceProfileInfo_v3{}, ret
	}
	return instanceProfile(row), ret
}

// GetGpuInstancePossiblePlacements returns every placement of a profile, free or not.
func (d *Device) GetGpuInstancePossiblePlacements(info *nvml.GpuInstanceProfileInfo) ([]nvml.GpuInstancePlacement, nvml.Return) {
	live, ret := d.enterMIG(getInstancePlacements)
	row, ret := rowByID(live.table, block(info).Id, nvml.ERROR_NOT_SUPPORTED, valid(info != nil, ret))
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	placements := make([]nvml.GpuInstancePlacement, len(row.Placements))
	for i, p := range row.Placements {
		placements[i] = nvml.GpuInstancePlacement(p)
	}
	return placements, ret
}

func (gi *GpuInstance) profileByEnum(c *call, enum, engines int) (nvml.ComputeInstanceProfileInfo_v3, nvml.Return) {
	_, table, ret := gi.enter(c)
	ret = valid(engines == nvml.COMPUTE_INSTANCE_ENGINE_PROFILE_SHARED, ret)
	row, ret := rowByEnum(table, enum, nvml.COMPUTE_INSTANCE_PROFILE_COUNT, ret)
	if ret != nvml.SUCCESS {
		return nvml.ComputeInstanceProfileInfo_v3{}, ret
	}
	info := computeProfile(row)
	info.Capabilities = flag[uint32](instanceProfile(gi.row).Capabilities != 0) * nvml.COMPUTE_INSTANCE_PROFILE_CAPS_GFX
	return info, ret
}

// GetComputeInstanceProfileInfo describes the compute profile with one of
// NVML's COMPUTE_INSTANCE_PROFILE constants, which is also its Id.
func (gi *GpuInstance) GetComputeInstanceProfileInfo(enum, engines int) (nvml.ComputeInstanceProfileInfo, nvml.Return) {
	v, ret := gi.profileByEnum(getComputeProfile, enum, engines)
	return nvml.ComputeInstanceProfileInfo{
		Id: v.Id, SliceCount: v.SliceCount, InstanceCount: v.InstanceCount, MultiprocessorCount: v.MultiprocessorCount,
		SharedCopyEngineCount: v.SharedCopyEngineCount, SharedDecoderCount: v.SharedDecoderCount,
		SharedEncoderCount: v.SharedEncoderCount, SharedJpegCount: v.SharedJpegCount, SharedOfaCount: v.SharedOfaCount,
	}, ret
}

// GetComputeInstanceProfileInfoV is GetComputeInstanceProfileInfo with the
// profile's name, such as "MIG 1c.3g.20gb".
func (gi *GpuInstance) GetComputeInstanceProfileInfoV(enum, engines int) (nvml.ComputeInstanceProfileInfo_v3, nvml.Return) {
	return gi.profileByEnum(getComputeProfileV, enum, engines)
}

// GetComputeInstancePossiblePlacements returns every placement of a compute
// profile, in compute slices.
func (gi *GpuInstance) GetComputeInstancePossiblePlacements(info *nvml.ComputeInstanceProfileInfo) ([]nvml.ComputeInstancePlacement, nvml.Return) {
	_, row, ret := gi.enterProfile(getComputePlacements, info)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	placements := make([]nvml.ComputeInstancePlacement, len(row.Placements))
	for i, p := range row.Placements {
		placements[i] = nvml.ComputeInstancePlacement(p)
	}
	return placements, ret
}
