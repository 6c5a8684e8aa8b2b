package smi

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// The readings of the summary table and of -L. The rest are in readings_*.go.

// Times as C's ctime and nvidia-smi's own logs print them.
const (
	dateFormat      = "Mon Jan _2 15:04:05 2006"
	timestampFormat = "2006/01/02 15:04:05.000"
)

func now(format string) reading {
	return reading{take: func(t *target) value { return value{text: t.node.Now().Format(format)} }}
}

var (
	driverVersion = askNode("SystemGetDriverVersion", (*engine.Node).SystemGetDriverVersion).reading(verbatim)
	cudaVersion   = askNode("SystemGetCudaDriverVersion_v2", (*engine.Node).SystemGetCudaDriverVersion_v2).reading(
		func(version int) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) })
	nvmlVersion = askNode("SystemGetNVMLVersion", (*engine.Node).SystemGetNVMLVersion).reading(func(version string) string {
		numbers, _ := drivers.ParseVersion(version)
		return fmt.Sprintf("%d.%02d", numbers.At(1), numbers.At(2))
	})
	programVersion = driverVersion.then(func(t *target, v value) value {
		return either(t.quirks.ownVersion != "", value{text: t.quirks.ownVersion}, v)
	})

	deviceIndex = ask("GetIndex", (*engine.Device).GetIndex).reading(unsigned)
	nameCall    = ask("GetName", (*engine.Device).GetName)
	productName = nameCall.reading(verbatim).buffered(64)
	deviceUUID  = ask("GetUUID", (*engine.Device).GetUUID).reading(verbatim)
	serial      = ask("GetSerial", (*engine.Device).GetSerial).reading(verbatim)
	busID       = ask("GetPciInfo", (*engine.Device).GetPciInfo).part("bus_id", func(p nvml.PciInfo) string { return nvml.Text(p.BusId[:]) })

	persistenceCall = ask("GetPersistenceMode", (*engine.Device).GetPersistenceMode)
	displayCall     = ask("GetDisplayActive", (*engine.Device).GetDisplayActive)
	eccModeCall     = askPair("GetEccMode", (*engine.Device).GetEccMode)
	migModeCall     = askPair("GetMigMode", (*engine.Device).GetMigMode)
	computeModeCall = ask("GetComputeMode", (*engine.Device).GetComputeMode)

	fanCall         = ask("GetFanSpeed", (*engine.Device).GetFanSpeed)
	temperatureCall = askWith("GetTemperature", (*engine.Device).GetTemperature, nvml.TEMPERATURE_GPU)
	pstateCall      = ask("GetPerformanceState", (*engine.Device).GetPerformanceState)
	powerUsageCall  = ask("GetPowerUsage", (*engine.Device).GetPowerUsage)
	enforcedCall    = ask("GetEnforcedPowerLimit", (*engine.Device).GetEnforcedPowerLimit)
	utilizationCall = ask("GetUtilizationRates", (*engine.Device).GetUtilizationRates)

	memoryCall  = &source[nvml.Memory_v2]{about: engine.Reading{Call: "GetMemoryInfo_v2"}, fetch: memoryInfo}
	memoryTotal = memoryPart("total", func(m nvml.Memory_v2) uint64 { return m.Total })
	memoryUsed  = memoryPart("used", func(m nvml.Memory_v2) uint64 { return m.Used })

	bar1Call  = ask("GetBAR1MemoryInfo", (*engine.Device).GetBAR1MemoryInfo)
	bar1Total = bar1Call.part("total", func(m nvml.BAR1Memory) string { return mibDown(m.Bar1Total) }).in(unitMiB)
	bar1Used  = bar1Call.part("used", func(m nvml.BAR1Memory) string { return mibDown(m.Bar1Used) }).in(unitMiB)

	volatileUncorrected = eccTotal(uncorrected, volatile)
)

// fallsBack says whether older calls are to stand in for a function.
func (s *session) fallsBack(function string) bool {
	return !s.quirks.callsMissingFunctions && !s.node.HasFunction(function)
}

// avoids says whether a call failed only because the driver lacks it, so that
// the driver's own nvidia-smi would not have made it.
func (s *session) avoids(ret nvml.Return) bool {
	return ret == nvml.ERROR_FUNCTION_NOT_FOUND && !s.quirks.callsMissingFunctions
}

const memoryFunction = "nvmlDeviceGetMemoryInfo_v2"

func memoryInfo(t *target) (nvml.Memory_v2, nvml.Return) {
	if t.fallsBack(memoryFunction) {
		m, ret := t.device.GetMemoryInfo()
		return nvml.Memory_v2{Total: m.Total, Free: m.Free, Used: m.Used}, ret
	}
	return t.device.GetMemoryInfo_v2()
}

// memoryPart is a size that both versions of the call give.
func memoryPart(word string, size func(nvml.Memory_v2) uint64) reading {
	return memoryCall.part(word, func(m nvml.Memory_v2) string { return mibUp(size(m)) }).in(unitMiB).then(func(t *target, v value) value {
		if t.fallsBack(memoryFunction) && !t.isMIG {
			v.about.Call = "GetMemoryInfo"
		}
		return v
	})
}

func eccTotal(kind nvml.MemoryErrorType, period nvml.EccCounterType) reading {
	return ask("GetTotalEccErrors", func(d *engine.Device) (uint64, nvml.Return) {
		return d.GetTotalEccErrors(kind, period)
	}, int(kind), int(period)).reading(decimal)
}

func eccCounter(kind nvml.MemoryErrorType, period nvml.EccCounterType, place nvml.MemoryLocation) *source[uint64] {
	return ask("GetMemoryErrorCounter", func(d *engine.Device) (uint64, nvml.Return) {
		return d.GetMemoryErrorCounter(kind, period, place)
	}, int(kind), int(period), int(place))
}
