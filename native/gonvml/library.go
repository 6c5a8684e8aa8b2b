//go:build cgo && unix

package gonvml

import (
	"unsafe"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
	pure "github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// DeviceDiscoverGpus searches every bus, which go-nvml asks for with a zero address.
func (x library) DeviceDiscoverGpus() (info nvml.PciInfo, ret nvml.Return) {
	return info, nvml.Return(x.inner.DeviceDiscoverGpus(&pure.PciInfo{}))
}

func (x library) SystemGetCPER_v1(request *nvml.GetCPER_v1) nvml.Return {
	if request == nil || request.Buffer == nil && request.BufferSize != 0 {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	cursor := castPointer[pure.CPERCursor_v1](&request.Cursor)
	size, ret := x.inner.SystemGetCPER_v1(cursor, unsafe.Slice(request.Buffer, request.BufferSize))
	request.BufferSize = uint32(size)
	return nvml.Return(ret)
}

func (x library) GpmMetricsGet(request *nvml.GpmMetricsGetType) nvml.Return {
	if request == nil || int(request.NumMetrics) > len(request.Metrics) {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return nvml.Return(x.inner.GpmMetricsGet(unwrap[gpmSample](request.Sample1).inner, unwrap[gpmSample](request.Sample2).inner,
		castSlice[pure.GpmMetric](request.Metrics[:request.NumMetrics])))
}

func (x eventSet) Wait(timeoutMillis uint32) (nvml.EventData, nvml.Return) {
	event, ret := x.inner.Wait(timeoutMillis)
	return nvml.EventData{
		Device: x.wrapDevice(event.Device), EventType: event.EventType, EventData: event.EventData,
		GpuInstanceId: event.GpuInstanceId, ComputeInstanceId: event.ComputeInstanceId,
	}, nvml.Return(ret)
}

// A system event set is a bare C pointer in go-nvml, so the address of a byte
// stands for it.

func (x library) SystemEventSetCreate(request *nvml.SystemEventSetCreateRequest) nvml.Return {
	if request == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	set, ret := x.inner.SystemEventSetCreate()
	if ret == pure.SUCCESS {
		token := new(byte)
		x.systemEventSets.Store(cast[uintptr](token), systemEventSet{set, token})
		request.Set = cast[nvml.SystemEventSet](token)
	}
	return nvml.Return(ret)
}

type systemEventSet struct {
	inner *engine.SystemEventSet
	// token keeps the address taken, which go-nvml's pointer type does not.
	token *byte
}

func (x library) systemEventSet(set nvml.SystemEventSet) *engine.SystemEventSet {
	value, _ := x.systemEventSets.Load(cast[uintptr](set))
	found, _ := value.(systemEventSet)
	return found.inner
}

func (x library) SystemRegisterEvents(request *nvml.SystemRegisterEventRequest) nvml.Return {
	if request == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return nvml.Return(x.systemEventSet(request.Set).Register(request.EventTypes))
}

func (x library) SystemEventSetWait(request *nvml.SystemEventSetWaitRequest) nvml.Return {
	if request == nil || request.Data == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	events := castSlice[pure.SystemEventData_v1](unsafe.Slice(request.Data, request.DataSize))
	count, ret := x.systemEventSet(request.Set).Wait(request.Timeoutms, events)
	request.NumEvent = uint32(count)
	return nvml.Return(ret)
}

// SystemEventSetFree keeps the freed set's entry, so that its address is never
// given to another.
func (x library) SystemEventSetFree(request *nvml.SystemEventSetFreeRequest) nvml.Return {
	if request == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return nvml.Return(x.systemEventSet(request.Set).Free())
}
