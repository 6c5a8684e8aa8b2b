package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	if refusals := m.pluginRefusals(config); len(refusals) > 0 {
		return nil, refusals
	}
	resources := m.unshared(config.Strategy)
	problems := m.pluginWarnings(config, resources)
	for i := range resources {
		r := &resources[i]
		r.Replicas = config.advertised(r.Name).Replicas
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
		shared = append(shared, SharedResource{Name: r.Name, Replicas: replicas})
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
func (m *Machine) pluginRefusals(config Config) Problems {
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
		problems = append(problems, m.mpsRefusals(config)...)
	}
	return problems
}

// absent starts the problem of an entry that names none of the node's resources.
func (s SharedResource) absent(resources ...string) Problem {
	return s.problem("shared-resource-absent", "The config shares %s, which the node does not have.", s.Name).
		advising("The node has " + wording.List(resources, "and") + ".")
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
			problems = append(problems, shared.absent(names...).hints("The entry has no effect."))
		}
	}
	return append(problems, m.severalModels("The device plugin does not tell them apart, so a pod can get either.")...)
}
