//go:build linux && cgo

package main

// #include <stdint.h>
// __attribute__((visibility("hidden"))) uintptr_t boardsmith_export_table(void);
import "C"

import (
	"cmp"
	"runtime/debug"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// tableGUID is 6c3efec4-8fc9-4e6c-a327-ee696e12f7c4 as it lies in memory.
const tableGUID = "\xc4\xfe\x3e\x6c\xc9\x8f\x6c\x4e\xa3\x27\xee\x69\x6e\x12\xf7\xc4"

// The slots whose meaning is known, from the calls that arrive in them and what
// nvidia-smi prints of the answers.
const (
	slotParseAddress       = 12
	slotPathBetween        = 23
	slotCanMonitor         = 72
	slotAddressByIndex     = 75
	slotBusIDByIndex       = 81
	slotEnforcedPowerLimit = 108
	slotGuestLicenseState  = 189
	slotComputeProcesses   = 213
	slotMPSProcesses       = 214
	slotGraphicsProcesses  = 215
	slotHostPcieGeneration = 230
	slotMarginTemperature  = 240
	slotAddressingMode     = 242
)

// A namedProcess is an entry of the table's process lists.
type namedProcess struct {
	nvml.ProcessDetail_v1
	name [4096]uint8
}

func getExportTable(table, guid uintptr) (code int32) {
	if tracing {
		defer trace(&code, "nvmlInternalGetExportTable(table=%v, guid=%v)", shownAddress(table), shownAddress(guid))
	}
	code = unfinished
	defer guard(&code)
	debug.SetPanicOnFault(true)
	out := ref[uintptr](table)
	if string(array[byte](guid, len(tableGUID))) != tableGUID {
		return int32(nvml.ERROR_NOT_SUPPORTED)
	}
	*out = uintptr(C.boardsmith_export_table())
	return int32(nvml.SUCCESS)
}

func tableCall(slot int32, a, b, c, d, e uintptr) (code int32) {
	if tracing {
		defer trace(&code, "exportTable[%v](%v, %v, %v, %v, %v)",
			slot, shownDevice(a), shownAddress(b), shownAddress(c), shownAddress(d), shownAddress(e))
	}
	code = unfinished
	defer guard(&code)
	debug.SetPanicOnFault(true)
	switch slot {
	case slotPathBetween:
		*ref[uint32](c) = pathBetween(enter(), text(a), text(b))
		return int32(nvml.SUCCESS)
	case slotReset:
		return int32(enter().DeviceResetGpus(convertAll(array[uintptr](b, int(uint32(a))), deviceTable.get)))
	case slotParseAddress:
		at, parses := pciaddr.Parse(text(a))
		if !parses {
			return int32(nvml.ERROR_INVALID_ARGUMENT)
		}
		*ref[uint32](b), *ref[uint32](c), *ref[uint32](d), *ref[uint32](e) = at.Domain, at.Bus, at.Device, at.Function
		return int32(nvml.SUCCESS)
	case slotAddressByIndex:
		busID, ret := enter().DeviceGetAddressByIndex(int(uint32(a)))
		at, _ := pciaddr.Parse(busID)
		*ref[uint32](b), *ref[uint32](c), *ref[uint32](d) = at.Domain, at.Bus, at.Device
		return int32(ret)
	case slotBusIDByIndex:
		// Left unwritten, messages about a lost GPU name it by what is on the stack.
		busID, ret := enter().DeviceGetAddressByIndex(int(uint32(a)))
		return int32(cmp.Or(ret, putText(b, uint32(c), busID)))
	}
	device := deviceTable.find(a)
	if device == nil {
		// Such calls do housekeeping, like slot 26, which comes with each line printed.
		return int32(nvml.SUCCESS)
	}
	if ret, known := commandSlot(slot, device, b, c, d, e); known {
		return int32(ret)
	}
	return int32(deviceSlot(slot, device, b, c))
}

// pathBetween grades the PCIe path between two addresses, from 0 for PIX to 4 for
// SYS. "topo -m" asks for each pair, and overwrites the answer if it finds NVLinks.
// Left unwritten, a pair without links shows the previous pair's.
func pathBetween(node *engine.Node, from, to string) uint32 {
	first, _ := node.DeviceGetHandleByPciBusId(from)
	second, _ := node.DeviceGetHandleByPciBusId(to)
	level, ret := first.GetTopologyCommonAncestor(second)
	if ret != nvml.SUCCESS {
		// One end may be a real network card, and an error would end the matrix.
		level = nvml.TOPOLOGY_SYSTEM
	}
	return uint32(max(level, nvml.TOPOLOGY_SINGLE)/nvml.TOPOLOGY_SINGLE - 1)
}

func deviceSlot(slot int32, device *engine.Device, b, c address) nvml.Return {
	switch slot {
	case slotComputeProcesses:
		// nvidia-smi shows an MPS client only if it is also listed here.
		return putNamedProcesses(device, b, c, device.GetComputeRunningProcesses, device.GetMPSComputeRunningProcesses)
	case slotMPSProcesses:
		return putNamedProcesses(device, b, c, device.GetMPSComputeRunningProcesses)
	case slotGraphicsProcesses:
		return putNamedProcesses(device, b, c, device.GetGraphicsRunningProcesses)
	case slotCanMonitor:
		// "dmon" and "pmon" pass over a GPU unless this is true.
		return put(ref[uint32](b), 1, nvml.SUCCESS)
	case slotEnforcedPowerLimit:
		limit, ret := device.GetEnforcedPowerLimit()
		return put(ref[uint32](b), limit, ret)
	case slotGuestLicenseState:
		state, ret := device.GetGridLicenseState()
		return put(ref[uint32](b), state, ret)
	case slotHostPcieGeneration:
		generation, ret := device.GetHostMaxPcieLinkGeneration()
		return put(ref[uint32](b), uint32(generation), ret)
	case slotMarginTemperature:
		margin, ret := device.GetMarginTemperature()
		return put(ref[int32](b), margin.MarginTemperature, ret)
	case slotAddressingMode:
		mode, ret := device.GetAddressingMode()
		if ret == nvml.ERROR_FUNCTION_NOT_FOUND {
			// Only the public call is new. The slot was there before.
			ret = nvml.ERROR_NOT_SUPPORTED
		}
		return put(ref[uint32](b), mode.Value, ret)
	}
	// Writing even a zero through an unknown slot's argument crashes "-q".
	return nvml.ERROR_NOT_SUPPORTED
}

func putNamedProcesses(device *engine.Device, count, out address, lists ...func() ([]nvml.ProcessInfo, nvml.Return)) nvml.Return {
	var entries []namedProcess
	for _, list := range lists {
		processes, ret := list()
		if ret != nvml.SUCCESS {
			return ret
		}
		for _, p := range processes {
			entry := namedProcess{ProcessDetail_v1: nvml.ProcessDetail_v1{
				Pid: p.Pid, UsedGpuMemory: p.UsedGpuMemory, GpuInstanceId: p.GpuInstanceId, ComputeInstanceId: p.ComputeInstanceId,
			}}
			name, _ := device.GetProcessName(int(p.Pid))
			nvml.SetText(entry.name[:], name)
			entries = append(entries, entry)
		}
	}
	// nvidia-smi never asks again with more room, so a list too long is cut short.
	room := ref[uint32](count)
	return putAll(out, room, entries[:min(len(entries), int(*room))])
}
