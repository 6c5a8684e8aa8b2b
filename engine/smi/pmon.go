package smi

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var pmon = monitorKind{
	word: "pmon", title: "Process monitor", letters: "um", standard: "u", longestDelay: 10, start: startProcessMonitor,
	selector: &option{short: "-s", long: "--select", value: "LETTERS", help: "u (utilization), m (memory) or both. Default: u"},
}

type processSample = nvml.ProcessUtilizationSample

var processLoadCall = ask("GetProcessUtilization", func(d *engine.Device) ([]processSample, nvml.Return) {
	return d.GetProcessUtilization(0)
})

// processMetric is a column of "pmon".
type processMetric struct {
	// group is the letter that selects it.
	group      rune
	name, unit string
	of         func(gpu *target, p process) value
}

var processMetrics = []processMetric{
	{'u', "sm", "%", processLoad(func(s processSample) uint32 { return s.SmUtil })},
	{'u', "mem", "%", processLoad(func(s processSample) uint32 { return s.MemUtil })},
	{'u', "enc", "%", processLoad(func(s processSample) uint32 { return s.EncUtil })},
	{'u', "dec", "%", processLoad(func(s processSample) uint32 { return s.DecUtil })},
	{'u', "jpg", "%", processLoad(func(processSample) uint32 { return 0 })},
	{'u', "ofa", "%", processLoad(func(processSample) uint32 { return 0 })},
	{'m', "fb", "MB", func(_ *target, p process) value { return p.memory() }},
	{'m', "ccpm", "MB", func(*target, process) value { return value{text: "0"} }},
}

// processLoad reads a process's use of one engine. An engine that it leaves idle has no value.
func processLoad(percent func(processSample) uint32) func(*target, process) value {
	return func(gpu *target, p process) value {
		samples, v := processLoadCall.take(gpu)
		var sum uint32
		for _, sample := range samples {
			if sample.Pid == p.Pid {
				sum += min(percent(sample), 100)
			}
		}
		if v.ok() && sum == 0 {
			return v.failing(nvml.ERROR_NOT_FOUND)
		}
		return v.with(decimal(sum), "")
	}
}

const commandWidth = 15

func startProcessMonitor(m *monitor, gpus []*target) (sample func() bool) {
	gpus = slices.DeleteFunc(gpus, func(gpu *target) bool {
		host := gpu.isVGPUHost()
		m.print(either(host, "The feature is not supported in this configuration\n", ""))
		return host
	})
	if len(gpus) == 0 {
		m.fail(statusOther, "Not supported on the device(s)\n%s", badCommandLine)
		return nil
	}
	var metrics []processMetric
	m.columns = []heading{{"pid", "#", 11}, {"type", "C/G", 6}}
	for _, group := range m.groups {
		for _, candidate := range processMetrics {
			if candidate.group == group {
				metrics = append(metrics, candidate)
				m.columns = append(m.columns, heading{candidate.name, candidate.unit, metricWidth})
			}
		}
	}
	m.columns = append(m.columns, heading{"   command", "   name", 0})
	return func() bool {
		for _, gpu := range gpus {
			if !m.readAfresh(gpu) {
				return false
			}
			m.processRows(gpu, metrics)
		}
		return true
	}
}

// processRows prints a row for each process of a GPU, or else one of dashes.
func (m *monitor) processRows(gpu *target, metrics []processMetric) {
	printRow := func(pid, kind, name cell, of func(processMetric) cell) {
		m.beginRow(value{text: decimal(gpu.index)})
		m.cell(pid, 10)
		m.cell(kind, 5)
		for _, column := range metrics {
			m.cell(of(column), metricWidth)
		}
		m.line("   {}", name.as(padRight(name.shown[:min(len(name.shown), commandWidth)], commandWidth)))
	}
	processes := gpu.processes()
	for _, p := range processes {
		name := p.name[strings.LastIndexAny(p.name, `/\`)+1:]
		printRow(p.listed.as(decimal(p.Pid)), p.listed.as(p.kind), p.listed.as(name), func(column processMetric) cell {
			return column.of(gpu, p).orDash()
		})
	}
	if dash := plain("-"); len(processes) == 0 {
		printRow(dash, dash, dash, func(processMetric) cell { return dash })
	}
}
