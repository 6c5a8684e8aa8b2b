package terminal

import (
	"unicode/utf16"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// caretAt returns how much of the handling element's text lies before a click.
// A click that ends a selection is on no value.
func caretAt(e panel.Event) (caret int, found bool) {
	document := app.Window().Get("document")
	if e.DOM == nil || !document.Call("getSelection").Get("isCollapsed").Bool() {
		return 0, false
	}
	// Older browsers have only the second way.
	for _, way := range []struct{ method, node, offset string }{
		{"caretPositionFromPoint", "offsetNode", "offset"},
		{"caretRangeFromPoint", "startContainer", "startOffset"},
	} {
		if !document.Get(way.method).Truthy() {
			continue
		}
		at := document.Call(way.method, e.DOM.Get("clientX").Float(), e.DOM.Get("clientY").Float())
		if !at.Truthy() || !e.Element.Call("contains", at.Get(way.node)).Bool() {
			break
		}
		before := document.Call("createRange")
		before.Call("setStart", e.Element, 0)
		before.Call("setEnd", at.Get(way.node), at.Get(way.offset).Int())
		return len(utf16.Encode([]rune(before.Call("toString").String()))), true
	}
	return 0, false
}

// pick explains the value at a caret, and jumps to its key.
func (t *Tab) pick(h panel.Host, caret int) {
	t.picked = 0
	if index, found := t.screen().valueAt(caret); found {
		t.picked = index + 1
		t.jump(h)
	}
}

// step does for the keyboard what pick does for the mouse.
func (t *Tab) step(h panel.Host, e panel.Event) {
	count := len(t.screen().values)
	switch {
	case count == 0 || modified(e):
		return
	case e.Key == "n":
		t.picked = t.picked%count + 1
	case e.Key == "p":
		t.picked = (max(t.picked, 1)+count-2)%count + 1
	case e.Key == "Enter" && t.picked > 0:
		t.jump(h)
	default:
		return
	}
	e.PreventDefault()
	if app.IsClient && e.Key != "Enter" {
		h.After(0, func() {
			if picked := e.Element.Call("querySelector", ".picked"); picked.Truthy() {
				picked.Call("scrollIntoView", map[string]any{"block": "nearest", "inline": "nearest"})
			}
		})
	}
}

func (t *Tab) explanation() engine.Explanation {
	s := t.screen()
	return s.node.Explain(s.values[t.picked-1].Reading)
}

// outdated says whether an explanation points into a text that has since been broken.
func (t *Tab) outdated(h panel.Host, why engine.Explanation) bool {
	return h.Workspace().Stale() || why.Cause == engine.FromOverrides && t.screen().node.OverridesFault() != nil
}

func (t *Tab) jump(h panel.Host) {
	if why := t.explanation(); why.Site != nil && !t.outdated(h, why) {
		h.Jump(why.Site.Mark())
	}
}

// renderPicked says what lies behind the picked value.
func (t *Tab) renderPicked(h panel.Host) []app.UI {
	s, why := t.screen(), t.explanation()
	value := s.values[t.picked-1]
	parts := []app.UI{app.Code().Text(s.shown(value))}
	if value.Return != nvml.SUCCESS && why.Cause != engine.FromProfile && why.Cause != engine.FromOverrides {
		parts = append(parts, panel.Badge("warning", string(why.Cause)))
	}
	if why.Site != nil && t.outdated(h, why) {
		why.Text += " Fix the errors under Problems to jump there."
	}
	return append(parts, app.Span().Text(why.Text))
}
