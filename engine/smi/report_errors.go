package smi

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func memoryErrorReport() []item {
	return []item{
		currentAndPending("DRAM Encryption Mode", "dram_encryption_mode", "dram_encryption", encryptionCurrent, encryptionPending).since(r580),
		currentAndPending("ECC Mode", "ecc_mode", "ecc", eccCurrent, eccPending).under("ECC"),
		varying(eccErrorItems).under("ECC"),
		group("Retired Pages", "retired_pages",
			row("Single Bit ECC", "", retiredSingle),
			row("Double Bit ECC", "", retiredDouble),
			retiredPages("multiple_single_bit_retirement", retiredSingle, nvml.PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS),
			retiredPages("double_bit_retirement", retiredDouble, nvml.PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR),
			row("Pending Page Blacklist", "pending_blacklist", retiredPending),
			row("", "pending_retirement", retiredPending),
		).under("PAGE_RETIREMENT"),
		group("Remapped Rows", "remapped_rows",
			row("Correctable Error", "remapped_row_corr", remappedCorrected),
			row("Inactive Correctable Error", "", inactiveRows).since(r595),
			row("", "remapped_row_corr_inactive", inactiveRows).since(r580Update).except(r590),
			row("Uncorrectable Error", "remapped_row_unc", remappedUncorrected),
			row("Inactive Uncorrectable Error", "", inactiveRows).since(r595),
			row("", "remapped_row_unc_inactive", inactiveRows).since(r580Update).except(r590),
			row("Pending", "remapped_row_pending", remappingPending),
			row("Remapping Failure Occurred", "remapped_row_failure", remappingFailed),
			group("Bank Remap Availability Histogram", "row_remapper_histogram",
				row("Max", "row_remapper_histogram_max", banksMax),
				row("High", "row_remapper_histogram_high", banksHigh),
				row("Partial", "row_remapper_histogram_partial", banksPartial),
				row("Low", "row_remapper_histogram_low", banksLow),
				row("None", "row_remapper_histogram_none", banksNone),
			).guardedBy(banksMax),
		).guardedBy(remappedCorrected).under("ROW_REMAPPER"),
	}
}

// eccErrorItems has three shapes: by place up to Volta, by SRAM and DRAM on
// Turing, and with the SRAM errors broken down from Ampere on.
func eccErrorItems(t *target) []item {
	var items []item
	switch generation, ret := t.eccGeneration(); {
	case ret != nvml.SUCCESS:
		return nil
	case generation < nvml.DEVICE_ARCH_TURING:
		items = eccByPlace
	case generation == nvml.DEVICE_ARCH_TURING:
		items = eccByMemory
	default:
		items = eccInDetail
	}
	return []item{group("ECC Errors", "ecc_errors", items...)}
}

// eccGeneration returns the architecture, or for a driver that cannot name it
// one with the same shape of counts.
func (t *target) eccGeneration() (nvml.DeviceArchitecture, nvml.Return) {
	if !t.fallsBack("nvmlDeviceGetArchitecture") {
		return architectureCall.get(t)
	}
	major, minor, ret := t.device.GetCudaComputeCapability()
	return either[nvml.DeviceArchitecture](10*major+minor >= 75, nvml.DEVICE_ARCH_TURING, nvml.DEVICE_ARCH_VOLTA), ret
}

var (
	eccByPlace = bothPeriods(func(period nvml.EccCounterType) []item {
		return []item{byPlace("Single Bit", "single_bit", corrected, period), byPlace("Double Bit", "double_bit", uncorrected, period)}
	})
	eccByMemory = bothPeriods(func(period nvml.EccCounterType) []item {
		return slices.Concat(
			countRows("SRAM", "sram", period, nvml.MEMORY_LOCATION_SRAM),
			countRows("DRAM", "dram", period, nvml.MEMORY_LOCATION_DRAM))
	})
	eccInDetail = append(bothPeriods(detailRows),
		group("Aggregate Uncorrectable SRAM Sources", "aggregate_uncorrectable_sram_sources",
			row("SRAM L2", "sram_l2", withECC(sramL2)),
			row("SRAM SM", "sram_sm", withECC(sramSM)),
			row("SRAM Microcontroller", "sram_microcontroller", withECC(sramMCU)),
			row("SRAM PCIE", "sram_pcie", withECC(sramPCIe)),
			row("SRAM Other", "sram_other", withECC(sramOther))),
		row("Channel Repair Pending", "channel_repair_pending", channelRepair).since(r580),
		row("TPC Repair Pending", "tpc_repair_pending", tpcRepair).since(r580),
		row("Unrepairable Memory", "", unrepairable).since(r580),
		row("", "unrepairable_memory", unrepairable).since(r580Update))

	unrepairable = ask("GetUnrepairableMemoryFlag_v1", (*engine.Device).GetUnrepairableMemoryFlag_v1).reading(
		func(s nvml.UnrepairableMemoryStatus_v1) string { return yesNo(s.BUnrepairableMemory) })
)

func bothPeriods(rows func(nvml.EccCounterType) []item) []item {
	return []item{group("Volatile", "volatile", rows(volatile)...), group("Aggregate", "aggregate", rows(aggregate)...)}
}

func countRows(label, tag string, period nvml.EccCounterType, place nvml.MemoryLocation) []item {
	return []item{
		row(label+" Correctable", tag+"_correctable", withECC(eccCounter(corrected, period, place).reading(decimal))),
		row(label+" Uncorrectable", tag+"_uncorrectable", withECC(eccCounter(uncorrected, period, place).reading(decimal))),
	}
}

func detailRows(period nvml.EccCounterType) []item {
	// nvidia-smi makes this call and drops the answer. It still counts toward a failure.
	dropped := eccCounter(corrected, period, nvml.MEMORY_LOCATION_SRAM)
	rows := slices.Concat([]item{
		row("SRAM Correctable", "sram_correctable", withECC(sramCorrected[period].then(func(t *target, v value) value {
			dropped.get(t)
			return v
		}))),
		row("SRAM Uncorrectable Parity", "sram_uncorrectable_parity", withECC(sramParity[period])),
		row("SRAM Uncorrectable SEC-DED", "sram_uncorrectable_secded", withECC(sramSECDED[period])),
	}, countRows("DRAM", "dram", period, nvml.MEMORY_LOCATION_DRAM))
	if period == aggregate {
		rows = append(rows, row("SRAM Threshold Exceeded", "sram_threshold_exceeded", withECC(sramExceeded)))
	}
	return rows
}

// eccPlaces are where a GPU up to Volta counts errors, in the report's order.
var eccPlaces = []struct {
	label, tag string
	place      nvml.MemoryLocation
}{
	{"Device Memory", "device_memory", nvml.MEMORY_LOCATION_DEVICE_MEMORY},
	{"Register File", "register_file", nvml.MEMORY_LOCATION_REGISTER_FILE},
	{"L1 Cache", "l1_cache", nvml.MEMORY_LOCATION_L1_CACHE},
	{"L2 Cache", "l2_cache", nvml.MEMORY_LOCATION_L2_CACHE},
	{"Texture Memory", "texture_memory", nvml.MEMORY_LOCATION_TEXTURE_MEMORY},
	{"Texture Shared", "texture_shm", nvml.MEMORY_LOCATION_TEXTURE_SHM},
	{"CBU", "cbu", nvml.MEMORY_LOCATION_CBU},
}

func byPlace(label, tag string, kind nvml.MemoryErrorType, period nvml.EccCounterType) item {
	var rows []item
	var counters []*source[uint64]
	for _, p := range eccPlaces {
		counter := eccCounter(kind, period, p.place)
		counters = append(counters, counter)
		rows = append(rows, row(p.label, p.tag, withECC(counter.reading(decimal))))
	}
	total := reading{take: func(t *target) value {
		var sum uint64
		for _, counter := range counters {
			if count, ret := counter.get(t); ret == nvml.SUCCESS {
				sum += count
			}
		}
		about := engine.Reading{GPU: t.device.PhysicalIndex(), Call: "GetTotalEccErrors", Args: [3]int{int(kind), int(period)}}
		return value{text: decimal(sum), about: about}
	}}
	return group(padRight(label, 22), tag, append(rows, row("Total", "total", withECC(total)))...)
}

// retiredPages lists the pages that one cause has retired. Only the XML has them.
func retiredPages(tag string, count reading, cause nvml.PageRetirementCause) item {
	call := retiredPagesCall(cause)
	return group("", tag, row("", "retired_count", count), varying(func(t *target) []item {
		pages, v := call.take(t)
		list := group("", "retired_pagelist").guardedBy(fixed(v).needs(count))
		for _, page := range pages {
			list.items = append(list.items, record("retired_page",
				row("", "retired_page_address", fixed(v.with(hex64(page.address), ""))),
				row("", "retired_page_timestamp", fixed(v.with(t.local(page.at).Format(dateFormat), "")))))
		}
		return []item{list}
	}))
}
