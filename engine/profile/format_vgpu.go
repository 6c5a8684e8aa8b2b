package profile

// Virtualization says how a GPU is virtualized.
type Virtualization struct {
	// The GPU's role: bare metal (none), passed through to a VM, a vGPU inside a VM, or a vGPU host.
	Mode VirtualizationMode `json:"mode,omitempty"`
	// Whether a vGPU host uses SR-IOV. A host must say.
	HostVGPUMode HostVGPUMode `json:"host_vgpu_mode,omitempty"`
	// A host's types and instances, or what a guest knows.
	VGPU *VGPU `json:"vgpu,omitempty"`
}

// VGPU holds either side of a virtual GPU.
type VGPU struct {
	// The types that a host offers. It needs at least one.
	Types []VGPUType `json:"types,omitempty" limit:"1024"`
	// The instances running on a host, all of one type.
	Instances []VGPUInstances `json:"instances,omitempty" limit:"1024"`
	// What a guest knows of its host and its licence.
	Guest *VGPUGuest `json:"guest,omitempty"`
}

// VGPUType is a kind of virtual GPU.
type VGPUType struct {
	// Id of the type, unique and not 0.
	ID uint32 `json:"id" range:"1.."`
	// Name of the type, such as "NVIDIA L40S-12Q". It must be unique.
	Name string `json:"name" limit:"63"`
	// Class of the type. Default "Compute".
	Class string `json:"class,omitempty" limit:"63"`
	// Memory of one instance.
	FramebufferMiB uint64 `json:"framebuffer_mib" unit:"MiB" range:"1.."`
	// Most instances on one GPU.
	MaxInstances uint32 `json:"max_instances" range:"1..999"`
	// Most instances in one VM. Default 1.
	MaxInstancesPerVM uint32 `json:"max_instances_per_vm,omitempty"`
	// Licences that the type can run under.
	License string `json:"license,omitempty" limit:"127"`
	// Number of display heads. Default 1.
	NumDisplayHeads uint32 `json:"num_display_heads,omitempty"`
	// Highest resolution of a head. Default 4096 by 2160.
	Resolution *Resolution `json:"resolution,omitempty"`
	// Cap on the frame rate.
	FrameRateLimit uint32 `json:"frame_rate_limit,omitempty" unit:"frames/s"`
	// For a type backed by MIG, the profile_id of its GPU instance.
	GPUInstanceProfileID *uint32 `json:"gpu_instance_profile_id,omitempty"`
	// Device and vendor id that the guest sees. Default: the board's.
	DeviceID uint32 `json:"device_id,omitzero" unit:"PCI id"`
	// Subsystem and vendor id that the guest sees. Default: the board's.
	SubsystemID uint32 `json:"subsystem_id,omitzero" unit:"PCI id"`
}

// Resolution is the size of a display.
type Resolution struct {
	// Width of the display.
	Width uint32 `json:"width" unit:"pixels"`
	// Height of the display.
	Height uint32 `json:"height" unit:"pixels"`
}

// VGPUInstances asks for running instances of one type.
type VGPUInstances struct {
	// Name of one of the types.
	Type string `json:"type"`
	// How many run. Left out or 0, one does.
	Count int `json:"count,omitempty" range:"0.." limit:"1024"`
}

// VGPUGuest is what a VM knows about its virtual GPU.
type VGPUGuest struct {
	// The host's driver version, in 1 to 10 bytes.
	HostDriverVersion string `json:"host_driver_version"`
	// The host's driver branch, in 1 to 10 bytes.
	HostDriverBranch string `json:"host_driver_branch"`
	// The guest's licence.
	License *VGPULicense `json:"license,omitempty"`
}

// VGPULicense is a guest's licence.
type VGPULicense struct {
	// Name of the licensed product, in at most 127 bytes.
	Product string `json:"product,omitempty"`
	// Whether the guest holds the licence. Default "licensed".
	State LicenseState `json:"state,omitempty"`
	// When it runs out, in RFC 3339 form: "2030-01-31T00:00:00Z".
	Expiry string `json:"expiry,omitempty"`
}
