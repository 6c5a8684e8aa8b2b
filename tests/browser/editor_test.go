//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const small = `version: "1.0"
system:
  driver_version: "550.163.01"
  num_devices: 1
device_defaults:
  name: "Small"
`

func TestCompletionAndHoverComeFromTheFormat(t *testing.T) {
	p := Open(t)
	p.Hover(".cm-line .yaml-plain", "85520809984")
	p.WaitText(".tip", "GiB")
	p.Screenshot("hover")

	// The comment moves bytes, UTF-16 units and code points apart.
	p.OpenFiles(p.File("a.yaml", "\uFEFF# 😀 größe\r\n"+strings.ReplaceAll(small, "\n", "\r\n")))
	p.Replace(profile.KindProfile, `"Small"`, `"Small"`)
	p.Press(kb.Enter + "archi")
	p.WaitText(".cm-completionInfo", "generation")
	p.Screenshot("completion")
	p.ClickText(".cm-tooltip-autocomplete li", "architecture")
	p.ClickText(".cm-tooltip-autocomplete li", "hopper")
	p.WaitDocument(profile.KindProfile, "  name: \"Small\"\n  architecture: \"hopper\"\n")
}

func TestQuickFixesAreOneStepToUndo(t *testing.T) {
	p := Open(t)
	broken := strings.Replace(small, "name:", "nmae:", 1)
	p.OpenFiles(p.File("a.yaml", broken))
	for way, fix := range map[string]func(){
		"list": func() { p.Click(ID("fix")) },
		"tooltip": func() {
			p.Hover(".cm-lintRange-warning", "nmae")
			p.Click(".cm-diagnosticAction")
		},
		"keyboard": func() {
			p.Select(profile.KindProfile, "nmae")
			p.Press(".", chromedp.ModifierCtrl)
		},
	} {
		fix()
		if p.WaitText(output, "Small"); p.Document(profile.KindProfile) != small {
			t.Errorf("by the %s:\n%s", way, p.Document(profile.KindProfile))
		}
		p.Press("z", chromedp.ModifierCtrl)
		if p.Document(profile.KindProfile) != broken {
			t.Fatalf("undoing the fix by the %s leaves:\n%s", way, p.Document(profile.KindProfile))
		}
	}
}

func TestFixAllIsOneStepToUndo(t *testing.T) {
	p := Open(t)
	broken := strings.NewReplacer("name:", "nmae:", "num_devices", "num_device").Replace(small)
	p.OpenFiles(p.File("a.yaml", broken))
	p.Click(ID("fix-all"))
	p.WaitDocument(profile.KindProfile, small)
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitDocument(profile.KindProfile, broken)
}

func TestFixAllLeavesSuggestionsOneClickAway(t *testing.T) {
	p := Open(t)
	guess := strings.Replace(small, "name:", "clocks: {graphics_min: 300}\n  name:", 1)
	p.OpenFiles(p.File("a.yaml", strings.Replace(guess, "num_devices", "num_device", 1)))
	p.Click(ID("fix-all"))
	p.WaitDocument(profile.KindProfile, guess)
	const suggestion = `[data-rule="unknown-key"] `
	p.WaitText(suggestion+ID("fix"), "Suggestion: Rename to graphics_max")
	p.Screenshot("suggestion")
	p.Click(suggestion + ID("fix"))
	p.WaitDocument(profile.KindProfile, strings.Replace(guess, "graphics_min", "graphics_max", 1))
}

func TestOverridesApplyTravelAndCanBeCleared(t *testing.T) {
	p := Open(t)
	overrides := "all:\n  thermal:\n    temperature_gpu_c: 87\n"
	p.Replace(profile.KindOverrides, "", overrides)
	p.WaitText(output, "87C")

	p.Insert("[")
	p.WaitText(ID("stale"), "overrides")
	p.WaitText(output, "87C")
	p.Press(kb.Backspace)

	p.Reload()
	p.WaitText(output, "87C")
	colleague := Blank(t)
	colleague.Visit(p.Share())
	colleague.WaitText(output, "87C")
	zip := p.Export("zip", "h100.zip")

	p.Click(ID("document-overrides"))
	p.Click(ID("clear-overrides"))
	if strings.Contains(p.Text(output), "87C") {
		t.Error("cleared overrides are still in force")
	}
	// The focus is not in the editor here.
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitText(output, "87C")

	p.Click(ID("boards"))
	p.Click(ID("board-t4"))
	p.OpenFiles(p.File("h100.zip", string(zip)))
	if p.Document(profile.KindOverrides) != overrides || p.Document(profile.KindMIG) != board(t, "h100").Table {
		t.Errorf("the zip holds the overrides %q", p.Document(profile.KindOverrides))
	}
}

func TestAFixedProblemLeavesNoMark(t *testing.T) {
	p := Open(t)
	p.Replace(profile.KindProfile, "  brand:", "  xyzzy: 1\n  brand:")
	p.WaitCount(".cm-lint-marker-warning", 1)
	p.Select(profile.KindProfile, "xyzzy: 1")
	p.Press(kb.Backspace)
	p.WaitCount(ID("problems")+" > li[data-severity=warning]", 0)
	if p.Count(".cm-lint-marker-warning, .cm-diagnosticAction") > 0 {
		t.Error("the gutter keeps its dot")
	}
}

func TestWithChangesOnTheCursorUnfoldsItsLine(t *testing.T) {
	p := Open(t)
	rename(p, "Mine")
	p.Click(ID("changes"))
	p.WaitText(".cm-collapsedLines", "unchanged lines")
	before := p.Document(profile.KindProfile)
	p.Replace(profile.KindProfile, "temperature_gpu_c: 29", "temperature_gpu_c: 31")
	if got := p.Document(profile.KindProfile); got != strings.Replace(before, "temperature_gpu_c: 29", "temperature_gpu_c: 31", 1) {
		t.Errorf("typing after a jump gives:\n%s", got)
	}
	p.Press("f", chromedp.ModifierCtrl)
	p.Press("index: 6" + kb.Enter)
	if line := p.CursorLine(); !strings.Contains(line, "index: 6") {
		t.Errorf("a search leads to %q", line)
	}
}

func TestEnterEndsAWholeValueAndIndentsUnderAKey(t *testing.T) {
	p := Open(t)
	p.OpenFiles(p.File("a.yaml", small))
	p.Select(profile.KindProfile, "")
	p.Press(kb.ArrowRight + "nvlink:" + kb.Enter + "c2c_enabled: tru")
	p.WaitText(".cm-tooltip-autocomplete", "true")
	p.Press("e")
	p.WaitCount(".cm-tooltip-autocomplete", 0)
	p.Press(kb.Enter + "switches:" + kb.Enter + "- x:" + kb.Enter + "#")
	if got, want := p.Document(profile.KindProfile), small+"nvlink:\n  c2c_enabled: true\n  switches:\n    - x:\n        #"; got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestLinesInsertedFarDownLeaveTheOthersAlone(t *testing.T) {
	p := Open(t)
	want := p.Document(profile.KindProfile)
	for _, at := range []string{"  - index: 7", "nvlink:", "  - index: 3"} {
		lines := strings.Repeat("# one\n  # two\n\n", 20) + at
		p.Replace(profile.KindProfile, at, lines)
		if want = strings.Replace(want, at, lines, 1); p.Document(profile.KindProfile) != want {
			t.Fatalf("at %q:\n%s", at, p.Document(profile.KindProfile))
		}
	}
}
