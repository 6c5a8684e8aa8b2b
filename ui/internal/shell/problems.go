package shell

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// maxListed is how many findings are listed and marked, and maxRelated how
// many other places of each are offered.
const maxListed, maxRelated = 500, 3

var severities = []finding.Severity{finding.Error, finding.Warning, finding.Hint}

var severityIcons = map[finding.Severity]panel.Icon{finding.Error: panel.Error, finding.Warning: panel.Warning, finding.Hint: panel.Info}

// listed returns the indices of the findings to show, gravest first.
func listed(findings []finding.Finding) []int {
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	rank := func(i int) int { return slices.Index(severities, findings[i].Severity) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return order[:min(len(order), maxListed)]
}

// place names where a span starts, as in "Profile 21:15".
func place(w *workspace.Workspace, span finding.Span) string {
	return fmt.Sprintf("%s %d:%d", labels[w.KindOf(span.File)].title, span.Start.Line, span.Start.Column)
}

func (p *page) renderProblems() app.UI {
	findings := p.findings()
	var counts, items []app.UI
	for _, severity := range severities {
		if n := finding.Count(findings, severity); n > 0 {
			counts = append(counts, panel.Badge(severity, wording.Count(n, string(severity))))
		}
	}
	for _, i := range listed(findings) {
		items = append(items, p.renderProblem(i, &findings[i]))
	}
	note := app.P().Class("all-clear")
	switch {
	case p.preview:
		note.Text("You can type already. Checking begins once the page has started.")
	case p.outputOnly:
		note.Text("Checking…")
	case len(findings) == 0:
		note.Body(panel.Check.Render(), app.Text("No problems found."))
	case len(findings) > maxListed:
		note.Textf("%d more appear as these are fixed.", len(findings)-maxListed)
	default:
		note.Hidden(true)
	}
	// The button is of use once there is more than one fix to choose from.
	fixes, automatic := 0, false
	for _, f := range findings {
		if f.Fix != nil && f.Severity != finding.Hint {
			fixes, automatic = fixes+1, automatic || f.Automatic()
		}
	}
	return app.Section().Class("pane problems-pane").Aria("label", "Problems").Body(
		app.Div().Class("pane-head").Body(
			app.H2().Text("Problems"),
			app.Div().Class("row").Role("status").Body(counts...),
			app.Span().Class("spacer"),
			panel.Button(p, "Fix all", p.fixAll).Class("small").Hidden(fixes < 2 || !automatic).DataSet("testid", "fix-all").
				Title("Apply the safe fixes of errors and warnings, as one step to undo. Suggestions are left to you."),
		),
		app.Div().Class("pane-body").Body(app.Ul().Class("problems").DataSet("testid", "problems").Body(items...), note),
	)
}

func (p *page) renderProblem(index int, f *finding.Finding) app.UI {
	parts := []app.UI{app.Button().Type("button").Class("problem").Body(
		severityIcons[f.Severity].Render(),
		app.Span().Class("visually-hidden").Text(string(f.Severity)+" "),
		app.Span().Class("place").Text(place(&p.workspace, f.Span)+" "),
		app.Span().Body(app.Text(f.Message+" "), app.Span().Class("rule-id").Text(f.Rule)),
	)}
	for _, related := range f.Related[:min(len(f.Related), maxRelated)] {
		parts = append(parts, panel.Button(p, "See "+place(&p.workspace, related.Span), func() { p.Jump(related.Span) }).
			Class("quiet small").Title(related.Message))
	}
	if revision := p.workspace.Revision(); f.Fix != nil {
		parts = append(parts, panel.Button(p, "", func() { p.fix(revision, index) }).Class("small").DataSet("testid", "fix").
			Body(app.Span().Text(fixLabel(f.Fix))))
	}
	return app.Li().Class(string(f.Severity)).DataSet("severity", f.Severity).DataSet("rule", f.Rule).
		Attr(p.On("click", func(panel.Event) { p.Jump(f.Span) })).Body(parts...)
}

func fixLabel(fix *finding.Fix) string {
	if fix.Safe {
		return "Fix: " + fix.Title
	}
	return "Suggestion: " + fix.Title
}

// fix applies a finding's fix, unless the text has changed since it was offered.
func (p *page) fix(revision, index int) {
	if revision != p.workspace.Revision() {
		return
	}
	fix := p.workspace.Findings()[index].Fix
	kind := p.workspace.KindOf(fix.File)
	if err := p.workspace.ApplyFix(fix); err != nil {
		p.Report(err)
		return
	}
	p.showEdit(kind, fix.Edits)
}

func (p *page) fixAll() {
	notice := "No fix could be applied without bringing a new error."
	if count := p.workspace.FixAll(); count > 0 {
		notice = "Fixed " + wording.Count(count, "problem") + "."
	}
	isSuggestion := func(f finding.Finding) bool { return f.Severity != finding.Hint && f.Fix != nil && !f.Fix.Safe }
	if slices.ContainsFunc(p.workspace.Findings(), isSuggestion) {
		notice += " The suggestions are left for you to judge."
	}
	p.Notify(notice)
}

// showEdit puts the cursor at the first of the edits that were just made.
func (p *page) showEdit(kind profile.Kind, edits []finding.Edit) {
	if len(edits) > 0 {
		start := slices.MinFunc(edits, func(a, b finding.Edit) int { return cmp.Compare(a.Start, b.Start) }).Start
		p.Jump(p.workspace.Document(kind).Span(start, start))
	}
}
