package profile

import (
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// Kind is one of the four kinds of document.
type Kind string

// The kinds of document.
const (
	KindProfile   Kind = "profile"
	KindMIG       Kind = "mig"
	KindOverrides Kind = "overrides"
	KindTopology  Kind = "topology"
)

// Kinds lists the kinds of document.
func Kinds() []Kind { return []Kind{KindProfile, KindMIG, KindOverrides, KindTopology} }

// Type is the shape of a value, named as in messages.
type Type string

// The shapes. A Node is never a Map or Opaque, and a Key is never Null.
const (
	Null    Type = "null"
	String  Type = "text"
	Integer Type = "whole number"
	Number  Type = "number"
	Boolean Type = "boolean"
	List    Type = "list"
	// Block is a mapping with fixed keys.
	Block Type = "block"
	// Map is a mapping whose keys are numbers of the user's choosing.
	Map Type = "map"
	// Opaque is anything at all.
	Opaque Type = "opaque"
)

// Status says whether Mokka v0.6.0 reads a key. The values are tag names.
type Status string

// The statuses. The keys inside a block share the block's.
const (
	// Read keys are decoded by Mokka's library.
	Read Status = ""
	// Unread keys are for Mokka's other parts.
	Unread Status = "unread"
	// Later keys belong to revisions after v0.6.0.
	Later Status = "later"
	// Retired keys were read by earlier releases.
	Retired Status = "retired"
)

// MergeRule says how a key of a devices[] entry combines with device_defaults.
type MergeRule string

// The merge rules.
const (
	// MergeValue: the entry's value wins unless it is empty.
	MergeValue MergeRule = "value"
	// MergeBlock: the entry's block replaces the default one whole.
	MergeBlock MergeRule = "block"
	// MergeFields: each of the block's fields wins unless it is zero.
	MergeFields MergeRule = "fields"
	// MergeIgnored: the entry's value is decoded and then dropped.
	MergeIgnored MergeRule = "ignored"
)

// Key describes one key of the format. Keys are shared: do not change them.
type Key struct {
	// Name is empty for a document's root and for the items of a list or map.
	Name string
	// Parent is nil for a document's root.
	Parent *Key
	Type   Type
	// Keys are a Block's keys, in their customary order.
	Keys []*Key
	// Item describes the items of a List or Map.
	Item *Key

	// Status says whether Mokka reads the key.
	Status Status
	// Required is set if the load fails without it.
	Required bool
	// Merge is set on the keys of a Device alone.
	Merge MergeRule
	// Unit is what a number counts, such as "mW", or "".
	Unit string
	// Min and Max bound the numbers that make sense. An open end is infinite.
	Min, Max float64
	// LaterMax is the higher bound that releases after v0.6.0 have, or 0 if it is Max there too.
	LaterMax float64
	// Limit is a hard bound on a number, a string's bytes or a list's length,
	// or 0 for none.
	Limit int
	// Words is nil unless the text must come from a vocabulary.
	Words *Vocabulary

	// Owner is the Go struct that declares the key, and GoType the key's own
	// type with any pointer removed.
	Owner, GoType reflect.Type

	field []int // index of the field in the parent's struct
	// literal is set where a bare number or boolean is not turned into text.
	literal bool
}

// Format returns the root of a kind of document's keys, or nil for an unknown kind.
func Format(kind Kind) *Key {
	if build := formats[kind]; build != nil {
		return build()
	}
	return nil
}

var formats = map[Kind]func() *Key{
	KindProfile:   lazyFormat[Profile](false),
	KindMIG:       lazyFormat[MIGTable](false),
	KindOverrides: lazyFormat[Overrides](true),
	KindTopology:  lazyFormat[Topology](false),
}

func lazyFormat[T any](literal bool) func() *Key {
	return sync.OnceValue(func() *Key { return describe(&Key{literal: literal}, reflect.TypeFor[T](), "") })
}

// Get returns the key at a path such as "devices[0].pci.bus_id", or nil.
// Letter case does not matter, as in Mokka.
func (k *Key) Get(path string) *Key {
	for k != nil && path != "" {
		var next step
		next, path = cutStep(path)
		k = k.member(next.name)
	}
	return k
}

func (k *Key) member(name string) *Key {
	if k.Item != nil {
		return k.Item
	}
	for _, key := range k.Keys {
		if strings.EqualFold(key.Name, name) {
			return key
		}
	}
	return nil
}

// Path returns the key's place in its document, as in "devices[].pci.bus_id".
func (k *Key) Path() string {
	switch {
	case k.Parent == nil:
		return ""
	case k.Parent.Type == List:
		return k.Parent.Path() + "[]"
	case k.Parent.Type == Map:
		return k.Parent.Path() + ".*"
	}
	return keypath.Join(k.Parent.Path(), k.Name)
}

// Names returns the names of a block's keys that are worth offering: all but
// the retired ones.
func (k *Key) Names() []string {
	names := make([]string, 0, len(k.Keys))
	for _, key := range k.Keys {
		if key.Status != Retired {
			names = append(names, key.Name)
		}
	}
	return names
}

// describe fills in key from a Go type and the tag of the field that has it.
func describe(key *Key, t reflect.Type, tag reflect.StructTag) *Key {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	key.GoType, key.Unit = t, tag.Get("unit")
	key.Min, key.Max = math.Inf(-1), math.Inf(1)
	key.Type = typeOf(t)
	switch key.Type {
	case Block:
		addFields(key, t, nil)
	case List, Map:
		key.Item = describe(&Key{Parent: key, Status: key.Status, literal: key.literal}, t.Elem(), tag)
	case String:
		if words, ok := reflect.Zero(t).Interface().(worded); ok {
			key.Words = words.vocabulary()
		}
	case Integer, Number:
		low, high, _ := strings.Cut(tag.Get("range"), "..")
		if bound, err := strconv.ParseFloat(low, 64); err == nil {
			key.Min = bound
		}
		if bound, err := strconv.ParseFloat(high, 64); err == nil {
			key.Max = bound
		}
		key.LaterMax, _ = strconv.ParseFloat(tag.Get("latermax"), 64)
	}
	return key
}

func typeOf(t reflect.Type) Type {
	switch t.Kind() {
	case reflect.Struct:
		if t == reflect.TypeFor[opaque]() {
			return Opaque
		}
		return Block
	case reflect.Slice:
		return List
	case reflect.Map:
		return Map
	case reflect.String:
		return String
	case reflect.Bool:
		return Boolean
	case reflect.Float64:
		return Number
	}
	return Integer
}

// addFields gives block a key for each field of t. If t is embedded, embedding
// holds its index in the outer struct.
func addFields(block *Key, t reflect.Type, embedding []int) {
	for field := range t.Fields() {
		if field.Anonymous {
			addFields(block, field.Type, field.Index)
			continue
		}
		key := &Key{
			Parent: block, Owner: t, Status: block.Status,
			Required: field.Tag.Get("required") != "",
			Merge:    MergeRule(field.Tag.Get("merge")),
			field:    append(embedding[:len(embedding):len(embedding)], field.Index...),
			literal:  block.literal || embedding != nil,
		}
		key.Name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
		for _, status := range []Status{Unread, Later, Retired} {
			if name := field.Tag.Get(string(status)); name != "" {
				key.Name, key.Status = name, status
			}
		}
		if limit := field.Tag.Get("limit"); limit != "" {
			key.Limit, _ = strconv.Atoi(limit)
		}
		block.Keys = append(block.Keys, describe(key, field.Type, field.Tag))
	}
}
