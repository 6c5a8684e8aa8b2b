package engine

import (
	"math/bits"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// rootKey finds the keys behind a reading that comes from a GPU's root complex.
func rootKey(own ...string) func(*Node, *state, Reading) []string {
	return func(n *Node, _ *state, r Reading) (keys []string) {
		if !within(r.GPU, len(n.gpus)) || n.gpus[r.GPU].wired().Root == wiring.None {
			return []string{"/pcie_topology.root_complexes"}
		}
		path := "/" + n.fabric.RootOf(r.GPU).Path
		for _, key := range own {
			keys = append(keys, path+"."+key)
		}
		return append(keys, path)
	}
}

func levelKey(n *Node, s *state, r Reading) []string {
	if len(n.fabric.Roots) == 0 {
		return []string{"topology.default_level", "/pcie_topology.root_complexes"}
	}
	return rootKey()(n, s, r)
}

var (
	getCommonAncestor     = calls.add("GetTopologyCommonAncestor", guarded).keysBy(levelKey)
	getNearestGpus        = calls.add("GetTopologyNearestGpus", unaffected).keysBy(rootKey())
	getTopologyGpuSet     = calls.add("SystemGetTopologyGpuSet", unaffected, "/pcie_topology.root_complexes")
	getCPUAffinity        = calls.add("GetCpuAffinity", unaffected).keysBy(rootKey("cpu_affinity", "numa_node"))
	getCPUAffinityInScope = calls.add("GetCpuAffinityWithinScope", unaffected).keysBy(rootKey("cpu_affinity", "numa_node"))
	getMemoryAffinity     = calls.add("GetMemoryAffinity", unaffected).keysBy(rootKey("numa_node"))
	getNumaNodeID         = calls.add("GetNumaNodeId", unaffected).keysBy(rootKey("numa_node"))
)

// enterPair begins a call on two devices of one node.
func (d *Device) enterPair(c *call, other *Device) (*state, nvml.Return) {
	s, ret := d.enter(c)
	if ret != nvml.SUCCESS {
		return s, ret
	}
	return s, valid(other != nil && other.node == d.node, ret)
}

// GetTopologyCommonAncestor returns how close two GPUs are on PCIe. Without
// root complexes, that is topology.default_level.
func (d *Device) GetTopologyCommonAncestor(other *Device) (nvml.GpuTopologyLevel, nvml.Return) {
	s, ret := d.enterPair(getCommonAncestor, other)
	switch {
	case ret != nvml.SUCCESS:
		return 0, ret
	case len(d.node.fabric.Roots) == 0:
		return block(s.Topology).DefaultLevel.NVML(), nvml.SUCCESS
	}
	return d.node.fabric.Level(d.base.Index, other.base.Index), nvml.SUCCESS
}

// handles returns the visible GPUs that match.
func (n *Node) handles(matches func(*gpu) bool) []*Device {
	devices := []*Device{}
	for _, g := range n.visible() {
		if matches(g) {
			devices = append(devices, g.handle)
		}
	}
	return devices
}

// GetTopologyNearestGpus returns the other GPUs that are at a level or closer.
func (d *Device) GetTopologyNearestGpus(level nvml.GpuTopologyLevel) ([]*Device, nvml.Return) {
	_, ret := d.enter(getNearestGpus)
	if ret = valid(within(level, nvml.TOPOLOGY_SYSTEM+1), ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	near := func(g *gpu) bool { return g != d.gpu && d.node.fabric.Level(d.base.Index, g.base.Index) <= level }
	return d.node.handles(near), nvml.SUCCESS
}

// SystemGetTopologyGpuSet returns the GPUs near a CPU. Without root complexes there are none.
func (n *Node) SystemGetTopologyGpuSet(cpu int) ([]*Device, nvml.Return) {
	if ret := valid(cpu >= 0, n.enter(getTopologyGpuSet)); ret != nvml.SUCCESS {
		return nil, ret
	}
	return n.handles(func(g *gpu) bool { return n.fabric.RootOf(g.base.Index).HasCPU(cpu) }), nvml.SUCCESS
}

// enterRoot begins a call on a GPU's root complex.
func (d *Device) enterRoot(c *call) (wiring.Root, nvml.Return) {
	if _, ret := d.enter(c); ret != nvml.SUCCESS {
		return wiring.Root{}, ret
	}
	return d.node.fabric.RootOf(d.base.Index), supported(len(d.node.fabric.Roots) > 0, nvml.SUCCESS)
}

// maxMaskWords is far more than any set needs, and keeps a wild count from sizing an allocation.
const maxMaskWords = 1 << 16

// bitmask packs sets of numbers into words. Numbers that do not fit are left out.
func bitmask(words int, scope nvml.AffinityScope, ret nvml.Return, ranges ...cpulist.Range) ([]uint, nvml.Return) {
	if ret = valid(words > 0 && words <= maxMaskWords && scope <= nvml.AFFINITY_SCOPE_SOCKET, ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	mask := make([]uint, words)
	for _, r := range ranges {
		// A word at a time, for speed: a list may repeat a wide range many times.
		for bit := max(r.First, 0); bit <= r.Last && bit < words*bits.UintSize; {
			run := min(bits.UintSize-bit%bits.UintSize, r.Last-bit+1)
			mask[bit/bits.UintSize] |= (1<<run - 1) << (bit % bits.UintSize)
			bit += run
		}
	}
	return mask, nvml.SUCCESS
}

// GetCpuAffinity returns the CPUs near the GPU as a bit mask. As in C, the
// argument counts words, not CPUs.
func (d *Device) GetCpuAffinity(words int) ([]uint, nvml.Return) {
	root, ret := d.enterRoot(getCPUAffinity)
	return bitmask(words, nvml.AFFINITY_SCOPE_NODE, ret, root.CPUs...)
}

// GetCpuAffinityWithinScope is GetCpuAffinity in either scope.
func (d *Device) GetCpuAffinityWithinScope(words int, scope nvml.AffinityScope) ([]uint, nvml.Return) {
	root, ret := d.enterRoot(getCPUAffinityInScope)
	return bitmask(words, scope, ret, root.CPUs...)
}

// GetMemoryAffinity returns the GPU's NUMA node as a bit mask of so many words.
func (d *Device) GetMemoryAffinity(words int, scope nvml.AffinityScope) ([]uint, nvml.Return) {
	root, ret := d.enterRoot(getMemoryAffinity)
	return bitmask(words, scope, ret, cpulist.Range{First: root.NUMA, Last: root.NUMA})
}

// GetNumaNodeId returns the NUMA node of the GPU's root complex.
func (d *Device) GetNumaNodeId() (int, nvml.Return) {
	root, ret := d.enterRoot(getNumaNodeID)
	return answer(root.NUMA, supported(root.NUMA >= 0, ret))
}
