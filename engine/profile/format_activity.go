package profile

// Utilization says how busy each engine is.
type Utilization struct {
	// Share of the time in which a kernel ran.
	GPU uint32 `json:"gpu,omitzero" unit:"%" range:"0..100"`
	// Share of the time in which memory was read or written.
	Memory uint32 `json:"memory,omitzero" unit:"%" range:"0..100"`
	// Load on the video encoders.
	Encoder uint32 `json:"encoder,omitzero" unit:"%" range:"0..100"`
	// Load on the video decoders.
	Decoder uint32 `json:"decoder,omitzero" unit:"%" range:"0..100"`
	// Load on the JPEG decoders.
	JPEG uint32 `json:"jpeg,omitzero" unit:"%" range:"0..100"`
	// Load on the optical flow accelerator.
	OFA uint32 `json:"ofa,omitzero" unit:"%" range:"0..100"`
}

// SessionStats sums up encoder or frame buffer capture sessions.
type SessionStats struct {
	// Number of active sessions.
	SessionCount uint32 `json:"session_count,omitzero"`
	// Mean frame rate of the sessions.
	AverageFPS uint32 `json:"average_fps,omitzero" unit:"frames/s"`
	// Mean latency of the sessions.
	AverageLatencyUS uint32 `json:"average_latency_us,omitzero" unit:"µs"`
}

// Process is a process shown as running on a GPU.
type Process struct {
	// Process id.
	PID uint32 `json:"pid"`
	// Kind of context: C for compute, G for graphics, M for an MPS client. Default "C".
	Type ProcessType `json:"type,omitempty"`
	// Name of the program, usually its path.
	Name string `json:"name,omitempty" limit:"4095"`
	// GPU memory that the process holds. It is not added to memory.used_bytes.
	UsedMemoryMiB uint64 `json:"used_memory_mib,omitzero" unit:"MiB"`
	// The process's load on the streaming multiprocessors.
	SMUtil uint32 `json:"sm_util,omitzero" unit:"%" range:"0..100"`
	// The process's use of memory bandwidth.
	MemUtil uint32 `json:"mem_util,omitzero" unit:"%" range:"0..100"`
	// The process's load on the encoders.
	EncUtil uint32 `json:"enc_util,omitzero" unit:"%" range:"0..100"`
	// The process's load on the decoders.
	DecUtil uint32 `json:"dec_util,omitzero" unit:"%" range:"0..100"`
}

// Accounting describes the recording of each process's use of a GPU.
type Accounting struct {
	// Whether records are kept. With MIG enabled they never are.
	Mode Switch `json:"mode,omitempty"`
	// Number of records kept before the oldest is dropped.
	BufferSize int `json:"buffer_size,omitzero" range:"0.." limit:"1000000"`
	// Records of processes that have ended, oldest first. Running ones come from processes.
	Terminated []EndedProcess `json:"terminated,omitempty" limit:"16384"`
}

// EndedProcess is the accounting record of a process that has ended.
type EndedProcess struct {
	// Process id.
	PID uint32 `json:"pid"`
	// Mean load on the streaming multiprocessors over its life.
	GPUUtil uint32 `json:"gpu_util,omitzero" unit:"%" range:"0..100"`
	// Mean use of memory bandwidth over its life.
	MemUtil uint32 `json:"mem_util,omitzero" unit:"%" range:"0..100"`
	// Most GPU memory that it held.
	MaxMemoryMiB uint64 `json:"max_memory_mib,omitzero" unit:"MiB"`
	// How long it ran.
	TimeMS uint64 `json:"time_ms,omitzero" unit:"ms"`
}

// DynamicMetrics makes readings vary with time.
type DynamicMetrics struct {
	// Seed of the noise. With 0, the node's own seed is used.
	Seed int64 `json:"seed,omitzero"`
	// Varies the GPU's temperature, in place of thermal.temperature_gpu_c.
	Temperature *DynamicTemperature `json:"temperature,omitempty"`
	// Varies the power draw, in place of power.current_draw_mw.
	Power *DynamicPower `json:"power,omitempty"`
	// Varies utilization.gpu and utilization.memory.
	Utilization *DynamicUtilization `json:"utilization,omitempty"`
}

// DynamicTemperature is a base temperature, a slow wave and noise.
type DynamicTemperature struct {
	// Temperature at the foot of the wave. The reading never passes the shutdown threshold.
	BaseC int `json:"base_c" unit:"°C" range:"0..150"`
	// Largest step that noise adds or takes away.
	VarianceC int `json:"variance_c,omitzero" unit:"°C" range:"0..150"`
	// Height of the wave.
	RampC int `json:"ramp_c,omitzero" unit:"°C" range:"0..150"`
	// Time that the wave takes to repeat. Default 60.
	RampPeriodSec int `json:"ramp_period_sec,omitzero" unit:"s" range:"0.."`
}

// DynamicPower is a base draw and noise.
type DynamicPower struct {
	// Mean draw. The reading stays between power.min_limit_mw and power.max_limit_mw.
	BaseMW uint32 `json:"base_mw" unit:"mW"`
	// Largest step that noise adds or takes away.
	VarianceMW uint32 `json:"variance_mw,omitzero" unit:"mW"`
}

// DynamicUtilization draws utilization from a range.
type DynamicUtilization struct {
	// Which part of the range is used: all of it (steady), its lowest quarter (idle), its highest (busy), or those two in turn (burst).
	Pattern Pattern `json:"pattern,omitempty"`
	// Lowest GPU utilization. Above gpu_max, it drops to that.
	GPUMin uint32 `json:"gpu_min,omitzero" unit:"%" range:"0..100"`
	// Highest GPU utilization. With both bounds 0, the range is 0 to 100.
	GPUMax uint32 `json:"gpu_max,omitzero" unit:"%" range:"0..100"`
	// Lowest memory utilization. Above memory_max, it drops to that.
	MemoryMin uint32 `json:"memory_min,omitzero" unit:"%" range:"0..100"`
	// Highest memory utilization. With both bounds 0, the range is 0 to 100.
	MemoryMax uint32 `json:"memory_max,omitzero" unit:"%" range:"0..100"`
	// Length of each phase of the burst pattern. Default 30.
	BurstPeriodSec int `json:"burst_period_sec,omitzero" unit:"s" range:"0.."`
}

// GPM tunes GPU Performance Monitoring.
type GPM struct {
	// Whether the GPU has the feature. Default: true from Hopper on.
	Supported *bool `json:"supported,omitempty"`
	// PCIe traffic from the GPU at full utilization. Default 2048.
	PCIeTxMiBPerSec uint64 `json:"pcie_tx_mib_per_sec,omitzero" unit:"MiB/s"`
	// PCIe traffic to the GPU at full utilization. Default 2048.
	PCIeRxMiBPerSec uint64 `json:"pcie_rx_mib_per_sec,omitzero" unit:"MiB/s"`
}

// Failure makes a GPU fail. Once failed, it stays so.
type Failure struct {
	// How the GPU fails. Without after_calls or probability, it does so at once.
	Mode FailureMode `json:"mode,omitempty"`
	// Chance of failing at each call that reads the hardware.
	Probability float64 `json:"probability,omitzero" range:"0..1"`
	// Number of the call that fails, counting those that read the hardware.
	AfterCalls int64 `json:"after_calls,omitzero" unit:"calls" range:"0.."`
	// Seed for probability. With 0, the node's own seed is used.
	Seed int64 `json:"seed,omitzero"`
	// Xid event that is raised when the GPU fails. Each event set that registered the GPU gets it once.
	Xid *Xid `json:"xid,omitempty"`
}

// Xid is an error report of the kernel driver.
type Xid struct {
	// Xid number, such as 79 for a GPU that has fallen off the bus.
	Code uint64 `json:"code,omitzero"`
}
