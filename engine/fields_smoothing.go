package engine

import (
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

func (s *state) smoothing() profile.Smoothing { return block(block(s.Power).Smoothing) }

// addSmoothingField defines a field of power smoothing. read reports whether the
// scope is valid. The fields came in the same driver as the setters.
func (t fieldTable) addSmoothingField(id uint32, kind nvml.ValueType, key string, read func(s *state, scope uint32) (float64, bool)) {
	c := keyed(unaffected, key, "power.smoothing.supported")
	c.driver = drivers.FunctionAdded("PowerSmoothingSetState")
	t.add(id, kind, c, func(_ *Device, s *state, scope uint32) (uint64, nvml.Return) {
		value, ok := read(s, scope)
		ret := valid(ok, supported(s.smooths(), nvml.SUCCESS))
		if kind == asDouble {
			return math.Float64bits(value), ret
		}
		return uint64(min(max(value, 0), math.MaxUint32)), ret
	})
}

func (t fieldTable) addSmoothing() {
	current := func(id uint32, key string, read func(*state) float64) {
		t.addSmoothingField(id, asUint32, key, func(s *state, _ uint32) (float64, bool) { return read(s), true })
	}
	current(nvml.FI_PWR_SMOOTHING_ENABLED, "power.smoothing.state", func(s *state) float64 {
		return float64(s.smoothing().State.NVML())
	})
	current(nvml.FI_PWR_SMOOTHING_ACTIVE_PRESET_PROFILE, "power.smoothing.active_profile", func(s *state) float64 {
		return float64(s.smoothing().ActiveProfile)
	})
	current(nvml.FI_PWR_SMOOTHING_APPLIED_TMP_CEIL, "power.enforced_limit_mw", func(s *state) float64 {
		return float64(block(s.Power).EnforcedLimitMW) / 1000
	})
	current(nvml.FI_PWR_SMOOTHING_APPLIED_TMP_FLOOR, "power.smoothing.profiles", func(s *state) float64 {
		active := s.smoothing().Profiles[s.smoothing().ActiveProfile]
		return float64(block(s.Power).EnforcedLimitMW) * active.PercentTMPFloor / (100 * 1000)
	})

	fixed := func(id uint32, kind nvml.ValueType, value float64) {
		t.addSmoothingField(id, kind, "power.smoothing.supported", func(*state, uint32) (float64, bool) { return value, true })
	}
	fixed(nvml.FI_PWR_SMOOTHING_IMM_RAMP_DOWN_ENABLED, asUint32, 0)
	fixed(nvml.FI_PWR_SMOOTHING_MAX_PERCENT_TMP_FLOOR_SETTING, asDouble, 100)
	fixed(nvml.FI_PWR_SMOOTHING_MIN_PERCENT_TMP_FLOOR_SETTING, asDouble, 0)
	fixed(nvml.FI_PWR_SMOOTHING_HW_CIRCUITRY_PERCENT_LIFETIME_REMAINING, asDouble, 100)
	fixed(nvml.FI_PWR_SMOOTHING_MAX_NUM_PRESET_PROFILES, asUint32, nvml.POWER_SMOOTHING_MAX_NUM_PROFILES)

	// For these fields the scope is the preset's number.
	type preset = profile.SmoothingProfile
	ofPreset := func(id uint32, kind nvml.ValueType, key string, read func(preset) float64) {
		t.addSmoothingField(id, kind, "power.smoothing.profiles.{0|1|2|3|4}."+key, func(s *state, scope uint32) (float64, bool) {
			return read(s.smoothing().Profiles[scope]), scope < nvml.POWER_SMOOTHING_MAX_NUM_PROFILES
		})
	}
	ofPreset(nvml.FI_PWR_SMOOTHING_PROFILE_PERCENT_TMP_FLOOR, asDouble, "percent_tmp_floor", func(p preset) float64 {
		return p.PercentTMPFloor
	})
	ofPreset(nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_UP_RATE, asDouble, "ramp_up_rate_mw_per_s", func(p preset) float64 {
		return p.RampUpRateMWPerS
	})
	ofPreset(nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_DOWN_RATE, asDouble, "ramp_down_rate_mw_per_s", func(p preset) float64 {
		return p.RampDownRateMWPerS
	})
	ofPreset(nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_DOWN_HYST_VAL, asUint32, "ramp_down_hysteresis_ms", func(p preset) float64 {
		return float64(p.RampDownHysteresisMS)
	})
}
