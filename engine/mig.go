package engine

import "github.com/boardsmith-dev/boardsmith/engine/profile"

// migState holds a GPU's instances.
type migState struct{}

// reconcileMIG brings the GPU's instances in line with its next state. It runs
// under node.mu after every change to the overrides; previous is nil at first.
func (g *gpu) reconcileMIG(_, _ *state) {}

// migDevices returns the GPU's MIG devices in order. It takes no lock.
func (g *gpu) migDevices() []*Device { return nil }

// migEnabled reports whether the GPU has a MIG table and MIG switched on.
func (g *gpu) migEnabled(s *state) bool {
	return block(s.MIG).ModeCurrent == profile.Enabled && len(block(g.base.MIG).SupportedProfiles) > 0
}
