//go:build !js

package bench

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

// bareEditor returns a tab with CodeMirror alone, and the cursor after some of its text.
func bareEditor(b *testing.B, text, before string) *browser.Page {
	bundle := exec.CommandContext(b.Context(), "node_modules/.bin/esbuild", "bench/bare.js", "--bundle", "--minify", "--log-level=error")
	bundle.Dir, bundle.Stderr = filepath.Join(testenv.Root(b), "web"), os.Stderr
	script, err := bundle.Output()
	if err != nil {
		b.Fatalf("bundling the bare editor, which needs `npm ci` in web/: %v", err)
	}
	p := blank(b)
	p.URL = serveBaseline(b, script, nil)
	p.Do(chromedp.Navigate(p.URL))
	browser.Eval[chromedp.Void](p, `(text, before) => edit(text, text.indexOf(before) + before.length)`, text, before)
	p.WaitText(".cm-activeLine", before)
	return p
}

// serveEmptyApp returns the address of an empty go-app page, built with the same flags as ours.
func serveEmptyApp(b *testing.B) string {
	out := filepath.Join(b.TempDir(), "app.wasm")
	build := exec.CommandContext(b.Context(), "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./testdata/empty")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	must(b, build.Run())
	wasm, err := os.ReadFile(out)
	must(b, err)
	const start = `;const go = new Go();
		WebAssembly.instantiateStreaming(fetch("app.wasm"), go.importObject).then(({ instance }) => go.run(instance));`
	return serveBaseline(b, append(bytes.Clone(browser.Program(b).Runtime), start...), wasm)
}

// serveBaseline serves a page that has just a script and, if it needs one, a program. Like ours, it comes with Brotli.
func serveBaseline(b *testing.B, script, wasm []byte) string {
	mux := http.NewServeMux()
	add := func(pattern, contentType string, data []byte) {
		var packed bytes.Buffer
		packer := brotli.NewWriterLevel(&packed, site.Quick)
		_, err := packer.Write(data)
		must(b, errors.Join(err, packer.Close()))
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Content-Encoding", "br")
			_, _ = w.Write(packed.Bytes())
		})
	}
	add("/{$}", "text/html; charset=utf-8", []byte(`<!doctype html><link rel="icon" href="data:,"><script defer src="page.js"></script><body><div></div>`))
	add("/page.js", "text/javascript", script)
	add("/app.wasm", "application/wasm", wasm)
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	return server.URL + "/"
}
