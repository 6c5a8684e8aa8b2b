package smi

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var tables = []table{
	newTable("gpu", "A row for each GPU", nil, gpuColumns),
	listTable("compute-apps", "A row for each compute process", computeApps,
		listed("pid", ""), listed("process_name name", ""), listed("used_gpu_memory used_memory", unitMiB)),
	listTable("accounted-apps", "A row for each accounting record", accountedApps,
		listed("vgpu_instance", ""), listed("pid", ""), listed("gpu_utilization gpu_util", unitPercent),
		listed("mem_utilization mem_util", unitPercent), listed("max_memory_usage", unitMiB), listed("time", unitMillis)),
	listTable("supported-clocks", "A row for each pair of memory and graphics clocks", supportedClocks,
		listed("memory mem", unitMHz), listed("graphics gr", unitMHz)),
	listTable("retired-pages", "A row for each retired page of memory", retiredPageRows,
		listed("retired_pages.address", ""), listed("retired_pages.timestamp", ""), listed("retired_pages.cause", "")),
	listTable("remapped-rows", "A row for each GPU, on its remapped memory rows", remappedRowCounts,
		listed("remapped_rows.correctable", ""), listed("remapped_rows.uncorrectable", ""),
		listed("remapped_rows.pending", ""), listed("remapped_rows.failure", "")),
}

// listTable makes a table whose rows can also say which GPU they are of.
func listTable(name, help string, entries func(*target, []column) []entry, columns ...column) table {
	return newTable(name, help, entries, func() []column {
		return append([]column{
			col("timestamp", now(timestampFormat)), col("gpu_name", productName), col("gpu_bus_id", pciBusID),
			col("gpu_serial", serial), col("gpu_uuid", deviceUUID),
		}, columns...)
	})
}

// listed is a column whose values come from a table's entries.
func listed(names, unit string) column { return col(names, reading{unit: unit}) }

// failedList is the one row of a list that could not be read.
func failedList(wanted []column, failure value) []entry {
	e := entry{}
	for _, c := range wanted {
		e[c.names[0]] = failure
	}
	return []entry{e}
}

func computeApps(t *target, wanted []column) (entries []entry) {
	processes, v := t.processList(computeCall, "C")
	if !v.ok() {
		return failedList(wanted, v)
	}
	for _, p := range processes {
		name, ret := t.node.SystemGetProcessName(int(p.Pid))
		name = strings.ReplaceAll(name, ",", "?")
		entries = append(entries, entry{
			"pid": v.with(decimal(p.Pid), ""), "process_name": v.failing(ret).with(name, ""), "used_gpu_memory": p.memory(),
		})
	}
	return entries
}

func accountedApps(t *target, wanted []column) (entries []entry) {
	if size := accountingBuffer.take(t); !size.ok() {
		return failedList(wanted, size)
	}
	records, v := t.accountedProcesses()
	if !v.ok() {
		return failedList(wanted, v)
	}
	for _, r := range records {
		entries = append(entries, entry{
			"vgpu_instance": {text: "N/A"}, "pid": r.pid, "gpu_utilization": r.gpu, "mem_utilization": r.memory,
			"max_memory_usage": r.peak.with(decimal(uint32(r.peakBytes/mebibyte)), unitMiB), "time": r.time,
		})
	}
	return entries
}

// supportedClocks goes only as deep into the lists as the columns need.
func supportedClocks(t *target, wanted []column) (entries []entry) {
	if !wants(wanted, "memory") && !wants(wanted, "graphics") {
		return []entry{nil}
	}
	memoryClocks, v := memoryClocksCall.take(t)
	if v = notEmpty(memoryClocks, v); !v.ok() {
		return failedList(wanted, v)
	}
	var all []uint32
	var graphicsList value
	for _, clock := range memoryClocks {
		memory := v.with(decimal(clock), unitMHz)
		if !wants(wanted, "graphics") {
			entries = append(entries, entry{"memory": memory})
			continue
		}
		graphicsClocks, v := t.graphicsClocks(clock)
		if v = notEmpty(graphicsClocks, v); !v.ok() {
			return failedList(wanted, v)
		}
		for _, graphics := range graphicsClocks {
			entries = append(entries, entry{"memory": memory, "graphics": v.with(decimal(graphics), unitMHz)})
		}
		all, graphicsList = append(all, graphicsClocks...), v
	}
	if !wants(wanted, "memory") {
		return distinctGraphics(all, graphicsList)
	}
	return entries
}

// distinctGraphics lists each graphics clock once, fastest first.
func distinctGraphics(all []uint32, listed value) (entries []entry) {
	slices.SortFunc(all, func(a, b uint32) int { return int(int32(b - a)) })
	for _, clock := range slices.Compact(all) {
		entries = append(entries, entry{"graphics": listed.with(decimal(clock), unitMHz)})
	}
	return entries
}

// notEmpty makes a failure of an empty list of clocks.
func notEmpty(clocks []uint32, v value) value {
	if v.ok() && len(clocks) == 0 {
		return v.failing(nvml.ERROR_UNKNOWN)
	}
	return v
}

func remappedRowCounts(t *target, _ []column) []entry {
	digit := func(v value) value { return v.with(either(v.text == "Yes", "1", "0"), "") }
	return []entry{{
		"remapped_rows.correctable": remappedCorrected.signed().take(t), "remapped_rows.uncorrectable": remappedUncorrected.signed().take(t),
		"remapped_rows.pending": digit(remappingPending.take(t)), "remapped_rows.failure": digit(remappingFailed.take(t)),
	}}
}

func retiredPageRows(t *target, _ []column) (entries []entry) {
	for cause, name := range []string{"Single Bit ECC", "Double Bit ECC"} {
		add := func(address, at value) {
			entries = append(entries, entry{"retired_pages.address": address, "retired_pages.timestamp": at, "retired_pages.cause": {text: name}})
		}
		pages, v := retiredPagesCall(nvml.PageRetirementCause(cause)).take(t)
		if !v.ok() {
			add(v, v)
		}
		for _, page := range pages {
			add(v.with(hex64(page.address), ""), v.with(t.local(page.at).Format(dateFormat), ""))
		}
	}
	return entries
}
