package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/host/stage"
	"github.com/boardsmith-dev/boardsmith/native"
)

// execName is the hidden command through which run starts the user's.
const execName = "exec-staged"

type runFlags struct {
	nodeFlags
	overrides string
}

func runCommand(sys System) *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run -f FILE [flags] [-- COMMAND...]",
		Short: "Run a command, or a shell, on a machine that has the profile's GPUs",
		Long: `Run a command, or a shell, on a machine that has the profile's GPUs, and exit as it does.

The command sees the library, nvidia-smi and the files that 'boardsmith stage'
writes, at the paths where a real node has them. This takes Linux and bubblewrap.
The host's own /dev, /proc, /sys and /var/lib/kubelet stay as they are.

Settings and injected faults go to the file that $MOCK_NVML_OVERRIDES names.
It is private and ends with the command, unless --overrides names one.`,
		Example: "  boardsmith run -f h100.yaml -- gpustat\n  boardsmith run -f h100.yaml --overrides faults.yaml -- nvidia-device-plugin",
		RunE:    func(_ *cobra.Command, args []string) error { return flags.run(sys, args) },
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&flags.overrides, "overrides", "", "the overrides `FILE`, which the command follows and its setters write to")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (f *runFlags) run(sys System, args []string) error {
	node, err := f.node(sys)
	if err != nil {
		return err
	}
	command := stage.Command{Stdin: sys.Stdin, Stdout: sys.Stdout, Stderr: sys.rawStderr}
	if command.Overrides, err = f.overridesPath(sys); err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{cmp.Or(sys.Getenv("SHELL"), "/bin/sh")}
	}
	command.Args = slices.Concat([]string{node.Program, execName}, args)

	signals, stopCatching := stage.CatchSignals()
	defer stopCatching()
	command.Signals = signals
	dir, err := os.MkdirTemp("", "boardsmith-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	staged, err := stage.Write(dir, node, false)
	if err != nil {
		return err
	}
	if staged.Devices == stage.Placeholders && node.Board.Profile.DeviceDefaults.MIG != nil {
		sys.warn(errors.New("the MIG device nodes are empty files, which nvidia-ctk refuses; " +
			"for real ones set TMPDIR to a folder that is not on overlayfs, or run this as root"))
	}
	code, err := staged.Run(command)
	if err == nil && code != 0 {
		return status(code)
	}
	return err
}

// overridesPath returns the absolute path of the file that --overrides names, which need not exist yet.
func (f *runFlags) overridesPath(sys System) (string, error) {
	switch f.overrides {
	case "":
		return "", nil
	case "-":
		return "", errors.New("--overrides has to name a file, since the command follows its changes")
	}
	source, err := native.ReadSource(f.overrides)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(filepath.Dir(f.overrides)); err != nil {
			err = fmt.Errorf("there is no folder for %s: %w", f.overrides, err)
		}
	} else if patches := profile.LoadOverrides(source); err == nil && !patches.Doc.Loads() {
		err = sys.refuse(patches.Doc.Findings)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(f.overrides)
}

func execCommand(sys System) *cobra.Command {
	return &cobra.Command{
		Use: execName + " COMMAND...", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			code, err := stage.Exec(args)
			sys.warn(err)
			return status(cmp.Or(code, int(statusUsage)))
		},
	}
}
