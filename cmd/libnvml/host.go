//go:build linux && cgo

package main

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"sync"
	"syscall"
	"unsafe"
)

// getenv reads the host's environment as it is now. Go's is a copy from when the
// library was loaded, which misses a setenv made before nvmlInit.
func getenv(name string) string {
	key := C.CString(name)
	defer C.free(unsafe.Pointer(key))
	return C.GoString(C.getenv(key))
}

// logf writes a line to standard error. os.Stderr would end the host if that is a
// broken pipe, even one that ignores SIGPIPE.
func logf(format string, args ...any) {
	_, _ = syscall.Write(syscall.Stderr, fmt.Appendf(nil, "boardsmith: "+format+"\n", args...))
}

var constants sync.Map

// constant returns a C string that lasts as long as the process.
func constant(s string) uintptr {
	p, known := constants.Load(s)
	if !known {
		p, _ = constants.LoadOrStore(s, uintptr(unsafe.Pointer(C.CString(s))))
	}
	return p.(uintptr)
}
