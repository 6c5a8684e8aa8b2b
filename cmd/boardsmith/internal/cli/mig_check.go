package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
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

The file may also be Kubernetes manifests with the config in a ConfigMap. Profiles go by
the names that mig-parted computes from their memory. GPUs that an entry names and the
board lacks are judged as more of the same kind.

Exits with 1 if mig-parted would refuse the file, if a config fails or cannot be decided,
if none applies, or if one chosen with --config does not. With --strict a warning fails too.`,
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
			passed := report.failed+report.undecided == 0 && report.fit > 0
			if len(names) > 0 {
				passed = report.fit == len(configs)
			}
			return flags.print(sys, report, passed && (!flags.strict || report.warnings == 0))
		},
	}
	flags.add(cmd)
	flags.addStrict(cmd)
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
	// Note says what could not be judged.
	Note string `json:"note,omitempty"`

	gpus                             []profile.GPU
	fit, failed, undecided, warnings int
}

type partedConfig struct {
	Name       string           `json:"name"`
	Line       int              `json:"line"`
	Applies    bool             `json:"applies"`
	Fits       bool             `json:"fits"`
	Verdict    parted.Verdict   `json:"verdict"`
	Entries    []partedEntry    `json:"entries"`
	Problems   []parted.Problem `json:"problems,omitempty"`
	Unselected []int            `json:"unselected_gpus,omitempty"`
	Assumed    []int            `json:"assumed_gpus,omitempty"`
}

type partedEntry struct {
	Line      int              `json:"line"`
	GPUs      []int            `json:"gpus"`
	Enabled   bool             `json:"mig_enabled"`
	Verdict   parted.Verdict   `json:"verdict"`
	Message   string           `json:"message"`
	Warning   string           `json:"warning,omitempty"`
	Instances []migInstance    `json:"instances,omitempty"`
	Unknown   []parted.Unknown `json:"unknown,omitempty"`
}

func newPartedReport(file string, gpus []profile.GPU, judgements []parted.Judgement) *partedReport {
	r := &partedReport{File: file, gpus: gpus}
	if slices.ContainsFunc(gpus, func(gpu profile.GPU) bool { return migtext.MemoryOf(&gpu.Device) == 0 }) {
		r.Note = "The board gives no memory size, so profiles go by the table's names. mig-parted computes its own, which may differ."
	}
	for _, j := range judgements {
		config := partedConfig{
			Name: j.Name, Line: j.Line, Verdict: j.Verdict, Fits: j.Verdict == parted.Fits,
			Applies: j.Verdict != parted.NotApplicable && j.Verdict != parted.Undecided,
			Entries: []partedEntry{}, Problems: j.Problems, Unselected: j.Unselected, Assumed: j.Assumed,
		}
		for _, o := range j.Outcomes {
			config.Entries = append(config.Entries, partedEntry{
				Line: o.Spec.Line, GPUs: o.GPUs, Enabled: o.Spec.Enabled, Verdict: o.Verdict, Message: o.Message,
				Warning: o.Warning, Instances: migInstances(o.Plan.Instances), Unknown: o.Unknown,
			})
			if o.Warning != "" {
				r.warnings++
			}
		}
		switch {
		case config.Fits:
			r.fit++
		case config.Applies:
			r.failed++
		case config.Verdict == parted.Undecided:
			r.undecided++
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
	other := len(r.Configs) - r.fit - r.failed - r.undecided
	fmt.Fprintf(&out, "\nConfigs that fit: %d. That fail: %d. That do not apply: %d.", r.fit, r.failed, other)
	if r.undecided > 0 {
		fmt.Fprintf(&out, " Undecided: %d.", r.undecided)
	}
	if r.warnings > 0 {
		fmt.Fprintf(&out, " Warnings: %d.", r.warnings)
	}
	if r.Note != "" {
		out.WriteString("\n" + r.Note)
	}
	return out.String() + "\n"
}

func (r *partedReport) details(config partedConfig) (lines []string) {
	if config.Verdict == parted.Undecided {
		return []string{"it has a device-filter; name a profile that sets pci.device_id"}
	}
	if !config.Applies {
		id := parted.BoardOf(&r.gpus[0]).DeviceID
		return []string{fmt.Sprintf("its device-filter and devices select no GPU here (device id 0x%08X)", id)}
	}
	for _, entry := range config.Entries {
		line := entry.Message
		if len(entry.GPUs) < len(r.gpus)+len(config.Assumed) {
			line = parted.GPUList(entry.GPUs) + ": " + line
		}
		if entry.Verdict != parted.Fits {
			line = fmt.Sprintf("line %d: %s", entry.Line, line)
		}
		lines = append(lines, line)
		if entry.Warning != "" {
			lines = append(lines, fmt.Sprintf("line %d: warning: %s", entry.Line, entry.Warning))
		}
	}
	for _, problem := range config.Problems {
		lines = append(lines, fmt.Sprintf("line %d: %s", problem.Line, problem.Message))
	}
	if len(config.Unselected) > 0 && len(config.Entries) > 0 {
		lines = append(lines, parted.GPUList(config.Unselected)+": not selected")
	}
	if len(config.Assumed) > 0 {
		lines = append(lines, fmt.Sprintf("%s: judged as more of the same kind as GPU %d, since the board has only %s",
			parted.GPUList(config.Assumed), len(r.gpus)-1, wording.Count(len(r.gpus), "GPU")))
	}
	return lines
}
