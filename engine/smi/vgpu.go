package smi

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionVGPUQuery     = &option{short: "-q", long: "--query", help: "Every reading of each running vGPU"}
	optionVGPUSupported = &option{short: "-s", long: "--supported", help: "The types of vGPU that each GPU offers"}
	optionVGPUCreatable = &option{short: "-c", long: "--creatable", help: "The types that could be started now"}
	optionVGPUVerbose   = &option{short: "-v", long: "--verbose", help: "With -s or -c: the details of each type"}

	activeVGPUsCall    = ask("GetActiveVgpus", (*engine.Device).GetActiveVgpus)
	supportedVGPUsCall = ask("GetSupportedVgpus", (*engine.Device).GetSupportedVgpus)
	creatableVGPUsCall = ask("GetCreatableVgpus", (*engine.Device).GetCreatableVgpus)
)

func vgpuCommand() command {
	return subcommand(command{
		word: "vgpu", title: "Virtual GPUs on a host", run: vgpu, runsAlone: true,
		options: []*option{optionVGPUQuery, optionVGPUSupported, optionVGPUCreatable, optionVGPUVerbose, optionID},
	}, "-u --utilization --gpm-metrics -p --pmon -es --encodersessions -m --migrationcap -ss --schedulerstate -sc --schedulercaps "+
		"-sl --schedulerlogs --query-vgpu-scheduler-logs -l --loop --query-accounted-apps -caa --clear-accounted-apps "+
		"-fs --fbcsessions topo -tm --matrix -p2p --p2pstatus -shm --set-heterogeneous-mode set-scheduler-state")
}

func (t *target) isVGPUHost() bool { return t.isVirtualized(nvml.GPU_VIRTUALIZATION_MODE_HOST_VGPU) }

func (t *target) isVGPUGuest() bool { return t.isVirtualized(nvml.GPU_VIRTUALIZATION_MODE_VGPU) }

func (t *target) isVirtualized(as nvml.GpuVirtualizationMode) bool {
	mode, ret := t.device.GetVirtualizationMode()
	return ret == nvml.SUCCESS && mode == as
}

func vgpu(s *session, line commandLine) {
	gpus := s.selectGPUs(line)
	if gpus == nil {
		return
	}
	gpus = slices.DeleteFunc(gpus, func(gpu *target) bool { return !gpu.isVGPUHost() })
	var section func(*target)
	switch verbose := line.has(optionVGPUVerbose); {
	case len(gpus) == 0:
		s.print("No supported devices in vGPU mode\n")
		return
	case line.has(optionVGPUQuery):
		section = (*target).printRunningVGPUs
	case line.has(optionVGPUSupported):
		section = func(gpu *target) { gpu.printVGPUTypes(supportedVGPUsCall, "Supported", verbose) }
	case line.has(optionVGPUCreatable):
		section = func(gpu *target) { gpu.printVGPUTypes(creatableVGPUsCall, "Creatable", verbose) }
	default:
		s.vgpuTable(gpus)
		return
	}
	for _, gpu := range gpus {
		bus := busID.take(gpu)
		s.line("GPU {}", bus.as(bus.String()))
		section(gpu)
	}
}

func (t *target) printRunningVGPUs() {
	instances, listed := activeVGPUsCall.take(t)
	text := textWriter{reportLabelWidth[t.release]}
	t.write(text, 1, []item{row("Active vGPUs", "", fixed(listed.with(decimal(len(instances)), "")))})
	for _, instance := range instances {
		t.write(text, 1, []item{row("vGPU ID", "", fixed(listed.with(decimal(instance.GetID()), "")))})
		t.write(text, 2, vgpuInstanceItems(instance, vgpuRows{listed}))
	}
	t.print("\n")
}

func (t *target) printVGPUTypes(call *source[[]engine.VgpuTypeId], adjective string, verbose bool) {
	types, listed := call.take(t)
	if len(types) == 0 {
		t.print("No vGPUs found on this device \n")
		return
	}
	text := textWriter{reportLabelWidth[t.release]}
	for _, kind := range types {
		if verbose {
			t.write(text, 1, []item{row("vGPU Type ID", "", fixed(listed.with(fmt.Sprintf("0x%x", kind.GetID()), "")))})
			t.write(text, 2, vgpuTypeItems(kind, t.device, adjective, vgpuRows{listed}))
		} else {
			name, _ := kind.GetName()
			t.line("    {}", listed.as(padRight(name, 15)))
		}
	}
	t.print("\n")
}

func (s *session) vgpuTable(gpus []*target) {
	const rule = "+---------------------------------+------------------------------+------------+"
	system := s.system()
	program, driver := programVersion.take(system), driverVersion.take(system)
	s.line(now(dateFormat).take(system).text + spaces(7))
	s.line("+-----------------------------------------------------------------------------+")
	s.line("| NVIDIA-SMI {} Driver Version: {} |", program.as(program.String()).left(22), driver.as(driver.String()).left(25))
	s.line("|" + rule[1:])
	s.line("| GPU  Name                       | Bus-Id                       | GPU-Util   |")
	s.line("|      vGPU ID     Name           | VM ID     VM Name            | vGPU-Util  |")
	s.line("|=================================+==============================+============|")
	for _, gpu := range gpus {
		name, bus, busy := productName.take(gpu), busID.take(gpu), gpuUtilization.signed().take(gpu)
		s.line(fmt.Sprintf("| %3d  {}  | {} | {} |", gpu.index),
			name.or(name.text, "N/A").left(25), bus.or(bus.text, "N/A").left(28), busy.or(padLeft(busy.text, 3)+"%", " N/A").left(10))
		instances, listed := activeVGPUsCall.take(gpu)
		for _, instance := range instances {
			kind, _ := instance.GetType()
			typeName, _ := kind.GetName()
			vm, _, _ := instance.GetVmID()
			s.line("|      {}  {} | {}                      |     N/A    |",
				listed.as(decimal(instance.GetID())).left(10), listed.as(typeName).left(14), listed.as(vm).left(7))
		}
		s.line(rule)
	}
}
