package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/vacancy"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

func fixVersion(p *pass, f *finding.Finding, doc *profile.Document) {
	// A file with nothing of a profile in it needs more than a version.
	if f.Path != "version" || p.root == nil || p.root.Get("system") == nil {
		return
	}
	const title = `Add version: "1.0"`
	first := p.root.Children[0]
	start := first.KeySpan().Start
	if !p.root.Flow && !first.Borrowed() && p.root.Nearest("version") == p.root {
		line := `version: "1.0"` + doc.Newline() + strings.Repeat(" ", start.Column-1)
		splice(f, p.root, title, finding.Edit{Start: start.Offset, End: start.Offset, Text: line})
		return
	}
	p.set(f, p.root, "version", title, profile.Text("1.0"))
}

// freeIndex returns the index of a GPU that is served but has no entry, or -1.
// The entry that takes it must not thereby take another's minor or address.
func (p *pass) freeIndex(entry *profile.Node) int {
	for _, gpu := range p.gpus {
		if gpu.Entry >= 0 {
			continue
		}
		clash := slices.ContainsFunc(p.profile.Devices, func(other profile.DeviceEntry) bool {
			return other.MinorNumber != nil && *other.MinorNumber == gpu.Index && entry.Get("minor_number") == nil ||
				other.PCI != nil && samePlace(other.PCI.BusID, gpu.BusID) && entry.Get("pci.bus_id") == nil
		})
		if !clash && p.reserve("index", strconv.Itoa(gpu.Index)) {
			return gpu.Index
		}
	}
	return -1
}

func fixIndex(p *pass, f *finding.Finding, doc *profile.Document) {
	entry := doc.Root.Nearest(strings.TrimSuffix(f.Path, ".index"))
	if p.root == nil {
		return
	}
	// A dash with nothing after it is an entry too, and the one to mend.
	if i := slices.IndexFunc(items(p.entries()), func(n *profile.Node) bool { return n.Type == profile.Null }); i >= 0 && number(entry.Get("index")) == 0 {
		empty := p.entries().At(i)
		if dash := empty.KeySpan(); p.reserve("dash", "") {
			if entry != empty {
				f.Related = []finding.Related{{Span: f.Span, Message: "the other entry for GPU 0"}}
			}
			f.Span, f.Path = doc.Span(dash.Start.Offset, dash.Start.Offset+1), empty.Path()
			f.Message = "this entry is empty, which makes it a second entry for GPU 0; remove it"
			p.remove(f, empty)
		}
		return
	}
	if entry.Type != profile.Block || fixStrayDash(f, entry) {
		return
	}
	if index := p.freeIndex(entry); index >= 0 {
		p.set(f, entry, "index", fmt.Sprintf("Take the free index %d", index), profile.ValueOf(index))
	}
}

// fixStrayDash joins an entry without an index to the one above, if that has
// little but an index and none of this one's keys.
func fixStrayDash(f *finding.Finding, entry *profile.Node) bool {
	above := entry.Parent.At(slices.Index(entry.Parent.Children, entry) - 1)
	if above.Get("index") == nil || above.Flow || entry.Flow || above.Borrowed() || above.Aliased() || entry.Borrowed() || entry.Aliased() ||
		len(above.Children) > 2 || above.Span().Start.Column != entry.Span().Start.Column ||
		slices.ContainsFunc(entry.Children, func(n *profile.Node) bool { return above.Get(n.Name) != nil }) {
		return false
	}
	dash := entry.KeySpan().Start.Offset
	f.Message = "this dash starts an entry with no index, which is a second entry for GPU 0; remove the dash if these keys are the GPU's above, or add an index"
	splice(f, entry, "Join it to the entry above", finding.Edit{Start: dash, End: dash + 1, Text: " "})
	return true
}

func fixMinor(p *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if n != nil && n.Name == "index" {
		fixIndex(p, f, doc)
	}
	if p.root == nil || n == nil || n.Key == nil || n.Key.Name != "minor_number" || n.Parent.Get("index").Faulty() {
		return
	}
	// The GPU's own index comes first, since that is what a copied entry needs.
	for minor := range vacancy.Minors(p.profile, int(number(n.Parent.Get("index")))) {
		if p.reserve("minor", strconv.Itoa(minor)) {
			p.set(f, n, "", fmt.Sprintf("Take the free minor number %d", minor), profile.ValueOf(minor))
			return
		}
	}
}

// reserveAddress claims an address for a fix, if it is free.
func (p *pass) reserveAddress(address pciaddr.Address) bool {
	return !p.occupied(address, 1) && p.reserve("address", address.String())
}

func fixAddress(p *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if p.root == nil || n == nil {
		return
	}
	free := ""
	// An address that a root complex lists and nothing has is the one that was lost.
	for _, listed := range p.rootDevices() {
		if address, ok := pciaddr.Parse(listed.Text()); ok && address.Bus >= pciaddr.ReservedBuses && p.reserveAddress(address) {
			free = listed.Text()
			break
		}
	}
	if free == "" {
		start, _ := meantAddress(n.Text())
		free = vacancy.Address(start, p.reserveAddress).String()
	}
	p.set(f, n, "", "Take the free address "+free, profile.Text(free))
}

func fixUUID(p *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil {
		p.set(f, n, "", "Generate a UUID", profile.Text(p.newUUID(n)))
	}
}

// newUUID returns a UUID for the value at n, the same in every run on this text.
func (p *pass) newUUID(n *profile.Node) string {
	// The seed makes the UUIDs differ from one profile to the next.
	seed := cached(p, "UUID seed", func() string {
		return uuids.Derive(strings.ReplaceAll(bom.Strip(n.Document().Text), "\r", ""))
	})
	return uuids.Derive(seed + n.Path())
}

func fixWidth(p *pass, f *finding.Finding, _ *profile.Document) {
	if p.root == nil || !strings.EqualFold(f.Path, "device_defaults.mig.max_gpu_instances") || p.profile.DeviceDefaults.MIG == nil {
		return
	}
	width := 0
	for _, row := range p.profile.DeviceDefaults.MIG.SupportedProfiles {
		if row.NVMLProfile.Slices() == 0 {
			return
		}
		width = max(width, row.NVMLProfile.Slices())
	}
	if width > 0 {
		p.set(f, p.root, f.Path, fmt.Sprintf("Set max_gpu_instances to %d, the widest row's slices", width), profile.ValueOf(width))
	}
}

// fixPlacement mends a size that counts compute slices instead of memory units.
func fixPlacement(_ *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if n == nil || n.Key == nil || n.Key.Name != "size" || n.Borrowed() {
		return
	}
	row := n.Parent.Parent.Parent
	size := profile.GPUInstanceProfile(row.Get("nvml_profile").Text()).Slices()
	if units := migsize.Units(size); number(n) == float64(size) && units != size && int(number(n.Parent.Get("start")))%units == 0 {
		rewrite(f, n, strconv.Itoa(units))
	}
}

// fixOverrideKey renames or moves a key that is unknown in overrides.
func fixOverrideKey(p *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if n == nil || n.Key != nil || n.Parent == nil || n.Parent.Key == nil {
		return
	}
	switch g := guessKey(n); {
	case g.key == nil || g.key.Status != profile.Read:
	case !g.moves(n):
		g.rename(f, n)
	default:
		f.Message += "; it belongs " + g.place()
		if g.sure && g.free(n) {
			p.fix(f, doc, "Move "+g.place(), func(e *profile.Editor) { e.Move(n.Path(), g.path) })
		}
	}
}
