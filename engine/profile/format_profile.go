package profile

// Profile describes one simulated node: its driver, its GPUs and how they are wired.
type Profile struct {
	// Version of the file format. Any text that is not empty passes; "1.0" is customary.
	Version string `json:"version" required:"true"`
	// The driver and the rest of what belongs to the node rather than to a GPU.
	System System `json:"system" required:"true"`
	// Settings that every GPU starts from.
	DeviceDefaults Device `json:"device_defaults"`
	// An entry per GPU, holding its identity and whatever differs from device_defaults.
	Devices []DeviceEntry `json:"devices" limit:"1024"`
	// NVLink wiring between GPUs and switches. Leave it out for a PCIe-only node.
	NVLink *NVLink `json:"nvlink,omitempty"`
	// Which root complex and NUMA node each GPU hangs from. Without it, affinity is not reported.
	PCIeTopology *PCIeTopology `json:"pcie_topology,omitempty"`

	// InfiniBand adapters that Mokka's node agent simulates beside the GPUs.
	_ *infiniband `unread:"infiniband"`
	// Starting values that Mokka's Helm chart uses when it turns dynamic metrics on.
	_ *DynamicMetrics `unread:"dynamic_metrics_defaults"`
	// Confidential Computing state of the node.
	_ *confidentialCompute `later:"confidential_compute"`
	// Slots and root ports for network adapters.
	_ opaque `later:"nics"`
	// Settings of single network adapters.
	_ opaque `later:"nic_overrides"`
	// Models of network adapter.
	_ opaque `later:"nic_profiles"`
	// Network adapters as the Helm chart writes them.
	_ opaque `later:"nic_configurations"`
	// Host software that is simulated, such as RDMA.
	_ opaque `later:"software"`
}

// System holds what belongs to the node as a whole.
type System struct {
	// Driver version, such as "550.163.01". It decides which NVML functions exist. Quote it, or 550.120 is read as 550.12.
	DriverVersion string `json:"driver_version" required:"true" limit:"79"`
	// Version that the library reports for itself: the CUDA major version, a dot and the driver version. Default "12.550.54.15".
	NVMLVersion string `json:"nvml_version" limit:"79"`
	// CUDA version as text, such as "12.4". NVML does not report this; it reports cuda_version_major and cuda_version_minor.
	CUDAVersion string `json:"cuda_version"`
	// Major part of the CUDA version that NVML reports. Without it the version is 12.4.
	CUDAVersionMajor int `json:"cuda_version_major" range:"0..99"`
	// Minor part of the CUDA version that NVML reports.
	CUDAVersionMinor int `json:"cuda_version_minor" range:"0..99"`
	// Number of GPUs, of which at most 8 are served. Default: the number of entries in devices, or 8 if there are none.
	NumDevices int `json:"num_devices,omitzero" range:"0..8" limit:"1024"`
	// Name of the driver's release branch. Default: derived from driver_version, so 580.65.06 gives "r580_00".
	DriverBranch string `json:"driver_branch,omitempty" limit:"79"`
	// Host interface cards. Only S-class enclosures had them.
	HIC []HIC `json:"hic,omitempty" limit:"1024"`

	// Product name of the machine.
	_ string `later:"product_name"`
	// What a getter answers when its block is left out.
	_ absentFeatures `later:"absent_features"`
}

// HIC is a host interface card.
type HIC struct {
	// Id of the card.
	ID uint32 `json:"id,omitzero"`
	// Firmware version of the card. NVML reports its first 31 bytes.
	FirmwareVersion string `json:"firmware_version,omitempty"`
}

// DeviceEntry is one GPU's identity and its differences from the defaults.
type DeviceEntry struct {
	// Which GPU this entry describes, counting from 0. Left out, it is 0.
	Index int `json:"index" range:"0..7"`
	// The GPU's UUID: "GPU-" and hex digits in groups of 8-4-4-4-12. Left out, Boardsmith derives a stable one; Mokka draws a new one in every process.
	UUID string `json:"uuid,omitempty" limit:"79"`
	// The N of /dev/nvidiaN. No two GPUs may share one. Default: the index.
	MinorNumber *int `json:"minor_number,omitempty" range:"0..254"`
	// Which Grace CPU the GPU shares a superchip with. Descriptive only.
	GraceCPUPair int `json:"grace_cpu_pair,omitzero" range:"0.."`

	// Embedding is part of the format: sigs.k8s.io/yaml does not turn numbers
	// into text inside an embedded struct, so `serial: 123` fails here while
	// it loads under device_defaults, as in Mokka.
	Device `json:",inline"`
}

// Overrides is the document of changes made at run time, which lie over the profile.
type Overrides struct {
	// Version of the file format. Any integer passes; 1 is customary.
	Version int `json:"version,omitzero"`
	// Changes to every GPU. Blocks merge key by key, values and lists replace, and null clears a key.
	All *Device `json:"all,omitempty"`
	// Changes to single GPUs, under each one's index in plain decimal. They lie over those in all.
	Devices map[string]*Device `json:"devices,omitempty"`
}

// Topology is the cluster document that assigns Kubernetes nodes to NVLink domains and cliques.
type Topology struct {
	// Version of the file format. Any integer passes; 1 is customary.
	Version int `json:"version"`
	// The cluster's NVLink domains.
	Domains []Domain `json:"domains"`
}

// Domain is one NVLink domain of a cluster.
type Domain struct {
	// A label for people. NVML does not report it.
	Name string `json:"name,omitempty"`
	// Cluster UUID that the GPUs of this domain's nodes report.
	UUID string `json:"uuid"`
	// The groups of nodes within the domain.
	Cliques []Clique `json:"cliques"`
}

// Clique is a group of nodes whose GPUs reach each other over NVLink.
type Clique struct {
	// Clique id that the GPUs of these nodes report.
	ID uint32 `json:"id"`
	// Kubernetes node names, matched against NODE_NAME. A node takes the first clique that names it.
	Nodes []string `json:"nodes"`
}
