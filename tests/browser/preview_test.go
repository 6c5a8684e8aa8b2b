//go:build !js

package browser

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// holdProgram is a BeforeLoad script that keeps Go from starting until startProgram is called.
const holdProgram = `{
	const instantiate = WebAssembly.instantiate, released = new Promise((resolve) => (window.release = resolve));
	WebAssembly.instantiate = (...args) => released.then(() => instantiate(...args));
}`

// visitEarly loads an address and waits for the page as it is before Go has started.
func visitEarly(p *Page, url string) {
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
	p.WaitText(ID("waiting"), "Starting")
}

func startProgram(p *Page) {
	Eval[chromedp.Void](p, `() => release()`)
	p.ready()
	p.Settle()
}

// layout returns where the parts of the page are, and how far the editor is scrolled.
const layout = `() => [...document.querySelectorAll(
	".header .button, .pane, .pane-head, .results-pane [role=tab], .cm-scroller, .cm-cursor, .terminal-output")].filter((e) => e.checkVisibility())
	.map((e) => { const b = e.getBoundingClientRect(); return [e.className.split(" ")[0], b.x, b.y, b.width, b.height, e.scrollTop].join(" ") })
	.join("\n")`

func TestGoTakesOverTheTextCursorAndHistory(t *testing.T) {
	p, h100 := Blank(t), board(t, "h100")
	p.BeforeLoad(holdProgram)
	visitEarly(p, p.URL)
	p.WaitText(output, "NVIDIA H100 80GB HBM3")
	table := p.Text(output)
	if p.Document(profile.KindProfile) != h100.Profile || strings.Contains(p.Text(".problems-pane"), "No problems") {
		t.Errorf("the problems say %q of:\n%s", p.Text(".problems-pane"), p.Document(profile.KindProfile))
	}
	p.Screenshot("early")
	p.Select(profile.KindProfile, "temperature_gpu_c: 29")
	p.Press(kb.ArrowRight + kb.Backspace + "x")
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitDocument(profile.KindProfile, h100.Profile)
	p.Press(kb.Backspace + kb.Backspace + "6")
	before := Eval[string](p, layout)
	Eval[chromedp.Void](p, `function watch() {
		window.interrupted ||= !document.activeElement.matches(".cm-content");
		requestAnimationFrame(watch);
	}`)

	startProgram(p)
	if after := Eval[string](p, layout); after != before || Eval[bool](p, `() => interrupted`) {
		t.Errorf("the focus left the editor, or the layout went from\n%s\nto\n%s", before, after)
	}
	p.Press("1")
	p.WaitText(output, " 61C ")
	if got := p.Document(profile.KindProfile); got != strings.Replace(h100.Profile, "gpu_c: 29", "gpu_c: 61", 1) {
		t.Errorf("the profile is:\n%s", got)
	}
	p.Press("zzzz", chromedp.ModifierCtrl)
	if p.Document(profile.KindProfile) != h100.Profile || p.Text(output) != table {
		t.Errorf("undoing it all gives:\n%s\nwhere the page began with:\n%s", p.Text(output), table)
	}
}

func TestControlsUsedEarlyActOnceGoHasStarted(t *testing.T) {
	p := Blank(t)
	p.BeforeLoad(holdProgram)
	visitEarly(p, p.URL)
	p.OpenFiles(p.File("a.yaml", small))
	enterCommand(p, "-L")
	p.WaitCount(commandLine+"[aria-busy]", 1)
	startProgram(p)
	p.WaitText(output, "GPU 0: Small")

	visitEarly(p, p.URL)
	p.Click(ID("share"))
	startProgram(p)
	p.Value(ID("share-link"))
}

func TestAReturningVisitorSeesTheirDraftAndALinkNoOtherBoard(t *testing.T) {
	p := Open(t)
	text := "\uFEFF" + strings.ReplaceAll(small, "\n", "\r\n")
	p.OpenFiles(p.File("mine.yaml", text))
	table := p.Text(output)
	p.BeforeLoad(holdProgram)
	visitEarly(p, p.URL)
	if p.Document(profile.KindProfile) != small || p.Text(output) != table || p.Value(ID("draft-name")) != "mine.yaml" {
		t.Errorf("the page shows:\n%s\n%s", p.Document(profile.KindProfile), p.Text(output))
	}
	p.Replace(profile.KindProfile, "Small", "Early")
	startProgram(p)
	if got := string(p.Export("profile", "mine.yaml")); got != strings.Replace(text, "Small", "Early", 1) {
		t.Errorf("exported %q", got)
	}

	link := smallLink(t, p.URL)
	visitEarly(p, link)
	p.Screenshot("link")
	shown := Eval[string](p, `() => document.body.textContent + [...document.querySelectorAll("input")].map((e) => e.value)`)
	for _, other := range []string{"Early", "mine", "H100", "h100"} {
		if strings.Contains(shown, other) {
			t.Errorf("a link shows %q in:\n%s", other, shown)
		}
	}
	if got := Eval[string](p, `() => location.href`); got != link {
		t.Errorf("a reload would now go to %s", got)
	}
	startProgram(p)
	p.WaitText(output, "Small")
}

func TestALinkShowsItsOutputFirstAndNoVerdictUntilItIsChecked(t *testing.T) {
	p := Blank(t)
	p.BeforeLoad(`window.seen = [];
		(function note() {
			const text = (selector) => document.querySelector(selector)?.textContent ?? "";
			const frame = [text(".terminal-output").includes("Small"), text(".cm-content").includes("Small"), text(".all-clear")].join(" ");
			if (document.querySelector(".page") && !document.getElementById("splash") && frame !== seen.at(-1)) seen.push(frame);
			requestAnimationFrame(note);
		})()`)
	p.Do(chromedp.Navigate(smallLink(t, p.URL)))
	// Nothing here may act on the page, which has to go on by itself.
	p.Wait(`() => seen.length > 1`)
	got := Eval[[]string](p, `() => seen`)
	if len(got) != 2 || got[0] != "true false Checking…" || !strings.HasPrefix(got[1], "true true") || strings.Contains(got[1], "Checking") {
		t.Errorf("the frames show %q", got)
	}
}

func TestALinksTextIsOfferedIfGoStopsAsItStarts(t *testing.T) {
	p := Blank(t)
	p.BeforeLoad(`{
		const create = document.createElement;
		document.createElement = (name) => create.call(document, name === "header" ? "no such name" : name);
	}`)
	p.Do(chromedp.Navigate(smallLink(t, p.URL)))
	if got := p.Value(".crash textarea"); got != small {
		t.Errorf("the page offers %q", got)
	}
	p.Faults()
}

func TestTypingCanBeSavedIfTheProgramDoesNotLoad(t *testing.T) {
	pages := newSite(t, Program(t), "")
	var first sync.Once
	p, _ := hostedBy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := pages.ServeHTTP
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			first.Do(func() { serve = http.NotFound })
		}
		serve(w, r)
	}), "/")
	p.Do(chromedp.Navigate(p.URL))
	p.WaitText(notices, "the server answered 404")
	p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Mine")
	p.Screenshot("failed-load")
	p.Click(ID("save-typed"))
	if got := string(p.Downloaded("profile.yaml")); got != strings.Replace(board(t, "h100").Profile, "NVIDIA H100 80GB HBM3", "Mine", 1) {
		t.Errorf("saved %q", got)
	}
	if Eval[bool](p, `() => dispatchEvent(new Event("beforeunload", { cancelable: true }))`) {
		t.Error("leaving the page does not ask first")
	}
	// The user answers that question with Reload.
	Eval[chromedp.Void](p, `() => { Event.prototype.preventDefault = () => {} }`)
	p.Faults()
	p.Reload()
	p.WaitText(output, "Mine")
}

// likeAPhone is a BeforeLoad script with which a page ends without beforeunload.
const likeAPhone = `addEventListener("beforeunload", (event) => event.stopImmediatePropagation());`

func TestEarlyTypingOutlivesReloadsUntilItIsUndone(t *testing.T) {
	p, h100 := Blank(t), board(t, "h100").Profile
	p.BeforeLoad(holdProgram + likeAPhone)
	visitEarly(p, p.URL)
	p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Mine")
	visitEarly(p, p.URL)
	p.Select(profile.KindProfile, "Mine")
	p.Press("z", chromedp.ModifierCtrl)
	p.WaitDocument(profile.KindProfile, h100)
	visitEarly(p, p.URL)
	startProgram(p)
	if got := p.Document(profile.KindProfile); got != h100 || p.Count(ID("notice")) > 0 {
		t.Errorf("the page says %q of:\n%s", p.Text(notices), got)
	}
}

func TestEarlyTypingBecomesADraftIfAReloadBringsAnotherText(t *testing.T) {
	p := Blank(t)
	p.BeforeLoad(holdProgram + likeAPhone)
	visitEarly(p, p.URL)
	p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Mine")
	other := p.SecondTab()
	other.OpenFiles(other.File("a.yaml", small))
	other.Reload()
	visitEarly(p, p.URL)
	p.Replace(profile.KindProfile, "Small", "Second")
	visitEarly(p, smallLink(t, p.URL))
	startProgram(p)
	p.WaitText(output, "Small")
	p.WaitText(notices, "before the reload is kept")

	visitEarly(p, p.URL)
	startProgram(p)
	p.WaitText(output, "Small")
	p.WaitCount(ID("notice"), 0)
	stored := Eval[string](p, `() => Object.values(localStorage).filter((draft) => draft.includes("Typed before a reload")).join()`)
	if !strings.Contains(stored, "Mine") || !strings.Contains(stored, "Second") {
		t.Errorf("the drafts are:\n%s", stored)
	}
}

func TestEarlyTypingThatCannotBeStoredIsSaidNotToBe(t *testing.T) {
	p := Blank(t)
	p.BeforeLoad(holdProgram + likeAPhone)
	visitEarly(p, p.URL)
	p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Mine")
	visitEarly(p, smallLink(t, p.URL))
	Eval[chromedp.Void](p, `() => { Storage.prototype.setItem = () => { throw new Error("full") } }`)
	startProgram(p)
	p.WaitText(notices, "before the reload is not saved")
	p.ClickText(notices+" button", "Open it")
	p.WaitText(output, "Mine")
}

func TestTheKeptOutputIsNeverThatOfAnotherText(t *testing.T) {
	p := Open(t)
	p.OpenFiles(p.File("a.yaml", small))
	other := p.SecondTab()
	other.Replace(profile.KindProfile, "Small", "Newer")
	other.Do(chromedp.Navigate("about:blank"))
	p.BeforeLoad(holdProgram)
	visitEarly(p, p.URL)
	if !strings.Contains(p.Document(profile.KindProfile), "Newer") || strings.Contains(p.Text(output), "Small") {
		t.Errorf("the page shows:\n%s\n%s", p.Document(profile.KindProfile), p.Text(output))
	}
}

func TestEarlyTypingIsKeptWhateverIsWrongWithTheDraft(t *testing.T) {
	for name, more := range map[string]string{"no title": "", "a damaged time": `"title": "A", "saved": 5,`} {
		t.Run(name, func(t *testing.T) {
			p := Blank(t)
			p.BeforeLoad(holdProgram + fmt.Sprintf(`if (location.origin !== "null") {
				localStorage.setItem("boardsmith.current", "x");
				localStorage.setItem("boardsmith.draft.x", JSON.stringify({version: 1, %s state: {profile: {text: %q}}}));
			}`, more, small))
			visitEarly(p, p.URL)
			p.Replace(profile.KindProfile, "Small", "Early")
			startProgram(p)
			p.WaitDocument(profile.KindProfile, strings.Replace(small, "Small", "Early", 1))
		})
	}
}

func TestTheProgramIsFetchedWithoutWaitingForTheScript(t *testing.T) {
	pages, asked := newSite(t, Program(t), ""), make(chan struct{})
	noteAsked := sync.OnceFunc(func() { close(asked) })
	p, _ := hostedBy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			noteAsked()
		} else if strings.HasSuffix(r.URL.Path, ".js") {
			select {
			case <-asked:
			case <-r.Context().Done():
			}
		}
		pages.ServeHTTP(w, r)
	}), "/")
	p.Visit(p.URL)
	p.WaitText(output, "H100")
}
