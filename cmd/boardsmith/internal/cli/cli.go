// Package cli is the boardsmith command, with a file for each subcommand.
package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/internal/version"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// System is what the command takes from its process.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string

	// stdinRead is set once a file has come from Stdin.
	stdinRead *bool
	// rawStderr is Stderr as it was given. Run makes Stderr itself escape what a
	// terminal would act on, since messages hold file names and other users' text.
	rawStderr io.Writer
}

// status ends a command that has already said what there is to say.
type status int

const (
	statusFindings status = 1 // findings, or a negative verdict
	statusUsage    status = 2 // usage or I/O
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs the command and returns its exit status. args[0] is the name that
// it was called by.
func Run(args []string, sys System) int {
	sys.rawStderr, sys.Stderr = sys.Stderr, report.Escaping(sys.Stderr)
	if calledAsSMI(args[0]) {
		return standIn(sys, args[1:])
	}
	sys.stdinRead = new(bool)
	root := &cobra.Command{
		Use:           "boardsmith",
		Short:         "Check, preview and share GPU board profiles for a mock NVML",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		compareCommand(sys),
		exportCommand(sys),
		fingerprintCommand(sys),
		importCommand(sys),
		k8sCommand(sys),
		newCommand(sys),
		migCommand(sys),
		runCommand(sys),
		execCommand(sys),
		schemaCommand(sys),
		smiCommand(sys),
		shareCommand(sys),
		stageCommand(sys),
		openCommand(sys),
		validateCommand(sys),
		wireCommand(sys),
	)
	root.SetArgs(args[1:])
	root.SetIn(sys.Stdin)
	root.SetOut(sys.Stdout)
	root.SetErr(sys.Stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	err := root.Execute()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[status](err); ok {
		return int(code)
	}
	fmt.Fprintln(sys.Stderr, "boardsmith:", err)
	return int(statusUsage)
}

// group gives cmd its subcommands, one of which has to be named.
func group(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	var names []string
	for _, subcommand := range subcommands {
		names = append(names, subcommand.Name())
	}
	cmd.AddCommand(subcommands...)
	// After a missing or misspelt command, that is the fault to name, and not its flags.
	cmd.Args, cmd.FParseErrWhitelist.UnknownFlags = cobra.ArbitraryArgs, true
	cmd.RunE = func(*cobra.Command, []string) error {
		return fmt.Errorf("%s takes one of the commands %s; see '%s --help'", cmd.Name(), wording.List(names, "and"), cmd.CommandPath())
	}
	return cmd
}
