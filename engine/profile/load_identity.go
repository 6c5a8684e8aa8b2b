package profile

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// MaxMinor is the highest minor number of a GPU; 255 is the control device's.
const MaxMinor = 254

// entry is a devices[] entry with its node.
type entry struct {
	*DeviceEntry
	node *Node
	// placed is set if the entry is the only one with its index, and that
	// index can be trusted.
	placed bool
}

func (e entry) label() string {
	if e.placed {
		return fmt.Sprintf("GPU %d", e.Index)
	}
	return e.node.Path()
}

// checkIdentities applies the rules that keep GPUs distinct from each other.
func checkIdentities(p *Profile, root *Node) {
	if !root.faultless("devices") {
		return
	}
	entries, allPlaced := checkIndices(p, root)
	// Which GPUs are left to their defaults is known only if every index is.
	var unlisted []int
	if allPlaced && root.faultless("system.num_devices") {
		for index := range max(len(p.Devices), p.System.NumDevices, p.Count()) {
			if p.entry(index) < 0 {
				unlisted = append(unlisted, index)
			}
		}
	}
	checkMinors(entries, unlisted)
	checkAddresses(p, root, entries, unlisted)
	checkUUIDs(entries)
}

func checkIndices(p *Profile, root *Node) (entries []entry, allPlaced bool) {
	allPlaced = true
	first := map[int]*Node{}
	for i := range p.Devices {
		e := entry{DeviceEntry: &p.Devices[i], node: root.item("devices", i)}
		at := e.node.Nearest("index")
		switch other := first[e.Index]; {
		case at.Faulty():
		case other == nil:
			first[e.Index], e.placed = at, true
		case e.node.Get("index") == nil:
			at.collide(ruleid.IndexDuplicate, other, "the first entry for GPU 0",
				"this entry has no index, so it is a second entry for GPU 0; give it an index of its own")
		default:
			at.collide(ruleid.IndexDuplicate, other, fmt.Sprintf("the first entry for GPU %d", e.Index),
				"two entries have index %d; give each GPU one entry", e.Index)
		}
		allPlaced = allPlaced && e.placed
		entries = append(entries, e)
	}
	return entries, allPlaced
}

// holder is who has a minor number or an address.
type holder struct {
	label string
	node  *Node // nil for a GPU without an entry
	// spelling is the address as Mokka compares it, or "" for a default.
	spelling string
}

func checkMinors(entries []entry, unlisted []int) {
	// Defaults go first, so that the written side of a collision is marked.
	holders := map[int]holder{}
	for _, index := range unlisted {
		holders[index] = holder{label: fmt.Sprintf("GPU %d, whose minor number defaults to its index", index)}
	}
	for _, e := range entries {
		if e.MinorNumber != nil || !e.placed {
			continue
		}
		if e.Index < 0 || e.Index > MaxMinor {
			e.node.refuse(ruleid.MinorRange, "index",
				"index %d is also this GPU's minor number, which must be from 0 to %d; number the GPUs from 0", e.Index, MaxMinor)
		}
		holders[e.Index] = holder{label: e.label() + ", whose minor number defaults to its index", node: e.node.Nearest("index")}
	}
	for _, e := range entries {
		at := e.node.Get("minor_number")
		if e.MinorNumber == nil || at == nil || at.Faulty() {
			continue
		}
		minor := *e.MinorNumber
		switch other, taken := holders[minor]; {
		case minor < 0 || minor > MaxMinor:
			at.refuse(ruleid.MinorRange, "", "minor number %d is outside 0 to %d; choose a free one in that range", minor, MaxMinor)
		case taken:
			at.collide(ruleid.MinorCollision, other.node, fmt.Sprintf("minor number %d is taken here", minor),
				"minor number %d of %s is already taken by %s; choose a free one", minor, e.label(), other.label)
		default:
			holders[minor] = holder{label: e.label(), node: at}
		}
	}
}

// checkAddresses finds two functions at one PCI address. Mokka compares only
// written addresses, and as text, so it misses some of these.
func checkAddresses(p *Profile, root *Node, entries []entry, unlisted []int) {
	book := addressBook{byPlace: map[string]holder{}, bySpelling: map[string]holder{}}
	byDefault := func(index int, node *Node) {
		if index >= 0 && index < p.Count() {
			book.byPlace[pciaddr.Default(index).String()] = holder{label: fmt.Sprintf("GPU %d, which has it by default", index), node: node}
		}
	}
	for _, index := range unlisted {
		byDefault(index, nil)
	}
	for _, e := range entries {
		if e.placed && e.busID() == "" && e.node.faultless("pci.bus_id") {
			byDefault(e.Index, e.node.Nearest("index"))
		}
	}
	for _, e := range entries {
		book.claim(e.label(), e.node.Get("pci.bus_id"))
	}
	if p.NVLink != nil {
		for i := range p.NVLink.Switches {
			book.claim(fmt.Sprintf("NVSwitch %d", i), root.item("nvlink.switches", i).Get("bdf"))
		}
	}
}

type addressBook struct{ byPlace, bySpelling map[string]holder }

func (book addressBook) claim(label string, at *Node) {
	text := at.Text()
	if text == "" || at.Faulty() {
		return
	}
	claimant := holder{label: label, node: at, spelling: strings.ToLower(text)}
	place := claimant.spelling
	if address, ok := pciaddr.Parse(strings.TrimSpace(text)); ok {
		place = address.String()
	}
	other, taken := book.bySpelling[claimant.spelling]
	if !taken {
		book.bySpelling[claimant.spelling] = claimant
		other, taken = book.byPlace[place]
	}
	if !taken {
		book.byPlace[place] = claimant
		return
	}
	f := at.collide(ruleid.BDFCollision, other.node, "the same address is taken here",
		"PCI address %s of %s is already taken by %s; give each its own", wording.Quote(text), label, other.label)
	if other.spelling != claimant.spelling {
		f.Mokka = finding.Accepts
	}
}

func checkUUIDs(entries []entry) {
	first := map[string]entry{}
	for _, e := range entries {
		at := e.node.Get("uuid")
		if e.UUID == "" || at == nil || at.Faulty() {
			continue
		}
		derived := uuids.MIG(e.UUID, 0, 0)
		switch other, taken := first[derived]; {
		case !taken:
			first[derived] = e
		case other.UUID == e.UUID:
			at.collide(ruleid.UUIDCollision, other.node.Get("uuid"), "the same UUID is used here",
				"UUID %s of %s is already that of %s; give each GPU its own", wording.Quote(e.UUID), e.label(), other.label())
		default:
			at.collide(ruleid.UUIDCollision, other.node.Get("uuid"), "the UUID that it is too close to",
				"the UUIDs of %s and %s differ only in their prefix or fourth group, which MIG overwrites with instance ids; "+
					"change another group",
				e.label(), other.label())
		}
	}
}
