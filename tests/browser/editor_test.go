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
