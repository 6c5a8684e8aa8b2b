package topology

import (
	"fmt"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Tab is the Topology tab. The zero value is ready for use.
type Tab struct {
	generation int
	// gpu is the index of the GPU that is plotted and that faults go to.
	gpu   int
	clock clock
	scene panel.Memo[int, scene]
	plots panel.Memo[plotKey, []Plot]
}

// scene is what the tab works out from one revision of the documents.
type scene struct {
	diagram          *Diagram
	varies, injected bool
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "Topology" }

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	w := h.Workspace()
	board := w.Served()
	if board == nil {
		return panel.NoBoard(h)
	}
	if t.generation != w.Generation() {
		t.generation, t.gpu = w.Generation(), 0
		t.clock.pause()
	}
	t.gpu = min(t.gpu, board.Profile.Count()-1)
	s := t.scene.Get(w.Revision(), func() scene {
		overrides, findings := w.Checked().Overrides, w.Findings()
		if w.Stale() {
			findings = nil
		}
		return scene{Draw(board, overrides, findings), Varies(board, overrides), edit.HasFaults(overrides)}
	})
	return app.Div().Class("topology").Body(
		t.renderToolbar(h, s),
		app.Div().Class("stack padded").Body(t.renderDiagram(h, s.diagram), renderFaults(h, s.diagram), t.renderTime(h, s)),
	)
}

// change makes a change and shows the key at path in the editor, or says why it cannot be made.
func change(h panel.Host, c edit.Change, kind profile.Kind, path string) {
	w := h.Workspace()
	if err := w.Change(c); err != nil {
		h.Report(err)
	} else if at := w.Document(kind).Root.Get(path); at != nil {
		h.Jump(at.Mark())
	}
}

var styleLabels = map[edit.Style]string{edit.Pairs: "Bridged pairs", edit.Mesh: "Mesh", edit.Switches: "Switches"}

var faultLabels = map[edit.Fault]string{
	edit.LostGPU: "Lost GPU", edit.ECCErrors: "ECC errors", edit.UnhealthyFabric: "Unhealthy fabric",
	edit.DegradedBandwidth: "Degraded fabric bandwidth", edit.LinkErrors: "NVLink errors",
}

func (t *Tab) renderToolbar(h panel.Host, s scene) app.UI {
	var styles, gpus, faults []app.UI
	w := h.Workspace()
	for _, style := range edit.Styles() {
		styles = append(styles, panel.Button(h, styleLabels[style], func() {
			change(h, edit.Wire(w.Checked().Board, style), profile.KindProfile, "nvlink")
		}))
	}
	for index := range w.Served().Profile.Count() {
		gpus = append(gpus, app.Option().Value(index).Text(fmt.Sprint("GPU ", index)))
	}
	faults = append(faults, app.Div().Class("caption").Text(fmt.Sprint("Write an override for GPU ", t.gpu)))
	for _, fault := range edit.Faults() {
		faults = append(faults, panel.MenuItem(h, faultLabels[fault], "", func() {
			change(h, edit.Inject(w.Documents(), t.gpu, fault), profile.KindOverrides, fmt.Sprint("devices.", t.gpu))
		}))
	}
	faults = append(faults, app.Hr(), panel.MenuItem(h, "Clear injected faults", "on every GPU", func() {
		change(h, edit.ClearFaults(), profile.KindOverrides, "devices")
	}).Disabled(!s.injected))
	return app.Div().Class("toolbar").Body(
		app.Span().Class("muted").Text("Wire as"),
		app.Div().Class("segmented").Role("group").Aria("label", "Wire the GPUs as").DataSet("testid", "wire").Body(styles...),
		app.Span().Class("spacer"),
		app.Select().Aria("label", "GPU to plot and to inject faults into").
			DataSet("testid", "topology-gpu").Attr(panel.Shows(strconv.Itoa(t.gpu))).
			Attr(h.On("change", func(e panel.Event) {
				index, _ := strconv.Atoi(e.Value)
				t.gpu = max(index, 0)
			})).Body(gpus...),
		panel.MenuButton("inject", "Inject fault").DataSet("testid", "inject"),
		panel.Menu("inject", faults...),
	)
}

// tone returns the class for the gravest of some faults.
func tone(faults ...Fault) (class string) {
	for _, f := range faults {
		if f.Severe {
			return "error"
		}
		class = "warning"
	}
	return class
}

func renderFaults(h panel.Host, d *Diagram) app.UI {
	const most = 12
	var items []app.UI
	for _, f := range d.Faults[:min(len(d.Faults), most)] {
		items = append(items, app.Li().Body(panel.Clickable(h, func() { h.Jump(f.Source) }).Class("banner", tone(f)).
			Body(app.Span().Class("subject").Text(f.Subject), app.Span().Text(f.Text))))
	}
	if more := len(d.Faults) - most; more > 0 {
		items = append(items, app.Li().Class("muted").Text(fmt.Sprintf("And %d more.", more)))
	}
	if d.Omitted > 0 {
		omitted := fmt.Sprintf("There is no room to draw %d more of the switches and root complexes.", d.Omitted)
		items = append(items, app.Li().Class("muted").Text(omitted))
	}
	return app.Ul().Class("faults").Aria("label", "Faults").DataSet("testid", "topology-faults").Hidden(len(items) == 0).Body(items...)
}

// describe returns a part's summary with its first fault.
func describe(p *Part) string {
	if len(p.Faults) == 0 {
		return p.Summary
	}
	return p.Summary + ". Fault: " + p.Faults[0].Text
}
