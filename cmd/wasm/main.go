// Command wasm is the page. It is built with GOOS=js GOARCH=wasm.
package main

import (
	"runtime/debug"

	"github.com/boardsmith-dev/boardsmith/ui"
)

func main() {
	// The live heap is a few megabytes, so by default the collector would run
	// on nearly every keystroke.
	debug.SetGCPercent(400)
	ui.Run()
}
