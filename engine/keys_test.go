package engine_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// tree is a block of a profile as decoded JSON.
type tree = map[string]any

func fixtures(t *testing.T) (all []tree) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/keys/*.yaml")
	for _, path := range paths {
		var root tree
		if err := yaml.Unmarshal(testenv.Read(t, path), &root); err != nil {
			t.Fatal(err)
		}
		if surveyTree(t, root) == nil {
			t.Fatalf("%s does not load", path)
		}
		all = append(all, root)
	}
	return all
}

// surveyTree returns a profile's answers a little after its start, or nil if it
// does not load.
func surveyTree(t *testing.T, root tree, baseline ...any) []any {
	t.Helper()
	data, _ := json.Marshal(root)
	r := &rig{t: t, now: rigStart}
	var err error
	r.node, err = engine.New(profile.Load(profile.Source{Name: "board.json", Data: data}, profile.Source{}),
		engine.Options{Clock: func() time.Time { return r.now }})
	if err != nil {
		return nil
	}
	r.node.Init()
	r.now = r.now.Add(37 * time.Second)
	return surveyOf(r, baseline).answers
}

// keyName gives a GPU's key one name, whether in the defaults or in an entry.
func keyName(key *profile.Key) string {
	return strings.TrimPrefix(strings.TrimPrefix(key.Path(), "device_defaults."), "devices[].")
}

func holdsKeys(key *profile.Key) bool {
	return key.Type == profile.Block || key.Item != nil && key.Item.Type == profile.Block
}

func leaves(key *profile.Key) (names []string) {
	switch {
	case key.Status != profile.Read:
	case !holdsKeys(key):
		names = []string{keyName(key)}
	case key.Item != nil:
		names = leaves(key.Item)
	default:
		for _, inner := range key.Keys {
			names = append(names, leaves(inner)...)
		}
	}
	return names
}

// otherValues returns values worth trying in place of a key's own.
func otherValues(key *profile.Key, value any) (others []any) {
	switch key.Type {
	case profile.Boolean:
		return []any{true, false}
	case profile.Integer, profile.Number:
		number, _ := value.(float64)
		return []any{number + 1, math.Floor(number / 2), number + 2, 0.5}
	case profile.List:
		for _, item := range otherValues(key.Item, nil) {
			others = append(others, []any{item})
		}
		return others
	}
	if key.Words != nil {
		for _, word := range key.Words.Words {
			others = append(others, word)
		}
		return others
	}
	text, _ := value.(string)
	return []any{text + "1", "", "1:2:3"}
}

// keyWalk crosses off the keys that change an answer.
type keyWalk struct {
	t     *testing.T
	root  tree
	inert map[string]bool
	// spent holds the documented keys, each true once it has had its one try.
	spent map[string]bool
}

func (w *keyWalk) block(format *profile.Key, block tree, baseline func() []any) {
	for _, key := range format.Keys {
		// An entry's own keys are enough: the rest are those of the defaults.
		embedded := format.Path() == "devices[]" && key.Merge != "" && key.Name != "pci"
		if embedded || !slices.ContainsFunc(leaves(key), func(name string) bool { return w.inert[name] && !w.spent[name] }) {
			continue
		}
		value, present := block[key.Name]
		switch {
		case !holdsKeys(key):
			w.leaf(key, block, baseline())
		case key.Type == profile.Block && present:
			w.block(key, value.(tree), baseline)
		case key.Type == profile.Block:
			// A block's being there can change answers, which its keys get no credit for.
			block[key.Name] = tree{}
			w.block(key, block[key.Name].(tree), w.baseline())
		case present:
			for _, item := range reflect.ValueOf(value).Seq2() {
				w.block(key.Item, item.Interface().(tree), baseline)
			}
		}
		if delete(block, key.Name); present {
			block[key.Name] = value
		}
	}
}

// baseline surveys the profile when first asked, at which time nothing is changed.
func (w *keyWalk) baseline() func() []any {
	return sync.OnceValue(func() []any { return surveyTree(w.t, w.root) })
}

func (w *keyWalk) leaf(key *profile.Key, block tree, baseline []any) {
	if _, documented := w.spent[keyName(key)]; documented && baseline != nil {
		w.spent[keyName(key)] = true
	}
	for _, other := range otherValues(key, block[key.Name]) {
		block[key.Name] = other
		if changed := surveyTree(w.t, w.root, baseline...); baseline != nil && changed != nil && !slices.Equal(changed, baseline) {
			delete(w.inert, keyName(key))
			return
		}
	}
}

// descriptiveKeys returns the keys and blocks in the first column of the
// manual's table of descriptive keys.
func descriptiveKeys(t *testing.T) (names []string) {
	t.Helper()
	_, section, _ := strings.Cut(string(testenv.Read(t, "../docs/engine.md")), "## Descriptive keys")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(section, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			names = append(names, name[1])
		}
	}
	return names
}

func TestEveryKeyChangesAnAnswerOrIsDocumentedAsDescriptive(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("the walk takes ten times as long here, and no platform changes its outcome")
	}
	format := profile.Format(profile.KindProfile)
	w := &keyWalk{t: t, inert: map[string]bool{}, spent: map[string]bool{}}
	for _, name := range leaves(format) {
		w.inert[name] = true
	}
	for _, listed := range descriptiveKeys(t) {
		key := cmp.Or(format.Get("devices[]."+listed), format.Get(listed))
		if key == nil {
			t.Fatalf("docs/engine.md lists %s, which is no key", listed)
		}
		for _, name := range leaves(key) {
			w.spent[name] = false
		}
	}
	for _, w.root = range fixtures(t) {
		if !slices.Equal(surveyTree(t, w.root), surveyTree(t, w.root)) {
			t.Fatal("one profile gives two sets of answers")
		}
		w.block(format, w.root, w.baseline())
	}
	for name := range w.spent {
		if !w.inert[name] {
			t.Errorf("docs/engine.md calls %s descriptive, but it changes an answer", name)
		}
		delete(w.inert, name)
	}
	for _, name := range slices.Sorted(maps.Keys(w.inert)) {
		t.Errorf("%s changes no call's answer: report it, give it what it needs in testdata/keys, or list it in docs/engine.md", name)
	}
}

// setExtremes sets every number below a key to the end of what loads.
func setExtremes(format *profile.Key, block tree, high bool) {
	for _, key := range format.Keys {
		// These have load rules of their own, or decide what the survey can reach.
		if key.Status != profile.Read || slices.Contains([]string{"devices", "num_devices", "mig", "virtualization", "pcie_topology"}, key.Name) {
			continue
		}
		switch value, present := block[key.Name]; {
		case key.Type == profile.Block:
			if !present {
				block[key.Name] = tree{}
			}
			setExtremes(key, block[key.Name].(tree), high)
		case holdsKeys(key) && present:
			for _, item := range reflect.ValueOf(value).Seq2() {
				setExtremes(key.Item, item.Interface().(tree), high)
			}
		case key.Type == profile.Integer || key.Type == profile.Number:
			block[key.Name] = extreme(key, high)
		}
	}
}

func extreme(key *profile.Key, high bool) any {
	unsigned, unused := reflect.Zero(key.GoType).CanUint(), 64-key.GoType.Bits()
	switch {
	case high && key.Limit > 0:
		return key.Limit
	case high && unsigned:
		return uint64(math.MaxUint64) >> unused
	case high:
		return int64(math.MaxInt64) >> unused
	case unsigned:
		return 0
	}
	return int64(math.MinInt64) >> unused
}

func TestExtremeNumbersInAProfileBreakNoCall(t *testing.T) {
	for _, high := range []bool{true, false} {
		for i, root := range fixtures(t) {
			if setExtremes(profile.Format(profile.KindProfile), root, high); surveyTree(t, root) == nil {
				t.Errorf("fixture %d does not load once stretched", i+1)
			}
		}
	}
}
