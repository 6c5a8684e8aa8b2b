package wasmopt

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// In the functions made here, a call of coin gives a random condition, and any
// other call leaves its number in the trace. After a call of panicking, the goroutine is always suspended.
const coin, panicking = 0, 1

// randomFunction returns a function in the compiler's form, and the PCs at which Go can enter it.
func randomFunction(random *rand.Rand) (code []instruction, entries []int64) {
	emit := func(op opcode, value int) { code = append(code, instruction{op: op, value: int64(value)}) }
	basicBlocks := 2 + random.IntN(14)
	var table []byte
	for basicBlock := range basicBlocks {
		table = append(table, slices.Repeat([]byte{byte(basicBlock)}, 1+random.IntN(3))...)
	}
	enter := func(basicBlock int) {
		for pc, b := range table {
			if int(b) == basicBlock {
				entries = append(entries, int64(pc))
			}
		}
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
	call := func(callee, exit int) {
		for range stepsOfCall - stepsAfterCall - 1 {
			emit(opNop, 0)
		}
		emit(opCall, callee)
		emit(opNop, 0)
		emit(opNop, 0)
		emit(opBrIf, exit)
	}
	enter(0)
	for basicBlock := range basicBlocks {
		loop, start := basicBlocks-1-basicBlock, len(code)
		for range random.IntN(3) {
			emit(opCall, len(code))
			kind := random.IntN(6)
			if kind == 0 {
				// An indirect call leaves its target in the PC.
				emit(opI32Const, random.IntN(len(table)))
				emit(opLocalSet, localPC)
				continue
			}
			emit(opCall, coin)
			emit(opIf, noResult)
			switch kind {
			case 1:
				call(panicking, loop+2)
			case 2:
				emit(opCall, len(code))
				jump(loop + 1)
			default:
				jump(loop + 1)
			}
			emit(opEnd, 0)
		}
		switch random.IntN(6) {
		case 0:
			emit(opCall, len(code))
			jump(loop)
		case 1:
			call(panicking, loop+1)
		case 2, 3:
			if len(code) == start {
				enter(basicBlock)
			}
			call(coin, loop+1)
			enter(basicBlock + 1)
		}
		emit(opEnd, 0)
	}
	emit(opUnreachable, 0)
	emit(opEnd, 0)
	emit(opCall, len(code))
	emit(opEnd, 0)
	return code, entries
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
			if calls = append(calls, in.value); in.value == panicking {
				stack = append(stack, 1)
			}
		case in.op == opI32Const:
			stack = append(stack, in.value)
		case in.op == opI32Eq, in.op == opI32LtU:
			right, left := pop(), pop()
			if stack = append(stack, 0); in.op == opI32Eq && left == right || in.op == opI32LtU && left < right {
				stack[len(stack)-1] = 1
			}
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

func TestStraightenedCodeTakesTheSamePathFromEveryEntry(t *testing.T) {
	for seed := range uint64(5000) {
		code, entries := randomFunction(rand.New(rand.NewPCG(seed, 0)))
		if _, ok := readFlow(code); !ok {
			t.Fatalf("seed %d: the form is not known", seed)
		}
		straight := straighten(code, functionSet{panicking: true})
		for _, pc := range entries {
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
	if !slices.Equal(straighten(code, functionSet{panicking: true}), code) {
		t.Error("it is rewritten")
	}
}

func TestOnlyACycleBecomesALoop(t *testing.T) {
	// Go puts rare code last, and jumps back from there.
	for name, c := range map[string]struct {
		jumps [][]int
		want  string
	}{
		"rare code":             {[][]int{{1, 3}, {2}, {}, {1}}, "0 3 1 2"},
		"a test in the middle":  {[][]int{{2}, {2}, {1, 3}, {}}, "0 (2 1) 3"},
		"rare code in a loop":   {[][]int{{1}, {2, 4}, {1, 3}, {}, {2}}, "0 (1 4 2) 3"},
		"a loop within another": {[][]int{{1}, {2, 4}, {2, 3}, {1}, {}}, "0 (1 (2) 3) 4"},
	} {
		var f flow
		var all []int
		for from, targets := range c.jumps {
			f.blocks, all = append(f.blocks, basicBlock{}), append(all, from)
			for _, to := range targets {
				f.blocks[from].steps = append(f.blocks[from].steps, step{to: label{before, to}})
			}
		}
		if got := outline(f.order(all)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func outline(parts []part) string {
	var words []string
	for _, p := range parts {
		if p.loop != nil {
			words = append(words, "("+outline(p.loop)+")")
		} else {
			words = append(words, strconv.Itoa(p.head))
		}
	}
	return strings.Join(words, " ")
}
