package smi

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	gpuInstanceID     = ask("GetGpuInstanceId", (*engine.Device).GetGpuInstanceId).reading(unsigned)
	computeInstanceID = ask("GetComputeInstanceId", (*engine.Device).GetComputeInstanceId).reading(unsigned)

	attributesCall  = ask("GetAttributes", (*engine.Device).GetAttributes)
	multiprocessors = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.MultiprocessorCount) })
	copyEngines     = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.SharedCopyEngineCount) })
	encoders        = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.SharedEncoderCount) })
	decoders        = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.SharedDecoderCount) })
	flowEngines     = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.SharedOfaCount) })
	jpegEngines     = attributesCall.reading(func(a nvml.DeviceAttributes) string { return decimal(a.SharedJpegCount) })

	migSRAMCall   = eccCounter(uncorrected, volatile, nvml.MEMORY_LOCATION_SRAM)
	migSRAMErrors = migSRAMCall.reading(decimal)
)

func (t *target) migEnabled() bool {
	mode, ret := migModeCall.get(t)
	return ret == nvml.SUCCESS && mode[0] == nvml.DEVICE_MIG_ENABLE
}

// migCalls is how many calls the report makes on a MIG device.
const migCalls = 7

// migDevices returns a GPU's MIG devices in the order of their indices.
func (t *target) migDevices() (devices []*target) {
	count, _ := t.device.GetMaxMigDeviceCount()
	for i := range count {
		if device, ret := t.device.GetMigDeviceHandleByIndex(i); ret == nvml.SUCCESS {
			cache := make([]cachedAnswer, 0, migCalls)
			devices = append(devices, &target{session: t.session, device: device, index: t.index, isMIG: true, answers: cache})
		}
	}
	return devices
}

// readable says whether all of some readings can be taken. nvidia-smi leaves out
// a MIG device of which one cannot.
func (t *target) readable(readings ...reading) bool {
	return !slices.ContainsFunc(readings, func(r reading) bool { return !r.take(t).ok() })
}

// migErrorsReadable is readable for the error count, which may be N/A.
func (t *target) migErrorsReadable() bool {
	v := migSRAMErrors.take(t)
	return v.ok() || v.absent()
}

const (
	migRule = "+------------------+----------------------------------+-----------+-----------------------+"
	// migSharedRule parts two compute instances that share a memory cell.
	migSharedRule = "+------------------+                                  +-----------+-----------------------+"
)

var (
	migHeadings = initially(
		"| GPU  GI  CI  MIG |                     Memory-Usage |        Vol|      Shared           |\n"+
			"|      ID  ID  Dev |                       BAR1-Usage | SM     Unc| CE ENC DEC OFA JPG    |",
	).since(r580,
		"| GPU  GI  CI  MIG |              Shared Memory-Usage |        Vol|        Shared         |\n"+
			"|      ID  ID  Dev |                Shared BAR1-Usage | SM     Unc| CE ENC  DEC  OFA  JPG |")
	// mergesSharedMemory gives the compute instances of one GPU instance a single memory cell.
	mergesSharedMemory = initially(true).since(r580, false)
	bar1Indent         = initially(2).since(r580, 0)
)

// migTable prints the summary's box of MIG devices, if any GPU has MIG on.
func (s *session) migTable(gpus []*target) {
	if !slices.ContainsFunc(gpus, (*target).migEnabled) {
		return
	}
	s.line("\n" + boxRule)
	s.boxLine(" MIG devices:")
	s.line(migRule)
	s.line(migHeadings[s.release])
	s.line("|                  |                                  |        ECC|                       |")
	s.line("|==================+==================================+===========+=======================|")
	start := s.stdout.Len()
	for _, gpu := range gpus {
		if index := deviceIndex.take(gpu); index.ok() {
			gpu.migRows(index)
		}
		gpu.clearCache()
	}
	if s.stdout.Len() == start {
		s.boxLine("  No MIG devices found")
		s.line(boxRule)
	}
}

func (t *target) migRows(index value) {
	previous := ""
	for _, device := range t.migDevices() {
		instance := gpuInstanceID.take(device).text
		shares := instance == previous && mergesSharedMemory[t.release]
		if !device.readable(gpuInstanceID, deviceIndex, computeInstanceID, multiprocessors) || !device.migErrorsReadable() ||
			!shares && !device.readable(memoryUsed, bar1Used) {
			continue
		}
		if previous != "" {
			t.line(either(shares, migSharedRule, migRule))
		}
		device.migRow(index, shares)
		previous = instance
	}
	if previous != "" {
		t.line(migRule)
	}
}

// migRow prints a MIG device's two lines. One that shares its memory with the
// device above leaves that cell blank.
func (t *target) migRow(gpu value, shares bool) {
	numbers := func(width int, readings ...reading) (cells []cell) {
		for _, r := range readings {
			v := r.take(t)
			cells = append(cells, v.or(v.text, "N/A").right(width))
		}
		return cells
	}
	memory := []cell{plain(spaces(22)), {}, {}}
	bar1 := memory
	if !shares {
		memory = usage(memoryUsed.take(t), memoryTotal.take(t), 5, 22)
		indent := bar1Indent[t.release]
		bar1 = usage(bar1Used.take(t), bar1Total.take(t), 5, 22-indent)
		bar1[0].shown = spaces(indent) + bar1[0].shown
	}
	count, errors := migSRAMCall.take(t)
	t.line("|{}  {} {} {}  |           {}{}{} |{}   {}|{} {}  {}  {}  {} |", slices.Concat(
		numbers(3, fixed(gpu), gpuInstanceID, computeInstanceID, deviceIndex), memory,
		numbers(3, multiprocessors), []cell{errors.or(padLeft(decimal(uint32(count)), 4), " N/A").left(5)},
		numbers(3, copyEngines, encoders, decoders, flowEngines, jpegEngines))...)
	t.line("|                  |           {}{}{} |           |                       |", bar1...)
}
