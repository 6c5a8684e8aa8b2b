package engine

import (
	"cmp"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	setAppClocks        = calls.add("SetApplicationsClocks", guarded, "clocks.graphics_app", "clocks.memory_app")
	resetAppClocks      = calls.add("ResetApplicationsClocks", guarded, "clocks.graphics_app_default", "clocks.memory_app_default")
	lockGPUClocks       = calls.add("SetGpuLockedClocks", guarded, "clocks.locked_graphics")
	unlockGPUClocks     = calls.add("ResetGpuLockedClocks", guarded, "clocks.locked_graphics")
	lockMemoryClocks    = calls.add("SetMemoryLockedClocks", guarded, "clocks.locked_memory")
	unlockMemoryClocks  = calls.add("ResetMemoryLockedClocks", guarded, "clocks.locked_memory")
	setAutoBoost        = calls.add("SetAutoBoostedClocksEnabled", unaffected)
	setDefaultAutoBoost = calls.add("SetDefaultAutoBoostedClocksEnabled", unaffected)
	getClockOffsets     = calls.add("GetClockOffsets", unaffected, "clocks.offsets.{graphics|graphics|memory}")
	setClockOffsets     = calls.add("SetClockOffsets", guarded, "clocks.offsets")
	getGpcOffset        = calls.add("GetGpcClkVfOffset", unaffected, "clocks.offsets.graphics")
	getGpcOffsetRange   = calls.add("GetGpcClkMinMaxVfOffset", unaffected, "clocks.offsets.graphics")
	setGpcOffset        = calls.add("SetGpcClkVfOffset", guarded, "clocks.offsets.graphics")
	getMemOffset        = calls.add("GetMemClkVfOffset", unaffected, "clocks.offsets.memory")
	getMemOffsetRange   = calls.add("GetMemClkMinMaxVfOffset", unaffected, "clocks.offsets.memory")
	setMemOffset        = calls.add("SetMemClkVfOffset", guarded, "clocks.offsets.memory")
)

// domain returns the word under which a clock's lock and offset are kept.
func domain(clock nvml.ClockType) string {
	if clock == nvml.CLOCK_MEM {
		return "memory"
	}
	return "graphics"
}

// SetApplicationsClocks sets the applications clocks to a pair from the table
// of supported clocks.
func (d *Device) SetApplicationsClocks(memoryMHz, graphicsMHz uint32) nvml.Return {
	return d.record(setAppClocks, func(s *state, e edit) nvml.Return {
		if c := block(s.Clocks); c.GraphicsApp == 0 && c.MemoryApp == 0 || len(s.clockTable()) == 0 {
			return nvml.ERROR_NOT_SUPPORTED
		}
		if clocks, _ := s.graphicsClocks(int64(memoryMHz)); !slices.Contains(clocks, graphicsMHz) {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		set(e, "clocks.memory_app", memoryMHz)
		return set(e, "clocks.graphics_app", graphicsMHz)
	})
}

// ResetApplicationsClocks sets the applications clocks to their defaults.
func (d *Device) ResetApplicationsClocks() nvml.Return {
	return d.record(resetAppClocks, func(s *state, e edit) nvml.Return {
		c := block(s.Clocks)
		if c.GraphicsAppDefault == 0 && c.MemoryAppDefault == 0 {
			return nvml.ERROR_NOT_SUPPORTED
		}
		written := block(d.base.Clocks)
		restoreClock(e, "clocks.memory_app", written.MemoryApp, c.MemoryAppDefault)
		restoreClock(e, "clocks.graphics_app", written.GraphicsApp, c.GraphicsAppDefault)
		return nvml.SUCCESS
	})
}

// restoreClock gives a clock its default. If the profile already has that value, it
// removes the override, which would otherwise hide later edits of the profile.
func restoreClock(e edit, key string, inProfile, standard uint32) {
	root := e.editor.Root()
	shadowed := root.Get("all."+key) != nil || isNull(root, "all."+key)
	if inProfile == standard && !shadowed {
		e.editor.Prune(e.path(key))
	} else {
		set(e, key, standard)
	}
}

// The bounds that SetGpuLockedClocks takes in place of a frequency.
const (
	limitTDP       = 1<<32 + int64(nvml.CLOCK_LIMIT_ID_TDP)
	limitUnlimited = 1<<32 + int64(nvml.CLOCK_LIMIT_ID_UNLIMITED)
)

func (d *Device) lockClock(c *call, clock nvml.ClockType, lowest, highest uint32) nvml.Return {
	return d.record(c, func(s *state, e edit) nvml.Return {
		if s.Clocks == nil {
			return nvml.ERROR_NOT_SUPPORTED
		}
		key := "clocks.locked_" + domain(clock)
		symbolic := func(mhz uint32) bool { return int64(mhz) == limitTDP || int64(mhz) == limitUnlimited }
		switch {
		case symbolic(lowest) != symbolic(highest) || symbolic(lowest) && clock == nvml.CLOCK_MEM:
			return nvml.ERROR_INVALID_ARGUMENT
		case int64(lowest) == limitUnlimited && int64(highest) == limitUnlimited:
			return e.unset(key)
		case symbolic(lowest):
			reach, _ := s.envelope(clock)
			top := cmp.Or(s.Clocks.GraphicsMax, reach.MaxMHz, s.Clocks.GraphicsCurrent)
			tdp := cmp.Or(s.Clocks.GraphicsAppDefault, top)
			lowest, highest = unlessTDP(lowest, tdp, reach.MinMHz), unlessTDP(highest, tdp, top)
		case lowest > highest:
			return nvml.ERROR_INVALID_ARGUMENT
		}
		return set(e, key, profile.ClockRange{MinMHz: lowest, MaxMHz: highest})
	})
}

func unlessTDP(bound, tdp, otherwise uint32) uint32 {
	if int64(bound) == limitTDP {
		return tdp
	}
	return otherwise
}

func (d *Device) unlockClock(c *call, clock nvml.ClockType) nvml.Return {
	return d.record(c, func(s *state, e edit) nvml.Return {
		return supported(s.Clocks != nil, e.unset("clocks.locked_"+domain(clock)))
	})
}

// SetGpuLockedClocks holds the graphics and SM clocks in a range, whatever clocks
// the board supports. Both ends may instead be CLOCK_LIMIT_ID values.
func (d *Device) SetGpuLockedClocks(lowest, highest uint32) nvml.Return {
	return d.lockClock(lockGPUClocks, nvml.CLOCK_GRAPHICS, lowest, highest)
}

// ResetGpuLockedClocks frees the graphics and SM clocks.
func (d *Device) ResetGpuLockedClocks() nvml.Return {
	return d.unlockClock(unlockGPUClocks, nvml.CLOCK_GRAPHICS)
}

// SetMemoryLockedClocks holds the memory clock in a range, whatever clocks the
// board supports.
func (d *Device) SetMemoryLockedClocks(lowest, highest uint32) nvml.Return {
	return d.lockClock(lockMemoryClocks, nvml.CLOCK_MEM, lowest, highest)
}

// ResetMemoryLockedClocks frees the memory clock.
func (d *Device) ResetMemoryLockedClocks() nvml.Return {
	return d.unlockClock(unlockMemoryClocks, nvml.CLOCK_MEM)
}

// SetAutoBoostedClocksEnabled is not supported, like its getter.
func (d *Device) SetAutoBoostedClocksEnabled(nvml.EnableState) nvml.Return {
	return d.decline(setAutoBoost)
}

// SetDefaultAutoBoostedClocksEnabled is not supported, like its getter.
func (d *Device) SetDefaultAutoBoostedClocksEnabled(nvml.EnableState, uint32) nvml.Return {
	return d.decline(setDefaultAutoBoost)
}

// offset returns the offset of a clock that NVML has, if the board accepts one.
func (s *state) offset(clock nvml.ClockType, ret nvml.Return) (profile.ClockOffset, nvml.Return) {
	if ret != nvml.SUCCESS {
		return profile.ClockOffset{}, ret
	}
	all := block(block(s.Clocks).Offsets)
	offset := [nvml.CLOCK_COUNT]*profile.ClockOffset{all.Graphics, all.Graphics, all.Memory}[clock]
	return block(offset), supported(offset != nil, ret)
}

func (d *Device) offset(c *call, clock nvml.ClockType) (profile.ClockOffset, nvml.Return) {
	s, ret := d.enter(c)
	return s.offset(clock, ret)
}

func shiftClock(s *state, e edit, clock nvml.ClockType, mhz int, ret nvml.Return) nvml.Return {
	bounds, ret := s.offset(clock, ret)
	if ret = valid(mhz >= int(bounds.MinMHz) && mhz <= int(bounds.MaxMHz), ret); ret != nvml.SUCCESS {
		return ret
	}
	return set(e, "clocks.offsets."+domain(clock)+".offset_mhz", mhz)
}

// GetClockOffsets returns a clock's offset and its bounds in the GPU's one P-state.
func (d *Device) GetClockOffsets(clock nvml.ClockType, pstate nvml.Pstates) (nvml.ClockOffset, nvml.Return) {
	s, ret := d.enter(getClockOffsets)
	o, ret := s.offset(clock, checkPState(s, clock, pstate, ret))
	return answer(nvml.ClockOffset{
		Type: uint32(clock), Pstate: uint32(pstate), ClockOffsetMHz: o.OffsetMHz, MinClockOffsetMHz: o.MinMHz, MaxClockOffsetMHz: o.MaxMHz,
	}, ret)
}

// SetClockOffsets sets a clock's offset. It is reported, but does not move the clock.
func (d *Device) SetClockOffsets(info nvml.ClockOffset) nvml.Return {
	return d.record(setClockOffsets, func(s *state, e edit) nvml.Return {
		clock := nvml.ClockType(info.Type)
		return shiftClock(s, e, clock, int(info.ClockOffsetMHz), checkPState(s, clock, nvml.Pstates(info.Pstate), nvml.SUCCESS))
	})
}

// GetGpcClkVfOffset returns the graphics clock's offset in MHz.
func (d *Device) GetGpcClkVfOffset() (int, nvml.Return) {
	o, ret := d.offset(getGpcOffset, nvml.CLOCK_GRAPHICS)
	return int(o.OffsetMHz), ret
}

// GetGpcClkMinMaxVfOffset returns the bounds on the graphics clock's offset.
func (d *Device) GetGpcClkMinMaxVfOffset() (lowest, highest int, ret nvml.Return) {
	o, ret := d.offset(getGpcOffsetRange, nvml.CLOCK_GRAPHICS)
	return int(o.MinMHz), int(o.MaxMHz), ret
}

// SetGpcClkVfOffset sets the graphics clock's offset.
func (d *Device) SetGpcClkVfOffset(mhz int) nvml.Return {
	return d.record(setGpcOffset, func(s *state, e edit) nvml.Return { return shiftClock(s, e, nvml.CLOCK_GRAPHICS, mhz, nvml.SUCCESS) })
}

// GetMemClkVfOffset returns the memory clock's offset in MHz.
func (d *Device) GetMemClkVfOffset() (int, nvml.Return) {
	o, ret := d.offset(getMemOffset, nvml.CLOCK_MEM)
	return int(o.OffsetMHz), ret
}

// GetMemClkMinMaxVfOffset returns the bounds on the memory clock's offset.
func (d *Device) GetMemClkMinMaxVfOffset() (lowest, highest int, ret nvml.Return) {
	o, ret := d.offset(getMemOffsetRange, nvml.CLOCK_MEM)
	return int(o.MinMHz), int(o.MaxMHz), ret
}

// SetMemClkVfOffset sets the memory clock's offset.
func (d *Device) SetMemClkVfOffset(mhz int) nvml.Return {
	return d.record(setMemOffset, func(s *state, e edit) nvml.Return { return shiftClock(s, e, nvml.CLOCK_MEM, mhz, nvml.SUCCESS) })
}
