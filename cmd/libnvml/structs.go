//go:build linux && cgo

package main

import (
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The calls in this file carry their arguments inside the struct that they fill.

func deviceGetTemperatureV(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.Temperature](p, tagFor[nvml.Temperature_v1](1))
	temperature, ret := device.GetTemperatureV(nvml.TemperatureSensors(out.SensorType))
	return put(&out.Temperature, temperature.Temperature, ret)
}

func deviceGetFanSpeedRPM(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.FanSpeedInfo](p, tagFor[nvml.FanSpeedInfo_v1](1))
	fan, ret := device.GetFanSpeedRPM(int(out.Fan))
	return put(&out.Speed, fan.Speed, ret)
}

func deviceGetCoolerInfo(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.CoolerInfo](p, tagFor[nvml.CoolerInfo_v1](1))
	cooler, ret := device.GetCoolerInfo(int(out.Index))
	return putTagged(out, cooler, ret)
}

func deviceGetClockOffsets(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.ClockOffset](p, tagFor[nvml.ClockOffset_v1](1))
	offset, ret := device.GetClockOffsets(nvml.ClockType(out.Type), nvml.Pstates(out.Pstate))
	return putTagged(out, offset, ret)
}

func deviceGetAccountingStats_v2(device *engine.Device, p address) nvml.Return {
	out := ref[nvml.AccountingStats_v2](p)
	stats, ret := device.GetAccountingStats_v2(out.Pid)
	return put(out, stats, ret)
}

func deviceGetHostname_v1(device *engine.Device, p address) nvml.Return {
	out := ref[nvml.Hostname_v1](p)
	name, ret := device.GetHostname_v1()
	if ret == nvml.SUCCESS {
		nvml.SetText(out.Value[:], name)
	}
	return ret
}

func deviceSetHostname_v1(device *engine.Device, p address) nvml.Return {
	return device.SetHostname_v1(nvml.Text(ref[nvml.Hostname_v1](p).Value[:]))
}

func deviceWorkloadPowerProfileUpdateProfiles_v1(device *engine.Device, p address) nvml.Return {
	request := *ref[nvml.WorkloadPowerProfileUpdateProfiles_v1](p)
	var profiles []nvml.PowerProfileType
	for bit := range 32 * len(request.UpdateProfilesMask.Mask) {
		if request.UpdateProfilesMask.Mask[bit/32]>>(bit%32)&1 != 0 {
			profiles = append(profiles, nvml.PowerProfileType(bit))
		}
	}
	return device.WorkloadPowerProfileUpdateProfiles_v1(nvml.PowerProfileOperation(request.Operation), profiles)
}

func deviceWorkloadPowerProfileGetProfilesInfo(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.WorkloadPowerProfileProfilesInfo](p, tagFor[nvml.WorkloadPowerProfileProfilesInfo_v1](1))
	info, ret := device.WorkloadPowerProfileGetProfilesInfo()
	for i := range info.PerfProfile {
		info.PerfProfile[i].Version = tagFor[nvml.WorkloadPowerProfileInfo_v1](1)
	}
	return putTagged(out, info, ret)
}

// The calls below fill whichever version of their struct the caller's tag names.

func deviceGetPlatformInfo(device *engine.Device, p address) nvml.Return {
	// The second version only renamed the fields.
	return putVersion(p, device.GetPlatformInfo, tagFor[nvml.PlatformInfo_v1](1), tagFor[nvml.PlatformInfo_v2](2))
}

func deviceGetGpuFabricInfoV(device *engine.Device, p address) nvml.Return {
	return putVersion(p, device.GetGpuFabricInfoV, tagFor[nvml.GpuFabricInfo_v2](2), tagFor[nvml.GpuFabricInfo_v3](3))
}

func deviceGetNvLinkInfo(device *engine.Device, p address) nvml.Return {
	return putVersion(p, device.GetNvLinkInfo, tagFor[nvml.NvLinkInfo_v1](1), tagFor[nvml.NvLinkInfo_v2](2))
}

// The calls below size their buffers in ways of their own.

func deviceGetGspFirmwareVersion(device *engine.Device, p address) nvml.Return {
	ref[byte](p)
	version, ret := device.GetGspFirmwareVersion()
	if ret != nvml.SUCCESS {
		return ret
	}
	return putText(p, nvml.GSP_FIRMWARE_VERSION_BUF_SIZE, version)
}

func deviceGetSupportedPerformanceStates(device *engine.Device, p address, bytes uint32) nvml.Return {
	ref[nvml.Pstates](p)
	states, ret := device.GetSupportedPerformanceStates()
	if ret != nvml.SUCCESS {
		return ret
	}
	room := min(bytes/uint32(unsafe.Sizeof(nvml.PSTATE_0)), nvml.MAX_GPU_PERF_PSTATES)
	for len(states) < int(room) {
		states = append(states, nvml.PSTATE_UNKNOWN)
	}
	return putList(p, &room, states)
}
