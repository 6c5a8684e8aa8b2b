package profile

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

func parse(text string) *Document { return Parse(KindProfile, Source{"a.yaml", []byte(text)}) }

type change = func(*Editor) *Editor

func set(path string, value Value) change {
	return func(e *Editor) *Editor { return e.Set(path, value) }
}
func add(item Value) change {
	return func(e *Editor) *Editor { return e.Append("l", item) }
}
func drop(path string) change { return func(e *Editor) *Editor { return e.Remove(path) } }

func TestEditsChangeOnlyTheirLines(t *testing.T) {
	one, pair := ValueOf(1), BlockOf(Field{Name: "x", Value: ValueOf(1)}, Field{Name: "z", Value: Text("on")})
	for name, c := range map[string]struct {
		before string
		edit   change
		after  string
	}{
		"scalar":               {"a: 5  # five\nb: 6\n", set("a", one), "a: 1  # five\nb: 6\n"},
		"quoted scalar":        {"a: 'it''s' # c\n", set("a", Text("é\n")), "a: \"é\\n\" # c\n"},
		"after non-ASCII":      {"é: {ü: 2, b: 3}\n", set("é.b", one), "é: {ü: 2, b: 1}\n"},
		"anchored scalar":      {"a: &x 5\nb: *x\n", set("a", one), "a: &x 1\nb: *x\n"},
		"null":                 {"a: # none\nb: 2\n", set("a", one), "a: 1 # none\nb: 2\n"},
		"block scalar":         {"a: |\n  one\n  two\nb: 2\n", set("a", one), "a: 1\nb: 2\n"},
		"new key":              {"a:\n    b: 2 # c\n# next\nd: 3\n", set("a.e.f", one), "a:\n    b: 2 # c\n    e:\n        f: 1\n# next\nd: 3\n"},
		"new key after dash":   {"l:\n- a: 2\n- a: 3\n", set("l[0].b", one), "l:\n- a: 2\n  b: 1\n- a: 3\n"},
		"new key in braces":    {"a: {b: 2} # c\n", set("a.e.f", one), "a: {b: 2, e: {f: 1}} # c\n"},
		"new key in JSON":      {"{\n  \"a\": 2\n}\n", set("b", one), "{\n  \"a\": 2,\n  \"b\": 1\n}\n"},
		"empty braces":         {"a: {} # c\nb: 2\n", set("a.x", one), "a: # c\n  x: 1\nb: 2\n"},
		"below null":           {"a:\nb: 2\n", set("a.x", one), "a:\n  x: 1\nb: 2\n"},
		"empty document":       {"# only\n", set("devices.0.x", one), "# only\ndevices:\n  \"0\":\n    x: 1\n"},
		"block for block":      {"a: # c\n  old: 2 # gone\nb: 2\n", set("a", pair), "a: # c\n  x: 1\n  z: \"on\"\nb: 2\n"},
		"scalar for block":     {"a: # c\n  old: 2\nb: 2\n", set("a", one), "a: 1 # c\nb: 2\n"},
		"item":                 {"l:\n  - a: 2\n    b: 3\n  - 4\n", set("l[0]", pair), "l:\n  - x: 1\n    z: \"on\"\n  - 4\n"},
		"through alias":        {"a: &p {x: 2}\nb: *p\n", set("b.x", one), "a: &p {x: 2}\nb: {x: 1}\n"},
		"through merge":        {"a: &p\n  m: {x: 2}\nb:\n  <<: *p\n", set("b.m.x", one), "a: &p\n  m: {x: 2}\nb:\n  <<: *p\n  m: {x: 1}\n"},
		"other letter case":    {"System:\n  Num_Devices: 2\n", set("system.num_devices", one), "System:\n  Num_Devices: 1\n"},
		"append":               {"l:\n- 2 # c\nb: 2\n", add(pair), "l:\n- 2 # c\n- x: 1\n  z: \"on\"\nb: 2\n"},
		"append in brackets":   {"l: [2]\n", add(one), "l: [2, 1]\n"},
		"append to none":       {"l: []\n", add(pair.Inline()), "l:\n  - {x: 1, z: \"on\"}\n"},
		"append to absent":     {"a: 2\n", add(one), "a: 2\nl:\n  - 1\n"},
		"remove":               {"a: 2\n# on b\nb: # c\n  x: 1\nd: 3\n", drop("b"), "a: 2\n# on b\nd: 3\n"},
		"discard":              {"a: 2\n# apart\n\n# on b\nb: # c\n  x: 1\nd: 3\n", func(e *Editor) *Editor { return e.Discard("b") }, "a: 2\n# apart\n\nd: 3\n"},
		"remove after dash":    {"l:\n  - a: 2\n    b: 3\n", drop("l[0].a"), "l:\n  - b: 3\n"},
		"remove item":          {"l:\n  - a: 2\n    b: 3\n  - 4\n", drop("l[0]"), "l:\n  - 4\n"},
		"remove only item":     {"l:\n- 2\nb: 2\n", drop("l[0]"), "l: []\nb: 2\n"},
		"remove first inline":  {"a: {b: 2, c: 3}\n", drop("a.b"), "a: {c: 3}\n"},
		"remove before a note": {"a: {b: 2, # c\n  d: 3}\n", drop("a.b"), "a: { # c\n  d: 3}\n"},
		"remove last inline":   {"a: [2, 3]\n", drop("a[1]"), "a: [2]\n"},
		"remove absent":        {"a: 2\n", drop("b.c"), "a: 2\n"},
		"remove merged":        {"a: &p {x: 2}\nb:\n  <<: *p\n", drop("b.x"), "a: &p {x: 2}\nb:\n  <<: *p\n  x: null\n"},
		"prune": {
			"a:\n  b:\n    c: 1\nd: 2\n", func(e *Editor) *Editor { return e.Prune("a.b.c") }, "d: 2\n",
		},
		"rename": {
			"a:\n  nmae: 2 # c\n", func(e *Editor) *Editor { return e.Rename("a.nmae", "name") }, "a:\n  name: 2 # c\n",
		},
		"move": {
			"a:\n  k: 1\n# on p\np: # c\n  # inner\n  x: 0x10\nz: 1\n", func(e *Editor) *Editor { return e.Move("p", "a.p") },
			"a:\n  k: 1\n  # on p\n  p: # c\n    # inner\n    x: 0x10\nz: 1\n",
		},
		"move a key inside itself": {
			"a:\n  x: 1\n", func(e *Editor) *Editor { return e.Move("a.x", "a.b.x") }, "a:\n  b:\n    x: 1\n",
		},
		"reorder": {
			"l:\n  # on a\n  - a: 1 # c\n    b: 2\n  - 3\n", func(e *Editor) *Editor { return e.Reorder("l", []int{1, 0}) },
			"l:\n  - 3\n  # on a\n  - a: 1 # c\n    b: 2\n",
		},
		"several steps": {
			"a: é\nz: 2\n", func(e *Editor) *Editor { return e.Set("a", Plain("è")).Set("m.x", one).Set("m.w", one) },
			"a: è\nz: 2\nm:\n  x: 1\n  w: 1\n",
		},
	} {
		for form, save := range savedForms() {
			before, want := save(c.before), save(c.after)
			if name == "empty document" && form == "no final newline" {
				want += "\n"
			}
			editor := c.edit(parse(before).Edit())
			got, err := editor.Text()
			if got != want || err != nil {
				t.Errorf("%s, %s:\n got %q (%v)\nwant %q", name, form, got, err, want)
				continue
			}
			edits, _ := editor.Edits()
			if applied, err := finding.Apply(before, edits); applied != want {
				t.Errorf("%s, %s: the edits give %q (%v)", name, form, applied, err)
			}
		}
	}
}

// savedForms are the ways in which editors save one text.
func savedForms() map[string]func(string) string {
	return map[string]func(string) string{
		"LF":               func(s string) string { return s },
		"BOM and CRLF":     func(s string) string { return bom.Mark + strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
}

func TestEditsThatWouldDamageTheDocumentAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		edit change
		want string
	}{
		"anchor in use":  {"a: &x {b: 1}\nc: *x\n", drop("a"), "anchor"},
		"below a scalar": {"a: 1\n", set("a.b", Value{}), "because a is a whole number"},
		"past a list":    {"l: [1]\n", set("l[3]", Value{}), "no entry 3"},
		"not a list":     {"l: 1\n", add(Value{}), "not a list"},
		"broken syntax":  {"a: [\n", set("b", Value{}), "cannot be edited"},
		"bad order":      {"l: [1, 2]\n", func(e *Editor) *Editor { return e.Reorder("l", []int{0, 0}) }, "not an order"},
		"occupied":       {"a: 1\nb: 2\n", func(e *Editor) *Editor { return e.Move("a", "b") }, "already there"},
	} {
		editor := c.edit(parse(c.text).Edit()).Set("later", Value{})
		if _, err := editor.Text(); err == nil || !strings.Contains(err.Error(), c.want) || editor.Fix("x") != nil {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}

func TestValueOfWritesTheFormatsTypes(t *testing.T) {
	entry := DeviceEntry{Device: Device{
		Serial: "0123", PCI: &PCI{DeviceID: 0x20B010DE}, Processes: []Process{},
		SupportedClocks: &SupportedClocks{MemoryClocks: []MemoryClock{{FreqMHz: 1, GraphicsClocks: []uint32{2, 3}}}},
	}}
	want := `index: 0
serial: "0123"
pci:
  device_id: 0x20B010DE
supported_clocks:
  memory_clocks:
    - {freq_mhz: 1, graphics_clocks: [2, 3]}
processes: []
`
	if got := ValueOf(entry).String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	commented := BlockOf(Field{Name: "on", Value: ValueOf(true), Comment: "one\ntwo: 2"}).String()
	if want := "# one\n# two: 2\n\"on\": true\n"; commented != want {
		t.Errorf("got %q, want %q", commented, want)
	}
}
