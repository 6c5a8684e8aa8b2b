package engine

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	createEventSet     = calls.add("EventSetCreate", unaffected)
	getSupportedEvents = calls.add("GetSupportedEventTypes", unaffected)
	registerEvents     = calls.add("RegisterEvents", unaffected, "failure.xid.code")
)

// pollInterval is how often a wait looks for events. Waits poll, and are not
// woken, so that the getters that trip a failure need take no lock.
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

// EventSet waits for the events of the GPUs that are registered with it. Until
// one is, it hears of every visible GPU, as in Mokka.
type EventSet struct {
	resource
	mu sync.Mutex
	// gpus holds the set's view of each GPU, by physical index.
	gpus          []subscription
	anyRegistered bool
}

// subscription is what an event set wants from one GPU, and how far it has read.
type subscription struct {
	types uint64
	// faultsRead counts the GPU's faults, past and present, that the set is done with.
	faultsRead int
}

// nextXid returns the oldest Xid of a GPU that the set has not had yet.
func (sub *subscription) nextXid(s *state) (xid uint64, ok bool) {
	for xid == 0 && sub.faultsRead <= len(s.pastFaults) {
		f := s.fault
		if sub.faultsRead < len(s.pastFaults) {
			f = s.pastFaults[sub.faultsRead]
		} else if !f.tripped() {
			break
		}
		sub.faultsRead++
		if f.tripped() {
			xid = block(f.Xid).Code
		}
	}
	return xid, xid != 0
}

// skipPast leaves out the Xids of failures that have already ended.
func (sub *subscription) skipPast(g *gpu) {
	sub.faultsRead = max(sub.faultsRead, len(g.state.Load().pastFaults))
}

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
	if ret := n.enter(createEventSet); ret != nvml.SUCCESS {
		return nil, ret
	}
	set := &EventSet{resource: resource{node: n}, gpus: make([]subscription, len(n.gpus))}
	for i, g := range n.gpus {
		set.gpus[i].skipPast(g)
	}
	return set, nvml.SUCCESS
}

// GetSupportedEventTypes returns the one type that is ever delivered: EventTypeXidCriticalError.
func (d *Device) GetSupportedEventTypes() (uint64, nvml.Return) {
	_, ret := d.enter(getSupportedEvents)
	return answer[uint64](nvml.EventTypeXidCriticalError, ret)
}

// RegisterEvents adds event types of the GPU to a set. It accepts any types,
// though only Xids occur. The set also gets the Xid of a failure that began
// earlier and still stands.
func (d *Device) RegisterEvents(types uint64, set *EventSet) nvml.Return {
	_, ret := d.enter(registerEvents)
	if ret != nvml.SUCCESS {
		return ret
	}
	if set == nil || set.node != d.node || set.freed.Load() {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	sub := &set.gpus[d.base.Index]
	if sub.types&nvml.EventTypeXidCriticalError == 0 {
		sub.skipPast(d.gpu)
	}
	sub.types |= types
	set.anyRegistered = set.anyRegistered || types != 0
	return nvml.SUCCESS
}

// Wait returns the next Xid of the set's GPUs. Every set gets each Xid once.
// With none to deliver, it answers ERROR_GPU_IS_LOST if one of those GPUs is
// lost, and otherwise ERROR_TIMEOUT once the time is up.
func (e *EventSet) Wait(timeoutMillis uint32) (event EventData, ret nvml.Return) {
	if e == nil {
		return event, nvml.ERROR_INVALID_ARGUMENT
	}
	ret = await(timeoutMillis, func() nvml.Return {
		event, ret = e.poll()
		return ret
	})
	return event, ret
}

func (e *EventSet) poll() (EventData, nvml.Return) {
	if ret := e.enter(createEventSet); ret != nvml.SUCCESS {
		return EventData{}, ret
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	ret := nvml.ERROR_TIMEOUT
	for _, g := range e.node.visible() {
		sub, s := &e.gpus[g.base.Index], g.state.Load()
		types := sub.types
		if !e.anyRegistered {
			types = nvml.EventTypeXidCriticalError
		}
		// Checked before the Xid, so that a GPU that fails between the two
		// checks still gives its Xid first.
		if types != 0 && s.fault.lost() {
			ret = nvml.ERROR_GPU_IS_LOST
		}
		if types&nvml.EventTypeXidCriticalError == 0 {
			continue
		}
		if xid, ok := sub.nextXid(s); ok {
			return EventData{g.handle, nvml.EventTypeXidCriticalError, xid, noInstance, noInstance}, nvml.SUCCESS
		}
	}
	return EventData{}, ret
}

// Free ends the set, and any wait on it, which answers ERROR_INVALID_ARGUMENT.
func (e *EventSet) Free() nvml.Return {
	if e == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return e.free(createEventSet)
}
