package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
)

// The highest instance ids that the driver has capability files for.
const maxGPUInstanceID, maxComputeInstanceID = migsize.GPUInstanceIDs - 1, migsize.ComputeInstanceIDs - 1

// emptyMIG finds those of gpus that have MIG on and nothing to offer.
func (m *Machine) emptyMIG(gpus []*gpu) (Problem, bool) {
	empty := slices.DeleteFunc(slices.Clone(gpus), func(g *gpu) bool { return !g.migEnabled || len(g.migDevices) > 0 })
	if len(empty) == 0 {
		return Problem{}, false
	}
	origin := empty[0].from(callMIGLayout)
	if m.Explain(origin).Origin.Node == nil {
		origin = empty[0].fromMIGMode()
	}
	return m.problem("mig-empty", origin, "%s MIG on but no MIG devices.", gpusHave(empty)).
		advising("Add instances, or turn MIG off."), true
}

// invalidSingle says why a node with MIG does not suit the strategy single.
// GFD and the plugin differ in what makes two MIG devices the same.
func (m *Machine) invalidSingle(same func(a, b migDevice) bool) (Problem, bool) {
	if p, found := m.emptyMIG(m.gpus); found {
		p.ID, p.cause = "single-invalid", "The strategy single needs MIG devices on every GPU, and "+p.cause
		return p, true
	}
	devices := m.migDevices()
	if len(devices) == 0 {
		return Problem{}, false
	}
	if whole := m.gpusWhere(migDisabled); len(whole) > 0 {
		return m.problem("single-invalid", whole[0].fromMIGMode(), "The strategy single needs MIG on all GPUs or none, and %s it off.",
			gpusHave(whole)).advising("Partition every GPU alike, or use the strategy mixed."), true
	}
	first := devices[0]
	at := slices.IndexFunc(devices, func(d migDevice) bool { return !same(first, d) })
	if at < 0 {
		return Problem{}, false
	}
	other := devices[at]
	difference := fmt.Sprintf("GPU %d has %s and GPU %d has %s", first.gpu.index, first.name, other.gpu.index, other.name)
	if first.name == other.name {
		difference = fmt.Sprintf("those named %s differ in their memory or engines", first.name)
	} else if first.gpu == other.gpu {
		difference = fmt.Sprintf("GPU %d has %s and %s", first.gpu.index, first.name, other.name)
	}
	return m.problemAt(other, "single-invalid", "The strategy single needs one kind of MIG device, but %s.", difference).
		advising("Use one profile throughout, or the strategy mixed."), true
}

// splitInstances stops a program for each of gpus that has a compute instance narrower than its GPU instance.
func (m *Machine) splitInstances(gpus []*gpu, program string) (problems Problems) {
	for _, g := range gpus {
		if at := slices.IndexFunc(g.migDevices, migDevice.split); at >= 0 {
			d := g.migDevices[at]
			p := m.problemAt(d, "split-compute-instance", "GPU %d has a %s, which is only part of its GPU instance.", g.index, d.name)
			problems = append(problems, p.stops(program).advising("Remove compute_instances to leave the instance whole."))
		}
	}
	return problems
}

// instanceIDs stops the plugin at a MIG device that has no capability file.
func (m *Machine) instanceIDs() Problems {
	for _, d := range m.migDevices() {
		if d.gpuInstanceID > maxGPUInstanceID || d.computeInstanceID > maxComputeInstanceID {
			return Problems{m.problemAt(d, "instance-id", "GPU %d has a MIG device with GPU instance id %d and compute instance id %d.",
				d.gpu.index, d.gpuInstanceID, d.computeInstanceID).stops(plugin).
				advising(fmt.Sprintf("Keep the ids within the driver's limits, %d and %d.", maxGPUInstanceID, maxComputeInstanceID))}
		}
	}
	return nil
}

// unknownProfile stops a program that has to name a profile which its go-nvlib
// predates. A program names those in use, and with wholeTable all of them.
func (m *Machine) unknownProfile(program string, wholeTable bool) Problems {
	unknown := func(p *migProfile) bool { return p.constant == nvml.GPU_INSTANCE_PROFILE_3_SLICE_GFX }
	for _, g := range m.gpus {
		inUse := slices.ContainsFunc(g.migDevices, func(d migDevice) bool { return unknown(d.profile) })
		if inUse || wholeTable && slices.ContainsFunc(g.migProfiles, unknown) {
			return Problems{m.problem("unknown-mig-profile", g.from(callMIGTable),
				"The MIG table has a row for 3_SLICE_GFX, which go-nvlib v0.12 does not know.").stops(program).advising("Remove the row.")}
		}
	}
	return nil
}

// problemAt starts a problem at the entry of the MIG layout that gives a device,
// or at the whole layout if no entry stands out.
func (m *Machine) problemAt(d migDevice, id, format string, args ...any) Problem {
	origin := d.gpu.from(callMIGLayout)
	p := m.problem(id, origin, format, args...)
	layout := m.Explain(origin).Site
	if layout == nil {
		return p
	}
	for _, entry := range layout.Children {
		has := func(key, value string) bool { return entry.Get(key) != nil && entry.Get(key).Value == value }
		matches := has("profile", d.profile.tableName) || has("profile_id", strconv.Itoa(int(d.profile.Id)))
		if entry.Get("id") != nil {
			matches = has("id", strconv.Itoa(d.gpuInstanceID))
		}
		if matches && !d.split() {
			p.Span = entry.Mark()
			return p
		}
		computes := entry.Get("compute_instances")
		if !matches || computes == nil {
			continue
		}
		// An entry that spells out its one full-width compute instance is not the split one.
		fullWidth := fmt.Sprintf("%dc", d.GpuInstanceSliceCount)
		if first := computes.At(0).Get("profile"); first == nil || !strings.HasPrefix(first.Value, fullWidth) {
			p.Span = computes.Mark()
			return p
		}
	}
	return p
}
