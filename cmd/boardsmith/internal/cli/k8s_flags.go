package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/internal/kube/pluginconfig"
)

// machineFlags name a board and its overrides.
type machineFlags struct {
	board     boardFlags
	overrides string
}

func (f *machineFlags) add(cmd *cobra.Command) {
	f.board.add(cmd)
	cmd.Flags().StringVar(&f.overrides, "overrides", "", "the overrides `FILE`, such as one with an injected failure")
}

// surveyed is a machine with what it was started from.
type surveyed struct {
	*kube.Machine
	board   *profile.Board
	options engine.Options
}

func (f *machineFlags) survey(sys System) (s surveyed, err error) {
	if s.board, err = f.board.load(sys); err != nil {
		return s, err
	}
	overrides, err := f.board.overrides(sys, f.overrides)
	if err != nil {
		return s, err
	}
	s.options = cluster.Options(overrides)
	// An answer for the board without its overrides would mislead.
	var fault error
	checked := s.options
	checked.OnFault = func(err error) { fault = err }
	if s.Machine, err = cluster.Machine(s.board, checked); fault != nil {
		sys.warn(fault)
		return s, statusFindings
	}
	return s, err
}

// pluginFlags configure GFD and the device plugin.
type pluginFlags struct{ strategy, configFile string }

func (f *pluginFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.strategy, "mig-strategy", "", "the MIG `STRATEGY`: none, single or mixed (default: the config's, or none)")
	cmd.Flags().StringVar(&f.configFile, "plugin-config", "", "the device plugin's config `FILE`, alone or in a ConfigMap, for time-slicing or MPS")
}

func (f *pluginFlags) config(sys System) (config kube.Config, err error) {
	config.Strategy = kube.StrategyNone
	if f.configFile != "" {
		if config, err = sys.readPluginConfig(f.configFile); err != nil {
			return config, err
		}
	}
	if f.strategy != "" {
		config.Strategy, err = kube.ParseStrategy(f.strategy)
	}
	return config, err
}

func (sys System) readPluginConfig(path string) (kube.Config, error) {
	source, err := sys.readSource(path)
	if err != nil {
		return kube.Config{}, err
	}
	config, findings := pluginconfig.Read(source)
	if config == nil {
		return kube.Config{}, sys.refuse(findings)
	}
	for _, f := range findings {
		fmt.Fprintln(sys.Stderr, f)
	}
	return *config, nil
}

const kubernetesVersionFlag = "kubernetes-version"

// draFlags configure the DRA driver.
type draFlags struct {
	dynamicMIG bool
	version    string
}

func (f *draFlags) add(cmd *cobra.Command, defaultVersion string) {
	cmd.Flags().BoolVar(&f.dynamicMIG, "dynamic-mig", false, "turn on the DRA driver's DynamicMIG, which offers partitionable devices")
	cmd.Flags().StringVar(&f.version, kubernetesVersionFlag, defaultVersion,
		"the cluster's `VERSION`; partitionable devices have one form in 1.34 and another from 1.35 on")
}

func (f *draFlags) config() (kube.DRAConfig, error) {
	inline, err := kube.NeedsInlineCounters(f.version)
	return kube.DRAConfig{DynamicMIG: f.dynamicMIG, InlineCounters: inline}, err
}
