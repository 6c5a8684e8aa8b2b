package engine_test

import (
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func fixtureRigs(t *testing.T) (rigs []*rig) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/keys/*.yaml")
	for _, path := range paths {
		rigs = append(rigs, rigOf(t, string(testenv.Read(t, path)), engine.Options{}))
	}
	return rigs
}

// everyCall makes each call on a handle with each list of these numbers.
func everyCall(handle any, numbers []int64, check func(name string, ret nvml.Return)) {
	peer, _ := handle.(*engine.Device)
	for name, method := range nvmlCalls(reflect.ValueOf(handle)) {
		if strings.HasPrefix(name, "Init") || name == "Shutdown" {
			continue
		}
		for _, args := range argumentLists(method.Type(), numbers, peer) {
			results := method.Call(args)
			check(name, results[len(results)-1].Interface().(nvml.Return))
		}
	}
}

func TestEveryCallRefusesANilHandleAndAnUninitializedNode(t *testing.T) {
	expect := func(want nvml.Return, except ...string) func(string, nvml.Return) {
		return func(name string, ret nvml.Return) {
			if ret != want && !slices.Contains(except, name) {
				t.Errorf("%s gives %v, want %v", name, ret, want)
			}
		}
	}
	everyCall((*engine.Device)(nil), []int64{0}, expect(nvml.ERROR_INVALID_ARGUMENT))
	r := fixtureRigs(t)[0]
	r.node.Shutdown()
	everyCall(r.Device, []int64{0}, expect(nvml.ERROR_UNINITIALIZED))
	everyCall(r.node, []int64{0}, expect(nvml.ERROR_UNINITIALIZED,
		"SystemGetDriverVersion", "SystemGetNVMLVersion", "SystemGetCudaDriverVersion", "SystemGetCudaDriverVersion_v2", "SystemGetDriverBranch"))
}

func TestWildArgumentsBreakNoCallAndDamageNoDocument(t *testing.T) {
	for _, r := range fixtureRigs(t) {
		for _, handle := range []any{r.Device, r.node} {
			everyCall(handle, []int64{-1, 0, 1, math.MaxInt32, math.MinInt64}, func(name string, ret nvml.Return) {
				if ret == nvml.ERROR_UNKNOWN {
					t.Errorf("%s fails: %v", name, r.faults)
				}
			})
		}
		r.equal(r.node.OverridesFault(), nil)
	}
}

func TestEveryGetterIsExplainedByARealKey(t *testing.T) {
	for _, r := range fixtureRigs(t) {
		for gpu, handle := range map[int]any{0: r.Device, -1: r.node} {
			for name := range nvmlCalls(reflect.ValueOf(handle)) {
				if !getterName.MatchString(name) || name == "GetFieldValues" {
					continue
				}
				for arg := range 10 {
					e := r.node.Explain(engine.Reading{GPU: gpu, Call: name, Args: [3]int{arg, arg % 2, arg}})
					format := profile.Format(profile.KindProfile)
					if e.Text == r.node.Explain(engine.Reading{}).Text || format.Get(e.Key) == nil && format.Get("devices[]."+e.Key) == nil {
						t.Fatalf("%s(%d): %+v", name, arg, e)
					}
				}
			}
		}
	}
}

// allocations returns how often each of the engine's methods has allocated so
// far. Reflection allocates too, so counting around a call would not do.
func allocations() map[string]int64 {
	runtime.GC()
	runtime.GC()
	count, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, 2*count+100)
	count, _ = runtime.MemProfile(records, true)
	byMethod := map[string]int64{}
	for _, record := range records[:count] {
		outermost := ""
		for frames, more := runtime.CallersFrames(record.Stack()), true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if _, method, found := strings.Cut(frame.Function, "/engine."); found {
				outermost = strings.NewReplacer("(*", "", ")", "").Replace(method)
			}
		}
		byMethod[outermost] += record.AllocObjects
	}
	return byMethod
}

func TestGettersAllocateOnlyForListsAndBuiltText(t *testing.T) {
	rigs := fixtureRigs(t)
	var handles []any
	for _, r := range rigs {
		r.ok()(r.SetPersistenceMode(nvml.FEATURE_ENABLED))
		handles = append(handles, surveyOf(r, nil).handles...)
	}
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	runtime.MemProfileRate = 1
	before := allocations()
	// These build text, though they return a struct.
	mayAllocate := map[string]bool{
		"Device.GetPerformanceModes": true, "Device.GetCurrentClockFreqs": true, "Node.SystemGetDriverBranch": true,
	}
	for _, handle := range handles {
		receiver := reflect.Indirect(reflect.ValueOf(handle)).Type().Name()
		for name, method := range nvmlCalls(reflect.ValueOf(handle)) {
			if !getterName.MatchString(name) {
				continue
			}
			if first := method.Type().Out(0).Kind(); first == reflect.Slice || name == "GetSamples" || first == reflect.String && receiver != "Device" {
				mayAllocate[receiver+"."+name] = true
			}
			for _, args := range argumentLists(method.Type(), []int64{0, 1}, rigs[0].Device) {
				method.Call(args)
			}
		}
	}
	r := rigs[0]
	pci, _ := r.GetPciInfo()
	r.is(nvml.SUCCESS)(r.node.DeviceQueryDrainState(&pci))
	r.finds(r.Device)(r.node.DeviceGetHandleByPciBusId("0:10:0.0"))
	after := allocations()
	if after["Device.GetComputeRunningProcesses"] == before["Device.GetComputeRunningProcesses"] {
		t.Fatal("the allocations of a list go unseen")
	}
	for name := range after {
		if name != "" && after[name] > before[name] && !mayAllocate[name] {
			t.Errorf("%s allocates", name)
		}
	}
}

func BenchmarkPoll(b *testing.B) {
	for name, defaults := range map[string]string{"static": rigPower + ", thermal: {temperature_gpu_c: 40}, utilization: {gpu: 5}", "dynamic": rigDynamic} {
		// On the wall clock, which is most of a dynamic reading's cost.
		node, _ := engine.New(newRig(b, defaults).board, engine.Options{})
		node.Init()
		d, _ := node.DeviceGetHandleByIndex(0)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				d.GetTemperature(nvml.TEMPERATURE_GPU)
				d.GetPowerUsage()
				d.GetMemoryInfo()
				d.GetUtilizationRates()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(4*b.N), "ns/call")
		})
	}
}

// The page makes a node at every keystroke.
func BenchmarkNew(b *testing.B) {
	h100, _ := profiles.Lookup("h100")
	text := strings.Replace(h100.Profile, "  mig:\n    mode_current: \"disabled\"",
		"  mig:\n    gpu_instances: [{profile: \"1g.10gb\", count: 7}]\n    mode_current: \"enabled\"", 1)
	if text == h100.Profile {
		b.Fatal("MIG is not switched on")
	}
	board := profile.Load(profile.Source{Name: "h100.yaml", Data: []byte(text)}, profile.Source{Name: "h100.mig.yaml", Data: []byte(h100.Table)})
	b.ReportAllocs()
	for b.Loop() {
		if _, err := engine.New(board, engine.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
