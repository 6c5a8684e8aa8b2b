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

func TestKeepingIdentifiersNeverOverwritesAnEdit(t *testing.T) {
	r := newRig(t)
	r.paste(query)
	generation := r.Workspace().Generation()
	if r.has(profile.KindProfile, "5550123") {
		t.Error("the serial number was kept unasked")
	}
	r.Fire("change", "import-keep", panel.Event{Checked: true})
	if !r.has(profile.KindProfile, "5550123") || r.Workspace().Generation() != generation {
		t.Error("the serial number was not put back in place")
	}
	r.Workspace().SetText(profile.KindProfile, r.Workspace().Text(profile.KindProfile)+"# mine\n")
	r.Fire("change", "import-keep", panel.Event{})
	if r.has(profile.KindProfile, "5550123") || r.Workspace().Generation() == generation {
		t.Error("an edited import was not left as a draft of its own")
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
