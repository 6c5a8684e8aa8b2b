package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/parted"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
)

func migCheckCommand(sys System) *cobra.Command {
	var flags migFlags
	var names []string
	cmd := &cobra.Command{
		Use:   "check -f FILE PARTED.yaml",
		Short: "Judge a mig-parted config against the board",
		Long: `Say of each named config in a mig-parted file whether it applies to the board and fits.

The file may also be Kubernetes manifests with the config in a ConfigMap. Exits with 1
if a config that applies cannot be carried out, if none applies, or if one chosen with
--config does not.`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one mig-parted file, as in: boardsmith mig check -f FILE PARTED.yaml")
			}
			gpus, err := flags.gpus(sys)
			if err != nil {
				return err
			}
			source, err := sys.readSource(args[0])
			if err != nil {
				return err
			}
			configs, err := parted.Read(source)
			if err != nil {
				fmt.Fprintln(sys.Stderr, err)
				return statusFindings
			}
			if configs, err = chooseConfigs(configs, names); err != nil {
				return err
			}
			report := newPartedReport(source.Name, gpus, parted.Judge(configs, gpus))
			return flags.print(sys, report, report.failed == 0 && report.fit > 0 && (len(names) == 0 || report.fit == len(configs)))
		},
	}
	flags.add(cmd)
	cmd.Flags().StringArrayVarP(&names, "config", "c", nil, "judge only the config with this `NAME`; may be repeated")
	return cmd
}

func chooseConfigs(configs []parted.Config, names []string) ([]parted.Config, error) {
	var known []string
	for _, config := range configs {
		known = append(known, config.Name)
	}
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if near := suggest.Nearest(name, known); near != "" {
			return nil, fmt.Errorf("the file has no config %s; did you mean %s?", wording.Quote(name), wording.Quote(near))
		}
		return nil, fmt.Errorf("the file has no config %s; leave out --config to see them all", wording.Quote(name))
	}
	return slices.DeleteFunc(configs, func(c parted.Config) bool { return len(names) > 0 && !slices.Contains(names, c.Name) }), nil
}

type partedReport struct {
	File    string         `json:"file"`
	Configs []partedConfig `json:"configs"`

	gpus        []profile.GPU
	fit, failed int
}

type partedConfig struct {
	Name       string         `json:"name"`
	Line       int            `json:"line"`
	Applies    bool           `json:"applies"`
	Fits       bool           `json:"fits"`
	Verdict    parted.Verdict `json:"verdict"`
	Entries    []partedEntry  `json:"entries"`
	Unselected []int          `json:"unselected_gpus,omitempty"`
}

type partedEntry struct {
	Line      int              `json:"line"`
	GPUs      []int            `json:"gpus"`
	Enabled   bool             `json:"mig_enabled"`
	Verdict   parted.Verdict   `json:"verdict"`
	Message   string           `json:"message"`
	Instances []migInstance    `json:"instances,omitempty"`
	Unknown   []parted.Unknown `json:"unknown,omitempty"`
}

func newPartedReport(file string, gpus []profile.GPU, judgements []parted.Judgement) *partedReport {
	r := &partedReport{File: file, gpus: gpus}
	for _, j := range judgements {
		applies := j.Verdict != parted.NotApplicable && j.Verdict != parted.Undecided
		config := partedConfig{j.Name, j.Line, applies, j.Verdict == parted.Fits, j.Verdict, []partedEntry{}, j.Unselected}
		for _, o := range j.Outcomes {
			config.Entries = append(config.Entries, partedEntry{o.Spec.Line, o.GPUs, o.Spec.Enabled, o.Verdict, o.Message, migInstances(o.Plan.Instances), o.Unknown})
		}
		if config.Fits {
			r.fit++
		} else if config.Applies {
			r.failed++
		}
		r.Configs = append(r.Configs, config)
	}
	return r
}

func (r *partedReport) text() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, config := range r.Configs {
		lead := wording.Label(config.Name) + "\t" + strings.ReplaceAll(string(config.Verdict), "-", " ")
		for _, line := range r.details(config) {
			fmt.Fprintf(table, "%s\t%s\n", lead, line)
			lead = "\t"
		}
	}
	table.Flush()
	fmt.Fprintf(&out, "\nConfigs that fit: %d. That fail: %d. That do not apply: %d.\n", r.fit, r.failed, len(r.Configs)-r.fit-r.failed)
	return out.String()
}

func (r *partedReport) details(config partedConfig) (lines []string) {
	if config.Verdict == parted.Undecided {
		return []string{"it has a device-filter; name a profile that sets pci.device_id"}
	}
	if !config.Applies {
		return []string{fmt.Sprintf("its device-filter and devices select no GPU here (device id 0x%08X)", parted.BoardOf(&r.gpus[0]).DeviceID)}
	}
	for _, entry := range config.Entries {
		line := entry.Message
		if len(entry.GPUs) < len(r.gpus) {
			line = gpuIndices(entry.GPUs) + ": " + line
		}
		if entry.Verdict != parted.Fits {
			line = fmt.Sprintf("line %d: %s", entry.Line, line)
		}
		lines = append(lines, line)
	}
	if len(config.Unselected) > 0 {
		lines = append(lines, gpuIndices(config.Unselected)+": not selected")
	}
	return lines
}

func gpuIndices(indices []int) string {
	return "GPU " + strings.ReplaceAll(strings.Trim(fmt.Sprint(indices), "[]"), " ", ",")
}
