//go:build linux && cgo

package main

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// maxListed bounds a list that the caller sizes, far above any real one.
const maxListed = 1 << 16

// withCopy runs a call that edits the caller's array on a copy of it.
func withCopy[T any](p address, count int, call func([]T) nvml.Return) nvml.Return {
	if ref[T](p); count < 0 || count > maxListed {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	items := slices.Clone(array[T](p, count))
	ret := call(items)
	if ret == nvml.SUCCESS {
		copy(array[T](p, count), items)
	}
	return ret
}

func deviceGetFieldValues(device *engine.Device, count int32, values address) nvml.Return {
	return withCopy(values, int(count), device.GetFieldValues)
}

func deviceClearFieldValues(device *engine.Device, count int32, values address) nvml.Return {
	return withCopy(values, int(count), device.ClearFieldValues)
}

func putMask(p address, words uint32, get func(words int) ([]uint, nvml.Return)) nvml.Return {
	return withCopy(p, int(words), func(out []uint) nvml.Return {
		mask, ret := get(len(out))
		clear(out)
		copy(out, mask)
		return ret
	})
}

func deviceGetCpuAffinity(device *engine.Device, words uint32, p address) nvml.Return {
	return putMask(p, words, device.GetCpuAffinity)
}

func deviceGetCpuAffinityWithinScope(device *engine.Device, words uint32, p address, scope uint32) nvml.Return {
	return putMask(p, words, func(words int) ([]uint, nvml.Return) {
		return device.GetCpuAffinityWithinScope(words, nvml.AffinityScope(scope))
	})
}

func deviceGetMemoryAffinity(device *engine.Device, words uint32, p address, scope uint32) nvml.Return {
	return putMask(p, words, func(words int) ([]uint, nvml.Return) {
		return device.GetMemoryAffinity(words, nvml.AffinityScope(scope))
	})
}

func deviceGetRetiredPages_v2(device *engine.Device, cause uint32, count, addresses, timestamps address) nvml.Return {
	out := ref[uint32](count)
	pages, times, ret := device.GetRetiredPages_v2(nvml.PageRetirementCause(cause))
	if ret == nvml.SUCCESS {
		ret = putList(addresses, out, pages)
	}
	if ret == nvml.SUCCESS {
		copy(array[uint64](timestamps, len(times)), times)
	}
	return ret
}

func deviceGetRunningProcessDetailList(device *engine.Device, p address) nvml.Return {
	list := tagged[nvml.ProcessDetailList](p, tagFor[nvml.ProcessDetailList_v1](1))
	details, ret := device.GetRunningProcessDetailList(nvml.ProcessMode(list.Mode))
	if ret != nvml.SUCCESS {
		return ret
	}
	return putList(addressOf(&list.ProcArray), &list.NumProcArrayEntries, details)
}

func deviceGetProcessesUtilizationInfo(device *engine.Device, p address) nvml.Return {
	list := tagged[nvml.ProcessesUtilizationInfo](p, tagFor[nvml.ProcessesUtilizationInfo_v1](1))
	samples, ret := device.GetProcessesUtilizationInfo(list.LastSeenTimeStamp)
	if ret != nvml.SUCCESS {
		return ret
	}
	return putUtilization(addressOf(&list.ProcUtilArray), &list.ProcessSamplesCount, samples)
}

func deviceGetSramUniqueUncorrectedEccErrorCounts(device *engine.Device, p address) nvml.Return {
	list := tagged[nvml.EccSramUniqueUncorrectedErrorCounts](p, tagFor[nvml.EccSramUniqueUncorrectedErrorCounts_v1](1))
	var entries [64]nvml.EccSramUniqueUncorrectedErrorEntry_v1
	counts := nvml.EccSramUniqueUncorrectedErrorCounts{EntryCount: uint32(len(entries)), Entries: &entries[0]}
	if ret := device.GetSramUniqueUncorrectedEccErrorCounts(&counts); ret != nvml.SUCCESS {
		return ret
	}
	out := addressOf(&list.Entries)
	if out == 0 {
		list.EntryCount = 0
	}
	return putListOrCount(out, &list.EntryCount, entries[:counts.EntryCount])
}

func deviceReadPRMCounters_v1(device *engine.Device, p address) nvml.Return {
	list := ref[nvml.PRMCounterList_v1](p)
	return withCopy(addressOf(&list.Counters), int(list.NumCounters), func(counters []nvml.PRMCounter_v1) nvml.Return {
		for i, counter := range counters {
			read, ret := device.ReadPRMCounters_v1([]nvml.PRMCounterId{nvml.PRMCounterId(counter.CounterId)}, int(counter.InData.LocalPort))
			if ret != nvml.SUCCESS {
				return ret
			}
			copy(counters[i:], read)
		}
		return nvml.SUCCESS
	})
}
