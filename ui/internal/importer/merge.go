package importer

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// An import is run again when a listing joins it or the identifiers are
// switched. By then the user may have edited its first result, so the document
// gets only the difference between the two results.

func parse(kind profile.Kind, text string) *profile.Node {
	return profile.Parse(kind, profile.Source{Name: fileName, Data: []byte(text)}).Root
}

// merge returns the text of doc with the changes from before to after. Where
// the user has changed a value too, it keeps theirs and returns its path.
func merge(doc *profile.Document, before, after string) (text string, kept []string, err error) {
	switch {
	case before == after:
		return doc.Text, nil, nil
	case doc.Text == before || strings.TrimSpace(doc.Text) == "":
		return after, nil, nil
	case !doc.Loads():
		return "", nil, errNotLoading
	}
	m := merger{editor: doc.Edit().KeepAliases()}
	m.mergeBlock("", doc.Root, parse(doc.Kind, before), parse(doc.Kind, after))
	text, err = m.editor.Text()
	return withReport(text, before, after), m.kept, err
}

// withReport brings the comments at the top of text up to date, unless the user
// has edited them. They say, among other things, whether the identifiers are made up.
func withReport(text, before, after string) string {
	report := func(text string) string {
		rest := text
		for strings.HasPrefix(rest, "#") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		return text[:len(text)-len(rest)]
	}
	return strings.Replace(text, report(before), report(after), 1)
}

type merger struct {
	editor *profile.Editor
	kept   []string
}

// mergeValue merges the values at a path. Any of them may be nil, for absent.
func (m *merger) mergeValue(path string, mine, before, after *profile.Node) {
	switch {
	case equal(before, after) || equal(mine, after):
	case is(mine, profile.Block) && !is(before, profile.List) && is(after, profile.Block):
		m.mergeBlock(path+".", mine, before, after)
	case sameLength(mine, before) && sameLength(mine, after):
		for i, item := range mine.Children {
			m.mergeValue(item.Path(), item, before.At(i), after.At(i))
		}
	case !equal(mine, before):
		m.kept = append(m.kept, path)
	case after == nil:
		m.editor.Remove(path)
	default:
		m.editor.Set(path, after.Copy())
	}
}

func (m *merger) mergeBlock(prefix string, mine, before, after *profile.Node) {
	for _, name := range keysOf(after, before) {
		m.mergeValue(prefix+name, mine.Get(name), before.Get(name), after.Get(name))
	}
}

func is(n *profile.Node, t profile.Type) bool { return n != nil && n.Type == t }

func sameLength(a, b *profile.Node) bool {
	return is(a, profile.List) && is(b, profile.List) && len(a.Children) == len(b.Children)
}

// keysOf returns the keys of blocks, each once.
func keysOf(blocks ...*profile.Node) (names []string) {
	for _, block := range blocks {
		if is(block, profile.Block) {
			for _, child := range block.Children {
				if !slices.Contains(names, child.Name) {
					names = append(names, child.Name)
				}
			}
		}
	}
	return names
}

// equal compares values, whatever their style and the order of their keys.
func equal(a, b *profile.Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case is(a, profile.List) || is(b, profile.List):
		return sameLength(a, b) && slices.EqualFunc(a.Children, b.Children, equal)
	case is(a, profile.Block) != is(b, profile.Block):
		return false
	case is(a, profile.Block):
		return !slices.ContainsFunc(keysOf(a, b), func(name string) bool { return !equal(a.Get(name), b.Get(name)) })
	}
	return a.Value == b.Value
}

// swapValues returns the text of doc with each scalar that differs between
// before and after replaced, even where the user has moved or copied it.
func swapValues(doc *profile.Document, before, after string) (string, error) {
	if doc.Text == before {
		return after, nil
	}
	if !doc.Loads() {
		return "", errNotLoading
	}
	type scalar struct{ key, text string }
	swaps, next := map[scalar]*profile.Node{}, parse(doc.Kind, after)
	for old := range parse(doc.Kind, before).All() {
		if replacement := next.Get(old.Path()); len(old.Children) == 0 && replacement != nil && !equal(old, replacement) {
			swaps[scalar{old.Name, old.Value}] = replacement
		}
	}
	editor := doc.Edit()
	for n := range doc.Root.All() {
		if replacement := swaps[scalar{n.Name, n.Value}]; replacement != nil {
			editor.Set(n.Path(), replacement.Copy())
		}
	}
	text, err := editor.Text()
	return withReport(text, before, after), err
}
