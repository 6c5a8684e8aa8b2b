package engine

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

var (
	queryDrainState  = calls.add("DeviceQueryDrainState", unaffected, "draining")
	modifyDrainState = calls.add("DeviceModifyDrainState", unaffected, "draining")
	removeGpu        = calls.add("DeviceRemoveGpu_v2", unaffected, "removed")
	discoverGpus     = calls.add("DeviceDiscoverGpus", unaffected, "removed")
	getExcludedCount = calls.add("GetExcludedDeviceCount", unaffected, "excluded")
	getExcludedInfo  = calls.add("GetExcludedDeviceInfoByIndex", unaffected, "excluded")
)

// inSlot reports whether the GPU has the domain, bus and device of pci.
func (g *gpu) inSlot(pci *nvml.PciInfo) bool {
	return g.addressed && g.address.Domain == pci.Domain && g.address.Bus == pci.Bus && g.address.Device == pci.Device
}

// managedAt returns the driver's GPU at an address, draining or not, or nil.
// The address is BusId, or the numbers if that is empty.
func (n *Node) managedAt(pci *nvml.PciInfo) *gpu {
	if pci == nil {
		return nil
	}
	text := strings.TrimSpace(nvml.Text(pci.BusId[:]))
	address, parses := pciaddr.Parse(text)
	for _, g := range n.gpus {
		matches := text == "" && g.inSlot(pci) || parses && g.addressed && g.address == address || strings.EqualFold(text, g.base.BusID)
		if s := g.state.Load(); matches && !g.masked && !s.Excluded && !s.Removed {
			return g
		}
	}
	return nil
}

// recordAt runs a setter of the GPU at an address.
func (n *Node) recordAt(c *call, pci *nvml.PciInfo, wellFormed bool, decide func(*state, edit) nvml.Return) nvml.Return {
	if ret := valid(wellFormed, n.enter(c)); ret != nvml.SUCCESS {
		return ret
	}
	return n.record(func(c *change) nvml.Return {
		g := n.managedAt(pci)
		if g == nil {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		return decide(g.state.Load(), c.of(g))
	})
}

// DeviceQueryDrainState reports whether the GPU at an address is draining. An
// address where the driver has no GPU is an invalid argument.
func (n *Node) DeviceQueryDrainState(pci *nvml.PciInfo) (nvml.EnableState, nvml.Return) {
	ret := n.enter(queryDrainState)
	g := n.managedAt(pci)
	if ret = valid(g != nil, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return flag[nvml.EnableState](g.state.Load().Draining), nvml.SUCCESS
}

// DeviceModifyDrainState starts or ends a drain, which hides the GPU from nodes
// that initialize meanwhile. A GPU in persistence mode is in use and cannot drain.
func (n *Node) DeviceModifyDrainState(pci *nvml.PciInfo, drain nvml.EnableState) nvml.Return {
	return n.recordAt(modifyDrainState, pci, within(drain, nvml.FEATURE_ENABLED+1), func(s *state, e edit) nvml.Return {
		switch {
		case drain == nvml.FEATURE_DISABLED:
			return e.unset("draining")
		case s.PersistenceMode.NVML() == nvml.FEATURE_ENABLED:
			return nvml.ERROR_IN_USE
		}
		return set(e, "draining", true)
	})
}

// DeviceRemoveGpu is DeviceRemoveGpu_v2 with the device and its link removed.
func (n *Node) DeviceRemoveGpu(pci *nvml.PciInfo) nvml.Return {
	return n.DeviceRemoveGpu_v2(pci, nvml.DETACH_GPU_REMOVE, nvml.PCIE_LINK_SHUT_DOWN)
}

// DeviceRemoveGpu_v2 takes a GPU from the driver, which renumbers those after
// it. A GPU in persistence mode or with processes is in use. The two states
// are checked but change nothing.
func (n *Node) DeviceRemoveGpu_v2(pci *nvml.PciInfo, device nvml.DetachGpuState, link nvml.PcieLinkState) nvml.Return {
	wellFormed := within(device, nvml.DETACH_GPU_REMOVE+1) && within(link, nvml.PCIE_LINK_SHUT_DOWN+1)
	return n.recordAt(removeGpu, pci, wellFormed, func(s *state, e edit) nvml.Return {
		if s.PersistenceMode.NVML() == nvml.FEATURE_ENABLED || len(s.Processes) > 0 {
			return nvml.ERROR_IN_USE
		}
		return set(e, "removed", true)
	})
}

// DeviceDiscoverGpus brings back, no longer draining, the removed GPU at pci's
// domain, bus and device, or every one if all three are zero. BusId is not read.
func (n *Node) DeviceDiscoverGpus(pci *nvml.PciInfo) nvml.Return {
	if ret := valid(pci != nil, n.enter(discoverGpus)); ret != nvml.SUCCESS {
		return ret
	}
	everywhere := pci.Domain == 0 && pci.Bus == 0 && pci.Device == 0
	return n.record(func(c *change) nvml.Return {
		for _, g := range n.gpus {
			if g.state.Load().Removed && !g.masked && (everywhere || g.inSlot(pci)) {
				c.of(g).unset("removed")
				c.of(g).unset("draining")
			}
		}
		return nvml.SUCCESS
	})
}

// excluded returns the number of GPUs that the kernel module skips, and the one
// at an index among them, or nil.
func (n *Node) excluded(index int) (count int, found *gpu) {
	for _, g := range n.gpus {
		if g.state.Load().Excluded {
			if count == index {
				found = g
			}
			count++
		}
	}
	return count, found
}

// GetExcludedDeviceCount returns the number of GPUs that the kernel module skips.
func (n *Node) GetExcludedDeviceCount() (int, nvml.Return) {
	ret := n.enter(getExcludedCount)
	count, _ := n.excluded(0)
	return answer(count, ret)
}

// GetExcludedDeviceInfoByIndex describes one of those GPUs, in the profile's order.
func (n *Node) GetExcludedDeviceInfoByIndex(index int) (info nvml.ExcludedDeviceInfo, ret nvml.Return) {
	ret = n.enter(getExcludedInfo)
	_, g := n.excluded(index)
	if ret = valid(g != nil, ret); ret == nvml.SUCCESS {
		info.PciInfo = g.pci
		nvml.SetText(info.Uuid[:], g.base.UUID)
	}
	return info, ret
}
