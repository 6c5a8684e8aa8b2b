package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var bdfMalformed = Rule{
	ID: "bdf-malformed", Severity: finding.Error, Mokka: finding.Misreads, needsProfile: true,
	Doc: "The PCI address of a GPU or an NVSwitch has the form `DDDD:BB:DD.F` in hex, with a device up to 1F and a function up to 7. " +
		"Mokka echoes any other text and reports domain, bus and device as 0. " +
		"Missing zeros are a warning, and nvidia-smi's eight-digit domain is a hint.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:3B:00:0"}}
`},
	check: func(p *pass) {
		hinted := false
		for _, n := range p.addresses() {
			text := n.Text()
			address, parses := pciaddr.Parse(text)
			var f *finding.Finding
			switch usual := address.String(); {
			case p.full():
				return
			case parses && strings.EqualFold(text, usual):
				continue
			case parses && len(text) == len("00000000:3B:00.0") && strings.HasSuffix(strings.ToUpper(text), usual):
				if !hinted && address.Domain <= 0xFFFF {
					p.reportAs(n, finding.Hint,
						"%s has nvidia-smi's eight-digit domain, which Mokka's sysfs tree does not take; sysfs writes %q",
						wording.Quote(text), usual).Mokka = finding.Accepts
					hinted = true
				}
				continue
			case parses && strings.Count(text, ":") == 2:
				f = p.reportAs(n, finding.Warning,
					"%s is not how a PCI address is spelled, so tools that compare text will miss it; write %q", wording.Quote(text), usual)
			default:
				f = p.report(n, `%s is not a PCI address, so its domain, bus and device are reported as 0; `+
					`write DDDD:BB:DD.F in hex, such as "0000:3B:00.0"`, wording.Quote(text))
			}
			if meant, ok := meantAddress(text); ok && f.Rule != "" && !p.occupied(meant, 2) {
				rewrite(f, n, quoted(inCaseOf(text, meant)))
				markSafeIf(f, !busIsInDoubt(text))
			}
		}
	},
}

// inCaseOf writes an address in lower case if text is, and otherwise in upper case.
func inCaseOf(text string, address pciaddr.Address) string {
	if text != strings.ToUpper(text) && text == strings.ToLower(text) {
		return strings.ToLower(address.String())
	}
	return address.String()
}

// busIsInDoubt reports whether an address that spells out its zeros has a bus with a digit too few or too many, which could be any.
func busIsInDoubt(text string) bool {
	parts := addressParts(text)
	return len(parts) == 4 && len(parts[0]) >= 4 && len(parts[1]) != 2
}

func addressParts(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":._-; ", r) })
}

// addresses returns the written addresses of the GPUs and switches.
func (p *pass) addresses() []*profile.Node {
	return append(written(p.entries(), "pci.bus_id"), written(p.member(p.root, "nvlink").Get("switches"), "bdf")...)
}

// holders returns the written addresses by the place that they stand for.
func (p *pass) holders() map[pciaddr.Address][]*profile.Node {
	return cached(p, "address holders", func() map[pciaddr.Address][]*profile.Node {
		held := map[pciaddr.Address][]*profile.Node{}
		for _, n := range p.addresses() {
			if address, ok := meantAddress(n.Text()); ok {
				held[address] = append(held[address], n)
			}
		}
		return held
	})
}

// occupied reports whether so many written addresses, or a default one, are at a place.
func (p *pass) occupied(address pciaddr.Address, written int) bool {
	return len(p.holders()[address]) >= written || p.isDefaultAddress(address)
}

// isDefaultAddress reports whether a GPU is at an address because it is given none.
func (p *pass) isDefaultAddress(address pciaddr.Address) bool {
	return slices.ContainsFunc(p.gpus, func(gpu profile.GPU) bool {
		return address == pciaddr.Default(gpu.Index) && p.entries().At(gpu.Entry).Get("pci.bus_id").Text() == ""
	})
}

// meantAddress reads an address whatever its separators, and with or without
// its domain or its function.
func meantAddress(text string) (pciaddr.Address, bool) {
	parts := addressParts(text)
	switch {
	case len(parts) == 3 && len(parts[0]) >= 4:
		if len(parts[2]) != 2 {
			return pciaddr.Address{}, false
		}
		parts = append(parts, "0")
	case len(parts) == 3:
		parts = append([]string{"0"}, parts...)
	case len(parts) != 4:
		return pciaddr.Address{}, false
	}
	return pciaddr.Parse(parts[0] + ":" + parts[1] + ":" + parts[2] + "." + parts[3])
}

// samePlace reports whether two texts stand for one address.
func samePlace(a, b string) bool {
	first, firstOK := meantAddress(a)
	second, secondOK := meantAddress(b)
	return firstOK && secondOK && first == second
}

// switchesCertain reports whether the addresses of the switches are as meant.
func (p *pass) switchesCertain() bool {
	return cached(p, "switches certain", func() bool {
		return p.validOrOmitted(p.root, "nvlink.switches") && p.eachValidOrOmitted(p.root.Get("nvlink.switches"), "bdf")
	})
}

// reportMisspelledAddress reports a reference to an address that a GPU or switch
// has, but not as that text. It returns false if none has it. Default addresses
// count only if the GPUs are certain.
func (p *pass) reportMisspelledAddress(n *profile.Node, effect string, gpusCertain bool) bool {
	text := wording.Quote(n.Text())
	meant, ok := meantAddress(n.Text())
	if !ok {
		return false
	}
	if holders := p.holders()[meant]; len(holders) > 0 {
		declared := holders[0]
		if p.valid(declared) {
			f := p.report(n, "%s is compared as text and does not match %s, %s; spell them alike",
				text, wording.Quote(declared.Text()), effect)
			f.Note(declared.Mark(), "the device's own spelling")
			p.spellAlike(f, n, declared, meant)
		}
		p.markInvalid(n)
		return true
	}
	gpu := slices.IndexFunc(p.gpus, func(gpu profile.GPU) bool { return gpu.BusID == meant.String() })
	if gpu >= 0 && gpusCertain {
		p.report(n, "GPU %d has %s only by default, which does not count here, %s; write it as that GPU's pci.bus_id", gpu, text, effect)
		return true
	}
	return false
}

// spellAlike gives a finding the fix that makes a reference match a device's
// address. If only the reference has the usual spelling, the device takes it.
func (p *pass) spellAlike(f *finding.Finding, reference, declared *profile.Node, address pciaddr.Address) {
	defer markSafe(f)
	if !strings.EqualFold(reference.Text(), address.String()) {
		rewrite(f, reference, quoted(declared.Text()))
		return
	}
	if f.Rule == "" {
		return
	}
	// Other references that match the device today must go on doing so.
	var edits []finding.Edit
	for _, n := range p.nodes {
		if n.Document() == declared.Document() && strings.EqualFold(n.Value, declared.Value) {
			edits = append(edits, newValue(n, quoted(reference.Text())))
		}
	}
	splice(f, declared, "Write the address of "+p.ownerOf(declared)+" as "+quoted(reference.Text()), edits...)
}

// reportUnknownAddress reports the first reference to an address that nothing
// has. The others share its cause.
func (p *pass) reportUnknownAddress(n *profile.Node, effect string) *finding.Finding {
	defer p.markInvalid(n)
	if !p.reserve("unknown", strings.ToLower(n.Text())) {
		return &finding.Finding{}
	}
	return p.report(n, "no GPU or switch has the address %s, %s; use one of theirs", wording.Quote(n.Text()), effect)
}
