package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
)

// release is one set of values for Mokka's chart.
//
// Its profile is judged as the chart renders it, with the layout, failure and metrics
// that the values give. Each finding in the rendered text is then traced back to the
// value or to the line of the profile that it came from.
type release struct {
	chart.Values
	// base is the file offset of the document that holds the values.
	base int
	// silences are that document's.
	silences silences
	// profile is nil where the values name a board of the chart's own.
	profile *part
}

// standInProfile takes the place of a board of the chart's own, so that the values have something to go into.
const standInProfile = head + "\n"

func standIn() *profile.Document {
	return profile.Parse(profile.KindProfile, profile.Source{Data: []byte(standInProfile)})
}

// cost returns about how many nodes are read to apply the values to their profile, which is nil if they have none,
// and to check their topology.
func (r *release) cost(board *profile.Board) (nodes int) {
	if r.Enabled("topology") {
		nodes = 2 * chart.Size(r.Get("topology.domains")) // it is written out, and read again
	}
	switch {
	case board == nil:
		nodes += r.Render(standIn()).Cost()
	case board.Profile != nil:
		nodes += r.Serve(board).Cost()
	}
	return nodes
}

// boardless are the rules whose findings in the values hold whatever the board.
func boardless(id string) bool {
	rules := []*Rule{&wrongType, &overLimit, &migEntry, &misplacedKey, &keyCase, &unknownKey, &unknownWord, &outOfRange, &rangeOrder, &noEffect}
	return slices.ContainsFunc(rules, func(rule *Rule) bool { return rule.ID == id })
}

func (r *release) newPass(budget *int) valuesPass {
	v := valuesPass{pass: newPass(), Values: r.Values}
	v.silences, v.budget = r.silences, budget
	return v
}

// refusals returns the findings for which the chart does not install the values.
func (r *release) refusals(budget *int) []finding.Finding {
	var root *profile.Node
	// The chart asks nothing of the profile, unless it is to turn MIG on.
	if r.profile != nil && r.Enabled("gpu.mig") {
		root = profile.Parse(profile.KindProfile, r.profile.source()).Root
	}
	v := r.newPass(budget)
	v.checkInstallable(root)
	return v.finish()
}

// check returns the findings of the values and of their profile. written is the result
// of the profile as it is written, or zero if there is none.
func (r *release) check(written Result, budget fixBudget) []finding.Finding {
	v := r.newPass(budget.values)
	if board := written.Board; board != nil && board.Profile != nil && board.Root().Type == profile.Block {
		v.custom = board
	}
	v.run()
	found := append(r.checkProfile(v, written, budget), r.checkTopology(v, budget)...)
	// A nested block parses in the values, but not alone if it uses their anchors.
	nested := r.profile != nil && r.Custom().Type == profile.Block
	// Where gpu.count leaves entries out, a num_devices that does the same is no mistake.
	cut := v.custom != nil && number(r.Get("gpu.count")) >= 1 && number(r.Get("gpu.count")) <= float64(v.custom.Profile.Count())
	found = slices.DeleteFunc(found, func(f finding.Finding) bool {
		return v.silenced(&f) || nested && f.Rule == syntax.ID || cut && f.Rule == entryUnused.ID && f.Severity == finding.Warning
	})
	for i := range found {
		if f := &found[i]; f.Rule == migNoTable.ID {
			f.Message = "the chart mounts no MIG table beside customConfig, so this board comes up without MIG; " +
				"put the rows under device_defaults.mig.supported_profiles, as boardsmith export does"
			if f.Severity == finding.Hint {
				f.Severity = finding.Warning
			}
		}
	}
	return append(found, v.finish()...)
}

// checkProfile returns the findings of the profile that the chart makes from the values.
func (r *release) checkProfile(v valuesPass, written Result, budget fixBudget) (found []finding.Finding) {
	doc := standIn()
	if v.custom != nil {
		doc = v.custom.Doc
	} else if r.profile != nil {
		return written.Findings
	}
	list, limit := r.Get("gpu.mig.gpuInstances"), profile.DeviceFormat().Get("mig.gpu_instances").Limit
	if r.Enabled("gpu.mig") && len(items(list)) > limit {
		v.rule = &overLimit
		v.report(list, "gpuInstances has more than %d entries, the limit; remove some", limit)
		return written.Findings
	}
	text, err := r.Render(doc).Text()
	if err != nil && len(doc.Findings) == 0 {
		v.rule = &notChecked
		v.reportAs(r.Get("gpu"), finding.Warning, "these values are not checked against the profile: %v", err)
	}
	if err != nil || text == doc.Text {
		return written.Findings
	}
	rendered := budget.run(v.custom, Input{Profile: profile.Source{Name: "rendered", Data: []byte(text)}})
	trace := newTracer(r, written, rendered)
	for _, f := range rendered.Findings {
		traced, origin := trace.finding(f)
		// The chart stops at a value that it refuses, and renders nothing from it.
		if v.valid(origin) && (r.profile != nil || origin != nil && boardless(f.Rule)) {
			found = append(found, traced)
		}
	}
	return found
}

// checkTopology returns the findings of the cluster topology that the chart makes from the values.
func (r *release) checkTopology(v valuesPass, budget fixBudget) (found []finding.Finding) {
	text := r.Topology()
	if text == "" || !v.valid(r.Get("topology.domains")) {
		return nil
	}
	rendered := budget.run(nil, Input{Topology: profile.Source{Name: "rendered", Data: []byte(text)}})
	trace := newTracer(r, Result{}, rendered)
	for _, f := range rendered.Findings {
		traced, _ := trace.finding(f)
		found = append(found, traced)
	}
	return found
}

// tracer finds where the parts of a rendered document came from.
type tracer struct {
	*release
	written Result
	// own holds the findings of the profile as it is written, less those already traced to.
	own map[sameFinding][]finding.Finding
	// nodes holds the rendered values by the spans that findings and fixes use for them.
	nodes map[place]tracedNode
	root  *profile.Node
}

// sameFinding is what a finding has in both the written and the rendered profile.
type sameFinding struct{ rule, path, message string }

// place is a span by its offsets.
type place struct{ start, end int }

func placeOf(span finding.Span) place { return place{span.Start.Offset, span.End.Offset} }

type tracedNode struct {
	*profile.Node
	// isKey is set if the span is that of the value's key.
	isKey bool
}

func newTracer(r *release, written, rendered Result) *tracer {
	t := &tracer{release: r, written: written, nodes: map[place]tracedNode{}, root: rendered.Documents[0].Root}
	if len(rendered.Findings) == 0 {
		return t
	}
	t.own = map[sameFinding][]finding.Finding{}
	for _, f := range written.Findings {
		key := sameFinding{f.Rule, f.Path, f.Message}
		t.own[key] = append(t.own[key], f)
	}
	wanted := placesIn(rendered.Findings)
	record := func(span finding.Span, n tracedNode) {
		if wanted[placeOf(span)] {
			t.nodes[placeOf(span)] = n
		}
	}
	for n := range t.root.All() {
		if record(n.Mark(), tracedNode{n, false}); n.Borrowed() {
			record(n.Site(), tracedNode{n, false})
		}
		if n.Name != "" {
			record(n.KeySpan(), tracedNode{n, true})
		}
	}
	return t
}

// placesIn returns the places that findings, their notes and their fixes point to.
func placesIn(found []finding.Finding) map[place]bool {
	places := map[place]bool{}
	for _, f := range found {
		places[placeOf(f.Span)] = true
		for _, related := range f.Related {
			places[placeOf(related.Span)] = true
		}
		if f.Fix != nil {
			for _, edit := range f.Fix.Edits {
				places[place{edit.Start, edit.End}] = true
			}
		}
	}
	return places
}

// span returns where a span of a rendered document is written, and the Helm value
// there, or nil if it is in the profile. path is for a span that is no value's.
func (t *tracer) span(span finding.Span, path string) (finding.Span, *profile.Node) {
	at, found := t.nodes[placeOf(span)]
	if !found && t.root != nil {
		at.Node = t.root.Nearest(path)
	}
	var origin *profile.Node
	if at.Node != nil {
		origin, _ = t.Origin(at.Node)
	}
	source := origin
	switch {
	case origin != nil:
	case at.Node == nil || t.written.Board == nil:
		source = t.Node
	default:
		source = t.written.Board.Root().Nearest(at.Path())
	}
	if at.isKey && source.Name != "" {
		return source.KeySpan(), origin
	}
	return source.Mark(), origin
}

// finding returns a finding of a rendered document where its cause is written, and the
// Helm value that it is about, if any.
func (t *tracer) finding(f finding.Finding) (finding.Finding, *profile.Node) {
	span, origin := t.span(f.Span, f.Path)
	// What the profile draws by itself is known already, with its exact place and its fix.
	if key := (sameFinding{f.Rule, f.Path, f.Message}); origin == nil && len(t.own[key]) > 0 {
		f, t.own[key] = t.own[key][0], t.own[key][1:]
		return f, nil
	}
	traced := f
	traced.Span, traced.Related, traced.Fix = span, nil, t.fix(f.Fix)
	if origin != nil {
		traced.Path = origin.Path()
	}
	for _, related := range f.Related {
		at, _ := t.span(related.Span, "")
		traced.Note(at, "%s", related.Message)
	}
	return traced, origin
}

// fix returns a fix that rewrites one key or scalar as an edit of the values, or else nil.
func (t *tracer) fix(fix *finding.Fix) *finding.Fix {
	if fix == nil || len(fix.Edits) != 1 || len(fix.Also) > 0 || strings.ContainsAny(fix.Edits[0].Text, "\r\n") {
		return nil
	}
	edit := fix.Edits[0]
	at, found := t.nodes[place{edit.Start, edit.End}]
	if !found || !at.isKey && len(at.Children) > 0 {
		return nil
	}
	origin, copied := t.Origin(at.Node)
	if !copied || origin.Borrowed() || origin.Aliased() || at.isKey && origin.Name != at.Name {
		return nil
	}
	traced := *fix
	traced.File, traced.Edits = outerName, []finding.Edit{newValue(origin, edit.Text)}
	if at.isKey {
		traced.Edits[0] = newKey(origin, strings.Trim(edit.Text, `"`))
	}
	return &traced
}
