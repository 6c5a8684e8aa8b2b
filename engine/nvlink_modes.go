package engine

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// The low-power threshold, in units of 50 µs.
const (
	minLowPowerThreshold     = nvml.NVLINK_LOW_POWER_THRESHOLD_MIN
	maxLowPowerThreshold     = 1023
	defaultLowPowerThreshold = 1000
)

var (
	modeKeys = []string{"nvlink_bw_mode", "/nvlink.bw_mode.mode", "/nvlink.bw_mode.scope"}

	getDeviceBwMode      = calls.add("GetNvlinkBwMode", guarded, modeKeys...)
	setDeviceBwMode      = calls.add("SetNvlinkBwMode", guarded, modeKeys...)
	getSupportedBwModes  = calls.add("GetNvlinkSupportedBwModes", guarded, "/nvlink.bw_mode.supported", "/nvlink.bw_mode.scope")
	getSystemBwMode      = calls.add("SystemGetNvlinkBwMode", unaffected, modeKeys...)
	setSystemBwMode      = calls.add("SystemSetNvlinkBwMode", unaffected, modeKeys...)
	setLowPowerThreshold = calls.add("SetNvLinkDeviceLowPowerThreshold", guarded,
		"nvlink_low_power_threshold").from(nvml.DEVICE_ARCH_HOPPER)
)

// bandwidthModes is a bw_mode block with its defaults filled in.
type bandwidthModes struct {
	scope     profile.BandwidthScope
	supported []uint8
	// best is the lowest mode, which has the most bandwidth.
	best, initial uint8
}

func readBandwidthModes(written profile.BandwidthModes) bandwidthModes {
	m := bandwidthModes{scope: written.Scope, supported: written.Supported}
	if len(m.supported) == 0 {
		m.supported = []uint8{0, 1, 2, 3, 4}
	}
	m.best = slices.Min(m.supported)
	if m.initial = m.best; written.Mode != nil && slices.Contains(m.supported, *written.Mode) {
		m.initial = *written.Mode
	}
	return m
}

func (m *bandwidthModes) current(s *state) uint8 {
	if s.NVLinkBwMode != nil {
		return *s.NVLinkBwMode
	}
	return m.initial
}

// enterModes begins one of the calls that need the scope "device".
func (d *Device) enterModes(c *call) (*state, nvml.Return) {
	s, ret := d.enter(c)
	return s, supported(ret == nvml.SUCCESS && d.node.fabric.modes.scope == profile.ScopeDevice, ret)
}

// GetNvlinkBwMode returns the GPU's bandwidth mode, where bw_mode's scope is "device".
func (d *Device) GetNvlinkBwMode() (nvml.NvlinkGetBwMode, nvml.Return) {
	s, ret := d.enterModes(getDeviceBwMode)
	if ret != nvml.SUCCESS {
		return nvml.NvlinkGetBwMode{}, ret
	}
	mode := d.node.fabric.modes.current(s)
	return nvml.NvlinkGetBwMode{BwMode: mode, BIsBest: flag[uint32](mode == d.node.fabric.modes.best)}, nvml.SUCCESS
}

// GetNvlinkSupportedBwModes returns the modes that SetNvlinkBwMode accepts.
func (d *Device) GetNvlinkSupportedBwModes() (modes nvml.NvlinkSupportedBwModes, ret nvml.Return) {
	if _, ret = d.enterModes(getSupportedBwModes); ret == nvml.SUCCESS {
		modes.TotalBwModes = uint8(copy(modes.BwModes[:], d.node.fabric.modes.supported))
	}
	return modes, ret
}

// SetNvlinkBwMode records the GPU's bandwidth mode: the best one, if BSetBest is set.
func (d *Device) SetNvlinkBwMode(request *nvml.NvlinkSetBwMode) nvml.Return {
	return d.record(setDeviceBwMode, func(_ *state, e edit) nvml.Return {
		modes, mode := &d.node.fabric.modes, block(request).BwMode
		if block(request).BSetBest != 0 {
			mode = modes.best
		}
		ret := supported(modes.scope == profile.ScopeDevice, valid(request != nil, nvml.SUCCESS))
		if ret = valid(slices.Contains(modes.supported, mode), ret); ret != nvml.SUCCESS {
			return ret
		}
		return set(e, "nvlink_bw_mode", mode)
	})
}

// SystemGetNvlinkBwMode returns the node's bandwidth mode, where bw_mode's scope is "system".
func (n *Node) SystemGetNvlinkBwMode() (uint32, nvml.Return) {
	ret := supported(n.fabric.modes.scope == profile.ScopeSystem, n.enter(getSystemBwMode))
	return answer(uint32(n.fabric.modes.current(n.gpus[0].state.Load())), ret)
}

// SystemSetNvlinkBwMode records a bandwidth mode for every GPU.
func (n *Node) SystemSetNvlinkBwMode(mode uint32) nvml.Return {
	ret := supported(n.fabric.modes.scope == profile.ScopeSystem, n.enter(setSystemBwMode))
	if ret = valid(mode <= 0xFF && slices.Contains(n.fabric.modes.supported, uint8(mode)), ret); ret != nvml.SUCCESS {
		return ret
	}
	return n.record(func(c *change) nvml.Return {
		c.write("all.nvlink_bw_mode", profile.ValueOf(mode))
		for _, g := range n.gpus {
			c.editor.Prune(c.of(g).path("nvlink_bw_mode"))
		}
		return nvml.SUCCESS
	})
}

// SetNvLinkDeviceLowPowerThreshold records how long a link idles before it
// drops to low power: 1 to 1023 units of 50 µs, or NVLINK_LOW_POWER_THRESHOLD_RESET.
func (d *Device) SetNvLinkDeviceLowPowerThreshold(request *nvml.NvLinkPowerThres) nvml.Return {
	return d.record(setLowPowerThreshold, func(_ *state, e edit) nvml.Return {
		switch threshold := block(request).LowPwrThreshold; {
		case !d.hasNVLink():
			return nvml.ERROR_NOT_SUPPORTED
		case threshold == nvml.NVLINK_LOW_POWER_THRESHOLD_RESET:
			return e.unset("nvlink_low_power_threshold")
		case threshold < minLowPowerThreshold || threshold > maxLowPowerThreshold:
			return nvml.ERROR_INVALID_ARGUMENT
		default:
			return set(e, "nvlink_low_power_threshold", threshold)
		}
	})
}
