package engine

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
)

var (
	getMigMode              = calls.add("GetMigMode", guarded).keysBy(migKeys("mig.mode_current", "mig.mode_pending"))
	setMigMode              = calls.add("SetMigMode", guarded).keysBy(migKeys("mig.mode_current"))
	getMaxMigDeviceCount    = calls.add("GetMaxMigDeviceCount", guarded).keysBy(migKeys("mig.max_gpu_instances"))
	getMigDeviceByIndex     = calls.add("GetMigDeviceHandleByIndex", guarded).keysBy(migLayoutKeys)
	isMigDeviceHandle       = calls.add("IsMigDeviceHandle", guarded)
	getParentOfMigDevice    = calls.add("GetDeviceHandleFromMigDeviceHandle", guarded)
	getGpuInstanceID        = calls.add("GetGpuInstanceId", guarded).keysBy(migLayoutKeys)
	getComputeInstanceID    = calls.add("GetComputeInstanceId", guarded).keysBy(migLayoutKeys)
	getAttributes           = calls.add("GetAttributes", guarded, migTableKey)
	getInstanceProfile      = calls.add("GetGpuInstanceProfileInfo", guarded, migTableKey)
	getInstanceProfileV     = calls.add("GetGpuInstanceProfileInfoV", guarded, migTableKey)
	getInstanceProfileByID  = calls.add("GetGpuInstanceProfileInfoByIdV", guarded, migTableKey)
	getInstancePlacements   = calls.add("GetGpuInstancePossiblePlacements", guarded, migTableKey)
	getInstanceCapacity     = calls.add("GetGpuInstanceRemainingCapacity", guarded).keysBy(migLayoutKeys)
	getGpuInstances         = calls.add("GetGpuInstances", guarded).keysBy(migLayoutKeys)
	getGpuInstanceByID      = calls.add("GetGpuInstanceById", guarded).keysBy(migLayoutKeys)
	createGpuInstance       = calls.add("CreateGpuInstance", guarded).keysBy(migLayoutKeys)
	createPlacedGpuInstance = calls.add("CreateGpuInstanceWithPlacement", guarded).keysBy(migLayoutKeys)
)

const migTableKey = "mig.supported_profiles"

// migKeys explains a reading by keys, or by the table if the GPU lacks one.
func migKeys(keys ...string) func(*Node, *state, Reading) []string {
	return func(n *Node, _ *state, r Reading) []string {
		if within(r.GPU, len(n.gpus)) && n.gpus[r.GPU].mig.table == nil {
			return []string{migTableKey}
		}
		return keys
	}
}

func migLayoutKeys(n *Node, s *state, r Reading) []string {
	if block(s.MIG).ModeCurrent != profile.Enabled {
		return migKeys("mig.mode_current")(n, s, r)
	}
	return migKeys("mig."+mig.KeyExplicit, "mig."+mig.KeyCounted)(n, s, r)
}

// unpartitioned has no instances. A refused call gets it, along with the blank state.
var unpartitioned = partitioning{table: &mig.Table{}}

// enterMIG begins a call that needs a physical GPU with a MIG table.
func (d *Device) enterMIG(c *call) (*partitioning, nvml.Return) {
	if _, ret := d.enter(c); ret != nvml.SUCCESS {
		return &unpartitioned, ret
	}
	if live := d.mig.live.Load(); live != nil && d.part == nil {
		return live, nvml.SUCCESS
	}
	return &unpartitioned, nvml.ERROR_NOT_SUPPORTED
}

// GetMigMode returns the current and the pending mode. A GPU without a MIG
// table answers ERROR_NOT_SUPPORTED, which is how clients tell that it lacks MIG.
func (d *Device) GetMigMode() (int, int, nvml.Return) {
	if _, ret := d.enterMIG(getMigMode); ret != nvml.SUCCESS {
		return 0, 0, ret
	}
	modes := block(d.state.Load().MIG)
	return flag[int](modes.ModeCurrent == profile.Enabled), flag[int](modes.ModePending == profile.Enabled), nvml.SUCCESS
}

// SetMigMode changes the mode at once, and returns the activation status and
// then the call's. Disabling MIG destroys every instance and forgets the
// recorded ones; enabling it creates those that the profile declares.
func (d *Device) SetMigMode(mode int) (nvml.Return, nvml.Return) {
	_, ret := d.enterMIG(setMigMode)
	if ret = valid(mode == nvml.DEVICE_MIG_DISABLE || mode == nvml.DEVICE_MIG_ENABLE, ret); ret != nvml.SUCCESS {
		return ret, ret
	}
	ret = d.record(setMigMode, func(s *state, e edit) nvml.Return {
		return d.changeMigMode(s, e, profile.SwitchFor(nvml.EnableState(mode)))
	})
	return ret, ret
}

func (d *Device) changeMigMode(s *state, e edit, word profile.Switch) nvml.Return {
	if modes := block(s.MIG); modes.ModeCurrent == word && modes.ModePending == word {
		return nvml.SUCCESS
	}
	if live := d.mig.live.Load(); live.enabled && word == profile.Enabled {
		// A change to the pending mode alone must not rebuild the instances.
		live.record(e, live.layout)
	} else if live.enabled {
		e.editor.Prune(e.path("mig." + mig.KeyExplicit))
	}
	set(e, "mig.mode_current", word)
	return set(e, "mig.mode_pending", word)
}

// record makes layout the GPU's own. Profiles go by their published ids.
func (p *partitioning) record(e edit, layout mig.Layout) nvml.Return {
	return set(e, "mig."+mig.KeyExplicit, migwrite.Records(p.table, layout, true))
}

// GetMaxMigDeviceCount returns the most MIG devices that the GPU can have,
// whether or not MIG is on. Without a MIG table, that is 0.
func (d *Device) GetMaxMigDeviceCount() (int, nvml.Return) {
	live, ret := d.enterMIG(getMaxMigDeviceCount)
	if ret == nvml.ERROR_NOT_SUPPORTED {
		return 0, nvml.SUCCESS
	}
	return live.table.Slices, ret
}

// GetMigDeviceHandleByIndex returns a MIG device, counting by GPU instance id
// and then compute instance id. Past the last, it answers ERROR_NOT_FOUND.
func (d *Device) GetMigDeviceHandleByIndex(index int) (*Device, nvml.Return) {
	live, ret := d.enterMIG(getMigDeviceByIndex)
	switch {
	case ret != nvml.SUCCESS && ret != nvml.ERROR_NOT_SUPPORTED:
		return nil, ret
	case index < 0:
		return nil, nvml.ERROR_INVALID_ARGUMENT
	case index >= len(live.devices):
		return nil, nvml.ERROR_NOT_FOUND
	}
	return live.devices[index], nvml.SUCCESS
}

// IsMigDeviceHandle tells a MIG device from a GPU.
func (d *Device) IsMigDeviceHandle() (bool, nvml.Return) {
	_, ret := d.enter(isMigDeviceHandle)
	return ret == nvml.SUCCESS && d.part != nil, ret
}

// GetDeviceHandleFromMigDeviceHandle returns the GPU that a MIG device is part
// of. A GPU's own handle is an invalid argument.
func (d *Device) GetDeviceHandleFromMigDeviceHandle() (*Device, nvml.Return) {
	_, ret := d.enter(getParentOfMigDevice)
	if ret = valid(d != nil && d.part != nil, ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	return d.handle, nvml.SUCCESS
}

// enterPart begins a call that only a MIG device answers.
func (d *Device) enterPart(c *call) nvml.Return {
	_, ret := d.enter(c)
	return supported(d != nil && d.part != nil, ret)
}

// GetGpuInstanceId returns the id of a MIG device's GPU instance.
func (d *Device) GetGpuInstanceId() (int, nvml.Return) {
	if ret := d.enterPart(getGpuInstanceID); ret != nvml.SUCCESS {
		return 0, ret
	}
	return int(d.part.gpuInstance), nvml.SUCCESS
}

// GetComputeInstanceId returns the id of a MIG device's compute instance.
func (d *Device) GetComputeInstanceId() (int, nvml.Return) {
	if ret := d.enterPart(getComputeInstanceID); ret != nvml.SUCCESS {
		return 0, ret
	}
	return int(d.part.computeInstance), nvml.SUCCESS
}

// GetAttributes returns a MIG device's engines and memory.
func (d *Device) GetAttributes() (nvml.DeviceAttributes, nvml.Return) {
	if ret := d.enterPart(getAttributes); ret != nvml.SUCCESS {
		return nvml.DeviceAttributes{}, ret
	}
	live := d.mig.live.Load()
	at := slices.Index(live.devices, d)
	if at < 0 {
		return nvml.DeviceAttributes{}, nvml.ERROR_INVALID_ARGUMENT
	}
	ci := live.computes[at]
	info := computeProfile(ci.row)
	return nvml.DeviceAttributes{
		MultiprocessorCount: info.MultiprocessorCount, SharedCopyEngineCount: info.SharedCopyEngineCount,
		SharedDecoderCount: info.SharedDecoderCount, SharedEncoderCount: info.SharedEncoderCount,
		SharedJpegCount: info.SharedJpegCount, SharedOfaCount: info.SharedOfaCount,
		GpuInstanceSliceCount: uint32(ci.parent.row.Slices), ComputeInstanceSliceCount: info.SliceCount, MemorySizeMB: ci.row.MemoryMiB,
	}, nvml.SUCCESS
}
