package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/internal/host/stage"
	"github.com/boardsmith-dev/boardsmith/native"
)

// nodeFlags names what stage and run put on a node.
type nodeFlags struct {
	board   boardFlags
	library string
}

func (f *nodeFlags) add(cmd *cobra.Command) {
	f.board.add(cmd)
	cmd.Flags().StringVar(&f.library, "library", "", "the libnvidia-ml.so.1 `FILE` (default: the one that came with boardsmith)")
}

func (f *nodeFlags) node(sys System) (node stage.Node, err error) {
	if err := stage.Supported(); err != nil {
		return node, err
	}
	documents, err := f.board.read(sys)
	if err != nil {
		return node, err
	}
	if node.Board, err = sys.load(documents); err != nil {
		return node, err
	}
	// As for the library, a cluster topology may lie beside the profile.
	if documents.Manifest == nil && f.board.file != "-" {
		if documents.Topology, err = native.ReadOptional(filepath.Join(filepath.Dir(f.board.file), "topology.yaml")); err != nil {
			return node, err
		}
	}
	node.Overrides, node.Topology = string(documents.Overrides.Data), string(documents.Topology.Data)
	if node.Program, err = os.Executable(); err != nil {
		return node, err
	}
	node.Library, err = stage.FindLibrary(f.library, node.Program)
	return node, err
}

func stageCommand(sys System) *cobra.Command {
	var (
		flags nodeFlags
		dir   string
		force bool
	)
	cmd := &cobra.Command{
		Use:   "stage -f FILE -o DIR",
		Short: "Write the host files that GPU software reads besides NVML",
		Long: `Write the host files that GPU software reads besides NVML: the PCI tree,
mig-minors, /proc/modules and the device nodes. DIR is also a driver root, with
the library, nvidia-smi and the profile.

Mount its parts into a container or a virtual machine. To run a program on this
machine, 'boardsmith run' stages and mounts them for you.`,
		Example: "  boardsmith stage -f h100.yaml -o node\n  node/usr/bin/nvidia-smi -L",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if dir == "" || dir == "-" {
				return errors.New("name the folder to write with -o DIR")
			}
			node, err := flags.node(sys)
			if err != nil {
				return err
			}
			staged, err := stage.Write(dir, node, force)
			if errors.Is(err, stage.ErrStaged) {
				return fmt.Errorf("%w; choose another folder, or replace it with --force", err)
			} else if err != nil {
				return err
			}
			fmt.Fprintln(sys.Stderr, "Staged the node in", dir)
			const advice = "repeat this under sudo, with --force."
			switch staged.Devices {
			case stage.Unnumbered:
				fmt.Fprintln(sys.Stderr, "The device nodes are numbered 0, 0. Only root can give them the driver's numbers:", advice)
			case stage.Placeholders:
				fmt.Fprintln(sys.Stderr, "The device nodes are empty files, which nvidia-ctk refuses. Real ones need root:", advice)
			}
			return nil
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write to `DIR`, which has to be empty or not exist")
	cmd.Flags().BoolVar(&force, "force", false, "replace a node that was staged in DIR before")
	return cmd
}
