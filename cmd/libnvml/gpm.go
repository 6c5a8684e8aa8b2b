//go:build linux && cgo

package main

import (
	"github.com/boardsmith-dev/boardsmith/cmd/libnvml/internal/abi"
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The GPM structs open with a plain number, not a version tag.

func gpmQueryDeviceSupport(device *engine.Device, p address) nvml.Return {
	out := tagged[nvml.GpmSupport](p, nvml.GPM_SUPPORT_VERSION)
	support, ret := device.GpmQueryDeviceSupport()
	return putTagged(out, support, ret)
}

func gpmMetricsGet(node *engine.Node, p address) nvml.Return {
	request := tagged[abi.GpmMetricsGet](p, nvml.GPM_METRICS_GET_VERSION)
	if int(request.NumMetrics) > len(request.Metrics) {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	// Only the ids are read: the rest is often uninitialized, pointers included.
	out := request.Metrics[:request.NumMetrics]
	metrics := make([]nvml.GpmMetric, len(out))
	for i := range metrics {
		metrics[i].MetricId = out[i].MetricId
	}
	ret := node.GpmMetricsGet(gpmSampleTable.get(request.Sample1), gpmSampleTable.get(request.Sample2), metrics)
	if ret != nvml.SUCCESS {
		return ret
	}
	empty := constant("") // Clients print the names, so they may not be null.
	for i, metric := range metrics {
		out[i] = abi.GpmMetric{
			MetricId: metric.MetricId, NvmlReturn: metric.NvmlReturn, Value: metric.Value,
			MetricInfo: [3]uintptr{empty, empty, empty},
		}
	}
	return ret
}
