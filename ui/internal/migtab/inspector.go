package migtab

import (
	"fmt"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

const (
	leftIcon  panel.Icon = "M9.5 4.5L6 8l3.5 3.5"
	rightIcon panel.Icon = "M6.5 4.5L10 8l-3.5 3.5"
	minusIcon panel.Icon = "M3 8h10"
)

// renderInspector offers what can be done with the selected instance. It keeps
// its place when there is none, so that the page does not jump.
func (p *planner) renderInspector() app.UI {
	box, which := app.Div().Class("mig-inspector").DataSet("testid", "mig-inspector"), p.selected()
	if which < 0 {
		advice := "Select an instance to split it. Drag it or use ← and → to move it, and Delete to remove it."
		if !p.g.On {
			advice = "MIG is off, so this layout is not in force."
		}
		if !p.g.On && len(p.g.Layout) == 0 {
			advice = "MIG is off. Adding an instance turns it on."
		}
		return box.Body(app.P().Class("muted small").Text(advice))
	}
	instance := p.g.Layout[which]
	step := func(icon panel.Icon, label string, direction int) app.UI {
		moved := migplan.Step(p.g.Table, p.g.Layout, which, direction)
		return panel.IconButton(p.h, icon, label, func() {
			if moved != nil {
				p.set(moved)
				p.instance = int(moved[which].Start) + 1
			}
		}).Class("small").Aria("disabled", moved == nil)
	}
	return box.Body(
		app.Div().Class("row").Body(
			app.Strong().Class("mono").Text(instance.Row.Name),
			app.Span().Class("muted small").Text(fmt.Sprintf("id %d · %d SMs", instance.ID, instance.Row.Multiprocessors)),
			step(leftIcon, "Move left", -1), step(rightIcon, "Move right", 1),
			panel.IconButton(p.h, panel.Trash, "Remove this instance", func() { p.remove(which) }).Class("small danger")),
		app.Div().Class("row mig-splits").Role("group").Aria("label", "Compute instances").
			Body(p.renderSplits(which), p.renderSteppers(which)))
}

func (p *planner) renderSplits(which int) app.UI {
	instance := p.g.Layout[which]
	isCurrent := func(split mig.Layout) bool { return migplan.SameWidths(split, instance.Computes) }
	choices := []app.UI{app.Span().Class("muted small").Text("Compute instances")}
	splits := append(migplan.Splits(instance.Row), nil)
	if !slices.ContainsFunc(splits, isCurrent) {
		splits = append(splits, instance.Computes)
	}
	for _, split := range splits {
		choices = append(choices, panel.Button(p.h, migplan.SplitLabel(split), func() {
			if !isCurrent(split) {
				p.set(migplan.Resplit(p.g.Layout, which, split))
			}
		}).Class("small").Aria("pressed", isCurrent(split)))
	}
	return app.Div().Body(choices...)
}

// renderSteppers adds and removes compute instances one by one, for the splits
// that leave slices spare. They are in a popover so that selecting an instance
// does not move the profiles below from under the pointer.
func (p *planner) renderSteppers(which int) app.UI {
	instance := p.g.Layout[which]
	var parts []app.UI
	for _, kind := range migplan.ComputeKinds(instance.Row) {
		if kind.Slices == instance.Row.Slices {
			continue
		}
		step := func(icon panel.Icon, verb string, change func(mig.Instance, *mig.Row) (mig.Layout, bool)) app.UI {
			split, possible := change(instance, kind)
			return panel.IconButton(p.h, icon, fmt.Sprintf("%s a %dc compute instance", verb, kind.Slices), func() {
				if possible {
					p.set(migplan.Resplit(p.g.Layout, which, split))
				}
			}).Class("small").Aria("disabled", !possible)
		}
		parts = append(parts, app.Span().Class("mig-stepper").Body(
			step(minusIcon, "Remove", migplan.OneFewer),
			app.Span().Text(fmt.Sprintf("%d × %dc", instance.Computes.Count(kind), kind.Slices)),
			step(panel.Plus, "Add", migplan.OneMore)))
	}
	if len(parts) == 0 {
		return app.Div().Hidden(true)
	}
	return app.Div().Body(panel.MenuButton("mig-steppers", "Custom").Class("small"),
		panel.Popover("mig-steppers", parts...).Class("popover"))
}
