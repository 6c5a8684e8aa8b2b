package engine

import (
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	vgpuTypeKeys     = []string{"virtualization.vgpu.types", "virtualization.mode"}
	vgpuInstanceKeys = []string{"virtualization.vgpu.instances", "virtualization.mode"}
	licenseKeys      = []string{
		"virtualization.vgpu.guest.license.product", "virtualization.vgpu.guest.license.state",
		"virtualization.vgpu.guest.license.expiry", "virtualization.mode",
	}

	getVirtualizationMode = calls.add("GetVirtualizationMode", guarded, "virtualization.mode")
	getHostVgpuMode       = calls.add("GetHostVgpuMode", guarded, "virtualization.host_vgpu_mode")
	getSupportedVgpus     = calls.add("GetSupportedVgpus", guarded, vgpuTypeKeys...)
	getCreatableVgpus     = calls.add("GetCreatableVgpus", guarded, vgpuTypeKeys...)
	getVgpuMaxInstances   = calls.add("VgpuTypeGetMaxInstances", guarded, vgpuTypeKeys...)
	getActiveVgpus        = calls.add("GetActiveVgpus", guarded, vgpuInstanceKeys...)
	getLicensableFeatures = calls.add("GetGridLicensableFeatures", guarded, licenseKeys...)
	getLicenseState       = calls.add("GetGridLicenseState", guarded, licenseKeys[1:]...)
)

// vgpuAs returns the GPU's vgpu block if it is in this mode, and else nil.
func (s *state) vgpuAs(mode nvml.GpuVirtualizationMode) *profile.VGPU {
	if v := block(s.Virtualization); v.Mode.NVML() == mode {
		return v.VGPU
	}
	return nil
}

func (s *state) vgpuHost() *profile.VGPU { return s.vgpuAs(nvml.GPU_VIRTUALIZATION_MODE_HOST_VGPU) }

func (s *state) vgpuGuest() *profile.VGPUGuest {
	return block(s.vgpuAs(nvml.GPU_VIRTUALIZATION_MODE_VGPU)).Guest
}

// vgpuType returns the host's type with this id, or nil.
func (s *state) vgpuType(id uint32) *profile.VGPUType {
	types := block(s.vgpuHost()).Types
	for i := range types {
		if types[i].ID == id {
			return &types[i]
		}
	}
	return nil
}

// runningVgpus are a host's instances, which are all of one type.
type runningVgpus struct {
	// kind is nil on an idle host.
	kind  *profile.VGPUType
	count uint32
}

// readRunningVgpus counts only instances of the first type, up to its limit. A
// profile that asks for more is refused, but overrides are not checked for that.
func readRunningVgpus(host profile.VGPU) (r runningVgpus) {
	for _, instances := range host.Instances {
		for i := range host.Types {
			if t := &host.Types[i]; t.Name == instances.Type && instances.Count >= 0 && (r.kind == nil || r.kind == t) {
				added := narrow(min(max(instances.Count, 1), vgpuIDsPerGPU))
				r = runningVgpus{t, min(r.count+added, t.MaxInstances, vgpuIDsPerGPU-1)}
			}
		}
	}
	return r
}

// GetVirtualizationMode returns the GPU's role, which is NONE on bare metal.
func (d *Device) GetVirtualizationMode() (nvml.GpuVirtualizationMode, nvml.Return) {
	s, ret := d.enter(getVirtualizationMode)
	return block(s.Virtualization).Mode.NVML(), ret
}

// enterHost begins a call that only a vGPU host supports.
func (d *Device) enterHost(c *call) (*state, nvml.Return) {
	s, ret := d.enter(c)
	return s, supported(s.vgpuHost() != nil, ret)
}

// GetHostVgpuMode reports whether a vGPU host uses SR-IOV.
func (d *Device) GetHostVgpuMode() (nvml.HostVgpuMode, nvml.Return) {
	s, ret := d.enterHost(getHostVgpuMode)
	mode, known := block(s.Virtualization).HostVGPUMode.NVML()
	return answer(mode, supported(known, ret))
}

func (n *Node) vgpuTypes(types ...profile.VGPUType) []VgpuTypeId {
	handles := make([]VgpuTypeId, len(types))
	for i := range types {
		handles[i] = n.VgpuType(types[i].ID)
	}
	return handles
}

// GetSupportedVgpus returns a host's types in written order.
func (d *Device) GetSupportedVgpus() ([]VgpuTypeId, nvml.Return) {
	s, ret := d.enterHost(getSupportedVgpus)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	return d.node.vgpuTypes(s.vgpuHost().Types...), nvml.SUCCESS
}

// GetCreatableVgpus returns the types that could still be started: any on an
// idle host, and else the one that runs, until it has its max_instances.
func (d *Device) GetCreatableVgpus() ([]VgpuTypeId, nvml.Return) {
	s, ret := d.enterHost(getCreatableVgpus)
	switch running := s.vgpus; {
	case ret != nvml.SUCCESS:
		return nil, ret
	case running.kind == nil:
		return d.node.vgpuTypes(s.vgpuHost().Types...), nvml.SUCCESS
	case running.count < running.kind.MaxInstances:
		return d.node.vgpuTypes(*running.kind), nvml.SUCCESS
	}
	return d.node.vgpuTypes(), nvml.SUCCESS
}

// VgpuTypeGetMaxInstances returns the most instances of a type that the GPU can run.
func (d *Device) VgpuTypeGetMaxInstances(id VgpuTypeId) (int, nvml.Return) {
	s, ret := d.enterHost(getVgpuMaxInstances)
	t := s.vgpuType(id.id)
	return answer(int(block(t).MaxInstances), valid(t != nil, ret))
}

// GetActiveVgpus returns the instances that run on a host.
func (d *Device) GetActiveVgpus() ([]VgpuInstance, nvml.Return) {
	s, ret := d.enterHost(getActiveVgpus)
	if ret != nvml.SUCCESS {
		return nil, ret
	}
	instances := make([]VgpuInstance, s.vgpus.count)
	for i := range instances {
		instances[i] = d.node.VgpuInstance(uint32((d.base.Index+1)*vgpuIDsPerGPU + i + 1))
	}
	return instances, nvml.SUCCESS
}

func licensed(guest *profile.VGPUGuest) bool {
	return guest != nil && guest.License != nil && guest.License.State != profile.Unlicensed
}

// GetGridLicensableFeatures returns a guest's one feature, its vGPU product.
// Any other GPU reports that it does not support licensing.
func (d *Device) GetGridLicensableFeatures() (features nvml.GridLicensableFeatures, ret nvml.Return) {
	s, ret := d.enter(getLicensableFeatures)
	guest := s.vgpuGuest()
	if guest == nil {
		return features, ret
	}
	features.IsGridLicenseSupported, features.LicensableFeaturesCount = 1, 1
	feature, license := &features.GridLicensableFeatures[0], block(guest.License)
	feature.FeatureCode, feature.FeatureEnabled = uint32(nvml.GRID_LICENSE_FEATURE_CODE_VGPU), 1
	feature.FeatureState = flag[uint32](licensed(guest))
	nvml.SetText(feature.ProductName[:], license.Product)
	feature.LicenseExpiry = licenseExpiry(license.Expiry, licensed(guest))
	return features, nvml.SUCCESS
}

func licenseExpiry(written string, held bool) nvml.GridLicenseExpiry {
	switch {
	case !held:
		return nvml.GridLicenseExpiry{Status: nvml.GRID_LICENSE_EXPIRY_NOT_AVAILABLE}
	case written == "":
		return nvml.GridLicenseExpiry{Status: nvml.GRID_LICENSE_EXPIRY_PERMANENT}
	}
	at, err := time.Parse(time.RFC3339, written)
	if err != nil {
		return nvml.GridLicenseExpiry{Status: nvml.GRID_LICENSE_EXPIRY_INVALID}
	}
	at = at.UTC()
	return nvml.GridLicenseExpiry{
		Year: uint32(at.Year()), Month: uint16(at.Month()), Day: uint16(at.Day()),
		Hour: uint16(at.Hour()), Min: uint16(at.Minute()), Sec: uint16(at.Second()), Status: nvml.GRID_LICENSE_EXPIRY_VALID,
	}
}

// GetGridLicenseState returns a guest's GRID_LICENSE_STATE. NVML has no such
// call; nvidia-smi asks through the library's internal table.
func (d *Device) GetGridLicenseState() (uint32, nvml.Return) {
	s, ret := d.enter(getLicenseState)
	if licensed(s.vgpuGuest()) {
		return nvml.GRID_LICENSE_STATE_LICENSED, ret
	}
	return answer[uint32](nvml.GRID_LICENSE_STATE_UNLICENSED, supported(s.vgpuGuest() != nil, ret))
}
