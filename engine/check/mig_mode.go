package check

import (
	"cmp"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// migGPU is a GPU's MIG settings, with or without its overrides, and the places
// where they are written.
type migGPU struct {
	index      int
	overridden bool
	block      *profile.MIG
	table      *mig.Table
	declared   mig.Declared
	// rows, width, mode and list are the values in force, or nil. list is the layout.
	rows, width, mode, list *profile.Node
}

func (g *migGPU) on() bool { return g.block.ModeCurrent == "enabled" }

// migViews returns the GPUs that have a mig block. Those with MIG on come
// first, so that a layout that they share with others is judged as in force.
func (p *pass) migViews() []*migGPU { return cached(p, "MIG GPUs", p.findMIGGPUs) }

func (p *pass) findMIGGPUs() []*migGPU {
	var on, off []*migGPU
	add := func(g *migGPU) {
		if g.on() {
			on = append(on, g)
		} else {
			off = append(off, g)
		}
	}
	for i := range p.gpus {
		gpu := &p.gpus[i]
		if gpu.MIG != nil {
			add(p.newMIGGPU(i, gpu.MIG, false))
		}
		if p.Overrides.Get(i, "mig") == nil {
			continue
		}
		if device, err := p.Overrides.Apply(&gpu.Device, i); err == nil && device.MIG != nil {
			// Overrides cannot change the table.
			device.MIG.SupportedProfiles = cmp.Or(gpu.MIG, &profile.MIG{}).SupportedProfiles
			add(p.newMIGGPU(i, device.MIG, true))
		}
	}
	return slices.Concat(on, off)
}

func (p *pass) newMIGGPU(index int, block *profile.MIG, overridden bool) *migGPU {
	g := &migGPU{index: index, overridden: overridden, block: block, table: mig.NewTable(block)}
	g.declared = g.table.Apply(block)
	g.rows = p.Board.Origin(index, "mig.supported_profiles").Node
	g.width, g.mode, g.list = p.migNode(g, "max_gpu_instances"), p.migNode(g, "mode_current"), p.migNode(g, g.declared.Key)
	if g.rows == nil && g.table != nil && p.Board.Table != nil {
		g.rows = p.Board.Table.Root.Get("supported_profiles")
	}
	return g
}

// migNode returns the value in force for a key of the GPU's mig block, or nil.
func (p *pass) migNode(g *migGPU, key string) *profile.Node {
	if g.overridden {
		if n := p.Overrides.Get(g.index, "mig."+key); n != nil {
			return n.Get("")
		}
	}
	return p.Board.Origin(g.index, "mig."+key).Node
}

// migValidOrOmitted reports whether a key of the GPU's mig block is as its author meant.
func (p *pass) migValidOrOmitted(g *migGPU, key string) bool {
	entry := p.root.Get("devices").At(p.gpus[g.index].Entry)
	return p.validOrOmitted(p.root, "device_defaults.mig."+key) && p.validOrOmitted(entry, "mig."+key)
}

// migProfile starts an example's mig block, for halvesTable.
const migProfile = head + `
device_defaults:
  memory: {total_bytes: 12884901888, free_bytes: 12884901888}
  mig:
    max_gpu_instances: 2`

var migArchitecture = Rule{
	ID: "mig-architecture", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "MIG is on only where the architecture has it: Ampere, and Hopper onward.",
	Example: Example{Table: halvesTable, Profile: migProfile + `
    mode_current: "enabled"
  architecture: "turing"
  compute_capability: {major: 7, minor: 5}
`},
	check: func(p *pass) {
		for _, g := range p.migViews() {
			written := p.Board.Origin(g.index, "architecture").Node
			arch := p.gpus[g.index].Architecture.NVML()
			if g.on() && written != nil && p.valid(written) && (arch < nvml.DEVICE_ARCH_AMPERE || arch == nvml.DEVICE_ARCH_ADA) {
				p.report(g.mode, "MIG is on, but no %s GPU has MIG; disable it, or use ampere, hopper or later",
					wording.Quote(written.Text())).
					Note(written.Mark(), "the architecture")
			}
		}
	},
}

var migNoTable = Rule{
	ID: ruleid.MIGNoTable, Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "A board that uses MIG has a MIG table. " +
		"Without one, NVML says that MIG is not supported, whatever the mode, and no instance is created.",
	Example: Example{Profile: migProfile + `
    mode_current: "enabled"
`},
	check: func(p *pass) {
		const advice = "put its table in NAME.mig.yaml beside the profile, or under device_defaults.mig.supported_profiles"
		warned := false
		for _, g := range p.migViews() {
			if g.table != nil || p.Board.Table != nil || !p.migValidOrOmitted(g, "supported_profiles") || g.width.Faulty() {
				continue
			}
			switch declares := len(g.declared.Entries) > 0; {
			case g.on() && declares:
				p.reportAs(g.mode, finding.Error, "MIG is on, but the board has no MIG table, so none of its instances is created; %s",
					advice)
			case g.on():
				p.report(g.mode, "MIG is on, but the board has no MIG table, so NVML says that MIG is not supported; %s", advice)
			case declares:
				p.report(g.list, "the board has no MIG table, so this layout can never apply; %s", advice)
			case g.block.ModePending == "enabled":
				p.report(p.migNode(g, "mode_pending"),
					"MIG is pending, but the board has no MIG table, so NVML says that MIG is not supported; %s", advice)
			default:
				if g.block.MaxGPUInstances > 0 && !warned {
					p.reportAs(g.width, finding.Hint, "the board has no MIG table, so nvidia-smi shows MIG as N/A; to support MIG, %s",
						advice)
				}
				continue
			}
			warned = true
		}
	},
}

var migInheritedWidth = Rule{
	ID: "mig-inherited-width", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A GPU that sets its own `max_gpu_instances` still has room for every row of the table that it inherits, " +
		"and no more than 8 slices.",
	Example: Example{Table: halvesTable, Profile: migProfile + `
devices:
  - {index: 0, mig: {max_gpu_instances: 1}}
`},
	check: func(p *pass) {
		for _, g := range p.migViews() {
			if g.table == nil || g.width == nil || !g.rows.Sound() {
				continue
			}
			widest := slices.MinFunc(append([]*mig.Row{{}}, g.table.Rows...), mig.Larger)
			if width := g.block.MaxGPUInstances; width < widest.Slices || width > profile.MaxMIGWidth {
				p.report(g.width, "max_gpu_instances is %d, but this GPU's table needs from %d, for %s, to %d; "+
					"remove it to inherit the board's",
					width, widest.Slices, widest, profile.MaxMIGWidth).Note(g.rows.Mark(), "the table")
			}
		}
	},
}

var migLayoutIgnored = Rule{
	ID: "mig-layout-ignored", Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "A `gpu_instances` list takes effect. " +
		"Any `instances`, even an empty or inherited one, wins over it, and an empty `gpu_instances` inherits the default layout.",
	Example: Example{Table: halvesTable, Profile: migProfile + `
    mode_current: "enabled"
    gpu_instances: [{profile: "2g.12gb"}]
    instances: []
`},
	check: func(p *pass) {
		shared := p.root.Get("device_defaults.mig")
		for _, g := range p.migViews() {
			own := p.root.Get("devices").At(p.gpus[g.index].Entry).Get("mig.gpu_instances")
			if g.overridden {
				own = p.Overrides.Get(g.index, "mig.gpu_instances").Get("")
			}
			if g.list == nil {
				continue
			}
			if own != nil && len(own.Children) == 0 && len(g.declared.Entries) > 0 && g.list.Parent == shared {
				f := p.report(own, "an empty gpu_instances inherits the default layout; write instances: [] for a GPU with none").
					Note(g.list.Mark(), "the layout in force")
				p.fix(f, own.Document(), "Write instances: []", func(e *profile.Editor) { e.Rename(own.Path(), mig.KeyExplicit) })
				markSafe(f)
			}
			// A narrower scope's explicit layout is meant to replace the counts. So is
			// one in the overrides, where changes made through NVML are recorded.
			counted := cmp.Or(own, g.list.Parent.Get(mig.KeyCounted))
			recorded := g.overridden && g.list.Document() == p.Overrides.Doc
			if g.declared.Key == mig.KeyExplicit && !recorded && counted != nil && len(counted.Children) > 0 {
				p.report(counted, "gpu_instances is ignored, because instances wins wherever it is present; keep one of them").
					Note(g.list.Mark(), "the layout in force")
			}
		}
	},
}

var migLayoutOff = Rule{
	ID: "mig-layout-off", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A layout applies only with `mode_current: \"enabled\"`. " +
		"Where MIG is disabled in so many words, the layout is taken to be kept for later, and this is a hint.",
	Example: Example{Table: halvesTable, Profile: migProfile + `
    gpu_instances: [{profile: "2g.12gb"}]
`},
	check: func(p *pass) {
		live := map[*profile.Node]bool{}
		for _, g := range p.migViews() {
			live[g.list] = live[g.list] || g.on()
			declares := g.list != nil && g.table != nil && len(g.declared.Entries) > 0
			if live[g.list] || !declares || !p.migValidOrOmitted(g, "mode_current") {
				continue
			}
			if g.block.ModeCurrent != "" {
				p.reportAs(g.list, finding.Hint, `this layout is not in force while mode_current is "disabled"`)
				continue
			}
			f := p.report(g.list, `this layout is not in force, because MIG is off unless mode_current is "enabled"; add that`)
			p.fix(f, g.list.Document(), "Turn MIG on", func(e *profile.Editor) {
				for _, key := range []string{"mode_current", "mode_pending"} {
					e.Set(keypath.Join(g.list.Parent.Path(), key), profile.Text("enabled"))
				}
			})
		}
	},
}
