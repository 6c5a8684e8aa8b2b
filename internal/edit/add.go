package edit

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

// AddGPU adds a GPU of the same kind as the last one, under the same root complex.
// It gets an index, minor number, address, UUID and serial that nothing else has.
func AddGPU(board *profile.Board) Change {
	last := board.Profile.Count() - 1
	start, _ := pciaddr.Parse(board.Profile.GPUs()[last].BusID)
	return addGPU(board, freeAddress(board, start), wiring.Resolve(board.Profile).RootOf(last).Path)
}

// addGPU adds a GPU at an address, under the root complex at rootPath unless that is empty.
func addGPU(board *profile.Board, address pciaddr.Address, rootPath string) Change {
	p := board.Profile
	index := p.Count()
	if index == profile.MaxGPUs {
		return Refuse(fmt.Errorf("a board has at most %d GPUs", profile.MaxGPUs))
	}
	// Its entry may have been there all along, beyond the count.
	listed := slices.ContainsFunc(p.Devices, func(entry profile.DeviceEntry) bool { return entry.Index == index })
	change := Change{Profile: func(e *profile.Editor) {
		if p.System.NumDevices > 0 || listed {
			e.Set(keyCount, profile.ValueOf(index+1))
		}
		if listed {
			return
		}
		e.Append("devices", newEntry(board, address.String()))
		if rootPath != "" {
			e.Append(rootPath+".devices", profile.Text(address.String()))
		}
	}}
	change.Scope = Scope{NodeKeys: []string{keyRoots}, formerIndex: append(indices(index), added)}
	return change
}

// notCopied are the keys of an entry that identify one GPU or describe its troubles, and so do not pass to a new one.
var notCopied = []string{"serial", "pci", "platform", "processes", "failure", "nvlink_error", "excluded"}

// newEntry returns the entry of a GPU that follows the last one, and is like it.
func newEntry(board *profile.Board, address string) profile.Value {
	p, gpus := board.Profile, board.Profile.GPUs()
	last := gpus[len(gpus)-1]
	var own profile.DeviceEntry
	if last.Entry >= 0 {
		own = p.Devices[last.Entry]
	}
	fields := []profile.Field{
		{Name: "index", Value: profile.ValueOf(len(gpus))},
		{Name: "uuid", Value: profile.Text(freeUUID(board, address))},
	}
	add := func(name string, value profile.Value) {
		fields = append(fields, profile.Field{Name: name, Value: value})
	}
	if own.Serial != "" {
		add("serial", profile.Text(freeSerial(gpus, own.Serial)))
	}
	for minor := range vacancy.Minors(p, len(gpus)) {
		add("minor_number", profile.ValueOf(minor))
		break
	}
	var pci profile.PCI
	if own.PCI != nil {
		pci = *own.PCI
	} else if last.PCI == nil {
		pci = *defaultPCI()
	}
	pci.BusID = address
	add("pci", profile.ValueOf(pci).Inline())
	if own.Platform != nil {
		platform := *own.Platform
		if platform.ModuleID != 0 {
			platform.ModuleID = freeModuleID(gpus)
		}
		add("platform", profile.ValueOf(platform).Inline())
	}
	for _, key := range profile.DeviceFormat().Keys {
		n := board.Root().Get("devices").At(last.Entry).Get(key.Name)
		if n != nil && key.Status == profile.Read && key.Merge != profile.MergeIgnored && !slices.Contains(notCopied, key.Name) {
			add(key.Name, n.Copy())
		}
	}
	return profile.BlockOf(fields...)
}

// freeAddress returns the first bus from start's on that the profile does not mention and that is no GPU's default.
func freeAddress(board *profile.Board, start pciaddr.Address) pciaddr.Address {
	taken := map[pciaddr.Address]bool{}
	for n := range board.Root().All() {
		if address, ok := pciaddr.Parse(strings.TrimSpace(n.Value)); ok {
			taken[address] = true
		}
	}
	start.Device, start.Function = 0, 0
	return vacancy.Address(start, func(address pciaddr.Address) bool { return !taken[address] })
}

func freeUUID(board *profile.Board, seed string) string {
	uuid := uuids.Derive(board.Profile.DeviceDefaults.Name + seed)
	for strings.Contains(board.Doc.Text, uuid) {
		uuid = uuids.Derive(uuid)
	}
	return uuid
}

// freeSerial counts up the digits at the end of a serial until no GPU has the result.
func freeSerial(gpus []profile.GPU, serial string) string {
	const mostDigits = 18 // what an int64 holds
	prefix := serial[:max(len(strings.TrimRight(serial, "0123456789")), len(serial)-mostDigits)]
	digits := len(serial) - len(prefix)
	number, _ := strconv.ParseInt(serial[len(prefix):], 10, 64)
	for slices.ContainsFunc(gpus, func(gpu profile.GPU) bool { return gpu.Serial == serial }) {
		number++
		serial = fmt.Sprintf("%s%0*d", prefix, digits, number)
	}
	return serial
}

func freeModuleID(gpus []profile.GPU) uint8 {
	id := uint8(1)
	for slices.ContainsFunc(gpus, func(gpu profile.GPU) bool { return gpu.Platform != nil && gpu.Platform.ModuleID == id }) {
		id++
	}
	return id
}
