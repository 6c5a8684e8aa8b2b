// Command empty is the benchmark's yardstick: a Go shared library whose one
// export does nothing.
package main

import "C"

//export emptyExport
func emptyExport(device, out uintptr) int32 { return 0 }

func main() {}
