//go:build linux && cgo

package main

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func attempt(call func()) (ret nvml.Return) {
	var code int32
	defer func() { ret = nvml.Return(code) }()
	code = unfinished
	defer guard(&code)
	call()
	return nvml.SUCCESS
}

func TestFullTableDropsOnlyWhatIsGone(t *testing.T) {
	objects := table[bool]{gone: func(destroyed *bool) bool { return *destroyed }}
	first, second := new(bool), new(bool)
	stale, live := objects.handle(first), objects.handle(second)
	for range maxHandles - 2 {
		objects.handle(new(bool))
	}
	if ret := attempt(func() { objects.handle(new(bool)) }); ret != nvml.ERROR_INSUFFICIENT_RESOURCES {
		t.Errorf("a full table answers %v", ret)
	}

	*first = true
	third := new(bool)
	if handle := objects.handle(third); objects.get(handle) != third || objects.get(live) != second || objects.find(stale) != nil {
		t.Error("the new object did not take the place of the destroyed one")
	}
}

func TestHandlesPointToReadableMemory(t *testing.T) {
	var objects table[bool]
	if word := *ref[uint64](objects.handle(new(bool))); word != 0 {
		t.Errorf("read %#x", word)
	}
}
