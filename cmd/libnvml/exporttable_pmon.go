//go:build linux && cgo

package main

import (
	"math"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// pmon reads an array of samples, here taken as 32-bit words. A sample is a
// timestamp and then a record for each engine, which says how busy one process kept it.
const (
	timestampWords = 2
	recordWords    = 20
	// percentWord and pidWord are places in a record.
	percentWord, pidWord = 0, 2

	// nvidia-smi 535 knows four engines and 550 six, and nothing in the call says which is asking.
	sampleWordsOf535 = timestampWords + 4*recordWords
	sampleWordsOf550 = timestampWords + 6*recordWords

	// sampleCount of the larger samples fit in sampleRoom of the smaller, which is the room that both give.
	sampleCount, sampleRoom = 64, 100
)

// putProcessSamples writes each process twice, once for each size of sample, in
// samples whose words the other release does not read.
func putProcessSamples(device *engine.Device, since uint64, count, out address) nvml.Return {
	loads, ret := device.GetProcessUtilization(since)
	if ret != nvml.SUCCESS {
		return ret
	}
	room := ref[uint32](count)
	if *room < sampleRoom {
		return nvml.ERROR_NOT_SUPPORTED
	}
	*room = sampleCount
	words := array[uint32](out, sampleCount*sampleWordsOf550)
	for i := range words {
		words[i] = math.MaxUint32 // No process has this id.
	}
	fillSamples(words, loads, sampleWordsOf535, sampleWordsOf550)
	fillSamples(words, loads, sampleWordsOf550, sampleWordsOf535)
	return nvml.SUCCESS
}

func fillSamples(words []uint32, loads []nvml.ProcessUtilizationSample, size, otherSize int) {
	readByOther := func(word int) bool {
		place := (word%otherSize - timestampWords) % recordWords
		return place == percentWord || place == pidWord
	}
	for sample := 0; sample < sampleCount && len(loads) > 0; sample++ {
		load, first, free := loads[0], sample*size+timestampWords, true
		percents := []uint32{load.SmUtil, load.MemUtil, load.EncUtil, load.DecUtil}
		for unit := range percents {
			record := first + unit*recordWords
			free = free && !readByOther(record+percentWord) && !readByOther(record+pidWord)
		}
		if !free {
			continue
		}
		for unit, percent := range percents {
			if record := words[first+unit*recordWords:]; percent > 0 {
				// pmon averages over all the samples, and a process is in only one of them.
				record[percentWord], record[pidWord] = min(percent, 100)*sampleCount, load.Pid
			}
		}
		loads = loads[1:]
	}
}
