package wasmopt

import "slices"

// wholeFunction counts as the outermost loop.
const wholeFunction = -1

// plan is how to get to each basic block, once they are in order.
type plan struct {
	// position counts the blocks in the order of writing.
	position map[int]int
	// loops are those that a block is in, the outermost first. A loop is named by its head.
	loops map[int][]int
	// entries are the blocks of a loop that are reached from outside it by way of the PC, in ascending order.
	entries map[int][]int
	// targets are the parts that a branch leads to.
	targets map[int]bool
}

func (f *flow) plan(parts []part) plan {
	p := plan{position: map[int]int{}, loops: map[int][]int{}, entries: map[int][]int{}, targets: map[int]bool{}}
	p.place(parts, []int{wholeFunction})
	for from, b := range f.blocks {
		if b.resumes {
			p.enter(p.loops[from], from)
		}
		for i, s := range b.steps {
			if s.to.kind != before {
				continue
			}
			via, entered := p.route(from, s.to.block)
			if len(entered) > 0 && entered[len(entered)-1] == s.to.block {
				// A loop leads to its head by itself.
				entered = entered[:len(entered)-1]
			}
			p.enter(entered, s.to.block)
			if via.kind == before && (i < len(b.steps)-1 || !p.follows(from, via)) {
				p.targets[via.block] = true
			}
		}
	}
	return p
}

func (p plan) place(parts []part, loops []int) {
	for _, part := range parts {
		if part.loop != nil {
			p.place(part.loop, append(slices.Clip(loops), part.head))
		} else {
			p.position[part.head], p.loops[part.head] = len(p.position), loops
		}
	}
}

// enter notes that a block is reached from outside some of its loops.
func (p plan) enter(loops []int, block int) {
	for _, loop := range loops {
		if at, found := slices.BinarySearch(p.entries[loop], block); !found {
			p.entries[loop] = slices.Insert(p.entries[loop], at, block)
		}
		p.targets[p.partOf(loop, block)] = true
	}
}

// partOf returns the part of a loop that a block is in.
func (p plan) partOf(loop, block int) int {
	if within := p.loops[block][slices.Index(p.loops[block], loop)+1:]; len(within) > 0 {
		return within[0]
	}
	return block
}

// route returns the label that a jump branches to, and the loops whose start it passes from there.
func (p plan) route(from, to int) (via label, entered []int) {
	if slices.Contains(p.loops[from], to) {
		return label{again, to}, []int{to}
	}
	entered = p.loops[to]
	for _, loop := range p.loops[from] {
		if len(entered) > 0 && entered[0] == loop {
			entered = entered[1:]
		}
	}
	if len(entered) > 0 {
		return label{before, entered[0]}, entered
	}
	return label{before, to}, nil
}

// follows reports whether a block runs on to a label without a branch.
func (p plan) follows(block int, l label) bool {
	return l.kind == before && p.position[l.block] == p.position[block]+1
}
