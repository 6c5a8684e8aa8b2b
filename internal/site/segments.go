package site

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Parts of the WebAssembly binary format.
const (
	wasmHeaderBytes = 8
	dataSection     = 11
	// dataCountSection is there if the code refers to segments by number.
	dataCountSection = 12
	// A segment of memory 0 starts with its address, as the expression "i32.const N; end".
	beforeAddress, afterAddress = "\x00\x41", "\x0b"
)

// joinSegments gives a WebAssembly module one data segment that fills memory
// just as its many did. Go's linker starts another after every run of zeros,
// 100,000 in all, and their addresses compress far worse than zeros do. A
// module of a form that is not known here is returned as it is.
func joinSegments(module []byte) []byte {
	r := wasmReader{rest: module}
	r.take(wasmHeaderBytes)
	for len(r.rest) > 0 && !r.failed {
		before, id := module[:len(module)-len(r.rest)], r.number()
		content := r.take(r.number())
		if id == dataCountSection {
			break
		}
		if id != dataSection {
			continue
		}
		memory, ok := initialMemory(content)
		if !ok {
			break
		}
		head := binary.AppendUvarint([]byte("\x01"+beforeAddress+"\x00"+afterAddress), uint64(len(memory)))
		return slices.Concat(before, binary.AppendUvarint([]byte{dataSection}, uint64(len(head)+len(memory))), head, memory, r.rest)
	}
	return module
}

// initialMemory returns what a data section puts in memory, from address 0.
func initialMemory(section []byte) (memory []byte, ok bool) {
	r := wasmReader{rest: section}
	for count := r.number(); count > 0 && !r.failed; count-- {
		r.expect(beforeAddress)
		// The address is signed, but never negative, and so reads the same as an unsigned number.
		address := r.number()
		r.expect(afterAddress)
		data := r.take(r.number())
		memory = append(memory, make([]byte, max(address+len(data)-len(memory), 0))...)
		copy(memory[address:], data)
	}
	return memory, !r.failed && len(r.rest) == 0
}

// wasmReader gives zero values once it has failed.
type wasmReader struct {
	rest   []byte
	failed bool
}

func (r *wasmReader) take(count int) (taken []byte) {
	if r.failed = r.failed || count > len(r.rest); !r.failed {
		taken, r.rest = r.rest[:count], r.rest[count:]
	}
	return taken
}

func (r *wasmReader) expect(text string) {
	r.failed = !bytes.Equal(r.take(len(text)), []byte(text))
}

func (r *wasmReader) number() int {
	const largest = 1 << 30
	value, size := binary.Uvarint(r.rest)
	if r.failed = r.failed || size <= 0 || value > largest; r.failed {
		return 0
	}
	r.take(size)
	return int(value)
}
