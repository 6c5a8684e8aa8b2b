package stage

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

const (
	pciLinksDir = "sys/bus/pci/devices"

	nvidiaVendor      = 0x10de
	class3DController = 0x030200
	classOtherBridge  = 0x068000
)

// pciDevice is a GPU or an NVSwitch as sysfs shows it.
type pciDevice struct {
	// what names it in an error.
	what    string
	address string
	root    wiring.Root
	// id and subsystemID have the vendor in their low half, as in NVML.
	class, id, subsystemID uint32
}

// pciDevices returns a profile's GPUs, and the switches that have a device id.
func pciDevices(p *profile.Profile) ([]pciDevice, error) {
	model := wiring.Resolve(p)
	var devices []pciDevice
	for i, gpu := range p.GPUs() {
		ids := cmp.Or(gpu.PCI, &profile.PCI{DeviceID: pciaddr.DefaultDeviceID, SubsystemID: pciaddr.DefaultSubsystemID})
		devices = append(devices, pciDevice{
			what: fmt.Sprintf("GPU %d", i), address: gpu.BusID, root: model.RootOf(i),
			class: class3DController, id: ids.DeviceID, subsystemID: ids.SubsystemID,
		})
	}
	for i, s := range cmp.Or(p.NVLink, &profile.NVLink{}).Switches {
		if s.DeviceID != 0 && s.BDF != "" {
			devices = append(devices, pciDevice{
				what: fmt.Sprintf("NVSwitch %d", i), address: s.BDF, root: rootListing(p, model, s.BDF),
				class: classOtherBridge, id: s.DeviceID, subsystemID: s.SubsystemID,
			})
		}
	}
	for i := range devices {
		d := &devices[i]
		if err := d.normalize(); err != nil {
			return nil, err
		}
		if first := slices.IndexFunc(devices[:i], func(other pciDevice) bool { return other.address == d.address }); first >= 0 {
			return nil, fmt.Errorf("%s and %s both have the address %s; give each its own", devices[first].what, d.what, d.address)
		}
	}
	return devices, nil
}

// normalize gives the address and the root the names that sysfs has for them. Both become folder names.
func (d *pciDevice) normalize() error {
	address, ok := pciaddr.Parse(d.address)
	if !ok {
		const problem = `the address of %s is %s, which a PCI tree cannot hold; write one such as "0000:3B:00.0"`
		return fmt.Errorf(problem, d.what, wording.Quote(d.address))
	}
	d.address, d.root.ID = strings.ToLower(address.String()), cmp.Or(d.root.ID, pciaddr.DefaultRoot)
	if !pciaddr.IsRoot(d.root.ID) {
		const problem = "%s.id is %s, which is not a root complex's name in sysfs; write one such as %q"
		return fmt.Errorf(problem, d.root.Path, wording.Quote(d.root.ID), pciaddr.DefaultRoot)
	}
	return nil
}

// rootListing returns the last root complex that lists an address.
func rootListing(p *profile.Profile, model *wiring.Model, address string) wiring.Root {
	for i, root := range slices.Backward(model.Roots) {
		listed := p.PCIeTopology.RootComplexes[i].Devices
		if slices.ContainsFunc(listed, func(other string) bool { return strings.EqualFold(other, address) }) {
			return root
		}
	}
	return wiring.Root{NUMA: wiring.None}
}

func (w *writer) pciDevice(d pciDevice) {
	dir, link := path.Join("sys/devices", d.root.ID, d.address), path.Join(pciLinksDir, d.address)
	w.hostPaths = append(w.hostPaths, dir, link)
	w.link(link, path.Join("../../../devices", d.root.ID, d.address))
	// Programs find GPUs by the vendor, so it is NVIDIA's even if the profile gives no device id.
	for name, value := range map[string]uint32{
		"vendor": nvidiaVendor, "device": d.id >> 16, "subsystem_vendor": d.subsystemID & 0xffff, "subsystem_device": d.subsystemID >> 16,
	} {
		w.text(path.Join(dir, name), fmt.Sprintf("0x%04x\n", value))
	}
	w.text(path.Join(dir, "class"), fmt.Sprintf("0x%06x\n", d.class))
	w.text(path.Join(dir, "numa_node"), fmt.Sprintln(max(d.root.NUMA, wiring.None)))
	w.text(path.Join(dir, "resource"), "0x0000000000000000 0x0000000000000000 0x0000000000000000\n")
	w.file(path.Join(dir, "config"), d.configSpace(), 0o644)
	// Without this folder, go-nvlib logs a warning for each lookup.
	w.folder(path.Join(dir, "vfio-dev/vfio0"))
}

// configSpace returns a header with the device's ids and no capability list, so GFD finds no vGPU there.
func (d pciDevice) configSpace() []byte {
	config := make([]byte, 256)
	binary.LittleEndian.PutUint32(config[0x00:], d.id&^0xffff|nvidiaVendor)
	binary.LittleEndian.PutUint32(config[0x08:], d.class<<8)
	binary.LittleEndian.PutUint32(config[0x2c:], d.subsystemID)
	return config
}
