package export_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/export"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const (
	head  = "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\"}\n"
	block = "device_defaults:\n  mig:\n    max_gpu_instances: 1 # slices\n"
	table = `# About the table.
version: 1 # of the file
supported_profiles: # rows
# The only one.
- name: "1g.6gb" # small
  nvml_profile: "1_SLICE"
  instances: &one 1
  memory_mb: 5952

  placements: [{start: 0, size: 1}]
  compute_instances: [{nvml_profile: "1_SLICE", instances: *one}]
# The end.
`
)

func load(b profiles.Board) *profile.Board {
	var rows profile.Source
	if b.Table != "" {
		rows = profile.Source{Name: "b.mig.yaml", Data: []byte(b.Table)}
	}
	return profile.Load(profile.Source{Name: "b.yaml", Data: []byte(b.Profile)}, rows)
}

func oddBoards() []profiles.Board {
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	indented := func(text string) string { return "   " + strings.ReplaceAll(text, "\n", "\n   ") }
	return []profiles.Board{
		{Name: "plain", Profile: head + block, Table: table},
		{Name: "Windows", Profile: windows(head + block), Table: table},
		{Name: "a table from Windows", Profile: head + block, Table: windows(table)},
		{Name: "UTF-16", Profile: string(profile.UTF16LE.Bytes(windows(head + block))), Table: table},
		{Name: "indented, with no last line end", Profile: strings.TrimRight(indented(head+block), " \n"), Table: indented(table)},
		{Name: "markers", Profile: "%YAML 1.1\n---\n" + head + block + "...\n", Table: "---\n" + table},
		{Name: "braces", Profile: head + "device_defaults: {name: \"a: b\", mig: {max_gpu_instances: 1}} # slices\n", Table: table},
		{Name: "braces on two lines", Profile: head + "device_defaults: {mig: # slices\n  {max_gpu_instances: 1}}\n", Table: table},
		{Name: "one anchor in both", Profile: head + "x: &one 2\n" + block + "devices: [{index: 0, minor_number: *one}]\n", Table: table},
		{Name: "a shared block", Profile: head + strings.Replace(block, "mig:", "mig: &m", 1) + "devices: [{index: 0, mig: *m}]\n", Table: table},
		{Name: "a line separator", Profile: head + "device_defaults: {name: \"a\u2028b {{ .x }}\"}\n"},
		{Name: "more GPUs than entries", Profile: strings.Replace(head, "}", ", num_devices: 4}", 1) + "devices: [{index: 0}]\n"},
		{Name: "JSON", Table: table,
			Profile: `{"version": "1.0", "system": {"driver_version": "550.163.01"}, "device_defaults": {"mig": {"max_gpu_instances": 1}}}`},
	}
}

func TestEachFormatReadsBackAsTheSameBoard(t *testing.T) {
	for _, b := range slices.Concat(profiles.Boards(), profiles.Scenarios(), oddBoards()) {
		original := load(b)
		for _, format := range export.Formats() {
			file, err := export.Board(original, export.Format(format), "b")
			if err != nil {
				t.Errorf("%s as %s: %v %v", b.Name, format, err, original.Findings())
				continue
			}
			documents, err := unwrap.Read(file, profile.Source{})
			if err != nil {
				t.Fatalf("%s as %s: %v", b.Name, format, err)
			}
			back, refusals := documents.Load()
			if back == nil || !reflect.DeepEqual(back.Profile.GPUs(), original.Profile.GPUs()) || !reflect.DeepEqual(back.Profile.System, original.Profile.System) {
				t.Errorf("%s as %s is another board: %v\n%s", b.Name, format, refusals, file.Data)
				continue
			}
			if m := documents.Manifest; m != nil && finding.Count(m.Check(), finding.Error) > 0 {
				t.Errorf("%s as %s: %v", b.Name, format, m.Check())
			}
			if b.Name != "JSON" {
				checkComments(t, b.Name, original, back.Doc.Text)
			}
		}
	}
}

func checkComments(t *testing.T, name string, original *profile.Board, text string) {
	t.Helper()
	for _, doc := range original.Documents() {
		for line := range strings.Lines(doc.Text) {
			if _, comment, ok := strings.Cut(strings.TrimSpace(line), "# "); ok && !strings.Contains(text, "# "+comment) {
				t.Errorf("%s loses %q:\n%s", name, comment, text)
			}
		}
	}
}

func TestTheTableMovesAsItIsWritten(t *testing.T) {
	file, _ := export.Board(load(profiles.Board{Profile: head + block + "  name: x\n", Table: table}), export.Profile, "b")
	want := head + block + `    # About the table.
    # of the file
    supported_profiles: # rows
    # The only one.
    - name: "1g.6gb" # small
      nvml_profile: "1_SLICE"
      instances: &one 1
      memory_mb: 5952

      placements: [{start: 0, size: 1}]
      compute_instances: [{nvml_profile: "1_SLICE", instances: *one}]
    # The end.
  name: x
`
	if string(file.Data) != want {
		t.Errorf("got:\n%s", file.Data)
	}
	alone := string(profile.UTF16BE.Bytes("\uFEFF" + head))
	if file, _ := export.Board(load(profiles.Board{Profile: alone}), export.Profile, "b"); string(file.Data) != alone {
		t.Errorf("a profile with no table is changed to %q", file.Data)
	}
}

func TestOverridesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nall: {}\n": "",
		"all: {power: {current_draw_mw: 1}}\ndevices: {\"0\": {failure: {mode: lost}, fan: null}}": "all.power, devices.0.failure and devices.0.fan;",
		"device: {\"0\": {draining: true}}": "exported: device;",
		"all: [":                            "cannot be read",
	} {
		if got := export.LeftBehind(profile.Source{Name: "o.yaml", Data: []byte(text)}); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
