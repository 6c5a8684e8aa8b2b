package engine_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const rigDynamic = `dynamic_metrics: {temperature: {base_c: 50, variance_c: 3, ramp_c: 20, ramp_period_sec: 60},
power: {base_mw: 200000, variance_mw: 50000}, utilization: {gpu_min: 10, gpu_max: 90, memory_max: 40}}`

func dynamicReadings(d *engine.Device) string {
	temperature, _ := d.GetTemperature(nvml.TEMPERATURE_GPU)
	power, _ := d.GetPowerUsage()
	rates, _ := d.GetUtilizationRates()
	return fmt.Sprint(temperature, power, rates)
}

// This runs natively and as WebAssembly, so the pinned figures hold both to one answer.
func TestDynamicReadingsDependOnSeedGPUAndTimeAlone(t *testing.T) {
	r := rigOf(t, rigText(rigDynamic), engine.Options{Seed: 7})
	var series []string
	for _, seconds := range []time.Duration{0, 15, 45, 0} {
		r.now = rigStart.Add(seconds * time.Second)
		series = append(series, dynamicReadings(r.Device))
	}
	r.equal(series, []string{"57 176229 {73 39}", "71 154934 {59 18}", "51 218679 {51 12}", "57 176229 {73 39}"})

	seeded := rigOf(t, rigText(rigDynamic), engine.Options{Seed: 8, Epoch: rigStart.Add(-time.Hour)})
	if series[0] == dynamicReadings(seeded.Device) || series[0] == dynamicReadings(r.gpu(1)) {
		t.Error("another seed or GPU gives the same readings")
	}
	seeded.store.SetText("all: {dynamic_metrics: {seed: 7}}")
	seeded.GetUtilizationRates()
	r.equal(dynamicReadings(seeded.Device), series[0])
}

// spread returns the lowest and highest reading from rigStart+from over 30 seconds.
func (r *rig) spread(from time.Duration, read func() uint32) []uint32 {
	var seen []uint32
	for tick := range time.Duration(300) {
		r.now = rigStart.Add(from + tick*100*time.Millisecond)
		seen = append(seen, read())
	}
	return []uint32{slices.Min(seen), slices.Max(seen)}
}

func TestUtilizationPatterns(t *testing.T) {
	for _, c := range []struct {
		settings      string
		first, second []int
	}{
		{"gpu_min: 20, gpu_max: 40", []int{20, 40}, []int{20, 40}},
		{"gpu_min: 20, gpu_max: 40, pattern: idle", []int{20, 25}, []int{20, 25}},
		{"gpu_min: 20, gpu_max: 40, pattern: busy", []int{35, 40}, []int{35, 40}},
		{"gpu_min: 20, gpu_max: 40, pattern: burst", []int{20, 25}, []int{35, 40}},
		{"gpu_min: 20, gpu_max: 40, pattern: burst, burst_period_sec: 5", []int{20, 40}, []int{20, 40}},
		{"gpu_min: 400, gpu_max: 95", []int{95, 95}, []int{95, 95}},
		{"gpu_min: 20", []int{0, 0}, []int{0, 0}},
		{"gpu_min: 90, gpu_max: 400", []int{90, 100}, []int{90, 100}},
		{"pattern: busy", []int{75, 100}, []int{75, 100}},
		{"pattern: burst", []int{0, 25}, []int{75, 100}},
	} {
		r := newRig(t, "dynamic_metrics: {utilization: {"+c.settings+"}}")
		gpu := func() uint32 { rates, _ := r.GetUtilizationRates(); return rates.Gpu }
		r.equal([]any{c.settings, r.spread(0, gpu), r.spread(30*time.Second, gpu)}, []any{c.settings, c.first, c.second})
	}
}

func TestDynamicReadingsStayWithinTheBoardsLimits(t *testing.T) {
	r := newRig(t, `thermal: {shutdown_threshold_c: 52}, power: {min_limit_mw: 95, max_limit_mw: 103},
dynamic_metrics: {temperature: {base_c: 50, variance_c: 5}, power: {base_mw: 100, variance_mw: 4000000000}}`)
	r.equal(r.spread(0, func() uint32 { c, _ := r.GetTemperature(0); return c }), []int{45, 52})
	r.equal(r.spread(0, func() uint32 { mw, _ := r.GetPowerUsage(); return mw }), []int{95, 103})
}

func TestARampWithoutAPeriodRepeatsEveryMinute(t *testing.T) {
	r := newRig(t, "dynamic_metrics: {temperature: {base_c: 50, ramp_c: 20}}")
	temperature := func() uint32 { celsius, _ := r.GetTemperature(0); return celsius }
	r.equal(r.spread(0, temperature), []int{60, 70})
	r.equal(r.spread(30*time.Second, temperature), []int{50, 60})
}

func TestTemperatureRampIsASineWave(t *testing.T) {
	r := newRig(t, "dynamic_metrics: {temperature: {base_c: 10, ramp_c: 100, ramp_period_sec: 360}}")
	for degrees := -360; degrees <= 360; degrees++ {
		r.now = time.Unix(int64(degrees), 0)
		got, _ := r.GetTemperature(0)
		if want := 60 + 50*math.Sin(float64(degrees)*math.Pi/180); math.Abs(float64(got)-want) > 0.6 {
			t.Errorf("at %d° got %d, want %.1f", degrees, got, want)
		}
	}
}
