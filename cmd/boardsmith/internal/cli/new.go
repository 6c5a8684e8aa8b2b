package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func newCommand(sys System) *cobra.Command {
	var (
		output outputFlags
		names  []string
	)
	for _, board := range profiles.Boards() {
		names = append(names, board.Name)
	}
	cmd := &cobra.Command{
		Use:       "new [BOARD -o FILE]",
		Short:     "List the built-in boards, or write one to a file",
		Example:   "  boardsmith new\n  boardsmith new h100 -o node.yaml",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				if output.file != "" {
					return errors.New("name the board to write: " + strings.Join(names, ", "))
				}
				_, err := fmt.Fprintln(sys.Stdout, strings.Join(names, "\n"))
				return err
			}
			board, ok := profiles.Lookup(strings.ToLower(args[0]))
			if !ok {
				return fmt.Errorf("there is no board %s; choose from %s", profile.Quote(args[0]), strings.Join(names, ", "))
			}
			return output.write(sys, documents{profile: board.Profile, table: board.Table})
		},
	}
	output.add(cmd)
	return cmd
}
