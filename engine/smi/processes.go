package smi

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	// The private compute list that nvidia-smi reads has the MPS clients too.
	computeCall = ask("GetComputeRunningProcesses", func(d *engine.Device) ([]nvml.ProcessInfo, nvml.Return) {
		list, ret := d.GetComputeRunningProcesses()
		clients, mpsRet := d.GetMPSComputeRunningProcesses()
		return append(list, clients...), cmp.Or(ret, mpsRet)
	})
	mpsCall      = ask("GetMPSComputeRunningProcesses", (*engine.Device).GetMPSComputeRunningProcesses)
	graphicsCall = ask("GetGraphicsRunningProcesses", (*engine.Device).GetGraphicsRunningProcesses)
)

// process is an entry of a process list, with what is known of it.
type process struct {
	nvml.ProcessInfo
	// listed stands for the list in explanations.
	listed value
	// kind is "C", "G", or several letters joined by "+".
	kind string
	name string
}

func (p process) instanceID(id uint32) value {
	if id == math.MaxUint32 {
		return p.listed.failing(nvml.ERROR_NOT_SUPPORTED)
	}
	return p.listed.with(decimal(id), "")
}

func (p process) memory() value {
	if p.UsedGpuMemory == math.MaxUint64 {
		return p.listed.failing(nvml.ERROR_NOT_SUPPORTED)
	}
	return p.listed.with(mibDown(p.UsedGpuMemory), unitMiB)
}

// aboutProcesses names a list for explanations. It is the GPU's even on a MIG device.
func (t *target) aboutProcesses(call *source[[]nvml.ProcessInfo]) engine.Reading {
	return engine.Reading{GPU: t.device.PhysicalIndex(), Call: call.about.Call}
}

// processList returns one of a device's lists, with names.
func (t *target) processList(call *source[[]nvml.ProcessInfo], kind string) ([]process, value) {
	infos, v := call.take(t)
	v.about = t.aboutProcesses(call)
	list := make([]process, len(infos))
	for i, info := range infos {
		name, _ := t.device.GetProcessName(int(info.Pid))
		list[i] = process{ProcessInfo: info, listed: v, kind: kind, name: name}
	}
	return list, v
}

// processes returns what runs on one device, by process id. If a list cannot be
// read, nvidia-smi shows none at all.
func (t *target) processes() []process {
	compute, computeValue := t.processList(computeCall, "C")
	mps, mpsValue := t.processList(mpsCall, "M")
	graphics, graphicsValue := t.processList(graphicsCall, "G")
	if !computeValue.ok() || !mpsValue.ok() || !graphicsValue.ok() {
		return nil
	}
	all := merge(byID(compute), byID(graphics))
	for i, p := range all {
		if slices.ContainsFunc(mps, func(m process) bool { return m.Pid == p.Pid }) {
			all[i].kind = either(p.kind == "C", "M+C", "M+C+G")
		}
	}
	return all
}

// byID sorts by the ids' difference, which wraps round for the very largest.
func byID(list []process) []process {
	slices.SortStableFunc(list, func(a, b process) int { return int(int32(a.Pid - b.Pid)) })
	return list
}

// merge joins two sorted lists. A process that is in both appears once.
func merge(compute, graphics []process) (all []process) {
	for len(compute) > 0 && len(graphics) > 0 {
		next := compute[0]
		switch order := cmp.Compare(next.Pid, graphics[0].Pid); {
		case order < 0:
			compute = compute[1:]
		case order > 0:
			next, graphics = graphics[0], graphics[1:]
		default:
			next.kind, compute, graphics = "C+G", compute[1:], graphics[1:]
		}
		all = append(all, next)
	}
	return slices.Concat(all, compute, graphics)
}

// processHosts returns the devices that a GPU's processes run on.
func (t *target) processHosts() []*target {
	if devices := t.migDevices(); len(devices) > 0 && !t.isVGPUHost() {
		return devices
	}
	return []*target{t}
}

// pidShift is how many columns the process id takes from the name.
var pidShift = initially(0).since(r580, 6)

// processTable prints the summary's last box. A lost GPU leaves it unfinished.
func (s *session) processTable(gpus []*target) (finished bool) {
	shift := pidShift[s.release]
	s.line(boxRule)
	s.boxLine(" Processes:")
	s.boxLine("  GPU   GI   CI" + padLeft("PID", 11+shift) + "   Type   " + padRight("Process name", 42-shift) + "GPU Memory")
	s.boxLine(padRight("        ID   ID", 78) + "Usage")
	s.line("|=========================================================================================|")
	found := false
	for _, gpu := range gpus {
		for _, host := range gpu.processHosts() {
			if _, ret := host.device.IsMigDeviceHandle(); ret != nvml.SUCCESS {
				continue
			}
			index := deviceIndex.take(gpu)
			if !index.ok() {
				s.fail(exitStatus(index.ret), "Failed to query device index\n")
				return false
			}
			for _, p := range host.processes() {
				s.processRow(index, p, shift)
				found = true
			}
		}
		gpu.clearCache()
	}
	if !found {
		s.boxLine("  No running processes found")
	}
	s.line(boxRule)
	return true
}

func (s *session) processRow(gpu value, p process, shift int) {
	name := strings.Trim(p.name, " ")
	if name == "" {
		return
	}
	instance := func(id uint32) cell {
		v := p.instanceID(id)
		return v.or(padLeft(v.text, 2), "N/A").left(3)
	}
	memory := p.memory()
	s.line("|  {}   {}  {}  {}{}  {}   {}      {} |",
		gpu.as(gpu.text).right(3), instance(p.GpuInstanceId), instance(p.ComputeInstanceId),
		plain(spaces(shift)), p.listed.as(decimal(int32(p.Pid))).right(8), p.listed.as(p.kind).right(5),
		p.listed.as(cutStart(name, 38-shift)).left(38-shift),
		memory.or(padLeft(memory.text, 5)+"MiB", "N/A").left(8))
}
