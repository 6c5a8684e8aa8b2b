package engine

import (
	"cmp"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

const defaultPCIeMiBPerSec = 2048

var (
	queryGpmSupport = calls.add("GpmQueryDeviceSupport", unaffected, "gpm.supported", "architecture")
	allocGpmSample  = calls.add("GpmSampleAlloc", unaffected)
	getGpmSample    = calls.add("GpmSampleGet", guarded, "gpm.supported", "architecture")
	getGpmMetrics   = calls.add("GpmMetricsGet", unaffected, "dynamic_metrics.utilization", "utilization")
	queryStreaming  = calls.add("GpmQueryIfStreamingEnabled", guarded, "gpm.supported", "architecture")
	setStreaming    = calls.add("GpmSetStreamingEnabled", guarded, "gpm.supported", "architecture")
)

// GpmSample holds a GPU's activity at one moment.
type GpmSample struct {
	resource
	activity atomic.Pointer[activity]
}

type activity struct {
	gpu         *gpu
	state       *state
	utilization nvml.Utilization
	// share is the part of the board that was sampled, which scales traffic but not load.
	share float64
}

func (s *state) hasGPM() bool {
	if supported := block(s.GPM).Supported; supported != nil {
		return *supported
	}
	return s.atLeast(nvml.DEVICE_ARCH_HOPPER)
}

// enterGPM begins a call that needs GPU Performance Monitoring.
func (d *Device) enterGPM(c *call) (*state, nvml.Return) {
	s, ret := d.enter(c)
	return s, supported(s.hasGPM(), ret)
}

// GpmQueryDeviceSupport reports whether the GPU has GPU Performance Monitoring.
func (d *Device) GpmQueryDeviceSupport() (nvml.GpmSupport, nvml.Return) {
	s, ret := d.enter(queryGpmSupport)
	return answer(nvml.GpmSupport{Version: nvml.GPM_SUPPORT_VERSION, IsSupportedDevice: flag[uint32](s.hasGPM())}, ret)
}

// GpmQueryIfStreamingEnabled returns what GpmSetStreamingEnabled last set on this node, at first 0.
func (d *Device) GpmQueryIfStreamingEnabled() (uint32, nvml.Return) {
	_, ret := d.enterGPM(queryStreaming)
	return flag[uint32](ret == nvml.SUCCESS && d.streaming.Load()), ret
}

// GpmSetStreamingEnabled turns streaming on (1) or off (0). Samples are the same either way.
func (d *Device) GpmSetStreamingEnabled(enabled uint32) nvml.Return {
	_, ret := d.enterGPM(setStreaming)
	if ret = valid(enabled <= 1, ret); ret == nvml.SUCCESS {
		d.streaming.Store(enabled == 1)
	}
	return ret
}

// GpmSampleAlloc returns an empty sample.
func (n *Node) GpmSampleAlloc() (*GpmSample, nvml.Return) {
	return answer(&GpmSample{resource: resource{node: n}}, n.enter(allocGpmSample))
}

// Free ends the sample. Freeing it twice is an invalid argument.
func (s *GpmSample) Free() nvml.Return {
	if s == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return s.free(allocGpmSample)
}

// Get is [Device.GpmSampleGet].
func (s *GpmSample) Get(d *Device) nvml.Return { return d.GpmSampleGet(s) }

// GpmSampleGet fills a sample with the activity of the GPU or, for a MIG device, of its GPU instance.
func (d *Device) GpmSampleGet(sample *GpmSample) nvml.Return {
	s, ret := d.enterGPM(getGpmSample)
	if ret != nvml.SUCCESS {
		return ret
	}
	if d.part != nil {
		return d.fillInstance(sample, s, int(d.part.gpuInstance))
	}
	return d.fill(sample, s, 1)
}

// fill samples a share of the GPU.
func (g *gpu) fill(sample *GpmSample, s *state, share float64) nvml.Return {
	if sample == nil || sample.node != g.node || sample.freed.Load() {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	sample.activity.Store(&activity{g, s, g.utilization(s), share})
	return nvml.SUCCESS
}

// taken returns what the sample holds, or nil if it is empty, freed or another node's.
func (s *GpmSample) taken(n *Node) *activity {
	if s == nil || s.node != n || s.freed.Load() {
		return nil
	}
	return s.activity.Load()
}

// GpmMetricsGet fills in the value and return code of each metric from its
// MetricId. Both samples must hold the same GPU. A metric that is not simulated
// is not supported, and the call still succeeds.
func (n *Node) GpmMetricsGet(first, second *GpmSample, metrics []nvml.GpmMetric) nvml.Return {
	a, b := first.taken(n), second.taken(n)
	if ret := valid(a != nil && b != nil && a.gpu == b.gpu, n.enter(getGpmMetrics)); ret != nvml.SUCCESS {
		return ret
	}
	for i := range metrics {
		id := nvml.GpmMetricId(metrics[i].MetricId)
		before, _ := a.metric(id)
		after, known := b.metric(id)
		// The conversions forbid a fused multiply-add, which would round differently on some processors.
		metrics[i].Value, metrics[i].NvmlReturn = (float64(before)+float64(after))/2, uint32(supported(known, nvml.SUCCESS))
	}
	return nvml.SUCCESS
}

// pipeLoads say what percentage of the GPU's busy time each unit works. The
// format has no key for them; they are those of a mixed-precision training job.
var pipeLoads = map[nvml.GpmMetricId]uint64{
	nvml.GPM_METRIC_GRAPHICS_UTIL: 100, nvml.GPM_METRIC_SM_UTIL: 100, nvml.GPM_METRIC_SM_OCCUPANCY: 60,
	nvml.GPM_METRIC_ANY_TENSOR_UTIL: 50, nvml.GPM_METRIC_HMMA_TENSOR_UTIL: 45, nvml.GPM_METRIC_IMMA_TENSOR_UTIL: 5,
	nvml.GPM_METRIC_DFMA_TENSOR_UTIL: 0, nvml.GPM_METRIC_DMMA_TENSOR_UTIL: 0, nvml.GPM_METRIC_INTEGER_UTIL: 10,
	nvml.GPM_METRIC_FP64_UTIL: 1, nvml.GPM_METRIC_FP32_UTIL: 25, nvml.GPM_METRIC_FP16_UTIL: 15,
}

func (a *activity) metric(id nvml.GpmMetricId) (value float64, known bool) {
	busy, engines := min(a.utilization.Gpu, 100), block(a.state.Utilization)
	if load, ok := pipeLoads[id]; ok {
		return float64(uint64(busy)*load) / 100, true
	}
	pcie := func(rate func(profile.GPM) uint64) float64 {
		return float64(cmp.Or(rate(block(a.state.GPM)), defaultPCIeMiBPerSec)) * float64(busy) / 100 * a.share
	}
	switch {
	case id == nvml.GPM_METRIC_DRAM_BW_UTIL:
		return float64(min(a.utilization.Memory, 100)), true
	case id == nvml.GPM_METRIC_PCIE_TX_PER_SEC:
		return pcie(func(g profile.GPM) uint64 { return g.PCIeTxMiBPerSec }), true
	case id == nvml.GPM_METRIC_PCIE_RX_PER_SEC:
		return pcie(func(g profile.GPM) uint64 { return g.PCIeRxMiBPerSec }), true
	case id >= nvml.GPM_METRIC_NVDEC_0_UTIL && id <= nvml.GPM_METRIC_NVDEC_7_UTIL:
		return float64(min(engines.Decoder, 100)), true
	case id >= nvml.GPM_METRIC_NVJPG_0_UTIL && id <= nvml.GPM_METRIC_NVJPG_7_UTIL:
		return float64(min(engines.JPEG, 100)), true
	case id == nvml.GPM_METRIC_NVOFA_0_UTIL || id == nvml.GPM_METRIC_NVOFA_1_UTIL:
		return float64(min(engines.OFA, 100)), true
	case id == nvml.GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC || id == nvml.GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC:
		return a.linkMiBPerSecond(a.gpu.wired().LinksUp()), true
	case id >= nvml.GPM_METRIC_NVLINK_L0_RX_PER_SEC && id <= nvml.GPM_METRIC_NVLINK_L17_TX_PER_SEC:
		link, ret := a.gpu.link(int(id-nvml.GPM_METRIC_NVLINK_L0_RX_PER_SEC) / 2)
		return a.linkMiBPerSecond(flag[int](link.Up)), ret == nvml.SUCCESS
	}
	return 0, false
}

// linkMiBPerSecond returns the traffic of so many links, at the rate of their counters.
func (a *activity) linkMiBPerSecond(links int) float64 {
	return a.gpu.linkBytesPerSecond(&wiring.Link{Up: true}) * float64(links) / (1 << 20) * a.share
}
