package engine

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// migRig is a rig whose GPUs have the A100's table and these further mig keys.
func migRig(t *testing.T, keys string, options ...func(*Options)) *rig {
	t.Helper()
	board, _ := profiles.Lookup("a100")
	_, rows, _ := strings.Cut(board.Table, "supported_profiles:")
	return newRig(t, `device_defaults:
  name: "A100"
  architecture: hopper
  utilization: {gpu: 70}
  mig:
    max_gpu_instances: 7
    `+keys+"\n    supported_profiles:"+strings.ReplaceAll(rows, "\n", "\n    "), options...)
}

const migOn = "mode_current: enabled\n    "

func migProfile(id uint32) *nvml.GpuInstanceProfileInfo { return &nvml.GpuInstanceProfileInfo{Id: id} }

func migCompute(id uint32) *nvml.ComputeInstanceProfileInfo {
	return &nvml.ComputeInstanceProfileInfo{Id: id}
}

// migMade returns a new instance, which has to have been made.
func migMade[T any](handle *T, ret nvml.Return) *T {
	if ret != nvml.SUCCESS {
		panic(ret)
	}
	return handle
}

func migRet[T any](_ T, ret nvml.Return) nvml.Return { return ret }

// migShows checks a GPU's MIG devices, each written as "gi/ci name@start".
func migShows(t *testing.T, d *Device, want string) {
	t.Helper()
	var got []string
	for i := 0; migRet(d.GetMigDeviceHandleByIndex(i)) == nvml.SUCCESS; i++ {
		part := migMade(d.GetMigDeviceHandleByIndex(i))
		name, _ := part.GetName()
		gi, _ := part.GetGpuInstanceId()
		ci, _ := part.GetComputeInstanceId()
		info, _ := migMade(d.GetGpuInstanceById(gi)).GetInfo()
		got = append(got, fmt.Sprintf("%d/%d %s@%d", gi, ci, strings.TrimPrefix(name, "A100 MIG "), info.Placement.Start))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAGPUWithoutATableLacksMIG(t *testing.T) {
	r := newRig(t, "device_defaults: {mig: {mode_current: enabled, max_gpu_instances: 7}}")
	_, _, ret := r.gpu[0].GetMigMode()
	returns(t, ret, nvml.ERROR_NOT_SUPPORTED)
	returns(t, migRet(r.gpu[0].SetMigMode(1)), nvml.ERROR_NOT_SUPPORTED)
	returns(t, migRet(r.gpu[0].GetMigDeviceHandleByIndex(0)), nvml.ERROR_NOT_FOUND)
	result(r.gpu[0].GetMaxMigDeviceCount()).is(t, 0)
	if e := r.Explain(Reading{Call: "GetMigMode"}); e.Key != "mig.supported_profiles" {
		t.Errorf("got %+v", e)
	}
}

func TestMIGProfilesGoByEnumAndAreCreatedByID(t *testing.T) {
	d := migRig(t, "mode_current: disabled").gpu[0]
	info, _ := d.GetGpuInstanceProfileInfo(nvml.GPU_INSTANCE_PROFILE_3_SLICE)
	named, _ := d.GetGpuInstanceProfileInfoByIdV(9)
	placements, _ := d.GetGpuInstancePossiblePlacements(&info)
	if got := fmt.Sprint(info.Id, info.SliceCount, info.MultiprocessorCount, placements, nvml.Text(named.Name[:])); got != "9 3 42 [{0 4} {4 4}]MIG 3g.20gb" {
		t.Errorf("got %s", got)
	}
	returns(t, migRet(d.GetGpuInstanceProfileInfo(nvml.GPU_INSTANCE_PROFILE_8_SLICE)), nvml.ERROR_NOT_SUPPORTED)
	returns(t, migRet(d.GetGpuInstanceProfileInfo(nvml.GPU_INSTANCE_PROFILE_COUNT)), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, migRet(d.CreateGpuInstance(&info)), nvml.ERROR_NOT_SUPPORTED)
	returns(t, migRet(d.SetMigMode(2)), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, migRet(d.SetMigMode(1)), nvml.SUCCESS)
	returns(t, migRet(d.CreateGpuInstance(migProfile(3))), nvml.ERROR_INVALID_ARGUMENT)
	result(migMade(d.CreateGpuInstance(migProfile(0))).GetInfo()).is(t, GpuInstanceInfo{d, 0, 0, nvml.GpuInstancePlacement{Size: 8}})
}

func TestADeclaredLayoutMakesMIGDevices(t *testing.T) {
	r := migRig(t, migOn+"gpu_instances: [{profile: 2g.10gb}, {profile: 7g.40gb}, {profile: 3g.20gb, compute_instances: [{profile: 2c}, {profile: 1c}]}]")
	d := r.gpu[1]
	migShows(t, d, "0/0 2g.10gb@0, 1/0 2c.3g.20gb@4, 1/1 1c.3g.20gb@4")
	part := migMade(d.GetMigDeviceHandleByIndex(2))
	uuid := uuids.MIG(d.base.UUID, 1, 1)
	result(r.DeviceGetHandleByUUID(uuid)).is(t, part)
	result(part.GetDeviceHandleFromMigDeviceHandle()).is(t, d)
	result(part.IsMigDeviceHandle()).is(t, true)
	result(part.GetMemoryInfo()).is(t, nvml.Memory{Total: 20096 << 20, Free: 20096 << 20})
	result(part.GetAttributes()).is(t, nvml.DeviceAttributes{
		MultiprocessorCount: 14, SharedCopyEngineCount: 3, SharedDecoderCount: 2, GpuInstanceSliceCount: 3, ComputeInstanceSliceCount: 1, MemorySizeMB: 20096,
	})
	returns(t, migRet(d.GetDeviceHandleFromMigDeviceHandle()), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, migRet(d.GetAttributes()), nvml.ERROR_NOT_SUPPORTED)
	result(d.GetGpuInstanceRemainingCapacity(migProfile(19))).is(t, 2)

	// A change to anything else leaves the handles alone.
	r.store.SetText("all: {persistence_mode: enabled}")
	result(d.GetMigDeviceHandleByIndex(2)).is(t, part)
}

func TestMIGHidesUtilizationAndRemappedRows(t *testing.T) {
	r := migRig(t, "")
	d := r.gpu[0]
	last := func(results ...any) nvml.Return { return results[len(results)-1].(nvml.Return) }
	expect := func(utilization, rows nvml.Return) {
		t.Helper()
		for _, ret := range []nvml.Return{
			last(d.GetUtilizationRates()), last(d.GetEncoderUtilization()), last(d.GetDecoderUtilization()),
			last(d.GetJpgUtilization()), last(d.GetOfaUtilization()), last(d.GetSamples(nvml.GPU_UTILIZATION_SAMPLES, 0)),
			last(d.GetSamples(nvml.DEC_UTILIZATION_SAMPLES, 0)), last(d.GetProcessUtilization(0)), last(d.GetProcessesUtilizationInfo(0)),
		} {
			returns(t, ret, utilization)
		}
		returns(t, last(d.GetRemappedRows()), rows)
		returns(t, last(d.GetRemappedRows_v2()), rows)
		returns(t, last(d.GetSamples(nvml.TOTAL_POWER_SAMPLES, 0)), nvml.SUCCESS)
	}
	r.store.SetText("all: {power: {current_draw_mw: 1}}\n")
	expect(nvml.SUCCESS, nvml.SUCCESS)
	d.SetMigMode(nvml.DEVICE_MIG_ENABLE)
	expect(nvml.ERROR_NOT_SUPPORTED, nvml.SUCCESS)
	migMade(d.CreateGpuInstance(migProfile(19)))
	expect(nvml.ERROR_NOT_SUPPORTED, nvml.ERROR_NOT_SUPPORTED)
	if e := r.Explain(Reading{Call: "GetUtilizationRates"}); e.Cause != MIGEnabled || e.Key != "mig.mode_current" {
		t.Errorf("got %+v", e)
	}
}

func TestMIGDevicesShareNeitherProcessesNorAComputeMode(t *testing.T) {
	r := migRig(t, migOn+"instances: [{id: 3, profile: 1g.5gb}, {id: 5, profile: 1g.5gb}]")
	r.store.SetText("all: {processes: [{pid: 7}]}")
	d := r.gpu[0]
	first, second := migMade(d.GetMigDeviceHandleByIndex(0)), migMade(d.GetMigDeviceHandleByIndex(1))
	for _, host := range []*Device{d, first} {
		result(host.GetComputeRunningProcesses()).is(t, []nvml.ProcessInfo{{Pid: 7, GpuInstanceId: 3}})
	}
	result(second.GetComputeRunningProcesses()).is(t, nil)

	returns(t, second.SetComputeMode(nvml.COMPUTEMODE_COUNT), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, second.SetComputeMode(nvml.COMPUTEMODE_PROHIBITED), nvml.SUCCESS)
	result(second.GetComputeMode()).is(t, nvml.COMPUTEMODE_PROHIBITED)
	result(first.GetComputeMode()).is(t, nvml.COMPUTEMODE_DEFAULT)
	result(d.GetComputeMode()).is(t, nvml.COMPUTEMODE_DEFAULT)
}

func TestCreatingHonoursPlacementsAndCounts(t *testing.T) {
	d := migRig(t, migOn).gpu[0]
	migMade(d.CreateGpuInstanceWithPlacement(migProfile(20), &nvml.GpuInstancePlacement{Start: 1, Size: 1}))
	returns(t, migRet(d.CreateGpuInstance(migProfile(20))), nvml.ERROR_INSUFFICIENT_RESOURCES)
	returns(t, migRet(d.CreateGpuInstance(migProfile(5))), nvml.ERROR_INSUFFICIENT_RESOURCES)
	returns(t, migRet(d.CreateGpuInstanceWithPlacement(migProfile(14), &nvml.GpuInstancePlacement{Size: 2})), nvml.ERROR_INSUFFICIENT_RESOURCES)
	returns(t, migRet(d.CreateGpuInstanceWithPlacement(migProfile(14), &nvml.GpuInstancePlacement{Start: 6, Size: 2})), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, migRet(d.CreateGpuInstanceWithPlacement(migProfile(14), nil)), nvml.ERROR_INVALID_ARGUMENT)

	gi := migMade(d.CreateGpuInstance(migProfile(9)))
	ci := migMade(gi.CreateComputeInstanceWithPlacement(migCompute(0), &nvml.ComputeInstancePlacement{Start: 2, Size: 1}))
	result(gi.GetComputeInstanceRemainingCapacity(migCompute(1))).is(t, 1)
	migMade(gi.CreateComputeInstance(migCompute(1)))
	returns(t, migRet(gi.CreateComputeInstance(migCompute(0))), nvml.ERROR_INSUFFICIENT_RESOURCES)
	returns(t, migRet(gi.CreateComputeInstance(migCompute(3))), nvml.ERROR_NOT_SUPPORTED)
	result(ci.GetInfo()).is(t, ComputeInstanceInfo{d, gi, 0, 0, nvml.ComputeInstancePlacement{Start: 2, Size: 1}})
	migShows(t, d, "1/0 1c.3g.20gb@4, 1/1 2c.3g.20gb@4")
}

func TestCreatingHonoursTheSlices(t *testing.T) {
	r := migRig(t, migOn)
	r.store.SetText("all: {mig: {max_gpu_instances: 5}}")
	result(r.gpu[0].GetMaxMigDeviceCount()).is(t, 5)
	migMade(r.gpu[0].CreateGpuInstance(migProfile(9)))
	returns(t, migRet(r.gpu[0].CreateGpuInstance(migProfile(9))), nvml.ERROR_INSUFFICIENT_RESOURCES)
}

func TestAListOfInstancesFitsTheCallersBuffer(t *testing.T) {
	d := migRig(t, migOn+"gpu_instances: [{profile: 1g.5gb+me, count: 2}]").gpu[0]
	if list, ret := d.GetGpuInstances(migProfile(20)); len(list) != 1 {
		t.Errorf("got %v, %v", list, ret)
	}
	migShows(t, d, "0/0 1g.5gb+me@0, 1/0 1g.5gb+me@1")
}

func TestDestroyingLeavesAHoleThatOthersSee(t *testing.T) {
	r := migRig(t, migOn+"gpu_instances: [{profile: 1g.5gb, count: 3}]")
	d, other := r.gpu[0], r.process().gpus[0].handle
	gi, part := migMade(d.GetGpuInstanceById(1)), migMade(d.GetMigDeviceHandleByIndex(1))
	survivor, theirs := migMade(other.GetMigDeviceHandleByIndex(2)), migMade(other.GetGpuInstanceById(1))
	ci := migMade(gi.GetComputeInstanceById(0))
	returns(t, gi.Destroy(), nvml.ERROR_IN_USE)
	returns(t, ci.Destroy(), nvml.SUCCESS)
	returns(t, gi.Destroy(), nvml.SUCCESS)
	for _, ret := range []nvml.Return{ci.Destroy(), gi.Destroy(), theirs.Destroy(), migRet(gi.GetInfo()), migRet(ci.GetInfo()), migRet(part.GetName())} {
		returns(t, ret, nvml.ERROR_INVALID_ARGUMENT)
	}
	returns(t, migRet(d.GetGpuInstanceById(1)), nvml.ERROR_NOT_FOUND)
	result(other.GetMigDeviceHandleByIndex(1)).is(t, survivor)
	migShows(t, r.process().gpus[0].handle, "0/0 1g.5gb@0, 2/0 1g.5gb@2")
	migShows(t, r.gpu[1], "0/0 1g.5gb@0, 1/0 1g.5gb@1, 2/0 1g.5gb@2")

	// The place is used again, but neither the id nor the default compute instance comes with it.
	result(migMade(d.CreateGpuInstance(migProfile(19))).GetInfo()).is(t, GpuInstanceInfo{d, 3, 19, nvml.GpuInstancePlacement{Start: 1, Size: 1}})
	migShows(t, other, "0/0 1g.5gb@0, 2/0 1g.5gb@2")
}

func TestInstanceIDsStayWithinTheDriversRange(t *testing.T) {
	d := migRig(t, migOn+"gpu_instances: [{profile: 3g.20gb, compute_instances: [{profile: 1c}]}]").gpu[0]
	kept := migMade(d.GetGpuInstanceById(0))
	var instances, computes []uint32
	for range 16 {
		gi, ci := migMade(d.CreateGpuInstance(migProfile(19))), migMade(kept.CreateComputeInstance(migCompute(0)))
		instances, computes = append(instances, gi.id), append(computes, ci.id)
		returns(t, gi.Destroy(), nvml.SUCCESS)
		returns(t, ci.Destroy(), nvml.SUCCESS)
	}
	result(instances, nvml.SUCCESS).is(t, []uint32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 1, 1})
	result(computes, nvml.SUCCESS).is(t, []uint32{1, 2, 3, 4, 5, 6, 7, 1, 1, 1, 1, 1, 1, 1, 1, 1})
}

func TestOnlyAnExplicitLayoutIsAppliedByDifference(t *testing.T) {
	r := migRig(t, migOn+"gpu_instances: [{profile: 2g.10gb, count: 2}]")
	d := r.gpu[0]
	second := migMade(d.GetMigDeviceHandleByIndex(1))
	r.store.SetText("all: {mig: {instances: [{id: 7, profile: 1g.5gb}, {id: 1, profile: 2g.10gb}, {id: 4, profile: 2g.10gb}]}}")
	migShows(t, d, "1/0 2g.10gb@2, 4/0 2g.10gb@4, 7/0 1g.5gb@0")
	result(d.GetMigDeviceHandleByIndex(0)).is(t, second)
	r.store.SetText("")
	migShows(t, d, "0/0 2g.10gb@0, 1/0 2g.10gb@2")
	returns(t, migRet(second.GetName()), nvml.ERROR_INVALID_ARGUMENT)
}

func TestDisablingMIGForgetsRecordedInstances(t *testing.T) {
	d := migRig(t, migOn+"gpu_instances: [{profile: 4g.20gb}]").gpu[0]
	declared := migMade(d.GetGpuInstanceById(0))
	returns(t, migRet(d.SetMigMode(1)), nvml.SUCCESS)
	result(d.GetGpuInstanceById(0)).is(t, declared)
	gi := migMade(d.CreateGpuInstance(migProfile(9)))
	migMade(gi.CreateComputeInstance(migCompute(2)))
	returns(t, migRet(d.SetMigMode(0)), nvml.SUCCESS)
	if current, pending, _ := d.GetMigMode(); current != 0 || pending != 0 {
		t.Errorf("the modes are %d and %d", current, pending)
	}
	returns(t, migRet(gi.GetInfo()), nvml.ERROR_INVALID_ARGUMENT)
	migShows(t, d, "")
	returns(t, migRet(d.SetMigMode(1)), nvml.SUCCESS)
	migShows(t, d, "0/0 4g.20gb@0")
}

type readOnlyMIGStore struct{ *MemoryStore }

func (s readOnlyMIGStore) Update(change func(profile.Source) ([]byte, error)) error {
	source, _ := s.Load()
	_, _ = change(source)
	return fs.ErrPermission
}

func TestAnInstanceThatCannotBeRecordedIsNotMade(t *testing.T) {
	d := migRig(t, migOn, func(o *Options) { o.Store = readOnlyMIGStore{NewMemoryStore("o.yaml", "")} }).gpu[0]
	returns(t, migRet(d.CreateGpuInstance(migProfile(0))), nvml.ERROR_NO_PERMISSION)
	result(d.GetGpuInstanceRemainingCapacity(migProfile(0))).is(t, 1)
}

func TestRacingNodesNeverOverfillAGPU(t *testing.T) {
	r := migRig(t, migOn)
	made := make(chan uint32, 12)
	var racers sync.WaitGroup
	for range 3 {
		d := r.process().gpus[0].handle
		for range 4 {
			racers.Go(func() {
				if gi, ret := d.CreateGpuInstance(migProfile(19)); ret == nvml.SUCCESS {
					info, _ := gi.GetInfo()
					made <- 1 << info.Placement.Start
				}
			})
		}
	}
	racers.Wait()
	close(made)
	var units uint32
	for unit := range made {
		units += unit
	}
	if units != 0b1111111 {
		t.Errorf("the instances cover %b", units)
	}
}

func TestAnInstanceHasItsShareOfGPM(t *testing.T) {
	r := migRig(t, migOn+"gpu_instances: [{profile: 3g.20gb}]")
	d, sample := r.gpu[0], migMade(r.GpmSampleAlloc())
	read := func(ret nvml.Return) (busy, traffic float64) {
		returns(t, ret, nvml.SUCCESS)
		metrics := []nvml.GpmMetric{{MetricId: uint32(nvml.GPM_METRIC_GRAPHICS_UTIL)}, {MetricId: uint32(nvml.GPM_METRIC_PCIE_TX_PER_SEC)}}
		returns(t, r.GpmMetricsGet(sample, sample, metrics), nvml.SUCCESS)
		return metrics[0].Value, metrics[1].Value
	}
	busy, traffic := read(d.GpmSampleGet(sample))
	want := fmt.Sprintf("%.3f %.3f", busy, traffic*3/7)
	for _, get := range []func() nvml.Return{
		func() nvml.Return { return sample.MigGet(d, 0) },
		func() nvml.Return { return sample.Get(migMade(d.GetMigDeviceHandleByIndex(0))) },
	} {
		if busy, traffic := read(get()); fmt.Sprintf("%.3f %.3f", busy, traffic) != want || traffic == 0 {
			t.Errorf("got %v %v, want %s", busy, traffic, want)
		}
	}
	returns(t, d.GpmMigSampleGet(1, sample), nvml.ERROR_INVALID_ARGUMENT)
}

func TestOverridesDoNotExplainTheTable(t *testing.T) {
	r := migRig(t, "")
	r.store.SetText("all: {mig: {supported_profiles: null}}")
	returns(t, migRet(r.gpu[0].GetGpuInstanceProfileInfo(0)), nvml.SUCCESS)
	if e := r.Explain(Reading{Call: "GetGpuInstanceProfileInfo"}); e.Cause != FromProfile {
		t.Errorf("got %s: %s", e.Cause, e.Text)
	}
}
