//go:build !js

package browser

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

const markup = "<img src=x><b>&amp;"

// throughEveryTab brings each result tab to the front, and fails if markup has become an element there.
func throughEveryTab(t *testing.T, p *Page) {
	t.Helper()
	for i := range p.Count(".results-pane [role=tab]") {
		Eval[chromedp.Void](p, `(i) => document.querySelectorAll(".results-pane [role=tab]")[i].click()`, strconv.Itoa(i))
		if p.Settle(); p.Count(`img[src="x"]`) > 0 {
			t.Fatalf("markup became an element in tab %d", i)
		}
		p.Screenshot(strconv.Itoa(i))
	}
}

func TestMarkupStaysText(t *testing.T) {
	p := Open(t)
	text := strings.Replace(small, `"Small"`, `"`+markup+`"`, 1) + `  "` + markup + `": 1` + "\n"
	p.OpenFiles(p.File(markup+".yaml", text))
	p.Fill(ID("smi-input"), "nvidia-smi -L")
	p.Press(kb.Enter)
	p.Visit(p.Share())
	p.Fill(ID("draft-name"), markup)
	p.Press(kb.Enter)
	p.WaitText(output, "GPU 0: "+markup)
	p.WaitText(ID("problems"), markup)
	p.Hover(".cm-lintRange-warning", "img")
	p.WaitText(".cm-diagnostic", markup)
	p.Click(ID("drafts"))
	p.WaitText(ID("draft"), markup)
	throughEveryTab(t, p)
	p.Press(kb.Escape)
	if got := p.Export("profile", "img-src-x-b-amp.yaml"); string(got) != text {
		t.Errorf("exported %q", got)
	}
}

func TestEscapeCodesAndShellCharactersInALinkOrACaptureStayText(t *testing.T) {
	const hostile = `$(id);\e[2J` + markup
	p, h100 := Blank(t), board(t, "h100")
	link, err := share.Link(p.URL, share.Workspace{
		Name:    "../$(id)\x1b[2J.yaml",
		Profile: share.Document{Text: strings.ReplaceAll(h100.Profile, "NVIDIA H100 80GB HBM3", hostile)},
		Table:   share.Document{Text: strings.Replace(h100.Table, `"3g.40gb"`, `"3g.40gb`+hostile+`"`, 1)},
		Command: "nvidia-smi -L", Layout: markup,
	})
	if err != nil {
		t.Fatal(err)
	}
	p.Visit(link)
	p.WaitText(output, "[2J"+markup)
	throughEveryTab(t, p)

	p.Click(ID("tab-mig"))
	p.Click(`[data-add^="3g.40gb"]`)
	p.Click(ID("mig-copy"))
	p.ClickText(".menu-item", "nvidia-smi commands")
	if got := p.Clipboard(); !strings.Contains(got, "-cgi 9") || strings.ContainsAny(got, "\x1b<") || strings.Contains(got, "$(id)") {
		t.Errorf("copied the commands %q", got)
	}
	if got := p.Export("profile", "id-2J.yaml"); !strings.Contains(string(got), hostile) {
		t.Errorf("exported %q", got)
	}

	node, err := engine.New(profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(board(t, "t4").Profile)}, profile.Source{}), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p.Paste("body", strings.Replace(smi.Run(node, []string{"-q"}, smi.Options{}).Stdout, "Tesla T4", `"$(id)" #`+markup, 1))
	p.Click(ID("import-close"))
	p.Click(ID("tab-nvidia-smi"))
	p.WaitDocument(profile.KindProfile, `name: "\"$(id)\" #`)
	p.WaitText(output, `"$(id)" #`)
	throughEveryTab(t, p)
}
