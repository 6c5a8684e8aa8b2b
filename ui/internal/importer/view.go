package importer

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

const script = `{ nvidia-smi -q -x; nvidia-smi topo -m; nvidia-smi nvlink -s
  for list in -lgip -lgipp -lcip -lgi -lci; do sudo nvidia-smi mig $list; done; } > capture.txt`

// Render implements [panel.Guide]. The card is not modal, so that the board can be tried while it shows.
func (c *Card) Render(h panel.Host) app.UI {
	switch {
	case c.guiding:
		return c.frame(h, "Import from a real machine", c.guide(h)...)
	case c.reporting && c.isOpen(h):
		return c.frame(h, "Import report", c.report(h)...)
	}
	return app.Div()
}

func (c *Card) frame(h panel.Host, title string, body ...app.UI) app.UI {
	dismiss := func() { c.guiding, c.reporting = false, false }
	head := app.Div().Class("row").Body(
		app.H2().Text(title), app.Span().Class("spacer"),
		panel.IconButton(h, panel.Close, "Close", dismiss).Class("small").DataSet("testid", "import-close"))
	return app.Aside().Class("import stack").Aria("label", title).TabIndex(-1).DataSet("testid", "import").
		Attr(h.On("keydown", func(e panel.Event) {
			if e.Key == "Escape" {
				dismiss()
			}
		})).Body(append([]app.UI{head}, body...)...)
}

func (c *Card) guide(h panel.Host) []app.UI {
	return []app.UI{
		app.P().Text("Run this on the machine, then drop or paste the result anywhere on the page. It stays in your browser."),
		app.Pre().Class("import-script").Text(script),
		app.P().Class("muted small").
			Text("nvidia-smi -q -x alone is enough for a start. UUIDs, serial numbers and process names are replaced unless you keep them."),
		app.Div().Class("actions").Body(
			panel.Button(h, "Copy the commands", func() { h.Copy("the commands", script) }),
			panel.Button(h, "Choose files", func() { h.ChooseFiles(nil) }).Class("primary")),
	}
}

var tones = map[capture.NoteKind]string{capture.Inferred: "hint", capture.NotHeld: "warning", capture.Replaced: "accent"}

func (c *Card) report(h panel.Host) []app.UI {
	var lines []app.UI
	for _, note := range c.result.Report {
		lines = append(lines, app.Li().Body(panel.Badge(tones[note.Kind], string(note.Kind)), app.Span().Text(note.Text)))
	}
	body := []app.UI{
		app.P().Class("muted small").Text("From " + c.sources() + ". Paste or drop more listings to add them."),
		app.Ul().Class("import-notes").TabIndex(0).Aria("label", "Notes").DataSet("testid", "import-report").Body(lines...),
	}
	if c.tableOnly() {
		label := "Use the MIG table with " + c.before.FileName(profile.KindProfile)
		body = append(body, panel.Button(h, label, func() { c.useTable(h) }).DataSet("testid", "import-table"))
	}
	if c.job.capture.GPUs() > 0 && !c.job.resumed {
		body = append(body, panel.Checkbox(h, "Keep UUIDs, serials and process names, which then travel in links.", "import-keep", c.job.keep,
			func(keep bool) { h.Report(c.keepIdentifiers(h, keep)) }))
	}
	return body
}
