package wasmopt

import (
	"math"
	"slices"
)

// simplify shortens what comes of Go's keeping every value in 64 bits, where
// addresses and conditions have 32.
func simplify(code []instruction) []instruction {
	out := make(sequence, 0, len(code))
	for _, in := range code {
		out.add(in)
	}
	return out
}

// sequence is code that is shortened at its end as it grows.
type sequence []instruction

func (s sequence) endsWith(ops ...opcode) bool {
	return len(s) >= len(ops) && slices.EqualFunc(s[len(s)-len(ops):], ops, func(in instruction, op opcode) bool { return in.op == op })
}

func (s *sequence) pop() instruction {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

func (s *sequence) add(in instruction) {
	tests := in.op == opIf || in.op == opBrIf
	switch {
	case in.op == opNop:
	case in.op == opWrap && s.endsWith(opExtend):
		s.pop()
	case in.op == opWrap && s.endsWith(opI64Const):
		s.add(instruction{op: opI32Const, value: int64(int32(s.pop().value))})
	case in.op == opWrap && s.endsWith(opExtend, opI64Const, opI64Add):
		s.pop()
		addend := s.pop()
		s.pop()
		*s = append(*s, instruction{op: opI32Const, value: int64(int32(addend.value))}, instruction{op: opI32Add})
	case in.op == opI64Eqz && s.endsWith(opExtend):
		s.pop()
		s.add(instruction{op: opI32Eqz})
	case tests && s.endsWith(opI32Eqz, opI32Eqz):
		s.pop()
		s.pop()
		s.add(in)
	case in.op.loads():
		s.access(in, len(*s))
	case in.op.stores():
		s.access(in, s.startOfValue())
	default:
		*s = append(*s, in)
	}
}

// access adds a load or a store whose address is computed just before end. If
// that is a slot on the stack, its distance becomes part of the offset. The two
// differ only for a stack that wraps around the end of memory.
func (s *sequence) access(in instruction, end int) {
	if address := (*s)[:end]; address.endsWith(opLocalGet, opI32Const, opI32Add) && address[end-3].value == localSP {
		if distance := address[end-2].value; distance >= 0 && distance+in.value <= math.MaxInt32 {
			in.value += distance
			*s = slices.Delete(*s, end-2, end)
		}
	}
	*s = append(*s, in)
}

// startOfValue returns where the code of the value on top of the stack starts,
// or 0 unless it is of the simplest kind.
func (s sequence) startOfValue() int {
	wanted := 1
	for i, in := range slices.Backward(s) {
		switch {
		case in.op == opLocalGet, in.op >= opI32Const && in.op <= opF64Const:
			wanted--
		case in.op == opI64Add, in.op == opI32Add:
			wanted++
		case !in.op.loads() && in.op != opWrap && in.op != opExtend:
			return 0
		}
		if wanted == 0 {
			return i
		}
	}
	return 0
}
