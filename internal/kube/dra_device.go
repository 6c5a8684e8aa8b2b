package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Device is a device of a ResourceSlice. A node can have hundreds, so their
// attributes and capacities are worked out when asked for.
type Device struct {
	Name string
	// CounterSet names the set that a partitionable device consumes from. It is empty for any other.
	CounterSet string

	machine *Machine
	gpu     *gpu
	// uuid is empty for a MIG device that does not exist yet.
	uuid string
	// profile is nil for a whole GPU.
	profile   *migProfile
	placement nvml.GpuInstancePlacement
}

// AttributeType is the field of a DeviceAttribute that holds its value.
type AttributeType string

// The types that the driver uses.
const (
	StringAttribute  AttributeType = "string"
	IntAttribute     AttributeType = "int"
	VersionAttribute AttributeType = "version"
)

// Attribute is an attribute of a Device.
type Attribute struct {
	Name string
	Type AttributeType
	Value
}

// Quantity is a capacity or a counter.
type Quantity struct {
	Name   string
	Amount uint64
}

// Text returns the amount in Kubernetes' binary form, such as "40Gi".
func (q Quantity) Text() string {
	amount, suffix := q.Amount, ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"} {
		if amount == 0 || amount%1024 != 0 {
			break
		}
		amount, suffix = amount/1024, larger
	}
	return strconv.FormatUint(amount, 10) + suffix
}

// Attributes returns the device's attributes, sorted by name.
func (d Device) Attributes() []Attribute {
	g := d.gpu
	attributes := d.machine.gpuAttributes(g)
	add := func(name, text string, origin Origin) {
		attributes = append(attributes, Attribute{name, StringAttribute, Value{text, origin}})
	}
	if d.uuid != "" {
		add("uuid", d.uuid, g.from("GetUUID"))
	}
	if d.profile == nil {
		add("type", "gpu", g.fromMIGMode())
	} else {
		add("type", "mig", g.fromMIGMode())
		add("parentUUID", g.uuid, g.from("GetUUID"))
		add("profile", d.profile.name, d.origin())
	}
	slices.SortFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return attributes
}

// origin leads to what makes the device exist.
func (d Device) origin() Origin {
	switch {
	case d.profile == nil:
		return fromNode("DeviceGetCount")
	case d.CounterSet == "":
		return d.gpu.from(callMIGLayout)
	}
	return d.gpu.from(callMIGTable)
}

// gpuAttributes returns those that a GPU and its MIG devices have in common.
func (m *Machine) gpuAttributes(g *gpu) []Attribute {
	const standard = "resource.kubernetes.io/"
	driverVersion, _ := m.semanticDriverVersion()
	capability := fmt.Sprintf("%d.%d.0", g.capabilityMajor, g.capabilityMinor)
	attributes := []Attribute{
		{"productName", StringAttribute, Value{g.name, g.from("GetName")}},
		{"brand", StringAttribute, Value{cmp.Or(brandNames[g.brand], "Unknown"), g.from("GetBrand")}},
		{"architecture", StringAttribute, Value{cmp.Or(architectureNames[g.architecture], "Unknown"), g.from("GetArchitecture")}},
		{"cudaComputeCapability", VersionAttribute, Value{capability, g.from(callCapability)}},
		{"driverVersion", VersionAttribute, Value{driverVersion, fromNode(callDriverVersion)}},
		{"cudaDriverVersion", VersionAttribute, Value{fmt.Sprintf("%d.%d.0", m.cudaMajor, m.cudaMinor), fromNode(callCUDAVersion)}},
		{standard + "pciBusID", StringAttribute, Value{g.address, g.from("GetPciInfo")}},
		{standard + "pcieRoot", StringAttribute, Value{g.pcieRoot, g.from("GetTopologyNearestGpus")}},
	}
	if g.addressingMode != "" {
		attributes = append(attributes, Attribute{"addressingMode", StringAttribute, Value{g.addressingMode, g.from("GetAddressingMode")}})
	}
	if g.numaNode >= 0 {
		attributes = append(attributes, Attribute{standard + "numaNode", IntAttribute, valueOf(g.numaNode, g.from("GetNumaNodeId"))})
	}
	return attributes
}

// migQuantities are what a MIG profile has of a GPU. Each is named one way as a
// capacity and another as a counter.
var migQuantities = []struct {
	capacity, counter string
	of                func(*migProfile) uint64
}{
	{"copyEngines", "copy-engines", func(p *migProfile) uint64 { return uint64(p.CopyEngineCount) }},
	{"decoders", "decoders", func(p *migProfile) uint64 { return uint64(p.DecoderCount) }},
	{"encoders", "encoders", func(p *migProfile) uint64 { return uint64(p.EncoderCount) }},
	{"jpegEngines", "jpeg-engines", func(p *migProfile) uint64 { return uint64(p.JpegCount) }},
	{"memory", "memory", func(p *migProfile) uint64 { return p.MemorySizeMB << 20 }},
	{"multiprocessors", "multiprocessors", func(p *migProfile) uint64 { return uint64(p.MultiprocessorCount) }},
	{"ofaEngines", "ofa-engines", func(p *migProfile) uint64 { return uint64(p.OfaCount) }},
}

// amount returns how much the device has of one of migQuantities. A whole GPU has the most that any profile has.
func (d Device) amount(of func(*migProfile) uint64) (amount uint64) {
	if d.profile != nil {
		return of(d.profile)
	}
	for _, p := range d.gpu.migProfiles {
		amount = max(amount, of(p))
	}
	return amount
}

// Capacity returns the device's capacities, and where they come from.
func (d Device) Capacity() (capacity []Quantity, origin Origin) {
	if d.profile == nil && d.CounterSet == "" {
		return []Quantity{{"memory", d.gpu.memoryBytes}}, d.gpu.fromMemory()
	}
	for _, q := range migQuantities {
		capacity = append(capacity, Quantity{q.capacity, d.amount(q.of)})
	}
	if d.CounterSet == "" {
		capacity = appendMemorySlices(capacity, "memorySlice", d.placement)
	}
	return capacity, d.gpu.from(callMIGTable)
}

// Consumes returns what a partitionable device takes from its counter set.
func (d Device) Consumes() (counters []Quantity) {
	if d.CounterSet == "" {
		return nil
	}
	for _, q := range migQuantities {
		counters = append(counters, Quantity{q.counter, d.amount(q.of)})
	}
	return appendMemorySlices(counters, "memory-slice-", d.covered())
}

// covered returns the memory slices that the device takes, which for a whole GPU is all.
func (d Device) covered() nvml.GpuInstancePlacement {
	if d.profile == nil {
		return nvml.GpuInstancePlacement{Size: d.gpu.memorySlices()}
	}
	return d.placement
}

func appendMemorySlices(quantities []Quantity, prefix string, covered nvml.GpuInstancePlacement) []Quantity {
	for i := range covered.Size {
		quantities = append(quantities, Quantity{prefix + strconv.Itoa(int(covered.Start+i)), 1})
	}
	return quantities
}

// memorySlices is the width of the GPU's widest placement.
func (g *gpu) memorySlices() (width uint32) {
	for _, p := range g.migProfiles {
		for _, placement := range p.placements {
			width = max(width, placement.Size)
		}
	}
	return width
}

// counters returns a GPU's counter set, which is exactly what the whole GPU consumes.
func (g *gpu) counters() []Quantity { return Device{gpu: g, CounterSet: g.counterSetName()}.Consumes() }
