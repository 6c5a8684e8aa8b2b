package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

var builtIn = sync.OnceValue(profiles.Boards)

// Render implements [panel.Tab].
func (t *Tab) Render(h panel.Host) app.UI {
	var (
		subjects [2]*equivalence.Subject
		prints   [2]equivalence.Fingerprint
		cards    []app.UI
	)
	for i := range t.sides {
		s := &t.sides[i]
		var fault, memoryFault, chassisFault error
		subjects[i], fault = t.subjectOf(h, s)
		prints[i], memoryFault, chassisFault = s.fingerprint(subjects[i])
		cards = append(cards, t.renderSide(h, s, "AB"[i:i+1], subjects[i], cmp.Or(s.fault, fault), memoryFault, chassisFault))
	}
	policy, declared, refusal := equivalence.ReadPolicy(profile.Source{Name: "HARDWARE.toml", Data: []byte(t.policy)})
	policy.Exact = t.exact
	body := []app.UI{app.Div().Class("compare-sides").Body(cards...), t.renderPolicy(h, policy, declared, refusal)}
	if subjects[0] == nil || subjects[1] == nil {
		body = append(body, panel.Empty("Compare two machines",
			"Each side can be a profile, a link, the output of nvidia-smi -q -x, a fingerprint or a benchmark gate record. "+
				"A capture dropped here becomes side B."))
		return app.Div().Class("compare stack padded").Body(body...)
	}
	if refusal == nil {
		body = append(body, renderVerdict(equivalence.Judge(prints[0], prints[1], policy)))
	}
	if a, b := subjects[0].Readings, subjects[1].Readings; a != nil && b != nil {
		body = append(body, t.renderReadings(h, t.compareReadings(a, b)))
	}
	return app.Div().Class("compare stack padded").Body(body...)
}

func (t *Tab) renderSide(h panel.Host, s *side, letter string, subject *equivalence.Subject, fault, memoryFault, chassisFault error) app.UI {
	id := "compare-" + strings.ToLower(letter)
	options := []app.UI{app.Option().Value(openBoard).Text("The open board")}
	if s.choice == nothing {
		options = slices.Insert(options, 0, app.UI(app.Option().Value(nothing).Text("Choose…")))
	}
	if s.subject != nil {
		options = append(options, app.Option().Value(loaded).Text(fmt.Sprintf("%s (%s)", s.name, s.subject.Kind)))
	}
	for _, board := range builtIn() {
		options = append(options, app.Option().Value(board.Name).Text("Built-in: "+board.Title))
	}
	memoryHint, chassisHint := "128 GiB, or /proc/meminfo", "°C"
	if subject != nil && subject.Fingerprint.MemTotalKB != nil {
		memoryHint = "As reported"
	}
	if subject != nil && subject.Fingerprint.HottestChassisC != nil {
		chassisHint = "As reported"
	}
	reminder := ""
	if s.earlierHost {
		reminder = "These figures were entered for the previous machine. Check that they still hold."
	}
	chooseFiles := func() { h.ChooseFiles(func(files []profile.Source) { t.take(h, files, s, true) }) }
	return app.Section().Class("card stack").Aria("label", "Side "+letter).Body(
		app.Div().Class("compare-choice").Body(
			panel.Badge("accent", letter),
			app.Select().Aria("label", "What side "+letter+" is").DataSet("testid", id).Attr(panel.Shows(s.choice)).
				Attr(h.On("change", func(e panel.Event) { s.choose(e.Value) })).Body(options...),
			panel.IconButton(h, panel.Folder, "Open a file as side "+letter, chooseFiles).DataSet("testid", id+"-file")),
		app.Textarea().Rows(1).Spellcheck(false).Placeholder("or paste a link, capture or record").Aria("label", "Paste side "+letter).
			DataSet("testid", id+"-paste").Attr(panel.PasteReplaces()).Attr(panel.Shows(s.pasted)).Attr(h.On("input", func(e panel.Event) {
			if s.paste(e.Value); s.pasted == "" {
				e.Commit()
			}
		})),
		app.Div().Class("compare-host").Body(
			s.figure(h, "Host memory", memoryHint, id+"-memory", &s.memory, memoryFault),
			s.figure(h, "Chassis", chassisHint, id+"-chassis", &s.chassis, chassisFault)),
		app.P().Class("muted small").Hidden(reminder == "").Text(reminder),
		problem(cmp.Or(fault, memoryFault, chassisFault)))
}

func (s *side) figure(h panel.Host, label, hint, id string, text *string, fault error) app.UI {
	return app.Label().Class("field").Body(app.Span().Text(label),
		app.Input().Placeholder(hint).Spellcheck(false).Aria("invalid", fault != nil).DataSet("testid", id).
			Attr(panel.Shows(*text)).Attr(h.On("input", func(e panel.Event) { *text, s.earlierHost = e.Value, false })))
}

// problem always returns an element, so that those after it keep their places.
func problem(err error) app.UI {
	p := app.P().Class("compare-fault").Role("alert")
	if err != nil {
		p.Text(err.Error())
	}
	return p
}

func (t *Tab) renderPolicy(h panel.Host, policy equivalence.Policy, declared bool, refusal error) app.UI {
	summary := fmt.Sprintf("Tolerances: clock %.6g%%, memory %.6g%%, chassis %g °C",
		policy.ClockSpread*100, policy.MemSpread*100, policy.ChassisDeltaC)
	switch {
	case refusal != nil:
		summary = "Tolerances: the file is refused"
	case declared:
		summary += ", from the file"
	case strings.TrimSpace(t.policy) != "":
		summary += ", as the file has no benchmarks.limits"
	}
	return app.Div().Class("compare-policy").Body(
		app.Details().Body(app.Summary().Text(summary),
			app.Textarea().Rows(5).Spellcheck(false).Placeholder("Paste or drop a HARDWARE.toml to use its tolerances").
				Aria("label", "HARDWARE.toml").DataSet("testid", "compare-policy").
				Attr(panel.Shows(t.policy)).Attr(h.On("input", func(e panel.Event) { t.policy = e.Value }))),
		panel.Checkbox(h, "Exact driver and VBIOS", "compare-exact", t.exact, func(on bool) { t.exact = on }),
		problem(refusal))
}

var tones = map[equivalence.Outcome]string{equivalence.Pass: "ok", equivalence.Mismatch: "error", equivalence.Undecidable: "warning"}

func renderVerdict(verdict equivalence.Verdict) app.UI {
	tone, icon := "ok", panel.Check
	var rows []app.UI
	for _, check := range verdict {
		if check.Outcome == equivalence.Mismatch {
			tone, icon = "error", panel.Error
		} else if check.Outcome == equivalence.Undecidable && tone == "ok" {
			tone, icon = "warning", panel.Warning
		}
		rows = append(rows, app.Tr().Body(
			app.Th().Scope("row").Text(check.Title), value(cmp.Or(check.A, "–")), value(cmp.Or(check.B, "–")),
			app.Td().Body(panel.Badge(tones[check.Outcome], string(check.Outcome)), app.Span().Class("muted small").Text(" "+check.Detail))))
	}
	return app.Section().Class("stack").DataSet("testid", "compare-verdict").Body(
		app.Div().Class("banner", tone).Role("status").Body(icon.Render(), app.Strong().Text(verdict.String())),
		table(rows, "Check", "A", "B", "Result"))
}

func value(text string) app.UI { return app.Td().Class("compare-value").Text(text) }

func table(rows []app.UI, headings ...string) app.UI {
	var head []app.UI
	for _, heading := range headings {
		head = append(head, app.Th().Scope("col").Text(heading))
	}
	return app.Div().Class("scroll-x").Body(app.Table().Class("table").Body(
		app.THead().Body(app.Tr().Body(head...)),
		app.TBody().Body(rows...)))
}

func (t *Tab) renderReadings(h panel.Host, c capture.Comparison) app.UI {
	var rows []app.UI
	var adoptable []capture.Difference
	for _, d := range c.Differences {
		cells := []app.UI{app.Th().Scope("row").Text(d.Reading), app.Td().Text(d.Where()), value(d.A), value(d.B)}
		if d.Adoptable && t.adoptable() != nil {
			adoptable = append(adoptable, d)
			cells = append(cells, app.Td().Body(panel.Button(h, "Adopt", func() { h.Report(t.adopt(h.Workspace(), d)) }).Class("small").
				Aria("label", "Adopt the capture's "+d.Reading).DataSet("testid", "compare-adopt")))
		} else if t.adoptable() != nil {
			cells = append(cells, app.Td())
		}
		rows = append(rows, app.Tr().Body(cells...))
	}
	head := []app.UI{app.H2().Text(fmt.Sprintf("%d of %d static readings match", c.Matched, c.Compared)), app.Span().Class("spacer")}
	if len(adoptable) > 1 {
		head = append(head, panel.Button(h, "Adopt all", func() { t.adoptAll(h, adoptable) }).Class("small").
			DataSet("testid", "compare-adopt-all"))
	}
	body := []app.UI{app.Div().Class("row").Body(head...)}
	if headings := []string{"Reading", "GPUs", "A", "B"}; rows != nil {
		if t.adoptable() != nil {
			headings = append(headings, "Capture's value")
		}
		body = append(body, table(rows, headings...))
	}
	if len(c.NotHeld) > 0 {
		body = append(body, app.P().Class("muted small").Text("Not counted, since no profile can hold them: "+strings.Join(c.NotHeld, "; ")+"."))
	}
	return app.Section().Class("stack").DataSet("testid", "compare-readings").Body(body...)
}
