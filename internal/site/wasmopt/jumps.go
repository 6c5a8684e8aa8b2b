package wasmopt

import (
	"encoding/binary"
	"slices"
)

// Go compiles a function to a row of basic blocks, and gets from one to another by
// setting localPC and going back to a table at the top:
//
//	block                   ;; left when the goroutine is suspended
//	  loop
//	    block block block
//	      local.get PC  br_table
//	    end  basic block 0
//	    end  basic block 1
//	    end  basic block 2
//	  end
//	  unreachable
//	end
//
// To the browser, every if and else is thus a turn of one loop around the whole
// function. That is slow to run, and it makes the function look so hot that it
// is optimized at length while the page starts.
//
// straighten makes a forward jump a plain branch, and gives backward ones a
// loop around just the basic blocks concerned. A goroutine can still resume at any
// basic block: each loop has a table for its own.
func straighten(code []instruction) []instruction {
	flow, ok := readFlow(code)
	if !ok {
		return code
	}
	w := writer{flow: flow, out: slices.Clone(flow.head), labels: []label{{kind: exit}}}
	w.findLoops()
	w.region(0, len(flow.basicBlocks)-1, false)
	return append(w.out, flow.tail...)
}

// writer puts a flow together again.
type writer struct {
	flow
	out sequence
	// loops gives the last basic block of the loop that starts with each, or -1.
	loops []int
	// labels are those that are open, the innermost last.
	labels []label
}

func (w *writer) findLoops() {
	w.loops = slices.Repeat([]int{-1}, len(w.basicBlocks))
	for from, steps := range w.basicBlocks {
		for _, s := range steps {
			if s.to.kind == before && s.to.basicBlock <= from {
				w.loops[s.to.basicBlock] = from
			}
		}
	}
	// Loops that overlap have to nest.
	for first := range w.loops {
		for i := first + 1; i <= w.loops[first]; i++ {
			w.loops[first] = max(w.loops[first], w.loops[i])
		}
	}
}

func (w *writer) emit(op opcode, value int) {
	w.out = append(w.out, instruction{op: op, value: int64(value)})
}

func (w *writer) open(op opcode, l label) {
	w.emit(op, noResult)
	w.labels = append(w.labels, l)
}

func (w *writer) close() {
	w.emit(opEnd, 0)
	w.labels = w.labels[:len(w.labels)-1]
}

// depth returns the number by which a branch names a label, or -1 if it is not open.
func (w *writer) depth(l label) int {
	for i, open := range slices.Backward(w.labels) {
		if open == l {
			return len(w.labels) - 1 - i
		}
	}
	return -1
}

// firstPC returns the lowest PC of a basic block.
func (w *writer) firstPC(basicBlock int) int {
	pc, _ := slices.BinarySearch(w.table, basicBlock)
	return pc
}

func (w *writer) setPC(pc int) {
	w.emit(opI32Const, pc)
	w.emit(opLocalSet, localPC)
}

// region writes the basic blocks from first to last, behind a table that leads
// to the one that localPC names. A PC of 0 names the first.
func (w *writer) region(first, last int, isLoop bool) {
	// A part is a basic block or a loop, named by its first basic block.
	var parts []int
	nested := func(part int) bool { return w.loops[part] >= 0 && (part > first || !isLoop) }
	for part := first; part <= last; part++ {
		if parts = append(parts, part); nested(part) {
			part = w.loops[part]
		}
	}
	if len(parts) > 1 {
		for _, part := range slices.Backward(parts) {
			w.open(opBlock, label{before, part})
		}
		w.dispatch(parts)
	}
	for i, part := range parts {
		if i > 0 && nested(part) {
			// The part before runs on into the loop.
			w.setPC(0)
		}
		if len(parts) > 1 {
			w.close()
		}
		if nested(part) {
			w.open(opLoop, label{again, part})
			w.region(part, w.loops[part], true)
			w.close()
		} else {
			w.basicBlock(part)
		}
	}
}

// dispatch writes the table, from within a block for each part.
func (w *writer) dispatch(parts []int) {
	// Resuming is rare, and a browser's quick compiler makes a table a search.
	w.emit(opLocalGet, localPC)
	w.emit(opI32Eqz, 0)
	w.emit(opBrIf, 0)
	w.emit(opLocalGet, localPC)
	lowest := w.firstPC(parts[0])
	if lowest > 0 {
		w.emit(opI32Const, -lowest)
		w.emit(opI32Add, 0)
	}
	// The last entry also stands for every PC above it.
	basicBlocks := w.table[lowest : w.firstPC(parts[len(parts)-1])+1]
	table := binary.AppendUvarint(nil, uint64(len(basicBlocks)-1))
	for _, basicBlock := range basicBlocks {
		next, _ := slices.BinarySearch(parts, basicBlock+1)
		table = binary.AppendUvarint(table, uint64(next-1))
	}
	w.out = append(w.out, instruction{op: opBrTable, operands: string(table)})
}

func (w *writer) basicBlock(index int) {
	steps := w.basicBlocks[index]
	for i := 0; i < len(steps); i++ {
		switch s := steps[i]; {
		case s.op == opIf && i+2 < len(steps) && steps[i+1].to.kind == before && steps[i+2].op == opEnd:
			// An if that holds nothing but a jump.
			w.jump(opBrIf, index, steps[i+1].to.basicBlock)
			i += 2
		case s.to.kind == before:
			w.jump(opBr, index, s.to.basicBlock)
		case s.to.kind == exit:
			w.emit(s.op, w.depth(s.to))
		case s.op.opens():
			w.out, w.labels = append(w.out, s.instruction), append(w.labels, label{kind: inner})
		case s.op == opEnd:
			w.close()
		default:
			w.out = append(w.out, s.instruction)
		}
	}
}

// jump writes a branch between basic blocks. If it is not taken, the PC that it
// has set does no harm: every way into a loop sets another.
func (w *writer) jump(op opcode, from, to int) {
	if to <= from {
		w.setPC(0)
		w.emit(op, w.depth(label{again, to}))
		return
	}
	// A basic block within a loop is reached by way of that loop's table.
	part := to
	for w.depth(label{before, part}) < 0 {
		part--
	}
	if part < to {
		w.setPC(w.firstPC(to))
	} else if w.loops[to] >= 0 {
		w.setPC(0)
	}
	w.emit(op, w.depth(label{before, part}))
}
