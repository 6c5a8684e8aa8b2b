package profile

import (
	"cmp"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Switch is a mode that is on or off.
type Switch string

// The words of Switch.
const (
	Enabled  Switch = "enabled"
	Disabled Switch = "disabled"
)

var switches = exact("it counts as disabled",
	means(nvml.FEATURE_ENABLED, string(Enabled)),
	means(nvml.FEATURE_DISABLED, string(Disabled)),
)

func (Switch) vocabulary() *Vocabulary { return &switches.Vocabulary }

// NVML returns the value that the word stands for.
func (w Switch) NVML() nvml.EnableState { return switches.or(string(w), nvml.FEATURE_DISABLED) }

// SwitchFor returns the word for an NVML value, or "" if there is none.
func SwitchFor(value nvml.EnableState) Switch { return Switch(switches.spell(value)) }

// Architecture is a GPU generation.
type Architecture string

var architectures = loose("the architecture is reported as unknown and every feature that depends on it is off",
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_KEPLER, "kepler"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_MAXWELL, "maxwell"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_PASCAL, "pascal"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_VOLTA, "volta"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_TURING, "turing"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_AMPERE, "ampere"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_ADA, "ada", "ada_lovelace"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_HOPPER, "hopper"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_BLACKWELL, "blackwell"),
	means[nvml.DeviceArchitecture](nvml.DEVICE_ARCH_RUBIN, "rubin"),
)

func (Architecture) vocabulary() *Vocabulary { return &architectures.Vocabulary }

// NVML returns the value that the word stands for. The empty word is ampere.
func (w Architecture) NVML() nvml.DeviceArchitecture {
	return architectures.or(cmp.Or(string(w), "ampere"), nvml.DEVICE_ARCH_UNKNOWN)
}

// ArchitectureFor returns the word for an NVML value, or "" if there is none.
func ArchitectureFor(value nvml.DeviceArchitecture) Architecture {
	return Architecture(architectures.spell(value))
}

// Brand is a product line.
type Brand string

var brands = exact("the brand is reported as unknown",
	means(nvml.BRAND_NVIDIA, "nvidia"),
	means(nvml.BRAND_TESLA, "tesla"),
	means(nvml.BRAND_QUADRO, "quadro"),
	means(nvml.BRAND_GEFORCE, "geforce"),
	means(nvml.BRAND_TITAN, "titan"),
	means(nvml.BRAND_NVIDIA_RTX, "nvidia_rtx"),
)

func (Brand) vocabulary() *Vocabulary { return &brands.Vocabulary }

// NVML returns the value that the word stands for. The empty word is nvidia.
func (w Brand) NVML() nvml.BrandType {
	return brands.or(cmp.Or(string(w), "nvidia"), nvml.BRAND_UNKNOWN)
}

// ComputeMode says who may create compute contexts.
type ComputeMode string

var computeModes = exact("it counts as default",
	means(nvml.COMPUTEMODE_DEFAULT, "default"),
	means(nvml.COMPUTEMODE_EXCLUSIVE_THREAD, "exclusive_thread"),
	means(nvml.COMPUTEMODE_PROHIBITED, "prohibited"),
	means(nvml.COMPUTEMODE_EXCLUSIVE_PROCESS, "exclusive_process"),
)

func (ComputeMode) vocabulary() *Vocabulary { return &computeModes.Vocabulary }

// NVML returns the value that the word stands for.
func (w ComputeMode) NVML() nvml.ComputeMode {
	return computeModes.or(string(w), nvml.COMPUTEMODE_DEFAULT)
}

// ComputeModeFor returns the word for an NVML value, or "" if there is none.
func ComputeModeFor(value nvml.ComputeMode) ComputeMode {
	return ComputeMode(computeModes.spell(value))
}

// PState is a performance state.
type PState string

var pStates = exact("it counts as P0",
	means(nvml.PSTATE_0, "P0"),
	means(nvml.PSTATE_1, "P1"),
	means(nvml.PSTATE_2, "P2"),
	means(nvml.PSTATE_3, "P3"),
	means(nvml.PSTATE_4, "P4"),
	means(nvml.PSTATE_5, "P5"),
	means(nvml.PSTATE_6, "P6"),
	means(nvml.PSTATE_7, "P7"),
	means(nvml.PSTATE_8, "P8"),
	means(nvml.PSTATE_9, "P9"),
	means(nvml.PSTATE_10, "P10"),
	means(nvml.PSTATE_11, "P11"),
	means(nvml.PSTATE_12, "P12"),
	means(nvml.PSTATE_13, "P13"),
	means(nvml.PSTATE_14, "P14"),
	means(nvml.PSTATE_15, "P15"),
)

func (PState) vocabulary() *Vocabulary { return &pStates.Vocabulary }

// NVML returns the value that the word stands for.
func (w PState) NVML() nvml.Pstates { return pStates.or(string(w), nvml.PSTATE_0) }

// AddressingMode says how a GPU reaches host allocations.
type AddressingMode string

var addressingModes = loose("no addressing mode is reported",
	means(nvml.DEVICE_ADDRESSING_MODE_NONE, "none"),
	means(nvml.DEVICE_ADDRESSING_MODE_HMM, "hmm"),
	means(nvml.DEVICE_ADDRESSING_MODE_ATS, "ats"),
)

func (AddressingMode) vocabulary() *Vocabulary { return &addressingModes.Vocabulary }

// NVML returns the value that the word stands for, or false if no mode is reported.
func (w AddressingMode) NVML() (nvml.DeviceAddressingModeType, bool) {
	return addressingModes.lookup(string(w))
}

// OperationMode says which units of a GPU are powered.
type OperationMode string

var operationModes = exact("it counts as all_on",
	means(nvml.GOM_ALL_ON, "all_on"),
	means(nvml.GOM_COMPUTE, "compute"),
	means(nvml.GOM_LOW_DP, "low_dp"),
)

func (OperationMode) vocabulary() *Vocabulary { return &operationModes.Vocabulary }

// NVML returns the value that the word stands for.
func (w OperationMode) NVML() nvml.GpuOperationMode {
	return operationModes.or(string(w), nvml.GOM_ALL_ON)
}

// OperationModeFor returns the word for an NVML value, or "" if there is none.
func OperationModeFor(value nvml.GpuOperationMode) OperationMode {
	return OperationMode(operationModes.spell(value))
}

// PowerMizerMode says how the driver trades clocks against power.
type PowerMizerMode string

var powerMizerModes = exact("it counts as auto",
	means[uint32](nvml.POWER_MIZER_MODE_ADAPTIVE, "adaptive"),
	means[uint32](nvml.POWER_MIZER_MODE_PREFER_MAXIMUM_PERFORMANCE, "prefer_maximum_performance"),
	means[uint32](nvml.POWER_MIZER_MODE_AUTO, "auto"),
	means[uint32](nvml.POWER_MIZER_MODE_PREFER_CONSISTENT_PERFORMANCE, "prefer_consistent_performance"),
)

func (PowerMizerMode) vocabulary() *Vocabulary { return &powerMizerModes.Vocabulary }

// NVML returns the value that the word stands for.
func (w PowerMizerMode) NVML() uint32 {
	return powerMizerModes.or(string(w), nvml.POWER_MIZER_MODE_AUTO)
}

// PowerMizerModeFor returns the word for an NVML value, or "" if there is none.
func PowerMizerModeFor(value uint32) PowerMizerMode {
	return PowerMizerMode(powerMizerModes.spell(value))
}

// FanPolicy says what a fan follows.
type FanPolicy string

var fanPolicies = exact("the fan follows the temperature",
	means[nvml.FanControlPolicy](nvml.FAN_POLICY_TEMPERATURE_CONTINOUS_SW, "temperature"),
	means[nvml.FanControlPolicy](nvml.FAN_POLICY_MANUAL, "manual"),
)

func (FanPolicy) vocabulary() *Vocabulary { return &fanPolicies.Vocabulary }

// NVML returns the value that the word stands for.
func (w FanPolicy) NVML() nvml.FanControlPolicy {
	return fanPolicies.or(string(w), nvml.FAN_POLICY_TEMPERATURE_CONTINOUS_SW)
}

// FanPolicyFor returns the word for an NVML value, or "" if there is none.
func FanPolicyFor(value nvml.FanControlPolicy) FanPolicy { return FanPolicy(fanPolicies.spell(value)) }

// VirtualizationMode is a GPU's role in virtualization.
type VirtualizationMode string

var virtualizationModes = exact("it counts as none",
	means(nvml.GPU_VIRTUALIZATION_MODE_NONE, "none"),
	means(nvml.GPU_VIRTUALIZATION_MODE_PASSTHROUGH, "passthrough"),
	means(nvml.GPU_VIRTUALIZATION_MODE_VGPU, "vgpu"),
	means(nvml.GPU_VIRTUALIZATION_MODE_HOST_VGPU, "host_vgpu"),
)

func (VirtualizationMode) vocabulary() *Vocabulary { return &virtualizationModes.Vocabulary }

// NVML returns the value that the word stands for.
func (w VirtualizationMode) NVML() nvml.GpuVirtualizationMode {
	return virtualizationModes.or(string(w), nvml.GPU_VIRTUALIZATION_MODE_NONE)
}

// HostVGPUMode says whether a vGPU host uses SR-IOV.
type HostVGPUMode string

var hostVGPUModes = exact("no host mode is reported",
	means(nvml.HOST_VGPU_MODE_SRIOV, "sriov"),
	means(nvml.HOST_VGPU_MODE_NON_SRIOV, "non_sriov"),
).orBlank("N/A")

func (HostVGPUMode) vocabulary() *Vocabulary { return &hostVGPUModes.Vocabulary }

// NVML returns the value that the word stands for, or false if it names no mode.
func (w HostVGPUMode) NVML() (nvml.HostVgpuMode, bool) { return hostVGPUModes.lookup(string(w)) }
