package terminal

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// view is a command that one click gives.
type view struct{ label, args string }

func (v view) line() string {
	if v.args == "" {
		return program
	}
	return program + " " + v.args
}

var (
	commonViews = []view{
		{"Summary", ""},
		{"List", "-L"},
		{"Report", "-q"},
		{"XML", "-q -x"},
		{"CSV", "--query-gpu=index,name,memory.total,power.limit,temperature.gpu --format=csv"},
		{"Matrix", "topo -m"},
		{"Links", "nvlink -s"},
	}
	furtherViews = []view{
		{"Power and clocks", "-q -d POWER,CLOCK"},
		{"ECC errors", "-q -d ECC"},
		{"Device monitor", "dmon -c 5"},
		{"Process monitor", "pmon -c 1"},
		{"Peer to peer", "topo -p2p r"},
		{"NVLink errors", "nvlink -e"},
		{"MIG profiles", "mig -lgip"},
		{"MIG placements", "mig -lgipp"},
		{"GPU instances", "mig -lgi"},
		{"Compute instances", "mig -lci"},
		{"Every command", "-h"},
	}
	// setterBeginnings are typed but not run.
	setterBeginnings = []view{
		{"Limit the power", "-i 0 -pl "},
		{"Lock the clocks", "-i 0 -lgc "},
		{"Turn MIG on", "-i 0 -mig 1"},
		{"Create MIG devices", "mig -i 0 -C -cgi "},
	}
)

func (t *Tab) renderViews(h panel.Host) app.UI {
	const menuID = "smi-views"
	running, err := arguments(t.command)
	var buttons []app.UI
	for _, v := range commonViews {
		args, _ := arguments(v.args)
		showing := t.once == nil && err == nil && slices.Equal(args, running)
		buttons = append(buttons, panel.Button(h, v.label, func() { t.enter(h, v.line()) }).
			Class("quiet small").Title(v.line()).Aria("pressed", strconv.FormatBool(showing)))
	}
	more := t.more.Render(h, menuID, func() []app.UI { return t.furtherItems(h) })
	return app.Div().Class("terminal-views").Role("group").Aria("label", "Views").Body(append(buttons,
		panel.MenuButton(menuID, "More").Class("quiet small"), more, app.Span().Class("spacer"), t.renderLayout(h))...)
}

func (t *Tab) furtherItems(h panel.Host) (items []app.UI) {
	for _, v := range furtherViews {
		items = append(items, panel.MenuItem(h, v.label, v.args, func() { t.enter(h, v.line()) }))
	}
	items = append(items, app.Hr(), app.Div().Class("caption").Text("Type a setter"))
	for _, v := range setterBeginnings {
		items = append(items, panel.MenuItem(h, v.label, v.args, func() {
			t.prompt.put(v.line())
			h.Focus("#" + inputID)
		}))
	}
	return items
}

func (t *Tab) renderLayout(h panel.Host) app.UI {
	w := h.Workspace()
	layout, automatic := layoutOf(w), "By driver"
	if used := t.live.result.Layout; layout == smi.LayoutAuto && used != smi.LayoutAuto {
		automatic += " (" + string(used) + ")"
	}
	// go-app drops an empty value, so the first has a name.
	const auto = "auto"
	options := []app.UI{app.Option().Value(auto).Text(automatic)}
	for _, choice := range smi.Layouts() {
		options = append(options, app.Option().Value(string(choice)).Text(choice))
	}
	menu := app.Select().DataSet("testid", "smi-layout").Attr(panel.Shows(cmp.Or(string(layout), auto))).
		Attr(h.On("change", func(e panel.Event) {
			chosen, _ := smi.ParseLayout(e.Value)
			w.SetLayout(string(chosen))
		}))
	return app.Label().Class("terminal-layout").Body(app.Span().Text("Layout"), menu.Body(options...))
}
