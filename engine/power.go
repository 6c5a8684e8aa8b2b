package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	getPowerUsage        = calls.add("GetPowerUsage", counted, "dynamic_metrics.power", "power.current_draw_mw")
	getPowerLimit        = calls.add("GetPowerManagementLimit", unaffected, "power.enforced_limit_mw")
	getEnforcedLimit     = calls.add("GetEnforcedPowerLimit", unaffected, "power.enforced_limit_mw")
	getDefaultPowerLimit = calls.add("GetPowerManagementDefaultLimit", unaffected, "power.default_limit_mw")
	getPowerConstraints  = calls.add("GetPowerManagementLimitConstraints", unaffected, "power.min_limit_mw", "power.max_limit_mw")
	getPowerMode         = calls.add("GetPowerManagementMode", unaffected, "power.management_mode")
	getPowerState        = calls.add("GetPowerState", unaffected, "power.power_state", "performance_state")
	getPowerSource       = calls.add("GetPowerSource", unaffected)
	getTotalEnergy       = calls.add("GetTotalEnergyConsumption", unaffected, "power.total_energy_consumption_mj")
	setPowerLimit        = calls.add("SetPowerManagementLimit", guarded, "power.enforced_limit_mw")
	setPowerLimitV2      = calls.add("SetPowerManagementLimit_v2", guarded, "power.enforced_limit_mw")
	getPowerMizerMode    = calls.add("GetPowerMizerMode_v1", unaffected, "power.power_mizer_mode")
	setPowerMizerMode    = calls.add("SetPowerMizerMode_v1", guarded, "power.power_mizer_mode")
)

// GetPowerUsage returns the draw in milliwatts.
func (d *Device) GetPowerUsage() (uint32, nvml.Return) {
	s, ret := d.enter(getPowerUsage)
	if ret != nvml.SUCCESS {
		return 0, ret
	}
	draw, ok := d.powerDraw(s)
	return draw, supported(ok, ret)
}

var noPower profile.Power

// power begins a call that needs the power block.
func (d *Device) power(c *call) (*profile.Power, nvml.Return) {
	s, ret := d.enter(c)
	if s.Power == nil {
		return &noPower, supported(false, ret)
	}
	return s.Power, ret
}

// GetPowerManagementLimit returns the limit in force in milliwatts.
func (d *Device) GetPowerManagementLimit() (uint32, nvml.Return) {
	p, ret := d.power(getPowerLimit)
	return p.EnforcedLimitMW, ret
}

// GetEnforcedPowerLimit is GetPowerManagementLimit: nothing else limits the GPU.
func (d *Device) GetEnforcedPowerLimit() (uint32, nvml.Return) {
	p, ret := d.power(getEnforcedLimit)
	return p.EnforcedLimitMW, ret
}

// GetPowerManagementDefaultLimit returns the limit that the board starts with.
func (d *Device) GetPowerManagementDefaultLimit() (uint32, nvml.Return) {
	p, ret := d.power(getDefaultPowerLimit)
	return p.DefaultLimitMW, ret
}

// GetPowerManagementLimitConstraints returns the bounds on a limit.
func (d *Device) GetPowerManagementLimitConstraints() (lowest, highest uint32, ret nvml.Return) {
	p, ret := d.power(getPowerConstraints)
	return p.MinLimitMW, p.MaxLimitMW, ret
}

// GetPowerManagementMode returns whether power management is on.
func (d *Device) GetPowerManagementMode() (nvml.EnableState, nvml.Return) {
	p, ret := d.power(getPowerMode)
	return p.ManagementMode.NVML(), ret
}

// GetTotalEnergyConsumption returns the energy used, in millijoules.
func (d *Device) GetTotalEnergyConsumption() (uint64, nvml.Return) {
	p, ret := d.power(getTotalEnergy)
	return p.TotalEnergyConsumptionMJ, ret
}

// GetPowerState returns power.power_state, or else the performance state.
func (d *Device) GetPowerState() (nvml.Pstates, nvml.Return) {
	s, ret := d.enter(getPowerState)
	if own := block(s.Power).PowerState; own != "" {
		return own.NVML(), ret
	}
	return s.PerformanceState.NVML(), ret
}

// GetPowerSource returns mains power.
func (d *Device) GetPowerSource() (nvml.PowerSource, nvml.Return) {
	_, ret := d.enter(getPowerSource)
	return nvml.POWER_SOURCE_AC, ret
}

// SetPowerManagementLimit sets the limit in milliwatts, within the constraints.
func (d *Device) SetPowerManagementLimit(limit uint32) nvml.Return {
	return d.record(setPowerLimit, func(s *state, e edit) nvml.Return { return limitPower(s, e, limit) })
}

// SetPowerManagementLimit_v2 sets the GPU's limit. Other scopes are not supported.
func (d *Device) SetPowerManagementLimit_v2(value *nvml.PowerValue_v2) nvml.Return {
	return d.record(setPowerLimitV2, func(s *state, e edit) nvml.Return {
		switch {
		case value == nil || value.PowerScope >= nvml.POWER_SCOPE_COUNT:
			return nvml.ERROR_INVALID_ARGUMENT
		case value.PowerScope != nvml.POWER_SCOPE_GPU:
			return nvml.ERROR_NOT_SUPPORTED
		}
		return limitPower(s, e, value.PowerValueMw)
	})
}

func limitPower(s *state, e edit, limit uint32) nvml.Return {
	switch p := block(s.Power); {
	case p.MaxLimitMW == 0:
		return nvml.ERROR_NOT_SUPPORTED
	case limit < p.MinLimitMW || limit > p.MaxLimitMW:
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return set(e, "power.enforced_limit_mw", limit)
}

// GetPowerMizerMode_v1 returns the PowerMizer mode, and a mask with all four modes.
func (d *Device) GetPowerMizerMode_v1() (nvml.DevicePowerMizerModes_v1, nvml.Return) {
	p, ret := d.power(getPowerMizerMode)
	const all = 1<<(nvml.POWER_MIZER_MODE_PREFER_CONSISTENT_PERFORMANCE+1) - 1
	return answer(nvml.DevicePowerMizerModes_v1{CurrentMode: p.PowerMizerMode.NVML(), SupportedPowerMizerModes: all}, ret)
}

// SetPowerMizerMode_v1 puts modes.Mode in force.
func (d *Device) SetPowerMizerMode_v1(modes *nvml.DevicePowerMizerModes_v1) nvml.Return {
	return d.record(setPowerMizerMode, func(s *state, e edit) nvml.Return {
		if ret := supported(s.Power != nil, valid(modes != nil, nvml.SUCCESS)); ret != nvml.SUCCESS {
			return ret
		}
		return setWord(e, "power.power_mizer_mode", profile.PowerMizerModeFor(modes.Mode))
	})
}
