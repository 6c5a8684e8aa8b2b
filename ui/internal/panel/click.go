package panel

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// KeepsClicks returns an attribute for an element that holds both text fields and
// buttons. Pressing a button ends the edit of a field, and the render that follows
// may move the button from under the pointer. With this attribute the button
// captures the pointer, and so still gets the click.
func KeepsClicks(h Host) (string, any) {
	return h.On("pointerdown", func(e Event) {
		if e.DOM == nil || app.Window().Get("document").Get("activeElement").Get("tagName").String() != "INPUT" {
			return
		}
		if button := e.DOM.Get("target").Call("closest", "button"); button.Truthy() {
			button.Call("setPointerCapture", e.DOM.Get("pointerId"))
		}
	})
}
