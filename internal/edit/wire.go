package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/generations"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// Style is a way to join GPUs by NVLink.
type Style string

// The styles, under the names that "boardsmith wire" takes.
const (
	// Pairs bridges GPUs 0 and 1, 2 and 3, and so on. An odd GPU out has no links.
	Pairs Style = "pairs"
	// Mesh shares each GPU's links equally among all other GPUs.
	Mesh Style = "mesh"
	// Switches runs every link to an NVSwitch.
	Switches Style = "switches"
)

// Styles returns the styles in the order to offer them.
func Styles() []Style { return []Style{Pairs, Mesh, Switches} }

// usualLinks returns the NVLink of an architecture. One that is left out or unknown has Ampere's.
func usualLinks(architecture profile.Architecture) generations.NVLink {
	generation, found := generations.Of(architecture)
	if !found {
		generation, _ = generations.Of("ampere")
	}
	return generation.NVLink
}

// commonLinks returns the oldest NVLink among a profile's GPUs and its defaults, and whose it is.
func commonLinks(p *profile.Profile) (generations.NVLink, profile.Architecture) {
	oldest := p.DeviceDefaults.Architecture
	for i, gpu := range p.GPUs() {
		if i == 0 && oldest == "" || usualLinks(gpu.Architecture).Version < usualLinks(oldest).Version {
			oldest = gpu.Architecture
		}
	}
	return usualLinks(oldest), profile.ArchitectureFor(oldest.NVML())
}

// Wire joins a board's GPUs in a style. The links' version, speed and number
// stay as written, if they are.
func Wire(board *profile.Board, style Style) Change {
	switch {
	case !slices.Contains(Styles(), style):
		return Refuse(fmt.Errorf("%q is not a way to wire GPUs", style))
	case !board.Loads():
		return Refuse(errProfile)
	case board.Profile.Count() < 2:
		return Refuse(errors.New("wiring takes at least two GPUs"))
	}
	usual, architecture := commonLinks(board.Profile)
	if usual.Version == 0 {
		return Refuse(fmt.Errorf("%s GPUs have no NVLink", architecture))
	}
	return Change{
		Scope: Scope{Rewires: true, NodeKeys: []string{
			"nvlink.version", "nvlink.links_per_gpu", "nvlink.bandwidth_per_link_mbps",
			"nvlink.switches", keyLinks, keyDeviceLinks, keyRoots,
		}},
		Profile: func(e *profile.Editor) { rewiring{e, board.Profile, wiring.Resolve(board.Profile)}.join(style, usual) },
	}
}

type rewiring struct {
	editor  *profile.Editor
	profile *profile.Profile
	model   *wiring.Model
}

func (r rewiring) join(style Style, usual generations.NVLink) {
	peers := len(r.model.GPUs) - 1
	written := cmp.Or(r.profile.NVLink, &profile.NVLink{})
	links := min(cmp.Or(max(written.LinksPerGPU, 0), usual.LinksPerGPU), wiring.MaxLinks)
	if style == Mesh {
		links = max(links, peers)
	}
	r.ensure("version", written.Version, cmp.Or(written.Version, usual.Version))
	r.ensure("links_per_gpu", written.LinksPerGPU, links)
	r.ensure("bandwidth_per_link_mbps", written.BandwidthPerLinkMbps, cmp.Or(written.BandwidthPerLinkMbps, usual.SpeedMBps))
	r.editor.Discard(keyLinks)
	switch style {
	case Pairs:
		r.joinDirectly(links, func(a, b int) bool { return a^1 == b })
	case Mesh:
		r.joinDirectly(links/peers, func(a, b int) bool { return a != b })
	case Switches:
		r.joinBySwitches(min(usual.Switches, links))
	}
}

func (r rewiring) ensure(key string, written, wanted int) {
	if written != wanted {
		r.editor.Set("nvlink."+key, profile.ValueOf(wanted))
	}
}

func (r rewiring) joinDirectly(linksPerPeer int, joined func(a, b int) bool) {
	var entries []profile.DeviceLinks
	for a := range r.model.GPUs {
		var links []profile.Link
		for b, peer := range r.model.GPUs {
			// With an address, Mokka too can tell nvidia-smi where the link ends.
			link := profile.Link{RemotePCIBusID: peer.Address}
			if peer.Address == "" {
				link.RemoteIndex = &b
			}
			for i := 0; i < linksPerPeer && joined(a, b); i++ {
				link.Link = len(links)
				links = append(links, link)
			}
		}
		if links != nil {
			entries = append(entries, profile.DeviceLinks{Index: a, Links: links})
		}
	}
	r.setEntries(entries)
	r.editor.Discard("nvlink.switches")
	for i, root := range r.model.Roots {
		for item, address := range slices.Backward(r.profile.PCIeTopology.RootComplexes[i].Devices) {
			if r.model.SwitchAt(address) != wiring.None {
				r.editor.Discard(fmt.Sprintf("%s.devices[%d]", root.Path, item))
			}
		}
	}
}

// setEntries makes device_links the wanted entries.
// Those already there keep their comments, and their links if these are right.
func (r rewiring) setEntries(wanted []profile.DeviceLinks) {
	written := cmp.Or(r.profile.NVLink, &profile.NVLink{}).DeviceLinks
	// Each edit parses the text anew, so a long list is replaced in one.
	if len(written) == 0 || len(written) > 2*profile.MaxGPUs {
		r.editor.Set(keyDeviceLinks, profile.ValueOf(wanted))
		return
	}
	// Backward, since a GPU's last entry counts, and so that positions hold.
	for i, entry := range slices.Backward(written) {
		path := fmt.Sprintf("%s[%d]", keyDeviceLinks, i)
		at := slices.IndexFunc(wanted, func(w profile.DeviceLinks) bool { return w.Index == entry.Index })
		if at < 0 {
			r.editor.Discard(path)
			continue
		}
		gpu := &r.model.GPUs[entry.Index]
		if gpu.LinksPath != path || !slices.EqualFunc(gpu.Links, wanted[at].Links, r.leadsAsWanted) {
			r.editor.Set(path+".links", profile.ValueOf(wanted[at].Links))
		}
		wanted = slices.Delete(wanted, at, at+1)
	}
	for _, entry := range wanted {
		r.editor.Append(keyDeviceLinks, profile.ValueOf(entry))
	}
}

func (r rewiring) leadsAsWanted(link wiring.Link, wanted profile.Link) bool {
	peer := r.model.GPUAt(wanted.RemotePCIBusID)
	if wanted.RemoteIndex != nil {
		peer = *wanted.RemoteIndex
	}
	return link.Number == wanted.Link && link.Up && link.Remote == profile.RemoteGPU && link.Peer == peer
}

func (r rewiring) joinBySwitches(count int) {
	r.editor.Discard(keyDeviceLinks)
	if slices.ContainsFunc(r.model.Switches, func(s wiring.Switch) bool { return s.Address != "" }) {
		return
	}
	taken := map[pciaddr.Address]bool{}
	for _, gpu := range r.profile.GPUs() {
		address, _ := pciaddr.Parse(gpu.BusID)
		taken[address] = true
	}
	var switches []profile.NVSwitch
	for address := (pciaddr.Address{Bus: pciaddr.ReservedBuses}); len(switches) < count; address.Bus++ {
		if !taken[address] {
			switches = append(switches, profile.NVSwitch{BDF: address.String()})
		}
	}
	r.editor.Set("nvlink.switches", profile.ValueOf(switches))
}
