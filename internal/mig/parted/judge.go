package parted

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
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
	// Overlap: two of its entries set up one GPU in different ways.
	Overlap Verdict = "overlap"
	// Repeated: its name, or a key inside it, is written again, and only the last is read.
	Repeated Verdict = "repeated"
)

// Judgement is the verdict on one config.
type Judgement struct {
	Config
	// Verdict is that of the first outcome that fails, or else of the first problem.
	Verdict  Verdict
	Outcomes []Outcome
	// Problems are the config's repeated keys and overlapping entries.
	Problems []Problem
	// Unselected are the board's GPUs that no entry is for.
	Unselected []int
	// Assumed are the GPUs that entries name and the board lacks. They are judged as copies of its last GPU.
	Assumed []int
}

// Outcome is what one entry of a config does to GPUs that are alike.
type Outcome struct {
	Spec    *Spec
	GPUs    []int
	Verdict Verdict
	Message string
	// Warning says why hardware may refuse a plan that fits, or is "".
	Warning string
	Plan    mig.Plan
	Unknown []Unknown
}

// Problem is a part of a config that mig-parted accepts, but that another part undoes.
type Problem struct {
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
}

// Unknown is a profile that the board lacks, and the nearest that it has, if any.
type Unknown struct {
	Name       string `json:"name"`
	Suggestion string `json:"suggestion,omitempty"`
}

// String returns the name with its suggestion.
func (u Unknown) String() string {
	if u.Suggestion == "" {
		return wording.Label(u.Name)
	}
	return fmt.Sprintf("%s (nearest: %s)", wording.Label(u.Name), wording.Label(u.Suggestion))
}

// Judge says what each config would do to a node's GPUs, of which there is at least
// one. mig-parted tries every order of creation, so a set of devices fits if any order does.
func Judge(configs []Config, gpus []profile.GPU) []Judgement {
	n := node{outcomes: map[outcomeKey]Outcome{}}
	for i := range gpus {
		kind := newGPUKind(&gpus[i])
		if at := slices.IndexFunc(n.kinds, func(other *gpuKind) bool { return reflect.DeepEqual(other, kind) }); at >= 0 {
			kind = n.kinds[at]
		}
		n.indices, n.boards, n.kinds = append(n.indices, i), append(n.boards, BoardOf(&gpus[i])), append(n.kinds, kind)
	}
	judgements := make([]Judgement, len(configs))
	for i, config := range configs {
		judgements[i] = n.judgeConfig(config)
	}
	return judgements
}

// node is the GPUs that configs are judged against. Its slices have an element for each.
type node struct {
	indices []int
	boards  []Board
	// kinds holds the same pointer for GPUs that are alike.
	kinds []*gpuKind
	// outcomes caches the solver's answers, since aliases and like GPUs repeat an entry.
	outcomes map[outcomeKey]Outcome
}

type outcomeKey struct {
	kind     *gpuKind
	settings string
}

func (n node) judgeConfig(config Config) Judgement {
	j := Judgement{Config: config, Verdict: NotApplicable, Problems: slices.Clone(config.Repeats)}
	gpus, undecided := n.indices, false
	if j.Assumed = n.missingGPUs(config); len(j.Assumed) > 0 {
		gpus = slices.Concat(gpus, j.Assumed)
	}
	latest, settings := map[int]*Spec{}, map[*Spec]string{}
	for s := range config.Specs {
		spec := &config.Specs[s]
		settings[spec] = spec.settings()
		overlaps := map[*Spec][]int{}
		for _, gpu := range gpus {
			model := min(gpu, len(n.indices)-1)
			switch {
			case !spec.selects(gpu):
			case spec.admits(n.boards[model]):
				j.add(gpu, n.outcome(spec, outcomeKey{n.kinds[model], settings[spec]}))
				if earlier := latest[gpu]; earlier != nil {
					overlaps[earlier] = append(overlaps[earlier], gpu)
				}
				latest[gpu] = spec
			case n.boards[model].DeviceID == 0:
				undecided = true
			}
		}
		maps.DeleteFunc(overlaps, func(earlier *Spec, _ []int) bool { return settings[earlier] == settings[spec] })
		j.addOverlaps(spec, overlaps)
	}
	for _, problem := range j.Problems {
		j.fail(problem.Verdict)
	}
	if undecided {
		j.fail(Undecided)
	}
	j.Unselected = slices.DeleteFunc(slices.Clone(n.indices), func(gpu int) bool { return latest[gpu] != nil })
	j.Assumed = slices.DeleteFunc(j.Assumed, func(gpu int) bool { return latest[gpu] == nil })
	return j
}

// missingGPUs returns the indices that a config names and the board lacks, in order.
// An entry for another board says nothing of how many GPUs this one's node has.
func (n node) missingGPUs(config Config) (missing []int) {
	last := n.boards[len(n.boards)-1]
	for _, spec := range config.Specs {
		if last.DeviceID == 0 || spec.admits(last) {
			missing = append(missing, spec.GPUs...)
		}
	}
	slices.Sort(missing)
	return slices.DeleteFunc(slices.Compact(missing), func(gpu int) bool { return gpu < len(n.indices) })
}

func (n node) outcome(spec *Spec, key outcomeKey) Outcome {
	o, cached := n.outcomes[key]
	if !cached {
		o = key.kind.judge(spec)
		n.outcomes[key] = o
	}
	o.Spec = spec
	return o
}

// fail sets the verdict, unless the config has already failed for another reason.
func (j *Judgement) fail(verdict Verdict) {
	if j.Verdict == NotApplicable || j.Verdict == Fits {
		j.Verdict = verdict
	}
}

// add records an entry's outcome for a GPU, together with the previous GPU's if it is the same.
func (j *Judgement) add(gpu int, outcome Outcome) {
	if j.Verdict == NotApplicable || j.Verdict == Fits {
		j.Verdict = outcome.Verdict
	}
	if n := len(j.Outcomes); n == 0 || !j.Outcomes[n-1].same(outcome) {
		j.Outcomes = append(j.Outcomes, outcome)
	}
	last := &j.Outcomes[len(j.Outcomes)-1]
	last.GPUs = append(last.GPUs, gpu)
}

func (o Outcome) same(other Outcome) bool {
	return o.Spec == other.Spec && o.Message == other.Message && o.Warning == other.Warning
}

// addOverlaps reports the earlier entries that an entry undoes, each given with the GPUs that both select.
// mig-parted applies every entry in turn, and its assert command then wants all of them to hold.
func (j *Judgement) addOverlaps(spec *Spec, overlaps map[*Spec][]int) {
	byFirstGPU := func(a, b *Spec) int { return overlaps[a][0] - overlaps[b][0] }
	for _, earlier := range slices.SortedFunc(maps.Keys(overlaps), byFirstGPU) {
		message := fmt.Sprintf("this entry overlaps the one on line %d and undoes it on %s; give each GPU one entry",
			earlier.Line, GPUList(overlaps[earlier]))
		j.Problems = append(j.Problems, Problem{spec.Line, Overlap, message})
	}
}

// GPUList returns indices as in "GPU 0,1,2".
func GPUList(indices []int) string {
	words := make([]string, len(indices))
	for i, index := range indices {
		words[i] = strconv.Itoa(index)
	}
	return "GPU " + strings.Join(words, ",")
}
