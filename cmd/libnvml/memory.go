//go:build linux && cgo

package main

import (
	"slices"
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

// foreign makes a pointer of an address outside Go's heap, where the collector
// has no say. The type parameter tells "go vet" that this is meant.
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

// put stores a call's result if it succeeded.
func put[T any](out *T, value T, ret nvml.Return) nvml.Return {
	if ret == nvml.SUCCESS {
		*out = value
	}
	return ret
}

// putTagged is put for a struct that keeps the caller's version tag.
func putTagged[T any](out *T, value T, ret nvml.Return) nvml.Return {
	*(*uint32)(unsafe.Pointer(&value)) = *(*uint32)(unsafe.Pointer(out))
	return put(out, value, ret)
}

// putText writes s and its NUL to a buffer of size bytes. A buffer that is too
// small is left holding the empty string.
func putText(p address, size uint32, s string) nvml.Return {
	if len(s) >= int(size) {
		if size > 0 {
			*ref[byte](p) = 0
		}
		return nvml.ERROR_INSUFFICIENT_SIZE
	}
	buffer := array[byte](p, len(s)+1)
	buffer[copy(buffer, s)] = 0
	return nvml.SUCCESS
}

// putSizedText is putText for the calls that report the size needed when they
// have too little. Otherwise size stays, since nvidia-smi uses it for its next call.
func putSizedText(p address, size *uint32, s string) nvml.Return {
	capacity := *size
	if p == 0 {
		capacity = 0
	}
	ret := putText(p, capacity, s)
	if ret == nvml.ERROR_INSUFFICIENT_SIZE {
		*size = uint32(len(s) + 1)
	}
	return ret
}

// putList is how most calls return a list: count arrives as the capacity and
// leaves as the length, and a short array gets INSUFFICIENT_SIZE. Only an array
// with no capacity may be null.
func putList[T any](p address, count *uint32, items []T) nvml.Return {
	capacity := int(*count)
	if p == 0 && capacity > 0 {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	*count = uint32(len(items))
	if capacity < len(items) {
		return nvml.ERROR_INSUFFICIENT_SIZE
	}
	copy(array[T](p, len(items)), items)
	return nvml.SUCCESS
}

// putListOrCount is putList for the calls whose size query, a count of zero,
// succeeds.
func putListOrCount[T any](p address, count *uint32, items []T) nvml.Return {
	if *count == 0 {
		*count = uint32(len(items))
		return nvml.SUCCESS
	}
	return putList(p, count, items)
}

// putUtilization is putList for the calls where a null array is the size query,
// whatever count holds.
func putUtilization[T any](p address, count *uint32, items []T) nvml.Return {
	if p == 0 {
		*count = 0
	}
	return putList(p, count, items)
}

// putLatest returns as many of the newest samples as fit. A null array asks
// for their number.
func putLatest[T any](p address, count *uint32, items []T) nvml.Return {
	if p != 0 {
		if *count == 0 {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		items = items[max(len(items)-int(*count), 0):]
	}
	return putAllOrCount(p, count, items)
}

// putAll is for the MIG calls whose count is only a result: the caller
// promises room for as many as the profile allows.
func putAll[T any](p address, count *uint32, items []T) nvml.Return {
	copy(unsafe.Slice(ref[T](p), len(items)), items)
	*count = uint32(len(items))
	return nvml.SUCCESS
}

// putAllOrCount is putAll where a null array asks for the count.
func putAllOrCount[T any](p address, count *uint32, items []T) nvml.Return {
	if p == 0 {
		*count = uint32(len(items))
		return nvml.SUCCESS
	}
	return putAll(p, count, items)
}

// putPrefix is put for the first size bytes of value, for callers that know a
// struct from before it grew at the end.
func putPrefix[T any](p address, value T, size uintptr, ret nvml.Return) nvml.Return {
	if out := array[byte](p, int(size)); ret == nvml.SUCCESS {
		copy(out, unsafe.Slice((*byte)(unsafe.Pointer(&value)), size))
	}
	return ret
}

// putVersion is putTagged for a struct whose versions, with the given tags, are
// each a prefix of the next.
func putVersion[T any](p address, get func() (T, nvml.Return), tags ...uint32) nvml.Return {
	const sizeBits = 1<<24 - 1
	tag := tagOf(p)
	if !slices.Contains(tags, tag) {
		panic(errBadVersion)
	}
	value, ret := get()
	*(*uint32)(unsafe.Pointer(&value)) = tag
	return putPrefix(p, value, uintptr(tag&sizeBits), ret)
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
