package wiring

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// MaxLinks is one more than the highest number of a link.
const MaxLinks = 18

// Link is one NVLink, seen from its GPU. Nothing mirrors it at the far end.
type Link struct {
	Number int
	Up     bool
	// Remote is what the link ends at, or "" if that is neither written nor implied.
	Remote profile.RemoteType
	// Address is the far end's address as written, or "".
	Address string
	// Peer is the index of the GPU that the link names, or None. The two are
	// joined only if Remote is gpu.
	Peer int
	// Switch is the index of the switch at Address, or None.
	Switch int
	// Path is the link's list item or, for a link made by expansion, its switch's.
	Path string
	// Expanded is set for a link that links_per_gpu and the switches imply.
	Expanded bool
}

// Dangling reports whether the link should end at a GPU or switch of the node, but finds none.
func (l Link) Dangling() bool {
	return l.Peer == None && l.Remote != profile.RemoteSwitch && l.Remote != profile.RemoteCPU
}

// Switch is an NVSwitch.
type Switch struct {
	// Address is as written. Without one, expansion passes the switch over.
	Address string
	Path    string
}

func (m *Model) resolveLinks(nvlink *profile.NVLink) {
	for i, s := range nvlink.Switches {
		m.Switches = append(m.Switches, Switch{Address: s.BDF, Path: fmt.Sprintf("nvlink.switches[%d]", i)})
	}
	up := nvlink.Defaults == nil || nvlink.Defaults.State.Up(true)
	expanded := m.expanded(nvlink.LinksPerGPU, up)
	for index := range m.GPUs {
		gpu := &m.GPUs[index]
		switch entry := lastEntry(nvlink.DeviceLinks, index); {
		case entry != None && nvlink.DeviceLinks[entry].Links != nil:
			gpu.LinksPath = fmt.Sprintf("nvlink.device_links[%d]", entry)
			gpu.Links = m.written(nvlink.DeviceLinks[entry].Links, gpu.LinksPath+".links", up)
		case index == 0 && len(nvlink.Links) > 0:
			gpu.LinksPath = "nvlink.links"
			gpu.Links = m.written(nvlink.Links, gpu.LinksPath, up)
		case expanded != nil:
			gpu.LinksPath, gpu.Links = "nvlink.switches", expanded
		}
	}
}

func lastEntry(entries []profile.DeviceLinks, index int) int {
	for i := len(entries) - 1; i >= 0; i-- {
		if entries[i].Index == index {
			return i
		}
	}
	return None
}

func (m *Model) written(links []profile.Link, path string, up bool) []Link {
	resolved := make([]Link, len(links))
	for i, link := range links {
		l := Link{
			Number: link.Link, Up: link.State.Up(up), Remote: link.RemoteDeviceType.Known(),
			Peer: None, Switch: None, Path: fmt.Sprintf("%s[%d]", path, i),
		}
		if !strings.EqualFold(link.RemotePCIBusID, "N/A") {
			l.Address = link.RemotePCIBusID
		}
		if link.RemoteIndex == nil {
			if l.Peer = m.GPUAt(l.Address); l.Peer == None {
				l.Switch = m.SwitchAt(l.Address)
			}
		} else if peer := *link.RemoteIndex; peer >= 0 && peer < len(m.GPUs) {
			l.Peer = peer
		}
		if l.Switch != None {
			l.Remote = profile.RemoteSwitch
		} else if l.Remote == "" && (l.Peer != None || link.RemoteIndex != nil) {
			l.Remote = profile.RemoteGPU
		}
		resolved[i] = l
	}
	return resolved
}

// expanded deals count links out to the addressed switches in turn.
func (m *Model) expanded(count int, up bool) []Link {
	var addressed []int
	for i, s := range m.Switches {
		if s.Address != "" {
			addressed = append(addressed, i)
		}
	}
	if len(addressed) == 0 || count <= 0 {
		return nil
	}
	links := make([]Link, min(count, MaxLinks))
	for number := range links {
		to := addressed[number%len(addressed)]
		links[number] = Link{
			Number: number, Up: up, Remote: profile.RemoteSwitch, Address: m.Switches[to].Address,
			Peer: None, Switch: to, Path: m.Switches[to].Path, Expanded: true,
		}
	}
	return links
}

// Link returns the GPU's first link with this number, or nil.
func (g *GPU) Link(number int) *Link {
	for i := range g.Links {
		if g.Links[i].Number == number {
			return &g.Links[i]
		}
	}
	return nil
}

// LinksUp counts the GPU's links that are up.
func (g *GPU) LinksUp() int { return g.countUp(func(*Link) bool { return true }) }

// SwitchLinks counts the GPU's links that are up and end at a switch.
func (g *GPU) SwitchLinks() int {
	return g.countUp(func(l *Link) bool { return l.Remote == profile.RemoteSwitch })
}

// DirectLinks counts the GPU's links that are up and end at the GPU with index peer.
func (g *GPU) DirectLinks(peer int) int {
	return g.countUp(func(l *Link) bool { return l.Remote == profile.RemoteGPU && l.Peer == peer })
}

func (g *GPU) countUp(matches func(*Link) bool) (count int) {
	for i := range g.Links {
		if g.Links[i].Up && matches(&g.Links[i]) {
			count++
		}
	}
	return count
}

// LinksBetween counts the links by which GPU a reaches GPU b: the # of NV# in
// nvidia-smi topo -m. All switches count as one fabric.
func (m *Model) LinksBetween(a, b int) int {
	if a == b {
		return 0
	}
	count := m.GPUs[a].DirectLinks(b)
	if m.GPUs[b].SwitchLinks() > 0 {
		count += m.GPUs[a].SwitchLinks()
	}
	return count
}

// FarNumber returns the number that a link of a GPU has at its far end, or None.
// Two GPUs' links pair off in written order, and a switch gives its ports to the
// GPUs in turn.
func (m *Model) FarNumber(gpu int, link *Link) int {
	before := 0
	for i := 0; i < len(m.GPUs[gpu].Links) && &m.GPUs[gpu].Links[i] != link; i++ {
		if l := &m.GPUs[gpu].Links[i]; l.Peer == link.Peer && l.Switch == link.Switch {
			before++
		}
	}
	switch {
	case link.Switch != None:
		for _, earlier := range m.GPUs[:gpu] {
			for _, l := range earlier.Links {
				if l.Switch == link.Switch {
					before++
				}
			}
		}
		return before
	case link.Peer != None:
		for _, back := range m.GPUs[link.Peer].Links {
			if back.Peer != gpu {
				continue
			}
			if before--; before < 0 {
				return back.Number
			}
		}
	}
	return None
}
