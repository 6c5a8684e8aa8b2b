package check

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// distinct are the lists whose entries a field tells apart, and what becomes of
// two that it does not.
var distinct = map[string]struct{ field, effect string }{
	"device_links":   {"index", "only the last counts"},
	"links":          {"link", "NVML reports only the first"},
	"devices":        {"uuid", "tools that ignore letter case take them for one GPU"},
	"switches":       {"uuid", "they are taken for one switch"},
	"controls":       {"fan", "only one counts"},
	"supported":      {"id", "only one counts"},
	"processes":      {"pid", "the process is listed twice"},
	"root_complexes": {"id", "Mokka's sysfs tree cannot hold both"},
	"domains":        {"uuid", "their nodes report one domain"},
	"cliques":        {"id", "their nodes report one clique"},
}

var duplicateEntry = Rule{
	ID: "duplicate-entry", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "The entries of a list differ in what identifies them: " +
		"a link's number, a fan, a pid, a root complex's id, a clique's id, and the UUID of a GPU, " +
		"a switch or a domain in any letter case. A number that is left out is 0.",
	Example: Example{Profile: head + `
device_defaults:
  processes: [{pid: 4100}, {pid: 4100}]
`},
	check: func(p *pass) {
		for _, list := range p.nodes {
			if list.Type != profile.List || list.Key == nil || list.Key.Type != profile.List || list.Key.Item.Type != profile.Block {
				continue
			}
			by, listed := distinct[list.Key.Name]
			if !listed {
				continue
			}
			first := map[[2]string]*profile.Node{}
			for _, entry := range list.Children {
				at, id := entry.Nearest(by.field), [2]string{strings.ToLower(entry.Get(by.field).Text())}
				if list.Key.Item.Get(by.field).Type == profile.Integer {
					id[0] = cmp.Or(id[0], "0")
				}
				// A process that computes and draws is listed once for each.
				if by.field == "pid" {
					id[1] = cmp.Or(entry.Get("type").Text(), string(profile.ProcessCompute))
				}
				switch other := first[id]; {
				case id[0] == "" || p.full() || !p.validOrOmitted(entry, by.field):
				case other == nil:
					first[id] = at
				default:
					shown := id[0]
					if at.Type == profile.String {
						shown = wording.Quote(at.Text())
					}
					p.reportAt(at, at.Site(), p.rule.Severity, "two entries of %s have %s %s, so %s; give each its own",
						list.Key.Name, by.field, shown, by.effect).
						Note(other.Site(), "first used here")
					p.markInvalid(at)
				}
			}
		}
	},
}

var fanReference = Rule{
	ID: "fan-reference", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Fan settings are for fans that `count` gives the board, and a speed is a whole percentage as text, or `N/A`.",
	Example: Example{Profile: head + `
device_defaults:
  fan:
    count: 2
    controls: [{fan: 2, policy: "manual"}]
`},
	check: func(p *pass) {
		for _, d := range p.devices("fan") {
			speed, target := d.checkFanSpeed("fan.speed_percent"), d.checkFanSpeed("fan.target_speed_percent")
			settings := []*profile.Node{speed, target, d.value("fan.controls").At(0)}
			count := d.value("fan.count")
			switch at := cmp.Or(settings...); {
			case count == nil && !d.omits("fan.count"):
			case number(count) == 0:
				p.report(at, "the board has no fans, so every fan reading is unsupported and this is ignored; set fan.count")
			default:
				for _, control := range items(d.value("fan.controls")) {
					if fan := p.get(control, "fan"); number(fan) >= number(count) {
						p.report(fan,
							"there is no fan %s: the board's %s are numbered from 0, so this entry is ignored; change it, or raise count",
							fan.Text(), count.Text()).
							Note(count.Mark(), "the number of fans")
					}
				}
			}
		}
	},
}

// checkFanSpeed checks a speed that is written as text, and returns it if it is a reading.
func (d device) checkFanSpeed(path string) *profile.Node {
	n := d.value(path)
	if n == nil || inactive(n) {
		return nil
	}
	speed, err := strconv.ParseUint(strings.TrimRight(n.Text(), " %"), 10, 32)
	switch {
	case err != nil:
		d.report(n, `%s is not a whole percentage, so it is not the speed that is reported; write one such as "30", or "N/A"`,
			wording.Quote(n.Text()))
	case speed > 100:
		d.report(n, "%s is %d%%, but can be at most 100%%; lower it", n.Key.Name, speed).Mokka = finding.Accepts
	case speed > 0:
		return n
	}
	return nil
}

var vgpuReference = Rule{
	ID: "vgpu-reference", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A `vgpu` block goes with a vGPU mode, a type's instances fit the GPU's memory, a MIG-backed type names a row of the MIG table, " +
		"and instances in overrides name a type.",
	Example: Example{Profile: head + `
device_defaults:
  virtualization:
    mode: "host_vgpu"
    host_vgpu_mode: "sriov"
    vgpu:
      types:
        - {id: 474, name: "GRID A100-1-5C", framebuffer_mib: 5120, max_instances: 7, gpu_instance_profile_id: 19}
`},
	check: func(p *pass) {
		for _, d := range p.devices("virtualization") {
			vgpu, mode := d.value("virtualization.vgpu"), d.value("virtualization.mode")
			switch {
			case vgpu == nil || inactive(vgpu) || mode == nil && !d.omits("virtualization.mode"):
			case mode.Text() == "host_vgpu":
				d.checkVGPUTypes()
			case mode.Text() != "vgpu" && layer(vgpu) >= layer(cmp.Or(mode, vgpu)):
				p.report(vgpu, `the vgpu block is ignored while mode is %s; set mode to "host_vgpu" or "vgpu", or remove it`,
					wording.Quote(cmp.Or(mode.Text(), "none"))).Mokka = finding.Misreads
			}
		}
	},
}

func (d device) checkVGPUTypes() {
	total, names := d.value("memory.total_bytes"), map[string]bool{}
	for _, kind := range items(d.value("virtualization.vgpu.types")) {
		names[kind.Get("name").Text()] = true
		size, most, perVM := d.get(kind, "framebuffer_mib"), d.get(kind, "max_instances"), d.get(kind, "max_instances_per_vm")
		// Types divide the nominal size, of which ECC can take an eighth from the total.
		if room := number(total) / (1 << 20); most != nil && room > 0 && number(size)*number(most)*7/8 > room && d.Board.Loads() {
			d.report(most, "%s instances of %s MiB need more than the GPU's %.0f MiB; lower one of them", most.Text(), size.Text(), room).
				Note(total.Mark(), "the GPU's memory")
		} else if most != nil && number(perVM) > number(most) {
			d.report(perVM, "max_instances_per_vm is %s, but the whole GPU runs only %s; lower it", perVM.Text(), most.Text())
		}
		if id := d.get(kind, "gpu_instance_profile_id"); id != nil && number(id) != math.MaxUint32 && d.root != nil && d.Board.Loads() {
			block := d.profile.DeviceDefaults.MIG
			hasID := func(row profile.MIGRow) bool { return float64(row.ProfileID) == number(id) }
			if block == nil || !slices.ContainsFunc(block.SupportedProfiles, hasID) {
				d.report(id, "no row of the MIG table has profile_id %s; name one that does, or remove this for a time-sliced type",
					id.Text())
			}
		}
	}
	// Loading checks those of the profile.
	for _, instances := range items(d.value("virtualization.vgpu.instances")) {
		if name := d.get(instances, "type"); name != nil && layer(name) == 2 && len(names) > 0 && !names[name.Text()] {
			d.report(name, "no vGPU type is named %s; use a name from vgpu.types", wording.Quote(name.Text()))
		}
	}
}

var powerReference = Rule{
	ID: "power-profile", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A requested workload power profile is one that is supported, and power smoothing presets are numbered 0 to 4.",
	Example: Example{Profile: `version: "1.0"
system: {driver_version: "580.105.08"}
device_defaults:
  power:
    workload_power_profiles: {supported: [{id: 1}], requested: [2]}
`},
	check: func(p *pass) {
		for _, d := range p.devices("power") {
			const path = "power.workload_power_profiles"
			offered, certain := map[float64]bool{}, d.value(path+".supported") != nil || d.omits(path+".supported")
			for _, entry := range items(d.value(path + ".supported")) {
				offered[number(entry.Get("id"))], certain = true, certain && p.validOrOmitted(entry, "id")
			}
			for _, id := range items(d.value(path + ".requested")) {
				if certain && !offered[number(id)] {
					p.report(id, "profile %s is requested but is not among the supported ones; add it there, or remove it here", id.Text())
				}
			}
			if presets := d.value("power.smoothing.profiles"); presets != nil {
				highest := presets.Key.Parent.Get("active_profile").Max
				for _, preset := range presets.Children {
					if index, _ := strconv.ParseFloat(preset.Name, 64); index > highest {
						p.reportKey(preset, "there is no preset %s, the highest being %g; renumber it", preset.Name, highest)
					}
				}
			}
		}
	},
}

var noEffect = Rule{
	ID: "no-effect", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "A setting has what it needs to take effect: a failure's triggers need a mode, fabric faults give way to `health_mask`, " +
		"and a cluster topology needs a `fabric` block in the profile's defaults and a UUID for each domain.",
	Example: Example{Profile: head + `
device_defaults:
  failure: {after_calls: 100}
`},
	check: func(p *pass) {
		for _, d := range p.devices("failure", "fabric") {
			if failure := d.value("failure"); failure != nil && !inactive(failure) && d.omits("failure.mode") {
				p.report(failure, `failure has no mode, so the GPU stays healthy; add one such as "lost"`)
			}
			health, mask := d.value("fabric.health"), d.value("fabric.health_mask")
			if health != nil && mask != nil && slices.ContainsFunc(health.Children, isFault) {
				p.report(health, "these faults are not reported, because health_mask takes their place; "+
					"remove it, or set it to null in overrides").
					Note(mask.Mark(), "the mask")
			}
		}
		domains := p.get(p.cluster, "domains")
		if len(items(domains)) > 0 && p.root != nil && p.omitted(p.root, "device_defaults.fabric") {
			p.report(domains, "the profile has no device_defaults.fabric block, so its GPUs join none of these domains; add one")
		}
		for _, domain := range items(domains) {
			if p.omitted(domain, "uuid") {
				p.report(domain, "this domain has no uuid, so nothing tells it from any other; add one").Mokka = finding.Accepts
			}
		}
	},
}

func isFault(n *profile.Node) bool { return !inactive(n) && n.Text() != "none" }
