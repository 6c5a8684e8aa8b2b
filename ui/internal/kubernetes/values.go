package kubernetes

import (
	"cmp"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// values follows what the tab shows from one render to the next, each value under an id of its own.
type values struct {
	shown, before map[string]kube.Value
	// flashing holds the values that the last change touched, and changed those of this render.
	flashing, changed map[string]bool
	// changes counts the renders that changed a value.
	changes int
	// picked is the id of the value that the footer explains.
	picked string
}

func (all *values) begin() {
	all.before, all.shown, all.changed = all.shown, make(map[string]kube.Value, len(all.shown)), map[string]bool{}
}

// show notes a value, and returns the class that makes it flash if it has just changed.
func (all *values) show(id string, value kube.Value) (class string) {
	all.shown[id] = value
	if was, known := all.before[id]; known && was.Text != value.Text {
		all.changed[id] = true
		return panel.FlashClass(all.changes + 1)
	}
	if all.flashing[id] {
		return panel.FlashClass(all.changes)
	}
	return ""
}

func (all *values) end(h panel.Host) {
	if len(all.changed) == 0 {
		return
	}
	all.changes++
	change := all.changes
	all.flashing = all.changed
	h.After(panel.FlashTime, func() {
		if all.changes == change {
			all.flashing = nil
		}
	})
}

// value returns a value that leads to the key behind it.
func (v view) value(id string, value kube.Value) app.HTMLButton {
	class := "k8s-value " + v.values.show(id, value)
	if id == v.values.picked {
		class += " picked"
	}
	return panel.Clickable(v.host, func() {
		v.values.picked = id
		if site := v.machine.Explain(value.Origin).Site; site != nil && !v.outdated() {
			v.host.Jump(site.Mark())
		}
	}).Class(class).Text(cmp.Or(value.Text, `""`))
}

func (v view) footer() app.UI {
	parts := []app.UI{app.Span().Class("muted").Text("Click a value to go to its key.")}
	if value, showing := v.values.shown[v.values.picked]; showing {
		why := v.machine.Explain(value.Origin)
		if why.Site != nil && v.outdated() {
			why.Text += " Fix the errors under Problems to jump there."
		}
		parts = []app.UI{app.Code().Text(value.Text), app.Span().Text(why.Text)}
	}
	return app.P().Class("k8s-foot row small").Role("status").DataSet("testid", "k8s-note").Body(parts...)
}
