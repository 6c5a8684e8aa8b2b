package engine_test

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func TestResetAppliesPendingModesAndEndsWhatIsTemporary(t *testing.T) {
	r := newRig(t, rigClocks+`, ecc: {mode_current: disabled, mode_pending: enabled,
errors: {volatile: {single_bit: {total: 3}}, aggregate: {single_bit: {total: 4}}}}`)
	r.store.SetText("all: {failure: {mode: ecc_uncorrectable}}")
	r.ok()(r.SetGpuLockedClocks(1000, 1000))
	r.ok()(r.node.DeviceResetGpus([]*engine.Device{r.Device}))
	r.ok(nvml.FEATURE_ENABLED, nvml.FEATURE_ENABLED)(r.GetEccMode())
	r.ok(300)(r.GetClockInfo(nvml.CLOCK_GRAPHICS))
	r.ok(0)(r.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_CORRECTED, nvml.VOLATILE_ECC))
	r.ok(4)(r.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_CORRECTED, nvml.AGGREGATE_ECC))
	r.ok(0)(r.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.AGGREGATE_ECC))
	r.ok(nvml.FEATURE_DISABLED, nvml.FEATURE_ENABLED)(r.gpu(1).GetEccMode())
}

func TestResetOfABusyGPUResetsNone(t *testing.T) {
	r := newRig(t, "ecc: {mode_current: disabled, mode_pending: enabled}")
	const busy = `devices: {"1": {processes: [{pid: 7}]}}`
	r.store.SetText(busy)
	r.is(nvml.ERROR_IN_USE)(r.node.DeviceResetGpus([]*engine.Device{r.Device, r.gpu(1)}))
	r.equal(r.store.Text(), busy)
	r.invalid(r.node.DeviceResetGpus([]*engine.Device{nil}))
}
