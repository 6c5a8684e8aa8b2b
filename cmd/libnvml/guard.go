//go:build linux && cgo

package main

import (
	"math"
	"runtime/debug"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// A refusal is the panic that ends a call whose arguments break the C contract.
// Panicking lets the checks sit inside the expressions that read the arguments.
type refusal nvml.Return

const (
	errUninitialized = refusal(nvml.ERROR_UNINITIALIZED)
	errBadHandle     = refusal(nvml.ERROR_INVALID_ARGUMENT)
	errBadPointer    = refusal(nvml.ERROR_INVALID_ARGUMENT)
	errBadVersion    = refusal(nvml.ERROR_ARGUMENT_VERSION_MISMATCH)
)

// current is the node between nvmlInit and the last nvmlShutdown, else nil.
var current atomic.Pointer[engine.Node]

// enter begins a call that needs nvmlInit. The caller has deferred guard.
func enter() *engine.Node {
	node := current.Load()
	if node == nil {
		panic(errUninitialized)
	}
	debug.SetPanicOnFault(true)
	return node
}

// requireFunction refuses a call that the profile's driver is too old to have.
func requireFunction(node *engine.Node, name string) {
	if !node.HasFunction(name) {
		panic(refusal(nvml.ERROR_FUNCTION_NOT_FOUND))
	}
}

// missingAsUnsupported changes the result of a call that the driver is too old to have.
func missingAsUnsupported(status *int32) {
	if nvml.Return(*status) == nvml.ERROR_FUNCTION_NOT_FOUND {
		*status = int32(nvml.ERROR_NOT_SUPPORTED)
	}
}

// unfinished is a call's status until it returns.
const unfinished = math.MinInt32

// guard turns a panic into the call's result, so that none reaches the host. The
// caller first sets status to unfinished, which is quicker to test than recover.
func guard(status *int32) {
	if *status == unfinished {
		*status = int32(statusOf(recover()))
	}
}

func statusOf(cause any) nvml.Return {
	switch cause := cause.(type) {
	case refusal:
		return nvml.Return(cause)
	case interface{ Addr() uintptr }:
		return nvml.ERROR_INVALID_ARGUMENT
	}
	logf("internal error: %v\n%s", cause, debug.Stack())
	return nvml.ERROR_UNKNOWN
}

// unsupported answers a call that the engine does not model.
func unsupported(name string) nvml.Return {
	if strict {
		logf("%s is not modelled and answers NOT_SUPPORTED", name)
	}
	return nvml.ERROR_NOT_SUPPORTED
}
