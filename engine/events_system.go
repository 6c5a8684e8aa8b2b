package engine

import (
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var createSystemEventSet = calls.add("SystemEventSetCreate", unaffected)

// SystemEventSet waits for GPUs to leave the driver, by being lost or removed,
// and to come back.
type SystemEventSet struct {
	resource
	mu    sync.Mutex
	types uint64
	// bound is what was last seen of each GPU, by physical index.
	bound  []bool
	queued []nvml.SystemEventData_v1
}

// SystemEventSetCreate returns a new system event set.
func (n *Node) SystemEventSetCreate() (*SystemEventSet, nvml.Return) {
	set := &SystemEventSet{resource: resource{node: n}, bound: make([]bool, len(n.gpus))}
	return answer(set, n.enter(createSystemEventSet))
}

// Register adds SystemEventTypeGpuDriverUnbind, SystemEventTypeGpuDriverBind or
// both to the set. What happened before is not reported.
func (e *SystemEventSet) Register(types uint64) nvml.Return {
	const known = nvml.SystemEventTypeGpuDriverUnbind | nvml.SystemEventTypeGpuDriverBind
	if e == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	if ret := valid(types&^known == 0, e.enter(createSystemEventSet)); ret != nvml.SUCCESS {
		return ret
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sample()
	e.types |= types
	return nvml.SUCCESS
}

// sample queues an event for each GPU that has changed. The caller holds e.mu.
func (e *SystemEventSet) sample() {
	for i, g := range e.node.gpus {
		s := g.state.Load()
		bound := !g.masked && !s.Excluded && !s.Removed && !s.fault.lost()
		kind := uint64(nvml.SystemEventTypeGpuDriverUnbind)
		if bound {
			kind = nvml.SystemEventTypeGpuDriverBind
		}
		if bound != e.bound[i] && e.types&kind != 0 {
			e.queued = append(e.queued, nvml.SystemEventData_v1{EventType: kind, GpuId: g.boardID()})
		}
		e.bound[i] = bound
	}
}

// Wait fills events with as many as there are, and returns their number. The
// rest wait for the next call. With none in time, it answers ERROR_TIMEOUT.
func (e *SystemEventSet) Wait(timeoutMillis uint32, events []nvml.SystemEventData_v1) (count int, ret nvml.Return) {
	if e == nil {
		return 0, nvml.ERROR_INVALID_ARGUMENT
	}
	ret = await(timeoutMillis, func() nvml.Return {
		if ret := valid(len(events) > 0, e.enter(createSystemEventSet)); ret != nvml.SUCCESS {
			return ret
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.sample()
		if count = copy(events, e.queued); count == 0 {
			return nvml.ERROR_TIMEOUT
		}
		e.queued = e.queued[count:]
		return nvml.SUCCESS
	})
	return count, ret
}

// Free ends the set. Freeing it twice is an invalid argument.
func (e *SystemEventSet) Free() nvml.Return {
	if e == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return e.free(createSystemEventSet)
}
