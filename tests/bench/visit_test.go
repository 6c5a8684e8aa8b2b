//go:build !js

package bench

import (
	"bytes"
	"fmt"
	"net"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"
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

// visit opens an address with an empty cache, and returns the time that a call of the stopwatch takes of it.
func visit(b *testing.B, home, address, timing string, prepare ...func(*browser.Page)) (*browser.Page, float64) {
	p := blank(b)
	for _, step := range prepare {
		step(p)
	}
	p.URL = home
	p.BeforeLoad(timing)
	p.Do(chromedp.Navigate(address))
	return p, laps(p)[0]
}

// The stopwatch's calls for the empty page's paragraph, for a link's output and its text, and for a page that takes typing.
var (
	timeEmpty  = `stopwatch.timeStart("p", "Ready")`
	timeLive   = fmt.Sprintf(`stopwatch.timeStart(%q, "MIG devices")`, output)
	timeWhole  = `stopwatch.timeStart(".cm-content", "version")`
	timeUsable = fmt.Sprintf(`stopwatch.timeTyping(%q, "NVIDIA H100")`, output)
)

// compareVisits returns the median times of new visitors to our page and to the empty one, who take turns.
func compareVisits(b *testing.B, home, address, timing, empty string, prepare ...func(*browser.Page)) (ours, baseline float64) {
	var ourTimes, baselineTimes []float64
	for range samples(15) {
		p, took := visit(b, empty, empty, timeEmpty, prepare...)
		baselineTimes = append(baselineTimes, took)
		leave(b, p)
		p, took = visit(b, home, address, timing, prepare...)
		ourTimes = append(ourTimes, took)
		leave(b, p)
	}
	return percentile(ourTimes, 50), percentile(baselineTimes, 50)
}

// throttle gives a tab a connection of 20 Mbit/s with 40 ms of latency.
func throttle(b *testing.B, p *browser.Page) {
	const bytesPerSecond = 20e6 / 8
	_, err := chromedp.Call(p.Context, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Latency: 40, DownloadThroughput: bytesPerSecond, UploadThroughput: bytesPerSecond}},
	})
	must(b, err)
}

// BenchmarkFirstVisit follows a link to the board as a new visitor, and makes a plain visit over a slower connection.
func BenchmarkFirstVisit(b *testing.B) {
	home, sent := serveRelease(b)
	empty, board := serveEmptyApp(b), link(b, home, h100(b))

	// The visit is over when the service worker has its copy. This one also lets the server compress the small files.
	p, _ := visit(b, home, board, timeLive)
	p.Wait(`() => navigator.serviceWorker.ready`)
	leave(b, p)
	const mostBytes = 3.2e6
	size := fmt.Sprintf("%.3f MB", float64(sent.Load())/1e6)
	row("First visit, transferred", size, "", size, fmt.Sprintf("%g MB", mostBytes/1e6), sent.Load() <= mostBytes)

	ours, baseline := compareVisits(b, home, board, timeLive, empty)
	ratioRow("First live output from a link, loopback, median", "ms", ours, baseline, 3.5)

	ours, baseline = compareVisits(b, home, board, timeWhole, empty)
	ratioRow("The link's text and problems too, median", "ms", ours, baseline, noTarget)

	ours, baseline = compareVisits(b, home, home, timeUsable, empty, func(p *browser.Page) { throttle(b, p) })
	ratioRow("Plain first visit at 20 Mbit/s and 40 ms, typing accepted and table painted, median", "ms", ours, baseline, 0.6)
}
