package edit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const common = `version: "1.0"
system: {driver_version: "580.65.06"}
device_defaults:
  architecture: "hopper"
  memory: {total_bytes: 42949672960, free_bytes: 42949672960}
  ecc: {mode_current: "enabled"}
  fabric: {state: "completed"}
  mig: {max_gpu_instances: 7}
  thermal: &thermal {temperature_gpu_c: 30, shutdown_threshold_c: 90}
`

// tangled are boards and overrides that share values in each way that YAML has.
var tangled = map[string][2]string{
	"a template entry": {common + `devices:
  - &gpu
    index: 0
    name: &name "A"  # as sold
    pci: {bus_id: &a "0000:10:00.0"}
    power:
      max_limit_mw: 300000
      min_limit_mw: 100000
    mig: {mode_current: enabled, gpu_instances: [{profile: 3g.20gb}]}
  # The second.
  - <<: *gpu
    index: 1
    pci: {bus_id: &b "0000:20:00.0"}
  - &hot
    <<: *gpu
    index: 2
    pci: {bus_id: &c "0000:30:00.0"}
    thermal:
      <<: *thermal
      temperature_gpu_c: 70
  - {<<: [*hot, *gpu], index: 3, board_part_number: *name, pci: {bus_id: &d "0000:40:00.0"}}
pcie_topology:
  root_complexes:
    - {id: "pci0000:00", numa_node: 0, devices: [*a, *b]}
    - id: "pci0000:28"
      numa_node: 1
      devices:
        - *c
        - *d
`, `devices:
  "0": &limit
    power: {enforced_limit_mw: 200000}
  "2": *limit
  "3": {<<: *limit, compute_mode: "prohibited"}
`},
	"shared blocks": {common + `devices:
- index: 0
  minor_number: 1
  power: &power
    max_limit_mw: &watts 300000  # the plate
    default_limit_mw: *watts
  processes: &jobs
  - &job {pid: 1, name: train}
  - <<: *job
    pid: 2
  mig: &mig
    mode_current: enabled
    gpu_instances:
    - &small {profile: 1g.5gb}
    - *small
- index: 1
  minor_number: 0
  power: *power  # the same
  processes: *jobs
  thermal: *thermal
  mig: *mig
- index: 2
  power: {<<: *power, min_limit_mw: 1000}
  mig: {gpu_instances: [*small]}
nvlink:
  links_per_gpu: 2
  device_links:
  - index: 0
    links: &up [{link: 0, remote_index: 2}]
  - {index: 1, links: *up}
  - {index: 2, links: [{link: 0, remote_index: 0}, {link: 1, remote_index: 1}]}
`, `all: {nvlink_error: &errors {rate: 1}}
devices: {"1": {nvlink_error: *errors}}
`},
	"flow style": {`{"version": "1.0", "system": {"driver_version": "580.65.06", "num_devices": 4},
 "device_defaults": {"memory": {"total_bytes": 42949672960}, "mig": {"max_gpu_instances": 7}, "power": &p {"max_limit_mw": 300000}},
 "devices": [&one {"index": 2, "name": "B", "power": *p}, # out of order
   {<<: *one, "index": 0}]}
`, ""},
}

// values is what a GPU is like, by key path. The test works it out through JSON,
// so that it does not depend on how edit compares GPUs.
type values map[string]string

func (v values) add(path string, raw json.RawMessage) {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		v[path] = string(raw)
	}
	for name, member := range members {
		v.add(strings.TrimPrefix(path+"."+name, "."), member)
	}
}

// without returns the values that are not zero and not at or below any of the keys.
func (v values) without(keys ...string) values {
	rest := maps.Clone(v)
	maps.DeleteFunc(rest, func(path, value string) bool {
		return value == "0" || slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(path+".", key+".") })
	})
	return rest
}

func valuesOf(docs edit.Documents) (all []values) {
	model := wiring.Resolve(docs.Board.Profile)
	for _, gpu := range docs.GPUs() {
		v := values{"root": model.RootOf(gpu.Index).ID, "links": fmt.Sprint(model.GPUs[gpu.Index].LinksUp())}
		block := *gpu.MIG
		block.SupportedProfiles, gpu.MIG = nil, &block
		raw, _ := json.Marshal(gpu.Device)
		v.add("", raw)
		if gpu.PCI == nil {
			v["pci.device_id"], v["pci.subsystem_id"] = fmt.Sprint(pciaddr.DefaultDeviceID), fmt.Sprint(pciaddr.DefaultSubsystemID)
		}
		all = append(all, v)
	}
	return all
}

// action is a change with what it should do.
type action struct {
	name   string
	change edit.Change
	// keys may change on gpu, or on every GPU for edit.AllGPUs.
	gpu  int
	keys []string
	// growth is 1 if a GPU is added, and -1 if gpu is removed.
	growth int
	// done reports whether the change had its effect. It may be nil.
	done func(after edit.Documents) bool
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomAction(r *rand.Rand, docs edit.Documents) action {
	board, count := docs.Board, docs.Board.Profile.Count()
	gpu := r.IntN(count)
	switch kind := r.IntN(14); {
	case kind == 0 && count < profile.MaxGPUs:
		return action{name: "add", change: edit.AddGPU(board), growth: 1}
	case kind == 1 && count > 1:
		return action{name: "remove", change: edit.RemoveGPU(docs, gpu), gpu: gpu, growth: -1}
	case kind == 2 && count > 1:
		style := pick(r, edit.Styles()...)
		return action{name: string(style), change: edit.Wire(board, style), gpu: edit.AllGPUs, keys: []string{"links"}}
	case kind == 3:
		return action{name: "lose", change: edit.Inject(docs, gpu, edit.LostGPU), gpu: gpu, keys: []string{"failure"},
			done: func(after edit.Documents) bool { return after.GPUs()[gpu].Failure.Mode == profile.FailureFallenOffBus }}
	case kind == 4:
		return action{name: "clear", change: edit.ClearFaults(), gpu: edit.AllGPUs, keys: []string{"failure", "nvlink_error"},
			done: func(after edit.Documents) bool { return !edit.HasFaults(after.Overrides) }}
	case kind < 9:
		return migAction(r, migplan.Read(board), gpu)
	}
	return formAction(r, board, gpu)
}

func formAction(r *rand.Rand, board *profile.Board, gpu int) action {
	path := pick(r, "name", "power.max_limit_mw", "power.min_limit_mw", "thermal.temperature_gpu_c", "platform.module_id", edit.KeyAddress)
	value := profile.ValueOf(1 + r.IntN(200))
	switch {
	case path == "name":
		value = profile.Text(fmt.Sprint("GPU: #", r.IntN(100)))
	case path == edit.KeyAddress:
		value = profile.Text(fmt.Sprintf("%04X:10:00.0", 1+r.IntN(0xFFFE)))
	case r.IntN(5) == 0:
		gpu = edit.AllGPUs
	}
	key := edit.Key{Board: board, GPU: gpu, Path: path}
	if jobs := (edit.Key{Board: board, GPU: gpu, Path: "processes[0]"}); jobs.Removable() && r.IntN(4) == 0 {
		return action{name: "remove a process", change: jobs.Remove(), gpu: gpu, keys: []string{"processes"}}
	}
	if path != edit.KeyAddress && r.IntN(3) == 0 {
		return action{name: "remove " + path, change: key.Remove(), gpu: gpu, keys: []string{path}}
	}
	return action{name: "set " + path, change: key.Set(value), gpu: gpu, keys: []string{path}, done: func(after edit.Documents) bool {
		key.Board = after.Board
		return key.Origin().Node.Copy().String() == value.String()
	}}
}

func migAction(r *rand.Rand, node *migplan.Node, gpu int) action {
	g, targets := node.GPUs[gpu], []*migplan.GPU{node.GPUs[gpu]}
	a := action{gpu: gpu, keys: []string{"mig.mode_current", "mig.mode_pending", "mig.gpu_instances", "mig.instances"}}
	on, layout := g.On, g.Layout
	switch kind := r.IntN(6); {
	case kind == 0:
		a.name, a.change, a.gpu, targets = "apply to all", node.SetAll(g), edit.AllGPUs, node.GPUs
	case kind == 1:
		targets = []*migplan.GPU{pick(r, node.GPUs...)}
		a.name, a.change, a.gpu = "copy a layout", node.CopyTo(targets, g), targets[0].Index
	case kind == 2:
		on = !on
		a.name, a.change = "switch MIG", node.SetMode(g, on)
	case kind == 3 && len(layout) > 0:
		layout = migplan.Drag(g.Table, layout, r.IntN(len(layout)), 8*r.Float64())
		a.name, a.change = "move an instance", node.Set(g, on, layout)
	default:
		on, layout = true, pick(r, migplan.Offers(g.Table, layout)...).Added
		a.name, a.change = "set a layout", node.Set(g, on, layout)
	}
	a.done = func(after edit.Documents) bool {
		return !slices.ContainsFunc(targets, func(target *migplan.GPU) bool {
			got := migplan.Read(after.Board).GPUs[target.Index]
			return got.On != on || got.Layout.ByStart().String() != layout.ByStart().String()
		})
	}
	return a
}

// sideEffects returns how the GPUs have changed beyond what an action should do.
func (a action) sideEffects(before, after []values) string {
	switch a.growth {
	case 1:
		after = after[:len(after)-1]
	case -1:
		// Its peers lose their links to it.
		before, a.gpu, a.keys = slices.Delete(before, a.gpu, a.gpu+1), edit.AllGPUs, []string{"links"}
	}
	for _, gpus := range [][]values{before, after} {
		for index := range gpus {
			if gpus[index] = gpus[index].without(); a.gpu == index || a.gpu == edit.AllGPUs {
				gpus[index] = gpus[index].without(a.keys...)
			}
		}
	}
	return cmp.Diff(before, after)
}

func TestRandomActionsDoWhatTheySayAndNothingElse(t *testing.T) {
	a100, _ := profiles.Lookup("a100")
	for name, texts := range tangled {
		t.Run(name, func(t *testing.T) {
			// Anchors wear off as a board is edited, so there are many short runs.
			for seed := range uint64(30) {
				newline := []string{"\n", "\r\n"}[seed%2]
				source := func(name, text string) profile.Source {
					return profile.Source{Name: name, Data: []byte(strings.ReplaceAll(text, "\n", newline))}
				}
				docs := edit.Documents{
					Board:     profile.Load(source("a.yaml", texts[0]), source("a.mig.yaml", a100.Table)),
					Overrides: profile.LoadOverrides(source("overrides.yaml", texts[1])),
				}
				r := rand.New(rand.NewPCG(seed, 13))
				for range 6 {
					docs = step(t, docs, randomAction(r, docs))
				}
			}
		})
	}
}

// step makes an action and checks it. None of them has a reason to be refused.
func step(t *testing.T, docs edit.Documents, a action) edit.Documents {
	t.Helper()
	after, err := edit.Apply(docs, a.change)
	var problem string
	switch {
	case err != nil:
		problem = err.Error()
	case !after.Board.Loads() || !after.Overrides.Doc.Loads():
		problem = fmt.Sprint("it does not load: ", after.Board.Findings(), after.Overrides.Doc.Findings)
	case a.done != nil && !a.done(after):
		problem = "it did not have its effect"
	default:
		problem = a.sideEffects(valuesOf(docs), valuesOf(after))
	}
	if problem != "" {
		t.Fatalf("%s, on GPU %d: %s\n%s%s\nbecame\n%s%s", a.name, a.gpu, problem,
			docs.Board.Doc.Text, docs.Overrides.Doc.Text, after.Board.Doc.Text, after.Overrides.Doc.Text)
	}
	return after
}
