package engine

import (
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// throttleCause is a reason for low clocks that has a counter.
type throttleCause int

const (
	throttlePowerCap throttleCause = iota
	throttleSyncBoost
	throttleSWThermal
	throttleHWThermal
	throttlePowerBrake
	throttleCauses
)

// accrued returns how long a cause has been active in this node's life.
func (s *state) accrued(cause throttleCause, now time.Time) time.Duration {
	r := block(s.ClocksThrottleReasons)
	if ![...]bool{r.SWPowerCap, r.SyncBoost, r.SWThermalSlowdown, r.HWThermalSlowdown, r.HWPowerBrakeSlowdown}[cause] {
		return s.throttled[cause]
	}
	return s.throttled[cause] + max(now.Sub(s.since), 0)
}

// throttleNanos returns a cause's counter: the profile's figure and the time since.
func (s *state) throttleNanos(cause throttleCause, now time.Time) uint64 {
	c := block(block(s.ClocksThrottleReasons).Counters)
	micros := [...]uint64{c.SWPowerCapUS, c.SyncBoostUS, c.SWThermalSlowdownUS, c.HWThermalSlowdownUS, c.HWPowerBrakeSlowdownUS}[cause]
	return min(micros, 1<<63/1000)*1000 + uint64(s.accrued(cause, now))
}

var throttleKeys = []string{
	"clocks_throttle_reasons.gpu_idle", "clocks_throttle_reasons.applications_clocks_setting",
	"clocks_throttle_reasons.sw_power_cap", "clocks_throttle_reasons.hw_slowdown", "clocks_throttle_reasons.sync_boost",
	"clocks_throttle_reasons.sw_thermal_slowdown", "clocks_throttle_reasons.hw_thermal_slowdown",
	"clocks_throttle_reasons.hw_power_brake_slowdown", "clocks_throttle_reasons.display_clocks_setting",
}

var (
	getEventReasons             = calls.add("GetCurrentClocksEventReasons", unaffected, throttleKeys...)
	getThrottleReasons          = calls.add("GetCurrentClocksThrottleReasons", unaffected, throttleKeys...)
	getSupportedEventReasons    = calls.add("GetSupportedClocksEventReasons", unaffected)
	getSupportedThrottleReasons = calls.add("GetSupportedClocksThrottleReasons", unaffected)
	getViolationStatus          = calls.add("GetViolationStatus", counted,
		"clocks_throttle_reasons.counters.{sw_power_cap|sw_thermal_slowdown|sync_boost}_us")
)

// knownReasons are the bits of the reasons that a profile can set.
const knownReasons uint64 = nvml.ClocksEventReasonDisplayClockSetting<<1 - 1

func (s *state) reasons() (mask uint64) {
	r := block(s.ClocksThrottleReasons)
	// In the order of NVML's bits.
	for bit, active := range [...]bool{
		r.GPUIdle, r.ApplicationsClocksSetting, r.SWPowerCap, r.HWSlowdown, r.SyncBoost,
		r.SWThermalSlowdown, r.HWThermalSlowdown, r.HWPowerBrakeSlowdown, r.DisplayClocksSetting,
	} {
		if active {
			mask |= 1 << bit
		}
	}
	return mask
}

// GetCurrentClocksEventReasons returns the mask of reasons that hold the clocks down.
func (d *Device) GetCurrentClocksEventReasons() (uint64, nvml.Return) {
	s, ret := d.enter(getEventReasons)
	return s.reasons(), ret
}

// GetCurrentClocksThrottleReasons is the older name of GetCurrentClocksEventReasons.
func (d *Device) GetCurrentClocksThrottleReasons() (uint64, nvml.Return) {
	s, ret := d.enter(getThrottleReasons)
	return s.reasons(), ret
}

// GetSupportedClocksEventReasons returns the mask of reasons that can be reported.
func (d *Device) GetSupportedClocksEventReasons() (uint64, nvml.Return) {
	_, ret := d.enter(getSupportedEventReasons)
	return answer(knownReasons, ret)
}

// GetSupportedClocksThrottleReasons is the older name of GetSupportedClocksEventReasons.
func (d *Device) GetSupportedClocksThrottleReasons() (uint64, nvml.Return) {
	_, ret := d.enter(getSupportedThrottleReasons)
	return answer(knownReasons, ret)
}

// GetViolationStatus returns the nanoseconds for which a policy has held the
// clocks down. Policies that have no counter in the profile report zero.
func (d *Device) GetViolationStatus(policy nvml.PerfPolicyType) (nvml.ViolationTime, nvml.Return) {
	s, ret := d.enter(getViolationStatus)
	if ret != nvml.SUCCESS {
		return nvml.ViolationTime{}, ret
	}
	now := d.node.Now()
	status := nvml.ViolationTime{ReferenceTime: uint64(now.UnixMicro())}
	switch policy {
	case nvml.PERF_POLICY_POWER:
		status.ViolationTime = s.throttleNanos(throttlePowerCap, now)
	case nvml.PERF_POLICY_THERMAL:
		status.ViolationTime = s.throttleNanos(throttleSWThermal, now)
	case nvml.PERF_POLICY_SYNC_BOOST:
		status.ViolationTime = s.throttleNanos(throttleSyncBoost, now)
	case nvml.PERF_POLICY_BOARD_LIMIT, nvml.PERF_POLICY_LOW_UTILIZATION, nvml.PERF_POLICY_RELIABILITY, nvml.PERF_POLICY_TOTAL_BASE_CLOCKS:
	case nvml.PERF_POLICY_TOTAL_APP_CLOCKS:
		ret = nvml.ERROR_NOT_SUPPORTED
	default:
		ret = nvml.ERROR_INVALID_ARGUMENT
	}
	return answer(status, ret)
}
