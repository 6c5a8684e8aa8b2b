//go:build !js

package browser

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/internal/site"
)

func newSite(t *testing.T, program site.Program, base string) *site.Site {
	t.Helper()
	pages, err := site.New(program, base)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// hostedBy returns an empty tab whose URL is path on a server of its own.
func hostedBy(t *testing.T, handler http.Handler, path string) (*Page, *httptest.Server) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	p := Blank(t)
	p.URL = server.URL + path
	return p, server
}

func TestAnExportWorksUnderASubPathAndThenOffline(t *testing.T) {
	dir := t.TempDir()
	if err := newSite(t, Program(t), "/sub/").Export(filepath.Join(dir, "sub")); err != nil {
		t.Fatal(err)
	}
	p, server := hostedBy(t, http.FileServer(http.Dir(dir)), "/sub/")
	p.Visit(p.URL)
	rename(p, "Mine")
	link := p.Share()
	if !strings.HasPrefix(link, p.URL+"#v1.") {
		t.Errorf("the link is %s", link)
	}
	p.Wait(`() => navigator.serviceWorker.ready`)
	server.Close()
	p.Visit(link)
	p.WaitText(output, "Mine")
}

func TestThePageOpensWhenItsHostHangsOrFails(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"hangs": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"fails": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no upstream", http.StatusBadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			var down atomic.Bool
			pages := newSite(t, Program(t), "")
			p, _ := hostedBy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if down.Load() {
					fail(w, r)
				} else {
					pages.ServeHTTP(w, r)
				}
			}), "/")
			p.Visit(p.URL)
			rename(p, "Mine")
			p.Wait(`() => navigator.serviceWorker.ready`)
			down.Store(true)
			p.Visit(p.URL)
			p.WaitText(output, "Mine")
		})
	}
}

func TestANewVersionIsOfferedAndKeepsTheDraft(t *testing.T) {
	var served atomic.Pointer[site.Site]
	program := Program(t)
	served.Store(newSite(t, program, ""))
	p, _ := hostedBy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { served.Load().ServeHTTP(w, r) }), "/")
	p.Visit(p.URL)
	rename(p, "Mine")
	p.Wait(`() => navigator.serviceWorker.ready`)
	p.WaitCount(notices, 0)

	program.Runtime = append(slices.Clone(program.Runtime), "\n;window.newVersion = true"...)
	served.Store(newSite(t, program, ""))
	Eval[chromedp.Void](p, `() => document.dispatchEvent(new Event("visibilitychange"))`)
	p.WaitText(notices, "new version")
	p.Do(chromedp.MouseClickXY(p.Middle(ID("notice-offer"), "")))
	p.Wait(`() => window.newVersion`)
	p.WaitText(output, "Mine")
}

func TestAProgressBarShowsWhileTheProgramLoads(t *testing.T) {
	program := Program(t)
	pages, rest := newSite(t, program, ""), make(chan struct{})
	p, _ := hostedBy(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".wasm") {
			pages.ServeHTTP(w, r)
			return
		}
		half := len(program.Wasm) / 2
		_, _ = w.Write(program.Wasm[:half])
		select {
		case <-rest:
			_, _ = w.Write(program.Wasm[half:])
		case <-r.Context().Done():
		}
	}), "/")
	p.Do(chromedp.Navigate(p.URL))
	p.Wait(`() => Math.abs(document.querySelector("progress").value - 0.5) < 0.05`)
	p.Screenshot("loading")
	close(rest)
	p.WaitText(output, "H100")
}

func TestTheHarnessNoticesFaults(t *testing.T) {
	p := Open(t)
	Eval[chromedp.Void](p, `() => {
		console.error("logged");
		setTimeout(() => { throw new Error("thrown") });
		document.head.append(Object.assign(document.createElement("script"), { text: "inline" }));
	}`)
	var faults string
	p.Until(func() (bool, string) {
		faults += strings.Join(p.Faults(), "\n")
		return strings.Contains(faults, "logged") && strings.Contains(faults, "thrown") && strings.Contains(faults, "Content Security Policy"), faults
	})
}
