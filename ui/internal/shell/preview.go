package shell

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/drafts"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Preview returns the template from which web/src/preview.js shows the page
// before Go has started: the page on the first board, and then its editor's text.
func Preview(tabs []panel.Tab, guide panel.Guide) app.UI {
	board, _ := profiles.Lookup(firstBoard)
	state := stateOf(board)
	p := newPage(tabs, nil, guide)
	p.preview, p.editor.shown = true, profile.KindProfile
	p.draft = &drafts.Draft{Title: board.Title, Origin: state, State: state}
	p.workspace.Replace(state)
	label := labels[profile.KindProfile]
	text := app.Div().DataSet("label", label.forEditor()).DataSet("placeholder", label.placeholder).Text(board.Profile)
	return app.Template().ID("preview").Body(p.draw(), text)
}
