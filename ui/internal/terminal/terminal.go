// Package terminal is the nvidia-smi tab.
package terminal

import (
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// chunkLines is how many lines go in one element. The browser lays out only
// the chunks in view, and go-app rewrites only those that change.
const chunkLines = 50

// Tab shows the output of the workspace's command.
type Tab struct {
	output panel.Memo[inputs, []string]
}

// inputs are what the output depends on.
type inputs struct {
	revision        int
	time            time.Time
	command, layout string
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "nvidia-smi" }

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	w := h.Workspace()
	if w.Node() == nil {
		return panel.NoBoard(h)
	}
	state := w.State()
	chunks := t.output.Get(inputs{w.Revision(), w.Time(), state.Command, state.Layout}, func() []string { return chunk(show(w)) })
	return app.Div().Class("terminal").Body(
		app.Div().Class("toolbar").Body(
			app.Label().Class("terminal-line").Body(
				app.Span().Aria("hidden", true).Text("$"),
				app.Input().Aria("label", "nvidia-smi command").Spellcheck(false).Attr("autocomplete", "off").DataSet("testid", "smi-input").
					Placeholder("nvidia-smi").Value(state.Command).Attr(h.On("change", func(e panel.Event) { enter(h, e.Value) })),
			),
			panel.IconButton(h, panel.Copy, "Copy the output", func() { h.Copy("the output", strings.Join(chunks, "")) }),
		),
		app.Pre().Class("terminal-output").TabIndex(0).DataSet("testid", "smi-output").Body(
			app.Range(chunks).Slice(func(i int) app.UI { return app.Span().Text(chunks[i]) }),
		),
	)
}

// enter runs a setter once, and makes any other command the one that is shown.
func enter(h panel.Host, command string) {
	if w := h.Workspace(); smi.Changes(arguments(command)) {
		h.Notify(run(w, command))
	} else {
		w.SetCommand(command)
	}
}

func show(w *workspace.Workspace) string {
	// A link may hold any command, and showing it must change nothing.
	if command := w.State().Command; !smi.Changes(arguments(command)) {
		return run(w, command)
	}
	return run(w, "")
}

func run(w *workspace.Workspace, command string) string {
	layout, _ := smi.ParseLayout(w.State().Layout)
	result := smi.Run(w.Node(), arguments(command), smi.Options{Layout: layout})
	return result.Stdout + result.Stderr
}

func arguments(command string) []string {
	return strings.Fields(strings.TrimPrefix(strings.TrimSpace(command), "nvidia-smi"))
}

func chunk(text string) []string {
	var chunks []string
	start, end, lines := 0, 0, 0
	for line := range strings.Lines(text) {
		end, lines = end+len(line), lines+1
		if lines%chunkLines == 0 || end == len(text) {
			chunks, start = append(chunks, text[start:end]), end
		}
	}
	return chunks
}
