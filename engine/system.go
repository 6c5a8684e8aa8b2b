package engine

import (
	"cmp"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The version calls answer before Init, as nvidia-smi needs, so they have no guard.
var (
	_             = calls.add("SystemGetDriverVersion", unaffected, "/system.driver_version")
	_             = calls.add("SystemGetNVMLVersion", unaffected, "/system.nvml_version")
	_             = calls.add("SystemGetCudaDriverVersion", unaffected, "/system.cuda_version_major")
	_             = calls.add("SystemGetCudaDriverVersion_v2", unaffected, "/system.cuda_version_major")
	_             = calls.add("SystemGetDriverBranch", unaffected, "/system.driver_branch", "/system.driver_version")
	getHicVersion = calls.add("SystemGetHicVersion", unaffected, "/system.hic")
)

// SystemGetDriverVersion returns the driver's version. It needs no Init.
func (n *Node) SystemGetDriverVersion() (string, nvml.Return) {
	return n.profile.System.DriverVersion, nvml.SUCCESS
}

// SystemGetNVMLVersion returns the library's version. It needs no Init.
func (n *Node) SystemGetNVMLVersion() (string, nvml.Return) {
	system := &n.profile.System
	if system.NVMLVersion == "" && n.inits.Load() == 0 {
		return "12." + system.DriverVersion, nvml.SUCCESS
	}
	return cmp.Or(system.NVMLVersion, "12.550.54.15"), nvml.SUCCESS
}

// SystemGetCudaDriverVersion returns the CUDA version, 12040 for 12.4. It needs no Init.
func (n *Node) SystemGetCudaDriverVersion() (int, nvml.Return) {
	system := &n.profile.System
	if system.CUDAVersionMajor <= 0 {
		return 12040, nvml.SUCCESS
	}
	return system.CUDAVersionMajor*1000 + system.CUDAVersionMinor*10, nvml.SUCCESS
}

// SystemGetCudaDriverVersion_v2 is SystemGetCudaDriverVersion.
func (n *Node) SystemGetCudaDriverVersion_v2() (int, nvml.Return) {
	return n.SystemGetCudaDriverVersion()
}

// SystemGetDriverBranch returns the driver's release branch. It needs no Init.
func (n *Node) SystemGetDriverBranch() (nvml.SystemDriverBranchInfo, nvml.Return) {
	var info nvml.SystemDriverBranchInfo
	branch := n.profile.System.DriverBranch
	if branch == "" {
		branch = "r" + strconv.Itoa(n.driver) + "_00"
	}
	nvml.SetText(info.Branch[:], branch)
	return info, nvml.SUCCESS
}

// SystemGetHicVersion returns the host interface cards, usually none.
func (n *Node) SystemGetHicVersion() ([]nvml.HwbcEntry, nvml.Return) {
	cards := make([]nvml.HwbcEntry, len(n.profile.System.HIC))
	for i, card := range n.profile.System.HIC {
		cards[i].HwbcId = card.ID
		nvml.SetText(cards[i].FirmwareVersion[:], card.FirmwareVersion)
	}
	return answer(cards, n.enter(getHicVersion))
}

var errorTexts = map[nvml.Return]string{
	nvml.SUCCESS:                         "Success",
	nvml.ERROR_UNINITIALIZED:             "Uninitialized",
	nvml.ERROR_INVALID_ARGUMENT:          "Invalid Argument",
	nvml.ERROR_NOT_SUPPORTED:             "Not Supported",
	nvml.ERROR_NO_PERMISSION:             "Insufficient Permissions",
	nvml.ERROR_ALREADY_INITIALIZED:       "Already Initialized",
	nvml.ERROR_NOT_FOUND:                 "Not Found",
	nvml.ERROR_INSUFFICIENT_SIZE:         "Insufficient Size",
	nvml.ERROR_INSUFFICIENT_POWER:        "Insufficient External Power",
	nvml.ERROR_DRIVER_NOT_LOADED:         "Driver Not Loaded",
	nvml.ERROR_TIMEOUT:                   "Timeout",
	nvml.ERROR_IRQ_ISSUE:                 "Interrupt Request Issue",
	nvml.ERROR_LIBRARY_NOT_FOUND:         "NVML Shared Library Not Found",
	nvml.ERROR_FUNCTION_NOT_FOUND:        "Function Not Found",
	nvml.ERROR_CORRUPTED_INFOROM:         "Corrupted infoROM",
	nvml.ERROR_GPU_IS_LOST:               "GPU is lost",
	nvml.ERROR_RESET_REQUIRED:            "GPU requires reset",
	nvml.ERROR_OPERATING_SYSTEM:          "GPU access blocked by the operating system",
	nvml.ERROR_LIB_RM_VERSION_MISMATCH:   "Driver/library version mismatch",
	nvml.ERROR_IN_USE:                    "In use by another client",
	nvml.ERROR_MEMORY:                    "Insufficient Memory",
	nvml.ERROR_NO_DATA:                   "No data",
	nvml.ERROR_VGPU_ECC_NOT_SUPPORTED:    "vGPU operation not available with ECC enabled",
	nvml.ERROR_INSUFFICIENT_RESOURCES:    "Insufficient Resources",
	nvml.ERROR_FREQ_NOT_SUPPORTED:        "Frequency not supported",
	nvml.ERROR_ARGUMENT_VERSION_MISMATCH: "Argument version mismatch",
	nvml.ERROR_DEPRECATED:                "Requested functionality has been deprecated",
	nvml.ERROR_NOT_READY:                 "System is not in ready state",
	nvml.ERROR_GPU_NOT_FOUND:             "No GPUs were found",
	nvml.ERROR_INVALID_STATE:             "Resource not in correct state to perform requested operation",
	nvml.ERROR_RESET_TYPE_NOT_SUPPORTED:  "Reset type not supported",
}

// ErrorString returns NVML's text for a return code. The node may be nil.
func (*Node) ErrorString(ret nvml.Return) string { return cmp.Or(errorTexts[ret], "Unknown Error") }
