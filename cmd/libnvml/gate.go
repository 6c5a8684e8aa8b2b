//go:build linux && cgo

package main

// #include "gate.h"
import "C"

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// arguments are a call's C arguments, each widened to a word. The array in C has
// only as many as the call takes.
type arguments [6]uintptr

// boardsmithCall is the one way into Go. Every export calls it through gate.c.
//
//export boardsmithCall
func boardsmithCall(function int32, args uintptr) int32 {
	leaveRoomForSignals()
	a := (*arguments)(foreign(args))
	if function >= 0 {
		return exports[function](a)
	}
	return ownCall(function, a)
}

// ownCall answers the calls that are not generated.
func ownCall(function int32, a *arguments) int32 {
	switch function {
	case C.CALL_REFRESH:
		refresh()
	case C.CALL_ERROR_STRING:
		*ref[uintptr](a[1]) = errorString(nvml.Return(a[0]))
	case C.CALL_GET_EXPORT_TABLE:
		return getExportTable(a[0], a[1])
	case C.CALL_TABLE_SLOT:
		return tableCall(int32(a[0]), a[1], a[2], a[3], a[4], a[5])
	}
	return int32(nvml.SUCCESS)
}

// pollAgain, as a call's result, has gate.c repeat the call after a pause.
const pollAgain nvml.Return = C.POLL_AGAIN

// keepWaiting turns the time-out of one poll into pollAgain until the caller's time is up.
func keepWaiting(ret nvml.Return, timeoutMillis uint32) nvml.Return {
	if ret == nvml.ERROR_TIMEOUT && uint64(C.gate_waited_ms()) < uint64(timeoutMillis) {
		return pollAgain
	}
	return ret
}

// forked reports whether this process is a forked copy of the one that loaded the library.
func forked() bool { return C.gate_forked() != 0 }
