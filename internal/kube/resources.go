package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Resource is an extended resource that the device plugin advertises.
type Resource struct {
	Name    string
	Devices []PluginDevice
	// Replicas is how many times each device is offered.
	Replicas int
	// Unhealthy is how much of the capacity the injected failures take away.
	Unhealthy int
	// Origin is that of the number of devices.
	Origin Origin
}

// Capacity is the number of device ids, unhealthy ones included.
func (r Resource) Capacity() int { return len(r.Devices) * r.Replicas }

// Allocatable is the number of pods that can each get one.
func (r Resource) Allocatable() int { return r.Capacity() - r.Unhealthy }

// PluginDevice is a GPU or MIG device of a Resource.
type PluginDevice struct {
	// Index is "2" for a GPU and "2:0" for a MIG device.
	Index string
	// NUMANode has no text if the PCI tree gives none.
	UUID, NUMANode Value
	Health         Health
	// HealthOrigin leads to the GPU's failure block.
	HealthOrigin Origin

	gpu *gpu
}

// Resources returns what the device plugin advertises, sorted by name. There are none if it cannot start.
func (m *Machine) Resources(config Config) ([]Resource, Problems) {
	resources := m.unshared(config.Strategy)
	if refusals := m.pluginRefusals(config, resources); len(refusals) > 0 {
		return nil, refusals
	}
	problems := m.pluginWarnings(config, resources)
	for i := range resources {
		r := &resources[i]
		// Entries with one name give ids that overlap, so the largest counts.
		for _, shared := range config.Shared {
			if shared.Name == r.Name {
				r.Replicas = max(r.Replicas, shared.Replicas)
			}
		}
		if r.Replicas > 1 && config.RenameShared {
			r.Name += ".shared"
		}
		r.checkHealth()
	}
	sortResources(resources)
	return resources, slices.Concat(m.healthProblems(resources), problems)
}

// ShareAll returns the entries of a config that shares every resource which a strategy gives.
func (m *Machine) ShareAll(strategy Strategy, replicas int) (shared []SharedResource) {
	for _, r := range m.unshared(strategy) {
		shared = append(shared, SharedResource{r.Name, replicas})
	}
	return shared
}

func sortResources(resources []Resource) {
	slices.SortFunc(resources, func(a, b Resource) int { return strings.Compare(a.Name, b.Name) })
}

// unshared returns the resources before any replicas are made.
func (m *Machine) unshared(strategy Strategy) (resources []Resource) {
	add := func(name string, origin Origin, g *gpu, index, uuid string) {
		at := slices.IndexFunc(resources, func(r Resource) bool { return r.Name == name })
		if at < 0 {
			at, resources = len(resources), append(resources, Resource{Name: name, Replicas: 1, Origin: origin})
		}
		device := PluginDevice{Index: index, UUID: Value{uuid, g.from("GetUUID")}, NUMANode: Value{Origin: g.from("GetNumaNodeId")}, gpu: g}
		if g.numaNode >= 0 {
			device.NUMANode.Text = strconv.Itoa(g.numaNode)
		}
		resources[at].Devices = append(resources[at].Devices, device)
	}
	for _, g := range m.gpus {
		if strategy == StrategyNone || !g.migEnabled {
			add(gpuResource, fromNode("DeviceGetCount"), g, strconv.Itoa(g.index), g.uuid)
			continue
		}
		for _, d := range g.migDevices {
			add(strategy.migResource(d), g.from(callMIGLayout), g, fmt.Sprintf("%d:%d", g.index, d.index), d.uuid)
		}
	}
	sortResources(resources)
	return resources
}

// pluginRefusals returns what keeps the plugin from advertising anything.
func (m *Machine) pluginRefusals(config Config, resources []Resource) Problems {
	problems := m.tegra(plugin)
	switch config.Strategy {
	case StrategySingle:
		if p, invalid := m.invalidSingle(func(a, b migDevice) bool { return a.DeviceAttributes == b.DeviceAttributes }); invalid {
			problems = append(problems, p.stops(plugin))
		}
	case StrategyMixed:
		problems = append(problems, m.splitInstances(m.gpus, plugin)...)
	case StrategyNone:
	}
	if config.Strategy != StrategyNone {
		problems = slices.Concat(problems, m.instanceIDs(), m.unknownProfile(plugin, config.Strategy == StrategyMixed))
		// Looking for MIG devices takes a second walk over the GPUs.
		if p, found := m.lostOnRead(anyGPU); found {
			problems = append(problems, p.stops(plugin))
		}
	}
	if config.Sharing == MPS {
		problems = append(problems, m.mpsRefusals(config, resources)...)
	}
	return problems
}

func (m *Machine) mpsWithMIG(program string) Problems {
	partitioned := m.gpusWhere(migEnabled)
	if len(partitioned) == 0 {
		return nil
	}
	p := m.problem("mps-with-mig", partitioned[0].fromMIGMode(), "The config shares by MPS, and %s MIG on.", gpusHave(partitioned))
	return Problems{p.stops(program).advising("Turn MIG off, or share by time-slicing.")}
}

func (m *Machine) mpsRefusals(config Config, resources []Resource) Problems {
	if problems := m.mpsWithMIG(plugin); config.Strategy != StrategyNone && len(problems) > 0 {
		return problems
	}
	if config.Strategy == StrategyMixed {
		return Problems{m.problem("mps-with-mig", fromConfig(), "The config shares by MPS, which does not go with the strategy mixed.").
			stops(plugin).advising("Use the strategy none, or share by time-slicing.")}
	}
	for _, r := range resources {
		for _, d := range r.Devices {
			limit := 16
			if major, minor := d.gpu.capabilityMajor, d.gpu.capabilityMinor; major > 7 || major == 7 && minor >= 5 {
				limit = 48
			}
			if replicas := config.replicas(r.Name); replicas > limit {
				return Problems{m.problem("mps-replicas", fromConfig(), "The config asks for %d replicas, and MPS allows %d on GPU %d.",
					replicas, limit, d.gpu.index).with(finding.Error, "The MPS daemon stops, so the device plugin advertises nothing.").
					advising("Lower the replicas.")}
			}
		}
	}
	return nil
}

func (m *Machine) pluginWarnings(config Config, resources []Resource) (problems Problems) {
	empty, anyEmpty := m.emptyMIG(m.gpus)
	switch partitioned := m.gpusWhere(migEnabled); {
	case anyEmpty && config.Strategy == StrategyNone:
		problems = append(problems, empty.warns("The device plugin offers such a GPU, but CUDA cannot use it."))
	case anyEmpty:
		problems = append(problems, empty.warns("The device plugin offers nothing from such a GPU."))
	case len(partitioned) > 0 && config.Strategy == StrategyNone:
		p := m.problem("mig-not-offered", partitioned[0].fromMIGMode(), "%s MIG on, and the strategy is none.", gpusHave(partitioned))
		problems = append(problems, p.hints("The device plugin offers whole GPUs and no MIG devices.").
			advising("Use single or mixed to offer them."))
	}
	names := make([]string, len(resources))
	for i, r := range resources {
		names[i] = r.Name
	}
	for _, shared := range config.Shared {
		if len(names) > 0 && !slices.Contains(names, shared.Name) {
			p := m.problem("shared-resource-absent", fromConfig(), "The config shares %s, which the node does not have.", shared.Name)
			problems = append(problems, p.hints("The entry has no effect.").advising("The node has "+wording.List(names, "and")+"."))
		}
	}
	return append(problems, m.severalModels("The device plugin does not tell them apart, so a pod can get either.")...)
}
