package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
)

func k8sCommand(sys System) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "k8s",
		Short: "Show what Kubernetes will see of a board",
		Long: `Show what Kubernetes will see of a board, as published by GPU Feature Discovery (GFD)
and the device plugin ` + kube.PluginVersion + `, and by the DRA driver ` + kube.DRADriverVersion + `.

What would go wrong is printed on standard error, with the line to change.
The exit status is 1 if the real program would stop.`,
	}
	return group(cmd, k8sLabelsCommand(sys), k8sResourcesCommand(sys), k8sSlicesCommand(sys), k8sNodesCommand(sys))
}

func k8sLabelsCommand(sys System) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "labels -f FILE",
		Short:   "Print the node labels that GFD publishes, as key=value",
		Example: "  boardsmith k8s labels -f a100.yaml --mig-strategy mixed",
	}
	return listing(sys, cmd, func(out io.Writer, m *kube.Machine, config kube.Config) kube.Problems {
		labels, problems := m.Labels(config)
		for _, label := range labels {
			fmt.Fprintln(out, label)
		}
		return problems
	})
}

func k8sResourcesCommand(sys System) *cobra.Command {
	var devices bool
	cmd := &cobra.Command{
		Use:     "resources -f FILE",
		Short:   "Print each resource that the device plugin advertises, and its capacity",
		Example: "  boardsmith k8s resources -f t4.yaml --plugin-config time-slicing.yaml",
	}
	cmd.Flags().BoolVar(&devices, "devices", false, "list each resource's devices, with their replicas, NUMA node and health")
	return listing(sys, cmd, func(out io.Writer, m *kube.Machine, config kube.Config) kube.Problems {
		resources, problems := m.Resources(config)
		for _, r := range resources {
			fmt.Fprintln(out, r.Name, r.Capacity())
			if !devices {
				continue
			}
			for _, d := range r.Devices {
				numaNode := cmp.Or(d.NUMANode.Text, "none")
				fmt.Fprintf(out, "  %s %s replicas=%d numa=%s %s\n", d.Index, d.UUID.Text, r.Replicas, numaNode, d.Health)
			}
		}
		return problems
	})
}

// listing completes a command that prints lines about a machine under the plugin's flags.
func listing(sys System, cmd *cobra.Command, list func(io.Writer, *kube.Machine, kube.Config) kube.Problems) *cobra.Command {
	var machine machineFlags
	var plugin pluginFlags
	machine.add(cmd)
	plugin.add(cmd)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := plugin.config(sys)
		if err != nil {
			return err
		}
		m, err := machine.survey(sys)
		if err != nil {
			return err
		}
		var out strings.Builder
		problems := list(&out, m.Machine, config)
		if _, err := io.WriteString(report.Escaping(sys.Stdout), out.String()); err != nil {
			return err
		}
		return sys.reportProblems(problems)
	}
	return cmd
}

func k8sSlicesCommand(sys System) *cobra.Command {
	var machine machineFlags
	var dra draFlags
	cmd := &cobra.Command{
		Use:     "slices -f FILE",
		Short:   "Print the ResourceSlices that the DRA driver publishes",
		Example: "  boardsmith k8s slices -f h100.yaml --dynamic-mig",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			config, err := dra.config()
			if err != nil {
				return err
			}
			m, err := machine.survey(sys)
			if err != nil {
				return err
			}
			published, problems := m.Slices(config)
			if err := kube.WriteSlices(sys.Stdout, fleet.NameOf(m.board.Doc.Name), published); err != nil {
				return err
			}
			return sys.reportProblems(problems)
		},
	}
	machine.add(cmd)
	dra.add(cmd, "1.35")
	return cmd
}

// nodesFlags describe a cluster.
type nodesFlags struct {
	machine machineFlags
	plugin  pluginFlags
	dra     draFlags
	useDRA  bool
	fleet   fleetFlags
}

func k8sNodesCommand(sys System) *cobra.Command {
	var flags nodesFlags
	cmd := &cobra.Command{
		Use:   "nodes -f FILE",
		Short: "Print a cluster of such nodes, for KWOK or a bare control plane",
		Long: `Print Node objects with GFD's labels and the device plugin's resources, annotated for KWOK.
With --dra, the DeviceClasses and each node's ResourceSlices take the place of the resources.
Nothing is printed if one of the programs would stop.`,
		Example: "  boardsmith k8s nodes -f h100.yaml --nodes 1000 | kubectl create -f -",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.run(sys, cmd) },
	}
	flags.machine.add(cmd)
	flags.plugin.add(cmd)
	flags.dra.add(cmd, "1.34")
	cmd.Flags().BoolVar(&flags.useDRA, "dra", false, "offer the GPUs through the DRA driver, not the device plugin")
	flags.fleet.add(cmd)
	return cmd
}

func (f *nodesFlags) setup(sys System) (setup kube.Setup, err error) {
	switch {
	case f.useDRA && f.plugin != pluginFlags{}:
		return setup, errors.New("--mig-strategy and --plugin-config are the device plugin's, and --dra replaces it; leave them out")
	case f.dra.dynamicMIG && !f.useDRA:
		return setup, errors.New("--dynamic-mig is a feature of the DRA driver; add --dra")
	}
	dra, err := f.dra.config()
	if err != nil {
		return setup, err
	}
	if f.useDRA {
		setup.DRA = &dra
	}
	setup.Config, err = f.plugin.config(sys)
	return setup, err
}

func (f *nodesFlags) run(sys System, cmd *cobra.Command) error {
	setup, err := f.setup(sys)
	if err != nil {
		return err
	}
	m, err := f.machine.survey(sys)
	if err != nil {
		return err
	}
	nodes, err := fleet.New(m.board, f.fleet.options(cmd))
	if err != nil {
		return err
	}
	if err := sys.reportProblems(m.View(setup).Problems); err != nil {
		return err
	}
	if f.dra.dynamicMIG && !cmd.Flags().Changed(kubernetesVersionFlag) {
		fmt.Fprintf(sys.Stderr, "boardsmith: these slices suit Kubernetes %s only; for a later one, give --%s\n",
			f.dra.version, kubernetesVersionFlag)
	}
	return cluster.Write(sys.Stdout, nodes, m.options, setup)
}

// reportProblems prints the problems, and fails if one of them stops a program.
func (sys System) reportProblems(problems kube.Problems) error {
	for _, p := range kube.Merge(problems) {
		fmt.Fprintln(sys.Stderr, p)
	}
	if problems.Fatal() {
		return statusFindings
	}
	return nil
}
