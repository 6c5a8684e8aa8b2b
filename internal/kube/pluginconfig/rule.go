package pluginconfig

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// rule reports what is wrong with a value.
type rule func(*reader, *profile.Node)

// keys holds the rule for each key of a mapping.
type keys map[string]rule

var (
	boolean = optional(expect("true or false", func(n *profile.Node) bool { return n.Type == profile.Boolean }))
	text    = optional(expect("text", func(n *profile.Node) bool { return n.Type == profile.String }))
)

func expect(expected string, accepts func(*profile.Node) bool) rule {
	return func(r *reader, n *profile.Node) {
		switch {
		case accepts(n):
		case n.Quoted:
			r.refuse(n, "%s has to be %s, not the text %s", n.Path(), expected, wording.Quote(n.Value))
		default:
			r.refuse(n, "%s has to be %s", n.Path(), expected)
		}
	}
}

// optional also takes a key with no value.
func optional(check rule) rule {
	return func(r *reader, n *profile.Node) {
		if n.Type != profile.Null {
			check(r, n)
		}
	}
}

// ignored is for a key that has to be sound, and then has no effect.
func ignored(check rule) rule {
	return func(r *reader, n *profile.Node) {
		before := len(r.findings)
		if check(r, n); len(r.findings) == before {
			r.warn(n.KeySpan(), "the plugin ignores %s", n.Path())
		}
	}
}

func oneOf[Word ~string](words ...Word) rule {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return expect(wording.List(names, "or"), func(n *profile.Node) bool { return slices.Contains(names, n.Value) })
}

func list(item rule) rule {
	return func(r *reader, n *profile.Node) {
		if n.Type != profile.List {
			r.refuse(n, "%s has to be a list", n.Path())
			return
		}
		for _, child := range n.Children {
			item(r, child)
		}
	}
}

func oneOrList(item rule) rule {
	return func(r *reader, n *profile.Node) {
		if n.Type == profile.List {
			list(item)(r, n)
		} else {
			item(r, n)
		}
	}
}

// letterCase says whether the plugin takes a mapping's keys in any letter case.
type letterCase bool

const anyCase, exactCase letterCase = true, false

func (c letterCase) matches(written, key string) bool {
	return written == key || c == anyCase && strings.EqualFold(written, key)
}

// get returns nil for a key that is absent or has no value.
func (c letterCase) get(n *profile.Node, key string) (value *profile.Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.ShadowedBy == nil && child.Type != profile.Null && c.matches(child.Name, key) {
			value = child
		}
	}
	return value
}

func mapping(matching letterCase, rules keys, required ...string) rule {
	return func(r *reader, n *profile.Node) {
		path := cmp.Or(n.Path(), "the config")
		if n.Type != profile.Block && n.Type != profile.Null {
			r.refuse(n, "%s has to be a mapping of keys to values", path)
			return
		}
		known, absent := slices.Sorted(maps.Keys(rules)), slices.Clone(required)
		for _, child := range n.Children {
			at := slices.IndexFunc(known, func(key string) bool { return matching.matches(child.Name, key) })
			switch {
			case at < 0:
				r.warn(child.KeySpan(), "the plugin ignores %s in %s; it knows %s", wording.Label(child.Name), path, wording.List(known, "and"))
			case child.ShadowedBy == nil:
				absent = slices.DeleteFunc(absent, func(key string) bool { return key == known[at] })
				rules[known[at]](r, child)
			case !child.Merged():
				r.warn(child.KeySpan(), "the plugin ignores this %s, because line %d has it again", known[at], child.ShadowedBy.KeySpan().Start.Line)
			}
		}
		if len(absent) > 0 {
			r.refuse(n, "%s needs %s", path, wording.List(absent, "and"))
		}
	}
}

const largestWhole = math.MaxInt32

// wholeNumber takes 4.0 too, as the plugin does.
func wholeNumber(n *profile.Node) (int, bool) {
	number, ok := n.Float()
	if !ok || number != math.Trunc(number) || math.Abs(number) > largestWhole {
		return 0, false
	}
	return int(number), true
}

func isWhole(least, most int) func(*profile.Node) bool {
	return func(n *profile.Node) bool {
		number, ok := wholeNumber(n)
		return ok && number >= least && number <= most
	}
}

func wholeBetween(least, most int) rule {
	return expect(fmt.Sprintf("a whole number from %d to %d", least, most), isWhole(least, most))
}
