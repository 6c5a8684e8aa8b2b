package smi

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// What a GPU is, and the modes that it is in.
var (
	deviceCount = askNode("DeviceGetCount", (*engine.Node).DeviceGetCount).reading(unsigned)

	brand = ask("GetBrand", (*engine.Device).GetBrand).reading(words[nvml.BrandType]("", "Quadro", "Tesla", "NVS", "Grid", "GeForce", "Titan",
		"NVIDIA Virtual Applications", "NVIDIA Virtual PC", "NVIDIA Virtual Compute Server", "NVIDIA RTX Virtual Workstation",
		"NVIDIA Cloud Gaming", "Quadro RTX", "NVIDIA RTX", "NVIDIA", "GeForce RTX", "Titan RTX"))
	newestArchitecture = initially[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_HOPPER).since(r580, nvml.DEVICE_ARCH_RUBIN)
	architectureCall   = ask("GetArchitecture", (*engine.Device).GetArchitecture)
	architecture       = architectureCall.formatted(func(t *target, a nvml.DeviceArchitecture) string {
		if a > newestArchitecture[t.release] {
			return "Unknown"
		}
		return words[nvml.DeviceArchitecture]("", "", "Kepler", "Maxwell", "Pascal", "Volta", "Turing", "Ampere", "Ada Lovelace", "Hopper",
			"Blackwell", "", "", "Rubin")(a)
	})
	computeCapability = askPair("GetCudaComputeCapability", (*engine.Device).GetCudaComputeCapability).reading(
		func(c [2]int) string { return fmt.Sprintf("%d.%d", c[0], c[1]) })

	pdi           = ask("GetPdi", (*engine.Device).GetPdi).reading(func(p nvml.Pdi) string { return hex64(p.Value) })
	minorNumber   = ask("GetMinorNumber", (*engine.Device).GetMinorNumber).reading(unsigned)
	vbiosVersion  = ask("GetVbiosVersion", (*engine.Device).GetVbiosVersion).reading(verbatim)
	multiGPUBoard = ask("GetMultiGpuBoard", (*engine.Device).GetMultiGpuBoard).reading(yesNo)
	boardID       = ask("GetBoardId", (*engine.Device).GetBoardId).reading(func(id uint32) string { return fmt.Sprintf("0x%x", id) })
	boardPart     = ask("GetBoardPartNumber", (*engine.Device).GetBoardPartNumber).reading(verbatim).unless("")
	moduleID      = ask("GetModuleId", (*engine.Device).GetModuleId).reading(unsigned)
	hostname      = ask("GetHostname_v1", (*engine.Device).GetHostname_v1).reading(verbatim)

	platformCall  = ask("GetPlatformInfo", (*engine.Device).GetPlatformInfo)
	chassisSerial = platformCall.part("chassis", func(p nvml.PlatformInfo) string { return nvml.Text(p.ChassisSerialNumber[:]) })
	slotNumber    = platformCall.part("slot", func(p nvml.PlatformInfo) string { return decimal(p.SlotNumber) })
	trayIndex     = platformCall.part("tray", func(p nvml.PlatformInfo) string { return decimal(p.TrayIndex) })
	hostID        = platformCall.part("host", func(p nvml.PlatformInfo) string { return decimal(p.HostId) })
	peerType      = platformCall.part("peer", func(p nvml.PlatformInfo) string {
		return either(p.PeerType != 0, "Switch Connected", "Direct Connected")
	})
	fabricGUID = platformCall.reading(func(p nvml.PlatformInfo) string { return hex64(binary.BigEndian.Uint64(p.IbGuid[:])) }).withoutSpan()
	// hasLocation fails for a GPU older than Blackwell that has no chassis, slot or tray.
	// The captured reports then have N/A for all but the module, though CSV has zeroes.
	hasLocation = chassisSerial.then(func(t *target, v value) value {
		p, _ := platformCall.get(t)
		generation, _ := architectureCall.get(t)
		if v.ok() && v.text == "" && p.SlotNumber == 0 && p.TrayIndex == 0 && generation < nvml.DEVICE_ARCH_BLACKWELL {
			return v.failing(nvml.ERROR_NOT_SUPPORTED)
		}
		return v
	})

	inforomImage = ask("GetInforomImageVersion", (*engine.Device).GetInforomImageVersion).reading(verbatim)
	inforomOEM   = inforom(nvml.INFOROM_OEM)
	inforomECC   = inforom(nvml.INFOROM_ECC)
	inforomPower = inforom(nvml.INFOROM_POWER)

	inforomChecksum = ask("ValidateInforom", func(d *engine.Device) (string, nvml.Return) {
		return "valid", d.ValidateInforom()
	}).reading(verbatim)
	flushCall = ask("GetLastBBXFlushTime", func(d *engine.Device) ([2]uint64, nvml.Return) {
		at, duration, ret := d.GetLastBBXFlushTime()
		if ret == nvml.ERROR_NOT_READY {
			// There has been no flush yet.
			ret = nvml.ERROR_NOT_SUPPORTED
		}
		return [2]uint64{at, uint64(duration)}, ret
	})
	flushTime = flushCall.formatted(func(t *target, flush [2]uint64) string {
		return t.local(time.UnixMicro(int64(flush[0]))).Format(timestampFormat)
	})
	flushDuration = flushCall.reading(func(flush [2]uint64) string { return decimal(flush[1]) }).in(unitMicros)

	timeRun = ask("GetBBXTimeData_v1", (*engine.Device).GetBBXTimeData_v1).reading(func(data nvml.BBXTimeData_v1) string {
		return decimal(data.TimeRun)
	}).in(unitSeconds)

	gspVersion = ask("GetGspFirmwareVersion", (*engine.Device).GetGspFirmwareVersion).reading(verbatim)

	gspCurrent, gspDefault = modes(askPair("GetGspFirmwareMode", (*engine.Device).GetGspFirmwareMode),
		func(on bool) string { return either(on, "Enabled", "Disabled") })

	displayModeCall = ask("GetDisplayMode", (*engine.Device).GetDisplayMode)
	displayMode     = displayModeCall.reading(enabled).deprecatedSince(r580)
	displayAttached = displayModeCall.reading(yesNo)
	displayActive   = displayCall.reading(enabled)
	persistenceMode = persistenceCall.reading(enabled)
	computeMode     = computeModeCall.reading(words[nvml.ComputeMode]("Default", "Exclusive_Thread", "Prohibited", "Exclusive_Process"))
	c2cMode         = ask("GetC2cModeInfoV", (*engine.Device).GetC2cModeInfoV).reading(func(c nvml.C2cModeInfo_v1) string {
		return enabled(c.IsC2cEnabled)
	})
	egm = ask("GetCapabilities", (*engine.Device).GetCapabilities).reading(func(c nvml.DeviceCapabilities) string {
		return either(c.CapMask&nvml.DEV_CAP_EGM != 0, "enabled", "disabled")
	})
	// 550 reads this through a private entry, which a driver cannot be too old for.
	addressingMode = ask("GetAddressingMode", (*engine.Device).GetAddressingMode).reading(func(m nvml.DeviceAddressingMode) string {
		return words[uint32]("None", "HMM", "ATS")(m.Value)
	}).then(func(_ *target, v value) value {
		if v.ret == nvml.ERROR_FUNCTION_NOT_FOUND {
			return v.failing(nvml.ERROR_NOT_SUPPORTED)
		}
		return v
	})

	accountingMode   = ask("GetAccountingMode", (*engine.Device).GetAccountingMode).reading(enabled)
	accountingBuffer = ask("GetAccountingBufferSize", (*engine.Device).GetAccountingBufferSize).reading(unsigned)

	migCurrent, migPending                 = modes(migModeCall, enabled)
	driverModelCurrent, driverModelPending = modes(askPair("GetDriverModel", (*engine.Device).GetDriverModel),
		words[nvml.DriverModel]("WDDM", "TCC"))
	operationCurrent, operationPending = modes(askPair("GetGpuOperationMode", (*engine.Device).GetGpuOperationMode),
		words[nvml.GpuOperationMode]("All On", "Compute", "Low Double Precision"))

	resetRequired  = field(nvml.FI_DEV_RESET_STATUS, 0).reading(yesNo)
	drainAndReset  = field(nvml.FI_DEV_DRAIN_AND_RESET_STATUS, 0).reading(yesNo)
	recoveryAction = field(nvml.FI_DEV_GET_GPU_RECOVERY_ACTION, 0).reading(
		words[uint64]("None", "Reset", "Reboot", "Drain P2P", "Drain and Reset"))
)

// Virtualization.
var (
	virtualizationMode = ask("GetVirtualizationMode", (*engine.Device).GetVirtualizationMode).reading(
		words[nvml.GpuVirtualizationMode]("None", "Pass-Through", "VGPU", "Host VGPU", "Host VSGA"))
	hostVGPUMode = ask("GetHostVgpuMode", (*engine.Device).GetHostVgpuMode).reading(func(mode nvml.HostVgpuMode) string {
		return either(mode == nvml.HOST_VGPU_MODE_SRIOV, "SR-IOV", "Non SR-IOV")
	})
	vgpuCapability = unavailable("vGPU capabilities")
)

// The PCI device and its link.
var (
	pciCall      = ask("GetPciInfoExt", (*engine.Device).GetPciInfoExt)
	pciBusID     = pciCall.part("bus_id", func(p nvml.PciInfoExt) string { return nvml.Text(p.BusId[:]) })
	pciDomain    = pciCall.part("bus_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%04X", p.Domain) })
	pciBus       = pciCall.part("bus_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%02X", p.Bus) })
	pciDevice    = pciCall.part("bus_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%02X", p.Device) })
	pciBaseClass = pciCall.reading(func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%X", p.BaseClass) }).withoutSpan()
	pciSubClass  = pciCall.reading(func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%X", p.SubClass) }).withoutSpan()
	pciDeviceID  = pciCall.part("device_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%08X", p.PciDeviceId) })
	pciSubsystem = pciCall.part("subsystem_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%08X", p.PciSubSystemId) })

	linkGen       = ask("GetCurrPcieLinkGeneration", (*engine.Device).GetCurrPcieLinkGeneration).reading(unsigned)
	linkGenMax    = ask("GetMaxPcieLinkGeneration", (*engine.Device).GetMaxPcieLinkGeneration).reading(unsigned)
	linkGenDevice = ask("GetGpuMaxPcieLinkGeneration", (*engine.Device).GetGpuMaxPcieLinkGeneration).reading(unsigned)
	linkGenHost   = ask("GetHostMaxPcieLinkGeneration", (*engine.Device).GetHostMaxPcieLinkGeneration).reading(unsigned)
	linkWidth     = ask("GetCurrPcieLinkWidth", (*engine.Device).GetCurrPcieLinkWidth).reading(unsigned).in("x")
	linkWidthMax  = ask("GetMaxPcieLinkWidth", (*engine.Device).GetMaxPcieLinkWidth).reading(unsigned).in("x")

	bridgeCall = ask("GetBridgeChipInfo", (*engine.Device).GetBridgeChipInfo)
	bridgeType = bridgeCall.reading(func(h nvml.BridgeChipHierarchy) string {
		return words[uint32]("PLX", "BR04")(h.BridgeChipInfo[0].Type)
	})
	bridgeFirmware = bridgeCall.reading(func(h nvml.BridgeChipHierarchy) string {
		return fmt.Sprintf("0x%08X", h.BridgeChipInfo[0].FwVersion)
	}).unless("0x00000000")

	replays         = ask("GetPcieReplayCounter", (*engine.Device).GetPcieReplayCounter).reading(unsigned)
	replayRollovers = field(nvml.FI_DEV_PCIE_REPLAY_ROLLOVER_COUNTER, 0).reading(signed32)
	txThroughput    = askWith("GetPcieThroughput", (*engine.Device).GetPcieThroughput, nvml.PCIE_UTIL_TX_BYTES).reading(decimal).in(" KB/s")
	rxThroughput    = askWith("GetPcieThroughput", (*engine.Device).GetPcieThroughput, nvml.PCIE_UTIL_RX_BYTES).reading(decimal).in(" KB/s")
)

func inforom(object nvml.InforomObject) reading {
	return askWith("GetInforomVersion", (*engine.Device).GetInforomVersion, object).reading(verbatim)
}

// local returns a time in the zone of the node's clock.
func (s *session) local(at time.Time) time.Time { return at.In(s.node.Now().Location()) }
