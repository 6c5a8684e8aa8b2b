//go:build !js

package browser

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// shared is what the tests of one run have in common.
var shared struct {
	once    sync.Once
	err     error
	program site.Program
	server  *httptest.Server
	browser context.Context
	stop    func()
}

// Main runs a package's tests, and then stops the browser and the server.
func Main(m *testing.M) {
	status := m.Run()
	if shared.stop != nil {
		shared.stop()
	}
	os.Exit(status)
}

func start(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("browser tests are left out of a short run")
	}
	chromium := testenv.Tool(tb, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
	root := testenv.Root(tb)
	shared.once.Do(func() { shared.err = launch(chromium, root) })
	if shared.err != nil {
		tb.Fatal(shared.err)
	}
}

func launch(chromium, root string) (err error) {
	if shared.program, err = site.Compile(context.Background(), root); err != nil {
		return err
	}
	pages, err := site.New(shared.program, "")
	if err != nil {
		return err
	}
	shared.server = httptest.NewServer(pages)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.DisableGPU,
		// Chromium's sandbox does not start for root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The defaults turn background networking off. With these, what is left of it finds no host.
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopBrowser := chromedp.NewContext(allocator)
	shared.browser, shared.stop = browser, func() {
		stopBrowser()
		stopAllocator()
		shared.server.Close()
	}
	if err := chromedp.Do(browser); err != nil {
		return fmt.Errorf("starting %s: %w", chromium, err)
	}
	return nil
}

// Program returns the page's program, for a test that serves it another way.
func Program(tb testing.TB) site.Program {
	tb.Helper()
	start(tb)
	return shared.program
}
