// Package drivers reads the versions of NVIDIA's driver, and knows which release added each NVML function.
package drivers

import (
	"slices"
	"strings"
)

// releases lists the functions that each driver added, without their nvml or
// nvmlDevice prefix. Every driver has the functions that are not listed.
var releases = []struct {
	driver    int
	functions []string
}{
	{331, []string{
		"Init_v2", "GetCount_v2", "GetHandleByIndex_v2", "GetTopologyCommonAncestor", "GetTopologyNearestGpus",
		"SystemGetTopologyGpuSet", "GetCpuAffinity", "GetTemperatureThreshold", "GetThermalSettings",
		"GetEnforcedPowerLimit", "GetPowerManagementMode",
	}},
	{390, []string{
		"GetNvLinkState", "GetNvLinkVersion", "GetNvLinkCapability", "GetNvLinkErrorCounter", "GetNvLinkRemotePciInfo_v2",
		"GetNvLinkUtilizationCounter", "FreezeNvLinkUtilizationCounter", "ResetNvLinkUtilizationCounter", "ResetNvLinkErrorCounters",
	}},
	{418, []string{"GetProcessUtilization"}},
	{440, []string{"GetCpuAffinityWithinScope", "GetMemoryAffinity"}},
	{450, []string{"GetRemappedRows", "GetRemappedRows_v2", "GetNvLinkRemoteDeviceType"}},
	{470, []string{"GetArchitecture", "GetGpuMaxPcieLinkGeneration"}},
	{510, []string{
		"GetMemoryInfo_v2", "GetComputeRunningProcesses_v3", "GetGraphicsRunningProcesses_v3",
		"GetMPSComputeRunningProcesses_v3", "GetGspFirmwareMode",
	}},
	{515, []string{"SetFanSpeed_v2", "SetDefaultFanSpeed_v2", "GetMinMaxFanSpeed"}},
	{520, []string{"GetTargetFanSpeed", "GetFanControlPolicy_v2", "SetFanControlPolicy"}},
	{525, []string{"GetConfComputeMemSizeInfo", "GetConfComputeProtectedMemoryUsage", "ClearFieldValues", "SetNvLinkDeviceLowPowerThreshold"}},
	{535, []string{
		"GpmQueryDeviceSupport", "GpmSampleAlloc", "GpmSampleFree", "GpmSampleGet", "GpmMigSampleGet", "GpmMetricsGet",
		"GetRunningProcessDetailList", "SystemGetNvlinkBwMode", "SystemSetNvlinkBwMode",
	}},
	{550, []string{"GetLastBBXFlushTime", "GetProcessesUtilizationInfo"}},
	{555, []string{"GpmQueryIfStreamingEnabled", "GpmSetStreamingEnabled"}},
	{560, []string{"GetPlatformInfo", "GetCapabilities"}},
	{565, []string{"GetCoolerInfo", "GetFanSpeedRPM"}},
	{570, []string{
		"WorkloadPowerProfileGetProfilesInfo", "WorkloadPowerProfileGetCurrentProfiles", "WorkloadPowerProfileSetRequestedProfiles",
		"WorkloadPowerProfileClearRequestedProfiles", "WorkloadPowerProfileUpdateProfiles_v1",
		"PowerSmoothingSetState", "PowerSmoothingActivatePresetProfile", "PowerSmoothingUpdatePresetProfileParam",
		"GetNvlinkBwMode", "SetNvlinkBwMode", "GetNvlinkSupportedBwModes",
	}},
	{575, []string{"GetHandleByUUIDV"}},
	{580, []string{
		"GetPowerMizerMode_v1", "SetPowerMizerMode_v1", "GetAddressingMode", "GetPdi", "ReadWritePRM_v1", "GetNvLinkInfo",
		"VgpuForceGspUnload", "GetVgpuSchedulerLog_v2", "GetVgpuSchedulerState_v2", "SetVgpuSchedulerState_v2",
		"GpuInstanceGetVgpuSchedulerLog_v2", "GpuInstanceGetVgpuSchedulerState_v2", "GpuInstanceSetVgpuSchedulerState_v2",
	}},
	{590, []string{"ReadPRMCounters_v1"}},
	{600, []string{"GetBBXTimeData_v1", "GetAccountingStats_v2"}},
}

// FunctionAdded returns the major version of the first driver to have a function,
// or 0 if every driver has it. The name may be C's or a method's.
func FunctionAdded(function string) int {
	function = strings.TrimPrefix(strings.TrimPrefix(function, "nvml"), "Device")
	for _, release := range releases {
		if slices.Contains(release.functions, function) {
			return release.driver
		}
	}
	return 0
}
