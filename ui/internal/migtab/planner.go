package migtab

import (
	"cmp"
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// planner is one render of the selected GPU's layout.
type planner struct {
	*Tab
	h    panel.Host
	node *migplan.Node
	g    *migplan.GPU
}

func (p *planner) render() app.UI {
	if p.g.Table == nil && p.node.Alike() {
		return p.renderNoTable(p.h)
	}
	body := app.FieldSet().Class("mig-body stack padded").Aria("label", "GPU layouts")
	parts := []app.UI{p.renderGPUs(), p.renderOverrides()}
	if p.g.Table == nil {
		title := fmt.Sprintf("GPU %d has no MIG table", p.g.Index)
		parts = append(parts, panel.Empty(title, "It does not support MIG. Choose another GPU above."))
	} else {
		body.DataSet("units", p.g.Table.Units)
		parts = append(parts, p.renderCard(), p.renderPalette(), p.renderGallery())
	}
	// What is drawn from an earlier text cannot be edited in this one.
	return body.Disabled(p.h.Workspace().Stale()).Body(parts...)
}

// change makes a change, unless the profile has changed since this render, and reports whether it did.
func (p *planner) change(change edit.Change) bool {
	w := p.h.Workspace()
	if w.Checked().Board != p.node.Board {
		return false
	}
	err := w.Change(change)
	p.h.Report(err)
	return err == nil
}

// set gives the GPU a layout. The first instance turns MIG on.
func (p *planner) set(layout mig.Layout) {
	on := p.g.On || len(p.g.Layout) == 0 && len(layout) > 0
	if p.change(p.node.Set(p.g, on, layout)) && len(p.g.Skipped()) > 0 {
		p.h.Notify("What Mokka would have skipped is no longer in this GPU's layout. Undo brings it back.")
	}
}

func (p *planner) renderGPUs() app.UI {
	if len(p.node.GPUs) == 1 {
		return app.Div().Hidden(true)
	}
	var buttons []app.UI
	for _, g := range p.node.GPUs {
		state, bar := "off", app.Span().Class("mig-mini")
		if g.On {
			state, bar = cmp.Or(wording.All(mig.Tally(g.Layout.ByStart().Rows())), "no instances"), miniature(g.Table, g.Layout, false)
		}
		label := []app.UI{app.Text(fmt.Sprint("GPU ", g.Index))}
		if !g.On {
			label = append(label, app.Span().Class("muted").Text(" off"))
		} else if len(g.Skipped()) > 0 {
			label, state = append(label, panel.Error.Render()), state+", and some are skipped"
		}
		buttons = append(buttons, panel.Clickable(p.h, func() { p.gpu, p.instance = g.Index, 0 }).
			Class("mig-gpu").Aria("pressed", g == p.g).DataSet("testid", fmt.Sprint("mig-gpu-", g.Index)).
			Aria("label", fmt.Sprintf("GPU %d %s", g.Index, state)).Title(state).Body(app.Span().Body(label...), bar))
	}
	return app.Div().Class("mig-gpus").Role("group").Aria("label", "GPUs").Body(buttons...)
}

// renderOverrides tells of a run-time change that hides the profile's layout.
func (p *planner) renderOverrides() app.UI {
	w := p.h.Workspace()
	o := p.g.Override(w.Checked().Overrides)
	if o == nil || p.g.Table == nil {
		return app.Div().Hidden(true)
	}
	state := "MIG off"
	if o.On {
		state = cmp.Or(o.Layout.ByStart().String(), "MIG on with no instances")
	}
	text := fmt.Sprintf("The overrides give this GPU %s, in place of the profile's layout below.", state)
	parts := []app.UI{panel.Info.Render(), app.Span().Class("spacer").Text(text)}
	if o.Own {
		parts = append(parts,
			panel.Button(p.h, "Move to the profile", func() { p.change(p.node.KeepOverride(p.g, o)) }).Class("small"),
			panel.Button(p.h, "Discard", func() { p.change(p.g.DiscardOverride()) }).Class("small"))
	}
	parts = append(parts, panel.Button(p.h, "Show", func() { p.h.Jump(o.Block.Mark()) }).Class("quiet small"))
	return app.Div().Class("banner hint").Body(parts...)
}

func (p *planner) renderCard() app.UI {
	card := app.Section().Class("card stack mig-card").Aria("label", "Layout")
	if !p.g.On {
		card.Class("off")
	}
	found := p.g.Findings(p.h.Workspace().Findings())
	if p.h.Workspace().Stale() {
		found = nil
	}
	diagram := app.Div().Body(ruler(p.g.Table.Units), line(p.renderMeters(), p.renderBar()))
	return card.Body(p.renderHead(), problems(p.h, found), diagram, p.renderInspector())
}

func (p *planner) renderHead() app.UI {
	g := p.g
	mode := func(label string, on bool) app.UI {
		return panel.Button(p.h, label, func() {
			if on != g.On {
				p.change(p.node.SetMode(g, on))
			}
		}).Class("small").Aria("pressed", g.On == on)
	}
	where := []app.UI{app.Text("No layout is written yet")}
	if g.List != nil {
		where = []app.UI{source(p.h, g.List)}
	}
	head := []app.UI{
		app.H2().Text(fmt.Sprint("GPU ", g.Index)),
		app.Div().Class("segmented").Role("group").Aria("label", "MIG mode").Body(mode("MIG on", true), mode("Off", false)),
		app.Span().Class("muted small spacer mig-where").Body(where...),
		panel.Button(p.h, "Clear", func() {
			p.set(nil)
			p.h.Focus(".mig-name")
		}).Class("quiet small").Disabled(len(g.Entries) == 0),
	}
	if len(p.node.GPUs) > 1 {
		head = append(head, p.renderApplyToAll()...)
	}
	return app.Div().Class("row").Body(head...)
}

// renderApplyToAll returns a button, or a menu that asks first if other GPUs would lose their layouts.
func (p *planner) renderApplyToAll() []app.UI {
	const label, id = "Apply to all GPUs", "mig-apply-all"
	without, different := p.node.Others(p.g)
	apply := func(change edit.Change, outcome string) {
		if p.change(change) {
			p.h.Notify(outcome)
			p.h.Focus(`.mig-gpu[aria-pressed="true"]`)
		}
	}
	toAll := func() {
		outcome := fmt.Sprintf("All %d GPUs now take this layout from device_defaults.", len(p.node.GPUs))
		if len(different) > 0 {
			outcome += " It replaced what " + migplan.Names(different) + " had; Undo brings that back."
		}
		apply(p.node.SetAll(p.g), outcome)
	}
	button := panel.Button(p.h, label, toAll).Class("small").DataSet("testid", id)
	switch {
	case !p.node.Alike():
		return []app.UI{button.Disabled(true).Title("The GPUs have different MIG tables")}
	case p.node.Uniform():
		return []app.UI{button.Disabled(true).Title("Every GPU already has this layout")}
	case len(different) == 0:
		return []app.UI{button}
	}
	items := []app.UI{
		app.P().Class("muted small").Text("Another layout is on " + migplan.Names(different) + "."),
		panel.MenuItem(p.h, "To all, replacing it", "", toAll).DataSet("testid", "mig-apply-replace"),
	}
	if len(without) > 0 {
		items = append(items, panel.MenuItem(p.h, "To those without one", wording.Count(len(without), "GPU"), func() {
			apply(p.node.CopyTo(without, p.g), "This layout is now on "+migplan.Names(without)+" too.")
		}).DataSet("testid", "mig-apply-without"))
	}
	return []app.UI{panel.MenuButton(id, label).Class("small").DataSet("testid", id), panel.Menu(id, items...)}
}

func (p *planner) renderMeters() app.UI {
	var meters []app.UI
	for _, m := range migplan.Meters(p.g.Table, p.g.Layout) {
		fill := app.Span().Attr("style", fmt.Sprintf("width:%.1f%%", 100*min(m.Used/m.Total, 1)))
		meter := app.Div().Class("mig-meter").Role("meter").Aria("label", m.Label).
			Aria("valuenow", min(m.Used, m.Total)).Aria("valuemax", m.Total).Aria("valuetext", m.Text)
		if m.Used > m.Total {
			meter.Class("error")
		}
		meters = append(meters, meter.Body(app.Span().Class("muted").Text(m.Label), app.Span().Text(m.Text), app.Div().Body(fill)))
	}
	return app.Div().Class("mig-meters").DataSet("testid", "mig-meters").Body(meters...)
}
