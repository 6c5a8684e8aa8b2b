// Package shell is the frame of the page: its header, editor, problems and
// notices, around the result tabs. It is the only package that talks to the
// JavaScript glue, whose side of the contract is in web/src/types.d.ts.
package shell

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/drafts"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// page is the one go-app component, and the tabs' [panel.Host].
type page struct {
	app.Compo

	tabs      []panel.Tab
	importers []panel.Importer
	guide     panel.Guide
	// takeChosen gets the files of the chooser that ChooseFiles showed last.
	takeChosen func([]profile.Source)

	workspace workspace.Workspace
	editor    editor
	shelf     drafts.Shelf
	// unstoredSettings holds those that the storage would not take.
	unstoredSettings map[string]string
	draft            *drafts.Draft
	saving           saving
	header           header
	notices          []*notice
	tab              panel.Tab
	// link is the fragment in the address bar, while the draft still matches it.
	link  string
	focus string
	// checked is the workspace's revision after the last event.
	checked int
	// preview is set if the page is drawn to be shown before Go has started.
	preview bool
	// outputOnly is set while a link's output is drawn ahead of its text and its findings.
	outputOnly bool

	// mounted is closed once ctx is set.
	mounted chan struct{}
	ctx     app.Context
	// busy is set while Go changes the page. Events that this sets off, such as
	// the blur of a field that is removed, are not the user's.
	busy      bool
	handlers  []func(panel.Event)
	listening map[string]bool
	// drawn is the next render's result, if that was worked out ahead.
	drawn app.UI
}

// Run shows the page with these result tabs, the first in front.
func Run(tabs []panel.Tab, importers []panel.Importer, guide panel.Guide) {
	p := newPage(tabs, importers, guide)
	app.RouteWithRegexp(".*", func() app.Composer { return p })
	app.RunWhenOnBrowser()
}

func newPage(tabs []panel.Tab, importers []panel.Importer, guide panel.Guide) *page {
	return &page{
		tabs: tabs, importers: importers, guide: guide, tab: tabs[0], listening: map[string]bool{}, mounted: make(chan struct{}),
		shelf: drafts.Shelf{Shared: storage("localStorage"), Own: storage("sessionStorage"), Now: time.Now, NewID: newID},
	}
}

func newID() string { return strconv.FormatUint(rand.Uint64(), 36) }

// OnInit opens the first board and takes in what was typed before Go started, so that the first render shows both.
//
// Nothing of a link has been shown yet. Its output takes much less work than the
// editor and the rules, so the first render has that alone, and the next event brings the rest.
func (p *page) OnInit() {
	p.guard(func() {
		p.begin()
		// From here on, the glue has the text to offer if Go should stop.
		p.editor.open(&p.workspace)
		if p.outputOnly = p.link != "" && p.workspace.Load(); !p.outputOnly {
			// Should early typing not load, the results are then those of the board as it was opened.
			p.workspace.Checked()
		}
	})
	if !p.outputOnly {
		p.act(func() {})
	}
}

// OnMount hands the page to the glue.
func (p *page) OnMount(ctx app.Context) {
	p.ctx = ctx
	close(p.mounted)
	if !p.outputOnly {
		mountEditor()
	}
	p.connect()
	p.busy = false
	// go-app would render again what it has only just mounted.
	ctx.PreventUpdate()
}

// act is the way into the page for every event. It brings the workspace up to
// date with the editor, runs the handler, and brings the editor up to date.
func (p *page) act(handle func()) {
	p.busy, p.drawn = true, nil
	if p.outputOnly {
		p.outputOnly = false
		p.guard(func() { p.editor.push(&p.workspace) })
		p.guard(mountEditor)
	}
	p.guard(func() { p.editor.pull(&p.workspace) })
	p.guard(handle)
	p.guard(func() { p.editor.push(&p.workspace) })
	p.guard(p.keep)
	p.guard(func() { p.editor.mark(&p.workspace) })
	p.checked = p.workspace.Revision()
	p.busy = false
}

// findings returns none while the page is drawn without a check.
func (p *page) findings() []finding.Finding {
	if p.preview || p.outputOnly {
		return nil
	}
	return p.workspace.Findings()
}

// guard keeps a panic from ending the page, and with it the user's text.
func (p *page) guard(run func()) {
	defer func() {
		if fault := recover(); fault != nil {
			app.Window().Get("console").Call("error", fmt.Sprintf("%v\n%s", fault, debug.Stack()))
			p.Report(fmt.Errorf("a fault in Boardsmith stopped that (%v); your text is safe in the editor", fault))
		}
	}()
	run()
}

// Render implements [app.Composer].
func (p *page) Render() app.UI {
	if p.ctx.Context != nil {
		p.ctx.Defer(p.rendered)
	}
	drawn := p.drawn
	if p.drawn = nil; drawn == nil {
		drawn = p.draw()
	}
	return drawn
}

// draw returns the whole page. go-app matches children by position, so nothing
// on the way to the editor's container may come and go.
func (p *page) draw() app.UI {
	p.busy, p.handlers = true, p.handlers[:0]
	return app.Div().Class("page").Body(
		p.part(app.Header().Class("header"), p.renderHeader),
		app.Main().Class("panes").Body(
			app.Section().Class("pane editor-pane").Aria("label", "Editor").Body(
				p.part(app.Div(), p.renderEditorHead),
				app.Div().ID(editorID).Class("editor").Role("tabpanel").Aria("label", "Document").DataSet("testid", "editor"),
			),
			splitter("columns", "vertical", "Width of the editor"),
			p.part(app.Section(), p.renderResults),
			splitter("rows", "horizontal", "Height of the problems"),
			p.part(app.Section(), p.renderProblems),
			p.renderNotices(),
		),
		p.part(app.Div(), p.renderQuestion),
	)
}

// part renders one part of the page, or its fallback if that panics.
func (p *page) part(fallback app.UI, render func() app.UI) app.UI {
	p.guard(func() { fallback = render() })
	return fallback
}

func (p *page) rendered(app.Context) {
	p.guard(func() { glue().Get("widgets").Call("rendered", p.focus) })
	p.busy, p.focus = false, ""
}

func splitter(axis, orientation, label string) app.UI {
	return app.Div().DataSet("split", axis).Role("separator").TabIndex(0).Aria("orientation", orientation).Aria("label", label)
}
