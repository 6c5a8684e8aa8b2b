package engine

import (
	"fmt"
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	setSmoothingState    = calls.add("PowerSmoothingSetState", guarded, "power.smoothing.state")
	activateSmoothing    = calls.add("PowerSmoothingActivatePresetProfile", guarded, "power.smoothing.active_profile")
	updateSmoothingParam = calls.add("PowerSmoothingUpdatePresetProfileParam", guarded, "power.smoothing.profiles")
)

// smooths reports whether the GPU has power smoothing.
func (s *state) smooths() bool {
	if declared := s.smoothing().Supported; declared != nil {
		return *declared
	}
	return s.atLeast(nvml.DEVICE_ARCH_BLACKWELL)
}

// recordSmoothing is record for a GPU that has to have power smoothing.
func (d *Device) recordSmoothing(c *call, wellFormed bool, decide func(edit) nvml.Return) nvml.Return {
	return d.record(c, func(s *state, e edit) nvml.Return {
		if ret := valid(wellFormed, supported(s.smooths(), nvml.SUCCESS)); ret != nvml.SUCCESS {
			return ret
		}
		return decide(e)
	})
}

// PowerSmoothingSetState turns power smoothing on or off.
func (d *Device) PowerSmoothingSetState(state *nvml.PowerSmoothingState) nvml.Return {
	return d.recordSmoothing(setSmoothingState, state != nil, func(e edit) nvml.Return {
		return setSwitch(e, "power.smoothing.state", nvml.EnableState(state.State))
	})
}

func isPreset(preset *nvml.PowerSmoothingProfile) bool {
	return preset != nil && preset.ProfileId < nvml.POWER_SMOOTHING_MAX_NUM_PROFILES
}

// PowerSmoothingActivatePresetProfile puts a preset in force. It reads only ProfileId.
func (d *Device) PowerSmoothingActivatePresetProfile(preset *nvml.PowerSmoothingProfile) nvml.Return {
	return d.recordSmoothing(activateSmoothing, isPreset(preset), func(e edit) nvml.Return {
		return set(e, "power.smoothing.active_profile", preset.ProfileId)
	})
}

// PowerSmoothingUpdatePresetProfileParam sets one of a preset's four parameters.
// The floor is in percent, ramp rates in mW/s and the hysteresis in whole milliseconds.
func (d *Device) PowerSmoothingUpdatePresetProfileParam(preset *nvml.PowerSmoothingProfile) nvml.Return {
	params := [...]struct {
		key     string
		highest float64
	}{
		nvml.POWER_SMOOTHING_PROFILE_PARAM_PERCENT_TMP_FLOOR:    {"percent_tmp_floor", 100},
		nvml.POWER_SMOOTHING_PROFILE_PARAM_RAMP_UP_RATE:         {"ramp_up_rate_mw_per_s", math.MaxUint32},
		nvml.POWER_SMOOTHING_PROFILE_PARAM_RAMP_DOWN_RATE:       {"ramp_down_rate_mw_per_s", math.MaxUint32},
		nvml.POWER_SMOOTHING_PROFILE_PARAM_RAMP_DOWN_HYSTERESIS: {"ramp_down_hysteresis_ms", math.MaxUint32},
	}
	known := isPreset(preset) && preset.ParamId < uint32(len(params))
	// Written so that NaN is out of range.
	inRange := known && preset.Value >= 0 && preset.Value <= params[preset.ParamId].highest
	return d.recordSmoothing(updateSmoothingParam, inRange, func(e edit) nvml.Return {
		value := preset.Value
		if preset.ParamId == nvml.POWER_SMOOTHING_PROFILE_PARAM_RAMP_DOWN_HYSTERESIS {
			value = math.Round(value)
		}
		return set(e, fmt.Sprintf("power.smoothing.profiles.%d.%s", preset.ProfileId, params[preset.ParamId].key), value)
	})
}
