package engine_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestIdentityAndMemory(t *testing.T) {
	r := newRig(t, `name: A, brand: tesla, serial: S, board_part_number: P, vbios_version: V, architecture: " Hopper",
compute_capability: {major: 9, minor: 1}, num_gpu_cores: 64, addressing_mode: ATS, pci: {device_id: 1, subsystem_id: 2},
memory: {total_bytes: 100, reserved_bytes: 10, used_bytes: 30, free_bytes: 50, memory_bus_width: 384},
bar1_memory: {total_bytes: 8, free_bytes: 5, used_bytes: 3},
platform: {chassis_serial_number: "0123456789abcdefg", slot_number: 1, tray_index: 2, host_id: 3, peer_type: switch, module_id: 4}`)
	r.ok("A")(r.GetName())
	r.ok(nvml.BRAND_TESLA)(r.GetBrand())
	r.ok("S")(r.GetSerial())
	r.ok("P")(r.GetBoardPartNumber())
	r.ok("V")(r.GetVbiosVersion())
	r.ok(nvml.DEVICE_ARCH_HOPPER)(r.GetArchitecture())
	r.ok(9, 1)(r.GetCudaComputeCapability())
	r.ok(64)(r.GetNumGpuCores())
	r.ok(nvml.DeviceAddressingMode{Value: 2})(r.GetAddressingMode())
	r.ok(nvml.Memory{Total: 100, Free: 50, Used: 40})(r.GetMemoryInfo())
	r.ok(nvml.Memory_v2{Total: 100, Reserved: 10, Free: 50, Used: 30})(r.GetMemoryInfo_v2())
	r.ok(384)(r.GetMemoryBusWidth())
	r.ok(nvml.BAR1Memory{Bar1Total: 8, Bar1Free: 5, Bar1Used: 3})(r.GetBAR1MemoryInfo())
	r.ok(nvml.Memory{})(r.GetConfComputeProtectedMemoryUsage())
	r.ok(nvml.ConfComputeMemSizeInfo{})(r.GetConfComputeMemSizeInfo())
	r.ok(nvml.DeviceCapabilities{})(r.GetCapabilities())
	r.ok(0)(r.GetMultiGpuBoard())
	r.ok(4)(r.GetModuleId())
	place := nvml.PlatformInfo{SlotNumber: 1, TrayIndex: 2, HostId: 3, PeerType: 1, ModuleId: 4}
	copy(place.ChassisSerialNumber[:], "0123456789abcde")
	r.ok(place)(r.GetPlatformInfo())
	pci, _ := r.GetPciInfo()
	r.equal([]uint32{pci.PciDeviceId, pci.PciSubSystemId}, []int{1, 2})
	first, _ := r.GetPdi()
	if second, _ := r.gpu(1).GetPdi(); first == second {
		t.Error("two GPUs share a PDI")
	}
}

func TestArchitectureGates(t *testing.T) {
	const thermal = ", thermal: {temperature_gpu_c: 40, slowdown_threshold_c: 90}"
	for _, older := range []string{"turing", "no such thing"} {
		r := newRig(t, "architecture: "+older+thermal)
		r.unsupported(r.GetClkMonStatus())
		r.unsupported(r.GetRepairStatus())
		r.unsupported(r.GetMarginTemperature())
	}
	r := newRig(t, "architecture: hopper"+thermal)
	r.ok(nvml.ClkMonStatus{})(r.GetClkMonStatus())
	r.unsupported(r.GetHostname_v1())
	r.unsupported(r.SetHostname_v1("a"))
	r.unsupported(r.GetDramEncryptionMode())
	r.unsupported(r.SetDramEncryptionMode(&nvml.DramEncryptionInfo{}))
}

func TestHostname(t *testing.T) {
	r := newRig(t, "architecture: blackwell")
	r.ok("")(r.GetHostname_v1())
	for _, name := range []string{strings.Repeat("a", 63), `"#:{x}`, "true"} {
		r.ok()(r.SetHostname_v1(name))
		r.ok(name)(r.GetHostname_v1())
	}
	for _, name := range []string{"", strings.Repeat("a", 64), "a b", "a\nall: {}", "é"} {
		r.invalid(r.SetHostname_v1(name))
	}
}

func TestPCIeLink(t *testing.T) {
	r := newRig(t, `pcie: {max_link_gen: 5, current_link_gen: 4, max_link_width: 16, current_link_width: 8,
replay_counter: 3, tx_throughput_kbps: 11, rx_throughput_kbps: 99999999999}`)
	r.ok(5)(r.GetMaxPcieLinkGeneration())
	r.ok(5)(r.GetGpuMaxPcieLinkGeneration())
	r.ok(5)(r.GetHostMaxPcieLinkGeneration())
	r.ok(4)(r.GetCurrPcieLinkGeneration())
	r.ok(16)(r.GetMaxPcieLinkWidth())
	r.ok(8)(r.GetCurrPcieLinkWidth())
	r.ok(16000)(r.GetPcieSpeed())
	r.ok(nvml.PCIE_LINK_MAX_SPEED_32000MBPS)(r.GetPcieLinkMaxSpeed())
	r.ok(3)(r.GetPcieReplayCounter())
	r.ok(11)(r.GetPcieThroughput(nvml.PCIE_UTIL_TX_BYTES))
	r.ok(uint32(math.MaxUint32))(r.GetPcieThroughput(nvml.PCIE_UTIL_RX_BYTES))
	r.invalid(r.GetPcieThroughput(nvml.PCIE_UTIL_COUNT))
	r.ok(nvml.BUS_TYPE_PCIE)(r.GetBusType())
	r.unsupported(r.GetIrqNum())
	r.unsupported(r.GetBridgeChipInfo())
	r.store.SetText("all: {pcie: {max_link_gen: 7, current_link_gen: -1}}")
	r.unsupported(r.GetPcieSpeed())
	r.unsupported(r.GetPcieLinkMaxSpeed())
}

func TestInfoROM(t *testing.T) {
	r := newRig(t, `inforom: {image_version: I, oem_object: O, ecc_object: E}`)
	r.ok("I")(r.GetInforomImageVersion())
	r.ok("O")(r.GetInforomVersion(nvml.INFOROM_OEM))
	r.ok("E")(r.GetInforomVersion(nvml.INFOROM_ECC))
	r.unsupported(r.GetInforomVersion(nvml.INFOROM_POWER))
	r.unsupported(r.GetInforomVersion(nvml.INFOROM_DEN))
	r.invalid(r.GetInforomVersion(nvml.INFOROM_COUNT))
	r.ok()(r.ValidateInforom())
	sum, _ := r.GetInforomConfigurationChecksum()
	r.ok(sum)(r.gpu(1).GetInforomConfigurationChecksum())
	r.store.SetText(`all: {inforom: {image_version: IO, oem_object: ""}}`)
	if other, _ := r.GetInforomConfigurationChecksum(); other == sum {
		t.Error("other versions have the same checksum")
	}
	r.is(nvml.ERROR_NOT_READY)(r.GetLastBBXFlushTime())
	r.now = rigStart.Add(90 * time.Second)
	r.ok(nvml.BBXTimeData_v1{TimeRun: 90})(r.GetBBXTimeData_v1())
	r.now = rigStart.Add(-time.Hour)
	r.ok(nvml.BBXTimeData_v1{})(r.GetBBXTimeData_v1())
}

func TestModes(t *testing.T) {
	r := newRig(t, `persistence_mode: enabled, compute_mode: prohibited, display: {mode: enabled}, gpu_operation_mode: {current: compute},
gsp_firmware: {mode: enabled, version: G}`)
	r.ok(nvml.FEATURE_ENABLED)(r.GetPersistenceMode())
	r.ok()(r.SetPersistenceMode(nvml.FEATURE_DISABLED))
	r.ok(nvml.FEATURE_DISABLED)(r.GetPersistenceMode())
	r.ok(nvml.FEATURE_ENABLED)(r.gpu(1).GetPersistenceMode())
	r.invalid(r.SetPersistenceMode(2))
	r.ok(nvml.COMPUTEMODE_PROHIBITED)(r.GetComputeMode())
	r.ok()(r.SetComputeMode(nvml.COMPUTEMODE_DEFAULT))
	r.ok(nvml.COMPUTEMODE_DEFAULT)(r.GetComputeMode())
	r.invalid(r.SetComputeMode(nvml.COMPUTEMODE_COUNT))
	r.ok(nvml.FEATURE_ENABLED)(r.GetDisplayMode())
	r.ok(nvml.FEATURE_DISABLED)(r.GetDisplayActive())
	r.ok()(r.SetGpuOperationMode(nvml.GOM_LOW_DP))
	r.ok(nvml.GOM_COMPUTE, nvml.GOM_LOW_DP)(r.GetGpuOperationMode())
	r.invalid(r.SetGpuOperationMode(3))
	r.ok(true, true)(r.GetGspFirmwareMode())
	r.ok("G")(r.GetGspFirmwareVersion())
	r.unsupported(r.GetDriverModel())
}

func TestTemperatures(t *testing.T) {
	r := newRig(t, `architecture: ada,
thermal: {temperature_gpu_c: 40, shutdown_threshold_c: 95, slowdown_threshold_c: 90, max_operating_c: 85, target_temperature_c: 80}`)
	r.ok(40)(r.GetTemperature(nvml.TEMPERATURE_GPU))
	r.invalid(r.GetTemperature(nvml.TEMPERATURE_COUNT))
	for threshold, want := range []int{95, 90, 85, 85, 80, 80, 80} {
		r.ok(want)(r.GetTemperatureThreshold(nvml.TemperatureThresholds(threshold)))
	}
	r.unsupported(r.GetTemperatureThreshold(nvml.TEMPERATURE_THRESHOLD_GPS_CURR))
	r.invalid(r.GetTemperatureThreshold(nvml.TEMPERATURE_THRESHOLD_COUNT))
	r.unsupported(r.SetTemperatureThreshold(nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_CURR, 70))
	settings, _ := r.GetThermalSettings(0)
	r.equal([]any{settings.Count, settings.Sensor[0].CurrentTemp, settings.Sensor[0].DefaultMaxTemp}, []int{1, 40, 85})
	r.invalid(r.GetThermalSettings(1))
	r.store.SetText("all: {thermal: {target_temperature_c: null}}")
	r.ok(85)(r.GetTemperatureThreshold(nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_CURR))

	for patch, want := range map[string]int32{
		"": 50, "temperature_gpu_c: 93": -3, "slowdown_threshold_c: 0": 55, "slowdown_threshold_c: 0, shutdown_threshold_c: 0": 45,
	} {
		r.store.SetText("all: {thermal: {" + patch + "}}")
		r.ok(nvml.MarginTemperature{MarginTemperature: want})(r.GetMarginTemperature())
	}
	r.store.SetText("all: {thermal: {temperature_gpu_c: -5}}")
	r.ok(0)(r.GetTemperature(nvml.TEMPERATURE_GPU))
	r.ok(nvml.Temperature{Temperature: -5})(r.GetTemperatureV(nvml.TEMPERATURE_GPU))
	r.store.SetText("all: {thermal: null}")
	r.unsupported(r.GetMarginTemperature())
	r.unsupported(r.GetThermalSettings(0))
}

func TestFans(t *testing.T) {
	r := newRig(t, `fan: {count: 2, speed_percent: "30 %", target_speed_percent: "35", max_speed_rpm: 3000, max_speed_percent: 90,
controls: [{fan: 1, policy: manual, speed_percent: 0}, {fan: 7, policy: manual, speed_percent: 99}]}`)
	r.ok(2)(r.GetNumFans())
	r.ok(30)(r.GetFanSpeed())
	r.ok(35)(r.GetTargetFanSpeed(0))
	r.ok(0)(r.GetFanSpeed_v2(1))
	r.ok(nvml.FanSpeedInfo{Speed: 900})(r.GetFanSpeedRPM(0))
	r.ok(0, 90)(r.GetMinMaxFanSpeed())
	r.ok(nvml.CoolerInfo{Index: 1, SignalType: 2, Target: 2})(r.GetCoolerInfo(1))
	r.invalid(r.GetFanSpeed_v2(2))
	r.invalid(r.GetCoolerInfo(-1))
	r.invalid(r.SetFanSpeed_v2(7, 50))
	r.invalid(r.SetFanSpeed_v2(0, 91))
	r.invalid(r.SetFanControlPolicy(0, 9))

	r.ok()(r.SetFanControlPolicy(0, nvml.FAN_POLICY_MANUAL))
	r.ok(30)(r.GetFanSpeed())
	r.ok()(r.SetFanSpeed_v2(0, 80))
	r.ok(80)(r.GetFanSpeed())
	r.ok(80)(r.GetTargetFanSpeed(0))
	r.ok(nvml.FAN_POLICY_MANUAL)(r.GetFanControlPolicy_v2(1))
	r.ok()(r.SetDefaultFanSpeed_v2(0))
	r.ok(nvml.FAN_POLICY_TEMPERATURE_CONTINOUS_SW)(r.GetFanControlPolicy_v2(0))
	r.ok()(r.SetFanControlPolicy(0, nvml.FAN_POLICY_MANUAL))
	r.ok(30)(r.GetFanSpeed())

	r.store.SetText(`all: {failure: {mode: lost}}`)
	r.lost(r.GetFanSpeed())
	r.store.SetText(`all: {fan: {speed_percent: "N/A", max_speed_rpm: 0}}`)
	r.unsupported(r.GetFanSpeed())
	r.unsupported(r.GetFanSpeed_v2(0))
	r.unsupported(r.GetFanSpeedRPM(1))
	r.store.SetText(`all: {fan: {count: 0}}`)
	r.unsupported(r.GetNumFans())
	r.unsupported(r.GetFanSpeed())
	r.unsupported(r.GetMinMaxFanSpeed())
	r.unsupported(r.GetCoolerInfo(0))
	r.unsupported(r.SetFanSpeed_v2(0, 50))
}

func TestUtilizationAndSessions(t *testing.T) {
	r := newRig(t, `utilization: {gpu: 1, memory: 2, encoder: 3, decoder: 4, jpeg: 5, ofa: 6},
encoder_stats: {session_count: 1, average_fps: 2, average_latency_us: 3}, fbc_stats: {session_count: 4, average_fps: 5, average_latency_us: 6}`)
	r.ok(nvml.Utilization{Gpu: 1, Memory: 2})(r.GetUtilizationRates())
	r.ok(3, 0)(r.GetEncoderUtilization())
	r.ok(4, 0)(r.GetDecoderUtilization())
	r.ok(5, 0)(r.GetJpgUtilization())
	r.ok(6, 0)(r.GetOfaUtilization())
	r.ok(97)(r.GetEncoderCapacity(nvml.ENCODER_QUERY_AV1))
	r.invalid(r.GetEncoderCapacity(nvml.ENCODER_QUERY_UNKNOWN))
	r.ok(1, 2, 3)(r.GetEncoderStats())
	r.ok(nvml.FBCStats{SessionsCount: 4, AverageFPS: 5, AverageLatency: 6})(r.GetFBCStats())
	var domains nvml.GpuDynamicPstatesInfo
	domains.Utilization[0] = nvml.GpuDynamicPstatesInfoUtilization{BIsPresent: 1, Percentage: 1}
	domains.Utilization[1] = nvml.GpuDynamicPstatesInfoUtilization{BIsPresent: 1, Percentage: 2}
	r.ok(domains)(r.GetDynamicPstatesInfo())
}

func TestSamplesComeAfterTheLastSeen(t *testing.T) {
	r := newRig(t, `utilization: {decoder: 4}`)
	kind, all, _ := r.GetSamples(nvml.DEC_UTILIZATION_SAMPLES, 0)
	newest := all[len(all)-1]
	r.equal([]any{kind, len(all), newest.TimeStamp, binary.NativeEndian.Uint32(newest.SampleValue[:])},
		[]any{nvml.VALUE_TYPE_UNSIGNED_INT, 100, rigStart.UnixMicro(), 4})
	r.ok(kind, all[98:])(r.GetSamples(nvml.DEC_UTILIZATION_SAMPLES, all[97].TimeStamp))
	r.notFound(r.GetSamples(nvml.DEC_UTILIZATION_SAMPLES, newest.TimeStamp))
	r.notFound(r.GetSamples(nvml.DEC_UTILIZATION_SAMPLES, math.MaxUint64))
	r.unsupported(r.GetSamples(nvml.TOTAL_POWER_SAMPLES, 0))
	r.unsupported(r.GetSamples(nvml.MODULE_POWER_SAMPLES, 0))
	r.invalid(r.GetSamples(nvml.SAMPLINGTYPE_COUNT, 0))
}

func TestProcessesAreListedByType(t *testing.T) {
	r := newRig(t, `processes: [{pid: 1, name: c, used_memory_mib: 2, sm_util: 5, mem_util: 6, enc_util: 7, dec_util: 8},
{pid: 2, type: G}, {pid: 3, type: M}, {pid: 4, type: c}]`)
	one := func(pid uint32, bytes uint64) []nvml.ProcessInfo {
		return []nvml.ProcessInfo{{Pid: pid, UsedGpuMemory: bytes, GpuInstanceId: math.MaxUint32, ComputeInstanceId: math.MaxUint32}}
	}
	r.ok(one(1, 2<<20))(r.GetComputeRunningProcesses())
	r.ok(one(2, 0))(r.GetGraphicsRunningProcesses())
	r.ok(one(3, 0))(r.GetMPSComputeRunningProcesses())
	all, _ := r.GetRunningProcessDetailList(nvml.PROCESS_MODE_ALL)
	r.equal(len(all), 3)
	r.ok(all[1:2])(r.GetRunningProcessDetailList(nvml.PROCESS_MODE_GRAPHICS))
	r.invalid(r.GetRunningProcessDetailList(nvml.PROCESS_MODE_MAX))
	loads, _ := r.GetProcessUtilization(math.MaxUint64)
	r.equal(len(loads), 4)
	r.equal(loads[0], nvml.ProcessUtilizationSample{Pid: 1, TimeStamp: uint64(rigStart.UnixMicro()), SmUtil: 5, MemUtil: 6, EncUtil: 7, DecUtil: 8})
	infos, _ := r.GetProcessesUtilizationInfo(0)
	r.equal(infos[0].DecUtil, 8)

	r.store.SetText(`devices: {"1": {processes: [{pid: 1, name: other}]}}`)
	r.ok("c")(r.node.SystemGetProcessName(1))
	r.ok("other")(r.gpu(1).GetProcessName(1))
	r.notFound(r.node.SystemGetProcessName(5))
}

func TestAccounting(t *testing.T) {
	r := newRig(t, `processes: [{pid: 9, used_memory_mib: 1, sm_util: 2, mem_util: 3}],
accounting: {mode: enabled, buffer_size: 4, terminated: [{pid: 1}, {pid: 9}, {pid: 2, gpu_util: 4, mem_util: 5, max_memory_mib: 6, time_ms: 7}, {pid: 3}]}`)
	start := uint64(rigStart.UnixMicro())
	r.ok(4)(r.GetAccountingBufferSize())
	r.ok([]int{2, 3, 9})(r.GetAccountingPids())
	r.notFound(r.GetAccountingStats(1))
	r.ok(nvml.AccountingStats{GpuUtilization: 4, MemoryUtilization: 5, MaxMemoryUsage: 6 << 20, Time: 7, StartTime: start})(r.GetAccountingStats(2))
	r.ok(nvml.AccountingStats_v2{
		Pid: 9, IsRunning: 1, GpuUtilization: 2, MemoryUtilization: 3, MaxMemoryUsage: 1 << 20, SampleCount: 1, SumGpuUtil: 2, SumFbUtil: 3, StartTime: start,
	})(r.GetAccountingStats_v2(9))
	r.ok()(r.ClearAccountingPids())
	r.ok([]int{9})(r.GetAccountingPids())

	d := r.gpu(1)
	r.invalid(d.SetAccountingMode(2))
	r.ok()(d.SetAccountingMode(nvml.FEATURE_DISABLED))
	r.ok(nvml.FEATURE_DISABLED)(d.GetAccountingMode())
	r.unsupported(d.GetAccountingPids())
	r.unsupported(d.GetAccountingStats(9))
	r.ok()(d.SetAccountingMode(nvml.FEATURE_ENABLED))
	r.ok([]int{9})(d.GetAccountingPids())
}

func TestAMIGDeviceHasItsOwnIdentityAndSharesTheRest(t *testing.T) {
	r := rigOf(t, string(testenv.Read(t, "testdata/keys/3-mig.yaml")), engine.Options{})
	r.store.SetText("all: {serial: S, thermal: {temperature_gpu_c: 40}}")
	d, _ := r.GetMigDeviceHandleByIndex(1)
	r.ok(1)(d.GetIndex())
	r.ok(nvml.Memory{Total: 100 << 20, Free: 100 << 20})(d.GetMemoryInfo())
	r.ok(40)(d.GetTemperature(nvml.TEMPERATURE_GPU))
	r.ok(1)(d.OnSameBoard(r.Device))
	pdi, _ := r.GetPdi()
	r.ok(pdi)(d.GetPdi())
	uuid, _ := d.GetUUID()
	r.finds(d)(r.node.DeviceGetHandleByUUID(uuid))
	r.finds(r.Device)(r.node.DeviceGetHandleBySerial("S"))
}

func TestBinaryUUIDOfBothAGPUAndItsFirstMIGDeviceIsRefused(t *testing.T) {
	text := strings.Replace(string(testenv.Read(t, "testdata/keys/3-mig.yaml")), "{index: 0}", "{index: 0, uuid: GPU-00000000-0000-0000-0000-000000000000}", 1)
	r := rigOf(t, text, engine.Options{})
	id := nvml.UUID{Type: uint32(nvml.UUID_TYPE_BINARY)}
	r.invalid(r.node.DeviceGetHandleByUUIDV(&id))
	id.Value[8] = 1
	second, _ := r.GetMigDeviceHandleByIndex(1)
	r.finds(second)(r.node.DeviceGetHandleByUUIDV(&id))
}

func TestMIGTurnsOffAccountingAndTheCoreCount(t *testing.T) {
	r := newRig(t, `num_gpu_cores: 64, accounting: {mode: enabled}, mig: {mode_current: enabled, max_gpu_instances: 1, supported_profiles: [
{name: whole, nvml_profile: 1_SLICE, instances: 1, memory_mb: 1, placements: [{start: 0, size: 1}], compute_instances: [{nvml_profile: 1_SLICE, instances: 1}]}]}`)
	r.ok(nvml.FEATURE_DISABLED)(r.GetAccountingMode())
	r.unsupported(r.SetAccountingMode(nvml.FEATURE_ENABLED))
	r.unsupported(r.GetNumGpuCores())
}
