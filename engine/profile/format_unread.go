package profile

// opaque stands for a value whose insides are not checked.
type opaque struct{}

// infiniband describes simulated InfiniBand adapters.
type infiniband struct {
	// Whether the adapters are simulated.
	Enabled bool `json:"enabled"`
	// Adapter model, such as "MT4129".
	HCAType string `json:"hca_type"`
	// Firmware version of the adapters.
	FWVersion string `json:"fw_version"`
	// Hardware revision, such as "0x0".
	HWRev string `json:"hw_rev"`
	// Board identifier (PSID).
	BoardID string `json:"board_id"`
	// Link layer of the ports, such as "InfiniBand".
	LinkLayer string `json:"link_layer"`
	// Speed of a port.
	RateGbps int `json:"rate_gbps" unit:"Gb/s" range:"0.."`
	// Logical state of the ports, such as "ACTIVE".
	PortState string `json:"port_state"`
	// Physical state of the ports, such as "LinkUp".
	PhysState string `json:"phys_state"`
	// Number of adapters for each GPU.
	HCAsPerGPU int `json:"hcas_per_gpu" range:"0.."`
	// Number of adapters on the node.
	HCACount int `json:"hca_count" range:"0.."`
	// Leading part of every adapter's GUID.
	GUIDPrefix string `json:"guid_prefix"`
	// Pattern for an adapter's node description, with {node_name} and {idx} filled in.
	NodeDescTemplate string `json:"node_desc_template"`
}

// confidentialCompute describes a node's Confidential Computing state.
type confidentialCompute struct {
	// Whether the feature is on.
	Mode string `json:"mode"`
	// The kind of environment, such as production or simulation.
	Environment string `json:"environment"`
	// How traffic between GPUs is protected.
	MultiGPUMode string `json:"multi_gpu_mode"`
	// The CPU's confidential computing technology.
	CPUCaps string `json:"cpu_caps"`
	// Whether the GPUs accept work.
	Ready bool `json:"ready"`
	// Threshold that sets how often keys are rotated.
	KeyRotationAttackerAdvantage int `json:"key_rotation_attacker_advantage" range:"0.."`
	// Size of the memory left outside the protected region.
	UnprotectedMemKiB int `json:"unprotected_mem_kib" unit:"KiB" range:"0.."`
}

// thermalLimit gives thresholds as margins to a reference temperature.
type thermalLimit struct {
	// Temperature that the margins are measured from.
	ReferenceC int `json:"reference_c" unit:"°C"`
	// Margin at which the GPU shuts down.
	ShutdownC int `json:"shutdown_c" unit:"°C"`
	// Margin at which the hardware slows the GPU.
	SlowdownC int `json:"slowdown_c" unit:"°C"`
	// Margin at which the driver slows the GPU.
	MaxOperatingC int `json:"max_operating_c" unit:"°C"`
}

// typedClique is a GPU's clique for one kind of traffic.
type typedClique struct {
	// The kind of traffic, such as "multicast_logical_endpoint".
	Type string `json:"type"`
	// Id of the clique.
	ID uint32 `json:"id"`
}

// graceSuperchip is what cpu replaced.
type graceSuperchip struct {
	// Whether the GPU is paired with a Grace CPU. Now cpu.type: "grace".
	Enabled bool `json:"enabled"`
	// Number of CPU cores. Now cpu.cores.
	CPUCores int `json:"cpu_cores"`
	// Size of the CPU's memory. Now cpu.memory_gb.
	CPUMemoryGB int `json:"cpu_memory_gb" unit:"GB"`
	// Whether CPU and GPU memory are coherent. Now cpu.coherent_memory.
	CoherentMemory bool `json:"coherent_memory"`
}
