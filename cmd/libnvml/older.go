//go:build linux && cgo

package main

import (
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/cmd/libnvml/internal/abi"
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Programs built against older headers call these names, with the smaller structs
// of their day. Today's header declares them with today's structs all the same.

const (
	// The first PCI struct ended in reserved words where the long bus id now is.
	olderPciBytes        = unsafe.Offsetof(nvml.PciInfo{}.BusId)
	olderAttributesBytes = unsafe.Offsetof(nvml.DeviceAttributes{}.GpuInstanceSliceCount)
	olderComputeBytes    = unsafe.Offsetof(abi.ComputeInstanceInfo{}.Placement)
	olderEventBytes      = unsafe.Offsetof(abi.EventData{}.GpuInstanceId)
	olderLicenseBytes    = unsafe.Offsetof(nvml.VgpuLicenseInfo{}.CurrentState)
)

func deviceGetPciInfo(device *engine.Device, p address) nvml.Return {
	info, ret := device.GetPciInfo()
	return putPrefix(p, info, olderPciBytes, ret)
}

func deviceGetPciInfo_v2(device *engine.Device, p address) nvml.Return {
	return deviceGetPciInfo(device, p)
}

func deviceGetNvLinkRemotePciInfo(device *engine.Device, link uint32, p address) nvml.Return {
	info, ret := device.GetNvLinkRemotePciInfo(int(link))
	return putPrefix(p, info, olderPciBytes, ret)
}

func deviceRemoveGpu(node *engine.Node, p address) nvml.Return {
	var info nvml.PciInfo
	*(*[olderPciBytes]byte)(unsafe.Pointer(&info)) = *ref[[olderPciBytes]byte](p)
	return node.DeviceRemoveGpu(&info)
}

func deviceGetAttributes(device *engine.Device, p address) nvml.Return {
	attributes, ret := device.GetAttributes()
	return putPrefix(p, attributes, olderAttributesBytes, ret)
}

func computeInstanceGetInfo(instance *engine.ComputeInstance, p address) nvml.Return {
	return putComputeInstanceInfo(instance, p, olderComputeBytes)
}

func eventSetWait(set *engine.EventSet, p address, timeoutMillis uint32) nvml.Return {
	return putNextEvent(set, p, olderEventBytes, timeoutMillis)
}

func vgpuInstanceGetLicenseInfo(instance engine.VgpuInstance, p address) nvml.Return {
	info, ret := instance.GetLicenseInfo()
	return putPrefix(p, info, olderLicenseBytes, ret)
}

func deviceGetComputeRunningProcesses(device *engine.Device, count, p address) nvml.Return {
	return putOlderProcesses(device.GetComputeRunningProcesses, ref[uint32](count), p)
}

func deviceGetGraphicsRunningProcesses(device *engine.Device, count, p address) nvml.Return {
	return putOlderProcesses(device.GetGraphicsRunningProcesses, ref[uint32](count), p)
}

func deviceGetMPSComputeRunningProcesses(device *engine.Device, count, p address) nvml.Return {
	return putOlderProcesses(device.GetMPSComputeRunningProcesses, ref[uint32](count), p)
}

func putOlderProcesses(list func() ([]nvml.ProcessInfo, nvml.Return), count *uint32, p address) nvml.Return {
	processes, ret := list()
	if ret != nvml.SUCCESS {
		return ret
	}
	return putList(p, count, convertAll(processes, func(process nvml.ProcessInfo) nvml.ProcessInfo_v1 {
		return nvml.ProcessInfo_v1{Pid: process.Pid, UsedGpuMemory: process.UsedGpuMemory}
	}))
}

func deviceGetGridLicensableFeatures(device *engine.Device, p address) nvml.Return {
	return putOlderFeatures(device, p, unsafe.Offsetof(nvml.GridLicensableFeature{}.ProductName))
}

func deviceGetGridLicensableFeatures_v2(device *engine.Device, p address) nvml.Return {
	return putOlderFeatures(device, p, unsafe.Offsetof(nvml.GridLicensableFeature{}.FeatureEnabled))
}

func deviceGetGridLicensableFeatures_v3(device *engine.Device, p address) nvml.Return {
	return putOlderFeatures(device, p, unsafe.Offsetof(nvml.GridLicensableFeature{}.LicenseExpiry))
}

func putOlderFeatures(device *engine.Device, p address, featureBytes uintptr) nvml.Return {
	features, ret := device.GetGridLicensableFeatures()
	head := unsafe.Offsetof(features.GridLicensableFeatures)
	putPrefix(p, features, head, ret)
	for i, feature := range features.GridLicensableFeatures {
		putPrefix(p+head+uintptr(i)*featureBytes, feature, featureBytes, ret)
	}
	return ret
}
