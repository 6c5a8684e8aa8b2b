package parted

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Verdict is what would come of applying a config.
type Verdict string

// The verdicts.
const (
	// Fits: every GPU that the config selects can be set up as it says.
	Fits Verdict = "fits"
	// NotApplicable: it selects none of the GPUs.
	NotApplicable Verdict = "not-applicable"
	// UnknownProfile: it names a profile that the board lacks.
	UnknownProfile Verdict = "unknown-profile"
	// DoesNotFit: no arrangement holds its devices.
	DoesNotFit Verdict = "does-not-fit"
	// Unsupported: it turns MIG on for a GPU that has no MIG table.
	Unsupported Verdict = "unsupported"
	// Undecided: it has a device-filter, and the board has no device id to match.
	Undecided Verdict = "undecided"
)

// Judgement is the verdict on one config.
type Judgement struct {
	Config
	// Verdict is that of the first outcome that fails, if any does.
	Verdict  Verdict
	Outcomes []Outcome
	// Unselected are the GPUs that no entry is for.
	Unselected []int
}

// Outcome is what one entry of a config does to GPUs that are alike.
type Outcome struct {
	Spec    *Spec
	GPUs    []int
	Verdict Verdict
	Message string
	Plan    mig.Plan
	Unknown []Unknown
}

// Unknown is a profile that the board lacks, and the nearest that it has, if any.
type Unknown struct {
	Name       string `json:"name"`
	Suggestion string `json:"suggestion,omitempty"`
}

// BoardOf returns the PCI ids that a GPU reports.
func BoardOf(gpu *profile.GPU) Board {
	if gpu.PCI == nil {
		// Without a pci block, a GPU passes for Mokka's default A100.
		return Board{0x20B010DE, 0x134F10DE}
	}
	return Board{gpu.PCI.DeviceID, gpu.PCI.SubsystemID}
}

// Judge says what each config would do to a node's GPUs. mig-parted tries
// every order of creation, so a set of devices fits if any order does.
func Judge(configs []Config, gpus []profile.GPU) []Judgement {
	n := node{gpus: gpus, outcomes: map[question]Outcome{}}
	for i := range gpus {
		table := mig.NewTable(gpus[i].MIG)
		if at := slices.IndexFunc(n.tables, func(t *mig.Table) bool { return reflect.DeepEqual(t, table) }); at >= 0 {
			table = n.tables[at]
		}
		n.tables = append(n.tables, table)
	}
	judgements := make([]Judgement, len(configs))
	for i, config := range configs {
		judgements[i] = n.judgeConfig(config)
	}
	return judgements
}

// node is the GPUs that configs are judged against.
type node struct {
	gpus []profile.GPU
	// tables holds each GPU's table, the same one for GPUs that are alike.
	tables []*mig.Table
	// outcomes spares the solver an entry that aliases or like GPUs repeat.
	outcomes map[question]Outcome
}

type question struct {
	table *mig.Table
	entry string
}

func (n node) judgeConfig(config Config) Judgement {
	j := Judgement{Config: config, Verdict: NotApplicable}
	selected, undecided := make([]bool, len(n.gpus)), false
	for s := range config.Specs {
		spec := &config.Specs[s]
		entry := fmt.Sprintf("%t %#v", spec.Enabled, spec.Devices)
		for i := range n.gpus {
			switch board := BoardOf(&n.gpus[i]); {
			case !spec.All && !slices.Contains(spec.GPUs, i):
			case spec.admits(board):
				selected[i] = true
				j.add(i, n.outcome(spec, question{n.tables[i], entry}))
			case board.DeviceID == 0:
				undecided = true
			}
		}
	}
	if undecided && (j.Verdict == NotApplicable || j.Verdict == Fits) {
		j.Verdict = Undecided
	}
	for i := range n.gpus {
		if !selected[i] {
			j.Unselected = append(j.Unselected, i)
		}
	}
	return j
}

func (n node) outcome(spec *Spec, q question) Outcome {
	o, known := n.outcomes[q]
	if !known {
		o = judge(spec, q.table)
		n.outcomes[q] = o
	}
	o.Spec = spec
	return o
}

func (j *Judgement) add(gpu int, outcome Outcome) {
	if j.Verdict == NotApplicable || j.Verdict == Fits {
		j.Verdict = outcome.Verdict
	}
	if n := len(j.Outcomes); n == 0 || j.Outcomes[n-1].Spec != outcome.Spec || j.Outcomes[n-1].Message != outcome.Message {
		j.Outcomes = append(j.Outcomes, outcome)
	}
	last := &j.Outcomes[len(j.Outcomes)-1]
	last.GPUs = append(last.GPUs, gpu)
}

func judge(spec *Spec, table *mig.Table) Outcome {
	o := Outcome{Verdict: Fits, Message: "MIG off"}
	if !spec.Enabled {
		return o
	}
	if table == nil {
		o.Verdict, o.Message = Unsupported, "the board has no MIG table"
		return o
	}
	var devices []mig.Devices
	var lacks []string
	for _, device := range spec.Devices {
		gpu, compute := Resolve(table, device.Name)
		if gpu != nil {
			devices = append(devices, mig.Devices{GPU: gpu, Compute: compute, Count: device.Count})
		} else if device.Count > 0 {
			unknown := Unknown{device.Name, migtext.Suggest(table, device.Name)}
			o.Unknown, lacks = append(o.Unknown, unknown), append(lacks, unknown.String())
		}
	}
	if len(lacks) > 0 {
		o.Verdict, o.Message = UnknownProfile, "the board has no "+strings.Join(lacks, ", no ")
		return o
	}
	var conflict *mig.Conflict
	switch o.Plan, conflict = table.FitDevices(nil, devices); {
	case conflict != nil:
		o.Verdict, o.Message = DoesNotFit, conflict.String()
	case len(o.Plan.Instances) == 0:
		o.Message = "MIG on, with no instances"
	case o.Plan.FirstFit:
		o.Message = wording.All(mig.Tally(o.Plan.Instances.Rows()))
	default:
		o.Message = o.Plan.Instances.String() + ", though only with explicit placements, which mig-parted leaves to the driver"
	}
	return o
}

// String returns the name with its suggestion.
func (u Unknown) String() string {
	if u.Suggestion == "" {
		return wording.Label(u.Name)
	}
	return fmt.Sprintf("%s (nearest: %s)", wording.Label(u.Name), wording.Label(u.Suggestion))
}

// Resolve finds a MIG device by name as NVIDIA's tools do. Unlike Mokka, they
// take "3c.3g.20gb" for "3g.20gb". The compute row is nil for a row that has no
// default compute instance.
func Resolve(table *mig.Table, name string) (gpu, compute *mig.Row) {
	if gpu, compute = table.Lookup(name); gpu != nil {
		return gpu, compute
	}
	at := slices.IndexFunc(table.Rows, func(row *mig.Row) bool {
		return name == row.Name || name == fmt.Sprintf("%dc.%s", row.Slices, row.Name)
	})
	if at < 0 {
		return nil, nil
	}
	return table.Rows[at], table.Rows[at].Computes.Whole()
}
