//go:build linux

package kubernetes

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const randomProfiles = 100

func builtIn(name string) nativetest.Files {
	board, _ := profiles.Lookup(name)
	return nativetest.Files{Profile: board.Profile, Table: board.Table}
}

func load(tb testing.TB, files nativetest.Files) (*profile.Board, engine.Options) {
	tb.Helper()
	var table profile.Source
	if files.Table != "" {
		table = profile.Source{Name: "board.mig.yaml", Data: []byte(files.Table)}
	}
	board := profile.Load(profile.Source{Name: "board.yaml", Data: []byte(files.Profile)}, table)
	if !board.Loads() {
		tb.Fatalf("%v in:\n%s", board.Findings(), files.Profile)
	}
	fail := func(err error) { tb.Errorf("%v in:\n%s", err, files.Overrides) }
	return board, engine.Options{Store: engine.NewMemoryStore("overrides.yaml", files.Overrides), OnFault: fail}
}

func survey(tb testing.TB, files nativetest.Files) *kube.Machine {
	tb.Helper()
	m, err := cluster.Machine(load(tb, files))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// drawer draws the keys that GFD's labels depend on, in ordinary and awkward forms.
type drawer struct {
	*rand.Rand
	text strings.Builder
	// table is nil for a board without MIG.
	table *mig.Table
}

func oneOf[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawer) chance(p float64) bool { return d.Float64() < p }

// line writes a line of YAML with a probability.
func (d *drawer) line(p float64, format string, args ...any) {
	if d.chance(p) {
		fmt.Fprintf(&d.text, format+"\n", args...)
	}
}

// drawNode returns a node that loads, and a drawer to go on with.
func drawNode(tb testing.TB, seed int) (nativetest.Files, *drawer) {
	tb.Helper()
	d := &drawer{Rand: rand.New(rand.NewPCG(uint64(seed), 15))}
	var files nativetest.Files
	memory := uint64(d.Int64N(200 << 30))
	if d.chance(0.7) {
		model := builtIn(oneOf(d, "a100", "a30", "h100", "h200", "gb300", "rtx-pro-6000"))
		board, _ := load(tb, model)
		files.Table, d.table = model.Table, mig.NewTable(board.Profile.DeviceDefaults.MIG)
		// Another size changes the names that are computed for the MIG profiles.
		memory = board.Profile.DeviceDefaults.Memory.TotalBytes + oneOf(d, 0, 0, 0, memory/8)
	}
	d.line(1, "version: \"1.0\"\nsystem:\n  driver_version: %q", oneOf(d, "450.80.02", "535.183.01", "550.54", "570.148.08",
		"580.105.08", "580.105.08", "590.48.01", "595.91.07", "610.57.04", oneOf(d, "580", "595.91.07.1234", "580.65.06-beta")))
	d.line(0.9, "  cuda_version_major: %d\n  cuda_version_minor: %d", 11+d.IntN(3), d.IntN(12))
	d.line(1, "device_defaults:\n  name: %q", d.name())
	d.line(0.95, "  memory: {total_bytes: %d}", memory)
	d.chip("  ", 0.9)
	d.fabric("  ", 0.5)
	d.partition("  ", 1)
	d.line(1, "devices:")
	gpus, variety := 1+seed%profile.MaxGPUs, oneOf(d, 0, 0, 0.15, 0.4)
	for index := range gpus {
		d.line(1, "  - index: %d\n    pci: {bus_id: \"0000:%02X:00.0\"}", index, 0x10+index)
		d.line(variety/2, "    name: %q", oneOf(d, "NVIDIA L4", "Tesla T4", "DGX Display"))
		d.line(variety/2, "    memory: {total_bytes: %d}", memory+oneOf[uint64](d, 1<<20, 16<<30))
		d.line(variety/4, "    failure: {mode: %s, after_calls: %d, xid: {code: 79}}", oneOf(d, "lost", "ecc_uncorrectable"), d.IntN(2))
		d.chip("    ", variety/2)
		d.fabric("    ", variety)
		d.partition("    ", variety)
	}
	files.Profile = d.text.String()
	if d.chance(0.1) {
		files.Overrides = "version: 1\nall:\n  " + oneOf(d, "mig: {mode_current: disabled}", "fabric: {clique_id: 9}") + "\n"
	}
	return files, d
}

func (d *drawer) name() string {
	name := "NVIDIA"
	for range d.IntN(9) {
		name += oneOf(d, " H100", " RTX PRO", "-SXM5", "  80GB", " (é)", "/2", "_x.", " +", " Edition")
	}
	return strings.ToValidUTF8(name[:min(len(name), 63)], "")
}

func (d *drawer) chip(indent string, p float64) {
	d.line(p, "%sarchitecture: %s", indent, oneOf(d, profile.DeviceFormat().Get("architecture").Words.Words...))
	d.line(p, "%scompute_capability: {major: %d, minor: %d}", indent, d.IntN(15), oneOf(d, 0, 0, 5, 9))
}

func (d *drawer) fabric(indent string, p float64) {
	d.line(p, "%sfabric: {cluster_uuid: %q, clique_id: %d, state: %s}", indent,
		oneOf(d, "00000000-0000-0000-0000-000000000000", "AB0FFEE0-0000-4000-8000-000000000001", "ab0ffee0-0000-4000-8000-000000000001"),
		oneOf(d, 0, 7, 32766), oneOf(d, "completed", "completed", "completed", "in_progress"))
}

// partition draws a MIG layout: like instances, any that fit, or none. Some instances are split.
func (d *drawer) partition(indent string, p float64) {
	if d.table == nil || !d.chance(p) {
		return
	}
	row := oneOf(d, d.table.Rows...)
	entries := []string{fmt.Sprintf("{profile: %q, count: %d%s}", row.Name, 1+d.IntN(row.Instances), d.split())}
	if d.chance(0.5) {
		entries = nil
		for i, instance := range oneOf(d, d.table.Maximal()...) {
			entries = append(entries, fmt.Sprintf("{id: %d, profile: %q, placement_start: %d}", i, instance.Row.Name, instance.Start))
		}
	}
	key := "gpu_instances"
	if strings.HasPrefix(entries[0], "{id") {
		key = "instances"
	}
	d.line(1, "%smig: {mode_current: %s, max_gpu_instances: %d, %s: [%s]}", indent, oneOf(d, "enabled", "enabled", "enabled", "disabled"),
		d.table.Slices, key, strings.Join(entries[:oneOf(d, len(entries), len(entries), len(entries), len(entries), 0)], ", "))
}

func (d *drawer) split() string { return oneOf(d, "", "", `, compute_instances: [{profile: "1c"}]`) }

// config draws a way of sharing some of a machine's resources, or none.
func (d *drawer) config(m *kube.Machine, strategy kube.Strategy) kube.Config {
	config := kube.Config{Strategy: strategy}
	if d.chance(0.5) {
		return config
	}
	config.Sharing, config.RenameShared = oneOf(d, kube.TimeSlicing, kube.TimeSlicing, kube.MPS), d.chance(0.3)
	shared := append(m.ShareAll(strategy, 2+d.IntN(9)), kube.SharedResource{Name: "nvidia.com/gpu", Replicas: 20})
	config.Shared = shared[d.IntN(len(shared)):]
	return config
}

// The comparison with GFD is worth only as much as the profiles show.
func TestRandomProfilesReachEveryKindOfLabel(t *testing.T) {
	var seen strings.Builder
	for seed := range randomProfiles {
		files, d := drawNode(t, seed)
		m := survey(t, files)
		for _, strategy := range kube.Strategies() {
			labels, problems := m.Labels(d.config(m, strategy))
			for _, label := range labels {
				fmt.Fprintln(&seen, label)
			}
			for _, p := range problems {
				fmt.Fprintln(&seen, p.ID)
			}
		}
	}
	for _, want := range []string{
		"MIG-INVALID", "-SHARED", "gpu.slices.gi=", "mig-1c.", ".me.count", "gfx.count", "gpu.clique=", "sharing-strategy=mps",
		"family=rubin", "revision=\n", "gpu.replicas=0",
		"several-models", "cliques-disagree", "label-value", "driver-version\n", "mps-with-mig", "mig-empty", "gpu-lost",
	} {
		if !strings.Contains(seen.String(), want) {
			t.Errorf("no profile shows %q", want)
		}
	}
}
