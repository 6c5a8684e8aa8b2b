package parted

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migengines"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// BoardOf returns the PCI ids that a GPU reports.
func BoardOf(gpu *profile.GPU) Board {
	if gpu.PCI == nil {
		// Without a pci block, a GPU passes for Mokka's default A100.
		return Board{pciaddr.DefaultDeviceID, pciaddr.DefaultSubsystemID}
	}
	return Board{gpu.PCI.DeviceID, gpu.PCI.SubsystemID}
}

// gpuKind is what GPUs with the same MIG table and memory have in common.
type gpuKind struct {
	// written is the MIG table, and table the same under the names that
	// mig-parted computes. Both are nil for a GPU without MIG.
	written, table *mig.Table
	memory         uint64
}

func newGPUKind(gpu *profile.GPU) *gpuKind {
	k := &gpuKind{written: mig.NewTable(gpu.MIG), memory: migtext.MemoryOf(&gpu.Device)}
	if k.written == nil {
		return k
	}
	renamed := *gpu.MIG
	renamed.SupportedProfiles = slices.Clone(renamed.SupportedProfiles)
	for _, row := range k.written.Rows {
		renamed.SupportedProfiles[row.Index].Name = migtext.ComputedName(row, row.Slices, k.memory)
	}
	k.table = mig.NewTable(&renamed)
	return k
}

// judge says what one entry would do to a GPU of this kind.
func (k *gpuKind) judge(spec *Spec) Outcome {
	if !spec.Enabled {
		return Outcome{Verdict: Fits, Message: "MIG off"}
	}
	if k.table == nil {
		return Outcome{Verdict: Unsupported, Message: "the board has no MIG table"}
	}
	var wanted []mig.Devices
	var asked, unknown []Device
	names := map[*mig.Row]string{}
	for _, device := range spec.Devices {
		switch gpu, compute := Resolve(k.table, device.Name); {
		case device.Count == 0:
		case gpu == nil:
			unknown = append(unknown, device)
		case compute == nil:
			return Outcome{Verdict: DoesNotFit, Message: fmt.Sprintf("the table gives %s no compute instance of its full width", gpu)}
		default:
			wanted = append(wanted, mig.Devices{GPU: gpu, Compute: compute, Count: device.Count})
			asked, names[compute] = append(asked, device), device.Name
		}
	}
	if len(unknown) > 0 {
		return k.refuseUnknown(unknown)
	}
	plan, conflict := k.table.FitDevices(nil, wanted)
	if conflict == nil {
		warning := migengines.Warning(migengines.Shortages(k.table, plan.Instances))
		return Outcome{Verdict: Fits, Message: describePlan(plan, names), Plan: plan, Warning: warning}
	}
	message := conflict.String()
	// A conflict is between GPU instances, which an entry for compute instances does not name.
	if slices.ContainsFunc(wanted, func(d mig.Devices) bool { return d.Compute.Slices < d.GPU.Slices }) {
		message = fmt.Sprintf("there is no room for %s: %s", wording.All(asked), message)
	}
	return Outcome{Verdict: DoesNotFit, Message: message}
}

// describePlan lists a plan's devices in their order of creation, under the names that the entry gives them.
func describePlan(plan mig.Plan, names map[*mig.Row]string) string {
	var computes []*mig.Row
	for _, instance := range plan.Instances {
		computes = append(computes, instance.Computes.Rows()...)
	}
	var devices []Device
	for _, request := range mig.Tally(computes) {
		devices = append(devices, Device{names[request.Row], request.Count})
	}
	switch {
	case len(devices) == 0:
		return "MIG on, with no instances"
	case plan.FirstFit:
		return wording.All(devices)
	}
	return fmt.Sprintf("%s, though only with explicit placements (%s), which mig-parted leaves to the driver",
		wording.All(devices), plan.Instances)
}

func (k *gpuKind) refuseUnknown(devices []Device) Outcome {
	o := Outcome{Verdict: UnknownProfile}
	var absent, reasons []string
	for _, device := range devices {
		unknown := Unknown{device.Name, migtext.Suggest(k.table, device.Name)}
		if gpu, compute := Resolve(k.written, device.Name); compute == nil {
			absent = append(absent, unknown.String())
		} else {
			unknown.Suggestion = migtext.ComputedName(gpu, compute.Slices, k.memory)
			reasons = append(reasons, fmt.Sprintf("mig-parted computes names from the GPU's %d MiB, and so knows the table's %s as %s",
				k.memory>>20, compute, unknown.Suggestion))
		}
		o.Unknown = append(o.Unknown, unknown)
	}
	if len(absent) > 0 {
		reasons = slices.Insert(reasons, 0, "the board has no "+strings.Join(absent, ", no "))
	}
	o.Message = strings.Join(reasons, "; ")
	return o
}
