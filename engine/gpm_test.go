package engine

import (
	"math"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func TestGpmSupportFollowsTheArchitectureUnlessSet(t *testing.T) {
	for device, want := range map[string]nvml.Return{
		"architecture: ada": nvml.ERROR_NOT_SUPPORTED, "architecture: hopper": nvml.SUCCESS,
		"gpm: {supported: true}": nvml.SUCCESS, "architecture: hopper, gpm: {supported: false}": nvml.ERROR_NOT_SUPPORTED,
	} {
		r := newRig(t, "device_defaults: {"+device+"}")
		support, ret := r.gpu[0].GpmQueryDeviceSupport()
		result(support.IsSupportedDevice == 1, ret).is(t, want == nvml.SUCCESS)
		sample, _ := r.GpmSampleAlloc()
		returns(t, sample.Get(r.gpu[0]), want)
		returns(t, r.gpu[0].GpmSetStreamingEnabled(1), want)
		if streaming, ret := r.gpu[0].GpmQueryIfStreamingEnabled(); ret != want || (streaming == 1) != (want == nvml.SUCCESS) {
			t.Errorf("%s: streaming is %d, %v", device, streaming, ret)
		}
	}
}

func TestGpmMetricsAverageTwoSamples(t *testing.T) {
	r := newRig(t, switchedRig+"device_defaults: {architecture: hopper, utilization: {gpu: 40, memory: 30, decoder: 7}, gpm: {pcie_tx_mib_per_sec: 1000}}")
	first, _ := r.GpmSampleAlloc()
	second, _ := r.GpmSampleAlloc()
	returns(t, r.gpu[0].GpmSampleGet(first), nvml.SUCCESS)
	returns(t, r.GpmMetricsGet(first, second, nil), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.gpu[1].GpmSampleGet(second), nvml.SUCCESS)
	returns(t, r.GpmMetricsGet(first, second, nil), nvml.ERROR_INVALID_ARGUMENT)
	r.store.SetText("all: {utilization: {gpu: 60}}")
	returns(t, r.gpu[0].GpmSampleGet(second), nvml.SUCCESS)

	metric := func(id nvml.GpmMetricId) outcome[float64] {
		metrics := []nvml.GpmMetric{{MetricId: uint32(id)}}
		returns(t, r.GpmMetricsGet(first, second, metrics), nvml.SUCCESS)
		return result(math.Round(metrics[0].Value), nvml.Return(metrics[0].NvmlReturn))
	}
	for id, want := range map[nvml.GpmMetricId]float64{
		nvml.GPM_METRIC_GRAPHICS_UTIL: 50, nvml.GPM_METRIC_ANY_TENSOR_UTIL: 25, nvml.GPM_METRIC_DRAM_BW_UTIL: 30, nvml.GPM_METRIC_NVDEC_3_UTIL: 7,
		nvml.GPM_METRIC_PCIE_TX_PER_SEC: 500, nvml.GPM_METRIC_PCIE_RX_PER_SEC: 1024,
		nvml.GPM_METRIC_NVLINK_L5_TX_PER_SEC: 12666, nvml.GPM_METRIC_NVLINK_L6_RX_PER_SEC: 0, nvml.GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC: 75994,
	} {
		metric(id).is(t, want)
	}
	metric(9999).fails(t, nvml.ERROR_NOT_SUPPORTED)

	returns(t, first.Free(), nvml.SUCCESS)
	returns(t, first.Free(), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.gpu[0].GpmSampleGet(first), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.GpmMetricsGet(first, second, nil), nvml.ERROR_INVALID_ARGUMENT)
	r.lose("0")
	returns(t, r.gpu[0].GpmSampleGet(second), nvml.ERROR_GPU_IS_LOST)
}
