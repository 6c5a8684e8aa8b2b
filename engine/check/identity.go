package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var uuidShape = Rule{
	ID: "uuid-shape", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A GPU's UUID is `GPU-` and hex digits in groups of 8-4-4-4-12; container runtimes do not recognise any other. " +
		"A fabric's UUID is 32 hex digits.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, uuid: "GPU-RACK7-0001"}
`},
	check: func(p *pass) {
		for _, entry := range items(p.entries()) {
			n := p.get(entry, "uuid")
			rest, prefixed := strings.CutPrefix(n.Text(), "GPU-")
			if wellFormed := prefixed && rest != "" && rest == grouped(rest); wellFormed || n.Text() == "" || p.full() {
				continue
			}
			const problem = "%s is not GPU- and hex digits in groups of 8-4-4-4-12, so container runtimes will not take it; write %s"
			if uuid := meantUUID(n.Text()); uuid != "" && !p.uuidInUse(uuid, n) {
				f := p.report(n, problem, wording.Quote(n.Text()), quoted(uuid))
				rewrite(f, n, quoted(uuid))
				markSafe(f)
			} else {
				p.set(p.report(n, problem, wording.Quote(n.Text()), "a real UUID"), n, "", "Generate a UUID", profile.Text(p.newUUID(n)))
			}
		}
		var fabrics []*profile.Node
		for _, d := range p.devices("fabric") {
			fabrics = append(fabrics, d.value("fabric.cluster_uuid"))
		}
		for _, domain := range items(p.cluster.Get("domains")) {
			fabrics = append(fabrics, domain.Get("uuid"))
		}
		for _, n := range fabrics {
			if n.Text() != "" && grouped(n.Text()) == "" {
				p.report(n, "%s is not 32 hex digits, so NVML cannot report it as a cluster UUID; write a real UUID",
					wording.Quote(n.Text())).Mokka = finding.Misreads
			}
		}
	},
}

// meantUUID returns the GPU's UUID that has the text's 32 hex digits, whatever
// its prefix and separators, or "" if it has no such digits.
func meantUUID(text string) string {
	parts := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(parts) > 0 && (strings.EqualFold(parts[0], "GPU") || strings.EqualFold(parts[0], "MIG")) {
		parts = parts[1:]
	}
	if uuid := grouped(strings.Join(parts, "")); uuid != "" {
		return "GPU-" + uuid
	}
	return ""
}

// grouped returns 32 hex digits with a UUID's dashes, or "" for any other text.
func grouped(text string) string {
	hex := strings.ReplaceAll(text, "-", "")
	if len(hex) != 32 || strings.Trim(hex, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}

func (p *pass) uuidInUse(uuid string, except *profile.Node) bool {
	derived := uuids.MIG(uuid, 0, 0)
	return !p.reserve("uuid", derived) || slices.ContainsFunc(p.profile.Devices, func(other profile.DeviceEntry) bool {
		return other.UUID != except.Text() && uuids.MIG(other.UUID, 0, 0) == derived
	})
}

const (
	pciIDUnit    = "PCI id"
	nvidiaVendor = 0x10DE
)

var pciID = Rule{
	ID: "pci-id", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A PCI id has the device in its high half and the vendor in its low half, as in `0x20B710DE`. A subsystem may have any vendor.",
	Example: Example{Profile: head + `
device_defaults:
  pci: {device_id: 0x20B7}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Unit != pciIDUnit || number(n) <= 0 || !p.valid(n) {
				continue
			}
			id := uint32(number(n))
			high, low, subsystem := id>>16, id&0xFFFF, n.Key.Name == "subsystem_id"
			hex := strings.HasPrefix(strings.ToLower(n.Value), "0x")
			var problem string
			var meant uint32
			switch {
			case high == nvidiaVendor && low != nvidiaVendor:
				problem, meant = "has its halves swapped: the vendor, 10DE, goes last", low<<16|nvidiaVendor
			case high == 0 && low == nvidiaVendor && !subsystem:
				problem = "is the vendor alone; put the four digits of the device before 10DE"
			// Some boards do have a subsystem device of 0, which all eight digits spell out.
			case high == 0 && (!subsystem || hex && len(n.Value) < len("0x00000000")):
				if problem = "lacks the vendor, 10DE, as its low half"; hex || inJSON(n) {
					meant = low<<16 | nvidiaVendor
				}
			case low != nvidiaVendor && !subsystem:
				problem = fmt.Sprintf("has vendor %04X in its low half, but NVIDIA is 10DE; change it", low)
			default:
				continue
			}
			f := p.report(n, "%s %s %s", n.Key.Name, n.Value, problem)
			if meant != 0 {
				scalar := pciScalar(n, meant)
				f.Message += "; write " + scalar
				rewrite(f, n, scalar)
				// A subsystem may have another vendor than NVIDIA.
				markSafeIf(f, !subsystem || high != 0)
			}
		}
	},
}

// pciScalar writes a PCI id for n's document: in hex, unless that is JSON.
func pciScalar(n *profile.Node, id uint32) string {
	if inJSON(n) {
		return strconv.FormatUint(uint64(id), 10)
	}
	return fmt.Sprintf("0x%08X", id)
}

var uuidMissing = Rule{
	ID: "uuid-missing", Severity: finding.Hint, Mokka: finding.Accepts, needsProfile: true,
	Doc: "Each GPU has a written UUID. Otherwise Boardsmith derives a stable one, but Mokka draws a new one in every process.",
	Example: Example{Profile: head + `
devices:
  - index: 0
`},
	check: func(p *pass) {
		var indices []string
		var entries []*profile.Node
		for _, gpu := range p.gpus {
			if entry := p.entries().At(gpu.Entry); entry == nil || entry.Type == profile.Block && p.omitted(entry, "uuid") {
				indices, entries = append(indices, strconv.Itoa(gpu.Index)), append(entries, entry)
			}
		}
		if len(entries) == 0 || !p.gpusCertain() {
			return
		}
		at := cmp.Or(cmp.Or(entries...), p.root.Get("system.num_devices"))
		f := p.report(at, "no uuid is given for %s, so Mokka draws a new one in every process; write one in each GPU's entry",
			gpusInWords(indices))
		if slices.Contains(entries, nil) || !p.spendEditBudget(f, at.Document(), len(entries)) {
			return
		}
		// Each is made on the original text, which spares parsing it again.
		var edits []finding.Edit
		for _, entry := range entries {
			more, err := entry.Document().Edit().Set(entry.Path()+".uuid", profile.Text(p.newUUID(entry))).Edits()
			if err != nil || entry.Borrowed() || entry.Aliased() {
				return
			}
			edits = append(edits, more...)
		}
		splice(f, at, "Generate UUIDs", edits...)
	},
}

var serialShared = Rule{
	ID: "serial-shared", Severity: finding.Hint, Mokka: finding.Accepts, needsProfile: true,
	Doc: "GPUs have serial numbers of their own. Two on one board do share one, but a lookup by serial then cannot tell them apart.",
	Example: Example{Profile: head + `
device_defaults:
  serial: "1650000000001"
`},
	check: func(p *pass) {
		if !p.gpusCertain() {
			return
		}
		for i, gpu := range p.gpus {
			first := slices.IndexFunc(p.gpus, func(other profile.GPU) bool { return other.Serial == gpu.Serial })
			if first == i || gpu.Serial == "" || gpu.Serial == "N/A" {
				continue
			}
			at, other := p.Board.Origin(i, "serial").Node, p.Board.Origin(first, "serial").Node
			f := p.report(at, "GPUs %d and %d share serial %s, so a lookup by serial cannot tell them apart; "+
				"give each its own unless they are on one board", first, i, wording.Quote(gpu.Serial))
			if other != at && other != nil {
				f.Note(other.Mark(), "the same serial")
			}
			return
		}
	},
}
