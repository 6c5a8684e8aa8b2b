package gpus

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Tab shows and edits the values of one GPU, of all, or of the node.
type Tab struct {
	generation int
	scope      int
	// unfolded holds the paths of the sections that show their unset fields too.
	unfolded map[string]bool
	filter   string
	rejected rejection
}

// rejection is input that could not be written, kept for the user to fix.
type rejection struct{ path, typed, reason string }

// view is one rendering of the tab.
type view struct {
	*Tab
	form form
	host panel.Host
}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "GPUs" }

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	w := h.Workspace()
	if t.generation != w.Generation() || t.unfolded == nil {
		*t = Tab{generation: w.Generation(), unfolded: map[string]bool{}}
	}
	// The form also works on a board that does not load, so that it can fix one.
	checked := w.Checked()
	if checked.Board.Profile == nil || checked.Board.Doc == nil {
		return panel.NoBoard(h)
	}
	t.scope = min(t.scope, checked.Board.Profile.Count()-1)
	v := view{t, form{checked.Board, checked.Overrides, t.scope}, h}
	var cards []app.UI
	for _, s := range v.form.sections(t.filter != "") {
		if card := v.section(s); card != nil {
			cards = append(cards, card)
		}
	}
	if offer := v.matchesElsewhere(len(cards) > 0); offer != nil {
		cards = append(cards, offer)
	}
	if len(cards) == 0 {
		cards = append(cards, panel.Empty("No such key", "No key has "+wording.Quote(t.filter)+" in its path."))
	}
	return app.Div().Class("gpus").Attr(panel.KeepsClicks(h)).Body(v.toolbar(), app.Div().Class("gpus-form stack padded").Body(cards...))
}

// change makes a change, or says why it cannot be made.
func (v view) change(change edit.Change) {
	v.rejected = rejection{}
	v.host.Report(v.host.Workspace().Change(change))
}

func (v view) toolbar() app.UI {
	h, board := v.host, v.form.board
	count := board.Profile.Count()
	choice := func(s int, label, name string) app.UI {
		return panel.Button(h, label, func() { v.scope, v.rejected = s, rejection{} }).Aria("label", name).Aria("pressed", s == v.scope)
	}
	var gpus []app.UI
	for index := range count {
		gpus = append(gpus, choice(index, fmt.Sprint(index), fmt.Sprint("GPU ", index)))
	}
	return app.Div().Class("toolbar").Body(
		app.Div().Class("segmented").Body(choice(edit.Node, "Node", "Node"), choice(edit.AllGPUs, "All GPUs", "All GPUs")),
		app.Div().Class("segmented").Body(gpus...),
		panel.IconButton(h, panel.Plus, "Add a GPU", func() {
			v.change(edit.AddGPU(board))
			v.scope = count
		}).Disabled(count >= profile.MaxGPUs),
		panel.IconButton(h, panel.Trash, "Remove this GPU", func() {
			v.change(edit.RemoveGPU(h.Workspace().Documents(), v.scope))
		}).Disabled(v.scope < 0 || count == 1),
		app.Span().Class("spacer"),
		app.Input().Type("search").Class("gpus-filter").Placeholder("Find a key").Aria("label", "Find a key").Attr(panel.Shows(v.filter)).
			Attr(h.On("input", func(e panel.Event) { v.filter = e.Value })),
	)
}

// matches reports whether a field's path has every word of the filter, in any order.
func (v view) matches(l field) bool {
	words := strings.FieldsFunc(strings.ToLower(v.filter), func(r rune) bool { return unicode.IsSpace(r) || r == '-' })
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(l.path, word) })
}

// matchesElsewhere offers the other part of the form if the filter finds keys there, or returns nil.
func (v view) matchesElsewhere(foundHere bool) app.UI {
	offer := func(scope int, label string) app.UI {
		show := panel.Button(v.host, "Show the keys under "+label, func() { v.scope = scope }).Class("small")
		return app.Div().Class("row").Body(app.Span().Class("muted").Text("Keys in another part of the profile match."), show)
	}
	switch {
	case v.filter == "":
	case v.scope != edit.Node && v.findsIn(edit.Node):
		return offer(edit.Node, "Node")
	case (v.scope == edit.Node || !foundHere) && v.findsIn(0):
		return offer(0, "GPU 0")
	}
	return nil
}

func (v view) findsIn(scope int) bool {
	f := form{v.form.board, v.form.patches, scope}
	return slices.ContainsFunc(f.sections(true), func(s section) bool { return slices.ContainsFunc(s.fields, v.matches) })
}

// section returns a block's card, or nil if the filter leaves nothing of it.
func (v view) section(s section) app.UI {
	var rows, adders []app.UI
	everything, hidden := v.filter != "" || v.unfolded[s.path] || s.empty(), 0
	for _, l := range s.fields {
		switch {
		case !v.matches(l):
		case everything || l.State != profile.Unset || l.override != nil || l.key.Required || v.form.fallback(l.path) != "":
			rows = append(rows, v.row(l))
		default:
			hidden++
		}
	}
	for _, block := range s.absent {
		if v.matches(block) {
			add := panel.Button(v.host, "+ "+block.key.Name, func() { v.add(block) })
			adders = append(adders, add.Class("small").Title(describe(block.key)))
		}
	}
	if len(rows) == 0 && len(adders) == 0 && v.filter != "" {
		return nil
	}
	if hidden+len(adders) > 0 && !everything {
		label := "Show " + wording.Count(hidden+len(adders), "more key")
		more := panel.Button(v.host, label, func() { v.unfolded[s.path] = true })
		adders = []app.UI{more.Class("small quiet").DataSet("more", s.path)}
	}
	return app.Section().Class("card gpus-card").Body(v.heading(s), app.Div().Body(rows...), app.Div().Class("row gpus-add").Body(adders...))
}

// empty reports whether nothing is written in the block, as when it is new.
func (s section) empty() bool { return s.Node != nil && len(s.Node.Children) == 0 }

func (v view) add(l field) {
	v.change(l.target.Add())
	if l.key.Type == profile.Block {
		v.unfolded[l.path] = true
		v.host.Focus(fmt.Sprintf("[data-key^=%q]", l.path+"."))
	}
}

func (v view) heading(s section) app.UI {
	title, note := s.path, ""
	switch {
	case s.path != "" && s.target.Shared():
		note = "the same for every GPU"
	case s.path != "":
	case v.scope == edit.Node:
		title = "Profile"
	case v.scope == edit.AllGPUs:
		title, note = "device_defaults", "what every GPU starts from"
	default:
		title, note = fmt.Sprint("GPU ", v.scope), "a change here goes in this GPU's entry"
	}
	parts := []app.UI{app.H3().Class("mono").Title(describe(s.key)).Text(title), app.Span().Class("muted small spacer").Text(note)}
	if s.target.Removable() && !s.key.Required {
		parts = append(parts, panel.IconButton(v.host, panel.Trash, "Remove "+s.path, func() {
			v.change(s.target.Remove())
		}).Class("small"))
	}
	return app.Div().Class("row gpus-heading").Body(parts...)
}
