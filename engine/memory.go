package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
)

const defaultBAR1Bytes = 256 << 20

var memoryKeys = []string{"memory.total_bytes", "memory.used_bytes", "memory.free_bytes", "memory.reserved_bytes"}

var (
	getMemoryInfo     = calls.add("GetMemoryInfo", counted, memoryKeys...)
	getMemoryInfoV2   = calls.add("GetMemoryInfo_v2", counted, memoryKeys...)
	getBAR1MemoryInfo = calls.add("GetBAR1MemoryInfo", unaffected,
		"bar1_memory.total_bytes", "bar1_memory.used_bytes", "bar1_memory.free_bytes")
	getMemoryBusWidth  = calls.add("GetMemoryBusWidth", unaffected, "memory.memory_bus_width")
	getProtectedSizes  = calls.add("GetConfComputeMemSizeInfo", unaffected)
	getProtectedMemory = calls.add("GetConfComputeProtectedMemoryUsage", unaffected)
)

// GetMemoryInfo returns the frame buffer's figures. Used includes the reserved
// memory. A MIG device has its GPU instance's memory, all free.
func (d *Device) GetMemoryInfo() (nvml.Memory, nvml.Return) {
	s, ret := d.enter(getMemoryInfo)
	total, reserved, free, used := d.memory(s)
	return nvml.Memory{Total: total, Free: free, Used: sum(reserved, used)}, ret
}

// GetMemoryInfo_v2 is GetMemoryInfo with the reserved memory apart from the used.
func (d *Device) GetMemoryInfo_v2() (nvml.Memory_v2, nvml.Return) {
	s, ret := d.enter(getMemoryInfoV2)
	total, reserved, free, used := d.memory(s)
	return nvml.Memory_v2{Total: total, Reserved: reserved, Free: free, Used: used}, ret
}

func (d *Device) memory(s *state) (total, reserved, free, used uint64) {
	switch m := s.Memory; {
	case s == &blank:
		return 0, 0, 0, 0
	case d.part != nil:
		return d.part.memoryBytes, 0, d.part.memoryBytes, 0
	case m == nil:
		return migsize.DefaultGPUBytes, 0, 0, 0
	default:
		return m.TotalBytes, m.ReservedBytes, m.FreeBytes, m.UsedBytes
	}
}

// GetBAR1MemoryInfo returns the figures of the window that the host can map.
func (d *Device) GetBAR1MemoryInfo() (nvml.BAR1Memory, nvml.Return) {
	s, ret := d.enter(getBAR1MemoryInfo)
	if m := s.BAR1Memory; m != nil {
		return nvml.BAR1Memory{Bar1Total: m.TotalBytes, Bar1Free: m.FreeBytes, Bar1Used: m.UsedBytes}, ret
	}
	return answer(nvml.BAR1Memory{Bar1Total: defaultBAR1Bytes, Bar1Free: defaultBAR1Bytes}, ret)
}

// GetMemoryBusWidth returns the width of the memory bus in bits.
func (d *Device) GetMemoryBusWidth() (uint32, nvml.Return) {
	s, ret := d.enter(getMemoryBusWidth)
	return given(block(s.Memory).MemoryBusWidth, ret)
}

// GetConfComputeMemSizeInfo returns zeros: Confidential Computing is off.
func (d *Device) GetConfComputeMemSizeInfo() (nvml.ConfComputeMemSizeInfo, nvml.Return) {
	_, ret := d.enter(getProtectedSizes)
	return nvml.ConfComputeMemSizeInfo{}, ret
}

// GetConfComputeProtectedMemoryUsage returns zeros: no memory is protected.
func (d *Device) GetConfComputeProtectedMemoryUsage() (nvml.Memory, nvml.Return) {
	_, ret := d.enter(getProtectedMemory)
	return nvml.Memory{}, ret
}
