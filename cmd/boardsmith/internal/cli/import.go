package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func importCommand(sys System) *cobra.Command {
	var output outputFlags
	options := capture.Options{KnownTable: profiles.TableFor}
	cmd := &cobra.Command{
		Use:   "import CAPTURE... -o FILE",
		Short: "Make a profile from the output of a real nvidia-smi",
		Long: "Make a profile from the output of a real nvidia-smi.\n\n" +
			"It reads -q -x or -q, mig -lgip, -lgipp, -lcip, -lgi and -lci, topo -m and nvlink -s,\n" +
			"from one file or several and in any order. The report lists what was inferred or\n" +
			"cannot be held; each line of it is also a comment in the YAML.",
		Example: "  nvidia-smi -q -x | boardsmith import - -o node.yaml\n" +
			"  boardsmith import query.xml lgip.txt lgipp.txt topo.txt -o node.yaml",
		RunE: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name the files that hold nvidia-smi's output, or - for standard input")
			}
			files := make([]profile.Source, len(paths))
			for i, path := range paths {
				var err error
				if files[i], err = sys.read(path, capture.MaxBytes); err != nil {
					return err
				}
			}
			captured, err := capture.Read(files...)
			if err != nil {
				return err
			}
			result, err := captured.Import(options)
			if err != nil {
				return err
			}
			if err := output.write(sys, documents{profile: result.Profile, table: result.Table}); err != nil {
				return err
			}
			report := sys.Stdout
			if output.file == "-" {
				report = sys.Stderr
			}
			for _, note := range result.Report {
				fmt.Fprintln(report, note)
			}
			return nil
		},
	}
	output.add(cmd)
	cmd.Flags().BoolVar(&options.KeepIdentifiers, "keep-identifiers", false, "keep UUIDs, serial numbers and process names")
	return cmd
}
