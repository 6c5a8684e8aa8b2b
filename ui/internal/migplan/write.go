package migplan

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/migwrite"
)

// writeLayout makes the mig block at home declare a layout. written is what the
// block's own list declares now, and inherited what would show through without one.
//
// Counts are the shorter form, so they are used unless first-fit would put
// something elsewhere, or the block or the one that it inherits is explicit.
func writeLayout(e *profile.Editor, home string, t *mig.Table, layout mig.Layout, written, inherited mig.Declared) {
	counts, counted := migwrite.Counts(t, layout)
	if !counted {
		counts, counted = migwrite.Counts(t, layout.ByStart())
	}
	switch {
	case len(layout) == 0 && len(inherited.Entries) == 0:
		e.Remove(home + "." + mig.KeyExplicit).Prune(home + "." + mig.KeyCounted)
	case counted && len(layout) > 0 && inherited.Key != mig.KeyExplicit && (written.Key != mig.KeyExplicit || len(written.Entries) == 0):
		wanted := t.Apply(&profile.MIG{GPUInstances: counts})
		syncList(e, home, written, wanted, items(counts))
		e.Remove(home + "." + mig.KeyExplicit)
	default:
		if written.Key == mig.KeyCounted && len(written.Entries) > 0 {
			e.Remove(home+"."+mig.KeyExplicit).Move(home+"."+mig.KeyCounted, home+"."+mig.KeyExplicit)
		}
		records := migwrite.Records(t, layout, false)
		syncList(e, home, written, t.Apply(&profile.MIG{Instances: records}), items(records))
		e.Remove(home + "." + mig.KeyCounted)
	}
}

// items returns entries as YAML, each on one line unless it is long.
func items[T any](entries []T) []*profile.Node {
	return profile.Parse("", profile.Source{Data: []byte(profile.ValueOf(entries).String())}).Root.Children
}

// syncList turns the written list into the wanted one, whose entries are
// values. An entry that lives on keeps its lines, comments and spelling, even
// where counts become explicit instances.
func syncList(e *profile.Editor, home string, written, wanted mig.Declared, values []*profile.Node) {
	path := home + "." + wanted.Key
	origins := pair(written, wanted)
	if !slices.ContainsFunc(origins, func(origin int) bool { return origin >= 0 }) {
		copies := make([]profile.Value, len(values))
		for i, value := range values {
			copies[i] = value.Copy()
		}
		e.Set(path, profile.ListOf(copies...))
		return
	}
	for i, origin := range origins {
		if origin >= 0 {
			syncEntry(e, fmt.Sprintf("%s[%d]", path, origin), written.Entries[origin], wanted.Entries[i], values[i], written.Key != wanted.Key)
		} else {
			e.Append(path, values[i].Copy())
		}
	}
	var kept []int
	for origin := range slices.Backward(written.Entries) {
		if slices.Contains(origins, origin) {
			kept = slices.Insert(kept, 0, origin)
		} else {
			e.Remove(fmt.Sprintf("%s[%d]", path, origin))
		}
	}
	order, appended := make([]int, len(origins)), len(kept)
	for i, origin := range origins {
		if order[i] = slices.Index(kept, origin); origin < 0 {
			order[i], appended = appended, appended+1
		}
	}
	// Every wanted record has its start, so only counts depend on their order.
	if wanted.Key == mig.KeyCounted && !slices.IsSorted(order) {
		e.Reorder(path, order)
	}
}

// pair returns, for each wanted entry, the written one that it carries on, or -1.
func pair(written, wanted mig.Declared) []int {
	origins := slices.Repeat([]int{-1}, len(wanted.Entries))
	if written.Key != mig.KeyCounted && wanted.Key == mig.KeyCounted {
		return origins
	}
	for _, exact := range []bool{true, false} {
		for i, want := range wanted.Entries {
			for origin, had := range written.Entries {
				same := had.Row == want.Row && (!exact || had.Count == want.Count && sameSplit(had, want))
				if wanted.Key == mig.KeyExplicit {
					same = had.Row == want.Row && slices.ContainsFunc(written.Layout, func(made mig.Instance) bool {
						return made.Entry == origin && made.ID == idOf(wanted, i)
					})
				}
				if same && origins[i] < 0 && !slices.Contains(origins, origin) {
					origins[i] = origin
				}
			}
		}
	}
	return origins
}

func idOf(d mig.Declared, entry int) uint32 {
	return d.Layout[slices.IndexFunc(d.Layout, func(i mig.Instance) bool { return i.Entry == entry })].ID
}

func sameSplit(a, b mig.Entry) bool {
	return slices.Equal(a.Split.ByStart().Rows(), b.Split.ByStart().Rows())
}

// syncEntry changes the keys in which two entries differ. With reformed set, the
// one that is written is counted, and the other explicit.
func syncEntry(e *profile.Editor, path string, had, want mig.Entry, value *profile.Node, reformed bool) {
	copyKey := func(key string) {
		if n := value.Get(key); n != nil {
			e.Set(path+"."+key, n.Copy())
		} else {
			e.Remove(path + "." + key)
		}
	}
	if reformed {
		copyKey("id")
	}
	if reformed || had.Count != want.Count {
		copyKey("count")
	}
	if want.Start != nil && (had.Start == nil || *had.Start != *want.Start) {
		copyKey("placement_start")
	}
	faulty := slices.ContainsFunc(had.Computes, func(ci mig.Entry) bool { return ci.Skipped != "" })
	if reformed || faulty || !sameSplit(had, want) {
		copyKey("compute_instances")
		// A name such as 1c.3g.20gb implies a split of its own.
		if had.Name != "" && had.Name != want.Name {
			copyKey("profile")
			copyKey("profile_id")
		}
	}
}
