package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
)

func compareCommand(sys System) *cobra.Command {
	var (
		hosts      [2]hostFlags
		policyFile string
		exact      bool
	)
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Decide whether two machines count as one box, and list the readings that differ",
		Long: "Decide whether two machines count as one box, and list the readings that differ.\n\n" +
			"A and B are each a profile (alone, or in a ConfigMap or Helm values), a link, a capture of\n" +
			"nvidia-smi -q -x, a fingerprint or a benchmark gate record. The exit status is 0 for one\n" +
			"box and 1 otherwise; what a side does not report is undecidable, never a pass.",
		Example: "  boardsmith compare here.json there.json --policy HARDWARE.toml\n" +
			"  boardsmith compare node.yaml query.xml --mem-a 2TiB --mem-b meminfo.txt --chassis-a 40 --chassis-b 43",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[0] == "-" && args[1] == "-" {
				return errors.New("name two things to compare, of which one may be - for standard input")
			}
			policy, err := sys.readPolicy(policyFile)
			if err != nil {
				return err
			}
			policy.Exact = exact
			var sides [2]*equivalence.Subject
			for i, arg := range args {
				if sides[i], err = sys.readSubject(arg); err != nil {
					return err
				}
				if err := hosts[i].apply(sys, &sides[i].Fingerprint); err != nil {
					return err
				}
			}
			verdict := equivalence.Judge(sides[0].Fingerprint, sides[1].Fingerprint, policy)
			var out strings.Builder
			printVerdict(&out, verdict, sides)
			if sides[0].Readings != nil && sides[1].Readings != nil {
				printComparison(&out, capture.Compare(sides[0].Readings, sides[1].Readings))
			}
			if _, err := io.WriteString(report.Escaping(sys.Stdout), out.String()); err != nil {
				return err
			}
			if !verdict.OneBox() {
				return statusFindings
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&policyFile, "policy", "",
		"take the tolerances from this HARDWARE.toml `FILE` (default: clock 1%, memory 5%, chassis 15 °C)")
	cmd.Flags().BoolVar(&exact, "exact", false, "also compare the whole driver version and the VBIOS")
	hosts[0].add(cmd, "-a", "A's host")
	hosts[1].add(cmd, "-b", "B's host")
	return cmd
}

func (sys System) readPolicy(path string) (equivalence.Policy, error) {
	if path == "" {
		return equivalence.DefaultPolicy(), nil
	}
	source, err := sys.readSource(path)
	if err != nil {
		return equivalence.Policy{}, err
	}
	policy, declared, err := equivalence.ReadPolicy(source)
	if err == nil && !declared {
		fmt.Fprintf(sys.Stderr, "%s has no benchmarks.limits, so the default tolerances apply\n", source.Name)
	}
	return policy, err
}

// printColumns aligns rows of cells, with no spaces at the ends of lines.
func printColumns(w io.Writer, rows [][]string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, "  "+strings.Join(row, "\t"))
	}
	columns.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

func printVerdict(w io.Writer, verdict equivalence.Verdict, sides [2]*equivalence.Subject) {
	fmt.Fprintf(w, "%v\n\n", verdict)
	rows := [][]string{{"", "", fmt.Sprintf("A (%s)", sides[0].Kind), fmt.Sprintf("B (%s)", sides[1].Kind), ""}}
	var flags []string
	for _, check := range verdict {
		rows = append(rows, []string{string(check.Outcome), check.Title, cmp.Or(check.A, "-"), cmp.Or(check.B, "-"), check.Detail})
		if flag, ok := map[string]string{"mem_total_kb": "--mem-", "hottest_chassis_c": "--chassis-"}[check.Field]; ok {
			for i, value := range []string{check.A, check.B} {
				if value == "" {
					flags = append(flags, flag+"ab"[i:i+1])
				}
			}
		}
	}
	printColumns(w, rows)
	if flags != nil {
		fmt.Fprintf(w, "\nSupply the hosts' figures with %s.\n", strings.Join(flags, ", "))
	}
}

func printComparison(w io.Writer, c capture.Comparison) {
	fmt.Fprintf(w, "\n%d of %d static readings match\n", c.Matched, c.Compared)
	if len(c.Differences) > 0 {
		rows := [][]string{{"Reading", "GPUs", "A", "B"}}
		for _, d := range c.Differences {
			rows = append(rows, []string{d.Reading, d.Where(), d.A, d.B})
		}
		fmt.Fprintln(w)
		printColumns(w, rows)
	}
	if len(c.NotHeld) > 0 {
		fmt.Fprintf(w, "\nNot counted, since no profile can hold them:\n  %s\n", strings.Join(c.NotHeld, "\n  "))
	}
}
