package smi

import (
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Memory. nvidia-smi works out "free" in a different way in almost every place.
var (
	memoryReserved = memoryCall.part("reserved", func(m nvml.Memory_v2) string { return mibUp(m.Reserved) }).in(unitMiB).then(
		func(t *target, v value) value {
			return either(t.fallsBack(memoryFunction), v.failing(nvml.ERROR_NOT_SUPPORTED), v)
		})
	memoryFree = memoryPart("free", func(m nvml.Memory_v2) uint64 { return m.Free })

	bar1Free   = bar1Call.part("free", func(m nvml.BAR1Memory) string { return mibDown(m.Bar1Free) }).in(unitMiB)
	bar1Unused = bar1Call.part("used", func(m nvml.BAR1Memory) string {
		return decimal(m.Bar1Total/mebibyte - m.Bar1Used/mebibyte)
	}).in(unitMiB)

	protectedCall   = ask("GetConfComputeProtectedMemoryUsage", (*engine.Device).GetConfComputeProtectedMemoryUsage)
	protectedTotal  = protectedCall.reading(func(m nvml.Memory) string { return mibUp(m.Total) }).in(unitMiB)
	protectedUsed   = protectedCall.reading(func(m nvml.Memory) string { return mibUp(m.Used) }).in(unitMiB)
	protectedFree   = protectedCall.reading(func(m nvml.Memory) string { return mibUp(m.Free) }).in(unitMiB)
	protectedUnused = protectedCall.reading(func(m nvml.Memory) string {
		return decimal((m.Total+mebibyte-1)/mebibyte - (m.Used+mebibyte-1)/mebibyte)
	}).in(unitMiB)

	encryptionCurrent, encryptionPending = modes(askPair("GetDramEncryptionMode", (*engine.Device).GetDramEncryptionMode),
		func(info nvml.DramEncryptionInfo) string { return enabled(info.EncryptionState) })
)

// Short names for the arguments of the ECC calls.
const (
	corrected   = nvml.MEMORY_ERROR_TYPE_CORRECTED
	uncorrected = nvml.MEMORY_ERROR_TYPE_UNCORRECTED
	volatile    = nvml.VOLATILE_ECC
	aggregate   = nvml.AGGREGATE_ECC
)

type sramStatus = nvml.EccSramErrorStatus

// Errors and their repair.
var (
	eccCurrent, eccPending = modes(eccModeCall, enabled)

	sramCall      = ask("GetSramEccErrorStatus", (*engine.Device).GetSramEccErrorStatus)
	sramCorrected = [...]reading{
		volatile:  sramCount("correctable", func(s sramStatus) uint64 { return s.VolatileCor }),
		aggregate: sramCount("correctable", func(s sramStatus) uint64 { return s.AggregateCor }),
	}
	sramParity = [...]reading{
		volatile:  sramCount("parity", func(s sramStatus) uint64 { return s.VolatileUncParity }),
		aggregate: sramCount("parity", func(s sramStatus) uint64 { return s.AggregateUncParity }),
	}
	sramSECDED = [...]reading{
		volatile:  sramCount("secded", func(s sramStatus) uint64 { return s.VolatileUncSecDed }),
		aggregate: sramCount("secded", func(s sramStatus) uint64 { return s.AggregateUncSecDed }),
	}
	sramExceeded = sramCall.part("threshold", func(s sramStatus) string { return yesNo(s.BThresholdExceeded) })
	sramL2       = sramCount("l2", func(s sramStatus) uint64 { return s.AggregateUncBucketL2 })
	sramSM       = sramCount("sm", func(s sramStatus) uint64 { return s.AggregateUncBucketSm })
	sramMCU      = sramCount("microcontroller", func(s sramStatus) uint64 { return s.AggregateUncBucketMcu })
	sramPCIe     = sramCount("pcie", func(s sramStatus) uint64 { return s.AggregateUncBucketPcie })
	sramOther    = sramCount("other", func(s sramStatus) uint64 { return s.AggregateUncBucketOther })

	repairCall    = ask("GetRepairStatus", (*engine.Device).GetRepairStatus)
	channelRepair = repairCall.reading(func(r nvml.RepairStatus) string { return yesNo(r.BChannelRepairPending) })
	tpcRepair     = repairCall.reading(func(r nvml.RepairStatus) string { return yesNo(r.BTpcRepairPending) }).withoutSpan()

	retiredSingle  = retiredCount(nvml.PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS)
	retiredDouble  = retiredCount(nvml.PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR)
	retiredPending = ask("GetRetiredPagesPendingStatus", (*engine.Device).GetRetiredPagesPendingStatus).reading(yesNo)

	remappedCall = ask("GetRemappedRows", func(d *engine.Device) (rows remappedRows, ret nvml.Return) {
		rows.corrected, rows.uncorrected, rows.pending, rows.failed, ret = d.GetRemappedRows()
		return rows, ret
	})
	remappedCorrected   = remappedCall.part("correctable", func(r remappedRows) string { return unsigned(r.corrected) })
	remappedUncorrected = remappedCall.part("uncorrectable", func(r remappedRows) string { return unsigned(r.uncorrected) })
	inactiveRows        = unavailable("inactive remapped rows")
	remappingPending    = remappedCall.part("pending", func(r remappedRows) string { return either(r.pending, "Yes", "No") })
	remappingFailed     = remappedCall.part("failure", func(r remappedRows) string { return either(r.failed, "Yes", "No") })

	histogramCall = ask("GetRowRemapperHistogram", (*engine.Device).GetRowRemapperHistogram)
	banksMax      = banks("max", func(h histogram) uint32 { return h.Max })
	banksHigh     = banks("high", func(h histogram) uint32 { return h.High })
	banksPartial  = banks("partial", func(h histogram) uint32 { return h.Partial })
	banksLow      = banks("low", func(h histogram) uint32 { return h.Low })
	banksNone     = banks("none", func(h histogram) uint32 { return h.None })
)

type remappedRows struct {
	corrected, uncorrected int
	pending, failed        bool
}

type histogram = nvml.RowRemapperHistogramValues

func sramCount(part string, count func(sramStatus) uint64) reading {
	return sramCall.part(part, func(s sramStatus) string { return decimal(count(s)) })
}

func banks(part string, count func(histogram) uint32) reading {
	return histogramCall.part(part, func(h histogram) string { return decimal(count(h)) }).in(" bank(s)")
}

func retiredCount(cause nvml.PageRetirementCause) reading {
	return askWith("GetRetiredPages", (*engine.Device).GetRetiredPages, cause).reading(func(pages []uint64) string {
		return decimal(len(pages))
	})
}

// withECC makes a count N/A while ECC is off, as the reports do and CSV does not.
func withECC(count reading) reading { return count.needs(eccCurrent.unless("Disabled").orNA()) }

type retiredPage struct {
	address uint64
	at      time.Time
}

func retiredPagesCall(cause nvml.PageRetirementCause) *source[[]retiredPage] {
	return ask("GetRetiredPages_v2", func(d *engine.Device) (pages []retiredPage, ret nvml.Return) {
		addresses, times, ret := d.GetRetiredPages_v2(cause)
		for i, address := range addresses {
			pages = append(pages, retiredPage{address, time.Unix(int64(times[i]), 0)})
		}
		return pages, ret
	}, int(cause))
}
