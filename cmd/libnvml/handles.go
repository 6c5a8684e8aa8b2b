//go:build linux && cgo

package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const (
	// maxHandles bounds the live handles of one kind.
	maxHandles = 1 << 12
	// handleSerials is how many handles of one kind are given out before a
	// value comes round again.
	handleSerials = 1 << 18
	handleStride  = 8
)

var (
	deviceTable          table[engine.Device]
	gpuInstanceTable     table[engine.GpuInstance]
	computeInstanceTable table[engine.ComputeInstance]
	eventSetTable        table[engine.EventSet]
	systemEventSetTable  table[engine.SystemEventSet]
	gpmSampleTable       table[engine.GpmSample]
)

// These are set here, because an initializer would put each whole table into the library's file.
func init() {
	deviceTable.gone = func(d *engine.Device) bool { return destroyed(d.GetUUID()) }
	gpuInstanceTable.gone = func(gi *engine.GpuInstance) bool { return destroyed(gi.GetInfo()) }
	computeInstanceTable.gone = func(ci *engine.ComputeInstance) bool { return destroyed(ci.GetInfo()) }
}

func destroyed[T any](_ T, ret nvml.Return) bool { return ret == nvml.ERROR_INVALID_ARGUMENT }

// vgpuIDs returns the numbers that stand for vGPU types and instances in C.
func vgpuIDs[T interface{ GetID() uint32 }](objects []T) []uint32 {
	return convertAll(objects, T.GetID)
}

// A table gives the engine's objects the opaque pointers that C knows them by.
// A handle is only ever compared, so a stale or made-up one is harmless.
type table[T any] struct {
	// gone reports that the engine has destroyed an object without the library
	// having been told, as happens to MIG devices.
	gone func(*T) bool

	slots [maxHandles]atomic.Pointer[entry[T]]

	mu      sync.Mutex
	handles map[*T]uintptr
	serial  int
	// Handles point into space, since some releases of nvidia-smi read through
	// them. Nothing writes to it, so it takes no memory.
	space *handleSpace
}

// handleSpace has a page to read past the last handle.
type handleSpace [handleSerials*handleStride + 4096]byte

type entry[T any] struct {
	handle uintptr
	object *T
}

func (t *table[T]) slot(handle uintptr) *atomic.Pointer[entry[T]] {
	return &t.slots[handle/handleStride%maxHandles]
}

// find returns a handle's object, or nil.
func (t *table[T]) find(handle uintptr) *T {
	if e := t.slot(handle).Load(); e != nil && e.handle == handle {
		return e.object
	}
	return nil
}

// get returns a handle's object, or refuses the call.
func (t *table[T]) get(handle uintptr) *T {
	e := t.slot(handle).Load()
	if e == nil || e.handle != handle {
		panic(errBadHandle)
	}
	return e.object
}

// getLive is get for an object that the engine will not get to check.
func (t *table[T]) getLive(handle uintptr) *T {
	object := t.get(handle)
	if t.gone != nil && t.gone(object) {
		panic(errBadHandle)
	}
	return object
}

// handle returns an object's handle, the same one for as long as it lives.
func (t *table[T]) handle(object *T) uintptr {
	if object == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if handle, ok := t.handles[object]; ok {
		return handle
	}
	t.makeRoom()
	for {
		t.serial = (t.serial + 1) % handleSerials
		handle := uintptr(unsafe.Pointer(&t.space[t.serial*handleStride]))
		if t.slot(handle).CompareAndSwap(nil, &entry[T]{handle, object}) {
			t.handles[object] = handle
			return handle
		}
	}
}

func (t *table[T]) handleAll(objects []*T) []uintptr {
	return convertAll(objects, t.handle)
}

func (t *table[T]) makeRoom() {
	if t.handles == nil {
		// In this order, so that the next call tries again if there is no memory.
		t.space = reserve[handleSpace]()
		t.handles = map[*T]uintptr{}
	}
	if len(t.handles) == maxHandles && t.gone != nil {
		for object, handle := range t.handles {
			if t.gone(object) {
				t.slot(handle).Store(nil)
				delete(t.handles, object)
			}
		}
	}
	if len(t.handles) == maxHandles {
		panic(refusal(nvml.ERROR_INSUFFICIENT_RESOURCES))
	}
}

// release makes an object's handle stale.
func (t *table[T]) release(object *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if handle, ok := t.handles[object]; ok {
		t.slot(handle).Store(nil)
		delete(t.handles, object)
	}
}
