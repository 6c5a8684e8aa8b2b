//go:build linux

package engines

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// patience is how long anything may take. It is for a loaded machine, and no measure of speed.
const patience = 2 * time.Minute

// object is a JSON object, whose values can be of any of JSON's types.
type object = map[string]any

// command is a WebDriver command, by its name in Marionette and its path under a session in HTTP.
type command struct{ name, path string }

var (
	navigate       = command{"WebDriver:Navigate", "/url"}
	executeScript  = command{"WebDriver:ExecuteScript", "/execute/sync"}
	performActions = command{"WebDriver:PerformActions", "/actions"}
)

// WebDriver's codes for keys.
const (
	keyControl = "\uE009"
	keyEscape  = "\uE00C"
)

// tab is a browser's one tab.
type tab struct {
	t    *testing.T
	send func(command, object) (json.RawMessage, error)
}

var compiled struct {
	once    sync.Once
	program site.Program
	err     error
}

// serve returns the address of the page.
func serve(t *testing.T) string {
	t.Helper()
	root := testenv.Root(t)
	compiled.once.Do(func() { compiled.program, compiled.err = site.Compile(context.Background(), root) })
	must(t, compiled.err)
	pages, err := site.New(compiled.program, "")
	must(t, err)
	server := httptest.NewServer(pages)
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// launch starts a program with a home folder of its own, and ends it and its children with the test.
func launch(t *testing.T, cmd *exec.Cmd, env ...string) {
	t.Helper()
	if testing.Short() {
		t.Skip("browser tests are left out of a short run")
	}
	home := t.TempDir()
	cmd.Env = append(slices.Clone(env), "PATH="+os.Getenv("PATH"), "HOME="+home, "XDG_RUNTIME_DIR="+home,
		"DBUS_SESSION_BUS_ADDRESS=disabled:", "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr, cmd.WaitDelay = t.Output(), 10*time.Second
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
}

// until repeats a step until it succeeds, and otherwise fails the test with its last error.
func until(t *testing.T, step func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if err := step(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func (b tab) do(c command, parameters object) {
	b.t.Helper()
	_, err := b.send(c, parameters)
	must(b.t, err)
}

// wait calls a JavaScript function with text arguments until it returns something truthy, and returns that.
func wait[T any](b tab, function string, args ...string) (value T) {
	b.t.Helper()
	until(b.t, func() error {
		script := "return (" + function + ")(...arguments) || null"
		answer, err := b.send(executeScript, object{"script": script, "args": append([]string{}, args...)})
		if err != nil || string(answer) == "null" {
			text, _ := b.send(executeScript, object{"script": "return document.body.innerText", "args": []string{}})
			return fmt.Errorf("waited in vain for %s with %q (error: %w) on a page that says %s", function, args, err, text)
		}
		return json.Unmarshal(answer, &value)
	})
	return value
}

// visit loads an address afresh, and waits until Go has started.
func (b tab) visit(url string) {
	b.t.Helper()
	b.do(navigate, object{"url": "about:blank"})
	b.do(navigate, object{"url": url})
	wait[bool](b, `() => document.querySelector(".cm-content") && !document.getElementById("splash")`)
}

func (b tab) waitText(selector, want string) {
	b.t.Helper()
	wait[bool](b, `(selector, want) => document.querySelector(selector)?.textContent.includes(want)`, selector, want)
}

// click clicks the middle of an element with the mouse, once nothing covers it.
func (b tab) click(selector string) {
	b.t.Helper()
	at := wait[[2]int](b, `(selector) => {
		const found = document.querySelector(selector), box = found?.getBoundingClientRect();
		const at = box && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
		return at && found.contains(document.elementFromPoint(...at)) && at;
	}`, selector)
	b.do(performActions, object{"actions": []object{{"type": "pointer", "id": "mouse", "actions": []object{
		{"type": "pointerMove", "x": at[0], "y": at[1]}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	}}}})
}

// press types keys where the focus is, while it holds the modifiers down.
func (b tab) press(keys string, modifiers ...string) {
	b.t.Helper()
	var actions []object
	add := func(action string, keys ...string) {
		for _, key := range keys {
			actions = append(actions, object{"type": action, "value": key})
		}
	}
	add("keyDown", modifiers...)
	for _, key := range keys {
		add("keyDown", string(key))
		add("keyUp", string(key))
	}
	add("keyUp", modifiers...)
	b.do(performActions, object{"actions": []object{{"type": "key", "id": "keyboard", "actions": actions}}})
}

// replace types over the first occurrence of old in the profile.
func (b tab) replace(old, text string) {
	b.t.Helper()
	wait[bool](b, `(old) => {
		const from = new Map(boardsmith.editor.texts()).get("profile").indexOf(old);
		return from >= 0 && (boardsmith.editor.select(from, from + old.length), true);
	}`, old)
	b.press(text)
}
