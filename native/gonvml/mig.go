//go:build cgo && unix

package gonvml

import "github.com/NVIDIA/go-nvml/pkg/nvml"

func (x gpuInstance) GetInfo() (nvml.GpuInstanceInfo, nvml.Return) {
	info, ret := x.inner.GetInfo()
	return nvml.GpuInstanceInfo{
		Device: x.wrapDevice(info.Device), Id: info.Id, ProfileId: info.ProfileId,
		Placement: nvml.GpuInstancePlacement(info.Placement),
	}, nvml.Return(ret)
}

func (x computeInstance) GetInfo() (nvml.ComputeInstanceInfo, nvml.Return) {
	info, ret := x.inner.GetInfo()
	return nvml.ComputeInstanceInfo{
		Device: x.wrapDevice(info.Device), GpuInstance: x.wrapGpuInstance(info.GpuInstance),
		Id: info.Id, ProfileId: info.ProfileId, Placement: nvml.ComputeInstancePlacement(info.Placement),
	}, nvml.Return(ret)
}
