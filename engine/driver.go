package engine

import (
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// HasFunction reports whether the node's driver has a C function, such as
// "nvmlDeviceGetMemoryInfo_v2". One that it lacks answers
// ERROR_FUNCTION_NOT_FOUND. The answer never changes, and is worth keeping.
func (n *Node) HasFunction(name string) bool { return drivers.FunctionAdded(name) <= n.driver }
