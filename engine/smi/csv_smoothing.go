package smi

import (
	"math"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// smoothingColumns are the power_smoothing fields of --query-gpu. Every capture
// has N/A for them, so the values take the form of their neighbours'.
func smoothingColumns() []column {
	hundredths := func(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) }
	wholeWatts := func(bits uint64) string { return hundredths(float64(bits)) }
	double := func(bits uint64) string { return hundredths(math.Float64frombits(bits)) }
	rate := func(bits uint64) string { return hundredths(math.Float64frombits(bits) / 1000) }

	unset := func(first release, name, unit string) column {
		return col("power_smoothing."+name, powerSmoothing.in(unit)).since(first)
	}
	read := func(name, unit string, id uint32, format func(uint64) string) column {
		return col("power_smoothing."+name, movedField(id, 0).reading(format).in(unit)).since(r610)
	}
	activePreset := movedField(nvml.FI_PWR_SMOOTHING_ACTIVE_PRESET_PROFILE, 0)
	ofActivePreset := func(name, unit string, id uint32, format func(uint64) string) column {
		return col("power_smoothing.curr_profile."+name, reading{take: func(t *target) value {
			preset, _ := activePreset.take(t)
			return movedField(id, uint32(preset)).reading(format).take(t)
		}}.in(unit)).since(r610)
	}
	columns := []column{
		read("tmp_floor", unitWatts, nvml.FI_PWR_SMOOTHING_APPLIED_TMP_FLOOR, wholeWatts),
		read("tmp_ceil", unitWatts, nvml.FI_PWR_SMOOTHING_APPLIED_TMP_CEIL, wholeWatts),
		read("hw_lifetime_remaining_percent", unitPercent, nvml.FI_PWR_SMOOTHING_HW_CIRCUITRY_PERCENT_LIFETIME_REMAINING, double),
		read("enabled", "", nvml.FI_PWR_SMOOTHING_ENABLED, yesNo),
		unset(r580, "delayed_power_smoothing_supported", ""),
		unset(r610, "soc_power_smoothing_enabled", ""),
		unset(r610, "priv_level", ""),
		read("imm_ramp_down", "", nvml.FI_PWR_SMOOTHING_IMM_RAMP_DOWN_ENABLED, yesNo),
		read("max_percent_tmp_floor", unitPercent, nvml.FI_PWR_SMOOTHING_MAX_PERCENT_TMP_FLOOR_SETTING, double),
		read("min_percent_tmp_floor", unitPercent, nvml.FI_PWR_SMOOTHING_MIN_PERCENT_TMP_FLOOR_SETTING, double),
		unset(r580, "primary_power_floor", unitWatts),
		unset(r580, "secondary_power_floor", unitWatts),
		unset(r580, "min_primary_floor_activation_offset", unitWatts),
		unset(r580, "min_primary_floor_activation_point", unitWatts),
		unset(r580, "window_multiplier", unitMillis),
		read("num_preset_profiles", "", nvml.FI_PWR_SMOOTHING_MAX_NUM_PRESET_PROFILES, decimal),
		read("active_profile", "", nvml.FI_PWR_SMOOTHING_ACTIVE_PRESET_PROFILE, decimal),
		ofActivePreset("percent_tmp_floor", unitPercent, nvml.FI_PWR_SMOOTHING_PROFILE_PERCENT_TMP_FLOOR, double),
		ofActivePreset("ramp_up_rate", unitRate, nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_UP_RATE, rate),
		ofActivePreset("ramp_down_rate", unitRate, nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_DOWN_RATE, rate),
		ofActivePreset("ramp_down_hysteresis", unitMillis, nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_DOWN_HYST_VAL, decimal),
		unset(r610, "admin_override.percent_tmp_floor", unitPercent),
		unset(r610, "admin_override.ramp_up_rate", unitRate),
		unset(r610, "admin_override.ramp_down_rate", unitRate),
		unset(r610, "admin_override.ramp_down_hysteresis", unitMillis),
	}
	for _, set := range []string{"curr_profile.", "admin_override."} {
		columns = append(columns,
			unset(r580, set+"secondary_power_floor", unitWatts),
			unset(r580, set+"primary_floor_act_window_multiplier", ""),
			unset(r580, set+"primary_floor_tar_window_multiplier", ""),
			unset(r580, set+"primary_floor_act_offset", unitWatts))
	}
	return columns
}
