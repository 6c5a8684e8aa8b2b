//go:build linux

package engines

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// marionette is a connection to Firefox. Each message is its length, a colon and JSON.
type marionette struct {
	conn net.Conn
	in   *bufio.Reader
}

func (m marionette) read() ([]byte, error) {
	var length int
	if _, err := fmt.Fscanf(m.in, "%d:", &length); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err := io.ReadFull(m.in, message)
	return message, err
}

func (m marionette) send(c command, parameters object) (json.RawMessage, error) {
	// A command is [0, id, name, parameters], and its answer [1, id, error, result].
	message, _ := json.Marshal([]any{0, 1, c.name, parameters})
	_ = m.conn.SetDeadline(time.Now().Add(patience))
	if _, err := fmt.Fprintf(m.conn, "%d:%s", len(message), message); err != nil {
		return nil, err
	}
	message, err := m.read()
	if err != nil {
		return nil, err
	}
	var failure *struct{ Message string }
	var result struct{ Value json.RawMessage }
	if err := json.Unmarshal(message, &[]any{nil, nil, &failure, &result}); err != nil {
		return nil, err
	}
	if failure != nil {
		return nil, fmt.Errorf("%s: %s", c.name, failure.Message)
	}
	return result.Value, nil
}

// firefox starts a headless Firefox, and returns its tab and the folder of its downloads.
func firefox(t *testing.T) (b tab, downloads string) {
	t.Helper()
	program, profile, downloads := testenv.Tool(t, "firefox-esr", "firefox"), t.TempDir(), t.TempDir()
	// Whatever Firefox would ask of other hosts ends here. Loopback addresses go past a proxy.
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	address, err := url.Parse(proxy.URL)
	must(t, err)
	var preferences strings.Builder
	for name, value := range (object{
		"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": downloads,
		"browser.download.alwaysOpenPanel": false, "network.dns.disabled": true, "network.trr.mode": 5,
		"network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
		"network.proxy.http": address.Hostname(), "network.proxy.http_port": json.Number(address.Port()),
		"network.proxy.ssl": address.Hostname(), "network.proxy.ssl_port": json.Number(address.Port()),
	}) {
		written, _ := json.Marshal(value)
		fmt.Fprintf(&preferences, "user_pref(%q, %s);\n", name, written)
	}
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences.String()), 0o644))
	launch(t, exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile), "MOZ_CRASHREPORTER_DISABLE=1")

	var m marionette
	until(t, func() error {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			m.conn, err = new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return err
	})
	t.Cleanup(func() { m.conn.Close() })
	m.in = bufio.NewReader(m.conn)
	_, err = m.read() // the greeting
	must(t, err)
	b = tab{t, m.send}
	b.do(command{name: "WebDriver:NewSession"}, object{})
	return b, downloads
}
