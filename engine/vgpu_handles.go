package engine

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
)

// vgpuIDsPerGPU makes an instance's id name its GPU: 1001 is the first of GPU 0.
const vgpuIDsPerGPU = 1000

// onVgpu describes all the calls on types and instances. Every driver has them.
var onVgpu = keyed(unaffected)

// VgpuTypeId is a handle to a type of virtual GPU. The calls on a type that no
// visible host offers answer ERROR_INVALID_ARGUMENT.
type VgpuTypeId struct {
	node *Node
	id   uint32
}

// VgpuType returns the handle of the type with this id. The id need not exist.
func (n *Node) VgpuType(id uint32) VgpuTypeId { return VgpuTypeId{n, id} }

// GetID returns the type's id.
func (v VgpuTypeId) GetID() uint32 { return v.id }

// enter finds the first GPU that offers the type, and returns its entry for the type and its ids.
func (v VgpuTypeId) enter() (profile.VGPUType, *nvml.PciInfo, nvml.Return) {
	ret := nvml.ERROR_INVALID_ARGUMENT
	if v.node != nil {
		ret = v.node.enter(onVgpu)
	}
	if ret == nvml.SUCCESS {
		for _, g := range v.node.visible() {
			if t := g.state.Load().vgpuType(v.id); t != nil {
				return *t, &g.pci, nvml.SUCCESS
			}
		}
	}
	return profile.VGPUType{}, nil, valid(false, ret)
}

// GetName returns the type's name.
func (v VgpuTypeId) GetName() (string, nvml.Return) {
	t, _, ret := v.enter()
	return t.Name, ret
}

// GetClass returns the type's class.
func (v VgpuTypeId) GetClass() (string, nvml.Return) {
	t, _, ret := v.enter()
	return answer(cmp.Or(t.Class, "Compute"), ret)
}

// GetLicense returns the licences that the type can run under.
func (v VgpuTypeId) GetLicense() (string, nvml.Return) {
	t, _, ret := v.enter()
	return t.License, ret
}

// GetFramebufferSize returns the memory of one instance in bytes.
func (v VgpuTypeId) GetFramebufferSize() (uint64, nvml.Return) {
	t, _, ret := v.enter()
	return mebibytes(t.FramebufferMiB), ret
}

// GetDeviceID returns the PCI ids that a guest sees.
func (v VgpuTypeId) GetDeviceID() (device, subsystem uint64, ret nvml.Return) {
	t, board, ret := v.enter()
	return uint64(cmp.Or(t.DeviceID, block(board).PciDeviceId)), uint64(cmp.Or(t.SubsystemID, block(board).PciSubSystemId)), ret
}

// GetMaxInstances is [Device.VgpuTypeGetMaxInstances].
func (v VgpuTypeId) GetMaxInstances(d *Device) (int, nvml.Return) {
	return d.VgpuTypeGetMaxInstances(v)
}

// GetMaxInstancesPerVm returns the most instances that one VM can have.
func (v VgpuTypeId) GetMaxInstancesPerVm() (int, nvml.Return) {
	t, _, ret := v.enter()
	return answer(int(max(t.MaxInstancesPerVM, 1)), ret)
}

// GetNumDisplayHeads returns the number of display heads.
func (v VgpuTypeId) GetNumDisplayHeads() (int, nvml.Return) {
	t, _, ret := v.enter()
	return answer(int(max(t.NumDisplayHeads, 1)), ret)
}

// GetResolution returns the highest resolution of one of the heads.
func (v VgpuTypeId) GetResolution(head int) (width, height uint32, ret nvml.Return) {
	t, _, ret := v.enter()
	if ret = valid(within(head, int(max(t.NumDisplayHeads, 1))), ret); ret != nvml.SUCCESS {
		return 0, 0, ret
	}
	if t.Resolution == nil {
		return 4096, 2160, nvml.SUCCESS
	}
	return t.Resolution.Width, t.Resolution.Height, nvml.SUCCESS
}

// GetFrameRateLimit returns the cap on the frame rate. A type without one does not support the call.
func (v VgpuTypeId) GetFrameRateLimit() (uint32, nvml.Return) {
	t, _, ret := v.enter()
	return given(t.FrameRateLimit, ret)
}

// GetCapabilities reports that the type has none of the optional capabilities.
// nvidia-smi 550 crashes in "vgpu -s -v" if this call fails.
func (v VgpuTypeId) GetCapabilities(capability nvml.VgpuCapability) (bool, nvml.Return) {
	_, _, ret := v.enter()
	return false, valid(within(capability, nvml.VGPU_CAP_COUNT), ret)
}

// GetGpuInstanceProfileId returns the MIG profile that backs the type, or all ones if none does.
func (v VgpuTypeId) GetGpuInstanceProfileId() (uint32, nvml.Return) {
	t, _, ret := v.enter()
	if t.GPUInstanceProfileID == nil {
		return answer[uint32](math.MaxUint32, ret)
	}
	return *t.GPUInstanceProfileID, ret
}

// VgpuInstance is a handle to a running virtual GPU. The calls on id 0 answer
// ERROR_INVALID_ARGUMENT, and those on any other that no visible host runs,
// ERROR_NOT_FOUND. Each instance has a VM of its own, in which no driver ever loads.
type VgpuInstance struct {
	node *Node
	id   uint32
}

// VgpuInstance returns the handle of the instance with this id. The id need not exist.
func (n *Node) VgpuInstance(id uint32) VgpuInstance { return VgpuInstance{n, id} }

// GetID returns the instance's id.
func (v VgpuInstance) GetID() uint32 { return v.id }

// enter returns the instance's GPU, which is nil if the call is refused, and its type.
func (v VgpuInstance) enter() (*gpu, profile.VGPUType, nvml.Return) {
	if v.node == nil {
		return nil, profile.VGPUType{}, nvml.ERROR_INVALID_ARGUMENT
	}
	if ret := valid(v.id != 0, v.node.enter(onVgpu)); ret != nvml.SUCCESS {
		return nil, profile.VGPUType{}, ret
	}
	for _, g := range v.node.visible() {
		running := g.state.Load().vgpus
		if place := v.id % vgpuIDsPerGPU; int(v.id/vgpuIDsPerGPU) == g.base.Index+1 && place >= 1 && place <= running.count {
			return g, *running.kind, nvml.SUCCESS
		}
	}
	return nil, profile.VGPUType{}, nvml.ERROR_NOT_FOUND
}

func (v VgpuInstance) exists() nvml.Return {
	_, _, ret := v.enter()
	return ret
}

// uuid derives one of the instance's UUIDs from its GPU's, so that every process agrees on it.
func (v VgpuInstance) uuid(purpose string) (string, nvml.Return) {
	g, _, ret := v.enter()
	if ret != nvml.SUCCESS {
		return "", ret
	}
	return strings.TrimPrefix(uuids.Derive(fmt.Sprintf("%s %s %d", purpose, g.base.UUID, v.id)), "GPU-"), nvml.SUCCESS
}

// GetUUID returns the instance's UUID.
func (v VgpuInstance) GetUUID() (string, nvml.Return) { return v.uuid("vgpu") }

// GetMdevUUID returns the UUID of the instance's mediated device, which is its own.
func (v VgpuInstance) GetMdevUUID() (string, nvml.Return) { return v.GetUUID() }

// GetVmID returns the UUID of the instance's VM.
func (v VgpuInstance) GetVmID() (string, nvml.VgpuVmIdType, nvml.Return) {
	id, ret := v.uuid("vm")
	return id, nvml.VGPU_VM_ID_UUID, ret
}

// GetType returns the instance's type.
func (v VgpuInstance) GetType() (VgpuTypeId, nvml.Return) {
	_, t, ret := v.enter()
	return answer(VgpuTypeId{v.node, t.ID}, ret)
}

// GetFrameRateLimit returns that of the instance's type.
func (v VgpuInstance) GetFrameRateLimit() (uint32, nvml.Return) {
	_, t, ret := v.enter()
	return given(t.FrameRateLimit, ret)
}

// GetEccMode returns the host GPU's current mode.
func (v VgpuInstance) GetEccMode() (nvml.EnableState, nvml.Return) {
	g, _, ret := v.enter()
	if ret != nvml.SUCCESS {
		return 0, ret
	}
	return block(g.state.Load().ECC).ModeCurrent.NVML(), nvml.SUCCESS
}

// GetGpuInstanceId returns the instance's place on its GPU, from 0, if MIG backs
// its type, and else all ones.
func (v VgpuInstance) GetGpuInstanceId() (int, nvml.Return) {
	_, t, ret := v.enter()
	id := v.id%vgpuIDsPerGPU - 1
	if t.GPUInstanceProfileID == nil {
		id = math.MaxUint32
	}
	return answer(int(id), ret)
}

// GetVmDriverVersion returns what NVML does until a driver loads in the VM.
func (v VgpuInstance) GetVmDriverVersion() (string, nvml.Return) {
	return answer("Not Available", v.exists())
}

// GetGpuPciId returns what NVML does until a driver loads in the VM.
func (v VgpuInstance) GetGpuPciId() (string, nvml.Return) {
	return answer("00000000:00:00.0", v.exists())
}

// GetFbUsage returns 0 bytes.
func (v VgpuInstance) GetFbUsage() (uint64, nvml.Return) { return 0, v.exists() }

// GetLicenseStatus returns 1: a host takes its instances to be licensed.
func (v VgpuInstance) GetLicenseStatus() (int, nvml.Return) { return answer(1, v.exists()) }

// GetLicenseInfo reports a licence that never runs out.
func (v VgpuInstance) GetLicenseInfo() (nvml.VgpuLicenseInfo, nvml.Return) {
	return answer(nvml.VgpuLicenseInfo{
		IsLicensed: 1, CurrentState: nvml.GRID_LICENSE_STATE_LICENSED,
		LicenseExpiry: nvml.VgpuLicenseExpiry{Status: nvml.GRID_LICENSE_EXPIRY_PERMANENT},
	}, v.exists())
}

// GetAccountingMode reports that the instance keeps no records.
func (v VgpuInstance) GetAccountingMode() (nvml.EnableState, nvml.Return) {
	return nvml.FEATURE_DISABLED, v.exists()
}

// GetEncoderStats reports an idle encoder.
func (v VgpuInstance) GetEncoderStats() (sessions int, averageFps, averageLatency uint32, ret nvml.Return) {
	return 0, 0, 0, v.exists()
}

// GetFBCStats reports that nothing captures the frame buffer.
func (v VgpuInstance) GetFBCStats() (nvml.FBCStats, nvml.Return) { return nvml.FBCStats{}, v.exists() }
