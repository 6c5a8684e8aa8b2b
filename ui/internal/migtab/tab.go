// Package migtab draws the MIG tab: a planner for each GPU's layout, and a grid
// for the board's table. It keeps no layout of its own; all that it shows is
// read from the YAML, and all that it changes is written there.
package migtab

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Tab is the MIG tab. The zero value is ready for use.
type Tab struct {
	selection
	generation int

	node    panel.Memo[*profile.Board, *migplan.Node]
	sheet   panel.Memo[[2]int, *migplan.Sheet]
	maximal panel.Memo[*mig.Table, []mig.Layout]
}

// selection is what the tab forgets when another board is opened.
type selection struct {
	showTable bool
	gpu       int
	// instance is the start of the selected instance, and row the position of
	// the open row, each plus one so that 0 is none.
	instance, row int
	drag          *drag
	// galleryAll lifts the gallery's filter, and galleryPages is how often
	// more was asked for.
	galleryAll   bool
	galleryPages int
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "MIG" }

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	w := h.Workspace()
	if t.generation != w.Generation() {
		t.generation, t.selection = w.Generation(), selection{}
	}
	if board := w.Checked().Board; board.Doc == nil && board.Table != nil {
		return app.Div().Class("mig").Body(t.renderTable(h))
	}
	var node *migplan.Node
	if board := w.Served(); board != nil {
		node = t.node.Get(board, func() *migplan.Node { return migplan.Read(board) })
		t.gpu = min(t.gpu, len(node.GPUs)-1)
	}
	var body app.UI
	switch {
	case t.showTable:
		body = t.renderTable(h)
	case node == nil:
		body = panel.NoBoard(h)
	default:
		body = (&planner{Tab: t, h: h, node: node, g: node.GPUs[t.gpu]}).render()
	}
	return app.Div().Class("mig").Body(t.renderToolbar(h, node), body)
}

func (t *Tab) renderToolbar(h panel.Host, node *migplan.Node) app.UI {
	view := func(label, testID string, table bool) app.UI {
		return panel.Button(h, label, func() { t.showTable = table }).Aria("pressed", t.showTable == table).DataSet("testid", testID)
	}
	tools := []app.UI{
		app.Div().Class("segmented").Role("group").Aria("label", "What to edit").
			Body(view("GPU layouts", "mig-layouts", false), view("Board table", "mig-table", true)),
		app.Span().Class("spacer"),
	}
	if !t.showTable && node != nil && node.GPUs[t.gpu].Table != nil {
		tools = append(tools, panel.MenuButton("mig-copy", "Copy as").DataSet("testid", "mig-copy"), t.renderCopyMenu(h, node))
	}
	return app.Div().Class("toolbar").Body(tools...)
}

// place returns the style that lays an element over some of a track's units. A
// faulty placement is kept within the track.
func place(p profile.Placement, units int) (name string, value any) {
	start := min(p.Start, uint32(units-1))
	return "style", fmt.Sprintf("--start:%d;--size:%d;--units:%d", start, min(max(p.Size, 1), uint32(units)-start), units)
}

// tint returns the class that gives a row its colour, wherever it is drawn.
func tint(index int) string { return "tint-" + strconv.Itoa(index%8+1) }

// line is one line of a diagram: a label, and a track that spans the memory units.
func line(label app.UI, track ...app.UI) app.HTMLDiv {
	return app.Div().Class("mig-line").Body(append([]app.UI{label}, track...)...)
}

func ruler(units int) app.UI {
	marks := make([]app.UI, units)
	for unit := range marks {
		marks[unit] = app.Span().Text(unit)
	}
	return line(app.Span().Text("Memory units"), app.Div().Class("mig-ruler").Body(marks...)).
		Class("muted small mig-scale").Aria("hidden", true)
}

// miniature draws a layout as a small bar.
func miniature(t *mig.Table, layout mig.Layout, labelled bool) app.HTMLSpan {
	blocks := make([]app.UI, len(layout))
	for i, instance := range layout {
		block := app.Span().Class(tint(instance.Row.Index)).Attr(place(instance.Placement, t.Units))
		if labelled {
			block.Text(fmt.Sprintf("%dg", instance.Row.Slices))
		}
		blocks[i] = block
	}
	return app.Span().Class("mig-mini").Aria("hidden", true).Body(blocks...)
}

// source links to where a value is written.
func source(h panel.Host, n *profile.Node) app.UI {
	return panel.Clickable(h, func() { h.Jump(n.Mark()) }).Class("link mono").Title("Show in the editor").Text(n.Path())
}

// problems lists findings, each with its fix.
func problems(h panel.Host, findings []finding.Finding) app.UI {
	const most = 5
	icons := map[finding.Severity]panel.Icon{finding.Error: panel.Error, finding.Warning: panel.Warning, finding.Hint: panel.Info}
	var banners []app.UI
	for _, f := range findings[:min(len(findings), most)] {
		parts := []app.UI{icons[f.Severity].Render(), app.Span().Class("spacer").Text(f.Message)}
		if fix := f.Fix; fix != nil {
			parts = append(parts, panel.Button(h, fix.Title, func() { h.Report(h.Workspace().ApplyFix(fix)) }).Class("small"))
		}
		parts = append(parts, panel.Button(h, fmt.Sprint("Line ", f.Start.Line), func() { h.Jump(f.Span) }).Class("quiet small"))
		banners = append(banners, app.Div().Class("banner", string(f.Severity)).Body(parts...))
	}
	if len(findings) > most {
		banners = append(banners, app.P().Class("muted small").Text(fmt.Sprintf("And %d more under Problems.", len(findings)-most)))
	}
	return app.Div().Class("mig-problems").Body(banners...)
}

func gibibytes(mebibytes uint64) string { return fmt.Sprintf("%.1f GiB", float64(mebibytes)/1024) }
