package topology

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

func number(value float64) string { return strconv.FormatFloat(value, 'f', 1, 64) }

func rectangle(x, y, width, height float64) app.HTMLElem {
	return panel.SVG("rect").Attr("x", number(x)).Attr("y", number(y)).Attr("width", number(width)).Attr("height", number(height))
}

func lettering(class, text string, x, y float64) app.UI {
	return panel.SVG("text").Class(class).Attr("x", number(x)).Attr("y", number(y)).Body(app.Text(text))
}

func (t *Tab) renderDiagram(h panel.Host, d *Diagram) app.UI {
	var frames, wires, labels, boxes []app.UI
	for i := range d.Frames {
		f := &d.Frames[i]
		name := lettering("name", f.Label, f.X+gap+2, f.Y+17)
		frames = append(frames, t.renderPart(h, &f.Part, true, rectangle(f.X, f.Y, f.Width, f.Height), name))
	}
	for i := range d.Wires {
		w := &d.Wires[i]
		// A wide, unseen copy of the line makes it easy to point at.
		reach := panel.SVG("path").Class("reach").Attr("d", w.Path)
		wire := t.renderPart(h, &w.Part, !w.Implied, reach, panel.SVG("path").Class("line").Attr("d", w.Path))
		if w.Down {
			wire.Class("down")
		}
		wires = append(wires, wire)
		if w.Label != "" {
			width := 10 + 6.2*float64(utf8.RuneCountInString(w.Label))
			plate := rectangle(w.LabelX-width/2, w.LabelY-8, width, 16)
			labels = append(labels, t.renderPart(h, &w.Part, false, plate, lettering("detail", w.Label, w.LabelX, w.LabelY)))
		}
	}
	for i := range d.Boxes {
		boxes = append(boxes, t.renderBox(h, &d.Boxes[i]))
	}
	return app.Div().Class("scroll-x").Body(
		panel.SVG("svg").Class("diagram").Attr("viewBox", "0 0 "+number(d.Width)+" "+number(d.Height)).
			Style("max-width", number(1.25*d.Width)+"px").Style("min-width", number(0.8*d.Width)+"px").
			Role("group").Aria("label", "The node's wiring").DataSet("testid", "topology").
			Body(panel.SVG("g").Body(frames...), panel.SVG("g").Body(wires...),
				panel.SVG("g").Body(labels...), panel.SVG("g").Body(boxes...)))
}

func (t *Tab) renderBox(h panel.Host, b *Box) app.UI {
	x, y := b.X+b.Width/2, b.Y+b.Height/2
	shapes := []app.UI{rectangle(b.X, b.Y, b.Width, b.Height), lettering("name", b.Label, x, y)}
	if b.Detail != "" {
		shapes = []app.UI{shapes[0], lettering("name", b.Label, x, y-7), lettering("detail", b.Detail, x, y+8)}
	}
	// A fault is marked by a shape as well as by colour.
	if len(b.Faults) > 0 {
		corner := b.X + b.Width - 3
		shapes = append(shapes, rectangle(corner-8, b.Y-6, 16, 16).Class("mark"), lettering("mark", "!", corner, b.Y+2))
	}
	box := t.renderPart(h, &b.Part, true, shapes...)
	if b.Kind == GPU && b.GPUs[0] == t.gpu {
		box.Class("chosen")
	}
	return box
}

// renderPart groups shapes so that a click leads to the part's YAML. Parts that
// lead where another one does are left out of the keyboard's way.
func (t *Tab) renderPart(h panel.Host, p *Part, focusable bool, shapes ...app.UI) app.HTMLElem {
	open := func() {
		if p.Kind == GPU {
			t.gpu = p.GPUs[0]
		}
		h.Jump(p.Source)
	}
	group := panel.SVG("g").Class("part", string(p.Kind), tone(p.Faults...)).Attr(h.On("click", func(panel.Event) { open() })).
		Body(append([]app.UI{panel.SVG("title").Body(app.Text(describe(p)))}, shapes...)...)
	for _, gpu := range p.GPUs {
		group.Class(fmt.Sprint("of-", gpu))
	}
	if !focusable {
		return group.Aria("hidden", true)
	}
	// The title names the button. The jump moves the focus to the editor, where a key that is still down would type.
	return group.Role("button").TabIndex(0).
		Attr(h.On("keydown", onActivation(panel.Event.PreventDefault))).
		Attr(h.On("keyup", onActivation(func(panel.Event) { open() })))
}

// onActivation limits a handler to the keys that press a button.
func onActivation(handle func(panel.Event)) func(panel.Event) {
	return func(e panel.Event) {
		if e.Key == "Enter" || e.Key == " " {
			handle(e)
		}
	}
}
