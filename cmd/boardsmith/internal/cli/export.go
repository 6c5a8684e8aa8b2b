package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/export"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/native"
)

type exportFlags struct {
	board                     boardFlags
	fleet                     fleetFlags
	format, output, overrides string
	force, allowErrors        bool
}

func exportCommand(sys System) *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export -f FILE --format profile|helm|configmap [--nodes N -o DIR]",
		Short: "Write a board as it is installed, for one node or a fleet",
		Long: `Write a board as one file with its MIG table inside, to standard output:

  profile    the profile, with its comments and the table's
  helm       values for Mokka's chart, with the command that installs them
  configmap  a ConfigMap for kubectl apply, as fake-gpu-operator reads it

With --nodes, DIR gets a file for each node, and topology.yaml if the board has an
NVLink fabric that spans nodes. The same command always writes the same identifiers.

The board is checked first, and one with errors is not exported. Overrides are no
part of an export: those that go with the board are named on standard error.`,
		Example: "  boardsmith export -f h100.yaml --format helm > h100.values.yaml\n" +
			"  boardsmith export -f gb200.yaml --format helm --nodes 36 -o racks",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(sys, cmd) },
	}
	flags.board.add(cmd)
	flags.fleet.add(cmd)
	set := cmd.Flags()
	set.StringVar(&flags.format, "format", string(export.Profile), "the `FORMAT`: "+strings.Join(export.Formats(), ", "))
	set.StringVarP(&flags.output, "output", "o", "", "write the nodes' files into `DIR`; without --nodes, the one file to write")
	set.StringVar(&flags.overrides, "overrides", "", "the overrides `FILE` to name what is left out of (default: any beside the profile)")
	set.BoolVar(&flags.force, "force", false, "overwrite files that exist")
	set.BoolVar(&flags.allowErrors, "allow-errors", false, "export a board that has errors, if it loads")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(export.Formats(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (f *exportFlags) run(sys System, cmd *cobra.Command) error {
	toStdout := f.output == "" || f.output == "-"
	switch {
	case !slices.Contains(export.Formats(), f.format):
		return fmt.Errorf("there is no format %s; choose one of %s", wording.Quote(f.format), strings.Join(export.Formats(), ", "))
	case f.fleet.given(cmd) && toStdout:
		return errors.New("each node gets a file of its own; name a folder for them with -o DIR")
	}
	documents, err := f.board.read(sys)
	if err != nil {
		return err
	}
	board, err := sys.load(documents)
	if err != nil {
		return err
	}
	if err := f.review(sys, documents); err != nil {
		return err
	}
	if f.fleet.given(cmd) {
		return f.writeFleet(sys, board, f.fleet.options(cmd))
	}
	format, name := export.Format(f.format), cmp.Or(f.fleet.Name, fleet.NameOf(board.Doc.Name))
	fileName := filepath.Base(f.output)
	if toStdout {
		fileName = format.FileName(name)
	}
	file, err := export.BoardAs(board, format, name, fileName)
	if err != nil {
		return err
	}
	if toStdout {
		_, err = sys.Stdout.Write(file.Data)
		return err
	}
	if err := f.checkPlaces(f.output); err != nil {
		return err
	}
	table := profile.SiblingTable(f.output)
	if _, err := os.Stat(table); err == nil && format == export.Profile {
		return fmt.Errorf("%s would pass for a second MIG table of %s; choose another name", table, f.output)
	}
	return atomicfile.Write(f.output, file.Data, 0o644)
}

// review prints what is wrong with the board and what of it does not travel, and fails on errors.
func (f *exportFlags) review(sys System, documents *unwrap.Board) error {
	found := check.Run(check.Input{Profile: documents.Profile, Table: documents.Table}).Findings
	if documents.Manifest != nil && f.board.mig == "" {
		found = documents.Manifest.Check()
	}
	for _, one := range found {
		if one.Severity != finding.Hint || export.LosesMIG(one) {
			fmt.Fprintln(sys.Stderr, one)
		}
	}
	if n := finding.Count(found, finding.Error); n > 0 && !f.allowErrors {
		const advice = "see 'boardsmith validate', or add --allow-errors"
		sys.warn(fmt.Errorf("the board has %s, so it is not exported; %s", wording.Count(n, "error"), advice))
		return statusFindings
	}
	if topology := documents.Topology; topology.Name != "" {
		sys.warn(fmt.Errorf("the topology in %s is not exported; --nodes writes a new one", documents.File.Name))
	}
	if documents.Manifest != nil {
		if note := export.OtherValues(documents.File); note != "" {
			sys.warn(errors.New(note))
		}
	}
	overrides, err := f.findOverrides(sys)
	for _, source := range overrides {
		if note := export.LeftBehind(source); note != "" {
			sys.warn(errors.New(note))
		}
	}
	return err
}

// findOverrides returns those that are named or came with the board, or else those beside its file.
func (f *exportFlags) findOverrides(sys System) (found []profile.Source, err error) {
	source, err := f.board.overrides(sys, f.overrides)
	if err != nil || source.Name != "" || f.board.file == "-" {
		return []profile.Source{source}, err
	}
	own := strings.TrimSuffix(profile.SiblingTable(f.board.file), ".mig.yaml") + ".overrides.yaml"
	for _, path := range []string{own, filepath.Join(filepath.Dir(own), "overrides.yaml")} {
		if source, err = native.ReadOptional(path); err != nil {
			return nil, err
		}
		if _, ours := check.Detect(source); ours {
			found = append(found, source)
		}
	}
	return found, nil
}

// checkPlaces refuses paths that are taken, before any file is written.
func (f *exportFlags) checkPlaces(paths ...string) error {
	for _, path := range paths {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
		if !f.force {
			return fmt.Errorf("%s exists; choose another place, or overwrite it with --force", path)
		}
	}
	return nil
}

func (f *exportFlags) writeFleet(sys System, board *profile.Board, options fleet.Options) error {
	files, err := export.NewFleet(board, export.Format(f.format), options)
	if err != nil {
		return err
	}
	paths := files.Names()
	for i, name := range paths {
		paths[i] = filepath.Join(f.output, name)
	}
	if err := f.checkPlaces(paths...); err != nil {
		return err
	}
	if err := os.MkdirAll(f.output, 0o755); err != nil {
		return err
	}
	write := os.WriteFile // new files have no content to lose, and need not wait for the disk
	if f.force {
		write = atomicfile.Write
	}
	for file, err := range files.Files() {
		if err == nil {
			err = write(filepath.Join(f.output, file.Name), file.Data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	written := wording.Count(options.Size, "node")
	if len(paths) > options.Size {
		written += " and " + export.TopologyName
	}
	fmt.Fprintf(sys.Stderr, "Wrote %s to %s\n", written, f.output)
	if next := filepath.Join(f.output, files.NextName()); !slices.Contains(paths, next) {
		if _, err := os.Lstat(next); err == nil {
			sys.warn(fmt.Errorf("%s and any later nodes are left from a larger fleet; remove them unless they are still wanted", next))
		}
	}
	return nil
}
