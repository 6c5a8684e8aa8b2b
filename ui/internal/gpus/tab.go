package gpus

import (
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Tab shows and edits the values of one GPU, of all, or of the node.
type Tab struct {
	generation int
	scope      scope
	// unfolded holds the paths of the sections that show their unset fields too.
	unfolded map[string]bool
	filter   string
	rejected rejection
}

// rejection is input that could not be written, kept for the user to mend.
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
	// The form also works on a board that does not load, so that it can mend one.
	checked := w.Checked()
	if checked.Board.Profile == nil || checked.Board.Doc == nil {
		return panel.NoBoard(h)
	}
	t.scope = min(t.scope, scope(checked.Board.Profile.Count()-1))
	v := view{t, form{checked.Board, checked.Overrides, t.scope}, h}
	var cards []app.UI
	for _, s := range v.form.sections() {
		if card := v.section(s); card != nil {
			cards = append(cards, card)
		}
	}
	if len(cards) == 0 {
		cards = append(cards, panel.Empty("No such key", "No key here has "+wording.Quote(t.filter)+" in its path."))
	}
	return app.Div().Class("gpus").Body(v.toolbar(), app.Div().Class("gpus-form stack padded").Body(cards...))
}

// edit changes the profile.
func (v view) edit(change func(*profile.Editor)) {
	v.rejected = rejection{}
	v.host.Report(v.host.Workspace().Edit(profile.KindProfile, change))
}

func (v view) toolbar() app.UI {
	h, board := v.host, v.form.board
	count := board.Profile.Count()
	choice := func(s scope, label, name string) app.UI {
		return panel.Button(h, label, func() { v.scope, v.rejected = s, rejection{} }).Aria("label", name).Aria("pressed", s == v.scope)
	}
	var gpus []app.UI
	for index := range count {
		gpus = append(gpus, choice(scope(index), fmt.Sprint(index), fmt.Sprint("GPU ", index)))
	}
	return app.Div().Class("toolbar").Body(
		app.Div().Class("segmented").Body(choice(wholeNode, "Node", "Node"), choice(allGPUs, "All GPUs", "All GPUs")),
		app.Div().Class("segmented").Body(gpus...),
		panel.IconButton(h, panel.Plus, "Add a GPU", func() {
			v.edit(func(e *profile.Editor) { addGPU(e, board) })
			v.scope = scope(count)
		}).Disabled(count >= profile.MaxGPUs),
		panel.IconButton(h, panel.Trash, "Remove this GPU", v.removeGPU).Disabled(v.scope < 0 || count == 1),
		app.Span().Class("spacer"),
		app.Input().Type("search").Class("gpus-filter").Placeholder("Find a key").Aria("label", "Find a key").Attr(panel.Shows(v.filter)).
			Attr(h.On("input", func(e panel.Event) { v.filter = e.Value })),
	)
}

func (v view) removeGPU() {
	w, index := v.host.Workspace(), int(v.scope)
	err := w.Edit(profile.KindProfile, func(e *profile.Editor) { removeGPU(e, v.form.board, index) })
	if err == nil && v.form.patches != nil {
		err = w.Edit(profile.KindOverrides, func(e *profile.Editor) { removeOverrides(e, index) })
	}
	v.host.Report(err)
}

// matches reports whether a field passes the filter.
func (v view) matches(l field) bool {
	return strings.Contains(l.path, strings.ReplaceAll(strings.ToLower(strings.TrimSpace(v.filter)), " ", "_"))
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
			adders = append(adders, panel.Button(v.host, "+ "+block.key.Name, func() { v.add(block) }).Class("small").Title(describe(block.key)))
		}
	}
	if len(rows) == 0 && len(adders) == 0 && v.filter != "" {
		return nil
	}
	if hidden+len(adders) > 0 && !everything {
		label := "Show " + wording.Count(hidden+len(adders), "more key")
		adders = []app.UI{panel.Button(v.host, label, func() { v.unfolded[s.path] = true }).Class("small quiet").DataSet("more", s.path)}
	}
	return app.Section().Class("card gpus-card").Body(v.heading(s), app.Div().Body(rows...), app.Div().Class("row gpus-add").Body(adders...))
}

// empty reports whether nothing is written in the block, as when it is new.
func (s section) empty() bool { return s.Node != nil && len(s.Node.Children) == 0 }

func (v view) add(l field) {
	v.edit(func(e *profile.Editor) { v.form.add(e, l) })
	if l.key.Type == profile.Block {
		v.unfolded[l.path] = true
		v.host.Focus(fmt.Sprintf("[data-key^=%q]", l.path+"."))
	}
}

func (v view) heading(s section) app.UI {
	title, note := s.path, ""
	switch {
	case s.path != "" && v.form.shared(s.field):
		note = "the same for every GPU"
	case s.path != "":
	case v.scope == wholeNode:
		title = "Profile"
	case v.scope == allGPUs:
		title, note = "device_defaults", "what every GPU starts from"
	default:
		title, note = fmt.Sprint("GPU ", int(v.scope)), "a change here goes in this GPU's entry"
	}
	parts := []app.UI{app.H3().Class("mono").Title(describe(s.key)).Text(title), app.Span().Class("muted small spacer").Text(note)}
	if v.form.removable(s.field) && !s.key.Required {
		parts = append(parts, panel.IconButton(v.host, panel.Trash, "Remove "+s.path, func() {
			v.edit(func(e *profile.Editor) { v.form.remove(e, s.field) })
		}).Class("small"))
	}
	return app.Div().Class("row gpus-heading").Body(parts...)
}
