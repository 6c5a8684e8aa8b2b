package workspace

import (
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestAnEditKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct{ exact, typed, want string }{
		{"a\nb\n", "a\nx\nb\n", "a\nx\nb\n"},
		{"\uFEFFa\r\nb\r\n", "x\na\nb\n", "\uFEFFx\r\na\r\nb\r\n"},
		{"\uFEFFa\r\n", "", "\uFEFF"},
		{"a\r\nb\nc\r\nd", "a\nb\nc\nd\ne", "a\r\nb\nc\r\nd\r\ne"},
		{"a\rb\r", "a\n\nb\n", "a\r\rb\r"},
		{"# caf\xe9\na: 1\n", "# caf\uFFFD\na: 2\n", "# caf\xe9\na: 2\n"},
		{"é\r\n", "è\n", "è\r\n"},
		{"©\r\n", "é\n", "é\r\n"},
	} {
		if got := NewView(c.exact).Edited(c.typed).Exact(); got != c.want {
			t.Errorf("%q typed into %q: got %q, want %q", c.exact, c.typed, got, c.want)
		}
	}
}

func pieces(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOf(rapid.SampledFrom(parts)), func(chosen []string) string { return strings.Join(chosen, "") })
}

var exactTexts = pieces("a", "\n", "\r\n", "\r", "\uFEFF", "é", "😀", "\xff", "\xc3", "\xa9", strings.Repeat("long", 40))

func TestTheViewAlwaysShowsWhatWasTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view := NewView(exactTexts.Draw(t, "exact"))
		runes := []rune(view.Text)
		from := rapid.IntRange(0, len(runes)).Draw(t, "from")
		to := rapid.IntRange(from, len(runes)).Draw(t, "to")
		typed := string(runes[:from]) + pieces("a", "\n", "è", "\uFEFF").Draw(t, "insert") + string(runes[to:])
		if got := view.Edited(typed); got.Text != typed {
			t.Fatalf("typed %q, shows %q", typed, got.Text)
		}
	})
}

func TestPositionsCountTheEditorsUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := exactTexts.Draw(t, "before")
		view := NewView(before + "|" + exactTexts.Draw(t, "after"))
		head, _, _ := strings.Cut(view.Text, "|")
		want := len(utf16.Encode([]rune(head)))
		if position, offset := view.Position(len(before)), view.Offset(want); position != want || offset != len(before) {
			t.Fatalf("position %d, want %d; offset %d, want %d", position, want, offset, len(before))
		}
	})
}

func TestSeveralChangesKeepTheBytesBetweenThem(t *testing.T) {
	view := NewView("x\r\n# caf\xe9\nb\r😀x\r\n")
	got := view.Edited("yy\n# caf\uFFFD\nb\n😀yy\n", []Change{{0, 1, "yy"}, {13, 14, "yy"}})
	if want := "yy\r\n# caf\xe9\nb\r😀yy\r\n"; got.Exact() != want {
		t.Errorf("got %q, want %q", got.Exact(), want)
	}
}

func TestUndoingADeletionGivesItsBytesBack(t *testing.T) {
	units := func(runes []rune) int { return len(utf16.Encode(runes)) }
	rapid.Check(t, func(t *rapid.T) {
		view := NewView(pieces("a", "\n", "\r\n", "é", "😀", "\xff").Draw(t, "exact"))
		runes := []rune(view.Text)
		from := rapid.IntRange(0, len(runes)).Draw(t, "from")
		to := rapid.IntRange(from, len(runes)).Draw(t, "to")
		start, removed, rest := units(runes[:from]), string(runes[from:to]), string(runes[:from])+string(runes[to:])
		for way, deleted := range map[string]*View{
			"typed":      view.Edited(rest, []Change{{start, units(runes[:to]), ""}}),
			"by an edit": view.Replaced(NewView(view.Exact()[:view.Offset(start)] + view.Exact()[view.Offset(units(runes[:to])):])),
		} {
			if got := deleted.Edited(view.Text, []Change{{start, start, removed}}); got.Exact() != view.Exact() {
				t.Fatalf("%s: got %q", way, got.Exact())
			}
		}
	})
}
