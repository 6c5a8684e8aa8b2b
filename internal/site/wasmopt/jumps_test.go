package wasmopt

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// In the functions made here, a call of coin gives a random condition, and any
// other call leaves its number in the trace.
const coin = 0

// randomFunction returns a function in the compiler's form, and its highest PC.
func randomFunction(random *rand.Rand) (code []instruction, lastPC int) {
	emit := func(op opcode, value int) { code = append(code, instruction{op: op, value: int64(value)}) }
	basicBlocks := 2 + random.IntN(9)
	var table []byte
	for basicBlock := range basicBlocks {
		table = append(table, slices.Repeat([]byte{byte(basicBlock)}, 1+random.IntN(3))...)
	}
	code = slices.Clone(prologue)
	emit(opBlock, noResult)
	emit(opLoop, noResult)
	for range basicBlocks {
		emit(opBlock, noResult)
	}
	emit(opLocalGet, localPC)
	code = append(code, instruction{op: opBrTable, operands: string(append(binary.AppendUvarint(nil, uint64(len(table)-1)), table...))})
	emit(opEnd, 0)
	jump := func(depth int) {
		emit(opI32Const, random.IntN(len(table)+1))
		emit(opLocalSet, localPC)
		emit(opBr, depth)
	}
	for loop := basicBlocks - 1; loop >= 0; loop-- {
		for range random.IntN(4) {
			emit(opCall, len(code))
			switch kind := random.IntN(8); kind {
			case 0:
				emit(opCall, coin)
				emit(opBrIf, loop+1)
			case 1:
				// An indirect call leaves its target in the PC.
				emit(opI32Const, random.IntN(len(table)))
				emit(opLocalSet, localPC)
			case 2:
				jump(loop)
			default:
				emit(opCall, coin)
				emit(opIf, noResult)
				if kind == 3 {
					emit(opCall, len(code))
				}
				jump(loop + 1)
				emit(opEnd, 0)
			}
		}
		emit(opEnd, 0)
	}
	emit(opUnreachable, 0)
	emit(opEnd, 0)
	emit(opCall, len(code))
	emit(opEnd, 0)
	return code, len(table)
}

// endOf returns where the block that opens at start ends.
func endOf(code []instruction, start int) int {
	for at, depth := start, 0; ; at++ {
		if code[at].op.opens() {
			depth++
		} else if code[at].op == opEnd {
			if depth--; depth == 0 {
				return at
			}
		}
	}
}

// trace runs such a function from a PC and returns its first calls.
func trace(code []instruction, pc int64, random *rand.Rand) (calls []int64) {
	var stack []int64
	var open []int
	pop := func() (top int64) {
		top, stack = stack[len(stack)-1], stack[:len(stack)-1]
		return top
	}
	at := len(prologue)
	branch := func(depth int64) {
		start := open[len(open)-1-int(depth)]
		if open, at = open[:len(open)-1-int(depth)], start-1; code[start].op != opLoop {
			at = endOf(code, start)
		}
	}
	for ; at < len(code)-1 && len(calls) < 60; at++ {
		switch in := code[at]; {
		case in.op == opIf && pop() == 0:
			at = endOf(code, at)
		case in.op.opens():
			open = append(open, at)
		case in.op == opEnd:
			open = open[:len(open)-1]
		case in.op == opBr, in.op == opBrIf && pop() != 0:
			branch(in.value)
		case in.op == opBrTable:
			// Its numbers are of one byte each.
			branch(int64(in.operands[1+min(uint32(pop()), uint32(in.operands[0]))]))
		case in.op == opCall && in.value == coin:
			stack = append(stack, random.Int64N(2))
		case in.op == opCall:
			calls = append(calls, in.value)
		case in.op == opI32Const:
			stack = append(stack, in.value)
		case in.op == opI32Add:
			stack = append(stack, pop()+pop())
		case in.op == opI32Eqz:
			stack = append(stack, 1-min(pop(), 1))
		case in.op == opLocalGet:
			stack = append(stack, pc)
		case in.op == opLocalSet:
			pc = pop()
		case in.op == opUnreachable:
			return calls
		}
	}
	return calls
}

func TestStraightenedCodeTakesTheSamePathFromEveryPC(t *testing.T) {
	for seed := range uint64(2000) {
		code, lastPC := randomFunction(rand.New(rand.NewPCG(seed, 0)))
		if _, ok := readFlow(code); !ok {
			t.Fatalf("seed %d: the form is not known", seed)
		}
		straight := straighten(code)
		for pc := range int64(lastPC + 1) {
			coins := func() *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(pc))) }
			if got, want := trace(straight, pc, coins()), trace(code, pc, coins()); !slices.Equal(got, want) {
				t.Fatalf("seed %d, PC %d: calls %v, want %v", seed, pc, got, want)
			}
		}
	}
}

func TestCodeThatReadsItsPCIsKept(t *testing.T) {
	code, _ := randomFunction(rand.New(rand.NewPCG(1, 0)))
	first := slices.IndexFunc(code, func(in instruction) bool { return in.op == opEnd }) + 1
	code = slices.Insert(code, first, instruction{op: opLocalGet, value: localPC}, instruction{op: opDrop})
	if !slices.Equal(straighten(code), code) {
		t.Error("it is rewritten")
	}
}
