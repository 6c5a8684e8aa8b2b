package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// migList is one list of a declared layout: a GPU's instances, or the compute
// instances of one of its entries.
type migList struct {
	gpu *migGPU
	// parent is the row that is being split, or nil for a GPU's own list.
	parent  *mig.Row
	table   *mig.Table
	entries []mig.Entry
	layout  mig.Layout
	node    *profile.Node
}

// eachMIGList runs check on each list whose table and entries are valid.
func eachMIGList(check func(*pass, migList)) func(*pass) {
	return func(p *pass) {
		done := map[[3]*profile.Node]bool{}
		for _, g := range p.migViews() {
			inputs := [3]*profile.Node{g.list, g.rows, g.width}
			if g.table == nil || g.list == nil || g.width == nil || done[inputs] {
				continue
			}
			if done[inputs] = true; !p.validThroughout(g.list) || !p.validThroughout(g.rows) || !p.valid(g.width) {
				continue
			}
			check(p, migList{g, nil, g.table, g.declared.Entries, g.declared.Layout, g.list})
			for i, e := range g.declared.Entries {
				if e.Row != nil && len(e.Computes) > 0 && !p.full() {
					check(p, migList{g, e.Row, e.Row.Computes, e.Computes, e.Split, g.list.At(i).Get("compute_instances")})
				}
			}
		}
	}
}

// lost reports a fault that costs an instance. While MIG is off, the node is
// still served as written.
func (l migList) lost(p *pass, n *profile.Node, format string, args ...any) *finding.Finding {
	if l.gpu.on() {
		return p.report(n, format, args...)
	}
	return p.reportAs(n, finding.Warning, format, args...)
}

// profileOf returns the value by which an entry names its profile.
func (l migList) profileOf(entry int) *profile.Node {
	if n := l.node.At(entry); l.entries[entry].Name != "" {
		return n.Get("profile")
	}
	return cmp.Or(l.node.At(entry).Get("profile_id"), l.node.At(entry))
}

// culprit returns the value to change in an entry that is not placed in full.
func (l migList) culprit(entry int) *profile.Node {
	switch e := l.entries[entry]; {
	case e.Skipped == mig.StartTaken || e.Skipped == mig.StartUnlisted:
		return l.node.At(entry).Get("placement_start")
	case e.Skipped == mig.IDTaken:
		return l.node.At(entry).Nearest("id")
	case e.Placed > 0:
		return l.node.At(entry).Get("count")
	}
	return l.profileOf(entry)
}

// requests returns what each entry asks for; one with an unknown profile, nothing.
func (l migList) requests() []mig.Request {
	requests := make([]mig.Request, len(l.entries))
	for i, e := range l.entries {
		if e.Row != nil {
			requests[i] = e.Request
		}
	}
	return requests
}

// before returns the instances that earlier entries make.
func (l migList) before(entry int) mig.Layout {
	return slices.DeleteFunc(slices.Clone(l.layout), func(i mig.Instance) bool { return i.Entry >= entry })
}

// inTheWay returns the earlier instances that overlap an entry's placements.
func (l migList) inTheWay(entry int) mig.Layout {
	e := l.entries[entry]
	return slices.DeleteFunc(l.before(entry), func(other mig.Instance) bool {
		return !slices.ContainsFunc(e.Row.Placements, func(p profile.Placement) bool {
			return (e.Start == nil || *e.Start == int(p.Start)) && !mig.Layout{other}.Free(p)
		})
	})
}

func (l migList) noteInTheWay(f *finding.Finding, instances mig.Layout) {
	for i, other := range instances {
		if i == 0 || instances[i-1].Entry != other.Entry {
			f.Note(l.profileOf(other.Entry).Mark(), "this puts %s", other)
		}
	}
}

func skipped(e mig.Entry) string {
	if e.Placed > 0 {
		return fmt.Sprintf("only %d of the %s can be created", e.Placed, e.Request)
	}
	return e.Row.String() + " is skipped"
}

// migLayout starts an example's layout.
const migLayout = migProfile + `
    mode_current: "enabled"
    gpu_instances:`

var migUnknownProfile = Rule{
	ID: "mig-unknown-profile", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "Each entry of a layout names a profile in the board's table, exactly. Mokka skips any other.",
	Example: Example{Table: halvesTable, Profile: migLayout + `
      - {profile: "1g.5gb", count: 2}
`},
	check: eachMIGList(func(p *pass, l migList) {
		for i, e := range l.entries {
			// A row whose name is at fault may be the one that is meant.
			if e.Skipped != mig.Unknown || p.full() || !p.eachValidOrOmitted(l.gpu.rows, "name") {
				continue
			}
			at, near := l.profileOf(i), ""
			// Loading refuses this in a profile, but not in overrides.
			if at.Text() == "" {
				l.lost(p, at, "this entry names no profile, so it is skipped; give it profile or profile_id")
				continue
			}
			what := "profile " + wording.Quote(e.Name)
			if e.Name == "" {
				what = "profile_id " + at.Text()
			}
			if l.parent != nil {
				l.lost(p, at, "%s has no compute instance with %s, so this entry is skipped; it offers %s", l.parent, what, l.offers(e))
				continue
			}
			if row := l.table.ByName(e.Name); row != nil {
				l.lost(p, at,
					"the row %s has no full-width compute instance, so its name is unknown and this entry is skipped; give the row one",
					row)
				continue
			}
			advice := "it has " + l.offers(e)
			if near = migtext.Suggest(l.table, e.Name); near != "" && e.Name != "" {
				advice = "did you mean " + wording.Quote(near) + "?"
			}
			f := l.lost(p, at, "the MIG table has no %s, so this entry is skipped; %s", what, advice).Note(l.gpu.rows.Mark(), "the table")
			if near != "" && e.Name != "" && !kindsDiffer(e.Name, near) && l.renameWorks(i, near) {
				p.fix(f, at.Document(), "Change to "+wording.Quote(near), func(e *profile.Editor) { e.Set(at.Path(), profile.Text(near)) })
				markSafeIf(f, respells(e.Name, near))
			}
		}
	}),
}

// kindsDiffer reports whether the name that is near claims another number of
// slices, or adds an ending such as +me. To swap one for the other is a decision
// for the author, not a fix.
func kindsDiffer(name, near string) bool {
	width, named := migtext.NamedSlices(name)
	nearWidth, nearNamed := migtext.NamedSlices(near)
	return named && nearNamed && width != nearWidth || strings.HasSuffix(name, "gb") && !strings.HasSuffix(strings.ToLower(near), "gb")
}

// respells reports whether a name is a row's usual one but for letter case, punctuation or a leading "MIG".
func respells(name, row string) bool {
	_, usual := migtext.NamedSlices(row)
	bare := strings.NewReplacer(".", "", "-", "", "_", "", " ", "", ",", "").Replace
	return usual && row == strings.ToLower(row) && strings.TrimPrefix(bare(strings.ToLower(name)), "mig") == bare(row)
}

// offers lists the table's rows in the way in which an entry names them.
func (l migList) offers(e mig.Entry) string {
	var names []string
	for _, row := range l.table.Rows {
		name := row.String()
		if short := fmt.Sprintf("%dc", row.Slices); l.parent != nil && l.parent.Compute(short) == row {
			name = short
		}
		sameWidth := func(r *mig.Row) bool { return r.Slices == row.Slices }
		if e.Name == "" {
			name = fmt.Sprintf("%d (%s)", row.ID, name)
		} else if l.parent != nil && slices.ContainsFunc(l.table.Rows[:len(names)], sameWidth) {
			continue
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

// renameWorks reports whether an entry would be placed under another name, at
// no cost to the others.
func (l migList) renameWorks(entry int, name string) bool {
	block := profile.MIG{GPUInstances: slices.Clone(l.gpu.block.GPUInstances), Instances: slices.Clone(l.gpu.block.Instances)}
	if block.Instances != nil {
		block.Instances[entry].Profile = name
	} else {
		block.GPUInstances[entry].Profile = name
	}
	after := l.table.Apply(&block).Entries
	for i, e := range after {
		if e.Skipped != "" && (i == entry || l.entries[i].Skipped == "") {
			return false
		}
	}
	return !slices.ContainsFunc(after[entry].Computes, func(e mig.Entry) bool { return e.Skipped != "" })
}

func (l migList) explicit() bool { return l.parent == nil && l.gpu.declared.Key == mig.KeyExplicit }

func unplaced(e mig.Entry) bool { return e.Skipped == mig.NoRoom }

var migLayoutOrder = Rule{
	ID: "mig-layout-order", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "A layout that can fit is written in an order that does. " +
		"Mokka gives each instance the first free placement and never goes back, so an early one can take the only place of a later one.",
	Example: Example{Table: halvesTable + `  - name: "1g.6gb+me"
    nvml_profile: "1_SLICE_REV1"
    profile_id: 21
    instances: 1
    memory_mb: 5952
    placements: [{start: 0, size: 1}]
    compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]
`, Profile: migLayout + `
      - {profile: "1g.6gb"}
      - {profile: "1g.6gb+me"}
`},
	check: eachMIGList(func(p *pass, l migList) {
		first := slices.IndexFunc(l.entries, unplaced)
		if first < 0 || !l.table.Fits(nil, l.requests()) {
			return
		}
		advice, title, edit := "give the instances explicit starts", "Give each instance a start that fits", l.pinStarts
		if order, ok := l.table.Order(nil, l.requests()); ok && !l.explicit() {
			var names []string
			for _, i := range order {
				if l.entries[i].Row != nil {
					names = append(names, l.entries[i].String())
				}
			}
			advice, title = "they all fit in the order "+strings.Join(names, ", "), "Reorder the layout"
			edit = func(e *profile.Editor) { e.Reorder(l.node.Path(), order) }
		} else if l.parent != nil {
			advice, edit = "list the widest first", func(*profile.Editor) {}
		} else if !l.explicit() {
			advice = "no order of these entries fits, but explicit placements do"
			title, edit = "Write the layout with explicit placements", l.makeExplicit
		}
		blockers := l.inTheWay(first)
		f := l.lost(p, l.culprit(first), "%s, because first-fit has put %s in its way; %s",
			skipped(l.entries[first]), cmp.Or(blockers.String(), "its own instances"), advice)
		l.noteInTheWay(f, blockers)
		p.fix(f, l.node.Document(), title, edit)
		// Explicit starts are the author's choice, and one that has to move may be any of them.
		markSafeIf(f, !l.explicit())
	}),
}

// arrangement returns a place for each instance that the entries ask for, in
// their order, or nil if there is none. It moves no instance that is where its
// placement_start says, if that can be helped.
func (l migList) arrangement() mig.Layout {
	var kept mig.Layout
	rest := l.requests()
	for _, instance := range l.layout {
		if l.entries[instance.Entry].Start != nil && l.table.Allows(kept, instance.Row) {
			kept, rest[instance.Entry].Count = append(kept, instance), 0
		}
	}
	plan, conflict := l.table.Fit(kept, rest)
	if conflict != nil {
		kept, rest = nil, l.requests()
		if plan, conflict = l.table.Fit(nil, rest); conflict != nil {
			return nil
		}
	}
	for entry, request := range rest {
		for range request.Count {
			at := slices.IndexFunc(plan.Instances, func(i mig.Instance) bool { return i.Row == request.Row })
			kept = append(kept, mig.Instance{
				Row: request.Row, Placement: plan.Instances[at].Placement,
				ID: uint32(len(kept)), Entry: entry, Computes: l.entries[entry].Split,
			})
			plan.Instances = slices.Delete(plan.Instances, at, at+1)
		}
	}
	return kept
}

func (l migList) pinStarts(e *profile.Editor) {
	for _, instance := range l.arrangement() {
		if start := l.entries[instance.Entry].Start; start == nil || *start != int(instance.Start) {
			e.Set(keypath.Join(l.node.At(instance.Entry).Path(), "placement_start"), profile.ValueOf(instance.Start))
		}
	}
}

func (l migList) makeExplicit(e *profile.Editor) {
	// Rewriting the list would silently drop an entry that names no known profile.
	unknown := func(e mig.Entry) bool { return e.Row == nil }
	if !slices.ContainsFunc(l.entries, func(e mig.Entry) bool { return unknown(e) || slices.ContainsFunc(e.Computes, unknown) }) {
		records := migwrite.Records(l.table, l.arrangement(), false)
		e.Set(keypath.Join(l.node.Parent.Path(), mig.KeyExplicit), profile.ValueOf(records)).Remove(l.node.Path())
	}
}

var migLayoutFit = Rule{
	ID: "mig-layout-fit", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "Every instance of a layout has a place: a placement of its profile that no other overlaps. Mokka skips those that have none.",
	Example: Example{Table: halvesTable, Profile: migLayout + `
      - {profile: "2g.12gb"}
      - {profile: "1g.6gb"}
`},
	check: eachMIGList(func(p *pass, l migList) {
		if !slices.ContainsFunc(l.entries, func(e mig.Entry) bool { return e.Skipped != "" }) {
			return
		}
		_, whole := l.table.Fit(nil, l.requests())
		explained := false
		for i, e := range l.entries {
			switch {
			case p.full():
			case e.Skipped == mig.IDTaken:
				l.lost(p, l.culprit(i), "%s, because an earlier instance has its id; give it its own", skipped(e))
			case e.Skipped == mig.StartUnlisted || e.Skipped == mig.StartTaken && whole == nil:
				l.reportStart(p, i)
			case whole != nil && (unplaced(e) || e.Skipped == mig.StartTaken):
				_, conflict := l.table.Fit(nil, append(mig.Tally(l.before(i).Rows()), e.Request))
				if conflict != nil || !explained {
					f := l.lost(p, l.culprit(i), "%s: %s; remove an instance or choose a smaller one", skipped(e), cmp.Or(conflict, whole))
					l.noteInTheWay(f, l.inTheWay(i))
				}
				explained = true
			}
		}
	}),
}

func (l migList) reportStart(p *pass, entry int) {
	e, blockers := l.entries[entry], l.inTheWay(entry)
	reason := fmt.Sprintf("it starts only at %s", e.Row.Starts())
	if e.Skipped == mig.StartTaken {
		reason = fmt.Sprintf("it would overlap %s; choose another start", blockers)
	}
	f := l.lost(p, l.culprit(entry), "%s at %d is skipped, because %s", e.Row, *e.Start, reason)
	l.noteInTheWay(f, blockers)
	p.fix(f, l.node.Document(), "Give each instance a start that fits", l.pinStarts)
}

var migLayoutHardware = Rule{
	ID: "mig-layout-hardware", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A layout stays within each row's `instances` and the board's compute slices. " +
		"Mokka checks neither and creates what hardware would refuse.",
	Example: Example{Table: halvesWith("instances: 2", "instances: 1"), Profile: migLayout + `
      - {profile: "1g.6gb", count: 2}
`},
	check: eachMIGList(func(p *pass, l migList) {
		// Where an instance is skipped, that finding already tells of the excess.
		if l.parent != nil || slices.ContainsFunc(l.entries, unplaced) {
			return
		}
		var allowed mig.Layout
		for _, instance := range l.layout {
			at := l.profileOf(instance.Entry)
			if l.entries[instance.Entry].Count > 1 {
				at = l.node.At(instance.Entry).Get("count")
			}
			if !l.table.Allows(allowed, instance.Row) {
				_, conflict := l.table.Fit(nil, mig.Tally(append(allowed.Rows(), instance.Row)))
				p.report(at, "Mokka creates this, but hardware would refuse it: %s; remove an instance", conflict).
					Note(l.gpu.rows.At(instance.Row.Index).Nearest("instances").Mark(), "the row of %s", instance.Row)
				continue
			}
			allowed = append(allowed, instance)
		}
	}),
}
