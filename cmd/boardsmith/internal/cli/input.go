package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/native"
)

// stdinName is what findings call standard input.
const stdinName = "<stdin>"

// readSource reads a YAML file, or standard input for "-". An empty path
// gives the zero Source.
func (sys System) readSource(path string) (profile.Source, error) {
	switch path {
	case "":
		return profile.Source{}, nil
	case "-":
		data, err := io.ReadAll(io.LimitReader(sys.Stdin, profile.MaxDocumentBytes+1))
		return profile.Source{Name: stdinName, Data: data}, err
	}
	return native.ReadSource(path)
}

// boardFlags names a profile and its MIG table.
type boardFlags struct{ file, mig string }

func (f *boardFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "the profile `FILE`, or - for standard input")
	cmd.Flags().StringVar(&f.mig, "mig", "", "the MIG table `FILE` (default: NAME.mig.yaml beside the profile)")
}

// read returns the profile and its table, which is the zero Source if there is none.
func (f *boardFlags) read(sys System) (source, table profile.Source, err error) {
	if f.file == "" {
		return source, table, errors.New("name a profile with -f FILE")
	}
	if source, err = sys.readSource(f.file); err != nil {
		return source, table, err
	}
	if f.mig != "" || f.file == "-" {
		table, err = sys.readSource(f.mig)
	} else {
		table, err = native.ReadOptional(profile.SiblingTable(f.file))
	}
	return source, table, err
}

// load returns the board. If it does not load, load prints why.
func (f *boardFlags) load(sys System) (*profile.Board, error) {
	source, table, err := f.read(sys)
	if err != nil {
		return nil, err
	}
	board := profile.Load(source, table)
	if !board.Loads() {
		return nil, sys.refuse(board.Findings())
	}
	return board, nil
}

// refuse prints the findings that keep a command from working on its input.
func (sys System) refuse(findings []finding.Finding) error {
	for _, f := range findings {
		fmt.Fprintln(sys.Stderr, f)
	}
	return statusFindings
}
