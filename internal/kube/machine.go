// Package kube works out what NVIDIA's Kubernetes components make of a node:
// the labels of GPU Feature Discovery (GFD), the resources of the device plugin
// and the ResourceSlices of the DRA driver.
//
// Like those programs, it learns about GPUs only through NVML calls and the
// host's PCI tree. [Survey] makes the calls, and the rest is computed from the
// [Machine] that it returns.
package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// The releases whose behaviour this package follows. GFD is released with the device plugin.
const (
	PluginVersion    = "v0.20.2"
	DRADriverVersion = "v0.5.0-dev"
)

// Machine is what the programs can read on a node.
type Machine struct {
	// healthy and live are kept to explain values and problems.
	healthy, live *engine.Node
	driverVersion string
	// cudaMajor and cudaMinor are the newest CUDA version that the driver runs.
	cudaMajor, cudaMinor int
	gpus                 []*gpu
}

type gpu struct {
	// index is NVML's, and physicalIndex the profile's.
	index, physicalIndex, minor      int
	name, uuid, address              string
	memoryBytes                      uint64
	capabilityMajor, capabilityMinor int
	// architecture is 0 if the driver is too old to tell it.
	architecture nvml.DeviceArchitecture
	brand        nvml.BrandType
	// addressingMode is empty if NVML does not tell it.
	addressingMode string
	vgpuGuest      bool
	// clique is nil unless the GPU has joined an NVLink fabric.
	clique *clique

	migCapable, migEnabled bool
	migProfiles            []*migProfile
	migDevices             []migDevice

	pcieRoot string
	// numaNode is negative if the PCI tree gives none.
	numaNode int

	failure
}

type clique struct {
	clusterUUID string
	id          uint32
}

// migProfile is a kind of GPU instance.
type migProfile struct {
	nvml.GpuInstanceProfileInfo
	// constant is its NVML_GPU_INSTANCE_PROFILE_ value.
	constant int
	// name is the one that the programs compute. tableName is NVML's, which they ignore.
	name, tableName string
	placements      []nvml.GpuInstancePlacement
}

// migDevice is a compute instance.
type migDevice struct {
	nvml.DeviceAttributes
	gpu *gpu
	// index counts among the GPU's MIG devices.
	index, gpuInstanceID, computeInstanceID int
	// name is the computed name, such as "1c.3g.40gb".
	name, uuid string
	profile    *migProfile
	placement  nvml.GpuInstancePlacement
}

// split reports whether the device is narrower than its GPU instance.
func (d migDevice) split() bool { return d.ComputeInstanceSliceCount != d.GpuInstanceSliceCount }

// Survey reads a machine from two initialized nodes of one board. The programs
// start on healthy, which ignores failures, and then meet the failures of live.
// The host's PCI tree follows pci.
func Survey(healthy, live *engine.Node, pci *wiring.Model) *Machine {
	m := &Machine{healthy: healthy, live: live}
	// On a healthy node, only the calls whose result is checked here can fail.
	m.driverVersion, _ = healthy.SystemGetDriverVersion()
	cuda, _ := healthy.SystemGetCudaDriverVersion()
	m.cudaMajor, m.cudaMinor = cuda/1000, cuda%1000/10
	count, _ := healthy.DeviceGetCount()
	for index := range count {
		device, _ := healthy.DeviceGetHandleByIndex(index)
		g := readGPU(device, index)
		// go-nvlib passes over the display adapter of a DGX Station.
		if strings.TrimPrefix(g.name, "NVIDIA ") == "DGX Display" {
			continue
		}
		root := pci.RootOf(g.physicalIndex)
		g.pcieRoot, g.numaNode = cmp.Or(root.ID, pciaddr.DefaultRoot), root.NUMA
		m.gpus = append(m.gpus, g)
	}
	m.readFailures()
	return m
}

func readGPU(device *engine.Device, index int) *gpu {
	g := &gpu{index: index, physicalIndex: device.PhysicalIndex()}
	g.name, _ = device.GetName()
	g.uuid, _ = device.GetUUID()
	g.minor, _ = device.GetMinorNumber()
	g.brand, _ = device.GetBrand()
	g.capabilityMajor, g.capabilityMinor, _ = device.GetCudaComputeCapability()
	memory, _ := device.GetMemoryInfo()
	g.memoryBytes = memory.Total
	pci, _ := device.GetPciInfo()
	if g.address = strings.ToLower(nvml.Text(pci.BusId[:])); strings.IndexByte(g.address, ':') == len("00000000") {
		g.address = strings.TrimPrefix(g.address, "0000")
	}
	virtualization, _ := device.GetVirtualizationMode()
	g.vgpuGuest = virtualization == nvml.GPU_VIRTUALIZATION_MODE_VGPU
	if architecture, ret := device.GetArchitecture(); ret == nvml.SUCCESS {
		g.architecture = architecture
	}
	if mode, ret := device.GetAddressingMode(); ret == nvml.SUCCESS {
		g.addressingMode = addressingModeName(nvml.DeviceAddressingModeType(mode.Value))
	}
	fabric, ret := device.GetGpuFabricInfo()
	if id := fabric.ClusterUuid; ret == nvml.SUCCESS && fabric.State == nvml.GPU_FABRIC_STATE_COMPLETED && id != [16]byte{} {
		g.clique = &clique{fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]), fabric.CliqueId}
	}
	if mode, _, ret := device.GetMigMode(); ret == nvml.SUCCESS {
		g.migCapable, g.migEnabled = true, mode == nvml.DEVICE_MIG_ENABLE
		g.readMIGProfiles(device)
		g.readMIGDevices(device)
	}
	return g
}

func (g *gpu) readMIGProfiles(device *engine.Device) {
	for constant := range nvml.GPU_INSTANCE_PROFILE_COUNT {
		info, ret := device.GetGpuInstanceProfileInfo(constant)
		if ret != nvml.SUCCESS {
			continue
		}
		p := &migProfile{GpuInstanceProfileInfo: info, constant: constant}
		p.name = g.migName(p, info.SliceCount)
		named, _ := device.GetGpuInstanceProfileInfoV(constant)
		p.tableName = strings.TrimPrefix(nvml.Text(named.Name[:]), "MIG ")
		p.placements, _ = device.GetGpuInstancePossiblePlacements(&info)
		g.migProfiles = append(g.migProfiles, p)
	}
}

func (g *gpu) migName(p *migProfile, computeSlices uint32) string {
	return migsize.Instance{
		Profile: p.constant, Slices: int(p.SliceCount), ComputeSlices: int(computeSlices), MemoryMiB: p.MemorySizeMB,
	}.Name(g.memoryBytes)
}

func (g *gpu) readMIGDevices(device *engine.Device) {
	count, _ := device.GetMaxMigDeviceCount()
	for index := range count {
		handle, ret := device.GetMigDeviceHandleByIndex(index)
		if ret != nvml.SUCCESS {
			continue
		}
		d := migDevice{gpu: g, index: index}
		d.uuid, _ = handle.GetUUID()
		d.DeviceAttributes, _ = handle.GetAttributes()
		d.gpuInstanceID, _ = handle.GetGpuInstanceId()
		d.computeInstanceID, _ = handle.GetComputeInstanceId()
		instance, _ := device.GetGpuInstanceById(d.gpuInstanceID)
		info, _ := instance.GetInfo()
		if at := slices.IndexFunc(g.migProfiles, func(p *migProfile) bool { return p.Id == info.ProfileId }); at >= 0 {
			d.profile, d.placement = g.migProfiles[at], info.Placement
			d.name = g.migName(d.profile, d.ComputeInstanceSliceCount)
			g.migDevices = append(g.migDevices, d)
		}
	}
}

// migDevices returns those of all GPUs, in the order in which the programs visit them.
func (m *Machine) migDevices() (all []migDevice) {
	for _, g := range m.gpus {
		all = append(all, g.migDevices...)
	}
	return all
}

// gpusWhere returns the GPUs that pass a test.
func (m *Machine) gpusWhere(test func(*gpu) bool) []*gpu {
	return slices.DeleteFunc(slices.Clone(m.gpus), func(g *gpu) bool { return !test(g) })
}

func migEnabled(g *gpu) bool  { return g.migEnabled }
func migDisabled(g *gpu) bool { return !g.migEnabled }

// groupBy returns the items that share a key, in the order in which each key first appears.
func groupBy[T any, Key comparable](items []T, key func(T) Key) (groups [][]T) {
	for _, item := range items {
		own := key(item)
		if at := slices.IndexFunc(groups, func(group []T) bool { return key(group[0]) == own }); at >= 0 {
			groups[at] = append(groups[at], item)
		} else {
			groups = append(groups, []T{item})
		}
	}
	return groups
}
