package topology

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Window is the number of seconds that a plot spans, with a sample for each.
const Window = 120

// plotHeight is a plot's height in its own units. Its width is Window.
const plotHeight = 100

// metric is a reading that can vary with time.
type metric struct {
	name, unit string
	read       func(*engine.Device) (float64, nvml.Return)
}

var metrics = []metric{
	{"Temperature", "°C", func(d *engine.Device) (float64, nvml.Return) {
		celsius, ret := d.GetTemperature(nvml.TEMPERATURE_GPU)
		return float64(celsius), ret
	}},
	{"Power", "W", func(d *engine.Device) (float64, nvml.Return) {
		milliwatts, ret := d.GetPowerUsage()
		return float64(milliwatts) / 1000, ret
	}},
	{"Utilization", "%", func(d *engine.Device) (float64, nvml.Return) {
		rates, ret := d.GetUtilizationRates()
		return float64(rates.Gpu), ret
	}},
}

// Plot is one metric of one GPU over a Window.
type Plot struct {
	Name, Unit string
	// Values has a reading for each second, both ends included. It is empty if
	// the GPU gives none, and Absent then says why.
	Values []float64
	Absent string
	// Low and High are the ends of the scale.
	Low, High float64
	// Path is SVG path data.
	Path string
}

// Plots reads a GPU's metrics through NVML, as a client would, for a Window from
// start. It uses a node of its own, so that no failure is brought on by its calls.
func Plots(board *profile.Board, overrides *profile.Patches, seed int64, index int, start time.Time) []Plot {
	now := start
	var device *engine.Device
	var lookup nvml.Return
	node, err := engine.New(board, engine.Options{
		Clock: func() time.Time { return now }, Seed: seed, Visible: []int{index},
		Store: engine.NewMemoryStore("", withoutTriggers(board, overrides, index)),
	})
	if err == nil {
		node.Init()
		device, lookup = node.DeviceGetHandleByIndex(0)
	}
	plots := make([]Plot, len(metrics))
	for i, m := range metrics {
		plot := &plots[i]
		plot.Name, plot.Unit = m.name, m.unit
		for second := 0; second <= Window && plot.Absent == ""; second++ {
			now = start.Add(time.Duration(second) * time.Second)
			switch value, ret := m.read(device); {
			case ret == nvml.SUCCESS:
				plot.Values = append(plot.Values, value)
			case ret == nvml.ERROR_GPU_IS_LOST || lookup == nvml.ERROR_GPU_IS_LOST:
				plot.Absent = "GPU is lost"
			case device == nil:
				plot.Absent = "GPU is hidden"
			default:
				plot.Absent = "N/A"
			}
		}
		plot.trace()
	}
	return plots
}

// withoutTriggers returns the overrides with a GPU's failure taken out if it
// waits for calls, since calls have no place on a time axis.
func withoutTriggers(board *profile.Board, overrides *profile.Patches, index int) string {
	if overrides == nil || !overrides.Doc.Loads() {
		overrides = profile.LoadOverrides(profile.Source{})
	}
	editor := overrides.Doc.Edit()
	if f := inForce(board, overrides)[index].Failure; f != nil && (f.AfterCalls > 0 || f.Probability > 0) {
		editor.Set(fmt.Sprintf("devices.%d.failure", index), profile.Value{})
	}
	// After a failed edit, the text is the one before it.
	text, _ := editor.Text()
	return text
}

// trace chooses a scale of whole tens around the values, and draws them on it.
func (p *Plot) trace() {
	if len(p.Values) == 0 {
		return
	}
	p.Low, p.High = math.Floor(slices.Min(p.Values)/10)*10, math.Ceil(slices.Max(p.Values)/10)*10
	if slices.Min(p.Values) == slices.Max(p.Values) {
		p.Low, p.High = max(p.Low-10, 0), p.High+10
	}
	if p.Unit == "%" {
		p.Low, p.High = 0, max(slices.Max(p.Values), 100)
	}
	path := []byte("M")
	for second, value := range p.Values {
		path = append(strconv.AppendInt(path, int64(second), 10), ',')
		path = append(strconv.AppendFloat(path, (p.High-value)/(p.High-p.Low)*plotHeight, 'f', 1, 64), ' ')
	}
	p.Path = string(path)
}

// At returns the reading at a second of the window, with its unit.
func (p *Plot) At(second int) string {
	if len(p.Values) == 0 {
		return p.Absent
	}
	return fmt.Sprintf("%.0f %s", p.Values[min(max(second, 0), len(p.Values)-1)], p.Unit)
}

// Varies reports whether any GPU has dynamic metrics.
func Varies(board *profile.Board, overrides *profile.Patches) bool {
	return slices.ContainsFunc(inForce(board, overrides), func(gpu profile.GPU) bool { return gpu.DynamicMetrics != nil })
}
