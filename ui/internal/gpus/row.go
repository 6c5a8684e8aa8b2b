package gpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/ui/internal/assist"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

func describe(key *profile.Key) string { return strings.Join(assist.Explain(key), "\n") }

// row returns a field's name, control, note and state.
func (v view) row(l field) app.UI {
	note, tone := v.note(l), "muted"
	if v.rejected.path == l.path {
		note, tone = v.rejected.reason, "gpus-rejected"
	}
	return app.Div().Class("gpus-row").Body(
		app.Span().Class("mono").Title(describe(l.key)).Text(l.key.Name),
		v.control(l),
		app.Span().Class("small", tone).Text(note),
		v.state(l),
	)
}

// note returns what there is to add to a value: why it is not the one written,
// or else its unit.
func (v view) note(l field) string {
	number, numeric := l.Node.Float()
	switch {
	case l.override != nil:
		return "overridden: " + text(l.override)
	case l.State == profile.Zeroed:
		return "the default was " + text(v.form.board.Root().Get("device_defaults."+l.path))
	case l.State == profile.Ignored:
		return cmp.Or(text(l.Cause), `""`) + " has no effect"
	case numeric && assist.Convert(number, l.key.Unit) != "":
		return assist.Convert(number, l.key.Unit)
	case l.key.Unit == "" && l.target.Shared() && l.path == l.key.Name:
		return "the same for every GPU"
	}
	return l.key.Unit
}

// state returns the mark that says how the field came by its value, which
// leads to its line.
func (v view) state(l field) app.UI {
	label, site := string(l.State), l.site()
	tone := map[profile.State]string{profile.Set: "accent", profile.Zeroed: "warning", profile.Ignored: "warning"}[l.State]
	if l.override != nil {
		label, site, tone = "overridden", l.override, "hint"
	}
	if site == nil {
		return app.Span()
	}
	mark := site.Mark()
	return panel.Clickable(v.host, func() { v.host.Jump(mark) }).Class("badge", tone).DataSet("state", l.path).Text(label).
		Aria("label", fmt.Sprintf("%s is %s: go to line %d", l.path, label, mark.Start.Line)).
		Title(fmt.Sprint("Go to line ", mark.Start.Line))
}

func (v view) control(l field) app.UI {
	shown := text(l.Node)
	switch {
	case l.holdsBlocks():
		add := panel.Button(v.host, "+ entry", func() { v.add(l) }).Class("small").Aria("label", "Add an entry to "+l.path)
		return app.Span().Class("row").Body(app.Span().Text(shown), add)
	case !l.editable():
		return app.Span().Text(shown)
	}
	changed := func(e panel.Event) { v.enter(l, e.Value) }
	if choices := choices(l.key); choices != nil {
		if !slices.Contains(choices, shown) {
			choices = append(choices, shown)
		}
		return app.Select().Aria("label", l.path).DataSet("key", l.path).Attr(panel.Shows(shown)).Attr(v.host.On("change", changed)).
			Body(app.Range(choices).Slice(func(i int) app.UI { return app.Option().Text(choices[i]) }))
	}
	invalid := v.rejected.path == l.path
	if invalid {
		shown = v.rejected.typed
	}
	return app.Input().Class("mono").Aria("label", l.path).Aria("invalid", invalid).DataSet("key", l.path).Spellcheck(false).
		Placeholder(v.form.fallback(l.path)).Attr(panel.Shows(shown)).Attr(v.host.On("change", changed))
}

// choices returns the values of a key that is picked rather than typed. The
// first, "", takes the key out.
func choices(key *profile.Key) []string {
	switch {
	case key.Type == profile.Boolean:
		return []string{"", "true", "false"}
	case key.Words != nil:
		return append([]string{""}, key.Words.Words...)
	}
	return nil
}

// enter writes what was typed or picked. Nothing takes the key out.
func (v view) enter(l field, typed string) {
	if strings.TrimSpace(typed) == "" {
		v.change(l.target.Remove())
		return
	}
	value, err := edit.ParseValue(l.key, typed)
	if err == nil {
		err = v.host.Workspace().Change(l.target.Set(value))
	}
	v.rejected = rejection{}
	if err != nil {
		v.rejected = rejection{l.path, typed, err.Error()}
	}
}
