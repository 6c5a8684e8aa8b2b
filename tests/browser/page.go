//go:build !js

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is how long anything may take. It is for a loaded machine, and no measure of speed.
const patience = 60 * time.Second

// Page is one tab of the browser.
type Page struct {
	// URL is the page's address, with its closing slash.
	URL string
	// Context is the tab's, for calling chromedp directly.
	Context context.Context

	tb        testing.TB
	downloads string

	mu     sync.Mutex
	faults []string
}

// Open returns the page as a new visitor has it, once it is ready.
func Open(tb testing.TB) *Page {
	tb.Helper()
	p := Blank(tb)
	p.Visit(p.URL)
	return p
}

// Blank returns a new visitor's empty tab, 1440 by 900 and in the light theme.
func Blank(tb testing.TB) *Page {
	tb.Helper()
	start(tb)
	p := newTab(shared.browser, tb, chromedp.WithNewBrowserContext())
	p.downloads = tb.TempDir()
	id := chromedp.FromContext(p.Context).BrowserContextID
	_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, BrowserContextID: id, DownloadPath: p.downloads,
	})
	p.must(err)
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		_, err = chromedp.CallBrowser(p.Context, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
			Permission: &cdpbrowser.PermissionDescriptor{Name: name}, Setting: cdpbrowser.PermissionSettingGranted, BrowserContextID: id,
		})
		p.must(err)
	}
	return p
}

// SecondTab opens the page again for the same visitor.
func (p *Page) SecondTab() *Page {
	p.tb.Helper()
	other := newTab(p.Context, p.tb)
	other.URL, other.downloads = p.URL, p.downloads
	other.Visit(p.URL)
	return other
}

func newTab(parent context.Context, tb testing.TB, options ...chromedp.ContextOption) *Page {
	tb.Helper()
	p := &Page{URL: shared.server.URL + "/", tb: tb}
	ctx, closeTab := chromedp.NewContext(parent, append(options, chromedp.WithListener(p.watch))...)
	p.Context = ctx
	tb.Cleanup(func() {
		if tb.Failed() {
			p.Screenshot("failed")
		}
		for _, fault := range p.Faults() {
			tb.Error(fault)
		}
		closeTab()
	})
	// The first action opens the tab, which lives as long as that action's context.
	p.must(chromedp.Do(ctx))
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	p.must(err)
	p.BeforeLoad(watchCopying)
	p.Resize(1440, 900)
	p.Scheme("light")
	return p
}

func (p *Page) watch(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			text := "console:"
			for _, arg := range e.Args {
				text += " " + strings.ReplaceAll(string(arg.Value), `\n`, "\n") + arg.Description
			}
			p.faults = append(p.faults, text)
		}
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			text += " " + thrown.Description
		}
		p.faults = append(p.faults, "exception: "+text)
	case *log.EventEntryAdded:
		// Policy violations and failed requests come this way.
		if e.Entry.Level == log.EntryLevelError {
			p.faults = append(p.faults, fmt.Sprintf("%s: %s %s", e.Entry.Source, e.Entry.Text, e.Entry.URL))
		}
	case *network.EventRequestWillBeSent:
		origin := strings.Join(strings.SplitN(p.URL, "/", 4)[:3], "/") + "/"
		if url := strings.TrimPrefix(e.Request.URL, "blob:"); !strings.HasPrefix(url, origin) && !strings.HasPrefix(url, "data:") {
			p.faults = append(p.faults, "request to another host: "+url)
		}
	}
}

// Faults returns what would fail the test, and forgets it.
func (p *Page) Faults() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	faults := p.faults
	p.faults = nil
	return faults
}

func (p *Page) must(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

// Do runs chromedp's actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	p.must(chromedp.Do(ctx, actions...))
}

// Eval calls a JavaScript function with text arguments, and returns what it returns or resolves to.
func Eval[T any](p *Page, function string, args ...string) T {
	p.tb.Helper()
	value, err := try[T](p, function, args...)
	p.must(err)
	return value
}

func try[T any](p *Page, function string, args ...string) (T, error) {
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	list, _ := json.Marshal(append([]string{}, args...))
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, list), chromedp.EvalAwaitPromise))
}

// Until waits for a condition, and otherwise fails the test with what it last said.
func (p *Page) Until(condition func() (holds bool, otherwise string)) {
	p.tb.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		holds, otherwise := condition()
		if holds {
			return
		}
		if time.Now().After(deadline) || p.Context.Err() != nil {
			p.tb.Fatal(otherwise)
		}
	}
}

// Wait waits for a JavaScript function to return something truthy.
func (p *Page) Wait(function string, args ...string) {
	p.tb.Helper()
	p.Until(func() (bool, string) {
		holds, err := try[bool](p, "async (...args) => Boolean(await ("+function+")(...args))", args...)
		return holds, fmt.Sprintf("waited in vain for %s with %q (error: %v)", function, args, err)
	})
}

// BeforeLoad runs a script ahead of the page's own, at every later Visit.
func (p *Page) BeforeLoad(script string) {
	p.tb.Helper()
	_, err := chromedp.Call(p.Context, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	p.must(err)
}

// Visit loads an address afresh, even if only its fragment is new, and waits until the page is ready.
func (p *Page) Visit(url string) {
	p.tb.Helper()
	p.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
	p.ready()
}

// Reload reloads the page and waits until it is ready.
func (p *Page) Reload() {
	p.tb.Helper()
	p.Do(chromedp.Reload())
	p.ready()
}

func (p *Page) ready() {
	p.tb.Helper()
	p.Wait(`() => document.querySelector(".cm-content") && !document.getElementById("splash")`)
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int64) {
	p.tb.Helper()
	p.Do(chromedp.EmulateViewport(width, height))
}

// Scheme sets the system's colour scheme, "light" or "dark".
func (p *Page) Scheme(scheme string) {
	p.tb.Helper()
	_, err := chromedp.Call(p.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	p.must(err)
}

// Screenshot saves the window as TEST-NAME.png in the folder that
// BOARDSMITH_SCREENSHOTS names, if it names one. A failed test saves one too.
func (p *Page) Screenshot(name string) {
	p.tb.Helper()
	dir := os.Getenv("BOARDSMITH_SCREENSHOTS")
	if dir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	image, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, strings.ReplaceAll(p.tb.Name(), "/", "-")+"-"+name+".png"), image, 0o644)
	}
	if err != nil {
		p.tb.Error("screenshot:", err)
	}
}
