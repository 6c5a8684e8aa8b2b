package migsize

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func TestNameFollowsTheGPUsMemory(t *testing.T) {
	for _, test := range []struct {
		instance Instance
		gpuMiB   uint64
		want     string
	}{
		{Instance{nvml.GPU_INSTANCE_PROFILE_1_SLICE, 1, 1, 9984}, 81559, "1g.10gb"},
		{Instance{nvml.GPU_INSTANCE_PROFILE_1_SLICE, 1, 1, 9984}, 95830, "1g.12gb"},
		{Instance{nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV1, 1, 1, 4864}, 40960, "1g.5gb+me"},
		{Instance{nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV2, 1, 1, 9984}, 40960, "1g.10gb"},
		{Instance{nvml.GPU_INSTANCE_PROFILE_3_SLICE, 3, 1, 40448}, 81559, "1c.3g.40gb"},
		{Instance{nvml.GPU_INSTANCE_PROFILE_2_SLICE_NO_ME, 2, 2, 48512}, 97887, "2g.48gb-me"},
	} {
		if got := test.instance.Name(test.gpuMiB << 20); got != test.want {
			t.Errorf("%+v on %d MiB: got %s, want %s", test.instance, test.gpuMiB, got, test.want)
		}
	}
}
