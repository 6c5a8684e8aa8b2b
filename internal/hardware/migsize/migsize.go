// Package migsize holds the arithmetic that a MIG table has to agree with.
package migsize

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

// DefaultGPUBytes is the memory of a GPU whose profile has no memory block, which is an A100's.
const DefaultGPUBytes = 40 << 30

// Units returns how many memory units a board of width compute slices has.
func Units(width int) int { return 1 << bits.Len(uint(max(width, 1)-1)) }

var sizedName = lazy.Regexp(`^\d+g\.(\d+)gb`)

// MemoryForName returns the memory_mb values that a row with this name may
// have. A name that does not start like "1g.10gb" allows any but 0, and one
// with an absurd size allows none.
func MemoryForName(name string) (least, most uint64) {
	match := sizedName().FindStringSubmatch(name)
	if match == nil {
		return 1, math.MaxUint64
	}
	gigabytes, err := strconv.ParseUint(match[1], 10, 53)
	if err != nil {
		return 1, 0
	}
	nominal := gigabytes * 1024
	tolerance := max(nominal/16, 1024)
	return max(nominal, tolerance+1) - tolerance, nominal + tolerance
}

// A driver numbers a GPU's instances from 0, and has device minors for only so
// many GPU instances, and so many compute instances in each.
const (
	GPUInstanceIDs     = 15
	ComputeInstanceIDs = 8
)
