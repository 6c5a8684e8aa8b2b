package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

func (r rig) paste(text string) { r.Fire("paste", inputID, panel.Event{Value: text}) }

func TestRoundsFollowTheSimulatedClockAndAreBounded(t *testing.T) {
	r := newRig(t, board)
	before := r.Workspace().Time()
	r.press("-i 0 --query-gpu=timestamp --format=csv,noheader -l 60", "Enter")
	r.shows("2026/01/01 00:09:00.000")
	r.shows("Stopped after 10 rounds")
	if rows := strings.Count(r.tab.screen().text, "\n"); rows != mostRounds || !r.Workspace().Time().Equal(before) {
		t.Errorf("got %d rows, and the time is %v", rows, r.Workspace().Time())
	}
	r.press("-q -lms 1", "Enter")
	r.shows("Stopped after 1 round ")

	r.press("dmon -c 3 -s p", "Enter")
	r.shows("Click a value")
	s := r.tab.screen()
	if last := s.values[len(s.values)-2]; strings.Count(s.text, "\n") != 8 || s.shown(last) != "41" {
		t.Errorf("the last temperature is %q in\n%s", s.shown(last), s.text)
	}
}

func TestOutputForAFileIsDownloadedUnderItsName(t *testing.T) {
	r := newRig(t, board)
	r.press("-q -f /var/log/gpu.txt", "Enter")
	r.shows("NVSMI LOG")
	if r.shows("would write this to /var/log/gpu.txt"); r.tab.fileName() != "gpu.txt" {
		t.Errorf("the download is %s", r.tab.fileName())
	}
}

func TestPastedLinesRunInTurn(t *testing.T) {
	r := newRig(t, board)
	r.paste("# A comment\r\n$ nvidia-smi -i 0 \\\r\n  -pl 200\r\nnvidia-smi replay\r\nls | wc\r\n\r\n" +
		"nvidia-smi --query-gpu=power.limit --format=csv\r\n")
	for _, want := range []string{"was set to 200.00 W", "replay is not simulated", "no shell here", "200.00 W 250.00 W"} {
		r.shows(want)
	}
	if got := r.press("", "ArrowUp", "ArrowUp"); got != "ls | wc" {
		t.Errorf("the history has %q", got)
	}
}

func TestOnePastedCommandWaitsForEnter(t *testing.T) {
	r := newRig(t, board)
	r.paste("nvidia-smi -i 0 \\\n-pl 200\n")
	r.paste(strings.Repeat("-pl 200\n", mostPasted+1))
	if r.tab.prompt.line != "nvidia-smi -i 0 -pl 200" || r.Workspace().Text(profile.KindOverrides) != "" || len(r.Messages) != 1 {
		t.Errorf("the line is %q, and the messages are %q", r.tab.prompt.line, r.Messages)
	}
}

func TestCopiedMIGCommandsReplay(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	tab := new(Tab)
	r := rig{paneltest.New(t, tab, h100.Profile, h100.Table), t, tab}
	rows := mig.NewTable(r.Workspace().Served().Profile.DeviceDefaults.MIG).Rows
	large := rows[slices.IndexFunc(rows, func(row *mig.Row) bool { return row.Name == "3g.40gb" })]
	one := large.Computes.Rows[0]
	split := mig.Layout{{Row: one}, {Row: one, Placement: profile.Placement{Start: 1}}}
	layout := mig.Layout{{Row: large, Computes: split}, {Row: large, Placement: profile.Placement{Start: 4}, Computes: split[:1]}}
	r.paste("nvidia-smi -i 0 -mig 1\n" + strings.Join(migtext.Commands(0, layout), "\n") + "\nnvidia-smi -L")
	if text := r.tab.screen().text; strings.Count(text, "  MIG 1c.3g.40gb") != 3 || strings.Contains(text, "Unable") {
		t.Errorf("the layout did not come back:\n%s", text)
	}
}

func TestAPastedCaptureGoesToTheImporter(t *testing.T) {
	r := newRig(t, board)
	var taken string
	r.tab.Import = func(_ panel.Host, files []profile.Source) []profile.Source {
		taken = string(files[0].Data)
		return nil
	}
	const capture = "==============NVSMI LOG==============\n\nAttached GPUs : 1\n"
	if r.paste(capture); taken != capture || r.tab.once != nil {
		t.Errorf("the importer got %q", taken)
	}
}

func TestTheHistoryOutlastsThePage(t *testing.T) {
	first, second := newRig(t, board), newRig(t, board)
	first.press("-L", "Enter")
	second.Settings = first.Settings
	if got := second.press("", "ArrowUp"); got != "-L" {
		t.Errorf("recalled %q", got)
	}
}
