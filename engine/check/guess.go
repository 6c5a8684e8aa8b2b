package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// guess is what an unknown key was meant to be.
type guess struct {
	// key is nil if nothing comes to mind.
	key *profile.Key
	// path is where the value belongs, or "" if that is in a list's entry that
	// only the author can choose.
	path string
	// sure is set if a fix may act on the guess.
	sure bool
	// scalar is the value in key's unit, if the unknown key names another.
	scalar string
}

// otherNames are what other tools and habit call some keys.
var otherNames = map[string][]string{
	"num_devices":  {"count", "gpus", "gpu_count", "num_gpus", "device_count"},
	"minor_number": {"minor"},
	"bus_id":       {"bdf", "address", "pci_bus_id"},
	"bdf":          {"bus_id", "address", "pci_bus_id"},
	"architecture": {"arch"},
	"thermal":      {"temperature"},
	"name":         {"model", "product_name"},
	"devices":      {"gpus"},
	"serial":       {"serial_number"},
	"bar1_memory":  {"bar1"},
	"memory":       {"fb_memory"},
	"index":        {"id", "idx", "gpu"},

	"device_defaults":    {"defaults"},
	"mode_current":       {"enabled"},
	"supported_profiles": {"profiles"},
	"profile":            {"name"},
	"profile_id":         {"id"},
	"multiprocessors":    {"sm", "sms", "sm_count"},
}

func guessKey(n *profile.Node) guess {
	block, name := n.Parent.Key, strings.ToLower(n.Name)
	sibling := func(key *profile.Key) guess {
		return guess{key: key, path: keypath.Join(n.Parent.Path(), key.Name), sure: true}
	}
	var names []string
	for _, key := range block.Keys {
		if !sameShape(n, key) {
			continue
		}
		names = append(names, key.Name)
		if slices.Contains(otherNames[key.Name], name) {
			return sibling(key)
		}
		if unit, ok := otherUnit(name, key); ok {
			g := sibling(key)
			g.scalar = convert(n.Value+unit, key)
			g.sure = g.scalar != ""
			return g
		}
	}
	elsewhere, distance := findElsewhere(n, name)
	if elsewhere.sure && distance <= 2 {
		return elsewhere
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return sibling(block.Get(nearest))
	}
	if i := slices.IndexFunc(names, func(full string) bool { return strings.HasPrefix(full, name+"_") }); i >= 0 {
		return sibling(block.Get(names[i]))
	}
	if nearest := suggest.Nearest(name, block.Names()); nearest != "" && elsewhere.key == nil {
		return sibling(block.Get(nearest))
	}
	return elsewhere
}

// sameShape reports whether the value could be key's, going by no more than
// whether it is a block, a list or a scalar.
func sameShape(n *profile.Node, key *profile.Key) bool {
	switch key.Type {
	case profile.Block, profile.Map:
		return n.Type == profile.Block || n.Type == profile.Null
	case profile.List:
		return n.Type == profile.List || n.Type == profile.Null
	}
	return key.Type == profile.Opaque || n.Type != profile.Block && n.Type != profile.List
}

// keysByName indexes each kind's keys, in the format's order.
var keysByName = sync.OnceValue(func() map[profile.Kind]map[string][]*profile.Key {
	all := map[profile.Kind]map[string][]*profile.Key{}
	for _, kind := range profile.Kinds() {
		index := map[string][]*profile.Key{}
		var walk func(*profile.Key)
		walk = func(key *profile.Key) {
			if key.Item != nil {
				walk(key.Item)
			}
			for _, inner := range key.Keys {
				if inner.Status != profile.Retired {
					index[inner.Name] = append(index[inner.Name], inner)
					walk(inner)
				}
			}
		}
		walk(profile.Format(kind))
		all[kind] = index
	}
	return all
})

// findElsewhere returns the closest key of this name under another parent, and
// how many levels away it is.
func findElsewhere(n *profile.Node, name string) (best guess, least int) {
	if block := blockAbove(n, name); block != nil {
		return guess{key: block.Key.Get(name), path: keypath.Join(block.Path(), name), sure: true}, 1
	}
	candidates := keysByName()[n.Document().Kind][name]
	// A word such as "mode" or "count" says little about where it belongs.
	telling := strings.Contains(name, "_") || len(n.Children) > 0 || len(candidates) <= 2 || name == "name"
	for _, key := range candidates {
		path, distance := route(n.Parent, key)
		switch {
		case !sameShape(n, key), !telling && distance > 1 && name != "uuid":
		// Nor does "enabled" point to infiniband from the other end of the file.
		case key.Status != profile.Read && distance > 1 && !strings.Contains(name, "_") && len(n.Children) == 0:
		case best.key == nil || distance < least:
			best, least = guess{key: key, path: path, sure: path != ""}, distance
		case distance == least:
			best.sure = false
		}
	}
	return best, least
}

// blockAbove returns the block that ends just above n and lacks a key of this
// name, as when n's line is indented too little, or nil.
func blockAbove(n *profile.Node, name string) *profile.Node {
	for above := n.Parent.Children[:slices.Index(n.Parent.Children, n)]; len(above) > 0; {
		block := above[len(above)-1]
		if block.Key == nil || block.Key.Type != profile.Block || block.ShadowedBy != nil {
			break
		}
		if key := block.Key.Get(name); key != nil && key.Name == name && key.Status == profile.Read && sameShape(n, key) && block.Get(name) == nil {
			return block
		}
		above = block.Children
	}
	return nil
}

// route returns the path that key has when reached from a block by the shortest
// way, and that way's length. Entering a list takes extra and gives no path.
func route(from *profile.Node, key *profile.Key) (path string, distance int) {
	for ; from != nil; from, distance = from.Parent, distance+1 {
		down, steps, inList := key.Name, 0, false
		for above := key.Parent; above != nil; above = above.Parent {
			switch {
			case above == from.Key && (inList || from.Type == profile.List):
				return "", distance + steps + 2
			case above == from.Key:
				return keypath.Join(from.Path(), down), distance + steps
			}
			down, steps, inList = keypath.Join(above.Name, down), steps+1, inList || above.Name == ""
		}
	}
	return "", distance
}

// moves reports whether the guess puts n under another parent.
func (g guess) moves(n *profile.Node) bool { return g.key != nil && g.key.Parent != n.Parent.Key }

// place names the guessed key's parent.
func (g guess) place() string {
	parent := g.key.Parent
	switch {
	case parent.Parent == nil:
		return "at the top level"
	case g.path != "":
		return "under " + strings.TrimSuffix(g.path, "."+g.key.Name)
	case parent.Name == "":
		return "in an entry of " + parent.Parent.Path()
	}
	return "under " + parent.Path()
}

// free reports whether n can take the guessed place without a clash.
func (g guess) free(n *profile.Node) bool {
	there := n.Document().Root.Nearest(g.path)
	return !strings.EqualFold(there.Path(), g.path) && !strings.ContainsAny(n.Name, ".[") && (g.scalar != "" || fits(n, g.key))
}

// rename gives a finding the fix that gives n the guessed name.
func (g guess) rename(f *finding.Finding, n *profile.Node) {
	switch {
	case !g.sure || !g.free(n):
	case g.scalar != "":
		splice(f, n, "Write "+g.key.Name+": "+g.scalar, newKey(n, g.key.Name), newValue(n, g.scalar))
	default:
		splice(f, n, "Rename to "+g.key.Name, newKey(n, g.key.Name))
	}
}

// fits reports whether a value would decode as key's.
func fits(n *profile.Node, key *profile.Key) bool {
	probe := *n
	if probe.Key = key; probe.Mismatch() != "" {
		return false
	}
	for _, child := range n.Children {
		inner := key.Item
		if inner == nil && child.Name != "" {
			inner = key.Get(child.Name)
		}
		if inner != nil && !fits(child, inner) {
			return false
		}
	}
	return true
}
