package engine

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// rig is an initialized node of four GPUs, ten seconds after its driver loaded.
type rig struct {
	*Node
	t     *testing.T
	text  string
	store *MemoryStore
	gpu   [4]*Device
}

// newRig adds blocks to a profile. Its options may ask for a store of their own.
func newRig(t *testing.T, blocks string, options ...func(*Options)) *rig {
	t.Helper()
	r := &rig{t: t, store: NewMemoryStore("overrides.yaml", ""), text: `
version: "1.0"
system: {driver_version: "580.65.06"}
devices:
  - {index: 0, pci: {bus_id: "0000:1A:00.0", device_id: 0x233010DE, subsystem_id: 0x16C110DE}}
  - {index: 1, pci: {bus_id: "0000:1B:00.0"}}
  - {index: 2, pci: {bus_id: "0000:1C:00.0"}}
  - {index: 3, pci: {bus_id: "0001:1D:00.0"}}
` + blocks}
	r.Node = r.process(options...)
	for i := range r.gpu {
		r.gpu[i] = r.gpus[i].handle
	}
	return r
}

// process starts another node on the same profile and store.
func (r *rig) process(options ...func(*Options)) *Node {
	r.t.Helper()
	o := Options{Store: r.store, Epoch: time.Unix(1000, 0), Clock: func() time.Time { return time.Unix(1010, 0) }}
	for _, option := range options {
		option(&o)
	}
	n, err := New(profile.Load(profile.Source{Name: "a.yaml", Data: []byte(r.text)}, profile.Source{}), o)
	if err != nil {
		r.t.Fatal(err)
	}
	n.Init()
	return n
}

// lose takes a GPU off the bus with Xid 79.
func (r *rig) lose(index string) {
	r.store.SetText(`devices: {"` + index + `": {failure: {mode: lost, xid: {code: 79}}}}`)
	for _, d := range r.gpu {
		d.GetUtilizationRates()
	}
}

// outcome is a call's two results as one argument.
type outcome[T any] struct {
	value T
	ret   nvml.Return
}

func result[T any](value T, ret nvml.Return) outcome[T] { return outcome[T]{value, ret} }

func (o outcome[T]) is(t *testing.T, want T) {
	t.Helper()
	same := cmpopts.EquateComparable(&Device{}, &GpuInstance{}, VgpuTypeId{})
	if diff := cmp.Diff(want, o.value, same); diff != "" || o.ret != nvml.SUCCESS {
		t.Errorf("%v, -want +got:\n%s", o.ret, diff)
	}
}

func (o outcome[T]) fails(t *testing.T, want nvml.Return) {
	t.Helper()
	returns(t, o.ret, want)
}

func returns(t *testing.T, got, want nvml.Return) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

const (
	switchedRig = `
nvlink:
  version: 4
  links_per_gpu: 6
  bandwidth_per_link_mbps: 26562
  switches: [{bdf: "0000:A0:00.0"}, {bdf: "0000:A1:00.0"}]
  defaults: {duty_cycle: 0.5, counter_seed: 7, error_rate: 1}
`
	bridgedRig = `
nvlink:
  device_links:
    - index: 0
      links:
        - {link: 0, remote_index: 1}
        - {link: 1, remote_pci_bus_id: "0000:1c:00.0", state: down}
        - {link: 2, remote_device_type: cpu}
        - {link: 3, remote_pci_bus_id: "0000:EE:00.0"}
`
	hopperRig = "device_defaults: {architecture: hopper}\n"
)

func TestLinksToSwitches(t *testing.T) {
	r := newRig(t, switchedRig)
	d := r.gpu[2]
	result(d.GetNvLinkState(5)).is(t, nvml.FEATURE_ENABLED)
	result(d.GetNvLinkState(6)).is(t, nvml.FEATURE_DISABLED)
	result(d.GetNvLinkVersion(0)).is(t, 4)
	result(d.GetNvLinkCapability(0, nvml.NVLINK_CAP_P2P_ATOMICS)).is(t, 1)
	result(d.GetNvLinkCapability(6, nvml.NVLINK_CAP_VALID)).is(t, 0)
	result(d.GetNvLinkCapability(0, nvml.NVLINK_CAP_COUNT)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(d.GetNvLinkRemoteDeviceType(0)).is(t, nvml.NVLINK_DEVICE_TYPE_SWITCH)
	far, ret := d.GetNvLinkRemotePciInfo(0)
	result(nvml.Text(far.BusId[:]), ret).is(t, "FFFFFFFF:FF:FF.0")
	result(d.GetP2PStatus(r.gpu[0], nvml.P2P_CAPS_INDEX_NVLINK)).is(t, nvml.P2P_STATUS_OK)
}

func TestDirectLinks(t *testing.T) {
	r := newRig(t, bridgedRig)
	d := r.gpu[0]
	for link, want := range []nvml.IntNvLinkDeviceType{nvml.NVLINK_DEVICE_TYPE_GPU, nvml.NVLINK_DEVICE_TYPE_GPU, nvml.NVLINK_DEVICE_TYPE_IBMNPU, nvml.NVLINK_DEVICE_TYPE_UNKNOWN} {
		result(d.GetNvLinkRemoteDeviceType(link)).is(t, want)
	}
	for link, want := range map[int]string{0: "00000000:1B:00.0", 1: "00000000:1C:00.0", 3: "00000000:EE:00.0"} {
		far, ret := d.GetNvLinkRemotePciInfo(link)
		result(nvml.Text(far.BusId[:]), ret).is(t, want)
	}
	result(d.GetNvLinkRemotePciInfo(2)).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(d.GetNvLinkRemotePciInfo(9)).fails(t, nvml.ERROR_NOT_SUPPORTED)
	for other, want := range []nvml.GpuP2PStatus{nvml.P2P_STATUS_OK, nvml.P2P_STATUS_OK, nvml.P2P_STATUS_NOT_SUPPORTED, nvml.P2P_STATUS_NOT_SUPPORTED} {
		result(d.GetP2PStatus(r.gpu[other], nvml.P2P_CAPS_INDEX_READ)).is(t, want)
	}
	result(d.GetP2PStatus(nil, nvml.P2P_CAPS_INDEX_READ)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	if e := r.Explain(Reading{Call: "GetNvLinkState", Args: [3]int{1}}); e.Key != "nvlink.device_links[0].links[1].state" {
		t.Errorf("a link's state is explained by %+v", e)
	}
}

func TestEveryCallOnALinkChecksItsNumberAndSurvivesALoss(t *testing.T) {
	wired, bare := newRig(t, switchedRig), newRig(t, "")
	wired.lose("0")
	for name, call := range map[string]func(*Device, int) nvml.Return{
		"state":         func(d *Device, l int) nvml.Return { return result(d.GetNvLinkState(l)).ret },
		"version":       func(d *Device, l int) nvml.Return { return result(d.GetNvLinkVersion(l)).ret },
		"capability":    func(d *Device, l int) nvml.Return { return result(d.GetNvLinkCapability(l, 0)).ret },
		"type":          func(d *Device, l int) nvml.Return { return result(d.GetNvLinkRemoteDeviceType(l)).ret },
		"address":       func(d *Device, l int) nvml.Return { return result(d.GetNvLinkRemotePciInfo(l)).ret },
		"errors":        func(d *Device, l int) nvml.Return { return result(d.GetNvLinkErrorCounter(l, 0)).ret },
		"traffic":       func(d *Device, l int) nvml.Return { _, _, ret := d.GetNvLinkUtilizationCounter(l, 1); return ret },
		"freeze":        func(d *Device, l int) nvml.Return { return d.FreezeNvLinkUtilizationCounter(l, 0, 1) },
		"reset traffic": func(d *Device, l int) nvml.Return { return d.ResetNvLinkUtilizationCounter(l, 0) },
		"reset errors":  (*Device).ResetNvLinkErrorCounters,
	} {
		t.Run(name, func(t *testing.T) {
			returns(t, call(wired.gpu[0], 0), nvml.SUCCESS)
			returns(t, call(wired.gpu[0], -1), nvml.ERROR_INVALID_ARGUMENT)
			returns(t, call(wired.gpu[0], 18), nvml.ERROR_INVALID_ARGUMENT)
			returns(t, call(nil, 0), nvml.ERROR_INVALID_ARGUMENT)
			returns(t, call(bare.gpu[0], 0), nvml.ERROR_NOT_SUPPORTED)
			if allocations := testing.AllocsPerRun(5, func() { call(wired.gpu[1], 0) }); allocations > 0 {
				t.Errorf("%v allocations", allocations)
			}
		})
	}
}

func TestLinkCountersGrowFromTheEpoch(t *testing.T) {
	r := newRig(t, switchedRig)
	rx, tx, ret := r.gpu[0].GetNvLinkUtilizationCounter(0, 0)
	result([]uint64{rx, tx}, ret).is(t, []uint64{132_810_000_007, 132_810_000_007})
	r.store.SetText(`devices: {"1": {nvlink_error: {rate: 2.5, links: [3, 9]}}, "2": {nvlink_error: {rate: 1e300}}}`)
	for _, test := range []struct {
		gpu, link int
		want      uint64
	}{{0, 3, 10}, {1, 2, 10}, {1, 3, 35}, {1, 9, 0}, {2, 0, 1 << 58}} {
		result(r.gpu[test.gpu].GetNvLinkErrorCounter(test.link, nvml.NVLINK_ERROR_DL_CRC_DATA)).is(t, test.want)
	}
	result(r.gpu[0].GetNvLinkErrorCounter(0, nvml.NVLINK_ERROR_COUNT)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(accrue(math.Inf(1), 0), nvml.SUCCESS).is(t, 0)
}

func TestNvLinkInfoListsWellFormedFirmware(t *testing.T) {
	r := newRig(t, `nvlink: {links_per_gpu: 2, nvle_enabled: true, firmware: {mse: "1:2", netir: "36:2014:4784", netir_uphy: "1:x:2:3", netir_dln: "0:0:1"}}`)
	info, ret := r.gpu[0].GetNvLinkInfo()
	result(info.IsNvleEnabled, ret).is(t, 1)
	result(info.FirmwareInfo.FirmwareVersion[:info.FirmwareInfo.NumValidEntries], ret).
		is(t, []nvml.NvlinkFirmwareVersion{{UcodeType: 2, Major: 36, Minor: 2014, SubMinor: 4784}, {UcodeType: 5, SubMinor: 1}})
	result(newRig(t, "").gpu[0].GetNvLinkInfo()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	returns(t, r.gpu[0].ReadWritePRM_v1(&nvml.PRMTLV_v1{}), nvml.ERROR_NOT_SUPPORTED)
	result(r.gpu[0].ReadPRMCounters_v1(nil, 0)).fails(t, nvml.ERROR_FUNCTION_NOT_FOUND)
}

func TestDeviceBandwidthModes(t *testing.T) {
	r := newRig(t, `nvlink: {bw_mode: {scope: device, supported: [3, 1], mode: 4}}`)
	d := r.gpu[1]
	result(d.GetNvlinkSupportedBwModes()).is(t, nvml.NvlinkSupportedBwModes{BwModes: [23]uint8{3, 1}, TotalBwModes: 2})
	result(d.GetNvlinkBwMode()).is(t, nvml.NvlinkGetBwMode{BwMode: 1, BIsBest: 1})
	returns(t, d.SetNvlinkBwMode(&nvml.NvlinkSetBwMode{BwMode: 0}), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, d.SetNvlinkBwMode(nil), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, d.SetNvlinkBwMode(&nvml.NvlinkSetBwMode{BwMode: 3}), nvml.SUCCESS)
	result(r.process().gpus[1].handle.GetNvlinkBwMode()).is(t, nvml.NvlinkGetBwMode{BwMode: 3})
	result(r.gpu[0].GetNvlinkBwMode()).is(t, nvml.NvlinkGetBwMode{BwMode: 1, BIsBest: 1})
	returns(t, d.SetNvlinkBwMode(&nvml.NvlinkSetBwMode{BwMode: 9, BSetBest: 1}), nvml.SUCCESS)
	result(d.GetNvlinkBwMode()).is(t, nvml.NvlinkGetBwMode{BwMode: 1, BIsBest: 1})
	result(r.SystemGetNvlinkBwMode()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	returns(t, r.SystemSetNvlinkBwMode(1), nvml.ERROR_NOT_SUPPORTED)
	r.lose("1")
	result(d.GetNvlinkBwMode()).fails(t, nvml.ERROR_GPU_IS_LOST)
}

func TestSystemBandwidthModeMovesEveryGPU(t *testing.T) {
	r := newRig(t, `nvlink: {bw_mode: {scope: system, mode: 2}}`)
	result(r.SystemGetNvlinkBwMode()).is(t, 2)
	r.store.SetText(`devices: {"0": {nvlink_bw_mode: 1}}`)
	returns(t, r.SystemSetNvlinkBwMode(5), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.SystemSetNvlinkBwMode(256), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.SystemSetNvlinkBwMode(0), nvml.SUCCESS)
	result(r.process().SystemGetNvlinkBwMode()).is(t, 0)
	result(r.gpu[0].GetNvlinkSupportedBwModes()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	returns(t, r.gpu[0].SetNvlinkBwMode(&nvml.NvlinkSetBwMode{}), nvml.ERROR_NOT_SUPPORTED)
	result(newRig(t, `nvlink: {bw_mode: {mode: 2}}`).SystemGetNvlinkBwMode()).fails(t, nvml.ERROR_NOT_SUPPORTED)
}

func TestLowPowerThreshold(t *testing.T) {
	r := newRig(t, hopperRig+switchedRig)
	for _, step := range []struct {
		threshold uint32
		ret       nvml.Return
		after     uint64
	}{
		{0, nvml.ERROR_INVALID_ARGUMENT, 1000}, {1023, nvml.SUCCESS, 1023}, {1024, nvml.ERROR_INVALID_ARGUMENT, 1023},
		{nvml.NVLINK_LOW_POWER_THRESHOLD_RESET, nvml.SUCCESS, 1000},
	} {
		returns(t, r.gpu[0].SetNvLinkDeviceLowPowerThreshold(&nvml.NvLinkPowerThres{LowPwrThreshold: step.threshold}), step.ret)
		fieldOf(r.gpu[0], nvml.FI_DEV_NVLINK_GET_POWER_THRESHOLD, 0).is(t, step.after)
	}
	if strings.Contains(r.store.Text(), "threshold") {
		t.Errorf("a reset leaves %s", r.store.Text())
	}
	for _, blocks := range []string{hopperRig, switchedRig} {
		returns(t, newRig(t, blocks).gpu[0].SetNvLinkDeviceLowPowerThreshold(&nvml.NvLinkPowerThres{LowPwrThreshold: 9}), nvml.ERROR_NOT_SUPPORTED)
	}
}
