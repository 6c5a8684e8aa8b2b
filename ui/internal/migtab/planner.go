package migtab

import (
	"cmp"
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/migplan"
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
	parts := []app.UI{p.renderGPUs(), p.renderOverrides()}
	if p.g.Table == nil {
		parts = append(parts, panel.Empty(fmt.Sprintf("GPU %d has no MIG table", p.g.Index), "It does not support MIG. Choose another GPU above."))
	} else {
		parts = append(parts, p.renderCard(), p.renderPalette(), p.renderGallery())
	}
	// What is drawn from an earlier text cannot be edited in this one.
	return app.FieldSet().Class("mig-body stack padded").Disabled(p.h.Workspace().Stale()).Aria("label", "GPU layouts").Body(parts...)
}

// edit changes the profile, unless it has changed since this render.
func (p *planner) edit(change func(*profile.Editor)) bool {
	w := p.h.Workspace()
	if w.Checked().Board != p.node.Board {
		return false
	}
	err := w.Edit(profile.KindProfile, change)
	p.h.Report(err)
	return err == nil
}

// set gives the GPU a layout. The first instance turns MIG on.
func (p *planner) set(layout mig.Layout) {
	on := p.g.On || len(p.g.Layout) == 0 && len(layout) > 0
	if skipped := p.g.Skipped(); p.edit(func(e *profile.Editor) { p.node.Set(e, p.g, on, layout) }) && len(skipped) > 0 {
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
	block, on, layout := p.g.Overridden(w.Checked().Overrides)
	if block == nil || p.g.Table == nil {
		return app.Div().Hidden(true)
	}
	state := "MIG off"
	if on {
		state = cmp.Or(layout.ByStart().String(), "MIG on with no instances")
	}
	parts := []app.UI{panel.Info.Render(), app.Span().Class("spacer").Text(fmt.Sprintf("The overrides give this GPU %s, in place of the profile's layout below.", state))}
	if path := block.Path(); path == fmt.Sprintf("devices.%d.mig", p.g.Index) {
		discard := func() { p.h.Report(w.Edit(profile.KindOverrides, func(e *profile.Editor) { e.Prune(path) })) }
		keep := func() {
			if p.edit(func(e *profile.Editor) { p.node.Set(e, p.g, on, layout) }) {
				discard()
			}
		}
		parts = append(parts, panel.Button(p.h, "Move to the profile", keep).Class("small"), panel.Button(p.h, "Discard", discard).Class("small"))
	}
	parts = append(parts, panel.Button(p.h, "Show", func() { p.h.Jump(block.Mark()) }).Class("quiet small"))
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
	return card.Body(p.renderHead(), problems(p.h, found), app.Div().Body(ruler(p.g.Table.Units), line(p.renderMeters(), p.renderBar())), p.renderInspector())
}

func (p *planner) renderHead() app.UI {
	g := p.g
	mode := func(label string, on bool) app.UI {
		return panel.Button(p.h, label, func() {
			if on != g.On {
				p.edit(func(e *profile.Editor) { p.node.SetMode(e, g, on) })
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
		all := panel.Button(p.h, "Apply to all GPUs", func() {
			if p.edit(func(e *profile.Editor) { p.node.SetAll(e, g) }) {
				p.h.Notify(fmt.Sprintf("All %d GPUs now take this layout from device_defaults", len(p.node.GPUs)))
				p.h.Focus(`.mig-gpu[aria-pressed="true"]`)
			}
		}).Class("small").DataSet("testid", "mig-apply-all")
		if !p.node.Alike() {
			all.Disabled(true).Title("The GPUs have different MIG tables")
		} else if p.node.Uniform() {
			all.Disabled(true).Title("Every GPU already has this layout")
		}
		head = append(head, all)
	}
	return app.Div().Class("row").Body(head...)
}

func (p *planner) renderMeters() app.UI {
	var meters []app.UI
	for _, m := range migplan.Meters(p.g.Table, p.g.Layout) {
		fill := app.Span().Attr("style", fmt.Sprintf("width:%.1f%%", 100*min(m.Used/m.Total, 1)))
		meter := app.Div().Class("mig-meter").Role("meter").Aria("label", m.Label).Aria("valuenow", min(m.Used, m.Total)).Aria("valuemax", m.Total).Aria("valuetext", m.Text)
		if m.Used > m.Total {
			meter.Class("error")
		}
		meters = append(meters, meter.Body(app.Span().Class("muted").Text(m.Label), app.Span().Text(m.Text), app.Div().Body(fill)))
	}
	return app.Div().Class("mig-meters").DataSet("testid", "mig-meters").Body(meters...)
}
