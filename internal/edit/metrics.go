package edit

import (
	"cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// AddDynamicMetrics gives the GPUs a load that comes in bursts, within the board's own limits.
func AddDynamicMetrics(board *profile.Board) Change {
	if !board.Loads() {
		return Refuse(errProfile)
	}
	gpu := board.Profile.GPUs()[0]
	thermal, power := cmp.Or(gpu.Thermal, &profile.Thermal{}), cmp.Or(gpu.Power, &profile.Power{})
	hottest := cmp.Or(thermal.MaxOperatingC, thermal.SlowdownThresholdC, thermal.ShutdownThresholdC, 85)
	limit := cmp.Or(power.EnforcedLimitMW, power.DefaultLimitMW, power.MaxLimitMW, 300_000)
	floor := min(max(power.MinLimitMW, limit/2), limit)
	return Key{board, AllGPUs, "dynamic_metrics"}.Set(profile.ValueOf(profile.DynamicMetrics{
		Temperature: &profile.DynamicTemperature{BaseC: hottest / 2, VarianceC: 1, RampC: hottest / 4, RampPeriodSec: 60},
		Power:       &profile.DynamicPower{BaseMW: floor + (limit-floor)/2, VarianceMW: (limit - floor) / 5},
		Utilization: &profile.DynamicUtilization{Pattern: profile.PatternBurst, GPUMax: 100, MemoryMax: 60, BurstPeriodSec: 30},
	}))
}
