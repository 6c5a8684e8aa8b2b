package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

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
	if path == "" {
		return profile.Source{}, nil
	}
	return sys.read(path, profile.MaxDocumentBytes)
}

// read reads a file, or standard input for "-". Past the limit it reads just
// enough for that to be reported.
func (sys System) read(path string, limit int64) (profile.Source, error) {
	name, reader := stdinName, sys.Stdin
	switch {
	case path != "-":
		file, err := os.Open(path)
		if err != nil {
			return profile.Source{}, err
		}
		defer file.Close()
		name, reader = path, file
	case *sys.stdinRead:
		return profile.Source{}, errors.New("only one file can come from standard input")
	default:
		*sys.stdinRead = true
	}
	data, err := io.ReadAll(io.LimitReader(reader, limit+1))
	return profile.Source{Name: name, Data: data}, err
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
