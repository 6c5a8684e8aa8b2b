package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func wireCommand(sys System) *cobra.Command {
	var flags boardFlags
	var styles []string
	for _, style := range edit.Styles() {
		styles = append(styles, string(style))
	}
	cmd := &cobra.Command{
		Use:   "wire -f FILE " + strings.Join(styles, "|"),
		Short: "Join a board's GPUs by NVLink, rewriting the file",
		Long: `Join a board's GPUs by NVLink, rewriting the file. Only its links and switches change.
With -f -, the result goes to standard output.

  pairs     all of a GPU's links go to its partner: 0 and 1, 2 and 3, and so on
  mesh      each GPU's links are shared equally among the others
  switches  every link goes to an NVSwitch`,
		Example:   "  boardsmith wire -f node.yaml pairs",
		ValidArgs: styles,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one way to wire the GPUs: %s", wording.List(styles, "or"))
			}
			style := strings.ToLower(args[0])
			if !slices.Contains(styles, style) {
				return fmt.Errorf("%s is not a way to wire GPUs; choose %s", wording.Quote(args[0]), wording.List(styles, "or"))
			}
			return flags.rewrite(sys, func(board *profile.Board) (string, error) {
				return edit.Text(board, edit.Wire(board, edit.Style(style)))
			})
		},
	}
	flags.add(cmd)
	return cmd
}
