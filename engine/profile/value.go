package profile

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Value is YAML to be written. The zero Value is null.
type Value struct {
	shape  Type // Block or List for a collection
	scalar string
	// members are a block's fields, or a list's items with no names.
	members []Field
	flow    bool
	// head and tail are the lines of a value that is being moved: the comments
	// above its key, and all that follows the colon, less the key's indentation.
	head, tail []string
}

// Field is a key and its value.
type Field struct {
	// Name is the key, which is quoted if it needs to be.
	Name  string
	Value Value
	// Comment is written on the lines above, except inside brackets or braces.
	Comment string
}

// Text returns text in double quotes, which no YAML reader takes for anything else.
func Text(text string) Value {
	// Go's escapes are all YAML's too, given valid UTF-8.
	return Value{scalar: strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))}
}

// Plain returns a scalar that is written as given, such as 0x20B010DE.
func Plain(scalar string) Value { return Value{scalar: scalar} }

// BlockOf returns a block with these fields.
func BlockOf(fields ...Field) Value { return Value{shape: Block, members: fields} }

// ListOf returns a list with these items.
func ListOf(items ...Value) Value {
	list := Value{shape: List, members: make([]Field, len(items))}
	for i, item := range items {
		list.members[i].Value = item
	}
	return list
}

// Inline returns the value set to be written on one line, in brackets or braces.
func (v Value) Inline() Value {
	v.flow = true
	return v
}

// ValueOf returns a scalar, a slice or one of the format's structs as YAML.
// Strings are quoted and PCI ids are in hex. Zero fields are left out, except
// for numbers that the format always writes, such as an index.
func ValueOf[T any](value T) Value { return valueOf(reflect.ValueOf(value), "") }

// inlineWidth is the longest that a list's item is when kept on one line.
const inlineWidth = 72

func valueOf(v reflect.Value, unit string) Value {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Invalid:
		return Value{}
	case reflect.String:
		return Text(v.String())
	case reflect.Struct:
		return BlockOf(fieldsOf(v)...)
	case reflect.Map:
		var fields []Field
		for key, item := range v.Seq2() {
			fields = append(fields, Field{Name: fmt.Sprint(key), Value: valueOf(item, unit)})
		}
		slices.SortFunc(fields, func(a, b Field) int { return cmp.Or(len(a.Name)-len(b.Name), cmp.Compare(a.Name, b.Name)) })
		return BlockOf(fields...)
	case reflect.Slice:
		items := make([]Value, v.Len())
		for i := range items {
			items[i] = valueOf(v.Index(i), unit)
			items[i].flow = len(items[i].inline()) <= inlineWidth
		}
		list := ListOf(items...)
		list.flow = v.Type().Elem().Kind() != reflect.Struct
		return list
	case reflect.Float64:
		return Plain(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	}
	if unit == "PCI id" {
		return Plain(fmt.Sprintf("0x%08X", v.Uint()))
	}
	return Plain(fmt.Sprint(v))
}

func fieldsOf(v reflect.Value) (fields []Field) {
	for field, value := range v.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		always := options == "" && (value.CanInt() || value.CanUint())
		switch {
		case field.Anonymous:
			fields = append(fields, fieldsOf(value)...)
		case field.IsExported() && (always || !value.IsZero()):
			fields = append(fields, Field{Name: name, Value: valueOf(value, field.Tag.Get("unit"))})
		}
	}
	return fields
}

// Copy returns the value as it is in force, with aliases expanded and without comments.
func (n *Node) Copy() Value {
	switch {
	case n == nil || n.Type == Null:
		return Value{}
	case n.Type == String:
		return Text(n.Value)
	case n.Type == Block || n.Type == List:
	case n.Key != nil && n.Key.Type == String:
		// Under devices and in overrides, a bare number is not turned into text.
		return Text(n.Text())
	default:
		return Plain(n.Value)
	}
	v := Value{shape: n.Type, flow: n.Flow}
	for _, child := range n.Children {
		if child.ShadowedBy == nil {
			v.members = append(v.members, Field{Name: child.Name, Value: child.Copy()})
		}
	}
	return v
}

// String returns the value as a document, indented by two spaces.
func (v Value) String() string {
	if v.fitsLine() {
		return v.inline() + "\n"
	}
	return strings.Join(v.lines(2), "\n") + "\n"
}

func (v Value) fitsLine() bool { return v.flow || len(v.members) == 0 }

func (v Value) inline() string { return v.spell(spellKey) }

// inlineIn is inline for a place in d. In a JSON document, keys are quoted.
func (v Value) inlineIn(d *Document) string {
	if root := d.Root; root.Flow && len(root.Children) > 0 && d.Text[root.Children[0].lead] == '"' {
		return v.spell(func(name string) string { return Text(name).scalar })
	}
	return v.inline()
}

func (v Value) spell(spellKey func(string) string) string {
	if v.shape != Block && v.shape != List {
		return cmp.Or(v.scalar, "null")
	}
	parts := make([]string, len(v.members))
	for i, member := range v.members {
		if parts[i] = member.Value.spell(spellKey); v.shape == Block {
			parts[i] = spellKey(member.Name) + ": " + parts[i]
		}
	}
	if v.shape == Block {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// lines returns a collection in block style, indenting by step spaces a level.
func (v Value) lines(step int) (lines []string) {
	for _, member := range v.members {
		for line := range strings.FieldsFuncSeq(member.Comment, func(r rune) bool { return !strconv.IsPrint(r) }) {
			lines = append(lines, "# "+line)
		}
		lead, inner := "-", member.Value
		if v.shape == Block {
			lead = spellKey(member.Name) + ":"
		}
		switch {
		case inner.tail != nil:
			lines = slices.Concat(lines, inner.head, []string{lead + inner.tail[0]}, inner.tail[1:])
		case inner.fitsLine():
			lines = append(lines, lead+" "+inner.inline())
		case v.shape == Block:
			lines = append(append(lines, lead), indent(inner.lines(step), step)...)
		default:
			item := indent(inner.lines(step), 2)
			item[0] = lead + item[0][1:]
			lines = append(lines, item...)
		}
	}
	return lines
}

func indent(lines []string, spaces int) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			indented[i] = strings.Repeat(" ", spaces) + line
		}
	}
	return indented
}

func spellKey(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	kind, _ := resolvePlain(name)
	if kind == String && strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789") == "" {
		return name
	}
	return Text(name).scalar
}
