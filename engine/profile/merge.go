package profile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/boardsmith-dev/boardsmith/internal/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/uuids"
)

// MaxGPUs is the most GPUs that a node serves.
const MaxGPUs = 8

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
	return min(cmp.Or(max(p.System.NumDevices, 0), len(p.Devices), MaxGPUs), MaxGPUs)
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

// State says how a GPU came by a value.
type State string

// The states.
const (
	// Unset: the profile does not give it.
	Unset State = "unset"
	// Set: the GPU's own entry gives it.
	Set State = "set"
	// Inherited: device_defaults gives it.
	Inherited State = "inherited"
	// Zeroed: device_defaults gives it, but the entry's block replaces the
	// default block and leaves it out.
	Zeroed State = "zeroed"
	// Ignored: it is written where it has no effect.
	Ignored State = "ignored"
)

// Origin says where a GPU's value comes from.
type Origin struct {
	// State says how the GPU came by the value.
	State State
	// Node is the value in force, or nil if there is none.
	Node *Node
	// Cause is the block that zeroes the value, or the value that is ignored.
	Cause *Node
}

// Origin explains the value at a path such as "power.max_limit_mw" for the GPU
// with this index. Overrides play no part.
func (b *Board) Origin(index int, path string) Origin {
	var entry *Node
	if b.Profile != nil {
		entry = b.Root().Get("devices").At(b.Profile.entry(index))
	}
	own, shared := entry.Get(path), b.Root().Get("device_defaults").Get(path)
	first, _ := cutStep(path)
	key := Format(KindProfile).Get("devices[]." + first.name)
	if path == "mig.supported_profiles" && shared == nil && b.Table != nil {
		shared = b.Table.Root.Get("supported_profiles")
	}
	switch block := entry.Get(first.name); {
	case key == nil:
		return Origin{State: Unset}
	case key.Status != Read && cmp.Or(own, shared) != nil:
		return Origin{State: Ignored, Cause: cmp.Or(own, shared)}
	case own != nil && key.Merge == MergeIgnored:
		return Origin{State: Ignored, Node: shared, Cause: own}
	case own != nil && (key.Merge == "" || key.Merge == MergeBlock || shared == nil || !own.blank()):
		return Origin{State: Set, Node: own}
	case shared == nil:
		return Origin{State: Unset}
	case key.Merge == "" || path == "pci.bus_id":
		return Origin{State: Ignored, Cause: shared}
	case block != nil && key.Merge == MergeBlock:
		return Origin{State: Zeroed, Cause: block}
	case own != nil:
		return Origin{State: Ignored, Node: shared, Cause: own}
	}
	return Origin{State: Inherited, Node: shared}
}

// blank reports whether the value is one that loses to the default in a merge.
func (n *Node) blank() bool {
	switch {
	case n.Key == nil || n.Type == Block:
		return false
	case n.Type == List:
		return len(n.Children) == 0 && n.Key.Name != "instances"
	case n.Key.Type == String:
		return n.Text() == ""
	}
	return slices.Contains([]string{"0", "false"}, n.canonical)
}
