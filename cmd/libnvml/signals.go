//go:build linux && cgo

package main

// leaveRoomForSignals begins every call. A handler that the host installed without
// SA_ONSTACK runs on whichever stack is current, and a goroutine's has 4 KiB.
// Blocking signals for the call would cost several times the call itself.
//
// Inlined, it adds 64 KiB to its caller's frame that are never touched. Go grows a
// stack by doubling it, so nearly 64 KiB more lie free below for a handler to use.
func leaveRoomForSignals() {
	if never {
		var ballast [64 << 10]byte
		keep(&ballast[0])
	}
}

// never is false, which the compiler cannot know of a variable.
var never bool

//go:noinline
func keep(*byte) {}
