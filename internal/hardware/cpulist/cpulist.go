// Package cpulist works out which CPUs are near a PCIe root complex.
package cpulist

import (
	"errors"
	"strconv"
	"strings"
)

const (
	// Limit is one more than the highest CPU number.
	Limit               = 16384
	defaultCoresPerNUMA = 64
)

// Range is a run of CPU numbers with both ends included.
type Range struct{ First, Last int }

// Parse reads a list such as "0-31,64". It also returns the parts that
// are neither a number nor a rising range, which Mokka drops.
func Parse(list string) (ranges []Range, dropped []string) {
	number := func(text string) (int, bool) {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 62)
		return int(n), err == nil || errors.Is(err, strconv.ErrRange)
	}
	for part := range strings.SplitSeq(list, ",") {
		low, high, isRange := strings.Cut(part, "-")
		if !isRange {
			high = low
		}
		first, firstOK := number(low)
		last, lastOK := number(high)
		if firstOK && lastOK && first <= last {
			ranges = append(ranges, Range{first, last})
		} else if strings.TrimSpace(part) != "" {
			dropped = append(dropped, part)
		}
	}
	return ranges, dropped
}

// Near returns the CPUs of a root complex: those of its cpu_affinity, or else
// those of its NUMA node, which has so many cores.
func Near(affinity string, numaNode, cores int) []Range {
	if affinity != "" {
		ranges, _ := Parse(affinity)
		return ranges
	}
	if numaNode < 0 {
		return nil
	}
	if cores <= 0 {
		cores = defaultCoresPerNUMA
	}
	return []Range{{numaNode * cores, (numaNode+1)*cores - 1}}
}
