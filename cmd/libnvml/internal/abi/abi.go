// Package abi lays out the structs of nvml.h that hold a handle, which package
// nvml leaves out. Each is named as in C, so that a test can compare the two.
package abi

import "github.com/boardsmith-dev/boardsmith/engine/nvml"

// EventData is nvmlEventData_t.
type EventData struct {
	Device                           uintptr
	EventType, EventData             uint64
	GpuInstanceId, ComputeInstanceId uint32
}

// GpuInstanceInfo is nvmlGpuInstanceInfo_t.
type GpuInstanceInfo struct {
	Device        uintptr
	Id, ProfileId uint32
	Placement     nvml.GpuInstancePlacement
}

// ComputeInstanceInfo is nvmlComputeInstanceInfo_t.
type ComputeInstanceInfo struct {
	Device, GpuInstance uintptr
	Id, ProfileId       uint32
	Placement           nvml.ComputeInstancePlacement
}

// SystemEventSetCreateRequest_v1 is nvmlSystemEventSetCreateRequest_v1_t.
type SystemEventSetCreateRequest_v1 struct {
	Version uint32
	Set     uintptr
}

// SystemEventSetFreeRequest_v1 is nvmlSystemEventSetFreeRequest_v1_t.
type SystemEventSetFreeRequest_v1 SystemEventSetCreateRequest_v1

// SystemRegisterEventRequest_v1 is nvmlSystemRegisterEventRequest_v1_t.
type SystemRegisterEventRequest_v1 struct {
	Version    uint32
	EventTypes uint64
	Set        uintptr
}

// SystemEventSetWaitRequest_v1 is nvmlSystemEventSetWaitRequest_v1_t.
type SystemEventSetWaitRequest_v1 struct {
	Version, Timeoutms uint32
	Set, Data          uintptr
	DataSize, NumEvent uint32
}

// GpmMetricsGet is nvmlGpmMetricsGet_t. Its array has grown with each release,
// so a caller's may end after NumMetrics entries.
type GpmMetricsGet struct {
	Version, NumMetrics uint32
	Sample1, Sample2    uintptr
	Metrics             [nvml.GPM_METRIC_MAX]GpmMetric
}

// GpmMetric is nvmlGpmMetric_t, with its three names as plain addresses.
type GpmMetric struct {
	MetricId, NvmlReturn uint32
	Value                float64
	MetricInfo           [3]uintptr
}
