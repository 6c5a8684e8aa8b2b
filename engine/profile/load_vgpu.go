package profile

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

const (
	maxVGPUInstances = 999
	// maxHostDriverBytes is the room in the PCI capability through which a
	// guest learns of its host's driver.
	maxHostDriverBytes = 10
)

// checkVGPU applies the vGPU rules, which cover device_defaults alone.
func checkVGPU(defaults *Device, root *Node) {
	v, n := defaults.Virtualization, root.Get("device_defaults.virtualization")
	if v == nil || n == nil {
		return
	}
	var vgpu VGPU
	if v.VGPU != nil {
		vgpu = *v.VGPU
	}
	switch v.Mode.NVML() {
	case nvml.GPU_VIRTUALIZATION_MODE_HOST_VGPU:
		if _, ok := v.HostVGPUMode.NVML(); !ok {
			n.refuse(ruleid.VGPUHost, "host_vgpu_mode", `a vGPU host needs host_vgpu_mode "sriov" or "non_sriov", not %s`,
				wording.Quote(string(v.HostVGPUMode)))
		}
		if vgpu.Guest != nil {
			n.refuse(ruleid.VGPUHost, "vgpu.guest", `a vGPU host has no guest block; remove it, or set mode to "vgpu"`)
		}
		if len(vgpu.Types) == 0 {
			n.refuse(ruleid.VGPUHost, "vgpu.types", "a vGPU host needs at least one entry in vgpu.types")
			return
		}
		checkVGPUTypes(vgpu.Types, n)
		checkVGPUInstances(&vgpu, defaults.Memory, n)
	case nvml.GPU_VIRTUALIZATION_MODE_VGPU:
		checkVGPUGuest(&vgpu, n)
	}
}

func checkVGPUTypes(types []VGPUType, n *Node) {
	ids, names := seen[uint32]{}, seen[string]{}
	for i, t := range types {
		at := n.item("vgpu.types", i)
		if len(at.Children) == 0 {
			at.refuse(ruleid.VGPUHost, "", "this vGPU type is empty; fill it in or remove its dash")
			continue
		}
		if t.ID == 0 {
			at.refuse(ruleid.VGPUHost, "id", "a vGPU type needs an id other than 0")
		} else {
			ids.claim(ruleid.VGPUHost, t.ID, at, "id", "vGPU types")
		}
		if t.Name == "" {
			at.refuse(ruleid.VGPUHost, "name", "a vGPU type needs a name")
		} else {
			names.claim(ruleid.VGPUHost, t.Name, at, "name", "vGPU types")
		}
		if t.FramebufferMiB == 0 {
			at.refuse(ruleid.VGPUHost, "framebuffer_mib", "a vGPU type needs framebuffer_mib above 0")
		}
		if t.MaxInstances < 1 || t.MaxInstances > maxVGPUInstances {
			at.refuse(ruleid.VGPUHost, "max_instances", "max_instances is %d, but must be from 1 to %d", t.MaxInstances, maxVGPUInstances)
		}
	}
}

func checkVGPUInstances(vgpu *VGPU, memory *Memory, n *Node) {
	if !n.Nearest("vgpu.types").Sound() {
		return
	}
	names := make([]string, len(vgpu.Types))
	index := map[string]int{}
	for i, t := range vgpu.Types {
		names[i], index[t.Name] = t.Name, i
	}
	running, total := -1, uint64(0)
	for i, instances := range vgpu.Instances {
		at := n.item("vgpu.instances", i)
		which, declared := index[instances.Type]
		switch {
		case instances.Count < 0:
			at.refuse(ruleid.VGPUHost, "count", "count is %d, but cannot be negative", instances.Count)
		case !declared:
			advice := didYouMean(instances.Type, names, "; use a name from vgpu.types")
			at.refuse(ruleid.VGPUHost, "type", "no vGPU type is named %s%s", wording.Quote(instances.Type), advice)
		case running >= 0 && which != running:
			at.refuse(ruleid.VGPUHost, "type", "a GPU runs one vGPU type at a time, and %s is already running; keep one",
				wording.Quote(names[running]))
		default:
			running, total = which, total+uint64(max(instances.Count, 1))
			if key, excess := vgpuExcess(&vgpu.Types[which], total, memory); excess != "" {
				at.refuse(ruleid.VGPUHost, "count", "%d instances of %s %s; run fewer", total, wording.Quote(instances.Type), excess).
					Note(n.item("vgpu.types", which).Nearest(key).Mark(), "the type's %s", key)
				return
			}
		}
	}
}

// vgpuExcess says why so many instances do not fit, and which key of their
// type bears on it.
func vgpuExcess(t *VGPUType, count uint64, memory *Memory) (key, reason string) {
	if count > uint64(t.MaxInstances) {
		return "max_instances", fmt.Sprintf("are more than its max_instances, %d", t.MaxInstances)
	}
	if memory != nil && memory.TotalBytes > 0 {
		if overflow, need := bits.Mul64(count, t.FramebufferMiB); overflow > 0 || need > memory.TotalBytes>>20 {
			return "framebuffer_mib", fmt.Sprintf("at %d MiB each need more than the GPU's %d MiB", t.FramebufferMiB, memory.TotalBytes>>20)
		}
	}
	return "", ""
}

func checkVGPUGuest(vgpu *VGPU, n *Node) {
	const hostOnly = `a vGPU guest has no %s; remove them, or set mode to "host_vgpu"`
	if len(vgpu.Types) > 0 {
		n.refuse(ruleid.VGPUGuest, "vgpu.types", hostOnly, "types")
	}
	if len(vgpu.Instances) > 0 {
		n.refuse(ruleid.VGPUGuest, "vgpu.instances", hostOnly, "instances")
	}
	guest := vgpu.Guest
	if guest == nil {
		return
	}
	for _, field := range [][2]string{{"host_driver_version", guest.HostDriverVersion}, {"host_driver_branch", guest.HostDriverBranch}} {
		if key, length := field[0], len(field[1]); length < 1 || length > maxHostDriverBytes {
			n.refuse(ruleid.VGPUGuest, "vgpu.guest."+key, "%s has %d bytes, but needs from 1 to %d", key, length, maxHostDriverBytes)
		}
	}
	license := guest.License
	if license == nil {
		return
	}
	if !license.State.vocabulary().Has(string(license.State)) {
		n.refuse(ruleid.VGPUGuest, "vgpu.guest.license.state", `state is %s, but must be "licensed" or "unlicensed"`,
			wording.Quote(string(license.State)))
	}
	if length := len(license.Product); length >= nvml.GRID_LICENSE_BUFFER_SIZE {
		n.refuse(ruleid.VGPUGuest, "vgpu.guest.license.product", "product has %d bytes, but the limit is %d; shorten it",
			length, nvml.GRID_LICENSE_BUFFER_SIZE-1)
	}
	if _, err := time.Parse(time.RFC3339, license.Expiry); err != nil && license.Expiry != "" {
		n.refuse(ruleid.VGPUGuest, "vgpu.guest.license.expiry", `expiry %s is not an RFC 3339 time; write it like "2030-01-31T00:00:00Z"`,
			wording.Quote(license.Expiry))
	}
}
