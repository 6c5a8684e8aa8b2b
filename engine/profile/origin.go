package profile

import (
	"cmp"
	"slices"
)

// State says how a GPU came by a value.
type State string

// The states.
const (
	// Unset: the profile does not give it.
	Unset State = "unset"
	// Set: the GPU's own entry gives it.
	Set State = "set"
	// Inherited: device_defaults gives it.
	Inherited State = "inherited"
	// Zeroed: device_defaults gives it, but the entry's block replaces the
	// default block and leaves it out.
	Zeroed State = "zeroed"
	// Ignored: it is written where it has no effect.
	Ignored State = "ignored"
)

// Origin says where a GPU's value comes from.
type Origin struct {
	// State says how the GPU came by the value.
	State State
	// Node is the value in force, or nil if there is none.
	Node *Node
	// Cause is the block that zeroes the value, or the value that is ignored.
	Cause *Node
}

// Origin explains the value at a path such as "power.max_limit_mw" for the GPU
// with this index. Overrides play no part.
func (b *Board) Origin(index int, path string) Origin {
	var entry *Node
	if b.Profile != nil {
		entry = b.Root().Get("devices").At(b.Profile.entry(index))
	}
	own, shared := entry.Get(path), b.Root().Get("device_defaults").Get(path)
	first, _ := cutStep(path)
	key := Format(KindProfile).Get("devices[]." + first.name)
	if path == "mig.supported_profiles" && shared == nil && b.Table != nil {
		shared = b.Table.Root.Get("supported_profiles")
	}
	switch block := entry.Get(first.name); {
	case key == nil:
		return Origin{State: Unset}
	case key.Status != Read && cmp.Or(own, shared) != nil:
		return Origin{State: Ignored, Cause: cmp.Or(own, shared)}
	case own != nil && key.Merge == MergeIgnored:
		return Origin{State: Ignored, Node: shared, Cause: own}
	case own != nil && (key.Merge == "" || key.Merge == MergeBlock || shared == nil || !own.blank()):
		return Origin{State: Set, Node: own}
	case shared == nil:
		return Origin{State: Unset}
	case key.Merge == "" || path == "pci.bus_id":
		return Origin{State: Ignored, Cause: shared}
	case block != nil && key.Merge == MergeBlock:
		return Origin{State: Zeroed, Cause: block}
	case own != nil:
		return Origin{State: Ignored, Node: shared, Cause: own}
	}
	return Origin{State: Inherited, Node: shared}
}

// blank reports whether the value is one that loses to the default in a merge.
func (n *Node) blank() bool {
	switch {
	case n.Key == nil || n.Type == Block:
		return false
	case n.Type == List:
		return len(n.Children) == 0 && n.Key.Name != "instances"
	case n.Key.Type == String:
		return n.Text() == ""
	}
	return slices.Contains([]string{"0", "false"}, n.canonical)
}
