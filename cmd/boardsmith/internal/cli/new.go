package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func newCommand(sys System) *cobra.Command {
	var output outputFlags
	boards, scenarios := namesOf(profiles.Boards()), namesOf(profiles.Scenarios())
	names := slices.Concat(boards, scenarios)
	cmd := &cobra.Command{
		Use:       "new [BOARD -o FILE]",
		Short:     "List the built-in boards, or write one to a file",
		Long:      "List the built-in boards, or write one to a file.\n\nBOARD can also be an example scenario: " + strings.Join(scenarios, ", ") + ".",
		Example:   "  boardsmith new\n  boardsmith new h100 -o node.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				if output.file != "" {
					return errors.New("name the board to write: " + strings.Join(names, ", "))
				}
				_, err := fmt.Fprintln(sys.Stdout, strings.Join(boards, "\n"))
				return err
			}
			board, ok := profiles.Lookup(strings.ToLower(args[0]))
			if !ok {
				return fmt.Errorf("there is no board %s; choose from %s", wording.Quote(args[0]), strings.Join(names, ", "))
			}
			return output.write(sys, documents{profile: board.Profile, table: board.Table})
		},
	}
	output.add(cmd)
	return cmd
}

func namesOf(boards []profiles.Board) (names []string) {
	for _, board := range boards {
		names = append(names, board.Name)
	}
	return names
}
