package repair

import "strings"

// Shape is what kind of value a key takes, as far as layout shows it.
type Shape uint8

// The shapes.
const (
	Any Shape = iota
	Scalar
	Block
	List
)

// Key says what may be written under a key.
type Key struct {
	Shape Shape
	// Members are a block's keys, by their names in lower case.
	Members map[string]*Key
	// Item describes every entry of a list, or of a block whose keys the author chooses.
	Item *Key
}

// member returns the key for a name, or nil.
func (k *Key) member(name string) *Key {
	switch {
	case k == nil:
		return nil
	case k.Item != nil:
		return k.Item
	}
	return k.Members[strings.ToLower(name)]
}

// takes reports whether a value of the shape may stand under the key. An unknown key takes anything.
func (k *Key) takes(shape Shape) bool {
	return k == nil || k.Shape == Any || shape == Any || k.Shape == shape
}

// Format is the keys of a kind of document, which tell the right repair from
// others that parse too. The zero Format has no keys.
type Format struct {
	root  *Key
	names map[string]bool
}

// NewFormat returns the format whose documents have root at their top.
func NewFormat(root *Key) Format {
	f := Format{root: root, names: map[string]bool{}}
	var collect func(*Key)
	collect = func(k *Key) {
		if k.Item != nil {
			collect(k.Item)
		}
		for name, member := range k.Members {
			f.names[name] = true
			collect(member)
		}
	}
	collect(root)
	return f
}

// has reports whether any block has a key of this name.
func (f Format) has(name string) bool { return f.names[strings.ToLower(name)] }

// misplaced reports whether a name is a key of other blocks, but not of this
// one. A name that no block has is misspelled, which says nothing about its place.
func (f Format) misplaced(block *Key, name string) bool {
	return block != nil && block.Shape == Block && block.member(name) == nil && f.has(name)
}
