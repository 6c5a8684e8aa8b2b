package check

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func profileInput(text string) Input { return Example{Profile: text}.Input() }

// The marks in testdata/mistakes are model-labelled.
func TestEachMistakeDrawsOneFindingOnItsMarkedLine(t *testing.T) {
	for name, text := range files(t, "mistakes/*.yaml") {
		before, after, _ := strings.Cut(text, "# <-- ")
		line, severity := strings.Count(before, "\n")+1, finding.Severity(strings.Fields(after)[0])
		if found := grave(Run(profileInput(text)).Findings); len(found) != 1 || found[0].Start.Line != line || found[0].Severity != severity {
			t.Errorf("%s: want one %s on line %d, got:%s", name, severity, line, listed(found))
		}
	}
}

func TestValidBoardsDrawOnlyAFewHints(t *testing.T) {
	inputs := map[string]Input{}
	for name, text := range files(t, "valid/*.yaml") {
		inputs[name] = profileInput(text)
	}
	for _, board := range slices.Concat(profiles.Boards(), profiles.Scenarios()) {
		inputs[board.Name] = Example{Profile: board.Profile, Table: board.Table}.Input()
	}
	for name, in := range inputs {
		if found := Run(in).Findings; len(grave(found)) > 0 || len(found) > 3 {
			t.Errorf("%s draws:%s", name, listed(found))
		}
		if _, fixed := Mend(in); fixed > 0 {
			t.Errorf("%s is changed by fixing", name)
		}
	}
}

func TestAKeyThatAMIGTableLacksDrawsOneFindingAtMost(t *testing.T) {
	a30, _ := profiles.Lookup("a30")
	board := strings.Replace(a30.Profile, `mode_current: "disabled"`, `mode_current: "enabled"`+"\n    gpu_instances: [{profile: \"1g.6gb\", count: 4}]", 1)
	table := profile.Parse(profile.KindMIG, profile.Source{Name: "table", Data: []byte(a30.Table)})
	for n := range table.Root.Get("supported_profiles[0]").All() {
		if n.Name == "" {
			continue
		}
		for _, edit := range []*profile.Editor{table.Edit().Remove(n.Path()), table.Edit().Rename(n.Path(), n.Name+"x")} {
			text, err := edit.Text()
			if found := grave(Run(Example{Profile: board, Table: text}.Input()).Findings); err != nil || len(found) > 1 {
				t.Errorf("without %s (%v):%s", n.Path(), err, listed(found))
			}
		}
	}
}

func TestAnOverriddenLayoutSaysThatAnEntryNamesNoProfile(t *testing.T) {
	in := Example{Profile: migProfile, Table: halvesTable, Overrides: "all: {mig: {mode_current: enabled, gpu_instances: [{count: 2}]}}"}.Input()
	if found := grave(Run(in).Findings); len(found) != 1 || !strings.Contains(found[0].Message, "names no profile") {
		t.Errorf("got:%s", listed(found))
	}
}

func TestAGH200IsNotHeldToTheMemoryInItsName(t *testing.T) {
	found := Run(profileInput(head + "\ndevice_defaults:\n  name: NVIDIA GH200 480GB\n  memory: {total_bytes: 102625181696}\n")).Findings
	if slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == nameMismatch.ID }) {
		t.Errorf("got:%s", listed(found))
	}
}

func TestEachLimitDrawsOneError(t *testing.T) {
	for name, text := range files(t, "limits/*.yaml") {
		if found := grave(Run(profileInput(text)).Findings); len(found) != 1 || found[0].Rule != ruleid.Limit {
			t.Errorf("%s draws:%s", name, listed(found))
		}
	}
}

func corpusInput(tb testing.TB, file string) Input {
	tb.Helper()
	in := Input{Profile: profile.Source{Name: file, Data: testenv.Read(tb, file)}}
	if data, err := os.ReadFile(profile.SiblingTable(file)); err == nil {
		in.Table = profile.Source{Name: profile.SiblingTable(file), Data: data}
	}
	return in
}

func TestMokkasProfilesDrawNoErrorAndAreFixedCleanly(t *testing.T) {
	for _, file := range testenv.CorpusGlob(t, "mokka/*[0-9].yaml") {
		in := corpusInput(t, file)
		if found := Run(in).Findings; finding.Count(found, finding.Error) > 0 || len(found) > 5 {
			t.Errorf("%s draws:%s", file, listed(found))
		}
		fixed, _ := Mend(in)
		for _, f := range grave(Run(fixed).Findings) {
			if f.Rule != nvlinkUnused.ID {
				t.Errorf("after fixing: %v", f)
			}
		}
		if got, want := strings.Count(allText(fixed), "#"), strings.Count(allText(in), "#"); got != want {
			t.Errorf("%s: %d comments became %d", file, want, got)
		}
	}
}

// The A30 is 24 GiB of Ampere with 165 W, four MIG slices and bridged pairs.
func TestFollowingTheFindingsTurnsAFirstTryIntoAnA30(t *testing.T) {
	in := profileInput(files(t, "a30-first-try.yaml")["a30-first-try.yaml"])
	set := func(e *profile.Editor, path, yaml string) { e.Set(path, profile.Plain(yaml)) }
	// What a newcomer does where a finding has no fix, by what its message says.
	advice := map[string]func(e *profile.Editor, f finding.Finding){
		"A100's compute_capability (8.0) and bar1_memory": func(e *profile.Editor, _ finding.Finding) {
			set(e, "device_defaults.compute_capability", "{major: 8, minor: 0}")
			set(e, "device_defaults.bar1_memory", "{total_bytes: 34359738368}")
		},
		"leaves out subsystem_id":         func(e *profile.Editor, f finding.Finding) { set(e, f.Path+".subsystem_id", "0x153210DE") },
		"leaves out slowdown_threshold_c": func(e *profile.Editor, f finding.Finding) { set(e, f.Path+".slowdown_threshold_c", "97") },
		"leaves out min_limit_mw and max_limit_mw": func(e *profile.Editor, f finding.Finding) {
			set(e, f.Path+".min_limit_mw", "100000")
			set(e, f.Path+".max_limit_mw", "165000")
		},
		"for this one in an overrides file": func(e *profile.Editor, f finding.Finding) {
			n := e.Root().Get(f.Path)
			text, _ := profile.Parse(profile.KindOverrides, in.Overrides).Edit().Set("devices.3."+n.Name, n.Copy()).Text()
			in.Overrides = profile.Source{Name: "overrides.yaml", Data: []byte(text)}
			e.Remove(f.Path)
		},
		"put its table in NAME.mig.yaml": func(*profile.Editor, finding.Finding) {
			in.Table = Example{Table: `version: 1
supported_profiles:
  - {name: "4g.24gb", nvml_profile: "4_SLICE", profile_id: 0, instances: 1, memory_mb: 24000, multiprocessors: 56,
     placements: [{start: 0, size: 4}], compute_instances: [{nvml_profile: "4_SLICE", instances: 1, multiprocessors: 56}]}
`}.Input().Table
		},
		"each GPU's links under device_links": func(e *profile.Editor, _ finding.Finding) {
			for gpu := range 4 {
				links := make([]profile.Link, 4)
				for i := range links {
					links[i] = profile.Link{Link: i, RemoteIndex: new(gpu ^ 1)}
				}
				e.Append("nvlink.device_links", profile.ValueOf(profile.DeviceLinks{Index: gpu, Links: links}))
			}
		},
	}
	result := Run(in)
	for step := 0; len(result.Findings) > 0; step, result = step+1, Run(in) {
		f, editor := result.Findings[0], result.Board.Doc.Edit()
		for words, follow := range advice {
			if strings.Contains(f.Message, words) {
				follow(editor, f)
			}
		}
		text, err := editor.Text()
		if f.Fix != nil {
			text, err = finding.Apply(text, f.Fix.Edits)
		}
		if err != nil || step > 30 {
			t.Fatalf("stuck at %v (%v)", f, err)
		}
		in.Profile.Data = []byte(text)
	}
	gpus := result.Board.Profile.GPUs()
	last, err := result.Overrides.Apply(&gpus[3].Device, 3)
	if err != nil {
		t.Fatal(err)
	}
	system, links := result.Board.Profile.System, wiring.Resolve(result.Board.Profile)
	got := fmt.Sprintf("%d %X %d %d %s %s %d %s %d.%d NV%d %t", len(gpus), last.PCI.DeviceID, last.Memory.FreeBytes>>30, last.Power.EnforcedLimitMW/1000,
		last.ComputeMode, last.PersistenceMode, len(last.MIG.SupportedProfiles), system.NVMLVersion, system.CUDAVersionMajor, system.CUDAVersionMinor,
		links.LinksBetween(3, 2), result.Board.Profile.Devices[3].UUID != "")
	if want := "4 20B710DE 24 165 prohibited enabled 1 12.550.163.01 12.4 NV4 true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHintsSayWhatIsWorthKnowing(t *testing.T) {
	for body, want := range map[string]string{
		`device_defaults: {name: "NVIDIA A100-SXM4-80GB"}`:                                      "an A100's memory (40 GiB);",
		`device_defaults: {name: "H100 80GB", memory: {total_bytes: 4e10, free_bytes: 4e10}}`:   "the name says 80 GB",
		`device_defaults: {memory: {total_bytes: 2e10, free_bytes: 2e10}}`:                      "an A100's name",
		`device_defaults: {power: {power_state: "P8"}}`:                                         "Mokka answers with performance_state",
		`device_defaults: {ecc: {errors: {volatile: {double_bit: {l2_cache: 1, total: 1}}}}}`:   "detailed ECC",
		`device_defaults: {inforom: {oem_object: 2.1}}`:                                         "happens to come back the same",
		`device_defaults: {brand: "acme"} # boardsmith: ignore unknown-wrod`:                    "did you mean unknown-word?",
		`device_defaults: {brand: 1, num_gpu_cores: x} # boardsmith: ignore wrong-type`:         "cannot silence",
		`device_defaults: {brand: "acme"} # boardsmith: ignore`:                                 "names no rule",
		`devices: [{index: 0, serial: "1"}, {index: 1, serial: "2"}, {index: 2, serial: "1"}] `: "GPUs 0 and 2 share",
	} {
		found := Run(profileInput(head + "\n" + body)).Findings
		if !slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Severity == finding.Hint && strings.Contains(f.Message, want) }) {
			t.Errorf("%s: no hint with %q in:%s", body, want, listed(found))
		}
	}
}

func TestARuleListsNoMoreThanItsCap(t *testing.T) {
	var text strings.Builder
	text.WriteString(head + "\n")
	for i := range 3 * maxPerRule {
		if fmt.Fprintf(&text, "key%d: 1", i); i < maxPerRule {
			text.WriteString(" # boardsmith: ignore unknown-key")
		}
		text.WriteString("\n")
	}
	found := grave(Run(profileInput(text.String())).Findings)
	if len(found) != maxPerRule || found[0].Path != "key100" || !strings.Contains(found[maxPerRule-1].Message, "no more than 100") {
		t.Errorf("got %d findings, from %v to %v", len(found), found[0], found[len(found)-1])
	}
}

func TestEveryGatedFeatureNamesAKeyAndAGate(t *testing.T) {
	for _, f := range features {
		if profile.DeviceFormat().Get(f.path) == nil && profile.Format(profile.KindProfile).Get(f.path) == nil {
			t.Errorf("%s is no key", f.path)
		}
		if f.function != "" && drivers.FunctionAdded(f.function) == 0 {
			t.Errorf("no driver added %s", f.function)
		}
	}
}

func TestDetectGoesByContent(t *testing.T) {
	for text, want := range map[string]string{
		head: "profile true",
		"\uFEFF---\r\n# c\r\nSystem:\r\n  driver_version: [\r\n":          "profile true",
		"version: 1\nsytem:\n  driver_version: x\ndevices:\n- index: 0":   "profile true",
		`{"version": 1, "supported_profiles": []}`:                        "mig true",
		"version: 1\nsuported_profiles:\n  - nvml_profile: 1_SLICE":       "mig true",
		"version: 1\ndevices:\n  0: {draining: true}":                     "overrides true",
		"{\n  version: 1, # c\n  supported_profiles: [{name: system}]\n}": "mig true",
		`{"a": {"supported_profiles": []}, "b": "\"system\": {"}`:         "profile false",
		`{"a": {"b": 1}}, "supported_profiles": []}`:                      "mig true",
		`{"a": {"b": 1, "supported_profiles": []}`:                        "mig true",
		`{"all": {"failure": {"mode": "lost"}}}`:                          "overrides true",
		"version: 1\ndomains:\n- cliques: []":                             "topology true",
		"all:\n  hosts:\n    gpu1: {memory: 4}":                           "overrides false",
		"domains: [example.com]":                                          "topology false",
		"system:\n  locale: en":                                           "profile false",
		"":                                                                "profile false",
	} {
		if kind, sure := Detect(profile.Source{Name: "x.yaml", Data: []byte(text)}); fmt.Sprint(kind, " ", sure) != want {
			t.Errorf("%q: got %s %t, want %s", text, kind, sure, want)
		}
	}
}

func TestOverridesWrittenAsAListAreKnownByTheirName(t *testing.T) {
	source := profile.Source{Name: "overrides.yaml", Data: []byte("version: 1\ndevices:\n  - {index: 0, draining: true}\n")}
	if kind, sure := Detect(source); kind != profile.KindOverrides || !sure {
		t.Errorf("got %s %t", kind, sure)
	}
}
