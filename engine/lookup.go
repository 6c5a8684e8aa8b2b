package engine

import (
	"cmp"
	"encoding/hex"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

var (
	getCount          = calls.add("DeviceGetCount", unaffected, "/system.num_devices", "/devices")
	getHandleByIndex  = calls.add("DeviceGetHandleByIndex", guarded)
	getHandleByUUID   = calls.add("DeviceGetHandleByUUID", guarded, "uuid")
	getHandleByUUIDV  = calls.add("DeviceGetHandleByUUIDV", guarded, "uuid")
	getHandleBySerial = calls.add("DeviceGetHandleBySerial", guarded, "serial")
	getHandleByBusID  = calls.add("DeviceGetHandleByPciBusId", guarded, "pci.bus_id")
)

// DeviceGetCount returns the number of GPUs that this process can see, lost
// ones included.
func (n *Node) DeviceGetCount() (int, nvml.Return) {
	ret := n.enter(getCount)
	return answer(len(n.visible()), ret)
}

// DeviceGetHandleByIndex returns a GPU by its place among the visible ones.
func (n *Node) DeviceGetHandleByIndex(index int) (*Device, nvml.Return) {
	ret := n.enter(getHandleByIndex)
	gpus := n.visible()
	if ret = valid(within(index, len(gpus)), ret); ret != nvml.SUCCESS {
		return nil, ret
	}
	return gpus[index].handle.found()
}

// found ends a lookup.
func (d *Device) found() (*Device, nvml.Return) {
	switch {
	case d == nil:
		return nil, nvml.ERROR_NOT_FOUND
	case d.lost():
		return nil, nvml.ERROR_GPU_IS_LOST
	}
	return d, nvml.SUCCESS
}

// find returns the one visible device that matches. More than one make the
// lookup's argument invalid.
func (n *Node) find(c *call, wellFormed bool, matches func(*Device) bool) (*Device, nvml.Return) {
	if ret := valid(wellFormed, n.enter(c)); ret != nvml.SUCCESS {
		return nil, ret
	}
	var match *Device
	count := 0
	try := func(d *Device) {
		if matches(d) {
			match = d
			count++
		}
	}
	for _, g := range n.visible() {
		try(g.handle)
		for _, d := range g.migDevices() {
			try(d)
		}
	}
	if count > 1 {
		return nil, nvml.ERROR_INVALID_ARGUMENT
	}
	return match.found()
}

// DeviceGetHandleByUUID returns the GPU or MIG device with this UUID.
func (n *Node) DeviceGetHandleByUUID(uuid string) (*Device, nvml.Return) {
	return n.find(getHandleByUUID, true, func(d *Device) bool { return d.uuid() == uuid })
}

// DeviceGetHandleByUUIDV takes a UUID as text or as 16 bytes. Bytes that a GPU
// shares with one of its MIG devices are an invalid argument.
func (n *Node) DeviceGetHandleByUUIDV(uuid *nvml.UUID) (*Device, nvml.Return) {
	id := block(uuid)
	if nvml.UUIDType(id.Type) == nvml.UUID_TYPE_ASCII {
		text := nvml.Text(id.Value[:])
		return n.find(getHandleByUUIDV, true, func(d *Device) bool { return d.uuid() == text })
	}
	digits := hex.EncodeToString(id.Value[:nvml.DEVICE_UUID_BINARY_LEN])
	return n.find(getHandleByUUIDV, nvml.UUIDType(id.Type) == nvml.UUID_TYPE_BINARY, func(d *Device) bool {
		bare := strings.TrimPrefix(strings.TrimPrefix(d.uuid(), "GPU-"), "MIG-")
		return strings.EqualFold(strings.ReplaceAll(bare, "-", ""), digits)
	})
}

// DeviceGetHandleBySerial returns the GPU with this serial number. One that
// several GPUs share is an invalid argument.
func (n *Node) DeviceGetHandleBySerial(serial string) (*Device, nvml.Return) {
	return n.find(getHandleBySerial, serial != "", func(d *Device) bool { return d.part == nil && d.state.Load().Serial == serial })
}

// DeviceGetHandleByPciBusId returns the first GPU at an address, however it is
// spelled. Text that is no address is an invalid argument.
func (n *Node) DeviceGetHandleByPciBusId(busID string) (*Device, nvml.Return) {
	text := strings.TrimSpace(busID)
	if strings.Count(text, ":") == 2 && !strings.Contains(text, ".") {
		text += ".0"
	}
	address, parses := pciaddr.Parse(text)
	ret := n.enter(getHandleByBusID)
	for _, g := range n.visible() {
		// A malformed address in the profile can still be asked for as written.
		if ret == nvml.SUCCESS && (parses && g.addressed && g.address == address || strings.EqualFold(g.base.BusID, busID)) {
			return g.handle.found()
		}
	}
	return nil, cmp.Or(valid(parses, ret), nvml.ERROR_NOT_FOUND)
}

var getAddressByIndex = calls.add("DeviceGetAddressByIndex", unaffected, "pci.bus_id")

// DeviceGetAddressByIndex returns the PCI address of a GPU, as in "0000:3B:00.0",
// by its place among the visible ones. NVML has no such public call. nvidia-smi
// uses a private one to select a GPU, and to name one that is lost and so has no handle.
func (n *Node) DeviceGetAddressByIndex(index int) (string, nvml.Return) {
	ret := n.enter(getAddressByIndex)
	gpus := n.visible()
	if ret = valid(within(index, len(gpus)), ret); ret != nvml.SUCCESS {
		return "", ret
	}
	return gpus[index].address.String(), ret
}
