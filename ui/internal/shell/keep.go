package shell

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/ui/internal/drafts"
)

// saveDelay gathers a burst of typing into one write. Leaving the page saves at once.
const saveDelay = 400 * time.Millisecond

var errNotStored = errors.New("the browser's storage is full or turned off, " +
	"so this draft lasts only while the page is open; export or share it")

// saving is how the current draft stands with the storage.
type saving struct {
	// due is set while a change waits to be written, and refused if the last write failed.
	due, refused bool
}

// keep copies the workspace into the draft, and takes a link that no longer matches it out of the address bar.
func (p *page) keep() {
	if state := p.workspace.State(); state != p.draft.State {
		p.draft.State = state
		p.setLink("")
		p.saveSoon()
	}
}

func (p *page) saveSoon() {
	if !p.saving.due {
		p.saving.due = true
		p.After(saveDelay, func() { p.saveNow() })
	}
}

// saveNow stores the draft, and reports whether leaving the page would lose nothing.
func (p *page) saveNow() bool {
	p.keep()
	id, title := p.draft.ID, p.draft.Title
	refused := !p.shelf.Save(p.draft) && p.draft.Edited()
	if p.draft.ID != id {
		p.showTitle()
		text := fmt.Sprintf("Another tab has edited %s too. This tab's version is now %s, and both are under Drafts.", title, p.draft.Title)
		p.post(&notice{text: text, general: true}, 0)
	}
	if refused && !p.saving.refused {
		p.Report(errNotStored)
	}
	p.saving = saving{refused: refused}
	return p.shelf.Safe()
}

func (p *page) setLink(fragment string) {
	if fragment != p.link {
		p.link = fragment
		glue().Get("location").Call("setFragment", fragment)
	}
}

// switchTo makes a draft the current one. The one before stays on the shelf.
func (p *page) switchTo(d *drafts.Draft) {
	// What was said about the last board no longer holds.
	p.notices = slices.DeleteFunc(p.notices, func(n *notice) bool { return !n.general })
	if before := p.draft; before != nil {
		p.saveNow()
		p.offerReturn(before)
	}
	if d.Unreadable {
		d = p.shelf.Begin("Salvaged text", d.State, false)
	}
	p.draft, p.saving = d, saving{}
	p.workspace.Replace(d.State)
	p.editor.shown = profile.KindProfile
	if d.State.Profile.Blank() && !d.State.Table.Blank() {
		p.editor.shown = profile.KindMIG
	}
	p.setLink("")
	p.showTitle()
	if p.ctx.Context == nil {
		// The page is starting, and has more pressing things to do.
		p.After(saveDelay, p.saveAndTidy)
	} else {
		p.saveAndTidy()
	}
}

// offerReturn says what has become of the edits to the draft that is being left.
func (p *page) offerReturn(left *drafts.Draft) {
	n := &notice{offer: "Go back", accept: func() { p.switchTo(left) }}
	switch {
	case p.saving.refused:
		n.text, n.fault = "Your edits to "+left.Title+" are not saved. They stay under Drafts only until this page closes.", true
		p.post(n, 0)
	case left.Edited() && !left.Outdated:
		n.text = "Your edits to " + left.Title + " are kept under Drafts."
		p.post(n, offerTime)
	}
}

// keepTyped makes a draft of what was typed before Go had started, into a board that a reload has not brought back.
func (p *page) keepTyped(original, text string) {
	d := p.shelf.Begin("Typed before a reload", share.Workspace{Profile: share.Document{Text: original}}, false)
	d.State.Profile.Text = text
	n := &notice{text: "What you typed before the reload is kept under Drafts.", offer: "Open it", accept: func() { p.switchTo(d) }}
	if !p.shelf.Save(d) {
		n.text, n.fault = "What you typed before the reload is not saved. It stays under Drafts only until this page closes.", true
	}
	// The open draft stays the one to come back to.
	p.saveNow()
	p.post(n, 0)
}

// saveAndTidy stores the draft, and clears away those that hold no work.
func (p *page) saveAndTidy() {
	p.saveNow()
	p.shelf.Tidy(p.draft)
}

// showTitle tells the browser's tabs apart.
func (p *page) showTitle() { app.Window().Get("document").Set("title", p.draft.Title+" · Boardsmith") }

// reset goes back to the draft's origin. The edits stay as a draft of their own.
func (p *page) reset() { p.switchTo(p.shelf.Begin(p.draft.Title, p.draft.Origin, p.draft.BuiltIn)) }

// addTo puts documents into the current board. Where that would replace text,
// it does so in a copy.
func (p *page) addTo(state share.Workspace) {
	current := p.workspace.State()
	replaces := slices.ContainsFunc(share.Kinds(), func(kind profile.Kind) bool {
		old := current.Document(kind)
		return !old.Blank() && *old != *state.Document(kind)
	})
	if replaces || !p.draft.Edited() || state.Name != current.Name {
		title := p.draft.Title
		if current.Profile.Blank() {
			title = state.FileName(profile.KindProfile)
		}
		p.Open(title, state)
		return
	}
	for _, kind := range share.Kinds() {
		p.workspace.SetDocument(kind, *state.Document(kind))
	}
}
