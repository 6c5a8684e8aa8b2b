//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestTheKubernetesTabFollowsEditsAndKeepsItsSettings(t *testing.T) {
	p := Open(t)
	headline := ID("k8s-headline")
	p.Click(ID("boards"))
	p.Click(ID("board-mixed-mig"))
	p.Click(ID("tab-kubernetes"))
	p.WaitText(headline, "4 × nvidia.com/gpu")
	p.Choose(ID("k8s-strategy"), "mixed")
	p.WaitText(headline, "no GPUs")
	p.Click(`[data-problem="split-compute-instance"] .link`)
	if line := p.CursorLine(); !strings.Contains(line, "compute_instances") {
		t.Errorf("the problem leads to %q", line)
	}
	p.Screenshot("stops")

	p.Replace(profile.KindProfile, "          compute_instances:\n            - {profile: \"1c\", count: 3}\n", "")
	p.WaitText(headline, "9 × nvidia.com/mig-1g.10gb")
	p.ClickText(headline+" button", "9")
	p.WaitText(ID("k8s-note"), "devices[0].mig.gpu_instances")
	p.Screenshot("mixed")
	p.Choose(ID("k8s-sharing"), "time-slicing")
	p.Fill(ID("k8s-replicas"), "2")
	p.Press(kb.Enter)
	p.WaitText(headline, "18 × nvidia.com/mig-1g.10gb")
	p.Click(`[aria-label="Devices of nvidia.com/mig-3g.40gb"]`)
	p.Click(`[aria-label="Copy a Pod that asks for nvidia.com/mig-3g.40gb"]`)
	if got := p.Clipboard(); !strings.Contains(got, "nvidia.com/mig-3g.40gb: 1") {
		t.Errorf("copied %q", got)
	}
	p.Screenshot("shared")

	link := p.Share()
	p.Reload()
	visitor := Blank(t)
	visitor.Visit(link)
	for _, page := range []*Page{p, visitor} {
		page.Click(ID("tab-kubernetes"))
		page.WaitText(headline, "18 × nvidia.com/mig-1g.10gb")
		if got := page.Value(ID("k8s-sharing")); got != "time-slicing" {
			t.Errorf("the form shows %q", got)
		}
	}

	visitor.Click(ID("k8s-dra"))
	visitor.Click(ID("k8s-dynamic-mig"))
	visitor.WaitText(headline, "28 × 1g.10gb")
	visitor.Click(`[aria-label="Devices of 1g.10gb"]`)
	visitor.Scheme("dark")
	visitor.Screenshot("dra")
	visitor.Fill(ID("k8s-nodes"), "3")
	visitor.Click(ID("k8s-download"))
	if got := strings.Count(string(visitor.Downloaded("mixed-mig.nodes.yaml")), `kind: "Node"`); got != 3 {
		t.Errorf("the download has %d nodes", got)
	}
	visitor.Resize(390, 844)
	visitor.Middle(headline, "")
	visitor.Screenshot("phone")
}
