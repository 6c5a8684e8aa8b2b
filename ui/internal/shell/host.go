package shell

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

const typingPoll = 100 * time.Millisecond

var _ panel.Host = (*page)(nil)

func (p *page) Workspace() *workspace.Workspace { return &p.workspace }

func (p *page) On(event string, handle func(panel.Event)) (string, any) {
	if !p.listening[event] {
		p.listening[event] = true
		glue().Call("listen", event)
	}
	p.handlers = append(p.handlers, handle)
	return "data-on-" + event, len(p.handlers) - 1
}

func (p *page) After(delay time.Duration, handle func()) {
	time.AfterFunc(delay, func() {
		<-p.mounted
		// Acting would bring on a check that has been put off so that typing does not stall.
		for codeMirror("typing").Bool() {
			time.Sleep(typingPoll)
		}
		p.ctx.Dispatch(func(app.Context) { p.act(handle) })
	})
}

func (p *page) Focus(selector string) { p.focus = selector }

func (p *page) Jump(span finding.Span) {
	p.editor.shown, p.editor.jump = p.workspace.KindOf(span.File), &span
}

func (p *page) Show(title string) {
	for _, tab := range p.tabs {
		if tab.Title() == title {
			p.tab = tab
		}
	}
}

func (p *page) Showing(title string) bool { return p.tab.Title() == title }

func (p *page) Open(title string, state share.Workspace) {
	p.switchTo(p.shelf.Begin(title, state, false))
}

func (p *page) ChooseFiles(take func([]profile.Source)) {
	if p.takeChosen = take; take == nil {
		p.takeChosen = p.openFiles
	}
	app.Window().GetElementByID("choose-file").Call("click")
}

func (p *page) Copy(what, text string) { glue().Call("copy", text, "Copied "+what) }

func (p *page) Download(name string, data []byte) {
	array := app.Window().Get("Uint8Array").New(len(data))
	app.CopyBytesToJS(array, data)
	glue().Call("download", name, array)
}
