//go:build linux && cgo

package main

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The slots that only some of nvidia-smi's commands use.
const (
	slotIsPrimary          = 20  // --gpu-reset
	slotReset              = 168 // --gpu-reset
	slotThermalViolation   = 138 // dmon
	slotProcessUtilization = 145 // pmon
	slotSetPolicy          = 192 // compute-policy
	slotGetPolicies        = 193 // compute-policy
	slotNearestCPUNodes    = 223 // topo -C
)

// A policy is a setting of "compute-policy". Its first field is its kind, which is always 0, the time slice.
type policy struct{ _, value uint32 }

func commandSlot(slot int32, device *engine.Device, b, c, d, e address) (ret nvml.Return, known bool) {
	switch slot {
	case slotIsPrimary:
		return put(ref[uint32](b), 0, nvml.SUCCESS), true
	case slotThermalViolation:
		status, ret := device.GetViolationStatus(nvml.PERF_POLICY_THERMAL)
		return put(ref[nvml.ViolationTime](b), status, ret), true
	case slotProcessUtilization:
		return putProcessSamples(device, uint64(b), d, e), true
	case slotSetPolicy:
		return device.SetTimeslice(int(ref[policy](b).value)), true
	case slotGetPolicies:
		type list struct {
			count uint32
			first policy
		}
		length, ret := device.GetTimeslice()
		return put(ref[list](b), list{1, policy{value: uint32(length)}}, ret), true
	case slotNearestCPUNodes:
		mask, ret := device.GetMemoryAffinity(int(uint32(b)), nvml.AFFINITY_SCOPE_NODE)
		copy(array[uint](c, len(mask)), mask)
		return ret, true
	}
	return 0, false
}
