package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const rigClocks = `performance_state: P2,
clocks: {graphics_current: 300, sm_current: 310, memory_current: 1200, video_current: 0, graphics_max: 1400, sm_max: 1410, memory_max: 1200,
graphics_app: 900, memory_app: 400, graphics_app_default: 1000, memory_app_default: 1200, offsets: {graphics: {min_mhz: -100, max_mhz: 200, offset_mhz: 15}}},
supported_clocks: {memory_clocks: [{freq_mhz: 1200, graphics_clocks: [1400, 1000, 300]}, {freq_mhz: 400, graphics_clocks: [900, 200]}]}`

func TestClockReadings(t *testing.T) {
	r := newRig(t, rigClocks)
	for clock, want := range []int{300, 310, 1200, 0} {
		r.ok(want)(r.GetClockInfo(nvml.ClockType(clock)))
	}
	for id, want := range []int{300, 900, 1000, 1400} {
		r.ok(want)(r.GetClock(nvml.CLOCK_GRAPHICS, nvml.ClockId(id)))
		r.invalid(r.GetClock(nvml.CLOCK_COUNT, nvml.ClockId(id)))
	}
	r.invalid(r.GetClock(nvml.CLOCK_SM, nvml.CLOCK_ID_COUNT))
	r.ok(1410)(r.GetMaxClockInfo(nvml.CLOCK_SM))
	r.unsupported(r.GetMaxClockInfo(nvml.CLOCK_VIDEO))
	r.unsupported(r.GetApplicationsClock(nvml.CLOCK_VIDEO))
	r.unsupported(r.GetMaxCustomerBoostClock(nvml.CLOCK_SM))
	r.ok([]int{1200, 400})(r.GetSupportedMemoryClocks())
	r.ok([]int{900, 200})(r.GetSupportedGraphicsClocks(400))
	r.notFound(r.GetSupportedGraphicsClocks(401))
	r.ok([]nvml.Pstates{2})(r.GetSupportedPerformanceStates())
	r.ok(200, 1400)(r.GetMinMaxClockOfPState(nvml.CLOCK_SM, 2))
	r.ok(400, 1200)(r.GetMinMaxClockOfPState(nvml.CLOCK_MEM, 2))
	r.unsupported(r.GetMinMaxClockOfPState(nvml.CLOCK_VIDEO, 2))
	r.invalid(r.GetMinMaxClockOfPState(nvml.CLOCK_SM, 0))
	r.unsupported(r.GetAdaptiveClockInfoStatus())
	r.ok(1)(newRig(t, "clocks: {adaptive_clocking: enabled}").GetAdaptiveClockInfoStatus())
	r.unsupported(r.GetAutoBoostedClocksEnabled())
	r.unsupported(r.SetAutoBoostedClocksEnabled(1))
	r.unsupported(r.SetDefaultAutoBoostedClocksEnabled(1, 0))

	freqs, _ := r.GetCurrentClockFreqs()
	r.equal(nvml.Text(freqs.Str[:]), "nvclock=300, nvclockmin=200, nvclockmax=1400, nvclockeditable=1, "+
		"memclock=1200, memclockmin=400, memclockmax=1200, memclockeditable=0, "+
		"memtransferrate=2400, memtransferratemin=800, memtransferratemax=2400, memtransferrateeditable=0 ;")
	modes, _ := r.GetPerformanceModes()
	r.equal(nvml.Text(modes.Str[:20]), "perf=0, nvclock=200,")

	r.store.SetText("all: {supported_clocks: null}")
	r.unsupported(r.GetSupportedMemoryClocks())
	r.unsupported(r.GetSupportedGraphicsClocks(400))
	r.unsupported(r.GetPerformanceModes())
}

func TestApplicationsClocks(t *testing.T) {
	r := newRig(t, rigClocks)
	r.invalid(r.SetApplicationsClocks(400, 1400))
	r.ok()(r.SetApplicationsClocks(1200, 300))
	r.ok(300)(r.GetApplicationsClock(nvml.CLOCK_GRAPHICS))
	r.ok(1200)(r.GetApplicationsClock(nvml.CLOCK_MEM))
	r.ok()(r.ResetApplicationsClocks())
	r.ok(1000)(r.GetApplicationsClock(nvml.CLOCK_GRAPHICS))
	r.store.SetText("all: {clocks: {graphics_app: 0, memory_app: 0, graphics_app_default: 0, memory_app_default: 0}}")
	r.unsupported(r.SetApplicationsClocks(1200, 300))
	r.unsupported(r.ResetApplicationsClocks())
}

func TestLockedClocks(t *testing.T) {
	const tdp, unlimited = 0xFFFFFF01, 0xFFFFFF02
	r := newRig(t, rigClocks)
	for _, c := range [][3]uint32{
		{500, 600, 500}, {200, 250, 250}, {200, 1400, 310}, {200, 9999, 310}, {1500, 1600, 1500},
		{tdp, tdp, 1000}, {tdp, unlimited, 1000}, {unlimited, tdp, 310}, {100, 150, 150}, {unlimited, unlimited, 310},
	} {
		r.ok()(r.SetGpuLockedClocks(c[0], c[1]))
		r.ok(c[2])(r.GetClockInfo(nvml.CLOCK_SM))
	}
	r.invalid(r.SetGpuLockedClocks(600, 500))
	r.invalid(r.SetGpuLockedClocks(500, tdp))
	r.ok()(r.SetMemoryLockedClocks(300, 350))
	r.ok(350)(r.GetClockInfo(nvml.CLOCK_MEM))
	r.ok()(r.ResetMemoryLockedClocks())
	r.equal(r.store.Text(), "version: 1\n")
	r.unsupported(newRig(t, "").SetGpuLockedClocks(1, 2))
	r.unsupported(newRig(t, "").ResetGpuLockedClocks())
}

func TestResetFreesALockFromALowerLayer(t *testing.T) {
	const lock = "locked_graphics: {min_mhz: 700, max_mhz: 700}"
	inProfile, inAll := newRig(t, "clocks: {sm_current: 300, "+lock+"}"), newRig(t, "clocks: {sm_current: 300}")
	inAll.store.SetText("all: {clocks: {" + lock + "}}")
	for _, r := range []*rig{inProfile, inAll} {
		r.ok()(r.ResetGpuLockedClocks())
		r.ok(300)(r.GetClockInfo(nvml.CLOCK_SM))
		r.ok(700)(r.gpu(1).GetClockInfo(nvml.CLOCK_SM))
	}
}

func TestClockOffsetsAreReportedButMoveNothing(t *testing.T) {
	r := newRig(t, rigClocks)
	r.ok(-100, 200)(r.GetGpcClkMinMaxVfOffset())
	r.invalid(r.SetGpcClkVfOffset(201))
	r.ok()(r.SetGpcClkVfOffset(0))
	r.ok(0)(r.GetGpcClkVfOffset())
	r.ok()(r.SetClockOffsets(nvml.ClockOffset{Pstate: 2, ClockOffsetMHz: -100}))
	r.ok(nvml.ClockOffset{Pstate: 2, ClockOffsetMHz: -100, MinClockOffsetMHz: -100, MaxClockOffsetMHz: 200})(r.GetClockOffsets(nvml.CLOCK_GRAPHICS, 2))
	r.ok(300)(r.GetClockInfo(nvml.CLOCK_GRAPHICS))
	r.invalid(r.GetClockOffsets(nvml.CLOCK_GRAPHICS, 0))
	r.invalid(r.SetClockOffsets(nvml.ClockOffset{Type: 9, Pstate: 2}))
	r.unsupported(r.GetMemClkVfOffset())
	r.unsupported(r.SetMemClkVfOffset(0))
	r.store.SetText("all: {clocks: {offsets: {memory: {min_mhz: -1, max_mhz: 9}}}}")
	r.ok()(r.SetMemClkVfOffset(9))
	r.ok(9)(r.GetMemClkVfOffset())
	r.ok(-1, 9)(r.GetMemClkMinMaxVfOffset())
}

func TestThrottleReasonsHaveNVMLsBits(t *testing.T) {
	r := newRig(t, "")
	for key, bit := range map[string]int{
		"gpu_idle": nvml.ClocksEventReasonGpuIdle, "applications_clocks_setting": nvml.ClocksEventReasonApplicationsClocksSetting,
		"sw_power_cap": nvml.ClocksEventReasonSwPowerCap, "hw_slowdown": nvml.ClocksThrottleReasonHwSlowdown,
		"sync_boost": nvml.ClocksEventReasonSyncBoost, "sw_thermal_slowdown": nvml.ClocksEventReasonSwThermalSlowdown,
		"hw_thermal_slowdown": nvml.ClocksThrottleReasonHwThermalSlowdown, "hw_power_brake_slowdown": nvml.ClocksThrottleReasonHwPowerBrakeSlowdown,
		"display_clocks_setting": nvml.ClocksEventReasonDisplayClockSetting,
	} {
		r.store.SetText("all: {clocks_throttle_reasons: {" + key + ": true}}")
		r.ok(bit)(r.GetCurrentClocksEventReasons())
		r.ok(bit)(r.GetCurrentClocksThrottleReasons())
	}
	r.ok(0x1FF)(r.GetSupportedClocksEventReasons())
	r.ok(0x1FF)(r.GetSupportedClocksThrottleReasons())
}

func TestThrottleCountersGrowOnlyWhileTheirReasonIsSet(t *testing.T) {
	r := newRig(t, "clocks_throttle_reasons: {sw_power_cap: true, counters: {sw_power_cap_us: 5, sw_thermal_slowdown_us: 6, sync_boost_us: 7}}")
	violation := func(policy nvml.PerfPolicyType, want time.Duration) {
		t.Helper()
		r.ok(nvml.ViolationTime{ReferenceTime: uint64(r.now.UnixMicro()), ViolationTime: uint64(want)})(r.GetViolationStatus(policy))
	}
	r.now = r.now.Add(time.Second)
	r.store.SetText("all: {clocks_throttle_reasons: {sw_power_cap: false, sync_boost: true}}")
	violation(nvml.PERF_POLICY_POWER, time.Second+5000)
	r.now = r.now.Add(time.Minute)
	violation(nvml.PERF_POLICY_POWER, time.Second+5000)
	violation(nvml.PERF_POLICY_THERMAL, 6000)
	violation(nvml.PERF_POLICY_SYNC_BOOST, time.Minute+7000)
	violation(nvml.PERF_POLICY_RELIABILITY, 0)
	r.unsupported(r.GetViolationStatus(nvml.PERF_POLICY_TOTAL_APP_CLOCKS))
	r.invalid(r.GetViolationStatus(6))
}

func TestResettingApplicationsClocksLeavesNoNeedlessOverride(t *testing.T) {
	r := newRig(t, strings.Replace(rigClocks, "graphics_app: 900, memory_app: 400", "graphics_app: 1000, memory_app: 1200", 1))
	r.ok()(r.SetApplicationsClocks(400, 200))
	r.ok()(r.ResetApplicationsClocks())
	r.ok(1000)(r.GetApplicationsClock(nvml.CLOCK_GRAPHICS))
	if text := r.store.Text(); strings.Contains(text, "clocks") {
		t.Errorf("the overrides still hold clocks:\n%s", text)
	}
	for _, forAll := range []string{"200", "null"} {
		r.store.SetText("all: {clocks: {graphics_app: " + forAll + "}}")
		r.ok()(r.ResetApplicationsClocks())
		r.ok(1000)(r.GetApplicationsClock(nvml.CLOCK_GRAPHICS))
	}
}
