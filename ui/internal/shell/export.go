package shell

import (
	"fmt"
	"slices"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/chart/export"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// longLink is the length past which some chat and mail programs cut a link off.
const longLink = 2000

// sharing is the state of the box that shows the link.
type sharing struct {
	open bool
	link panel.Memo[share.Workspace, string]
	err  error
}

func (p *page) beginSharing() {
	p.header.sharing = sharing{open: true}
	p.Focus("[data-testid=share-link]")
}

// sharedLink follows the workspace for as long as its box is open, but does
// not change under the user's selection just because the simulated time runs.
func (p *page) sharedLink() (string, error) {
	s, timeless := &p.header.sharing, p.workspace.State()
	timeless.Time = time.Time{}
	link := s.link.Get(timeless, func() (link string) {
		link, s.err = share.Link(glue().Get("location").Call("base").String(), p.workspace.State())
		return link
	})
	return link, s.err
}

func (p *page) renderSharing() app.UI {
	box := panel.Popover("sharing").Class("popover").Attr(p.On("beforetoggle", func(e panel.Event) {
		if !e.Opens() {
			p.header.sharing = sharing{}
		}
	}))
	if !p.header.sharing.open {
		return box
	}
	link, err := p.sharedLink()
	if err != nil {
		return box.Body(app.P().Role("alert").Text(sentence(err.Error())))
	}
	length := app.P().Class("muted small").Text(wording.Count(len(link), "character") + ".")
	if len(link) > longLink {
		length.Textf("%d characters. Some chat and mail programs cut links this long; if yours does, export a zip.", len(link))
	}
	return box.Body(app.Div().Class("stack").Body(
		app.H2().Text("Share this board"),
		app.P().Text("The link itself holds the documents, the command and the simulated time. Nothing is uploaded."),
		app.Div().Class("row").Body(
			app.Input().Class("share-link").ReadOnly(true).Aria("label", "Link").DataSet("testid", "share-link").Value(link),
			panel.Button(p, "Copy", func() { p.Copy("the link", link) }).Class("primary").DataSet("testid", "share-copy"),
		),
		length,
	))
}

func (p *page) renderExports() app.UI {
	state := p.workspace.State()
	var items []app.UI
	for _, kind := range share.Kinds() {
		name, blank := state.FileName(kind), state.Document(kind).Blank()
		detail := name
		if blank {
			detail = "none"
		}
		items = append(items, panel.MenuItem(p, labels[kind].title, detail, p.confirmed(func() {
			p.Download(name, new(p.workspace.State()).Document(kind).Bytes())
		})).Disabled(blank).DataSet("testid", "export-"+string(kind)))
	}
	bundle := panel.MenuItem(p, "Everything, with a note on loading it", "zip", p.confirmed(func() {
		file, err := share.Bundle(p.workspace.State())
		if p.Report(err); err == nil {
			p.Download(file.Name, file.Data)
		}
	})).DataSet("testid", "export-zip")
	return panel.Menu("exports", slices.Concat(items, []app.UI{bundle, app.Hr()}, p.installItems())...)
}

// installItems offer the board as it is installed: one file, with its MIG table inside.
func (p *page) installItems() (items []app.UI) {
	blank := p.workspace.State().Profile.Blank()
	for _, form := range []struct {
		format            export.Format
		id, label, detail string
	}{
		{export.Profile, "export-inline", "Profile as one file", "MIG table inside"},
		{export.Helm, "export-helm", "Helm values", "for Mokka's chart"},
		{export.ConfigMap, "export-configmap", "ConfigMap", "for fake-gpu-operator"},
	} {
		item := panel.MenuItem(p, form.label, form.detail, p.confirmed(func() { p.exportAs(form.format) }))
		items = append(items, item.Disabled(blank).DataSet("testid", form.id))
	}
	return items
}

func (p *page) exportAs(format export.Format) {
	state := p.workspace.State()
	file, err := export.Board(p.workspace.Checked().Board, format, fleet.NameOf(state.FileName(profile.KindProfile)))
	if err != nil {
		p.Report(err)
		return
	}
	p.Download(file.Name, file.Data)
	// These stay until they are dismissed, since the download draws the eye away.
	if note := export.LeftBehind(state.Source(profile.KindOverrides)); note != "" {
		p.post(&notice{text: sentence(note)}, 0)
	}
	if slices.ContainsFunc(p.workspace.Findings(), export.LosesMIG) {
		p.post(&notice{text: "The board has no MIG table, so it will come up without MIG."}, 0)
	}
}

// confirmed returns a handler that exports, but asks first if there are errors.
func (p *page) confirmed(download func()) func() {
	return func() {
		if finding.Count(p.workspace.Findings(), finding.Error) > 0 {
			p.header.export = download
			return
		}
		download()
	}
}

func (p *page) renderQuestion() app.UI {
	download := p.header.export
	if download == nil {
		return app.Div()
	}
	cancel := func() { p.header.export = nil }
	consequence := "It loads, but the node will not be as it is written."
	if p.workspace.Stale() {
		consequence = "The library will refuse to load it."
	}
	errors := wording.Count(finding.Count(p.workspace.Findings(), finding.Error), "error")
	return app.Div().Body(panel.Dialog(p, "Export with errors?", cancel,
		app.P().Text(fmt.Sprintf("This board has %s. %s", errors, consequence)),
		app.Div().Class("actions").Body(
			panel.Button(p, "Keep editing", cancel).DataSet("testid", "export-cancel"),
			panel.Button(p, "Export anyway", func() {
				cancel()
				download()
			}).Class("primary").DataSet("testid", "export-confirm"),
		),
	))
}
