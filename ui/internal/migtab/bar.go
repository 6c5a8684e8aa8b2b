package migtab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// drag is an instance that the pointer is holding.
type drag struct {
	// of is the GPU as it was read when the drag began.
	of    *migplan.GPU
	which int
	// fromX is where the pointer went down, and unitWidth a unit's width, in pixels.
	fromX, unitWidth float64
	// preview is the layout if it were let go now.
	preview mig.Layout
}

func (d *drag) follow(e panel.Event) {
	position := float64(d.of.Layout[d.which].Start) + (e.DOM.Get("clientX").Float()-d.fromX)/d.unitWidth
	d.preview = migplan.Drag(d.of.Table, d.of.Layout, d.which, position)
}

// selected returns the selected instance's position in the layout, or -1.
func (p *planner) selected() int {
	return slices.IndexFunc(p.g.Layout, func(i mig.Instance) bool { return int(i.Start) == p.instance-1 })
}

func (p *planner) focus(instance mig.Instance) {
	p.instance = int(instance.Start) + 1
	p.h.Focus(fmt.Sprintf(`.mig-instance[data-start="%d"]`, instance.Start))
}

func (p *planner) renderBar() app.UI {
	if p.drag != nil && p.drag.of != p.g {
		p.drag = nil
	}
	shown := p.g.Layout
	if p.drag != nil {
		shown = p.drag.preview
	}
	var blocks []app.UI
	// The elements keep their order during a drag, so that each keeps its instance.
	for _, instance := range p.g.Layout.ByStart() {
		which := slices.IndexFunc(p.g.Layout, func(i mig.Instance) bool { return i.Start == instance.Start })
		blocks = append(blocks, p.renderInstance(which, shown[which].Placement))
	}
	if len(blocks) == 0 {
		blocks = append(blocks, app.P().Class("muted").Text("No instances yet. Add one below, or pick a full layout."))
	}
	bar := app.Div().Class("mig-bar").Role("group").Aria("label", "Instances").DataSet("testid", "mig-bar").
		Attr("style", fmt.Sprint("--units:", p.g.Table.Units))
	if p.drag != nil {
		bar.Class("dragging")
	}
	return bar.Body(blocks...)
}

func (p *planner) renderInstance(which int, at profile.Placement) app.UI {
	instance := p.g.Layout[which]
	computes := make([]app.UI, len(instance.Computes))
	for i, ci := range instance.Computes {
		computes[i] = app.Span().Attr(place(ci.Placement, instance.Row.Slices)).Text(fmt.Sprintf("%dc", ci.Row.Slices))
	}
	block := app.Button().Type("button").Class("mig-instance", tint(instance.Row.Index)).Attr(place(at, p.g.Table.Units)).
		DataSet("start", instance.Start).Aria("pressed", which == p.selected()).Aria("keyshortcuts", "ArrowLeft ArrowRight Delete").
		Aria("label", fmt.Sprintf("%s, compute instances: %s", instance, migplan.SplitLabel(instance.Computes))).Title(instance.Row.Name).
		Attr(p.h.On("click", func(e panel.Event) {
			// A pointer has already chosen, and may have moved what was here.
			if e.DOM == nil || e.DOM.Get("detail").Int() == 0 {
				p.focus(instance)
			}
		})).
		Attr(p.h.On("keydown", func(e panel.Event) { p.press(e, which) })).
		Attr(p.h.On("pointerdown", func(e panel.Event) { p.grab(e, which) })).
		Attr(p.h.On("pointerup", p.drop)).
		Attr(p.h.On("pointercancel", func(panel.Event) { p.drag = nil }))
	if p.drag != nil {
		block.Attr(p.h.On("pointermove", func(e panel.Event) {
			if p.drag != nil {
				p.drag.follow(e)
			}
		}))
	}
	return block.Body(
		renderName(instance.Row.Name),
		app.Span().Class("small").Text(gibibytes(instance.Row.MemoryMiB)),
		app.Span().Class("mig-computes").Body(computes...))
}

// renderName writes a profile's name so that it can wrap before a suffix such as +me, and nowhere else.
func renderName(name string) app.UI {
	end := strings.IndexAny(name, "+-")
	if end <= 0 {
		end = len(name)
	}
	return app.Span().Class("mig-title").Body(app.Span().Text(name[:end]), app.Span().Text(name[end:]))
}

func (p *planner) grab(e panel.Event, which int) {
	if e.DOM.Get("button").Int() != 0 || p.h.Workspace().Stale() {
		return
	}
	p.focus(p.g.Layout[which])
	e.Element.Call("setPointerCapture", e.DOM.Get("pointerId"))
	width := e.Element.Get("parentElement").Get("clientWidth").Float()
	x := e.DOM.Get("clientX").Float()
	p.drag = &drag{of: p.g, which: which, fromX: x, unitWidth: width / float64(p.g.Table.Units), preview: p.g.Layout}
}

func (p *planner) drop(e panel.Event) {
	d := p.drag
	if p.drag = nil; d == nil || d.of != p.g {
		return
	}
	if d.follow(e); d.preview[d.which].Start != p.g.Layout[d.which].Start {
		p.set(d.preview)
		p.focus(d.preview[d.which])
	}
}

func (p *planner) press(e panel.Event, which int) {
	switch direction := map[string]int{"ArrowLeft": -1, "ArrowRight": 1}[e.Key]; {
	case e.Key == "Escape":
		p.drag = nil
	case e.Key == "Delete" || e.Key == "Backspace":
		p.remove(which)
	case direction == 0:
		return
	default:
		if moved := migplan.Step(p.g.Table, p.g.Layout, which, direction); moved != nil {
			p.set(moved)
			p.focus(moved[which])
		}
	}
	e.PreventDefault()
}

// remove takes out an instance and passes the focus to its neighbour.
func (p *planner) remove(which int) {
	gone, rest := p.g.Layout[which], slices.Delete(slices.Clone(p.g.Layout), which, which+1)
	p.set(rest)
	p.instance = 0
	p.h.Focus(".mig-name")
	for _, instance := range rest.ByStart() {
		if p.focus(instance); instance.Start > gone.Start {
			break
		}
	}
}
