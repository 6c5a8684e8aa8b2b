package kube_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// twoH100s is completed with the driver's version and more keys for GPU 1.
const twoH100s = `version: "1.0"
system:
  driver_version: %q
device_defaults:
  name: "NVIDIA H100 80GB HBM3"
  architecture: hopper
  memory: {total_bytes: 85520809984}
  mig: {mode_current: disabled, max_gpu_instances: 7}
  fabric: {cluster_uuid: "ab0ffee0-0000-4000-8000-000000000001", clique_id: 1}
devices:
  - index: 0
  - index: 1
`

const (
	migOn       = "mig:\n  mode_current: enabled\n"
	oneMIG      = migOn + "  gpu_instances:\n    - profile: 1g.10gb\n"
	twoKinds    = oneMIG + "    - profile: 2g.20gb\n"
	splitMIG    = oneMIG + "    - profile: 3g.40gb\n      compute_instances: [{profile: 1c}]\n"
	otherClique = "fabric:\n  cluster_uuid: ab0ffee0-0000-4000-8000-000000000001\n  clique_id: 2"
	newDriver   = "580.105.08"
)

func h100s(t *testing.T, driver, gpu1 string) (m *kube.Machine, lines []string) {
	t.Helper()
	text := fmt.Sprintf(twoH100s, driver) + "    " + strings.ReplaceAll(gpu1, "\n", "\n    ")
	h100, _ := profiles.Lookup("h100")
	return machineOf(t, text, h100.Table), strings.Split(text, "\n")
}

func machineOf(t *testing.T, text, table string) *kube.Machine {
	t.Helper()
	m, err := cluster.Machine(load(t, text, table), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sharing(how kube.Sharing, strategy kube.Strategy, replicas int) kube.Config {
	return kube.Config{Strategy: strategy, Sharing: how, Shared: []kube.SharedResource{{Name: "nvidia.com/gpu", Replicas: replicas}}}
}

func TestEachProgramsProblemsNameTheLineToChange(t *testing.T) {
	none, single, mixed := kube.Config{Strategy: "none"}, kube.Config{Strategy: "single"}, kube.Config{Strategy: "mixed"}
	twoEntries := sharing(kube.MPS, "none", 2)
	twoEntries.Shared = append(twoEntries.Shared, kube.SharedResource{Name: "nvidia.com/gpu", Replicas: 49})
	migOnly := func(how kube.Sharing) kube.Config {
		return kube.Config{Strategy: "none", Sharing: how, Shared: []kube.SharedResource{{Name: "nvidia.com/mig-1g.10gb", Replicas: 2}}}
	}
	for _, test := range []struct {
		id, driver, gpu1 string
		config           kube.Config
		// line is part of the line to change. The rest are the severities for each program.
		line, gfd, plugin, dra string
	}{
		{"single-invalid", newDriver, oneMIG, single, "mode_current: disabled", "warning", "error", ""},
		{"single-invalid", newDriver, migOn, single, "mode_current: enabled", "warning", "error", ""},
		{"split-compute-instance", newDriver, splitMIG, mixed, "compute_instances", "", "error", "error"},
		{"split-compute-instance", newDriver, splitMIG, none, "compute_instances", "", "", "error"},
		{"mig-empty", newDriver, migOn, mixed, "mode_current: enabled", "warning", "warning", "warning"},
		{"mig-empty", newDriver, migOn, none, "mode_current: enabled", "warning", "warning", "warning"},
		{"mig-not-offered", newDriver, oneMIG, none, "mode_current: enabled", "", "hint", ""},
		{"instance-id", newDriver, migOn + "  instances:\n    - {id: 15, profile: 1g.10gb}", mixed, "id: 15", "", "error", ""},
		{"mps-with-mig", newDriver, oneMIG, sharing(kube.MPS, "none", 2), "mode_current: enabled", "error", "", ""},
		{"mps-with-mig", newDriver, oneMIG, sharing(kube.MPS, "mixed", 2), "mode_current: enabled", "error", "error", ""},
		{"mps-with-mig", newDriver, "", sharing(kube.MPS, "mixed", 2), "", "", "error", ""},
		{"mps-replicas", newDriver, "", sharing(kube.MPS, "none", 49), "", "", "error", ""},
		{"mps-replicas", newDriver, "", sharing(kube.MPS, "none", 48), "", "", "", ""},
		{"mps-replicas", newDriver, "", twoEntries, "", "", "error", ""},
		{"shared-resource-absent", newDriver, "", migOnly(kube.TimeSlicing), "", "", "hint", ""},
		{"shared-resource-absent", newDriver, "", migOnly(kube.MPS), "", "", "error", ""},
		{"label-value", newDriver, "name: " + strings.Repeat("x", 64), none, "name: xx", "warning", "", ""},
		{"label-value", newDriver, "name: " + strings.Repeat("x", 63), none, "", "", "", ""},
		{"label-value", newDriver, "name: H100 -", none, "name: H100 -", "warning", "", ""},
		{"slice-refused", newDriver, "name: " + strings.Repeat("x", 65), none, "name: xx", "", "", "error"},
		{"several-models", newDriver, "name: NVIDIA L4", none, "NVIDIA L4", "warning", "warning", ""},
		{"tegra-name", newDriver, "name: NVIDIA Thor", none, "Thor", "error", "error", ""},
		{"cliques-disagree", newDriver, otherClique, none, "clique_id: 2", "warning", "", ""},
		{"driver-version", "580", "", none, "driver_version", "error", "", ""},
		{"driver-version", "580.1.2.3", "", none, "driver_version", "error", "", "error"},
		{"driver-version", "580.x", "", none, "driver_version", "", "", "error"},
		{"driver-version", "450.80.02", "", none, "driver_version", "", "", "error"},
		{"gpu-lost", newDriver, "failure: {mode: lost}", none, "mode: lost", "error", "error", "error"},
		{"gpu-lost", newDriver, "failure: {mode: lost, after_calls: 1}", none, "mode: lost", "error", "warning", "error"},
		{"gpu-lost", newDriver, "failure: {mode: lost, after_calls: 1}", single, "mode: lost", "error", "error", "error"},
		{"xid", newDriver, "failure: {mode: ecc_uncorrectable, xid: {code: 48}}", none, "code: 48", "", "warning", ""},
		{"xid", newDriver, "failure: {mode: ecc_uncorrectable, xid: {code: 13}}", none, "code: 13", "", "hint", ""},
		{"xid-pending", newDriver, "failure: {mode: lost, after_calls: 9, xid: {code: 79}}", none, "code: 79", "", "hint", ""},
	} {
		t.Run(test.id, func(t *testing.T) {
			m, lines := h100s(t, test.driver, test.gpu1)
			check := func(program, want string, problems kube.Problems) {
				t.Helper()
				var got kube.Problem
				for _, p := range problems {
					if p.ID == test.id {
						got = p
					}
				}
				if string(got.Severity) != want {
					t.Errorf("%s: want the severity %q in %v", program, want, problems)
				} else if want != "" && test.line != "" && !strings.Contains(lines[max(got.Start.Line-1, 0)], test.line) {
					t.Errorf("%s: %v is not at %q", program, got, test.line)
				}
			}
			_, problems := m.Labels(test.config)
			check("GFD", test.gfd, problems)
			_, problems = m.Resources(test.config)
			check("plugin", test.plugin, problems)
			_, problems = m.Slices(kube.DRAConfig{})
			check("DRA", test.dra, problems)
		})
	}
}

func TestSinglePointsAtTheOddInstance(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	text := strings.Replace(fmt.Sprintf(twoH100s, newDriver), "  - index: 1\n", "    "+strings.ReplaceAll(twoKinds, "\n", "\n    "), 1)
	problems := machineOf(t, text, h100.Table).View(kube.Setup{Config: kube.Config{Strategy: kube.StrategySingle}}).Problems
	if len(problems) != 1 || !strings.Contains(strings.Split(text, "\n")[problems[0].Start.Line-1], "2g.20gb") {
		t.Fatalf("got %v", problems)
	}
	if got := problems[0].Message(); !strings.Contains(got, "The device plugin stops. GFD labels the product MIG-INVALID.") {
		t.Errorf("the two programs' problems are not one: %s", got)
	}
}

func TestBuiltInBoardsHaveNoProblem(t *testing.T) {
	for _, board := range profiles.Boards() {
		m := machineOf(t, board.Profile, board.Table)
		for _, dra := range []*kube.DRAConfig{nil, {}, {DynamicMIG: true}} {
			for _, strategy := range kube.Strategies() {
				if v := m.View(kube.Setup{Config: kube.Config{Strategy: strategy}, DRA: dra}); len(v.Problems) > 0 {
					t.Errorf("%s under %s and %+v: %v", board.Name, strategy, dra, v.Problems)
				}
			}
		}
	}
}

func TestFailuresTakeAwayWhatThePluginMarks(t *testing.T) {
	const xid = "failure: {mode: ecc_uncorrectable, xid: {code: 48}}\n"
	for _, test := range []struct {
		gpu1   string
		config kube.Config
		want   string
	}{
		{xid, kube.Config{Strategy: "none"}, "gpu 1/2 healthy unhealthy"},
		{xid, sharing(kube.TimeSlicing, "none", 4), "gpu 7/8 healthy maybe-unhealthy"},
		{xid + twoKinds, kube.Config{Strategy: "mixed"}, "gpu 1/1 healthy mig-1g.10gb 0/1 unhealthy mig-2g.20gb 0/1 unhealthy"},
		{"failure: {mode: ecc_uncorrectable, xid: {code: 31}}", kube.Config{Strategy: "none"}, "gpu 2/2 healthy healthy"},
		{"failure: {mode: lost}", kube.Config{Strategy: "none"}, "gpu 0/2 unhealthy unhealthy"},
		{"failure: {mode: lost}\n" + oneMIG, kube.Config{Strategy: "mixed"}, "gpu 1/1 healthy mig-1g.10gb 0/1 unhealthy"},
		{"failure: {mode: lost, after_calls: 1}", sharing(kube.TimeSlicing, "none", 4), "gpu 4/8 healthy unhealthy"},
	} {
		m, _ := h100s(t, newDriver, test.gpu1)
		resources, _ := m.Resources(test.config)
		var words []string
		for _, r := range resources {
			words = append(words, fmt.Sprintf("%s %d/%d", strings.TrimPrefix(r.Name, "nvidia.com/"), r.Allocatable(), r.Capacity()))
			for _, d := range r.Devices {
				words = append(words, string(d.Health))
			}
		}
		if got := strings.Join(words, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.gpu1, got, test.want)
		}
	}
}

func TestDynamicMIGDoesNotMindTheLayoutThatItDestroys(t *testing.T) {
	m, _ := h100s(t, newDriver, splitMIG)
	published, problems := m.Slices(kube.DRAConfig{DynamicMIG: true, InlineCounters: true})
	if len(problems) != 1 || problems[0].ID != "mig-layout-destroyed" || len(published) != 2 || len(published[1].CounterSets) != 1 {
		t.Errorf("got %d slices and %v", len(published), problems)
	}
}

func TestATableThatTheProgramsCannotUseStopsThem(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	m := machineOf(t, h100.Profile, strings.Replace(h100.Table, "\"3_SLICE\"\n", "\"3_SLICE_GFX\"\n", 1))
	if _, problems := m.Resources(kube.Config{Strategy: "mixed"}); len(problems) != 1 || problems[0].ID != "unknown-mig-profile" {
		t.Errorf("with a 3_SLICE_GFX row: %v", problems)
	}
	partialTable, _, _ := strings.Cut(h100.Table, `  - name: "7g`)
	m = machineOf(t, h100.Profile, partialTable)
	if _, problems := m.Slices(kube.DRAConfig{DynamicMIG: true}); len(problems) != 1 || problems[0].ID != "slice-refused" {
		t.Errorf("with no row for the whole GPU: %v", problems)
	}
}
