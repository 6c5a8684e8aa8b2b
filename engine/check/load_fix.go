package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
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
	} else {
		p.set(f, p.root, "version", title, profile.Text("1.0"))
	}
	markSafe(f)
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
		// A width that is written, and too small, may as well mean that the table is another board's.
		markSafeIf(f, p.root.Get(f.Path) == nil)
	}
}

// fixPlacement corrects a size that counts compute slices instead of memory units.
func fixPlacement(_ *pass, f *finding.Finding, doc *profile.Document) {
	n := doc.Root.Get(f.Path)
	if n == nil || n.Key == nil || n.Key.Name != "size" || n.Borrowed() {
		return
	}
	row := n.Parent.Parent.Parent
	size := profile.GPUInstanceProfile(row.Get("nvml_profile").Text()).Slices()
	if units := migsize.Units(size); number(n) == float64(size) && units != size && int(number(n.Parent.Get("start")))%units == 0 {
		rewrite(f, n, strconv.Itoa(units))
		markSafe(f)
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
		if g.likely && g.free(n) {
			p.fix(f, doc, "Move "+g.place(), func(e *profile.Editor) { e.Move(n.Path(), g.path) })
			markSafeIf(f, g.safe)
		}
	}
}
