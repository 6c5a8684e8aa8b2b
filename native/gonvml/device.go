//go:build cgo && unix

package gonvml

import (
	"unsafe"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	pure "github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// go-nvml's signatures in this file leave out an argument that C has. As go-nvml
// does, the methods pass zero for it.

func (x device) GetFanSpeedRPM() (nvml.FanSpeedInfo, nvml.Return) {
	info, ret := x.inner.GetFanSpeedRPM(0)
	info.Version = nvml.STRUCT_VERSION(info, 1)
	return nvml.FanSpeedInfo(info), nvml.Return(ret)
}

func (x device) GetCoolerInfo() (nvml.CoolerInfo, nvml.Return) {
	info, ret := x.inner.GetCoolerInfo(0)
	info.Version = nvml.STRUCT_VERSION(info, 1)
	return nvml.CoolerInfo(info), nvml.Return(ret)
}

func (x device) GetClockOffsets() (nvml.ClockOffset, nvml.Return) {
	info, ret := x.inner.GetClockOffsets(pure.CLOCK_GRAPHICS, pure.PSTATE_0)
	info.Version = nvml.STRUCT_VERSION(info, 1)
	return nvml.ClockOffset(info), nvml.Return(ret)
}

func (x device) GetRunningProcessDetailList() (nvml.ProcessDetailList, nvml.Return) {
	details, ret := x.inner.GetRunningProcessDetailList(pure.PROCESS_MODE_COMPUTE)
	list := nvml.ProcessDetailList{
		NumProcArrayEntries: uint32(len(details)), ProcArray: unsafe.SliceData(castSlice[nvml.ProcessDetail_v1](details)),
	}
	list.Version = nvml.STRUCT_VERSION(list, 1)
	return list, nvml.Return(ret)
}

func (x device) GetProcessesUtilizationInfo() (nvml.ProcessesUtilizationInfo, nvml.Return) {
	samples, ret := x.inner.GetProcessesUtilizationInfo(0)
	list := nvml.ProcessesUtilizationInfo{
		ProcessSamplesCount: uint32(len(samples)), ProcUtilArray: unsafe.SliceData(castSlice[nvml.ProcessUtilizationInfo_v1](samples)),
	}
	list.Version = nvml.STRUCT_VERSION(list, 1)
	return list, nvml.Return(ret)
}

// For a list of clocks, go-nvml has room for its length and first item.

func (x device) GetSupportedMemoryClocks() (int, uint32, nvml.Return) {
	return firstOf(x.inner.GetSupportedMemoryClocks())
}

func (x device) GetSupportedGraphicsClocks(memoryMHz int) (int, uint32, nvml.Return) {
	return firstOf(x.inner.GetSupportedGraphicsClocks(memoryMHz))
}

func firstOf(clocks []uint32, ret pure.Return) (int, uint32, nvml.Return) {
	if len(clocks) == 0 {
		return 0, 0, nvml.Return(ret)
	}
	return len(clocks), clocks[0], nvml.Return(ret)
}

// maskWords is how many words go-nvml asks for to hold so many CPUs or nodes. It
// divides by the bytes of a word, not its bits, and callers see that length.
func maskWords(count int) int { return (count-1)/int(unsafe.Sizeof(uint(0))) + 1 }

func (x device) GetCpuAffinity(cpus int) ([]uint, nvml.Return) {
	mask, ret := x.inner.GetCpuAffinity(maskWords(cpus))
	return mask, nvml.Return(ret)
}

func (x device) GetCpuAffinityWithinScope(cpus int, scope nvml.AffinityScope) ([]uint, nvml.Return) {
	mask, ret := x.inner.GetCpuAffinityWithinScope(maskWords(cpus), pure.AffinityScope(scope))
	return mask, nvml.Return(ret)
}

func (x device) GetMemoryAffinity(nodes int, scope nvml.AffinityScope) ([]uint, nvml.Return) {
	mask, ret := x.inner.GetMemoryAffinity(maskWords(nodes), pure.AffinityScope(scope))
	return mask, nvml.Return(ret)
}

func (x vgpuType) GetID() uint32 { return x.inner.GetID() }
