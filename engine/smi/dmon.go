package smi

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var optionMonitorFormat = &option{
	long: "--format", value: "csv,noheader,nounit", help: "Any of: commas between values, no line of names, no line of units",
	values: func(*engine.Node) []string { return []string{"csv", "noheader", "nounit"} },
}

var dmon = monitorKind{
	word: "dmon", title: "Device monitor", letters: "pucvmet", standard: "puc", longestDelay: 600, start: startDeviceMonitor,
	selector: &option{
		short: "-s", long: "--select", value: "LETTERS",
		help: "Any of p (power), u (utilization), c (clocks), v (violations), m (memory), e (errors), t (PCIe). Default: puc",
	},
	further: []*option{optionMonitorFormat}, unsimulated: "--gpm-metrics --gpm-options",
}

// metric is a column of "dmon".
type metric struct {
	// group is the letter that selects it.
	group      rune
	name, unit string
	reading
}

const metricWidth = 6

// deviceMetrics makes the columns afresh for each run, since two of them remember the sample before.
func deviceMetrics() []metric {
	thousands := func(n uint32) string { return decimal(n / 1000) }
	pcie := func(counter nvml.PcieUtilCounter) reading {
		return askWith("GetPcieThroughput", (*engine.Device).GetPcieThroughput, counter).reading(thousands)
	}
	return []metric{
		{'p', "pwr", "W", powerUsageCall.reading(thousands)},
		{'p', "gtemp", "C", gpuTemperature},
		{'p', "mtemp", "C", memoryTemperature},
		{'u', "sm", "%", gpuUtilization},
		{'u', "mem", "%", memoryUtilization},
		{'u', "enc", "%", encoderUtilization},
		{'u', "dec", "%", decoderUtilization},
		{'u', "jpg", "%", jpegUtilization},
		{'u', "ofa", "%", ofaUtilization},
		{'c', "mclk", "MHz", currentClocks.memory},
		{'c', "pclk", "MHz", currentClocks.sm},
		{'v', "pviol", "%", violation(nvml.PERF_POLICY_POWER, func(share float64) string { return decimal(int(100*share + 0.5)) })},
		{'v', "tviol", "bool", violation(nvml.PERF_POLICY_THERMAL, func(share float64) string { return either(share > 0, "1", "0") })},
		{'m', "fb", "MB", memoryUsed},
		{'m', "bar1", "MB", bar1Used},
		{'m', "ccpm", "MB", protectedUsed},
		{'e', "sbecc", "errs", withECC(eccTotal(corrected, volatile))},
		{'e', "dbecc", "errs", withECC(volatileUncorrected)},
		{'e', "pci", "errs", replays},
		{'t', "rxpci", "MB/s", pcie(nvml.PCIE_UTIL_RX_BYTES)},
		{'t', "txpci", "MB/s", pcie(nvml.PCIE_UTIL_TX_BYTES)},
	}
}

// violation reads for what share of the time since the last sample a policy has held the clocks down.
func violation(policy nvml.PerfPolicyType, format func(share float64) string) reading {
	previous := map[int]nvml.ViolationTime{}
	call := askWith("GetViolationStatus", (*engine.Device).GetViolationStatus, policy)
	return call.formatted(func(t *target, now nvml.ViolationTime) string {
		last, sampled := previous[t.index]
		previous[t.index] = now
		if !sampled || now.ReferenceTime <= last.ReferenceTime || now.ViolationTime < last.ViolationTime {
			return format(0)
		}
		// The violation is in nanoseconds, and the reference in microseconds.
		return format(min(float64(now.ViolationTime-last.ViolationTime)/1000/float64(now.ReferenceTime-last.ReferenceTime), 1))
	})
}

func startDeviceMonitor(m *monitor, gpus []*target) (sample func() bool) {
	var metrics []metric
	all := deviceMetrics()
	for _, group := range m.groups {
		for _, candidate := range all {
			if candidate.group == group {
				metrics = append(metrics, candidate)
				m.columns = append(m.columns, heading{candidate.name, candidate.unit, metricWidth})
			}
		}
	}
	return func() bool {
		for _, gpu := range gpus {
			m.beginRow(value{text: decimal(gpu.index)})
			for _, column := range metrics {
				if !m.readAfresh(gpu) {
					return false
				}
				m.cell(column.low32().take(gpu).orDash(), metricWidth)
			}
			m.print("\n")
		}
		return true
	}
}
