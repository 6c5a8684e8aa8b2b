package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	createEventSet       = calls.add("EventSetCreate", answers)
	getSupportedEvents   = calls.add("GetSupportedEventTypes", answers)
	registerEvents       = calls.add("RegisterEvents", answers, "failure.xid.code")
	createSystemEventSet = calls.add("SystemEventSetCreate", answers)
)

// pollInterval is how often a wait looks for events. Failures and overrides
// announce nothing, so that the calls that cause them stay cheap.
const pollInterval = 5 * time.Millisecond

// await polls until it gets anything but ERROR_TIMEOUT. The time-out is in real
// time, whatever the node's clock says.
func await(timeoutMillis uint32, poll func() nvml.Return) nvml.Return {
	ret := poll()
	if ret != nvml.ERROR_TIMEOUT || timeoutMillis == 0 {
		return ret
	}
	deadline, tick := time.After(time.Duration(timeoutMillis)*time.Millisecond), time.Tick(pollInterval)
	for ret == nvml.ERROR_TIMEOUT {
		select {
		case <-deadline:
			return poll()
		case <-tick:
			ret = poll()
		}
	}
	return ret
}

// resource is something that a client allocates and frees.
type resource struct {
	node  *Node
	freed atomic.Bool
}

func (r *resource) enter(c *call) nvml.Return { return valid(!r.freed.Load(), r.node.enter(c)) }

func (r *resource) free(c *call) nvml.Return {
	if ret := r.node.enter(c); ret != nvml.SUCCESS {
		return ret
	}
	return valid(!r.freed.Swap(true), nvml.SUCCESS)
}

// EventSet waits for the events of GPUs. As in Mokka, it hears of every visible
// GPU, whichever have been registered.
type EventSet struct{ resource }

// EventData is one event of a GPU.
type EventData struct {
	// Device is the GPU that failed.
	Device *Device
	// EventType is always nvml.EventTypeXidCriticalError.
	EventType uint64
	// EventData is the Xid.
	EventData uint64
	// The ids are all ones, since a failure strikes the whole GPU.
	GpuInstanceId, ComputeInstanceId uint32
}

// EventSetCreate returns a new event set.
func (n *Node) EventSetCreate() (*EventSet, nvml.Return) {
	return answer(&EventSet{resource{node: n}}, n.enter(createEventSet))
}

// GetSupportedEventTypes returns the one type that is ever delivered: EventTypeXidCriticalError.
func (d *Device) GetSupportedEventTypes() (uint64, nvml.Return) {
	_, ret := d.enter(getSupportedEvents)
	return answer[uint64](nvml.EventTypeXidCriticalError, ret)
}

// RegisterEvents accepts any types for a set that has not been freed.
func (d *Device) RegisterEvents(_ uint64, set *EventSet) nvml.Return {
	_, ret := d.enter(registerEvents)
	return valid(ret == nvml.SUCCESS && set != nil && set.node == d.node && !set.freed.Load(), ret)
}

// Wait returns the next Xid, which no other wait gets. With none to deliver, it
// answers ERROR_GPU_IS_LOST if a GPU is lost or its next reading would lose it,
// and otherwise ERROR_TIMEOUT once the time is up.
func (e *EventSet) Wait(timeoutMillis uint32) (event EventData, ret nvml.Return) {
	if e == nil {
		return event, nvml.ERROR_INVALID_ARGUMENT
	}
	ret = await(timeoutMillis, func() nvml.Return {
		if ret := e.enter(createEventSet); ret != nvml.SUCCESS {
			return ret
		}
		outcome := nvml.ERROR_TIMEOUT
		for _, g := range e.node.visible() {
			// Asked first, so that a GPU that fails in between still gives its Xid before the loss.
			fault := g.state.Load().fault
			if fault.doomed() {
				outcome = nvml.ERROR_GPU_IS_LOST
			}
			if xid, ok := fault.claimXid(); ok {
				event = EventData{g.handle, nvml.EventTypeXidCriticalError, xid, noInstance, noInstance}
				return nvml.SUCCESS
			}
		}
		return outcome
	})
	return event, ret
}

// Free ends the set, and any wait on it, which answers ERROR_INVALID_ARGUMENT.
func (e *EventSet) Free() nvml.Return {
	if e == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return e.free(createEventSet)
}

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
	return answer(&SystemEventSet{resource: resource{node: n}, bound: make([]bool, len(n.gpus))}, n.enter(createSystemEventSet))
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
		bound, kind := !g.masked && !s.Excluded && !s.Removed && !s.fault.doomed(), uint64(nvml.SystemEventTypeGpuDriverUnbind)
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
