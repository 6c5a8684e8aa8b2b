package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
)

// fleetFlags describe a number of like nodes. Every command that has them gives
// the same nodes the same names and identifiers.
type fleetFlags struct{ fleet.Options }

func (f *fleetFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.IntVar(&f.Size, "nodes", 0, fmt.Sprintf("make `N` nodes, up to %d, each with UUIDs and serials of its own", fleet.MaxNodes))
	set.StringVar(&f.Name, "name", "", "what Kubernetes calls the board: its nodes are `NAME`-0000 and so on (default: the file's name)")
	set.StringSliceVar(&f.NodeNames, "node-names", nil, "the `NAMES` of a real cluster's nodes, with commas between them")
	set.IntVar(&f.CliqueSize, "clique-size", fleet.DefaultCliqueSize, "put `N` nodes in each NVLink clique, if the board has a fabric")
	// To package fleet, 0 means the default.
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.CliqueSize == 0 {
			return fmt.Errorf("a clique has 1 to %d nodes, not 0", fleet.MaxCliqueSize)
		}
		return nil
	}
}

// given reports whether the flags ask for nodes.
func (f *fleetFlags) given(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("nodes") || len(f.NodeNames) > 0
}

// options returns the fleet, which without --nodes has a node for each name, or else one.
func (f *fleetFlags) options(cmd *cobra.Command) fleet.Options {
	options := f.Options
	if !cmd.Flags().Changed("nodes") {
		options.Size = max(len(f.NodeNames), 1)
	}
	return options
}
