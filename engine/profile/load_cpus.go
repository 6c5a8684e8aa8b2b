package profile

import (
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

func checkAffinities(p *Profile, root *Node) {
	t := p.PCIeTopology
	if t == nil || !root.faultless("pcie_topology.cores_per_numa", "pcie_topology.root_complexes") {
		return
	}
	for i, written := range t.RootComplexes {
		key := "cpu_affinity"
		if written.CPUAffinity == "" {
			key = "numa_node"
		}
		for _, cpus := range cpulist.Near(written.CPUAffinity, written.NUMANode, t.CoresPerNUMA) {
			if cpus.Last >= cpulist.Limit {
				root.item("pcie_topology.root_complexes", i).refuse(ruleid.Limit, key,
					"%s reaches CPU %d, but the limit is %d; use lower CPU numbers", key, cpus.Last, cpulist.Limit-1)
				break
			}
		}
	}
}
