package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	getComputeProcesses   = calls.add("GetComputeRunningProcesses", guarded, "processes")
	getGraphicsProcesses  = calls.add("GetGraphicsRunningProcesses", guarded, "processes")
	getMPSProcesses       = calls.add("GetMPSComputeRunningProcesses", guarded, "processes")
	getProcessDetails     = calls.add("GetRunningProcessDetailList", guarded, "processes")
	getProcessUtilization = calls.add("GetProcessUtilization", guarded, "processes").unless(migModeOn)
	getProcessesLoad      = calls.add("GetProcessesUtilizationInfo", guarded, "processes").unless(migModeOn)
	getOwnProcessName     = calls.add("GetProcessName", unaffected, "processes")
	getProcessName        = calls.add("SystemGetProcessName", unaffected, "processes")
)

// noInstance is the instance id of a process or an event outside MIG.
const noInstance = math.MaxUint32

// processes lists the processes of one type, or of all three.
func (d *Device) processes(c *call, mode nvml.ProcessMode) ([]nvml.ProcessInfo, nvml.Return) {
	s, ret := d.enter(c)
	if ret = valid(within(mode, nvml.PROCESS_MODE_MAX), ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	types := []profile.ProcessType{profile.ProcessCompute, profile.ProcessGraphics, profile.ProcessMPS}
	if mode != nvml.PROCESS_MODE_ALL {
		types = types[mode : mode+1]
	}
	info := nvml.ProcessInfo{GpuInstanceId: noInstance, ComputeInstanceId: noInstance}
	// A profile does not say on which MIG device a process runs, so all run on the first.
	if devices := d.migDevices(); len(devices) > 0 {
		host := devices[0].part
		if d.part != nil && d.part != host {
			return nil, ret
		}
		info.GpuInstanceId, info.ComputeInstanceId = host.gpuInstance, host.computeInstance
	}
	var list []nvml.ProcessInfo
	for _, kind := range types {
		for _, p := range s.Processes {
			if cmp.Or(p.Type, profile.ProcessCompute) == kind {
				info.Pid, info.UsedGpuMemory = p.PID, mebibytes(p.UsedMemoryMiB)
				list = append(list, info)
			}
		}
	}
	return list, ret
}

// GetComputeRunningProcesses returns the processes of type C.
func (d *Device) GetComputeRunningProcesses() ([]nvml.ProcessInfo, nvml.Return) {
	return d.processes(getComputeProcesses, nvml.PROCESS_MODE_COMPUTE)
}

// GetGraphicsRunningProcesses returns the processes of type G.
func (d *Device) GetGraphicsRunningProcesses() ([]nvml.ProcessInfo, nvml.Return) {
	return d.processes(getGraphicsProcesses, nvml.PROCESS_MODE_GRAPHICS)
}

// GetMPSComputeRunningProcesses returns the MPS clients, the processes of type M.
func (d *Device) GetMPSComputeRunningProcesses() ([]nvml.ProcessInfo, nvml.Return) {
	return d.processes(getMPSProcesses, nvml.PROCESS_MODE_MPS)
}

// GetRunningProcessDetailList returns the processes of one type, or of all three.
func (d *Device) GetRunningProcessDetailList(mode nvml.ProcessMode) ([]nvml.ProcessDetail_v1, nvml.Return) {
	list, ret := d.processes(getProcessDetails, mode)
	var details []nvml.ProcessDetail_v1
	for _, p := range list {
		details = append(details, nvml.ProcessDetail_v1{
			Pid: p.Pid, UsedGpuMemory: p.UsedGpuMemory, GpuInstanceId: p.GpuInstanceId, ComputeInstanceId: p.ComputeInstanceId,
		})
	}
	return details, ret
}

// GetProcessUtilization returns a sample of every process. Each is taken now,
// so none has been seen before. It is not supported under MIG.
func (d *Device) GetProcessUtilization(uint64) ([]nvml.ProcessUtilizationSample, nvml.Return) {
	return d.processLoads(getProcessUtilization)
}

func (d *Device) processLoads(c *call) ([]nvml.ProcessUtilizationSample, nvml.Return) {
	s, ret := d.enter(c)
	if len(s.Processes) == 0 {
		return nil, ret
	}
	now := d.node.micros()
	samples := make([]nvml.ProcessUtilizationSample, len(s.Processes))
	for i, p := range s.Processes {
		samples[i] = nvml.ProcessUtilizationSample{
			Pid: p.PID, TimeStamp: now, SmUtil: p.SMUtil, MemUtil: p.MemUtil, EncUtil: p.EncUtil, DecUtil: p.DecUtil,
		}
	}
	return samples, ret
}

// GetProcessesUtilizationInfo is GetProcessUtilization in the newer form.
func (d *Device) GetProcessesUtilizationInfo(uint64) ([]nvml.ProcessUtilizationInfo_v1, nvml.Return) {
	samples, ret := d.processLoads(getProcessesLoad)
	var infos []nvml.ProcessUtilizationInfo_v1
	for _, p := range samples {
		infos = append(infos, nvml.ProcessUtilizationInfo_v1{
			Pid: p.Pid, TimeStamp: p.TimeStamp, SmUtil: p.SmUtil, MemUtil: p.MemUtil, EncUtil: p.EncUtil, DecUtil: p.DecUtil,
		})
	}
	return infos, ret
}

func (s *state) processName(pid int) (string, nvml.Return) {
	at := slices.IndexFunc(s.Processes, func(p profile.Process) bool { return int64(p.PID) == int64(pid) })
	if at < 0 {
		return "", nvml.ERROR_NOT_FOUND
	}
	return s.Processes[at].Name, nvml.SUCCESS
}

// GetProcessName returns the name of a process on this GPU. NVML has no such
// call; nvidia-smi gets the names with its internal process lists.
func (d *Device) GetProcessName(pid int) (string, nvml.Return) {
	s, ret := d.enter(getOwnProcessName)
	if ret != nvml.SUCCESS {
		return "", ret
	}
	return s.processName(pid)
}

// SystemGetProcessName returns the name of a process on any GPU, visible or not.
func (n *Node) SystemGetProcessName(pid int) (string, nvml.Return) {
	if ret := n.enter(getProcessName); ret != nvml.SUCCESS {
		return "", ret
	}
	for _, g := range n.gpus {
		if name, ret := g.state.Load().processName(pid); ret == nvml.SUCCESS {
			return name, ret
		}
	}
	return "", nvml.ERROR_NOT_FOUND
}
