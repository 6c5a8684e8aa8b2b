package wasmopt

import (
	"encoding/binary"
	"slices"
)

type opcode byte

// The opcodes that are told apart. A pair of first and last spans a range.
const (
	opUnreachable  opcode = 0x00
	opNop          opcode = 0x01
	opBlock        opcode = 0x02
	opLoop         opcode = 0x03
	opIf           opcode = 0x04
	opElse         opcode = 0x05
	opEnd          opcode = 0x0b
	opBr           opcode = 0x0c
	opBrIf         opcode = 0x0d
	opBrTable      opcode = 0x0e
	opReturn       opcode = 0x0f
	opCall         opcode = 0x10
	opCallIndirect opcode = 0x11
	opDrop         opcode = 0x1a
	opSelect       opcode = 0x1b
	opLocalGet     opcode = 0x20
	opLocalSet     opcode = 0x21
	opLocalTee     opcode = 0x22
	opGlobalGet    opcode = 0x23
	opGlobalSet    opcode = 0x24
	opFirstLoad    opcode = 0x28
	opLastLoad     opcode = 0x35
	opFirstStore   opcode = 0x36
	opI32Store     opcode = 0x36
	opLastStore    opcode = 0x3e
	opMemorySize   opcode = 0x3f
	opMemoryGrow   opcode = 0x40
	opI32Const     opcode = 0x41
	opI64Const     opcode = 0x42
	opF32Const     opcode = 0x43
	opF64Const     opcode = 0x44
	opI32Eqz       opcode = 0x45
	opI32Eq        opcode = 0x46
	opI32LtU       opcode = 0x49
	opI64Eqz       opcode = 0x50
	opI32Add       opcode = 0x6a
	opI32Mul       opcode = 0x6c
	opI32DivU      opcode = 0x6e
	opI64Add       opcode = 0x7c
	opWrap         opcode = 0xa7 // i32.wrap_i64
	opExtend       opcode = 0xad // i64.extend_i32_u
	opFirstNumeric opcode = 0x45
	opLastNumeric  opcode = 0xc4
	opPrefixed     opcode = 0xfc

	// noResult is the type of a block that takes and leaves nothing.
	noResult = -0x40
)

// instruction is one step of a function.
type instruction struct {
	op opcode
	// value is a constant, an index, a label's depth, a block's type or an offset in memory.
	value int64
	// operands are any others, as they were written. They come before the value.
	operands string
}

// function is a function's body.
type function struct {
	locals []byte
	code   []instruction
}

func readFunction(body []byte) (f function, ok bool) {
	r := reader{rest: body}
	for groups := r.number(); groups > 0 && !r.failed; groups-- {
		r.number()
		r.byte()
	}
	f.locals = body[:len(body)-len(r.rest)]
	for len(r.rest) > 0 && !r.failed {
		f.code = append(f.code, r.instruction())
	}
	return f, !r.failed
}

func (op opcode) isSigned() bool {
	return op.opens() || op == opI32Const || op == opI64Const
}

func (op opcode) isIndexed() bool {
	return op == opBr || op == opBrIf || op == opCall || op >= opLocalGet && op <= opGlobalSet
}

func (op opcode) loads() bool  { return op >= opFirstLoad && op <= opLastLoad }
func (op opcode) stores() bool { return op >= opFirstStore && op <= opLastStore }

// opens reports whether the instruction starts what an end closes.
func (op opcode) opens() bool { return op == opBlock || op == opLoop || op == opIf }

func (r *reader) instruction() instruction {
	in := instruction{op: opcode(r.byte())}
	switch {
	case in.op.isSigned():
		in.value = r.signed()
	case in.op.isIndexed():
		in.value = int64(r.number())
	case in.op.loads(), in.op.stores():
		alignment := r.take(1)
		in.operands, in.value = string(alignment), int64(r.number())
	default:
		start := r.rest
		r.skipOperands(in.op)
		in.operands = string(start[:len(start)-len(r.rest)])
	}
	return in
}

func (r *reader) skipOperands(op opcode) {
	const lastTruncation, memoryCopy, memoryFill = 7, 10, 11
	switch {
	case op == opBrTable:
		for labels := r.number() + 1; labels > 0 && !r.failed; labels-- {
			r.number()
		}
	case op == opCallIndirect:
		r.number()
		r.number()
	case op == opMemorySize, op == opMemoryGrow:
		r.number()
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opPrefixed:
		switch second := r.number(); {
		case second == memoryCopy:
			r.expect("\x00\x00")
		case second == memoryFill:
			r.expect("\x00")
		case second > lastTruncation:
			r.failed = true
		}
	case op >= opFirstNumeric && op <= opLastNumeric:
	case !slices.Contains([]opcode{opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect}, op):
		r.failed = true
	}
}

func (f function) bytes() []byte {
	out := slices.Clone(f.locals)
	for _, in := range f.code {
		out = append(append(out, byte(in.op)), in.operands...)
		switch {
		case in.op.isSigned():
			out = appendSigned(out, in.value)
		case in.op.isIndexed(), in.op.loads(), in.op.stores():
			out = binary.AppendUvarint(out, uint64(in.value))
		}
	}
	return out
}

// The locals of a function that follows Go's calling convention.
const (
	// localPC is the parameter: the place to resume at, or 0 to start.
	localPC = 0
	// localSP is a copy of the stack pointer, which is global 0.
	localSP = 1
)

// prologue starts every such function.
var prologue = []instruction{{op: opGlobalGet}, {op: opLocalSet, value: localSP}}

// isCompiled tells those functions from the runtime's few that have a convention of their own.
func (f function) isCompiled() bool {
	return len(f.code) > len(prologue) && slices.Equal(f.code[:len(prologue)], prologue)
}
