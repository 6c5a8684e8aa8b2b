package engine_test

import (
	"fmt"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func TestExplain(t *testing.T) {
	r := rigOf(t, `version: "1.0"
system:
  driver_version: "550.163.01"
device_defaults:
  memory: {total_bytes: 9, used_bytes: 1}
  power: {current_draw_mw: 1, enforced_limit_mw: 2}
  clocks: {sm_current: 3, locked_memory: {min_mhz: 1, max_mhz: 2}}
  ecc: {errors: {aggregate: {single_bit: {l2_cache: 4}}}}
  dynamic_metrics: {power: {base_mw: 5}}
  serial: "S"
devices:
  - index: 0
    power: {current_draw_mw: 6}
    compute_mode: prohibited
  - index: 1
    failure: {mode: lost}
    pci: {bus_id: "0000:3B:00.0"}
`, engine.Options{})
	r.store.SetText("all: {name: X, vbios_version: V}\ndevices: {\"0\": {serial: null, dynamic_metrics: null}}\n")
	r.lost(r.node.DeviceGetHandleByIndex(1))
	type reading = engine.Reading
	for asked, want := range map[reading]string{
		{GPU: -1, Call: "SystemGetDriverVersion"}:              "profile system.driver_version board.yaml:3",
		{Call: "GetMemoryInfo", Part: "Used"}:                  "profile memory.used_bytes board.yaml:5",
		{Call: "GetMemoryInfo", Part: "free"}:                  "key not set memory.free_bytes board.yaml:5",
		{Call: "GetClockInfo", Args: [3]int{1}}:                "profile clocks.sm_current board.yaml:7",
		{Call: "GetClock", Args: [3]int{2, 0}}:                 "profile clocks.locked_memory board.yaml:7",
		{Call: "GetMemoryErrorCounter", Args: [3]int{0, 1, 1}}: "profile ecc.errors.aggregate.single_bit.l2_cache board.yaml:8",
		{Call: "GetPowerUsage"}:                                "profile power.current_draw_mw board.yaml:13",
		{Call: "GetEnforcedPowerLimit"}:                        "key not set power.enforced_limit_mw board.yaml:13",
		{Call: "GetComputeMode"}:                               "key not set compute_mode board.yaml:14",
		{Call: "GetUUID"}:                                      "key not set uuid board.yaml:12",
		{Call: "GetName"}:                                      "key not set name board.yaml:4",
		{Call: "GetFanSpeed"}:                                  "key not set fan.count board.yaml:4",
		{Call: "GetVbiosVersion"}:                              "overrides vbios_version overrides.yaml:1",
		{Call: "GetSerial"}:                                    "overrides serial overrides.yaml:2",
		{Call: "GetPdi"}:                                       "driver too old system.driver_version board.yaml:3",
		{Call: "GetMarginTemperature"}:                         "not on this architecture architecture board.yaml:4",
		{GPU: 1, Call: "GetName"}:                              "GPU lost failure.mode board.yaml:16",
		{GPU: 1, Call: "GetBoardId"}:                           "profile pci.bus_id board.yaml:17",
		{GPU: 1, Call: "GetEnforcedPowerLimit"}:                "profile power.enforced_limit_mw board.yaml:6",
		{Call: "GetMaxClockInfo", Args: [3]int{9}}:             "no key",
		{Call: "GetIrqNum"}:                                    "no key",
		{GPU: 99, Call: "GetNothing"}:                          "no key",
	} {
		e := r.node.Explain(asked)
		got := string(e.Cause)
		if e.Site != nil {
			got = fmt.Sprintf("%s %s %s:%d", e.Cause, e.Key, e.Site.Mark().File, e.Site.Mark().Start.Line)
		}
		if got != want || e.Text == "" {
			t.Errorf("%+v: got %s (%s), want %s", asked, got, e.Text, want)
		}
	}
	r.equal(r.node.Explain(reading{Call: "GetEnforcedPowerLimit"}).Text,
		"power.enforced_limit_mw is not set, because devices[0].power replaces the whole default block.")
}

func TestExplainNamesWhatTakesAKeysPlace(t *testing.T) {
	r := newRig(t, `power: {current_draw_mw: 1}, dynamic_metrics: {power: {base_mw: 5}}, utilization: {gpu: 2},
clocks: {memory_current: 3, locked_memory: {min_mhz: 1, max_mhz: 2}}, remapped_rows: {correctable: 4}, failure: {mode: ecc_uncorrectable}`)
	r.ok(4, 1, false, true)(r.GetRemappedRows())
	for asked, want := range map[engine.Reading]string{
		{Call: "GetSamples", Args: [3]int{int(nvml.TOTAL_POWER_SAMPLES)}}:     "dynamic_metrics.power",
		{Call: "GetSamples", Args: [3]int{int(nvml.GPU_UTILIZATION_SAMPLES)}}: "utilization.gpu",
		{Call: "GetSamples", Args: [3]int{int(nvml.MEMORY_CLK_SAMPLES)}}:      "clocks.locked_memory",
		{Call: "GetRemappedRows", Part: "correctable"}:                        "remapped_rows.correctable",
		{Call: "GetRemappedRows", Part: "uncorrectable"}:                      "failure.mode",
		{Call: "GetUnrepairableMemoryFlag_v1"}:                                "failure.mode",
	} {
		r.equal(r.node.Explain(asked).Key, want)
	}
}
