package engine

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// forever is a time-out that a passing test never reaches.
const forever = 600_000

func TestAnXidIsDeliveredOnceAndBeforeTheLoss(t *testing.T) {
	r := newRig(t, "")
	set, _ := r.EventSetCreate()
	result(r.gpu[0].GetSupportedEventTypes()).is(t, nvml.EventTypeXidCriticalError)
	returns(t, r.gpu[2].RegisterEvents(nvml.EventTypeAll, set), nvml.SUCCESS)
	result(set.Wait(0)).fails(t, nvml.ERROR_TIMEOUT)
	result(set.Wait(7)).fails(t, nvml.ERROR_TIMEOUT)

	r.store.SetText(`devices: {"2": {failure: {mode: fallen_off_bus, after_calls: 2, xid: {code: 79}}}}`)
	r.gpu[2].GetUtilizationRates()
	result(set.Wait(0)).fails(t, nvml.ERROR_TIMEOUT)
	go r.gpu[2].GetUtilizationRates()
	result(set.Wait(forever)).is(t, EventData{r.gpu[2], nvml.EventTypeXidCriticalError, 79, math.MaxUint32, math.MaxUint32})
	result(set.Wait(forever)).fails(t, nvml.ERROR_GPU_IS_LOST)
}

func TestAWaitSeesALossThatNoReadingHasMet(t *testing.T) {
	r := newRig(t, "")
	r.store.SetText(`devices: {"2": {failure: {mode: lost}}}`)
	set, _ := r.EventSetCreate()
	result(set.Wait(forever)).fails(t, nvml.ERROR_GPU_IS_LOST)
	elsewhere, _ := r.process(func(o *Options) { o.Visible = []int{0} }).EventSetCreate()
	result(elsewhere.Wait(0)).fails(t, nvml.ERROR_TIMEOUT)
}

func xidEvent(d *Device, xid uint64) EventData {
	return EventData{d, nvml.EventTypeXidCriticalError, xid, noInstance, noInstance}
}

// listen returns an event set with these types registered for each of the GPUs.
func listen(t *testing.T, n *Node, types uint64, gpus ...int) *EventSet {
	t.Helper()
	set, _ := n.EventSetCreate()
	for _, index := range gpus {
		returns(t, n.gpus[index].handle.RegisterEvents(types, set), nvml.SUCCESS)
	}
	return set
}

func TestAnXidReachesEverySetThatRegisteredItsGPU(t *testing.T) {
	const xids = nvml.EventTypeXidCriticalError
	for mode, afterwards := range map[string]nvml.Return{"ecc_uncorrectable": nvml.ERROR_TIMEOUT, "lost": nvml.ERROR_GPU_IS_LOST} {
		r := newRig(t, "")
		other := r.process()
		hearing := []*EventSet{listen(t, r.Node, xids, 2), listen(t, r.Node, xids, 1, 2), listen(t, other, xids, 2), listen(t, other, xids)}
		otherGPUs, otherTypes := listen(t, r.Node, xids, 0, 3), listen(t, r.Node, nvml.EventTypeClock, 2)

		r.store.SetText(`devices: {"2": {failure: {mode: ` + mode + `, xid: {code: 48}}}}`)
		result(otherGPUs.Wait(0)).fails(t, nvml.ERROR_TIMEOUT)
		result(otherTypes.Wait(0)).fails(t, afterwards)
		for _, set := range append(hearing, listen(t, r.Node, xids, 2)) {
			result(set.Wait(0)).is(t, xidEvent(set.node.gpus[2].handle, 48))
			result(set.Wait(0)).fails(t, afterwards)
		}
	}
}

func TestASetKeepsTheXidsOfFailuresThatHaveEnded(t *testing.T) {
	r := newRig(t, "")
	set := listen(t, r.Node, nvml.EventTypeAll, 1)
	late := listen(t, r.Node, nvml.EventTypeAll, 0)
	for _, failure := range []string{
		"{mode: lost, xid: {code: 79}}", "{mode: lost, after_calls: 9, xid: {code: 1}}", "{mode: lost}",
		"{mode: ecc_uncorrectable, xid: {code: 48}}", "null", "{mode: ecc_uncorrectable, xid: {code: 48}}", "null",
	} {
		r.store.SetText(`devices: {"1": {failure: ` + failure + `}}`)
		r.DeviceGetCount()
	}
	for _, xid := range []uint64{79, 48, 48} {
		result(set.Wait(0)).is(t, xidEvent(r.gpu[1], xid))
	}
	returns(t, r.gpu[1].RegisterEvents(nvml.EventTypeAll, late), nvml.SUCCESS)
	for _, drained := range []*EventSet{set, late, listen(t, r.Node, 0)} {
		result(drained.Wait(0)).fails(t, nvml.ERROR_TIMEOUT)
	}
}

func TestFreeingOrShuttingDownEndsAWait(t *testing.T) {
	r := newRig(t, "")
	set, _ := r.EventSetCreate()
	go set.Free()
	result(set.Wait(forever)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	returns(t, set.Free(), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.gpu[0].RegisterEvents(nvml.EventTypeAll, set), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, r.gpu[0].RegisterEvents(nvml.EventTypeAll, nil), nvml.ERROR_INVALID_ARGUMENT)
	set, _ = r.EventSetCreate()
	go r.Shutdown()
	result(set.Wait(forever)).fails(t, nvml.ERROR_UNINITIALIZED)
	result(r.EventSetCreate()).fails(t, nvml.ERROR_UNINITIALIZED)
}

func TestSystemEventsReportBindingChanges(t *testing.T) {
	const unbind, bind = nvml.SystemEventTypeGpuDriverUnbind, nvml.SystemEventTypeGpuDriverBind
	r := newRig(t, "")
	r.lose("0")
	both, _ := r.SystemEventSetCreate()
	binds, _ := r.SystemEventSetCreate()
	returns(t, both.Register(4), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, both.Register(bind|unbind), nvml.SUCCESS)
	returns(t, binds.Register(bind), nvml.SUCCESS)
	events := make([]nvml.SystemEventData_v1, 2)
	result(both.Wait(0, events)).fails(t, nvml.ERROR_TIMEOUT)
	result(both.Wait(0, nil)).fails(t, nvml.ERROR_INVALID_ARGUMENT)

	go r.store.SetText(`devices: {"1": {failure: {mode: lost}}, "3": {removed: true}}`)
	var all []nvml.SystemEventData_v1
	for ret := nvml.SUCCESS; len(all) < 3 && ret == nvml.SUCCESS; {
		var count int
		count, ret = both.Wait(forever, events)
		all = append(all, events[:count]...)
	}
	result(all, nvml.SUCCESS).is(t, []nvml.SystemEventData_v1{{EventType: bind, GpuId: 0x1A00}, {EventType: unbind, GpuId: 0x1B00}, {EventType: unbind, GpuId: 0x11D00}})
	result(binds.Wait(0, events)).is(t, 1)
	returns(t, both.Free(), nvml.SUCCESS)
	returns(t, both.Free(), nvml.ERROR_INVALID_ARGUMENT)
	returns(t, both.Register(bind), nvml.ERROR_INVALID_ARGUMENT)
}

func TestCPERRecordsComeWholeAndOnce(t *testing.T) {
	r := newRig(t, "device_defaults: {failure: {mode: ecc_uncorrectable, after_calls: 1, xid: {code: 48}}}")
	start := nvml.CPERCursor_v1{CperTypeMask: uint32(nvml.CPER_ACCESS_TYPE_GPU)}
	cursor, buffer := start, make([]byte, 2*cperRecordSize-1)
	result(r.SystemGetCPER_v1(&cursor, nil)).is(t, 0)
	r.gpu[1].GetUtilizationRates()
	r.gpu[3].GetUtilizationRates()
	if size, ret := r.SystemGetCPER_v1(&cursor, nil); size != 2*cperRecordSize || ret != nvml.ERROR_INSUFFICIENT_SIZE || cursor != start {
		t.Errorf("a size query gives %d, %v", size, ret)
	}
	for i, busID := range []string{"0000:1B:00.0", "0001:1D:00.0", "0000:1A:00.0"} {
		if i == 2 {
			r.gpu[0].GetUtilizationRates()
		}
		result(r.SystemGetCPER_v1(&cursor, buffer)).is(t, cperRecordSize)
		section := binary.LittleEndian.Uint32(buffer[128:])
		if string(buffer[:4]) != "CPER" || binary.LittleEndian.Uint32(buffer[20:]) != cperRecordSize || nvml.Text(buffer[180:200]) != busID || buffer[section] != 48 {
			t.Errorf("record %d is %q", i, buffer[:cperRecordSize])
		}
	}
	result(r.SystemGetCPER_v1(&cursor, buffer)).is(t, 0)

	cursor = start
	nvml.SetText(cursor.Uuid[:], r.gpu[3].base.UUID)
	result(r.SystemGetCPER_v1(&cursor, make([]byte, 4096))).is(t, cperRecordSize)
	result(r.SystemGetCPER_v1(&nvml.CPERCursor_v1{}, buffer)).is(t, 0)
	result(r.SystemGetCPER_v1(nil, buffer)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
}

func TestAFailureWithoutATriggerHasItsCPERRecordAtOnce(t *testing.T) {
	r := newRig(t, "")
	r.store.SetText(`devices: {"2": {failure: {mode: ecc_uncorrectable}}}`)
	cursor := nvml.CPERCursor_v1{CperTypeMask: uint32(nvml.CPER_ACCESS_TYPE_GPU)}
	result(r.SystemGetCPER_v1(&cursor, make([]byte, 4096))).is(t, cperRecordSize)
}
