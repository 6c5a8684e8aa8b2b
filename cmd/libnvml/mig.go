//go:build linux && cgo

package main

import (
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/cmd/libnvml/internal/abi"
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func deviceGetGpuInstanceProfileInfoV(device *engine.Device, profile uint32, p address) nvml.Return {
	return putGpuInstanceProfile(p, device.GetGpuInstanceProfileInfoV, profile)
}

func deviceGetGpuInstanceProfileInfoByIdV(device *engine.Device, id uint32, p address) nvml.Return {
	return putGpuInstanceProfile(p, device.GetGpuInstanceProfileInfoByIdV, id)
}

// putGpuInstanceProfile cannot use putVersion: the third version dropped a field
// from the middle of the second.
func putGpuInstanceProfile(p address, get func(int) (nvml.GpuInstanceProfileInfo_v3, nvml.Return), key uint32) nvml.Return {
	if tagOf(p) == tagFor[nvml.GpuInstanceProfileInfo_v3](3) {
		info, ret := get(int(key))
		return putTagged(ref[nvml.GpuInstanceProfileInfo_v3](p), info, ret)
	}
	out := tagged[nvml.GpuInstanceProfileInfo_v2](p, tagFor[nvml.GpuInstanceProfileInfo_v2](2))
	info, ret := get(int(key))
	return putTagged(out, nvml.GpuInstanceProfileInfo_v2{
		Id: info.Id, IsP2pSupported: flag(info.Capabilities&nvml.GPU_INSTANCE_PROFILE_CAPS_P2P != 0),
		SliceCount: info.SliceCount, InstanceCount: info.InstanceCount, MultiprocessorCount: info.MultiprocessorCount,
		CopyEngineCount: info.CopyEngineCount, DecoderCount: info.DecoderCount, EncoderCount: info.EncoderCount,
		JpegCount: info.JpegCount, OfaCount: info.OfaCount, MemorySizeMB: info.MemorySizeMB, Name: info.Name,
	}, ret)
}

func gpuInstanceGetComputeInstanceProfileInfoV(instance *engine.GpuInstance, profile, engines uint32, p address) nvml.Return {
	return putVersion(p, func() (nvml.ComputeInstanceProfileInfo_v3, nvml.Return) {
		return instance.GetComputeInstanceProfileInfoV(int(profile), int(engines))
	}, tagFor[nvml.ComputeInstanceProfileInfo_v2](2), tagFor[nvml.ComputeInstanceProfileInfo_v3](3))
}

func gpuInstanceGetInfo(instance *engine.GpuInstance, p address) nvml.Return {
	info, ret := instance.GetInfo()
	return put(ref[abi.GpuInstanceInfo](p), abi.GpuInstanceInfo{
		Device: deviceTable.handle(info.Device), Id: info.Id, ProfileId: info.ProfileId, Placement: info.Placement,
	}, ret)
}

func computeInstanceGetInfo_v2(instance *engine.ComputeInstance, p address) nvml.Return {
	return putComputeInstanceInfo(instance, p, unsafe.Sizeof(abi.ComputeInstanceInfo{}))
}

func putComputeInstanceInfo(instance *engine.ComputeInstance, p address, size uintptr) nvml.Return {
	info, ret := instance.GetInfo()
	return putPrefix(p, abi.ComputeInstanceInfo{
		Device: deviceTable.handle(info.Device), GpuInstance: gpuInstanceTable.handle(info.GpuInstance),
		Id: info.Id, ProfileId: info.ProfileId, Placement: info.Placement,
	}, size, ret)
}
