//go:build linux && cgo

// Command libnvml is libnvidia-ml.so.1: the engine behind NVML's C interface.
// "make library" builds it.
//
// The exports are generated from nvml.h and the engine's methods; see
// internal/gen. Where the two signatures do not line up, the export calls a
// function in this package that has its name without "nvml". Such a function
// gets the engine's objects in place of handles. It reads the caller's memory
// through the helpers in memory.go and writes it through those in results.go,
// which refuse the call on a bad argument.
//
// The library runs inside other people's programs, which may close its
// descriptors or fork. So no code that it reaches may set a timer, start a
// goroutine or open a file through package os. gate.c and refresh.go say why, and
// what takes their place. The settings below keep the runtime itself from holding
// the cgroup's files open.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
package main

//go:generate go run ./internal/gen

import (
	"runtime/debug"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/native"
)

func main() {}

// library holds the process's one node. It outlives nvmlShutdown, as GPUs do, so
// that handles and failures carry over to the next nvmlInit.
var library struct {
	sync.Mutex
	node  *engine.Node
	inits int
}

// load reads the profile on first use. The caller holds the library's lock.
func load() *engine.Node {
	if library.node == nil {
		defer limitMemory()()
		node, err := native.Open(native.Machine{Getenv: getenv, OnFault: report, Adjust: withoutTimers})
		if err != nil {
			report(err)
			panic(refusal(nvml.ERROR_UNKNOWN))
		}
		library.node = node
	}
	return library.node
}

func report(err error) { logf("%v", err) }

// enterEarly begins one of the calls that work before nvmlInit.
func enterEarly() *engine.Node {
	debug.SetPanicOnFault(true)
	library.Lock()
	defer library.Unlock()
	return load()
}

func libraryInit() nvml.Return    { return libraryInitWithFlags(0) }
func libraryInit_v2() nvml.Return { return libraryInitWithFlags(0) }

func libraryInitWithFlags(flags uint32) nvml.Return {
	library.Lock()
	defer library.Unlock()
	node := load()
	ret := node.InitWithFlags(flags)
	if ret == nvml.SUCCESS {
		library.inits++
		current.Store(node)
	}
	return ret
}

func shutdown() nvml.Return {
	library.Lock()
	defer library.Unlock()
	if library.inits == 0 {
		return nvml.ERROR_UNINITIALIZED
	}
	if library.inits--; library.inits == 0 {
		current.Store(nil)
	}
	return library.node.Shutdown()
}
