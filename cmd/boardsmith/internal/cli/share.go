package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func shareCommand(sys System) *cobra.Command {
	var board boardFlags
	var overrides, base string
	cmd := &cobra.Command{
		Use:   "share -f FILE",
		Short: "Print a link that opens a board in the page",
		Long: "Print a link that opens a board in the page. The link itself holds the files, byte for byte;\n" +
			"nothing is uploaded. A board with errors can be shared too.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if page, err := url.Parse(base); base != "" && (err != nil || page.Host == "") {
				return fmt.Errorf("--base %s is not a page's address, such as https://example.org/boardsmith/", wording.Quote(base))
			}
			state, err := readWorkspace(sys, board, overrides)
			if err != nil {
				return err
			}
			link, err := share.Link(base, state)
			if err == nil {
				_, err = fmt.Fprintln(sys.Stdout, link)
			}
			return err
		},
	}
	board.add(cmd)
	cmd.Flags().StringVar(&overrides, "overrides", "", "an overrides `FILE` to go with the board")
	cmd.Flags().StringVar(&base, "base", "http://127.0.0.1:8080/", "the page's `URL`")
	return cmd
}

func readWorkspace(sys System, board boardFlags, overridesFile string) (state share.Workspace, err error) {
	documents, err := board.read(sys)
	if err != nil {
		return state, err
	}
	overrides, err := board.overrides(sys, overridesFile)
	if err != nil {
		return state, err
	}
	// The folders on the way to the file are nobody else's business.
	if board.file != "-" {
		state.Name = filepath.Base(board.file)
	}
	var errs [3]error
	state.Profile, errs[0] = share.ReadDocument(documents.Profile)
	state.Table, errs[1] = share.ReadDocument(documents.Table)
	state.Overrides, errs[2] = share.ReadDocument(overrides)
	return state, cmp.Or(errs[:]...)
}

func openCommand(sys System) *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "open LINK -o FILE",
		Short: "Write the files that a link holds",
		Long:  "Write the files that a link holds, byte for byte. With - for LINK, it is read from standard input.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one link, in quotes, or - to read it from standard input")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			link := args[0]
			if link == "-" {
				piped, err := sys.read(link, 2*share.MaxLinkBytes)
				if err != nil {
					return err
				}
				// PowerShell writes UTF-16. If that is damaged, so is the link, which Open says.
				link, _, _ = profile.ReadText(piped.Data)
			}
			state, err := share.Open(link)
			if err != nil {
				return err
			}
			text := func(kind profile.Kind) string { return string(state.Source(kind).Data) }
			return output.write(sys, documents{
				profile: string(state.Profile.Bytes()), table: text(profile.KindMIG), overrides: text(profile.KindOverrides),
			})
		},
	}
	output.add(cmd)
	return cmd
}
