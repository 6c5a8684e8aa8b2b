package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migengines"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/parted"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func migFitCommand(sys System) *cobra.Command {
	var flags migFlags
	var pinned []string
	var declared bool
	cmd := &cobra.Command{
		Use:   "fit -f FILE PROFILE...",
		Short: "Give a placement and a creation order for some profiles, or say why none exists",
		Long: `Give a placement and a creation order for some profiles, or say why none exists.

A PROFILE is a name such as 3g.20gb or 1c.3g.20gb, or a published id such as 9.
Repeat it, or write 2x3g.20gb, for several. The GPU starts empty unless --used or
--declared says otherwise. Exits with 1 if the profiles do not fit, or with
--strict if they claim more decoders or other engines than the GPU has.`,
		Example: "  boardsmith mig fit -f a100.yaml 3g.20gb 2g.10gb 2x1g.5gb\n  boardsmith mig fit -f a100.yaml --used 1g.5gb@2 4g.20gb",
		RunE: func(_ *cobra.Command, args []string) error {
			block, table, err := flags.table(sys)
			if err != nil {
				return err
			}
			words := migWords(table, args)
			if len(words) == 0 && len(pinned) == 0 && !declared {
				return errors.New("name the profiles to fit, as in: boardsmith mig fit -f FILE 3g.20gb 2x1g.5gb")
			}
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "@") && migRow(table, word) == nil }) {
				return errors.New("an instance with a start goes after --used, as in: --used 3g.20gb@4")
			}
			var start mig.Declared
			if declared {
				start = table.Apply(block)
			}
			used, err := pinInstances(table, start.Layout, migWords(table, pinned))
			if err != nil {
				return err
			}
			report := &fitReport{Used: migInstances(used), Instances: []migInstance{}, Reason: declaredFault(table, start)}
			if report.Reason == "" {
				report.solve(table, flags.gpu, used, words)
			}
			return flags.print(sys, report, report.Fits && (!flags.strict || report.Warning == ""))
		},
	}
	flags.add(cmd)
	flags.addGPU(cmd)
	flags.addStrict(cmd)
	cmd.Flags().StringSliceVar(&pinned, "used", nil, "instances that are already there, each as `PROFILE@START`")
	cmd.Flags().BoolVar(&declared, "declared", false, "start from the layout that the profile declares for the GPU")
	return cmd
}

// declaredFault says why a declared layout could not be made as written, if so.
func declaredFault(table *mig.Table, d mig.Declared) string {
	if skipped := d.Skipped(); len(skipped) > 0 {
		return fmt.Sprintf("the declared mig.%s is not created in full; boardsmith validate says why", skipped[0].Path)
	}
	if _, conflict := table.Fit(nil, mig.Tally(d.Layout.Rows())); conflict != nil {
		return "hardware would refuse the declared layout: " + conflict.String()
	}
	return ""
}

// pinInstances adds the instances that --used gives.
func pinInstances(table *mig.Table, used mig.Layout, words []string) (mig.Layout, error) {
	for _, word := range words {
		name, digits, _ := strings.Cut(word, "@")
		start, err := strconv.Atoi(digits)
		if err != nil {
			return nil, fmt.Errorf("--used takes PROFILE@START, such as 3g.20gb@4, not %s", wording.Quote(word))
		}
		row := migRow(table, name)
		if row == nil {
			return nil, errors.New("--used: " + noSuchProfile(table, name))
		}
		p, listed := row.At(start)
		switch {
		case !listed:
			return nil, fmt.Errorf("--used: %s starts only at %s, not at %d", row, row.Starts(), start)
		case !used.Free(p):
			return nil, fmt.Errorf("--used: %s at %d overlaps one of the instances before it: %s", row, start, used)
		case !table.Allows(used, row):
			_, conflict := table.Fit(nil, mig.Tally(append(used.Rows(), row)))
			return nil, fmt.Errorf("--used: %s", conflict)
		}
		used = append(used, mig.Instance{Row: row, Placement: p})
	}
	return used, nil
}

type fitReport struct {
	Fits bool `json:"fits"`
	// Reason says why not.
	Reason   string           `json:"reason,omitempty"`
	Unknown  []parted.Unknown `json:"unknown,omitempty"`
	Conflict *fitConflict     `json:"conflict,omitempty"`
	// Warning says why hardware may refuse instances that fit.
	Warning string        `json:"warning,omitempty"`
	Used    []migInstance `json:"used"`
	// Instances are in the order of their creation.
	Instances []migInstance `json:"instances"`
	FirstFit  bool          `json:"first_fit"`
	Commands  []string      `json:"commands,omitempty"`
	// Room says how many more of each profile would then fit.
	Room map[string]int `json:"room,omitempty"`

	// details are the paragraphs that follow the verdict in text.
	details []string
}

type fitConflict struct {
	Profiles map[string]int `json:"profiles"`
	Blockers []migInstance  `json:"blockers"`
	Limit    mig.Limit      `json:"limit"`
	Need     int            `json:"need,omitzero"`
	Have     int            `json:"have,omitzero"`
}

func (r *fitReport) solve(table *mig.Table, gpu int, used mig.Layout, words []string) {
	var devices []mig.Devices
	var reasons []string
	for _, word := range words {
		name, d := parseDevices(table, word)
		if d.GPU == nil && !slices.ContainsFunc(r.Unknown, func(u parted.Unknown) bool { return u.Name == name }) {
			r.Unknown = append(r.Unknown, parted.Unknown{Name: name, Suggestion: migtext.Suggest(table, name)})
			reasons = append(reasons, noSuchProfile(table, name))
		}
		devices = append(devices, d)
	}
	if r.Reason = strings.Join(reasons, "\n"); r.Reason != "" {
		return
	}
	if plan, conflict := table.FitDevices(used, devices); conflict != nil {
		r.refuse(table, conflict)
	} else {
		r.accept(table, gpu, used, plan)
	}
}

// parseDevices reads a word such as "2x1g.5gb". It also returns the name in it.
func parseDevices(table *mig.Table, word string) (name string, d mig.Devices) {
	name, d.Count = word, 1
	if x := strings.IndexAny(word, "xX"); x >= 0 && migRow(table, word) == nil {
		if count, err := strconv.ParseUint(word[:x], 10, 31); err == nil {
			name, d.Count = word[x+1:], int(count)
		}
	}
	if row := migRow(table, name); row != nil {
		d.GPU, d.Compute = row, row.Computes.Whole()
	} else if d.GPU, d.Compute = parted.Resolve(table, name); d.GPU == nil {
		d.GPU, d.Compute = parted.Resolve(table, strings.ToLower(name))
	}
	return name, d
}

func instanceBars(layout mig.Layout, suffix, fill string) (bars []migtext.Bar) {
	for _, instance := range layout {
		label := instance.Row.String()
		if len(instance.Computes) > 0 && !instance.Unsplit() {
			var widths []string
			for _, ci := range instance.Computes {
				widths = append(widths, fmt.Sprintf("%dc", ci.Row.Slices))
			}
			label += " as " + strings.Join(widths, "+")
		}
		bars = append(bars, migtext.Bar{Label: label + suffix, Placements: []profile.Placement{instance.Placement}, Fill: fill})
	}
	return bars
}

func (r *fitReport) refuse(table *mig.Table, c *mig.Conflict) {
	r.Reason = c.String()
	r.Conflict = &fitConflict{map[string]int{}, migInstances(c.Blockers), c.Limit, c.Need, c.Have}
	bars := instanceBars(c.Blockers, " (there)", "=")
	for _, request := range c.Requests {
		r.Conflict.Profiles[request.Row.Name] = request.Count
		bars = append(bars, migtext.Bar{Label: request.Row.String() + " can take", Placements: request.Row.Placements, Fill: "-"})
	}
	r.details = []string{migtext.Diagram(table.Units, bars), "Smallest part that does not fit: " + wording.All(c.Requests) + "\n"}
}

func (r *fitReport) accept(table *mig.Table, gpu int, used mig.Layout, plan mig.Plan) {
	all := slices.Concat(used, plan.Instances)
	r.Fits, r.FirstFit, r.Instances, r.Room = true, plan.FirstFit, migInstances(plan.Instances), map[string]int{}
	r.Commands = migtext.Commands(gpu, plan.Instances)
	r.Warning = migengines.Warning(migengines.Shortages(table, all))
	bars := slices.Concat(instanceBars(used, " (there)", "="), instanceBars(plan.Instances, "", "#"))
	r.details = []string{migtext.Diagram(table.Units, bars)}
	if len(plan.Instances) > 0 {
		advice := "Create in this order: " + migNames(plan.Instances.Rows(), " ")
		if !plan.FirstFit {
			advice = "No order of creation works by itself; give these starts: " + plan.Instances.String()
		}
		r.details = append(r.details, advice+"\n  "+strings.Join(r.Commands, "\n  ")+"\n")
	}
	var room []string
	for _, row := range table.Rows {
		if n := table.Room(all, row); n > 0 {
			r.Room[row.Name], room = n, append(room, mig.Request{Row: row, Count: n}.String())
		}
	}
	left := "Nothing more fits around them."
	if len(room) > 0 {
		left = "That leaves room for " + strings.Join(room, ", or ") + "."
	}
	inUse := fmt.Sprintf("In use: %d of %d compute slices, %d of %d memory units.", all.Slices(), table.Slices, all.Units(), table.Units)
	r.details = append(r.details, inUse+"\n"+left+"\n")
}

func (r *fitReport) text() string {
	verdict := "Fits.\n"
	if r.Warning != "" {
		verdict += "Warning: " + r.Warning + ".\n"
	}
	if !r.Fits {
		verdict = "Does not fit: " + strings.ReplaceAll(r.Reason, "\n", "\nAlso, ") + "\n"
	}
	return strings.Join(append([]string{verdict}, r.details...), "\n")
}
