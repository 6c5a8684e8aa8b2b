package engine_test

import (
	"math"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const rigPower = `power: {management_mode: enabled, current_draw_mw: 70, default_limit_mw: 400, enforced_limit_mw: 350,
min_limit_mw: 100, max_limit_mw: 500, total_energy_consumption_mj: 9}`

func TestPowerLimits(t *testing.T) {
	r := newRig(t, rigPower)
	r.ok(70)(r.GetPowerUsage())
	r.ok(350)(r.GetPowerManagementLimit())
	r.ok(100, 500)(r.GetPowerManagementLimitConstraints())
	r.ok(nvml.FEATURE_ENABLED)(r.GetPowerManagementMode())
	r.ok(9)(r.GetTotalEnergyConsumption())
	r.ok(nvml.POWER_SOURCE_AC)(r.GetPowerSource())
	r.invalid(r.SetPowerManagementLimit(99))
	r.invalid(r.SetPowerManagementLimit(501))
	r.unsupported(r.SetPowerManagementLimit_v2(&nvml.PowerValue_v2{PowerScope: nvml.POWER_SCOPE_MODULE, PowerValueMw: 200}))
	r.invalid(r.SetPowerManagementLimit_v2(&nvml.PowerValue_v2{PowerScope: nvml.POWER_SCOPE_COUNT, PowerValueMw: 200}))
	r.invalid(r.SetPowerManagementLimit_v2(nil))
	r.equal(r.store.Text(), "")
	r.ok()(r.SetPowerManagementLimit(100))
	r.ok(100)(r.GetEnforcedPowerLimit())
	r.ok()(r.SetPowerManagementLimit_v2(&nvml.PowerValue_v2{PowerValueMw: 500}))
	r.ok(500)(r.GetPowerManagementLimit())
	r.ok(400)(r.GetPowerManagementDefaultLimit())
	r.unsupported(newRig(t, "").SetPowerManagementLimit(100))
}

func TestPartialPowerBlockZeroesTheRest(t *testing.T) {
	r := rigOf(t, rigText(rigPower)+"devices: [{index: 0, power: {current_draw_mw: 80}}]", engine.Options{})
	r.ok(80)(r.GetPowerUsage())
	r.ok(0)(r.GetEnforcedPowerLimit())
	r.ok(350)(r.gpu(1).GetEnforcedPowerLimit())
}

func TestPowerStateFollowsThePStateUnlessSet(t *testing.T) {
	r := newRig(t, "performance_state: P8")
	r.ok(nvml.PSTATE_8)(r.GetPowerState())
	r.store.SetText("all: {power: {power_state: P2}}")
	r.ok(nvml.PSTATE_2)(r.GetPowerState())
	r.ok(nvml.PSTATE_8)(r.GetPerformanceState())
}

func TestPowerMizer(t *testing.T) {
	r := newRig(t, "power: {power_mizer_mode: turbo}")
	r.ok(nvml.DevicePowerMizerModes_v1{CurrentMode: nvml.POWER_MIZER_MODE_AUTO, SupportedPowerMizerModes: 15})(r.GetPowerMizerMode_v1())
	r.ok()(r.SetPowerMizerMode_v1(&nvml.DevicePowerMizerModes_v1{Mode: nvml.POWER_MIZER_MODE_ADAPTIVE}))
	r.ok(nvml.DevicePowerMizerModes_v1{SupportedPowerMizerModes: 15})(r.GetPowerMizerMode_v1())
	r.invalid(r.SetPowerMizerMode_v1(&nvml.DevicePowerMizerModes_v1{Mode: 4}))
	r.invalid(r.SetPowerMizerMode_v1(nil))
}

func TestPowerSmoothing(t *testing.T) {
	on := &nvml.PowerSmoothingState{State: 1}
	r := newRig(t, "architecture: blackwell")
	r.unsupported(newRig(t, "architecture: hopper").PowerSmoothingSetState(on))
	r.unsupported(newRig(t, "architecture: blackwell, power: {smoothing: {supported: false}}").PowerSmoothingSetState(on))
	r.ok()(newRig(t, "power: {smoothing: {supported: true}}").PowerSmoothingSetState(on))

	r.invalid(r.PowerSmoothingSetState(&nvml.PowerSmoothingState{State: 2}))
	r.invalid(r.PowerSmoothingActivatePresetProfile(&nvml.PowerSmoothingProfile{ProfileId: 5}))
	for _, bad := range []*nvml.PowerSmoothingProfile{nil, {ProfileId: 5}, {ParamId: 4}, {Value: 100.5}, {Value: math.NaN()}, {ParamId: 1, Value: -1}} {
		r.invalid(r.PowerSmoothingUpdatePresetProfileParam(bad))
	}
	r.ok()(r.PowerSmoothingSetState(on))
	r.ok()(r.PowerSmoothingActivatePresetProfile(&nvml.PowerSmoothingProfile{ProfileId: 4, ParamId: 99, Value: math.NaN()}))
	r.ok()(r.PowerSmoothingUpdatePresetProfileParam(&nvml.PowerSmoothingProfile{ProfileId: 2, Value: 62.5}))
	r.ok()(r.PowerSmoothingUpdatePresetProfileParam(&nvml.PowerSmoothingProfile{ProfileId: 2, ParamId: 3, Value: 9.6}))
	r.equal(strings.Join(strings.Fields(r.store.Text()), " "), `version: 1 devices: "0": power: smoothing: state: "enabled" `+
		`active_profile: 4 profiles: "2": percent_tmp_floor: 62.5 ramp_down_hysteresis_ms: 10`)
}

func TestWorkloadProfiles(t *testing.T) {
	r := newRig(t, `power: {workload_power_profiles: {requested: [0, 200], supported: [
{id: 0, priority: 10, conflicts: [1]}, {id: 1, priority: 5}, {id: 2, priority: 20, conflicts: [0]}, {id: 33, priority: 1, conflicts: [2]}, {id: 255}]}}`)
	current := func(requested, enforced [8]uint32) {
		t.Helper()
		r.ok(nvml.WorkloadPowerProfileCurrentProfiles{
			PerfProfilesMask:      nvml.Mask255{Mask: [8]uint32{0b111, 2}},
			RequestedProfilesMask: nvml.Mask255{Mask: requested}, EnforcedProfilesMask: nvml.Mask255{Mask: enforced},
		})(r.WorkloadPowerProfileGetCurrentProfiles())
	}
	request := func(words ...uint32) *nvml.WorkloadPowerProfileRequestedProfiles {
		var request nvml.WorkloadPowerProfileRequestedProfiles
		copy(request.RequestedProfilesMask.Mask[:], words)
		return &request
	}
	info, _ := r.WorkloadPowerProfileGetProfilesInfo()
	r.equal(info.PerfProfile[33], nvml.WorkloadPowerProfileInfo{ProfileId: 33, Priority: 1, ConflictingMask: nvml.Mask255{Mask: [8]uint32{4}}})
	current([8]uint32{1}, [8]uint32{1})
	// 1 beats 0, which then no longer stands in the way of 2.
	r.ok()(r.WorkloadPowerProfileSetRequestedProfiles(request(0b110)))
	current([8]uint32{0b111}, [8]uint32{0b110})
	r.invalid(r.WorkloadPowerProfileClearRequestedProfiles(request(0b1001)))
	r.invalid(r.WorkloadPowerProfileSetRequestedProfiles(nil))
	r.invalid(r.WorkloadPowerProfileUpdateProfiles_v1(nvml.POWER_PROFILE_OPERATION_MAX, nil))
	r.invalid(r.WorkloadPowerProfileUpdateProfiles_v1(nvml.POWER_PROFILE_OPERATION_SET, []nvml.PowerProfileType{255}))
	current([8]uint32{0b111}, [8]uint32{0b110})
	r.ok()(r.WorkloadPowerProfileUpdateProfiles_v1(nvml.POWER_PROFILE_OPERATION_SET_AND_OVERWRITE, []nvml.PowerProfileType{2, 33}))
	current([8]uint32{4, 2}, [8]uint32{0, 2})
	r.ok()(r.WorkloadPowerProfileClearRequestedProfiles(request(4, 2)))
	current([8]uint32{}, [8]uint32{})

	without := newRig(t, rigPower)
	r.unsupported(without.WorkloadPowerProfileGetProfilesInfo())
	r.unsupported(without.WorkloadPowerProfileGetCurrentProfiles())
	r.unsupported(without.WorkloadPowerProfileSetRequestedProfiles(request(1)))
	r.ok(nvml.WorkloadPowerProfileCurrentProfiles{})(newRig(t, "power: {workload_power_profiles: {}}").WorkloadPowerProfileGetCurrentProfiles())
}
