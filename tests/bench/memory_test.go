//go:build !js

package bench

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

const watchProgramMemory = `{
	const instantiate = WebAssembly.instantiate;
	WebAssembly.instantiate = async (...args) => {
		const instance = await instantiate(...args);
		window.programMemory = instance.exports.mem;
		return instance;
	};
}`

// makeEdits gives the power draw a new value each time, so that no text comes
// twice, and waits until it has been rendered. The larger values draw a finding.
const makeEdits = `async (from, to) => {
	for (let edit = Number(from); edit < Number(to); edit++) {
		const key = "current_draw_mw: ", text = new Map(boardsmith.editor.texts()).get("profile");
		const start = text.indexOf(key) + key.length;
		boardsmith.editor.select(start, text.indexOf("\n", start));
		document.execCommand("insertText", false, String((edit % 2 ? 900000 : 100000) + edit));
		do await new Promise((resolve) => setTimeout(resolve));
		while (boardsmith.editor.typing());
	}
}`

// BenchmarkMemory compares the memory in use after the first tenth of many edits, and after all.
func BenchmarkMemory(b *testing.B) {
	p := blank(b)
	p.BeforeLoad(watchProgramMemory)
	edit(b, p, h100(b))
	const batch = 10
	edits := samples(5000)
	var early [2]float64
	for done := batch; done <= edits; done += batch {
		browser.Eval[chromedp.Void](p, makeEdits, strconv.Itoa(done-batch), strconv.Itoa(done))
		if done == edits/10 {
			early = megabytes(b, p)
		}
	}
	p.WaitText(".cm-activeLine", strconv.Itoa(900000+edits-1))
	p.WaitText(output, strconv.Itoa((900000+edits-1)/1000)+"W")
	late := megabytes(b, p)
	for i, part := range []string{"WebAssembly", "JavaScript and DOM"} {
		ratioRow(fmt.Sprintf("Memory after %d edits, %s", edits, part), "MB", late[i], early[i], 1.1)
	}
}

// megabytes returns the program's memory, which never shrinks, and the browser's heaps after a collection.
func megabytes(b *testing.B, p *browser.Page) [2]float64 {
	_, err := chromedp.Call(p.Context, heapprofiler.CollectGarbage, struct{}{})
	must(b, err)
	heap, err := chromedp.Call(p.Context, runtime.GetHeapUsage, struct{}{})
	must(b, err)
	return [2]float64{browser.Eval[float64](p, `() => programMemory.buffer.byteLength`) / 1e6, (heap.UsedSize + heap.EmbedderHeapUsedSize) / 1e6}
}
