package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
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

// boardFlags names a board: a profile and its MIG table, or a ConfigMap or Helm values that hold them.
type boardFlags struct {
	file, mig string
	// carried is the overrides that came in the same ConfigMap, once the board has been read.
	carried profile.Source
}

func (f *boardFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.file, "file", "f", "", "the profile `FILE`, alone or in a ConfigMap or Helm values; - is standard input")
	cmd.Flags().StringVar(&f.mig, "mig", "", "the MIG table `FILE` (default: NAME.mig.yaml beside the profile)")
}

// open reads the board's documents, whatever they come in. They may be a MIG table alone.
func (f *boardFlags) open(sys System) (*unwrap.Board, error) {
	if f.file == "" {
		return nil, errors.New("name a profile with -f FILE")
	}
	source, err := sys.readSource(f.file)
	if err != nil {
		return nil, err
	}
	table, err := sys.readSource(f.mig)
	if err != nil {
		return nil, err
	}
	board, err := unwrap.Read(source, table)
	if err != nil {
		return nil, err
	}
	if f.carried = board.Overrides; board.Manifest == nil && f.mig == "" && f.file != "-" {
		board.Table, err = native.ReadOptional(profile.SiblingTable(f.file))
	}
	return board, err
}

// read is open for a command that needs a profile.
func (f *boardFlags) read(sys System) (*unwrap.Board, error) {
	board, err := f.open(sys)
	if err == nil && board.Profile.Name == "" {
		return nil, fmt.Errorf("%s is a MIG table, and comes with no profile", board.Table.Name)
	}
	return board, err
}

// load returns the board. If it does not load, load prints why.
func (f *boardFlags) load(sys System) (*profile.Board, error) {
	documents, err := f.read(sys)
	if err != nil {
		return nil, err
	}
	return sys.load(documents)
}

func (sys System) load(documents *unwrap.Board) (*profile.Board, error) {
	board, refusals := documents.Load()
	if board == nil {
		return nil, sys.refuse(refusals)
	}
	return board, nil
}

// overrides returns the overrides in a file, or without one any that came with the board.
func (f *boardFlags) overrides(sys System, path string) (profile.Source, error) {
	if path == "" {
		return f.carried, nil
	}
	return sys.readSource(path)
}

// refuse prints the findings that keep a command from working on its input.
func (sys System) refuse(findings []finding.Finding) error {
	for _, f := range findings {
		fmt.Fprintln(sys.Stderr, f)
	}
	return statusFindings
}
