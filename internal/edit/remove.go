package edit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// RemoveGPU takes a GPU out, with its comments, its overrides, and the links and
// root complex items that name it. The GPUs after it move down by one index.
func RemoveGPU(docs Documents, index int) Change {
	count := docs.Board.Profile.Count()
	switch {
	case index < 0 || index >= count:
		return Refuse(fmt.Errorf("the profile has no GPU %d", index))
	case count == 1:
		return Refuse(errors.New("a board needs at least one GPU"))
	case docs.Overrides != nil && !docs.Overrides.Doc.Loads():
		return Refuse(errOverrides)
	}
	change := Change{Profile: func(e *profile.Editor) { removeGPU(e, docs.Board, index) }}
	change.Scope.formerIndex = slices.Delete(indices(count), index, index+1)
	change.Scope.AllowReferences()
	if docs.Overrides != nil {
		change.Overrides = func(e *profile.Editor) { removeOverrides(e, index) }
	}
	return change
}

func removeGPU(e *profile.Editor, board *profile.Board, index int) {
	p, gpus := board.Profile, board.Profile.GPUs()
	// A GPU's default minor number is its index, and the new index could be a number that another has written.
	keepMinors := slices.ContainsFunc(p.Devices, func(entry profile.DeviceEntry) bool {
		return entry.Index != index && entry.MinorNumber != nil
	})
	removals := renumberLinks(e, board, index)
	for position, entry := range p.Devices {
		switch path := entryAt(position); {
		case entry.Index == index:
			removals = append(removals, board.Root().Nearest(path))
		case entry.Index > index:
			e.Set(path+".index", profile.ValueOf(entry.Index-1))
			if keepMinors && entry.MinorNumber == nil {
				e.Set(path+".minor_number", profile.ValueOf(entry.Index))
			}
		}
	}
	for _, gpu := range gpus[index+1:] {
		if keepMinors && gpu.Entry < 0 {
			e.Append("devices", profile.ValueOf(profile.DeviceEntry{Index: gpu.Index - 1, MinorNumber: &gpu.Minor}))
		}
	}
	// Last to first, so that the paths of the other list items stay true.
	for _, n := range slices.Backward(slices.Collect(board.Root().All())) {
		if slices.Contains(removals, n) {
			e.Discard(n.Path())
		}
	}
	if entries := e.Root().Get("devices"); p.System.NumDevices > 0 || entries == nil || len(entries.Children) != len(gpus)-1 {
		e.Set(keyCount, profile.ValueOf(len(gpus)-1))
	}
}

// renumberLinks lowers the links' references to the GPUs after index, and returns
// the links and root complex items that refer to that GPU itself.
func renumberLinks(e *profile.Editor, board *profile.Board, index int) (removals []*profile.Node) {
	root, model := board.Root(), wiring.Resolve(board.Profile)
	if path := model.GPUs[index].RootPath; path != "" {
		removals = append(removals, root.Get(path))
	}
	for i, gpu := range model.GPUs {
		for _, link := range gpu.Links {
			switch remote := root.Get(link.Path + ".remote_index"); {
			case i == index || link.Expanded:
			case link.Peer == index:
				removals = append(removals, root.Nearest(link.Path))
			case link.Peer > index && remote != nil:
				e.Set(remote.Path(), profile.ValueOf(link.Peer-1))
			}
		}
		switch own := gpu.LinksPath; {
		case own == "" || own == "nvlink.switches":
		case i == index:
			removals = append(removals, root.Nearest(own))
		case i > index:
			e.Set(own+".index", profile.ValueOf(i-1))
		}
	}
	return removals
}

// removeOverrides drops a GPU's overrides and moves down those of the GPUs after it.
func removeOverrides(e *profile.Editor, index int) {
	e.Discard("devices." + strconv.Itoa(index))
	if devices := e.Root().Get("devices"); devices != nil && len(devices.Children) == 0 {
		e.Remove("devices")
	}
	for later := index + 1; later < profile.MaxGPUs; later++ {
		if path := "devices." + strconv.Itoa(later); e.Root().Get(path) != nil {
			e.Rename(path, strconv.Itoa(later-1))
		}
	}
}
