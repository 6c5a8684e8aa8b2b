package engine

import (
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// These helpers turn a profile's values into NVML's answers. Those that take a
// return code keep an earlier failure, so they can be nested, innermost first.

// block returns a block's value, all zero if the block is left out.
func block[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// given answers with a value, or ERROR_NOT_SUPPORTED if it is zero.
func given[T comparable](value T, ret nvml.Return) (T, nvml.Return) {
	var zero T
	return value, supported(value != zero, ret)
}

// supported turns success into ERROR_NOT_SUPPORTED unless ok.
func supported(ok bool, ret nvml.Return) nvml.Return {
	if ret == nvml.SUCCESS && !ok {
		return nvml.ERROR_NOT_SUPPORTED
	}
	return ret
}

// valid turns success into ERROR_INVALID_ARGUMENT unless ok.
func valid(ok bool, ret nvml.Return) nvml.Return {
	if ret == nvml.SUCCESS && !ok {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return ret
}

// answer returns value on success and the zero value otherwise.
func answer[T any](value T, ret nvml.Return) (T, nvml.Return) {
	if ret != nvml.SUCCESS {
		var zero T
		return zero, ret
	}
	return value, ret
}

// flag returns 1 for true, as NVML's structs and EnableState have it.
func flag[T ~uint32 | ~int32 | ~int](set bool) T {
	if set {
		return 1
	}
	return 0
}

// within reports whether an enum's value is one of the count that NVML defines.
func within[T ~int32 | ~int](value, count T) bool { return value >= 0 && value < count }

// narrow returns the uint32 that is nearest to value.
func narrow(value int) uint32 { return uint32(min(max(int64(value), 0), math.MaxUint32)) }

// bounded keeps a profile's number small enough that sums and products of such
// numbers cannot overflow.
func bounded(value int) int64 { return min(max(int64(value), -1<<28), 1<<28) }

// sum adds counters, stopping at the largest value.
func sum(a, b uint64) uint64 { return a + min(b, math.MaxUint64-a) }

// mebibytes returns a size in bytes, capped below the value that means "not available".
func mebibytes(count uint64) uint64 { return min(count, math.MaxUint64>>20) << 20 }
