package engine

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

const (
	defaultDutyCycle = 0.05
	// defaultLinkMBps keeps traffic counters growing on links without a speed.
	defaultLinkMBps = 25000
)

// linkKey finds the keys behind a reading of the link that the first argument names.
func linkKey(own ...string) func(*Node, *state, Reading) []string {
	return func(n *Node, _ *state, r Reading) (keys []string) {
		if !within(r.GPU, len(n.gpus)) {
			return nil
		}
		link := n.gpus[r.GPU].wired().Link(r.Args[0])
		if link == nil {
			return linksKey(n, nil, r)
		}
		if !link.Expanded {
			for _, key := range own {
				keys = append(keys, "/"+link.Path+"."+key)
			}
		}
		if slices.Contains(own, "state") {
			keys = append(keys, "/nvlink.defaults.state")
		}
		return append(keys, "/"+link.Path)
	}
}

// linksKey finds the key that gives a GPU its links.
func linksKey(n *Node, _ *state, r Reading) []string {
	if !within(r.GPU, len(n.gpus)) {
		return nil
	}
	return []string{"/" + cmp.Or(n.gpus[r.GPU].wired().LinksPath, "nvlink.switches")}
}

var (
	linkErrorKeys   = []string{"nvlink_error.rate", "/nvlink.defaults.error_rate"}
	linkTrafficKeys = []string{"/nvlink.defaults.duty_cycle", "/nvlink.defaults.counter_seed", "/nvlink.bandwidth_per_link_mbps"}

	getLinkState       = calls.add("GetNvLinkState", unaffected).keysBy(linkKey("state"))
	getLinkVersion     = calls.add("GetNvLinkVersion", unaffected, "/nvlink.version")
	getLinkCapability  = calls.add("GetNvLinkCapability", unaffected).keysBy(linkKey())
	getLinkRemoteType  = calls.add("GetNvLinkRemoteDeviceType", unaffected).keysBy(linkKey("remote_device_type"))
	getLinkRemotePCI   = calls.add("GetNvLinkRemotePciInfo", unaffected).keysBy(linkKey("remote_index", "remote_pci_bus_id"))
	getLinkErrors      = calls.add("GetNvLinkErrorCounter", unaffected, linkErrorKeys...)
	getLinkTraffic     = calls.add("GetNvLinkUtilizationCounter", unaffected, linkTrafficKeys...)
	freezeLinkTraffic  = calls.add("FreezeNvLinkUtilizationCounter", unaffected)
	resetLinkTraffic   = calls.add("ResetNvLinkUtilizationCounter", unaffected)
	resetLinkErrors    = calls.add("ResetNvLinkErrorCounters", unaffected)
	getNvLinkInfo      = calls.add("GetNvLinkInfo", guarded, "/nvlink.nvle_enabled", "/nvlink.firmware")
	getP2PStatus       = calls.add("GetP2PStatus", guarded).keysBy(linksKey)
	readWritePortRegs  = calls.add("ReadWritePRM_v1", unaffected)
	readPortRegCounter = calls.add("ReadPRMCounters_v1", unaffected)
)

// hasNVLink reports whether the GPU has NVLink at all, wired or not.
func (g *gpu) hasNVLink() bool {
	return g.node.fabric.nvlink.LinksPerGPU > 0 || len(g.wired().Links) > 0
}

// unwired stands for a link that the profile does not give.
var unwired = wiring.Link{Peer: wiring.None, Switch: wiring.None}

// link returns one of the GPU's links. If there is no such link, it returns unwired.
func (g *gpu) link(number int) (*wiring.Link, nvml.Return) {
	if ret := supported(g.hasNVLink(), valid(within(number, wiring.MaxLinks), nvml.SUCCESS)); ret != nvml.SUCCESS {
		return &unwired, ret
	}
	return cmp.Or(g.wired().Link(number), &unwired), nvml.SUCCESS
}

// enterLink begins a call on a link.
func (d *Device) enterLink(c *call, number int) (*state, *wiring.Link, nvml.Return) {
	s, ret := d.enter(c)
	if ret != nvml.SUCCESS {
		return s, &unwired, ret
	}
	link, ret := d.link(number)
	return s, link, ret
}

// GetNvLinkState reports whether a link is up. Like every call on a link, it
// takes numbers from 0 to 17, and a GPU without NVLink does not support it.
func (d *Device) GetNvLinkState(link int) (nvml.EnableState, nvml.Return) {
	_, l, ret := d.enterLink(getLinkState, link)
	return flag[nvml.EnableState](l.Up), ret
}

// GetNvLinkVersion returns nvlink.version as it is written.
func (d *Device) GetNvLinkVersion(link int) (uint32, nvml.Return) {
	if _, _, ret := d.enterLink(getLinkVersion, link); ret != nvml.SUCCESS {
		return 0, ret
	}
	return narrow(d.node.fabric.nvlink.Version), nvml.SUCCESS
}

// GetNvLinkCapability returns 1 for each capability of a link that is wired, and else 0.
func (d *Device) GetNvLinkCapability(link int, capability nvml.NvLinkCapability) (uint32, nvml.Return) {
	_, l, ret := d.enterLink(getLinkCapability, link)
	return answer(flag[uint32](l != &unwired), valid(within(capability, nvml.NVLINK_CAP_COUNT), ret))
}

// GetNvLinkRemoteDeviceType returns what a link ends at. NVML's only word for a CPU is IBMNPU.
func (d *Device) GetNvLinkRemoteDeviceType(link int) (nvml.IntNvLinkDeviceType, nvml.Return) {
	_, l, ret := d.enterLink(getLinkRemoteType, link)
	switch l.Remote {
	case profile.RemoteGPU:
		return nvml.NVLINK_DEVICE_TYPE_GPU, ret
	case profile.RemoteSwitch:
		return nvml.NVLINK_DEVICE_TYPE_SWITCH, ret
	case profile.RemoteCPU:
		return nvml.NVLINK_DEVICE_TYPE_IBMNPU, ret
	}
	return nvml.NVLINK_DEVICE_TYPE_UNKNOWN, ret
}

// GetNvLinkRemotePciInfo returns the address at the far end of a link. A switch
// has FFFFFFFF:FF:FF.0, as on a GB200. A link with no address does not support the call.
func (d *Device) GetNvLinkRemotePciInfo(link int) (nvml.PciInfo, nvml.Return) {
	_, l, ret := d.enterLink(getLinkRemotePCI, link)
	if ret != nvml.SUCCESS {
		return nvml.PciInfo{}, ret
	}
	return given(d.node.fabric.farEnds[l], ret)
}

// describeFarEnd returns the zero value for a link with no address.
func (n *Node) describeFarEnd(l *wiring.Link) nvml.PciInfo {
	switch {
	case l.Remote == profile.RemoteSwitch:
		return pciAt(pciaddr.Address{Domain: math.MaxUint32, Bus: 0xFF, Device: 0xFF}, true, "")
	case l.Peer != wiring.None:
		return n.gpus[l.Peer].pci
	}
	address, parses := pciaddr.Parse(l.Address)
	return pciAt(address, parses, l.Address)
}

// accrue returns what a counter gains at a rate per second.
func accrue(rate float64, elapsed time.Duration) uint64 {
	// An infinite rate would make NaN, which each processor converts its own way.
	return uint64(min(max(min(rate, math.MaxFloat64)*elapsed.Seconds(), 0), 1<<58))
}

// linkErrors returns the value that each of a link's error counters has.
func (g *gpu) linkErrors(s *state, l *wiring.Link) uint64 {
	if !l.Up {
		return 0
	}
	rate := max(block(g.node.fabric.nvlink.Defaults).ErrorRate, 0)
	if injected := block(s.NVLinkError); len(injected.Links) == 0 || slices.Contains(injected.Links, l.Number) {
		rate += max(injected.Rate, 0)
	}
	return accrue(rate, g.node.uptime())
}

// linkBytesPerSecond returns a link's traffic in each direction.
func (g *gpu) linkBytesPerSecond(l *wiring.Link) float64 {
	if !l.Up {
		return 0
	}
	nvlink := &g.node.fabric.nvlink
	duty := cmp.Or(max(block(nvlink.Defaults).DutyCycle, 0), defaultDutyCycle)
	return float64(cmp.Or(max(nvlink.BandwidthPerLinkMbps, 0), defaultLinkMBps)) * 1e6 * min(duty, 1)
}

// linkBytes returns a link's traffic counter, which is the same in each direction.
func (g *gpu) linkBytes(l *wiring.Link, uptime time.Duration) uint64 {
	if l == &unwired {
		return 0
	}
	// Like a real counter, this one wraps.
	return block(g.node.fabric.nvlink.Defaults).CounterSeed + uint64(math.Mod(g.linkBytesPerSecond(l)*uptime.Seconds(), 1<<64))
}

// GetNvLinkErrorCounter returns the errors on a link since the driver loaded.
// All of a link's counters climb together.
func (d *Device) GetNvLinkErrorCounter(link int, counter nvml.NvLinkErrorCounter) (uint64, nvml.Return) {
	s, l, ret := d.enterLink(getLinkErrors, link)
	if ret = valid(within(counter, nvml.NVLINK_ERROR_COUNT), ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return d.linkErrors(s, l), nvml.SUCCESS
}

// enterCounter begins a call on one of a link's two traffic counters.
func (d *Device) enterCounter(c *call, link, counter int) (*wiring.Link, nvml.Return) {
	_, l, ret := d.enterLink(c, link)
	return l, valid(within(counter, 2), ret)
}

// GetNvLinkUtilizationCounter returns the bytes that a link has received and sent.
func (d *Device) GetNvLinkUtilizationCounter(link, counter int) (rx, tx uint64, ret nvml.Return) {
	l, ret := d.enterCounter(getLinkTraffic, link, counter)
	if ret != nvml.SUCCESS {
		return 0, 0, ret
	}
	bytes := d.linkBytes(l, d.node.uptime())
	return bytes, bytes, nvml.SUCCESS
}

// FreezeNvLinkUtilizationCounter succeeds and changes nothing: counters depend on the time alone.
func (d *Device) FreezeNvLinkUtilizationCounter(link, counter int, _ nvml.EnableState) nvml.Return {
	_, ret := d.enterCounter(freezeLinkTraffic, link, counter)
	return ret
}

// ResetNvLinkUtilizationCounter succeeds and changes nothing.
func (d *Device) ResetNvLinkUtilizationCounter(link, counter int) nvml.Return {
	_, ret := d.enterCounter(resetLinkTraffic, link, counter)
	return ret
}

// ResetNvLinkErrorCounters succeeds and changes nothing.
func (d *Device) ResetNvLinkErrorCounters(link int) nvml.Return {
	_, _, ret := d.enterLink(resetLinkErrors, link)
	return ret
}

// firmwareTable lists the versions that are three numbers, in NVML's order.
func firmwareTable(f profile.NVLinkFirmware) (table []nvml.NvlinkFirmwareVersion) {
	for i, text := range []string{f.MSE, f.NETIR, f.NETIRUPHY, f.NETIRCLN, f.NETIRDLN} {
		parts := strings.Split(text, ":")
		var numbers []uint32
		for _, part := range parts {
			if number, err := strconv.ParseUint(part, 10, 32); err == nil {
				numbers = append(numbers, uint32(number))
			}
		}
		if len(parts) == 3 && len(numbers) == 3 {
			table = append(table, nvml.NvlinkFirmwareVersion{
				UcodeType: uint8(nvml.NVLINK_FIRMWARE_UCODE_TYPE_MSE + i), Major: numbers[0], Minor: numbers[1], SubMinor: numbers[2],
			})
		}
	}
	return table
}

// GetNvLinkInfo reports NVLink's encryption and the versions of its firmware.
func (d *Device) GetNvLinkInfo() (info nvml.NvLinkInfo, ret nvml.Return) {
	if _, ret = d.enter(getNvLinkInfo); ret != nvml.SUCCESS || !d.hasNVLink() {
		return info, supported(false, ret)
	}
	info.IsNvleEnabled = flag[uint32](d.node.fabric.nvlink.NVLEEnabled)
	info.FirmwareInfo.NumValidEntries = uint32(copy(info.FirmwareInfo.FirmwareVersion[:], d.node.fabric.firmware))
	return info, nvml.SUCCESS
}

// GetP2PStatus is OK, for every capability, between GPUs that NVLink joins.
func (d *Device) GetP2PStatus(other *Device, _ nvml.GpuP2PCapsIndex) (nvml.GpuP2PStatus, nvml.Return) {
	if _, ret := d.enterPair(getP2PStatus, other); ret != nvml.SUCCESS {
		return nvml.P2P_STATUS_UNKNOWN, ret
	}
	if d.gpu == other.gpu || d.node.fabric.LinksBetween(d.base.Index, other.base.Index) > 0 {
		return nvml.P2P_STATUS_OK, nvml.SUCCESS
	}
	return nvml.P2P_STATUS_NOT_SUPPORTED, nvml.SUCCESS
}

// ReadWritePRM_v1 is not supported: the links' physical layer is not simulated.
func (d *Device) ReadWritePRM_v1(*nvml.PRMTLV_v1) nvml.Return { return d.decline(readWritePortRegs) }

// ReadPRMCounters_v1 is not supported, like ReadWritePRM_v1.
func (d *Device) ReadPRMCounters_v1([]nvml.PRMCounterId, int) ([]nvml.PRMCounter_v1, nvml.Return) {
	return nil, d.decline(readPortRegCounter)
}
