//go:build linux

package clients

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
)

const (
	benchCalls = 1_000_000
	// maxCallCost is the target for a call, in empty cgo exports.
	maxCallCost = 1.6
	// maxGrowthKiB allows for the runtime settling, and not a byte for each call.
	maxGrowthKiB = 512
)

const dynamicMetrics = `all:
  dynamic_metrics:
    temperature: {base_c: 55, variance_c: 3, ramp_c: 15, ramp_period_sec: 120}
    power: {base_mw: 400000, variance_mw: 50000}
    utilization: {pattern: "burst", gpu_max: 100, memory_max: 80}
`

// BenchmarkPolling runs testdata/bench.c over eight H100s, a million calls to a
// run. It reports the median of the runs, and fails if that misses a target.
func BenchmarkPolling(b *testing.B) {
	library := nativetest.Library(b)
	program := compile(b, "testdata/bench.c", "-O2", "-ldl")
	empty := filepath.Join(b.TempDir(), "libempty.so")
	if out, err := exec.Command("go", "build", "-buildmode=c-shared", "-o", empty, "./testdata/empty").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, variant := range []struct{ name, overrides string }{{"fixed", ""}, {"dynamic", dynamicMetrics}} {
		b.Run(variant.name, func(b *testing.B) {
			files := builtIn(b, "h100")
			files.Overrides = variant.overrides
			machine := nativetest.NewMachine(b, files)
			runs := map[string][]float64{}
			for b.Loop() {
				record(b, runs, succeed(b, machine.Run(program, library, empty, strconv.Itoa(benchCalls))))
			}
			b.ReportMetric(0, "ns/op")
			for name, values := range runs {
				b.ReportMetric(median(values), name)
			}
			if cost := median(runs["call/empty"]); cost > maxCallCost {
				b.Errorf("a call costs %.2f empty exports; the target is %.1f", cost, maxCallCost)
			}
			if growth := median(runs["growth-KiB"]); growth > maxGrowthKiB {
				b.Errorf("memory grew by %.0f KiB over %d calls", growth, benchCalls)
			}
		})
	}
}

func record(b *testing.B, runs map[string][]float64, output string) {
	figures := map[string]float64{}
	for line := range strings.Lines(output) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			b.Fatal(err)
		}
		figures[name] = value
	}
	figures["call/empty"] = figures["ns/call"] / figures["ns/empty"]
	for name, value := range figures {
		runs[name] = append(runs[name], value)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
