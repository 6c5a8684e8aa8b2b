package engine

import (
	"math"
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const eccCountsKey = "ecc.errors.{1:volatile|aggregate}.{single_bit|double_bit}"

var (
	getEccMode        = calls.add("GetEccMode", unaffected, "ecc.mode_current", "ecc.mode_pending")
	getDefaultEccMode = calls.add("GetDefaultEccMode", unaffected, "ecc.default_mode")
	setEccMode        = calls.add("SetEccMode", guarded, "ecc.mode_pending")
	getTotalEccErrors = calls.add("GetTotalEccErrors", counted).keysBy(eccKey(eccCountsKey + ".total"))
	getDetailedErrors = calls.add("GetDetailedEccErrors", guarded).keysBy(eccKey(eccCountsKey))
	getErrorCounter   = calls.add("GetMemoryErrorCounter", counted).keysBy(eccKey(
		eccCountsKey+".{2:l1_cache|l2_cache|device_memory|register_file|texture_memory}", "ecc.{2:|||||||sram}.{1:volatile|aggregate}"))
	clearEccErrorCounts = calls.add("ClearEccErrorCounts", guarded, "ecc.errors.{volatile|aggregate}")
	getSramStatus       = calls.add("GetSramEccErrorStatus", counted, "ecc.sram").from(nvml.DEVICE_ARCH_AMPERE)
	getSramUniqueErrors = calls.add("GetSramUniqueUncorrectedEccErrorCounts", guarded,
		"ecc.sram.uncorrectable_sources").from(nvml.DEVICE_ARCH_AMPERE)
	getDramEncryption = calls.add("GetDramEncryptionMode", unaffected,
		"ecc.dram_encryption.mode_current", "ecc.dram_encryption.mode_pending").from(nvml.DEVICE_ARCH_BLACKWELL)
	setDramEncryption = calls.add("SetDramEncryptionMode", guarded, "ecc.dram_encryption.mode_pending").from(nvml.DEVICE_ARCH_BLACKWELL)
)

// eccKey explains a count: by an injected failure, or else by keys.
func eccKey(keys ...string) func(*Node, *state, Reading) []string {
	return func(_ *Node, s *state, r Reading) []string {
		if s.fault.eccErrors() > 0 && nvml.MemoryErrorType(r.Args[0]) == nvml.MEMORY_ERROR_TYPE_UNCORRECTED {
			return []string{"failure.mode"}
		}
		return keys
	}
}

// countsErrors reports whether the GPU keeps an SRAM error state: with ECC on,
// as on hardware, or if the profile gives one.
func (s *state) countsErrors() bool {
	ecc := block(s.ECC)
	return ecc.ModeCurrent == profile.Enabled || ecc.SRAM != nil
}

// GetEccMode returns whether ECC is on, now and after the next reset.
func (d *Device) GetEccMode() (current, pending nvml.EnableState, ret nvml.Return) {
	s, ret := d.enter(getEccMode)
	ecc := block(s.ECC)
	return ecc.ModeCurrent.NVML(), ecc.ModePending.NVML(), ret
}

// GetDefaultEccMode returns whether the board ships with ECC on.
func (d *Device) GetDefaultEccMode() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getDefaultEccMode)
	return block(s.ECC).DefaultMode.NVML(), ret
}

// SetEccMode sets the mode for after the next reset, on a GPU that has an ecc block.
func (d *Device) SetEccMode(mode nvml.EnableState) nvml.Return {
	return d.record(setEccMode, func(s *state, e edit) nvml.Return {
		return supported(s.ECC != nil, setSwitch(e, "ecc.mode_pending", mode))
	})
}

// byPeriod picks one of a pair of blocks.
func byPeriod[T any](period nvml.EccCounterType, volatile, aggregate *T) T {
	if period == nvml.AGGREGATE_ECC {
		return block(aggregate)
	}
	return block(volatile)
}

// eccErrors begins a call that reads one kind of error over one period.
func (d *Device) eccErrors(c *call, kind nvml.MemoryErrorType, period nvml.EccCounterType) (*state, profile.ECCLocations, nvml.Return) {
	s, ret := d.enter(c)
	ret = valid(within(kind, nvml.MEMORY_ERROR_TYPE_COUNT) && within(period, nvml.ECC_COUNTER_TYPE_COUNT), ret)
	if ret != nvml.SUCCESS {
		return &blank, profile.ECCLocations{}, ret
	}
	return s, s.eccLocations(kind, period), ret
}

// eccLocations returns one kind of error over one period, injected ones included.
func (s *state) eccLocations(kind nvml.MemoryErrorType, period nvml.EccCounterType) profile.ECCLocations {
	all := block(block(s.ECC).Errors)
	counts := byPeriod(period, all.Volatile, all.Aggregate)
	if kind == nvml.MEMORY_ERROR_TYPE_CORRECTED {
		return block(counts.SingleBit)
	}
	at, injected := block(counts.DoubleBit), s.fault.eccErrors()
	at.Total, at.DeviceMemory = sum(at.Total, injected), sum(at.DeviceMemory, injected)
	return at
}

// GetTotalEccErrors returns the errors of one kind in all locations.
func (d *Device) GetTotalEccErrors(kind nvml.MemoryErrorType, period nvml.EccCounterType) (uint64, nvml.Return) {
	_, at, ret := d.eccErrors(getTotalEccErrors, kind, period)
	return at.Total, ret
}

// GetDetailedEccErrors returns the errors of one kind by location.
func (d *Device) GetDetailedEccErrors(kind nvml.MemoryErrorType, period nvml.EccCounterType) (nvml.EccErrorCounts, nvml.Return) {
	_, at, ret := d.eccErrors(getDetailedErrors, kind, period)
	return nvml.EccErrorCounts{L1Cache: at.L1Cache, L2Cache: at.L2Cache, DeviceMemory: at.DeviceMemory, RegisterFile: at.RegisterFile}, ret
}

// GetMemoryErrorCounter returns the errors of one kind in one location.
func (d *Device) GetMemoryErrorCounter(kind nvml.MemoryErrorType, period nvml.EccCounterType, location nvml.MemoryLocation) (uint64, nvml.Return) {
	s, at, ret := d.eccErrors(getErrorCounter, kind, period)
	if ret = valid(within(location, nvml.MEMORY_LOCATION_COUNT), ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	counts := [nvml.MEMORY_LOCATION_COUNT]uint64{at.L1Cache, at.L2Cache, at.DeviceMemory, at.RegisterFile, at.TextureMemory}
	all := block(block(s.ECC).SRAM)
	sram := byPeriod(period, all.Volatile, all.Aggregate)
	if counts[nvml.MEMORY_LOCATION_SRAM] = sram.Correctable; kind == nvml.MEMORY_ERROR_TYPE_UNCORRECTED {
		counts[nvml.MEMORY_LOCATION_SRAM] = sum(sram.UncorrectableParity, sram.UncorrectableSECDED)
	}
	return counts[location], ret
}

// ClearEccErrorCounts zeroes one period's counters, the SRAM's included. The
// aggregate ones take with them the SRAM's sources and its threshold flag.
func (d *Device) ClearEccErrorCounts(period nvml.EccCounterType) nvml.Return {
	return d.record(clearEccErrorCounts, func(s *state, e edit) nvml.Return {
		if ret := supported(s.ECC != nil, valid(within(period, nvml.ECC_COUNTER_TYPE_COUNT), nvml.SUCCESS)); ret != nvml.SUCCESS {
			return ret
		}
		keys := []string{"ecc.errors.volatile", "ecc.sram.volatile"}
		if period == nvml.AGGREGATE_ECC {
			keys = []string{"ecc.errors.aggregate", "ecc.sram.aggregate", "ecc.sram.uncorrectable_sources", "ecc.sram.threshold_exceeded"}
		}
		for _, key := range keys {
			e.unset(key)
		}
		return nvml.SUCCESS
	})
}

// GetSramEccErrorStatus returns the error state of the on-chip memory.
func (d *Device) GetSramEccErrorStatus() (nvml.EccSramErrorStatus, nvml.Return) {
	s, ret := d.enter(getSramStatus)
	sram := block(block(s.ECC).SRAM)
	recent, ever, units := block(sram.Volatile), block(sram.Aggregate), block(sram.UncorrectableSources)
	return nvml.EccSramErrorStatus{
		VolatileCor: recent.Correctable, VolatileUncParity: recent.UncorrectableParity, VolatileUncSecDed: recent.UncorrectableSECDED,
		AggregateCor: ever.Correctable, AggregateUncParity: ever.UncorrectableParity, AggregateUncSecDed: ever.UncorrectableSECDED,
		AggregateUncBucketL2: units.L2, AggregateUncBucketSm: units.SM, AggregateUncBucketPcie: units.PCIe,
		AggregateUncBucketMcu: units.Microcontroller, AggregateUncBucketOther: units.Other,
		BThresholdExceeded: flag[uint32](sram.ThresholdExceeded),
	}, supported(s.countsErrors(), ret)
}

// GetSramUniqueUncorrectedEccErrorCounts gives an entry for each unit with
// errors, numbered from 0 in the order L2, SM, microcontroller, PCIe, other.
// With nil Entries it only counts them; with too few, it also answers
// ERROR_INSUFFICIENT_SIZE.
func (d *Device) GetSramUniqueUncorrectedEccErrorCounts(counts *nvml.EccSramUniqueUncorrectedErrorCounts) nvml.Return {
	s, ret := d.enter(getSramUniqueErrors)
	if ret = supported(s.countsErrors(), valid(counts != nil, ret)); ret != nvml.SUCCESS {
		return ret
	}
	units := block(block(block(s.ECC).SRAM).UncorrectableSources)
	entries := make([]nvml.EccSramUniqueUncorrectedErrorEntry_v1, 0, 5)
	for unit, count := range [...]uint64{units.L2, units.SM, units.Microcontroller, units.PCIe, units.Other} {
		if count > 0 {
			entry := nvml.EccSramUniqueUncorrectedErrorEntry_v1{Unit: uint32(unit), Count: uint32(min(count, math.MaxUint32))}
			entries = append(entries, entry)
		}
	}
	room := counts.EntryCount
	counts.EntryCount = uint32(len(entries))
	switch {
	case counts.Entries == nil:
	case room < counts.EntryCount:
		return nvml.ERROR_INSUFFICIENT_SIZE
	default:
		copy(unsafe.Slice(counts.Entries, len(entries)), entries)
	}
	return nvml.SUCCESS
}

// GetDramEncryptionMode returns whether memory is encrypted, now and after a reboot.
func (d *Device) GetDramEncryptionMode() (current, pending nvml.DramEncryptionInfo, ret nvml.Return) {
	s, ret := d.enter(getDramEncryption)
	modes := block(block(s.ECC).DRAMEncryption)
	current.EncryptionState, pending.EncryptionState = uint32(modes.ModeCurrent.NVML()), uint32(modes.ModePending.NVML())
	return current, pending, ret
}

// SetDramEncryptionMode sets the mode for after the next reboot.
func (d *Device) SetDramEncryptionMode(info *nvml.DramEncryptionInfo) nvml.Return {
	return d.record(setDramEncryption, func(_ *state, e edit) nvml.Return {
		if info == nil {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		return setSwitch(e, "ecc.dram_encryption.mode_pending", nvml.EnableState(info.EncryptionState))
	})
}
