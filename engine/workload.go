package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const (
	workloadSupportedKey = "power.workload_power_profiles.supported"
	workloadRequestedKey = "power.workload_power_profiles.requested"
)

var (
	getWorkloadProfiles    = calls.add("WorkloadPowerProfileGetProfilesInfo", unaffected, workloadSupportedKey)
	getCurrentWorkloads    = calls.add("WorkloadPowerProfileGetCurrentProfiles", unaffected, workloadRequestedKey, workloadSupportedKey)
	setWorkloadProfiles    = calls.add("WorkloadPowerProfileSetRequestedProfiles", guarded, workloadRequestedKey)
	clearWorkloadProfiles  = calls.add("WorkloadPowerProfileClearRequestedProfiles", guarded, workloadRequestedKey)
	updateWorkloadProfiles = calls.add("WorkloadPowerProfileUpdateProfiles_v1", guarded, workloadRequestedKey)
)

// workloadSet is a set of workload profiles by id.
type workloadSet nvml.Mask255

// workloadsOf returns the set of those ids that NVML has a bit for.
func workloadsOf(ids ...uint32) (all workloadSet) {
	for _, id := range ids {
		all.add(id)
	}
	return all
}

func (w *workloadSet) add(id uint32) {
	if id < nvml.WORKLOAD_POWER_MAX_PROFILES {
		w.Mask[id/32] |= 1 << (id % 32)
	}
}

func (w *workloadSet) has(id uint32) bool {
	return id < nvml.WORKLOAD_POWER_MAX_PROFILES && w.Mask[id/32]&(1<<(id%32)) != 0
}

// split returns the part of w that is in other, and the rest.
func (w workloadSet) split(other workloadSet) (common, rest workloadSet) {
	for i, word := range w.Mask {
		common.Mask[i], rest.Mask[i] = word&other.Mask[i], word&^other.Mask[i]
	}
	return common, rest
}

func offeredWorkloads(w *profile.WorkloadProfiles) (offered workloadSet) {
	for _, p := range w.Supported {
		offered.add(p.ID)
	}
	return offered
}

// arbitrate returns the requested profiles that can hold together. The lower
// priority number wins, then the lower id. Either side can declare a conflict.
func arbitrate(offered []profile.WorkloadProfile, requested workloadSet) (enforced workloadSet) {
	var barred workloadSet
	for requested != (workloadSet{}) {
		var best *profile.WorkloadProfile
		for i := range offered {
			p := &offered[i]
			if requested.has(p.ID) && (best == nil || p.Priority < best.Priority || p.Priority == best.Priority && p.ID < best.ID) {
				best = p
			}
		}
		_, requested = requested.split(workloadsOf(best.ID))
		if clash, _ := enforced.split(workloadsOf(best.Conflicts...)); clash == (workloadSet{}) && !barred.has(best.ID) {
			enforced.add(best.ID)
			for _, id := range best.Conflicts {
				barred.add(id)
			}
		}
	}
	return enforced
}

// WorkloadPowerProfileGetProfilesInfo returns the profiles on offer, each at
// the index of its id.
func (d *Device) WorkloadPowerProfileGetProfilesInfo() (info nvml.WorkloadPowerProfileProfilesInfo, ret nvml.Return) {
	p, ret := d.power(getWorkloadProfiles)
	if p.WorkloadProfiles == nil {
		return info, supported(false, ret)
	}
	var listed workloadSet
	for _, w := range p.WorkloadProfiles.Supported {
		if w.ID < nvml.WORKLOAD_POWER_MAX_PROFILES && !listed.has(w.ID) {
			listed.add(w.ID)
			info.PerfProfile[w.ID] = nvml.WorkloadPowerProfileInfo{
				ProfileId: w.ID, Priority: w.Priority, ConflictingMask: nvml.Mask255(workloadsOf(w.Conflicts...)),
			}
		}
	}
	info.PerfProfilesMask = nvml.Mask255(listed)
	return info, ret
}

// WorkloadPowerProfileGetCurrentProfiles returns the profiles that are on offer,
// those that are requested, and those of them that survive their conflicts.
func (d *Device) WorkloadPowerProfileGetCurrentProfiles() (nvml.WorkloadPowerProfileCurrentProfiles, nvml.Return) {
	p, ret := d.power(getCurrentWorkloads)
	w := p.WorkloadProfiles
	if w == nil {
		return nvml.WorkloadPowerProfileCurrentProfiles{}, supported(false, ret)
	}
	offered := offeredWorkloads(w)
	requested, _ := workloadsOf(w.Requested...).split(offered)
	return nvml.WorkloadPowerProfileCurrentProfiles{
		PerfProfilesMask:      nvml.Mask255(offered),
		RequestedProfilesMask: nvml.Mask255(requested),
		EnforcedProfilesMask:  nvml.Mask255(arbitrate(w.Supported, requested)),
	}, ret
}

// WorkloadPowerProfileSetRequestedProfiles adds to the requested profiles.
func (d *Device) WorkloadPowerProfileSetRequestedProfiles(request *nvml.WorkloadPowerProfileRequestedProfiles) nvml.Return {
	named := workloadSet(block(request).RequestedProfilesMask)
	return d.requestWorkloads(setWorkloadProfiles, nvml.POWER_PROFILE_OPERATION_SET, named, request != nil)
}

// WorkloadPowerProfileClearRequestedProfiles takes from the requested profiles.
func (d *Device) WorkloadPowerProfileClearRequestedProfiles(request *nvml.WorkloadPowerProfileRequestedProfiles) nvml.Return {
	named := workloadSet(block(request).RequestedProfilesMask)
	return d.requestWorkloads(clearWorkloadProfiles, nvml.POWER_PROFILE_OPERATION_CLEAR, named, request != nil)
}

// WorkloadPowerProfileUpdateProfiles_v1 adds to, takes from or replaces the
// requested profiles. One that is not on offer refuses the whole request.
func (d *Device) WorkloadPowerProfileUpdateProfiles_v1(operation nvml.PowerProfileOperation, profiles []nvml.PowerProfileType) nvml.Return {
	var named workloadSet
	wellFormed := within(operation, nvml.POWER_PROFILE_OPERATION_MAX)
	for _, id := range profiles {
		named.add(uint32(id))
		wellFormed = wellFormed && named.has(uint32(id))
	}
	return d.requestWorkloads(updateWorkloadProfiles, operation, named, wellFormed)
}

func (d *Device) requestWorkloads(c *call, operation nvml.PowerProfileOperation, named workloadSet, wellFormed bool) nvml.Return {
	return d.record(c, func(s *state, e edit) nvml.Return {
		w := block(s.Power).WorkloadProfiles
		if w == nil {
			return nvml.ERROR_NOT_SUPPORTED
		}
		if _, unknown := named.split(offeredWorkloads(w)); !wellFormed || unknown != (workloadSet{}) {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		before := workloadsOf(w.Requested...)
		var after []uint32
		for id := range uint32(nvml.WORKLOAD_POWER_MAX_PROFILES) {
			wanted := named.has(id) && operation != nvml.POWER_PROFILE_OPERATION_CLEAR
			kept := before.has(id) && !named.has(id) && operation != nvml.POWER_PROFILE_OPERATION_SET_AND_OVERWRITE
			if wanted || kept {
				after = append(after, id)
			}
		}
		return set(e, workloadRequestedKey, after)
	})
}
