package engine_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// rigStart is a whole number of minutes, so that every period begins there.
var rigStart = time.Date(2026, 1, 2, 15, 0, 0, 0, time.UTC)

// rig is an initialized node with a clock that the test moves. It stands in for
// its first GPU.
type rig struct {
	*engine.Device
	t      testing.TB
	node   *engine.Node
	board  *profile.Board
	store  *engine.MemoryStore
	now    time.Time
	faults []error
}

// rigText returns a profile of two GPUs with these defaults, written in flow
// style, and a driver that has every call.
func rigText(defaults string) string {
	return "version: \"1.0\"\nsystem: {driver_version: \"610.1\", num_devices: 2}\ndevice_defaults: {" + defaults + "}\n"
}

func newRig(tb testing.TB, defaults string) *rig {
	tb.Helper()
	return rigOf(tb, rigText(defaults), engine.Options{})
}

func rigOf(tb testing.TB, text string, options engine.Options) *rig {
	tb.Helper()
	r := &rig{t: tb, now: rigStart, store: engine.NewMemoryStore("overrides.yaml", "")}
	r.board = profile.Load(profile.Source{Name: "board.yaml", Data: []byte(text)}, profile.Source{})
	options.Clock = func() time.Time { return r.now }
	options.OnFault = func(err error) { r.faults = append(r.faults, err) }
	if options.Store == nil {
		options.Store = r.store
	}
	var err error
	if r.node, err = engine.New(r.board, options); err != nil {
		tb.Fatal(err)
	}
	r.ok()(r.node.Init())
	tb.Cleanup(func() { r.node.Shutdown() })
	r.Device = r.gpu(0)
	return r
}

func (r *rig) gpu(index int) *engine.Device {
	r.t.Helper()
	d, ret := r.node.DeviceGetHandleByIndex(index)
	if ret != nvml.SUCCESS {
		r.t.Fatalf("GPU %d: %v", index, ret)
	}
	return d
}

// ok returns a check that a call succeeds with results that print as want does.
func (r *rig) ok(want ...any) func(...any) {
	return func(results ...any) {
		r.t.Helper()
		if got, want := fmt.Sprintf("%+v", results), fmt.Sprintf("%+v", append(want, nvml.SUCCESS)); got != want {
			r.t.Errorf("got %s, want %s", got, want)
		}
	}
}

// is returns a check of a call's return code.
func (r *rig) is(want nvml.Return) func(...any) {
	return func(results ...any) {
		r.t.Helper()
		if got := results[len(results)-1]; got != want {
			r.t.Errorf("got %v, want %v", got, want)
		}
	}
}

func (r *rig) unsupported(results ...any) {
	r.t.Helper()
	r.is(nvml.ERROR_NOT_SUPPORTED)(results...)
}

func (r *rig) invalid(results ...any) {
	r.t.Helper()
	r.is(nvml.ERROR_INVALID_ARGUMENT)(results...)
}

func (r *rig) notFound(results ...any) {
	r.t.Helper()
	r.is(nvml.ERROR_NOT_FOUND)(results...)
}

func (r *rig) lost(results ...any) {
	r.t.Helper()
	r.is(nvml.ERROR_GPU_IS_LOST)(results...)
}

// finds returns a check that a lookup gives this very handle.
func (r *rig) finds(want *engine.Device) func(*engine.Device, nvml.Return) {
	return func(got *engine.Device, ret nvml.Return) {
		r.t.Helper()
		if got != want || ret != nvml.SUCCESS {
			r.t.Errorf("got %p and %v, want %p", got, ret, want)
		}
	}
}

func (r *rig) equal(got, want any) {
	r.t.Helper()
	r.ok(want)(got, nvml.SUCCESS)
}
