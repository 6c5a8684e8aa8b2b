package drafts

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

type memory struct {
	values map[string]string
	full   bool
}

func newMemory() *memory { return &memory{values: map[string]string{}} }

func (m *memory) Get(key string) string { return m.values[key] }
func (m *memory) Remove(key string)     { delete(m.values, key) }
func (m *memory) Keys() []string        { return slices.Collect(maps.Keys(m.values)) }

func (m *memory) Set(key, value string) bool {
	if !m.full {
		m.values[key] = value
	}
	return !m.full
}

// browser opens tabs that share a storage.
type browser struct {
	*memory
	ticks int
}

func (b *browser) tab() *Shelf {
	tick := func() int { b.ticks++; return b.ticks }
	return &Shelf{
		Shared: b.memory, Own: newMemory(),
		Now:   func() time.Time { return time.Unix(int64(tick()), 0) },
		NewID: func() string { return strconv.Itoa(tick()) },
	}
}

func text(s string) share.Workspace { return share.Workspace{Profile: share.Document{Text: s}} }

func texts(s *Shelf) string {
	var all []string
	for _, d := range s.List() {
		all = append(all, d.State.Profile.Text)
	}
	return strings.Join(all, " ")
}

func TestADraftComesBackExactly(t *testing.T) {
	b := &browser{memory: newMemory()}
	tab := b.tab()
	d := tab.Begin("Mine", text("origin"), true)
	d.State = share.Workspace{
		Name: "a.yaml", Profile: share.Document{Text: "\uFEFFcaf\xe9\r\n"}, Table: share.Document{Text: "\uFEFFé", Encoding: profile.UTF16BE},
		Overrides: share.Document{Text: "all:"}, Command: "-q", Layout: "550", Seed: 1<<62 + 1, Time: time.Unix(5, 6).UTC(),
		Kubernetes: share.Kubernetes{DRA: true, MIGStrategy: "mixed", Replicas: 4},
	}
	tab.Save(d)
	if got := b.tab().Current(); got.State != d.State || got.Origin != d.Origin || got.Title != "Mine" || !got.BuiltIn || !got.Edited() {
		t.Errorf("got %+v", got)
	}
}

func TestADraftOfTheFirstFormatStillOpens(t *testing.T) {
	got := decode(string(testenv.Read(t, "testdata/v1.json")))
	want := share.Workspace{
		Name: "a.yaml", Profile: share.Document{Text: "a: 2\r\n"}, Table: share.Document{Text: "\xff"}, Overrides: share.Document{Text: "b", Encoding: profile.UTF16LE},
		Command: "-L", Layout: "550", Seed: 7, Time: time.Date(2026, 1, 1, 0, 0, 9, 0, time.UTC),
	}
	if got.State != want || got.Title != "Rack" || got.Origin.Profile.Text != "a: 1\r\n" {
		t.Errorf("got %+v", got)
	}
}

func TestTwoTabsOnOneDraftKeepBothTexts(t *testing.T) {
	b := &browser{memory: newMemory()}
	one, two := b.tab(), b.tab()
	first := one.Begin("A", text("start"), false)
	one.Save(first)
	second := two.Current()
	first.State, second.State = text("one"), text("two")
	one.Save(first)
	two.Save(second)
	if texts(one) != "two one" || one.Current().State != text("one") || two.Current().State != text("two") {
		t.Errorf("drafts: %s", texts(one))
	}
}

func TestATabThatOnlyLooksLeavesTheDraftToTheOneThatEdits(t *testing.T) {
	b := &browser{memory: newMemory()}
	one, two := b.tab(), b.tab()
	first := one.Begin("A", text("start"), false)
	one.Save(first)
	two.Save(two.Current())
	first.State = text("one")
	if one.Save(first); texts(one) != "one" || two.Current().State != text("one") {
		t.Errorf("drafts: %s", texts(one))
	}
}

func TestAFullStorageKeepsEditsForThePagesLife(t *testing.T) {
	b := &browser{memory: newMemory()}
	tab := b.tab()
	d := tab.Begin("A", text("start"), false)
	tab.Save(d)
	b.full, d.State = true, text("edited")
	if tab.Save(d) || tab.Safe() || texts(tab) != "edited" || texts(b.tab()) != "start" {
		t.Errorf("drafts: %s", texts(tab))
	}
	if b.full = false; !tab.Save(d) || !tab.Safe() || texts(b.tab()) != "edited" {
		t.Errorf("with room again: %s", texts(b.tab()))
	}
}

func TestUnreadableDraftsAreOfferedAndNeverTidiedAway(t *testing.T) {
	for value, title := range map[string]string{
		`{"version":1,"state":{"profile":{"text":"a: \"1\"\nb`: "Damaged draft",
		`{"version":2,"state":"a: \"1\"\nb"}`:                  "Draft from a newer version",
	} {
		b := &browser{memory: newMemory()}
		b.Set(draftPrefix+"x", value)
		tab := b.tab()
		tab.Tidy(tab.Begin("A", text(""), true))
		if all := tab.List(); len(all) != 1 || all[0].Title != title || !strings.Contains(all[0].State.Profile.Text, "a: \"1\"\nb") {
			t.Errorf("%s: got %+v", value, all)
		}
	}
}

func TestTidyRemovesOnlyWhatHoldsNoWork(t *testing.T) {
	tab := (&browser{memory: newMemory()}).tab()
	edited := tab.Begin("", text("board"), true)
	edited.State = text("edited")
	tab.Save(edited)
	tab.Save(tab.Begin("", text("board"), true))
	named := tab.Begin("", text("named"), true)
	named.Named = true
	tab.Save(named)
	var current *Draft
	for _, name := range strings.Fields("f1 f2 f3 f4 f5 f6 f6 f7") {
		current = tab.Begin("", text(name), false)
		tab.Save(current)
	}
	if tab.Tidy(current); texts(tab) != "f7 f6 f5 f4 f3 f2 named edited" {
		t.Errorf("drafts: %s", texts(tab))
	}
}

func TestLookingInAnOlderTabSavesNoOldText(t *testing.T) {
	b := &browser{memory: newMemory()}
	one, two := b.tab(), b.tab()
	first := one.Begin("A", text("start"), false)
	one.Save(first)
	older := two.Current()
	older.State.Command = "-L"
	two.Save(older)
	first.State = text("one")
	if one.Save(first); texts(one) != "one" {
		t.Errorf("another tab's change of view split the draft: %s", texts(one))
	}
	older.State.Command = "-q"
	if two.Save(older); texts(one) != "one" || !older.Outdated || b.tab().Current().State != text("one") {
		t.Errorf("outdated %t, drafts: %s", older.Outdated, texts(one))
	}
	older.State = text("two")
	if two.Save(older); texts(one) != "two one" || older.Title != "A (2)" || older.Outdated {
		t.Errorf("%q among the drafts: %s", older.Title, texts(one))
	}
}

func TestOnlyAnEditMakesADraftTheNewest(t *testing.T) {
	b := &browser{memory: newMemory()}
	one, two := b.tab(), b.tab()
	older := one.Begin("A", text("older"), false)
	one.Save(older)
	two.Save(two.Begin("B", text("newer"), false))
	older.State.Command = "-L"
	if one.Save(older); texts(one) != "newer older" || b.tab().Current().Title != "B" || one.Current().State.Command != "-L" {
		t.Errorf("drafts: %s", texts(one))
	}
}
