package engine

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func TestADrainHidesAGPUFromLaterProcesses(t *testing.T) {
	r := newRig(t, "device_defaults: {persistence_mode: enabled}")
	byText := &nvml.PciInfo{Bus: 0x1C}
	nvml.SetText(byText.BusId[:], "00000000:1b:00.0")
	byNumber := &nvml.PciInfo{Bus: 0x1B}
	returns(t, r.DeviceModifyDrainState(byText, nvml.FEATURE_ENABLED), nvml.ERROR_IN_USE)
	returns(t, r.DeviceRemoveGpu(byText), nvml.ERROR_IN_USE)
	returns(t, r.gpu[1].SetPersistenceMode(nvml.FEATURE_DISABLED), nvml.SUCCESS)
	returns(t, r.DeviceModifyDrainState(byText, 2), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.DeviceModifyDrainState(byText, nvml.FEATURE_ENABLED), nvml.SUCCESS)
	result(r.DeviceGetCount()).is(t, 4)

	later := r.process()
	result(later.DeviceGetCount()).is(t, 3)
	result(later.DeviceQueryDrainState(byNumber)).is(t, nvml.FEATURE_ENABLED)
	returns(t, later.DeviceModifyDrainState(byNumber, nvml.FEATURE_DISABLED), nvml.SUCCESS)
	result(r.DeviceQueryDrainState(byText)).is(t, nvml.FEATURE_DISABLED)
	result(r.process().DeviceGetCount()).is(t, 4)

	for _, nowhere := range []*nvml.PciInfo{nil, {Bus: 0x1D}} {
		result(r.DeviceQueryDrainState(nowhere)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
		returns(t, r.DeviceModifyDrainState(nowhere, nvml.FEATURE_ENABLED), nvml.ERROR_INVALID_ARGUMENT)
	}
}

func TestRemovedGPUsComeBackWhenDiscovered(t *testing.T) {
	r := newRig(t, "")
	r.store.SetText(`devices: {"2": {processes: [{pid: 1}]}}`)
	first, second := &nvml.PciInfo{Bus: 0x1A}, &nvml.PciInfo{Bus: 0x1B}
	returns(t, r.DeviceRemoveGpu(&nvml.PciInfo{Bus: 0x1C}), nvml.ERROR_IN_USE)
	returns(t, r.DeviceRemoveGpu_v2(first, 2, nvml.PCIE_LINK_KEEP), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.DeviceRemoveGpu_v2(first, nvml.DETACH_GPU_KEEP, 2), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.DeviceModifyDrainState(first, nvml.FEATURE_ENABLED), nvml.SUCCESS)
	returns(t, r.DeviceRemoveGpu(first), nvml.SUCCESS)
	returns(t, r.DeviceRemoveGpu(second), nvml.SUCCESS)
	result(r.DeviceGetHandleByIndex(0)).is(t, r.gpu[2])
	result(r.DeviceQueryDrainState(first)).fails(t, nvml.ERROR_INVALID_ARGUMENT)

	returns(t, r.DeviceDiscoverGpus(nil), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.DeviceDiscoverGpus(second), nvml.SUCCESS)
	result(r.DeviceGetHandleByIndex(0)).is(t, r.gpu[1])
	everywhere := &nvml.PciInfo{}
	nvml.SetText(everywhere.BusId[:], "0000:1B:00.0")
	returns(t, r.DeviceDiscoverGpus(everywhere), nvml.SUCCESS)
	result(r.process().DeviceGetCount()).is(t, 4)
}

func TestExcludedGPUsAreOnlyListed(t *testing.T) {
	r := newRig(t, "")
	result(r.GetExcludedDeviceCount()).is(t, 0)
	r.store.SetText(`devices: {"3": {excluded: true}, "1": {excluded: true}}`)
	result(r.GetExcludedDeviceCount()).is(t, 2)
	result(r.DeviceGetCount()).is(t, 2)
	info, ret := r.GetExcludedDeviceInfoByIndex(1)
	result([]string{nvml.Text(info.PciInfo.BusId[:]), nvml.Text(info.Uuid[:])}, ret).is(t, []string{"00000001:1D:00.0", r.gpu[3].base.UUID})
	result(r.GetExcludedDeviceInfoByIndex(2)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(r.DeviceQueryDrainState(&info.PciInfo)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
}
