package smi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionGPUInstance = &option{
		short: "-gi", long: "--gpu-instance-id", value: "ID,...",
		help: "Only these GPU instances, for -lcip, -lcipp, -lci, -cci, -dci and -dgi",
	}
	optionComputeInstance = &option{
		short: "-ci", long: "--compute-instance-id", value: "ID,...",
		help: "Only these compute instances, for -dci",
	}
	optionDefaultCompute = &option{
		short: "-C", long: "--default-compute-instance",
		help: "With -cgi, fill each new instance with one compute instance",
	}
)

// migAction is one thing that "mig" can do.
type migAction struct {
	*option
	// failure follows "Failed to" when run returns an error.
	failure string
	// anyMode lets it run on GPUs whose MIG mode is off.
	anyMode, changes bool
	run              func(m *migRun, text string) nvml.Return
}

// migActions are in the order in which nvidia-smi looks for them. It does the first alone.
var migActions = []migAction{
	{
		option:  &option{short: "-lgip", long: "--list-gpu-instance-profiles", help: "The GPU instance profiles, and how many of each still fit"},
		failure: "display GPU instance profiles", anyMode: true, run: (*migRun).listProfiles,
	},
	{
		option:  &option{short: "-lgipp", long: "--list-gpu-instance-possible-placements", help: "Where each profile can be placed"},
		failure: "display GPU instance placements", anyMode: true, run: (*migRun).listPlacements,
	},
	{
		option: &option{
			short: "-cgi", long: "--create-gpu-instance", value: "PROFILE[:START],...", values: profileNames,
			help: "Create GPU instances, each by its profile's name or id",
		},
		failure: "create GPU instances", changes: true, run: (*migRun).createInstances,
	},
	{
		option:  &option{short: "-lgi", long: "--list-gpu-instances", help: "The GPU instances"},
		failure: "display GPU instances", run: (*migRun).listInstances,
	},
	{
		option:  &option{short: "-dgi", long: "--destroy-gpu-instance", help: "Destroy GPU instances"},
		failure: "destroy GPU instances", changes: true, run: (*migRun).destroyInstances,
	},
	{
		option:  &option{short: "-lcip", long: "--list-compute-instance-profiles", help: "The compute instance profiles of each GPU instance"},
		failure: "display compute instance profiles", run: (*migRun).listComputeProfiles,
	},
	{
		option:  &option{short: "-lcipp", long: "--list-compute-instance-possible-placements", help: "Where each of those can be placed"},
		failure: "display compute instance placements", run: (*migRun).listComputePlacements,
	},
	{
		option: &option{
			short: "-cci", long: "--create-compute-instance", value: "[PROFILE[:START],...]", optional: true,
			help: "Create compute instances, by default one that fills each GPU instance",
		},
		failure: "create compute instances", changes: true, run: (*migRun).createComputes,
	},
	{
		option:  &option{short: "-lci", long: "--list-compute-instances", help: "The compute instances"},
		failure: "display compute instances", run: (*migRun).listComputes,
	},
	{
		option:  &option{short: "-dci", long: "--destroy-compute-instance", help: "Destroy compute instances"},
		failure: "destroy compute instances", changes: true, run: (*migRun).destroyComputes,
	},
}

func migCommand() command {
	c := command{word: "mig", title: "Multi-Instance GPU", needsAction: true, run: (*session).mig}
	for _, action := range migActions {
		c.options = append(c.options, action.option)
	}
	c.options = append(c.options, optionDefaultCompute, optionID, optionGPUInstance, optionComputeInstance)
	c.changes = func(line commandLine) bool { return migActionOf(line).changes && !line.has(optionHelp) }
	return subcommand(c, "")
}

func migActionOf(line commandLine) migAction {
	if i := slices.IndexFunc(migActions, func(a migAction) bool { return line.has(a.option) }); i >= 0 {
		return migActions[i]
	}
	// Selectors alone find their instances and do nothing with them.
	return migAction{run: func(m *migRun, _ string) nvml.Return { m.selectInstances(); return nvml.SUCCESS }}
}

// migRun is a run of "mig" on the GPUs that are fit for its action.
type migRun struct {
	*session
	given commandLine
	gpus  []*target
}

func (s *session) mig(line commandLine) {
	action := migActionOf(line)
	gpus := s.selectGPUs(line)
	if gpus == nil {
		return
	}
	gpus = slices.DeleteFunc(gpus, func(gpu *target) bool { _, ret := migModeCall.get(gpu); return ret != nvml.SUCCESS })
	if len(gpus) == 0 {
		s.fail(statusNoDevices, "No MIG-supported devices found.\n")
		return
	}
	gpus = slices.DeleteFunc(gpus, func(gpu *target) bool { return !action.anyMode && !gpu.migEnabled() })
	if len(gpus) == 0 {
		s.print("No MIG-enabled devices found.\n")
		return
	}
	text, _ := line.get(action.option)
	if ret := action.run(&migRun{s, line, gpus}, text); ret != nvml.SUCCESS {
		s.fail(exitStatus(ret), "Failed to %s: %s\n", action.failure, errorName(ret))
	}
}

// instanceProfile and computeProfile are the two kinds of MIG profile.
type (
	instanceProfile nvml.GpuInstanceProfileInfo_v3
	computeProfile  nvml.ComputeInstanceProfileInfo_v3
)

func (p instanceProfile) identity() (uint32, string) { return p.Id, nvml.Text(p.Name[:]) }

func (p computeProfile) identity() (uint32, string) { return p.Id, nvml.Text(p.Name[:]) }

func (p instanceProfile) key() *nvml.GpuInstanceProfileInfo {
	return &nvml.GpuInstanceProfileInfo{Id: p.Id}
}

func (p computeProfile) key() *nvml.ComputeInstanceProfileInfo {
	return &nvml.ComputeInstanceProfileInfo{Id: p.Id}
}

// offered asks for each of NVML's first profile constants, and keeps those that are supported.
func offered[P any](count int, get func(enum int) (P, nvml.Return)) (profiles []P, ret nvml.Return) {
	for enum := range count {
		if p, ret := get(enum); ret == nvml.SUCCESS {
			profiles = append(profiles, p)
		} else if ret != nvml.ERROR_NOT_SUPPORTED {
			return nil, ret
		}
	}
	return profiles, nvml.SUCCESS
}

// How many of NVML's profile constants a release knows. 550 has no +gfx, -me or +me.all.
var (
	knownInstanceProfiles = initially(nvml.GPU_INSTANCE_PROFILE_1_SLICE_GFX).since(r580, nvml.GPU_INSTANCE_PROFILE_COUNT)
	knownComputeProfiles  = initially(nvml.COMPUTE_INSTANCE_PROFILE_7_SLICE_NVL).since(r580, nvml.COMPUTE_INSTANCE_PROFILE_COUNT)
)

// instanceProfiles returns a GPU's profiles in the order of NVML's constants.
func (t *target) instanceProfiles() ([]instanceProfile, nvml.Return) {
	return offered(knownInstanceProfiles[t.release], func(enum int) (instanceProfile, nvml.Return) {
		p, ret := t.device.GetGpuInstanceProfileInfoV(enum)
		return instanceProfile(p), ret
	})
}

// profilesBySize returns them as they are listed.
func (t *target) profilesBySize() ([]instanceProfile, nvml.Return) {
	profiles, ret := t.instanceProfiles()
	slices.SortStableFunc(profiles, func(a, b instanceProfile) int {
		return cmp.Or(cmp.Compare(a.SliceCount, b.SliceCount), cmp.Compare(a.MemorySizeMB, b.MemorySizeMB), cmp.Compare(a.Id, b.Id))
	})
	return profiles, ret
}

func profileNames(node *engine.Node) (names []string) {
	if node == nil {
		return nil
	}
	gpus, _ := (&session{node: node}).everyGPU()
	for _, gpu := range gpus {
		profiles, _ := gpu.instanceProfiles()
		for _, p := range profiles {
			_, name := p.identity()
			names = append(names, strings.TrimPrefix(name, "MIG "))
		}
	}
	return names
}

// gpuInstance is a GPU instance with what nvidia-smi has learnt of it.
type gpuInstance struct {
	engine.GpuInstanceInfo
	handle  *engine.GpuInstance
	gpu     *target
	profile instanceProfile
}

type computeInstance struct {
	engine.ComputeInstanceInfo
	handle  *engine.ComputeInstance
	parent  gpuInstance
	profile computeProfile
}

// computeProfiles returns them in the order of NVML's constants.
func (gi gpuInstance) computeProfiles() ([]computeProfile, nvml.Return) {
	return offered(knownComputeProfiles[gi.gpu.release], func(enum int) (computeProfile, nvml.Return) {
		p, ret := gi.handle.GetComputeInstanceProfileInfoV(enum, nvml.COMPUTE_INSTANCE_ENGINE_PROFILE_SHARED)
		return computeProfile(p), ret
	})
}

// computeProfilesBySize returns at least one. The last is the default.
func (gi gpuInstance) computeProfilesBySize() ([]computeProfile, nvml.Return) {
	profiles, ret := gi.computeProfiles()
	if ret == nvml.SUCCESS && len(profiles) == 0 {
		return nil, nvml.ERROR_NOT_SUPPORTED
	}
	slices.SortStableFunc(profiles, func(a, b computeProfile) int {
		return cmp.Or(cmp.Compare(a.SliceCount, b.SliceCount),
			cmp.Compare(a.MultiprocessorCount, b.MultiprocessorCount), cmp.Compare(a.Id, b.Id))
	})
	return profiles, ret
}

// instances returns the GPU instances by GPU, and then by profile.
func (m *migRun) instances() (found []gpuInstance, ret nvml.Return) {
	for _, gpu := range m.gpus {
		profiles, ret := gpu.instanceProfiles()
		if ret != nvml.SUCCESS {
			return nil, ret
		}
		for _, p := range profiles {
			handles, ret := gpu.device.GetGpuInstances(p.key())
			if ret != nvml.SUCCESS {
				return nil, ret
			}
			for _, handle := range handles {
				info, ret := handle.GetInfo()
				if ret != nvml.SUCCESS {
					return nil, ret
				}
				found = append(found, gpuInstance{info, handle, gpu, p})
			}
		}
	}
	return found, nvml.SUCCESS
}

// selectInstances returns the GPU instances that -gi names, or all. If there are none it says so.
func (m *migRun) selectInstances() []gpuInstance {
	found, ret := m.instances()
	found = slices.DeleteFunc(found, func(gi gpuInstance) bool { return !selects(m.given, optionGPUInstance, gi.Id) })
	if len(found) == 0 {
		m.noneFound("GPU", ret)
	}
	return found
}

// selectComputes is selectInstances for the compute instances in them. It looks for -ci in line.
func (m *migRun) selectComputes(line commandLine) (found []computeInstance) {
	instances := m.selectInstances()
	for _, gi := range instances {
		computes, ret := gi.computeInstances()
		if ret != nvml.SUCCESS {
			m.noneFound("compute", ret)
			return nil
		}
		found = append(found, computes...)
	}
	found = slices.DeleteFunc(found, func(ci computeInstance) bool { return !selects(line, optionComputeInstance, ci.Id) })
	if len(found) == 0 && len(instances) > 0 {
		m.noneFound("compute", nvml.SUCCESS)
	}
	return found
}

func (gi gpuInstance) computeInstances() (found []computeInstance, ret nvml.Return) {
	profiles, ret := gi.computeProfiles()
	for _, p := range profiles {
		handles, ret := gi.handle.GetComputeInstances(p.key())
		if ret != nvml.SUCCESS {
			return nil, ret
		}
		for _, handle := range handles {
			info, ret := handle.GetInfo()
			if ret != nvml.SUCCESS {
				return nil, ret
			}
			found = append(found, computeInstance{info, handle, gi, p})
		}
	}
	return found, ret
}

// selects says whether a list of ids, if it was given, has this one. Words count as 0.
func selects(line commandLine, o *option, id uint32) bool {
	list, limited := line.get(o)
	return !limited || slices.ContainsFunc(splitList(list), func(text string) bool {
		number, _ := leadingNumber(text, 10)
		return uint32(number) == id
	})
}

func (m *migRun) noneFound(kind string, ret nvml.Return) {
	ret = cmp.Or(ret, nvml.ERROR_NOT_FOUND)
	m.fail(exitStatus(ret), "No %s instances found: %s\n", kind, errorName(ret))
}
