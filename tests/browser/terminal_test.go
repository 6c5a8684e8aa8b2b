//go:build !js

package browser

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	commandLine = ID("smi-input")
	valueNote   = ID("smi-note")
)

func enterCommand(p *Page, line string) {
	p.Fill(commandLine, line)
	p.Press(kb.Enter)
}

// clickOutput clicks the character after the last match of a pattern.
func clickOutput(p *Page, pattern string) {
	var point []float64
	p.Until(func() (bool, string) {
		p.Settle()
		point = Eval[[]float64](p, `(selector, pattern) => {
			const output = document.querySelector(selector), match = [...output.textContent.matchAll(new RegExp(pattern, "g"))].at(-1);
			const walker = document.createTreeWalker(output, NodeFilter.SHOW_TEXT), range = new Range();
			let offset = match.index + match[0].length;
			while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
			range.setStart(walker.currentNode, offset);
			range.setEnd(walker.currentNode, offset + 1);
			const box = range.getBoundingClientRect(), pane = output.getBoundingClientRect();
			const x = box.x + box.width / 2, y = box.y + box.height / 2;
			// A chunk that has just come into view is not drawn, and takes no click, until the next frame.
			if (document.caretPositionFromPoint(x, y)?.offsetNode === walker.currentNode) return [x, y];
			output.scrollTop += box.top - pane.top - pane.height / 2;
			return [];
		}`, output, pattern)
		return len(point) == 2, pattern + " does not come into view"
	})
	p.Do(chromedp.MouseClickXY(point[0], point[1]))
	p.Settle()
}

func TestTerminalCompletesAndRemembers(t *testing.T) {
	p := Open(t)
	holds := func(want string) {
		t.Helper()
		if got := p.Value(commandLine); got != want {
			t.Fatalf("the line is %q, want %q", got, want)
		}
	}
	p.Fill(commandLine, "nvidia-smi to")
	p.Press(kb.Tab + "--" + kb.ArrowDown)
	p.WaitText("[role=listbox]", "--matrix_pci")
	p.Screenshot("terminal-completion")
	p.ClickText("[role=option]", "--matrix")
	holds("nvidia-smi topo --matrix ")
	p.Press(kb.Enter)
	p.WaitText(output+" .underlined", "CPU Affinity")
	p.Screenshot("terminal-topo")
	p.ClickText("button", "List")
	p.WaitText(output, "GPU 0: ")
	p.Click(commandLine)
	p.Press(kb.ArrowUp)
	holds("nvidia-smi topo --matrix")

	// Leaving the field neither runs nor loses what was typed, and Tab can leave it.
	p.Fill(commandLine, "-pl 300")
	p.Press(kb.Tab)
	holds("-pl 300")
	if Eval[bool](p, `(s) => document.activeElement.matches(s)`, commandLine) || !strings.HasPrefix(p.Text(output), "GPU 0: ") {
		t.Errorf("after Tab the output is %.80q", p.Text(output))
	}
	p.Click(`[aria-label="Download the output"]`)
	if got := string(p.Downloaded("nvidia-smi.txt")); got != p.Text(output) {
		t.Errorf("downloaded %q", got)
	}
}

func TestTerminalLeadsFromValuesToKeys(t *testing.T) {
	p := Open(t)
	clickOutput(p, `\n\| N`)
	p.WaitText(valueNote, "key not set")
	p.Screenshot("terminal-why")

	enterCommand(p, "nvidia-smi -q")
	p.WaitText(output, "GPU Current Temp")
	clickOutput(p, `GPU Current Temp +: `)
	p.WaitText(valueNote, "thermal.temperature_gpu_c")
	if line := p.CursorLine(); !strings.Contains(line, "temperature_gpu_c") {
		t.Fatalf("the cursor is on %q", line)
	}
	// The flash is short, so it is looked for as it happens.
	Eval[chromedp.Void](p, `(s) => new MutationObserver(() => (window.flashed ||= document.querySelector(s + " .changed")?.textContent))
		.observe(document.querySelector(s), { subtree: true, childList: true, attributes: true })`, output)
	p.Insert("77")
	p.Screenshot("terminal-flash")
	p.Wait(`() => window.flashed === "77 C"`)
	p.WaitCount(output+" .changed", 0)
	if lines, elements := strings.Count(p.Text(output), "\n"), p.Count(output+" *"); lines < 1000 || elements > lines/20 {
		t.Errorf("%d elements show %d lines", elements, lines)
	}
}

func TestTerminalHasMoreViewsInAMenu(t *testing.T) {
	p := Open(t)
	for range 2 {
		p.Click("[popovertarget=smi-views]")
		p.Click("#smi-views .menu-item")
		p.WaitText(output, "Power Readings")
		enterCommand(p, "-L")
		p.WaitText(output, "GPU 7: ")
	}
}

func TestTerminalRunsASetterOnce(t *testing.T) {
	p := Open(t)
	before := p.Text(output)
	enterCommand(p, "sudo nvidia-smi -i 0 -pl '321'")
	p.WaitText(output, "was set to 321.00 W")
	p.Screenshot("terminal-setter")
	p.ClickText("button", "Back to the view")
	if !regexp.MustCompile(`W / +321W`).MatchString(p.Text(output)) {
		t.Errorf("the summary is %s", p.Text(output))
	}
	p.ClickText("button", "Show overrides")
	p.WaitText(ID("editor"), "enforced_limit_mw: 321000")
	p.Click(ID("smi-reset"))
	p.WaitText(output, before)
	if got := p.Document(profile.KindOverrides); got != "" {
		t.Errorf("the overrides are %q", got)
	}
}

func TestTerminalTakesPastedLinesAndKeepsItsHistory(t *testing.T) {
	p := Open(t)
	p.Paste(commandLine, "# Two commands\nnvidia-smi -i 0 -pl 300\nnvidia-smi dmon -i 0,1 -s pm\n")
	p.WaitText(output, "was set to 300.00 W")
	p.WaitText(output, "gtemp")
	p.Screenshot("terminal-script")
	enterCommand(p, "dmon -i 0 -o T")
	p.WaitText(valueNote, "Stopped after 10 rounds")
	p.Screenshot("terminal-loop")

	p.Reload()
	p.Fill(commandLine, "")
	p.Press(kb.ArrowUp + kb.ArrowUp)
	if got := p.Value(commandLine); got != "nvidia-smi dmon -i 0,1 -s pm" {
		t.Errorf("after a reload the history gives %q", got)
	}

	p.Paste(commandLine, "==============NVSMI LOG==============\n\nDriver Version : 580.65.06\n\nAttached GPUs : 1\n"+
		"GPU 00000000:01:00.0\n    Product Name : Pasted GPU\n    PCI\n        Bus Id : 00000000:01:00.0\n    Processes : None\n")
	p.WaitText(ID("editor"), "Pasted GPU")
}
