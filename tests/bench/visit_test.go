//go:build !js

package bench

import (
	"bytes"
	"fmt"
	"net"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

// meter counts the bytes that a server sends, headers and all.
type meter struct {
	net.Listener
	sent atomic.Int64
}

func (m *meter) Accept() (net.Conn, error) {
	conn, err := m.Listener.Accept()
	return meteredConn{conn, &m.sent}, err
}

type meteredConn struct {
	net.Conn
	sent *atomic.Int64
}

func (c meteredConn) Write(data []byte) (int, error) {
	c.sent.Add(int64(len(data)))
	return c.Conn.Write(data)
}

// serveRelease serves the page as `make page` has compressed it.
func serveRelease(b *testing.B) (address string, sent *atomic.Int64) {
	program, err := site.Embedded()
	if err != nil || !bytes.Equal(program.Wasm, browser.Program(b).Wasm) {
		b.Fatal("the built page is missing or out of date; run `make page`")
	}
	pages, err := site.New(program, "")
	must(b, err)
	server := httptest.NewUnstartedServer(pages)
	counter := &meter{Listener: server.Listener}
	server.Listener = counter
	server.Start()
	b.Cleanup(server.Close)
	return server.URL + "/", &counter.sent
}

// visit opens an address with an empty cache, and times it until an element shows a pattern.
func visit(b *testing.B, home, address, selector, pattern string) (*browser.Page, float64) {
	p := blank(b)
	p.URL = home
	p.BeforeLoad(fmt.Sprintf("stopwatch.timeStart(%q, %q)", selector, pattern))
	p.Do(chromedp.Navigate(address))
	return p, laps(p)[0]
}

// BenchmarkFirstVisit follows a link to the board as a new visitor.
func BenchmarkFirstVisit(b *testing.B) {
	home, sent := serveRelease(b)
	empty, board := serveEmptyApp(b), link(b, home, h100(b))

	// The visit is over when the service worker has its copy. This one also lets the server compress the small files.
	p, _ := visit(b, home, board, output, "MIG devices")
	p.Wait(`() => navigator.serviceWorker.ready`)
	leave(b, p)
	const mostBytes = 3.2e6
	size := fmt.Sprintf("%.3f MB", float64(sent.Load())/1e6)
	row("First visit, transferred", size, "", size, fmt.Sprintf("%g MB", mostBytes/1e6), sent.Load() <= mostBytes)

	var ours, baseline []float64
	for range samples(15) {
		p, took := visit(b, empty, empty, "p", "Ready")
		baseline = append(baseline, took)
		leave(b, p)
		p, took = visit(b, home, board, output, "MIG devices")
		ours = append(ours, took)
		leave(b, p)
	}
	ratioRow("First visit, first output, median", "ms", percentile(ours, 50), percentile(baseline, 50), 1.5)
}
