package engine

import (
	"cmp"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// state is a GPU at one moment: its profile with the overrides laid over it.
// It never changes; a new one takes its place.
type state struct {
	profile.Device
	// What allocates or searches when it is read is read once.
	arch          nvml.DeviceArchitecture
	addressing    nvml.DeviceAddressingModeType
	hasAddressing bool
	peerType      uint8
	registration  registration
	vgpus         runningVgpus
	// noise holds each dynamic metric's stream.
	noise [streams]noise
	// fault is nil for a healthy GPU.
	fault *fault
	// since is when the state came into force, and throttled how long each
	// cause had slowed the GPU under earlier ones.
	since     time.Time
	throttled [throttleCauses]time.Duration
}

// blank goes with every refusal, so that a getter can read its value before it
// looks at the return code.
var blank state

// advance puts the GPU's next state in force. The caller holds node.mu.
func (g *gpu) advance(device *profile.Device) {
	base, previous := &g.base.Device, g.state.Load()
	next := &state{Device: *device, arch: base.Architecture.NVML(), since: g.node.Now()}
	// Overrides cannot change what the board is.
	next.Name, next.Brand, next.Architecture = base.Name, base.Brand, base.Architecture
	next.ComputeCapability, next.BAR1Memory, next.PCI = base.ComputeCapability, base.BAR1Memory, base.PCI
	next.addressing, next.hasAddressing = next.AddressingMode.NVML()
	next.peerType = block(next.Platform).PeerType.NVML()
	next.registration = readRegistration(next.Fabric)
	next.vgpus = readRunningVgpus(block(next.vgpuHost()))

	for stream := range next.noise {
		next.noise[stream] = g.noise(cmp.Or(block(next.DynamicMetrics).Seed, g.node.options.Seed), uint64(stream))
	}

	before := cmp.Or(previous, &blank)
	next.fault = g.faultFor(next.Failure, before.fault)
	for cause := range throttleCauses {
		next.throttled[cause] = before.accrued(cause, next.since)
	}
	g.reconcileMIG(next)
	g.state.Store(next)
}

// fixedKeys are the keys that advance takes from the profile alone.
var fixedKeys = []string{"name", "brand", "architecture", "compute_capability", "bar1_memory", "pci", "index", "uuid", "minor_number"}

// atLeast reports whether the GPU is of an architecture or a later one. An
// unknown architecture never is.
func (s *state) atLeast(arch nvml.DeviceArchitecture) bool {
	return s.arch >= arch && s.arch != nvml.DEVICE_ARCH_UNKNOWN
}

// block returns a block's value, all zero if the block is left out.
func block[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// given answers with a value, or ERROR_NOT_SUPPORTED if it is zero.
func given[T comparable](value T, ret nvml.Return) (T, nvml.Return) {
	var zero T
	return value, supported(value != zero, ret)
}

// supported turns success into ERROR_NOT_SUPPORTED unless ok.
func supported(ok bool, ret nvml.Return) nvml.Return {
	if ret == nvml.SUCCESS && !ok {
		return nvml.ERROR_NOT_SUPPORTED
	}
	return ret
}

// valid turns success into ERROR_INVALID_ARGUMENT unless ok.
func valid(ok bool, ret nvml.Return) nvml.Return {
	if ret == nvml.SUCCESS && !ok {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return ret
}

// answer returns value on success and the zero value otherwise.
func answer[T any](value T, ret nvml.Return) (T, nvml.Return) {
	if ret != nvml.SUCCESS {
		var zero T
		return zero, ret
	}
	return value, ret
}

// flag returns 1 for true, as NVML's structs and EnableState have it.
func flag[T ~uint32 | ~int32 | ~int](set bool) T {
	if set {
		return 1
	}
	return 0
}

// within reports whether an enum's value is one of the count that NVML defines.
func within[T ~int32 | ~int](value, count T) bool { return value >= 0 && value < count }
