package engine_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// callWithZeros calls a method by name and returns its return code.
func (r *rig) callWithZeros(name string) any {
	method := reflect.ValueOf(r.Device).MethodByName(name)
	var args []reflect.Value
	for in := range method.Type().Ins() {
		args = append(args, reflect.Zero(in))
	}
	results := method.Call(args)
	return results[len(results)-1].Interface()
}

func TestFailureClasses(t *testing.T) {
	const board = "architecture: hopper, thermal: {slowdown_threshold_c: 90}, failure: {mode: lost, after_calls: 1}"
	for name := range strings.FieldsSeq(`GetMemoryInfo GetMemoryInfo_v2 GetTemperature GetMarginTemperature GetPowerUsage GetClockInfo GetClock
		GetUtilizationRates GetTotalEccErrors GetMemoryErrorCounter GetSramEccErrorStatus GetRemappedRows GetRowRemapperHistogram GetViolationStatus`) {
		if ret := newRig(t, board).callWithZeros(name); ret != nvml.ERROR_GPU_IS_LOST {
			t.Errorf("%s does not trip the failure: %v", name, ret)
		}
	}
	failing := strings.Fields(`GetIndex GetUUID GetName GetMinorNumber GetPciInfo GetSerial GetBrand GetBoardPartNumber
		GetComputeRunningProcesses GetGraphicsRunningProcesses GetPlatformInfo GetFanSpeed_v2 GetNumGpuCores GetAddressingMode GetPdi
		GetBusType GetPcieSpeed GetPcieLinkMaxSpeed SetPersistenceMode`)
	answering := strings.Fields(`GetArchitecture GetCudaComputeCapability GetVbiosVersion GetInforomVersion GetBAR1MemoryInfo
		GetEnforcedPowerLimit GetMaxClockInfo GetApplicationsClock GetTemperatureThreshold GetPerformanceState GetComputeMode GetEccMode
		GetCurrPcieLinkGeneration GetMaxPcieLinkWidth GetFanSpeed`)
	r := newRig(t, board)
	expect := func(names []string, lost bool) {
		t.Helper()
		for _, name := range names {
			if ret := r.callWithZeros(name); (ret == nvml.ERROR_GPU_IS_LOST) != lost {
				t.Errorf("%s gives %v", name, ret)
			}
		}
	}
	expect(failing, false)
	expect(answering, false)
	uuid, _ := r.GetUUID()
	r.lost(r.GetPowerUsage())
	expect(failing, true)
	expect(answering, false)
	r.lost(r.node.DeviceGetHandleByIndex(0))
	r.lost(r.node.DeviceGetHandleByUUID(uuid))
	r.lost(r.node.DeviceGetHandleByPciBusId("0:0:0.0"))
	r.ok(2)(r.node.DeviceGetCount())
	r.ok(1)(r.gpu(1).GetIndex())
}

func TestAFailureWithoutATriggerBeginsAtOnce(t *testing.T) {
	r := newRig(t, "")
	r.store.SetText(`devices: {"0": {failure: {mode: lost}}, "1": {failure: {mode: ecc_uncorrectable}}}`)
	r.lost(r.GetName())
	r.lost(r.node.DeviceGetHandleByIndex(0))
	r.ok(nvml.UnrepairableMemoryStatus_v1{BUnrepairableMemory: 1})(r.gpu(1).GetUnrepairableMemoryFlag_v1())
}

func TestTheNumberedCallFailsAndOnlyItsOverrideHeals(t *testing.T) {
	const failure = `devices: {"0": {failure: {mode: fallen_off_bus, after_calls: 3}}}`
	r := newRig(t, "")
	r.store.SetText(failure)
	r.ok(nvml.Utilization{})(r.GetUtilizationRates())
	r.store.SetText(failure + "\nall: {serial: changed}")
	r.ok(nvml.Utilization{})(r.GetUtilizationRates())
	r.lost(r.GetUtilizationRates())
	r.node.Shutdown()
	r.node.Init()
	r.lost(r.GetName())
	r.store.SetText(`all: {failure: {mode: Lost}}`)
	r.ok(nvml.Utilization{})(r.GetUtilizationRates())
}

func TestAMarginCountsOnlyWhereItReadsTheTemperature(t *testing.T) {
	const failure = ", failure: {mode: lost, after_calls: 2}"
	for _, without := range []string{"architecture: ampere, thermal: {slowdown_threshold_c: 90}", "architecture: hopper"} {
		r := newRig(t, without+failure)
		r.unsupported(r.GetMarginTemperature())
		r.ok(nvml.Utilization{})(r.GetUtilizationRates())
	}
	r := newRig(t, "architecture: hopper, thermal: {slowdown_threshold_c: 90}"+failure)
	r.ok(nvml.MarginTemperature{MarginTemperature: 90})(r.GetMarginTemperature())
	r.lost(r.GetMarginTemperature())
}

func TestProbabilityIsSeeded(t *testing.T) {
	survived := func(settings string) (calls int) {
		r := newRig(t, "failure: {mode: lost, "+settings+"}")
		for ; r.callWithZeros("GetMemoryInfo") == nvml.SUCCESS; calls++ {
			if calls > 10000 {
				t.Fatalf("%s never fails", settings)
			}
		}
		return calls
	}
	r := &rig{t: t}
	r.equal(survived("probability: 1"), 0)
	r.equal(survived("probability: 0.0000001, after_calls: 5"), 4)
	r.equal([]int{survived("probability: 0.01, seed: 1"), survived("probability: 0.01, seed: 2")}, []int{15, 64})
}

func TestECCFailureCountsUpWithoutErrors(t *testing.T) {
	const uncorrected = nvml.MEMORY_ERROR_TYPE_UNCORRECTED
	r := newRig(t, "failure: {mode: ecc_uncorrectable, after_calls: 2}, ecc: {errors: {aggregate: {double_bit: {total: 100}}}}")
	r.ok(0, 0, false, false)(r.GetRemappedRows())
	r.ok(2)(r.GetTotalEccErrors(uncorrected, nvml.VOLATILE_ECC))
	r.ok(103)(r.GetTotalEccErrors(uncorrected, nvml.AGGREGATE_ECC))
	r.ok(4)(r.GetMemoryErrorCounter(uncorrected, nvml.VOLATILE_ECC, nvml.MEMORY_LOCATION_DRAM))
	r.ok(0)(r.GetMemoryErrorCounter(uncorrected, nvml.VOLATILE_ECC, nvml.MEMORY_LOCATION_L2_CACHE))
	r.ok(0)(r.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_CORRECTED, nvml.VOLATILE_ECC))
	r.ok(0, 1, false, true)(r.GetRemappedRows())
	r.ok(nvml.UnrepairableMemoryStatus_v1{BUnrepairableMemory: 1})(r.GetUnrepairableMemoryFlag_v1())
	r.finds(r.Device)(r.node.DeviceGetHandleByIndex(0))
}
