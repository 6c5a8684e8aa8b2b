package engine_test

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const rigECC = `architecture: blackwell, ecc: {mode_current: enabled, mode_pending: enabled, default_mode: enabled,
errors: {volatile: {single_bit: {l1_cache: 1, l2_cache: 2, device_memory: 3, register_file: 4, texture_memory: 5, total: 15}, double_bit: {total: 6}},
  aggregate: {double_bit: {device_memory: 7, total: 8}}},
sram: {volatile: {correctable: 9}, aggregate: {uncorrectable_parity: 10, uncorrectable_secded: 11}, uncorrectable_sources: {sm: 20, other: 1}, threshold_exceeded: true}}`

func TestECCCountersHonourEveryArgument(t *testing.T) {
	const corrected, uncorrected = nvml.MEMORY_ERROR_TYPE_CORRECTED, nvml.MEMORY_ERROR_TYPE_UNCORRECTED
	r := newRig(t, rigECC)
	for location, want := range []int{1, 2, 3, 4, 5, 0, 0, 9} {
		r.ok(want)(r.GetMemoryErrorCounter(corrected, nvml.VOLATILE_ECC, nvml.MemoryLocation(location)))
	}
	r.ok(21)(r.GetMemoryErrorCounter(uncorrected, nvml.AGGREGATE_ECC, nvml.MEMORY_LOCATION_SRAM))
	r.ok(15)(r.GetTotalEccErrors(corrected, nvml.VOLATILE_ECC))
	r.ok(6)(r.GetTotalEccErrors(uncorrected, nvml.VOLATILE_ECC))
	r.ok(0)(r.GetTotalEccErrors(corrected, nvml.AGGREGATE_ECC))
	r.ok(nvml.EccErrorCounts{L1Cache: 1, L2Cache: 2, DeviceMemory: 3, RegisterFile: 4})(r.GetDetailedEccErrors(corrected, nvml.VOLATILE_ECC))
	r.invalid(r.GetTotalEccErrors(2, 0))
	r.invalid(r.GetDetailedEccErrors(0, 2))
	r.invalid(r.GetMemoryErrorCounter(0, 0, nvml.MEMORY_LOCATION_COUNT))
	r.ok(nvml.EccSramErrorStatus{
		VolatileCor: 9, AggregateUncParity: 10, AggregateUncSecDed: 11, AggregateUncBucketSm: 20, AggregateUncBucketOther: 1, BThresholdExceeded: 1,
	})(r.GetSramEccErrorStatus())
	r.unsupported(newRig(t, "").GetSramEccErrorStatus())
}

func TestClearingECCCountersKeepsTheOtherPeriod(t *testing.T) {
	r := newRig(t, rigECC)
	r.invalid(r.ClearEccErrorCounts(2))
	r.ok()(r.ClearEccErrorCounts(nvml.AGGREGATE_ECC))
	r.ok(0)(r.GetTotalEccErrors(1, nvml.AGGREGATE_ECC))
	r.ok(6)(r.GetTotalEccErrors(1, nvml.VOLATILE_ECC))
	r.ok(nvml.EccSramErrorStatus{VolatileCor: 9})(r.GetSramEccErrorStatus())
	r.ok()(r.ClearEccErrorCounts(nvml.VOLATILE_ECC))
	r.ok(0)(r.GetTotalEccErrors(1, nvml.VOLATILE_ECC))
	r.ok(nvml.EccSramErrorStatus{})(r.GetSramEccErrorStatus())
	r.unsupported(newRig(t, "").ClearEccErrorCounts(nvml.VOLATILE_ECC))
}

func TestECCAndEncryptionSettersChangeOnlyThePendingMode(t *testing.T) {
	r := newRig(t, rigECC)
	r.ok()(r.SetEccMode(nvml.FEATURE_DISABLED))
	r.ok(nvml.FEATURE_ENABLED, nvml.FEATURE_DISABLED)(r.GetEccMode())
	r.ok(nvml.FEATURE_ENABLED)(r.GetDefaultEccMode())
	r.invalid(r.SetEccMode(2))
	r.unsupported(newRig(t, "").SetEccMode(nvml.FEATURE_ENABLED))
	r.ok()(r.SetDramEncryptionMode(&nvml.DramEncryptionInfo{EncryptionState: 1}))
	r.ok(nvml.DramEncryptionInfo{}, nvml.DramEncryptionInfo{EncryptionState: 1})(r.GetDramEncryptionMode())
	r.invalid(r.SetDramEncryptionMode(&nvml.DramEncryptionInfo{EncryptionState: 2}))
	r.invalid(r.SetDramEncryptionMode(nil))
}

func TestUniqueSRAMErrorsTakeTwoCalls(t *testing.T) {
	r := newRig(t, rigECC)
	var counts nvml.EccSramUniqueUncorrectedErrorCounts
	r.ok()(r.GetSramUniqueUncorrectedEccErrorCounts(&counts))
	r.equal(counts.EntryCount, 2)
	entries := make([]nvml.EccSramUniqueUncorrectedErrorEntry_v1, 2)
	counts.Entries, counts.EntryCount = &entries[0], 1
	r.is(nvml.ERROR_INSUFFICIENT_SIZE)(r.GetSramUniqueUncorrectedEccErrorCounts(&counts))
	r.ok()(r.GetSramUniqueUncorrectedEccErrorCounts(&counts))
	r.equal(entries, []nvml.EccSramUniqueUncorrectedErrorEntry_v1{{Unit: 1, Count: 20}, {Unit: 4, Count: 1}})
	r.invalid(r.GetSramUniqueUncorrectedEccErrorCounts(nil))
}

func TestRetiredPagesAndRemappedRows(t *testing.T) {
	r := newRig(t, `retired_pages: {single_bit_retirement: {count: 2, addresses: ["0x1F4a0"]}, pending_blacklist: true},
remapped_rows: {correctable: 1, uncorrectable: 2, pending: true, availability_histogram: {max: 5, high: 4, partial: 3, low: 2, none: 1}}`)
	r.ok([]uint64{0x1f4a0, 0x100001000}, []int64{rigStart.Unix(), rigStart.Unix()})(r.GetRetiredPages_v2(0))
	r.ok([]uint64{})(r.GetRetiredPages(nvml.PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR))
	r.invalid(r.GetRetiredPages(nvml.PAGE_RETIREMENT_CAUSE_COUNT))
	r.ok(nvml.FEATURE_ENABLED)(r.GetRetiredPagesPendingStatus())
	r.ok(1, 2, true, false)(r.GetRemappedRows())
	r.ok(nvml.RemappedRowsInfo_v2{CorrActiveRemaps: 1, UncActiveRemaps: 2, BPending: 1})(r.GetRemappedRows_v2())
	r.ok(nvml.RowRemapperHistogramValues{Max: 5, High: 4, Partial: 3, Low: 2, None: 1})(r.GetRowRemapperHistogram())
	r.ok(nvml.RepairStatus{BChannelRepairPending: 1})(r.GetRepairStatus())
	r.ok(nvml.UnrepairableMemoryStatus_v1{})(r.GetUnrepairableMemoryFlag_v1())
	r.unsupported(newRig(t, "").GetRowRemapperHistogram())
}
