package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// DRAConfig is what decides the form of the DRA driver's slices.
type DRAConfig struct {
	// DynamicMIG is the driver's feature gate of that name.
	DynamicMIG bool
	// InlineCounters puts each GPU's counter set in the slice of its devices, as
	// Kubernetes 1.34 demands. Later releases demand a slice for the counter sets alone.
	InlineCounters bool
}

// NeedsInlineCounters reads a Kubernetes version such as "1.34", and says which form of slices it takes.
func NeedsInlineCounters(version string) (bool, error) {
	numbers, _ := drivers.ParseVersion(strings.TrimPrefix(version, "v"))
	if numbers.At(0) != 1 || numbers.At(1) < 34 {
		return false, fmt.Errorf("the Kubernetes version is %s; give 1.34 or a later one, which have resource.k8s.io/v1",
			wording.Quote(version))
	}
	return numbers.At(1) == 34, nil
}

// Slice is the content of a ResourceSlice.
type Slice struct {
	CounterSets []CounterSet
	Devices     []Device
}

// CounterSet is what the partitionable devices of one GPU draw on.
type CounterSet struct {
	Name     string
	Counters []Quantity
}

// Slices returns what the DRA driver publishes. There are none if it cannot start.
func (m *Machine) Slices(config DRAConfig) ([]Slice, Problems) {
	fixed := m.gpusWhere(func(g *gpu) bool { return !config.DynamicMIG || !g.partitionable() })
	if refusals := m.draRefusals(fixed); len(refusals) > 0 {
		return nil, refusals
	}
	published := m.slices(config)
	if refusals := m.apiRefusals(published, config); len(refusals) > 0 {
		return nil, refusals
	}
	problems := m.lostGPUs("A running DRA driver keeps publishing its devices, and a new one stops.")
	// A GPU that the driver partitions itself needs no instances.
	if p, found := m.emptyMIG(fixed); found {
		problems = append(problems, p.warns("The DRA driver publishes nothing for such a GPU."))
	}
	if laidOut := m.gpusWhere(func(g *gpu) bool { return len(g.migDevices) > 0 && !slices.Contains(fixed, g) }); len(laidOut) > 0 {
		p := m.problem("mig-layout-destroyed", laidOut[0].from(callMIGLayout), "%s MIG devices already.", gpusHave(laidOut))
		problems = append(problems, p.hints("With DynamicMIG the DRA driver destroys them when it starts, and creates its own for each claim."))
	}
	return published, problems
}

func (m *Machine) slices(config DRAConfig) []Slice {
	if !config.DynamicMIG {
		var all []Device
		for _, g := range m.gpus {
			all = append(all, m.existingDevices(g)...)
		}
		return []Slice{{Devices: sortDevices(all)}}
	}
	var counters Slice
	var perGPU []Slice
	for _, g := range slices.SortedFunc(slices.Values(m.gpus), func(a, b *gpu) int { return strings.Compare(a.address, b.address) }) {
		var slice Slice
		if !g.partitionable() {
			slice.Devices = m.existingDevices(g)
		} else {
			slice.Devices = m.possibleDevices(g)
			holder := &counters
			if config.InlineCounters {
				holder = &slice
			}
			holder.CounterSets = append(holder.CounterSets, CounterSet{g.counterSetName(), g.counters()})
		}
		sortDevices(slice.Devices)
		perGPU = append(perGPU, slice)
	}
	if config.InlineCounters {
		return perGPU
	}
	return append([]Slice{counters}, perGPU...)
}

func sortDevices(devices []Device) []Device {
	slices.SortFunc(devices, func(a, b Device) int { return strings.Compare(a.Name, b.Name) })
	return devices
}

// partitionable reports whether DynamicMIG takes the GPU over. Before Hopper,
// turning MIG on needs a reset, so the driver leaves the mode as it finds it.
func (g *gpu) partitionable() bool {
	return g.migCapable && !g.vgpuGuest && (g.migEnabled || g.switchesMIGMode())
}

func (g *gpu) switchesMIGMode() bool {
	return g.architecture >= nvml.DEVICE_ARCH_HOPPER && g.architecture != nvml.DEVICE_ARCH_UNKNOWN
}

// existingDevices returns a GPU, or with MIG on the MIG devices that it has now.
func (m *Machine) existingDevices(g *gpu) (devices []Device) {
	if !g.migEnabled {
		return []Device{{Name: g.deviceName(), machine: m, gpu: g, uuid: g.uuid}}
	}
	for _, d := range g.migDevices {
		device := m.migDevice(g, d.profile, d.placement)
		device.uuid = d.uuid
		devices = append(devices, device)
	}
	return devices
}

// possibleDevices returns every profile at every placement, and the whole GPU if it can be had.
func (m *Machine) possibleDevices(g *gpu) (devices []Device) {
	if g.switchesMIGMode() {
		devices = append(devices, Device{Name: g.deviceName(), machine: m, gpu: g, uuid: g.uuid, CounterSet: g.counterSetName()})
	}
	for _, profile := range g.migProfiles {
		for _, placement := range profile.placements {
			device := m.migDevice(g, profile, placement)
			device.CounterSet = g.counterSetName()
			devices = append(devices, device)
		}
	}
	return devices
}

func (m *Machine) migDevice(g *gpu, profile *migProfile, placement nvml.GpuInstancePlacement) Device {
	plain := strings.ReplaceAll(strings.ReplaceAll(profile.name, ".", ""), "+", "-")
	name := fmt.Sprintf("gpu-%d-mig-%s-%d-%d", g.minor, plain, profile.Id, placement.Start)
	return Device{Name: name, machine: m, gpu: g, profile: profile, placement: placement}
}

func (g *gpu) deviceName() string     { return fmt.Sprintf("gpu-%d", g.minor) }
func (g *gpu) counterSetName() string { return g.deviceName() + "-counter-set" }

// semanticDriverVersion returns the driver's version as the DRA driver publishes it: 580.105.08 is 580.105.8.
func (m *Machine) semanticDriverVersion() (string, bool) {
	numbers, suffix := strings.TrimPrefix(m.driverVersion, "v"), ""
	if at := strings.IndexAny(numbers, "-+"); at >= 0 {
		numbers, suffix = numbers[:at], numbers[at:]
	}
	version, complete := drivers.ParseVersion(numbers)
	valid := complete && len(version) <= 3 && len(suffix) != 1 && strings.Trim(suffix, alphanumeric+"-+.") == ""
	return fmt.Sprintf("%d.%d.%d%s", version.At(0), version.At(1), version.At(2), suffix), valid
}

// draRefusals returns what stops the driver. It lists the MIG devices of the fixed GPUs only.
func (m *Machine) draRefusals(fixed []*gpu) Problems {
	if len(m.gpus) == 0 {
		return nil
	}
	problems := m.splitInstances(fixed, draDriver)
	if p, found := m.lostOnRead(anyGPU); found {
		problems = append(problems, p.stops(draDriver))
	}
	if _, valid := m.semanticDriverVersion(); !valid {
		return append(problems, m.badDriverVersion().stops(draDriver))
	}
	if g := m.gpus[0]; g.architecture == 0 {
		p := m.problem("driver-version", g.from("GetArchitecture"), "The driver is too old to tell a GPU's architecture.")
		problems = append(problems, p.stops(draDriver).advising("Use a newer driver."))
	}
	return append(problems, m.unknownProfile(draDriver, len(fixed) < len(m.gpus))...)
}

// apiRefusals returns what makes the API server reject the slices.
func (m *Machine) apiRefusals(published []Slice, config DRAConfig) Problems {
	const maxAttributeLength, maxPartitionableDevices = 64, 64
	refused := func(origin Origin, advice, format string, args ...any) Problems {
		return Problems{m.problem("slice-refused", origin, format, args...).
			with(finding.Error, "The API server refuses the DRA driver's ResourceSlice.").advising(advice)}
	}
	for _, g := range m.gpus {
		for _, a := range m.gpuAttributes(g) {
			if len(a.Text) > maxAttributeLength {
				return refused(a.Origin, "Shorten this.", "The attribute %s would have %d bytes, and the limit is %d.",
					a.Name, len(a.Text), maxAttributeLength)
			}
		}
	}
	for _, slice := range published {
		for i, d := range slice.Devices {
			switch {
			case d.CounterSet == "":
			case i >= maxPartitionableDevices && !config.InlineCounters:
				return refused(d.gpu.from(callMIGTable), "Remove rows or placements from the MIG table.",
					"GPU %d would have %d partitionable devices, and the limit is %d.",
					d.gpu.index, len(slice.Devices), maxPartitionableDevices)
			case d.placement.Start+d.placement.Size > d.gpu.memorySlices():
				return refused(d.gpu.from(callMIGTable), "Add a row that spans the whole GPU.",
					"%s lies beyond the widest placement in the MIG table, so it has no counter to consume.", d.Name)
			}
		}
	}
	return nil
}
