//go:build !js

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

const (
	// typed matches the temperature, or the end of the GPU's name, with a 7 after it.
	typed = `\b297(\b|C)|HBM37`
	// warmUp is how many keys go untimed, while the browser compiles what they run. It is even.
	warmUp = 10
	// keyGap is that of a fast typist, at 120 words a minute.
	keyGap = 100 * time.Millisecond
)

// press types a 7 on even turns, and deletes it on odd ones.
func press(b *testing.B, p *browser.Page, turn int) {
	events := kb.Encode(rune(("7" + kb.Backspace)[turn%2]))
	down, up := events[0], events[len(events)-1]
	down.Text = events[1].Text
	for _, event := range []*input.DispatchKeyEventParams{down, up} {
		_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, *event)
		must(b, err)
	}
}

// subject is a tab that is typed in, and the elements in which each key has to show.
type subject struct {
	page      *browser.Page
	selectors []string
	times     []float64
}

func results(p *browser.Page) *subject {
	return &subject{page: p, selectors: []string{".cm-activeLine", problems, output}}
}

// race types in the subjects by turns, so that other load slows them alike.
func race(b *testing.B, keys int, subjects ...*subject) {
	for turn := range warmUp + keys {
		for _, s := range subjects {
			browser.Eval[chromedp.Void](s.page, `(...args) => stopwatch.timeChange(...args)`, append([]string{typed}, s.selectors...)...)
			// Keys come at every point of the 17 ms between two frames.
			time.Sleep(keyGap/2 + time.Duration(turn*7%17)*time.Millisecond)
			press(b, s.page, turn)
			if took := laps(s.page); turn >= warmUp {
				s.times = append(s.times, took...)
			}
		}
	}
}

// BenchmarkKeystroke times a key until the frame that shows its findings and output.
func BenchmarkKeystroke(b *testing.B) {
	for _, view := range []struct{ name, command string }{{"summary", ""}, {"`-q`", "nvidia-smi -q"}} {
		board := h100(b)
		board.Command = view.command
		compareKeystrokes(b, view.name, results(edit(b, blank(b), board)), bareEditor(b, board.Profile.Text, temperature))
	}
}

func compareKeystrokes(b *testing.B, view string, ours *subject, baseline *browser.Page) {
	bare := &subject{page: baseline, selectors: []string{".cm-activeLine"}}
	race(b, samples(100), bare, ours)
	ratioRow("Keystroke, "+view+", median", "ms", percentile(ours.times, 50), percentile(bare.times, 50), 2.5)
	ratioRow("Keystroke, "+view+", 95th percentile", "ms", percentile(ours.times, 95), percentile(bare.times, 95), 3.5)
	leave(b, bare.page)
	leave(b, ours.page)
}

// BenchmarkKeystrokeKubernetes times a key in the GPU's name until the Kubernetes tab shows it in the node's labels.
func BenchmarkKeystrokeKubernetes(b *testing.B) {
	for _, view := range []struct {
		name     string
		settings share.Kubernetes
	}{{"device plugin", share.Kubernetes{MIGStrategy: "mixed"}}, {"DynamicMIG", share.Kubernetes{DRA: true, DynamicMIG: true}}} {
		board := h100(b)
		board.Kubernetes = view.settings
		const name = `name: "NVIDIA H100 80GB HBM3`
		p, labels := blank(b), browser.ID("k8s-labels")
		open(b, p, board, name)
		// A click by script leaves the focus in the editor.
		browser.Eval[chromedp.Void](p, `(tab) => document.querySelector(tab).click()`, browser.ID("tab-kubernetes"))
		p.Middle(labels+" > *", "HBM3")
		ours := &subject{page: p, selectors: []string{".cm-activeLine", labels}}
		compareKeystrokes(b, "Kubernetes tab, "+view.name, ours, bareEditor(b, board.Profile.Text, name))
	}
}

// BenchmarkTenfold types in a document ten times the size.
func BenchmarkTenfold(b *testing.B) {
	board := tenfold(b, h100(b))
	small, large := results(edit(b, blank(b), h100(b))), results(edit(b, blank(b), board))
	race(b, samples(20), small, large)
	leave(b, small.page)

	// Each burst of keys is followed by a pause, as between two lines.
	const burst, stall = 20, 100.0
	bare := &subject{page: bareEditor(b, board.Profile.Text, temperature)}
	echo := &subject{page: large.page}
	for round := range samples(5) {
		for _, s := range []*subject{bare, echo} {
			if round == 0 {
				browser.Eval[chromedp.Void](s.page, `() => stopwatch.timeEchoes()`)
			}
			for turn := range burst {
				next := time.After(keyGap)
				press(b, s.page, turn)
				<-next
			}
			s.times = append(s.times, laps(s.page)...)
		}
	}
	slow := percentile(echo.times, 95)
	ms := func(value float64) string { return fmt.Sprintf("%.1f ms", value) }
	row("Tenfold document, typed character, 95th percentile", ms(slow), ms(percentile(bare.times, 95)), ms(slow), ms(stall), slow <= stall)
	ratioRow("Tenfold document, results, median", "ms", percentile(large.times, 50), percentile(small.times, 50), 12)
}
