package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// The rules in this file are applied by package profile, since whoever loads a
// board needs them. Here they get their descriptions and fixes.

// adoptLoadFindings adds the findings of loading, with their fixes. One whose
// cause a rule has named is left out, and that rule's finding takes its severity.
func (p *pass) adoptLoadFindings() {
	for _, doc := range p.Documents {
		for _, f := range doc.Findings {
			if cause := p.causeOf(doc, &f); cause != nil {
				if cause.Severity != finding.Error && f.Mokka == finding.Refuses {
					cause.Message += " (until then, the load fails)"
				}
				if cause.Mokka != finding.Refuses {
					cause.Severity = f.Severity
					if f.Mokka != finding.Accepts {
						cause.Mokka = f.Mokka
					}
				}
				continue
			}
			p.found = append(p.found, &f)
			if p.rule = p.ruleNamed(f.Rule); p.rule != nil && p.rule.addFix != nil && f.Fix == nil && !p.full() {
				p.counts[p.rule]++
				p.rule.addFix(p, &f, doc)
			}
		}
	}
}

// causeOf returns the finding that explains one of loading's, or nil.
func (p *pass) causeOf(doc *profile.Document, f *finding.Finding) *finding.Finding {
	if cause := p.unreadable[doc.Name]; cause != nil {
		return cause
	}
	if doc.Root == nil || len(p.causes)+len(p.mistakenKeys)+len(p.explanations) == 0 {
		return nil
	}
	for _, e := range slices.Backward(p.explanations) {
		if e.matches(f) {
			return e.cause
		}
	}
	for n := doc.Root.Nearest(f.Path); n != nil; n = n.Parent {
		if cause := p.causes[n]; cause != nil {
			return cause
		}
	}
	for _, s := range p.mistakenKeys {
		if s.node.Document() == doc && (keypath.Within(f.Path, s.meant) || s.collides(f)) {
			return s.finding
		}
	}
	return nil
}

// collides reports whether f is a collision that arose because the mistaken key
// left its entry's minor number, address, index, id or start to its default.
func (s mistakenKey) collides(f *finding.Finding) bool {
	if f.Rule == ruleid.MinorCollision && len(f.Related) > 0 && strings.HasSuffix(s.meant, ".minor_number") {
		return f.Related[0].Span == s.node.Parent.Nearest("index").Site()
	}
	// The GPU is left at its default address, where loading marks its index.
	if f.Rule == ruleid.BDFCollision && len(f.Related) > 0 {
		entry, _, _ := strings.Cut(s.meant, ".pci")
		return entry != s.meant && f.Related[0].Span == s.node.Document().Root.Nearest(entry+".index").Site()
	}
	isMeant := func(key string) bool { return strings.HasSuffix(s.meant, key) }
	if len(f.Related) == 0 || !slices.ContainsFunc([]string{"id", "index", "start"}, isMeant) {
		return false
	}
	entry := s.node.Parent.Site()
	return f.Span == entry || f.Related[0].Span == entry
}

var syntax = Rule{
	ID: ruleid.Syntax, Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "The file is YAML or JSON, in UTF-8 or UTF-16. " +
		"The finding is on the line to change, which is often later than the one a YAML library names.",
	Example: Example{Profile: head + `
devices:
  - index: 0
   minor_number: 3
`},
}

var overLimit = Rule{
	ID: ruleid.Limit, Severity: finding.Error, Mokka: finding.Accepts,
	Doc: "The document and its values stay within Boardsmith's limits. " +
		"A document may have 1 MiB and 64 levels, and 8 MiB and 200,000 nodes " +
		"once aliases are expanded. Text must fit NVML's buffer for it, " +
		"and a count that sizes a loop has the bound given in the key reference.",
	Example: Example{Profile: head + `
pcie_topology:
  cores_per_numa: 2000000000
`},
}

var wrongType = Rule{
	ID: ruleid.WrongType, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixType,
	Doc: "Each value has its key's type. " +
		"Numbers carry no unit and no quotes, and under `devices` text that looks like a number needs quotes.",
	Example: Example{Profile: head + `
device_defaults:
  memory: {total_bytes: 24Gi, free_bytes: 25769803776}
`},
}

var missingKey = Rule{
	ID: ruleid.MissingKey, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixVersion,
	Doc: "A profile gives `version` and `system.driver_version`.",
	Example: Example{Profile: `system: {driver_version: "550.163.01"}
`},
}

var indexDuplicate = Rule{
	ID: ruleid.IndexDuplicate, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixIndex,
	Doc: "No two entries of `devices` have one index. An entry without an index has index 0.",
	Example: Example{Profile: head + `
devices:
  - index: 0
  - index: 0
`},
}

var minorRange = Rule{
	ID: ruleid.MinorRange, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixMinor,
	Doc: "A minor number is from 0 to 254. 255 belongs to `/dev/nvidiactl`.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, minor_number: 255}
`},
}

var minorCollision = Rule{
	ID: ruleid.MinorCollision, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixMinor,
	Doc: "No two GPUs have one minor number. A GPU that gives none has its index.",
	Example: Example{Profile: head + `
devices:
  - {index: 0}
  - {index: 1, minor_number: 0}
`},
}

var bdfCollision = Rule{
	ID: ruleid.BDFCollision, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixAddress,
	Doc: "No two GPUs or NVSwitches have one PCI address, however it is spelled. Mokka compares only the written addresses, " +
		"and as text, so it accepts some of these and serves two devices at one address.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:3B:00.0"}}
  - {index: 1, pci: {bus_id: "0000:3b:00.0"}}
`},
}

var uuidCollision = Rule{
	ID: ruleid.UUIDCollision, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixUUID,
	Doc: "The UUIDs of two GPUs differ outside their fourth group. MIG devices take their GPU's UUID with that group overwritten.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, uuid: "GPU-5f2c9a10-77be-4d03-0000-91d4c6e8b2a7"}
  - {index: 1, uuid: "GPU-5f2c9a10-77be-4d03-0001-91d4c6e8b2a7"}
`},
}

var vgpuHost = Rule{
	ID: ruleid.VGPUHost, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixWord,
	Doc: "A vGPU host has a host mode and distinct, complete types, and runs instances of one type that fit its memory.",
	Example: Example{Profile: head + `
device_defaults:
  virtualization:
    mode: "host_vgpu"
    host_vgpu_mode: "sriov"
    vgpu:
      types: [{id: 470, name: "GRID A100-20C", framebuffer_mib: 20480, max_instances: 2}]
      instances: [{type: "GRID A100-20C", count: 3}]
`},
}

var vgpuGuest = Rule{
	ID: ruleid.VGPUGuest, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixWord,
	Doc: "A vGPU guest has no types or instances, and its `guest` block names the host's driver and a valid licence.",
	Example: Example{Profile: head + `
device_defaults:
  virtualization:
    mode: "vgpu"
    vgpu:
      guest: {host_driver_version: "550.163.02"}
`},
}

var overrideKey = Rule{
	ID: ruleid.OverrideKey, Severity: finding.Error, Mokka: finding.Misreads, addFix: fixOverrideKey,
	Doc: "An overrides file has only keys that can be overridden, each once. An unknown key costs a GPU all its overrides; " +
		"a repeated one, or an unknown one at the top, refuses the file.",
	Example: Example{Overrides: `all:
  thermal: {temperature_gpu: 90}
`},
}
