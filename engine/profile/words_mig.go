package profile

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// GPUInstanceProfile is the suffix of an NVML_GPU_INSTANCE_PROFILE_ constant.
type GPUInstanceProfile string

var gpuInstanceProfiles = exact("the load fails",
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE, "1_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_2_SLICE, "2_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_3_SLICE, "3_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_4_SLICE, "4_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_7_SLICE, "7_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_8_SLICE, "8_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_6_SLICE, "6_SLICE"),
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV1, "1_SLICE_REV1"),
	means(nvml.GPU_INSTANCE_PROFILE_2_SLICE_REV1, "2_SLICE_REV1"),
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV2, "1_SLICE_REV2"),
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE_GFX, "1_SLICE_GFX"),
	means(nvml.GPU_INSTANCE_PROFILE_2_SLICE_GFX, "2_SLICE_GFX"),
	means(nvml.GPU_INSTANCE_PROFILE_4_SLICE_GFX, "4_SLICE_GFX"),
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE_NO_ME, "1_SLICE_NO_ME"),
	means(nvml.GPU_INSTANCE_PROFILE_2_SLICE_NO_ME, "2_SLICE_NO_ME"),
	means(nvml.GPU_INSTANCE_PROFILE_1_SLICE_ALL_ME, "1_SLICE_ALL_ME"),
	means(nvml.GPU_INSTANCE_PROFILE_2_SLICE_ALL_ME, "2_SLICE_ALL_ME"),
	means(nvml.GPU_INSTANCE_PROFILE_3_SLICE_GFX, "3_SLICE_GFX"),
)

func (GPUInstanceProfile) vocabulary() *Vocabulary { return &gpuInstanceProfiles.Vocabulary }

// NVML returns the value that the word stands for, or false for an unknown word.
func (w GPUInstanceProfile) NVML() (int, bool) { return gpuInstanceProfiles.lookup(string(w)) }

// Slices returns the profile's width in compute slices, or 0 for an unknown word.
func (w GPUInstanceProfile) Slices() int { return leadingDigit(gpuInstanceProfiles, string(w)) }

// GPUInstanceProfileFor returns the word for an NVML value, or "" if there is none.
func GPUInstanceProfileFor(value int) GPUInstanceProfile {
	return GPUInstanceProfile(gpuInstanceProfiles.spell(value))
}

// ComputeInstanceProfile is the suffix of an NVML_COMPUTE_INSTANCE_PROFILE_ constant.
type ComputeInstanceProfile string

var computeInstanceProfiles = exact("the load fails",
	means(nvml.COMPUTE_INSTANCE_PROFILE_1_SLICE, "1_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_2_SLICE, "2_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_3_SLICE, "3_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_4_SLICE, "4_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_7_SLICE, "7_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_8_SLICE, "8_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_6_SLICE, "6_SLICE"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_1_SLICE_REV1, "1_SLICE_REV1"),
	means(nvml.COMPUTE_INSTANCE_PROFILE_7_SLICE_NVL, "7_SLICE_NVL"),
)

func (ComputeInstanceProfile) vocabulary() *Vocabulary { return &computeInstanceProfiles.Vocabulary }

// NVML returns the value that the word stands for, or false for an unknown word.
func (w ComputeInstanceProfile) NVML() (int, bool) { return computeInstanceProfiles.lookup(string(w)) }

// Slices returns the profile's width in compute slices, or 0 for an unknown word.
func (w ComputeInstanceProfile) Slices() int { return leadingDigit(computeInstanceProfiles, string(w)) }

// ComputeInstanceProfileFor returns the word for an NVML value, or "" if there is none.
func ComputeInstanceProfileFor(value int) ComputeInstanceProfile {
	return ComputeInstanceProfile(computeInstanceProfiles.spell(value))
}

func leadingDigit(words *lexicon[int], word string) int {
	if _, ok := words.lookup(word); !ok {
		return 0
	}
	return int(word[0] - '0')
}
