//go:build !js

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestAxeFindsNoSeriousViolationInEitherTheme(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(testenv.Root(t), "web", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		testenv.Missing(t, "axe-core is not installed; run `npm ci` in web/")
	}
	p := Open(t)
	p.Do(chromedp.Evaluate[chromedp.Void](string(axe)))
	audit := func(what, within string) {
		for _, scheme := range []string{"light", "dark"} {
			p.Scheme(scheme)
			violations := Eval[[]string](p, `async (within) => (await axe.run(within, { preload: false, resultTypes: ["violations"] })).violations
				.filter((v) => v.impact === "serious" || v.impact === "critical")
				.map((v) => v.id + " (" + v.nodes.length + "): " + v.nodes[0].html.slice(0, 160) + " " + v.nodes[0].failureSummary)`, within)
			if len(violations) > 0 {
				t.Errorf("%s, %s:\n%s", what, scheme, strings.Join(violations, "\n"))
			}
		}
	}
	for _, tab := range Eval[[]string](p, `() => [...document.querySelectorAll(".results-pane .pane-head [role=tab]")].map((e) => e.dataset.testid)`) {
		p.Click(ID(tab))
		audit(tab, ".results-pane")
	}
	p.Click(ID("tab-nvidia-smi"))
	p.Replace(profile.KindProfile, `brand: "nvidia"`, "brnad: 1\n  serial: [1]")
	audit("a board with faults", "html")
	for _, menu := range []string{"boards", "drafts", "share", "export"} {
		p.Click(ID(menu))
		audit(menu, ".header")
	}
	p.Click(ID("export-profile"))
	audit("a dialog", "dialog")
	p.Press(kb.Escape)
}
