package check

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// The functions here read a node, whatever rule asks.

// number returns a numeric value, or 0 for any other and for none.
func number(n *profile.Node) float64 {
	value, _ := n.Float()
	return value
}

// inForce reports whether a key of the format has this value: one that is neither null nor written again further on.
func inForce(n *profile.Node) bool {
	return n.Key != nil && n.ShadowedBy == nil && n.Type != profile.Null
}

// items returns the items of a list, and nothing for any other value.
func items(n *profile.Node) []*profile.Node {
	if n == nil || n.Type != profile.List {
		return nil
	}
	return n.Children
}

// inactive reports whether a value is zero, false, empty or switched off, or holds
// nothing but such values.
func inactive(n *profile.Node) bool {
	if enabled := n.Get("enabled"); enabled != nil && inactive(enabled) {
		return true
	}
	switch n.Type {
	case profile.String:
		return n.Value == "" || n.Value == string(profile.Disabled) || n.Value == "N/A"
	case profile.Block:
		return !slices.ContainsFunc(n.Children, func(child *profile.Node) bool { return child.ShadowedBy == nil && !inactive(child) })
	}
	return len(n.Children) == 0 && number(n) == 0 && n.Text() != "true"
}

func sameValue(a, b *profile.Node) bool {
	return a.Type == b.Type && a.Text() == b.Text() &&
		slices.EqualFunc(a.Children, b.Children, func(a, b *profile.Node) bool { return a.Name == b.Name && sameValue(a, b) })
}

// inJSON reports whether a value's document is in braces, and so may have to stay JSON.
func inJSON(n *profile.Node) bool { return n.Document().Root.Flow }
