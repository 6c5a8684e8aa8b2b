package engine

import "github.com/boardsmith-dev/boardsmith/engine/nvml"

// The format says only whether there is an NVLink-C2C connection to the CPU, so
// its links are fixed: ten, all up, which share about 450 GB/s in each direction.
const (
	c2cLinks    = 10
	c2cLinkMBps = 44712
)

func (t fieldTable) addC2C() {
	constant := func(value uint64) func(*Device, *state, uint32) (uint64, nvml.Return) {
		return func(d *Device, _ *state, link uint32) (uint64, nvml.Return) {
			return answer(value, valid(link < c2cLinks, supported(d.node.fabric.nvlink.C2CEnabled, nvml.SUCCESS)))
		}
	}
	t.add(nvml.FI_DEV_C2C_LINK_COUNT, asUint32, getC2cModeInfo, constant(c2cLinks))
	t.add(nvml.FI_DEV_C2C_LINK_GET_STATUS, asUint32, getC2cModeInfo, constant(1))
	t.add(nvml.FI_DEV_C2C_LINK_GET_MAX_BW, asUint32, getC2cModeInfo, constant(c2cLinkMBps))
}
