package engine

import (
	"encoding/binary"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var utilizationKeys = []string{"utilization.gpu", "utilization.memory"}

func utilizationKey(_ *Node, s *state, _ Reading) []string {
	if block(s.DynamicMetrics).Utilization != nil {
		return []string{"dynamic_metrics.utilization"}
	}
	return utilizationKeys
}

var (
	getUtilizationRates   = calls.add("GetUtilizationRates", counted).unless(migModeOn).keysBy(utilizationKey)
	getDynamicPstatesInfo = calls.add("GetDynamicPstatesInfo", counted).keysBy(utilizationKey)
	getEncoderUtilization = calls.add("GetEncoderUtilization", unaffected, "utilization.encoder").unless(migModeOn)
	getDecoderUtilization = calls.add("GetDecoderUtilization", unaffected, "utilization.decoder").unless(migModeOn)
	getJpgUtilization     = calls.add("GetJpgUtilization", unaffected, "utilization.jpeg").unless(migModeOn)
	getOfaUtilization     = calls.add("GetOfaUtilization", unaffected, "utilization.ofa").unless(migModeOn)
	getEncoderCapacity    = calls.add("GetEncoderCapacity", unaffected, "utilization.encoder")
	getEncoderSessions    = calls.add("GetEncoderSessions", unaffected)
	getFBCSessions        = calls.add("GetFBCSessions", unaffected)
	getEncoderStats       = calls.add("GetEncoderStats", unaffected,
		"encoder_stats.session_count", "encoder_stats.average_fps", "encoder_stats.average_latency_us")
	getFBCStats = calls.add("GetFBCStats", unaffected,
		"fbc_stats.session_count", "fbc_stats.average_fps", "fbc_stats.average_latency_us")
	getSamples = calls.add("GetSamples", guarded).keysBy(samplesKey)
)

func samplesKey(_ *Node, s *state, r Reading) []string {
	if s.migEnabled() && isUtilization(nvml.SamplingType(r.Args[0])) {
		return []string{"mig.mode_current"}
	}
	return []string{
		"dynamic_metrics.{power|utilization|utilization}", "clocks.locked_{|||||graphics|memory}",
		"{power.current_draw_mw|utilization.gpu|utilization.memory|utilization.encoder|utilization.decoder|" +
			"clocks.graphics_current|clocks.memory_current||utilization.jpeg|utilization.ofa}",
	}
}

func isUtilization(kind nvml.SamplingType) bool {
	switch kind {
	case nvml.GPU_UTILIZATION_SAMPLES, nvml.MEMORY_UTILIZATION_SAMPLES, nvml.ENC_UTILIZATION_SAMPLES,
		nvml.DEC_UTILIZATION_SAMPLES, nvml.JPG_UTILIZATION_SAMPLES, nvml.OFA_UTILIZATION_SAMPLES:
		return true
	}
	return false
}

const (
	// samplePeriodMicros is the time between two of the driver's samples.
	samplePeriodMicros = 200_000
	// samplesKept is the size of its ring of samples.
	samplesKept = 100
)

// GetUtilizationRates returns how busy the GPU and its memory are, in percent.
// Like the utilization of the video engines, it is not supported under MIG.
func (d *Device) GetUtilizationRates() (nvml.Utilization, nvml.Return) {
	s, ret := d.enter(getUtilizationRates)
	if ret != nvml.SUCCESS {
		return nvml.Utilization{}, ret
	}
	return d.utilization(s), ret
}

// GetDynamicPstatesInfo returns GetUtilizationRates' figures as the graphics and
// frame buffer domains.
func (d *Device) GetDynamicPstatesInfo() (info nvml.GpuDynamicPstatesInfo, ret nvml.Return) {
	s, ret := d.enter(getDynamicPstatesInfo)
	if ret == nvml.SUCCESS {
		rates := d.utilization(s)
		info.Utilization[nvml.GPU_UTILIZATION_DOMAIN_GPU] = nvml.GpuDynamicPstatesInfoUtilization{BIsPresent: 1, Percentage: rates.Gpu}
		info.Utilization[nvml.GPU_UTILIZATION_DOMAIN_FB] = nvml.GpuDynamicPstatesInfoUtilization{BIsPresent: 1, Percentage: rates.Memory}
	}
	return info, ret
}

// GetEncoderUtilization returns the load on the video encoders. As in Mokka, the
// sampling period is 0, here and for the other engines.
func (d *Device) GetEncoderUtilization() (percent, periodMicros uint32, ret nvml.Return) {
	s, ret := d.enter(getEncoderUtilization)
	return block(s.Utilization).Encoder, 0, ret
}

// GetDecoderUtilization returns the load on the video decoders.
func (d *Device) GetDecoderUtilization() (percent, periodMicros uint32, ret nvml.Return) {
	s, ret := d.enter(getDecoderUtilization)
	return block(s.Utilization).Decoder, 0, ret
}

// GetJpgUtilization returns the load on the JPEG decoders.
func (d *Device) GetJpgUtilization() (percent, periodMicros uint32, ret nvml.Return) {
	s, ret := d.enter(getJpgUtilization)
	return block(s.Utilization).JPEG, 0, ret
}

// GetOfaUtilization returns the load on the optical flow accelerator.
func (d *Device) GetOfaUtilization() (percent, periodMicros uint32, ret nvml.Return) {
	s, ret := d.enter(getOfaUtilization)
	return block(s.Utilization).OFA, 0, ret
}

// GetEncoderCapacity returns the share of the encoders that is not in use.
func (d *Device) GetEncoderCapacity(codec nvml.EncoderType) (int, nvml.Return) {
	s, ret := d.enter(getEncoderCapacity)
	return answer(100-int(min(block(s.Utilization).Encoder, 100)), valid(within(codec, nvml.ENCODER_QUERY_AV1+1), ret))
}

// GetEncoderStats sums up the encoder's sessions.
func (d *Device) GetEncoderStats() (sessions int, averageFPS, averageLatencyMicros uint32, ret nvml.Return) {
	s, ret := d.enter(getEncoderStats)
	stats := block(s.EncoderStats)
	return int(stats.SessionCount), stats.AverageFPS, stats.AverageLatencyUS, ret
}

// GetEncoderSessions returns no sessions: a profile has only their sums.
func (d *Device) GetEncoderSessions() ([]nvml.EncoderSessionInfo, nvml.Return) {
	_, ret := d.enter(getEncoderSessions)
	return nil, ret
}

// GetFBCStats sums up the frame buffer capture sessions.
func (d *Device) GetFBCStats() (nvml.FBCStats, nvml.Return) {
	s, ret := d.enter(getFBCStats)
	stats := block(s.FBCStats)
	return nvml.FBCStats{SessionsCount: stats.SessionCount, AverageFPS: stats.AverageFPS, AverageLatency: stats.AverageLatencyUS}, ret
}

// GetFBCSessions returns no sessions: a profile has only their sums.
func (d *Device) GetFBCSessions() ([]nvml.FBCSessionInfo, nvml.Return) {
	_, ret := d.enter(getFBCSessions)
	return nil, ret
}

// sampleValue returns the current reading for a kind of sample.
func (g *gpu) sampleValue(s *state, kind nvml.SamplingType) (value uint32, ok bool) {
	switch load := block(s.Utilization); kind {
	case nvml.TOTAL_POWER_SAMPLES:
		return g.powerDraw(s)
	case nvml.GPU_UTILIZATION_SAMPLES:
		return g.utilization(s).Gpu, true
	case nvml.MEMORY_UTILIZATION_SAMPLES:
		return g.utilization(s).Memory, true
	case nvml.ENC_UTILIZATION_SAMPLES:
		return load.Encoder, true
	case nvml.DEC_UTILIZATION_SAMPLES:
		return load.Decoder, true
	case nvml.JPG_UTILIZATION_SAMPLES:
		return load.JPEG, true
	case nvml.OFA_UTILIZATION_SAMPLES:
		return load.OFA, true
	case nvml.PROCESSOR_CLK_SAMPLES:
		return s.currentClock(nvml.CLOCK_GRAPHICS), s.Clocks != nil
	case nvml.MEMORY_CLK_SAMPLES:
		return s.currentClock(nvml.CLOCK_MEM), s.Clocks != nil
	}
	return 0, false
}

// GetSamples returns the samples taken after lastSeen, in Unix microseconds,
// oldest first. No history is kept, so each holds the current reading. With no
// newer sample the answer is ERROR_NOT_FOUND. Utilization is not sampled under MIG.
func (d *Device) GetSamples(kind nvml.SamplingType, lastSeen uint64) (nvml.ValueType, []nvml.Sample, nvml.Return) {
	s, ret := d.enter(getSamples)
	if ret = valid(within(kind, nvml.SAMPLINGTYPE_COUNT), ret); ret != nvml.SUCCESS {
		return 0, nil, ret
	}
	value, ok := d.sampleValue(s, kind)
	if !ok || s.migEnabled() && isUtilization(kind) {
		return 0, nil, nvml.ERROR_NOT_SUPPORTED
	}
	newest := d.node.micros() / samplePeriodMicros
	count := min(newest-min(lastSeen/samplePeriodMicros, newest), samplesKept)
	if count == 0 {
		return 0, nil, nvml.ERROR_NOT_FOUND
	}
	samples := make([]nvml.Sample, count)
	for i := range samples {
		samples[i].TimeStamp = (newest - count + 1 + uint64(i)) * samplePeriodMicros
		binary.NativeEndian.PutUint32(samples[i].SampleValue[:], value)
	}
	return nvml.VALUE_TYPE_UNSIGNED_INT, samples, ret
}

// micros returns the time as NVML's timestamps have it.
func (n *Node) micros() uint64 { return uint64(max(n.Now().UnixMicro(), 0)) }
