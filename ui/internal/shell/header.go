package shell

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/drafts"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// header is the state of the header's menus.
type header struct {
	boards panel.LongMenu
	gpus   gpuCount
	// drafts is filled in when its menu opens.
	drafts  []*drafts.Draft
	sharing sharing
	// export is the download that waits for the user to confirm it, or nil.
	export func()
}

func (p *page) renderHeader() app.UI {
	return app.Header().Class("header").Body(
		app.H1().Body(app.Span().Class("logo").Body(panel.Chip.Render()), app.Text("Boardsmith")),
		app.Span().Class("rule"),
		app.Input().Class("draft-name").Aria("label", "Name of this draft").Title("Rename this draft").
			Spellcheck(false).MaxLength(80).Size(utf8.RuneCountInString(p.draft.Title)+1).
			DataSet("testid", "draft-name").Attr(panel.Shows(p.draft.Title)).Attr(p.On("change", p.rename)),
		app.Span().Class("draft-state").DataSet("testid", "draft-state").Text(p.draftState()),
		p.renderHeaderActions(),
	)
}

func (p *page) renderHeaderActions() app.UI {
	toggleTheme := func() { glue().Get("widgets").Call("toggleTheme") }
	return app.Div().Class("header-actions").Body(
		panel.MenuButton("boards", "Boards").Class("quiet").DataSet("testid", "boards"),
		p.header.boards.Render(p, "boards", p.boardItems),
		panel.MenuButton("drafts", "Drafts").Class("quiet").DataSet("testid", "drafts").
			Attr(p.On("click", func(panel.Event) { p.listDrafts() })),
		p.renderDrafts(),
		app.Label().Class("button quiet").Title("Open a profile, a MIG table, overrides, an exported zip or a capture").Body(
			panel.Folder.Render(), app.Text("Open"),
			app.Input().Type("file").ID("open-file").Class("visually-hidden").Multiple(true).DataSet("testid", "open-file"),
		),
		// The chooser behind ChooseFiles is not Open's, so that cancelling it cannot redirect the next Open.
		app.Input().Type("file").ID("choose-file").Hidden(true).Multiple(true).DataSet("testid", "choose-file"),
		panel.IconButton(p, panel.Theme, "Switch between light and dark", toggleTheme).DataSet("testid", "theme"),
		app.Span().Class("rule"),
		panel.MenuButton("exports", "Export").DataSet("testid", "export"),
		p.renderExports(),
		panel.MenuButton("sharing", "").Class("primary").DataSet("testid", "share").Attr("popovertargetaction", "show").
			Attr(p.On("click", func(panel.Event) { p.beginSharing() })).Body(panel.Link.Render(), app.Text("Share")),
		p.renderSharing(),
	)
}

func (p *page) rename(e panel.Event) {
	if title := strings.TrimSpace(e.Value); title != "" {
		p.draft.Title, p.draft.Named = title, true
		if p.draft.Origin.Name == "" {
			// No file has given the board a name to be exported under.
			p.workspace.SetName(title)
		}
		p.showTitle()
		p.saveSoon()
	}
}

func (p *page) draftState() string {
	switch {
	case p.draft.Outdated:
		return "Edited since in another tab"
	case !p.draft.Edited():
		return ""
	case p.saving.refused:
		return "Edited, not saved"
	}
	return "Edited, kept in this browser"
}

func (p *page) boardItems() []app.UI {
	group := func(caption string, members []profiles.Board, count gpuCount) app.UI {
		items := []app.UI{app.P().Class("caption").Text(caption)}
		for _, board := range members {
			detail := ""
			if board.Table != "" {
				detail = "MIG"
			}
			item := panel.MenuItem(p, count.title(board), detail, func() { p.openWithCount(board, count) })
			items = append(items, item.DataSet("testid", "board-"+board.Name))
		}
		return app.Div().Role("group").Aria("label", caption).Body(items...)
	}
	fromMachine := panel.MenuItem(p, "Import from a real machine…", "", func() {
		p.guide.Begin()
		p.Focus(".import")
	}).DataSet("testid", "import-begin")
	fromNothing := panel.MenuItem(p, "Start from nothing", "", p.openNewBoard).DataSet("testid", "board-new")
	return []app.UI{
		p.header.gpus.render(p), app.Hr(),
		group("Built-in boards", profiles.Boards(), p.header.gpus), app.Hr(),
		// A scenario with fewer GPUs could lose the one that it is about.
		group("Scenarios", profiles.Scenarios(), 0), app.Hr(),
		fromNothing, fromMachine,
	}
}

func (p *page) listDrafts() {
	p.saveNow()
	p.header.drafts = p.shelf.List()
}

func (p *page) renderDrafts() app.UI {
	items := []app.UI{app.P().Class("caption").Text("Kept in this browser")}
	for _, d := range p.header.drafts {
		current := d.ID == p.draft.ID
		detail := describe(d)
		if !p.shelf.Stored(d) {
			detail = "edited, not saved"
		}
		open := panel.MenuItem(p, d.Title, detail, func() {
			if !current || p.draft.Outdated {
				p.switchTo(d)
			}
		}).Aria("current", current).DataSet("testid", "draft")
		remove := panel.IconButton(p, panel.Trash, "Delete "+d.Title, func() { p.deleteDraft(d) }).Class("small").Disabled(current)
		items = append(items, app.Div().Class("draft-row").Body(open, remove))
	}
	return panel.Menu("drafts", items...)
}

func describe(d *drafts.Draft) string {
	verb, age := "opened", time.Since(d.Saved)
	if d.Edited() {
		verb = "edited"
	}
	switch {
	case d.Unreadable:
		return "open as text"
	case age < time.Minute:
		return verb + " just now"
	case age < time.Hour:
		return fmt.Sprintf("%s %d min ago", verb, age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%s %d h ago", verb, age/time.Hour)
	}
	return verb + " " + d.Saved.Local().Format("2 Jan 2006")
}

func (p *page) deleteDraft(d *drafts.Draft) {
	p.shelf.Delete(d)
	p.listDrafts()
	p.post(&notice{text: "Deleted " + d.Title + ".", general: true, offer: "Undo", accept: func() { p.switchTo(d) }}, offerTime)
}
