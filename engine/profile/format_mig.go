package profile

// MIG describes Multi-Instance GPU on one board.
type MIG struct {
	// Whether MIG is on. A layout applies only while it is.
	ModeCurrent Switch `json:"mode_current,omitempty"`
	// Whether it will be on after the next GPU reset.
	ModePending Switch `json:"mode_pending,omitempty"`
	// Number of compute slices on the board, which is also the most GPU instances that it holds: 7 on an A100, 4 on an A30. A MIG table needs it.
	MaxGPUInstances int `json:"max_gpu_instances,omitzero" range:"0..8" limit:"1024"`
	// The board's MIG table, unless that is in a NAME.mig.yaml file. Without a table, MIG is not supported.
	SupportedProfiles []MIGRow `json:"supported_profiles,omitempty" limit:"256"`
	// The layout to start with, by counts. Instances are placed in the order written, each in the first free place.
	GPUInstances []CountedGPUInstance `json:"gpu_instances,omitempty" limit:"256"`
	// The layout instance by instance, with ids. When present, even as [], it wins over gpu_instances.
	Instances []GPUInstance `json:"instances,omitzero" limit:"256"`
}

// MIGTable is a board's MIG table in a file of its own.
type MIGTable struct {
	// Version of the file format. It must be an integer; 1 is customary.
	Version int `json:"version"`
	// The kinds of GPU instance that the board offers, as nvidia-smi mig -lgip lists them.
	SupportedProfiles []MIGRow `json:"supported_profiles" required:"true" limit:"256"`
}

// MIGRow is one kind of GPU instance.
type MIGRow struct {
	// Name of the profile, such as "1g.10gb". It must be unique, and its gigabytes must agree with memory_mb.
	Name string `json:"name" required:"true" limit:"64"`
	// NVML's enum for the profile, whose first digit is its width in compute slices. It must be unique.
	NVMLProfile GPUInstanceProfile `json:"nvml_profile" required:"true"`
	// Width of the profile. When given, it must match nvml_profile.
	Slices int `json:"slices,omitzero" unit:"compute slices" range:"0..8"`
	// Id that the board publishes for the profile and that nvidia-smi mig -cgi takes. It must be unique; left out, it is 0.
	ProfileID int `json:"profile_id" range:"0.."`
	// Most instances of this profile on one GPU.
	Instances int `json:"instances" required:"true" range:"1..8"`
	// Memory of one instance.
	MemoryMB uint64 `json:"memory_mb" required:"true" unit:"MiB" range:"1.."`
	// Places that an instance can take, in the order in which they are tried.
	Placements []Placement `json:"placements,omitempty" required:"true" limit:"256"`
	// Kinds of compute instance that it can be split into, as nvidia-smi mig -lcip lists them.
	ComputeInstances []ComputeRow `json:"compute_instances,omitempty" required:"true" limit:"256"`
	// Number of streaming multiprocessors.
	Multiprocessors int `json:"multiprocessors,omitzero" range:"0.."`
	// Number of copy engines.
	CopyEngines int `json:"copy_engines,omitzero" range:"0.."`
	// Number of video decoders.
	Decoders int `json:"decoders,omitzero" range:"0.."`
	// Number of video encoders.
	Encoders int `json:"encoders,omitzero" range:"0.."`
	// Number of JPEG decoders.
	JPEG int `json:"jpeg,omitzero" range:"0.."`
	// Number of optical flow accelerators.
	OFA int `json:"ofa,omitzero" range:"0.."`
}

// Placement is a part of a GPU's memory that an instance can take.
type Placement struct {
	// First unit taken, a multiple of size.
	Start uint32 `json:"start" unit:"memory units" range:"0..7"`
	// Units taken, a power of two. A board with 7 compute slices has 8 units, so its 3g takes 4 and its 7g takes 8.
	Size uint32 `json:"size" required:"true" unit:"memory units" range:"1..8"`
}

// ComputeRow is one kind of compute instance within a GPU instance.
type ComputeRow struct {
	// NVML's enum for the profile, whose first digit is its width in compute slices. It must be unique within the row.
	NVMLProfile ComputeInstanceProfile `json:"nvml_profile" required:"true"`
	// Width of the profile. When given, it must match nvml_profile.
	Slices int `json:"slices,omitzero" unit:"compute slices" range:"0..8"`
	// Most instances of this kind in one GPU instance.
	Instances int `json:"instances" required:"true" range:"1..8"`
	// Number of streaming multiprocessors that it has to itself.
	Multiprocessors int `json:"multiprocessors,omitzero" range:"0.."`
	// Number of copy engines, shared within the GPU instance.
	SharedCopyEngines int `json:"shared_copy_engines,omitzero" range:"0.."`
	// Number of video decoders, shared within the GPU instance.
	Decoders int `json:"decoders,omitzero" range:"0.."`
	// Number of video encoders, shared within the GPU instance.
	Encoders int `json:"encoders,omitzero" range:"0.."`
	// Number of JPEG decoders, shared within the GPU instance.
	JPEG int `json:"jpeg,omitzero" range:"0.."`
	// Number of optical flow accelerators, shared within the GPU instance.
	OFA int `json:"ofa,omitzero" range:"0.."`
}

// CountedGPUInstance asks for a number of like GPU instances.
type CountedGPUInstance struct {
	// Name of a row of the MIG table, such as "3g.40gb". Give this or profile_id.
	Profile string `json:"profile,omitempty"`
	// The profile_id of a row of the MIG table. Give this or profile.
	ProfileID *int `json:"profile_id,omitempty" range:"0.."`
	// How many to create. Left out or 0, one is created.
	Count int `json:"count,omitzero" range:"0.." limit:"1024"`
	// How each is split. Default: one compute instance of the full width.
	ComputeInstances []CountedComputeInstance `json:"compute_instances,omitempty" limit:"256"`
}

// CountedComputeInstance asks for a number of like compute instances.
type CountedComputeInstance struct {
	// Width such as "1c", or a full name such as "1c.3g.40gb". Give this or profile_id.
	Profile string `json:"profile,omitempty"`
	// NVML's number for the compute instance profile. Give this or profile.
	ProfileID *int `json:"profile_id,omitempty" range:"0.."`
	// How many to create. Left out or 0, one is created.
	Count int `json:"count,omitzero" range:"0.." limit:"1024"`
}

// GPUInstance is one GPU instance of an explicit layout.
type GPUInstance struct {
	// Id of the instance, unique on its GPU.
	ID uint32 `json:"id"`
	// Name of a row of the MIG table, such as "3g.40gb". Give this or profile_id.
	Profile string `json:"profile,omitempty"`
	// The profile_id of a row of the MIG table. Give this or profile.
	ProfileID *int `json:"profile_id,omitempty" range:"0.."`
	// Start of the placement to take. Default: the first that is free.
	PlacementStart *int `json:"placement_start,omitempty" unit:"memory units" range:"0..7"`
	// Its compute instances. Left out, it has one of the full width; with [], it has none.
	ComputeInstances []ComputeInstance `json:"compute_instances,omitzero" limit:"256"`
}

// ComputeInstance is one compute instance of an explicit layout.
type ComputeInstance struct {
	// Id of the instance, unique within its GPU instance.
	ID uint32 `json:"id"`
	// Width such as "1c", or a full name such as "1c.3g.40gb". Give this or profile_id.
	Profile string `json:"profile,omitempty"`
	// NVML's number for the compute instance profile. Give this or profile.
	ProfileID *int `json:"profile_id,omitempty" range:"0.."`
}
