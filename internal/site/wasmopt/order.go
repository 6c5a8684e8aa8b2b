package wasmopt

import "slices"

// part is a basic block, or the loop that starts with it.
type part struct {
	head int
	// loop holds the parts of a loop, the head first. It is nil for a basic block.
	loop []part
}

// order returns some basic blocks in weak topological order: every jump among
// them leads forward, or else to the head of a loop that it is in. That is
// Tarjan's search for strongly connected components, repeated within each.
func (f *flow) order(blocks []int) (parts []part) {
	const unseen, outside = 0, -1
	// place gives a block's height on the stack, counted from 1.
	place := make(map[int]int, len(blocks))
	for _, b := range blocks {
		place[b] = unseen
	}
	var stack []int
	var visit func(b int) (lowest int)
	visit = func(b int) (lowest int) {
		stack = append(stack, b)
		place[b], lowest = len(stack), len(stack)
		successors := f.blocks[b].successors()
		// What is visited first comes last, so the compiler's order stays where it can.
		for _, next := range slices.Backward(successors) {
			if at, among := place[next]; among && at == unseen {
				lowest = min(lowest, visit(next))
			} else if among && at != outside {
				lowest = min(lowest, at)
			}
		}
		if lowest < place[b] {
			return lowest
		}
		component := slices.Clone(stack[lowest-1:])
		stack = stack[:lowest-1]
		for _, member := range component {
			place[member] = outside
		}
		found := part{head: b}
		if len(component) > 1 || slices.Contains(successors, b) {
			found.loop = append([]part{{head: b}}, f.order(component[1:])...)
		}
		parts = append(parts, found)
		return lowest
	}
	for _, b := range blocks {
		if place[b] == unseen {
			visit(b)
		}
	}
	slices.Reverse(parts)
	return parts
}
