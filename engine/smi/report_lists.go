package smi

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The parts of the report that hold an entry for each of something.

var sharedPrefix = initially("").since(r580, "Shared ")

func migDeviceItems(t *target) []item {
	shared := sharedPrefix[t.release]
	entry := []item{group("MIG Device", "mig_device",
		row("Index", "index", deviceIndex),
		row("GPU Instance ID", "gpu_instance_id", gpuInstanceID),
		row("Compute Instance ID", "compute_instance_id", computeInstanceID),
		group("Device Attributes", "device_attributes", group("Shared", "shared",
			row("Multiprocessor count", "multiprocessor_count", multiprocessors),
			row("Copy Engine count", "copy_engine_count", copyEngines),
			row("Encoder count", "encoder_count", encoders),
			row("Decoder count", "decoder_count", decoders),
			row("OFA count", "ofa_count", flowEngines),
			row("JPG count", "jpg_count", jpegEngines))),
		group("ECC Errors", "ecc_error_count", group("Volatile", "volatile_count",
			row("SRAM Uncorrectable", "sram_uncorrectable", migSRAMErrors.orElse(fixed(value{text: "0"}))))),
		frameBuffer(shared+"FB Memory Usage"),
		memoryUsage(shared+"BAR1 Memory", "bar1_memory_usage", bar1Total, bar1Used, bar1Free),
	)}
	// The text has no heading for the list.
	all := record("mig_devices")
	all.none, all.indent = "None", -1
	for _, device := range t.migDevices() {
		// This makes every call that the entry needs.
		complete := device.readable(deviceIndex, gpuInstanceID, computeInstanceID, multiprocessors, memoryTotal, bar1Total)
		if complete && device.migErrorsReadable() {
			all.items = append(all.items, item{about: device, items: entry})
		}
	}
	return []item{all}
}

// The room that the report has for clocks under quirks.smallBuffers. CSV has no such limits.
const memoryClockRoom, graphicsClockRoom = 32, 256

func supportedClockItems(t *target) []item {
	memoryClocks, listed := memoryClocksCall.take(t)
	if len(memoryClocks) > memoryClockRoom && t.quirks.smallBuffers {
		listed = listed.failing(nvml.ERROR_UNKNOWN)
	}
	all := group("Supported Clocks", "supported_clocks").guardedBy(fixed(listed))
	for _, memory := range memoryClocks {
		entry := record("supported_mem_clock", row("Memory", "value", fixed(listed.with(decimal(memory), unitMHz))))
		for _, v := range t.graphicsValues(memory) {
			entry.items = append(entry.items, row("Graphics", "supported_graphics_clock", fixed(v)).deeper())
		}
		all.items = append(all.items, entry)
	}
	return []item{all}
}

// graphicsValues returns the clocks that go with a memory clock, or one failure.
func (t *target) graphicsValues(memoryMHz uint32) (values []value) {
	list, v := t.graphicsClocks(memoryMHz)
	if !v.ok() || len(list) > graphicsClockRoom && t.quirks.smallBuffers {
		return []value{v.failing(either(v.ret == nvml.ERROR_NOT_SUPPORTED, v.ret, nvml.ERROR_UNKNOWN))}
	}
	for _, clock := range list {
		values = append(values, v.with(decimal(clock), unitMHz))
	}
	return values
}

// processLabelWidth is narrower than that of the rest of the report in every capture from 590 on.
var processLabelWidth = reportLabelWidth.since(r590, 42)

func processItems(t *target) []item {
	all := group("Processes", "processes").guardedBy(fixed(value{about: t.aboutProcesses(computeCall)}))
	all.labelWidth = processLabelWidth[t.release]
	for _, host := range t.processHosts() {
		for _, p := range host.processes() {
			memory := p.memory()
			if !memory.ok() {
				memory = p.listed.with("Not available in WDDM driver model", "")
			}
			all.items = append(all.items, record("process_info",
				row("GPU instance ID", "gpu_instance_id", fixed(p.instanceID(p.GpuInstanceId))),
				row("Compute instance ID", "compute_instance_id", fixed(p.instanceID(p.ComputeInstanceId))),
				row("Process ID", "pid", fixed(p.listed.with(decimal(p.Pid), ""))),
				row("Type", "type", fixed(p.listed.with(p.kind, ""))).deeper(),
				row("Name", "process_name", fixed(p.listed.with(p.name, ""))).deeper().escape(),
				row("Used GPU Memory", "used_memory", fixed(memory)).deeper()))
		}
	}
	return []item{all}
}

var accountedCall = ask("GetAccountingPids", (*engine.Device).GetAccountingPids)

// accounted holds the values of one accounting record.
type accounted struct {
	pid, gpu, memory, peak, time, running value
	peakBytes                             uint64
}

func (t *target) accountedProcesses() (records []accounted, listed value) {
	pids, listed := accountedCall.take(t)
	for _, pid := range pids {
		stats, ret := t.device.GetAccountingStats(uint32(pid))
		if ret != nvml.SUCCESS {
			continue
		}
		records = append(records, accounted{
			listed.with(unsigned(pid), ""), listed.with(decimal(stats.GpuUtilization), unitPercent),
			listed.with(decimal(stats.MemoryUtilization), unitPercent), listed.with(mibDown(stats.MaxMemoryUsage), unitMiB),
			listed.with(decimal(stats.Time), unitMillis), listed.with(decimal(stats.IsRunning), ""), stats.MaxMemoryUsage,
		})
	}
	return records, listed
}

// listsAccountedWhileOff is true for a release that prints an empty list, and not N/A, while accounting is off.
var listsAccountedWhileOff = initially(false).since(r580, true)

func accountedItems(t *target) []item {
	records, listed := t.accountedProcesses()
	if listsAccountedWhileOff[t.release] && listed.absent() && accountingMode.take(t).ok() {
		listed.ret = nvml.SUCCESS
	}
	all := group("Accounted Processes", "accounted_processes").guardedBy(fixed(listed))
	for _, r := range records {
		all.items = append(all.items, record("accounted_process_info",
			row("Process ID", "pid", fixed(r.pid)),
			row("GPU Utilization", "gpu_util", fixed(r.gpu)).deeper(),
			row("Memory Utilization", "memory_util", fixed(r.memory).unless(decimal(uint32(math.MaxUint32)))).deeper(),
			row("Max memory usage", "max_memory_usage", fixed(r.peak)).deeper(),
			row("Time", "time", fixed(r.time)).deeper(),
			row("Is Running", "is_running", fixed(r.running)).deeper()))
	}
	return []item{all}
}

// sampling sums up a buffer of samples.
type sampling struct {
	count             int
	micros            uint64
	most, least, mean uint64
}

// summarize weighs each sample by the time since the one before, and the first by a
// microsecond.
func summarize(buffer []nvml.Sample) sampling {
	s := sampling{count: len(buffer)}
	var area uint64
	for i, sample := range buffer {
		level := uint64(binary.LittleEndian.Uint32(sample.SampleValue[:]))
		if i == 0 {
			s.most, s.least, s.mean, area = level, level, level, level
			continue
		}
		interval := sample.TimeStamp - buffer[i-1].TimeStamp
		s.most, s.least = max(s.most, level), min(s.least, level)
		s.micros += interval
		area += level * interval
	}
	if s.micros > 0 {
		s.mean = area / s.micros
	}
	return s
}

func samples(label string, kind nvml.SamplingType, unit string) item {
	call := ask("GetSamples", func(d *engine.Device) (sampling, nvml.Return) {
		_, buffer, ret := d.GetSamples(kind, 0)
		return summarize(buffer), ret
	}, int(kind))
	hundredths := func(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) }
	level := func(label string, of func(sampling) uint64) item {
		return row(label, "", call.reading(func(s sampling) string {
			return either(unit == unitWatts, hundredths(float64(of(s))/1e3), decimal(of(s)))
		}).in(unit))
	}
	return group(label, "",
		row("Duration", "", call.reading(func(s sampling) string { return hundredths(float64(s.micros) / 1e6) }).in(" sec")),
		row("Number of Samples", "", call.reading(func(s sampling) string { return decimal(s.count) })),
		level("Max", func(s sampling) uint64 { return s.most }),
		level("Min", func(s sampling) uint64 { return s.least }),
		level("Avg", func(s sampling) uint64 { return s.mean }))
}
