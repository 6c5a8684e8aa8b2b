//go:build linux && cgo

package clients

import (
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/NVIDIA/go-nvlib/pkg/nvlib/device"
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/native/gonvml"
)

// goClients are programs over nvml.Interface.
var goClients = map[string]func(io.Writer, nvml.Interface) error{
	"plugin": walkAsDevicePlugin, "getters": callEveryGetter, "busy": collectWhileBusy,
	"dra": listAsDRADriver, "parted": applyAsMigParted,
}

const pinnedTime = "2026-03-04T05:06:07Z"

func init() {
	runOverLibrary = func(client string) error { return runClient(goClients[client], os.Stdout, nvml.New()) }
}

func runClient(client func(io.Writer, nvml.Interface) error, out io.Writer, lib nvml.Interface) error {
	if ret := lib.Init(); ret != nvml.SUCCESS {
		return ret
	}
	return client(out, lib)
}

// overLibrary runs a client through go-nvml's dlopen.
func overLibrary(t *testing.T, client, overrides string) string {
	t.Helper()
	machine := testNode(t, overrides)
	machine.Setenv(clientVariable, client)
	machine.Setenv("BOARDSMITH_TIME", pinnedTime)
	machine.Setenv("MOCK_NVML_EPOCH", "1700000000")
	return succeed(t, machine.Run(os.Args[0]))
}

// overAdapter runs a client on the same node, with no shared library.
func overAdapter(t *testing.T, client, overrides string) string {
	t.Helper()
	now, _ := time.Parse(time.RFC3339, pinnedTime)
	node, err := engine.New(
		profile.Load(profile.Source{Name: "node.yaml", Data: testenv.Read(t, "testdata/node.yaml")},
			profile.Source{Name: "node.mig.yaml", Data: []byte(builtIn(t, "h100").Table)}),
		engine.Options{
			Clock: func() time.Time { return now }, Epoch: time.Unix(1700000000, 0),
			Store: engine.NewMemoryStore("overrides.yaml", overrides),
		})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := runClient(goClients[client], &out, gonvml.New(node)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGoNvlibWalksTheNode(t *testing.T) {
	t.Parallel()
	const want = `GPU 0 GPU-aaaaaaaa-0000-4000-8000-000000000000 /dev/nvidia0 0000:1a:00.0 Hopper 9.0 mig=false fabric=true
GPU 1 GPU-aaaaaaaa-0000-4000-8000-000000000001 /dev/nvidia1 0000:2b:00.0 Hopper 9.0 mig=true fabric=true
GPU 2 GPU-aaaaaaaa-0000-4000-8000-000000000002 /dev/nvidia2 0000:3c:00.0 Hopper 9.0 mig=false fabric=true
MIG 1:0 MIG-aaaaaaaa-0000-4000-0000-000000000001 3g.40gb gi=0 ci=0 40448 MiB
MIG 1:1 MIG-aaaaaaaa-0000-4000-0100-000000000001 1g.10gb gi=1 ci=0 9984 MiB
resources [1g.10gb 1g.10gb+me 1g.20gb 2g.20gb 3g.40gb 4g.40gb 7g.80gb]
GPU 0 to GPU 2: level 50
`
	wantEqual(t, "over the library", overLibrary(t, "plugin", ""), want)
	wantEqual(t, "over the adapter", overAdapter(t, "plugin", ""), want)
}

// walkAsDevicePlugin gathers what the Kubernetes device plugin advertises.
func walkAsDevicePlugin(out io.Writer, lib nvml.Interface) error {
	devices := device.New(lib)
	gpus, err := devices.GetDevices()
	if err != nil {
		return err
	}
	for i, gpu := range gpus {
		fmt.Fprintf(out, "GPU %d %s /dev/nvidia%d %s %s %s mig=%t fabric=%t\n", i, must(gpu.GetUUID()), must(gpu.GetMinorNumber()),
			must(gpu.GetPCIBusID()), must(gpu.GetArchitectureAsString()), must(gpu.GetCudaComputeCapabilityAsString()),
			must(gpu.IsMigEnabled()), must(gpu.IsFabricAttached()))
	}
	err = devices.VisitMigDevices(func(i int, _ device.Device, j int, mig device.MigDevice) error {
		found := must(devices.NewMigDeviceByUUID(must(mig.GetUUID())))
		fmt.Fprintf(out, "MIG %d:%d %s %s gi=%d ci=%d %d MiB\n", i, j, must(found.GetUUID()), must(found.GetProfile()),
			must(found.GetGpuInstanceId()), must(found.GetComputeInstanceId()), must(found.GetMemoryInfo()).Total>>20)
		return nil
	})
	var resources []string
	for _, p := range must(devices.GetMigProfiles()) {
		if info := p.GetInfo(); info.C == info.G {
			resources = append(resources, p.String())
		}
	}
	slices.Sort(resources)
	fmt.Fprintln(out, "resources", slices.Compact(resources))
	fmt.Fprintln(out, "GPU 0 to GPU 2: level", must(gpus[0].GetTopologyCommonAncestor(gpus[2])))
	return err
}

// must takes either kind of failure, since nvml.Return is an error too.
func must[T any](value T, err error) T {
	if err != nil && err != error(nvml.SUCCESS) { //nolint:errorlint // A status is never wrapped.
		panic(err)
	}
	return value
}

func TestGoHostStillPreemptsItsGoroutines(t *testing.T) {
	t.Parallel()
	wantEqual(t, "output", overLibrary(t, "busy", ""), "collected\n")
}

// collectWhileBusy has both runtimes collect garbage beside a loop that only a
// signal can interrupt. It hangs if the library has taken that signal over.
func collectWhileBusy(out io.Writer, lib nvml.Interface) error {
	var busy atomic.Bool
	defer busy.Store(false)
	go func() {
		for busy.Store(true); busy.Load(); {
			continue
		}
	}()
	for !busy.Load() {
		runtime.Gosched()
	}
	gpu := must(lib.DeviceGetHandleByIndex(0))
	for range 50_000 {
		must(gpu.GetComputeRunningProcesses())
	}
	runtime.GC()
	_, err := fmt.Fprintln(out, "collected")
	return err
}

// The exports and the adapter are generated apart, so each checks the other.
func TestAdapterAnswersAsGoNVMLOverTheLibrary(t *testing.T) {
	t.Parallel()
	library, adapter := overLibrary(t, "getters", vgpuHost), overAdapter(t, "getters", vgpuHost)
	wantEqual(t, "answers", strings.Split(adapter, "\n"), strings.Split(library, "\n"))
	if successes := strings.Count(library, " = 0 "); successes < 500 {
		t.Errorf("only %d calls succeeded", successes)
	}
}

// sizeQueries are the getters for which go-nvml only ever asks the size of the
// list, and so gets INSUFFICIENT_SIZE. The adapter answers them.
var sizeQueries = []string{"GetSupportedMemoryClocks", "GetProcessesUtilizationInfo"}

// callEveryGetter prints the answer of each method that only reads and takes
// only numbers, on the node and on every handle that such methods lead to.
func callEveryGetter(out io.Writer, lib nvml.Interface) error {
	w := walker{out: out, names: map[any]string{}}
	w.visit("node", reflect.ValueOf(&lib).Elem())
	return nil
}

type walker struct {
	out   io.Writer
	names map[any]string
}

func (w *walker) visit(name string, object reflect.Value) {
	for method := range object.Type().Methods() {
		ins, outs := slices.Collect(method.Type.Ins()), method.Type.NumOut()
		isGetter := strings.Contains(method.Name, "Get") && outs > 1 && !slices.Contains(sizeQueries, method.Name)
		if !isGetter || slices.ContainsFunc(ins, func(in reflect.Type) bool { return !reflect.Zero(in).CanInt() && !reflect.Zero(in).CanUint() }) {
			continue
		}
		for number := range min(len(ins), 1)*2 + 1 {
			var args []reflect.Value
			for _, in := range ins {
				args = append(args, reflect.ValueOf(number).Convert(in))
			}
			w.report(fmt.Sprintf("%s.%s(%d)", name, method.Name, number), object.MethodByName(method.Name).Call(args))
		}
	}
}

func (w *walker) report(call string, results []reflect.Value) {
	ret := results[len(results)-1].Int()
	line := fmt.Sprintf("%s = %d ", call, ret)
	if ret == int64(nvml.SUCCESS) {
		line += w.describeAll(call, results[:len(results)-1])
	}
	fmt.Fprintln(w.out, line)
}

func (w *walker) describeAll(call string, values []reflect.Value) string {
	var parts []string
	for _, value := range values {
		parts = append(parts, w.describe(call, value))
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// describe prints a handle as the call that first led to it, and visits it then.
func (w *walker) describe(call string, value reflect.Value) string {
	var parts []reflect.Value
	switch value.Kind() {
	case reflect.Interface:
		if w.names[value.Interface()] == "" {
			w.names[value.Interface()] = call
			w.visit(call, value)
		}
		return w.names[value.Interface()]
	case reflect.Struct:
		for _, field := range value.Fields() {
			parts = append(parts, field)
		}
	case reflect.Slice:
		for _, item := range value.Seq2() {
			parts = append(parts, item)
		}
	default:
		return fmt.Sprint(value)
	}
	return w.describeAll(call, parts)
}
