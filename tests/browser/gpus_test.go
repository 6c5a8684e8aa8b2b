//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestTheGPUsTabExplainsAndEditsValues(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	p := Open(t)
	p.Replace(profile.KindProfile, "", strings.Replace(h100.Profile, "  - index: 1\n", "  - index: 1\n    power: {current_draw_mw: 140000}\n", 1))
	p.Click(ID("tab-gpus"))
	p.Screenshot("gpus")
	p.Click(`[aria-label="GPU 1"]`)
	p.Fill(`[aria-label="Find a key"]`, "power.")

	const limit = `[data-key="power.enforced_limit_mw"]`
	p.ClickText(`[data-state="power.enforced_limit_mw"]`, "zeroed")
	if line := p.CursorLine(); !strings.Contains(line, "140000") {
		t.Errorf("the mark leads to %q", line)
	}
	if got := Eval[string](p, `(field) => document.querySelector(field).value`, `[data-key="power.min_limit_mw"]`); got != "" {
		t.Errorf("a zeroed field shows %q, left over from another key", got)
	}
	p.Fill(limit, "lots")
	p.Press(kb.Enter)
	p.WaitText(".gpus-rejected", "not a whole number")
	p.Scheme("dark")
	p.Screenshot("gpus-zeroed")
	p.Fill(limit, "500 W")
	p.Press(kb.Enter)
	p.WaitDocument(profile.KindProfile, "power: {current_draw_mw: 140000, enforced_limit_mw: 500000}")
	if got := p.Value(limit); got != "500000" {
		t.Errorf("the field shows %q", got)
	}

	p.Choose(`[data-key="power.management_mode"]`, "disabled")
	p.WaitDocument(profile.KindProfile, `management_mode: "disabled"}`)
	p.Click(`[aria-label="GPU 0"]`)
	if got := p.Value(`[data-key="power.management_mode"]`); got != "enabled" {
		t.Errorf("GPU 0 shows the mode %q", got)
	}

	p.Click(`[aria-label="Remove this GPU"]`)
	p.WaitCount(`[aria-label="GPU 7"]`, 0)
	p.Click(`[aria-label="Add a GPU"]`)
	p.Click(ID("tab-nvidia-smi"))
	p.WaitText(ID("smi-output"), "00000000:CB:00.0")
}

func TestBoardsOffersTheNumberOfGPUs(t *testing.T) {
	p := Open(t)
	p.Click(ID("boards"))
	p.Choose(ID("board-gpus"), "4")
	p.WaitText(ID("board-h100-nvl"), "H100 NVL, 4 GPUs")
	p.Screenshot("boards")
	p.Click(ID("board-h100-nvl"))
	p.WaitText(ID("smi-output"), "00000000:B0:00.0")
	p.Click(ID("tab-topology"))
	p.WaitCount(".diagram .part.gpu", 4)
	p.Screenshot("pairs")
	p.Click(ID("tab-gpus"))
	p.Fill(`[aria-label="Find a key"]`, "fan speed")
	p.WaitCount(`[data-key="fan.speed_percent"]`, 1)
	p.Screenshot("find")
}
