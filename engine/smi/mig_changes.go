package smi

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// anywhere is the start of an instance that NVML is left to place.
const anywhere = math.MaxUint32

// request is one entry of the list that -cgi and -cci take: PROFILE[:START].
type request struct {
	text, profile string
	start         uint32
}

// eachRequest reads a list for the GPU with an index, and acts on each entry until an error.
func (s *session) eachRequest(list, index string, act func(request) nvml.Return) nvml.Return {
	for _, text := range splitList(list) {
		r := request{text: text, start: anywhere}
		var start string
		if r.profile, start, _ = strings.Cut(text, ":"); r.profile == "" {
			// The misspelling is NVIDIA's.
			s.printf("Unable to create a GPU instace on GPU %s using profile %s: invalid placement syntax\n", index, text)
			return nvml.ERROR_INVALID_ARGUMENT
		}
		if number, rest := leadingNumber(start, 10); rest != start {
			r.start = uint32(number)
		}
		if ret := act(r); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

type migProfile interface {
	identity() (id uint32, name string)
}

// findProfile picks a profile by its id, or by its name with or without "MIG ".
func findProfile[P migProfile](wanted string, list func() ([]P, nvml.Return)) (found P, ret nvml.Return) {
	profiles, ret := list()
	if ret != nvml.SUCCESS {
		return found, ret
	}
	number, isNumber := wholeNumber(wanted, 10)
	for _, p := range profiles {
		if id, name := p.identity(); either(isNumber, id == uint32(number), name == wanted || name == "MIG "+wanted) {
			return p, nvml.SUCCESS
		}
	}
	return found, nvml.ERROR_INVALID_ARGUMENT
}

// created ends the message of a success with the profile that was used.
func (t *target) created(what string, p migProfile) {
	id, name := p.identity()
	t.line(fmt.Sprintf("Successfully created %s using profile {} (ID %2d)", what, id), t.fromTable().about.as(name))
}

func (m *migRun) createInstances(list string) nvml.Return {
	for _, gpu := range m.gpus {
		index, ret := gpu.number()
		if ret != nvml.SUCCESS {
			return ret
		}
		if ret := m.eachRequest(list, index, func(r request) nvml.Return {
			gi, ret := gpu.createInstance(r)
			if ret != nvml.SUCCESS {
				m.printf("Unable to create a GPU instance on GPU %s using profile %s: %s\n", index, r.text, errorName(ret))
				return ret
			}
			gpu.created(fmt.Sprintf("GPU instance ID %2d on GPU %s", gi.Id, index), gi.profile)
			if m.given.has(optionDefaultCompute) {
				return gi.createComputes(omitted)
			}
			return nvml.SUCCESS
		}); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

func (t *target) createInstance(r request) (gi gpuInstance, ret nvml.Return) {
	gi.gpu = t
	if gi.profile, ret = findProfile(r.profile, t.instanceProfiles); ret != nvml.SUCCESS {
		return gi, ret
	}
	gi.handle, ret = place(r.start, gi.profile.key(),
		t.device.CreateGpuInstance, t.device.GetGpuInstancePossiblePlacements, t.device.CreateGpuInstanceWithPlacement)
	if ret == nvml.SUCCESS {
		gi.GpuInstanceInfo, ret = gi.handle.GetInfo()
	}
	return gi, ret
}

// place creates an instance of either kind at the placement that has this start.
func place[
	Key any,
	Placement nvml.GpuInstancePlacement | nvml.ComputeInstancePlacement,
	Handle engine.GpuInstance | engine.ComputeInstance,
](
	start uint32, profile Key,
	create func(Key) (*Handle, nvml.Return),
	possible func(Key) ([]Placement, nvml.Return),
	createAt func(Key, *Placement) (*Handle, nvml.Return),
) (*Handle, nvml.Return) {
	if start == anywhere {
		return create(profile)
	}
	placements, ret := possible(profile)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	i := slices.IndexFunc(placements, func(p Placement) bool { return nvml.GpuInstancePlacement(p).Start == start })
	if i < 0 {
		return nil, nvml.ERROR_INVALID_ARGUMENT
	}
	return createAt(profile, &placements[i])
}

func (m *migRun) createComputes(list string) nvml.Return {
	for _, gi := range m.selectInstances() {
		if ret := gi.createComputes(list); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

func (gi gpuInstance) createComputes(list string) nvml.Return {
	index, ret := gi.gpu.number()
	if ret != nvml.SUCCESS {
		return ret
	}
	where := fmt.Sprintf("on GPU %s GPU instance ID %2d", index, gi.Id)
	return gi.gpu.eachRequest(list, index, func(r request) nvml.Return {
		ci, ret := gi.createCompute(r)
		if ret != nvml.SUCCESS {
			gi.gpu.printf("Unable to create a compute instance %s using profile %s: %s\n", where, r.text, errorName(ret))
			return ret
		}
		gi.gpu.created(fmt.Sprintf("compute instance ID %2d %s", ci.Id, where), ci.profile)
		return nvml.SUCCESS
	})
}

func (gi gpuInstance) createCompute(r request) (ci computeInstance, ret nvml.Return) {
	if r.profile != omitted {
		ci.profile, ret = findProfile(r.profile, gi.computeProfiles)
	} else if profiles, listed := gi.computeProfilesBySize(); listed == nvml.SUCCESS {
		ci.profile = profiles[len(profiles)-1]
	} else {
		ret = listed
	}
	if ret == nvml.SUCCESS {
		ci.handle, ret = place(r.start, ci.profile.key(),
			gi.handle.CreateComputeInstance, gi.handle.GetComputeInstancePossiblePlacements, gi.handle.CreateComputeInstanceWithPlacement)
	}
	if ret == nvml.SUCCESS {
		ci.ComputeInstanceInfo, ret = ci.handle.GetInfo()
	}
	return ci, ret
}

func (m *migRun) destroyInstances(string) nvml.Return {
	for _, gi := range m.selectInstances() {
		if ret := gi.gpu.destroy(gi.handle.Destroy, fmt.Sprintf("GPU instance ID %2d", gi.Id), ""); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

func (m *migRun) destroyComputes(string) nvml.Return {
	for _, ci := range m.selectComputes(m.given) {
		what, within := fmt.Sprintf("compute instance ID %2d", ci.Id), fmt.Sprintf(" GPU instance ID %2d", ci.parent.Id)
		if ret := ci.parent.gpu.destroy(ci.handle.Destroy, what, within); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

// destroy makes the call and reports on it. within follows the GPU's index.
func (t *target) destroy(call func() nvml.Return, what, within string) nvml.Return {
	index, ret := t.number()
	if ret != nvml.SUCCESS {
		return ret
	}
	what += " from GPU " + index + within
	if ret = call(); ret != nvml.SUCCESS {
		t.printf("Unable to destroy %s: %s\n", what, errorName(ret))
	} else {
		t.printf("Successfully destroyed %s\n", what)
	}
	return ret
}
