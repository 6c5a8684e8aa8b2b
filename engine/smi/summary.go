package smi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func summaryCommand() command {
	run := func(s *session, line commandLine) {
		if gpus := s.selectGPUs(line); gpus != nil && s.redirect(line, cannotCreateLog) {
			s.loopWatching(line, gpus, func() { s.summary(gpus) })
		}
	}
	return command{title: "The summary table", options: probeOptions, validate: validateLoop, unknown: unknownOption, run: run}
}

func unknownOption(s *session, arg string) {
	s.fail(statusOther, "ERROR: Option %s is not recognized. Please run 'nvidia-smi -h'.\n\n", arg)
}

const (
	boxRule = "+-----------------------------------------------------------------------------------------+"
	gpuRule = "+-----------------------------------------+------------------------+----------------------+"
	// boxWidth is the room between a box's borders.
	boxWidth = len(boxRule) - 2
)

var (
	banner = initially("| NVIDIA-SMI {} Driver Version: {}     CUDA Version: {} |").
		since(r610, "| NVIDIA-SMI {} KMD Version: {}    CUDA UMD Version: {} |")
	bannerCorner = initially("|").since(r580, "+")
	// boxGap is the line above the box of processes.
	boxGap = initially(spaces(boxWidth)).since(r580, "")
)

// boxLine prints text across a box.
func (s *session) boxLine(text string) { s.line("|" + padRight(text, boxWidth) + "|") }

func (s *session) summary(gpus []*target) {
	system := s.system()
	program, driver, cuda := programVersion.take(system), driverVersion.take(system), cudaVersion.take(system)
	s.line(now(dateFormat).take(system).text + spaces(7))
	s.line(boxRule)
	s.line(banner[s.release],
		program.as(program.String()).left(22), driver.as(driver.String()).left(10), cuda.as(cuda.String()).left(8))
	s.line(bannerCorner[s.release] + gpuRule[1:])
	s.line("| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |")
	s.line("| Fan  Temp   Perf          Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute M. |")
	s.line("|                                         |                        |               MIG M. |")
	s.line("|=========================================+========================+======================|")
	for _, gpu := range gpus {
		gpu.summaryRows()
		s.line(gpuRule)
		gpu.clearCache()
	}
	s.migTable(gpus)
	s.line(boxGap[s.release])
	if !s.processTable(gpus) {
		return
	}
	// nvidia-smi goes on to check each infoROM, and gives up at a GPU lost meanwhile.
	if slices.ContainsFunc(gpus, func(gpu *target) bool { return !deviceIndex.take(gpu).ok() }) {
		s.fail(statusOther, "Internal error\n")
	}
}

// summaryRows prints a GPU's three lines. The cells are read in nvidia-smi's order.
func (t *target) summaryRows() {
	index, name, bus := deviceIndex.take(t), productName.take(t), busID.take(t)
	persistence, persistenceValue := persistenceCall.take(t)
	display, displayValue := displayCall.take(t)
	t.line("| {} {}   {} |   {}{} | {} |",
		index.or(padLeft(index.text, 3), "N/A").left(4),
		name.or(name.text, "N/A").left(27),
		persistenceValue.or(either(persistence == nvml.FEATURE_ENABLED, "On ", "Off"), "N/A ").right(4),
		bus.or(bus.text, "N/A").left(16),
		displayValue.or(either(display == nvml.FEATURE_ENABLED, "On", "Off"), "N/A").right(4),
		t.eccCell().right(20))

	fan, fanValue := fanCall.take(t)
	temperature, temperatureValue := temperatureCall.take(t)
	pstate := t.pstateCell()
	draw, drawValue := powerUsageCall.take(t)
	limit, limitValue := enforcedCall.take(t)
	used, total := memoryUsed.take(t), memoryTotal.take(t)
	busy, busyValue := utilizationCall.take(t)
	mode, modeValue := computeModeCall.take(t)
	busyValue.about.Part = "gpu"
	drawWidth := either(t.quirks.narrowPowerDraw, 4, 5)
	cells := []cell{
		fanValue.or(fmt.Sprintf("%3d%%", int32(fan)), " N/A").left(5),
		temperatureValue.or(fmt.Sprintf("%3dC", int32(temperature)), " N/A").left(5),
		pstate.left(5),
		drawValue.or(fmt.Sprintf("%dW", max(draw/1000, 1)), "N/A").right(drawWidth),
		limitValue.or(fmt.Sprintf("%4dW", limit/1000), " N/A").left(5),
	}
	if used.ok() {
		cells = append(cells, plain(" "))
		cells = append(cells, usage(used, total, 6, 21)...)
	} else {
		cells = append(cells, used.as(errorName(used.ret)).left(22), cell{}, cell{}, cell{})
	}
	t.line("|{} {}{}"+spaces(16-drawWidth)+"{} / {} | {}{}{}{} |    {} {} |", append(cells,
		busyValue.or(fmt.Sprintf("%3d%%", int32(busy.Gpu)), " N/A").left(6),
		modeValue.or(words[nvml.ComputeMode]("Default", "E. Thread", "Prohibited", "E. Process")(mode), "N/A").right(10))...)

	// The ECC cell may have asked before the GPU failed.
	t.clearCache()
	mig, migValue := migModeCall.take(t)
	t.line("|                                         |                        | {} |",
		migValue.or(enabled(mig[1])+pendingMark(mig), "N/A").right(20))
}

// pendingMark stars a mode that will change at the next reset.
func pendingMark[T comparable](mode [2]T) string { return either(mode[0] != mode[1], "*", "") }

func (t *target) eccCell() cell {
	mode, v := eccModeCall.take(t)
	if !v.ok() || mode[0] == nvml.FEATURE_DISABLED {
		return v.or("Off"+pendingMark(mode), "N/A")
	}
	if t.migEnabled() {
		return v.as("On" + pendingMark(mode))
	}
	errors := volatileUncorrected.take(t)
	return errors.or(errors.text+pendingMark(mode), "N/A")
}

func (t *target) pstateCell() cell {
	state, v := pstateCall.take(t)
	if v.ok() && state == nvml.PSTATE_UNKNOWN {
		return v.as("ERR!")
	}
	return v.or(padLeft("P"+decimal(state), 5), " N/A")
}

// usage lays out "USEDMiB / TOTALMiB" as three cells. The numbers are padded to
// digits, and the whole is fitted to width.
func usage(used, total value, digits, width int) []cell {
	const separator = " / "
	text := plain(padLeft(used.text, digits) + "MiB" + separator + padLeft(total.text, digits) + "MiB").left(width).shown
	first, second, split := strings.Cut(text, separator)
	return []cell{used.as(first), plain(either(split, separator, "")), total.as(second)}
}
