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
	// These are worked out from Device once, so that getters stay cheap.
	arch          nvml.DeviceArchitecture
	addressing    nvml.DeviceAddressingModeType
	hasAddressing bool
	peerType      uint8
	registration  registration
	vgpus         runningVgpus
	migConditions migCondition
	// noise holds each dynamic metric's stream.
	noise [streams]noise
	// The latest dynamic readings. They only save working the same ones out again.
	lastTemperature, lastPower, lastUtilization memo
	// fault is nil for a healthy GPU.
	fault *fault
	// pastFaults are the faults that have ended, oldest first. An event set may
	// not have collected their Xids yet.
	pastFaults []*fault
	// since is when the state came into force, and throttled is how long each
	// cause had slowed the GPU before then.
	since     time.Time
	throttled [throttleCauses]time.Duration
}

// blank is the state that a refused call gets. It is all zeros, so a getter can
// read its value before it looks at the return code.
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
	next.pastFaults = before.pastFaults
	if before.fault != nil && before.fault != next.fault {
		next.pastFaults = append(next.pastFaults, before.fault)
	}
	for cause := range throttleCauses {
		next.throttled[cause] = before.accrued(cause, next.since)
	}
	g.reconcileMIG(next)
	next.migConditions = g.mig.live.Load().conditions()
	g.state.Store(next)
}

// fixedKeys are the keys that advance takes from the profile alone.
var fixedKeys = []string{"name", "brand", "architecture", "compute_capability", "bar1_memory", "pci", "index", "uuid", "minor_number"}

// atLeast reports whether the GPU is of an architecture or a later one. An
// unknown architecture never is.
func (s *state) atLeast(arch nvml.DeviceArchitecture) bool {
	return s.arch >= arch && s.arch != nvml.DEVICE_ARCH_UNKNOWN
}
