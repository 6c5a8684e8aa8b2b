package cli

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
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

// rewrite replaces the profile with the text that change makes of it, and keeps any
// ConfigMap or Helm values around it. What came from standard input goes to standard output.
func (f *boardFlags) rewrite(sys System, change func(*profile.Board) (string, error)) error {
	documents, err := f.read(sys)
	if err != nil {
		return err
	}
	board, err := sys.load(documents)
	if err != nil {
		return err
	}
	data, err := documents.Rewrite(board, change)
	switch {
	case err != nil:
		return err
	case f.file == "-":
		_, err = sys.Stdout.Write(data)
	case bytes.Equal(data, documents.File.Data):
		fmt.Fprintf(sys.Stderr, "%s needs no change\n", f.file)
	default:
		if err = atomicfile.Write(f.file, data, 0o644); err == nil {
			fmt.Fprintf(sys.Stderr, "Rewrote %s\n", f.file)
		}
	}
	return err
}
