package panel

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// The classes that these controls use, and others for layout, tables and
// forms, are in web/css/base/2-controls.css.

// Clickable returns a button with no look or content of its own.
func Clickable(h Host, click func()) app.HTMLButton {
	return app.Button().Type("button").Attr(h.On("click", func(Event) { click() }))
}

// Button returns a button. Add the class "primary", "quiet", "danger" or "small" to it.
func Button(h Host, label string, click func()) app.HTMLButton {
	return Clickable(h, click).Class("button").Text(label)
}

// IconButton returns a button that shows only an icon. Its label is its tooltip.
func IconButton(h Host, icon Icon, label string, click func()) app.HTMLButton {
	return Button(h, "", click).Class("quiet square").Title(label).Aria("label", label).Body(icon.Render())
}

// Shows returns the attribute that gives an input or select its value, and puts
// that back after a change that was not taken. go-app's Value cannot empty a
// field, so one that is reused for another key would keep the old text.
//
//	app.Input().Attr(panel.Shows(text))
func Shows(value string) (string, any) {
	// go-app trims an attribute, so the value is fenced on both sides.
	return "data-shows", "=" + value + "="
}

// PasteReplaces returns the attribute of a field that holds one pasted thing, so that a second paste replaces the first.
func PasteReplaces() (string, any) { return "data-paste-replaces", "true" }

// Checkbox returns a checkbox with its label.
func Checkbox(h Host, label, testID string, checked bool, set func(checked bool)) app.UI {
	return app.Label().Class("checkbox").Body(
		app.Input().Type("checkbox").Checked(checked).DataSet("testid", testID).
			Attr(h.On("change", func(e Event) { set(e.Checked) })),
		app.Span().Text(label))
}

// Badge returns a small label. The tone is a finding's severity, "ok", "accent" or "".
func Badge[Tone ~string](tone Tone, text string) app.HTMLSpan {
	return app.Span().Class("badge", string(tone)).Text(text)
}

// Empty returns what a tab shows when it has nothing to show: why, and what to do about it.
func Empty(title, advice string, actions ...app.UI) app.UI {
	return app.Div().Class("empty").Body(app.H2().Text(title), app.P().Text(advice), app.Div().Class("row").Body(actions...))
}

// NoBoard is what a tab shows while the workspace has no node.
func NoBoard(h Host) app.UI {
	if h.Workspace().Checked().Board.Doc == nil {
		return Empty("No profile yet", "A MIG table alone describes no GPU. Open or write its profile to see the result.")
	}
	return Empty("The board does not load", "Fix the errors under Problems, and the result appears here.")
}

// MenuButton returns the button that opens the Menu or Popover with this id.
func MenuButton(id, label string) app.HTMLButton {
	return app.Button().Type("button").Class("button").Attr("popovertarget", id).Body(app.Span().Text(label), Chevron.Render())
}

// Popover returns a box that opens under its MenuButton, and closes on Escape
// or a click elsewhere.
func Popover(id string, body ...app.UI) app.HTMLDiv {
	return app.Div().ID(id).Attr("popover", "auto").Body(body...)
}

// Menu returns a Popover of MenuItems.
func Menu(id string, items ...app.UI) app.HTMLDiv { return Popover(id, items...).Class("menu") }

// LongMenu is a Menu that has entries only while it is open, and so costs
// nothing at other renders. The zero value is closed.
type LongMenu struct{ open bool }

// Render returns the menu.
func (m *LongMenu) Render(h Host, id string, items func() []app.UI) app.UI {
	menu := Menu(id).Attr(h.On("beforetoggle", func(e Event) { m.open = e.Opens() }))
	// Without a browser, nothing opens it.
	if m.open || app.IsServer {
		menu.Body(items()...)
	}
	return menu
}

// MenuItem returns an entry of a Menu, with a detail at its right. Choosing it closes the menu.
func MenuItem(h Host, label, detail string, choose func()) app.HTMLButton {
	return Clickable(h, choose).Class("menu-item").Body(app.Span().Text(label), app.Span().Class("muted").Text(detail))
}

// Dialog returns a modal dialog, which is open for as long as it is rendered.
// closed is called on Escape, and has to make the next render leave it out.
func Dialog(h Host, title string, closed func(), body ...app.UI) app.UI {
	return app.Dialog().Aria("label", title).Attr(h.On("close", func(Event) { closed() })).
		Body(app.Div().Class("stack").Body(append([]app.UI{app.H2().Text(title)}, body...)...))
}
