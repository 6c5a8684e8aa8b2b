//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

func TestExportIsByteForByte(t *testing.T) {
	p := Open(t)
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, store := range map[string]func(string) string{
		"windows": func(text string) string { return "\uFEFF" + crlf(text) },
		"utf16":   func(text string) string { return string(profile.UTF16LE.Bytes("\uFEFF" + crlf(text))) },
		"mixed":   func(text string) string { return "# one\n" + crlf(text) + "# last" },
	} {
		p.OpenFiles(p.File(name+".yaml", store(small)))
		if got := p.Export("profile", name+".yaml"); string(got) != store(small) {
			t.Errorf("%s, untouched: %q", name, got)
		}
		p.Replace(profile.KindProfile, `"Small"`, "\"Large\"\n  serial: \"1\"")
		want := store(strings.Replace(small, `"Small"`, "\"Large\"\n  serial: \"1\"", 1))
		if linked, err := share.Open(p.Share()); err != nil || string(linked.Profile.Bytes()) != want {
			t.Errorf("%s, in a link: %q, %v", name, linked.Profile.Bytes(), err)
		}
		p.Reload()
		if got := p.Export("profile", name+".yaml"); string(got) != want {
			t.Errorf("%s, edited and reloaded: %q", name, got)
		}
	}
}

func TestExportAsksFirstWhileThereAreErrors(t *testing.T) {
	p := Open(t)
	p.Replace(profile.KindProfile, "", "version: [")
	ask := func() {
		p.Click(ID("export"))
		p.Click(ID("export-profile"))
		p.WaitText("dialog[open]", "1 error")
	}
	ask()
	p.Screenshot("question")
	p.Press(kb.Escape)
	p.WaitCount("dialog", 0)
	p.Replace(profile.KindProfile, "[", "{")
	ask()
	p.Click(ID("export-confirm"))
	if got := p.Downloaded("h100.yaml"); string(got) != "version: {" {
		t.Errorf("exported %q", got)
	}
}

func TestPastedTextIsRoutedByItsContent(t *testing.T) {
	p := Open(t)
	p.Paste("body", "#v2 of the board\n"+small)
	p.Replace(profile.KindProfile, "#v2 of the board\nversion", "version")
	p.WaitText(output, "Small")
	overrides := "all:\n  thermal:\n    temperature_gpu_c: 87\n"
	p.Paste("body", overrides)
	p.Paste("body", "dear colleague")
	p.WaitText(notices, "pasted text is not a profile")
	if p.Document(profile.KindProfile) != small || p.Document(profile.KindOverrides) != overrides {
		t.Errorf("the profile is %q", p.Document(profile.KindProfile))
	}
	link := p.Share()
	p.Select(profile.KindProfile, "Small")
	p.Paste(".cm-content", "Pasted")
	p.WaitText(output, "Pasted")
	p.Paste("body", link)
	p.WaitText(output, "Small")
}

func TestATableIsCheckedAloneUntilItsProfileComes(t *testing.T) {
	p, a100 := Open(t), board(t, "a100")
	p.OpenFiles(p.File("mine.mig.yaml", a100.Table))
	p.WaitText(ID("problems")+" > li[data-severity=hint]", "widest")
	p.Screenshot("alone")
	if p.Count(errorRows) > 0 || p.Document(profile.KindProfile) != "" {
		t.Errorf("the table is not alone: %s", p.Text(errorRows))
	}
	p.OpenFiles(p.File("mine.yaml", a100.Profile))
	p.WaitText(output, "A100")
	if p.Document(profile.KindMIG) != a100.Table {
		t.Error("the table is gone")
	}
}

func TestADroppedConfigMapOpensAsItsDocuments(t *testing.T) {
	p, a100 := Open(t), board(t, "a100")
	const overrides = "all:\n  thermal:\n    temperature_gpu_c: 87\n"
	manifest := "apiVersion: v1\nkind: ConfigMap\ndata:\n"
	for name, text := range map[string]string{"mine.yaml": a100.Profile, "mine.mig.yaml": a100.Table, "overrides.yaml": overrides} {
		manifest += "  " + name + ": |\n    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
	}
	p.Drop(p.File("configmap.yaml", manifest))
	p.WaitText(output, "87C")
	if string(p.Export("profile", "mine.yaml")) != a100.Profile || p.Document(profile.KindMIG) != a100.Table || p.Document(profile.KindOverrides) != overrides {
		t.Errorf("the profile is %q", p.Document(profile.KindProfile))
	}
}
