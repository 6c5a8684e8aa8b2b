//go:build cgo && unix

package gonvml

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
)

// A handle holds one of the engine's objects. Two handles to one object are
// equal, as go-nvml's are.
type handle[T any] struct {
	*origin
	inner T
}

type (
	library         handle[*engine.Node]
	device          handle[*engine.Device]
	gpuInstance     handle[*engine.GpuInstance]
	computeInstance handle[*engine.ComputeInstance]
	eventSet        handle[*engine.EventSet]
	gpmSample       handle[*engine.GpmSample]
	vgpuInstance    handle[engine.VgpuInstance]
	vgpuType        handle[engine.VgpuTypeId]
)

// origin is what the handles of one node share.
type origin struct {
	node *engine.Node
	// systemEventSets maps the address that stands for a set to its systemEventSet.
	systemEventSets sync.Map
}

func newLibrary(node *engine.Node) library { return library{&origin{node: node}, node} }

func (o *origin) wrapDevice(d *engine.Device) nvml.Device { return device{o, d} }

func (o *origin) wrapGpuInstance(gi *engine.GpuInstance) nvml.GpuInstance { return gpuInstance{o, gi} }

func (o *origin) wrapComputeInstance(ci *engine.ComputeInstance) nvml.ComputeInstance {
	return computeInstance{o, ci}
}

func (o *origin) wrapEventSet(set *engine.EventSet) nvml.EventSet { return eventSet{o, set} }

func (o *origin) wrapGpmSample(s *engine.GpmSample) nvml.GpmSample { return gpmSample{o, s} }

func (o *origin) wrapVgpuInstance(v engine.VgpuInstance) nvml.VgpuInstance { return vgpuInstance{o, v} }

func (o *origin) wrapVgpuType(v engine.VgpuTypeId) nvml.VgpuTypeId { return vgpuType{o, v} }

// unsupported answers a call that the engine does not model.
func (o *origin) unsupported(function string) nvml.Return {
	if !o.node.HasFunction(function) {
		return nvml.ERROR_FUNCTION_NOT_FOUND
	}
	if _, ret := o.node.DeviceGetCount(); nvml.Return(ret) == nvml.ERROR_UNINITIALIZED {
		return nvml.ERROR_UNINITIALIZED
	}
	return nvml.ERROR_NOT_SUPPORTED
}

// unwrap finds our handle in an interface, which like go-nvlib's devices may be a
// struct that embeds it. Otherwise it returns a handle that the engine refuses.
func unwrap[Ours, Interface any](outer Interface) Ours {
	ours, found := any(outer).(Ours)
	value := reflect.Indirect(reflect.ValueOf(outer))
	if found || value.Kind() != reflect.Struct {
		return ours
	}
	for field, embedded := range value.Fields() {
		if field.Anonymous && embedded.CanInterface() {
			if inner, ok := embedded.Interface().(Interface); ok {
				return unwrap[Ours](inner)
			}
		}
	}
	return ours
}

func wrapAll[From, To any](items []From, wrap func(From) To) []To {
	wrapped := make([]To, len(items))
	for i, item := range items {
		wrapped[i] = wrap(item)
	}
	return wrapped
}

// The casts convert between a type of go-nvml and its copy in engine/nvml, which
// is generated from it and so has the same layout.

func cast[To, From any](value From) To { return *castPointer[To](&value) }

func castPointer[To, From any](p *From) *To { return (*To)(unsafe.Pointer(p)) }

func castSlice[To, From any](items []From) []To {
	return unsafe.Slice(castPointer[To](unsafe.SliceData(items)), len(items))
}
