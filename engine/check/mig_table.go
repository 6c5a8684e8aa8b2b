package check

import (
	"iter"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migengines"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
)

// halvesTable is a valid table of a board with two slices. Examples change it.
const halvesTable = `version: 1
supported_profiles:
  - name: "2g.12gb"
    nvml_profile: "2_SLICE"
    profile_id: 0
    instances: 1
    memory_mb: 11968
    multiprocessors: 28
    placements: [{start: 0, size: 2}]
    compute_instances: [{nvml_profile: "2_SLICE", instances: 1}]
  - name: "1g.6gb"
    nvml_profile: "1_SLICE"
    profile_id: 14
    instances: 2
    memory_mb: 5952
    multiprocessors: 14
    placements: [{start: 0, size: 1}, {start: 1, size: 1}]
    compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]
`

func halvesWith(old, replacement string) string {
	return strings.Replace(halvesTable, old, replacement, 1)
}

// writtenTable is a MIG table with the list that it is written in.
type writtenTable struct {
	*mig.Table
	list *profile.Node
}

// migTables returns each table in the documents once.
func (p *pass) migTables() (tables []writtenTable) {
	if b := p.Board; b.Doc == nil && b.Profile != nil {
		if t := mig.NewTable(b.Profile.DeviceDefaults.MIG); t != nil {
			return []writtenTable{{t, b.Table.Root.Get("supported_profiles")}}
		}
	}
	for _, g := range p.migViews() {
		if g.table != nil && !slices.ContainsFunc(tables, func(t writtenTable) bool { return t.list == g.rows }) {
			// A row is judged on the widest board that it allows, so that a wrong
			// max_gpu_instances draws its own finding and no other.
			table := *g.table
			table.Slices = min(table.Slices, table.Units)
			for _, row := range table.Rows {
				table.Slices = max(table.Slices, row.Slices)
			}
			tables = append(tables, writtenTable{&table, g.rows})
		}
	}
	return tables
}

// validRows yields the rows in which loading found no fault, with their nodes.
func (t writtenTable) validRows() iter.Seq2[*mig.Row, *profile.Node] {
	return func(yield func(*mig.Row, *profile.Node) bool) {
		for _, row := range t.Rows {
			if n := t.list.At(row.Index); n != nil && n.Sound() && len(row.Placements) > 0 && !yield(row, n) {
				return
			}
		}
	}
}

func eachMIGRow(check func(*pass, writtenTable, *mig.Row, *profile.Node)) func(*pass) {
	return func(p *pass) {
		for _, t := range p.migTables() {
			for row, n := range t.validRows() {
				check(p, t, row, n)
			}
		}
	}
}

var migRowName = Rule{
	ID: "mig-row-name", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "The number before the `g` in a row's name is its width in compute slices. " +
		"Kubernetes derives the resource's name from the width, so the two would differ.",
	Example: Example{Table: halvesWith(`"1g.6gb"`, `"3g.6gb"`)},
	check: eachMIGRow(func(p *pass, _ writtenTable, row *mig.Row, n *profile.Node) {
		if named, ok := migtext.NamedSlices(row.Name); ok && named != row.Slices {
			enum := n.Get("nvml_profile")
			p.report(n.Get("name"), "the name %s says %d compute slices, but %s has %d; change one of them",
				row, named, enum.Text(), row.Slices).
				Note(enum.Mark(), "the row's nvml_profile")
		}
	}),
}

// widthCertain reports whether a row's width, which most rules lean on, is beyond doubt.
func (p *pass) widthCertain(row *profile.Node) bool { return p.valid(row.Get("name")) }

var migRowDefault = Rule{
	ID: "mig-row-default", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A row offers a compute instance as wide as itself. " +
		"Without one, a layout cannot name the row and its instances get no MIG device.",
	Example: Example{Table: halvesWith(`[{nvml_profile: "2_SLICE"`, `[{nvml_profile: "1_SLICE"`)},
	check: eachMIGRow(func(p *pass, _ writtenTable, row *mig.Row, n *profile.Node) {
		if row.Computes.Whole() != nil || !p.widthCertain(n) {
			return
		}
		list := n.Get("compute_instances")
		f := p.report(list, "%s has no compute instance of its full %d slices, so a layout cannot name it; add one", row, row.Slices)
		p.fix(f, n.Document(), "Add the full-width compute instance", func(e *profile.Editor) {
			e.Append(list.Path(), profile.ValueOf(migwrite.ComputeRow(row, row.Slices, row.Multiprocessors)).Inline())
		})
	}),
}

var migRowSize = Rule{
	ID: "mig-row-size", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A placement's size is in proportion to its row's memory, and no less than its compute slices. " +
		"Otherwise layouts fit that hardware refuses, or the reverse.",
	Example: Example{Table: halvesWith(`{start: 0, size: 2}`, `{start: 0, size: 1}`)},
	check: func(p *pass) {
		for _, t := range p.migTables() {
			unit := t.unitMiB()
			for row, n := range t.validRows() {
				at := slices.IndexFunc(row.Placements, func(pl profile.Placement) bool {
					// Real rows lie within a seventh of their share; a wrong size is off by half.
					share := float64(row.MemoryMiB) / float64(pl.Size) / unit
					return int(pl.Size) < row.Slices || unit > 0 && (share < 0.65 || share > 1.5)
				})
				if at < 0 || !p.widthCertain(n) {
					continue
				}
				size := n.Get("placements").At(at).Get("size")
				if units := row.Placements[at].Size; int(units) < row.Slices {
					p.report(size, "size is %d, but %s has %d compute slices and so takes at least %d memory units",
						units, row, row.Slices, migsize.Units(row.Slices))
				} else {
					p.report(size, "size is %d, but %s has %d MiB, which is %.1f of this table's memory units; "+
						"change the size or memory_mb",
						units, row, row.MemoryMiB, float64(row.MemoryMiB)/unit).Note(n.Get("memory_mb").Mark(), "the row's memory")
				}
			}
		}
	},
}

// unitMiB returns the memory in one unit by the majority of the rows, or 0 if
// there are too few to outvote a wrong one.
func (t writtenTable) unitMiB() float64 {
	var votes []float64
	for row := range t.validRows() {
		votes = append(votes, float64(row.MemoryMiB)/float64(row.Placements[0].Size))
	}
	if len(votes) < 3 {
		return 0
	}
	slices.Sort(votes)
	return votes[len(votes)/2]
}

var migRowInstances = Rule{
	ID: "mig-row-instances", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc:     "A row's placements can hold as many `instances` as it promises, and a row with the media engines (`+me`) promises one.",
	Example: Example{Table: halvesWith(`, {start: 1, size: 1}`, ``)},
	check: eachMIGRow(func(p *pass, t writtenTable, row *mig.Row, n *profile.Node) {
		placements := n.Get("placements")
		for inner := range placements.All() {
			if !p.valid(inner) {
				return
			}
		}
		switch room := t.Room(nil, row); {
		case !p.widthCertain(n):
		case room < row.Instances:
			p.report(n.Get("instances"), "instances is %d, but the placements of %s hold only %d at once; add placements or lower it",
				row.Instances, row, room).
				Note(placements.Mark(), "its placements")
		case strings.Contains(row.Name, "+me") && row.Instances > 1:
			f := p.report(n.Get("instances"), "instances is %d, but hardware gives its media engines to one %s at most; lower it to 1",
				row.Instances, row)
			p.set(f, n, "instances", "Set instances to 1", profile.ValueOf(1))
		}
	}),
}

var migBoardMemory = Rule{
	ID: "mig-board-memory", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A row's instances together have no more memory than the board, and the whole-GPU row has nearly all of it. " +
		"Otherwise the table is probably another board's.",
	Example: Example{Table: halvesTable, Profile: head + `
device_defaults:
  memory: {total_bytes: 8589934592, free_bytes: 8589934592}
  mig: {max_gpu_instances: 2}
`},
	check: func(p *pass) {
		for _, g := range p.migViews() {
			total := p.Board.Origin(g.index, "memory.total_bytes").Node
			if g.table != nil && !g.overridden && total != nil && p.valid(total) && p.gpus[g.index].Memory != nil {
				p.checkMIGMemory(writtenTable{g.table, g.rows}, total, p.gpus[g.index].Memory.TotalBytes>>20)
			}
		}
	},
}

// checkMIGMemory reports the row with the most memory among those that disagree
// with the board: where several do, the one mistake is the table or the total.
func (p *pass) checkMIGMemory(t writtenTable, total *profile.Node, totalMiB uint64) {
	var worst *mig.Row
	for row, n := range t.validRows() {
		over := row.MemoryMiB > totalMiB || p.valid(n.Get("instances")) && row.MemoryMiB*uint64(row.Instances) > totalMiB
		under := int(row.Placements[0].Size) == t.Units && row.Slices == t.Slices && row.MemoryMiB < totalMiB/4*3
		if (over || under) && p.valid(n.Get("placements[0].size")) && (worst == nil || row.MemoryMiB > worst.MemoryMiB) {
			worst = row
		}
	}
	if worst == nil || totalMiB == 0 {
		return
	}
	p.report(t.list.At(worst.Index).Get("memory_mb"), "%s would have %.0f MiB, but the board has %d MiB; "+
		"check that this is the board's own table",
		mig.Request{Row: worst, Count: worst.Instances}, float64(worst.MemoryMiB)*float64(worst.Instances), totalMiB).
		Note(total.Mark(), "the board's memory")
}

var multiprocessors = migengines.Kind{
	Key: "multiprocessors", ComputeKey: "multiprocessors", Count: func(r *mig.Row) int { return r.Multiprocessors },
}

var migEngines = Rule{
	ID: "mig-engines", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A row's instances together have no more multiprocessors or engines than the whole-GPU row, " +
		"and a compute instance has no more than its row.",
	Example: Example{Table: halvesWith(`multiprocessors: 14`, `multiprocessors: 28`)},
	check: func(p *pass) {
		for _, t := range p.migTables() {
			for _, kind := range append([]migengines.Kind{multiprocessors}, migengines.Kinds()...) {
				if whole := t.Whole(); whole != nil && t.list.At(whole.Index).Sound() && p.widthCertain(t.list.At(whole.Index)) {
					p.checkShares(t, kind.Key, kind.Count, true, whole, t.list.At(whole.Index).Get(kind.Key))
				}
				for row, n := range t.validRows() {
					// Compute instances divide the multiprocessors and share the rest.
					parts := writtenTable{row.Computes, n.Get("compute_instances")}
					p.checkShares(parts, kind.ComputeKey, kind.Count, kind.Key == multiprocessors.Key, row, n.Get(kind.Key))
				}
			}
		}
	},
}

// checkShares compares what the rows have at key with what their container has
// at limit. If several have too much, it is the limit that is wrong.
func (p *pass) checkShares(t writtenTable, key string, count func(*mig.Row) int, divided bool, container *mig.Row, limit *profile.Node) {
	if limit == nil || number(limit) < 0 || !p.valid(limit) {
		return
	}
	var over []mig.Request
	for _, row := range t.Rows {
		share := mig.Request{Row: row, Count: 1}
		if n := t.list.At(row.Index); divided && p.valid(n.Get("instances")) && row.Instances > 1 {
			share.Count = row.Instances
		}
		if count(row) > count(container)/share.Count && p.get(t.list.At(row.Index), key) != nil {
			over = append(over, share)
		}
	}
	if len(over) == 0 {
		return
	}
	at := t.list.At(over[0].Row.Index).Get(key)
	if len(over) > 1 {
		p.report(limit, "%s is %d, which is less than %s take at %d each; raise it",
			limit.Name, count(container), over[0], count(over[0].Row)).
			Note(at.Mark(), "one of %d rows that need more", len(over))
		return
	}
	p.report(at, "%s is %d, so %s would have more than the %d of the whole %s; lower it",
		key, count(over[0].Row), over[0], count(container), container).
		Note(limit.Mark(), "what there is to share")
}
