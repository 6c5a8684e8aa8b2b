package topology

import (
	"errors"
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// Injection is a fault that overrides can give a GPU.
type Injection string

// The injections, under the names that the menu shows.
const (
	LostGPU           Injection = "Lost GPU"
	ECCErrors         Injection = "ECC errors"
	UnhealthyFabric   Injection = "Unhealthy fabric"
	DegradedBandwidth Injection = "Degraded fabric bandwidth"
	LinkErrors        Injection = "NVLink errors"
)

// Injections returns the injections in the menu's order.
func Injections() []Injection {
	return []Injection{LostGPU, ECCErrors, UnhealthyFabric, DegradedBandwidth, LinkErrors}
}

const (
	xidDoubleBitECC = 48
	xidFallenOffBus = 79
)

// injected lists every key that Inject writes.
var injected = []string{
	"failure", "nvlink_error", "fabric.health.route_unhealthy", "fabric.health.degraded_bandwidth", "fabric.health_mask", "fabric.health_summary",
}

// Inject returns the text of the overrides with a fault added for one GPU. It
// refuses a fault that nothing on this board would report.
func Inject(board *profile.Board, overrides *profile.Patches, index int, fault Injection) (string, error) {
	gpus := inForce(board, overrides)
	if index < 0 || index >= len(gpus) {
		return "", fmt.Errorf("the profile has no GPU %d", index)
	}
	if !overrides.Doc.Loads() {
		return "", errors.New("the overrides have an error; mend it first")
	}
	e := injector{overrides.Doc.Edit(), &gpus[index]}
	switch fault {
	case LostGPU:
		e.fail(profile.FailureFallenOffBus, xidFallenOffBus)
	case ECCErrors:
		if e.gpu.ECC == nil || e.gpu.ECC.ModeCurrent.NVML() != nvml.FEATURE_ENABLED {
			return "", fmt.Errorf(`GPU %d has ECC off; set ecc.mode_current to "enabled" first`, index)
		}
		e.fail(profile.FailureECCUncorrectable, xidDoubleBitECC)
	case UnhealthyFabric, DegradedBandwidth:
		if e.gpu.Fabric == nil {
			return "", fmt.Errorf("GPU %d is in no fabric; give it a fabric block first", index)
		}
		e.harmFabric(fault)
	case LinkErrors:
		if wiring.Resolve(board.Profile).GPUs[index].LinksUp() == 0 {
			return "", fmt.Errorf("GPU %d has no NVLink that is up; wire it first", index)
		}
		e.set("nvlink_error.rate", profile.Plain("10"))
	default:
		return "", fmt.Errorf("%q is not a fault that can be injected", fault)
	}
	return e.editor.Text()
}

type injector struct {
	editor *profile.Editor
	gpu    *profile.GPU
}

func (e injector) set(key string, value profile.Value) {
	e.editor.Set(fmt.Sprintf("devices.%d.%s", e.gpu.Index, key), value)
}

// unset clears a key that is in force and would mask the fault.
func (e injector) unset(inForce bool, key string) {
	if inForce {
		e.set(key, profile.Value{})
	}
}

func (e injector) fail(mode profile.FailureMode, xid uint64) {
	e.set("failure.mode", profile.Text(string(mode)))
	e.set("failure.xid.code", profile.ValueOf(xid))
	if f := e.gpu.Failure; f != nil {
		e.unset(f.AfterCalls > 0, "failure.after_calls")
		e.unset(f.Probability > 0, "failure.probability")
	}
}

func (e injector) harmFabric(fault Injection) {
	key := "fabric.health.route_unhealthy"
	if fault == DegradedBandwidth {
		key = "fabric.health.degraded_bandwidth"
	}
	e.set(key, profile.ValueOf(true))
	_, pinned := e.gpu.Fabric.HealthSummary.NVML()
	e.unset(pinned, "fabric.health_summary")
	e.unset(e.gpu.Fabric.HealthMask != nil, "fabric.health_mask")
}

// Heal returns the text of the overrides without any GPU's injected faults.
// Other overrides stay.
func Heal(overrides *profile.Patches) (string, error) {
	editor := overrides.Doc.Edit()
	for index := range profile.MaxGPUs {
		for _, key := range injected {
			editor.Prune(fmt.Sprintf("devices.%d.%s", index, key))
		}
	}
	text, err := editor.Text()
	if text != overrides.Doc.Text && strings.TrimSpace(text) == "{}" {
		text = ""
	}
	return text, err
}
