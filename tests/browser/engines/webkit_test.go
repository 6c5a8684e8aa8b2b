//go:build linux

package engines

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// request sends a WebDriver command over HTTP, and returns the value of its answer.
func request(method, url string, parameters object) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	body, _ := json.Marshal(parameters)
	r, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct{ Value json.RawMessage }
	if err = json.NewDecoder(response.Body).Decode(&answer); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", url, answer.Value)
	}
	return answer.Value, err
}

// display starts an X server with no screen behind it, and returns its name.
func display(t *testing.T) string {
	t.Helper()
	server := exec.Command(testenv.Tool(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x900x24")
	out, err := server.StdoutPipe()
	must(t, err)
	launch(t, server)
	number, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return ":" + strings.TrimSpace(number)
}

// webKit starts WebKitGTK's MiniBrowser, and returns its tab.
func webKit(t *testing.T) tab {
	t.Helper()
	program, screen := testenv.Tool(t, "WebKitWebDriver"), display(t)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	launch(t, exec.Command(program, "--host=127.0.0.1", "--port="+port), "DISPLAY="+screen, "WEBKIT_DISABLE_COMPOSITING_MODE=1")

	driver := "http://127.0.0.1:" + port
	until(t, func() error {
		_, err := request(http.MethodGet, driver+"/status", nil)
		return err
	})
	answer, err := request(http.MethodPost, driver+"/session", object{"capabilities": object{}})
	must(t, err)
	var session struct{ SessionID string }
	must(t, json.Unmarshal(answer, &session))
	url := driver + "/session/" + session.SessionID
	t.Cleanup(func() { _, _ = request(http.MethodDelete, url, nil) })
	return tab{t, func(c command, parameters object) (json.RawMessage, error) {
		return request(http.MethodPost, url+c.path, parameters)
	}}
}
