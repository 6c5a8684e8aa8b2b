// Package gpus is the GPUs tab: each GPU's effective values as a form that
// edits the profile.
package gpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// longestList is the most items of a list that get fields of their own.
const longestList = 8

// field is one key of the form.
type field struct {
	key *profile.Key
	// path starts at the device, or for the node at the profile's root.
	path   string
	target edit.Key
	profile.Origin
	// override is the value of the overrides document that lies over it, if any.
	override *profile.Node
}

// section is a block of the form.
type section struct {
	field
	// fields are its scalars and lists, written or not.
	fields []field
	// absent are the blocks that can be added to it.
	absent []field
}

// form is a board seen from one scope.
type form struct {
	board   *profile.Board
	patches *profile.Patches
	// scope is what the form shows: the GPU with this index, edit.AllGPUs or edit.Node.
	scope int
}

// format returns the keys at the top of the scope.
func (f form) format() *profile.Key {
	switch f.scope {
	case edit.Node:
		return profile.Format(profile.KindProfile)
	case edit.AllGPUs:
		return profile.DeviceFormat()
	}
	return profile.Format(profile.KindProfile).Get("devices").Item
}

func (f form) field(key *profile.Key, path string) field {
	result := field{key: key, path: path, target: edit.Key{Board: f.board, GPU: f.scope, Path: path}}
	result.Origin = result.target.Origin()
	if f.scope >= 0 {
		result.override = f.patches.Get(f.scope, path)
	}
	return result
}

// sections returns the blocks that are written, outer ones first. With all set,
// it also returns those that are not.
func (f form) sections(all bool) []section { return f.collect(nil, field{key: f.format()}, all) }

func (f form) collect(sections []section, block field, all bool) []section {
	own := section{field: block}
	var inner []field
	for _, key := range block.key.Keys {
		path := keypath.Join(block.path, key.Name)
		if key.Status != profile.Read || f.hides(path) {
			continue
		}
		switch member := f.field(key, path); {
		case key.Type != profile.Block:
			own.fields = append(own.fields, member)
			inner = append(inner, f.items(member)...)
		case member.State != profile.Unset || member.override != nil:
			inner = append(inner, member)
		default:
			own.absent = append(own.absent, member)
		}
	}
	if all {
		inner = append(inner, own.absent...)
	}
	sections = append(sections, own)
	for _, member := range inner {
		sections = f.collect(sections, member, all)
	}
	return sections
}

// hides reports whether a key belongs to another scope, or is the scope itself.
func (f form) hides(path string) bool {
	switch f.scope {
	case edit.Node:
		return path == "devices" || path == "device_defaults"
	case edit.AllGPUs:
		return path == "pci.bus_id"
	}
	return path == "index"
}

// holdsBlocks reports whether the field is a list whose items the form edits.
// MIG tables and layouts have their own tab.
func (l field) holdsBlocks() bool {
	return l.key.Type == profile.List && l.key.Item.Type == profile.Block && !strings.HasPrefix(l.path, "mig.")
}

func (f form) items(list field) (items []field) {
	if list.holdsBlocks() && list.Node != nil && list.Node.Type == profile.List {
		for i := range min(len(list.Node.Children), longestList) {
			items = append(items, f.field(list.key.Item, fmt.Sprintf("%s[%d]", list.path, i)))
		}
	}
	return items
}

// editable reports whether the field is typed in: a scalar or a list of them.
func (l field) editable() bool { return l.key.Item == nil || l.key.Item.Type != profile.Block }

// site returns the line to show for the field, or nil if it has none.
func (l field) site() *profile.Node { return cmp.Or(l.Cause, l.Node) }

// text returns a value as the form shows it.
func text(n *profile.Node) string {
	switch {
	case n == nil:
		return ""
	case n.Type == profile.Null:
		return "null"
	case n.Type == profile.Block || slices.ContainsFunc(n.Children, isBlock):
		if len(n.Children) == 1 {
			return "1 entry"
		}
		return fmt.Sprintf("%d entries", len(n.Children))
	case n.Type == profile.List:
		items := make([]string, len(n.Children))
		for i, item := range n.Children {
			items[i] = text(item)
		}
		return strings.Join(items, ", ")
	case n.Key != nil && (n.Key.Type == profile.String || n.Key.Type == profile.Boolean):
		return n.Text()
	}
	return n.Value
}

func isBlock(n *profile.Node) bool { return n.Type == profile.Block }

// fallback returns what a GPU's field is while nothing is written, where that
// is worked out rather than fixed.
func (f form) fallback(path string) string {
	if f.scope < 0 {
		return ""
	}
	gpu := f.board.Profile.GPUs()[f.scope]
	return map[string]string{"uuid": gpu.UUID, "pci.bus_id": gpu.BusID, "minor_number": fmt.Sprint(gpu.Minor)}[path]
}
