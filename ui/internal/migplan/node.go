package migplan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/parted"
	"github.com/boardsmith-dev/boardsmith/ui/internal/entries"
)

// Node is the MIG setup that a profile declares.
type Node struct {
	Board *profile.Board
	GPUs  []*GPU
}

// GPU is one GPU's MIG setup.
type GPU struct {
	Index int
	On    bool
	// Table is nil if the GPU has none.
	Table *mig.Table
	mig.Declared
	// List is where the layout is written, or nil.
	List *profile.Node

	source profile.GPU
}

const defaultsBlock = "device_defaults.mig"

// Read returns the setup of a board that loads.
func Read(board *profile.Board) *Node {
	n := &Node{Board: board}
	for _, source := range board.Profile.GPUs() {
		g := &GPU{Index: source.Index, Table: mig.NewTable(source.MIG), source: source}
		g.On = g.Table != nil && source.MIG.ModeCurrent == profile.Enabled
		g.Declared = g.Table.Apply(source.MIG)
		g.List = board.Origin(g.Index, "mig."+g.Key).Node
		n.GPUs = append(n.GPUs, g)
	}
	return n
}

// Shared reports whether the GPU's layout is the one in device_defaults.
func (g *GPU) Shared() bool {
	return g.List != nil && strings.HasPrefix(strings.ToLower(g.List.Path()), "device_defaults")
}

// Overridden returns the mode and layout that overrides give a GPU, and the mig
// block that does it, which is nil if they leave MIG alone.
func (g *GPU) Overridden(overrides *profile.Patches) (block *profile.Node, on bool, layout mig.Layout) {
	if block = overrides.Get(g.Index, "mig"); block == nil || block.Type == profile.Block && len(block.Children) == 0 {
		return nil, false, nil
	}
	device, err := overrides.Apply(&g.source.Device, g.Index)
	if err != nil {
		return nil, false, nil
	}
	return block, device.MIG != nil && device.MIG.ModeCurrent == profile.Enabled, g.Table.Apply(device.MIG).Layout
}

// Alike reports whether every GPU has the same table, so that one layout suits all.
func (n *Node) Alike() bool {
	return !slices.ContainsFunc(n.GPUs, func(g *GPU) bool { return !reflect.DeepEqual(g.Table, n.GPUs[0].Table) })
}

// Uniform reports whether every GPU takes its mode and layout from one place.
func (n *Node) Uniform() bool {
	return !slices.ContainsFunc(n.GPUs, func(g *GPU) bool { return g.On != n.GPUs[0].On || g.List != n.GPUs[0].List })
}

// home returns the path of the mig block for one GPU's changes, adding an entry
// for the GPU if it needs one.
func (n *Node) home(e *profile.Editor, g *GPU) string {
	p, entry := n.Board.Profile, g.source.Entry
	if len(n.GPUs) == 1 && (entry < 0 || p.Devices[entry].MIG == nil) {
		return defaultsBlock
	}
	if entry >= 0 {
		detachAliases(e, n.Board.Root().Get("devices"), entry)
	}
	return entries.Ensure(e, p, g.Index) + ".mig"
}

// detachAliases writes out the MIG settings that later entries of devices take
// from one entry by an alias, so that a change to that entry is its own.
func detachAliases(e *profile.Editor, devices *profile.Node, entry int) {
	own := devices.At(entry)
	for _, other := range devices.Children[entry+1:] {
		if block := other.Get("mig"); block != nil {
			detach(e, block, own)
		} else if own.Aliased() && slices.ContainsFunc(other.Children, (*profile.Node).Merged) {
			// A merge of the whole entry would bring the block that it is about to get.
			e.Set(other.Path()+".mig", profile.BlockOf())
		}
	}
}

// detach writes out what a block takes by an alias from inside some other values.
func detach(e *profile.Editor, block *profile.Node, from ...*profile.Node) {
	borrowed := func(n *profile.Node) bool {
		at := n.Span().Start.Offset
		return slices.ContainsFunc(from, func(source *profile.Node) bool {
			return source.Span().Start.Offset <= at && at < source.Span().End.Offset
		})
	}
	if borrowed(block) || slices.ContainsFunc(block.Children, func(key *profile.Node) bool { return key.Merged() && borrowed(key) }) {
		e.Set(block.Path(), block.Copy())
		return
	}
	for _, key := range block.Children {
		if slices.ContainsFunc(slices.Collect(key.All()), borrowed) {
			e.Set(key.Path(), key.Copy())
		}
	}
}

// hasAnchor reports whether an alias refers to a value or to one inside it.
func hasAnchor(n *profile.Node) bool {
	return slices.ContainsFunc(slices.Collect(n.All()), (*profile.Node).Aliased)
}

// Set gives one GPU a mode and a layout, and leaves the other GPUs as they are.
func (n *Node) Set(e *profile.Editor, g *GPU, on bool, layout mig.Layout) {
	home := n.home(e, g)
	if on != g.On {
		setMode(e, home, on)
	}
	var inherited mig.Declared
	if home != defaultsBlock {
		inherited = g.Table.Apply(n.Board.Profile.DeviceDefaults.MIG)
	}
	var written mig.Declared
	if g.Shared() == (home == defaultsBlock) {
		written = g.Declared
	}
	writeLayout(e, home, g.Table, layout, written, inherited)
}

// SetMode turns one GPU's MIG on or off.
func (n *Node) SetMode(e *profile.Editor, g *GPU, on bool) { setMode(e, n.home(e, g), on) }

func setMode(e *profile.Editor, home string, on bool) {
	word := "disabled"
	if on {
		word = "enabled"
	}
	for _, path := range []string{home + ".mode_current", home + ".mode_pending"} {
		if written := e.Root().Get(path); written == nil || written.Value != word {
			e.Set(path, profile.Text(word))
		}
	}
}

// SetAll gives every GPU the mode and layout of one, by way of device_defaults.
// The GPUs have to be Alike.
func (n *Node) SetAll(e *profile.Editor, g *GPU) {
	setMode(e, defaultsBlock, g.On)
	switch defaults := g.Table.Apply(n.Board.Profile.DeviceDefaults.MIG); {
	case g.Shared():
	case n.movesWhole(g, defaults):
		e.Remove(defaultsBlock + "." + mig.KeyCounted).Remove(defaultsBlock + "." + mig.KeyExplicit)
		e.Move(n.home(e, g)+"."+g.Key, defaultsBlock+"."+g.Key)
	default:
		writeLayout(e, defaultsBlock, g.Table, g.Layout, defaults, mig.Declared{})
	}
	keys := []string{"mode_current", "mode_pending", mig.KeyCounted, mig.KeyExplicit}
	// Backwards, so that an alias goes before the anchor that it refers to.
	for entry, device := range slices.Backward(n.Board.Profile.Devices) {
		home := item("devices", entry) + ".mig"
		switch block := n.Board.Root().Get(home); {
		case device.MIG == nil:
		case !slices.ContainsFunc(block.Children, func(key *profile.Node) bool { return !slices.Contains(keys, key.Name) }):
			e.Remove(home)
		default:
			for _, key := range keys {
				e.Remove(home + "." + key)
			}
		}
	}
	entries.DropEmptied(e, n.Board)
}

// movesWhole reports whether a GPU's own list takes the place of the one in
// device_defaults. Otherwise that one is mended, and so keeps its comments.
func (n *Node) movesWhole(g *GPU, defaults mig.Declared) bool {
	if len(g.Entries) == 0 {
		return false
	}
	block := n.Board.Root().Get(defaultsBlock)
	if block.Get(mig.KeyCounted) == nil && block.Get(mig.KeyExplicit) == nil {
		return true
	}
	return (len(defaults.Entries) == 0 || entries.Commented(g.List)) && !hasAnchor(block)
}

// Commands returns a shell script that sets real GPUs up like these.
func Commands(gpus []*GPU) string {
	var lines []string
	for _, g := range gpus {
		if g.On {
			lines = append(append(lines, fmt.Sprintf("nvidia-smi -i %d -mig 1", g.Index)), migtext.Commands(g.Index, g.Layout)...)
		} else if g.Table != nil {
			lines = append(lines, fmt.Sprintf("nvidia-smi -i %d -mig 0", g.Index))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// Parted returns a mig-parted config that sets a real node up like this one.
func (n *Node) Parted() string {
	gpus := make([]parted.GPU, len(n.GPUs))
	for i, g := range n.GPUs {
		gpus[i] = parted.GPU{Enabled: g.On, Layout: g.Layout, Memory: parted.MemoryOf(&g.source)}
	}
	return parted.Write("custom", gpus)
}
