package migtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
)

// MemoryOf returns the bytes of memory that a GPU reports, from which the names of its profiles are computed.
func MemoryOf(gpu *profile.Device) uint64 {
	if gpu.Memory == nil {
		return migsize.DefaultGPUBytes
	}
	return gpu.Memory.TotalBytes
}

// ComputedName returns what mig-parted and Kubernetes call a device of so many compute
// slices in a row, on a GPU with so much memory. If that is 0, it goes by the row's name.
func ComputedName(row *mig.Row, computeSlices int, gpuMemoryBytes uint64) string {
	switch {
	case gpuMemoryBytes > 0:
		instance := migsize.Instance{Profile: row.Enum, Slices: row.Slices, ComputeSlices: computeSlices, MemoryMiB: row.MemoryMiB}
		return instance.Name(gpuMemoryBytes)
	case computeSlices != row.Slices:
		return strconv.Itoa(computeSlices) + "c." + row.Name
	}
	return row.Name
}

// Suggest returns the name that was most likely meant by one that the table
// lacks, or "". The usual mistake is another board's name, so it prefers the
// nearest width, suffix and size to a name that is merely spelled alike.
func Suggest(t *mig.Table, name string) string {
	if t == nil {
		return ""
	}
	name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "mig "), "nvidia.com/mig-")
	want, parsed := parseName(name)
	var names []string
	var sized []*mig.Row
	for _, row := range t.Rows {
		if _, ok := NamedSlices(row.Name); ok {
			sized = append(sized, row)
		}
		names = append(names, row.Name)
	}
	misspelled := want.gigabytes == 0 && want.suffix != ""
	if near := suggest.Nearest(name, names); !parsed || len(sized) == 0 || misspelled && near != "" {
		return near
	}
	best := slices.MinFunc(sized, func(a, b *mig.Row) int { return slices.Compare(want.distance(a), want.distance(b)) })
	for _, part := range best.Computes.Rows {
		if part.Slices == want.computeSlices {
			return part.Name
		}
	}
	return best.Name
}

// distance says how far a row is from the name: in width, then in suffix, then in
// memory. A row without a suffix is nearer than one with another suffix.
func (want nameParts) distance(row *mig.Row) []int {
	has, _ := parseName(strings.ToLower(row.Name))
	gap := func(a, b int) int { return max(a-b, b-a) }
	suffix := 2
	// Kubernetes writes +me as .me.
	if strings.TrimLeft(has.suffix, "+.") == strings.TrimLeft(want.suffix, "+.") {
		suffix = 0
	} else if has.suffix == "" {
		suffix = 1
	}
	return []int{gap(has.slices, want.slices), suffix, gap(has.gigabytes, want.gigabytes)}
}

// nameParts is a name such as "1c.3g.20gb+me" taken apart.
type nameParts struct {
	computeSlices, slices, gigabytes int
	suffix                           string
}

func parseName(name string) (parts nameParts, ok bool) {
	number := func(unit string) (int, bool) {
		digits, rest, found := strings.Cut(name, unit)
		n, err := strconv.ParseUint(digits, 10, 24)
		if !found || err != nil {
			return 0, false
		}
		name = rest
		return int(n), true
	}
	parts.computeSlices, _ = number("c.")
	if parts.slices, ok = number("g"); ok {
		name = strings.TrimPrefix(name, ".")
		parts.gigabytes, _ = number("gb")
	}
	parts.suffix = name
	return parts, ok
}

// NamedSlices returns the width that a name claims, as 3 for "3g.20gb", or
// false if it claims none.
func NamedSlices(name string) (int, bool) {
	parts, ok := parseName(name)
	return parts.slices, ok
}

// NamedMiB returns the memory that a name claims, as 20480 for "3g.20gb", or 0 if it claims none.
func NamedMiB(name string) uint64 {
	parts, _ := parseName(name)
	return uint64(parts.gigabytes) << 10
}
