// Package cluster starts the simulated machines that package kube reads, one
// from a board or many from a fleet.
package cluster

import (
	"io"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
)

// Options gives a node these overrides, which may be empty.
func Options(overrides profile.Source) (options engine.Options) {
	if len(overrides.Data) > 0 {
		options.Store = engine.NewMemoryStore(overrides.Name, string(overrides.Data))
	}
	return options
}

// Machine surveys a board on a host whose PCI tree follows its pcie_topology.
func Machine(board *profile.Board, options engine.Options) (*kube.Machine, error) {
	live, err := engine.New(board, options)
	if err != nil {
		return nil, err
	}
	live.Init()
	defer live.Shutdown()
	// With no failure to ignore, one node does for both, which the page notices at every key.
	healthy := live
	if options.Store != nil || slices.ContainsFunc(board.Profile.GPUs(), func(g profile.GPU) bool { return g.Failure != nil }) {
		options.IgnoreFailures, options.OnFault = true, nil
		if healthy, err = engine.New(board, options); err != nil {
			return nil, err
		}
		healthy.Init()
		defer healthy.Shutdown()
	}
	return kube.Survey(healthy, live, wiring.Resolve(board.Profile)), nil
}

// Write writes the Kubernetes objects of a fleet whose nodes all have these options.
func Write(w io.Writer, nodes *fleet.Fleet, options engine.Options, setup kube.Setup) error {
	return kube.WriteCluster(w, setup, nodes.Size(), func(i int) (string, *kube.Machine, error) {
		m, err := Machine(nodes.Board(i), options)
		return nodes.NodeName(i), m, err
	})
}
