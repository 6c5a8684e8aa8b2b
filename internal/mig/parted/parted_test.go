package parted

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func gpusOf(name string) []profile.GPU {
	board, _ := profiles.Lookup(name)
	var table profile.Source
	if board.Table != "" {
		table = profile.Source{Name: "table", Data: []byte(board.Table)}
	}
	return profile.Load(profile.Source{Name: name, Data: []byte(board.Profile)}, table).Profile.GPUs()
}

func verdicts(t *testing.T, board, text string) (lines []string) {
	t.Helper()
	configs, err := Read(profile.Source{Name: "p.yaml", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	for _, j := range Judge(configs, gpusOf(board)) {
		line := fmt.Sprintf("%d %s %s", j.Line, j.Name, j.Verdict)
		for _, o := range j.Outcomes {
			line += fmt.Sprintf(" %v %s", o.GPUs, o.Message)
		}
		lines = append(lines, line)
	}
	return lines
}

const sample = `version: v1
mig-configs:
  mixed:
    - {devices: [0, 1], mig-enabled: no}
    - {devices: [2, 9], mig-enabled: true, mig-devices: {3c.3g.40gb: 1, 1c.4g.40gb: 4, 9g.1gb: 0}}
  other:
    - {device-filter: ["0x20B010DE"], devices: all, mig-enabled: true, mig-devices: {1g.5gb: 7}}
  borrowed:
    - {device-filter: "0x233010de", devices: [0], mig-enabled: true, mig-devices: {3g.20gb: 2}}
  full:
    - {devices: [7], mig-enabled: true, mig-devices: {3g.40gb: 2, 1g.10gb: 1}}
`

func wanted(above int) []string {
	return []string{
		fmt.Sprint(above+3, " mixed fits [0 1] MIG off [2] 4g.40gb and 3g.40gb"),
		fmt.Sprint(above+6, " other not-applicable"),
		fmt.Sprint(above+8, " borrowed unknown-profile [0] the board has no 3g.20gb (nearest: 3g.40gb)"),
		fmt.Sprint(above+10, " full does-not-fit [7] 2 × 3g.40gb and 1g.10gb need 9 memory units in all, but the GPU has 8"),
	}
}

func TestEveryWrappingGivesTheSameVerdicts(t *testing.T) {
	manifests := "---\nkind: DaemonSet\n---\nkind: ConfigMap\ndata:\n  config.yaml: |\n    " + strings.ReplaceAll(sample, "\n", "\n    ") + "\n---\nkind: Role\n"
	for name, c := range map[string]struct {
		text  string
		above int
	}{
		"plain":     {sample, 0},
		"Windows":   {"\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"), 0},
		"UTF-16":    {string(profile.UTF16LE.Bytes("\uFEFF" + sample)), 0},
		"ConfigMap": {manifests, 6},
	} {
		if diff := cmp.Diff(wanted(c.above), verdicts(t, "h100", c.text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestABoardWithoutATableCanOnlyBeOff(t *testing.T) {
	got := verdicts(t, "t4", "version: v1\nmig-configs:\n  a: [{devices: all, mig-enabled: false}]\n  b: [{devices: all, mig-enabled: true, mig-devices: {}}]")
	if diff := cmp.Diff([]string{"3 a fits [0] MIG off", "4 b unsupported [0] the board has no MIG table"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range [][3]string{
		{"version: v1", "version: v2", "p.yaml:1: a mig-parted config needs version: v1"},
		{"mig-enabled: no", "mig_enabled: no", `p.yaml:4: mig-parted has no key "mig_enabled"; did you mean mig-enabled?`},
		{"mig-enabled: no", `mig-enabled: "false"`, "p.yaml:4: an entry needs mig-enabled"},
		{"mig-enabled: no", "mig-enabled: true", "p.yaml:4: an entry with mig-enabled: true needs mig-devices"},
		{"[7], mig-enabled: true", "[7], mig-enabled: false", "p.yaml:11: mig-devices must be empty"},
		{"devices: [7]", "devices: 7", "p.yaml:11: an entry needs devices"},
		{"1g.5gb: 7", "1g.5gb: -1", `p.yaml:7: the count of "1g.5gb" must be a whole number`},
		{`"0x233010de"`, "0x233010de", "p.yaml:9: a device-filter is a PCI id in quotes"},
		{"mig-configs", "configs", "p.yaml: found no config"},
		{sample, strings.Repeat("---\n"+sample, 17), "more than 16 documents"},
	} {
		_, err := Read(profile.Source{Name: "p.yaml", Data: []byte(strings.Replace(sample, c[0], c[1], 1))})
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40s: got %v, want just %q", c[1], err, c[2])
		}
	}
}

func TestAWrittenConfigReadsBack(t *testing.T) {
	layout := mig.NewTable(gpusOf("h100")[0].MIG).Apply(&profile.MIG{GPUInstances: []profile.CountedGPUInstance{
		{Profile: "1g.10gb", Count: 2}, {Profile: "3g.40gb", ComputeInstances: []profile.CountedComputeInstance{{Profile: "1c", Count: 3}}},
	}}).Layout
	text := Write("my: plan", []GPU{{true, layout}, {}, {true, layout}, {Enabled: true}})
	want := []string{"3 my: plan fits [0 2] 2 × 1g.10gb and 3g.40gb [1] MIG off [3] MIG on, with no instances"}
	if diff := cmp.Diff(want, verdicts(t, "h100", text)); diff != "" || !strings.Contains(text, `"1c.3g.40gb": 3`) {
		t.Errorf("%s\n%s", diff, text)
	}
}
