package profile

import "github.com/boardsmith-dev/boardsmith/engine/nvml"

// Every condition of the health mask is two bits with these values.
const (
	conditionHolds = nvml.GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE
	conditionClear = nvml.GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_FALSE
	conditionWidth = nvml.GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW
)

// HealthBits returns the fabric's health as NVML's mask and summary.
func (f *Fabric) HealthBits() (mask uint32, summary uint8) {
	switch {
	case f.HealthMask != nil:
		mask = *f.HealthMask
	case f.Health != nil:
		mask = f.Health.mask()
	default:
		mask = FabricHealth{}.mask()
	}
	if pinned, ok := f.HealthSummary.NVML(); ok {
		return mask, pinned
	}
	return mask, summarize(mask)
}

func (h FabricHealth) mask() uint32 {
	condition := func(holds bool, shift int) uint32 {
		if holds {
			return conditionHolds << shift
		}
		return conditionClear << shift
	}
	return condition(h.DegradedBandwidth, nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW) |
		condition(h.RouteRecovery, nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY) |
		condition(h.RouteUnhealthy, nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY) |
		condition(h.AccessTimeoutRecovery, nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY) |
		h.IncorrectConfiguration.NVML()<<nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION
}

func summarize(mask uint32) uint8 {
	holds := func(shift int) bool { return mask>>shift&conditionWidth == conditionHolds }
	misconfiguration := mask >> nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION & nvml.GPU_FABRIC_HEALTH_MASK_WIDTH_INCORRECT_CONFIGURATION
	switch {
	case mask == 0:
		return nvml.GPU_FABRIC_HEALTH_SUMMARY_NOT_SUPPORTED
	case holds(nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY),
		holds(nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY),
		holds(nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY),
		misconfiguration > nvml.GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE:
		return nvml.GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY
	case holds(nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW):
		return nvml.GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY
	}
	return nvml.GPU_FABRIC_HEALTH_SUMMARY_HEALTHY
}
