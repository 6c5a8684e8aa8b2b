//go:build linux && cgo

package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	// tracing logs every call on standard error.
	tracing = os.Getenv("MOCK_NVML_DEBUG") != ""
	// strict names each call that the engine does not model.
	strict = os.Getenv("MOCK_NVML_STRICT") != ""
)

// A shown is an argument that the log prints as more than a number. It is read
// once the call has returned, so that results show too.
type shown interface {
	show(succeeded bool) string
}

// trace logs a finished call.
func trace(code *int32, call string, args ...any) {
	ret := nvml.Return(*code)
	if ret == pollAgain {
		return
	}
	values := convertAll(args, func(arg any) (value any) {
		defer func() {
			if recover() != nil {
				value = "?"
			}
		}()
		debug.SetPanicOnFault(true)
		if arg, ok := arg.(shown); ok {
			return arg.show(ret == nvml.SUCCESS)
		}
		return arg
	})
	logf("%s = %v", fmt.Sprintf(call, values...), ret)
}

type shownAddress address

func (p shownAddress) show(bool) string {
	if p == 0 {
		return "NULL"
	}
	return fmt.Sprintf("%#x", address(p))
}

type shownNumber[T int32 | uint32 | uint64] address

func (p shownNumber[T]) show(succeeded bool) string {
	if p == 0 || !succeeded {
		return shownAddress(p).show(succeeded)
	}
	return fmt.Sprintf("&%d", *ref[T](address(p)))
}

// shownText is a string argument, and shownBuffer a string result.
type (
	shownText   address
	shownBuffer address
)

func (p shownText) show(bool) string {
	if p == 0 {
		return "NULL"
	}
	return strconv.Quote(text(address(p)))
}

func (p shownBuffer) show(succeeded bool) string {
	if !succeeded {
		return shownAddress(p).show(succeeded)
	}
	return shownText(p).show(succeeded)
}

type shownDevice uintptr

func (handle shownDevice) show(succeeded bool) string {
	if device := deviceTable.find(uintptr(handle)); device != nil {
		if isPart, _ := device.IsMigDeviceHandle(); isPart {
			return fmt.Sprintf("GPU%d.MIG@%#x", device.PhysicalIndex(), uintptr(handle))
		}
		return fmt.Sprintf("GPU%d", device.PhysicalIndex())
	}
	return shownAddress(handle).show(succeeded)
}

// shownFields prints each field as id/scope, with its status if it failed.
type shownFields struct {
	values address
	count  int32
}

func (f shownFields) show(succeeded bool) string {
	if !succeeded {
		return shownAddress(f.values).show(succeeded)
	}
	fields := convertAll(array[nvml.FieldValue](f.values, int(f.count)), func(field nvml.FieldValue) string {
		name := fmt.Sprintf("%d/%d", field.FieldId, field.ScopeId)
		if ret := nvml.Return(field.NvmlReturn); ret != nvml.SUCCESS {
			return name + ":" + ret.String()
		}
		return name
	})
	return "[" + strings.Join(fields, " ") + "]"
}
