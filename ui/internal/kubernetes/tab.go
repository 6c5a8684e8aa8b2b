// Package kubernetes is the tab that shows what Kubernetes will see of the board.
package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// Tab shows the node's resources or ResourceSlices, what will break, and its labels.
type Tab struct {
	generation int
	cached     panel.Memo[inputs, *result]
	values     values
	// unfolded names the resource or offer whose devices are showing, and device the DRA device chosen there.
	unfolded, device string
}

type inputs struct {
	revision int
	settings share.Kubernetes
}

// result is what the programs publish for the workspace.
type result struct {
	kube.View
	machine *kube.Machine
	setup   kube.Setup
	offers  []kube.Offer
}

// view is one rendering of the tab.
type view struct {
	*Tab
	*result
	host     panel.Host
	settings settings
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "Kubernetes" }

// compute returns nil if the workspace has no board that loads.
func compute(w *workspace.Workspace, s settings) *result {
	if w.Served() == nil {
		return nil
	}
	machine, err := cluster.Machine(w.Served(), cluster.Options(w.ServedOverrides()))
	if err != nil {
		return nil
	}
	r := &result{machine: machine, setup: s.setup(machine)}
	r.View = machine.View(r.setup)
	r.offers = kube.Offers(r.Slices)
	return r
}

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	w := h.Workspace()
	if t.generation != w.Generation() {
		*t = Tab{generation: w.Generation()}
	}
	s := settingsOf(w.State().Kubernetes)
	r := t.cached.Get(inputs{w.Revision(), w.State().Kubernetes}, func() *result { return compute(w, s) })
	if r == nil {
		return panel.NoBoard(h)
	}
	v := view{t, r, h, s}
	t.values.begin()
	devices := v.resources
	if s.DRA {
		devices = v.slices
	}
	sections := []app.UI{v.headline(), v.problems(), devices(), v.cluster(), v.labels(), versions()}
	t.values.end(h)
	return app.Div().Class("k8s").Body(v.toolbar(), app.Div().Class("k8s-body stack padded").Body(sections...), v.footer())
}

// headline says in one sentence what a pod can ask for.
func (v view) headline() app.UI {
	var items [][]app.UI
	add := func(name string, count int, origin kube.Origin) {
		number := v.value("count "+name, kube.Value{Text: fmt.Sprint(count), Origin: origin})
		items = append(items, []app.UI{number, app.Text(" × "), app.Code().Text(name)})
	}
	for _, r := range v.Resources {
		add(r.Name, r.Allocatable(), r.Origin)
	}
	for _, o := range v.offers {
		add(offerName(o), o.Count, o.Origin)
	}
	start, conjunction := "This node offers ", " and "
	if v.partitionable() {
		start, conjunction = "This node offers up to ", " or "
	}
	parts := []app.UI{app.Text(start)}
	for i, item := range items {
		if i > 0 && i == len(items)-1 {
			parts = append(parts, app.Text(conjunction))
		} else if i > 0 {
			parts = append(parts, app.Text(", "))
		}
		parts = append(parts, app.Span().Body(item...))
	}
	if len(items) == 0 {
		parts = append(parts, app.Text("no GPUs"))
	}
	return app.H2().Class("k8s-headline").DataSet("testid", "k8s-headline").Body(parts...)
}

func (v view) problems() app.UI {
	icons := map[finding.Severity]panel.Icon{finding.Error: panel.Error, finding.Warning: panel.Warning, finding.Hint: panel.Info}
	var banners []app.UI
	for _, p := range v.Problems {
		parts := []app.UI{
			icons[p.Severity].Render(),
			app.Span().Class("spacer").Body(app.Span().Class("visually-hidden").Text(p.Severity+": "), app.Text(p.Message())),
		}
		if p.File != "" && !v.outdated() {
			parts = append(parts, panel.Clickable(v.host, func() { v.host.Jump(p.Span) }).Class("link").
				Text(fmt.Sprintf("%s:%d", p.File, p.Start.Line)))
		}
		banners = append(banners, app.Li().Class("banner", string(p.Severity)).DataSet("problem", p.ID).Body(parts...))
	}
	return app.Ul().Class("k8s-problems stack").DataSet("testid", "k8s-problems").Hidden(len(banners) == 0).Body(banners...)
}

// outdated reports whether the result's spans point into a text that has since been broken.
func (v view) outdated() bool {
	w := v.host.Workspace()
	overrides := w.Checked().Overrides
	return w.Stale() || overrides != nil && !overrides.Doc.Loads()
}

func section(title string, actions []app.UI, body ...app.UI) app.HTMLSection {
	heading := app.Div().Class("row").Body(append([]app.UI{app.H3().Class("spacer").Text(title)}, actions...)...)
	return app.Section().Class("k8s-section").Body(append([]app.UI{heading}, body...)...)
}

func (v view) copyButton(label, what string, text func() string) app.HTMLButton {
	return panel.Button(v.host, label, func() { v.host.Copy(what, text()) }).Class("small")
}

func (v view) labels() app.UI {
	cells := make([]app.UI, 0, 2*len(v.Labels))
	// The dozen version labels sort first, and would push the GPUs' own out of sight.
	versionLabels := max(slices.IndexFunc(v.Labels, func(l kube.Label) bool { return !strings.HasPrefix(l.Key, "nvidia.com/cuda.") }), 0)
	for _, label := range slices.Concat(v.Labels[versionLabels:], v.Labels[:versionLabels]) {
		value := v.value(label.Key, label.Value)
		if !label.Valid() {
			value.Class("k8s-refused").Title("Kubernetes refuses this value")
		}
		cells = append(cells, app.Span().Text(label.Key), value)
	}
	copyAll := v.copyButton("Copy", "the labels", func() string {
		var text strings.Builder
		for _, label := range v.Labels {
			fmt.Fprintln(&text, label)
		}
		return text.String()
	}).Aria("label", "Copy the labels").Disabled(len(cells) == 0)
	return section("Node labels", []app.UI{copyAll},
		app.P().Class("muted").Hidden(len(cells) > 0).Text("GFD stops before it writes any."),
		app.Div().Class("k8s-pairs").DataSet("testid", "k8s-labels").Body(cells...))
}

func versions() app.UI {
	return app.P().Class("muted small").Text("This follows NVIDIA's GPU Feature Discovery (GFD) and device plugin " + kube.PluginVersion +
		", and its DRA driver " + kube.DRADriverVersion + ".")
}
