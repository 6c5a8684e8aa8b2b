package engine

import (
	"slices"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// Device is a handle to a GPU or a MIG device. One device always has the same
// handle, so handles can be compared. A nil Device answers every call with
// ERROR_INVALID_ARGUMENT.
type Device struct {
	*gpu
	// part is nil unless this is a MIG device, which shares its parent's gpu.
	part *partition
}

// partition is what a MIG device does not share with its parent.
type partition struct {
	name, uuid                   string
	memoryBytes                  uint64
	gpuInstance, computeInstance uint32
	// computeMode is nil until it is set, and the GPU's applies.
	computeMode atomic.Pointer[nvml.ComputeMode]
	// destroyed turns the handle into an invalid argument.
	destroyed atomic.Bool
}

// gpu is a physical GPU.
type gpu struct {
	node *Node
	// base is the GPU as the profile has it, without overrides.
	base   profile.GPU
	handle *Device
	state  atomic.Pointer[state]
	// address is zero, and addressed false, if the profile's does not parse.
	address   pciaddr.Address
	addressed bool
	pci       nvml.PciInfo
	// masked is set if Options.Visible leaves the GPU out.
	masked bool
	// streaming is GPM's streaming state, for which the format has no key.
	streaming atomic.Bool
	// drainedAtInit and dropped are guarded by node.mu. dropped is set while
	// the GPU's overrides do not decode.
	drainedAtInit, dropped bool
	mig                    migState
}

func newGPU(n *Node, base profile.GPU, table *mig.Table) *gpu {
	g := &gpu{node: n, base: base, mig: migState{table: table}}
	g.masked = n.options.Visible != nil && !slices.Contains(n.options.Visible, base.Index)
	g.address, g.addressed = pciaddr.Parse(base.BusID)
	g.pci = g.describePCI()
	g.handle = &Device{gpu: g}
	return g
}

// PhysicalIndex returns the GPU's index in the profile and the overrides,
// whichever GPUs are hidden. For a MIG device it is the parent's.
func (d *Device) PhysicalIndex() int { return d.base.Index }

// lost reports whether the GPU has failed in a way that takes it off the bus.
func (g *gpu) lost() bool { return g.state.Load().fault.lost() }
