package smi

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// clockPair is the value of a clock setter: two speeds, and how messages show each.
type clockPair struct {
	mhz   [2]uint32
	shown [2]string
}

// readClocks reads two numbers with a comma between. If single, one may stand for both.
func readClocks(text string, single bool, format func(uint32) string) (pair clockPair, ok bool) {
	first, second, two := strings.Cut(text, ",")
	if !two && single {
		second = first
	}
	for i, part := range []string{first, second} {
		number, isNumber := wholeNumber(part, 10)
		if !isNumber {
			return pair, false
		}
		pair.mhz[i], pair.shown[i] = uint32(number), format(uint32(number))
	}
	return pair, true
}

// readClockLimits reads one or two of the words that -lgc takes for numbers.
func readClockLimits(names []string) (pair clockPair, ok bool) {
	for i := range 2 {
		name := names[min(i, len(names)-1)]
		if name != "tdp" && name != "unlimited" {
			return pair, false
		}
		pair.mhz[i], pair.shown[i] = uint32(either(name == "tdp", nvml.CLOCK_LIMIT_ID_TDP, nvml.CLOCK_LIMIT_ID_UNLIMITED)), name
	}
	return pair, true
}

// clockWords is how one clock setter words its messages. Each format takes the two speeds.
type clockWords struct {
	// done begins the message of a success, and kind follows "Setting".
	done, kind string
	// pair names the speeds, and attempt follows "Unable to".
	pair, attempt string
	// format shows a speed that is refused.
	format func(uint32) string
}

func (c *change) setClocks(w clockWords, p clockPair, set func(first, second uint32) nvml.Return) nvml.Return {
	switch ret := set(p.mhz[0], p.mhz[1]); ret {
	case nvml.SUCCESS:
		return c.reportTemporary("%s clocks set to %s for GPU %s", w.done, fmt.Sprintf(w.pair, p.shown[0], p.shown[1]), c.bus)
	case nvml.ERROR_INVALID_ARGUMENT:
		return c.skip("Specified clock combination %s is not supported for GPU %s. "+
			"Run 'nvidia-smi -q -d SUPPORTED_CLOCKS' to see list of supported clock combinations",
			fmt.Sprintf(w.pair, w.format(p.mhz[0]), w.format(p.mhz[1])), c.bus)
	default:
		return c.clocksUnchanged(ret, w.kind, fmt.Sprintf(w.attempt, p.shown[0], p.shown[1]))
	}
}

func (c *change) clocksUnchanged(ret nvml.Return, kind, attempt string) nvml.Return {
	switch ret {
	case nvml.ERROR_NOT_SUPPORTED:
		return c.skip("Setting %s clocks is not supported for GPU %s.", kind, c.bus)
	case nvml.ERROR_NO_PERMISSION:
		c.printf("The current user does not have permission to change clocks for GPU %s.\n", c.bus)
		return ret
	default:
		return c.unable(ret, attempt)
	}
}

func (c *change) malformedClocks(form string) nvml.Return {
	c.printf("Specified clocks \"%s\" are not valid. Please format input as %s\n", c.value, form)
	return nvml.ERROR_INVALID_ARGUMENT
}

func lockGPUClocks(c *change) nvml.Return {
	pair, ok := readClocks(c.value, true, decimal)
	if parts := splitList(c.value); !ok && len(parts) > 0 {
		pair, ok = readClockLimits(parts)
		if c.quirks.cutsClockWords {
			c.value = c.value[:strings.Index(c.value, parts[0])+len(parts[0])]
		}
	}
	if !ok {
		return c.malformedClocks("'gpuClkMin,gpuClkMax' or 'gpuClkVal' " +
			"e.g. '--lock-gpu-clocks=1500,1500', '--lock-gpu-clocks=1500', or '--lock-gpu-clocks=tdp,unlimited'")
	}
	return c.setClocks(clockWords{
		done: "GPU", kind: "locked GPU", format: decimal[uint32],
		pair: `"(gpuClkMin %s, gpuClkMax %s)"`, attempt: `set GPU locked clocks "(gpuClockMin %s, gpuClockMax %s)"`,
	}, pair, c.device.SetGpuLockedClocks)
}

func lockMemoryClocks(c *change) nvml.Return {
	signed := func(mhz uint32) string { return decimal(int32(mhz)) }
	pair, ok := readClocks(c.value, true, signed)
	if !ok {
		return c.malformedClocks("'memClkMin,memClkMax' or 'memClkVal' e.g. --lock-memory-clocks=5100,5100 or --lock-memory-clocks=5100")
	}
	return c.setClocks(clockWords{
		done: "Memory", kind: "locked Memory", format: signed,
		pair: `"(memClkMin %s, memClkMax %s)"`, attempt: `set Memory locked clocks "(memClockMin %s, memClockMax %s)"`,
	}, pair, c.device.SetMemoryLockedClocks)
}

func setApplicationsClocks(c *change) nvml.Return {
	pair, ok := readClocks(c.value, false, decimal)
	if !ok {
		return c.malformedClocks("memClk,smClk e.g. --applications-clocks=2000,300")
	}
	return c.setClocks(clockWords{
		done: "Applications", kind: "applications", format: decimal[uint32],
		pair: `"(MEM %s, SM %s)"`, attempt: `set applications clocks "(MEM %s, SM %s)"`,
	}, pair, c.device.SetApplicationsClocks)
}

func resetClocks(kind string, reset func(*engine.Device) nvml.Return) func(*change) nvml.Return {
	return func(c *change) nvml.Return {
		if ret := reset(c.device); ret != nvml.SUCCESS {
			return c.clocksUnchanged(ret, kind, "reset "+kind+" clocks")
		}
		return nvml.SUCCESS
	}
}
