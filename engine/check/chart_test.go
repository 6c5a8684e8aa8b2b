package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// halvesValues ends inside its gpu block.
const halvesValues = `gpu:
  customConfig: |
    version: "1.0"
    system: {driver_version: "550.163.01"}
    dynamic_metrics_defaults: {power: {base_mw: 90000}}
    device_defaults:
      fabric: {cluster_uuid: "5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7"}
      memory: {total_bytes: 12884901888, free_bytes: 12884901888}
      mig:
        max_gpu_instances: 2
        mode_current: "disabled"
        supported_profiles:
          - {name: "1g.6gb", nvml_profile: "1_SLICE", instances: 2, memory_mb: 5952, multiprocessors: 14,
             placements: [{start: 0, size: 1}, {start: 1, size: 1}], compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]}
        gpu_instances: [{profile: "1g.6gb"}]
`

func openValues(t *testing.T, text string) *Manifest {
	t.Helper()
	m := OpenManifest(profile.Source{Name: "v", Data: []byte(text)})
	if m == nil {
		t.Fatalf("not recognised:\n%s", text)
	}
	return m
}

// marked returns each error's and warning's rule, with the text that it underlines.
func marked(text string, found []finding.Finding) (all []string) {
	for _, f := range grave(found) {
		all = append(all, f.Rule+" "+text[f.Start.Offset:f.End.Offset])
	}
	return all
}

func TestChartValuesAreJudgedAsTheChartWould(t *testing.T) {
	const mig, own = "  mig: {enabled: true, gpuInstances: ", "gpu:\n  profile: h100\n"
	const three = "\n    devices: [{index: 0}, {index: 1}, {index: 2}]"
	const domains = "topology:\n  enabled: true\n  domains: [{uuid: \"5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7\", cliques: [{id: 1, nodes: [a]}"
	for text, want := range map[string][]string{
		halvesValues + "  count: 2\n" + mig + "[{profile: 1g.6gb, count: 2}]}":                nil,
		halvesValues + "  count: \"\"\n  mig: {enabled: false, gpuInstances: [{profile: x}]}": nil,
		halvesValues + "  count: 12":                                                                                        {"chart-count 12"},
		halvesValues + "  count: 65":                                                                                        {"chart-value 65"},
		halvesValues + "  count: 0":                                                                                         {"chart-value 0"},
		halvesValues + "  count: 9  # boardsmith: ignore chart-count":                                                       nil,
		halvesValues + mig + "[{profile: 9g.99gb}]}":                                                                        {"mig-unknown-profile 9g.99gb"},
		halvesValues + mig + "[{profile: 1g.6gb, count: 3}]}":                                                               {"mig-layout-fit 3"},
		halvesValues + mig + "[{profile: 1g.6gb, count: 0}]}":                                                               {"chart-value gpuInstances"},
		halvesValues + "  mig: {enabled: true}":                                                                             {"chart-value true"},
		halvesValues + "  mig: {enabled: \"true\"}":                                                                         {`chart-value "true"`},
		halvesValues + "  mig: {gpuInstances: [{profile: 1g.6gb}]}":                                                         {"chart-ignored mig"},
		halvesValues + "  failureInjection: {enabled: true, mode: lsot}":                                                    {"unknown-word lsot"},
		halvesValues + "  failureinjection: {enabled: true, mode: lost}":                                                    {"chart-ignored failureinjection"},
		halvesValues + "  dynamicMetrics: {enabled: true, power: {variance_mw: x}}":                                         {"wrong-type x"},
		halvesValues + "driverVersion: \"550.163.01\"":                                                                      nil,
		halvesValues + "driverVersion: \"580.65.06\"":                                                                       {`chart-driver-version "580.65.06"`},
		halvesValues + domains + ", {id: 2, nodes: [b, a]}]}]":                                                              {"clique-node a"},
		halvesValues + domains + "]}]\nnodeSelector: {kubernetes.io/hostname: b}":                                           {"chart-ignored b"},
		strings.Replace(halvesValues, "550.163.01\"", "550.163.01\", num_devices: \"x\"", 1) + mig + "[{profile: 1g.6gb}]}": {`wrong-type "x"`},

		customValues + "\n" + mig + "[{profile: 1g.6gb}]}":                    {"chart-value true"},
		customValues + "\n" + domains + "]}]":                                 {"chart-ignored true"},
		customValues + three + "\n  count: 2":                                 nil,
		customValues + three + "\n  count: 3":                                 {"index-out-of-range 2", "chart-count 3"},
		customValues + three:                                                  {"index-out-of-range 2"},
		"nvml-mock:\n  gpu: {count: 99}":                                      {"chart-value 99"},
		customValues + "\n    devices: [{index: 0}]":                          {"chart-count customConfig"},
		customValues + "\n    device_defaults: {mig: {max_gpu_instances: 7}}": {"mig-no-table 7"},

		own + "  count: 64\n" + mig + "[{profile: 3g.40gb, count: 2}]}":         nil,
		own + mig + "[" + strings.Repeat("{}, ", 257) + "]}":                    {"limit gpuInstances"},
		own + mig + "[{profile: 3g.40gb, count: 3}]}":                           {"mig-layout-fit 3"},
		own + mig + "[{profile: 3g.40gb, count: 2}, {profile: 1g.10gb}]}":       {"mig-layout-fit {profile: 1g.10gb}"},
		own + "  failureInjection: {enabled: true, mode: lost, probability: 2}": {"out-of-range 2"},
		own + "  dynamicMetrics: {enabled: true}\n" + domains + "]}]":           nil,
		"gpu:\n  profile: t4\n" + mig + "[{profile: 1g.5gb}]}":                  {"chart-value true"},
		"gpu: {profile: h200}":                              {"chart-ignored h200"},
		"mock:\n  gpu:\n    customconfig: \"version: 1\"\n": {"chart-ignored customconfig"},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(text, "\n", newline)
			found := openValues(t, text).Check()
			if got := marked(text, found); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q in:\n%s%s", got, want, strings.TrimPrefix(text, halvesValues), listed(found))
				break
			}
			refusals := slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return f.Rule != chartValue.ID })
			if got := openValues(t, text).CheckValues(); listed(got) != listed(refusals) {
				t.Errorf("the values alone draw:%s\nwant:%s", listed(got), listed(refusals))
			}
			said := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Rule == notChecked.ID })
			if said == strings.Contains(text, "customConfig") {
				t.Errorf("whether a board is not checked is said to be %t in:\n%s", said, text)
			}
		}
	}
}

func TestValuesOfOtherChartsAreNotOurs(t *testing.T) {
	for _, text := range []string{
		"gpu:\n  enabled: true\n  count: 0\n", "gpu: {profile: 1g.5gb, count: 1}", "customConfig:\n  sinks: {}\n", "topology: {domains: [a]}",
		head + "\ngpu: {profile: h100}",
	} {
		if OpenManifest(profile.Source{Data: []byte(text)}) != nil {
			t.Errorf("taken for Mokka's:\n%s", text)
		}
	}
}

func TestValuesUnpackAsTheNodeServesThem(t *testing.T) {
	inputs, whole := openValues(t, halvesValues+`  count: 3
  mig: {enabled: true, gpuInstances: [{profile: 1g.6gb, count: 2}]}
  failureInjection: {enabled: true, mode: lost, xid: {code: 79}}
  dynamicMetrics: {enabled: true, temperature: {base_c: 40}}
nodeSelector: {kubernetes.io/hostname: b}
topology:
  enabled: true
  domains: [{uuid: "00000000-0000-4000-8000-000000000009", cliques: [{id: 1, nodes: [a]}, {id: 2, nodes: [b]}]}]
`).Unpack()
	result := Run(inputs[0])
	if !whole || !result.Board.Loads() || result.Topology == nil {
		t.Fatalf("got:%s", listed(result.Findings))
	}
	d := result.Board.Profile.DeviceDefaults
	metrics := d.DynamicMetrics
	for what, ok := range map[string]bool{
		"count":    result.Board.Profile.Count() == 3,
		"modes":    d.MIG.ModeCurrent == "enabled" && d.MIG.ModePending == "enabled",
		"layout":   len(d.MIG.GPUInstances) == 1 && d.MIG.GPUInstances[0].Count == 2,
		"failure":  d.Failure.Mode == "lost" && d.Failure.Xid.Code == 79,
		"metrics":  metrics.Temperature.BaseC == 40 && metrics.Power.BaseMW == 90000,
		"baseline": metrics.Temperature.RampC == 15 && metrics.Power.VarianceMW == 25000 && metrics.Utilization.Pattern == "burst",
		"clique":   d.Fabric.CliqueID == 2 && strings.HasSuffix(d.Fabric.ClusterUUID, "09"),
	} {
		if !ok {
			t.Errorf("wrong %s in:\n%s", what, inputs[0].Profile.Data)
		}
	}
}

func TestANestedCustomConfigBecomesText(t *testing.T) {
	const system = "system: {driver_version: \"550.163.01\"}"
	for text, want := range map[string]string{
		"gpu:\n  customConfig:  # mine\n    # first\n    version: \"1.0\"\n    " + system + "\n  count: 2\n": "gpu:\n  customConfig: |  # mine\n" +
			"    # first\n    version: \"1.0\"\n    " + system + "\n  count: 2\n",
		"gpu:\n  customConfig:\n    version: \"1.0\"\n# margin\n    " + system + " # last\n": "gpu:\n  customConfig: |\n" +
			"    version: \"1.0\"\n    # margin\n    " + system + " # last\n",
		"v: &v \"1.0\"\ngpu:\n  customConfig: {version: *v, " + system + "}\n": "v: &v \"1.0\"\ngpu:\n  customConfig: |\n" +
			"    {version: \"1.0\", " + system + "}\n",
		`{"gpu": {"customConfig": {"version": "1.0", "system": {"driver_version": "550.163.01"}}}}`: `{"gpu": {"customConfig": ` +
			`"{version: \"1.0\", system: {driver_version: \"550.163.01\"}}\n"}}`,
	} {
		found := grave(openValues(t, text).Check())
		if len(found) != 1 || found[0].Rule != chartValue.ID || found[0].Severity != finding.Error {
			t.Errorf("got:%s", listed(found))
		}
		if got, _ := openValues(t, text).Mend(); string(got.Data) != want {
			t.Errorf("got:\n%s\nwant:\n%s", got.Data, want)
		}
	}
}

func TestAFixInTheValuesChangesThem(t *testing.T) {
	text := halvesValues + "  failureInjection: {enabled: true, mode: lost, probabilty: 0.5}\n"
	got, err := finding.Apply(text, grave(openValues(t, text).Check())[0].Fix.Edits)
	if err != nil || got != strings.Replace(text, "probabilty", "probability", 1) {
		t.Errorf("%v:\n%s", err, got)
	}
}

func TestRewriteChangesOnlyTheProfile(t *testing.T) {
	rename := func(in Input) (string, error) {
		return strings.Replace(string(in.Profile.Data), "550.163.01", "580.65.06", 1), nil
	}
	for _, text := range []string{
		"# top\n" + halvesValues + "  count: 2 # few\n",
		"\uFEFF" + strings.ReplaceAll("a: 1\n---\nkind: ConfigMap\ndata:\n  c: |- # mine\n\n      "+strings.ReplaceAll(head, "\n", "\n      "), "\n", "\r\n"),
		`{"kind": "ConfigMap", "data": {"c": "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\"}\n"}}`,
	} {
		if got, err := openValues(t, text).Rewrite(rename); err != nil || string(got.Data) != strings.Replace(text, "550.163.01", "580.65.06", 1) {
			t.Errorf("%v:\n%s", err, got.Data)
		}
	}
}

func TestEachFileRulesExampleBreaksItAndNoOther(t *testing.T) {
	for _, rule := range FileRules() {
		var found []finding.Finding
		if values := rule.ExampleValues; values != "" {
			found = openValues(t, values).Check()
		} else {
			var fleet Fleet
			fleet.Run(rule.Example.Input())
			found = fleet.Run(rule.Example.Input()).Findings
		}
		usual := func(f finding.Finding) bool {
			return f.Rule == rule.ID && f.Severity == rule.Severity && f.Mokka == rule.Mokka
		}
		if !slices.ContainsFunc(found, usual) || len(slices.DeleteFunc(grave(found), usual)) > 0 {
			t.Errorf("%s: got:%s", rule.ID, listed(found))
		}
	}
}

func TestAFleetsNodesShareNoIdentifier(t *testing.T) {
	const uuid = "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7"
	node := func(first, second, rest string) string {
		return head + "\ndevices:\n  - {index: 0, uuid: " + first + ", serial: \"7\"}\n  - {index: 1, uuid: " + second + ", serial: \"7\"}\n" + rest
	}
	other := func(digit string) string { return strings.Replace(uuid, "5", digit, 1) }
	const rack = "device_defaults: {platform: {chassis_serial_number: \"9\", tray_index: 1}}"
	first := node(uuid, other("1"), rack)
	fresh := strings.ReplaceAll(node(other("2"), other("3"), ""), `"7"`, `"8"`)
	near := strings.Replace(uuid, "8a61", "0000", 1)
	for text, want := range map[string][]string{
		fresh:                                   nil,
		strings.ReplaceAll(fresh, `"8"`, `"7"`): {`fleet-identifier "7"`},
		strings.Replace(fresh, other("3"), uuid, 1): {"fleet-identifier " + uuid},
		strings.Replace(fresh, other("3"), near, 1): {"fleet-identifier " + near},
		fresh + rack: {`fleet-identifier "9"`},
		fresh + strings.Replace(rack, "1}", "2}", 1):            nil,
		fresh + rack + " # boardsmith: ignore fleet-identifier": nil,
	} {
		var fleet Fleet
		own := fleet.Run(Input{Profile: profile.Source{Name: "a", Data: []byte(first)}}).Findings
		found := fleet.Run(Input{Profile: profile.Source{Name: "b", Data: []byte(text)}}).Findings
		isShared := func(f finding.Finding) bool { return f.Rule == fleetIdentifier.ID }
		found = slices.DeleteFunc(found, func(f finding.Finding) bool { return !isShared(f) })
		if got := marked(text, found); slices.ContainsFunc(own, isShared) || !slices.Equal(got, want) {
			t.Errorf("got %q, want %q in:\n%s", got, want, text)
		} else if len(found) > 0 && found[0].Related[0].File != "a" {
			t.Errorf("the other node is not named: %+v", found[0])
		}
	}
	// GPUs with no UUID are given the same one on every node.
	var fleet Fleet
	fleet.Check(openValues(t, customValues))
	if found := grave(fleet.Check(openValues(t, customValues))); len(found) != 1 || found[0].Start.Line != 3 {
		t.Errorf("got:%s", listed(found))
	}
}

func TestAnyValueInAnyPlaceIsJudgedWithinTheFile(t *testing.T) {
	const rest = `  count: 2
  mig: {enabled: true, gpuInstances: [{profile: 1g.6gb, count: 2}]}
  failureInjection: {enabled: true, mode: lost, xid: {code: 79}}
  dynamicMetrics: {enabled: true, power: {base_mw: 1}}
driverVersion: "550.163.01"
nodeSelector: {kubernetes.io/hostname: a}
topology: {enabled: true, domains: [{uuid: u, cliques: [{id: 1, nodes: [a]}]}]}
`
	for _, start := range []string{halvesValues, "gpu:\n  profile: h100\n"} {
		doc := profile.Parse("", profile.Source{Data: []byte(start + rest)})
		for n := range doc.Root.All() {
			for _, value := range []string{"null", "[]", "{}", "[null, x]", "{a: {b: 1}}", "-1", `""`, ".nan"} {
				if n.Parent == nil || n.Type == profile.Block && !n.Flow {
					continue
				}
				text, _ := finding.Apply(doc.Text, []finding.Edit{newValue(n, value)})
				m := openValues(t, text)
				m.Unpack()
				for _, f := range new(Fleet).Check(m) {
					if f.File != "v" || f.End.Offset > len(text) || f.Start.Offset == 0 && f.Rule != notChecked.ID {
						t.Errorf("with %s as %s, this is out of place: %v", n.Path(), value, f)
					}
				}
			}
		}
	}
}

func TestValuesThatTakeTooMuchWorkStopAtALimit(t *testing.T) {
	const lost = "  failureInjection: {enabled: true, mode: lost}\n"
	const changes = lost + "  mig: {enabled: true, gpuInstances: [{profile: 1g.6gb}]}\n  dynamicMetrics: {enabled: true}\n"
	large := halvesValues + "    notes: [" + strings.Repeat("1,", 35_000) + "1]\n"
	for name, c := range map[string]struct {
		text    string
		limited bool
	}{
		"one change":   {large + lost, false},
		"five changes": {large + changes, true},
	} {
		m := openValues(t, c.text)
		found := m.Check()
		limited := len(found) == 1 && found[0].Rule == overLimit.ID
		if _, whole := m.Unpack(); limited != c.limited || whole == c.limited {
			t.Errorf("%s: whole is %t, with:%s", name, whole, listed(found))
		}
	}
}

func TestATopologyCountsTowardsTheLimit(t *testing.T) {
	for cliques, limited := range map[int]bool{10_000: false, 20_000: true} {
		const start = "topology:\n  enabled: true\n  domains:\n  - uuid: 5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7\n    cliques:\n"
		found := grave(openValues(t, start+repeated(cliques, "    - {id: 1%d, nodes: [n%[1]d]}\n")).Check())
		if (len(found) > 0) != limited || limited && found[0].Rule != overLimit.ID {
			t.Errorf("%d cliques draw:%s", cliques, listed(found))
		}
	}
}

func TestManyDocumentsShareTheWorkOfFixes(t *testing.T) {
	fixes := func(found []finding.Finding) int {
		return len(slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Rule != chartValue.ID || f.Fix == nil }))
	}
	const releases = 60
	values := "r%d:\n  " + strings.ReplaceAll(customValues, "\n", "\n  ") + "\n"
	// Each of these fixes parses the whole file again.
	nested := repeated(releases, strings.Replace(values, " |", "", 1))
	if got := fixes(openValues(t, nested).Check()); got == 0 || got*reloadSteps*len(nested) > editBudget {
		t.Errorf("%d nested profiles have a fix at once", got)
	}
	if got, count := openValues(t, nested).Mend(); count != releases || string(got.Data) != repeated(releases, values) {
		t.Errorf("%d of %d nested profiles are fixed", count, releases)
	}
	// The first profile's fixes could take the whole budget.
	slips := "      devices:\n" + strings.Repeat("      - {minor_numbr: 0}\n", maxPerRule) + "      # " + strings.Repeat("x", 5000) + "\n"
	found := openValues(t, repeated(1, values+slips)+"last"+repeated(1, values+"      devices: [{minor_numbr: 0}]\n")).Check()
	if last := found[len(found)-1]; last.Path != "devices[0].minor_numbr" || last.Fix == nil {
		t.Errorf("the last profile has no fix: %v", last)
	}
}
