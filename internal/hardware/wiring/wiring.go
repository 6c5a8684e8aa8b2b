// Package wiring resolves a profile's nvlink and pcie_topology blocks into one
// model of how a node's GPUs are joined. The engine's calls, the rules and the
// topology drawing all read this model, so they cannot disagree.
//
// Resolving never fails: what leads nowhere stays in the model, with the path
// of the YAML that it came from.
package wiring

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// None stands for an index or NUMA node that is not known.
const None = -1

// Model is the wiring of a node. Nothing changes it once it is resolved.
type Model struct {
	// GPUs are the GPUs that are served, by index.
	GPUs []GPU
	// Switches and Roots are in written order.
	Switches []Switch
	Roots    []Root
}

// GPU is one GPU's place in the wiring.
type GPU struct {
	// Address is the bus id that its entry declares, or "". Links and root
	// complexes cannot name a GPU by its default address.
	Address string
	// Links are in written order, those with a repeated or impossible number included.
	// The GPUs whose links are expanded share one list.
	Links []Link
	// LinksPath is what gave it its links: its device_links entry,
	// "nvlink.links", "nvlink.switches", or "" if nothing did.
	LinksPath string
	// Root is the index of its root complex, or None.
	Root int
	// RootPath is the item of that root complex's devices that names it.
	RootPath string
}

// Resolve works out the wiring of a profile, which need not be one that loads.
func Resolve(p *profile.Profile) *Model {
	m := &Model{GPUs: make([]GPU, p.Count())}
	for i, gpu := range p.GPUs() {
		m.GPUs[i].Root = None
		if gpu.Entry >= 0 && p.Devices[gpu.Entry].PCI != nil {
			m.GPUs[i].Address = p.Devices[gpu.Entry].PCI.BusID
		}
	}
	if p.NVLink != nil {
		m.resolveLinks(p.NVLink)
	}
	if p.PCIeTopology != nil {
		m.resolveRoots(p.PCIeTopology)
	}
	return m
}

// GPUAt returns the index of the GPU that declares an address, or None.
func (m *Model) GPUAt(address string) int {
	for i := range m.GPUs {
		if sameAddress(m.GPUs[i].Address, address) {
			return i
		}
	}
	return None
}

// SwitchAt returns the index of the switch at an address, or None.
func (m *Model) SwitchAt(address string) int {
	for i := range m.Switches {
		if sameAddress(m.Switches[i].Address, address) {
			return i
		}
	}
	return None
}

// sameAddress compares as Mokka does, as text: 00000000:3B:00.0 is not 0000:3B:00.0.
func sameAddress(a, b string) bool { return a != "" && strings.EqualFold(a, b) }
