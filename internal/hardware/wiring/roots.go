package wiring

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
)

// Root is a PCIe root complex.
type Root struct {
	ID   string
	NUMA int
	CPUs []cpulist.Range
	Path string
}

func (m *Model) resolveRoots(topology *profile.PCIeTopology) {
	for i := range topology.RootComplexes {
		written := &topology.RootComplexes[i]
		path := fmt.Sprintf("pcie_topology.root_complexes[%d]", i)
		cpus := cpulist.Near(written.CPUAffinity, written.NUMANode, topology.CoresPerNUMA)
		m.Roots = append(m.Roots, Root{ID: written.ID, NUMA: written.NUMANode, CPUs: cpus, Path: path})
		// A GPU that is listed twice ends up under the later root complex.
		for item, address := range written.Devices {
			if gpu := m.GPUAt(address); gpu != None {
				m.GPUs[gpu].Root, m.GPUs[gpu].RootPath = i, fmt.Sprintf("%s.devices[%d]", path, item)
			}
		}
	}
}

// RootOf returns a GPU's root complex. That of a GPU that none lists has no
// id, no CPUs and NUMA node None.
func (m *Model) RootOf(gpu int) Root {
	if root := m.GPUs[gpu].Root; root != None {
		return m.Roots[root]
	}
	return Root{NUMA: None}
}

// Level returns the closest ancestor of two GPUs. Without root complexes, any
// two are one bridge apart.
func (m *Model) Level(a, b int) nvml.GpuTopologyLevel {
	switch first, second := m.RootOf(a), m.RootOf(b); {
	case a == b:
		return nvml.TOPOLOGY_INTERNAL
	case first.NUMA != second.NUMA:
		return nvml.TOPOLOGY_SYSTEM
	case len(m.Roots) == 0, first.ID != "" && first.ID == second.ID:
		return nvml.TOPOLOGY_SINGLE
	}
	return nvml.TOPOLOGY_HOSTBRIDGE
}

// HasCPU reports whether a CPU is near the root complex.
func (r Root) HasCPU(cpu int) bool {
	for _, cpus := range r.CPUs {
		if cpus.First <= cpu && cpu <= cpus.Last {
			return true
		}
	}
	return false
}
