//go:build cgo && unix

package gonvml

import "github.com/NVIDIA/go-nvml/pkg/nvml"

// unadaptable explains a panic. Returning an empty handler instead would end the
// test in the dynamic linker, with no trace of the cause.
func unadaptable(method, instead string) string {
	return "gonvml: " + method + " returns a handler that works only over a shared library; call " + instead
}

func onDevice(method string) string { return unadaptable(method, "gonvml.Device(device)."+method) }

func (device) GetC2cModeInfoV() nvml.C2cModeInfoHandler     { panic(onDevice("GetC2cModeInfoV")) }
func (device) GetGpuFabricInfoV() nvml.GpuFabricInfoHandler { panic(onDevice("GetGpuFabricInfoV")) }
func (device) GetNvLinkInfo() nvml.NvLinkInfoHandler        { panic(onDevice("GetNvLinkInfo")) }
func (device) GetTemperatureV() nvml.TemperatureHandler     { panic(onDevice("GetTemperatureV")) }

func (device) GetGpuInstanceProfileInfoV(int) nvml.GpuInstanceProfileInfoHandler {
	panic(onDevice("GetGpuInstanceProfileInfoV"))
}

func (device) GetGpuInstanceProfileInfoByIdV(int) nvml.GpuInstanceProfileInfoByIdHandler {
	panic(onDevice("GetGpuInstanceProfileInfoByIdV"))
}

func (device) GpmQueryDeviceSupportV() nvml.GpmSupportV {
	panic(unadaptable("GpmQueryDeviceSupportV", "GpmQueryDeviceSupport"))
}

func (library) GpmMetricsGetV(*nvml.GpmMetricsGetType) nvml.GpmMetricsGetVType {
	panic(unadaptable("GpmMetricsGetV", "GpmMetricsGet"))
}

func (gpuInstance) GetComputeInstanceProfileInfoV(int, int) nvml.ComputeInstanceProfileInfoHandler {
	panic(unadaptable("GetComputeInstanceProfileInfoV", "gonvml.GpuInstance(instance).GetComputeInstanceProfileInfoV"))
}
