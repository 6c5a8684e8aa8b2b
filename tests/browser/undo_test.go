//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func documents(p *Page) string {
	return p.Document(profile.KindProfile) + "---\n" + p.Document(profile.KindOverrides)
}

func TestOneActionIsOneUndoStepWhereverTheFocusIs(t *testing.T) {
	p := Open(t)
	states := []string{documents(p)}
	for _, act := range []func(){
		func() { p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Mine") },
		func() { enterCommand(p, "-i 5 -pl 300") },
		func() {
			p.Click(ID("tab-gpus"))
			p.Click(`[aria-label="GPU 2"]`)
			p.Click(`[aria-label="Remove this GPU"]`)
		},
	} {
		act()
		states = append(states, documents(p))
	}
	p.Click(ID("tab-nvidia-smi"))
	for _, focus := range []string{".cm-line", commandLine, ID("tab-nvidia-smi")} {
		p.Click(focus)
		for i := len(states) - 2; i >= 0; i-- {
			if p.Press("z", chromedp.ModifierCtrl); documents(p) != states[i] {
				t.Fatalf("in %s, undoing step %d leaves:\n%s", focus, i+1, documents(p))
			}
		}
		for i := 1; i < len(states); i++ {
			if p.Press("z", chromedp.ModifierCtrl, chromedp.ModifierShift); documents(p) != states[i] {
				t.Fatalf("in %s, redoing step %d leaves:\n%s", focus, i, documents(p))
			}
		}
	}

	p.Click(commandLine)
	p.Press(kb.End + " -L")
	if p.Press("z", chromedp.ModifierCtrl); documents(p) != states[len(states)-1] {
		t.Error("undoing what was just typed in a field changes the board")
	}
}

func TestReplaceAllAndUndoKeepEveryOtherByte(t *testing.T) {
	const text = "# old\r\n" + small + "# caf\xe9\r\n# one\r# old\n"
	p := Open(t)
	p.OpenFiles(p.File("a.yaml", text))
	exported := func(step, want string) {
		p.Click(ID("export"))
		if p.Click(ID("export-profile")); p.Count("dialog") > 0 {
			p.Click(ID("export-confirm"))
		}
		if got := string(p.Downloaded("a.yaml")); got != want {
			t.Errorf("%s gives %q", step, got)
		}
	}
	p.Select(profile.KindProfile, "old")
	p.Press("f", chromedp.ModifierCtrl)
	p.Fill(".cm-search [name=replace]", "newer")
	p.Press(kb.End)
	p.Click(".cm-search [name=replaceAll]")
	exported("Replace all", strings.ReplaceAll(text, "old", "newer"))
	p.Replace(profile.KindProfile, "", "x")
	p.Press("zz", chromedp.ModifierCtrl)
	exported("undo", text)
}

func TestADoubleClickActsOnce(t *testing.T) {
	p := Open(t)
	for _, name := range []string{"a", "b", "c"} {
		p.OpenFiles(p.File(name+".yaml", strings.NewReplacer("name:", "nmae:", "num_devices", "num_device", "Small", name).Replace(small)))
	}
	p.DoubleClick(ID("fix"))
	if got := p.Document(profile.KindProfile); !strings.Contains(got, "num_devices") || !strings.Contains(got, "nmae") {
		t.Errorf("one fix was not applied alone:\n%s", got)
	}
	p.Click(ID("drafts"))
	before := p.Count(ID("draft"))
	p.DoubleClick(`[aria-label="Delete b.yaml"]`)
	if got := p.Count(ID("draft")); got != before-1 {
		t.Errorf("%d of %d drafts are left", got, before)
	}
}
