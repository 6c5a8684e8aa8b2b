package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestOverridesMergeDeeplyAndLeaveTheBoardsIdentity(t *testing.T) {
	r := newRig(t, "name: A, serial: S, "+rigPower)
	r.store.SetText(`
all: {power: {current_draw_mw: 1, enforced_limit_mw: 2}, name: B, architecture: blackwell, bar1_memory: {total_bytes: 1}}
devices: {"0": {power: {current_draw_mw: 0}, serial: null}, "01": {serial: never}}`)
	r.ok(0)(r.GetPowerUsage())
	r.ok(2)(r.GetEnforcedPowerLimit())
	r.ok(400)(r.GetPowerManagementDefaultLimit())
	r.unsupported(r.GetSerial())
	r.ok(1)(r.gpu(1).GetPowerUsage())
	r.ok("S")(r.gpu(1).GetSerial())
	r.ok("A")(r.GetName())
	r.unsupported(r.GetHostname_v1())
	r.ok(nvml.BAR1Memory{Bar1Total: 256 << 20, Bar1Free: 256 << 20})(r.GetBAR1MemoryInfo())
	r.store.SetText("")
	r.ok(70)(r.GetPowerUsage())
}

func TestSettersKeepTheDocumentsText(t *testing.T) {
	r := newRig(t, rigPower)
	for _, c := range [][2]string{
		{
			"\uFEFF# mine\r\ndevices:\r\n    '0':\r\n        power: {enforced_limit_mw: 300}  # capped\r\n",
			"\uFEFF# mine\r\ndevices:\r\n    '0':\r\n        power: {enforced_limit_mw: 200}  # capped\r\n",
		},
		{"devices:\n  0: {Power: {enforced_limit_mw: 300}}", "devices:\n  0: {power: {enforced_limit_mw: 200}}"},
		{"# empty\n", "# empty\nversion: 1\ndevices:\n  \"0\":\n    power:\n      enforced_limit_mw: 200\n"},
	} {
		r.store.SetText(c[0])
		r.ok()(r.SetPowerManagementLimit(200))
		r.equal(r.store.Text(), c[1])
		r.ok(200)(r.GetEnforcedPowerLimit())
	}
}

func TestASetterLeavesTheGPUsThatShareAnAnchorAlone(t *testing.T) {
	for _, overrides := range []string{
		"devices:\n  0: &capped\n    power: {enforced_limit_mw: 300}\n  1: *capped\n",
		"devices: {0: &capped {power: {enforced_limit_mw: 300}}, 1: {<<: *capped, name: B}}",
		"devices: {0: {power: {enforced_limit_mw: &cap 300}}, 1: {power: {enforced_limit_mw: *cap}}}",
	} {
		r := newRig(t, rigPower)
		r.store.SetText(overrides)
		r.ok()(r.SetPowerManagementLimit(200))
		r.ok(200)(r.GetEnforcedPowerLimit())
		r.ok(300)(r.gpu(1).GetEnforcedPowerLimit())
	}
}

func TestASetterKeepsTheRestOfAClearedBlockCleared(t *testing.T) {
	for _, overrides := range []string{
		"all: {ecc: {errors: null}}",
		"devices: {0: {ecc: {errors: null}}}",
		"all: {ecc: {errors: {aggregate: {double_bit: {total: 1}}}}}\ndevices: {0: {ecc: {errors: null}}}",
	} {
		r := newRig(t, rigECC)
		r.store.SetText(overrides)
		r.ok()(r.ClearEccErrorCounts(nvml.VOLATILE_ECC))
		r.ok(0)(r.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.AGGREGATE_ECC))
		r.ok(nvml.FEATURE_ENABLED)(r.GetDefaultEccMode())
	}

	r := newRig(t, `architecture: blackwell, accounting: {buffer_size: 7, misspelled: 1},
power: {current_draw_mw: 5, smoothing: {profiles: {"0": {percent_tmp_floor: 10}, "1": {percent_tmp_floor: 20}}}}`)
	r.store.SetText("all: {accounting: null, power: null}")
	r.ok()(r.SetAccountingMode(nvml.FEATURE_ENABLED))
	r.ok(nvml.FEATURE_ENABLED)(r.GetAccountingMode())
	r.ok(4000)(r.GetAccountingBufferSize())
	r.ok()(r.PowerSmoothingUpdatePresetProfileParam(&nvml.PowerSmoothingProfile{Value: 30}))
	r.ok(0)(r.GetPowerUsage())
	floor := []nvml.FieldValue{{FieldId: nvml.FI_PWR_SMOOTHING_PROFILE_PERCENT_TMP_FLOOR, ScopeId: 1}}
	r.ok()(r.GetFieldValues(floor))
	r.equal(floor[0].Value, [8]byte{})
}

func TestDamagedDocumentIsNeitherAppliedNorOverwritten(t *testing.T) {
	for _, damaged := range []string{"all: {power: [", "al: {}", "all: {}\nall: {}", "- 1", "\xff\xfe\x00", strings.Repeat("#", 1<<20+1)} {
		r := newRig(t, rigPower)
		r.ok()(r.SetPowerManagementLimit(200))
		r.store.SetText(damaged)
		r.ok(200)(r.GetEnforcedPowerLimit())
		r.store.SetText(damaged)
		if _, ok := errors.AsType[*engine.LoadError](r.node.OverridesFault()); !ok || len(r.faults) != 1 {
			t.Errorf("%.20q: the fault is %v, after %d reports", damaged, r.node.OverridesFault(), len(r.faults))
		}
		r.is(nvml.ERROR_UNKNOWN)(r.SetPowerManagementLimit(300))
		r.equal(r.store.Text() == damaged, true)
		r.store.SetText("")
		r.ok(350)(r.GetEnforcedPowerLimit())
		r.equal(r.node.OverridesFault(), nil)
	}
}

func TestABadKeyDropsOnlyThatGPUsOverrides(t *testing.T) {
	r := newRig(t, rigPower)
	r.store.SetText("all: {serial: S}\ndevices:\n  \"0\": {seriall: T}\n")
	r.unsupported(r.GetSerial())
	r.ok("S")(r.gpu(1).GetSerial())
	if err := r.node.OverridesFault(); err == nil || !strings.Contains(err.Error(), "overrides.yaml:3:9") {
		t.Errorf("the fault is %v", err)
	}
	r.is(nvml.ERROR_UNKNOWN)(r.SetPowerManagementLimit(200))
	r.ok()(r.gpu(1).SetPowerManagementLimit(200))
}

// muteStore announces no change, like a file that another process writes.
type muteStore struct {
	*engine.MemoryStore
	revision atomic.Uint64
	loads    atomic.Int64
	refusal  error
}

func (m *muteStore) Revision() *atomic.Uint64 { return &m.revision }

func (m *muteStore) Load() (profile.Source, error) {
	m.loads.Add(1)
	return m.MemoryStore.Load()
}

func (m *muteStore) Update(change func(profile.Source) ([]byte, error)) error {
	if m.refusal != nil {
		return m.refusal
	}
	return m.MemoryStore.Update(change)
}

func TestRecheck(t *testing.T) {
	open := func(recheck time.Duration) (*rig, *muteStore) {
		store := &muteStore{MemoryStore: engine.NewMemoryStore("o.yaml", "")}
		r := rigOf(t, rigText(rigPower), engine.Options{Store: store, Recheck: recheck})
		store.SetText("all: {serial: S}")
		return r, store
	}
	r, _ := open(engine.EveryCall)
	r.ok("S")(r.GetSerial())

	r, store := open(0)
	r.unsupported(r.GetSerial())
	r.ok()(r.SetPowerManagementLimit(200))
	r.ok("S")(r.GetSerial())
	store.refusal = fmt.Errorf("o.yaml: %w", fs.ErrPermission)
	r.is(nvml.ERROR_NO_PERMISSION)(r.SetPowerManagementLimit(300))
	r.ok(200)(r.GetEnforcedPowerLimit())

	synctest.Test(t, func(t *testing.T) {
		store := &muteStore{MemoryStore: engine.NewMemoryStore("o.yaml", "")}
		r := rigOf(t, rigText(""), engine.Options{Store: store, Recheck: time.Second})
		store.SetText("all: {serial: S}")
		r.unsupported(r.GetSerial())
		time.Sleep(1500 * time.Millisecond)
		r.ok("S")(r.GetSerial())
		r.node.Shutdown()
		loads := store.loads.Load()
		time.Sleep(time.Minute)
		r.equal(store.loads.Load(), loads)
	})
}

func TestConcurrentUseLosesNoUpdate(t *testing.T) {
	const fans = 12
	text, store := rigText(fmt.Sprintf("fan: {count: %d}, %s, failure: {mode: ecc_uncorrectable}", fans, rigDynamic)), engine.NewMemoryStore("o.yaml", "")
	options := engine.Options{Store: store, Recheck: time.Millisecond}
	rigs := []*rig{rigOf(t, text, options), rigOf(t, text, options)}
	var all sync.WaitGroup
	for fan := range fans {
		r := rigs[fan%2]
		all.Go(func() {
			r.node.Init()
			defer r.node.Shutdown()
			r.ok()(r.SetFanSpeed_v2(fan, 50+fan))
			r.ok(50 + fan)(rigs[1-fan%2].GetFanSpeed_v2(fan))
			dynamicReadings(r.gpu(1))
			r.node.Explain(engine.Reading{Call: "GetFanSpeed"})
		})
	}
	all.Wait()
	for fan := range fans {
		rigs[0].ok(50 + fan)(rigs[0].GetFanSpeed_v2(fan))
	}
}
