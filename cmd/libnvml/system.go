//go:build linux && cgo

package main

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func errorString(result nvml.Return) uintptr { return constant(current.Load().ErrorString(result)) }

func systemGetDriverBranch(info address, length uint32) nvml.Return {
	branch, ret := enterEarly().SystemGetDriverBranch()
	out := tagged[nvml.SystemDriverBranchInfo](info, tagFor[nvml.SystemDriverBranchInfo_v1](1))
	if ret == nvml.SUCCESS && len(nvml.Text(branch.Branch[:])) >= int(length) {
		return nvml.ERROR_INSUFFICIENT_SIZE
	}
	return putTagged(out, branch, ret)
}

// systemGetProcessName cuts the name to fit, unlike every other string.
func systemGetProcessName(node *engine.Node, pid uint32, buffer address, length uint32) nvml.Return {
	if ref[byte](buffer); length == 0 {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	name, ret := node.SystemGetProcessName(int(pid))
	if ret != nvml.SUCCESS {
		return ret
	}
	return putText(buffer, length, name[:min(len(name), int(length)-1)])
}

func systemGetCPER_v1(node *engine.Node, request address) nvml.Return {
	const maxBytes = 1 << 16 // far more than the records of eight GPUs
	cper := ref[nvml.GetCPER_v1](request)
	cursor := cper.Cursor
	out := array[byte](addressOf(&cper.Buffer), int(min(cper.BufferSize, maxBytes)))
	records := slices.Clone(out)
	size, ret := node.SystemGetCPER_v1(&cursor, records)
	if ret == nvml.SUCCESS || ret == nvml.ERROR_INSUFFICIENT_SIZE {
		copy(out, records)
		cper.Cursor, cper.BufferSize = cursor, uint32(size)
	}
	return ret
}
