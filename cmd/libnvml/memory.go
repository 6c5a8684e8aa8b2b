//go:build linux && cgo

package main

import (
	"syscall"
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// An address is a pointer as the caller passed it. It stays an integer until
// it is checked, because Go's runtime dies on finding a pointer into the first
// page on its stack.
type address = uintptr

const (
	// No program owns the first page, or the top of the address space, where an
	// array would wrap round.
	firstPage, topBytes = 4096, 1 << 40
	// maxTextBytes bounds the search for the end of a string argument. NVML's
	// longest is a UUID, of at most 96.
	maxTextBytes = 1024
)

// ref returns the caller's T at p, or refuses the call if p is null. Memory
// that is not mapped faults at its first use, which guard turns into the same
// refusal; so the engine, which holds locks, is only ever given copies.
func ref[T any](p address) *T {
	if p+topBytes < topBytes+firstPage {
		panic(errBadPointer)
	}
	return (*T)(foreign(p))
}

// foreign makes a pointer of an address outside Go's heap, which the collector
// ignores. The type parameter tells "go vet" that this is meant.
func foreign[A address](p A) unsafe.Pointer { return unsafe.Pointer(p) }

// handleRef is ref for a handle that a call returns. It clears the handle at
// once, so that a bad pointer is found before something is created in vain.
func handleRef(p address) *uintptr {
	out := ref[uintptr](p)
	*out = 0
	return out
}

// tagOf returns the version tag that opens the struct at p.
func tagOf(p address) uint32 { return *ref[uint32](p) }

// tagFor returns the tag of a struct's given version: NVML_STRUCT_VERSION.
func tagFor[T any](version uint32) uint32 {
	var value T
	return uint32(unsafe.Sizeof(value)) | version<<24
}

// tagged is ref for a struct that must open with the given version tag.
func tagged[T any](p address, tag uint32) *T {
	if tagOf(p) != tag {
		panic(errBadVersion)
	}
	return ref[T](p)
}

// update writes back an argument if the engine changed its copy. A caller may
// well keep a setter's argument in read-only memory.
func update[T comparable](p address, value *T) {
	if target := ref[T](p); *target != *value {
		*target = *value
	}
}

// array returns the caller's n values of T at p.
func array[T any](p address, n int) []T {
	if n == 0 {
		return nil
	}
	return unsafe.Slice(ref[T](p), n)
}

// addressOf returns a pointer that the caller left inside a struct.
func addressOf[T any](field **T) address { return *(*address)(unsafe.Pointer(field)) }

// text copies the caller's NUL-terminated string.
func text(p address) string {
	for n := range maxTextBytes {
		if *ref[byte](p + address(n)) == 0 {
			return string(array[byte](p, n))
		}
	}
	panic(errBadPointer)
}

// reserve returns a zeroed T outside Go's heap, which C may keep for ever.
func reserve[T any]() *T {
	var value *T
	memory, err := syscall.Mmap(-1, 0, int(unsafe.Sizeof(*value)),
		syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS|syscall.MAP_NORESERVE)
	if err != nil {
		panic(refusal(nvml.ERROR_MEMORY))
	}
	return (*T)(unsafe.Pointer(&memory[0]))
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func narrow(n int) uint32 { return uint32(n) }

func flag(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
