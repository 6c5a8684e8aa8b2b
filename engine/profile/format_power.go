package profile

// Power describes a GPU's draw, limits and power features.
type Power struct {
	// Whether the board can manage its power.
	ManagementSupported bool `json:"management_supported,omitzero"`
	// Whether power management is on.
	ManagementMode Switch `json:"management_mode,omitempty"`
	// The limit that the board starts with.
	DefaultLimitMW uint32 `json:"default_limit_mw,omitzero" unit:"mW"`
	// The limit in force, which nvidia-smi shows as the cap and -pl changes.
	EnforcedLimitMW uint32 `json:"enforced_limit_mw,omitzero" unit:"mW"`
	// Lowest limit that can be set.
	MinLimitMW uint32 `json:"min_limit_mw,omitzero" unit:"mW"`
	// Highest limit that can be set.
	MaxLimitMW uint32 `json:"max_limit_mw,omitzero" unit:"mW"`
	// Power drawn now, unless dynamic_metrics varies it.
	CurrentDrawMW uint32 `json:"current_draw_mw,omitzero" unit:"mW"`
	// Answer of NVML's older power state call. Default: performance_state.
	PowerState PState `json:"power_state,omitempty"`
	// Energy used since the driver loaded.
	TotalEnergyConsumptionMJ uint64 `json:"total_energy_consumption_mj,omitzero" unit:"mJ"`
	// Tunings for kinds of workload, which Blackwell boards offer. Left out, the feature is not supported.
	WorkloadProfiles *WorkloadProfiles `json:"workload_power_profiles,omitempty"`
	// How the driver trades clocks against power. Default "auto".
	PowerMizerMode PowerMizerMode `json:"power_mizer_mode,omitempty"`
	// Power smoothing. Its state is reported, but does not shape the simulated draw.
	Smoothing *Smoothing `json:"smoothing,omitempty"`

	// The PowerMizer modes that the GPU accepts.
	_ []PowerMizerMode `later:"supported_power_mizer_modes"`
}

// WorkloadProfiles lists a board's workload power profiles.
type WorkloadProfiles struct {
	// The profiles on offer.
	Supported []WorkloadProfile `json:"supported,omitempty" limit:"1024"`
	// Ids of the profiles asked for. Of two that conflict, the lower priority number is enforced.
	Requested []uint32 `json:"requested,omitempty" range:"0..254" limit:"1024"`
}

// WorkloadProfile is one workload power profile.
type WorkloadProfile struct {
	// NVML's number for the profile, which also gives its name.
	ID uint32 `json:"id" range:"0..254"`
	// Rank in a conflict. The lower number wins.
	Priority uint32 `json:"priority,omitzero"`
	// Ids of the profiles that cannot be enforced together with this one.
	Conflicts []uint32 `json:"conflicts,omitempty" range:"0..254" limit:"1024"`
}

// Smoothing is the state of power smoothing.
type Smoothing struct {
	// Whether the board has the feature. Default: true from Blackwell on.
	Supported *bool `json:"supported,omitempty"`
	// Whether smoothing is on.
	State Switch `json:"state,omitempty"`
	// Number of the preset in force.
	ActiveProfile uint32 `json:"active_profile,omitzero" range:"0..4"`
	// The presets, each under its number from 0 to 4. One that is left out is all zero.
	Profiles map[uint32]SmoothingProfile `json:"profiles,omitempty"`
}

// SmoothingProfile is one power smoothing preset.
type SmoothingProfile struct {
	// Floor under the draw, as a share of the power limit.
	PercentTMPFloor float64 `json:"percent_tmp_floor,omitzero" unit:"%" range:"0..100"`
	// How fast the draw may rise.
	RampUpRateMWPerS float64 `json:"ramp_up_rate_mw_per_s,omitzero" unit:"mW/s" range:"0.."`
	// How fast the draw may fall.
	RampDownRateMWPerS float64 `json:"ramp_down_rate_mw_per_s,omitzero" unit:"mW/s" range:"0.."`
	// Wait before the draw starts to fall.
	RampDownHysteresisMS uint32 `json:"ramp_down_hysteresis_ms,omitzero" unit:"ms"`
}

// Thermal holds temperatures and their thresholds.
type Thermal struct {
	// Temperature of the GPU die, unless dynamic_metrics varies it.
	TemperatureGPUC int `json:"temperature_gpu_c,omitzero" unit:"°C" range:"0..150"`
	// Temperature of the memory.
	TemperatureMemoryC int `json:"temperature_memory_c,omitzero" unit:"°C" range:"0..150"`
	// Temperature at which the GPU shuts down.
	ShutdownThresholdC int `json:"shutdown_threshold_c,omitzero" unit:"°C" range:"0..150"`
	// Temperature at which the hardware slows the GPU. From Ada on, the T.Limit margin is measured to it.
	SlowdownThresholdC int `json:"slowdown_threshold_c,omitzero" unit:"°C" range:"0..150"`
	// Highest temperature for normal work.
	MaxOperatingC int `json:"max_operating_c,omitzero" unit:"°C" range:"0..150"`
	// Temperature that the cooling aims for. Default: max_operating_c.
	TargetTemperatureC int `json:"target_temperature_c,omitzero" unit:"°C" range:"0..150"`

	// Thresholds as margins, the way Ada and later boards report them.
	_ *thermalLimit `later:"tlimit"`
}

// Fan describes a board's fans.
type Fan struct {
	// Number of fans. With 0, no fan reading is supported.
	Count int `json:"count,omitzero" range:"0.." limit:"256"`
	// Speed of the fans, written as text: "30", or "N/A" for no reading.
	SpeedPercent string `json:"speed_percent,omitempty" unit:"%"`
	// Speed that the fans are heading for, written as text: "30", or "N/A" for no reading.
	TargetSpeedPercent string `json:"target_speed_percent,omitempty" unit:"%"`
	// Rotation at full speed. With 0, rotation is not reported.
	MaxSpeedRPM int `json:"max_speed_rpm,omitempty" unit:"RPM" range:"0.."`
	// Lowest speed that can be set.
	MinSpeedPercent int `json:"min_speed_percent,omitempty" unit:"%" range:"0..100"`
	// Highest speed that can be set. Default 100.
	MaxSpeedPercent int `json:"max_speed_percent,omitempty" unit:"%" range:"0..100"`
	// How single fans are controlled. The fan setters record their changes here.
	Controls []FanControl `json:"controls,omitempty" limit:"1024"`
}

// FanControl is how one fan is controlled.
type FanControl struct {
	// Which fan, counting from 0.
	Fan int `json:"fan" range:"0.."`
	// Whether the fan follows the temperature or holds a set speed.
	Policy FanPolicy `json:"policy,omitempty"`
	// Speed held under the manual policy. Default: the board's speed_percent.
	SpeedPercent *int `json:"speed_percent,omitempty" unit:"%" range:"0..100"`
}
