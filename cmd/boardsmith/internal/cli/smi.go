package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/simtime"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/native"
)

type smiFlags struct {
	board                 boardFlags
	layout, at, overrides string
	seed                  int64
}

func smiCommand(sys System) *cobra.Command {
	var flags smiFlags
	cmd := &cobra.Command{
		Use:   "smi -f FILE [flags] [-- ARGS...]",
		Short: "Show what nvidia-smi prints for a profile",
		Long: `Show what nvidia-smi prints for a profile, and exit as it would.
The arguments after -- are nvidia-smi's; '-- -h' lists them.

Called by the name nvidia-smi, through a link or a copy, boardsmith takes those
arguments alone and finds its profile as the library does, by MOCK_NVML_CONFIG.`,
		Example: "  boardsmith smi -f h100.yaml\n  boardsmith smi -f h100.yaml -- -q -d POWER -i 0",
		RunE:    func(_ *cobra.Command, args []string) error { return flags.run(sys, args) },
	}
	flags.board.add(cmd)
	cmd.Flags().StringVar(&flags.layout, "layout", "", fmt.Sprintf("the `LAYOUT`, one of %v (default: that of the driver)", smi.Layouts()))
	cmd.Flags().StringVar(&flags.at, "at", "", "stop the clock at `TIME`: 2026-01-02T15:04:05Z, Unix seconds, or an uptime such as 90s")
	cmd.Flags().Int64Var(&flags.seed, "seed", 0, "seed dynamic metrics and failures with `N`")
	cmd.Flags().StringVar(&flags.overrides, "overrides", "", "the overrides `FILE`, which setters write to")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; nvidia-smi's own arguments go after --; see '%s --help'", err, cmd.CommandPath())
	})
	return cmd
}

func (f *smiFlags) run(sys System, args []string) error {
	layout, err := smi.ParseLayout(f.layout)
	if err != nil {
		return err
	}
	options := engine.Options{Seed: f.seed, Recheck: time.Second}
	if err := setClock(&options, f.at); err != nil {
		return err
	}
	changes := smi.Changes(args)
	if options.Store, err = f.store(sys, changes); err != nil {
		return err
	}
	board, err := f.board.load(sys)
	if err != nil {
		return err
	}
	if carried := f.board.carried; options.Store == nil && carried.Name != "" {
		options.Store = engine.NewMemoryStore(carried.Name, string(carried.Data))
	}
	options.OnFault = sys.warn
	node, err := engine.New(board, options)
	if err != nil {
		return err
	}
	code := sys.runSMI(node, args, layout, f.board.file, f.board.mig, profile.SiblingTable(f.board.file), f.overrides)
	if changes && code == 0 && (f.overrides == "" || f.overrides == "-") {
		fmt.Fprintln(sys.Stderr, "boardsmith: the change was not kept; name a file for it with --overrides FILE")
	}
	if code != 0 {
		return status(code)
	}
	return nil
}

// store returns nil if there are no overrides. Only a setter may name a file
// that does not exist yet.
func (f *smiFlags) store(sys System, changes bool) (engine.Store, error) {
	if f.overrides == "" {
		return nil, nil
	}
	source, err := sys.readSource(f.overrides)
	switch {
	case err != nil && (!changes || !errors.Is(err, os.ErrNotExist)):
		return nil, err
	case f.overrides == "-":
		return engine.NewMemoryStore(source.Name, string(source.Data)), nil
	}
	return native.NewFileStore(f.overrides), nil
}

// setClock stops the clock. An uptime counts from the moment that the page starts at.
func setClock(options *engine.Options, text string) error {
	if text == "" {
		return nil
	}
	at, err := simtime.Parse(text)
	if uptime, durationErr := time.ParseDuration(text); err != nil && durationErr == nil && uptime >= 0 {
		options.Epoch = simtime.Start()
		at, err = options.Epoch.Add(uptime), nil
	}
	if err != nil {
		return fmt.Errorf("--at is %s; give a time such as 2026-01-02T15:04:05Z, Unix seconds, or an uptime such as 90s", wording.Quote(text))
	}
	options.Clock = func() time.Time { return at }
	return nil
}

func (sys System) warn(err error) { fmt.Fprintln(sys.Stderr, "boardsmith:", err) }

func calledAsSMI(program string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe") == "nvidia-smi"
}

// standIn is the whole program when it is called by the name nvidia-smi.
func standIn(sys System, args []string) int {
	layout, err := smi.ParseLayout(sys.Getenv("BOARDSMITH_LAYOUT"))
	if err != nil {
		sys.warn(fmt.Errorf("BOARDSMITH_LAYOUT: %w", err))
		return int(statusUsage)
	}
	// In a driver root, this program lies as deep as the library does, so it leads to the same profile.
	program, _ := os.Executable()
	node, err := native.Open(native.Machine{Getenv: sys.Getenv, Library: program, OnFault: sys.warn})
	if err != nil {
		// As the real program ends over the library.
		sys.warn(err)
		fmt.Fprintln(sys.Stdout, "Failed to initialize NVML: Unknown Error")
		return 255
	}
	return sys.runSMI(node, args, layout)
}
