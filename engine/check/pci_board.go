package check

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciids"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var pciIDBoard = Rule{
	ID: "pci-id-board", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "The PCI device id is not that of another known board than the name and architecture describe. " +
		"mig-parted's `device-filter` and node selectors go by the id, and would treat the GPU as that other board.",
	Example: Example{Profile: head + `
device_defaults:
  name: "NVIDIA H200"
  pci: {device_id: 0x233010DE}
`},
	check: func(p *pass) {
		for _, d := range p.devices("name", "architecture", "pci") {
			// Overrides cannot change any of the three.
			d.patches = nil
			// The defaults describe no GPU where each has its own entry for these keys.
			if d.entry == nil && !slices.ContainsFunc(p.gpus, p.hasDefaultIdentity) {
				continue
			}
			id := d.value("pci.device_id")
			if owner, known := pciids.Of(uint32(number(id))); known {
				d.checkIDOwner(id, owner)
			}
		}
	},
}

func (p *pass) hasDefaultIdentity(gpu profile.GPU) bool {
	d := device{pass: p, entry: p.entries().At(gpu.Entry)}
	return !slices.ContainsFunc([]string{"name", "architecture", "pci"}, d.differs)
}

// checkIDOwner compares the board that owns an id with the GPU's name or, if that does not tell them apart, its architecture.
func (d device) checkIDOwner(id *profile.Node, owner pciids.Board) {
	name, architecture := d.value("name"), d.value("architecture")
	words := productWords(name.Text())
	named := boardsNamed(words)
	if slices.ContainsFunc(named, func(b pciids.Board) bool { return b.Name == owner.Name }) {
		return
	}
	hasModel := func(b pciids.Board) bool { return slices.Contains(words, b.Model) }
	const problem = "device_id 0x%08X belongs to the %s, but this GPU %s %s; "
	switch written := uint32(number(id)); {
	case len(named) > 0:
		own := pciScalar(id, named[0].IDs[0])
		f := d.report(id, problem+"write its own, %s", written, owner.Name, "is named", wording.Quote(name.Text()), own)
		f.Note(name.Mark(), "the board's name")
		// An id that several GPUs share may be right for the others.
		shared := layer(id) == 0 && d.someEntryHas("name") || id.Borrowed() || id.Aliased()
		if !shared {
			rewrite(f, id, own)
		}
	case !hasModel(owner) && slices.ContainsFunc(pciids.All(), hasModel):
		d.report(id, problem+"write its own id", written, owner.Name, "is named", wording.Quote(name.Text())).
			Note(name.Mark(), "the board's name")
	default:
		if g := generationAt(architecture); g != nil && g.Architecture != owner.Architecture {
			d.report(id, problem+"write its own id", written, owner.Name+" ("+string(owner.Architecture)+")", "is", g.Architecture).
				Note(architecture.Mark(), "the architecture")
		}
	}
}

// boardsNamed returns the known boards whose whole name is among some words, as "H100 NVL" is in "Mock H100 NVL 94GB".
// A name of one word has to stand alone, since "H200 PCIe" may well be another board than the H200.
func boardsNamed(words []string) []pciids.Board {
	return slices.DeleteFunc(pciids.All(), func(b pciids.Board) bool {
		own := productWords(b.Name)
		return len(own) == 1 && len(words) > 1 || slices.ContainsFunc(own, func(word string) bool { return !slices.Contains(words, word) })
	})
}

// productWords returns the words of a board's name without its brand.
func productWords(name string) []string {
	return slices.DeleteFunc(nameWords(name), func(word string) bool { return word == "nvidia" || word == "tesla" })
}
