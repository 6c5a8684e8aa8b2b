//go:build linux && cgo

package main

import (
	"slices"
	"unsafe"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The ways in which NVML's calls hand back a value, a text or a list.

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
