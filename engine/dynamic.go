package engine

import (
	"cmp"
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Dynamic readings use integers alone. Compilers may fuse floating-point
// operations on one processor and not on another, which changes the last bit.

// noise is a stream of random numbers that can be read at any position.
type noise uint64

// Each metric has a stream of its own.
const (
	streamFailure = iota
	streamTemperature
	streamPower
	streamGPU
	streamMemory
	streams
)

// tickMillis is how long a dynamic reading holds, about as long as a real sensor's.
const tickMillis = 100

// Mokka's periods for a block that gives none.
const (
	defaultRampSeconds  = 60
	defaultBurstSeconds = 30
)

func periodMillis(seconds int, fallback int64) int64 {
	return cmp.Or(max(bounded(seconds), 0), fallback) * 1000
}

// percentRange reads a pair of bounds as Mokka does. With neither set, the range
// is 0 to 100, and a minimum above the maximum drops to it.
func percentRange(lowest, highest uint32) (low, high int64) {
	if lowest == 0 && highest == 0 {
		return 0, 100
	}
	return int64(min(lowest, highest, 100)), int64(min(highest, 100))
}

// mix is the output function of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

func (g *gpu) noise(seed int64, stream uint64) noise {
	return noise(mix(mix(uint64(seed)) ^ uint64(g.base.Index)<<8 ^ stream))
}

func (n noise) at(position int64) uint64 { return mix(uint64(n) + uint64(position)*0x9E3779B97F4A7C15) }

// fraction returns a number from 0 up to but not including 1.
func (n noise) fraction(position int64) float64 { return float64(n.at(position)>>11) / (1 << 53) }

// draw returns a metric's number from low to high at a time in Unix milliseconds.
func (s *state) draw(stream uint64, millis, low, high int64) int64 {
	random := s.noise[stream].at(millis / tickMillis)
	return low + int64(random%uint64(high-low+1))
}

// phase returns how far into a period a time is, both in milliseconds.
func phase(millis, period int64) int64 {
	if millis %= period; millis < 0 {
		return millis + period
	}
	return millis
}

// wave returns a sine wave between 0 and height, by Bhaskara's approximation,
// which is within 0.1 % of the height.
func wave(millis, period, height int64) int64 {
	const half, one = 1 << 15, 1 << 20
	angle := phase(millis, period) * 2 * half / period
	arch := angle % half * (half - angle%half)
	sine := 16 * arch * one / (5*half*half - 4*arch)
	if angle >= half {
		sine = -sine
	}
	return ((one+sine)*height + one) / (2 * one)
}

// temperature returns the die's temperature in °C, if the GPU has one.
func (g *gpu) temperature(s *state) (celsius int, ok bool) {
	if s.DynamicMetrics == nil || s.DynamicMetrics.Temperature == nil {
		if s.Thermal == nil {
			return 0, false
		}
		return s.Thermal.TemperatureGPUC, true
	}
	millis := g.node.sensorMillis()
	value, ok := s.lastTemperature.get(millis)
	if !ok {
		value = s.lastTemperature.put(millis, s.temperatureAt(millis))
	}
	return int(value), true
}

func (s *state) temperatureAt(millis int64) uint32 {
	t := s.DynamicMetrics.Temperature
	variance := max(bounded(t.VarianceC), 0)
	value := bounded(t.BaseC) + s.draw(streamTemperature, millis, -variance, variance)
	if t.RampC > 0 {
		value += wave(millis, periodMillis(t.RampPeriodSec, defaultRampSeconds), bounded(t.RampC))
	}
	if s.Thermal != nil && s.Thermal.ShutdownThresholdC > 0 {
		value = min(value, int64(s.Thermal.ShutdownThresholdC))
	}
	return uint32(max(value, 0))
}

// powerDraw returns the draw in milliwatts, if the GPU has one.
func (g *gpu) powerDraw(s *state) (milliwatts uint32, ok bool) {
	if s.DynamicMetrics == nil || s.DynamicMetrics.Power == nil {
		if s.Power == nil {
			return 0, false
		}
		return s.Power.CurrentDrawMW, true
	}
	millis := g.node.sensorMillis()
	if milliwatts, ok = s.lastPower.get(millis); !ok {
		milliwatts = s.lastPower.put(millis, s.powerAt(millis))
	}
	return milliwatts, true
}

func (s *state) powerAt(millis int64) uint32 {
	p, limits := s.DynamicMetrics.Power, cmp.Or(s.Power, &noPower)
	value := int64(p.BaseMW) + s.draw(streamPower, millis, -int64(p.VarianceMW), int64(p.VarianceMW))
	return uint32(min(max(value, int64(limits.MinLimitMW)), int64(cmp.Or(limits.MaxLimitMW, math.MaxUint32))))
}

// utilization returns how busy the GPU and its memory are.
func (g *gpu) utilization(s *state) nvml.Utilization {
	if s.DynamicMetrics == nil || s.DynamicMetrics.Utilization == nil {
		if s.Utilization == nil {
			return nvml.Utilization{}
		}
		return nvml.Utilization{Gpu: s.Utilization.GPU, Memory: s.Utilization.Memory}
	}
	millis := g.node.sensorMillis()
	both, ok := s.lastUtilization.get(millis)
	if !ok {
		rates := s.utilizationAt(millis)
		both = s.lastUtilization.put(millis, rates.Gpu<<8|rates.Memory)
	}
	return nvml.Utilization{Gpu: both >> 8, Memory: both & 0xFF}
}

func (s *state) utilizationAt(millis int64) nvml.Utilization {
	u := s.DynamicMetrics.Utilization
	pattern := u.Pattern
	if pattern == profile.PatternBurst {
		length := periodMillis(u.BurstPeriodSec, defaultBurstSeconds)
		if pattern = profile.PatternIdle; phase(millis, 2*length) >= length {
			pattern = profile.PatternBusy
		}
	}
	percent := func(stream uint64, lowest, highest uint32) uint32 {
		low, high := percentRange(lowest, highest)
		switch quarter := (high - low) / 4; pattern {
		case profile.PatternIdle:
			high = low + quarter
		case profile.PatternBusy:
			low = high - quarter
		}
		return uint32(s.draw(stream, millis, low, high))
	}
	return nvml.Utilization{Gpu: percent(streamGPU, u.GPUMin, u.GPUMax), Memory: percent(streamMemory, u.MemoryMin, u.MemoryMax)}
}
