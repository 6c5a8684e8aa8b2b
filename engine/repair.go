package engine

import (
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const retirementKey = "retired_pages.{single|double}_bit_retirement"

var remappedKeys = []string{
	"remapped_rows.correctable", "remapped_rows.uncorrectable", "remapped_rows.pending", "remapped_rows.failure_occurred",
}

// remappedKey explains the rows: by an injected failure where that adds to them, or else by keys.
func remappedKey(keys ...string) func(*Node, *state, Reading) []string {
	return func(_ *Node, s *state, r Reading) []string {
		if s.fault.eccErrors() > 0 && r.Part != "correctable" && r.Part != "pending" {
			return []string{"failure.mode"}
		}
		return keys
	}
}

var (
	getRetiredPages      = calls.add("GetRetiredPages", unaffected, retirementKey)
	getRetiredPagesV2    = calls.add("GetRetiredPages_v2", unaffected, retirementKey)
	getRetirementPending = calls.add("GetRetiredPagesPendingStatus", unaffected,
		"retired_pages.pending_blacklist", "retired_pages.pending_retirement")
	getRemappedRows     = calls.add("GetRemappedRows", counted).unless(migPartitioned).keysBy(remappedKey(remappedKeys...))
	getRemappedRowsV2   = calls.add("GetRemappedRows_v2", counted).unless(migPartitioned).keysBy(remappedKey(remappedKeys...))
	getRemapHistogram   = calls.add("GetRowRemapperHistogram", counted, "remapped_rows.availability_histogram")
	getRepairStatus     = calls.add("GetRepairStatus", unaffected, "remapped_rows.pending").from(nvml.DEVICE_ARCH_AMPERE)
	getUnrepairableFlag = calls.add("GetUnrepairableMemoryFlag_v1", unaffected).from(nvml.DEVICE_ARCH_AMPERE).
				keysBy(remappedKey("remapped_rows.failure_occurred"))
)

// retired returns the pages retired for a cause, with a count that covers their addresses.
func (s *state) retired(cause nvml.PageRetirementCause) profile.Retirement {
	all := block(s.RetiredPages)
	retired := block([...]*profile.Retirement{all.SingleBitRetirement, all.DoubleBitRetirement}[cause])
	retired.Count = max(retired.Count, len(retired.Addresses))
	return retired
}

func (d *Device) retiredPages(c *call, cause nvml.PageRetirementCause) ([]uint64, nvml.Return) {
	s, ret := d.enter(c)
	if ret = valid(within(cause, nvml.PAGE_RETIREMENT_CAUSE_COUNT), ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	retired := s.retired(cause)
	pages := make([]uint64, retired.Count)
	for i := range pages {
		pages[i] = uint64(cause+1)<<32 | uint64(i)<<12
		if i < len(retired.Addresses) {
			digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(retired.Addresses[i])), "0x")
			if address, err := strconv.ParseUint(digits, 16, 64); err == nil {
				pages[i] = address
			}
		}
	}
	return pages, ret
}

// GetRetiredPages returns the addresses of the pages retired for one cause.
// Pages that are counted but have no readable address get a made-up one.
func (d *Device) GetRetiredPages(cause nvml.PageRetirementCause) ([]uint64, nvml.Return) {
	return d.retiredPages(getRetiredPages, cause)
}

// GetRetiredPages_v2 is GetRetiredPages with each page's time, which is the epoch.
func (d *Device) GetRetiredPages_v2(cause nvml.PageRetirementCause) (addresses, unixSeconds []uint64, ret nvml.Return) {
	addresses, ret = d.retiredPages(getRetiredPagesV2, cause)
	for range addresses {
		unixSeconds = append(unixSeconds, uint64(max(d.node.options.Epoch.Unix(), 0)))
	}
	return addresses, unixSeconds, ret
}

// GetRetiredPagesPendingStatus returns whether a page waits to be retired.
func (d *Device) GetRetiredPagesPendingStatus() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getRetirementPending)
	return flag[nvml.EnableState](s.retirementPending()), ret
}

func (s *state) retirementPending() bool {
	pages := block(s.RetiredPages)
	return pages.PendingRetirement || pages.PendingBlacklist
}

// remapped returns the remapped rows, with the failed one that an injected ECC
// failure adds.
func (s *state) remapped() profile.RemappedRows {
	rows := block(s.RemappedRows)
	rows.Correctable, rows.Uncorrectable = int(max(bounded(rows.Correctable), 0)), int(max(bounded(rows.Uncorrectable), 0))
	if s.fault.eccErrors() > 0 {
		rows.Uncorrectable++
		rows.FailureOccurred = true
	}
	return rows
}

// GetRemappedRows returns the rows replaced after errors of each kind, whether
// a replacement waits for a reset, and whether one has failed. It is not
// supported on a GPU that has MIG instances.
func (d *Device) GetRemappedRows() (correctable, uncorrectable int, pending, failed bool, ret nvml.Return) {
	s, ret := d.enter(getRemappedRows)
	rows := s.remapped()
	return rows.Correctable, rows.Uncorrectable, rows.Pending, rows.FailureOccurred, ret
}

// GetRemappedRows_v2 is GetRemappedRows with every replacement active.
func (d *Device) GetRemappedRows_v2() (nvml.RemappedRowsInfo_v2, nvml.Return) {
	s, ret := d.enter(getRemappedRowsV2)
	rows := s.remapped()
	return nvml.RemappedRowsInfo_v2{
		CorrActiveRemaps: uint32(rows.Correctable), UncActiveRemaps: uint32(rows.Uncorrectable),
		BPending: flag[uint32](rows.Pending), BFailureOccurred: flag[uint32](rows.FailureOccurred),
	}, ret
}

// GetRowRemapperHistogram counts the memory banks by their spare rows.
func (d *Device) GetRowRemapperHistogram() (nvml.RowRemapperHistogramValues, nvml.Return) {
	s, ret := d.enter(getRemapHistogram)
	histogram := block(s.RemappedRows).AvailabilityHistogram
	return nvml.RowRemapperHistogramValues(block(histogram)), supported(histogram != nil, ret)
}

// GetRepairStatus reports a pending row replacement as a pending channel repair.
func (d *Device) GetRepairStatus() (nvml.RepairStatus, nvml.Return) {
	s, ret := d.enter(getRepairStatus)
	return nvml.RepairStatus{BChannelRepairPending: flag[uint32](s.remapped().Pending)}, ret
}

// GetUnrepairableMemoryFlag_v1 reports a failed row replacement.
func (d *Device) GetUnrepairableMemoryFlag_v1() (nvml.UnrepairableMemoryStatus_v1, nvml.Return) {
	s, ret := d.enter(getUnrepairableFlag)
	return nvml.UnrepairableMemoryStatus_v1{BUnrepairableMemory: flag[uint32](s.remapped().FailureOccurred)}, ret
}
