package profile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// oddScalars are spellings on which YAML readers and JSON's types disagree.
func oddScalars() []string {
	return strings.Fields(`0 1 -1 255 256 4294967296 18446744073709551615 18446744073709551616 -0 -0.0 +7 0x10 0o17 017 089 0b11
		1_000 4.0 8e10 1e21 1e-9 1.5 .5 1. 550.120 1e999 .nan -.inf +Inf 0x1p4 y No on TRUE ~ null 24Gi 1:30 2026-01-01 "5" 'true' ""
		"AQID" abc é [] {} [1] [x] [[1]] {a:} {~:} !!str !!float !custom`)
}

// randomFlow writes a document for key in flow style, mostly of the right types.
func randomFlow(r *rand.Rand, key *Key) string {
	if key.Parent != nil && r.IntN(12) == 0 {
		odd := oneOf(r, oddScalars()...)
		if odd[0] == '!' {
			odd += " " + oneOf(r, "1", "x", "1.5")
		}
		return odd
	}
	var parts []string
	switch key.Type {
	case Block:
		for range r.IntN(4) {
			inner := oneOf(r, key.Keys...)
			name, value := inner.Name, randomFlow(r, inner)
			switch r.IntN(20) {
			case 0:
				name = strings.ToUpper(name)
			case 1:
				name = oneOf(r, "unknown", "5", "yes", "~", "18446744073709551615", "[a]", "<<")
			case 2:
				parts = append(parts, name+": "+randomFlow(r, inner))
			case 3:
				name, value = "<<", "{"+name+": "+value+"}"
			}
			parts = append(parts, name+": "+value)
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case List:
		for range r.IntN(3) {
			parts = append(parts, randomFlow(r, key.Item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Map:
		return "{" + oneOf(r, "0", `"1"`, "-1", "x") + ": " + randomFlow(r, key.Item) + "}"
	case String:
		return oneOf(r, `"text"`, "word", "12", "1.10", "off")
	case Boolean:
		return oneOf(r, "true", "no")
	}
	return "3"
}

func agreesWithTheLibrary[T any](t *testing.T, kind Kind, unmarshal func([]byte, any, ...sigsyaml.JSONOpt) error) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, uint64(len(kind))))
	refused := 0
	const rounds = 4000
	for range rounds {
		source := Source{"a.yaml", []byte(randomFlow(r, Format(kind)))}
		// The tree is asked alone, without the library's own verdict behind it.
		doc := Parse(kind, source)
		if kind == KindOverrides {
			checkOverrideKeys(doc.Root)
		}
		doc.checkTypes()
		err := unmarshal(source.Data, new(T))
		if err != nil {
			refused++
		}
		if slices.ContainsFunc(doc.Findings, func(f finding.Finding) bool { return f.Mokka == finding.Refuses }) != (err != nil) {
			t.Fatalf("%s\nwe say: %v\nthe library says: %v", source.Data, doc.Findings, err)
		}
	}
	if refused < rounds/20 || refused > rounds*19/20 {
		t.Errorf("%s: %d of %d documents were refused, which tests only one side", kind, refused, rounds)
	}
}

func TestWeRefuseExactlyWhatTheLibraryCannotDecode(t *testing.T) {
	agreesWithTheLibrary[Profile](t, KindProfile, sigsyaml.Unmarshal)
	agreesWithTheLibrary[MIGTable](t, KindMIG, sigsyaml.Unmarshal)
	agreesWithTheLibrary[Topology](t, KindTopology, sigsyaml.Unmarshal)
	agreesWithTheLibrary[rawOverrides](t, KindOverrides, sigsyaml.UnmarshalStrict)
}

func TestTextIsWhatTheLibraryDecodes(t *testing.T) {
	for _, scalar := range oddScalars() {
		text := "version: " + scalar
		var p Profile
		if sigsyaml.Unmarshal([]byte(text), &p) != nil {
			continue
		}
		if got := parse(text).Root.Get("version").Text(); got != p.Version {
			t.Errorf("%s: we read %q, the library %q", scalar, got, p.Version)
		}
	}
}

// model is a document's data, for edits to be compared with.
type model = any

func modelOf(t *testing.T, text string) (m model) {
	t.Helper()
	data, err := sigsyaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return m
}

func randomValue(r *rand.Rand, depth int) Value {
	if depth == 0 || r.IntN(3) == 0 {
		return oneOf(r, ValueOf(r.IntN(99)), Text("a: #b, ]é"), Plain("word"), Plain("'it''s'"))
	}
	v := Value{shape: oneOf(r, Block, List), flow: r.IntN(4) == 0}
	for i := range r.IntN(4) {
		v.members = append(v.members, Field{Name: fmt.Sprint("k", i), Value: randomValue(r, depth-1), Comment: oneOf(r, "", "", "above")})
	}
	return v
}

// changed returns m with the value at path replaced by what change makes of it.
func changed(m model, path string, change func(model) (model, bool)) model {
	next, rest := cutStep(path)
	inner := func(old model) (model, bool) {
		if rest == "" {
			return change(old)
		}
		return changed(old, rest, change), true
	}
	if list, ok := m.([]model); ok {
		value, keep := inner(list[next.index])
		if list[next.index] = value; !keep {
			return slices.Delete(list, next.index, next.index+1)
		}
		return list
	}
	block := m.(map[string]model)
	value, keep := inner(block[next.name])
	if block[next.name] = value; !keep {
		delete(block, next.name)
	}
	return block
}

func TestRandomEditsMeanWhatTheySay(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 400 {
		lines := BlockOf(Field{Name: "top", Value: randomValue(r, 4)}, Field{Name: "end", Value: randomValue(r, 2)}).lines(2 + r.IntN(3))
		for i := range lines {
			lines[i] += oneOf(r, "", "", " # beside")
		}
		text := strings.Join(lines, oneOf(r, "\n", "\r\n")) + oneOf(r, "", "\n")
		for range 5 {
			doc := parse(text)
			nodes := slices.Collect(doc.Root.All())[1:]
			if len(nodes) == 0 {
				break
			}
			n, value := oneOf(r, nodes...), randomValue(r, 2)
			path, editor, data := n.Path(), doc.Edit(), modelOf(t, value.String())
			change := func(model) (model, bool) { return data, true }
			switch choice := r.IntN(4); {
			case choice == 0:
				editor.Remove(path)
				change = func(model) (model, bool) { return nil, false }
			case choice == 1 && n.Type == List:
				editor.Append(path, value)
				change = func(old model) (model, bool) { return append(old.([]model), data), true }
			case choice == 1 && n.Type == Block:
				path += ".added"
				fallthrough
			default:
				editor.Set(path, value)
			}
			after, err := editor.Text()
			if err != nil || !reflect.DeepEqual(modelOf(t, after), changed(modelOf(t, text), path, change)) {
				t.Fatalf("editing %s with %s: %v\nbefore:\n%s\nafter:\n%s", path, value.inline(), err, text, after)
			}
			text = after
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(minimal+"devices:\n  - &a {index: 0, pci: {bus_id: \"17:00.0\"}}\n  - <<: *a\n    mig: {max_gpu_instances: 7}\n"), []byte(table))
	f.Add([]byte("\xff\xfea\x00:\x00"), []byte("? a\n: |\n  b\n"))
	f.Add([]byte("all: {power: null}\ndevices: {0: {fan: {count: .nan}}}"), []byte("- !!binary x\n---\n\t"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		a, b := Source{"a", first}, Source{"b", second}
		board, patches := Load(a, b), LoadOverrides(a)
		_, topology := LoadTopology(a)
		if board.Profile != nil {
			for _, gpu := range board.Profile.GPUs() {
				board.Origin(gpu.Index, "power.max_limit_mw")
				_, _ = patches.Apply(&gpu.Device, gpu.Index)
			}
		}
		for _, doc := range append(board.Documents(), patches.Doc, topology, LoadTable(b).Table) {
			if doc.Root == nil && doc.Loads() {
				t.Errorf("%s was not parsed, yet has no finding", doc.Kind)
			}
			for _, found := range doc.Findings {
				if found.Start.Line < 1 || found.Start.Column < 1 || found.End.Offset < found.Start.Offset || found.End.Offset > len(doc.Text) {
					t.Errorf("%v has the span %+v", found, found.Span)
				}
			}
		}
		for i, n := range slices.Collect(board.Doc.Root.All()) {
			if n.Site(); i < 8 {
				board.Doc.Edit().Set(n.Path()+".x", ListOf(Value{})).Append(n.Path(), Value{}).Move(n.Path(), "moved")
				board.Doc.Edit().Prune(n.Path())
				board.Doc.Edit().Rename(n.Path(), "x").Reorder(n.Path(), []int{1, 0})
			}
		}
	})
}
