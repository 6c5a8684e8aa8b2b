package capture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// reportedIfPresent lists the blocks whose readings are N/A unless the block
// is written, so that one of zeroes is written as {}.
var reportedIfPresent = []string{"remapped_rows.availability_histogram", "thermal", "clocks"}

// zeroesThatCount lists the keys whose absence would mean something else, or look like an oversight.
var zeroesThatCount = []string{"minor_number", "memory.total_bytes", "memory.free_bytes", "bar1_memory.total_bytes", "bar1_memory.free_bytes"}

const defaults = "device_defaults."

func (im *importer) importDevice(index int) settings {
	g, s := im.gpus[index], settings{}
	for _, r := range readings {
		if text := g.get(r.path); text != "" && r.key != "" && r.nature != private {
			im.set(s, r, text)
		}
	}
	im.inferGeneration(g, s)
	im.importMargins(g, s)
	im.importErrors(g, s)
	im.importProcesses(g, s)
	im.importLicense(g, s)
	importHealth(g, s)
	if len(g.clocks) > 0 {
		s["supported_clocks.memory_clocks"] = clockTable(g.clocks, true)
	}
	importPower(s)
	if s.text("gsp_firmware.version") != "" {
		s["gsp_firmware.mode"] = profile.ValueOf(profile.Enabled)
	}
	if s.text("fan.speed_percent") != "" {
		s["fan.count"] = profile.ValueOf(1)
		im.note(Inferred, defaults+"fan", "one fan; nvidia-smi gives a speed but no count.")
	}
	if s.text("virtualization.mode") == `"host_vgpu"` {
		delete(s, "virtualization.mode")
		im.note(NotHeld, "", "the machine is a vGPU host. That mode needs a list of vGPU types, which the capture lacks.")
	}
	if g.values["fb_memory_usage.total"] == notAvailable {
		im.note(NotHeld, "", "a GPU that reports no memory. Without a memory block it shows an A100's 40 GiB, so write one.")
	}
	if g.lost() {
		s["failure.mode"] = profile.ValueOf(profile.FailureLost)
		// nvidia-smi had its handle, so the GPU was lost only when it was read.
		s["failure.after_calls"] = profile.ValueOf(1)
		im.note(Inferred, "devices", "GPU %d reads as lost, so it is set to fail, and takes the readings that it lacks from the others.", index)
	}
	return s
}

// set converts one reading. A zero is left out, since that is what absence means.
func (im *importer) set(s settings, r reading, text string) {
	value, ok := convert(text, deviceKey(r.key))
	if !ok {
		im.note(NotHeld, "", "%s is %s, which %s cannot take.", r.title(), wording.Quote(text), r.key)
		return
	}
	s[r.key] = value
	if written := s.text(r.key); written != "0" && written != "false" || slices.Contains(zeroesThatCount, r.key) {
		return
	}
	delete(s, r.key)
	if i := slices.IndexFunc(reportedIfPresent, func(block string) bool { return strings.HasPrefix(r.key, block+".") }); i >= 0 {
		s[reportedIfPresent[i]] = profile.BlockOf()
	}
}

// importPower completes the power block. Any such block makes the limits read as
// 0 W, so a GPU that reports only its draw gets that as a steady dynamic metric.
func importPower(s settings) {
	const drawKey = "power.current_draw_mw"
	if s.text("power.enforced_limit_mw") != "" {
		s["power.management_supported"], s["power.management_mode"] = profile.ValueOf(true), profile.ValueOf(profile.Enabled)
	} else if draw, ok := s[drawKey]; ok && len(s.block("power")) == 1 {
		delete(s, drawKey)
		s["dynamic_metrics.power.base_mw"] = draw
	}
}

// importMargins turns T.Limit margins into thresholds. The format measures
// every margin to the slowdown threshold, so that has to be the T.Limit itself.
func (im *importer) importMargins(g *gpu, s settings) {
	temperature, hasTemperature := g.number(gpuTemperature)
	headroom, hasHeadroom := g.number(margin)
	if !hasTemperature || !hasHeadroom || s.text("thermal.slowdown_threshold_c") != "" {
		return
	}
	limit := temperature + headroom
	threshold := func(key string, celsius int) {
		im.set(s, reading{label: "A threshold worked out from T.Limit", key: "thermal." + key}, fmt.Sprint(celsius))
	}
	threshold("slowdown_threshold_c", limit)
	if below, ok := g.number(shutdownMargin); ok {
		threshold("shutdown_threshold_c", limit-below)
	}
	if below, ok := g.number(workingMargin); ok {
		threshold("max_operating_c", limit-below)
	}
	im.note(Inferred, defaults+"thermal", "the thresholds, from margins to the T.Limit. That is the temperature plus its margin, and stands as the slowdown threshold.")
}

func (im *importer) importErrors(g *gpu, s settings) {
	// The newer layout has no totals.
	for _, period := range []string{"volatile", "aggregate"} {
		for _, kind := range []string{"single_bit", "double_bit"} {
			counts := "ecc.errors." + period + "." + kind
			if dram, ok := s[counts+".device_memory"]; ok && s.text(counts+".total") == "" {
				s[counts+".total"] = dram
			}
		}
		if g.count("ecc_errors."+period+".sram_uncorrectable") > 0 {
			im.note(Inferred, defaults+"ecc", "uncorrectable SRAM errors count as SEC-DED; this driver does not say which kind they are.")
		}
	}
	causes := map[string]string{"multiple_single_bit_retirement": "single_bit_retirement", "double_bit_retirement": "double_bit_retirement"}
	for element, key := range causes {
		var addresses []string
		for _, page := range g.items("retired_pages." + element + ".retired_pagelist.retired_page") {
			addresses = append(addresses, page.get("retired_page_address"))
		}
		if len(addresses) > 0 {
			s["retired_pages."+key+".addresses"] = profile.ValueOf(addresses)
		}
	}
}

// importHealth keeps the health block if the GPU reports all of it. Only the
// raw mask can say that some part is not reported.
func importHealth(g *gpu, s settings) {
	if g.get("fabric.state") == "" {
		for key := range s.block("fabric") {
			delete(s, key)
		}
		return
	}
	const isTrue, isFalse = 1, 2
	mask, complete := uint32(0), true
	for i, name := range []string{"bandwidth", "route_recovery_in_progress", "route_unhealthy", "access_timeout_recovery"} {
		switch set, ok := truth(g.get(healthPrefix + name)); {
		case !ok:
			complete = false
		case set:
			mask |= isTrue << (2 * i)
		default:
			mask |= isFalse << (2 * i)
		}
	}
	const misconfiguration = "fabric.health.incorrect_configuration"
	word := strings.Trim(s.text(misconfiguration), `"`)
	if complete && word != "" {
		if word == "none" {
			delete(s, misconfiguration)
		}
		return
	}
	if word != "" {
		mask |= profile.Misconfiguration(word).NVML() << 8
	}
	for key := range s.block("fabric.health") {
		delete(s, key)
	}
	s["fabric.health_mask"] = profile.Plain(fmt.Sprintf("%#x", mask))
}

func (im *importer) importProcesses(g *gpu, s settings) {
	// Eight GPUs' worth of these stays well inside the size of a document.
	const maxProcesses, maxNameBytes = 128, 512
	var processes []profile.Process
	for _, item := range g.items(processList) {
		process := profile.Process{PID: uint32(item.count("pid")), UsedMemoryMiB: uint64(item.count("used_memory")), Name: item.get("process_name")}
		// Of several types, as in "C+G", the first stands.
		kind, _, _ := strings.Cut(item.get("type"), "+")
		if deviceKey("processes[].type").Words.Has(kind) {
			process.Type = profile.ProcessType(kind)
		}
		if len(processes) == maxProcesses {
			im.note(NotHeld, "devices", "the processes after the first %d of a GPU.", maxProcesses)
			break
		}
		if process.Name != "" && !im.KeepIdentifiers {
			process.Name = im.standIns.of("process names", process.Name, "process-%d", 1)
		} else if len(process.Name) > maxNameBytes {
			process.Name = strings.ToValidUTF8(process.Name[:maxNameBytes], "")
			im.note(NotHeld, "devices", "process names past their first %d bytes.", maxNameBytes)
		}
		processes = append(processes, process)
	}
	if len(processes) > 0 {
		s["processes"] = profile.ValueOf(processes)
	}
}

// clockTable writes the supported clocks. Most memory clocks share one long
// list, which anchored writes only once.
func clockTable(clocks []profile.MemoryClock, anchored bool) profile.Value {
	anchored = anchored && len(clocks) > 1 && len(clocks[0].GraphicsClocks) > 1 &&
		slices.Equal(clocks[0].GraphicsClocks, clocks[1].GraphicsClocks)
	var rows []profile.Value
	for i, clock := range clocks {
		list := profile.ValueOf(clock.GraphicsClocks)
		switch {
		case anchored && i == 0:
			list = profile.Plain("&clocks " + strings.TrimSpace(list.String()))
		case anchored && slices.Equal(clock.GraphicsClocks, clocks[0].GraphicsClocks):
			list = profile.Plain("*clocks")
		}
		rows = append(rows, profile.BlockOf(field("freq_mhz", clock.FreqMHz), profile.Field{Name: "graphics_clocks", Value: list}))
	}
	return profile.ListOf(rows...)
}
