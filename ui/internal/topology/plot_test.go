package topology

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func TestAnimatedBoardsVaryAsTheEngineSaysAndDrawNoNewFinding(t *testing.T) {
	for _, board := range profiles.Boards() {
		before := checked(board.Profile, "")
		text, err := edit.Text(before.Board, edit.AddDynamicMetrics(before.Board))
		after := checked(text, "")
		if err != nil || !Varies(after.Board, nil) || finding.Count(after.Findings, finding.Warning) > finding.Count(before.Findings, finding.Warning) {
			t.Fatalf("%s: %v, %v", board.Name, err, after.Findings)
		}
		last := after.Board.Profile.Count() - 1
		plots := Plots(after.Board, nil, 7, last, noon)
		for _, p := range plots {
			if len(p.Values) != Window+1 || slices.Min(p.Values) < p.Low || slices.Max(p.Values) > p.High || slices.Min(p.Values) == slices.Max(p.Values) {
				t.Errorf("%s: %+v", board.Name, p)
			}
		}
		node, _ := engine.New(after.Board, engine.Options{Seed: 7, Clock: func() time.Time { return noon.Add(45 * time.Second) }})
		node.Init()
		device, _ := node.DeviceGetHandleByIndex(last)
		if milliwatts, _ := device.GetPowerUsage(); plots[1].Values[45] != float64(milliwatts)/1000 {
			t.Errorf("%s: plotted %v W, but the engine says %d mW", board.Name, plots[1].Values[45], milliwatts)
		}
	}
}

func TestPlotsSayWhyThereIsNoReading(t *testing.T) {
	text := plainNode(2) + "device_defaults: {thermal: {temperature_gpu_c: 40}}"
	for overrides, want := range map[string]string{
		"":                             "40 °C, N/A",
		"all: [":                       "40 °C, N/A",
		"all: {failure: {mode: lost}}": "GPU is lost, GPU is lost",
		"all: {removed: true}":         "GPU is hidden, GPU is hidden",
		"all: {failure: {mode: lost, after_calls: 3}}": "40 °C, N/A",
	} {
		result := checked(text, overrides)
		plots := Plots(result.Board, result.Overrides, 0, 1, noon)
		if got := plots[0].At(Window) + ", " + plots[1].At(0); got != want || strings.Contains(plots[0].Path, "NaN") {
			t.Errorf("with %q: got %s, want %s", overrides, got, want)
		}
	}
}
