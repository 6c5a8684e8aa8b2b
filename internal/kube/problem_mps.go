package kube

import "github.com/boardsmith-dev/boardsmith/engine/finding"

func (m *Machine) mpsWithMIG(program string) Problems {
	partitioned := m.gpusWhere(migEnabled)
	if len(partitioned) == 0 {
		return nil
	}
	p := m.problem("mps-with-mig", partitioned[0].fromMIGMode(), "The config shares by MPS, and %s MIG on.", gpusHave(partitioned))
	return Problems{p.stops(program).advising("Turn MIG off, or share by time-slicing.")}
}

// mpsRefusals returns what keeps the plugin from advertising anything under a config that shares by MPS.
func (m *Machine) mpsRefusals(config Config) Problems {
	if problems := m.mpsWithMIG(plugin); config.Strategy != StrategyNone && len(problems) > 0 {
		return problems
	}
	// The page's form has no entry for a node with nothing to share.
	if len(config.Shared) == 0 {
		return nil
	}
	first := config.Shared[0]
	if config.Strategy == StrategyMixed {
		return Problems{first.problem("mps-with-mig", "The config shares by MPS, which does not go with the strategy mixed.").
			stops(plugin).advising("Use the strategy none, or share by time-slicing.")}
	}
	// What is left is whole GPUs, all in one resource.
	entry := config.advertised(gpuResource)
	if entry.Replicas == 1 {
		return Problems{first.absent(gpuResource).
			with(finding.Error, "No MPS daemon starts, and the device plugin advertises nothing while it waits for one.")}
	}
	for _, g := range m.gpus {
		if limit := g.maxMPSClients(); entry.Replicas > limit {
			p := entry.problem("mps-replicas", "The config asks for %d replicas, and MPS allows %d on GPU %d.", entry.Replicas, limit, g.index)
			return Problems{p.with(finding.Error, "The MPS daemon stops, so the device plugin advertises nothing.").advising("Lower the replicas.")}
		}
	}
	return nil
}

func (g *gpu) maxMPSClients() int {
	if g.capabilityMajor > 7 || g.capabilityMajor == 7 && g.capabilityMinor >= 5 {
		return 48
	}
	return 16
}
