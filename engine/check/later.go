package check

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// The rules here recognise profiles written for Mokka releases after v0.6.0,
// so that no other rule advises a change that would break them there.

var laterKey = Rule{
	ID: "later-key", Severity: finding.Hint, Mokka: finding.Misreads,
	Doc: "A key from a release after Mokka v0.6.0 is kept, but has no effect. " +
		"An unknown key or word inside it is only a hint too, since those releases may know it.",
	Example: Example{Profile: head + `
device_defaults:
  egm: true
`},
	check: func(p *pass) {
		seen := map[*profile.Key]bool{}
		for _, n := range p.nodes {
			switch key := n.Key; {
			case p.full():
			case key == nil && n.Parent != nil && n.Parent.Key.Status == profile.Later:
				p.reportKey(n, uncheckedLaterPart, "key", wording.Quote(n.Name))
				p.markInvalid(n)
			case key == nil || key.Status != profile.Later:
			case key.Words != nil && n.Type == profile.String && !key.Words.Has(n.Text()):
				p.report(n, uncheckedLaterPart, "word", wording.Quote(n.Text()))
				p.markInvalid(n)
			case key.Parent.Status == profile.Read && !seen[key]:
				seen[key] = true
				p.reportKey(n, "%s is from a later release; Mokka v0.6.0 ignores it, and so does Boardsmith", key.Name)
			}
		}
	},
}

const uncheckedLaterPart = "the %s %s is in a setting that Mokka v0.6.0 ignores; Boardsmith cannot tell whether later releases know it"

var laterRange = Rule{
	ID: "later-range", Severity: finding.Hint, Mokka: finding.Accepts,
	Doc: "A value that only releases after Mokka v0.6.0 expect is kept. These are up to 36 NVLinks, of which v0.6.0 serves 18, " +
		"bandwidth modes above 4 for single GPUs, and on Rubin or beside `tlimit` a `max_operating_c` above the slowdown threshold.",
	Example: Example{Profile: head + `
nvlink:
  bw_mode: {scope: "device", supported: [0, 8]}
`},
	check: func(p *pass) {
		seen := map[*profile.Key]bool{}
		for _, n := range p.nodes {
			if !p.inLaterRange(n) || seen[n.Key] {
				continue
			}
			seen[n.Key] = true
			if isBandwidthMode(n.Key) {
				p.report(n, "Mokka v0.6.0 knows bandwidth modes only up to %g; mode %s is from a later release, and is kept as written",
					n.Key.Max, n.Text())
				continue
			}
			what := "link numbers"
			if n.Key.Name == linksPerGPU {
				what = linksPerGPU
			}
			p.report(n, "Mokka v0.6.0 limits %s to %g and ignores the links past that, as Boardsmith does; later releases allow %g",
				what, n.Key.Max, n.Key.LaterMax).Mokka = finding.Misreads
		}
		for _, d := range p.devices("thermal", "architecture") {
			d.checkLaterThresholds()
		}
	},
}

const linksPerGPU = "links_per_gpu"

// inLaterRange reports whether a number is too high for v0.6.0, but not for later releases.
func (p *pass) inLaterRange(n *profile.Node) bool {
	switch key := n.Key; {
	case key == nil || key.LaterMax == 0 || number(n) <= key.Max || number(n) > key.LaterMax:
		return false
	case isBandwidthMode(key):
		// Later releases have no more modes for a whole node.
		return p.root.Get("nvlink.bw_mode.scope").Text() != "system"
	case key.Name == linksPerGPU || p.root == nil:
		return true
	}
	// Link 18 is a mistake on a GPU that has 18 links, in any release.
	if count := p.root.Get("nvlink." + linksPerGPU); count != nil {
		return number(n) < number(count)
	}
	return isRubin(p.defaults().Get("architecture"))
}

func isRubin(architecture *profile.Node) bool {
	return profile.Architecture(architecture.Text()).NVML() == nvml.DEVICE_ARCH_RUBIN
}

func isBandwidthMode(key *profile.Key) bool { return strings.Contains(key.Path(), "bw_mode") }

// checkLaterThresholds accepts Rubin's order of thresholds, in which the hardware slows down before the driver does.
func (d device) checkLaterThresholds() {
	operating, slowdown := d.value("thermal.max_operating_c"), number(d.value("thermal.slowdown_threshold_c"))
	shutdown := number(d.value("thermal.shutdown_threshold_c"))
	if slowdown == 0 || number(operating) <= slowdown || shutdown > 0 && number(operating) > shutdown {
		return
	}
	if isRubin(d.value("architecture")) || d.find("thermal.tlimit") != nil {
		d.report(operating, "max_operating_c is above slowdown_threshold_c, as on the boards of later releases; "+
			"Mokka v0.6.0 has no such board, but reports both as written")
		d.markInvalid(operating)
	}
}
