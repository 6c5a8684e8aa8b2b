package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
)

// DeviceKind says what stands for the driver's device nodes.
type DeviceKind int

// The kinds, best first. [Write] makes the best that it is allowed to.
const (
	// Numbered nodes are character devices with the driver's numbers. Only root can make them.
	Numbered DeviceKind = iota
	// Unnumbered nodes are character devices numbered 0, 0. Since Linux 5.8 anybody can make those, but not on overlayfs.
	Unnumbered
	// Placeholders are empty files.
	Placeholders
)

const (
	nvidiaMajor, controlMinor = 195, 255
	// The driver takes whichever majors are free for these. Ours are reserved for local use, so they lead to no other driver.
	uvmMajor, capsMajor = 120, 121

	capsDeviceDir = "dev/nvidia-caps"

	// From here on, each GPU has a block of minors with room for every instance id.
	firstMIGMinor = 3
)

// capability is a line of mig-minors.
type capability struct {
	name  string
	minor int
}

// migCapabilities lists every instance that the GPUs could have, since MIG may be set up later.
func migCapabilities(gpus []profile.GPU) []capability {
	const perInstance = 1 + migsize.ComputeInstanceIDs
	all := []capability{{"config", 1}, {"monitor", 2}}
	for _, gpu := range gpus {
		for gi := range migsize.GPUInstanceIDs {
			minor := firstMIGMinor + (gpu.Minor*migsize.GPUInstanceIDs+gi)*perInstance
			all = append(all, capability{fmt.Sprintf("gpu%d/gi%d/access", gpu.Minor, gi), minor})
			for ci := range migsize.ComputeInstanceIDs {
				all = append(all, capability{fmt.Sprintf("gpu%d/gi%d/ci%d/access", gpu.Minor, gi, ci), minor + 1 + ci})
			}
		}
	}
	return all
}

// deviceNodes writes dev/, and the list that maps MIG instances to their nodes.
func (w *writer) deviceNodes(gpus []profile.GPU) {
	w.folder(capsDeviceDir)
	top := func(name string, major, minor int) {
		w.deviceNames = append(w.deviceNames, name)
		w.deviceNode(path.Join("dev", name), major, minor)
	}
	top("nvidiactl", nvidiaMajor, controlMinor)
	top("nvidia-uvm", uvmMajor, 0)
	top("nvidia-uvm-tools", uvmMajor, 1)
	for _, gpu := range gpus {
		top(fmt.Sprintf("nvidia%d", gpu.Minor), nvidiaMajor, gpu.Minor)
	}
	var minors strings.Builder
	for _, c := range migCapabilities(gpus) {
		fmt.Fprintln(&minors, c.name, c.minor)
		w.deviceNode(fmt.Sprintf("%s/nvidia-cap%d", capsDeviceDir, c.minor), capsMajor, c.minor)
	}
	w.text(path.Join(capsDir, "mig-minors"), minors.String())
}

// deviceNode makes a node of the best kind that is allowed. The nodes after it start from that kind.
func (w *writer) deviceNode(name string, major, minor int) {
	for ; w.err == nil && w.Devices != Placeholders; w.Devices++ {
		if w.Devices == Unnumbered {
			major, minor = 0, 0
		}
		err := makeCharDevice(filepath.Join(w.Dir, name), major, minor)
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
			w.err = err
			return
		}
	}
	w.text(name, "")
}
