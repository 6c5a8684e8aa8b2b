package migplan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
)

const keyComputes = "compute_instances"

// writeLayout makes the mig block at a path declare a layout. written is what the
// block's own list declares now, and inherited what would show through without one.
//
// Counts are the shorter form, so they are used unless first-fit would put
// something elsewhere, or the block or the one that it inherits is explicit.
func writeLayout(e *profile.Editor, block string, t *mig.Table, layout mig.Layout, written, inherited mig.Declared) {
	countedPath, explicitPath := block+"."+mig.KeyCounted, block+"."+mig.KeyExplicit
	if len(layout) == 0 && len(inherited.Entries) == 0 {
		e.Remove(explicitPath).Prune(countedPath)
		return
	}
	_, counted := migwrite.Counts(t, layout)
	if !counted {
		layout = layout.ByStart()
		_, counted = migwrite.Counts(t, layout)
	}
	if len(written.Entries) == 0 {
		written = mig.Declared{}
	}
	w := writer{e: e, table: t}
	w.explicit = !counted || len(layout) == 0 || inherited.Key == mig.KeyExplicit || written.Key == mig.KeyExplicit
	path, other := countedPath, explicitPath
	if w.explicit {
		path, other = other, path
	}
	if w.fromCounts = w.explicit && written.Key == mig.KeyCounted; w.fromCounts {
		if e.Remove(path); !w.rename(other, mig.KeyExplicit) {
			e.Move(other, path)
		}
	}
	w.gpuInstances(path, written, layout)
	e.Remove(other)
}

// writer turns a written list into one that declares another layout. An entry
// that stays keeps its lines, comments and spelling, at both levels.
type writer struct {
	e     *profile.Editor
	table *mig.Table
	// explicit is set to write instances with ids, and fromCounts if those replace a list of counts.
	explicit, fromCounts bool
}

// run is the instances that one entry is to make.
type run struct {
	mig.Layout
	// origin is the position of the written entry to reuse, or -1 for a new one.
	origin int
}

func (w writer) gpuInstances(path string, written mig.Declared, layout mig.Layout) {
	if w.explicit {
		layout = slices.Clone(layout)
		slices.SortFunc(layout, func(a, b mig.Instance) int { return cmp.Compare(a.ID, b.ID) })
	}
	runs := w.runs(matchEntries(written.Layout, layout, true), written.Entries)
	if w.explicit {
		runs = inWrittenOrder(runs, len(written.Entries))
	}
	var placed mig.Layout
	for _, r := range runs {
		if r.origin >= 0 {
			entry, had, instance := item(path, r.origin), written.Entries[r.origin], r.Layout[0]
			w.setCountOrID(entry, had, r)
			at, found := placed.FirstFree(instance.Row)
			if had.Start != nil {
				at, found = instance.Row.At(*had.Start)
			}
			if w.fromCounts || w.explicit && (!found || at != instance.Placement) {
				w.e.Set(entry+".placement_start", profile.ValueOf(instance.Start))
			}
			w.computeInstances(entry, had, instance)
		}
		placed = append(placed, r.Layout...)
	}
	w.arrange(path, len(written.Entries), runs, w.newEntry)
}

// inWrittenOrder puts runs as their entries stand, and new ones last. Explicit
// entries can have any order, since each can name its start.
func inWrittenOrder(runs []run, written int) []run {
	kept := make([]run, written)
	var added []run
	for _, r := range runs {
		if r.origin >= 0 {
			kept[r.origin] = r
		} else {
			added = append(added, r)
		}
	}
	return append(slices.DeleteFunc(kept, func(r run) bool { return r.Layout == nil }), added...)
}

// computeInstances gives a written GPU instance entry the split of an instance.
func (w writer) computeInstances(entry string, had mig.Entry, instance mig.Instance) {
	path, split := entry+"."+keyComputes, instance.Computes.ByStart()
	switch {
	case migwrite.SameSplit(had.Split, split) && len(had.Computes) == 0:
		// Beside a count an empty list means the usual split, but beside an id it means none.
		if w.fromCounts {
			w.e.Remove(path)
		}
		return
	case migwrite.SameSplit(had.Split, split):
		split = had.Split
	case had.Name != "" && had.Name != instance.Row.Name:
		// A name such as 1c.3g.20gb implies a split of its own.
		fresh := w.newEntry(mig.Layout{instance})
		if name := fresh.Get("profile"); name != nil {
			w.e.Set(entry+".profile", name.Copy())
		} else {
			w.e.Set(entry+".profile_id", fresh.Get("profile_id").Copy()).Remove(entry + ".profile")
		}
	}
	runs := w.runs(matchEntries(had.Split, split, false), had.Computes)
	if instance.Unsplit() && runs[0].origin < 0 {
		w.e.Remove(path)
		return
	}
	for _, r := range runs {
		if r.origin >= 0 {
			w.setCountOrID(item(path, r.origin), had.Computes[r.origin], r)
		}
	}
	w.arrange(path, len(had.Computes), runs, func(computes mig.Layout) *profile.Node {
		instance.Computes = computes
		return w.newEntry(mig.Layout{instance}).Get(keyComputes).At(0)
	})
}

// matchEntries pairs each instance of a layout with a written instance of the same
// row, and sets its Entry to that one's, or to -1 if none is left. With byID set,
// instances that have the same id are paired first.
func matchEntries(written, layout mig.Layout, byID bool) mig.Layout {
	written, layout = slices.Clone(written), slices.Clone(layout)
	for i := range layout {
		layout[i].Entry = -1
	}
	for _, byID := range []bool{byID, false} {
		for i, instance := range layout {
			at := slices.IndexFunc(written, func(had mig.Instance) bool {
				return had.Row == instance.Row && (!byID || had.ID == instance.ID)
			})
			if at >= 0 && instance.Entry < 0 {
				layout[i].Entry = written[at].Entry
				written = slices.Delete(written, at, at+1)
			}
		}
	}
	return layout
}

// runs divides matched instances among entries. Neighbours that are alike share
// a count, unless they were written apart.
func (w writer) runs(layout mig.Layout, written []mig.Entry) (runs []run) {
	for _, instance := range layout {
		if len(runs) > 0 && !w.explicit {
			last := &runs[len(runs)-1]
			together := last.origin == instance.Entry || min(last.origin, instance.Entry) < 0
			if together && last.Layout[0].Row == instance.Row && migwrite.SameSplit(last.Layout[0].Computes, instance.Computes) {
				last.Layout, last.origin = append(last.Layout, instance), max(last.origin, instance.Entry)
				continue
			}
		}
		runs = append(runs, run{mig.Layout{instance}, instance.Entry})
	}
	// Where one entry has become several runs, the first with its compute instances reuses it, or else the first of all.
	for origin, had := range written {
		reuser := slices.IndexFunc(runs, func(r run) bool {
			return r.origin == origin && migwrite.SameSplit(r.Layout[0].Computes, had.Split)
		})
		for i := range runs {
			switch {
			case runs[i].origin != origin || i == reuser:
			case reuser < 0:
				reuser = i
			default:
				runs[i].origin = -1
			}
		}
	}
	return runs
}

// setCountOrID brings a written entry's count or id up to date.
func (w writer) setCountOrID(entry string, had mig.Entry, r run) {
	if !w.explicit {
		if had.Count != len(r.Layout) {
			w.e.Set(entry+".count", profile.ValueOf(len(r.Layout)))
		}
		return
	}
	// The id takes over the count's line, and so its comment.
	if w.fromCounts && !w.rename(entry+".count", "id") {
		w.e.Remove(entry + ".count")
	}
	if id, _ := w.e.Root().Get(entry + ".id").Float(); w.fromCounts || id != float64(r.Layout[0].ID) {
		w.e.Set(entry+".id", profile.ValueOf(r.Layout[0].ID))
	}
}

// rename changes a key where it stands, unless it is absent or an alias brought
// it, and reports whether it did.
func (w writer) rename(path, name string) bool {
	key := w.e.Root().Get(path)
	for n := key; n != nil; n = n.Parent {
		if n.Borrowed() {
			return false
		}
	}
	if key != nil {
		w.e.Rename(path, name)
	}
	return key != nil
}

// arrange adds, removes and reorders the entries of a list that has length of
// them, so that it has one for each run.
func (w writer) arrange(path string, length int, runs []run, newEntry func(mig.Layout) *profile.Node) {
	var kept []int
	var added []profile.Value
	for _, r := range runs {
		if r.origin >= 0 {
			kept = append(kept, r.origin)
		} else {
			added = append(added, newEntry(r.Layout).Copy())
		}
	}
	if kept == nil {
		w.e.Set(path, profile.ListOf(added...))
		return
	}
	for _, value := range added {
		w.e.Append(path, value)
	}
	for origin := length - 1; origin >= 0; origin-- {
		if !slices.Contains(kept, origin) {
			w.e.Remove(item(path, origin))
		}
	}
	slices.Sort(kept)
	order, appended := make([]int, len(runs)), len(kept)
	for i, r := range runs {
		if order[i] = slices.Index(kept, r.origin); r.origin < 0 {
			order[i], appended = appended, appended+1
		}
	}
	if !slices.IsSorted(order) {
		w.e.Reorder(path, order)
	}
}

// newEntry returns a new entry for a run of GPU instances.
func (w writer) newEntry(layout mig.Layout) *profile.Node {
	if w.explicit {
		return items(migwrite.Records(w.table, layout, false))[0]
	}
	counts, _ := migwrite.Counts(w.table, layout)
	return items(counts)[0]
}

// items returns entries as YAML, each on one line unless it is long.
func items[T any](entries []T) []*profile.Node {
	return profile.Parse("", profile.Source{Data: []byte(profile.ValueOf(entries).String())}).Root.Children
}

func item(list string, position int) string { return fmt.Sprintf("%s[%d]", list, position) }
