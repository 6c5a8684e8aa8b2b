package migsize

import (
	"fmt"
	"math"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Instance is what NVIDIA's tools compute the name of a MIG profile from.
type Instance struct {
	// Profile is its NVML_GPU_INSTANCE_PROFILE_ constant.
	Profile int
	// Slices and ComputeSlices are the widths of the GPU instance and of the compute instance.
	Slices, ComputeSlices int
	MemoryMiB             uint64
}

// Name returns the name, such as "1c.3g.40gb", that mig-parted, the device plugin
// and the DRA driver use on a GPU with so much memory. They ignore the name in the table.
func (i Instance) Name(gpuMemoryBytes uint64) string {
	const mebibyte, gibibyte, parts = 1 << 20, 1 << 30, 8
	var gigabytes float64
	if total := float64(gpuMemoryBytes); total > 0 {
		fraction := math.Ceil(float64(i.MemoryMiB)*mebibyte/total*parts) / parts
		gigabytes = math.Round(fraction * math.Ceil(total/gibibyte))
	}
	name := fmt.Sprintf("%dg.%.0fgb%s", i.Slices, gigabytes, suffix(i.Profile))
	if i.ComputeSlices != i.Slices {
		name = fmt.Sprintf("%dc.%s", i.ComputeSlices, name)
	}
	return name
}

func suffix(profile int) string {
	switch profile {
	case nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV1, nvml.GPU_INSTANCE_PROFILE_2_SLICE_REV1:
		return "+me"
	case nvml.GPU_INSTANCE_PROFILE_1_SLICE_ALL_ME, nvml.GPU_INSTANCE_PROFILE_2_SLICE_ALL_ME:
		return "+me.all"
	case nvml.GPU_INSTANCE_PROFILE_1_SLICE_GFX, nvml.GPU_INSTANCE_PROFILE_2_SLICE_GFX,
		nvml.GPU_INSTANCE_PROFILE_3_SLICE_GFX, nvml.GPU_INSTANCE_PROFILE_4_SLICE_GFX:
		return "+gfx"
	case nvml.GPU_INSTANCE_PROFILE_1_SLICE_NO_ME, nvml.GPU_INSTANCE_PROFILE_2_SLICE_NO_ME:
		return "-me"
	}
	return ""
}
