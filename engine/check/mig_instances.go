package check

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migengines"
)

// The rules here are about instances that Mokka creates and a real driver would not.

var migLayoutEngines = Rule{
	ID: "mig-layout-engines", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A layout's instances together claim no more decoders, encoders or other engines than the whole-GPU row has. " +
		"Placements do not account for engines, so Mokka creates what hardware probably refuses.",
	Example: Example{Table: halvesWith("multiprocessors: 28", "decoders: 1") + `  - name: "1g.6gb+me"
    nvml_profile: "1_SLICE_REV1"
    profile_id: 21
    instances: 1
    memory_mb: 5952
    decoders: 1
    placements: [{start: 0, size: 1}, {start: 1, size: 1}]
    compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]
  - name: "1g.6gb+me.all"
    nvml_profile: "1_SLICE_ALL_ME"
    profile_id: 65
    instances: 1
    memory_mb: 5952
    decoders: 1
    placements: [{start: 0, size: 1}, {start: 1, size: 1}]
    compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]
`, Profile: migLayout + `
      - {profile: "1g.6gb+me"}
      - {profile: "1g.6gb+me.all"}
`},
	check: eachMIGList(func(p *pass, l migList) {
		// A layout with too many instances already has its finding.
		if l.parent != nil || slices.ContainsFunc(l.entries, unplaced) || !l.table.Fits(nil, mig.Tally(l.layout.Rows())) {
			return
		}
		// So has a table whose counts disagree.
		shortages := slices.DeleteFunc(migengines.Shortages(l.table, l.layout), func(s migengines.Shortage) bool {
			return !p.eachValidOrOmitted(l.gpu.rows, s.Key)
		})
		if len(shortages) == 0 {
			return
		}
		first := slices.MinFunc(shortages, func(a, b migengines.Shortage) int { return a.First - b.First })
		p.report(l.profileOf(l.layout[first.First].Entry), "%s; choose profiles with fewer engines", migengines.Warning(shortages)).
			Note(l.gpu.rows.At(l.table.Whole().Index).Nearest(first.Key).Mark(), "what the whole GPU has")
	}),
}

var migInstanceID = Rule{
	ID: "mig-instance-id", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "An explicit instance has an id that a driver could give: 0 to 14 for a GPU instance, 0 to 7 for a compute instance. " +
		"A higher one has no device node, which stops the device plugin and nvidia-ctk. From 256 on, MIG UUIDs repeat too.",
	Example: Example{Table: halvesTable, Profile: migProfile + `
    mode_current: "enabled"
    instances: [{id: 20, profile: "2g.12gb"}]
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			switch {
			case n.Key == nil || n.Key.Name != "id" || p.full():
			case n.Key.Owner == reflect.TypeFor[profile.GPUInstance]():
				p.checkInstanceID(n, "GPU", migsize.GPUInstanceIDs)
			case n.Key.Owner == reflect.TypeFor[profile.ComputeInstance]():
				p.checkInstanceID(n, "compute", migsize.ComputeInstanceIDs)
			}
		}
	},
}

// checkInstanceID reports an id that is not below limit, and offers the lowest that its list has free.
func (p *pass) checkInstanceID(id *profile.Node, kind string, limit int) {
	if number(id) < float64(limit) {
		return
	}
	effect := "the device plugin and nvidia-ctk stop at it"
	// A MIG device's UUID holds only the low byte of each id.
	if number(id) > 0xFF {
		effect += ", and its MIG UUID is that of id " + strconv.FormatUint(uint64(number(id))&0xFF, 10)
	}
	f := p.report(id, "id is %s, but a driver numbers %s instances from 0 to %d, so %s; lower it", id.Text(), kind, limit-1, effect)
	list := id.Parent.Parent
	for free := range limit {
		taken := func(entry *profile.Node) bool { return number(entry.Get("id")) == float64(free) }
		if !slices.ContainsFunc(items(list), taken) && p.reserve(list.Document().Name+list.Path(), strconv.Itoa(free)) {
			rewrite(f, id, strconv.Itoa(free))
			return
		}
	}
}
