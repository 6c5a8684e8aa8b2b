package check

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// wiring returns the node's resolved links and root complexes.
func (p *pass) wiring() *wiring.Model {
	return cached(p, "wiring", func() *wiring.Model { return wiring.Resolve(p.profile) })
}

// nvlink returns the profile's nvlink block if it is valid, or else nil.
func (p *pass) nvlink() *profile.Node {
	if n := p.member(p.root, "nvlink"); n != nil && p.profile.NVLink != nil && p.valid(n) {
		return n
	}
	return nil
}

// wiringKeys are those of nvlink that give GPUs their links.
var wiringKeys = []string{"links_per_gpu", "switches", "links", "device_links"}

var nvlinkUnused = Rule{
	ID: "nvlink-unused", Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "What `nvlink` says gives some GPU its links. " +
		"`links_per_gpu` needs a switch with an address to wire them to, switches need links, " +
		"an entry of `device_links` needs its GPU, and `links` gives way to an entry for GPU 0.",
	Example: Example{Profile: head + `
nvlink:
  links_per_gpu: 4
`},
	check: func(p *pass) {
		nvlink := p.nvlink()
		if nvlink == nil {
			return
		}
		settled := p.gpusCertain()
		for _, entry := range items(nvlink.Get("device_links")) {
			if index := p.get(entry, "index"); (number(index) < 0 || int(number(index)) >= len(p.gpus)) && settled {
				p.report(index, "these links are ignored: there is no GPU %s, the highest index being %d; change it",
					index.Text(), len(p.gpus)-1)
				p.markInvalid(entry)
			}
		}
		model := p.wiring()
		if links := p.get(nvlink, "links"); len(items(links)) > 0 && model.GPUs[0].LinksPath != "nvlink.links" {
			p.report(links, "these links are ignored: they are for GPU 0 alone, and device_links has an entry for it; keep one of the two").
				Note(p.root.Nearest(model.GPUs[0].LinksPath).Mark(), "the entry that counts")
			p.markInvalid(links)
		}
		for _, name := range wiringKeys {
			if !p.validOrOmitted(nvlink, name) {
				return
			}
		}
		if !slices.ContainsFunc(model.GPUs, func(gpu wiring.GPU) bool { return gpu.LinksPath != "" }) && nvlink.Get("device_links") == nil {
			p.reportUnwired(nvlink)
		} else if slices.ContainsFunc(model.GPUs, func(gpu wiring.GPU) bool { return gpu.LinksPath == "nvlink.switches" }) {
			for _, n := range items(nvlink.Get("switches")) {
				if p.omitted(n, "bdf") {
					p.report(n, "this switch has no bdf, so no link is wired to it; give it an address")
				}
			}
		}
	},
}

func (p *pass) reportUnwired(nvlink *profile.Node) {
	count, switches := nvlink.Get("links_per_gpu"), nvlink.Get("switches")
	switch {
	case !p.eachValidOrOmitted(switches, "bdf"):
	case number(count) > 0:
		severity := p.rule.Severity
		if len(p.gpus) == 1 {
			severity = finding.Hint // a lone GPU has nothing to be linked to
		}
		p.reportAs(count, severity,
			"links_per_gpu is %s, but the GPUs have no links, since nothing says where they lead; "+
				"list switches with a bdf, or each GPU's links under device_links", count.Text())
	case len(items(switches)) > 0:
		p.report(switches, "no link leads to these switches; set links_per_gpu, such as 18 for an H100")
	}
}

// writtenLinks yields each GPU's links that are spelled out, with their nodes.
func (p *pass) writtenLinks(gpu int) iter.Seq2[wiring.Link, *profile.Node] {
	return func(yield func(wiring.Link, *profile.Node) bool) {
		wired := &p.wiring().GPUs[gpu]
		if len(wired.Links) == 0 || wired.Links[0].Expanded {
			return
		}
		// Links whose entry has a doubtful index may be another GPU's.
		first := p.root.Get(wired.Links[0].Path)
		if first == nil || !p.validOrOmitted(first.Parent.Parent, "index") {
			return
		}
		for i, link := range wired.Links {
			if n := first.Parent.At(i); n != nil && !yield(link, n) {
				return
			}
		}
	}
}

var nvlinkPeer = Rule{
	ID: "nvlink-peer", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A link that is up ends at a switch, a CPU or another GPU of the node. " +
		"Addresses are compared as text with those that are written, so a default address matches nothing.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
nvlink:
  links: [{link: 0, remote_pci_bus_id: "0000:3C:00.0"}]
`},
	check: func(p *pass) {
		if p.nvlink() == nil || !p.gpusCertain() {
			return
		}
		for gpu := range p.gpus {
			for link, n := range p.writtenLinks(gpu) {
				if !p.full() && p.farEndCertain(n) {
					p.checkPeer(gpu, link, n)
				}
			}
		}
	},
}

// farEndCertain reports whether the keys that say where a link ends are as meant.
func (p *pass) farEndCertain(link *profile.Node) bool {
	return p.validOrOmitted(link, "remote_index") && p.validOrOmitted(link, "remote_pci_bus_id") &&
		p.validOrOmitted(link, "remote_device_type")
}

func (p *pass) checkPeer(gpu int, link wiring.Link, n *profile.Node) {
	index, address, kind := n.Get("remote_index"), n.Get("remote_pci_bus_id"), n.Get("remote_device_type")
	addressed := p.wiring().GPUAt(link.Address)
	switch {
	case index != nil && link.Dangling():
		p.report(index, "remote_index is %s, but the highest GPU index is %d, so the link has no peer; change it",
			index.Text(), len(p.gpus)-1)
	case link.Peer == gpu && link.Remote == profile.RemoteGPU:
		p.report(cmp.Or(index, address), "this link of GPU %d ends at GPU %[1]d itself; name its peer", gpu)
	case index != nil && addressed != wiring.None && addressed != link.Peer:
		p.report(address, "this is the address of GPU %d, but remote_index says GPU %s and wins; make them agree", addressed, index.Text()).
			Note(index.Mark(), "the index")
	case link.Peer != wiring.None && link.Remote != profile.RemoteGPU && index == nil:
		p.report(kind, `the link is said to end at a %s, but its address is GPU %d's; write "gpu", or change the address`,
			link.Remote, link.Peer)
	case !link.Dangling() || !link.Up:
	case link.Address != "":
		const effect = "so the link has no peer"
		if !p.reportMisspelledAddress(address, effect, true) && p.switchesCertain() {
			p.reportUnknownAddress(address, effect)
		}
	case address == nil:
		p.report(n, "this link is up but names no far end; give it remote_index or remote_pci_bus_id")
		p.markInvalid(n)
	}
}

var nvlinkOneSided = Rule{
	ID: "nvlink-one-sided", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "Two GPUs list as many links to each other. Links are not mirrored, and `nvlink.links` is for GPU 0 alone.",
	Example: Example{Profile: head + `
nvlink:
  links: [{link: 0, remote_index: 1}]
`},
	check: func(p *pass) {
		nvlink := p.nvlink()
		if nvlink == nil || !p.gpusCertain() || !p.validOrOmitted(nvlink, "device_links") ||
			!p.eachValidOrOmitted(nvlink.Get("device_links"), "index", "links") {
			return
		}
		// A link that is down still has its cable, so states play no part.
		var links [profile.MaxGPUs][profile.MaxGPUs][]*profile.Node
		var doubtful [profile.MaxGPUs]bool
		for gpu := range p.gpus {
			for link, n := range p.writtenLinks(gpu) {
				if link.Dangling() && link.Up || !p.farEndCertain(n) {
					doubtful[gpu] = true
				} else if link.Remote == profile.RemoteGPU && link.Peer != wiring.None {
					links[gpu][link.Peer] = append(links[gpu][link.Peer], n)
				}
			}
		}
		for a := range p.gpus {
			for b := range p.gpus {
				there, back := links[a][b], links[b][a]
				if len(there) <= len(back) || doubtful[b] {
					continue
				}
				n := there[len(back)]
				if !p.wiring().GPUs[a].Links[slices.Index(n.Parent.Children, n)].Up {
					continue
				}
				f := p.report(cmp.Or(n.Get("remote_index"), n.Get("remote_pci_bus_id")),
					"GPU %d lists more links to GPU %d than it gets back, %d against %d, and links are not mirrored; "+
						"write both ends under nvlink.device_links", a, b, len(there), len(back))
				if path := p.wiring().GPUs[b].LinksPath; path != "" {
					f.Note(p.root.Nearest(path).Mark(), "the links of GPU %d", b)
				}
				if p.wiring().GPUs[a].LinksPath == "nvlink.links" && nvlink.Get("device_links") == nil {
					return // one mistake: taking links for those of every GPU
				}
			}
		}
	},
}

var nvlinkSetting = Rule{
	ID: "nvlink-setting", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "`bw_mode` has a scope and starts in a mode that it supports, a firmware version is three numbers with colons between, " +
		"`nvlink_error` names links that the GPU has, and no GPU has more links up than `links_per_gpu`.",
	Example: Example{Profile: head + `
nvlink:
  bw_mode: {scope: "system", supported: [0, 3], mode: 4}
`},
	check: func(p *pass) {
		if p.root == nil {
			return
		}
		nvlink := p.nvlink()
		if modes := p.get(nvlink, "bw_mode"); modes != nil && p.profile.NVLink.BwMode != nil {
			written := p.profile.NVLink.BwMode
			if written.Scope == "" && p.validOrOmitted(modes, "scope") {
				p.report(modes, `bw_mode has no scope, so the whole block is dropped; add "system" for Hopper or "device" for Blackwell`)
			}
			listed := len(written.Supported) > 0 && modes.Get("supported").Sound()
			if written.Mode != nil && listed && !slices.Contains(written.Supported, *written.Mode) {
				p.report(modes.Get("mode"),
					"mode %d is not among the supported ones, so the lowest of those, %d, is used; add it or choose another",
					*written.Mode, slices.Min(written.Supported))
			}
		}
		for n := range p.get(nvlink, "firmware").All() {
			parts := strings.Split(n.Text(), ":")
			if n.Key != nil && n.Text() != "" && (len(parts) != 3 || slices.ContainsFunc(parts, notUint32)) {
				p.report(n, `%s is not three numbers with colons between, so it is dropped; write it like "36:2014:1"`,
					wording.Quote(n.Text()))
			}
		}
		p.checkErrorLinks()
		count := p.get(nvlink, "links_per_gpu")
		for index, gpu := range p.wiring().GPUs {
			if most := int(number(count)); most > 0 && gpu.LinksUp() > most {
				p.report(count, "links_per_gpu is %d, but GPU %d has %d links up; raise it", most, index, gpu.LinksUp()).
					Note(p.root.Nearest(gpu.LinksPath).Mark(), "its links").Mokka = finding.Accepts
			}
		}
	},
}

func notUint32(text string) bool {
	_, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	return err != nil
}

func (p *pass) checkErrorLinks() {
	// Wiring that gives no GPU a link has its own finding.
	nvlink := p.member(p.root, "nvlink")
	if !slices.ContainsFunc(p.wiring().GPUs, func(gpu wiring.GPU) bool { return len(gpu.Links) > 0 }) &&
		slices.ContainsFunc(wiringKeys, func(key string) bool {
			return !p.validOrOmitted(nvlink, key) || nvlink.Get(key) != nil && !inactive(nvlink.Get(key))
		}) {
		return
	}
	for _, d := range p.devices("nvlink_error") {
		for _, n := range items(d.value("nvlink_error.links")) {
			has := func(gpu wiring.GPU) bool { return gpu.Link(int(number(n))) != nil }
			if !p.full() && !p.inLaterRange(n) && p.validOrOmitted(p.root, "nvlink") && !slices.ContainsFunc(p.wiring().GPUs, has) {
				p.report(n, "no GPU has a link %s, so no errors are counted on it; name a link that nvlink describes", digits(number(n)))
				break
			}
		}
	}
}
