package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

type validateFlags struct {
	format, color, mig, stdinName          string
	strict, fix, quiet, skipUnknown, fleet bool
}

var colorChoices = []string{"auto", "always", "never"}

func validateCommand(sys System) *cobra.Command {
	var flags validateFlags
	cmd := &cobra.Command{
		Use:   "validate [flags] FILE|DIR...",
		Short: "Check profiles, MIG tables, overrides and cluster topologies",
		Long: "Check profiles, MIG tables, overrides and cluster topologies, alone or inside a ConfigMap or Helm values.\n" +
			"Each file's kind is recognised by its content. A directory is searched for them, and - is standard input.\n\n" +
			"The exit status is 1 if there are errors, or with --strict warnings, and 2 if a file cannot be read.\n" +
			"To silence a warning, end its line with: # boardsmith: ignore RULE",
		Example: "  boardsmith validate h100.yaml\n" +
			"  boardsmith validate --strict --format github profiles/\n" +
			"  boardsmith validate --fleet nodes/\n" +
			"  helm template ./chart | boardsmith validate -",
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(_ *cobra.Command, args []string) error { return flags.run(sys, args) },
	}
	set := cmd.Flags()
	set.StringVar(&flags.format, "format", "text", "print findings as `FORMAT`: "+strings.Join(report.Formats(), ", "))
	set.BoolVar(&flags.strict, "strict", false, "fail on warnings too")
	set.BoolVar(&flags.fix, "fix", false, "apply the safe fixes of errors and warnings, in place; standard input goes to standard output")
	set.StringVar(&flags.mig, "mig", "", "the MIG table `FILE` (default: NAME.mig.yaml beside each profile)")
	set.BoolVarP(&flags.quiet, "quiet", "q", false, "leave out hints")
	set.BoolVar(&flags.skipUnknown, "skip-unknown", false, "pass over named files of no known kind, as in a directory")
	set.BoolVar(&flags.fleet, "fleet", false, "take the profiles for the nodes of one cluster, and report identifiers that two share")
	set.StringVar(&flags.color, "color", "auto", "use colour `WHEN`: "+strings.Join(colorChoices, ", "))
	set.StringVar(&flags.stdinName, "stdin-filename", stdinName, "what findings call standard input")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("color", cobra.FixedCompletions(colorChoices, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.MarkFlagFilename("mig", "yaml", "yml", "json")
	return cmd
}

func (f *validateFlags) run(sys System, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name a file or a directory to check, or - for standard input")
	case !slices.Contains(report.Formats(), f.format):
		return fmt.Errorf("there is no format %q; choose one of %s", f.format, strings.Join(report.Formats(), ", "))
	case !slices.Contains(colorChoices, f.color):
		return fmt.Errorf("--color is one of %s, not %q", strings.Join(colorChoices, ", "), f.color)
	}
	v := &validation{sys: sys, flags: f, files: map[string]*checkedFile{}}
	for _, arg := range args {
		v.collect(arg)
	}
	jobs, err := v.plan()
	if err != nil {
		return err
	}
	if len(jobs) == 0 && v.failed {
		return statusUsage
	}
	if !v.found && !f.skipUnknown {
		_ = sys.refuse(v.check(jobs).Findings) // what was passed over, and why
		return fmt.Errorf("found no profile, MIG table, overrides or cluster topology in %s", report.Printable(strings.Join(args, ", ")))
	}
	result := v.check(jobs)
	if f.quiet {
		result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool {
			return f.Severity == finding.Hint && f.Rule != ruleid.NotChecked
		})
	}
	out := sys.Stdout
	if piped := v.files["-"]; f.fix && piped != nil {
		if _, err := sys.Stdout.Write(piped.Data); err != nil {
			return err
		}
		out = sys.rawStderr
	}
	result.Color = f.color == "always" || f.color == "auto" && sys.wantsColor(out)
	switch err := result.Write(out, f.format); {
	case err != nil:
		return err
	case v.failed:
		return statusUsage
	case finding.Count(result.Findings, finding.Error) > 0, f.strict && finding.Count(result.Findings, finding.Warning) > 0:
		return statusFindings
	}
	return nil
}

// wantsColor reports whether out is a terminal whose user has not declined colour.
func (sys System) wantsColor(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && sys.Getenv("NO_COLOR") == "" && sys.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}
