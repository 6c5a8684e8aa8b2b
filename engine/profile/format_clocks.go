package profile

// Clocks holds a GPU's clock frequencies.
type Clocks struct {
	// Graphics clock now.
	GraphicsCurrent uint32 `json:"graphics_current,omitzero" unit:"MHz"`
	// Highest graphics clock. It is also the customer boost clock.
	GraphicsMax uint32 `json:"graphics_max,omitzero" unit:"MHz"`
	// Graphics clock that applications run at, which nvidia-smi -ac changes.
	GraphicsApp uint32 `json:"graphics_app,omitzero" unit:"MHz"`
	// Graphics clock for applications after a reset.
	GraphicsAppDefault uint32 `json:"graphics_app_default,omitzero" unit:"MHz"`
	// Clock of the streaming multiprocessors now.
	SMCurrent uint32 `json:"sm_current,omitzero" unit:"MHz"`
	// Highest clock of the streaming multiprocessors.
	SMMax uint32 `json:"sm_max,omitzero" unit:"MHz"`
	// Memory clock now.
	MemoryCurrent uint32 `json:"memory_current,omitzero" unit:"MHz"`
	// Highest memory clock.
	MemoryMax uint32 `json:"memory_max,omitzero" unit:"MHz"`
	// Memory clock that applications run at, which nvidia-smi -ac changes.
	MemoryApp uint32 `json:"memory_app,omitzero" unit:"MHz"`
	// Memory clock for applications after a reset.
	MemoryAppDefault uint32 `json:"memory_app_default,omitzero" unit:"MHz"`
	// Clock of the video engines now.
	VideoCurrent uint32 `json:"video_current,omitzero" unit:"MHz"`
	// Highest clock of the video engines.
	VideoMax uint32 `json:"video_max,omitzero" unit:"MHz"`
	// Range that the graphics and SM clocks are held in, as by nvidia-smi -lgc.
	LockedGraphics *ClockRange `json:"locked_graphics,omitempty"`
	// Range that the memory clock is held in, as by nvidia-smi -lmc.
	LockedMemory *ClockRange `json:"locked_memory,omitempty"`
	// Overclocking offsets that the board accepts. They are reported, but do not move the clocks.
	Offsets *ClockOffsets `json:"offsets,omitempty"`
	// Whether adaptive clocking is on. Left out, it is not reported.
	AdaptiveClocking Switch `json:"adaptive_clocking,omitempty"`
}

// ClockRange is a range of frequencies with both ends included.
type ClockRange struct {
	// Lower end.
	MinMHz uint32 `json:"min_mhz" unit:"MHz"`
	// Upper end.
	MaxMHz uint32 `json:"max_mhz" unit:"MHz"`
}

// ClockOffsets holds the offsets of each clock that has one.
type ClockOffsets struct {
	// Offset of the graphics clock.
	Graphics *ClockOffset `json:"graphics,omitempty"`
	// Offset of the memory clock.
	Memory *ClockOffset `json:"memory,omitempty"`
}

// ClockOffset is one clock's offset and its bounds.
type ClockOffset struct {
	// Lowest offset accepted, usually negative.
	MinMHz int32 `json:"min_mhz" unit:"MHz"`
	// Highest offset accepted.
	MaxMHz int32 `json:"max_mhz" unit:"MHz"`
	// Offset in force.
	OffsetMHz int32 `json:"offset_mhz,omitzero" unit:"MHz"`
}

// SupportedClocks lists the clocks that can be requested.
type SupportedClocks struct {
	// The memory clocks, highest first.
	MemoryClocks []MemoryClock `json:"memory_clocks,omitempty" limit:"256"`
}

// MemoryClock is a memory clock and the graphics clocks that go with it.
type MemoryClock struct {
	// The memory clock.
	FreqMHz uint32 `json:"freq_mhz" unit:"MHz"`
	// Graphics clocks available at this memory clock.
	GraphicsClocks []uint32 `json:"graphics_clocks" unit:"MHz" limit:"4096"`
}

// ThrottleReasons says why a GPU's clocks are held down.
type ThrottleReasons struct {
	// The GPU has no work.
	GPUIdle bool `json:"gpu_idle,omitzero"`
	// The application clocks are set lower.
	ApplicationsClocksSetting bool `json:"applications_clocks_setting,omitzero"`
	// The driver is keeping to the power limit.
	SWPowerCap bool `json:"sw_power_cap,omitzero"`
	// The hardware has cut the clocks, for heat or for power.
	HWSlowdown bool `json:"hw_slowdown,omitzero"`
	// The hardware has cut the clocks for heat.
	HWThermalSlowdown bool `json:"hw_thermal_slowdown,omitzero"`
	// The power supply has pulled the brake.
	HWPowerBrakeSlowdown bool `json:"hw_power_brake_slowdown,omitzero"`
	// The GPU keeps pace with a slower one in its sync boost group.
	SyncBoost bool `json:"sync_boost,omitzero"`
	// The driver is keeping the temperature down.
	SWThermalSlowdown bool `json:"sw_thermal_slowdown,omitzero"`
	// The display clock setting caps the GPU's clocks.
	DisplayClocksSetting bool `json:"display_clocks_setting,omitzero"`
	// Time already lost to each reason. A counter grows while its reason is set.
	Counters *ThrottleCounters `json:"counters,omitempty"`
}

// ThrottleCounters holds the time spent throttled, by reason.
type ThrottleCounters struct {
	// Time lost to the power limit.
	SWPowerCapUS uint64 `json:"sw_power_cap_us,omitzero" unit:"µs"`
	// Time lost to sync boost.
	SyncBoostUS uint64 `json:"sync_boost_us,omitzero" unit:"µs"`
	// Time lost to the driver's thermal slowdown.
	SWThermalSlowdownUS uint64 `json:"sw_thermal_slowdown_us,omitzero" unit:"µs"`
	// Time lost to the hardware's thermal slowdown.
	HWThermalSlowdownUS uint64 `json:"hw_thermal_slowdown_us,omitzero" unit:"µs"`
	// Time lost to the power brake.
	HWPowerBrakeSlowdownUS uint64 `json:"hw_power_brake_slowdown_us,omitzero" unit:"µs"`
}
