package profile

import (
	"errors"
	"strconv"
	"strings"
)

const (
	// MaxCPUs is one more than the highest CPU number.
	MaxCPUs             = 16384
	defaultCoresPerNUMA = 64
)

// CPURange is a run of CPU numbers with both ends included.
type CPURange struct{ First, Last int }

// ParseCPUs reads a list such as "0-31,64". It also returns the parts that
// are neither a number nor a rising range, which Mokka drops.
func ParseCPUs(list string) (ranges []CPURange, dropped []string) {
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
			ranges = append(ranges, CPURange{first, last})
		} else if strings.TrimSpace(part) != "" {
			dropped = append(dropped, part)
		}
	}
	return ranges, dropped
}

// CPUs returns the CPUs near one of the topology's root complexes.
func (t *PCIeTopology) CPUs(root *RootComplex) []CPURange {
	if root.CPUAffinity != "" {
		ranges, _ := ParseCPUs(root.CPUAffinity)
		return ranges
	}
	if root.NUMANode < 0 {
		return nil
	}
	cores := t.CoresPerNUMA
	if cores <= 0 {
		cores = defaultCoresPerNUMA
	}
	return []CPURange{{root.NUMANode * cores, (root.NUMANode+1)*cores - 1}}
}

func checkAffinities(p *Profile, root *Node) {
	t := p.PCIeTopology
	if t == nil || !root.sound("pcie_topology.cores_per_numa", "pcie_topology.root_complexes") {
		return
	}
	for i := range t.RootComplexes {
		key := "cpu_affinity"
		if t.RootComplexes[i].CPUAffinity == "" {
			key = "numa_node"
		}
		for _, cpus := range t.CPUs(&t.RootComplexes[i]) {
			if cpus.Last >= MaxCPUs {
				root.item("pcie_topology.root_complexes", i).refuse(RuleLimit, key,
					"%s reaches CPU %d, but the limit is %d; use lower CPU numbers", key, cpus.Last, MaxCPUs-1)
				break
			}
		}
	}
}
