package capture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// standIn numbers the identifiers of one kind as they are met, so that equal
// ones stay equal and nothing of the original can be worked out.
func (im *importer) standIn(kind, identifier string) int {
	if im.standIns[kind] == nil {
		im.standIns[kind] = map[string]int{}
	}
	seen := im.standIns[kind]
	if _, ok := seen[identifier]; !ok {
		seen[identifier] = len(seen)
	}
	return seen[identifier]
}

func (im *importer) importIdentities() {
	for index, g := range im.gpus {
		for _, r := range readings {
			if text := g.get(r.path); text != "" && r.key != "" && r.nature == private {
				im.set(im.devices[index], r, im.identifier(index, r.key, text))
			}
		}
		if im.devices[index].text("fabric.state") == "" {
			delete(im.devices[index], "fabric.cluster_uuid")
		}
		im.importAddress(index)
	}
	for _, key := range []string{"uuid", "minor_number"} {
		im.dropRepeats(key)
	}
	if kinds := slices.Sorted(maps.Keys(im.standIns)); len(kinds) > 0 {
		im.note(Replaced, "", "made-up values stand in for %s.", strings.Join(kinds, ", "))
	}
}

// identifier returns what to write for a GPU's identifier.
func (im *importer) identifier(index int, key, text string) string {
	switch {
	case im.KeepIdentifiers:
		return text
	case key == "uuid":
		im.standIn("UUIDs", text)
		return fmt.Sprintf("GPU-%08x-0000-4000-8000-%012d", im.gpus[index].deviceID(), index)
	case key == "serial":
		return fmt.Sprintf("1%012d", im.standIn("serial numbers", text))
	case key == "platform.chassis_serial_number":
		return fmt.Sprintf("2%012d", im.standIn("chassis serial numbers", text))
	case strings.Trim(text, "0-") == "": // the cluster UUID of a GPU in no cluster
		return text
	}
	return fmt.Sprintf("00000000-0000-4000-8000-%012d", im.standIn("cluster UUIDs", text)+1)
}

// importAddress gives every GPU an address of its own, which links and root
// complexes need to name it by.
func (im *importer) importAddress(index int) {
	taken := func(address profile.Address) bool {
		return slices.ContainsFunc(im.devices[:index], func(s settings) bool { return s.address() == address })
	}
	address, ok := profile.ParseAddress(im.gpus[index].get(busID))
	if !ok || taken(address) {
		for address = (profile.Address{Bus: uint32(index + 1)}); taken(address); {
			address.Bus++
		}
		im.note(Inferred, "devices", "PCI addresses, where the capture gives none or gives one twice.")
	}
	im.devices[index]["pci.bus_id"] = profile.Text(address.String())
}

func (s settings) address() profile.Address {
	address, _ := profile.ParseAddress(strings.Trim(s.text("pci.bus_id"), `"`))
	return address
}

// dropRepeats leaves a key to its default unless each GPU has its own value.
func (im *importer) dropRepeats(key string) {
	seen, repeated := map[string]bool{}, false
	for index, s := range im.devices {
		value := cmp.Or(s.text(key), strconv.Itoa(index))
		repeated, seen[value] = repeated || seen[value], true
	}
	if repeated {
		im.note(NotHeld, "devices", "%s, since two GPUs have the same one.", key)
	}
	for index, s := range im.devices {
		if repeated || s.text(key) == strconv.Itoa(index) {
			delete(s, key)
		}
	}
}
