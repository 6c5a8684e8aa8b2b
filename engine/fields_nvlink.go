package engine

import (
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// allLinks is the scope that sums a counter over a GPU's links.
const allLinks = math.MaxUint32

// linkReader reads something of a link that is wired.
type linkReader func(g *gpu, s *state, l *wiring.Link) (uint64, nvml.Return)

// of reads the link that scope names.
func (read linkReader) of(d *Device, s *state, scope uint32) (uint64, nvml.Return) {
	l, ret := d.link(int(min(scope, wiring.MaxLinks)))
	if ret = supported(l != &unwired, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return read(d.gpu, s, l)
}

// sum reads the link that scope names, or adds up all links for the scope allLinks.
func (read linkReader) sum(d *Device, s *state, scope uint32) (total uint64, ret nvml.Return) {
	if scope != allLinks {
		return read.of(d, s, scope)
	}
	for number := range uint32(wiring.MaxLinks) {
		value, _ := read.of(d, s, number)
		total += value
	}
	return total, supported(d.hasNVLink(), nvml.SUCCESS)
}

// addAt defines a field whose id, and not its scope, names the link.
func (t fieldTable) addAt(id, link uint32, kind nvml.ValueType, c *call, read linkReader) {
	t.add(id, kind, c, func(d *Device, s *state, _ uint32) (uint64, nvml.Return) { return read.sum(d, s, link) })
}

// addNumbered defines the fields of links 0 to 11, which come in two runs of six ids.
func (t fieldTable) addNumbered(link0, link6 uint32, kind nvml.ValueType, c *call, read linkReader) {
	for i := range uint32(6) {
		t.addAt(link0+i, i, kind, c, read)
		t.addAt(link6+i, 6+i, kind, c, read)
	}
}

func linkSpeed(g *gpu, _ *state, l *wiring.Link) (uint64, nvml.Return) {
	return widen(given(narrow(g.node.fabric.nvlink.BandwidthPerLinkMbps), supported(l.Up, nvml.SUCCESS)))
}

func (t fieldTable) addLinks() {
	count := keyed(unaffected).keysBy(linksKey)
	t.add(nvml.FI_DEV_NVLINK_LINK_COUNT, asUint32, count, func(d *Device, _ *state, _ uint32) (uint64, nvml.Return) {
		return widen(d.wired().LinksUp(), nvml.SUCCESS)
	})
	t.add(nvml.FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT, asUint32, count, func(d *Device, _ *state, _ uint32) (uint64, nvml.Return) {
		return widen(d.wired().SwitchLinks(), nvml.SUCCESS)
	})
	ofLink := func(id uint32, c *call, read linkReader) { t.add(id, asUint32, c, read.of) }
	ofLink(nvml.FI_DEV_NVLINK_GET_STATE, getLinkState, func(_ *gpu, _ *state, l *wiring.Link) (uint64, nvml.Return) {
		return bit(l.Up), nvml.SUCCESS
	})
	ofLink(nvml.FI_DEV_NVLINK_GET_VERSION, getLinkVersion, func(g *gpu, _ *state, _ *wiring.Link) (uint64, nvml.Return) {
		return widen(narrow(g.node.fabric.nvlink.Version), nvml.SUCCESS)
	})
	ofLink(nvml.FI_DEV_NVLINK_REMOTE_NVLINK_ID, getLinkRemotePCI, func(g *gpu, _ *state, l *wiring.Link) (uint64, nvml.Return) {
		number := g.node.fabric.FarNumber(g.base.Index, l)
		return widen(answer(number, supported(number >= 0, nvml.SUCCESS)))
	})

	speed := keyed(unaffected, "/nvlink.bandwidth_per_link_mbps")
	ofLink(nvml.FI_DEV_NVLINK_GET_SPEED, speed, linkSpeed)
	t.addNumbered(nvml.FI_DEV_NVLINK_SPEED_MBPS_L0, nvml.FI_DEV_NVLINK_SPEED_MBPS_L6, asUint32, speed, linkSpeed)
	t.add(nvml.FI_DEV_NVLINK_SPEED_MBPS_COMMON, asUint32, speed, func(d *Device, s *state, _ uint32) (uint64, nvml.Return) {
		return linkSpeed(d.gpu, s, &wiring.Link{Up: d.wired().LinksUp() > 0})
	})

	lowPower := keyed(unaffected).from(nvml.DEVICE_ARCH_HOPPER)
	for id, value := range map[uint32]uint64{
		nvml.FI_DEV_NVLINK_GET_POWER_STATE:               nvml.NVLINK_POWER_STATE_HIGH_SPEED,
		nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD_MIN:       minLowPowerThreshold,
		nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD_MAX:       maxLowPowerThreshold,
		nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD_UNITS:     nvml.NVLINK_LOW_POWER_THRESHOLD_UNIT_50US,
		nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD_SUPPORTED: 1,
	} {
		t.add(id, asUint32, lowPower, func(d *Device, _ *state, _ uint32) (uint64, nvml.Return) {
			return value, supported(d.hasNVLink(), nvml.SUCCESS)
		})
	}
	threshold := keyed(unaffected, "nvlink_low_power_threshold").from(nvml.DEVICE_ARCH_HOPPER)
	t.add(nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD, asUint32, threshold, func(d *Device, s *state, _ uint32) (uint64, nvml.Return) {
		ret := supported(d.hasNVLink(), nvml.SUCCESS)
		if s.NVLinkLowPowerThreshold == nil {
			return defaultLowPowerThreshold, ret
		}
		return widen(*s.NVLinkLowPowerThreshold, ret)
	})
}

func (t fieldTable) addLinkCounters() {
	var errorCount linkReader = func(g *gpu, s *state, l *wiring.Link) (uint64, nvml.Return) { return g.linkErrors(s, l), nvml.SUCCESS }
	for _, ids := range []struct{ link0, link6, total uint32 }{
		{nvml.FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_L0, nvml.FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_L6, nvml.FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL},
		{nvml.FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_L0, nvml.FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_L6, nvml.FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL},
		{nvml.FI_DEV_NVLINK_REPLAY_ERROR_COUNT_L0, nvml.FI_DEV_NVLINK_REPLAY_ERROR_COUNT_L6, nvml.FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL},
		{nvml.FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_L0, nvml.FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_L6, nvml.FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL},
		{nvml.FI_DEV_NVLINK_ECC_DATA_ERROR_COUNT_L0, nvml.FI_DEV_NVLINK_ECC_DATA_ERROR_COUNT_L6, nvml.FI_DEV_NVLINK_ECC_DATA_ERROR_COUNT_TOTAL},
	} {
		t.addNumbered(ids.link0, ids.link6, asUint64, getLinkErrors, errorCount)
		t.addAt(ids.total, allLinks, asUint64, getLinkErrors, errorCount)
	}
	for _, id := range []uint32{nvml.FI_DEV_NVLINK_ERROR_DL_REPLAY, nvml.FI_DEV_NVLINK_ERROR_DL_RECOVERY, nvml.FI_DEV_NVLINK_ERROR_DL_CRC} {
		t.add(id, asUint64, getLinkErrors, errorCount.sum)
	}

	traffic := func(bytesPerUnit uint64) linkReader {
		return func(g *gpu, _ *state, l *wiring.Link) (uint64, nvml.Return) {
			return g.linkBytes(l, g.node.uptime()) / bytesPerUnit, nvml.SUCCESS
		}
	}
	for id := uint32(nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_TX); id <= nvml.FI_DEV_NVLINK_THROUGHPUT_RAW_RX; id++ {
		t.add(id, asUint64, getLinkTraffic, traffic(1024).sum)
	}

	// NVLink 5 has counters of its own, which monitors read in place of the older ones.
	const packetBytes = 256
	newTraffic := keyed(unaffected, linkTrafficKeys...).from(nvml.DEVICE_ARCH_BLACKWELL)
	newErrors := keyed(unaffected, linkErrorKeys...).from(nvml.DEVICE_ARCH_BLACKWELL)
	t.add(nvml.FI_DEV_NVLINK_COUNT_XMIT_BYTES, asUint64, newTraffic, traffic(1).sum)
	t.add(nvml.FI_DEV_NVLINK_COUNT_RCV_BYTES, asUint64, newTraffic, traffic(1).sum)
	t.add(nvml.FI_DEV_NVLINK_COUNT_XMIT_PACKETS, asUint64, newTraffic, traffic(packetBytes).sum)
	t.add(nvml.FI_DEV_NVLINK_COUNT_RCV_PACKETS, asUint64, newTraffic, traffic(packetBytes).sum)
	for _, id := range []uint32{
		nvml.FI_DEV_NVLINK_COUNT_RCV_ERRORS, nvml.FI_DEV_NVLINK_COUNT_SYMBOL_ERRORS, nvml.FI_DEV_NVLINK_COUNT_EFFECTIVE_ERRORS,
		nvml.FI_DEV_NVLINK_COUNT_LINK_RECOVERY_SUCCESSFUL_EVENTS, nvml.FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS,
	} {
		t.add(id, asUint64, newErrors, errorCount.sum)
	}
	alwaysZero := []uint32{
		nvml.FI_DEV_NVLINK_COUNT_MALFORMED_PACKET_ERRORS, nvml.FI_DEV_NVLINK_COUNT_BUFFER_OVERRUN_ERRORS,
		nvml.FI_DEV_NVLINK_COUNT_RCV_REMOTE_ERRORS, nvml.FI_DEV_NVLINK_COUNT_RCV_GENERAL_ERRORS,
		nvml.FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS, nvml.FI_DEV_NVLINK_COUNT_XMIT_DISCARDS,
		nvml.FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS,
		nvml.FI_DEV_NVLINK_COUNT_EFFECTIVE_BER, nvml.FI_DEV_NVLINK_COUNT_SYMBOL_BER,
	}
	for id := uint32(nvml.FI_DEV_NVLINK_COUNT_FEC_HISTORY_0); id <= nvml.FI_DEV_NVLINK_COUNT_FEC_HISTORY_15; id++ {
		alwaysZero = append(alwaysZero, id)
	}
	var zero linkReader = func(*gpu, *state, *wiring.Link) (uint64, nvml.Return) { return 0, nvml.SUCCESS }
	for _, id := range alwaysZero {
		t.add(id, asUint64, keyed(unaffected).from(nvml.DEVICE_ARCH_BLACKWELL), zero.sum)
	}
}
