//go:build !js

package browser

import (
	"math"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestThePageFitsEveryScreenInBothThemes(t *testing.T) {
	p := Open(t)
	p.Replace(profile.KindProfile, "architecture:", "architecure:")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		p.Scheme(scheme)
		backgrounds[Eval[string](p, `() => getComputedStyle(document.body).backgroundColor`)] = true
		for name, size := range map[string][2]int64{"wide": {1440, 900}, "laptop": {900, 640}, "phone": {390, 844}} {
			p.Resize(size[0], size[1])
			p.Settle()
			if Eval[bool](p, `() => document.documentElement.scrollWidth > document.documentElement.clientWidth`) {
				t.Errorf("%s: the page scrolls sideways", name)
			}
			for _, control := range []string{"editor", "smi-output", "export", "share"} {
				p.Middle(ID(control), "")
			}
			p.Screenshot(scheme + "-" + name)
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("both themes have the background %v", backgrounds)
	}
}

func TestThePanesAndTheThemeAreTheUsersToSetAndStay(t *testing.T) {
	p := Open(t)
	width := func() float64 { return Eval[float64](p, `(s) => document.querySelector(s).offsetWidth`, ID("editor")) }
	background := func() string { return Eval[string](p, `() => getComputedStyle(document.body).backgroundColor`) }
	before, light := width(), background()
	x, y := p.Middle("[data-split=columns]", "")
	p.Do(chromedp.DragAndDropXY(x, y, x+200, y))
	dragged := width()
	if math.Abs(dragged-before-200) > 8 {
		t.Errorf("dragging by 200 takes the editor from %v to %v", before, dragged)
	}
	Eval[chromedp.Void](p, `() => document.querySelector("[data-split=columns]").focus()`)
	p.Press(kb.ArrowLeft)
	p.Click(ID("theme"))
	set := width()
	if p.Reload(); set >= dragged || width() != set || background() == light {
		t.Errorf("after a reload the width is %v, not %v, and the background %s", width(), set, background())
	}
}

// Each script is one task, so no timer can render between its steps. It is run
// often, because a handler that is still cold outlasts the wait for its render.
func TestAKeyMeetsTheResultOfTheEventBefore(t *testing.T) {
	p := Open(t)
	const press = `const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));`
	for range 12 {
		p.Fill(commandLine, "nvidia-smi to")
		p.WaitText("[role=listbox]", "topo")
		Eval[chromedp.Void](p, `() => {`+press+` press("Tab"); press("-"); document.execCommand("insertText", false, "-"); }`)
		p.Settle()
		if got := p.Value(commandLine); got != "nvidia-smi topo -" {
			t.Errorf("the line is %q", got)
		}
		focused := Eval[string](p, `(selector) => {`+press+`
		const button = document.querySelector(selector);
		button.focus();
		button.click();
		press("ArrowDown");
		return document.activeElement.dataset.testid;
	}`, ID("boards"))
		if focused != "board-a100" {
			t.Errorf("the focus is on %q", focused)
		}
		p.Press(kb.Escape)
	}
}

func TestMenusAndTabsWorkByKeyboard(t *testing.T) {
	p := Open(t)
	focus := func(testID string) { Eval[chromedp.Void](p, `(s) => document.querySelector(s).focus()`, ID(testID)) }
	focus("boards")
	p.Press(kb.Enter + kb.ArrowDown + kb.Enter)
	p.WaitText(output, "A100")
	focus("document-profile")
	p.Press(kb.ArrowRight)
	p.WaitText(ID("editor"), "supported_profiles")
	focus("share")
	p.Press(kb.Enter)
	p.Wait(`(s) => document.activeElement.matches(s)`, ID("share-link"))
	p.Screenshot("share")
	link := p.Value(ID("share-link"))
	if p.Press(kb.Tab + kb.Enter); p.Clipboard() != link {
		t.Errorf("copied %q", p.Clipboard())
	}
}

// findCutOrCovered returns the names that are cut off, and the controls that something else lies over.
const findCutOrCovered = `() => {
	const names = document.querySelectorAll(".pane-head [role=tab], .pane-head .tabs, .draft-name, :popover-open .draft-row span");
	const cut = [...names].filter((e) => e.scrollWidth > e.clientWidth + 1 ||
		e.getBoundingClientRect().right > e.closest(".pane, .header").getBoundingClientRect().right);
	const covered = [...document.querySelectorAll(".pane-head button, .problems > li:first-child button, .terminal-foot")].filter((e) => {
		const box = e.getBoundingClientRect(), top = document.elementFromPoint(box.right - 4, box.y + Math.min(box.height / 2, 10));
		return e.checkVisibility() && !e.contains(top) && !top?.closest("[popover]");
	});
	return [...cut, ...covered].map((e) => e.outerHTML.slice(0, 200));
}`

func TestNoNameIsCutAndNoNoticeCoversAControl(t *testing.T) {
	p := Open(t)
	p.Fill(ID("draft-name"), "NVIDIA H100 80GB HBM3 with seven MIG devices, imported")
	p.Replace(profile.KindOverrides, "", "all: {}")
	p.Replace(profile.KindProfile, `brand: "nvidia"`, "brnad: 1\n  serial: [1]")
	p.Paste("body", "dear colleague")
	p.Click(ID("boards"))
	p.Click(ID("import-begin"))
	for _, width := range []int64{1280, 800} {
		p.Resize(width, 800)
		p.Click(ID("drafts"))
		if found := Eval[[]string](p, findCutOrCovered); len(found) > 0 {
			t.Errorf("at %d: %q", width, found)
		}
		p.Press(kb.Escape)
		p.Screenshot(strconv.FormatInt(width, 10))
	}
}
