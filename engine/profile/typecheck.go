package profile

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// checkTypes reports every value that the decoder fails on, where the decoder
// itself names only the first, and every value past its limit. It returns the
// edits that blank the numbers that JSON cannot hold.
func (d *Document) checkTypes() (blanks []finding.Edit) {
	blanked := map[int]bool{}
	for n := range d.Root.All() {
		read := n.Key != nil && n.Key.Status == Read
		switch {
		case n.badKey:
			n.faulty = true
			d.report(ruleid.WrongType, n.KeySpan(), n.Path(), "this key is null or too large a number; write a name, or quote it")
		case !n.finite() && (!read || n.Key.Type != String || n.Key.literal):
			n.refuse(ruleid.WrongType, "",
				"%s is read as a number that is not finite, which fails the load; write a real number, or quote it if it is text", n.Value)
			if !blanked[n.start] {
				blanked[n.start] = true
				blanks = append(blanks, finding.Edit{Start: n.start, End: n.end, Text: "0"})
			}
		case read:
			checkType(n)
		}
	}
	return blanks
}

func checkType(n *Node) {
	if mismatch := n.Mismatch(); mismatch != "" {
		f := n.refuse(ruleid.WrongType, "", "%s", mismatch)
		if n.inPatch() {
			dropsPatch(f)
		}
		return
	}
	// The keys of Overrides.Devices are text, which anything can be.
	if parent := n.Key.Parent; parent != nil && parent.Type == Map && parent.GoType.Key().Kind() != reflect.String {
		if _, err := strconv.ParseUint(n.Name, 10, 32); err != nil {
			n.faulty = true
			f := n.doc.report(ruleid.WrongType, n.KeySpan(), n.Path(), fmt.Sprintf("the keys of %s are numbers, not %s",
				parent.Name, wording.Quote(n.Name)))
			if n.inPatch() {
				dropsPatch(f)
			}
		}
	}
	checkLimit(n)
}

func checkLimit(n *Node) {
	limit, name := n.Key.Limit, n.Key.Name
	if limit == 0 {
		return
	}
	switch number, _ := n.Float(); {
	case n.Key.Type == String && len(n.Text()) > limit:
		n.refuse(ruleid.Limit, "", "%s is %d bytes long, but the limit is %d, all that NVML's buffer holds; shorten it",
			name, len(n.Text()), limit)
	case n.Key.Type == List && len(n.Children) > limit:
		n.refuse(ruleid.Limit, "", "%s has %d entries, but the limit is %d; remove some", name, len(n.Children), limit)
	case n.Key.Type == Integer && number > float64(limit):
		n.refuse(ruleid.Limit, "", "%s is %s, but the limit is %d, far above any real hardware; lower it", name, n.canonical, limit)
	}
}

// Mismatch says why the value is not of its key's type, or returns "" if it
// is, or has no key.
func (n *Node) Mismatch() string {
	key := n.Key
	if key == nil || n.Type == Null || key.accepts(n) {
		return ""
	}
	subject := "the document"
	if key.Parent != nil {
		subject = cmp.Or(key.Name, "an entry of "+key.Parent.Name)
	}
	return fmt.Sprintf("%s must be %s, but %s%s", subject, key.expectation(), n.description(), typeAdvice(n))
}

func (k *Key) accepts(n *Node) bool {
	numeric := n.Type == Integer || n.Type == Number
	switch k.Type {
	case String:
		return n.Type == String || !k.literal && (numeric || n.Type == Boolean)
	case Integer:
		if k.unsigned() {
			_, err := strconv.ParseUint(n.canonical, 10, k.GoType.Bits())
			return err == nil
		}
		return fitsInt(n.canonical, k.GoType.Bits())
	case Number:
		return numeric
	case List:
		if n.Type == String && k.Item.GoType.Kind() == reflect.Uint8 {
			_, err := base64.StdEncoding.DecodeString(n.Value)
			return err == nil
		}
	case Map:
		return n.Type == Block
	case Opaque:
		return true
	}
	return n.Type == k.Type
}

func fitsInt(digits string, bits int) bool {
	_, err := strconv.ParseInt(digits, 10, bits)
	return err == nil
}

func (k *Key) unsigned() bool { return reflect.Zero(k.GoType).CanUint() }

// Bounds returns the least and greatest values that an Integer key can hold.
func (k *Key) Bounds() (least int64, greatest uint64) {
	spare := 64 - k.GoType.Bits()
	if k.unsigned() {
		return 0, math.MaxUint64 >> spare
	}
	return math.MinInt64 >> spare, math.MaxInt64 >> spare
}

func (k *Key) expectation() string {
	switch k.Type {
	case String:
		return "text"
	case Boolean:
		return "true or false"
	case Block, Map:
		return "a block of keys"
	case Integer, Number:
		if k.Unit != "" && k.Unit != "PCI id" {
			return fmt.Sprintf("a %s (%s)", k.Type, k.Unit)
		}
	}
	return "a " + string(k.Type)
}

func (n *Node) description() string {
	switch n.Type {
	case Block, List:
		return "this is a " + string(n.Type)
	case String:
		return wording.Quote(n.Value) + " is text"
	case Boolean:
		return n.Value + " is read as a boolean"
	}
	if n.Key.Type == Integer {
		return "it is " + n.Value
	}
	return n.Value + " is read as a number"
}

func typeAdvice(n *Node) string {
	key := n.Key
	unquoted := &Node{}
	unquoted.Type, unquoted.canonical = resolvePlain(n.Value)
	switch number, numeric := n.Float(); {
	case n.Type == Block && key.Type == List:
		return "; start each entry with a dash"
	case n.Type == List || n.Type == Block:
		return ""
	case n.Quoted && key.accepts(unquoted):
		return "; remove the quotes"
	case key.Type == String:
		return "; put it in quotes"
	case key.Type == List:
		return "; put it in [brackets]"
	case strings.HasSuffix(key.Name, "major") && numeric && number != math.Trunc(number):
		return "; the part after the dot goes in " + strings.TrimSuffix(key.Name, "major") + "minor"
	case key.Type == Integer && numeric && number != math.Trunc(number):
		return "; round it"
	case key.Type == Integer && numeric:
		least, greatest := key.Bounds()
		return fmt.Sprintf(", outside %d to %d", least, greatest)
	case key.Unit == "PCI id":
		return "; write it in hex, like 0x20B710DE"
	case slices.Contains([]Type{Integer, Number}, key.Type):
		return "; write digits only, without a unit"
	}
	return ""
}
