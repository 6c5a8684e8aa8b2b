package check

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// validity records which values are already known to be wrong, so that one
// mistake draws one finding. Before a rule relies on a value, it asks:
//
//	valid            no finding is about this value or a block that holds it
//	validThroughout  nor about anything inside it
//	omitted          the author left the key out, and did not just misspell or misplace it
//	validOrOmitted   either of the two
type validity struct {
	// invalid are the values that have drawn an error or a warning.
	invalid map[*profile.Node]bool
	// mistakenKeys are the misspelled and misplaced keys whose meaning is clear.
	mistakenKeys []mistakenKey
	// causes are the findings that say why loading fails on a value.
	causes map[*profile.Node]*finding.Finding
	// explanations are causes of loading's findings that are not tied to one value.
	explanations []explanation
	// unreadable holds, by file name, a finding that makes the file's others worthless.
	unreadable map[string]*finding.Finding
}

// mistakenKey is a key that was meant to be at another path of its document.
type mistakenKey struct {
	node    *profile.Node
	meant   string
	finding *finding.Finding
}

// explanation says that cause is behind those of loading's findings that match.
type explanation struct {
	cause   *finding.Finding
	matches func(*finding.Finding) bool
}

func newValidity() validity {
	return validity{
		invalid:    map[*profile.Node]bool{},
		causes:     map[*profile.Node]*finding.Finding{},
		unreadable: map[string]*finding.Finding{},
	}
}

// valid reports whether none of the values, nor any block that holds one, has
// drawn an error or a warning. A nil value is valid.
func (v *validity) valid(nodes ...*profile.Node) bool {
	for _, n := range nodes {
		if n.Faulty() {
			return false
		}
		for ; n != nil && len(v.invalid) > 0; n = n.Parent {
			if v.invalid[n] {
				return false
			}
		}
	}
	return true
}

// get returns the value at path below n if it is written and valid, or else nil.
func (v *validity) get(n *profile.Node, path string) *profile.Node {
	if found := n.Get(path); found != nil && v.valid(found) {
		return found
	}
	return nil
}

// validOrOmitted reports whether the value at path below n is what its author
// meant: valid if it is written, and otherwise not merely misspelled or misplaced.
func (v *validity) validOrOmitted(n *profile.Node, path string) bool {
	if n == nil {
		return true
	}
	if !v.valid(n.Nearest(path)) {
		return false
	}
	if len(v.mistakenKeys) == 0 {
		return true
	}
	full := keypath.Join(n.Path(), path)
	return !slices.ContainsFunc(v.mistakenKeys, func(k mistakenKey) bool {
		return k.node.Document() == n.Document() && keypath.Within(full, k.meant)
	})
}

// eachValidOrOmitted reports whether validOrOmitted holds for the paths in every item of a list.
func (v *validity) eachValidOrOmitted(list *profile.Node, paths ...string) bool {
	for _, item := range items(list) {
		for _, path := range paths {
			if !v.validOrOmitted(item, path) {
				return false
			}
		}
	}
	return true
}

// validThroughout reports whether a value and all inside it are read as they were meant.
func (v *validity) validThroughout(n *profile.Node) bool {
	for inner := range n.All() {
		if v.causes[inner] != nil {
			return false
		}
	}
	return n.Sound() && !slices.ContainsFunc(v.mistakenKeys, func(k mistakenKey) bool {
		return k.node.Document() == n.Document() && keypath.Within(k.meant, n.Path())
	})
}

// omitted reports whether the author left out the value at path below n.
func (v *validity) omitted(n *profile.Node, path string) bool {
	return n.Get(path) == nil && v.validOrOmitted(n, path)
}

// markInvalid keeps later rules away from a value and everything inside it.
func (v *validity) markInvalid(n *profile.Node) { v.invalid[n] = true }
