package profile

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
)

// MaxGPUs is the most GPUs that a node serves.
const MaxGPUs = 8

// DefaultGPUs is the number of GPUs of a profile that gives no count and no devices, and of a node with no profile.
const DefaultGPUs = 8

// GPU is one GPU of a profile: device_defaults with its entry merged in.
// Blocks that neither gives are nil; the others are shared with the profile.
type GPU struct {
	// Index is the GPU's number in the profile and the overrides.
	Index int
	// UUID is derived from the GPU's name, serial, address and index if the
	// entry gives none.
	UUID string
	// Minor is the N of /dev/nvidiaN. It defaults to the index.
	Minor int
	// BusID is the address as written, or else the default one.
	BusID string
	// Entry is the position of the GPU's entry in Devices, or -1.
	Entry int
	Device
}

// Count returns the number of GPUs that are served.
func (p *Profile) Count() int {
	return min(cmp.Or(max(p.System.NumDevices, 0), len(p.Devices), DefaultGPUs), MaxGPUs)
}

// GPUs returns the GPUs that are served, by index.
func (p *Profile) GPUs() []GPU {
	gpus := make([]GPU, p.Count())
	for index := range gpus {
		gpu := GPU{Index: index, Minor: index, Entry: p.entry(index), Device: p.DeviceDefaults}
		if gpu.Entry >= 0 {
			entry := &p.Devices[gpu.Entry]
			gpu.UUID, gpu.BusID = entry.UUID, entry.busID()
			if entry.MinorNumber != nil {
				gpu.Minor = *entry.MinorNumber
			}
			mergeDevice(&gpu.Device, &entry.Device)
		}
		if gpu.BusID == "" {
			gpu.BusID = pciaddr.Default(index).String()
		}
		if gpu.UUID == "" {
			gpu.UUID = uuids.Derive(fmt.Sprintf("%q %q %q %d", gpu.Name, gpu.Serial, gpu.BusID, index))
		}
		gpus[index] = gpu
	}
	return gpus
}

// entry returns the position in Devices of a GPU's entry, or -1.
func (p *Profile) entry(index int) int {
	for i := range p.Devices {
		if p.Devices[i].Index == index {
			return i
		}
	}
	return -1
}

func (e *DeviceEntry) busID() string {
	if e.PCI == nil {
		return ""
	}
	return e.PCI.BusID
}

// DeviceFormat returns the keys of a Device.
func DeviceFormat() *Key { return Format(KindProfile).member("device_defaults") }

func mergeDevice(merged, entry *Device) {
	into, from := reflect.ValueOf(merged).Elem(), reflect.ValueOf(entry).Elem()
	for _, key := range DeviceFormat().Keys {
		target, value := into.FieldByIndex(key.field), from.FieldByIndex(key.field)
		switch {
		case key.Status != Read || key.Merge == MergeIgnored || value.IsZero():
		case key.Merge == MergeFields && !target.IsNil():
			block := reflect.New(key.GoType)
			block.Elem().Set(target.Elem())
			for _, field := range key.Keys {
				if inner := value.Elem().FieldByIndex(field.field); field.Status == Read && field.wins(inner) {
					block.Elem().FieldByIndex(field.field).Set(inner)
				}
			}
			target.Set(block)
		default:
			target.Set(value)
		}
	}
}

// wins reports whether an entry's value for a field takes the default's place
// in a block that merges field by field.
func (k *Key) wins(value reflect.Value) bool {
	// An empty explicit MIG layout is a layout; other empty lists inherit.
	if k.Type == List && k.Name != "instances" {
		return value.Len() > 0
	}
	return !value.IsZero()
}
