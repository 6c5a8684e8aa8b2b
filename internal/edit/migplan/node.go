package migplan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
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

// Override is the MIG setup that the overrides give a GPU, in place of the profile's.
type Override struct {
	// Block is the mig block of the overrides that does it.
	Block *profile.Node
	// Own is set if that block is for this GPU alone.
	Own bool
	On  bool
	mig.Declared
}

// Override returns what the overrides make of the GPU, or nil if they leave its MIG setup alone.
func (g *GPU) Override(overrides *profile.Patches) *Override {
	block := overrides.Get(g.Index, "mig")
	if block == nil || block.Type == profile.Block && len(block.Children) == 0 {
		return nil
	}
	device, err := overrides.Apply(&g.source.Device, g.Index)
	if err != nil {
		return nil
	}
	return &Override{
		Block: block, Own: block.Path() == g.overridePath(),
		On: device.MIG != nil && device.MIG.ModeCurrent == profile.Enabled, Declared: g.Table.Apply(device.MIG),
	}
}

func (g *GPU) overridePath() string { return fmt.Sprintf("devices.%d.mig", g.Index) }

// DiscardOverride removes the GPU's own MIG override.
func (g *GPU) DiscardOverride() edit.Change {
	return edit.Change{Scope: edit.OnGPU(g.Index, "mig"), Overrides: func(e *profile.Editor) { e.Prune(g.overridePath()) }}
}

// KeepOverride moves a GPU's own MIG override into the profile.
func (n *Node) KeepOverride(g *GPU, o *Override) edit.Change {
	change := n.Set(g, o.On, o.Layout)
	change.Overrides = g.DiscardOverride().Overrides
	return change
}

// Alike reports whether every GPU has the same table, so that one layout suits all.
func (n *Node) Alike() bool {
	return !slices.ContainsFunc(n.GPUs, func(g *GPU) bool { return !reflect.DeepEqual(g.Table, n.GPUs[0].Table) })
}

// Uniform reports whether every GPU takes its mode and layout from one place.
func (n *Node) Uniform() bool {
	return !slices.ContainsFunc(n.GPUs, func(g *GPU) bool { return g.On != n.GPUs[0].On || g.List != n.GPUs[0].List })
}

// Others sorts the GPUs but g into those that have no layout, and those that have one that differs from g's.
func (n *Node) Others(g *GPU) (without, different []*GPU) {
	for _, other := range n.GPUs {
		switch {
		case other == g:
		case len(other.Entries) == 0:
			without = append(without, other)
		case !sameLayout(other.Layout, g.Layout) || len(other.Skipped()) > 0 && other.List != g.List:
			different = append(different, other)
		}
	}
	return without, different
}

// sameLayout reports whether two layouts have the same instances in the same places. Their tables have to be alike.
func sameLayout(a, b mig.Layout) bool {
	return slices.EqualFunc(a.ByStart(), b.ByStart(), func(x, y mig.Instance) bool {
		return x.Row.Index == y.Row.Index && x.Placement == y.Placement && SameWidths(x.Computes, y.Computes)
	})
}

// layoutKeys are the keys of a mig block that hold a GPU's mode and layout.
var layoutKeys = []string{"mode_current", "mode_pending", mig.KeyCounted, mig.KeyExplicit}

// layoutChange returns an edit of the profile that may change the modes and layouts of some GPUs.
func layoutChange(gpus []*GPU, write func(*profile.Editor)) edit.Change {
	change := edit.Change{Profile: write}
	for _, g := range gpus {
		for _, key := range layoutKeys {
			change.Scope.Allow(g.Index, "mig."+key)
		}
	}
	return change
}

// blockPath returns the path of the mig block for one GPU's changes, adding an
// entry for the GPU if it needs one.
func (n *Node) blockPath(e *profile.Editor, g *GPU) string {
	p, entry := n.Board.Profile, g.source.Entry
	if len(n.GPUs) == 1 && (entry < 0 || p.Devices[entry].MIG == nil) {
		return defaultsBlock
	}
	return edit.EntryPath(e, p, g.Index) + ".mig"
}

// Set gives one GPU a mode and a layout.
func (n *Node) Set(g *GPU, on bool, layout mig.Layout) edit.Change {
	return layoutChange([]*GPU{g}, func(e *profile.Editor) { n.write(e, g, on, layout) })
}

// CopyTo gives some GPUs the mode and layout of another. The GPUs have to be Alike.
func (n *Node) CopyTo(targets []*GPU, from *GPU) edit.Change {
	return layoutChange(targets, func(e *profile.Editor) {
		for _, g := range targets {
			// A layout refers to the rows of one GPU's table.
			n.write(e, g, from.On, g.Table.Apply(from.source.MIG).Layout)
		}
	})
}

func (n *Node) write(e *profile.Editor, g *GPU, on bool, layout mig.Layout) {
	block := n.blockPath(e, g)
	if on != g.On {
		setMode(e, block, on)
	}
	var inherited mig.Declared
	if block != defaultsBlock {
		inherited = g.Table.Apply(n.Board.Profile.DeviceDefaults.MIG)
	}
	var written mig.Declared
	if g.Shared() == (block == defaultsBlock) {
		written = g.Declared
	}
	writeLayout(e, block, g.Table, layout, written, inherited)
}

// SetMode turns one GPU's MIG on or off.
func (n *Node) SetMode(g *GPU, on bool) edit.Change {
	return edit.Change{
		Scope:   edit.OnGPU(g.Index, "mig.mode_current", "mig.mode_pending"),
		Profile: func(e *profile.Editor) { setMode(e, n.blockPath(e, g), on) },
	}
}

func setMode(e *profile.Editor, block string, on bool) {
	word := "disabled"
	if on {
		word = "enabled"
	}
	for _, path := range []string{block + ".mode_current", block + ".mode_pending"} {
		if written := e.Root().Get(path); written == nil || written.Value != word {
			e.Set(path, profile.Text(word))
		}
	}
}

// SetAll gives every GPU the mode and layout of one, by way of device_defaults.
// The GPUs have to be Alike.
func (n *Node) SetAll(g *GPU) edit.Change {
	return layoutChange(n.GPUs, func(e *profile.Editor) {
		setMode(e, defaultsBlock, g.On)
		switch defaults := g.Table.Apply(n.Board.Profile.DeviceDefaults.MIG); {
		case g.Shared():
		case n.movesWhole(g, defaults):
			e.Remove(defaultsBlock + "." + mig.KeyCounted).Remove(defaultsBlock + "." + mig.KeyExplicit)
			e.Move(n.blockPath(e, g)+"."+g.Key, defaultsBlock+"."+g.Key)
		default:
			writeLayout(e, defaultsBlock, g.Table, g.Layout, defaults, mig.Declared{})
		}
		n.removeOwnLayouts(e)
		edit.DropEmptied(e, n.Board)
	})
}

// removeOwnLayouts takes the mode and layout out of every entry of the devices list.
func (n *Node) removeOwnLayouts(e *profile.Editor) {
	isOtherKey := func(key *profile.Node) bool { return !slices.Contains(layoutKeys, key.Name) }
	// Backwards, so that an alias goes before the anchor that it refers to.
	for entry, device := range slices.Backward(n.Board.Profile.Devices) {
		path := item("devices", entry) + ".mig"
		switch {
		case device.MIG == nil:
		case !slices.ContainsFunc(n.Board.Root().Get(path).Children, isOtherKey):
			e.Remove(path)
		default:
			for _, key := range layoutKeys {
				e.Remove(path + "." + key)
			}
		}
	}
}

// movesWhole reports whether a GPU's own list takes the place of the one in
// device_defaults. Otherwise that one is edited, and so keeps its comments.
func (n *Node) movesWhole(g *GPU, defaults mig.Declared) bool {
	if len(g.Entries) == 0 {
		return false
	}
	block := n.Board.Root().Get(defaultsBlock)
	if block.Get(mig.KeyCounted) == nil && block.Get(mig.KeyExplicit) == nil {
		return true
	}
	return len(defaults.Entries) == 0 || edit.Commented(g.List)
}
