// Package panel is what a result tab is written against: the page as a [Host],
// and the controls that all tabs share.
//
// A tab is a plain struct, not a go-app component. The page renders it after
// every event while it is showing, and never otherwise. Keep costly results in
// a [Memo].
package panel

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// Tab is one of the result tabs.
type Tab interface {
	// Title is the tab's label. In lower case after "tab-", it is its data-testid.
	Title() string
	// Render returns the tab's content, which goes in a scrolling flex column.
	Render(Host) app.UI
}

// Importer takes the files that it recognises among those opened, dropped or
// pasted together, and returns the rest. Pasted text has no name.
type Importer func(h Host, files []profile.Source) (rest []profile.Source)

// Guide walks the user through an import, in a card below the results.
type Guide interface {
	// Begin is called when the user asks to import.
	Begin()
	// Render returns the card, or an empty element.
	Render(Host) app.UI
}

// Host is the page. Call it only from Render, a handler or an Importer.
type Host interface {
	// Workspace is the state. All that one handler changes in its documents
	// reaches the editor as one step to undo.
	Workspace() *workspace.Workspace
	// On returns an attribute that handles an event, in place of go-app's
	// handlers, which keep their first closure and let a panic end the page:
	//
	//	app.Button().Attr(h.On("click", func(panel.Event) { ... }))
	//
	// Of nested elements that handle an event, only the innermost does.
	On(event string, handle func(Event)) (name string, value any)
	// After runs a handler once, after a delay.
	After(delay time.Duration, handle func())
	// Focus moves the focus to the element that a CSS selector finds after the next render.
	Focus(selector string)

	// Jump shows a span in the editor.
	Jump(span finding.Span)
	// Show brings the tab with this title to the front.
	Show(title string)
	// Showing reports whether the tab with this title is at the front.
	Showing(title string) bool
	// Open starts a new draft. The current one is kept.
	Open(title string, state share.Workspace)

	// ChooseFiles shows the browser's file chooser. What is chosen goes to take,
	// or with nil is opened as any other file is.
	ChooseFiles(take func([]profile.Source))

	// Setting returns a text that outlasts a reload and belongs to no draft, or "".
	Setting(name string) string
	// SetSetting keeps one. If the browser's storage refuses it, it lasts while the page is open.
	SetSetting(name, value string)

	// Copy puts text on the clipboard, and tells the user "Copied " + what.
	Copy(what, text string)
	Download(name string, data []byte)
	// Notify shows a message for a few seconds.
	Notify(message string)
	// Report shows an error until it is dismissed. A nil error shows nothing.
	Report(err error)
}

// Event is a DOM event.
type Event struct {
	// Value is a form control's value, or the empty string.
	Value string
	// Checked is a checkbox's state.
	Checked bool
	// Key is a keyboard event's key, such as "Enter" or "ArrowLeft".
	Key string
	// DOM is the event itself and Element the one that handles it. Both are nil in native tests.
	DOM, Element app.Value
}

// Opens reports whether a popover's beforetoggle event is for opening it.
func (e Event) Opens() bool { return e.DOM != nil && e.DOM.Get("newState").String() == "open" }

// PreventDefault keeps the browser from acting on the event.
func (e Event) PreventDefault() {
	if e.DOM != nil {
		e.DOM.Call("preventDefault")
	}
}

// Commit ends the edit of a field during its input event, as leaving it would.
// The next render then replaces what was typed with what the field [Shows].
func (e Event) Commit() {
	if e.Element != nil {
		e.Element.Call("dispatchEvent", app.Window().Get("Event").New("change"))
	}
}

// Memo keeps one result for as long as its key stays the same. The zero value is empty.
type Memo[Key comparable, Result any] struct {
	key    Key
	result Result
	filled bool
}

// Get returns the result for key, computing it unless it was the last one asked for.
func (m *Memo[Key, Result]) Get(key Key, compute func() Result) Result {
	if !m.filled || m.key != key {
		m.result, m.key, m.filled = compute(), key, true
	}
	return m.result
}
