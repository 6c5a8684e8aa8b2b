package fleet

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
)

// A serial has 13 digits, as on real boards. GPUs' start with 1 and racks' with 2.
const (
	serialRange   = 1_000_000_000_000
	gpuSerials    = 1 * serialRange
	chassisSerial = 2 * serialRange
)

// IsSerial reports whether a serial number identifies something, unlike "N/A" or zeros.
func IsSerial(text string) bool {
	return strings.Trim(text, "0 ") != "" && !strings.EqualFold(text, "N/A")
}

// setSeed decides the fleet's identifiers. Only the board's own identifiers go into
// them, so that changing a reading or a comment leaves every node the same machine.
func (f *Fleet) setSeed(seed string) {
	f.seed = fmt.Sprintf("%q %q", seed, f.base.GPUs()[0].UUID)
	sum := sha256.Sum256([]byte(f.seed))
	f.firstSerial = binary.BigEndian.Uint64(sum[:]) % serialRange
	// GPUs on one board share a serial, and go on doing so.
	f.serials = map[string]int{f.base.DeviceDefaults.Serial: 0}
	for _, entry := range f.base.Devices {
		if _, seen := f.serials[entry.Serial]; !seen {
			f.serials[entry.Serial] = len(f.serials)
		}
	}
}

// serial returns the fleet's serial with a number. Counting, unlike hashing, cannot repeat.
func (f *Fleet) serial(series uint64, number int) string {
	return strconv.FormatUint(series+(f.firstSerial+uint64(number))%serialRange, 10)
}

// change is one value in which a node differs from the board.
type change struct {
	path  string
	value profile.Value
}

// identity writes one node's identifiers into a copy of the profile, and lists them.
type identity struct {
	*Fleet
	node    int
	changes []change
}

func set[T string | uint8 | uint32](id *identity, path string, field *T, value T) {
	*field = value
	id.changes = append(id.changes, change{path, profile.ValueOf(value)})
}

// identify returns a node's profile and how it differs from the board's.
// Every node has the same paths in the same order.
func (f *Fleet) identify(node int) (*profile.Profile, []change) {
	id, p := &identity{Fleet: f, node: node}, f.base
	id.device("device_defaults", &p.DeviceDefaults, true)
	p.Devices = slices.Clone(p.Devices)
	for i := range p.Devices {
		if entry := &p.Devices[i]; entry.Index >= 0 && entry.Index < profile.MaxGPUs {
			path := fmt.Sprintf("devices[%d]", i)
			set(id, path+".uuid", &entry.UUID, id.uuid("GPU", entry.Index))
			id.device(path, &entry.Device, false)
		}
	}
	if p.NVLink != nil {
		p.NVLink = new(*p.NVLink)
		p.NVLink.Switches = slices.Clone(p.NVLink.Switches)
		for i := range p.NVLink.Switches {
			if field := &p.NVLink.Switches[i].UUID; *field != "" {
				set(id, fmt.Sprintf("nvlink.switches[%d].uuid", i), field, id.uuid("SWX", i))
			}
		}
	}
	return &p, id.changes
}

func (id *identity) uuid(prefix string, index int) string {
	return prefix + strings.TrimPrefix(uuids.Derive(fmt.Sprintf("%s %d %s %d", id.seed, id.node, prefix, index)), "GPU")
}

// device renews what device_defaults or an entry says. An entry gets no key that it inherits.
func (id *identity) device(path string, d *profile.Device, defaults bool) {
	if IsSerial(d.Serial) {
		set(id, path+".serial", &d.Serial, id.serial(gpuSerials, id.node*len(id.serials)+id.serials[d.Serial]))
	}
	if d.Hostname != "" && !id.standalone {
		set(id, path+".hostname", &d.Hostname, id.NodeName(id.node))
	}
	if d.Platform != nil {
		d.Platform = new(*d.Platform)
		id.platform(path+".platform", d.Platform, defaults)
	}
	if clusterUUID, clique, ok := id.Clique(id.node); ok && d.Fabric != nil {
		d.Fabric = new(*d.Fabric)
		if d.Fabric.ClusterUUID != clusterUUID {
			set(id, path+".fabric.cluster_uuid", &d.Fabric.ClusterUUID, clusterUUID)
		}
		set(id, path+".fabric.clique_id", &d.Fabric.CliqueID, clique)
	}
}

// platform makes each clique a rack, with a tray for each node. Without a fabric,
// each node is a chassis of its own.
func (id *identity) platform(path string, p *profile.Platform, defaults bool) {
	chassis := id.node
	if id.clusterUUID != "" {
		chassis = id.node / id.options.CliqueSize
		tray := id.node % id.options.CliqueSize
		if p.SlotNumber != 0 {
			firstSlot := min(max(int(p.SlotNumber)-int(p.TrayIndex), 1), math.MaxUint8-MaxCliqueSize)
			set(id, path+".slot_number", &p.SlotNumber, uint8(firstSlot+tray))
		}
		if defaults || p.TrayIndex != 0 {
			set(id, path+".tray_index", &p.TrayIndex, uint8(tray))
		}
	}
	if IsSerial(p.ChassisSerialNumber) {
		set(id, path+".chassis_serial_number", &p.ChassisSerialNumber, id.serial(chassisSerial, chassis))
	}
}
