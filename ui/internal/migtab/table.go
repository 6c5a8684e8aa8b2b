package migtab

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// maxRows is how many rows are drawn. A table that loads has 18 at most.
const maxRows = 40

// grid is one render of the board's table.
type grid struct {
	*Tab
	h     panel.Host
	sheet *migplan.Sheet
}

func (t *Tab) readSheet(h panel.Host) *migplan.Sheet {
	w := h.Workspace()
	return t.sheet.Get([2]int{w.Revision(), t.gpu}, func() *migplan.Sheet {
		return migplan.ReadSheet(w.Checked().Board, t.gpu, w.Findings())
	})
}

func (t *Tab) renderTable(h panel.Host) app.UI {
	g := &grid{t, h, t.readSheet(h)}
	if g.sheet == nil {
		return panel.Empty("The table cannot be read", "Fix the syntax error under Problems, and the grid appears here.")
	}
	if g.sheet.List == nil {
		return t.renderNoTable(h)
	}
	lines := []app.UI{ruler(g.sheet.Units)}
	for i := range min(len(g.sheet.Rows), maxRows) {
		lines = append(lines, g.renderRow(i))
	}
	return app.Section().Class("mig-body stack padded").Aria("label", "Board table").Attr(panel.KeepsClicks(h)).Body(
		g.renderHead(), problems(h, g.sheet.Findings), app.Div().Class("mig-sheet").DataSet("testid", "mig-sheet").Body(lines...),
		app.P().Class("muted small").Text("Click a placement to take it out, or a gap to add one. Open a row to edit its values."))
}

func (t *Tab) renderNoTable(h panel.Host) app.UI {
	start := func(width int, like string) app.UI {
		return panel.Button(h, fmt.Sprintf("%d slices, like %s", width, like), func() {
			if sheet := t.readSheet(h); sheet != nil && sheet.List == nil {
				t.showTable = true
				h.Report(h.Workspace().Change(sheet.Start(width)))
			}
		}).DataSet("testid", fmt.Sprint("mig-start-", width))
	}
	const advice = "Without one it does not support MIG. Drop its NAME.mig.yaml here, " +
		"or start a table sized for its memory and then check the figures against nvidia-smi mig -lgip."
	return panel.Empty("This board has no MIG table", advice, start(7, "an A100"), start(4, "an A30"))
}

// change makes a change, unless the table has changed since this render.
func (g *grid) change(change edit.Change) {
	if g.readSheet(g.h) == g.sheet {
		g.h.Report(g.h.Workspace().Change(change))
	}
}

func (g *grid) renderHead() app.UI {
	var items []app.UI
	for _, row := range g.sheet.Missing() {
		items = append(items, panel.MenuItem(g.h, row.Name, string(row.NVMLProfile), func() {
			g.change(g.sheet.Add(row))
			g.row = len(g.sheet.Rows) + 1
			g.h.Focus(".mig-form input")
		}))
	}
	return app.Div().Class("row").Body(
		app.H2().Text("What the board offers"),
		app.Span().Class("muted small spacer mig-where").Body(
			app.Text(fmt.Sprintf("%s · %s · ", wording.Count(g.sheet.Slices, "compute slice"), g.sheet.List.Document().Name)),
			source(g.h, g.sheet.List)),
		panel.MenuButton("mig-add-row", "Add a row").Class("small").Disabled(len(items) == 0).DataSet("testid", "mig-add-row"),
		panel.Menu("mig-add-row", items...))
}

func (g *grid) renderRow(index int) app.UI {
	row, open := &g.sheet.Rows[index], g.row == index+1
	name := panel.Clickable(g.h, func() {
		if g.row = index + 1; open {
			g.row = 0
		}
	}).Class("mig-name").Aria("expanded", open).DataSet("row", row.Name).
		Body(panel.Chevron.Render(), app.Span().Class("mono").Text(cmp.Or(row.Name, "(no name)")),
			app.Span().Class("muted small").Text(fmt.Sprint("up to ", row.Instances)))
	var slots []app.UI
	for _, slot := range row.Slots {
		label, text := fmt.Sprintf("%s at %d, size %d", row.Name, slot.Start, slot.Size), strconv.Itoa(int(slot.Start))
		button := panel.Button(g.h, text, func() { g.change(g.sheet.Toggle(row, slot)) }).
			Class("mig-slot").Attr(place(slot.Placement, g.sheet.Units)).Aria("pressed", slot.Index >= 0).Aria("label", label).Title(label)
		if slot.Fault != nil {
			button.Class("faulty", string(slot.Fault.Severity)).Title(slot.Fault.Message).
				Body(panel.Warning.Render(), app.Text(fmt.Sprintf("%d:%d", slot.Start, slot.Size)))
		}
		slots = append(slots, button)
	}
	found := slices.DeleteFunc(slices.Clone(row.Findings), func(f finding.Finding) bool { return f.Severity == finding.Hint })
	parts := []app.UI{line(name, app.Div().Class("mig-track").Body(slots...)), problems(g.h, found)}
	if open {
		parts = append(parts, g.renderForm(row))
	}
	return app.Div().Class("mig-row", tint(index)).Body(parts...)
}

func field(label string, control app.UI) app.UI {
	return app.Label().Class("field").Body(app.Span().Text(label), control)
}

func choice(values []string, current string) app.HTMLSelect {
	if !slices.Contains(values, current) {
		values = append(values, current)
	}
	options := make([]app.UI, len(values))
	for i, value := range values {
		options[i] = app.Option().Value(value).Text(value)
	}
	return app.Select().Attr(panel.Shows(current)).Body(options...)
}

func (g *grid) renderForm(row *migplan.SheetRow) app.UI {
	onChange := func(key string) (string, any) {
		return g.h.On("change", func(e panel.Event) { g.change(g.sheet.SetField(row, key, e.Value)) })
	}
	input := func(key, value string) app.HTMLInput {
		return app.Input().Type("text").Name(key).Title(key).Attr(panel.Shows(value)).AutoComplete(false).Attr(onChange(key))
	}
	number := func(label, key string, value any) app.UI {
		return field(label, input(key, fmt.Sprint(value)).Attr("inputmode", "numeric"))
	}
	var kinds, sizes []string
	for _, kind := range g.sheet.Kinds() {
		kinds = append(kinds, string(kind))
	}
	for size := 1; size <= g.sheet.Units; size *= 2 {
		sizes = append(sizes, strconv.Itoa(size))
	}
	resize := func(e panel.Event) {
		if size, err := strconv.Atoi(e.Value); err == nil {
			g.change(g.sheet.Resize(row, size))
		}
	}
	return app.Div().Class("card stack mig-form").Body(
		app.Div().Class("mig-fields").Body(
			field("Name", input("name", row.Name)),
			field("NVML profile", choice(kinds, string(row.NVMLProfile)).Name("nvml_profile").Attr(onChange("nvml_profile"))),
			number("Published id", "profile_id", row.ProfileID), number("Instances", "instances", row.Instances),
			number("Memory, MiB", "memory_mb", row.MemoryMB),
			field("Memory units", choice(sizes, fmt.Sprint(row.Size)).Name("size").Attr(g.h.On("change", resize))),
			number("SMs", "multiprocessors", row.Multiprocessors), number("Copy engines", "copy_engines", row.CopyEngines),
			number("Decoders", "decoders", row.Decoders), number("Encoders", "encoders", row.Encoders),
			number("JPEG", "jpeg", row.JPEG), number("OFA", "ofa", row.OFA)),
		g.renderComputes(row))
}

func (g *grid) renderComputes(row *migplan.SheetRow) app.UI {
	parts := []app.UI{app.Span().Class("muted small").Text("Compute instances")}
	for _, compute := range row.ComputeInstances[:min(len(row.ComputeInstances), maxRows)] {
		text := fmt.Sprintf("%d × %dc, %d SMs", compute.Instances, compute.NVMLProfile.Slices(), compute.Multiprocessors)
		parts = append(parts, panel.Badge("", text).Title(string(compute.NVMLProfile)))
	}
	return app.Div().Class("row").Body(append(parts,
		panel.Button(g.h, "Fill in from the row", func() { g.change(g.sheet.FillComputes(row)) }).Class("small").
			Title("Replace them with the widths that real boards offer, using this row's SMs and engines"),
		app.Span().Class("spacer"),
		panel.Button(g.h, "Show YAML", func() { g.h.Jump(row.Node.Mark()) }).Class("quiet small"),
		panel.Button(g.h, "Remove row", func() { g.remove(row) }).Class("quiet small danger"))...)
}

func (g *grid) remove(row *migplan.SheetRow) {
	g.change(g.sheet.Remove(row))
	g.row = 0
	g.h.Focus(`[data-testid="mig-add-row"]`)
}
