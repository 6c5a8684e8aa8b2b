package drivers

import (
	"strconv"
	"strings"
)

// Version holds the numbers of a dotted version, such as 550, 163 and 1 for "550.163.01".
type Version []int

// ParseVersion returns the numbers that a version starts with, and whether they are all of it.
func ParseVersion(text string) (version Version, complete bool) {
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return version, false
		}
		version = append(version, int(number))
	}
	return version, true
}

// Branch returns the first number of a driver version, or 0 if it has none.
// Every driver gate opens at the start of a branch.
func Branch(text string) int {
	version, _ := ParseVersion(text)
	return version.At(0)
}

// At returns the number at a position, or 0 past the end.
func (v Version) At(position int) int {
	if position < len(v) {
		return v[position]
	}
	return 0
}
