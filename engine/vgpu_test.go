package engine

import (
	"math"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const vgpuHostRig = `
device_defaults:
  ecc: {mode_current: enabled}
  virtualization:
    mode: host_vgpu
    host_vgpu_mode: sriov
    vgpu:
      instances: [{type: small}, {type: small, count: 2}]
      types:
        - {id: 9, name: small, framebuffer_mib: 1024, max_instances: 4}
        - {id: 5, name: large, framebuffer_mib: 4096, max_instances: 1, class: Quadro, license: L, num_display_heads: 2, max_instances_per_vm: 3,
           resolution: {width: 800, height: 600}, frame_rate_limit: 60, gpu_instance_profile_id: 0, device_id: 0x123410DE}
`

func TestVgpuTypes(t *testing.T) {
	r := newRig(t, vgpuHostRig)
	small, large := r.VgpuType(9), r.VgpuType(5)
	result(r.gpu[0].GetVirtualizationMode()).is(t, nvml.GPU_VIRTUALIZATION_MODE_HOST_VGPU)
	result(r.gpu[0].GetHostVgpuMode()).is(t, nvml.HOST_VGPU_MODE_SRIOV)
	result(r.gpu[0].GetSupportedVgpus()).is(t, []VgpuTypeId{small, large})
	result(small.GetName()).is(t, "small")
	result(small.GetClass()).is(t, "Compute")
	result(large.GetClass()).is(t, "Quadro")
	result(large.GetLicense()).is(t, "L")
	result(small.GetFramebufferSize()).is(t, 1<<30)
	result(small.GetMaxInstances(r.gpu[0])).is(t, 4)
	result(small.GetMaxInstancesPerVm()).is(t, 1)
	result(large.GetMaxInstancesPerVm()).is(t, 3)
	result(small.GetNumDisplayHeads()).is(t, 1)
	result(small.GetFrameRateLimit()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(large.GetFrameRateLimit()).is(t, 60)
	result(large.GetCapabilities(nvml.VGPU_CAP_GPUDIRECT)).is(t, false)
	result(large.GetCapabilities(nvml.VGPU_CAP_COUNT)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(small.GetGpuInstanceProfileId()).is(t, math.MaxUint32)
	result(large.GetGpuInstanceProfileId()).is(t, 0)
	device, subsystem, ret := large.GetDeviceID()
	result([]uint64{device, subsystem}, ret).is(t, []uint64{0x123410DE, 0x16C110DE})
	for handle, want := range map[VgpuTypeId][]uint32{small: {4096, 2160}, large: {800, 600}} {
		width, height, ret := handle.GetResolution(0)
		result([]uint32{width, height}, ret).is(t, want)
	}
	_, _, ret = small.GetResolution(1)
	returns(t, ret, nvml.ERROR_INVALID_ARGUMENT)
	result(r.VgpuType(6).GetName()).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(r.VgpuType(6).GetMaxInstances(r.gpu[0])).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(VgpuTypeId{}.GetClass()).fails(t, nvml.ERROR_INVALID_ARGUMENT)
}

func TestAHostCreatesOneTypeUntilItIsFull(t *testing.T) {
	r := newRig(t, vgpuHostRig)
	r.store.SetText(`devices:
  "1": {virtualization: {vgpu: {instances: []}}}
  "2": {virtualization: {vgpu: {instances: [{type: small, count: 1000}, {type: large}]}}}
  "3": {virtualization: {vgpu: null}}`)
	result(r.gpu[0].GetCreatableVgpus()).is(t, []VgpuTypeId{r.VgpuType(9)})
	result(r.gpu[1].GetCreatableVgpus()).is(t, []VgpuTypeId{r.VgpuType(9), r.VgpuType(5)})
	result(r.gpu[2].GetCreatableVgpus()).is(t, []VgpuTypeId{})
	active, ret := r.gpu[2].GetActiveVgpus()
	result(len(active), ret).is(t, 4)
	result(r.gpu[3].GetSupportedVgpus()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	r.lose("0")
	result(r.gpu[0].GetActiveVgpus()).fails(t, nvml.ERROR_GPU_IS_LOST)
}

func TestVgpuInstances(t *testing.T) {
	r := newRig(t, vgpuHostRig)
	other, uuids := r.process(), map[string]bool{}
	for _, d := range r.gpu {
		active, _ := d.GetActiveVgpus()
		for _, instance := range active {
			uuid, _ := instance.GetMdevUUID()
			vm, _, _ := instance.GetVmID()
			uuids[uuid], uuids[vm] = true, true
			result(other.VgpuInstance(instance.GetID()).GetUUID()).is(t, uuid)
		}
	}
	result(len(uuids), nvml.SUCCESS).is(t, 4*3*2)
	instance := r.VgpuInstance(2003)
	result(instance.GetType()).is(t, r.VgpuType(9))
	result(instance.GetEccMode()).is(t, nvml.FEATURE_ENABLED)
	result(instance.GetGpuInstanceId()).is(t, math.MaxUint32)
	result(instance.GetVmDriverVersion()).is(t, "Not Available")
	license, ret := instance.GetLicenseInfo()
	result(license.CurrentState, ret).is(t, nvml.GRID_LICENSE_STATE_LICENSED)
	result(r.VgpuInstance(0).GetUUID()).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	for _, id := range []uint32{1, 2000, 2004, 5001} {
		result(r.VgpuInstance(id).GetType()).fails(t, nvml.ERROR_NOT_FOUND)
	}
	result(r.process(func(o *Options) { o.Visible = []int{0} }).VgpuInstance(2003).GetUUID()).fails(t, nvml.ERROR_NOT_FOUND)
}

func TestAGuestReportsItsLicence(t *testing.T) {
	r := newRig(t, `
device_defaults:
  virtualization:
    mode: vgpu
    vgpu: {guest: {host_driver_version: "580.65", host_driver_branch: r580, license: {product: P, expiry: "2030-01-31T23:30:05-01:00"}}}`)
	features, ret := r.gpu[0].GetGridLicensableFeatures()
	want := nvml.GridLicensableFeature{FeatureCode: 1, FeatureState: 1, FeatureEnabled: 1, ProductName: [128]int8{'P'},
		LicenseExpiry: nvml.GridLicenseExpiry{Year: 2030, Month: 2, Day: 1, Min: 30, Sec: 5, Status: nvml.GRID_LICENSE_EXPIRY_VALID}}
	result(features.GridLicensableFeatures[:features.LicensableFeaturesCount], ret).is(t, []nvml.GridLicensableFeature{want})
	result(r.gpu[0].GetGridLicenseState()).is(t, nvml.GRID_LICENSE_STATE_LICENSED)
	r.store.SetText("all: {virtualization: {vgpu: {guest: {license: {state: unlicensed}}}}}")
	features, ret = r.gpu[0].GetGridLicensableFeatures()
	result(features.GridLicensableFeatures[0].FeatureState, ret).is(t, 0)
	result(r.gpu[0].GetGridLicenseState()).is(t, nvml.GRID_LICENSE_STATE_UNLICENSED)
}

func TestBareMetalHasNoVgpus(t *testing.T) {
	d := newRig(t, "").gpu[0]
	result(d.GetVirtualizationMode()).is(t, nvml.GPU_VIRTUALIZATION_MODE_NONE)
	result(d.GetGridLicensableFeatures()).is(t, nvml.GridLicensableFeatures{})
	result(d.GetGridLicenseState()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(d.GetHostVgpuMode()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(d.GetCreatableVgpus()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(d.GetActiveVgpus()).fails(t, nvml.ERROR_NOT_SUPPORTED)
}
