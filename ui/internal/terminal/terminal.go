// Package terminal is the nvidia-smi tab.
package terminal

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

const outputID = "smi-output"

// Tab shows the output of the workspace's command, and runs it again after every edit.
type Tab struct {
	// Import takes a capture that is pasted into the command line. It may be nil.
	Import panel.Importer

	prompt prompt
	more   panel.LongMenu

	// inputs are those that gave live, the output of the workspace's command.
	inputs
	live *screen
	// due is set when live has to be run again although the inputs are unchanged.
	due bool
	// once is the output of a setter or of a line that could not be run. It
	// covers live until the next command or edit.
	once *screen

	flashes []mark
	// edits counts those that changed a value.
	edits int
	// picked counts the screen's values from 1, and is 0 if none is being explained.
	picked int
}

type inputs struct {
	generation, revision int
	time                 time.Time
	command              string
	layout               smi.Layout
}

func inputsOf(w *workspace.Workspace) inputs {
	return inputs{w.Generation(), w.Revision(), w.Time(), w.State().Command, layoutOf(w)}
}

func layoutOf(w *workspace.Workspace) smi.Layout {
	layout, _ := smi.ParseLayout(w.State().Layout)
	return layout
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return program }

func (t *Tab) screen() *screen { return cmp.Or(t.once, t.live) }

// isView says whether a line can be run again and again.
func isView(line string) bool {
	args, err := arguments(line)
	return err == nil && !smi.Changes(args)
}

// enter makes a view the workspace's command, and runs anything else once.
func (t *Tab) enter(h panel.Host, line string) {
	w := h.Workspace()
	line = strings.TrimSpace(line)
	t.prompt.put(line)
	t.prompt.remember(h, line)
	t.once, t.picked, t.due = nil, 0, true
	if isView(line) {
		w.SetCommand(line)
	} else {
		t.once = run(w, line)
		// The setter's own change is not an edit, and the view runs when it shows again.
		t.inputs = inputsOf(w)
	}
	withElement(outputID, func(output app.Value) { output.Call("scrollTo", 0, 0) })
}

// mostPasted bounds the commands of one paste, which all run before the page answers again.
const mostPasted = 200

// paste takes text of several lines, which the field would run together, and
// reports whether it did. A capture goes to the importer, and commands run in turn.
func (t *Tab) paste(h panel.Host, text string) bool {
	if !strings.Contains(strings.TrimSpace(text), "\n") {
		return false
	}
	if t.Import != nil && len(t.Import(h, []profile.Source{{Data: []byte(text)}})) == 0 {
		return true
	}
	switch commands, w := commandsIn(text), h.Workspace(); {
	case len(commands) == 0:
		h.Notify("The pasted text has only comments, so nothing was run.")
	case len(commands) == 1:
		t.prompt.put(commands[0])
	case len(commands) > mostPasted:
		h.Report(fmt.Errorf("nothing was run: the pasted text has %d commands, and the limit is %d", len(commands), mostPasted))
	default:
		t.prompt.put("")
		t.prompt.remember(h, commands...)
		t.once, t.picked, t.due = runScript(w, commands), 0, true
		t.inputs = inputsOf(w)
	}
	return true
}

// withElement acts on an element of the page, if there is a page and it has one.
func withElement(id string, act func(app.Value)) {
	if app.IsClient {
		if element := app.Window().GetElementByID(id); element.Truthy() {
			act(element)
		}
	}
}

// refresh runs the workspace's command if its output may have changed.
func (t *Tab) refresh(h panel.Host) {
	w := h.Workspace()
	now, before, earlier := inputsOf(w), t.inputs, t.live
	if earlier != nil && now == before && (t.once != nil || !t.due) {
		return
	}
	sameView := earlier != nil && now.generation == before.generation && now.command == before.command
	if !sameView || t.once != nil {
		t.prompt.put(now.command)
		t.picked = 0
	}
	// A link may hold any command, and showing it must change nothing.
	line := now.command
	if args, _ := arguments(line); smi.Changes(args) {
		line = ""
	}
	t.inputs, t.live, t.once, t.due = now, run(w, line), nil, false
	if !sameView || now.layout != before.layout {
		t.flashes, t.picked = nil, 0
		return
	}
	if t.picked > min(len(earlier.values), len(t.live.values)) ||
		t.picked > 0 && earlier.values[t.picked-1].Reading != t.live.values[t.picked-1].Reading {
		t.picked = 0
	}
	t.flash(h, earlier)
}

func (t *Tab) flash(h panel.Host, earlier *screen) {
	if t.live.text == earlier.text {
		return
	}
	t.edits++
	edit := t.edits
	if t.flashes = t.live.changedSince(earlier, panel.FlashClass(edit)); len(t.flashes) > 0 {
		h.After(panel.FlashTime, func() {
			if t.edits == edit {
				t.flashes = nil
			}
		})
	}
}

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	if h.Workspace().Served() == nil {
		return app.Div().Class("terminal").DataSet("testid", outputID).Body(panel.NoBoard(h))
	}
	t.refresh(h)
	s := t.screen()
	return app.Div().Class("terminal").Body(
		app.Div().Class("toolbar").Body(
			t.prompt.render(h, func(line string) { t.enter(h, line) }, func(text string) bool { return t.paste(h, text) }),
			panel.IconButton(h, panel.Copy, "Copy the output", func() { h.Copy("the output", s.text+s.result.Stderr) }),
			panel.IconButton(h, panel.Download, "Download the output", func() { h.Download(t.fileName(), []byte(s.result.Stdout)) }).
				Disabled(s.text == ""),
			t.renderViews(h),
		),
		app.Pre().ID(outputID).DataSet("testid", outputID).Class("terminal-output").TabIndex(0).Role("region").
			DataSet("live", t.once == nil).
			Aria("label", "Output. Press n or p to pick a value, and Enter to go to its key").
			Attr(h.On("click", func(e panel.Event) {
				if caret, found := caretAt(e); found {
					t.pick(h, caret)
				}
			})).
			Attr(h.On("keydown", func(e panel.Event) { t.step(h, e) })).
			Body(s.render(t.marks())...),
		app.Div().Class("terminal-foot").Body(
			app.P().Class("terminal-note").Role("status").DataSet("testid", "smi-note").Body(t.renderNote(h)...),
			renderOverrides(h),
		),
	)
}

func (t *Tab) marks() (marks []mark) {
	if t.once == nil {
		marks = slices.Clone(t.flashes)
	}
	if t.picked > 0 {
		value := t.screen().values[t.picked-1]
		if i := slices.IndexFunc(marks, func(m mark) bool { return m.start == value.Start }); i >= 0 {
			marks[i].class += " picked"
		} else {
			marks = append(marks, mark{value.Start, value.End, "picked"})
		}
	}
	return marks
}

func (t *Tab) fileName() string {
	switch {
	case t.screen().result.file != "":
		return path.Base(t.screen().result.file)
	case strings.HasPrefix(t.screen().text, "<?xml"):
		return program + ".xml"
	case t.once == nil && t.live.result.Status == 0 && strings.Contains(t.command, "--format"):
		return program + ".csv"
	}
	return program + ".txt"
}

// renderNote says the most useful thing about what is showing.
func (t *Tab) renderNote(h panel.Host) (parts []app.UI) {
	if t.picked > 0 {
		return t.renderPicked(h)
	}
	s := t.screen()
	if s.result.Status != 0 {
		parts = append(parts, panel.Badge("error", "exit status "+strconv.Itoa(s.result.Status)))
	}
	note := ""
	switch args, _ := arguments(t.command); {
	case t.once != nil:
		if t.once.node != nil {
			parts = append(parts, app.Span().Class("muted").Text("Ran once."))
		}
		return append(parts, panel.Clickable(h, func() { t.once = nil; t.prompt.put(t.command) }).Class("link").Text("Back to the view"))
	case smi.Changes(args):
		note = "The command changes the board, so it waits for Enter. This is the summary."
	case s.result.rounds > 0:
		note = "Stopped after " + wording.Count(s.result.rounds, "round") + " of simulated time. The real command would go on."
	case s.result.file != "":
		note = "The real command would write this to " + s.result.file + ". Download saves it."
	case len(args) > 1 && args[0] == "mig" && len(s.values) == 0 && migIsOff(s.node) && !slices.Contains(args, "-h"):
		note = "This needs MIG mode, which nvidia-smi -mig 1 turns on."
	case s.text == "" && s.result.Stderr == "":
		note = "The command prints nothing for this board."
	case len(s.values) > 0:
		note = "Click a value to go to its key, or an N/A to see why."
	}
	return append(parts, app.Span().Class("muted").Text(note))
}

// migIsOff says whether the node has GPUs that could turn MIG on, and none that has.
func migIsOff(node *engine.Node) (off bool) {
	if node == nil {
		return false
	}
	count, _ := node.DeviceGetCount()
	for index := range count {
		device, _ := node.DeviceGetHandleByIndex(index)
		if mode, _, ret := device.GetMigMode(); ret == nvml.SUCCESS {
			if mode == nvml.DEVICE_MIG_ENABLE {
				return false
			}
			off = true
		}
	}
	return off
}

// renderOverrides leads to what the setters have written.
func renderOverrides(h panel.Host) app.UI {
	w := h.Workspace()
	return app.Div().Class("row").Hidden(strings.TrimSpace(w.Text(profile.KindOverrides)) == "").Body(
		panel.Button(h, "Show overrides", func() { h.Jump(finding.Span{File: w.FileName(profile.KindOverrides)}) }).Class("quiet small"),
		panel.Button(h, "Reset", func() {
			w.SetText(profile.KindOverrides, "")
			h.Notify("Cleared the overrides. Undo brings them back.")
		}).Class("small").Title("Clear the overrides, and with them what setters have changed").DataSet("testid", "smi-reset"),
	)
}
