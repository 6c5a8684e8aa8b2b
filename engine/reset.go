package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	resetGpus    = calls.add("DeviceResetGpus", guarded, "processes")
	getTimeslice = calls.add("GetTimeslice", guarded)
	setTimeslice = calls.add("SetTimeslice", guarded)
)

// DeviceResetGpus does what "nvidia-smi --gpu-reset" asks for through the
// library's internal table; NVML has no such call. The pending ECC and MIG modes
// take effect, locked clocks are freed, the volatile ECC counts return to zero
// and an injected failure ends. If a GPU has processes or vGPUs it is in use,
// and none is reset.
func (n *Node) DeviceResetGpus(devices []*Device) nvml.Return {
	ret := n.enter(resetGpus)
	for _, d := range devices {
		if ret == nvml.SUCCESS {
			_, ret = d.enter(resetGpus)
			ret = valid(d != nil && d.node == n && d.part == nil, ret)
		}
	}
	if ret != nvml.SUCCESS {
		return ret
	}
	return n.record(func(c *change) nvml.Return {
		for _, d := range devices {
			s := d.state.Load()
			if len(s.Processes) > 0 || s.vgpus.count > 0 {
				return nvml.ERROR_IN_USE
			}
			d.reset(s, c.of(d.gpu))
		}
		return nvml.SUCCESS
	})
}

func (d *Device) reset(s *state, e edit) {
	if ecc := block(s.ECC); ecc.ModePending != "" && ecc.ModePending.NVML() != ecc.ModeCurrent.NVML() {
		set(e, "ecc.mode_current", ecc.ModePending)
	}
	if modes := block(s.MIG); modes.ModePending != "" && modes.ModePending.NVML() != modes.ModeCurrent.NVML() {
		d.changeMigMode(s, e, profile.SwitchFor(modes.ModePending.NVML()))
	}
	for _, key := range []string{"clocks.locked_graphics", "clocks.locked_memory", "ecc.errors.volatile", "ecc.sram.volatile", "failure"} {
		e.unset(key)
	}
}

// timeslices is how many lengths of time slice there are: default, short, medium and long.
const timeslices = 4

// GetTimeslice returns 0, the default length of a process's turn on the GPU.
// NVML has no such call; "nvidia-smi compute-policy" asks through the internal table.
func (d *Device) GetTimeslice() (int, nvml.Return) {
	_, ret := d.enter(getTimeslice)
	return 0, ret
}

// SetTimeslice accepts a length from 0 to 3. The format has no key for it, so it is not kept.
func (d *Device) SetTimeslice(length int) nvml.Return {
	_, ret := d.enter(setTimeslice)
	return valid(within(length, timeslices), ret)
}
