//go:build !js

package browser

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

// rename gives the open H100 board another product name.
func rename(p *Page, name string) {
	p.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", name)
	p.WaitText(output, name)
}

func backToEditedDraft(p *Page) {
	p.Click(ID("drafts"))
	p.ClickText(ID("draft"), "edited")
}

func smallLink(t *testing.T, base string) string {
	t.Helper()
	link, err := share.Link(base, share.Workspace{Profile: share.Document{Text: small}})
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func TestNothingThatOpensABoardDestroysTheDraft(t *testing.T) {
	p := Open(t)
	rename(p, "Mine")
	p.Reload()
	p.WaitText(output, "Mine")
	for way, open := range map[string]func(){
		"a board":        func() { p.Click(ID("boards")); p.Screenshot("boards"); p.Click(ID("board-t4")) },
		"a link":         func() { p.Visit(smallLink(t, p.URL)) },
		"a new fragment": func() { Eval[chromedp.Void](p, `(link) => { location.hash = link }`, smallLink(t, "")) },
		"a file":         func() { p.OpenFiles(p.File("h100.yaml", small)) },
		"a reset":        func() { p.Click(ID("reset")) },
	} {
		open()
		p.Until(func() (bool, string) { return !strings.Contains(p.Text(output), "Mine"), way + " did not open" })
		backToEditedDraft(p)
		p.WaitText(output, "Mine")
	}
	p.Click(ID("changes"))
	p.WaitText(".cm-deletedChunk", "NVIDIA H100 80GB HBM3")
	p.Click(ID("drafts"))
	p.Screenshot("drafts")
}

func TestEditsToALinkOutliveAReloadAndTheLinkOpensAgain(t *testing.T) {
	p := Blank(t)
	link := smallLink(t, p.URL)
	p.Visit(link)
	if got := Eval[string](p, `() => location.href`); got != link {
		t.Errorf("the address is %s", got)
	}
	p.Replace(profile.KindProfile, "Small", "Mine")
	p.Reload()
	p.WaitText(output, "Mine")
	Eval[chromedp.Void](p, `(link) => { location.href = link }`, link)
	p.WaitText(output, "Small")
}

func TestBadLinksGetAMessageAndLeaveTheDraftAlone(t *testing.T) {
	p := Open(t)
	rename(p, "Mine")
	good := smallLink(t, "")
	for fragment, want := range map[string]string{
		good[:len(good)-9]:              "cut off",
		good[:6] + "AAAAAA" + good[12:]: "damaged",
		"#v2" + good[3:]:                "newer version",
		"#s=100%":                       "not a Boardsmith link",
		oversizedLink(t):                "4 MiB",
	} {
		p.Visit(p.URL + fragment)
		p.WaitText(notices, want)
		p.Click(notices + " button")
		p.WaitCount(notices, 0)
		Eval[chromedp.Void](p, `(link) => { location.hash = link }`, fragment)
		p.WaitText(notices, want)
		p.WaitText(output, "Mine")
	}
	p.Screenshot("message")
}

func oversizedLink(t *testing.T) string {
	t.Helper()
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, err := w.Write(make([]byte, share.MaxLinkBytes+1))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return "#v1." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func TestTwoTabsLoseNoText(t *testing.T) {
	one := Open(t)
	one.Click(ID("drafts"))
	one.Press(kb.Escape)
	two := one.SecondTab()
	rename(two, "Second")
	two.Reload()
	one.Do(front)
	one.ClickText("button", "List")
	one.WaitText(ID("draft-state"), "another tab")
	one.Click(ID("drafts"))
	one.WaitCount(ID("draft"), 1)
	one.Press(kb.Escape)
	rename(one, "First")
	one.WaitText(notices, "(2), and both are under Drafts")
	one.Reload()
	one.WaitText(output, "First")
	two.Do(front)
	two.Reload()
	two.WaitText(output, "Second")
}

var front = chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
	_, err := chromedp.Call(ctx, page.BringToFront, cdp.Empty{})
	return err
})

func TestWithoutStorageEditsLastForThePagesLife(t *testing.T) {
	for name, script := range map[string]string{
		"disabled": `for (const area of ["localStorage", "sessionStorage"])
			Object.defineProperty(window, area, { configurable: true, get() { throw new DOMException("denied", "SecurityError") } })`,
		"full": `Storage.prototype.setItem = () => { throw new DOMException("full", "QuotaExceededError") }`,
	} {
		t.Run(name, func(t *testing.T) {
			p := Blank(t)
			p.BeforeLoad(script)
			p.Visit(p.URL)
			rename(p, "Mine")
			p.WaitText(notices, "storage is full or turned off")
			p.Click(ID("boards"))
			p.Click(ID("board-t4"))
			p.WaitText(notices, "are not saved")
			if Eval[bool](p, `() => dispatchEvent(new Event("beforeunload", { cancelable: true }))`) {
				t.Error("leaving the page does not ask first")
			}
			backToEditedDraft(p)
			p.WaitText(output, "Mine")
		})
	}
}

func TestADamagedDraftCanBeSalvaged(t *testing.T) {
	p := Open(t)
	rename(p, "Mine")
	p.BeforeLoad(`if (location.protocol === "http:") for (const key of Object.keys(localStorage))
		if (key.startsWith("boardsmith.draft.")) localStorage[key] = localStorage[key].slice(0, 2000)`)
	p.Reload()
	p.WaitText(notices, "damaged")
	p.Click(ID("drafts"))
	p.ClickText(ID("draft"), "Damaged draft")
	p.WaitDocument(profile.KindProfile, "\n  name: \"Mine\"\n")
}

func TestAPanicLeavesThePageAndTheTextAlive(t *testing.T) {
	p := Open(t)
	// A handler that does not exist makes Go index past the end of a slice.
	Eval[chromedp.Void](p, `(s) => document.querySelector(s).setAttribute("data-on-click", "99999")`, ID("theme"))
	p.Click(ID("theme"))
	p.WaitText(notices, "your text is safe")
	if faults := p.Faults(); len(faults) != 1 || !strings.Contains(faults[0], "out of range") {
		t.Errorf("the console has %q", faults)
	}
	rename(p, "Mine")
}

func TestAPanicThatEndsTheProgramLeavesTheTextToCopy(t *testing.T) {
	p := Open(t)
	rename(p, "Mine")
	// go-app changes the page outside any handler, where nothing recovers.
	Eval[chromedp.Void](p, `(s) => {
		document.createElement = () => { delete document.createElement; throw new Error("broken") };
		document.querySelector(s).click();
	}`, ID("tab-mig"))
	p.WaitText("#splash", "Copy any text that you need")
	if got := p.Value("#splash textarea"); !strings.Contains(got, `name: "Mine"`) {
		t.Errorf("the text to copy is %q", got)
	}
	p.Screenshot("stopped")
	p.Faults()
}
