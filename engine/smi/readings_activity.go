package smi

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Load and performance.
var (
	fanSpeed         = fanCall.reading(decimal).in(unitPercent)
	performanceState = pstateCall.reading(pstateName)
	powerState       = ask("GetPowerState", (*engine.Device).GetPowerState).reading(pstateName).deprecatedSince(r590)

	gpuUtilization     = utilizationCall.part("gpu", func(u nvml.Utilization) string { return decimal(u.Gpu) }).in(unitPercent)
	memoryUtilization  = utilizationCall.part("memory", func(u nvml.Utilization) string { return decimal(u.Memory) }).in(unitPercent)
	encoderUtilization = engineUtilization("GetEncoderUtilization", (*engine.Device).GetEncoderUtilization)
	decoderUtilization = engineUtilization("GetDecoderUtilization", (*engine.Device).GetDecoderUtilization)
	jpegUtilization    = engineUtilization("GetJpgUtilization", (*engine.Device).GetJpgUtilization)
	ofaUtilization     = engineUtilization("GetOfaUtilization", (*engine.Device).GetOfaUtilization)

	encoderStats = sessionReadings(ask("GetEncoderStats", func(d *engine.Device) (nvml.FBCStats, nvml.Return) {
		sessions, fps, latency, ret := d.GetEncoderStats()
		return nvml.FBCStats{SessionsCount: uint32(sessions), AverageFPS: fps, AverageLatency: latency}, ret
	}))
	fbcStats = sessionReadings(ask("GetFBCStats", (*engine.Device).GetFBCStats))

	supportedReasonsCall = ask("GetSupportedClocksThrottleReasons", (*engine.Device).GetSupportedClocksThrottleReasons)
	activeReasonsCall    = ask("GetCurrentClocksThrottleReasons", (*engine.Device).GetCurrentClocksThrottleReasons)
	supportedReasons     = supportedReasonsCall.reading(reasonMask)
	activeReasons        = activeReasonsCall.reading(reasonMask).needs(supportedReasons)

	reasonIdle         = reason("gpu_idle", nvml.ClocksEventReasonGpuIdle)
	reasonApplications = reason("applications_clocks_setting", nvml.ClocksEventReasonApplicationsClocksSetting)
	reasonPowerCap     = reason("sw_power_cap", nvml.ClocksEventReasonSwPowerCap)
	reasonSlowdown     = reason("hw_slowdown", nvml.ClocksThrottleReasonHwSlowdown)
	reasonHWThermal    = reason("hw_thermal_slowdown", nvml.ClocksThrottleReasonHwThermalSlowdown)
	reasonPowerBrake   = reason("hw_power_brake_slowdown", nvml.ClocksThrottleReasonHwPowerBrakeSlowdown)
	reasonSyncBoost    = reason("sync_boost", nvml.ClocksEventReasonSyncBoost)
	reasonSWThermal    = reason("sw_thermal_slowdown", nvml.ClocksEventReasonSwThermalSlowdown)
	reasonDisplay      = reason("display_clocks_setting", nvml.ClocksEventReasonDisplayClockSetting)

	timePowerCap   = throttleTime(nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP)
	timeSyncBoost  = throttleTime(nvml.FI_DEV_CLOCKS_EVENT_REASON_SYNC_BOOST)
	timeSWThermal  = throttleTime(nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN)
	timeHWThermal  = throttleTime(nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN)
	timePowerBrake = throttleTime(nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN)
)

func pstateName(state nvml.Pstates) string {
	return either(state <= nvml.PSTATE_15, "P"+decimal(state), "Unknown")
}

func engineUtilization(name string, call func(*engine.Device) (uint32, uint32, nvml.Return)) reading {
	return askPair(name, call).reading(func(u [2]uint32) string { return decimal(u[0]) }).in(unitPercent)
}

// sessionStats are the readings of the encoder, or of frame buffer capture.
type sessionStats struct{ count, fps, latency reading }

func sessionReadings(call *source[nvml.FBCStats]) sessionStats {
	return sessionStats{
		call.part("session", func(s nvml.FBCStats) string { return decimal(s.SessionsCount) }).signed(),
		call.part("fps", func(s nvml.FBCStats) string { return decimal(s.AverageFPS) }).signed(),
		call.part("latency", func(s nvml.FBCStats) string { return decimal(s.AverageLatency) }).signed(),
	}
}

func reasonMask(mask uint64) string { return fmt.Sprintf("0x%016X", mask) }

func reason(key string, bit uint64) reading {
	supported := supportedReasonsCall.reading(func(mask uint64) string { return yesNo(mask & bit) }).unless("No")
	return activeReasonsCall.part(key, func(mask uint64) string { return either(mask&bit != 0, "Active", "Not Active") }).needs(supported)
}

func throttleTime(id uint32) reading {
	return movedField(id, 0).reading(func(nanoseconds uint64) string { return decimal(nanoseconds / 1000) }).in(unitMicros)
}

// Temperatures.
var (
	gpuTemperature    = temperatureCall.reading(decimal).in(unitCelsius)
	memoryTemperature = field(nvml.FI_DEV_MEMORY_TEMP, 0).reading(func(bits uint64) string { return decimal(uint32(bits)) }).in(unitCelsius)
	temperatureMargin = ask("GetMarginTemperature", (*engine.Device).GetMarginTemperature).reading(
		func(m nvml.MarginTemperature) string { return decimal(m.MarginTemperature) }).in(unitCelsius)

	targetTemperature = threshold(nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_CURR).orElse(threshold(nvml.TEMPERATURE_THRESHOLD_GPS_CURR)).orNA()
)

func threshold(which nvml.TemperatureThresholds) reading {
	return askWith("GetTemperatureThreshold", (*engine.Device).GetTemperatureThreshold, which).reading(decimal).in(unitCelsius)
}

// margin is a threshold given as a distance from the thermal limit.
func margin(id uint32) reading { return field(id, 0).reading(signed32).in(unitCelsius) }

// Power. The reports read field values, and CSV mostly the older calls.
var (
	gpuPower    = powerReadings(nvml.POWER_SCOPE_GPU)
	modulePower = powerReadings(nvml.POWER_SCOPE_MODULE)
	memoryPower = powerReadings(nvml.POWER_SCOPE_MEMORY)

	powerDraw       = powerUsageCall.reading(watts).in(unitWatts)
	enforcedLimit   = enforcedCall.reading(watts).in(unitWatts)
	powerManagement = ask("GetPowerManagementMode", (*engine.Device).GetPowerManagementMode).reading(enabled).deprecatedSince(r590)
	powerLimit      = ask("GetPowerManagementLimit", (*engine.Device).GetPowerManagementLimit).reading(watts).in(unitWatts)
	defaultLimit    = ask("GetPowerManagementDefaultLimit", (*engine.Device).GetPowerManagementDefaultLimit).reading(watts).in(unitWatts)
	constraintsCall = askPair("GetPowerManagementLimitConstraints", (*engine.Device).GetPowerManagementLimitConstraints)
	minLimit        = constraintsCall.part("min", func(limits [2]uint32) string { return watts(limits[0]) }).in(unitWatts)
	maxLimit        = constraintsCall.part("max", func(limits [2]uint32) string { return watts(limits[1]) }).in(unitWatts)

	profilesCall      = ask("WorkloadPowerProfileGetCurrentProfiles", (*engine.Device).WorkloadPowerProfileGetCurrentProfiles)
	requestedProfiles = profilesCall.reading(func(p nvml.WorkloadPowerProfileCurrentProfiles) string {
		return bitList(p.RequestedProfilesMask)
	}).unless("")
	enforcedProfiles = profilesCall.reading(func(p nvml.WorkloadPowerProfileCurrentProfiles) string {
		return bitList(p.EnforcedProfilesMask)
	}).unless("")
)

// power holds the readings of one scope.
type power struct{ average, instant, current, requested, standard, least, most reading }

func powerReadings(scope uint32) power {
	read := func(id, floor uint32) reading {
		return field(id, scope).reading(func(bits uint64) string { return watts(max(uint32(bits), floor)) }).in(unitWatts)
	}
	// Only memory is ever shown drawing less than a watt.
	var floor uint32
	if scope != nvml.POWER_SCOPE_MEMORY {
		floor = 1000
	}
	return power{
		read(nvml.FI_DEV_POWER_AVERAGE, floor), read(nvml.FI_DEV_POWER_INSTANT, floor),
		read(nvml.FI_DEV_POWER_CURRENT_LIMIT, 0), read(nvml.FI_DEV_POWER_REQUESTED_LIMIT, 0),
		read(nvml.FI_DEV_POWER_DEFAULT_LIMIT, 0), read(nvml.FI_DEV_POWER_MIN_LIMIT, 0), read(nvml.FI_DEV_POWER_MAX_LIMIT, 0),
	}
}

func bitList(mask nvml.Mask255) string {
	var set []string
	for bit := range 32 * len(mask.Mask) {
		if mask.Mask[bit/32]>>(bit%32)&1 != 0 {
			set = append(set, decimal(bit))
		}
	}
	return strings.Join(set, ",")
}

// Clocks.
var (
	currentClocks      = clockReadings("GetClockInfo", (*engine.Device).GetClockInfo)
	applicationsClocks = clockReadings("GetApplicationsClock", (*engine.Device).GetApplicationsClock).deprecatedSince(r590)
	defaultClocks      = clockReadings("GetDefaultApplicationsClock", (*engine.Device).GetDefaultApplicationsClock).deprecatedSince(r590)
	maxClocks          = clockReadings("GetMaxClockInfo", (*engine.Device).GetMaxClockInfo)
	boostClock         = ask("GetClock", func(d *engine.Device) (uint32, nvml.Return) {
		return d.GetClock(nvml.CLOCK_GRAPHICS, nvml.CLOCK_ID_CUSTOMER_BOOST_MAX)
	}, int(nvml.CLOCK_GRAPHICS), int(nvml.CLOCK_ID_CUSTOMER_BOOST_MAX)).reading(decimal).in(unitMHz)

	autoBoost, autoBoostDefault = modes(askPair("GetAutoBoostedClocksEnabled", (*engine.Device).GetAutoBoostedClocksEnabled),
		func(state nvml.EnableState) string { return either(state == nvml.FEATURE_ENABLED, "On", "Off") })

	memoryClocksCall = ask("GetSupportedMemoryClocks", (*engine.Device).GetSupportedMemoryClocks)
)

type clocks struct{ graphics, sm, memory, video reading }

func clockReadings(name string, call func(*engine.Device, nvml.ClockType) (uint32, nvml.Return)) clocks {
	read := func(clock nvml.ClockType) reading { return askWith(name, call, clock).reading(decimal).in(unitMHz) }
	return clocks{read(nvml.CLOCK_GRAPHICS), read(nvml.CLOCK_SM), read(nvml.CLOCK_MEM), read(nvml.CLOCK_VIDEO)}
}

func (c clocks) deprecatedSince(first release) clocks {
	return clocks{
		c.graphics.deprecatedSince(first), c.sm.deprecatedSince(first),
		c.memory.deprecatedSince(first), c.video.deprecatedSince(first),
	}
}

// graphicsClocks returns the clocks that go with a memory clock, or a failure.
func (t *target) graphicsClocks(memoryMHz uint32) ([]uint32, value) {
	return ask("GetSupportedGraphicsClocks", func(d *engine.Device) ([]uint32, nvml.Return) {
		return d.GetSupportedGraphicsClocks(int(memoryMHz))
	}, int(memoryMHz)).take(t)
}

// The NVLink fabric.
var (
	fabricCall  = ask("GetGpuFabricInfoV", (*engine.Device).GetGpuFabricInfoV)
	fabricState = fabricCall.part("state", func(f nvml.GpuFabricInfoV) string {
		return words[uint8]("", "Not Started", "In Progress", "Completed")(f.State)
	}).unless("Unknown")
	fabricStatus  = registered("state", func(f nvml.GpuFabricInfoV) string { return errorName(nvml.Return(f.Status)) })
	fabricClique  = registered("clique", func(f nvml.GpuFabricInfoV) string { return decimal(f.CliqueId) })
	fabricCluster = registered("cluster", func(f nvml.GpuFabricInfoV) string {
		id := f.ClusterUuid[:]
		return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	})
	healthSummary = registered("summary", func(f nvml.GpuFabricInfoV) string {
		return words[uint8]("", "Healthy", "Unhealthy", "Limited Capacity")(f.HealthSummary)
	})
	healthBandwidth = health("degraded", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW, 2, "Degraded", "Full")
	healthRecovery  = health("route_recovery", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY, 2, "True", "False")
	healthRoute     = health("route_unhealthy", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY, 2, "True", "False")
	healthTimeout   = health("access_timeout", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY, 2, "True", "False")
	healthPartition = health("mask", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_PARTITION_ASSIGNED, 2, "True", "False")
	healthConfig    = health("incorrect_configuration", nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION, 4, "None",
		"Incorrect System GUID", "Incorrect Chassis Serial Number", "No Partition", "Insufficient NVLink Resources",
		"Incompatible GPU Firmware", "Invalid Location", "GPU State Invalid")
)

// registered is a reading that a GPU has only once it has joined the fabric.
func registered(part string, format func(nvml.GpuFabricInfoV) string) reading {
	joined := fabricCall.part("state", func(f nvml.GpuFabricInfoV) string {
		return either(f.State == nvml.GPU_FABRIC_STATE_COMPLETED, "Yes", "No")
	}).unless("No")
	return fabricCall.part(part, format).unless("Unknown").needs(joined)
}

// health reads some bits of the health mask. names are for the values from 1.
func health(part string, shift, bits int, names ...string) reading {
	name := words[uint32](append([]string{""}, names...)...)
	return registered(part, func(f nvml.GpuFabricInfoV) string { return name(f.HealthMask >> shift & (1<<bits - 1)) })
}
