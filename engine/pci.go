package engine

import (
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

var pciKeys = []string{"pci.bus_id", "pci.device_id", "pci.subsystem_id"}

// pciKey reads Part as one of "bus", "device" and "subsystem".
func pciKey(_ *Node, _ *state, r Reading) []string {
	if r.Part == "" {
		return pciKeys[:1]
	}
	return pciKeys
}

var (
	getPciInfo           = calls.add("GetPciInfo", guarded).keysBy(pciKey)
	getPciInfoExt        = calls.add("GetPciInfoExt", guarded).keysBy(pciKey)
	getBoardID           = calls.add("GetBoardId", unaffected, "pci.bus_id")
	getBusType           = calls.add("GetBusType", guarded)
	getIrqNum            = calls.add("GetIrqNum", unaffected)
	getBridgeChipInfo    = calls.add("GetBridgeChipInfo", unaffected)
	getCurrLinkGen       = calls.add("GetCurrPcieLinkGeneration", unaffected, "pcie.current_link_gen")
	getCurrLinkWidth     = calls.add("GetCurrPcieLinkWidth", unaffected, "pcie.current_link_width")
	getMaxLinkGen        = calls.add("GetMaxPcieLinkGeneration", unaffected, "pcie.max_link_gen")
	getGpuMaxLinkGen     = calls.add("GetGpuMaxPcieLinkGeneration", unaffected, "pcie.max_link_gen")
	getHostMaxLinkGen    = calls.add("GetHostMaxPcieLinkGeneration", unaffected, "pcie.max_link_gen")
	getMaxLinkWidth      = calls.add("GetMaxPcieLinkWidth", unaffected, "pcie.max_link_width")
	getPcieSpeed         = calls.add("GetPcieSpeed", guarded, "pcie.current_link_gen")
	getPcieLinkMaxSpeed  = calls.add("GetPcieLinkMaxSpeed", guarded, "pcie.max_link_gen")
	getPcieReplayCounter = calls.add("GetPcieReplayCounter", unaffected, "pcie.replay_counter")
	getPcieThroughput    = calls.add("GetPcieThroughput", unaffected, "pcie.{tx|rx}_throughput_kbps")
)

func (g *gpu) describePCI() nvml.PciInfo {
	info := pciAt(g.address, g.addressed, g.base.BusID)
	info.PciDeviceId, info.PciSubSystemId = pciaddr.DefaultDeviceID, pciaddr.DefaultSubsystemID
	if ids := g.base.PCI; ids != nil {
		info.PciDeviceId, info.PciSubSystemId = ids.DeviceID, ids.SubsystemID
	}
	return info
}

// pciAt spells an address NVML's two ways, or as written if it does not parse.
func pciAt(address pciaddr.Address, parses bool, written string) nvml.PciInfo {
	info := nvml.PciInfo{Domain: address.Domain, Bus: address.Bus, Device: address.Device}
	short, long := written, written
	if parses {
		short = address.String()
		long = "0000"[:len("00000000:00:00.0")-len(short)] + short
	}
	nvml.SetText(info.BusIdLegacy[:], short)
	nvml.SetText(info.BusId[:], long)
	return info
}

// boardID packs the GPU's address the way the driver's ids do.
func (g *gpu) boardID() uint32 { return g.address.Domain<<16 | g.address.Bus<<8 | g.address.Device }

// GetPciInfo returns the GPU's address and ids. A malformed address is given as
// written, with zeros for its numbers.
func (d *Device) GetPciInfo() (nvml.PciInfo, nvml.Return) {
	if _, ret := d.enter(getPciInfo); ret != nvml.SUCCESS {
		return nvml.PciInfo{}, ret
	}
	return d.pci, nvml.SUCCESS
}

// GetPciInfoExt is GetPciInfo with the PCI class, which is that of a 3D controller.
func (d *Device) GetPciInfoExt() (nvml.PciInfoExt, nvml.Return) {
	if _, ret := d.enter(getPciInfoExt); ret != nvml.SUCCESS {
		return nvml.PciInfoExt{}, ret
	}
	return nvml.PciInfoExt{
		Domain: d.pci.Domain, Bus: d.pci.Bus, Device: d.pci.Device, BusId: d.pci.BusId,
		PciDeviceId: d.pci.PciDeviceId, PciSubSystemId: d.pci.PciSubSystemId, BaseClass: 3, SubClass: 2,
	}, nvml.SUCCESS
}

// GetBoardId returns an id made from the GPU's address.
func (d *Device) GetBoardId() (uint32, nvml.Return) {
	if _, ret := d.enter(getBoardID); ret != nvml.SUCCESS {
		return 0, ret
	}
	return d.boardID(), nvml.SUCCESS
}

// GetBusType returns PCIe.
func (d *Device) GetBusType() (nvml.BusType, nvml.Return) {
	_, ret := d.enter(getBusType)
	return answer[nvml.BusType](nvml.BUS_TYPE_PCIE, ret)
}

// GetIrqNum is not supported: any number would name something on the real host.
func (d *Device) GetIrqNum() (int, nvml.Return) { return 0, d.decline(getIrqNum) }

// GetBridgeChipInfo is not supported, as on any board with one GPU.
func (d *Device) GetBridgeChipInfo() (nvml.BridgeChipHierarchy, nvml.Return) {
	return nvml.BridgeChipHierarchy{}, d.decline(getBridgeChipInfo)
}

// GetCurrPcieLinkGeneration returns the generation that the link runs at.
func (d *Device) GetCurrPcieLinkGeneration() (int, nvml.Return) {
	s, ret := d.enter(getCurrLinkGen)
	return given(max(block(s.PCIe).CurrentLinkGen, 0), ret)
}

// GetCurrPcieLinkWidth returns the number of lanes in use.
func (d *Device) GetCurrPcieLinkWidth() (int, nvml.Return) {
	s, ret := d.enter(getCurrLinkWidth)
	return given(max(block(s.PCIe).CurrentLinkWidth, 0), ret)
}

func (d *Device) maxLinkGen(c *call) (int, nvml.Return) {
	s, ret := d.enter(c)
	return given(max(block(s.PCIe).MaxLinkGen, 0), ret)
}

// GetMaxPcieLinkGeneration returns the highest generation that the link can run at.
func (d *Device) GetMaxPcieLinkGeneration() (int, nvml.Return) { return d.maxLinkGen(getMaxLinkGen) }

// GetGpuMaxPcieLinkGeneration returns the GPU's own limit, which is the link's.
func (d *Device) GetGpuMaxPcieLinkGeneration() (int, nvml.Return) {
	return d.maxLinkGen(getGpuMaxLinkGen)
}

// GetHostMaxPcieLinkGeneration returns the host's limit, which is the link's.
// NVML has no such call; nvidia-smi asks through the library's internal table.
func (d *Device) GetHostMaxPcieLinkGeneration() (int, nvml.Return) {
	return d.maxLinkGen(getHostMaxLinkGen)
}

// GetMaxPcieLinkWidth returns the most lanes that the link can use.
func (d *Device) GetMaxPcieLinkWidth() (int, nvml.Return) {
	s, ret := d.enter(getMaxLinkWidth)
	return given(max(block(s.PCIe).MaxLinkWidth, 0), ret)
}

// laneMbps returns a lane's rate in a generation, or 0 if NVML knows of none.
func laneMbps(generation int) int {
	rates := [...]int{0, 2500, 5000, 8000, 16000, 32000, 64000}
	if !within(generation, len(rates)) {
		return 0
	}
	return rates[generation]
}

// GetPcieSpeed returns a lane's current rate in Mbps.
func (d *Device) GetPcieSpeed() (int, nvml.Return) {
	s, ret := d.enter(getPcieSpeed)
	return given(laneMbps(block(s.PCIe).CurrentLinkGen), ret)
}

// GetPcieLinkMaxSpeed returns a PCIE_LINK_MAX_SPEED code, which is the generation.
func (d *Device) GetPcieLinkMaxSpeed() (uint32, nvml.Return) {
	s, ret := d.enter(getPcieLinkMaxSpeed)
	generation := block(s.PCIe).MaxLinkGen
	return answer(uint32(generation), supported(laneMbps(generation) != 0, ret))
}

// GetPcieReplayCounter returns the number of packets sent again.
func (d *Device) GetPcieReplayCounter() (int, nvml.Return) {
	s, ret := d.enter(getPcieReplayCounter)
	return int(min(block(s.PCIe).ReplayCounter, math.MaxUint32)), supported(s.PCIe != nil, ret)
}

// GetPcieThroughput returns the traffic in one direction in KB/s.
func (d *Device) GetPcieThroughput(counter nvml.PcieUtilCounter) (uint32, nvml.Return) {
	s, ret := d.enter(getPcieThroughput)
	rate := block(s.PCIe).TxThroughputKBPS
	if counter == nvml.PCIE_UTIL_RX_BYTES {
		rate = block(s.PCIe).RxThroughputKBPS
	}
	return answer(uint32(min(rate, math.MaxUint32)), supported(s.PCIe != nil, valid(within(counter, nvml.PCIE_UTIL_COUNT), ret)))
}
