//go:build cgo && unix

package gonvml

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// open returns eight H100s, initialized, and the store of their overrides.
func open(t *testing.T) (nvml.Interface, *engine.MemoryStore) {
	t.Helper()
	board, _ := profiles.Lookup("h100")
	store := engine.NewMemoryStore("overrides.yaml", "")
	node, err := engine.New(profile.Load(profile.Source{Name: "h100.yaml", Data: []byte(board.Profile)},
		profile.Source{Name: "h100.mig.yaml", Data: []byte(board.Table)}), engine.Options{Store: store})
	if err != nil {
		t.Fatal(err)
	}
	lib := New(node)
	want(t, lib.Init(), nvml.SUCCESS)
	return lib, store
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func must[T any](value T, ret nvml.Return) T {
	if ret != nvml.SUCCESS {
		panic(ret)
	}
	return value
}

func status[T any](_ T, ret nvml.Return) nvml.Return { return ret }

func TestLoadSaysWhyItCannot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	_, err := Load(path)
	want(t, errors.Is(err, fs.ErrNotExist), true)

	if err := os.WriteFile(path, []byte("version: \"1.0\"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err = Load(path)
	if _, refused := errors.AsType[*engine.LoadError](err); !refused || !strings.Contains(err.Error(), "driver_version") {
		t.Errorf("got %v", err)
	}
}

func TestHandlesAreEqualAndMayBeEmbedded(t *testing.T) {
	lib, _ := open(t)
	gpu := must(lib.DeviceGetHandleByIndex(3))
	want(t, must(lib.DeviceGetHandleByUUID(must(gpu.GetUUID()))), gpu)

	type wrapper struct{ nvml.Device }
	want(t, must(gpu.OnSameBoard(&wrapper{wrapper{gpu}})), 1)
	want(t, status(gpu.OnSameBoard(wrapper{})), nvml.ERROR_INVALID_ARGUMENT)
	want(t, Device(wrapper{gpu}).PhysicalIndex(), 3)

	// As in go-nvml, a failed lookup returns a handle that can be called.
	absent, _ := lib.DeviceGetHandleByIndex(8)
	want(t, status(absent.GetName()), nvml.ERROR_INVALID_ARGUMENT)
}

func TestMIGInstancesAreMadeAndDestroyed(t *testing.T) {
	lib, store := open(t)
	gpu := must(lib.DeviceGetHandleByIndex(0))
	want(t, must(gpu.SetMigMode(nvml.DEVICE_MIG_ENABLE)), nvml.SUCCESS)
	row := must(gpu.GetGpuInstanceProfileInfo(nvml.GPU_INSTANCE_PROFILE_3_SLICE))
	gi := must(gpu.CreateGpuInstanceWithPlacement(&row, &nvml.GpuInstancePlacement{Start: 4, Size: 4}))
	computeRow := must(gi.GetComputeInstanceProfileInfo(nvml.COMPUTE_INSTANCE_PROFILE_1_SLICE, 0))
	ci := must(gi.CreateComputeInstance(&computeRow))
	want(t, must(gi.GetInfo()), nvml.GpuInstanceInfo{Device: gpu, ProfileId: row.Id, Placement: nvml.GpuInstancePlacement{Start: 4, Size: 4}})
	want(t, must(ci.GetInfo()).GpuInstance, gi)
	want(t, strings.Contains(store.Text(), "placement_start: 4"), true)
	want(t, lib.GpuInstanceDestroy(gi), nvml.ERROR_IN_USE)
	want(t, ci.Destroy(), nvml.SUCCESS)
	want(t, gi.Destroy(), nvml.SUCCESS)
	want(t, gi.Destroy(), nvml.ERROR_INVALID_ARGUMENT)
}

func TestALostGPUReachesEveryKindOfListener(t *testing.T) {
	lib, store := open(t)
	gpu, set := must(lib.DeviceGetHandleByIndex(2)), must(lib.EventSetCreate())
	want(t, gpu.RegisterEvents(nvml.EventTypeXidCriticalError, set), nvml.SUCCESS)
	var system nvml.SystemEventSetCreateRequest
	want(t, lib.SystemEventSetCreate(&system), nvml.SUCCESS)
	want(t, lib.SystemRegisterEvents(&nvml.SystemRegisterEventRequest{Set: system.Set, EventTypes: nvml.SystemEventTypeGpuDriverUnbind}), nvml.SUCCESS)

	store.SetText(`devices: {"2": {failure: {mode: lost, xid: {code: 79}}}}`)
	want(t, status(gpu.GetPowerUsage()), nvml.ERROR_GPU_IS_LOST)

	event := must(set.Wait(0))
	want(t, event.Device, gpu)
	want(t, event.EventData, 79)

	wait := nvml.SystemEventSetWaitRequest{Set: system.Set, Data: &nvml.SystemEventData_v1{}, DataSize: 1}
	want(t, lib.SystemEventSetWait(&wait), nvml.SUCCESS)
	want(t, wait.Data.EventType, nvml.SystemEventTypeGpuDriverUnbind)
	want(t, lib.SystemEventSetFree(&nvml.SystemEventSetFreeRequest{Set: system.Set}), nvml.SUCCESS)
	want(t, lib.SystemEventSetWait(&wait), nvml.ERROR_INVALID_ARGUMENT)

	records := make([]byte, 1024)
	cper := nvml.GetCPER_v1{Cursor: nvml.CPERCursor_v1{CperTypeMask: uint32(nvml.CPER_ACCESS_TYPE_GPU)}, Buffer: &records[0], BufferSize: 1024}
	want(t, lib.SystemGetCPER_v1(&cper), nvml.SUCCESS)
	want(t, string(records[:4]), "CPER")
}

func TestLookupSymbolFollowsTheHeaderAndTheDriver(t *testing.T) {
	lib, _ := open(t)
	for name, found := range map[string]bool{
		"nvmlDeviceGetMigMode": true, "nvmlInit": true, "nvmlNoSuchCall": false,
		"nvmlDeviceGetAccountingStats_v2": false, // from driver 600
		"nvmlDeviceGetGpuFabricInfoV":     false, // behind a handler
	} {
		if err := lib.Extensions().LookupSymbol(name); (err == nil) != found {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Zero arguments include every nil pointer and nil handle.
func TestOnlyTheDocumentedMethodsPanic(t *testing.T) {
	lib, _ := open(t)
	gpu := must(lib.DeviceGetHandleByIndex(0))
	noGPU, _ := lib.DeviceGetHandleByIndex(-1)
	noInstance, _ := gpu.GetGpuInstanceById(0)
	noCompute, _ := noInstance.GetComputeInstanceById(0)
	node := lib.(library)
	var panicked []string
	for _, object := range []any{
		gpu, noGPU, noInstance, noCompute, must(lib.EventSetCreate()), must(lib.GpmSampleAlloc()),
		node.wrapVgpuType(node.inner.VgpuType(1)), node.wrapVgpuInstance(node.inner.VgpuInstance(1)),
	} {
		for method, function := range reflect.ValueOf(object).Methods() {
			if cause := callWithZeros(function); cause != "" {
				want(t, strings.HasPrefix(cause, "gonvml: "+method.Name+" returns a handler"), true)
				panicked = append(panicked, method.Name)
			}
		}
	}
	slices.Sort(panicked)
	want(t, strings.Join(slices.Compact(panicked), " "), "GetC2cModeInfoV GetComputeInstanceProfileInfoV GetGpuFabricInfoV "+
		"GetGpuInstanceProfileInfoByIdV GetGpuInstanceProfileInfoV GetNvLinkInfo GetTemperatureV GpmQueryDeviceSupportV")
}

func callWithZeros(function reflect.Value) (cause string) {
	defer func() {
		if p := recover(); p != nil {
			cause = fmt.Sprint(p)
		}
	}()
	var args []reflect.Value
	for in := range function.Type().Ins() {
		args = append(args, reflect.Zero(in))
	}
	function.Call(args)
	return ""
}
