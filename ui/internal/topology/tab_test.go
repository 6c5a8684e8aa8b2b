package topology

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

func shows(t *testing.T, page *paneltest.Page, words string) {
	t.Helper()
	if text := page.Text(); !strings.Contains(text, words) {
		t.Errorf("no %q in: %s", words, text)
	}
}

func TestChoosingAGPULeadsToItsYAMLAndAimsTheFaults(t *testing.T) {
	text := h100(t)
	page := paneltest.New(t, new(Tab), text, "")
	page.Fire("keyup", "<title>GPU 3 at", panel.Event{Key: "Enter"})
	if got := text[page.Jumped.Start.Offset:]; !strings.Contains(got[:16], "index: 3") {
		t.Errorf("jumped to %.40q", got)
	}
	page.Click("Lost GPU")
	shows(t, page, "GPU 3 fallen off the bus")
	shows(t, page, "Temperature GPU is lost")
	page.Click("Clear injected faults")
	if strings.Contains(page.Text(), "fallen") || page.Workspace().Text(profile.KindProfile) != text || len(page.Messages) > 0 {
		t.Errorf("after clearing: %s %v", page.Text(), page.Messages)
	}
}

func TestAnEditThatCannotBeMadeSaysWhyAndChangesNothing(t *testing.T) {
	page := paneltest.New(t, new(Tab), plainNode(2), "")
	page.Click("Mesh")
	shows(t, page, "NV12")
	const broken = "version: ["
	page.Workspace().SetText(profile.KindProfile, broken)
	page.Click("Switches")
	page.Click("Add dynamic metrics")
	if len(page.Messages) != 2 || page.Workspace().Text(profile.KindProfile) != broken {
		t.Errorf("messages: %v", page.Messages)
	}
}

func TestTimePlaysPausesAndScrubs(t *testing.T) {
	page := paneltest.New(t, new(Tab), plainNode(1), "")
	runTimers := func() {
		timers := page.Timers
		page.Timers = nil
		for _, timer := range timers {
			timer()
		}
	}
	page.Fire("input", "scrub", panel.Event{Value: "120"})
	shows(t, page, "2:00")
	// Pausing and playing again leaves two timers, of which one may count.
	page.Click(`"Play"`)
	page.Click(`"Pause"`)
	page.Click(`"Play"`)
	runTimers()
	runTimers()
	shows(t, page, "2:02")
	page.Fire("input", "scrub", panel.Event{Value: "30"})
	runTimers()
	shows(t, page, "2:30")

	page.Click(`"Play"`)
	page.Show("another tab")
	runTimers()
	if len(page.Timers) > 0 {
		t.Error("the time goes on behind another tab")
	}
	page.Click("Back to the start")
	shows(t, page, "0:00")
}
