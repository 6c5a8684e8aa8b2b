package engine

import (
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// HasFunction reports whether the node's driver has a C function, such as
// "nvmlDeviceGetMemoryInfo_v2". One that it lacks answers
// ERROR_FUNCTION_NOT_FOUND. The answer never changes, and is worth keeping.
func (n *Node) HasFunction(name string) bool { return drivers.FunctionAdded(name) <= n.driver }

// majorVersion returns a version's first number, or 0 if it has none. Every
// gate opens at the start of a major version, so the rest never matters.
func majorVersion(version string) int {
	first, _, _ := strings.Cut(version, ".")
	major, _ := strconv.Atoi(first)
	return max(major, 0)
}
