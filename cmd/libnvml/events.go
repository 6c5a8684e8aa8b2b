//go:build linux && cgo

package main

import (
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/cmd/libnvml/internal/abi"
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func eventSetWait_v2(set *engine.EventSet, p address, timeoutMillis uint32) nvml.Return {
	return putNextEvent(set, p, unsafe.Sizeof(abi.EventData{}), timeoutMillis)
}

func putNextEvent(set *engine.EventSet, p address, size uintptr, timeoutMillis uint32) nvml.Return {
	handleRef(p) // A bad pointer has to be refused before the event is taken from the set.
	event, ret := set.Wait(0)
	return putPrefix(p, abi.EventData{
		Device: deviceTable.handle(event.Device), EventType: event.EventType, EventData: event.EventData,
		GpuInstanceId: event.GpuInstanceId, ComputeInstanceId: event.ComputeInstanceId,
	}, size, keepWaiting(ret, timeoutMillis))
}

func systemEventSetCreate(node *engine.Node, p address) nvml.Return {
	request := tagged[abi.SystemEventSetCreateRequest_v1](p, tagFor[abi.SystemEventSetCreateRequest_v1](1))
	set, ret := node.SystemEventSetCreate()
	return put(&request.Set, systemEventSetTable.handle(set), ret)
}

func systemEventSetFree(_ *engine.Node, p address) nvml.Return {
	request := tagged[abi.SystemEventSetFreeRequest_v1](p, tagFor[abi.SystemEventSetFreeRequest_v1](1))
	set := systemEventSetTable.get(request.Set)
	systemEventSetTable.release(set)
	return set.Free()
}

func systemRegisterEvents(_ *engine.Node, p address) nvml.Return {
	request := tagged[abi.SystemRegisterEventRequest_v1](p, tagFor[abi.SystemRegisterEventRequest_v1](1))
	return systemEventSetTable.get(request.Set).Register(request.EventTypes)
}

func systemEventSetWait(_ *engine.Node, p address) nvml.Return {
	request := tagged[abi.SystemEventSetWaitRequest_v1](p, tagFor[abi.SystemEventSetWaitRequest_v1](1))
	set := systemEventSetTable.get(request.Set)
	return withCopy(request.Data, int(request.DataSize), func(events []nvml.SystemEventData_v1) nvml.Return {
		count, ret := set.Wait(0, events)
		request.NumEvent = uint32(count)
		return keepWaiting(ret, request.Timeoutms)
	})
}
