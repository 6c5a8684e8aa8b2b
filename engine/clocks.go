package engine

import (
	"fmt"
	"math"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const (
	appClockKey        = "clocks.{graphics|graphics|memory}_app"
	defaultAppClockKey = appClockKey + "_default"
	boostClockKey      = "clocks.{graphics}_max"
)

var currentClockKeys = []string{"clocks.locked_{graphics|graphics|memory}", "clocks.{graphics|sm|memory|video}_current"}

var (
	getClockInfo        = calls.add("GetClockInfo", counted, currentClockKeys...)
	getMaxClockInfo     = calls.add("GetMaxClockInfo", unaffected, "clocks.{graphics|sm|memory|video}_max")
	getAppClock         = calls.add("GetApplicationsClock", unaffected, appClockKey)
	getDefaultAppClock  = calls.add("GetDefaultApplicationsClock", unaffected, defaultAppClockKey)
	getBoostClock       = calls.add("GetMaxCustomerBoostClock", unaffected, boostClockKey)
	getClock            = calls.add("GetClock", unaffected).keysBy(clockKey)
	getMemoryClocks     = calls.add("GetSupportedMemoryClocks", unaffected, "supported_clocks.memory_clocks")
	getGraphicsClocks   = calls.add("GetSupportedGraphicsClocks", unaffected, "supported_clocks.memory_clocks")
	getPerformanceState = calls.add("GetPerformanceState", unaffected, "performance_state")
	getSupportedPStates = calls.add("GetSupportedPerformanceStates", unaffected, "performance_state")
	getPStateClocks     = calls.add("GetMinMaxClockOfPState", unaffected, "supported_clocks.memory_clocks")
	getPerformanceModes = calls.add("GetPerformanceModes", unaffected, "supported_clocks.memory_clocks")
	getCurrentFreqs     = calls.add("GetCurrentClockFreqs", guarded, "clocks")
	getAdaptiveClocking = calls.add("GetAdaptiveClockInfoStatus", unaffected, "clocks.adaptive_clocking")
	getClkMonStatus     = calls.add("GetClkMonStatus", unaffected).from(nvml.DEVICE_ARCH_AMPERE)
	getAutoBoost        = calls.add("GetAutoBoostedClocksEnabled", unaffected)
)

func clockKey(_ *Node, _ *state, r Reading) []string {
	return map[nvml.ClockId][]string{
		nvml.CLOCK_ID_CURRENT:            currentClockKeys,
		nvml.CLOCK_ID_APP_CLOCK_TARGET:   {appClockKey},
		nvml.CLOCK_ID_APP_CLOCK_DEFAULT:  {defaultAppClockKey},
		nvml.CLOCK_ID_CUSTOMER_BOOST_MAX: {boostClockKey},
	}[nvml.ClockId(r.Args[1])]
}

// byClock holds a figure for each nvml.ClockType.
type byClock [nvml.CLOCK_COUNT]uint32

// pick answers with one clock's figure, which is not supported if it is zero.
func (figures byClock) pick(clock nvml.ClockType, ret nvml.Return) (uint32, nvml.Return) {
	if !within(clock, nvml.CLOCK_COUNT) {
		return 0, valid(false, ret)
	}
	return given(figures[clock], ret)
}

// currentClock returns a clock's frequency, held within its lock.
func (s *state) currentClock(clock nvml.ClockType) uint32 {
	c := block(s.Clocks)
	mhz := byClock{c.GraphicsCurrent, c.SMCurrent, c.MemoryCurrent, c.VideoCurrent}[clock]
	if lock := [nvml.CLOCK_COUNT]*profile.ClockRange{c.LockedGraphics, c.LockedGraphics, c.LockedMemory}[clock]; lock != nil {
		return min(max(mhz, lock.MinMHz), lock.MaxMHz)
	}
	return mhz
}

// GetClockInfo returns a clock's current frequency in MHz.
func (d *Device) GetClockInfo(clock nvml.ClockType) (uint32, nvml.Return) {
	s, ret := d.enter(getClockInfo)
	if ret = supported(s.Clocks != nil, valid(within(clock, nvml.CLOCK_COUNT), ret)); ret != nvml.SUCCESS {
		return 0, ret
	}
	return s.currentClock(clock), ret
}

// GetMaxClockInfo returns a clock's highest frequency.
func (d *Device) GetMaxClockInfo(clock nvml.ClockType) (uint32, nvml.Return) {
	s, ret := d.enter(getMaxClockInfo)
	c := block(s.Clocks)
	return byClock{c.GraphicsMax, c.SMMax, c.MemoryMax, c.VideoMax}.pick(clock, ret)
}

// GetApplicationsClock returns the frequency that applications run at. The SM
// clock's is the graphics clock's.
func (d *Device) GetApplicationsClock(clock nvml.ClockType) (uint32, nvml.Return) {
	s, ret := d.enter(getAppClock)
	c := block(s.Clocks)
	return byClock{c.GraphicsApp, c.GraphicsApp, c.MemoryApp}.pick(clock, ret)
}

// GetDefaultApplicationsClock returns the applications clock after a reset.
func (d *Device) GetDefaultApplicationsClock(clock nvml.ClockType) (uint32, nvml.Return) {
	s, ret := d.enter(getDefaultAppClock)
	c := block(s.Clocks)
	return byClock{c.GraphicsAppDefault, c.GraphicsAppDefault, c.MemoryAppDefault}.pick(clock, ret)
}

// GetMaxCustomerBoostClock returns the highest graphics clock. The other clocks
// are not supported.
func (d *Device) GetMaxCustomerBoostClock(clock nvml.ClockType) (uint32, nvml.Return) {
	s, ret := d.enter(getBoostClock)
	return byClock{block(s.Clocks).GraphicsMax}.pick(clock, ret)
}

// GetClock answers as the getter that id stands for.
func (d *Device) GetClock(clock nvml.ClockType, id nvml.ClockId) (uint32, nvml.Return) {
	switch id {
	case nvml.CLOCK_ID_CURRENT:
		return d.GetClockInfo(clock)
	case nvml.CLOCK_ID_APP_CLOCK_TARGET:
		return d.GetApplicationsClock(clock)
	case nvml.CLOCK_ID_APP_CLOCK_DEFAULT:
		return d.GetDefaultApplicationsClock(clock)
	case nvml.CLOCK_ID_CUSTOMER_BOOST_MAX:
		return d.GetMaxCustomerBoostClock(clock)
	}
	_, ret := d.enter(getClock)
	return 0, valid(false, ret)
}

func (s *state) clockTable() []profile.MemoryClock { return block(s.SupportedClocks).MemoryClocks }

// graphicsClocks returns the table's graphics clocks for a memory clock.
func (s *state) graphicsClocks(memoryMHz int64) (clocks []uint32, listed bool) {
	for _, row := range s.clockTable() {
		if int64(row.FreqMHz) == memoryMHz {
			return row.GraphicsClocks, true
		}
	}
	return nil, false
}

// GetSupportedMemoryClocks lists the memory clocks in the profile's order.
func (d *Device) GetSupportedMemoryClocks() ([]uint32, nvml.Return) {
	s, ret := d.enter(getMemoryClocks)
	var clocks []uint32
	for _, row := range s.clockTable() {
		clocks = append(clocks, row.FreqMHz)
	}
	return clocks, supported(clocks != nil, ret)
}

// GetSupportedGraphicsClocks lists the graphics clocks that go with a memory
// clock. One that the table lacks is ERROR_NOT_FOUND.
func (d *Device) GetSupportedGraphicsClocks(memoryMHz int) ([]uint32, nvml.Return) {
	s, ret := d.enter(getGraphicsClocks)
	clocks, listed := s.graphicsClocks(int64(memoryMHz))
	if ret = supported(len(s.clockTable()) > 0, ret); ret == nvml.SUCCESS && !listed {
		ret = nvml.ERROR_NOT_FOUND
	}
	return slices.Clone(clocks), ret
}

// envelope returns the lowest and highest frequency that the table has for a clock.
func (s *state) envelope(clock nvml.ClockType) (r profile.ClockRange, ok bool) {
	r.MinMHz = math.MaxUint32
	widen := func(clocks ...uint32) {
		for _, mhz := range clocks {
			r.MinMHz, r.MaxMHz, ok = min(r.MinMHz, mhz), max(r.MaxMHz, mhz), true
		}
	}
	for _, row := range s.clockTable() {
		switch clock {
		case nvml.CLOCK_GRAPHICS, nvml.CLOCK_SM:
			widen(row.GraphicsClocks...)
		case nvml.CLOCK_MEM:
			widen(row.FreqMHz)
		}
	}
	r.MinMHz = min(r.MinMHz, r.MaxMHz)
	return r, ok
}

// GetPerformanceState returns the P-state.
func (d *Device) GetPerformanceState() (nvml.Pstates, nvml.Return) {
	s, ret := d.enter(getPerformanceState)
	return s.PerformanceState.NVML(), ret
}

// GetSupportedPerformanceStates lists the one P-state that the GPU is in.
func (d *Device) GetSupportedPerformanceStates() ([]nvml.Pstates, nvml.Return) {
	s, ret := d.enter(getSupportedPStates)
	return answer([]nvml.Pstates{s.PerformanceState.NVML()}, ret)
}

// checkPState refuses a clock that NVML lacks and a P-state that the GPU does.
func checkPState(s *state, clock nvml.ClockType, pstate nvml.Pstates, ret nvml.Return) nvml.Return {
	return valid(within(clock, nvml.CLOCK_COUNT) && pstate == s.PerformanceState.NVML(), ret)
}

// GetMinMaxClockOfPState returns a clock's range in the GPU's one P-state. The
// video clock has none.
func (d *Device) GetMinMaxClockOfPState(clock nvml.ClockType, pstate nvml.Pstates) (lowest, highest uint32, ret nvml.Return) {
	s, ret := d.enter(getPStateClocks)
	r, ok := s.envelope(clock)
	r, ret = answer(r, supported(ok, checkPState(s, clock, pstate, ret)))
	return r.MinMHz, r.MaxMHz, ret
}

// describeClocks writes the tokens that nvml.h documents, for these frequencies.
func (s *state) describeClocks(graphics, memory uint32) (text string, ok bool) {
	g, hasGraphics := s.envelope(nvml.CLOCK_GRAPHICS)
	m, _ := s.envelope(nvml.CLOCK_MEM)
	offsets := block(block(s.Clocks).Offsets)
	tokens := func(name string, mhz uint32, r profile.ClockRange, factor uint64, offset *profile.ClockOffset) string {
		return fmt.Sprintf("%[1]s=%[2]d, %[1]smin=%[3]d, %[1]smax=%[4]d, %[1]seditable=%[5]d",
			name, uint64(mhz)*factor, uint64(r.MinMHz)*factor, uint64(r.MaxMHz)*factor, flag[int](offset != nil))
	}
	// Memory moves data twice in a cycle.
	return tokens("nvclock", graphics, g, 1, offsets.Graphics) + ", " + tokens("memclock", memory, m, 1, offsets.Memory) + ", " +
		tokens("memtransferrate", memory, m, 2, offsets.Memory) + " ;", hasGraphics
}

// GetPerformanceModes describes the one performance level as text.
func (d *Device) GetPerformanceModes() (modes nvml.DevicePerfModes, ret nvml.Return) {
	s, ret := d.enter(getPerformanceModes)
	g, _ := s.envelope(nvml.CLOCK_GRAPHICS)
	m, _ := s.envelope(nvml.CLOCK_MEM)
	text, ok := s.describeClocks(g.MinMHz, m.MinMHz)
	nvml.SetText(modes.Str[:], "perf=0, "+text)
	return answer(modes, supported(ok, ret))
}

// GetCurrentClockFreqs describes the current clocks and their ranges as text.
func (d *Device) GetCurrentClockFreqs() (freqs nvml.DeviceCurrentClockFreqs, ret nvml.Return) {
	s, ret := d.enter(getCurrentFreqs)
	text, ok := s.describeClocks(s.currentClock(nvml.CLOCK_GRAPHICS), s.currentClock(nvml.CLOCK_MEM))
	nvml.SetText(freqs.Str[:], text)
	return answer(freqs, supported(ok && s.Clocks != nil, ret))
}

// GetAdaptiveClockInfoStatus returns 1 if adaptive clocking is on.
func (d *Device) GetAdaptiveClockInfoStatus() (uint32, nvml.Return) {
	s, ret := d.enter(getAdaptiveClocking)
	mode := block(s.Clocks).AdaptiveClocking
	return uint32(mode.NVML()), supported(mode != "", ret)
}

// GetClkMonStatus reports no clock fault.
func (d *Device) GetClkMonStatus() (nvml.ClkMonStatus, nvml.Return) {
	_, ret := d.enter(getClkMonStatus)
	return nvml.ClkMonStatus{}, ret
}

// GetAutoBoostedClocksEnabled is not supported, as on every GPU since Pascal.
func (d *Device) GetAutoBoostedClocksEnabled() (enabled, byDefault nvml.EnableState, ret nvml.Return) {
	return 0, 0, d.decline(getAutoBoost)
}
