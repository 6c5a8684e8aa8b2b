package engine

import "github.com/boardsmith-dev/boardsmith/engine/nvml"

// Confidential Computing is off on every node.

var (
	getCCState        = calls.add("SystemGetConfComputeState", unaffected)
	getCCSettings     = calls.add("SystemGetConfComputeSettings", unaffected)
	getCCReadyState   = calls.add("SystemGetConfComputeGpusReadyState", unaffected)
	getCCCapabilities = calls.add("SystemGetConfComputeCapabilities", unaffected)
)

// SystemGetConfComputeState reports that Confidential Computing is off.
func (n *Node) SystemGetConfComputeState() (nvml.ConfComputeSystemState, nvml.Return) {
	return answer(nvml.ConfComputeSystemState{Environment: nvml.CC_SYSTEM_ENVIRONMENT_PROD}, n.enter(getCCState))
}

// SystemGetConfComputeSettings is SystemGetConfComputeState with the multi-GPU mode, which is none.
func (n *Node) SystemGetConfComputeSettings() (nvml.SystemConfComputeSettings, nvml.Return) {
	return answer(nvml.SystemConfComputeSettings{Environment: nvml.CC_SYSTEM_ENVIRONMENT_PROD}, n.enter(getCCSettings))
}

// SystemGetConfComputeGpusReadyState reports that the GPUs accept no confidential work.
func (n *Node) SystemGetConfComputeGpusReadyState() (uint32, nvml.Return) {
	return nvml.CC_ACCEPTING_CLIENT_REQUESTS_FALSE, n.enter(getCCReadyState)
}

// SystemGetConfComputeCapabilities reports a CPU without the feature. The GPUs
// are capable if all of them are Hopper or later.
func (n *Node) SystemGetConfComputeCapabilities() (nvml.ConfComputeSystemCaps, nvml.Return) {
	ret := n.enter(getCCCapabilities)
	capable := len(n.visible()) > 0
	for _, g := range n.visible() {
		capable = capable && g.state.Load().atLeast(nvml.DEVICE_ARCH_HOPPER)
	}
	return answer(nvml.ConfComputeSystemCaps{GpusCaps: flag[uint32](capable)}, ret)
}
