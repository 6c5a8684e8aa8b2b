//go:build !js

package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

var quick = flag.Bool("quick", false, "take a fifth of the samples")

func TestMain(m *testing.M) { browser.Main(m) }

func samples(count int) int {
	if *quick {
		return count / 5
	}
	return count
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// The benchmarks type at the end of this, where another digit changes both the findings and the output.
const temperature = "temperature_gpu_c: 29"

// h100 returns the eight-GPU H100 board with seven MIG devices on each GPU.
func h100(b *testing.B) share.Workspace {
	board, _ := profiles.Lookup("h100")
	text := replace(b, board.Profile,
		"    mode_current: \"disabled\"\n    mode_pending: \"disabled\"\n",
		"    mode_current: \"enabled\"\n    mode_pending: \"enabled\"\n    gpu_instances:\n      - {profile: \"1g.10gb\", count: 7}\n")
	return share.Workspace{Name: "h100.yaml", Profile: share.Document{Text: text}, Table: share.Document{Text: board.Table}}
}

// tenfold makes the documents ten times their size with processes on the last GPU, which the output lists too.
func tenfold(b *testing.B, board share.Workspace) share.Workspace {
	var processes strings.Builder
	for pid := 10_000; processes.Len() < 9*(len(board.Profile.Text)+len(board.Table.Text)); pid++ {
		fmt.Fprintf(&processes, "      - pid: %d\n        type: \"C\"\n        name: \"python\"\n        used_memory_mib: 1\n", pid)
	}
	board.Profile.Text = replace(b, board.Profile.Text, "\nnvlink:", "\n    processes:\n"+processes.String()+"nvlink:")
	return board
}

func replace(b *testing.B, text, old, with string) string {
	if strings.Count(text, old) != 1 {
		b.Fatalf("the board does not have %q exactly once", old)
	}
	return strings.Replace(text, old, with, 1)
}

// blank returns a new visitor's tab, with the stopwatch of web/bench and, unlike a test's, with animations.
func blank(b *testing.B) *browser.Page {
	p := browser.Blank(b)
	_, err := chromedp.Call(p.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-reduced-motion", Value: "no-preference"},
	}})
	must(b, err)
	script, err := os.ReadFile(filepath.Join(testenv.Root(b), "web", "bench", "stopwatch.js"))
	must(b, err)
	p.BeforeLoad("{" + string(script) + "}")
	return p
}

// leave closes a tab before the benchmark ends, so that it does not weigh on the next.
func leave(b *testing.B, p *browser.Page) { must(b, chromedp.Cancel(p.Context)) }

func link(b *testing.B, base string, board share.Workspace) string {
	address, err := share.Link(base, board)
	must(b, err)
	return address
}

// open opens a board in a tab, with the cursor after some of its text.
func open(b *testing.B, p *browser.Page, board share.Workspace, before string) {
	p.Visit(link(b, p.URL, board))
	p.Select(profile.KindProfile, before)
	browser.Eval[chromedp.Void](p, `() => getSelection().collapseToEnd()`)
}

// edit opens a board in a tab, with the cursor after the temperature.
func edit(b *testing.B, p *browser.Page, board share.Workspace) *browser.Page {
	open(b, p, board, temperature)
	p.WaitText(output, "MIG")
	// The browser lays out only what is in view, so the temperature has to be.
	p.Wait(`(selector) => {
		const pane = document.querySelector(selector), pattern = /\b29 ?C/;
		const chunk = [...pane.children].find((e) => pattern.test(e.textContent));
		chunk.scrollIntoView({ block: "nearest" });
		const text = [...chunk.childNodes].find((e) => pattern.test(e.textContent)), range = new Range();
		range.setStart(text, text.data.search(pattern));
		range.setEnd(text, range.startOffset + 2);
		pane.scrollTop += range.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
		const { x, y } = range.getBoundingClientRect();
		return chunk.contains(document.elementFromPoint(x + 1, y + 1));
	}`, output)
	p.Settle()
	return p
}

var output, problems = browser.ID("smi-output"), browser.ID("problems")

// laps waits for the times that the stopwatch is taking.
func laps(p *browser.Page) []float64 { return browser.Eval[[]float64](p, `() => stopwatch.laps()`) }

func percentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[len(values)*percent/100]
}

// row prints a row of the table in docs/performance.md.
func row(figure, page, baseline, result, target string, met bool) {
	verdict := map[bool]string{true: "met", false: "**missed**"}[met]
	if target == "" {
		verdict = ""
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", figure, page, baseline, result, target, verdict)
}

const noTarget = 0

// ratioRow prints a figure whose target is a multiple of its baseline.
func ratioRow(figure, unit string, page, baseline, most float64) {
	amount := func(value float64) string { return fmt.Sprintf("%.1f %s", value, unit) }
	target := ""
	if most != noTarget {
		target = fmt.Sprintf("%g×", most)
	}
	row(figure, amount(page), amount(baseline), fmt.Sprintf("%.2f×", page/baseline), target, page <= most*baseline)
}
