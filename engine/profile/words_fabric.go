package profile

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// TopologyLevel is the closest ancestor that two GPUs share.
type TopologyLevel string

var topologyLevels = exact("it counts as single",
	means(nvml.TOPOLOGY_INTERNAL, "internal"),
	means(nvml.TOPOLOGY_SINGLE, "single"),
	means(nvml.TOPOLOGY_MULTIPLE, "multiple"),
	means(nvml.TOPOLOGY_HOSTBRIDGE, "hostbridge"),
	means(nvml.TOPOLOGY_NODE, "node"),
	means(nvml.TOPOLOGY_SYSTEM, "system"),
)

func (TopologyLevel) vocabulary() *Vocabulary { return &topologyLevels.Vocabulary }

// NVML returns the value that the word stands for.
func (w TopologyLevel) NVML() nvml.GpuTopologyLevel {
	return topologyLevels.or(string(w), nvml.TOPOLOGY_SINGLE)
}

// LinkState says whether an NVLink is up.
type LinkState string

var linkStates = loose("the link counts as down",
	means(true, "active", "up", "enabled"),
	means(false, "inactive", "down", "disabled"),
)

func (LinkState) vocabulary() *Vocabulary { return &linkStates.Vocabulary }

// Up reports whether the link is up. The empty word gives fallback.
func (w LinkState) Up(fallback bool) bool {
	if linkStates.normal(string(w)) == "" {
		return fallback
	}
	return linkStates.or(string(w), false)
}

// RemoteType is what an NVLink ends at.
type RemoteType string

// The words of RemoteType.
const (
	RemoteGPU    RemoteType = "gpu"
	RemoteSwitch RemoteType = "switch"
	RemoteCPU    RemoteType = "cpu"
)

var remoteTypes = loose("the far end is worked out from its address",
	means(RemoteGPU, string(RemoteGPU)),
	means(RemoteSwitch, string(RemoteSwitch), "nvswitch"),
	means(RemoteCPU, string(RemoteCPU), "c2c"),
)

func (RemoteType) vocabulary() *Vocabulary { return &remoteTypes.Vocabulary }

// Known returns the constant that the word stands for, or "" if there is none.
func (w RemoteType) Known() RemoteType { return remoteTypes.or(string(w), "") }

// fabricStateAuto has no NVML value: the fabric manager's readiness decides.
const fabricStateAuto = 0xFF

// FabricState says how far a GPU's fabric registration has come.
type FabricState string

var fabricStates = loose("it counts as completed",
	means[uint8](nvml.GPU_FABRIC_STATE_COMPLETED, "completed"),
	means[uint8](nvml.GPU_FABRIC_STATE_IN_PROGRESS, "in_progress", "inprogress"),
	means[uint8](nvml.GPU_FABRIC_STATE_NOT_STARTED, "not_started", "notstarted"),
	means[uint8](nvml.GPU_FABRIC_STATE_NOT_SUPPORTED, "not_supported", "notsupported"),
	means[uint8](fabricStateAuto, "auto"),
)

func (FabricState) vocabulary() *Vocabulary { return &fabricStates.Vocabulary }

// NVML returns the value that the word stands for, or false for "auto".
func (w FabricState) NVML() (uint8, bool) {
	state := fabricStates.or(string(w), nvml.GPU_FABRIC_STATE_COMPLETED)
	return state, state != fabricStateAuto
}

// HealthSummary is the overall health of a fabric.
type HealthSummary string

var healthSummaries = loose("the summary is worked out from the health bits",
	means[uint8](nvml.GPU_FABRIC_HEALTH_SUMMARY_HEALTHY, "healthy"),
	means[uint8](nvml.GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY, "unhealthy"),
	means[uint8](nvml.GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY, "limited_capacity", "limitedcapacity"),
	means[uint8](nvml.GPU_FABRIC_HEALTH_SUMMARY_NOT_SUPPORTED, "not_supported", "notsupported"),
).orBlank("auto")

func (HealthSummary) vocabulary() *Vocabulary { return &healthSummaries.Vocabulary }

// NVML returns the value that the word stands for, or false if the summary is to be worked out.
func (w HealthSummary) NVML() (uint8, bool) { return healthSummaries.lookup(string(w)) }

// Misconfiguration is what is set up wrongly in a fabric.
type Misconfiguration string

var misconfigurations = loose("it counts as none",
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE, "none"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NOT_SUPPORTED, "not_supported"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_INCORRECT_SYSGUID, "incorrect_sysguid"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_INCORRECT_CHASSIS_SN, "incorrect_chassis_sn"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NO_PARTITION, "no_partition"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_INSUFFICIENT_NVLINKS, "insufficient_nvlinks"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_INCOMPATIBLE_GPU_FW, "incompatible_gpu_fw"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_INVALID_LOCATION, "invalid_location"),
	means[uint32](nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_GPU_STATE_INVALID, "gpu_state_invalid"),
)

func (Misconfiguration) vocabulary() *Vocabulary { return &misconfigurations.Vocabulary }

// NVML returns the value that the word stands for.
func (w Misconfiguration) NVML() uint32 {
	return misconfigurations.or(string(w), nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE)
}

// PeerType says how a GPU reaches its NVLink peers.
type PeerType string

var peerTypes = loose("it counts as direct_connected",
	means[uint8](0, "direct_connected", "directconnected", "direct"),
	means[uint8](1, "switch_connected", "switchconnected", "switch"),
)

func (PeerType) vocabulary() *Vocabulary { return &peerTypes.Vocabulary }

// NVML returns the value that the word stands for.
func (w PeerType) NVML() uint8 { return peerTypes.or(string(w), 0) }
