package profile

// NVLink describes a node's NVLink wiring.
type NVLink struct {
	// NVLink generation: 3 on Ampere, 4 on Hopper, 5 on Blackwell.
	Version int `json:"version,omitzero" range:"0.."`
	// Number of links on each GPU. With switches listed, that many are wired to them in turn.
	LinksPerGPU int `json:"links_per_gpu,omitzero" range:"0..18" latermax:"36"`
	// Speed of one link, as nvidia-smi nvlink -s shows it times 1000: 26562 for 26.562 GB/s.
	BandwidthPerLinkMbps int `json:"bandwidth_per_link_mbps,omitzero" unit:"MB/s" range:"0.."`
	// Whether the GPUs are joined to the CPU by NVLink-C2C, as on Grace systems.
	C2CEnabled bool `json:"c2c_enabled,omitzero"`
	// Whether the NVLink domain spans several nodes. Mokka's node agent reads this; NVML does not report it.
	MultiNode bool `json:"multi_node,omitempty"`
	// Whether NVLink traffic is encrypted.
	NVLEEnabled bool `json:"nvle_enabled,omitempty"`
	// Reduced bandwidth modes. Left out, they are not supported.
	BwMode *BandwidthModes `json:"bw_mode,omitempty"`
	// Versions of the NVLink firmware.
	Firmware *NVLinkFirmware `json:"firmware,omitempty"`
	// The links of GPU 0 alone, unless device_links has an entry for it.
	Links []Link `json:"links,omitempty" limit:"1024"`
	// The NVSwitches that links can end at.
	Switches []NVSwitch `json:"switches,omitempty" limit:"1024"`
	// State and traffic of every link.
	Defaults *LinkDefaults `json:"defaults,omitempty"`
	// Each GPU's links, one by one. A link is not mirrored: write both of its ends.
	DeviceLinks []DeviceLinks `json:"device_links,omitempty" limit:"1024"`

	// Replaced by bandwidth_per_link_mbps, which is 1000 times as large.
	_ float64 `retired:"bandwidth_per_link_gbps" unit:"GB/s"`
	// Replaced by the switches list.
	_ bool `retired:"switch_support"`
	// Replaced by the switches list.
	_ int `retired:"switch_count"`
}

// BandwidthModes describes NVLink's reduced bandwidth modes.
type BandwidthModes struct {
	// Whether the mode is set for the whole node, as on Hopper, or for each GPU, as on Blackwell. Without it the block is dropped.
	Scope BandwidthScope `json:"scope,omitempty"`
	// Modes that can be set: 0 full, 1 off, 2 minimum, 3 half, 4 three quarters. Default: all five.
	Supported []uint8 `json:"supported,omitempty" range:"0..4" latermax:"255" limit:"256"`
	// Mode to start in.
	Mode *uint8 `json:"mode,omitempty" range:"0..4" latermax:"255"`
}

// NVLinkFirmware holds the versions of NVLink's firmware parts.
type NVLinkFirmware struct {
	// Version of the MSE firmware, as "major:minor:subminor".
	MSE string `json:"mse,omitempty"`
	// Version of the NETIR firmware, as "major:minor:subminor".
	NETIR string `json:"netir,omitempty"`
	// Version of the NETIR UPHY firmware, as "major:minor:subminor".
	NETIRUPHY string `json:"netir_uphy,omitempty"`
	// Version of the NETIR CLN firmware, as "major:minor:subminor".
	NETIRCLN string `json:"netir_cln,omitempty"`
	// Version of the NETIR DLN firmware, as "major:minor:subminor".
	NETIRDLN string `json:"netir_dln,omitempty"`
}

// Link is one NVLink of a GPU.
type Link struct {
	// Number of the link on its GPU.
	Link int `json:"link" range:"0..17" latermax:"35"`
	// Whether the link is up. Default: defaults.state, else "active".
	State LinkState `json:"state,omitempty"`
	// What is at the far end. Default: whatever the address or index leads to.
	RemoteDeviceType RemoteType `json:"remote_device_type,omitempty"`
	// PCI address of the far end, spelled as that GPU or switch spells it.
	RemotePCIBusID string `json:"remote_pci_bus_id,omitempty" limit:"31"`
	// Index of the GPU at the far end. It wins over remote_pci_bus_id.
	RemoteIndex *int `json:"remote_index,omitempty" range:"0..7"`
}

// DeviceLinks holds the links of one GPU.
type DeviceLinks struct {
	// Index of the GPU.
	Index int `json:"index" range:"0..7"`
	// Its links. With [], it has none even where switches would give it some.
	Links []Link `json:"links,omitempty" limit:"1024"`
}

// NVSwitch is a switch that links can end at.
type NVSwitch struct {
	// PCI address of the switch. No GPU or other switch may have it.
	BDF string `json:"bdf,omitempty" limit:"31"`
	// UUID of the switch. NVML does not report it.
	UUID string `json:"uuid,omitempty"`
	// Device and vendor id, as for a GPU. With it, Mokka's node agent lists the switch in the PCI tree.
	DeviceID uint32 `json:"device_id,omitzero" unit:"PCI id"`
	// Subsystem and vendor id. It counts only beside device_id.
	SubsystemID uint32 `json:"subsystem_id,omitzero" unit:"PCI id"`
}

// LinkDefaults holds what all links share.
type LinkDefaults struct {
	// Whether links are up unless they say otherwise. Default "active".
	State LinkState `json:"state,omitempty"`
	// Share of a link's speed at which its traffic counters grow. Default 0.05.
	DutyCycle float64 `json:"duty_cycle,omitzero" range:"0..1"`
	// Value that the traffic counters start from.
	CounterSeed uint64 `json:"counter_seed,omitzero"`
	// How fast the error counters of every link grow.
	ErrorRate float64 `json:"error_rate,omitzero" unit:"errors/s" range:"0.."`
}

// NVLinkError makes the error counters of a GPU's links climb.
type NVLinkError struct {
	// How fast they climb, on top of nvlink.defaults.error_rate.
	Rate float64 `json:"rate,omitzero" unit:"errors/s" range:"0.."`
	// Numbers of the links affected. Default: all that are up.
	Links []int `json:"links,omitempty" range:"0..17" latermax:"35" limit:"1024"`
}

// Fabric is a GPU's registration with an NVLink fabric.
type Fabric struct {
	// UUID of the NVLink domain: 32 hex digits, with or without dashes.
	ClusterUUID string `json:"cluster_uuid,omitempty"`
	// Id of the clique within the domain.
	CliqueID uint32 `json:"clique_id,omitzero"`
	// How far registration has come. With "auto" it follows the fabric manager's readiness marker. Default "completed".
	State FabricState `json:"state,omitempty"`
	// Overall health. Default: worked out from health or health_mask.
	HealthSummary HealthSummary `json:"health_summary,omitempty"`
	// Single faults of the fabric. Left out, there are none.
	Health *FabricHealth `json:"health,omitempty"`
	// NVML's raw health bits, used in place of health. With 0, no health is reported.
	HealthMask *uint32 `json:"health_mask,omitempty"`

	// The GPU's cliques, each for one kind of traffic.
	_ []typedClique `later:"cliques"`
}

// FabricHealth lists the faults of a fabric.
type FabricHealth struct {
	// The GPU has less than its full bandwidth. Alone, this counts as limited capacity.
	DegradedBandwidth bool `json:"degraded_bandwidth,omitzero"`
	// Routes are being recovered.
	RouteRecovery bool `json:"route_recovery,omitzero"`
	// A route has failed.
	RouteUnhealthy bool `json:"route_unhealthy,omitzero"`
	// The fabric is recovering from an access that timed out.
	AccessTimeoutRecovery bool `json:"access_timeout_recovery,omitzero"`
	// What is set up wrongly. Default "none".
	IncorrectConfiguration Misconfiguration `json:"incorrect_configuration,omitempty"`
}

// DefaultTopology stands in for a PCIe topology.
type DefaultTopology struct {
	// The closest ancestor that any two GPUs share. Default "single".
	DefaultLevel TopologyLevel `json:"default_level,omitempty"`
}

// PCIeTopology places the GPUs under root complexes.
type PCIeTopology struct {
	// The node's PCIe host bridges.
	RootComplexes []RootComplex `json:"root_complexes,omitempty" limit:"1024"`
	// Number of CPUs in a NUMA node, for root complexes without cpu_affinity. Default 64.
	CoresPerNUMA int `json:"cores_per_numa,omitzero" range:"0.." limit:"16384"`
}

// RootComplex is a PCIe host bridge.
type RootComplex struct {
	// Its name in sysfs, such as "pci0000:00".
	ID string `json:"id,omitempty"`
	// NUMA node that it belongs to.
	NUMANode int `json:"numa_node,omitzero" range:"-1.." limit:"16383"`
	// PCI addresses below it, spelled as the GPUs and switches spell them.
	Devices []string `json:"devices,omitempty" limit:"1024"`
	// CPUs near it, as numbers and ranges below 16384: "0-31,64-95". Default: the NUMA node's share by cores_per_numa.
	CPUAffinity string `json:"cpu_affinity,omitempty"`
}
