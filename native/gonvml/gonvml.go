//go:build cgo && unix

// Package gonvml offers a simulated node as go-nvml's [nvml.Interface], so that a
// Go unit test can run over a profile with no shared library. It needs cgo only
// because go-nvml's types do.
//
// These methods of go-nvml return a handler with private fields, which can call
// nothing but a shared library. They cannot be adapted, and panic with a message
// that names the engine's method to use through [Device] or [GpuInstance]:
//
//   - Device.GetC2cModeInfoV, GetGpuFabricInfoV, GetNvLinkInfo and GetTemperatureV
//   - Device.GetGpuInstanceProfileInfoV and GetGpuInstanceProfileInfoByIdV
//   - Device.GpmQueryDeviceSupportV and Interface.GpmMetricsGetV
//   - GpuInstance.GetComputeInstanceProfileInfoV
//
// Extensions().LookupSymbol reports the C functions that only those reach as
// missing, so code that checks first takes its path for older drivers.
package gonvml

//go:generate go run ./internal/gen

import (
	"fmt"
	"slices"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/native"
)

// New adapts a node. As with the real library, call Init first.
func New(node *engine.Node) nvml.Interface { return newLibrary(node) }

// Load adapts a new node with the profile at path, and the MIG table beside it if
// there is one. The node reads no environment variables, and keeps its changes in
// memory. For a profile that does not load, the error is an [*engine.LoadError].
func Load(path string) (nvml.Interface, error) {
	source, err := native.ReadSource(path)
	if err != nil {
		return nil, err
	}
	table, err := native.ReadOptional(profile.SiblingTable(path))
	if err != nil {
		return nil, err
	}
	node, err := engine.New(profile.Load(source, table), engine.Options{})
	if err != nil {
		return nil, err
	}
	return New(node), nil
}

// Device returns the engine's device behind a handle from this package, or behind
// a struct that embeds one. For any other it returns nil.
func Device(handle nvml.Device) *engine.Device { return unwrap[device](handle).inner }

// GpuInstance is as [Device], for a GPU instance.
func GpuInstance(handle nvml.GpuInstance) *engine.GpuInstance {
	return unwrap[gpuInstance](handle).inner
}

func (x library) ErrorString(ret nvml.Return) string { return ret.Error() }

func (x library) Extensions() nvml.ExtendedInterface { return x }

// behindHandlers lists the C functions that go-nvml reaches only through a handler.
var behindHandlers = []string{
	"nvmlDeviceGetC2cModeInfoV", "nvmlDeviceGetGpuFabricInfoV", "nvmlDeviceGetNvLinkInfo", "nvmlDeviceGetTemperatureV",
	"nvmlDeviceGetGpuInstanceProfileInfoV", "nvmlDeviceGetGpuInstanceProfileInfoByIdV", "nvmlGpuInstanceGetComputeInstanceProfileInfoV",
}

// LookupSymbol succeeds for a function of nvml.h that the profile's driver has.
func (x library) LookupSymbol(name string) error {
	_, declared := slices.BinarySearch(symbols, name)
	if !declared || !x.inner.HasFunction(name) || slices.Contains(behindHandlers, name) {
		return fmt.Errorf("gonvml: undefined symbol: %s", name)
	}
	return nil
}
