//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func openTopology(t *testing.T) *Page {
	t.Helper()
	p := Open(t)
	p.Click(ID("tab-topology"))
	p.WaitCount(".diagram .gpu", 8)
	return p
}

func waitCursor(p *Page, want string) {
	p.Until(func() (bool, string) {
		line := p.CursorLine()
		return strings.Contains(line, want), "the cursor is on " + line
	})
}

func TestTheDrawingLeadsToTheYAMLAndRewiresIt(t *testing.T) {
	p := openTopology(t)
	original := p.Document(profile.KindProfile)
	p.ClickText(".diagram .gpu", "GPU 5")
	waitCursor(p, "index: 5")
	p.Screenshot("switches")
	Eval[bool](p, `() => { document.querySelector(".diagram .switch").focus(); return true }`)
	p.Press(kb.Enter)
	waitCursor(p, "bdf:")

	p.ClickText(ID("wire")+" button", "Bridged pairs")
	p.WaitCount(".diagram .switch", 0)
	p.WaitCount(".diagram .nvlink[role=button]", 4)
	p.WaitText(".diagram .nvlink", "NV18")
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitCount(".diagram .switch", 4)
	if p.Document(profile.KindProfile) != original {
		t.Error("one undo does not bring the profile back")
	}

	p.ClickText(ID("wire")+" button", "Mesh")
	p.WaitCount(".diagram .nvlink[role=button]", 28)
	p.WaitCount(ID("topology-faults")+" li", 0)
	p.Replace(profile.KindProfile, "{link: 1,", `{link: 1, state: "down",`)
	p.WaitText(".diagram .nvlink.warning", "NV1/2")
	p.Screenshot("mesh")
}

func TestInjectedFaultsAndTimeReachNvidiaSmi(t *testing.T) {
	p := openTopology(t)
	p.Click(ID("animate"))
	p.WaitDocument(profile.KindProfile, "dynamic_metrics:")
	p.Click(ID("play"))
	p.Until(func() (bool, string) { return p.Text(ID("time")) != "0:00", "the time stands still" })
	p.Choose(ID("scrub"), "45")
	p.WaitText(ID("time"), "0:45")
	celsius := strings.TrimSuffix(p.Text(ID("reading")), " °C")
	p.Click(ID("tab-nvidia-smi"))
	p.WaitText(ID("smi-output"), " "+celsius+"C ")

	p.Click(ID("tab-topology"))
	for gpu, fault := range map[string]string{"2": "Lost GPU", "6": "ECC errors"} {
		p.Choose(ID("topology-gpu"), gpu)
		p.Click(ID("inject"))
		p.ClickText("#inject button", fault)
	}
	p.WaitText(".diagram .gpu.error", "GPU 2")
	p.WaitText(".diagram .gpu.warning", "GPU 6")
	p.ClickText(ID("topology-faults")+" button", "fallen off the bus")
	waitCursor(p, "fallen_off_bus")
	p.ClickText(".diagram .gpu", "GPU 1")
	p.Scheme("dark")
	p.Screenshot("faults")
	p.Resize(390, 844)
	p.Settle()
	if Eval[bool](p, `() => document.documentElement.scrollWidth > document.documentElement.clientWidth`) {
		t.Error("the page scrolls sideways on a phone")
	}
	p.Middle(ID("inject"), "")
	p.Screenshot("phone")
	p.Click(ID("inject"))
	p.ClickText("#inject button", "Clear injected faults")
	p.WaitCount(ID("topology-faults")+" li", 0)
}
