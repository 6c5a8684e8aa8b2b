package wasmopt

import "slices"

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
// straighten sorts the basic blocks so that a jump is a plain branch forward, or
// else back to the head of a loop around just the blocks concerned. The PC is
// read only where a function or a loop has more than one way in.
func straighten(code []instruction, noReturn functionSet) []instruction {
	flow, ok := readFlow(code)
	if !ok {
		return code
	}
	all := make([]int, len(flow.blocks))
	for i := range flow.blocks {
		all[i] = i
		flow.blocks[i].cutAfter(noReturn)
	}
	flow.link()
	parts := flow.order(all)
	w := writer{flow: flow, plan: flow.plan(parts), out: slices.Clone(flow.head), labels: []label{{kind: exit}}}
	w.region(parts, wholeFunction)
	return append(w.out, flow.tail...)
}

// writer puts a flow together again.
type writer struct {
	flow
	plan
	out sequence
	// labels are those that are open, the innermost last.
	labels []label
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

// branch writes a branch to the innermost open label of that name.
func (w *writer) branch(op opcode, l label) {
	depth := 0
	for w.labels[len(w.labels)-1-depth] != l {
		depth++
	}
	w.emit(op, depth)
}

// region writes the parts of a loop or of the whole function.
func (w *writer) region(parts []part, loop int) {
	dispatches := len(w.entries[loop]) > 0
	labelled := func(i int) bool { return i == 0 && dispatches || i > 0 && w.targets[parts[i].head] }
	for i, part := range slices.Backward(parts) {
		if labelled(i) {
			w.open(opBlock, label{before, part.head})
		}
	}
	if dispatches {
		w.dispatch(loop)
	}
	for i, part := range parts {
		if labelled(i) {
			w.close()
		}
		if part.loop != nil {
			w.open(opLoop, label{again, part.head})
			w.region(part.loop, part.head)
			w.close()
		} else {
			w.basicBlock(part.head)
		}
	}
}

// dispatch writes the way to the part that the PC names. A table would need an
// entry for every PC, and a browser's quick compiler makes a search of it anyway.
func (w *writer) dispatch(loop int) {
	branchIf := func(comparison opcode, block, part int) {
		w.emit(opLocalGet, localPC)
		w.emit(opI32Const, w.blocks[block].pc)
		w.emit(comparison, 0)
		w.branch(opBrIf, label{before, part})
	}
	if loop != wholeFunction {
		branchIf(opI32Eq, loop, loop)
	}
	entries := w.entries[loop]
	for i, entry := range entries {
		if part := w.partOf(loop, entry); i == len(entries)-1 {
			w.branch(opBr, label{before, part})
		} else if w.partOf(loop, entries[i+1]) != part {
			branchIf(opI32LtU, entries[i+1], part)
		}
	}
}

func (w *writer) basicBlock(index int) {
	steps := w.blocks[index].steps
	for i := 0; i < len(steps); i++ {
		switch s := steps[i]; {
		case s.op == opIf && i+2 < len(steps) && steps[i+1].to.kind == before && steps[i+2].op == opEnd:
			// An if that holds nothing but a jump.
			w.branch(opBrIf, w.prepare(index, steps[i+1].to.block))
			i += 2
		case s.to.kind == before:
			if via := w.prepare(index, s.to.block); i < len(steps)-1 || !w.follows(index, via) {
				w.branch(opBr, via)
			}
		case s.to.kind == exit:
			w.branch(s.op, s.to)
		case s.op.opens():
			w.out, w.labels = append(w.out, s.instruction), append(w.labels, label{kind: inner})
		case s.op == opEnd:
			w.close()
		default:
			w.out = append(w.out, s.instruction)
		}
	}
}

// prepare sets the PC if a jump needs it, and returns the label to branch to.
// If the branch is not taken, the PC does no harm: whatever reads it is preceded by setting it.
func (w *writer) prepare(from, to int) label {
	via, entered := w.route(from, to)
	if len(entered) > 0 && len(w.entries[entered[0]]) > 0 {
		w.emit(opI32Const, w.blocks[to].pc)
		w.emit(opLocalSet, localPC)
	}
	return via
}
