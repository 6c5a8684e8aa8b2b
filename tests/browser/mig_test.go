//go:build !js

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func openMIGTab(t *testing.T, name string) *Page {
	t.Helper()
	board, _ := profiles.Lookup(name)
	p := Open(t)
	files := []string{p.File(name+".yaml", board.Profile)}
	if board.Table != "" {
		files = append(files, p.File(name+".mig.yaml", board.Table))
	}
	p.OpenFiles(files...)
	p.WaitText(".file-name", name+".yaml")
	p.Click(ID("tab-mig"))
	return p
}

func migInstance(label string) string { return `.mig-instance[aria-label^="` + label + `"]` }

func TestAMIGLayoutIsPlannedByMouseAndKeyboard(t *testing.T) {
	p := openMIGTab(t, "h100")
	p.Screenshot("empty")
	p.Click(`[data-add="3g.40gb"]`)
	p.WaitDocument(profile.KindProfile, `- {profile: "3g.40gb", count: 1}`)
	p.WaitText(".mig-why", "Starts only at 0; blocked by 3g.40gb")

	x, y := p.Middle(migInstance("3g.40gb at 0"), "")
	far, _ := p.Middle(`[aria-label="Add 3g.40gb at 4"]`, "")
	p.Do(
		chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, far, y, chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, far, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	p.WaitDocument(profile.KindProfile, "placement_start: 4")
	p.ClickText(".mig-splits button", "Custom")
	p.Click(`[aria-label="Add a 1c compute instance"]`)
	p.Press(kb.Enter)
	p.WaitCount(migInstance("3g.40gb at 4, compute instances: 2 × 1c"), 1)
	p.Screenshot("custom")
	p.Press(kb.Escape)
	p.ClickText(".mig-splits button", "2c + 1c")
	p.Click(`[aria-label="Add 2g.20gb at 2"]`)
	p.WaitCount(migInstance("2g.20gb at 2")+":focus", 1)
	p.Click(`[data-add="1g.10gb+me"]`)
	p.WaitText(ID("mig-meters"), "6 of 7")

	p.Click(migInstance("2g.20gb at 2"))
	p.Press(kb.ArrowLeft)
	p.WaitCount(migInstance("2g.20gb at 0")+":focus", 1)
	p.WaitCount(migInstance("1g.10gb+me at 2"), 1)
	p.Press(kb.Delete)
	p.WaitCount(".mig-instance", 2)
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitCount(".mig-instance", 3)
	p.Click(migInstance("3g.40gb"))
	p.Screenshot("planned")
	p.Click(ID("mig-apply-all"))
	p.WaitCount(`.mig-gpu[aria-label*="3g.40gb"]`, 8)
	p.Scheme("dark")
	p.Click(ID("mig-copy"))
	p.ClickText(".menu-item", "mig-parted config")
	if got := p.Clipboard(); !strings.Contains(got, `"2c.3g.40gb": 1`) {
		t.Errorf("copied %s", got)
	}

	p.Replace(profile.KindProfile, `"2g.20gb"`, `"2g.10gb"`)
	p.WaitText(".mig-problems", `did you mean "2g.20gb"?`)
	p.Screenshot("dark")
	p.ClickText(".mig-problems button", "Change to")
	p.ClickText(".mig-choice", "1g.10gb and")
	p.WaitText(ID("mig-meters"), "7 of 7")
	p.Screenshot("gallery")
	p.Resize(390, 844)
	p.Middle(ID("mig-bar"), "")
	p.Screenshot("phone")
	if Eval[bool](p, `() => { const pane = document.querySelector(".mig").parentElement; return pane.scrollWidth > pane.clientWidth }`) {
		t.Error("the tab is wider than a phone")
	}
}

func TestAMIGTableIsBuiltInTheGrid(t *testing.T) {
	p := openMIGTab(t, "t4")
	p.Screenshot("none")
	p.Click(ID("mig-start-7"))
	p.WaitDocument(profile.KindProfile, "max_gpu_instances: 7")
	p.Click(`[aria-label="2g.4gb at 2, size 2"]`)
	p.WaitDocument(profile.KindMIG, "[{start: 0, size: 2}, {start: 4, size: 2}]")

	p.Click(ID("mig-add-row"))
	p.ClickText(".menu-item", "2_SLICE_GFX")
	p.Fill(`[name="multiprocessors"]`, "24")
	p.Press(kb.Enter)
	p.ClickText(".mig-form button", "Fill in from the row")
	p.WaitDocument(profile.KindMIG, `{nvml_profile: "2_SLICE", instances: 1, multiprocessors: 24`)
	p.Fill(`[name="memory_mb"]`, "lots")
	p.Press(kb.Enter)
	if got := p.Value(`[name="memory_mb"]`); got == "lots" {
		t.Error("the field keeps what was refused")
	}

	p.Replace(profile.KindMIG, "{start: 4, size: 4}", "{start: 3, size: 4}")
	p.WaitText(".mig-slot.faulty", "3:4")
	p.Screenshot("table")
	p.Scheme("dark")
	p.Click(".mig-slot.faulty")
	p.Click(`[aria-label="3g.8gb at 4, size 4"]`)
	p.WaitCount(".mig-row .banner", 0)
	p.Screenshot("table-dark")
	p.ClickText(".mig-form button", "Remove row")
	p.WaitCount(".mig-row", 7)
}

func TestAClickAfterTypingReachesAButtonThatABannerMoves(t *testing.T) {
	p := openMIGTab(t, "a100")
	p.Click(ID("mig-table"))
	p.Click(`[data-row="1g.5gb"]`)
	p.Fill(`[name="instances"]`, "0")
	x, y := p.Middle(".mig-form button", "Remove row")
	p.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	p.WaitText(".mig-row .banner", "instances")
	if under := Eval[string](p, `(x, y) => document.elementFromPoint(x, y).textContent`, fmt.Sprint(x), fmt.Sprint(y)); under == "Remove row" {
		t.Fatal("the banner did not move the button, so this test shows nothing")
	}
	p.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	p.WaitCount(".mig-row", 6)
}

// cutNames lists the MIG names on the page that are clipped, broken inside a word, or too small to read.
const cutNames = `() => [...document.querySelectorAll(".mig-title > span, .mig-name > .mono")]
	.filter((name) => name.textContent).filter((name) => {
		const range = document.createRange();
		range.selectNodeContents(name);
		const text = range.getBoundingClientRect(), box = name.closest("button").getBoundingClientRect();
		return range.getClientRects().length > 1 || text.right > box.right - 1 || text.bottom > box.bottom ||
			text.left < box.left || name.scrollWidth > name.clientWidth || parseFloat(getComputedStyle(name).fontSize) < 10;
	}).map((name) => name.textContent).join(" ")`

func TestMIGNamesAreWholeInSmallWindows(t *testing.T) {
	p := openMIGTab(t, "h100")
	for _, name := range []string{"1g.10gb+me", "1g.10gb", "1g.20gb", "2g.20gb"} {
		p.Click(`[data-add="` + name + `"]`)
		p.WaitCount(migInstance(name+" at"), 1)
	}
	for _, width := range []int64{1280, 1000, 800} {
		p.Resize(width, 800)
		p.Middle(ID("mig-bar"), "")
		p.Screenshot(fmt.Sprint(width))
		if cut := Eval[string](p, cutNames); cut != "" {
			t.Errorf("at %d pixels, these are cut: %s", width, cut)
		}
	}
	p.Resize(1280, 800)
	p.Click(ID("mig-gpu-1"))
	p.Click(`[data-add="7g.80gb"]`)
	p.Click(ID("mig-apply-all"))
	p.Screenshot("apply")
	p.Click(ID("mig-apply-without"))
	p.WaitCount(`.mig-gpu[aria-label*="7g.80gb"]`, 7)

	p = openMIGTab(t, "rtx-pro-6000")
	p.Resize(1280, 800)
	p.Click(`[data-add="1g.24gb+me.all"]`)
	p.Screenshot("long")
	if cut := Eval[string](p, cutNames); cut != "" {
		t.Errorf("these long names are cut: %s", cut)
	}
}
