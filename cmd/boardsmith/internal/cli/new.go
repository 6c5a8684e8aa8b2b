package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/edit/builtin"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func newCommand(sys System) *cobra.Command {
	var (
		output outputFlags
		gpus   int
		unique bool
	)
	boards, scenarios := namesOf(profiles.Boards()), namesOf(profiles.Scenarios())
	names := slices.Concat(boards, scenarios)
	cmd := &cobra.Command{
		Use:   "new [BOARD -o FILE]",
		Short: "List the built-in boards, or write one to a file",
		Long: "List the built-in boards, or write one to a file.\n\n" +
			"BOARD can also be an example scenario: " + strings.Join(scenarios, ", ") + ".",
		Example:   "  boardsmith new\n  boardsmith new h100 -o node.yaml\n  boardsmith new a100 --gpus 4 --unique -o node.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				if cmd.Flags().NFlag() > 0 {
					return errors.New("name the board to write: " + strings.Join(names, ", "))
				}
				_, err := fmt.Fprintln(sys.Stdout, strings.Join(boards, "\n"))
				return err
			}
			board, ok := profiles.Lookup(strings.ToLower(args[0]))
			if !ok {
				return fmt.Errorf("there is no board %s; choose from %s", wording.Quote(args[0]), strings.Join(names, ", "))
			}
			var err error
			if cmd.Flags().Changed("gpus") {
				if board, err = builtin.WithGPUs(board, gpus); err != nil {
					return fmt.Errorf("--gpus: %w", err)
				}
			}
			if unique {
				if board.Profile, err = fleet.Unique(builtin.Load(board), rand.Text()); err != nil {
					return fmt.Errorf("--unique: %w", err)
				}
			}
			return output.write(sys, documents{profile: board.Profile, table: board.Table})
		},
	}
	output.add(cmd)
	cmd.Flags().IntVar(&gpus, "gpus", 0, fmt.Sprintf("give the board `N` GPUs, from 1 to %d", profile.MaxGPUs))
	cmd.Flags().BoolVar(&unique, "unique", false, "give the GPUs fresh UUIDs and serials, which differ at each run")
	return cmd
}

func namesOf(boards []profiles.Board) (names []string) {
	for _, board := range boards {
		names = append(names, board.Name)
	}
	return names
}
