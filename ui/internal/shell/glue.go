package shell

import (
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Each lookup crosses into JavaScript, and leaves a reference to be collected.
var (
	glue       = sync.OnceValue(func() app.Value { return app.Window().Get("boardsmith") })
	editorGlue = sync.OnceValue(func() app.Value { return glue().Get("editor") })
)

// connect gives the glue the Program of web/src/types.d.ts.
func (p *page) connect() {
	kind := func(v app.Value) profile.Kind { return profile.Kind(v.String()) }
	glue().Call("connect", map[string]any{
		"changed":     app.FuncOf(p.changed),
		"event":       p.command(func(args []app.Value) { p.handlers[args[0].Int()](readEvent(args[1], args[2])) }),
		"fix":         p.command(func(args []app.Value) { p.fix(args[0].Int(), args[1].Int()) }),
		"open":        p.command(func(args []app.Value) { p.openFiles(readFiles(args[0])) }),
		"choose":      p.command(func(args []app.Value) { p.takeChosen(readFiles(args[0])) }),
		"show":        p.command(func(args []app.Value) { p.editor.shown = kind(args[0]) }),
		"navigate":    p.command(func(args []app.Value) { p.Report(p.openFragment(args[0].String())) }),
		"notify":      p.command(func(args []app.Value) { p.Notify(args[0].String()) }),
		"offerUpdate": p.command(func([]app.Value) { p.offerUpdate() }),
		"keepTyped":   p.command(func(args []app.Value) { p.keepTyped(args[0].String(), args[1].String()) }),
		"stored":      p.query(func([]app.Value) string { return p.draft.InStorage() }),
		"complete":    p.query(func(args []app.Value) string { return p.editor.complete(kind(args[0]), args[1].Int()) }),
		"hover":       expose(p, func(args []app.Value) string { return p.editor.hover(&p.workspace, kind(args[0]), args[1].Int()) }),
		"paste":       expose(p, func(args []app.Value) bool { return p.paste(args[0].String(), args[1].Bool()) }),
		"save":        expose(p, func([]app.Value) bool { return p.saveNow() }),
	})
}

// expose returns a JavaScript function that acts on the page. It runs on
// go-app's goroutine, so never during a render, and JavaScript waits for it, so
// that a handler can answer or prevent an event's default.
func expose[Answer string | bool](p *page, handle func(args []app.Value) Answer) app.Func {
	return app.FuncOf(func(_ app.Value, args []app.Value) any {
		if p.busy {
			return app.Undefined()
		}
		answers := make(chan Answer, 1)
		p.ctx.Dispatch(func(app.Context) {
			var answer Answer
			p.act(func() { answer = handle(args) })
			answers <- answer
		})
		return <-answers
	})
}

// changed follows the user's typing. It waits for the render, which go-app
// would otherwise leave to a timer, and so often to the frame after. It
// reports whether there was anything new to check.
func (p *page) changed(app.Value, []app.Value) any {
	if p.busy {
		return app.Undefined()
	}
	before, rendered := p.checked, make(chan struct{})
	p.ctx.Dispatch(func(ctx app.Context) {
		p.act(func() {})
		// go-app renders no sooner than 8 ms after the event, and this makes use of them.
		p.drawn = p.draw()
		ctx.Defer(func(app.Context) { close(rendered) })
	})
	<-rendered
	return p.checked != before
}

// query is expose for a function that reads the text alone, and so needs
// neither a check nor a render.
func (p *page) query(read func(args []app.Value) string) app.Func {
	return app.FuncOf(func(_ app.Value, args []app.Value) any {
		answer := ""
		if !p.busy {
			p.guard(func() {
				p.editor.pull(&p.workspace)
				answer = read(args)
			})
		}
		return answer
	})
}

// command is expose for a function with no answer.
func (p *page) command(handle func(args []app.Value)) app.Func {
	return expose(p, func(args []app.Value) bool {
		handle(args)
		return true
	})
}

func readEvent(event, element app.Value) panel.Event {
	text := func(v app.Value) string {
		if v.Type() != app.TypeString {
			return ""
		}
		return v.String()
	}
	return panel.Event{
		Value: text(element.Get("value")), Checked: element.Get("checked").Truthy(), Key: text(event.Get("key")),
		DOM: event, Element: element,
	}
}

func readFiles(list app.Value) []profile.Source {
	files := make([]profile.Source, list.Length())
	for i := range files {
		data := list.Index(i).Get("data")
		files[i] = profile.Source{Name: list.Index(i).Get("name").String(), Data: make([]byte, data.Length())}
		app.CopyBytesToGo(files[i].Data, data)
	}
	return files
}

// storage names one of the browser's storage areas.
type storage string

func (s storage) call(method string, args ...any) app.Value {
	return glue().Get("storage").Call(method, append([]any{string(s)}, args...)...)
}

func (s storage) Get(key string) string      { return s.call("get", key).String() }
func (s storage) Set(key, value string) bool { return s.call("set", key, value).Bool() }
func (s storage) Remove(key string)          { s.call("remove", key) }

func (s storage) Keys() []string {
	list := s.call("keys")
	keys := make([]string, list.Length())
	for i := range keys {
		keys[i] = list.Index(i).String()
	}
	return keys
}
