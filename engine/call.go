package engine

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// class says how an injected failure affects a call.
type class uint8

const (
	// unaffected: the call works on a lost GPU.
	unaffected class = iota
	// guarded: the call answers ERROR_GPU_IS_LOST once the GPU is lost.
	guarded
	// counted: the call is guarded, and also counts toward the failure's triggers.
	counted
)

// call describes an NVML call. One description drives the call's guard and its
// explanation, so the two cannot disagree.
type call struct {
	class class
	// driver is the first major version that has the call.
	driver int
	// arch is the first architecture that has it, or 0 for all.
	arch nvml.DeviceArchitecture
	// mig is the state of MIG in which the call is not supported, if there is one.
	mig migCondition
	// keys are those that can decide the answer, in order of precedence. Each is
	// a path in a device or, after a leading slash, in the profile. "{a|b}" stands
	// for a if the call's first argument is 0 and for b if it is 1, and "{1:a|b}"
	// does the same with the second argument.
	keys []string
	// choose, if set, returns the keys, for a call whose keys depend on the state.
	// For a call on the node, it gets the blank state.
	choose func(n *Node, s *state, r Reading) []string
}

// catalog holds the calls by method name. It is complete, and never changes,
// once the package is initialized.
type catalog map[string]*call

var calls = catalog{}

// add is kept out of line: a copy of it for each call would be 140 kB that the page has to compile as it starts.
//
//go:noinline
func (all catalog) add(name string, class class, keys ...string) *call {
	all[name] = &call{class: class, driver: drivers.FunctionAdded(name), keys: keys}
	return all[name]
}

// from limits the call to an architecture and later ones.
func (c *call) from(arch nvml.DeviceArchitecture) *call {
	c.arch = arch
	return c
}

// unless makes the call unsupported in a state of MIG.
func (c *call) unless(condition migCondition) *call {
	c.mig = condition
	return c
}

// keysBy sets the function that finds the keys behind a reading.
func (c *call) keysBy(choose func(n *Node, s *state, r Reading) []string) *call {
	c.choose = choose
	return c
}

// enter begins a call on the node, bringing it up to date with the store.
func (n *Node) enter(c *call) nvml.Return {
	switch {
	case c.driver > n.driver:
		return nvml.ERROR_FUNCTION_NOT_FOUND
	case n.inits.Load() == 0:
		return nvml.ERROR_UNINITIALIZED
	case n.stale():
		n.refresh()
	}
	return nvml.SUCCESS
}

// enter begins a call on a device. If the call is refused, the state is blank.
func (d *Device) enter(c *call) (*state, nvml.Return) {
	if d == nil {
		return &blank, nvml.ERROR_INVALID_ARGUMENT
	}
	// Testing here first keeps a second function call off the usual path.
	if n := d.node; c.driver > n.driver || n.inits.Load() == 0 || n.stale() {
		if ret := n.enter(c); ret != nvml.SUCCESS {
			return &blank, ret
		}
	}
	if d.part != nil && d.part.destroyed.Load() {
		return &blank, nvml.ERROR_INVALID_ARGUMENT
	}
	s := d.state.Load()
	if s.fault != nil && s.fault.stops(c.class) {
		return &blank, nvml.ERROR_GPU_IS_LOST
	}
	if c.arch != 0 && !s.atLeast(c.arch) || s.migConditions&c.mig != 0 {
		return &blank, nvml.ERROR_NOT_SUPPORTED
	}
	return s, nvml.SUCCESS
}

// decline answers a call for something that is not simulated.
func (d *Device) decline(c *call) nvml.Return {
	_, ret := d.enter(c)
	return supported(false, ret)
}
