package wasmopt

import (
	"bytes"
	"encoding/binary"
)

// Go's runtime finds the function of a PC in a table, findfunctab, which has a
// bucket for every 4,096 PCs. In WebAssembly each function has 65,536 PCs, so the
// table holds nothing but each function's number sixteen times over, and is yet
// a fifth of the module. A loop writes it much sooner than a browser unpacks it.
const (
	bucketBytes        = 20
	bucketsPerFunction = 16
)

// funcTable is where such buckets lie in memory.
type funcTable struct{ start, buckets int }

func (t funcTable) end() int { return t.start + t.buckets*bucketBytes }

func bucket(index int) []byte {
	content := make([]byte, bucketBytes)
	binary.LittleEndian.PutUint32(content, uint32(index/bucketsPerFunction))
	return content
}

// findFuncTable goes by the bytes alone, and takes only those that [funcTable.writer] gives back.
func findFuncTable(memory []byte) (t funcTable, ok bool) {
	var opening []byte
	for i := range 4 * bucketsPerFunction {
		opening = append(opening, bucket(i)...)
	}
	if t.start = bytes.Index(memory, opening); t.start < 0 {
		return t, false
	}
	for bytes.HasPrefix(memory[t.end():], bucket(t.buckets)) {
		t.buckets++
	}
	return t, true
}

// writer returns a function that writes the table into zeroed memory.
func (t funcTable) writer() function {
	const oneI32, unaligned = "\x01\x01\x7f", "\x00"
	constant := func(value int) instruction { return instruction{op: opI32Const, value: int64(value)} }
	index := instruction{op: opLocalGet}
	return function{locals: []byte(oneI32), code: []instruction{
		{op: opLoop, value: noResult},
		index, constant(bucketBytes), {op: opI32Mul},
		index, constant(bucketsPerFunction), {op: opI32DivU},
		{op: opI32Store, operands: unaligned, value: int64(t.start)},
		index, constant(1), {op: opI32Add}, {op: opLocalTee},
		constant(t.buckets), {op: opI32LtU}, {op: opBrIf},
		{op: opEnd},
		{op: opEnd},
	}}
}
