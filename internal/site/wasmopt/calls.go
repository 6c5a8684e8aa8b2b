package wasmopt

import "slices"

// A call ends its basic block. It pushes the PC to return to, calls, and then
// leaves by the exit if the goroutine was suspended:
//
//	local.get SP  i32.const 8  i32.sub  local.tee SP  global.set 0
//	local.get SP  i64.const PC  i64.store
//	i32.const 0  call
//	global.get 0  local.set SP  br_if exit
const stepsOfCall, stepsAfterCall = 13, 3

// functionSet holds functions by their number.
type functionSet map[int64]bool

// neverReturns is true of the runtime's panics for a nil pointer or an index out of range, among others.
func (f function) neverReturns() bool {
	return f.isCompiled() && !slices.ContainsFunc(f.code, func(in instruction) bool { return in.op == opReturn })
}

func (s step) suspends() bool { return s.op == opBrIf && s.to.kind == exit }

// cutAfter removes the way on from each call of a function that never returns.
// What follows is unrelated code, which would seem to form a loop with the call.
func (b *basicBlock) cutAfter(noReturn functionSet) {
	var kept []step
	for _, s := range b.steps {
		call := len(kept) - stepsAfterCall
		if s.suspends() && call >= 0 && kept[call].op == opCall && noReturn[kept[call].value] {
			kept, s.op = kept[:call+1], opBr
		}
		kept = append(kept, s)
	}
	b.steps = kept
}

// link makes a jump of each block's running on into the next, and marks those
// where the function can be entered: the first, each one after a call, and any
// that is a lone call, since a recovered panic leads to that of deferreturn.
func (f *flow) link() {
	f.blocks[0].resumes = true
	for i := range f.blocks {
		b := &f.blocks[i]
		last := step{instruction: instruction{op: opNop}}
		if len(b.steps) > 0 {
			last = b.steps[len(b.steps)-1]
		}
		b.resumes = b.resumes || last.suspends() && len(b.steps) == stepsOfCall
		switch {
		case last.op == opBr || last.op == opReturn:
		case i == len(f.blocks)-1:
			b.steps = append(b.steps, step{instruction: instruction{op: opUnreachable}})
		default:
			b.steps = append(b.steps, step{instruction{op: opBr}, label{before, i + 1}})
			f.blocks[i+1].resumes = last.suspends()
		}
	}
}
