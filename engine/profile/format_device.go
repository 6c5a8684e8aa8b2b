package profile

// Device holds the settings of a GPU.
type Device struct {
	// Product name, such as "NVIDIA H100 80GB HBM3". Default "Mock NVIDIA A100-SXM4-40GB".
	Name string `json:"name,omitempty" merge:"value" limit:"95"`
	// Product brand. Default "nvidia".
	Brand Brand `json:"brand,omitempty" merge:"value"`
	// Serial number of the board. Quote it: under devices, a bare number fails the load.
	Serial string `json:"serial,omitempty" merge:"value" limit:"29"`
	// Part number of the board.
	BoardPartNumber string `json:"board_part_number,omitempty" merge:"value" limit:"79"`
	// Version of the video BIOS, such as "96.00.74.00.01".
	VBIOSVersion string `json:"vbios_version,omitempty" merge:"value" limit:"31"`
	// Hostname stored in the GPU until a program sets another. Blackwell and later.
	Hostname string `json:"hostname,omitempty" merge:"value" limit:"63"`
	// GPU generation. It decides which features answer. Default "ampere".
	Architecture Architecture `json:"architecture,omitempty" merge:"value"`
	// CUDA compute capability. Default 8.0, whatever the architecture.
	ComputeCapability *ComputeCapability `json:"compute_capability,omitempty" merge:"ignored"`
	// Number of CUDA cores.
	NumGPUCores int `json:"num_gpu_cores,omitzero" merge:"ignored" range:"0.."`
	// Versions of the InfoROM and its objects.
	InfoROM *InfoROM `json:"inforom,omitempty" merge:"ignored"`
	// Frame buffer memory. Default 40 GiB, none of it free.
	Memory *Memory `json:"memory,omitempty" merge:"block"`
	// The window of GPU memory that the host can map. Default 256 MiB, all free.
	BAR1Memory *BAR1Memory `json:"bar1_memory,omitempty" merge:"block"`
	// PCI identity and address.
	PCI *PCI `json:"pci,omitempty" merge:"fields"`
	// The PCIe link's generation, width and traffic.
	PCIe *PCIe `json:"pcie,omitempty" merge:"ignored"`
	// Power draw, limits and power features.
	Power *Power `json:"power,omitempty" merge:"block"`
	// Temperatures and their thresholds.
	Thermal *Thermal `json:"thermal,omitempty" merge:"block"`
	// The board's own fans. Data-centre boards have none.
	Fan *Fan `json:"fan,omitempty" merge:"block"`
	// Current, maximum and application clocks.
	Clocks *Clocks `json:"clocks,omitempty" merge:"block"`
	// Why the clocks are being held down, and for how long they have been.
	ClocksThrottleReasons *ThrottleReasons `json:"clocks_throttle_reasons,omitempty" merge:"block"`
	// The pairs of memory and graphics clocks that can be requested.
	SupportedClocks *SupportedClocks `json:"supported_clocks,omitempty" merge:"ignored"`
	// Performance state, from P0 (fastest) to P15. Default "P0".
	PerformanceState PState `json:"performance_state,omitempty" merge:"ignored"`
	// How busy each engine is, unless dynamic_metrics varies it.
	Utilization *Utilization `json:"utilization,omitempty" merge:"block"`
	// Statistics of video encoder sessions.
	EncoderStats *SessionStats `json:"encoder_stats,omitempty" merge:"ignored"`
	// Statistics of frame buffer capture sessions.
	FBCStats *SessionStats `json:"fbc_stats,omitempty" merge:"ignored"`
	// Error correction: its mode and the errors counted.
	ECC *ECC `json:"ecc,omitempty" merge:"block"`
	// Memory pages taken out of use after errors, as boards before Ampere do.
	RetiredPages *RetiredPages `json:"retired_pages,omitempty" merge:"ignored"`
	// Memory rows replaced by spares after errors, as Ampere and later boards do.
	RemappedRows *RemappedRows `json:"remapped_rows,omitempty" merge:"ignored"`
	// State of the display outputs.
	Display *Display `json:"display,omitempty" merge:"ignored"`
	// Whether the driver stays loaded while no program uses the GPU.
	PersistenceMode Switch `json:"persistence_mode,omitempty" merge:"ignored"`
	// Who may create compute contexts on the GPU.
	ComputeMode ComputeMode `json:"compute_mode,omitempty" merge:"ignored"`
	// How the GPU reaches ordinary host allocations. Left out, it is not reported.
	AddressingMode AddressingMode `json:"addressing_mode,omitempty" merge:"value"`
	// Whether the GPU is being drained, which hides it from programs that start afterwards.
	Draining bool `json:"draining,omitempty" merge:"ignored"`
	// Whether the GPU has been detached from the driver, until it is discovered again.
	Removed bool `json:"removed,omitempty" merge:"ignored"`
	// Whether the kernel module skips the GPU. It then appears only in the list of excluded devices.
	Excluded bool `json:"excluded,omitempty" merge:"value"`
	// Multi-Instance GPU: its mode, the board's table and the layout to start with.
	MIG *MIG `json:"mig,omitempty" merge:"fields"`
	// Which of the GPU's units are powered.
	GPUOperationMode *OperationModes `json:"gpu_operation_mode,omitempty" merge:"ignored"`
	// Windows driver model. Linux does not report one.
	DriverModel *DriverModels `json:"driver_model,omitempty" merge:"ignored"`
	// Recording of each process's use of the GPU.
	Accounting *Accounting `json:"accounting,omitempty" merge:"block"`
	// Whether this is bare metal, a passed-through GPU, a vGPU host or a vGPU guest.
	Virtualization *Virtualization `json:"virtualization,omitempty" merge:"ignored"`
	// Firmware of the GPU System Processor.
	GSPFirmware *GSPFirmware `json:"gsp_firmware,omitempty" merge:"ignored"`
	// Notes on what the chip can do. Descriptive only.
	Features *Features `json:"features,omitempty" merge:"ignored"`
	// Notes on the host CPU. Descriptive only.
	CPU *CPU `json:"cpu,omitempty" merge:"ignored"`
	// PCIe distance between GPUs when the profile has no pcie_topology.
	Topology *DefaultTopology `json:"topology,omitempty" merge:"ignored"`
	// Processes shown as running on the GPU. Under devices, [] clears the default list.
	Processes []Process `json:"processes,omitzero" merge:"block" limit:"4096"`
	// Makes temperature, power or utilization vary with time.
	DynamicMetrics *DynamicMetrics `json:"dynamic_metrics,omitempty" merge:"block"`
	// GPU Performance Monitoring, the source of DCGM's profiling metrics.
	GPM *GPM `json:"gpm,omitempty" merge:"ignored"`
	// Makes the GPU fail, at once or after some calls.
	Failure *Failure `json:"failure,omitempty" merge:"block"`
	// The GPU's registration with an NVLink fabric. Left out, it belongs to none.
	Fabric *Fabric `json:"fabric,omitempty" merge:"block"`
	// Makes the error counters of the GPU's NVLinks climb.
	NVLinkError *NVLinkError `json:"nvlink_error,omitempty" merge:"block"`
	// NVLink bandwidth mode in force, as a setter records it. Default: nvlink.bw_mode.mode.
	NVLinkBwMode *uint8 `json:"nvlink_bw_mode,omitempty" merge:"ignored" range:"0..4" latermax:"255"`
	// Idle time before an NVLink drops to low power, as a setter records it.
	NVLinkLowPowerThreshold *uint32 `json:"nvlink_low_power_threshold,omitempty" merge:"ignored" unit:"50 µs"`
	// Where the GPU sits in its rack. Only rack-scale systems report this.
	Platform *Platform `json:"platform,omitempty" merge:"fields"`

	// Whether Extended GPU Memory is on.
	_ bool `later:"egm"`
	// Per-device identifier, as quoted hex.
	_ string `later:"pdi"`
	// State of the remapping of memory banks.
	_ opaque `later:"bank_remapper"`
	// Replaced by cpu.
	_ *graceSuperchip `retired:"grace_superchip"`
}

// ComputeCapability is a CUDA compute capability.
type ComputeCapability struct {
	// The part before the dot: 9 for Hopper's 9.0.
	Major int `json:"major" range:"0..99"`
	// The part after the dot: 5 for Turing's 7.5.
	Minor int `json:"minor" range:"0..9"`
}

// InfoROM holds the versions of a board's InfoROM.
type InfoROM struct {
	// Version of the whole image.
	ImageVersion string `json:"image_version,omitempty" limit:"15"`
	// Version of the OEM object.
	OEMObject string `json:"oem_object,omitempty" limit:"15"`
	// Version of the ECC object.
	ECCObject string `json:"ecc_object,omitempty" limit:"15"`
	// Version of the power management object.
	PWRObject string `json:"pwr_object,omitempty" limit:"15"`
}

// Memory describes the frame buffer.
type Memory struct {
	// Size of the memory: reserved, used and free together.
	TotalBytes uint64 `json:"total_bytes" unit:"bytes"`
	// Memory that the driver and firmware keep for themselves.
	ReservedBytes uint64 `json:"reserved_bytes,omitzero" unit:"bytes"`
	// Memory that programs can still allocate. It is not worked out from the others: left out, it is 0.
	FreeBytes uint64 `json:"free_bytes,omitzero" unit:"bytes"`
	// Memory that programs have allocated.
	UsedBytes uint64 `json:"used_bytes,omitzero" unit:"bytes"`
	// Width of the memory bus.
	MemoryBusWidth uint32 `json:"memory_bus_width,omitzero" unit:"bits"`
}

// BAR1Memory describes the BAR1 window.
type BAR1Memory struct {
	// Size of the window.
	TotalBytes uint64 `json:"total_bytes" unit:"bytes"`
	// The part not mapped. Left out, it is 0.
	FreeBytes uint64 `json:"free_bytes,omitzero" unit:"bytes"`
	// The part mapped.
	UsedBytes uint64 `json:"used_bytes,omitzero" unit:"bytes"`
}

// PCI holds a GPU's PCI identity and address.
type PCI struct {
	// Device id in the upper 16 bits and vendor id in the lower, as in 0x233010DE.
	DeviceID uint32 `json:"device_id,omitzero" unit:"PCI id"`
	// Subsystem id in the upper 16 bits and its vendor's id in the lower, as in 0x16C110DE.
	SubsystemID uint32 `json:"subsystem_id,omitzero" unit:"PCI id"`
	// Address as domain:bus:device.function in hex, such as "0000:3B:00.0". It counts only under devices. Default: the index as the bus number.
	BusID string `json:"bus_id,omitempty" limit:"31"`
}

// PCIe describes the link to the host.
type PCIe struct {
	// Highest generation that the link can run at.
	MaxLinkGen int `json:"max_link_gen,omitzero" range:"0..6"`
	// Generation that the link runs at now. Idle GPUs often drop to 1.
	CurrentLinkGen int `json:"current_link_gen,omitzero" range:"0..6"`
	// Widest that the link can be.
	MaxLinkWidth int `json:"max_link_width,omitzero" unit:"lanes" range:"0..32"`
	// Width of the link now.
	CurrentLinkWidth int `json:"current_link_width,omitzero" unit:"lanes" range:"0..32"`
	// Number of packets that had to be sent again.
	ReplayCounter uint64 `json:"replay_counter,omitzero"`
	// Traffic from the GPU.
	TxThroughputKBPS uint64 `json:"tx_throughput_kbps,omitzero" unit:"KB/s"`
	// Traffic to the GPU.
	RxThroughputKBPS uint64 `json:"rx_throughput_kbps,omitzero" unit:"KB/s"`

	// Highest generation that the host side of the link can run at.
	_ int `later:"host_max_link_gen"`
}

// Display describes the display outputs.
type Display struct {
	// Whether a monitor is connected.
	Mode Switch `json:"mode,omitempty"`
	// Whether the GPU drives a display, with or without a monitor.
	Active Switch `json:"active,omitempty"`
}

// OperationModes holds the GPU operation mode now and after a reboot.
type OperationModes struct {
	// The mode in force.
	Current OperationMode `json:"current,omitempty"`
	// The mode after the next reboot.
	Pending OperationMode `json:"pending,omitempty"`
}

// DriverModels holds the Windows driver model now and after a reboot.
type DriverModels struct {
	// The model in force, such as "WDDM", or "N/A".
	Current string `json:"current,omitempty"`
	// The model after the next reboot.
	Pending string `json:"pending,omitempty"`
}

// GSPFirmware describes the GPU System Processor's firmware.
type GSPFirmware struct {
	// Whether the driver runs on the GSP.
	Mode Switch `json:"mode,omitempty"`
	// Firmware version, usually the same as the driver's.
	Version string `json:"version,omitempty" limit:"63"`
}

// Features notes what a chip can do. No NVML call reports it.
type Features struct {
	// Whether it has a Transformer Engine.
	TransformerEngine bool `json:"transformer_engine,omitzero"`
	// Whether it computes in 4-bit floating point.
	FP4Support bool `json:"fp4_support,omitzero"`
	// Whether it computes in 8-bit floating point.
	FP8Support bool `json:"fp8_support,omitzero"`
	// Whether it can link to a CPU over NVLink-C2C. NVML reports nvlink.c2c_enabled instead.
	NVLinkC2C bool `json:"nvlink_c2c,omitzero"`
	// Whether it has a decompression engine.
	DecompressionEngine bool `json:"decompression_engine,omitzero"`
	// Whether its Tensor Cores are of the fifth generation.
	FifthGenTensorCores bool `json:"fifth_gen_tensor_cores,omitzero"`

	// Whether it computes in 6-bit floating point.
	_ bool `unread:"fp6_support"`
	// Has no replacement: the Confidential Computing readings answer on every GPU.
	_ bool `retired:"confidential_compute"`
}

// CPU notes the host's processor. No NVML call reports it.
type CPU struct {
	// Processor family, such as "grace".
	Type string `json:"type,omitempty"`
	// Number of cores.
	Cores int `json:"cores,omitzero" range:"0.."`
	// Size of the processor's memory.
	MemoryGB int `json:"memory_gb,omitzero" unit:"GB" range:"0.."`
	// Whether CPU and GPU see each other's memory coherently.
	CoherentMemory bool `json:"coherent_memory,omitzero"`
}

// Platform is a GPU's place in a rack.
type Platform struct {
	// Serial number of the rack. NVML reports its first 15 bytes.
	ChassisSerialNumber string `json:"chassis_serial_number,omitempty"`
	// The tray's slot in the rack, with switch trays counted.
	SlotNumber uint8 `json:"slot_number,omitzero"`
	// The tray's place among the compute trays alone.
	TrayIndex uint8 `json:"tray_index,omitzero"`
	// Which host of the tray this node is.
	HostID uint8 `json:"host_id,omitzero"`
	// Whether the GPU reaches its NVLink peers directly or through a switch.
	PeerType PeerType `json:"peer_type,omitempty"`
	// Id of the GPU's module within the node. It differs from GPU to GPU.
	ModuleID uint8 `json:"module_id,omitzero"`

	// The GPU's fabric GUID as quoted hex, or "pdi" to reuse that identifier.
	_ string `later:"gpu_fabric_guid"`
}
