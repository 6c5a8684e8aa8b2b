package shell

import (
	"encoding/json"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/ui/internal/assist"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

const editorID = "editor"

// label names a document's tab, and says what goes in it while it is empty.
type label struct{ title, placeholder string }

// forEditor returns what a screen reader calls the document's editor.
func (l label) forEditor() string { return l.title + " YAML" }

var labels = map[profile.Kind]label{
	profile.KindProfile: {"Profile", "Paste or drop a profile, or start from a built-in board.\nCtrl+Space lists the keys."},
	profile.KindMIG:     {"MIG table", "This board has no MIG table.\nPaste or drop one, or press Ctrl+Space for its keys."},
	profile.KindOverrides: {"Overrides", "Overrides lie on top of the profile, and setters such as\n" +
		"nvidia-smi -pl write here. For example:\n\nall:\n  thermal:\n    temperature_gpu_c: 85"},
}

// editor keeps CodeMirror and the workspace the same.
type editor struct {
	shown profile.Kind
	// jump is a span to select once the editor has the text that it refers to.
	jump *finding.Span
	// comparing is set while the editor shows the changes since the draft began.
	comparing bool

	// views are the documents as CodeMirror holds them.
	views map[profile.Kind]*workspace.View
	// generation and marked are the workspace's generation that the editor
	// holds, and the revision whose findings it shows.
	generation, marked int
}

func codeMirror(method string, args ...any) app.Value {
	return editorGlue().Call(method, args...)
}

func mountEditor() { codeMirror("mount", app.Window().GetElementByID(editorID)) }

// pull gives the workspace what the user has typed.
func (e *editor) pull(w *workspace.Workspace) {
	changes := codeMirror("takeChanges")
	for i := range changes.Length() {
		change := changes.Index(i)
		kind := profile.Kind(change.Index(0).String())
		var edits [][]workspace.Change
		// Without its edits, a view still follows the text.
		_ = json.Unmarshal([]byte(change.Index(2).String()), &edits)
		e.views[kind] = e.views[kind].Edited(change.Index(1).String(), edits...)
		w.SetText(kind, e.views[kind].Exact())
		// Even if the text is the same again, typing has moved the marks.
		e.marked = 0
	}
}

// open gives CodeMirror the documents of a board that it does not have yet.
func (e *editor) open(w *workspace.Workspace) {
	if e.generation == w.Generation() {
		return
	}
	e.generation, e.comparing, e.views = w.Generation(), false, map[profile.Kind]*workspace.View{}
	var openings []any
	for _, kind := range share.Kinds() {
		e.views[kind] = workspace.NewView(w.Text(kind))
		openings = append(openings, []any{string(kind), e.views[kind].Text, labels[kind].forEditor(), labels[kind].placeholder})
	}
	codeMirror("load", openings)
}

// push gives CodeMirror what handlers have changed.
func (e *editor) push(w *workspace.Workspace) {
	e.open(w)
	var texts []any
	for _, kind := range share.Kinds() {
		if text := w.Text(kind); text != e.views[kind].Exact() {
			e.views[kind] = e.views[kind].Replaced(workspace.NewView(text))
			texts = append(texts, []any{string(kind), e.views[kind].Text})
		}
	}
	if texts != nil {
		codeMirror("update", texts)
	}
	codeMirror("show", string(e.shown))
	if span := e.jump; span != nil {
		e.jump = nil
		codeMirror("select", e.views[e.shown].Position(span.Start.Offset), e.views[e.shown].Position(span.End.Offset))
	}
}

// compare turns the comparison with a draft's origin on or off.
func (e *editor) compare(origin share.Workspace, on bool) {
	e.comparing = on
	for _, kind := range share.Kinds() {
		if on {
			codeMirror("compare", string(kind), workspace.NewView(origin.Document(kind).Text).Text)
		} else {
			codeMirror("compare", string(kind), nil)
		}
	}
}

type mark struct {
	From     int              `json:"from"`
	To       int              `json:"to"`
	Severity finding.Severity `json:"severity"`
	Message  string           `json:"message"`
	Rule     string           `json:"rule"`
	Fix      string           `json:"fix"`
	Finding  int              `json:"finding"`
}

// mark underlines the findings, and the other side of each.
func (e *editor) mark(w *workspace.Workspace) {
	if e.marked == w.Revision() {
		return
	}
	e.marked = w.Revision()
	marks := map[profile.Kind][]mark{}
	add := func(span finding.Span, m mark) {
		kind := w.KindOf(span.File)
		m.From = e.views[kind].Position(span.Start.Offset)
		m.To = max(m.From, e.views[kind].Position(span.End.Offset))
		marks[kind] = append(marks[kind], m)
	}
	for _, i := range listed(w.Findings()) {
		f := &w.Findings()[i]
		m := mark{Severity: f.Severity, Message: f.Message, Rule: f.Rule, Finding: i}
		if f.Fix != nil {
			m.Fix = f.Fix.Title
		}
		add(f.Span, m)
		for _, related := range f.Related {
			if f.Severity != finding.Hint {
				m.Message = sentence(related.Message) + "\n" + place(w, f.Span) + ": " + f.Message
				add(related.Span, m)
			}
		}
	}
	for _, kind := range share.Kinds() {
		codeMirror("mark", string(kind), e.marked, toJSON(append([]mark{}, marks[kind]...)))
	}
}

type completions struct {
	From    int      `json:"from"`
	To      int      `json:"to"`
	Options []option `json:"options"`
}

type option struct {
	Label  string `json:"label"`
	Insert string `json:"insert"`
	Detail string `json:"detail"`
	Info   string `json:"info"`
}

// complete returns the completions at a position as JSON, or "".
func (e *editor) complete(kind profile.Kind, position int) string {
	view := e.views[kind]
	found := assist.Complete(kind, view.Exact(), view.Offset(position))
	if len(found.Options) == 0 {
		return ""
	}
	answer := completions{From: view.Position(found.From), To: view.Position(found.To)}
	for _, o := range found.Options {
		answer.Options = append(answer.Options, option(o))
	}
	return toJSON(answer)
}

type tip struct {
	From  int      `json:"from"`
	To    int      `json:"to"`
	Title string   `json:"title"`
	Lines []string `json:"lines"`
}

// hover returns the tip at a position as JSON, or "".
func (e *editor) hover(w *workspace.Workspace, kind profile.Kind, position int) string {
	view := e.views[kind]
	found, ok := assist.Hover(w.Document(kind), view.Offset(position))
	if !ok {
		return ""
	}
	return toJSON(tip{view.Position(found.From), view.Position(found.To), found.Title, found.Lines})
}

func toJSON[T []mark | completions | tip](value T) string {
	// These types hold only numbers and text, which cannot fail.
	data, _ := json.Marshal(value)
	return string(data)
}
