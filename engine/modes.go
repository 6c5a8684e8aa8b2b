package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	getPersistenceMode    = calls.add("GetPersistenceMode", unaffected, "persistence_mode")
	setPersistenceMode    = calls.add("SetPersistenceMode", guarded, "persistence_mode")
	getComputeMode        = calls.add("GetComputeMode", unaffected, "compute_mode")
	setComputeMode        = calls.add("SetComputeMode", guarded, "compute_mode")
	getDisplayMode        = calls.add("GetDisplayMode", unaffected, "display.mode")
	getDisplayActive      = calls.add("GetDisplayActive", unaffected, "display.active")
	getOperationMode      = calls.add("GetGpuOperationMode", unaffected, "gpu_operation_mode.current", "gpu_operation_mode.pending")
	setOperationMode      = calls.add("SetGpuOperationMode", guarded, "gpu_operation_mode.pending")
	getGspFirmwareMode    = calls.add("GetGspFirmwareMode", unaffected, "gsp_firmware.mode")
	getGspFirmwareVersion = calls.add("GetGspFirmwareVersion", unaffected, "gsp_firmware.version")
	getDriverModel        = calls.add("GetDriverModel", unaffected)
	getDriverModelV2      = calls.add("GetDriverModel_v2", unaffected)
)

// GetPersistenceMode returns whether the driver stays loaded while the GPU is unused.
func (d *Device) GetPersistenceMode() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getPersistenceMode)
	return s.PersistenceMode.NVML(), ret
}

// SetPersistenceMode turns persistence on or off.
func (d *Device) SetPersistenceMode(mode nvml.EnableState) nvml.Return {
	return d.record(setPersistenceMode, func(_ *state, e edit) nvml.Return { return setSwitch(e, "persistence_mode", mode) })
}

// GetComputeMode returns who may create compute contexts.
func (d *Device) GetComputeMode() (nvml.ComputeMode, nvml.Return) {
	s, ret := d.enter(getComputeMode)
	if ret == nvml.SUCCESS && d.part != nil {
		if own := d.part.computeMode.Load(); own != nil {
			return *own, ret
		}
	}
	return s.ComputeMode.NVML(), ret
}

// SetComputeMode sets who may create compute contexts. The format has no key
// for a MIG device's own mode, so other nodes do not see that.
func (d *Device) SetComputeMode(mode nvml.ComputeMode) nvml.Return {
	if d != nil && d.part != nil {
		_, ret := d.enter(setComputeMode)
		if ret = valid(profile.ComputeModeFor(mode) != "", ret); ret == nvml.SUCCESS {
			d.part.computeMode.Store(new(mode))
		}
		return ret
	}
	return d.record(setComputeMode, func(_ *state, e edit) nvml.Return {
		return setWord(e, "compute_mode", profile.ComputeModeFor(mode))
	})
}

// GetDisplayMode returns whether a monitor is connected.
func (d *Device) GetDisplayMode() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getDisplayMode)
	return block(s.Display).Mode.NVML(), ret
}

// GetDisplayActive returns whether the GPU drives a display.
func (d *Device) GetDisplayActive() (nvml.EnableState, nvml.Return) {
	s, ret := d.enter(getDisplayActive)
	return block(s.Display).Active.NVML(), ret
}

// GetGpuOperationMode returns which units are powered, now and after a reboot.
func (d *Device) GetGpuOperationMode() (current, pending nvml.GpuOperationMode, ret nvml.Return) {
	s, ret := d.enter(getOperationMode)
	modes := block(s.GPUOperationMode)
	return modes.Current.NVML(), modes.Pending.NVML(), ret
}

// SetGpuOperationMode sets the mode for after the next reboot.
func (d *Device) SetGpuOperationMode(mode nvml.GpuOperationMode) nvml.Return {
	return d.record(setOperationMode, func(_ *state, e edit) nvml.Return {
		return setWord(e, "gpu_operation_mode.pending", profile.OperationModeFor(mode))
	})
}

// GetGspFirmwareMode returns whether the driver runs on the GSP, which is also
// its default.
func (d *Device) GetGspFirmwareMode() (enabled, byDefault bool, ret nvml.Return) {
	s, ret := d.enter(getGspFirmwareMode)
	enabled = block(s.GSPFirmware).Mode == profile.Enabled
	return enabled, enabled, ret
}

// GetGspFirmwareVersion returns the version of the GSP's firmware.
func (d *Device) GetGspFirmwareVersion() (string, nvml.Return) {
	s, ret := d.enter(getGspFirmwareVersion)
	return given(block(s.GSPFirmware).Version, ret)
}

// GetDriverModel is not supported, as on Linux.
func (d *Device) GetDriverModel() (current, pending nvml.DriverModel, ret nvml.Return) {
	return 0, 0, d.decline(getDriverModel)
}

// GetDriverModel_v2 is not supported, as on Linux.
func (d *Device) GetDriverModel_v2() (current, pending nvml.DriverModel, ret nvml.Return) {
	return 0, 0, d.decline(getDriverModelV2)
}
