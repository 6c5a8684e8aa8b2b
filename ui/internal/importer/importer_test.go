package importer

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

const (
	mine  = "version: \"1.0\"\nsystem: {driver_version: \"580.1\"}\n"
	query = `<nvidia_smi_log><driver_version>580.65.06</driver_version><gpu><product_name>Card</product_name><serial>5550123</serial></gpu></nvidia_smi_log>`
	lgip  = "| GPU instance profiles: |\n|====|\n| 0 MIG 4g.24gb 0 1/1 23.44 No 56 4 0 |\n| 4 1 1 |\n+----+\n"
)

// asTab lets the test page render the card.
type asTab struct{ *Card }

func (asTab) Title() string { return "Import" }

type rig struct {
	*paneltest.Page
	card *Card
}

func newRig(t *testing.T) rig {
	t.Helper()
	card := &Card{}
	return rig{paneltest.New(t, asTab{card}, mine, ""), card}
}

func (r rig) paste(text string) []profile.Source {
	return r.card.Take(r.Page, []profile.Source{{Data: []byte(text)}})
}

func (r rig) has(kind profile.Kind, text string) bool {
	return strings.Contains(r.Workspace().Text(kind), text)
}

func TestListingsJoinTheOpenImport(t *testing.T) {
	r, offered := newRig(t), 0
	r.card.Imported = func(string, *capture.Capture) { offered++ }
	r.paste(query)
	generation := r.Workspace().Generation()
	r.paste(lgip)
	if !r.has(profile.KindProfile, `"Card"`) || !r.has(profile.KindMIG, "4g.24gb") || r.Workspace().Generation() != generation || offered != 2 {
		t.Errorf("got %+v", r.Workspace().State())
	}
	if text := r.Text(); !strings.Contains(text, "From nvidia-smi -q -x, mig -lgip") || !strings.Contains(text, "Replaced") {
		t.Errorf("the card says %q", text)
	}
	if r.paste(strings.Replace(query, "Card", "Other", 1)); r.has(profile.KindMIG, "4g") || !r.has(profile.KindProfile, `"Other"`) {
		t.Error("a second machine was mixed with the first")
	}
}

func (r rig) edit(old, with string) {
	r.Workspace().SetText(profile.KindProfile, strings.Replace(r.Workspace().Text(profile.KindProfile), old, with, 1))
}

func TestIdentifiersAreSwappedInPlaceAndEditsStay(t *testing.T) {
	r := newRig(t)
	r.paste(query)
	generation := r.Workspace().Generation()
	if r.has(profile.KindProfile, "5550123") {
		t.Error("the serial number was kept unasked")
	}
	r.edit(`"Card"`, `"Mine" # edited`)
	for _, keep := range []bool{true, false} {
		r.Fire("change", "import-keep", panel.Event{Checked: keep})
		if r.has(profile.KindProfile, "5550123") != keep || r.has(profile.KindProfile, "made-up values") == keep ||
			!r.has(profile.KindProfile, `"Mine" # edited`) {
			t.Errorf("with keep %t:\n%s", keep, r.Workspace().Text(profile.KindProfile))
		}
	}
	if r.Workspace().Generation() != generation {
		t.Error("the real identifiers were left in a draft of their own")
	}
}

func TestIdentifiersAreKeptForOneMachineOnly(t *testing.T) {
	r := newRig(t)
	r.paste(query)
	r.Fire("change", "import-keep", panel.Event{Checked: true})
	if r.paste(strings.Replace(query, "5550123", "7770123", 1)); r.has(profile.KindProfile, "7770123") {
		t.Error("the next machine's serial number was kept unasked")
	}
}

func TestAListingJoinsAnEditedImportEvenAfterAReload(t *testing.T) {
	const links = "GPU 0: Card (UUID: GPU-0)\n\t Link 0: 50 GB/s\n"
	for _, reload := range []bool{false, true} {
		r := newRig(t)
		r.paste(query)
		r.edit(`"Card"`, `"Mine" # edited`)
		r.Workspace().SetText(profile.KindOverrides, "all: {}\n")
		if reload {
			*r.card = Card{}
		}
		generation := r.Workspace().Generation()
		r.paste(lgip)
		r.paste(links)
		joined := r.has(profile.KindMIG, "4g.24gb") && r.has(profile.KindProfile, "bandwidth_per_link_mbps: 50000")
		stayed := r.has(profile.KindProfile, `"Mine" # edited`) && r.has(profile.KindOverrides, "all")
		if !joined || !stayed || r.Workspace().Generation() != generation || r.Workspace().Stale() || r.Messages != nil {
			t.Errorf("reload %t: %q\n%+v", reload, r.Messages, r.Workspace().State())
		}
	}
}

func TestAListingWaitsForABrokenImportToBeFixed(t *testing.T) {
	r := newRig(t)
	r.paste(query)
	r.edit(`"Card"`, "[")
	before := r.Workspace().State()
	if r.paste(lgip); r.Workspace().State() != before || len(r.Messages) != 1 || !strings.Contains(r.Messages[0], "does not load") {
		t.Errorf("%q\n%+v", r.Messages, r.Workspace().State())
	}
}

func TestMergeChangesOnlyWhatTheUserHasNot(t *testing.T) {
	const before, after = "a: 1\nb: [{c: 1}, {c: 2}]\nd: 1\ne: 16777216\n", "a: 2\nb: [{c: 1}, {c: 3}]\ne: 16777217\nf: {g: 1}\n"
	const edited = "a: 7 # mine\nb: [{c: 9}, {c: 2}]\nd: 1\ne: 16777216\n"
	doc := profile.Parse(profile.KindOverrides, profile.Source{Name: "a", Data: []byte(edited)})
	got, kept, err := merge(doc, before, after)
	want := parse(profile.KindOverrides, "a: 7\nb: [{c: 9}, {c: 3}]\ne: 16777217\nf: {g: 1}\n")
	if err != nil || !equal(parse(profile.KindOverrides, got), want) || !strings.Contains(got, "# mine") || strings.Join(kept, " ") != "a" {
		t.Errorf("kept %q, %v:\n%s", kept, err, got)
	}
}

func TestMergeLeavesTheUsersAliasesTheirValues(t *testing.T) {
	doc := profile.Parse(profile.KindOverrides, profile.Source{Name: "a", Data: []byte("a: &mine {c: 1}\nb: *mine\n")})
	got, _, err := merge(doc, "a: {c: 1}\n", "a: {c: 2}\n")
	if want := parse(profile.KindOverrides, "a: {c: 2}\nb: {c: 1}\n"); err != nil || !equal(parse(profile.KindOverrides, got), want) {
		t.Errorf("%v:\n%s", err, got)
	}
}

func TestOtherFilesAndFaultsLeaveTheBoardAlone(t *testing.T) {
	r := newRig(t)
	if rest := r.paste(mine); len(rest) != 1 {
		t.Error("a profile was taken for a capture")
	}
	if rest := r.paste(query[:90]); rest != nil || len(r.Messages) != 1 || !strings.Contains(r.Messages[0], "cut off") {
		t.Errorf("got %q", r.Messages)
	}
	if r.Workspace().Text(profile.KindProfile) != mine || r.Text() != "" {
		t.Error("the board changed")
	}
}

func TestATableAloneCanGoWithTheBoardThatWasOpen(t *testing.T) {
	r := newRig(t)
	r.paste(lgip)
	r.Click("import-table")
	if r.Workspace().Text(profile.KindProfile) != mine || !r.has(profile.KindMIG, "4g.24gb") || r.Text() != "" {
		t.Errorf("got %+v", r.Workspace().State())
	}
}
