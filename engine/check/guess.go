package check

import (
	"cmp"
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
	// key is nil if there is no guess.
	key *profile.Key
	// path is where the value belongs, or "" if that is in a list's entry that
	// only the author can choose.
	path string
	// likely is set if the guess is worth a fix, and safe if no other is plausible.
	likely, safe bool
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

// guess is guessKey, made once for the two rules that need it.
func (p *pass) guess(n *profile.Node) guess {
	made := cached(p, "guesses", func() map[*profile.Node]guess { return map[*profile.Node]guess{} })
	if _, done := made[n]; !done {
		made[n] = guessKey(n)
	}
	return made[n]
}

func guessKey(n *profile.Node) guess {
	block, name := n.Parent.Key, strings.ToLower(n.Name)
	if key := keyByOtherName(n); key != nil {
		return sibling(n, key).safeIf(true)
	}
	var names, otherShapes []string
	for _, key := range block.Keys {
		if !sameShape(n, key) {
			if key.Status != profile.Retired {
				otherShapes = append(otherShapes, key.Name)
			}
			continue
		}
		if unit, ok := otherUnit(name, key); ok {
			return inOtherUnit(n, key, unit)
		}
		names = append(names, key.Name)
	}
	misspelled := misspelledKey(n, names)
	elsewhere, distance := findElsewhere(n, name)
	switch near := elsewhere.likely && distance <= 2; {
	case near && misspelled == nil:
		return elsewhere.safeIf(isDistinctive(n) && holdsKeysOf(n, elsewhere.key) && keepsItsScope(n, elsewhere.path))
	case misspelled != nil:
		return sibling(n, misspelled).safeIf(!near)
	}
	longer := slices.DeleteFunc(slices.Clone(names), func(full string) bool { return !strings.HasPrefix(full, name+"_") })
	if len(longer) == 1 {
		// A key that is short of its unit, or of one word, names just that key.
		return sibling(n, block.Get(longer[0])).safeIf(strings.Count(longer[0], "_") == strings.Count(name, "_")+1 && elsewhere.key == nil)
	}
	if nearest := cmp.Or(suggest.Nearest(name, names), cmp.Or(longer...)); nearest != "" {
		return sibling(n, block.Get(nearest))
	}
	if nearest := suggest.Nearest(name, otherShapes); nearest != "" && elsewhere.key == nil {
		return sibling(n, block.Get(nearest))
	}
	return elsewhere
}

// sibling returns the guess that n is another key of its own block.
func sibling(n *profile.Node, key *profile.Key) guess {
	return guess{key: key, path: keypath.Join(n.Parent.Path(), key.Name), likely: true}
}

func (g guess) safeIf(safe bool) guess {
	g.safe = safe
	return g
}

// keyByOtherName returns the key of n's block that is commonly called as n is, or nil.
func keyByOtherName(n *profile.Node) *profile.Key {
	if n.Parent.Key == nil {
		return nil
	}
	for _, key := range n.Parent.Key.Keys {
		if slices.Contains(otherNames[key.Name], strings.ToLower(n.Name)) && sameShape(n, key) && n.Parent.Get(key.Name) == nil {
			return key
		}
	}
	return nil
}

// inOtherUnit returns the guess for a key that ends in another unit than the format's.
func inOtherUnit(n *profile.Node, key *profile.Key, unit string) guess {
	g := sibling(n, key)
	g.scalar = scaled(n.Value, scales[unit], scaleOf(key), key)
	if g.likely = g.scalar != ""; !g.likely {
		return g
	}
	_, own := cutSuffix(key.Name)
	if g.scalar == n.Value || suggest.Misspelled(unit, []string{own}) == nil {
		return g.safeIf(true)
	}
	// Where the units are a letter apart, as w and mw are, only the number tells whether the name is a typo.
	larger := fractionUnits[key.Unit]
	switch {
	case scales[unit] != scales[strings.ToLower(larger.unit)]:
		return g
	case number(n) >= larger.below:
		return sibling(n, key)
	}
	return g.safeIf(!strings.Contains(key.Name, "draw") || number(n) < 1000)
}

// misspelledKey returns the one key, of those named, that n is a misspelling of and that its block does not have yet, or nil.
func misspelledKey(n *profile.Node, names []string) *profile.Key {
	var keys []*profile.Key
	for _, name := range suggest.Misspelled(n.Name, names) {
		// A short name with one letter changed is another name, unless what it holds says otherwise.
		otherName := len(name) <= 3 && len(n.Children) == 0 && len(n.Name) == len(name) && !sameLetters(n.Name, name)
		if n.Parent.Nearest(name) == n.Parent && !otherName && !meansSomethingElse(n.Name, name) {
			keys = append(keys, n.Parent.Key.Get(name))
		}
	}
	if len(keys) > 1 {
		// What a block holds tells pci from pcie.
		keys = slices.DeleteFunc(keys, func(key *profile.Key) bool { return len(n.Children) == 0 || key.Get(n.Children[0].Name) == nil })
	}
	if len(keys) != 1 {
		return nil
	}
	return keys[0]
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(strings.ToLower(a)))), slices.Sorted(slices.Values([]byte(b))))
}

// meansSomethingElse reports whether a name differs from a key's by a real word,
// as graphics_min does from graphics_max, and not by a slip of the finger.
func meansSomethingElse(name, key string) bool {
	words, keyWords := nameWords(name), nameWords(key)
	if len(words) != len(keyWords) {
		return false
	}
	for i, word := range words {
		if strings.TrimSuffix(word, "s") != strings.TrimSuffix(keyWords[i], "s") && keyVocabulary()[word] {
			return true
		}
	}
	return false
}

// keyVocabulary is the words that the names of keys are made of.
var keyVocabulary = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, index := range keysByName() {
		for name := range index {
			for _, word := range nameWords(name) {
				words[word] = true
			}
		}
	}
	return words
})

// holdsKeysOf reports whether a block has any of key's own keys, and so is not another block of that name.
func holdsKeysOf(n *profile.Node, key *profile.Key) bool {
	return key.Type != profile.Block || len(n.Children) == 0 ||
		slices.ContainsFunc(n.Children, func(child *profile.Node) bool { return key.Get(child.Name) != nil })
}

// keepsItsScope reports whether moving n to path leaves no doubt about what it applies to.
func keepsItsScope(n *profile.Node, path string) bool {
	// It may be the end of the last GPU's entry, or of an unknown block, above it.
	for _, above := range slices.Backward(n.Parent.Children[:slices.Index(n.Parent.Children, n)]) {
		if above.Key == nil && len(above.Children) == 0 {
			continue
		}
		if above.Key == nil || above.Key.Name == "devices" && (keypath.Within(path, "device_defaults") || keypath.Within(path, "all")) {
			return false
		}
		break
	}
	// A key that leaves one GPU's entry would apply to others.
	for holder := n.Parent; holder.Parent != nil; holder = holder.Parent {
		if holder.Parent.Key.Item != nil {
			return keypath.Within(path, holder.Path())
		}
	}
	return true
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

// isDistinctive reports whether a key says enough about where it belongs, as "mode" or "count" does not.
func isDistinctive(n *profile.Node) bool {
	name := strings.ToLower(n.Name)
	return strings.Contains(name, "_") || len(n.Children) > 0 || name == "name" || len(keysByName()[n.Document().Kind][name]) <= 2
}

// findElsewhere returns the closest key of this name under another parent, and
// how many levels away it is.
func findElsewhere(n *profile.Node, name string) (best guess, least int) {
	if block := blockAbove(n, name); block != nil {
		return guess{key: block.Key.Get(name), path: keypath.Join(block.Path(), name), likely: true}, 1
	}
	candidates := keysByName()[n.Document().Kind][name]
	distinctive := isDistinctive(n)
	for _, key := range candidates {
		path, distance := route(n.Parent, key)
		switch {
		case !sameShape(n, key), !distinctive && distance > 1 && name != "uuid":
		// Nor does "enabled" point to infiniband from the other end of the file.
		case key.Status != profile.Read && distance > 1 && !strings.Contains(name, "_") && len(n.Children) == 0:
		case best.key == nil || distance < least:
			best, least = guess{key: key, path: path, likely: path != ""}, distance
		case distance == least:
			best.likely = false
		}
	}
	return best, least
}

// blockAbove returns the block that ends just above n and has no key of this name yet, or nil.
func blockAbove(n *profile.Node, name string) *profile.Node {
	for above := n.Parent.Children[:slices.Index(n.Parent.Children, n)]; len(above) > 0; {
		block := above[len(above)-1]
		if block.Key == nil || block.Key.Type != profile.Block || block.ShadowedBy != nil {
			break
		}
		key := block.Key.Get(name)
		if key != nil && key.Name == name && key.Status == profile.Read && sameShape(n, key) && block.Get(name) == nil {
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
	case !g.likely || !g.free(n):
	case g.scalar != "":
		splice(f, n, "Write "+g.key.Name+": "+g.scalar, newKey(n, g.key.Name), newValue(n, g.scalar))
	default:
		splice(f, n, "Rename to "+g.key.Name, newKey(n, g.key.Name))
	}
	markSafeIf(f, g.safe)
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
