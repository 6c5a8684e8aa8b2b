package edit

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// Fault is something that overrides can make go wrong on a GPU.
type Fault int

// The faults.
const (
	LostGPU Fault = iota
	ECCErrors
	UnhealthyFabric
	DegradedBandwidth
	LinkErrors
)

// Faults returns the faults in the order to offer them.
func Faults() []Fault {
	return []Fault{LostGPU, ECCErrors, UnhealthyFabric, DegradedBandwidth, LinkErrors}
}

const (
	xidDoubleBitECC = 48
	xidFallenOffBus = 79
)

// faultKeys lists every key that Inject writes.
var faultKeys = []string{
	"failure", "nvlink_error",
	"fabric.health.route_unhealthy", "fabric.health.degraded_bandwidth", "fabric.health_mask", "fabric.health_summary",
}

// Inject adds a fault for one GPU to the overrides. It refuses a fault that
// nothing on this board would report.
func Inject(docs Documents, index int, fault Fault) Change {
	switch {
	case !docs.Board.Loads():
		return Refuse(errProfile)
	case docs.Overrides != nil && !docs.Overrides.Doc.Loads():
		return Refuse(errOverrides)
	case index < 0 || index >= docs.Board.Profile.Count():
		return Refuse(fmt.Errorf("the profile has no GPU %d", index))
	}
	gpu := docs.GPUs()[index]
	var fields []profile.Field
	switch fault {
	case LostGPU:
		fields = failureFields(gpu.Failure, profile.FailureFallenOffBus, xidFallenOffBus)
	case ECCErrors:
		if f := gpu.Failure; f != nil && (f.Mode == profile.FailureLost || f.Mode == profile.FailureFallenOffBus) {
			return Refuse(fmt.Errorf("GPU %d is lost, and ECC errors would take the place of that failure; clear it first", index))
		}
		if gpu.ECC == nil || gpu.ECC.ModeCurrent.NVML() != nvml.FEATURE_ENABLED {
			return Refuse(fmt.Errorf(`GPU %d has ECC off; set ecc.mode_current to "enabled" first`, index))
		}
		fields = failureFields(gpu.Failure, profile.FailureECCUncorrectable, xidDoubleBitECC)
	case UnhealthyFabric, DegradedBandwidth:
		if gpu.Fabric == nil {
			return Refuse(fmt.Errorf("GPU %d is in no fabric; give it a fabric block first", index))
		}
		fields = fabricFields(gpu.Fabric, fault)
	case LinkErrors:
		if wiring.Resolve(docs.Board.Profile).GPUs[index].LinksUp() == 0 {
			return Refuse(fmt.Errorf("GPU %d has no NVLink that is up; wire it first", index))
		}
		fields = []profile.Field{{Name: "nvlink_error.rate", Value: profile.Plain("10")}}
	}
	change := Change{Overrides: func(e *profile.Editor) {
		for _, field := range fields {
			e.Set(overridePath(index, field.Name), field.Value)
		}
	}}
	for _, field := range fields {
		change.Scope.Allow(index, field.Name)
	}
	return change
}

func overridePath(index int, key string) string { return fmt.Sprintf("devices.%d.%s", index, key) }

// failureFields returns the overrides for a failure that begins at once. A field
// without a value clears a key that would put it off.
func failureFields(current *profile.Failure, mode profile.FailureMode, xid uint64) []profile.Field {
	fields := []profile.Field{
		{Name: "failure.mode", Value: profile.Text(string(mode))},
		{Name: "failure.xid.code", Value: profile.ValueOf(xid)},
	}
	if current != nil && current.AfterCalls > 0 {
		fields = append(fields, profile.Field{Name: "failure.after_calls"})
	}
	if current != nil && current.Probability > 0 {
		fields = append(fields, profile.Field{Name: "failure.probability"})
	}
	return fields
}

// fabricFields returns the overrides for a fault of the fabric. A field without
// a value clears a key that would hide it.
func fabricFields(current *profile.Fabric, fault Fault) []profile.Field {
	key := "fabric.health.route_unhealthy"
	if fault == DegradedBandwidth {
		key = "fabric.health.degraded_bandwidth"
	}
	fields := []profile.Field{{Name: key, Value: profile.ValueOf(true)}}
	if _, fixed := current.HealthSummary.NVML(); fixed {
		fields = append(fields, profile.Field{Name: "fabric.health_summary"})
	}
	if current.HealthMask != nil {
		fields = append(fields, profile.Field{Name: "fabric.health_mask"})
	}
	return fields
}

// HasFaults reports whether ClearFaults has something to remove. The overrides may be nil.
func HasFaults(overrides *profile.Patches) bool {
	return overrides != nil && slices.ContainsFunc(indices(profile.MaxGPUs), func(index int) bool {
		return slices.ContainsFunc(faultKeys, func(key string) bool { return overrides.Doc.Root.Get(overridePath(index, key)) != nil })
	})
}

// ClearFaults removes every GPU's injected faults. Other overrides stay.
func ClearFaults() Change {
	return Change{Scope: OnGPU(AllGPUs, faultKeys...), Overrides: func(e *profile.Editor) {
		for index := range profile.MaxGPUs {
			for _, key := range faultKeys {
				e.Prune(overridePath(index, key))
			}
		}
	}}
}
