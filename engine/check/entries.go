package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

var tooManyGPUs = Rule{
	ID: "too-many-gpus", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "A node has at most eight GPUs. Mokka cuts a higher count to eight without a word.",
	Example: Example{Profile: `version: "1.0"
system: {driver_version: "550.163.01", num_devices: 16}
`},
	check: func(p *pass) {
		count, entries := p.root.Get("system.num_devices"), items(p.entries())
		var f *finding.Finding
		switch {
		case number(count) > profile.MaxGPUs:
			f = p.report(count, "num_devices is %s, but at most %d GPUs are served; lower it, and model the rest as another node",
				count.Text(), profile.MaxGPUs)
		case number(count) > 0 || len(entries) <= profile.MaxGPUs || !p.validOrOmitted(p.root, "system.num_devices"):
			return
		}
		for i, entry := range entries {
			if index := p.profile.Devices[i].Index; index < profile.MaxGPUs || index >= max(len(entries), int(number(count))) {
				continue
			}
			if f == nil {
				f = p.report(entry.Nearest("index"), "%d GPUs are listed, but at most %d are served, "+
					"so entries from index %[2]d on are ignored; remove them, or model them as another node",
					len(entries), profile.MaxGPUs)
			}
			p.markInvalid(entry)
		}
	},
}

var entryUnused = Rule{
	ID: "index-out-of-range", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "Each entry of `devices` has the index of a GPU that is served: " +
		"from 0 to one less than `system.num_devices`, or else than the number of entries. " +
		"Any other entry is ignored. Where `num_devices` merely cuts a full list short, this is one warning.",
	Example: Example{Profile: head + `
devices:
  - index: 0
  - index: 11
`},
	check: func(p *pass) {
		if !p.validOrOmitted(p.root, "system.num_devices") && len(p.gpus) < profile.MaxGPUs || !p.valid(p.entries()) {
			return
		}
		var outside, trimmed []*profile.Node
		for i, entry := range items(p.entries()) {
			switch index, at := p.profile.Devices[i].Index, p.get(entry, "index"); {
			case at == nil || index >= 0 && index < len(p.gpus):
			case index >= 0 && index < len(p.profile.Devices):
				trimmed = append(trimmed, at)
			default:
				outside = append(outside, at)
			}
		}
		for _, at := range outside {
			p.reportIndexOutOfRange(at)
		}
		if count := p.root.Get("system.num_devices"); len(trimmed) > 0 && count != nil {
			p.reportAs(trimmed[0], finding.Warning, "num_devices is %d, so %d of the %d entries are ignored, starting with this one; "+
				"raise it, or remove them",
				len(p.gpus), len(trimmed), len(p.profile.Devices)).Note(count.Mark(), "the number of GPUs")
		}
		for _, at := range slices.Concat(outside, trimmed) {
			p.markInvalid(at.Parent)
		}
	},
}

func (p *pass) reportIndexOutOfRange(at *profile.Node) {
	count, entries := len(p.gpus), items(p.entries())
	served := fmt.Sprintf("the %d GPUs are numbered 0 to %d", count, count-1)
	if count == 1 {
		served = "the only GPU is number 0"
	}
	advice := "give it a free index"
	if index := number(at); index > 0 && index < profile.MaxGPUs {
		advice += ", or set system.num_devices to " + digits(index+1)
	}
	f := p.report(at, "this entry is ignored: it has index %s, but %s; %s", at.Text(), served, advice)
	if f.Rule != "" && at.Parent.Get("minor_number") != nil {
		// The GPU that is left without an entry would have had a minor number of its own.
		p.explanations = append(p.explanations, explanation{f, func(loading *finding.Finding) bool {
			return loading.Rule == ruleid.MinorCollision && len(loading.Related) == 0
		}})
	}
	// Other blocks name GPUs by index, and an entry without an identity may be
	// meant to change one GPU of many.
	nvlink := p.profile.NVLink
	if nvlink != nil && len(nvlink.DeviceLinks)+len(nvlink.Links) > 0 && p.gpus[0].Entry < 0 || len(entries) != count ||
		at.Parent.Get("uuid") == nil && at.Parent.Get("pci.bus_id") == nil && number(at) < profile.MaxGPUs {
		return
	}
	if edits := p.renumbering(); edits != nil {
		splice(f, at, "Number the GPUs from 0", edits...)
		markSafe(f)
	} else {
		p.giveFreeIndex(f, at.Parent)
	}
}

// renumbering returns the edits that lower every index, if they count from 1.
func (p *pass) renumbering() (edits []finding.Edit) {
	for i, entry := range items(p.entries()) {
		at := entry.Get("index")
		if at == nil || at.Borrowed() || at.Aliased() || int(number(at)) != i+1 {
			return nil
		}
		edits = append(edits, newValue(at, strconv.Itoa(i)))
	}
	return edits
}

// gpuCountCertain reports whether it is certain how many GPUs there are.
func (p *pass) gpuCountCertain() bool {
	return p.root != nil && p.validOrOmitted(p.root, "devices") && p.validOrOmitted(p.root, "system.num_devices")
}

// gpusCertain reports whether it is certain how many GPUs there are, and which index and address each has.
func (p *pass) gpusCertain() bool {
	return p.gpuCountCertain() && p.eachValidOrOmitted(p.entries(), "index", "pci.bus_id") &&
		!slices.ContainsFunc(p.Board.Doc.Findings, func(f finding.Finding) bool { return f.Rule == ruleid.IndexDuplicate })
}

var ignoredKey = Rule{
	ID: "ignored-key", Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "An entry of `devices` sets only keys that can differ between GPUs. Mokka drops the others, such as `compute_mode` and `pcie`, " +
		"as it does `device_defaults.pci.bus_id` and a zero that is meant to replace a default. " +
		"An entry that just repeats the default gets a hint.",
	Example: Example{Profile: head + `
devices:
  - {index: 0}
  - {index: 1, compute_mode: "prohibited"}
`},
	check: func(p *pass) {
		if n := p.get(p.member(p.defaults(), "pci"), "bus_id"); n.Text() != "" {
			f := p.reportKey(n, "bus_id is never taken from device_defaults; give each GPU its own under devices[].pci")
			unaddressed := func(gpu profile.GPU) bool { return p.entries().At(gpu.Entry).Get("pci.bus_id") == nil }
			if p.gpusCertain() && !slices.ContainsFunc(p.gpus, unaddressed) {
				p.remove(f, n)
				markSafe(f)
			}
		}
		for _, entry := range items(p.entries()) {
			for _, n := range entry.Children {
				if !inForce(n) || !p.valid(n) || p.full() {
					continue
				}
				shared := p.member(p.defaults(), n.Key.Name)
				switch n.Key.Merge {
				case profile.MergeIgnored:
					p.reportIgnored(n, shared)
				case profile.MergeValue:
					p.checkLostZero(n, shared)
				case profile.MergeFields:
					for _, field := range n.Children {
						p.checkLostZero(field, p.member(shared, field.Name))
					}
				}
			}
		}
	},
}

func (p *pass) reportIgnored(n, shared *profile.Node) {
	name := n.Key.Name
	if shared != nil && sameValue(n, shared) || shared == nil && inactive(n) {
		f := p.reportAt(n, n.KeySpan(), finding.Hint, "%s is ignored under devices, but says the same as the default; it can go", name)
		p.remove(f, n)
		markSafe(f)
		p.markInvalid(n)
		return
	}
	advice := "set it in device_defaults for all GPUs"
	if !slices.Contains(fixedAtStart, name) {
		advice += ", or for this one in an overrides file"
	}
	f := p.reportKey(n, "%s is ignored under devices; %s", name, advice)
	p.markInvalid(n)
	if shared != nil {
		f.Note(shared.Mark(), "the value that the GPU has")
		return
	}
	p.noteMistakenKey(n, guess{path: "device_defaults." + name}, f)
	// Moving it changes no GPU that did not ask for it only if all of them do.
	for _, gpu := range p.gpus {
		if other := p.member(p.entries().At(gpu.Entry), name); other == nil || !sameValue(n, other) {
			return
		}
	}
	if name != "virtualization" && p.reserve("move", name) {
		p.fix(f, n.Document(), "Move it to device_defaults", func(e *profile.Editor) { e.Move(n.Path(), "device_defaults."+name) })
		markSafe(f)
	}
}

// checkLostZero reports an entry's zero or empty value that loses to the default.
func (p *pass) checkLostZero(n, shared *profile.Node) {
	if shared == nil || !inForce(n) || n.Key.Status != profile.Read || n.Key.Name == "bus_id" {
		return
	}
	blank := func(n *profile.Node) bool {
		return len(n.Children) == 0 && (n.Text() == "" || n.Key.Type != profile.String && inactive(n))
	}
	// Empty layouts have a MIG rule of their own.
	if blank(n) && !blank(shared) && n.Key.Name != mig.KeyExplicit && n.Key.Name != mig.KeyCounted {
		p.report(n, "an empty or zero %s does not replace the default, which stays in force; "+
			"take it out of device_defaults and give it to the GPUs that need it", n.Key.Name).
			Note(shared.Mark(), "the default")
	}
}

var partialBlock = Rule{
	ID: "partial-block", Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "An entry's `power`, `memory`, `thermal` or similar block repeats every field of the default block. " +
		"It replaces that block whole, so what it leaves out is zero. " +
		"Write the zero where it is meant.",
	Example: Example{Profile: head + `
device_defaults:
  power: {default_limit_mw: 165000, enforced_limit_mw: 165000}
devices:
  - index: 0
    power: {current_draw_mw: 140000}
`},
	check: func(p *pass) {
		for _, entry := range items(p.entries()) {
			for _, n := range entry.Children {
				if !inForce(n) || n.Key.Merge != profile.MergeBlock || n.Type != profile.Block || !p.valid(n) || p.full() {
					continue
				}
				if shared := p.member(p.defaults(), n.Key.Name); shared != nil {
					p.reportGaps(n, shared, p.gaps(n, shared))
				}
			}
		}
	},
}

// gap is the fields of a default block that an entry's block leaves out.
type gap struct {
	block *profile.Node
	lost  []*profile.Node
}

// gaps compares two blocks at every depth, the deepest first.
func (p *pass) gaps(own, shared *profile.Node) (all []gap) {
	var lost []*profile.Node
	for _, key := range own.Key.Keys {
		switch want, has := p.member(shared, key.Name), own.Get(key.Name); {
		case want == nil || key.Status != profile.Read || !p.valid(want) || !want.Sound():
		case has != nil && has.Type == profile.Block && key.Type == profile.Block:
			all = append(all, p.gaps(has, want)...)
		case has == nil && own.Nearest(key.Name) == own && !inactive(want) && p.validOrOmitted(own, key.Name):
			lost = append(lost, want)
		}
	}
	if len(lost) > 0 {
		all = append(all, gap{own, lost})
	}
	return all
}

func (p *pass) reportGaps(n, shared *profile.Node, gaps []gap) {
	var names []string
	for _, g := range gaps {
		for _, lost := range g.lost {
			names = append(names, strings.TrimPrefix(lost.Path(), shared.Path()+"."))
		}
	}
	if len(names) == 0 {
		return
	}
	f := p.add(n.KeySpan(), p.rule.Severity, "this %s block replaces the default one whole, so the GPU loses %s; repeat them here",
		n.Key.Name, inWords(names))
	f.Note(shared.Mark(), "the default block").Path = n.Path()
	if len(gaps) > 1 && !p.spendEditBudget(f, n.Document(), len(gaps)) {
		return
	}
	p.fix(f, n.Document(), "Copy the missing fields from device_defaults", func(e *profile.Editor) {
		for _, g := range gaps {
			fields := make([]profile.Field, len(g.lost))
			for i, lost := range g.lost {
				fields[i] = profile.Field{Name: lost.Key.Name, Value: lost.Copy()}
			}
			e.Add(g.block.Path(), fields...)
		}
	})
	markSafe(f)
}
