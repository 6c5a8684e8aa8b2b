// Package version says which Boardsmith a program was built from.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// stamped is set by the linker in builds that make starts.
var stamped string

// String returns what --version prints, such as "v1.2.0 (go1.26.8 linux/amd64)".
func String() string {
	return fmt.Sprintf("%s (%s %s/%s)", name(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func name() string {
	if stamped != "" {
		return stamped
	}
	// The go command records the version that it installed, or a checkout's commit.
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
