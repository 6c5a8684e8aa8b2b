package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestRefusedBoardIsAnErrorWithItsFindings(t *testing.T) {
	board := profile.Load(profile.Source{Name: "a.yaml", Data: []byte("version: \"1.0\"\n")}, profile.Source{})
	_, err := engine.New(board, engine.Options{})
	refusal, ok := errors.AsType[*engine.LoadError](err)
	if !ok || len(refusal.Findings) == 0 || !strings.Contains(err.Error(), "a.yaml:1:1: error: the profile needs system.driver_version") {
		t.Fatalf("got %v", err)
	}
}

func TestNoProfileGivesEightA100s(t *testing.T) {
	r := &rig{t: t}
	r.node, _ = engine.New(nil, engine.Options{})
	r.ok("12.550.163.01")(r.node.SystemGetNVMLVersion())
	r.ok("550.163.01")(r.node.SystemGetDriverVersion())
	r.ok(12040)(r.node.SystemGetCudaDriverVersion())
	r.node.Init()
	r.ok("12.550.54.15")(r.node.SystemGetNVMLVersion())
	r.ok(8)(r.node.DeviceGetCount())
	d := r.gpu(7)
	r.ok("Mock NVIDIA A100-SXM4-40GB")(d.GetName())
	r.ok("GPU-4d4f434b-0000-0000-0000-000000000007")(d.GetUUID())
	r.ok(nvml.DEVICE_ARCH_AMPERE)(d.GetArchitecture())
	r.ok(nvml.BRAND_NVIDIA)(d.GetBrand())
	r.ok(8, 0)(d.GetCudaComputeCapability())
	r.ok(nvml.Memory{Total: 40 << 30})(d.GetMemoryInfo())
	r.ok(nvml.BAR1Memory{Bar1Total: 256 << 20, Bar1Free: 256 << 20})(d.GetBAR1MemoryInfo())
	pci, _ := d.GetPciInfo()
	r.equal([]any{nvml.Text(pci.BusId[:]), pci.PciDeviceId}, []any{"00000000:08:00.0", 0x20B010DE})

	r.unsupported(d.GetSerial())
	r.unsupported(d.GetVbiosVersion())
	r.unsupported(d.GetBoardPartNumber())
	r.unsupported(d.GetInforomImageVersion())
	r.unsupported(d.GetInforomConfigurationChecksum())
	r.unsupported(d.ValidateInforom())
	r.unsupported(d.GetCurrPcieLinkGeneration())
	r.unsupported(d.GetPcieReplayCounter())
	r.unsupported(d.GetPowerUsage())
	r.unsupported(d.GetEnforcedPowerLimit())
	r.unsupported(d.GetTemperature(nvml.TEMPERATURE_GPU))
	r.unsupported(d.GetClockInfo(nvml.CLOCK_SM))
	r.unsupported(d.GetFanSpeed())
	r.unsupported(newRig(t, "").GetPlatformInfo())
	r.unsupported(d.GetModuleId())
	r.unsupported(newRig(t, "").GetAddressingMode())
	r.unsupported(d.GetNumGpuCores())
	r.unsupported(d.GetMemoryBusWidth())
	r.unsupported(d.GetGspFirmwareVersion())
}

func TestEachInitNeedsAShutdown(t *testing.T) {
	r := newRig(t, "")
	r.ok()(r.node.InitWithFlags(nvml.INIT_FLAG_NO_ATTACH))
	r.ok()(r.node.Shutdown())
	r.ok(0)(r.GetIndex())
	r.ok()(r.node.Shutdown())
	r.is(nvml.ERROR_UNINITIALIZED)(r.GetIndex())
	r.is(nvml.ERROR_UNINITIALIZED)(r.node.DeviceGetCount())
	r.is(nvml.ERROR_UNINITIALIZED)(r.node.Shutdown())
	r.ok()(r.node.Init())
	r.finds(r.Device)(r.node.DeviceGetHandleByIndex(0))
}

func TestSystemVersions(t *testing.T) {
	r := rigOf(t, `{version: "1", system: {driver_version: "580.65.06", nvml_version: "13.580", cuda_version_major: 13, cuda_version_minor: 1,
hic: [{id: 7, firmware_version: "0123456789012345678901234567890123"}]}}`, engine.Options{})
	r.ok("13.580")(r.node.SystemGetNVMLVersion())
	r.ok(13010)(r.node.SystemGetCudaDriverVersion_v2())
	branch, _ := r.node.SystemGetDriverBranch()
	r.equal(nvml.Text(branch.Branch[:]), "r580_00")
	cards, _ := r.node.SystemGetHicVersion()
	r.equal([]any{cards[0].HwbcId, len(nvml.Text(cards[0].FirmwareVersion[:]))}, []any{7, 31})
	r.ok([]nvml.HwbcEntry{})(newRig(t, "").node.SystemGetHicVersion())
	r.equal(r.node.ErrorString(nvml.ERROR_GPU_IS_LOST), "GPU is lost")
	r.equal(r.node.ErrorString(-5), "Unknown Error")
}

func TestDriverGates(t *testing.T) {
	for version, has := range map[string]bool{"509.99.99": false, "510": true, "510.0.1": true, "1000.1": true, "r580": false} {
		r := rigOf(t, `{version: "1", system: {driver_version: "`+version+`"}}`, engine.Options{})
		_, ret := r.GetMemoryInfo_v2()
		if got := r.node.HasFunction("nvmlDeviceGetMemoryInfo_v2"); got != has || (ret == nvml.ERROR_FUNCTION_NOT_FOUND) == has {
			t.Errorf("driver %s: HasFunction is %v and the call gives %v", version, got, ret)
		}
		r.equal(r.node.HasFunction("nvmlDeviceGetName"), true)
	}
	r := rigOf(t, `{version: "1", system: {driver_version: "550.163.01"}}`, engine.Options{})
	r.equal([]bool{r.node.HasFunction("nvmlGpmSampleAlloc"), r.node.HasFunction("nvmlGpmSetStreamingEnabled")}, []bool{true, false})
	r.is(nvml.ERROR_FUNCTION_NOT_FOUND)(r.node.DeviceGetHandleByUUIDV(&nvml.UUID{}))
}

const threeGPUs = `version: "1.0"
system: {driver_version: "610.1"}
devices:
  - {index: 0, uuid: GPU-00112233-4455-6677-8899-aabbccddeeff, serial: "twin", pci: {bus_id: "0000:3b:00.0"}, minor_number: 5}
  - {index: 1, uuid: GPU-1, serial: "twin", pci: {bus_id: "0009:0A:1F.0"}}
  - {index: 2, uuid: GPU-2, serial: "own", pci: {bus_id: "slot two"}, processes: [{pid: 9, name: hidden}]}
`

func TestLookups(t *testing.T) {
	r := rigOf(t, threeGPUs, engine.Options{})
	r.invalid(r.node.DeviceGetHandleByIndex(-1))
	r.invalid(r.node.DeviceGetHandleByIndex(3))
	r.finds(r.gpu(1))(r.node.DeviceGetHandleByUUID("GPU-1"))
	r.notFound(r.node.DeviceGetHandleByUUID("GPU-9"))
	r.finds(r.gpu(2))(r.node.DeviceGetHandleBySerial("own"))
	r.invalid(r.node.DeviceGetHandleBySerial("twin"))
	r.invalid(r.node.DeviceGetHandleBySerial(""))
	r.notFound(r.node.DeviceGetHandleBySerial("other"))

	for _, spelling := range []string{"0000:3B:00.0", "00000000:3b:00.0", "3b:00.0", "0:3b:0", "0:3B:0.0"} {
		r.finds(r.Device)(r.node.DeviceGetHandleByPciBusId(spelling))
	}
	r.finds(r.gpu(2))(r.node.DeviceGetHandleByPciBusId("slot two"))
	r.notFound(r.node.DeviceGetHandleByPciBusId("0000:00:00.0"))
	r.invalid(r.node.DeviceGetHandleByPciBusId("3b"))

	binary := nvml.UUID{Type: uint32(nvml.UUID_TYPE_BINARY)}
	r.notFound(r.node.DeviceGetHandleByUUIDV(&binary))
	for i := range 16 {
		binary.Value[i] = byte(i * 0x11)
	}
	r.finds(r.Device)(r.node.DeviceGetHandleByUUIDV(&binary))
	text := nvml.UUID{Type: uint32(nvml.UUID_TYPE_ASCII)}
	nvml.SetText(text.Value[:], "GPU-2")
	r.finds(r.gpu(2))(r.node.DeviceGetHandleByUUIDV(&text))
	r.invalid(r.node.DeviceGetHandleByUUIDV(&nvml.UUID{}))
	r.invalid(r.node.DeviceGetHandleByUUIDV(nil))
}

func TestAddresses(t *testing.T) {
	r := rigOf(t, threeGPUs, engine.Options{})
	pci, _ := r.gpu(1).GetPciInfo()
	r.equal([]any{nvml.Text(pci.BusId[:]), nvml.Text(pci.BusIdLegacy[:]), pci.Domain, pci.Bus, pci.Device, pci.PciDeviceId},
		[]any{"00000009:0A:1F.0", "0009:0A:1F.0", 9, 10, 31, 0})
	malformed, _ := r.gpu(2).GetPciInfoExt()
	r.equal([]any{nvml.Text(malformed.BusId[:]), malformed.Bus, malformed.BaseClass, malformed.SubClass}, []any{"slot two", 0, 3, 2})
	r.ok(0x3b00)(r.GetBoardId())
	r.ok(5)(r.GetMinorNumber())
	r.ok(1)(r.OnSameBoard(r.Device))
	r.ok(0)(r.OnSameBoard(r.gpu(1)))
	r.invalid(r.OnSameBoard(nil))
}

func TestVisibilityRenumbersButOverridesKeepPhysicalIndices(t *testing.T) {
	r := rigOf(t, threeGPUs, engine.Options{Visible: []int{1}})
	r.ok(1)(r.node.DeviceGetCount())
	r.ok(0)(r.GetIndex())
	r.equal(r.PhysicalIndex(), 1)
	r.notFound(r.node.DeviceGetHandleByUUID("GPU-2"))
	r.finds(r.Device)(r.node.DeviceGetHandleBySerial("twin"))
	r.ok("hidden")(r.node.SystemGetProcessName(9))
	r.ok()(r.SetPersistenceMode(nvml.FEATURE_ENABLED))
	r.equal(r.store.Text(), "version: 1\ndevices:\n  \"1\":\n    persistence_mode: \"enabled\"\n")
}

func TestHiddenGPUs(t *testing.T) {
	r := rigOf(t, threeGPUs, engine.Options{})
	last := r.gpu(2)
	r.store.SetText(`devices: {"0": {removed: true}, "1": {draining: true}}`)
	r.ok(2)(r.node.DeviceGetCount())
	r.invalid(r.GetIndex())
	r.ok(1)(last.GetIndex())
	r.node.Shutdown()
	r.node.Init()
	r.ok(0)(last.GetIndex())
	r.store.SetText(`devices: {"2": {excluded: true}}`)
	r.ok(2)(r.node.DeviceGetCount())
	r.invalid(last.GetIndex())
}

// A load compares only declared addresses, so one can still be another GPU's default.
func TestAnAddressThatTwoGPUsHaveFindsTheFirst(t *testing.T) {
	r := rigOf(t, rigText("")+`devices: [{index: 0, pci: {bus_id: "0000:01:00.0"}}]`, engine.Options{})
	r.finds(r.Device)(r.node.DeviceGetHandleByPciBusId("00000000:01:00.0"))
}
