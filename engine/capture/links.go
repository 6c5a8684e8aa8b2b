package capture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func (im *importer) importLinks() {
	nvlink := &profile.NVLink{C2CEnabled: im.gpus[0].get("c2c_mode") == "Enabled"}
	switched := im.switched()
	links := make([][]bool, len(im.gpus)) // whether each link of each GPU is up
	var speeds []int
	for index := range im.gpus {
		links[index] = im.linkStates(index, switched)
		nvlink.LinksPerGPU = max(nvlink.LinksPerGPU, len(links[index]))
		speeds = slices.AppendSeq(speeds, maps.Values(im.listingOf(index).links))
	}
	if !slices.ContainsFunc(links, func(up []bool) bool { return slices.Contains(up, true) }) {
		if nvlink.C2CEnabled {
			im.nvlink = &profile.NVLink{C2CEnabled: true}
		}
		return
	}
	im.nvlink = nvlink
	if nvlink.Version = im.gpus[0].generation().NVLink.Version; nvlink.Version > 0 {
		im.note(Inferred, "nvlink", "the NVLink version, from the architecture.")
	}
	slices.Sort(speeds)
	switch speeds = slices.DeleteFunc(slices.Compact(speeds), func(speed int) bool { return speed == 0 }); len(speeds) {
	case 0:
		im.note(NotHeld, "nvlink", "the speed of the links; import the output of nvidia-smi nvlink -s too.")
	case 1:
		nvlink.BandwidthPerLinkMbps = speeds[0]
	default:
		nvlink.BandwidthPerLinkMbps = speeds[len(speeds)-1]
		im.note(NotHeld, "nvlink", "links as slow as %d MB/s; all links have one speed.", speeds[0])
	}
	if switched {
		im.wireToSwitches(links)
	} else {
		im.wireToPeers(links)
	}
}

// bonds returns the greatest and the sum of the NV# cells in a GPU's row of topo -m.
func (im *importer) bonds(index int) (most, sum int) {
	if p := im.listingOf(index).place; p != nil {
		for other := range p.toward {
			most, sum = max(most, p.bonded(other)), sum+p.bonded(other)
		}
	}
	return most, sum
}

// switched reports whether the links end at switches. Through a switch every
// peer is reached by all of a GPU's links, so its row adds up to more than it has.
func (im *importer) switched() bool {
	direct := false
	for index, g := range im.gpus {
		_, sum := im.bonds(index)
		ownLinks := cmp.Or(len(im.listingOf(index).links), g.generation().NVLink.LinksPerGPU, wiring.MaxLinks)
		if sum > ownLinks || g.get("fabric.state") == "Completed" {
			return true
		}
		direct = direct || sum > 0
	}
	return !direct
}

func (im *importer) linkStates(index int, switched bool) (up []bool) {
	if listed := im.listingOf(index).links; listed != nil {
		for number := range slices.Max(slices.Collect(maps.Keys(listed))) + 1 {
			up = append(up, listed[number] > 0)
		}
	} else if most, sum := im.bonds(index); switched {
		up = slices.Repeat([]bool{true}, most)
	} else {
		up = slices.Repeat([]bool{true}, sum)
	}
	if len(up) > wiring.MaxLinks {
		im.note(NotHeld, "nvlink", "the links after the first %d of a GPU.", wiring.MaxLinks)
	}
	return up[:min(len(up), wiring.MaxLinks)]
}

func (im *importer) wireToSwitches(links [][]bool) {
	// One switch serves as well as several, and claims less about the board.
	address := pciaddr.Address{Bus: 0xF0}
	for slices.ContainsFunc(im.devices, func(s settings) bool { return s.address() == address }) {
		address.Bus++
	}
	im.nvlink.Switches = []profile.NVSwitch{{BDF: address.String()}}
	im.note(Inferred, "nvlink", "the links end at a switch, whose address is made up. No listing says how many switches there are.")
	for index, up := range links {
		if len(up) == im.nvlink.LinksPerGPU && !slices.Contains(up, false) {
			continue
		}
		if len(up) == 0 && im.listingOf(index).name == "" && im.listingOf(index).place == nil {
			im.note(Inferred, "nvlink", "a GPU that the listings pass over is wired like the others.")
			continue
		}
		entry := profile.DeviceLinks{Index: index, Links: []profile.Link{}}
		for number, isUp := range up {
			link := profile.Link{Link: number, RemotePCIBusID: address.String()}
			if !isUp {
				link.State = "inactive"
			}
			entry.Links = append(entry.Links, link)
		}
		im.nvlink.DeviceLinks = append(im.nvlink.DeviceLinks, entry)
	}
}

func (im *importer) wireToPeers(links [][]bool) {
	im.note(Inferred, "nvlink", "which link leads to which GPU; topo -m gives only how many do.")
	for index, up := range links {
		var peers []int
		if p := im.listingOf(index).place; p != nil {
			for other := range im.gpus {
				peers = append(peers, slices.Repeat([]int{other}, p.bonded(other))...)
			}
		}
		entry := profile.DeviceLinks{Index: index}
		for number, isUp := range up {
			switch {
			case !isUp:
				entry.Links = append(entry.Links, profile.Link{Link: number, State: "inactive"})
			case len(peers) > 0:
				entry.Links, peers = append(entry.Links, profile.Link{Link: number, RemoteIndex: &peers[0]}), peers[1:]
			default:
				im.note(NotHeld, "nvlink", "links that are up but lead to no GPU of this profile.")
			}
		}
		if entry.Links != nil {
			im.nvlink.DeviceLinks = append(im.nvlink.DeviceLinks, entry)
		}
	}
}

// importPlaces puts GPUs under one root complex unless topo -m shows a host
// bridge between them.
func (im *importer) importPlaces() {
	var roots []profile.RootComplex
	var members [][]int
	for index, s := range im.devices {
		p := im.listingOf(index).place
		if p == nil {
			continue
		}
		if p.adapters {
			im.note(NotHeld, "pcie_topology", "the network adapters in topo -m.")
		}
		root, i := im.rootOf(p), 0
		for i < len(roots) && (roots[i].NUMANode != root.NUMANode || roots[i].CPUAffinity != root.CPUAffinity ||
			slices.ContainsFunc(members[i], p.bridged)) {
			i++
		}
		if i == len(roots) {
			sameID := func(r profile.RootComplex) bool { return r.ID == root.ID }
			for at := s.address(); root.ID == "" || slices.ContainsFunc(roots, sameID); at.Bus++ {
				root.ID = fmt.Sprintf("pci%04x:%02x", at.Domain, uint8(at.Bus))
			}
			roots, members = append(roots, root), append(members, nil)
		}
		roots[i].Devices, members[i] = append(roots[i].Devices, s.address().String()), append(members[i], index)
	}
	if len(roots) > 0 {
		im.pcie = &profile.PCIeTopology{RootComplexes: roots}
		im.note(Inferred, "pcie_topology", "the root complexes and their ids, from the distances in topo -m.")
		im.noteDistances()
	}
}

// bridged reports whether the path to another GPU leaves this one's root complex.
func (p *place) bridged(other int) bool {
	return slices.Contains([]string{"PHB", "NODE", "SYS", "SOC"}, p.toward[other])
}

func (im *importer) rootOf(p *place) profile.RootComplex {
	root := profile.RootComplex{NUMANode: wiring.None}
	cpus, dropped := cpulist.Parse(p.cpus)
	if len(dropped) == 0 && !slices.ContainsFunc(cpus, func(r cpulist.Range) bool { return r.Last >= cpulist.Limit }) {
		root.CPUAffinity = p.cpus
	} else if p.cpus != notAvailable {
		im.note(NotHeld, "pcie_topology", "the CPU affinity %s.", wording.Quote(p.cpus))
	}
	first, _, several := strings.Cut(strings.ReplaceAll(p.numa, "-", ","), ",")
	if node, err := strconv.ParseUint(first, 10, 8); err == nil {
		root.NUMANode = int(node)
	}
	if several {
		im.note(NotHeld, "pcie_topology", "a NUMA affinity of several nodes, as in %s; the first stands.", wording.Quote(p.numa))
	}
	return root
}

// noteDistances reports the cells of topo -m that the profile does not give back.
func (im *importer) noteDistances() {
	p := &profile.Profile{NVLink: im.nvlink, PCIeTopology: im.pcie}
	for index, s := range im.devices {
		p.Devices = append(p.Devices, profile.DeviceEntry{Index: index, Device: profile.Device{PCI: &profile.PCI{BusID: s.address().String()}}})
	}
	model := wiring.Resolve(p)
	for a := range im.gpus {
		place := im.listingOf(a).place
		for b := range im.gpus {
			if place == nil || place.toward[b] == "" {
				continue
			}
			served := distances[model.Level(a, b)]
			if count := model.LinksBetween(a, b); count > 0 {
				served = fmt.Sprint("NV", count)
			}
			if served != place.toward[b] {
				im.note(NotHeld, "pcie_topology", "the distance %s between some GPUs, which reads %s here.", place.toward[b], served)
			}
		}
	}
}

var distances = map[nvml.GpuTopologyLevel]string{nvml.TOPOLOGY_SINGLE: "PIX", nvml.TOPOLOGY_HOSTBRIDGE: "PHB", nvml.TOPOLOGY_SYSTEM: "SYS"}
