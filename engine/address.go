package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var getAddressByIndex = calls.add("DeviceGetAddressByIndex", answers, "pci.bus_id")

// DeviceGetAddressByIndex returns the PCI address of a GPU by its place among
// the visible ones. NVML has no such public call. nvidia-smi uses a private one
// to select a GPU, and to name one that is lost and so has no handle.
func (n *Node) DeviceGetAddressByIndex(index int) (profile.Address, nvml.Return) {
	ret := n.enter(getAddressByIndex)
	gpus := n.visible()
	if ret = valid(within(index, len(gpus)), ret); ret != nvml.SUCCESS {
		return profile.Address{}, ret
	}
	return gpus[index].address, ret
}

// ParseAddress reads "[domain:]bus:device.function", as the driver does for nvidia-smi.
func ParseAddress(text string) (profile.Address, bool) { return profile.ParseAddress(text) }
