package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
)

func migLayoutsCommand(sys System) *cobra.Command {
	var flags migFlags
	var only []string
	var byPosition bool
	cmd := &cobra.Command{
		Use:   "layouts -f FILE",
		Short: "List every layout that leaves no room, one to a line",
		Long: `List every layout that leaves no room, one to a line.

Layouts that differ only in position count as one, and its line can be passed to
"boardsmith mig fit". With --by-position each arrangement is listed, as PROFILE@START.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, table, err := flags.table(sys)
			if err != nil {
				return err
			}
			if table, err = narrowTable(table, migWords(table, only)); err != nil {
				return err
			}
			report := &layoutsReport{ByPosition: byPosition, Layouts: [][]migInstance{}}
			if !byPosition {
				report.layouts = table.Maximal()
			} else if report.layouts, err = table.MaximalByPosition(); err != nil {
				fmt.Fprintf(sys.Stderr, "%v; leave out --by-position, or choose profiles with --only\n", err)
				return statusFindings
			}
			for _, layout := range report.layouts {
				report.Layouts = append(report.Layouts, migInstances(layout))
			}
			return flags.print(sys, report, true)
		},
	}
	flags.add(cmd)
	flags.addGPU(cmd)
	cmd.Flags().StringSliceVar(&only, "only", nil, "consider just these `PROFILES`, separated by commas")
	cmd.Flags().BoolVar(&byPosition, "by-position", false, fmt.Sprintf("list each arrangement, up to %d", mig.MaxLayouts))
	return cmd
}

func narrowTable(table *mig.Table, names []string) (*mig.Table, error) {
	if len(names) == 0 {
		return table, nil
	}
	rows := make([]*mig.Row, len(names))
	for i, name := range names {
		if rows[i] = migRow(table, name); rows[i] == nil {
			return nil, errors.New("--only: " + noSuchProfile(table, name))
		}
	}
	return table.Only(rows), nil
}

type layoutsReport struct {
	ByPosition bool            `json:"by_position"`
	Layouts    [][]migInstance `json:"layouts"`

	layouts []mig.Layout
}

func (r *layoutsReport) text() string {
	var out strings.Builder
	for _, layout := range r.layouts {
		if !r.ByPosition {
			rows := layout.Rows()
			slices.SortFunc(rows, mig.Larger)
			out.WriteString(migNames(rows, " ") + "\n")
			continue
		}
		words := make([]string, len(layout))
		for i, instance := range layout {
			words[i] = fmt.Sprintf("%s@%d", instance.Row, instance.Start)
		}
		out.WriteString(strings.Join(words, " ") + "\n")
	}
	return out.String()
}
