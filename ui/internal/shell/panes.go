package shell

import (
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

func (p *page) tabButton(testID string, selected bool, choose func(), body ...app.UI) app.UI {
	tabIndex := -1
	if selected {
		tabIndex = 0
	}
	return panel.Clickable(p, choose).Role("tab").Aria("selected", selected).TabIndex(tabIndex).DataSet("testid", testID).Body(body...)
}

func tabList(label string, tabs []app.UI) app.UI {
	return app.Div().Class("tabs").Role("tablist").Aria("label", label).Body(tabs...)
}

func (p *page) renderEditorHead() app.UI {
	var tabs []app.UI
	for _, kind := range share.Kinds() {
		tabs = append(tabs, p.tabButton("document-"+string(kind), kind == p.editor.shown, func() { p.editor.shown = kind },
			app.Span().Text(labels[kind].title), p.documentBadge(kind)))
	}
	head := []app.UI{
		tabList("Documents", tabs),
		app.Span().Class("file-name").Text(p.workspace.FileName(p.editor.shown)),
	}
	if p.editor.shown == profile.KindOverrides && !p.draft.State.Overrides.Blank() {
		head = append(head, panel.Button(p, "Clear", func() { p.workspace.SetText(profile.KindOverrides, "") }).
			Class("quiet small").Title("Remove every override").DataSet("testid", "clear-overrides"))
	}
	if p.draft.Edited() || p.editor.comparing {
		head = append(head,
			panel.Button(p, "Changes", func() { p.editor.compare(p.draft.Origin, !p.editor.comparing) }).Class("quiet small").
				Aria("pressed", p.editor.comparing).Title("Show what has changed since this board was opened").DataSet("testid", "changes"),
			panel.IconButton(p, panel.Reset, "Reset to the board as it was opened", p.reset).Class("small").DataSet("testid", "reset"))
	}
	return app.Div().Class("pane-head").Body(head...)
}

// documentBadge counts a document's gravest findings, or shows that overrides are in force.
func (p *page) documentBadge(kind profile.Kind) app.UI {
	name, counts := p.workspace.FileName(kind), map[finding.Severity]int{}
	for _, f := range p.findings() {
		if f.File == name {
			counts[f.Severity]++
		}
	}
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if n := counts[severity]; n > 0 {
			return panel.Badge(severity, strconv.Itoa(n)).Title(wording.Count(n, string(severity)))
		}
	}
	if kind == profile.KindOverrides && !p.draft.State.Overrides.Blank() {
		return app.Span().Class("dot").Role("img").Aria("label", "in use")
	}
	return app.Span().Hidden(true)
}

func (p *page) renderResults() app.UI {
	var tabs []app.UI
	for _, tab := range p.tabs {
		id := "tab-" + strings.ToLower(tab.Title())
		tabs = append(tabs, p.tabButton(id, tab == p.tab, func() { p.tab = tab }, app.Text(tab.Title())))
	}
	content := p.part(panel.Empty("This tab has failed", "Your text is safe in the editor."), func() app.UI { return p.tab.Render(p) })
	pane := app.Section().Class("pane results-pane").Aria("label", "Results")
	var status app.UI = app.Span()
	if p.preview {
		pane.Class("stale")
		status = panel.Badge("hint", "Starting…").DataSet("testid", "waiting").Title("The results follow your typing once the page has started")
	} else if reason := p.staleness(); reason != "" {
		pane.Class("stale")
		status = panel.Badge("warning", "").DataSet("testid", "stale").Title("This is the result of the last text that loaded").
			Body(app.Span().Body(app.Text("Stale"), app.Span().Class("reason").Text(": "+reason)))
	}
	return pane.Body(
		app.Div().Class("pane-head").Body(tabList("Results", tabs), app.Span().Class("status").Role("status").Body(status)),
		&tabBody{Title: p.tab.Title(), Content: func() app.UI { return content }},
		p.part(app.Div(), func() app.UI { return p.guide.Render(p) }),
	)
}

// staleness says why the results are those of an earlier text, or is "".
func (p *page) staleness() string {
	if p.outputOnly || p.workspace.Served() == nil {
		return ""
	}
	switch overrides := p.workspace.Checked().Overrides; {
	case p.workspace.Stale():
		return "the board does not load"
	case overrides != nil && !overrides.Doc.Loads():
		return "the overrides do not load"
	}
	return ""
}

// tabBody gives each tab elements of its own. go-app would otherwise turn one
// tab's into the next one's, with their scroll positions and typed values.
type tabBody struct {
	app.Compo
	Title string
	// Content is a function because go-app compares fields deeply, and takes
	// any two functions to differ.
	Content func() app.UI
}

func (b *tabBody) CompoID() string { return b.Title }

func (b *tabBody) Render() app.UI {
	return app.Div().Class("pane-body").Role("tabpanel").Aria("label", b.Title).TabIndex(0).Body(b.Content())
}
