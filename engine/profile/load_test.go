package profile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

const minimal = "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\"}\n"

const table = `version: 1
supported_profiles:
  - name: "1g.6gb"
    nvml_profile: "1_SLICE"
    profile_id: 14
    instances: 4
    memory_mb: 5952
    placements: [{start: 0, size: 1}, {start: 1, size: 1}]
    compute_instances: [{nvml_profile: "1_SLICE", instances: 1}]
  - name: "4g.24gb"
    nvml_profile: "4_SLICE"
    slices: 4
    profile_id: 0
    instances: 1
    memory_mb: 24000
    placements: [{start: 0, size: 4}]
    compute_instances: [{nvml_profile: "2_SLICE", instances: 2}, {nvml_profile: "4_SLICE", instances: 1}]
`

func load(text string) *Board { return Load(Source{"a.yaml", []byte(text)}, Source{}) }

// summary lists findings as "rule verdict marked-text", with the related places after a bar.
func summary(findings []finding.Finding, docs ...*Document) string {
	marked := func(s finding.Span) string {
		doc := docs[slices.IndexFunc(docs, func(d *Document) bool { return d.Name == s.File })]
		return doc.Text[s.Start.Offset:s.End.Offset]
	}
	var lines []string
	for _, f := range findings {
		line := fmt.Sprint(f.Rule, " ", f.Mokka, " ", marked(f.Span))
		for _, related := range f.Related {
			line += " | " + marked(related.Span)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestEachMistakeInAProfileDrawsOneFinding(t *testing.T) {
	const host = "device_defaults:\n  memory: {total_bytes: 0x100000000}\n  virtualization:\n    mode: host_vgpu\n    host_vgpu_mode: sriov\n    vgpu:\n" +
		"      types: [{id: 1, name: A, framebuffer_mib: 2048, max_instances: 4}, {id: 2, name: B, framebuffer_mib: 1, max_instances: 1}]\n"
	const guest = "device_defaults:\n  virtualization:\n    mode: vgpu\n    vgpu:\n      guest: {host_driver_version: \"580.65\", host_driver_branch: r580"
	for body, want := range map[string]string{
		`device_defaults: {serial: 123, num_gpu_cores: 4.0}`:               "",
		`infiniband: {enabled: "wrong, but not read"}`:                     "",
		`devices: [{serial: 123}]`:                                         "wrong-type refuses 123",
		`devices: [{uuid: 123}]`:                                           "",
		`devices: [{index: 0}, {index: "1"}]`:                              `wrong-type refuses "1"`,
		`devices: {index: 0}`:                                              "wrong-type refuses devices",
		"other: .nan\ndevices: [{minor_number: 255}]":                      "wrong-type refuses .nan; minor-range refuses 255",
		`devices: [{index: 0}, {index: 0x0, minor_number: 1}]`:             "index-duplicate refuses 0x0 | 0",
		`devices: [{index: 0}, {name: a}]`:                                 "index-duplicate refuses {name: a} | 0",
		`devices: [{index: 0, minor_number: 0x1}, {index: 1}]`:             "minor-collision refuses 0x1 | 1",
		`devices: [{index: 5, minor_number: 0}]`:                           "minor-collision refuses 0",
		`devices: [{index: 300}]`:                                          "minor-range refuses 300",
		`devices: [{pci: {bus_id: "01:00.0"}}, {index: 1}]`:                `bdf-collision accepts "01:00.0" | 1`,
		`nvlink: {switches: [{bdf: "0000:07:00.0"}]}`:                      `bdf-collision accepts "0000:07:00.0"`,
		`nvlink: {switches: [{bdf: "0000:08:00.0"}]}`:                      "",
		`nvlink: {switches: [{bdf: "3b:00.0"}, {bdf: "3B:00.0"}]}`:         `bdf-collision refuses "3B:00.0" | "3b:00.0"`,
		`nvlink: {switches: [{bdf: "3b:00.0"}, {bdf: " 0:3B:0.0"}]}`:       `bdf-collision accepts " 0:3B:0.0" | "3b:00.0"`,
		`nvlink: {switches: [{bdf: junk}, {bdf: JUNK}]}`:                   "bdf-collision refuses JUNK | junk",
		`devices: [&a {uuid: GPU-1}, {<<: *a, index: 1}]`:                  "uuid-collision refuses *a | GPU-1",
		`devices: [{uuid: a-b-c-0000-e}, {index: 1, uuid: a-b-c-0001-e}]`:  "uuid-collision refuses a-b-c-0001-e | a-b-c-0000-e",
		`device_defaults: {mig: {mode_current: Enabled}}`:                  "mig-mode refuses Enabled",
		`devices: [{mig: {max_gpu_instances: -1}}]`:                        "mig-width refuses -1",
		`devices: [{mig: {gpu_instances: [{count: 1}]}}]`:                  "mig-entry refuses {count: 1}",
		`devices: [{mig: {gpu_instances: [{profile: a, profile_id: 3}]}}]`: "mig-entry refuses 3",
		`devices: [{mig: {gpu_instances: [{profile: a, count: -2}]}}]`:     "mig-entry refuses -2",
		`devices: [{mig: {instances: [{profile: a}, {profile: b}]}}]`:      "mig-entry refuses {profile: b} | {profile: a}",
		`devices: [{mig: {instances: [{profile_id: -3}]}}]`:                "mig-entry refuses -3",
		`pcie_topology: {root_complexes: [{cpu_affinity: "0-16384"}]}`:     `limit accepts "0-16384"`,
		`pcie_topology: {root_complexes: [{cpu_affinity: "0-16383"}]}`:     "",
		`pcie_topology: {root_complexes: [{numa_node: 256}]}`:              "limit accepts 256",
		`device_defaults: {fan: {count: 1000000}}`:                         "limit accepts 1000000",
		`device_defaults: {inforom: {oem_object: éééééééé}}`:               "limit accepts éééééééé",

		host + "      instances: [{type: A, count: 2}]":        "",
		host + "      instances: [{type: A, count: 3}]":        "vgpu-host refuses 3 | 2048",
		host + "      instances: [{type: B}, {type: B}]":       "vgpu-host refuses {type: B} | 1",
		host + "      instances: [{type: A}, {type: B}]":       "vgpu-host refuses B",
		host + "      instances: [{type: C}]":                  "vgpu-host refuses C",
		host + "      guest: {}":                               "vgpu-host refuses guest",
		strings.Replace(host, "sriov", "N/A", 1):               "vgpu-host refuses N/A",
		strings.Replace(host, "id: 2", "id: 01", 1):            "vgpu-host refuses 01 | 1",
		strings.Replace(host, "ces: 4", "ces: 1000", 1):        "vgpu-host refuses 1000",
		guest + ", license: {expiry: 2030-01-31T00:00:00Z}}":   "",
		guest + ", license: {state: lapsed, expiry: January}}": "vgpu-guest refuses lapsed; vgpu-guest refuses January",
		guest + "_00_long}":                                    "vgpu-guest refuses r580_00_long",
		guest + "}\n      types: [{}]":                         "vgpu-guest refuses types",
	} {
		board := load(minimal + body)
		if got := summary(board.Findings(), board.Doc); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
		if loads := want == "" || strings.HasPrefix(want, "bdf-collision accepts"); board.Loads() != loads {
			t.Errorf("%s: Loads() = %v", body, !loads)
		}
	}
}

func TestEachMistakeInATableDrawsOneFinding(t *testing.T) {
	board := minimal + "device_defaults: {mig: {max_gpu_instances: 4}}\n"
	for _, c := range []struct{ old, new, want string }{
		{"version: 1", "version: 7", ""},
		{"version: 1", `version: "1.0"`, `wrong-type refuses "1.0"`},
		{"supported_profiles:", "profiles:", "mig-table refuses version: 1"},
		{`"1g.6gb"`, `""`, `mig-row refuses ""`},
		{`"1g.6gb"`, `'1g.99999999999999999999gb'`, `mig-memory refuses '1g.99999999999999999999gb'`},
		{`"1g.6gb"`, `small`, ""},
		{`"4_SLICE"`, `"4_slice"`, `mig-row refuses "4_slice"`},
		{`"4_SLICE"`, `"7_SLICE"`, `mig-row refuses "7_SLICE" | 4`},
		{"slices: 4", "slices: 3", `mig-row refuses 3 | "4_SLICE"`},
		{"profile_id: 14", "profile_id: 00", "mig-duplicate refuses 0 | 00"},
		{" instances: 4", " instances: 5", "mig-row refuses 5"},
		{" instances: 4", " instances: four", "wrong-type refuses four"},
		{"5952", "5120", ""},
		{"5952", "5119", `mig-memory refuses 5119 | "1g.6gb"`},
		{"24000", "26112", ""},
		{"24000", "26113", `mig-memory refuses 26113 | "4g.24gb"`},
		{"size: 4", "size: 3", "mig-placement refuses 3"},
		{"size: 4", "size: 8", "mig-placement refuses 8"},
		{"start: 0, size: 4", "start: 2, size: 4", "mig-placement refuses 2"},
		{"start: 1,", "start: 4294967295,", "mig-placement refuses 4294967295"},
		{"start: 1,", "start: 00,", "mig-duplicate refuses 00 | 0"},
		{"[{start: 0, size: 4}]", "[]", "mig-placement refuses placements"},
		{`"2_SLICE", instances: 2`, `"2_SLICE", instances: 3`, "mig-row refuses 3"},
		{`"2_SLICE", instances: 2`, `4_SLICE, instances: 1`, `mig-duplicate refuses "4_SLICE" | 4_SLICE`},
		{`"2_SLICE"`, `"2_SLICE_REV1"`, `mig-row refuses "2_SLICE_REV1"`},
		{`"1_SLICE", instances: 1`, `"2_SLICE", instances: 1`, `mig-row refuses "2_SLICE" | "1_SLICE"`},
		{"max_gpu_instances: 4", "", "mig-width refuses mig | supported_profiles"},
		{"max_gpu_instances: 4", "max_gpu_instances: 9", "mig-width refuses 9 | supported_profiles"},
		{"max_gpu_instances: 4", "max_gpu_instances: 2", "mig-width refuses 2 | supported_profiles"},
	} {
		edit := func(text string) []byte { return []byte(strings.Replace(text, c.old, c.new, 1)) }
		b := Load(Source{"a.yaml", edit(board)}, Source{"a.mig.yaml", edit(table)})
		if got := summary(b.Findings(), b.Doc, b.Table); got != c.want {
			t.Errorf("%s → %s\n got %s\nwant %s", c.old, c.new, got, c.want)
		}
	}
}

func TestATableAloneIsAsWideAsItsWidestRow(t *testing.T) {
	b := LoadTable(Source{"a.mig.yaml", []byte(table)})
	if !b.Loads() || b.Profile.DeviceDefaults.MIG.MaxGPUInstances != 4 {
		t.Errorf("got %+v, %v", b.Profile.DeviceDefaults.MIG, b.Findings())
	}
}

func TestRequiredKeys(t *testing.T) {
	for text, want := range map[string][]string{
		"":                       {""},
		"# nothing\n":            {""},
		"devices: []":            {"system.driver_version", "version"},
		"version: 1\nsystem: {}": {"system.driver_version"},
		"version: 1\nsystem: 5":  {"system"},
		"VERSION: 1\nsystem: {Driver_Version: x}": nil,
	} {
		var got []string
		for _, f := range load(text).Findings() {
			got = append(got, f.Path)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestInputPastALimitDrawsOneFindingThatNamesIt(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	nested := func(depth int) string { return "a: " + strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct{ body, want string }{
		{"#" + strings.Repeat("x", MaxDocumentBytes), "1 MiB"},
		{nested(64), "64 levels"},
		{nested(20000), "64 levels"},
		{bomb, "200000 nodes"},
		{"a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 90) + "]", "8 MiB"},
		{"devices: [" + strings.Repeat("{}, ", 1025) + "]", "1024"},
	} {
		board := load(minimal + c.body)
		if got := board.Findings(); board.Loads() || len(got) != 1 || got[0].Rule != ruleid.Limit || !strings.Contains(got[0].Message, c.want) {
			t.Errorf("want one finding with %q, got %.300v", c.want, fmt.Sprint(got))
		}
	}
	if board := load(minimal + nested(63)); !board.Loads() {
		t.Errorf("64 levels are refused: %v", board.Findings())
	}
}

func TestPositionsAreTheSameHoweverTheFileIsSaved(t *testing.T) {
	text := minimal + "device_defaults: {name: \"é😀\", num_gpu_cores: many}\n"
	crlf := bom.Mark + strings.ReplaceAll(text, "\n", "\r\n")
	for form, data := range map[string][]byte{
		"LF": []byte(text), "CR": []byte(strings.ReplaceAll(text, "\n", "\r")), "BOM and CRLF": []byte(crlf),
		"UTF-16LE": UTF16LE.Bytes(crlf), "UTF-16BE": UTF16BE.Bytes(crlf),
	} {
		board := Load(Source{"a.yaml", data}, Source{})
		got := board.Findings()
		if len(got) != 1 || got[0].Start.Line != 3 || got[0].Start.Column != 46 || got[0].End.Column != 50 || board.Profile.DeviceDefaults.Name != "é😀" {
			t.Errorf("%s: got %v", form, got)
		}
		if back := board.Doc.Encoding.Bytes(board.Doc.Text); !slices.Equal(back, data) {
			t.Errorf("%s: the text does not give the file back", form)
		}
	}
}

func TestOnlyTheFirstDocumentIsRead(t *testing.T) {
	for rest, line := range map[string]int{"": 0, "---\n": 0, "...\n# end\n": 0, "---\nversion: 2\n": 3, "---\n[\n": 3} {
		board := load(minimal + rest)
		got := 0
		if board.Doc.Rest != nil {
			got = board.Doc.Rest.Start.Line
		}
		if !board.Loads() || board.Profile.Version != "1.0" || got != line {
			t.Errorf("%q: the rest starts at line %d, want %d; %v", rest, got, line, board.Findings())
		}
	}
}

func TestSiblingTable(t *testing.T) {
	for name, want := range map[string]string{"a/b.yaml": "a/b.mig.yaml", "b.v2.yml": "b.v2.mig.yaml", `c:\a.b\config`: `c:\a.b\config.mig.yaml`} {
		if got := SiblingTable(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
