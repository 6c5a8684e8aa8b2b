package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func (t fieldTable) addMemory() {
	t.mirror(nvml.FI_DEV_ECC_CURRENT, asUint32, Reading{Call: "GetEccMode", Part: "current"}, func(d *Device) (uint64, nvml.Return) {
		current, _, ret := d.GetEccMode()
		return widen(current, ret)
	})
	t.mirror(nvml.FI_DEV_ECC_PENDING, asUint32, Reading{Call: "GetEccMode", Part: "pending"}, func(d *Device) (uint64, nvml.Return) {
		_, pending, ret := d.GetEccMode()
		return widen(pending, ret)
	})
	t.addECCCounts(nvml.VOLATILE_ECC, nvml.FI_DEV_ECC_SBE_VOL_TOTAL, nvml.FI_DEV_ECC_SBE_VOL_L1)
	t.addECCCounts(nvml.AGGREGATE_ECC, nvml.FI_DEV_ECC_SBE_AGG_TOTAL, nvml.FI_DEV_ECC_SBE_AGG_L1)
	t.addECCCounter(nvml.FI_DEV_ECC_DBE_VOL_CBU, nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.VOLATILE_ECC, nvml.MEMORY_LOCATION_CBU)
	t.addECCCounter(nvml.FI_DEV_ECC_DBE_AGG_CBU, nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.AGGREGATE_ECC, nvml.MEMORY_LOCATION_CBU)

	const singleBit, doubleBit = nvml.PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS, nvml.PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR
	t.addRetirement(nvml.FI_DEV_RETIRED_SBE, nvml.FI_DEV_RETIRED_PENDING_SBE, singleBit, doubleBit)
	t.addRetirement(nvml.FI_DEV_RETIRED_DBE, nvml.FI_DEV_RETIRED_PENDING_DBE, doubleBit, singleBit)
	t.mirror(nvml.FI_DEV_RETIRED_PENDING, asUint32, Reading{Call: "GetRetiredPagesPendingStatus"}, func(d *Device) (uint64, nvml.Return) {
		return widen(d.GetRetiredPagesPendingStatus())
	})
	for i, part := range []string{"correctable", "uncorrectable", "pending", "failure"} {
		rows := Reading{Call: "GetRemappedRows", Part: part}
		t.mirror(uint32(nvml.FI_DEV_REMAPPED_COR+i), asUint32, rows, func(d *Device) (uint64, nvml.Return) {
			correctable, uncorrectable, pending, failed, ret := d.GetRemappedRows()
			return widen([...]int{correctable, uncorrectable, flag[int](pending), flag[int](failed)}[i], ret)
		})
	}

	t.mirror(nvml.FI_DEV_PCIE_REPLAY_COUNTER, asUint32, Reading{Call: "GetPcieReplayCounter"}, func(d *Device) (uint64, nvml.Return) {
		return widen(d.GetPcieReplayCounter())
	})
	t.add(nvml.FI_DEV_PCIE_REPLAY_ROLLOVER_COUNTER, asUint32, keyed(unaffected), func(_ *Device, s *state, _ uint32) (uint64, nvml.Return) {
		return 0, supported(s.PCIe != nil, nvml.SUCCESS)
	})
	for id, counter := range map[uint32]nvml.PcieUtilCounter{
		nvml.FI_DEV_PCIE_COUNT_TX_BYTES: nvml.PCIE_UTIL_TX_BYTES, nvml.FI_DEV_PCIE_COUNT_RX_BYTES: nvml.PCIE_UTIL_RX_BYTES,
	} {
		t.mirror(id, asUint64, Reading{Call: "GetPcieThroughput", Args: [3]int{int(counter)}}, func(d *Device) (uint64, nvml.Return) {
			kilobytes, ret := d.GetPcieThroughput(counter)
			return accrue(float64(kilobytes)*1024, d.node.uptime()), ret
		})
	}
}

// addECCCounts defines one period's counts. Their ids come in pairs, corrected
// first, and the pairs by location follow the order of MemoryLocation.
func (t fieldTable) addECCCounts(period nvml.EccCounterType, firstTotal, firstLocated uint32) {
	for _, kind := range []nvml.MemoryErrorType{nvml.MEMORY_ERROR_TYPE_CORRECTED, nvml.MEMORY_ERROR_TYPE_UNCORRECTED} {
		total := Reading{Call: "GetTotalEccErrors", Args: [3]int{int(kind), int(period)}}
		t.mirror(firstTotal+uint32(kind), asUint64, total, func(d *Device) (uint64, nvml.Return) {
			return d.GetTotalEccErrors(kind, period)
		})
		for location := range nvml.MEMORY_LOCATION_TEXTURE_MEMORY + 1 {
			t.addECCCounter(firstLocated+2*uint32(location)+uint32(kind), kind, period, location)
		}
	}
}

func (t fieldTable) addECCCounter(id uint32, kind nvml.MemoryErrorType, period nvml.EccCounterType, location nvml.MemoryLocation) {
	counter := Reading{Call: "GetMemoryErrorCounter", Args: [3]int{int(kind), int(period), int(location)}}
	t.mirror(id, asUint64, counter, func(d *Device) (uint64, nvml.Return) { return d.GetMemoryErrorCounter(kind, period, location) })
}

// addRetirement defines the count of pages retired for a cause, and whether one
// waits to be. A profile does not say why a page waits, so it counts for a cause
// unless only the other cause has retired any.
func (t fieldTable) addRetirement(countID, pendingID uint32, cause, other nvml.PageRetirementCause) {
	t.mirror(countID, asUint32, Reading{Call: "GetRetiredPages", Args: [3]int{int(cause)}}, func(d *Device) (uint64, nvml.Return) {
		s, ret := d.enter(getRetiredPages)
		return widen(s.retired(cause).Count, ret)
	})
	t.mirror(pendingID, asUint32, Reading{Call: "GetRetiredPagesPendingStatus"}, func(d *Device) (uint64, nvml.Return) {
		s, ret := d.enter(getRetirementPending)
		return bit(s.retirementPending() && (s.retired(cause).Count > 0 || s.retired(other).Count == 0)), ret
	})
}

func (t fieldTable) addPower() {
	watts := func(id uint32, call, part string, read func(*Device) (uint32, nvml.Return)) {
		t.mirror(id, asUint32, Reading{Call: call, Part: part}, func(d *Device) (uint64, nvml.Return) { return widen(read(d)) })
	}
	watts(nvml.FI_DEV_POWER_AVERAGE, "GetPowerUsage", "", (*Device).GetPowerUsage)
	watts(nvml.FI_DEV_POWER_INSTANT, "GetPowerUsage", "", (*Device).GetPowerUsage)
	watts(nvml.FI_DEV_POWER_DEFAULT_LIMIT, "GetPowerManagementDefaultLimit", "", (*Device).GetPowerManagementDefaultLimit)
	watts(nvml.FI_DEV_POWER_CURRENT_LIMIT, "GetEnforcedPowerLimit", "", (*Device).GetEnforcedPowerLimit)
	watts(nvml.FI_DEV_POWER_REQUESTED_LIMIT, "GetPowerManagementLimit", "", (*Device).GetPowerManagementLimit)
	for i, part := range []string{"min_", "max_"} {
		watts(uint32(nvml.FI_DEV_POWER_MIN_LIMIT+i), "GetPowerManagementLimitConstraints", part, func(d *Device) (uint32, nvml.Return) {
			low, high, ret := d.GetPowerManagementLimitConstraints()
			return [...]uint32{low, high}[i], ret
		})
	}
	for _, id := range []uint32{nvml.FI_DEV_TOTAL_ENERGY_CONSUMPTION, nvml.FI_DEV_ENERGY} {
		t.mirror(id, asUint64, Reading{Call: "GetTotalEnergyConsumption"}, (*Device).GetTotalEnergyConsumption)
	}

	throttled := func(id uint32, cause throttleCause, key string) {
		c := keyed(guarded, "clocks_throttle_reasons.counters."+key)
		t.add(id, asUint64, c, func(d *Device, s *state, _ uint32) (uint64, nvml.Return) {
			return s.throttleNanos(cause, d.node.Now()), nvml.SUCCESS
		})
	}
	throttled(nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP, throttlePowerCap, "sw_power_cap_us")
	throttled(nvml.FI_DEV_CLOCKS_EVENT_REASON_SYNC_BOOST, throttleSyncBoost, "sync_boost_us")
	throttled(nvml.FI_DEV_PERF_POLICY_THERMAL, throttleSWThermal, "sw_thermal_slowdown_us")
	throttled(nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN, throttleSWThermal, "sw_thermal_slowdown_us")
	throttled(nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN, throttleHWThermal, "hw_thermal_slowdown_us")
	throttled(nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN, throttlePowerBrake, "hw_power_brake_slowdown_us")
	for _, id := range []uint32{
		nvml.FI_DEV_PERF_POLICY_BOARD_LIMIT, nvml.FI_DEV_PERF_POLICY_LOW_UTILIZATION,
		nvml.FI_DEV_PERF_POLICY_RELIABILITY, nvml.FI_DEV_PERF_POLICY_TOTAL_BASE_CLOCKS,
	} {
		t.add(id, asUint64, keyed(guarded), func(*Device, *state, uint32) (uint64, nvml.Return) { return 0, nvml.SUCCESS })
	}
}

func (t fieldTable) addThermal() {
	memory := keyed(unaffected, "thermal.temperature_memory_c")
	t.add(nvml.FI_DEV_MEMORY_TEMP, asUint32, memory, func(_ *Device, s *state, _ uint32) (uint64, nvml.Return) {
		return widen(given(max(block(s.Thermal).TemperatureMemoryC, 0), nvml.SUCCESS))
	})
	// A T.Limit threshold is the margin that is left when the GPU reaches it.
	margin := func(id uint32, key string, threshold func(profile.Thermal) int) {
		c := keyed(unaffected, "thermal."+key).from(nvml.DEVICE_ARCH_ADA)
		t.add(id, asInt32, c, func(_ *Device, s *state, _ uint32) (uint64, nvml.Return) {
			celsius := threshold(block(s.Thermal))
			return uint64(uint32(bounded(s.thermalLimit()) - bounded(celsius))), supported(celsius != 0, nvml.SUCCESS)
		})
	}
	margin(nvml.FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT, "shutdown_threshold_c", func(t profile.Thermal) int { return t.ShutdownThresholdC })
	margin(nvml.FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT, "slowdown_threshold_c", func(t profile.Thermal) int { return t.SlowdownThresholdC })
	margin(nvml.FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT, "max_operating_c", func(t profile.Thermal) int { return t.MaxOperatingC })
}
