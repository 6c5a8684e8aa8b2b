package engine

import (
	"cmp"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const defaultAccountingBuffer = 4000

var (
	getAccountingMode       = calls.add("GetAccountingMode", unaffected, "accounting.mode")
	setAccountingMode       = calls.add("SetAccountingMode", guarded, "accounting.mode")
	getAccountingBufferSize = calls.add("GetAccountingBufferSize", unaffected, "accounting.buffer_size")
	getAccountingPids       = calls.add("GetAccountingPids", guarded).keysBy(accountingKey)
	getAccountingStats      = calls.add("GetAccountingStats", guarded).keysBy(accountingKey)
	getAccountingStatsV2    = calls.add("GetAccountingStats_v2", guarded).keysBy(accountingKey)
	clearAccountingPids     = calls.add("ClearAccountingPids", guarded, "accounting.terminated")
)

func accountingKey(_ *Node, s *state, r Reading) []string {
	switch _, ret := s.processName(r.Args[0]); {
	case block(s.Accounting).Mode != profile.Enabled:
		return []string{"accounting.mode"}
	case ret == nvml.SUCCESS:
		return []string{"processes"}
	}
	return []string{"accounting.terminated", "processes"}
}

// accounts reports whether the GPU keeps records, which it never does under MIG.
func (s *state) accounts() bool {
	return block(s.Accounting).Mode == profile.Enabled && !s.migEnabled()
}

func (s *state) accountingBuffer() int {
	return cmp.Or(max(block(s.Accounting).BufferSize, 0), defaultAccountingBuffer)
}

// records returns the processes that fit the buffer. Running ones are the newest.
func (s *state) records() (ended []profile.EndedProcess, running []profile.Process) {
	room := s.accountingBuffer()
	running = s.Processes[max(len(s.Processes)-room, 0):]
	ended = block(s.Accounting).Terminated
	return ended[max(len(ended)+len(running)-room, 0):], running
}

// GetAccountingMode returns whether records are kept.
func (d *Device) GetAccountingMode() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getAccountingMode)
	return flag[nvml.EnableState](s.accounts()), ret
}

// SetAccountingMode turns accounting on or off. Turning it off drops the records
// of processes that have ended. It is not supported under MIG.
func (d *Device) SetAccountingMode(mode nvml.EnableState) nvml.Return {
	return d.record(setAccountingMode, func(s *state, e edit) nvml.Return {
		if s.migEnabled() {
			return nvml.ERROR_NOT_SUPPORTED
		}
		if mode == nvml.FEATURE_DISABLED {
			dropRecords(s, e)
		}
		return setSwitch(e, "accounting.mode", mode)
	})
}

func dropRecords(s *state, e edit) {
	if len(block(s.Accounting).Terminated) > 0 {
		set(e, "accounting.terminated", []profile.EndedProcess{})
	}
}

// ClearAccountingPids drops the records of processes that have ended.
func (d *Device) ClearAccountingPids() nvml.Return {
	return d.record(clearAccountingPids, func(s *state, e edit) nvml.Return {
		dropRecords(s, e)
		return supported(!s.migEnabled(), nvml.SUCCESS)
	})
}

// GetAccountingBufferSize returns how many records are kept.
func (d *Device) GetAccountingBufferSize() (int, nvml.Return) {
	s, ret := d.enter(getAccountingBufferSize)
	return answer(s.accountingBuffer(), ret)
}

// GetAccountingPids lists the processes that have a record, oldest first. While
// accounting is off it is not supported.
func (d *Device) GetAccountingPids() ([]int, nvml.Return) {
	s, ret := d.enter(getAccountingPids)
	if ret = supported(s.accounts(), ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	ended, running := s.records()
	var pids []int
	for _, p := range ended {
		pids = append(pids, int(p.PID))
	}
	for _, p := range running {
		pids = append(pids, int(p.PID))
	}
	// A reused pid has only its newest record.
	seen := map[int]bool{}
	slices.Reverse(pids)
	pids = slices.DeleteFunc(pids, func(pid int) bool {
		repeated := seen[pid]
		seen[pid] = true
		return repeated
	})
	slices.Reverse(pids)
	return pids, ret
}

func (d *Device) account(c *call, pid uint32) (nvml.AccountingStats, nvml.Return) {
	s, ret := d.enter(c)
	if ret = supported(s.accounts(), ret); ret != nvml.SUCCESS {
		return nvml.AccountingStats{}, ret
	}
	// Every process is taken to have started with the driver.
	start := uint64(max(d.node.options.Epoch.UnixMicro(), 0))
	ended, running := s.records()
	for _, p := range slices.Backward(running) {
		if p.PID == pid {
			return nvml.AccountingStats{
				GpuUtilization: p.SMUtil, MemoryUtilization: p.MemUtil, MaxMemoryUsage: mebibytes(p.UsedMemoryMiB),
				StartTime: start, IsRunning: 1,
			}, ret
		}
	}
	for _, p := range slices.Backward(ended) {
		if p.PID == pid {
			return nvml.AccountingStats{
				GpuUtilization: p.GPUUtil, MemoryUtilization: p.MemUtil, MaxMemoryUsage: mebibytes(p.MaxMemoryMiB),
				StartTime: start, Time: p.TimeMS,
			}, ret
		}
	}
	return nvml.AccountingStats{}, nvml.ERROR_NOT_FOUND
}

// GetAccountingStats returns a process's record. Its time is 0 while it runs.
func (d *Device) GetAccountingStats(pid uint32) (nvml.AccountingStats, nvml.Return) {
	return d.account(getAccountingStats, pid)
}

// GetAccountingStats_v2 is GetAccountingStats with the sums over one sample.
func (d *Device) GetAccountingStats_v2(pid uint32) (nvml.AccountingStats_v2, nvml.Return) {
	a, ret := d.account(getAccountingStatsV2, pid)
	return answer(nvml.AccountingStats_v2{
		Pid: pid, IsRunning: a.IsRunning, GpuUtilization: a.GpuUtilization, MemoryUtilization: a.MemoryUtilization,
		MaxMemoryUsage: a.MaxMemoryUsage, Time: a.Time, StartTime: a.StartTime,
		SampleCount: 1, SumGpuUtil: uint64(a.GpuUtilization), SumFbUtil: uint64(a.MemoryUtilization),
	}, ret)
}
