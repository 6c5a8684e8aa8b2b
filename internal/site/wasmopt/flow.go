package wasmopt

import "slices"

// flow is a function taken apart at its table.
type flow struct {
	// head and tail are the code before and after the loop.
	head, tail []instruction
	blocks     []basicBlock
}

type basicBlock struct {
	steps []step
	// pc is the lowest PC that the table leads here.
	pc int
	// resumes is set if the function can be entered here.
	resumes bool
}

// step is an instruction of a basic block.
type step struct {
	instruction
	// to is where it branches to, if that lies outside the basic block.
	to label
}

type label struct {
	kind  labelKind
	block int
}

type labelKind int

const (
	// inner is a label that begins and ends within a basic block, or none at all.
	inner labelKind = iota
	// exit leads out of the function, when its goroutine is suspended.
	exit
	// before leads to the start of a basic block, or of the loop that starts with it.
	before
	// again leads back to the loop that starts with a basic block.
	again
)

// successors returns the blocks that b jumps to, in ascending order.
func (b basicBlock) successors() (blocks []int) {
	for _, s := range b.steps {
		if s.to.kind == before {
			blocks = append(blocks, s.to.block)
		}
	}
	slices.Sort(blocks)
	return blocks
}

// readFlow reports false for any form but the one that [straighten] describes.
func readFlow(code []instruction) (f flow, ok bool) {
	at := len(prologue)
	if code[at].op == opBlock && code[at+1].op == opLoop {
		at++
	}
	f.head = code[:at]
	if code[at].op != opLoop {
		return f, false
	}
	open := 0
	for at++; at < len(code) && code[at].op == opBlock; at++ {
		open++
	}
	if !sequence(code[:min(at+3, len(code))]).endsWith(opBlock, opLocalGet, opBrTable, opEnd) || code[at].value != localPC {
		return f, false
	}
	// The table gives the basic block of each PC.
	var table []int
	r := reader{rest: []byte(code[at+1].operands)}
	for entries := r.number() + 1; entries > 0; entries-- {
		table = append(table, r.number())
	}
	if !slices.IsSorted(table) || len(slices.Compact(slices.Clone(table))) != open || table[len(table)-1] != open-1 {
		return f, false
	}
	f.tail = code[at+3:]
	for ; open > 0; open-- {
		if !f.readBasicBlock(table, open-1) {
			return f, false
		}
	}
	return f, len(f.tail) > 0 && f.tail[0].op == opUnreachable
}

// readBasicBlock takes a basic block off the tail. loop is the depth of the function's loop from it.
func (f *flow) readBasicBlock(table []int, loop int) bool {
	var steps []step
	depth := 0
	for i, in := range f.tail {
		s := step{instruction: in}
		branches := in.op == opBr || in.op == opBrIf
		switch beyond := int(in.value) - depth; {
		case in.op.opens():
			depth++
		case in.op == opEnd && depth == 0:
			pc, _ := slices.BinarySearch(table, len(f.blocks))
			f.blocks, f.tail = append(f.blocks, basicBlock{steps: steps, pc: pc}), f.tail[i+1:]
			return true
		case in.op == opEnd:
			depth--
		case in.op == opBrTable, readsPC(f.tail[:i+1]):
			return false
		case !branches || beyond < 0:
		case beyond == loop+1 && len(f.head) > len(prologue):
			s.to = label{kind: exit}
		case beyond == loop && in.op == opBr && sequence(f.tail[:i]).endsWith(opI32Const, opLocalSet) && f.tail[i-1].value == localPC:
			pc := min(uint32(f.tail[i-2].value), uint32(len(table)-1))
			s.to, steps = label{before, table[pc]}, steps[:len(steps)-2]
		default:
			return false
		}
		steps = append(steps, s)
	}
	return false
}

// readsPC reports whether the last instruction depends on what the PC was when
// its basic block began, which straightening changes. The compiler only parks an
// indirect call's target there, but assembly could do more.
func readsPC(code sequence) bool {
	last := len(code) - 1
	if code[last] != (instruction{op: opLocalGet, value: localPC}) {
		return false
	}
	return !code.endsWith(opLocalSet, opI32Const, opLocalGet) || code[last-2].value != localPC
}
