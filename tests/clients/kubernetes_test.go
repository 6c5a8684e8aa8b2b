//go:build linux && cgo

package clients

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/NVIDIA/go-nvlib/pkg/nvlib/device"
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// These clients make the calls of the DRA driver and of mig-parted, through the
// libraries that those programs use.

func TestTheDRADriversCallsListEveryBuiltInBoard(t *testing.T) {
	t.Parallel()
	for _, board := range profiles.Boards() {
		t.Run(board.Name, func(t *testing.T) {
			machine := nativetest.NewMachine(t, builtIn(t, board.Name))
			machine.Setenv(clientVariable, "dra")
			loaded := profile.Load(profile.Source{Data: []byte(board.Profile)}, profile.Source{Data: []byte(board.Table)})
			var want strings.Builder
			for _, gpu := range loaded.Profile.GPUs() {
				fmt.Fprintf(&want, "gpu-%d %s %s\n", gpu.Minor, gpu.UUID, gpu.Name)
			}
			wantEqual(t, "devices", succeed(t, machine.Run(os.Args[0])), want.String())
		})
	}
}

// listAsDRADriver asks for all that goes into a ResourceSlice. Any error ends it.
func listAsDRADriver(out io.Writer, lib nvml.Interface) error {
	must(lib.SystemGetDriverVersion())
	must(lib.SystemGetCudaDriverVersion())
	return device.New(lib).VisitDevices(func(_ int, gpu device.Device) error {
		must(gpu.GetMemoryInfo())
		must(gpu.GetBrandAsString())
		must(gpu.GetArchitectureAsString())
		must(gpu.GetCudaComputeCapabilityAsString())
		must(gpu.GetPCIBusID())
		must(gpu.GetAddressingModeAsString())
		must(gpu.IsCoherent())
		must(gpu.IsFabricAttached())
		must(gpu.IsMigEnabled())
		for _, p := range must(gpu.GetMigProfiles()) {
			info := must(gpu.GetGpuInstanceProfileInfo(p.GetInfo().GIProfileID))
			must(gpu.GetGpuInstancePossiblePlacements(&info))
		}
		_, err := fmt.Fprintf(out, "gpu-%d %s %s\n", must(gpu.GetMinorNumber()), must(gpu.GetUUID()), must(gpu.GetName()))
		return err
	})
}

func TestMigPartedsCallsKeepInstanceIDsInRange(t *testing.T) {
	t.Parallel()
	machine := nativetest.NewMachine(t, builtIn(t, "a100"))
	machine.Setenv(clientVariable, "parted")
	for _, want := range []string{
		"0 1 2 3 4 5 6\n7 8 9 10 11 12 13\n0 1 2 3 4 5 14\n",
		// The next process counts on from the ids that it finds.
		"0 1 2 3 4 5 6\n0 1 2 3 4 5 6\n0 1 2 3 4 5 6\n",
	} {
		wantEqual(t, "ids after each application", succeed(t, machine.Run(os.Args[0])), want)
	}
}

// applyAsMigParted gives GPU 0 the config all-1g.5gb three times, clearing it
// first each time, and prints the GPU instance ids that result.
func applyAsMigParted(out io.Writer, lib nvml.Interface) error {
	gpu := must(device.New(lib).GetDevices())[0]
	if activation := must(gpu.SetMigMode(nvml.DEVICE_MIG_ENABLE)); activation != nvml.SUCCESS {
		panic(activation)
	}
	wanted := must(device.New(lib).ParseMigProfile("1g.5gb")).GetInfo()
	instanceProfile := must(gpu.GetGpuInstanceProfileInfo(wanted.GIProfileID))
	for range 3 {
		for _, gi := range must(gpu.GetGpuInstances(&instanceProfile)) {
			computeProfile := must(gi.GetComputeInstanceProfileInfo(wanted.CIProfileID, wanted.CIEngProfileID))
			for _, ci := range must(gi.GetComputeInstances(&computeProfile)) {
				must(ci, ci.Destroy())
			}
			must(gi, gi.Destroy())
		}
		for range instanceProfile.InstanceCount {
			gi := must(gpu.CreateGpuInstance(&instanceProfile))
			computeProfile := must(gi.GetComputeInstanceProfileInfo(wanted.CIProfileID, wanted.CIEngProfileID))
			must(gi.CreateComputeInstance(&computeProfile))
		}
		var ids []string
		for _, mig := range must(gpu.GetMigDevices()) {
			ids = append(ids, fmt.Sprint(must(mig.GetGpuInstanceId())))
		}
		fmt.Fprintln(out, strings.Join(ids, " "))
	}
	return nil
}
