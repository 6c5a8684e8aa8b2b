package gpus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/vacancy"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// addGPU adds a GPU after the last, with an index, minor number, address and
// UUID that nothing else has, under the same root complex as its neighbour.
func addGPU(editor *profile.Editor, board *profile.Board) {
	p := board.Profile
	gpus, wires := p.GPUs(), wiring.Resolve(p)
	last, index := gpus[len(gpus)-1], len(gpus)
	// Its entry may have been there all along, beyond the count.
	listed := slices.ContainsFunc(p.Devices, func(e profile.DeviceEntry) bool { return e.Index == index })
	if p.System.NumDevices > 0 || listed {
		editor.Set("system.num_devices", profile.ValueOf(index+1))
	}
	if listed {
		return
	}
	address := freeAddress(board, last.BusID)
	entry := profile.DeviceEntry{Index: index, UUID: freeUUID(board, address)}
	for minor := range vacancy.Minors(p, index) {
		entry.MinorNumber = &minor
		break
	}
	entry.PCI = &profile.PCI{BusID: address}
	editor.Append("devices", profile.ValueOf(entry))
	if root := wires.RootOf(last.Index); root.Path != "" {
		editor.Append(root.Path+".devices", profile.Text(address))
	}
}

// freeAddress returns the next address after a neighbour's that the profile
// does not mention and that is no GPU's default.
func freeAddress(board *profile.Board, neighbour string) string {
	taken := map[pciaddr.Address]bool{}
	for n := range board.Root().All() {
		if address, ok := pciaddr.Parse(strings.TrimSpace(n.Value)); ok {
			taken[address] = true
		}
	}
	start, _ := pciaddr.Parse(neighbour)
	start.Device, start.Function = 0, 0
	return vacancy.Address(start, func(address pciaddr.Address) bool { return !taken[address] }).String()
}

func freeUUID(board *profile.Board, seed string) string {
	uuid := uuids.Derive(board.Profile.DeviceDefaults.Name + seed)
	for strings.Contains(board.Doc.Text, uuid) {
		uuid = uuids.Derive(uuid)
	}
	return uuid
}

// removeGPU takes a GPU out of the profile, with the links and root complex
// items that name it. The GPUs after it move down by one index.
func removeGPU(editor *profile.Editor, board *profile.Board, index int) {
	p, gpus := board.Profile, board.Profile.GPUs()
	// What is removed is noted first and taken out last to first, so that
	// paths into lists stay true.
	doomed := unwire(editor, board, index)
	for position, entry := range p.Devices {
		path := fmt.Sprintf("devices[%d]", position)
		switch {
		case entry.Index == index:
			doomed = append(doomed, board.Root().Nearest(path))
		case entry.Index > index:
			editor.Set(path+".index", profile.ValueOf(entry.Index-1))
			// Its new default could be a number that another entry has written.
			if entry.MinorNumber == nil && writesMinor(p, index) {
				editor.Set(path+".minor_number", profile.ValueOf(entry.Index))
			}
		}
	}
	slices.SortFunc(doomed, func(a, b *profile.Node) int { return b.Site().Start.Offset - a.Site().Start.Offset })
	for _, n := range doomed {
		editor.Remove(n.Path())
	}
	if p.System.NumDevices > 0 || gpus[index].Entry < 0 || len(p.Devices) != len(gpus) {
		editor.Set("system.num_devices", profile.ValueOf(len(gpus)-1))
	}
}

// writesMinor reports whether an entry that stays gives a minor number.
func writesMinor(p *profile.Profile, removed int) bool {
	return slices.ContainsFunc(p.Devices, func(e profile.DeviceEntry) bool {
		return e.Index != removed && e.MinorNumber != nil
	})
}

// unwire renumbers the links' references to GPUs after index, and returns what
// refers to that GPU itself.
func unwire(editor *profile.Editor, board *profile.Board, index int) (doomed []*profile.Node) {
	root, wires := board.Root(), wiring.Resolve(board.Profile)
	if path := wires.GPUs[index].RootPath; path != "" {
		doomed = append(doomed, root.Get(path))
	}
	for i, gpu := range wires.GPUs {
		for _, link := range gpu.Links {
			switch remote := root.Get(link.Path + ".remote_index"); {
			case i == index || link.Expanded:
			case link.Peer == index:
				doomed = append(doomed, root.Nearest(link.Path))
			case link.Peer > index && remote != nil:
				editor.Set(remote.Path(), profile.ValueOf(link.Peer-1))
			}
		}
		switch own := gpu.LinksPath; {
		case own == "" || own == "nvlink.switches":
		case i == index:
			doomed = append(doomed, root.Nearest(own))
		case i > index:
			editor.Set(own+".index", profile.ValueOf(i-1))
		}
	}
	return doomed
}

// removeOverrides drops a GPU's overrides and moves down those of the GPUs after it.
func removeOverrides(editor *profile.Editor, index int) {
	editor.Prune("devices." + strconv.Itoa(index))
	for later := index + 1; later < profile.MaxGPUs; later++ {
		if path := "devices." + strconv.Itoa(later); editor.Root().Get(path) != nil {
			editor.Rename(path, strconv.Itoa(later-1))
		}
	}
}
