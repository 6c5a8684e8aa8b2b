package capture

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// standIns makes up identifiers. It numbers those of a kind as they are met, so
// that equal ones stay equal and nothing of the original can be worked out.
type standIns struct {
	// captured holds the capture's own identifiers, which no stand-in may repeat.
	captured map[string]bool
	given    map[[2]string]string // by kind and identifier
	used     map[string]int       // how many numbers each kind has taken
}

func newStandIns(q *query) standIns {
	s := standIns{captured: map[string]bool{}, given: map[[2]string]string{}, used: map[string]int{}}
	if q == nil {
		return s
	}
	for _, g := range q.gpus {
		for path, text := range g.values {
			if isIdentifier(path) {
				s.captured[text] = true
			}
		}
	}
	return s
}

// identifierPaths holds the readings that identify a machine and have a key.
var identifierPaths = func() (paths []string) {
	for _, r := range readings {
		if r.nature == private && r.key != "" {
			paths = append(paths, r.path)
		}
	}
	return paths
}()

// isIdentifier reports whether a reading is one that gets a stand-in.
func isIdentifier(path string) bool {
	return strings.HasSuffix(path, ".process_name") || slices.Contains(identifierPaths, path)
}

// of returns an identifier's stand-in: format, with a number counted from first.
func (s standIns) of(kind, identifier, format string, first int) string {
	key := [2]string{kind, identifier}
	for s.given[key] == "" || s.captured[s.given[key]] {
		s.given[key] = fmt.Sprintf(format, first+s.used[kind])
		s.used[kind]++
	}
	return s.given[key]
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
	if kinds := slices.Sorted(maps.Keys(im.standIns.used)); len(kinds) > 0 {
		im.note(Replaced, "", "made-up values stand in for %s.", strings.Join(kinds, ", "))
	}
}

// identifier returns what to write for a GPU's identifier.
func (im *importer) identifier(index int, key, text string) string {
	switch {
	case im.KeepIdentifiers:
		return text
	case key == "uuid":
		// Going by the index gives each GPU its own, even if the capture blanked them all alike.
		return im.standIns.of("UUIDs", strconv.Itoa(index), fmt.Sprintf("GPU-%08x-0000-4000-8000-%%012d", im.gpus[index].deviceID()), 0)
	case key == "serial":
		return im.standIns.of("serial numbers", text, "1%012d", 0)
	case key == "platform.chassis_serial_number":
		return im.standIns.of("chassis serial numbers", text, "2%012d", 0)
	case strings.Trim(text, "0-") == "": // the cluster UUID of a GPU in no cluster
		return text
	}
	return im.standIns.of("cluster UUIDs", text, "00000000-0000-4000-8000-%012d", 1)
}

// importAddress gives every GPU an address of its own, which links and root
// complexes need to name it by.
func (im *importer) importAddress(index int) {
	taken := func(address pciaddr.Address) bool {
		return slices.ContainsFunc(im.devices[:index], func(s settings) bool { return s.address() == address })
	}
	address, ok := pciaddr.Parse(im.gpus[index].get(busID))
	if !ok || taken(address) {
		for address = (pciaddr.Address{Bus: uint32(index + 1)}); taken(address); {
			address.Bus++
		}
		im.note(Inferred, "devices", "PCI addresses, where the capture gives none or gives one twice.")
	}
	im.devices[index]["pci.bus_id"] = profile.Text(address.String())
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
