package edit

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

const (
	// gpusPerRoot is how many GPUs a root complex gets if the board does not show its own number.
	gpusPerRoot = 4
	// rootBusStep is what the first bus of a new root complex is a multiple of.
	rootBusStep = 0x10
)

// Resize returns a board with another number of GPUs. It removes the last GPUs,
// or adds more like the last, filling each root complex before it starts another
// on the next NUMA node. GPUs that had direct links are joined again in that style.
func Resize(board *profile.Board, count int) (*profile.Board, error) {
	switch {
	case count < 1 || count > profile.MaxGPUs:
		return nil, fmt.Errorf("a board has 1 to %d GPUs, not %d", profile.MaxGPUs, count)
	case !board.Loads():
		return nil, errProfile
	case count == board.Profile.Count():
		return board, nil
	}
	model := wiring.Resolve(board.Profile)
	r := resizer{docs: Documents{Board: board}}
	if count < len(model.GPUs) {
		r.shrink(count)
	} else {
		r.grow(count, rootCapacity(model))
	}
	switch style, direct := directStyle(model); {
	case !direct:
	case count == 1:
		r.rewire(func(e *profile.Editor) { e.Discard(keyLinks).Discard(keyDeviceLinks) })
	default:
		r.apply(Wire(r.docs.Board, style))
	}
	return r.docs.Board, r.err
}

// resizer makes one change after another, until one fails.
type resizer struct {
	docs Documents
	err  error
}

func (r *resizer) apply(change Change) {
	if r.err == nil {
		r.docs, r.err = Apply(r.docs, change)
	}
}

// rewire edits the links or the root complexes.
func (r *resizer) rewire(write func(*profile.Editor)) {
	r.apply(Change{Scope: Scope{NodeKeys: []string{keyLinks, keyDeviceLinks, keyRoots}, Rewires: true}, Profile: write})
}

func (r *resizer) model() *wiring.Model { return wiring.Resolve(r.docs.Board.Profile) }

func (r *resizer) shrink(count int) {
	for index := r.docs.Board.Profile.Count() - 1; index >= count; index-- {
		root := r.model().RootOf(index).Path
		r.apply(RemoveGPU(r.docs, index))
		if devices := r.docs.Board.Root().Get(root + ".devices"); root != "" && devices != nil && len(devices.Children) == 0 {
			r.rewire(func(e *profile.Editor) { e.Discard(root) })
		}
	}
}

func (r *resizer) grow(count, capacity int) {
	if model := r.model(); len(model.Roots) == 0 {
		r.addFirstRoot(model)
	}
	for index := r.docs.Board.Profile.Count(); index < count; index++ {
		model := r.model()
		if root := model.GPUs[len(model.GPUs)-1].Root; root == wiring.None || gpusUnder(model, root) < capacity {
			r.apply(AddGPU(r.docs.Board))
		} else {
			r.addUnderNewRoot(model)
		}
	}
}

// addFirstRoot puts the GPUs of a board without root complexes under one.
func (r *resizer) addFirstRoot(model *wiring.Model) {
	first, _ := pciaddr.Parse(model.GPUs[0].Address)
	root := profile.RootComplex{ID: rootID(pciaddr.Address{Domain: first.Domain})}
	for _, gpu := range model.GPUs {
		if gpu.Address == "" {
			// A root complex cannot name a GPU by its default address.
			return
		}
		root.Devices = append(root.Devices, gpu.Address)
	}
	r.rewire(func(e *profile.Editor) { e.Append(keyRoots, rootValue(root)) })
}

func (r *resizer) addUnderNewRoot(model *wiring.Model) {
	start, _ := pciaddr.Parse(model.GPUs[len(model.GPUs)-1].Address)
	if start.Bus = (start.Bus/rootBusStep + 1) * rootBusStep; start.Bus > 0xFF {
		start.Domain, start.Bus = start.Domain+1, 0
	}
	root := profile.RootComplex{ID: rootID(start)}
	for _, other := range model.Roots {
		root.NUMANode = max(root.NUMANode, other.NUMA+1)
	}
	// The root's own bus holds its bridges, and the GPUs are behind those.
	start.Bus++
	address := freeAddress(r.docs.Board, start)
	root.Devices = []string{address.String()}
	r.apply(addGPU(r.docs.Board, address, ""))
	r.rewire(func(e *profile.Editor) { e.Append(keyRoots, rootValue(root)) })
}

func rootID(address pciaddr.Address) string {
	return fmt.Sprintf("pci%04x:%02x", address.Domain, address.Bus)
}

// rootValue writes a root complex with its NUMA node, even if that is 0.
func rootValue(root profile.RootComplex) profile.Value {
	return profile.BlockOf(
		profile.Field{Name: "id", Value: profile.Text(root.ID)},
		profile.Field{Name: "numa_node", Value: profile.ValueOf(root.NUMANode)},
		profile.Field{Name: "devices", Value: profile.ValueOf(root.Devices)})
}

func gpusUnder(model *wiring.Model, root int) (count int) {
	for _, gpu := range model.GPUs {
		if gpu.Root == root {
			count++
		}
	}
	return count
}

// rootCapacity returns how many GPUs to put under each root complex.
func rootCapacity(model *wiring.Model) (most int) {
	for root := range model.Roots {
		most = max(most, gpusUnder(model, root))
	}
	if len(model.Roots) < 2 {
		return max(most, gpusPerRoot)
	}
	return most
}

// directStyle returns the style of a board's links from GPU to GPU, or false if it has none.
func directStyle(model *wiring.Model) (style Style, direct bool) {
	for _, gpu := range model.GPUs {
		peers := slices.DeleteFunc(indices(len(model.GPUs)), func(peer int) bool { return gpu.DirectLinks(peer) == 0 })
		if len(peers) > 1 {
			return Mesh, true
		}
		direct = direct || len(peers) == 1
	}
	return Pairs, direct
}
