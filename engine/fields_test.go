package engine

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

func fieldOf(d *Device, id, scope uint32) outcome[uint64] {
	values := []nvml.FieldValue{{FieldId: id, ScopeId: scope}}
	if ret := d.GetFieldValues(values); ret != nvml.SUCCESS {
		return outcome[uint64]{ret: ret}
	}
	return result(binary.LittleEndian.Uint64(values[0].Value[:]), nvml.Return(values[0].NvmlReturn))
}

const fieldedRig = switchedRig + `
device_defaults:
  architecture: blackwell
  pcie: {replay_counter: 3, rx_throughput_kbps: 2}
  power:
    current_draw_mw: 145000
    min_limit_mw: 400000
    max_limit_mw: 1200000
    default_limit_mw: 1000000
    enforced_limit_mw: 900000
    smoothing: {state: enabled, active_profile: 2, profiles: {2: {percent_tmp_floor: 40.5, ramp_down_hysteresis_ms: 8}}}
  thermal: {temperature_memory_c: 34, shutdown_threshold_c: 95, slowdown_threshold_c: 90, max_operating_c: 85}
  clocks_throttle_reasons: {counters: {sw_power_cap_us: 1, sync_boost_us: 2, sw_thermal_slowdown_us: 3, hw_thermal_slowdown_us: 4, hw_power_brake_slowdown_us: 5}}
  ecc:
    mode_current: enabled
    mode_pending: disabled
    errors:
      volatile: {single_bit: {l1_cache: 11, total: 12}, double_bit: {device_memory: 13, total: 14}}
      aggregate: {single_bit: {register_file: 15, total: 16}, double_bit: {texture_memory: 17, total: 18}}
  retired_pages: {double_bit_retirement: {count: 2, addresses: ["0x1", "0x2"]}, pending_retirement: true}
  remapped_rows: {correctable: 5, uncorrectable: 6, failure_occurred: true}
`

func TestFieldValues(t *testing.T) {
	r := newRig(t, fieldedRig)
	for _, test := range []struct {
		id, scope uint32
		kind      nvml.ValueType
		want      uint64
		// key ends the key that explains the field.
		key string
	}{
		{nvml.FI_DEV_ECC_CURRENT, 0, asUint32, 1, "mode_current"},
		{nvml.FI_DEV_ECC_PENDING, 0, asUint32, 0, "mode_pending"},
		{nvml.FI_DEV_ECC_SBE_VOL_L1, 0, asUint64, 11, "volatile.single_bit.l1_cache"},
		{nvml.FI_DEV_ECC_SBE_VOL_TOTAL, 0, asUint64, 12, "volatile.single_bit.total"},
		{nvml.FI_DEV_ECC_DBE_VOL_DEV, 0, asUint64, 13, "device_memory"},
		{nvml.FI_DEV_ECC_SBE_AGG_REG, 0, asUint64, 15, "register_file"},
		{nvml.FI_DEV_ECC_DBE_AGG_TEX, 0, asUint64, 17, "texture_memory"},
		{nvml.FI_DEV_ECC_DBE_AGG_TOTAL, 0, asUint64, 18, "aggregate.double_bit.total"},
		{nvml.FI_DEV_RETIRED_DBE, 0, asUint32, 2, ""},
		{nvml.FI_DEV_RETIRED_PENDING, 0, asUint32, 1, "pending_retirement"},
		{nvml.FI_DEV_RETIRED_PENDING_SBE, 0, asUint32, 0, "pending_retirement"},
		{nvml.FI_DEV_RETIRED_PENDING_DBE, 0, asUint32, 1, "pending_retirement"},
		{nvml.FI_DEV_ECC_DBE_VOL_CBU, 0, asUint64, 0, ""},
		{nvml.FI_DEV_ECC_DBE_AGG_CBU, 0, asUint64, 0, ""},
		{nvml.FI_DEV_NVLINK_COUNT_EFFECTIVE_BER, 0, asUint64, 0, ""},
		{nvml.FI_DEV_NVLINK_COUNT_SYMBOL_BER, 0, asUint64, 0, ""},
		{nvml.FI_DEV_NVLINK_COUNT_FEC_HISTORY_0, 1, asUint64, 0, ""},
		{nvml.FI_DEV_NVLINK_COUNT_FEC_HISTORY_15, 1, asUint64, 0, ""},
		{nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD, 0, asUint32, 1000, "nvlink_low_power_threshold"},
		{nvml.FI_DEV_REMAPPED_UNC, 0, asUint32, 6, "uncorrectable"},
		{nvml.FI_DEV_REMAPPED_PENDING, 0, asUint32, 0, "pending"},
		{nvml.FI_DEV_REMAPPED_FAILURE, 0, asUint32, 1, "failure_occurred"},
		{nvml.FI_DEV_PCIE_REPLAY_COUNTER, 0, asUint32, 3, "replay_counter"},
		{nvml.FI_DEV_PCIE_COUNT_RX_BYTES, 0, asUint64, 20480, "rx_throughput_kbps"},
		{nvml.FI_DEV_POWER_INSTANT, 0, asUint32, 145000, "current_draw_mw"},
		{nvml.FI_DEV_POWER_MIN_LIMIT, 0, asUint32, 400000, "min_limit_mw"},
		{nvml.FI_DEV_POWER_MAX_LIMIT, 0, asUint32, 1200000, "max_limit_mw"},
		{nvml.FI_DEV_POWER_DEFAULT_LIMIT, 0, asUint32, 1000000, "default_limit_mw"},
		{nvml.FI_DEV_POWER_REQUESTED_LIMIT, 0, asUint32, 900000, "enforced_limit_mw"},
		{nvml.FI_DEV_MEMORY_TEMP, 0, asUint32, 34, "temperature_memory_c"},
		{nvml.FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT, 0, asInt32, 1<<32 - 5, "shutdown_threshold_c"},
		{nvml.FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT, 0, asInt32, 0, "slowdown_threshold_c"},
		{nvml.FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT, 0, asInt32, 5, "max_operating_c"},
		{nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP, 0, asUint64, 1000, "sw_power_cap_us"},
		{nvml.FI_DEV_CLOCKS_EVENT_REASON_SYNC_BOOST, 0, asUint64, 2000, "sync_boost_us"},
		{nvml.FI_DEV_PERF_POLICY_THERMAL, 0, asUint64, 3000, "sw_thermal_slowdown_us"},
		{nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN, 0, asUint64, 4000, "hw_thermal_slowdown_us"},
		{nvml.FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN, 0, asUint64, 5000, "brake_slowdown_us"},
		{nvml.FI_PWR_SMOOTHING_ENABLED, 0, asUint32, 1, "smoothing.state"},
		{nvml.FI_PWR_SMOOTHING_APPLIED_TMP_CEIL, 0, asUint32, 900, "enforced_limit_mw"},
		{nvml.FI_PWR_SMOOTHING_APPLIED_TMP_FLOOR, 0, asUint32, 364, "profiles"},
		{nvml.FI_PWR_SMOOTHING_PROFILE_PERCENT_TMP_FLOOR, 2, asDouble, math.Float64bits(40.5), "profiles.2.percent_tmp_floor"},
		{nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_DOWN_HYST_VAL, 2, asUint32, 8, "hysteresis_ms"},
		{nvml.FI_DEV_NVLINK_LINK_COUNT, 0, asUint32, 6, "nvlink.switches"},
		{nvml.FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT, 0, asUint32, 6, "nvlink.switches"},
		{nvml.FI_DEV_NVLINK_GET_STATE, 5, asUint32, 1, "nvlink.switches[1]"},
		{nvml.FI_DEV_NVLINK_GET_VERSION, 5, asUint32, 4, "nvlink.version"},
		{nvml.FI_DEV_NVLINK_REMOTE_NVLINK_ID, 5, asUint32, 2, "nvlink.switches[1]"},
		{nvml.FI_DEV_NVLINK_GET_SPEED, 5, asUint32, 26562, "link_mbps"},
		{nvml.FI_DEV_NVLINK_SPEED_MBPS_L5, 0, asUint32, 26562, "link_mbps"},
		{nvml.FI_DEV_NVLINK_SPEED_MBPS_COMMON, 0, asUint32, 26562, "link_mbps"},
		{nvml.FI_DEV_NVLINK_ERROR_DL_CRC, 1, asUint64, 10, "error_rate"},
		{nvml.FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL, 0, asUint64, 60, "error_rate"},
		{nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_TX, 0, asUint64, 129_697_265, "duty_cycle"},
		{nvml.FI_DEV_NVLINK_COUNT_RCV_BYTES, allLinks, asUint64, 6 * 132_810_000_007, "duty_cycle"},
	} {
		test.id = drivers.FieldID(r.driver, test.id)
		values := []nvml.FieldValue{{FieldId: test.id, ScopeId: test.scope}}
		returns(t, r.gpu[0].GetFieldValues(values), nvml.SUCCESS)
		want := nvml.FieldValue{FieldId: test.id, ScopeId: test.scope, Timestamp: 1010_000_000, ValueType: uint32(test.kind)}
		if binary.LittleEndian.PutUint64(want.Value[:], test.want); values[0] != want {
			t.Errorf("got %+v, want %+v", values[0], want)
		}
		if e := r.Explain(Reading{Call: "GetFieldValues", Args: [3]int{int(test.id), int(test.scope)}}); !strings.HasSuffix(e.Key, test.key) {
			t.Errorf("field %d is explained by %q, want %q", test.id, e.Key, test.key)
		}
	}
}

func TestFieldsFailOneByOne(t *testing.T) {
	r := newRig(t, fieldedRig)
	d := r.gpu[0]
	for _, id := range []uint32{0, nvml.FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT, nvml.FI_DEV_NVLINK_SPEED_MBPS_L6, nvml.FI_DEV_PERF_POLICY_TOTAL_APP_CLOCKS, math.MaxUint32} {
		fieldOf(d, id, 0).fails(t, nvml.ERROR_NOT_SUPPORTED)
	}
	fieldOf(d, nvml.FI_DEV_POWER_INSTANT, nvml.POWER_SCOPE_MODULE).fails(t, nvml.ERROR_NOT_SUPPORTED)
	fieldOf(d, nvml.FI_DEV_NVLINK_GET_SPEED, 18).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	fieldOf(d, drivers.FieldID(r.driver, nvml.FI_PWR_SMOOTHING_PROFILE_RAMP_UP_RATE), 5).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	returns(t, d.GetFieldValues(nil), nvml.ERROR_INVALID_ARGUMENT)

	values := []nvml.FieldValue{{FieldId: nvml.FI_DEV_NVLINK_ERROR_DL_CRC}}
	returns(t, d.ClearFieldValues(values), nvml.SUCCESS)
	returns(t, nvml.Return(values[0].NvmlReturn), nvml.ERROR_NOT_SUPPORTED)

	r.lose("0")
	fieldOf(d, nvml.FI_DEV_POWER_INSTANT, 0).fails(t, nvml.ERROR_GPU_IS_LOST)
	fieldOf(d, nvml.FI_DEV_POWER_CURRENT_LIMIT, 0).is(t, 900000)
}

func TestFieldIDsFollowTheDriver(t *testing.T) {
	r := newRig(t, fieldedRig)
	r.text = strings.Replace(r.text, "580.65.06", "610.10", 1)
	on580, on610 := r.gpu[0], r.process().gpus[0].handle
	const thermalNanos, smoothingOn, ceilingWatts = 3000, 1, 900
	fieldOf(on580, 251, 0).is(t, thermalNanos)
	fieldOf(on580, 254, 0).fails(t, nvml.ERROR_NOT_SUPPORTED)
	fieldOf(on580, 256, 0).is(t, smoothingOn)
	fieldOf(on610, 251, 0).is(t, smoothingOn)
	fieldOf(on610, 254, 0).is(t, ceilingWatts)
	fieldOf(on610, 269, 0).is(t, thermalNanos)
}

func TestFieldsHaveGates(t *testing.T) {
	const smoothingEnabled = 256 // as drivers up to 580 number it
	r := newRig(t, strings.Replace(fieldedRig, "blackwell", "ampere", 1))
	for _, id := range []uint32{nvml.FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT, nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD, nvml.FI_DEV_NVLINK_COUNT_RCV_BYTES, smoothingEnabled} {
		fieldOf(r.gpu[0], id, 0).fails(t, nvml.ERROR_NOT_SUPPORTED)
	}
	r = newRig(t, fieldedRig)
	r.text = strings.Replace(r.text, "580.65.06", "565.57.01", 1)
	old := r.process()
	fieldOf(old.gpus[0].handle, smoothingEnabled, 0).fails(t, nvml.ERROR_NOT_SUPPORTED)
	if e := old.Explain(Reading{Call: "GetFieldValues", Args: [3]int{smoothingEnabled}}); e.Cause != DriverTooOld {
		t.Errorf("explained as %+v", e)
	}
}

func TestEveryFieldIsExplainedAndAllocatesNothing(t *testing.T) {
	r := newRig(t, fieldedRig)
	for id := range fields() {
		id = drivers.FieldID(r.driver, id)
		if c, _ := r.decidingCall(Reading{Call: "GetFieldValues", Args: [3]int{int(id)}}); c == nil {
			t.Errorf("field %d mirrors no call", id)
		}
		values := []nvml.FieldValue{{FieldId: id}}
		if allocations := testing.AllocsPerRun(2, func() { r.gpu[0].GetFieldValues(values) }); allocations > 0 {
			t.Errorf("field %d makes %v allocations", id, allocations)
		}
	}
}
