package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// device looks up the written values that are in force for one GPU, so that a
// rule sees the defaults, the GPU's entry and its overrides as one.
type device struct {
	*pass
	// entry is nil for a GPU without one, and for the defaults alone.
	entry *profile.Node
	// patches are the GPU's overrides, the strongest first.
	patches []*profile.Node
}

// member is a key of a block, as the cache of lookups knows it.
type member struct {
	block *profile.Node
	name  string
}

// member is block.Get(name) for the large blocks that every rule looks into.
func (p *pass) member(block *profile.Node, name string) *profile.Node {
	if block == nil {
		return nil
	}
	n, cached := p.members[member{block, name}]
	if !cached {
		n = block.Get(name)
		p.members[member{block, name}] = n
	}
	return n
}

func (p *pass) defaults() *profile.Node { return p.member(p.root, "device_defaults") }

// entries returns the list of devices[] entries, or nil.
// Its items and the profile's Devices go together by position.
func (p *pass) entries() *profile.Node {
	if list := p.member(p.root, "devices"); list != nil && len(items(list)) == len(p.profile.Devices) {
		return list
	}
	return nil
}

// overrides returns the top of the overrides document, or nil.
func (p *pass) overrides() *profile.Node {
	if p.Overrides == nil {
		return nil
	}
	return p.Overrides.Doc.Root
}

// devices returns the defaults, and then each GPU that differs from them in
// any of the named keys. A fault that several share is reported once.
func (p *pass) devices(names ...string) []device {
	all := []device{{pass: p}}
	count := len(p.gpus)
	if p.root == nil {
		count = profile.MaxGPUs
	}
	for index := range count {
		d := device{pass: p}
		if p.root != nil {
			d.entry = p.entries().At(p.gpus[index].Entry)
		}
		own := p.member(p.member(p.overrides(), "devices"), strconv.Itoa(index))
		for _, patch := range [...]*profile.Node{own, p.member(p.overrides(), "all")} {
			if patch != nil {
				d.patches = append(d.patches, patch)
			}
		}
		if slices.ContainsFunc(names, d.differs) {
			all = append(all, d)
		}
	}
	return all
}

func (d device) differs(name string) bool {
	has := func(block *profile.Node) bool { return d.member(block, name) != nil }
	return has(d.entry) || slices.ContainsFunc(d.patches, has)
}

// find returns the value in force at a path such as "power.max_limit_mw", or nil.
func (d device) find(path string) *profile.Node {
	first, rest, _ := strings.Cut(path, ".")
	for _, patch := range d.patches {
		if n := d.member(patch, first).Get(rest); n != nil {
			return n
		}
		if near := patch.Nearest(path); near.Type == profile.Null {
			return nil
		}
	}
	if own := d.member(d.entry, first); own != nil && own.Key != nil && own.Key.Merge != profile.MergeIgnored {
		if n := own.Get(rest); n != nil || own.Key.Merge != profile.MergeFields {
			return n
		}
	}
	return d.member(d.defaults(), first).Get(rest)
}

// value is find for a value that can be trusted.
func (d device) value(path string) *profile.Node {
	if n := d.find(path); n != nil && d.valid(n) {
		return n
	}
	return nil
}

// omits reports whether the author gave no value at path, not even one that is
// misspelled or that a partial block has zeroed.
func (d device) omits(path string) bool {
	if d.root == nil || d.find(path) != nil {
		return false
	}
	shared := device{pass: d.pass}.find(path)
	return (shared == nil || inactive(shared)) && d.validOrOmitted(d.root, "device_defaults."+path) && d.validOrOmitted(d.entry, path) &&
		!slices.ContainsFunc(d.patches, func(patch *profile.Node) bool { return !d.validOrOmitted(patch, path) })
}

// layer ranks where a value is written. Of two that disagree, the one in the
// higher layer is the change that brought the disagreement.
func layer(n *profile.Node) int {
	if n.Document().Kind == profile.KindOverrides {
		return 2
	}
	for n.Parent != nil && n.Parent.Parent != nil {
		n = n.Parent
	}
	if n.Type == profile.List {
		return 1
	}
	return 0
}

func byLayer(a, b *profile.Node) int { return layer(a) - layer(b) }
