//go:build linux && cgo

package main

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Of these calls' current and pending modes either may be null, though not
// both. nvidia-smi asks for one at a time.

func deviceGetDriverModel(device *engine.Device, current, pending address) nvml.Return {
	return putModes(device.GetDriverModel, current, pending)
}

func deviceGetDriverModel_v2(device *engine.Device, current, pending address) nvml.Return {
	return putModes(device.GetDriverModel_v2, current, pending)
}

func deviceGetGpuOperationMode(device *engine.Device, current, pending address) nvml.Return {
	return putModes(device.GetGpuOperationMode, current, pending)
}

func putModes[Mode ~int32](get func() (Mode, Mode, nvml.Return), current, pending address) nvml.Return {
	if current == 0 && pending == 0 {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	now, next, ret := get()
	if current != 0 {
		put(ref[Mode](current), now, ret)
	}
	if pending != 0 {
		put(ref[Mode](pending), next, ret)
	}
	return ret
}
