package engine

import (
	"cmp"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	getIndex             = calls.add("GetIndex", guarded, "index")
	getName              = calls.add("GetName", guarded, "name")
	getUUID              = calls.add("GetUUID", guarded, "uuid")
	getMinorNumber       = calls.add("GetMinorNumber", guarded, "minor_number")
	getSerial            = calls.add("GetSerial", guarded, "serial")
	getBrand             = calls.add("GetBrand", guarded, "brand")
	getBoardPartNumber   = calls.add("GetBoardPartNumber", guarded, "board_part_number")
	getVbiosVersion      = calls.add("GetVbiosVersion", unaffected, "vbios_version")
	getArchitecture      = calls.add("GetArchitecture", unaffected, "architecture")
	getComputeCapability = calls.add("GetCudaComputeCapability", unaffected, "compute_capability")
	getNumGpuCores       = calls.add("GetNumGpuCores", guarded, "num_gpu_cores")
	getPdi               = calls.add("GetPdi", guarded, "uuid")
	getMultiGpuBoard     = calls.add("GetMultiGpuBoard", unaffected)
	onSameBoard          = calls.add("OnSameBoard", unaffected)
	getCapabilities      = calls.add("GetCapabilities", unaffected)
	getAddressingMode    = calls.add("GetAddressingMode", guarded, "addressing_mode")
	getModuleID          = calls.add("GetModuleId", guarded, "platform.module_id")
	getHostname          = calls.add("GetHostname_v1", guarded, "hostname").from(nvml.DEVICE_ARCH_BLACKWELL)
	setHostname          = calls.add("SetHostname_v1", guarded, "hostname").from(nvml.DEVICE_ARCH_BLACKWELL)
	getPlatformInfo      = calls.add("GetPlatformInfo", guarded, "platform.chassis_serial_number", "platform.slot_number",
		"platform.tray_index", "platform.host_id", "platform.peer_type", "platform.module_id")
)

// GetIndex returns the GPU's place among the visible ones, or a MIG device's
// among its parent's. The handle of a GPU that has since been hidden is an
// invalid argument.
func (d *Device) GetIndex() (int, nvml.Return) {
	if _, ret := d.enter(getIndex); ret != nvml.SUCCESS {
		return 0, ret
	}
	index := slices.Index(d.node.visible(), d.gpu)
	if d.part != nil && index >= 0 {
		index = slices.Index(d.migDevices(), d)
	}
	return answer(index, valid(index >= 0, nvml.SUCCESS))
}

// productName returns the name of the whole GPU.
func (g *gpu) productName() string { return cmp.Or(g.base.Name, "Mock NVIDIA A100-SXM4-40GB") }

// GetName returns the product's name, followed by the profile's for a MIG device.
func (d *Device) GetName() (string, nvml.Return) {
	if _, ret := d.enter(getName); ret != nvml.SUCCESS {
		return "", ret
	}
	if d.part != nil {
		return d.part.name, nvml.SUCCESS
	}
	return d.productName(), nvml.SUCCESS
}

func (d *Device) uuid() string {
	if d.part != nil {
		return d.part.uuid
	}
	return d.base.UUID
}

// GetUUID returns the device's UUID.
func (d *Device) GetUUID() (string, nvml.Return) {
	if _, ret := d.enter(getUUID); ret != nvml.SUCCESS {
		return "", ret
	}
	return d.uuid(), nvml.SUCCESS
}

// GetMinorNumber returns the N of /dev/nvidiaN.
func (d *Device) GetMinorNumber() (int, nvml.Return) {
	if _, ret := d.enter(getMinorNumber); ret != nvml.SUCCESS {
		return 0, ret
	}
	return d.base.Minor, nvml.SUCCESS
}

// GetSerial returns the board's serial number.
func (d *Device) GetSerial() (string, nvml.Return) {
	s, ret := d.enter(getSerial)
	return given(s.Serial, ret)
}

// GetBrand returns the product line.
func (d *Device) GetBrand() (nvml.BrandType, nvml.Return) {
	s, ret := d.enter(getBrand)
	return answer(s.Brand.NVML(), ret)
}

// GetBoardPartNumber returns the board's part number.
func (d *Device) GetBoardPartNumber() (string, nvml.Return) {
	s, ret := d.enter(getBoardPartNumber)
	return given(s.BoardPartNumber, ret)
}

// GetVbiosVersion returns the version of the video BIOS.
func (d *Device) GetVbiosVersion() (string, nvml.Return) {
	s, ret := d.enter(getVbiosVersion)
	return given(s.VBIOSVersion, ret)
}

// GetArchitecture returns the GPU's generation.
func (d *Device) GetArchitecture() (nvml.DeviceArchitecture, nvml.Return) {
	s, ret := d.enter(getArchitecture)
	return s.arch, ret
}

// GetCudaComputeCapability returns the compute capability's two numbers.
func (d *Device) GetCudaComputeCapability() (major, minor int, ret nvml.Return) {
	s, ret := d.enter(getComputeCapability)
	if ret == nvml.SUCCESS && s.ComputeCapability == nil {
		return 8, 0, ret
	}
	capability := block(s.ComputeCapability)
	return capability.Major, capability.Minor, ret
}

// GetNumGpuCores returns the number of CUDA cores. It is not supported under MIG.
func (d *Device) GetNumGpuCores() (int, nvml.Return) {
	s, ret := d.enter(getNumGpuCores)
	return answer(s.NumGPUCores, supported(s.NumGPUCores > 0 && !s.migEnabled(), ret))
}

// digest returns a number that depends on every byte of the texts.
func digest(texts ...string) (sum uint64) {
	for _, text := range texts {
		for i := range len(text) {
			sum = mix(sum ^ uint64(text[i]))
		}
		sum = mix(sum)
	}
	return sum
}

// GetPdi returns the chip's identifier, made from the physical GPU's UUID.
func (d *Device) GetPdi() (nvml.Pdi, nvml.Return) {
	if _, ret := d.enter(getPdi); ret != nvml.SUCCESS {
		return nvml.Pdi{}, ret
	}
	return nvml.Pdi{Value: digest(d.base.UUID)}, nvml.SUCCESS
}

// GetMultiGpuBoard returns 0: every GPU is a board of its own.
func (d *Device) GetMultiGpuBoard() (int, nvml.Return) {
	_, ret := d.enter(getMultiGpuBoard)
	return 0, ret
}

// OnSameBoard returns 1 for a GPU and itself or its MIG devices.
func (d *Device) OnSameBoard(other *Device) (int, nvml.Return) {
	_, ret := d.enter(onSameBoard)
	if ret == nvml.SUCCESS {
		_, ret = other.enter(onSameBoard)
	}
	return flag[int](ret == nvml.SUCCESS && d.gpu == other.gpu), ret
}

// GetCapabilities returns an empty mask: Extended GPU Memory is off.
func (d *Device) GetCapabilities() (nvml.DeviceCapabilities, nvml.Return) {
	_, ret := d.enter(getCapabilities)
	return nvml.DeviceCapabilities{}, ret
}

// GetAddressingMode returns how the GPU reaches host allocations.
func (d *Device) GetAddressingMode() (nvml.DeviceAddressingMode, nvml.Return) {
	s, ret := d.enter(getAddressingMode)
	return nvml.DeviceAddressingMode{Value: uint32(s.addressing)}, supported(s.hasAddressing, ret)
}

// GetPlatformInfo returns the GPU's place in its rack.
func (d *Device) GetPlatformInfo() (nvml.PlatformInfo, nvml.Return) {
	s, ret := d.enter(getPlatformInfo)
	p := block(s.Platform)
	info := nvml.PlatformInfo{
		SlotNumber: p.SlotNumber, TrayIndex: p.TrayIndex, HostId: p.HostID, PeerType: s.peerType, ModuleId: p.ModuleID,
	}
	nvml.SetText(info.ChassisSerialNumber[:], p.ChassisSerialNumber)
	return info, supported(s.Platform != nil, ret)
}

// GetModuleId returns the GPU's id within its node.
func (d *Device) GetModuleId() (int, nvml.Return) {
	s, ret := d.enter(getModuleID)
	return int(block(s.Platform).ModuleID), supported(s.Platform != nil, ret)
}

// GetHostname_v1 returns the hostname kept in the GPU, which may be empty.
func (d *Device) GetHostname_v1() (string, nvml.Return) {
	s, ret := d.enter(getHostname)
	return s.Hostname, ret
}

// SetHostname_v1 keeps a hostname of 1 to 63 printable ASCII characters in the GPU.
func (d *Device) SetHostname_v1(hostname string) nvml.Return {
	return d.record(setHostname, func(_ *state, e edit) nvml.Return {
		unprintable := slices.ContainsFunc([]byte(hostname), func(c byte) bool { return c <= ' ' || c > '~' })
		if unprintable || len(hostname) >= nvml.DEVICE_HOSTNAME_BUFFER_SIZE {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		return setWord(e, "hostname", hostname)
	})
}
