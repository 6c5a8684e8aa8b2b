package parted

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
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
		for _, problem := range j.Problems {
			line += fmt.Sprintf(" / %d: %s", problem.Line, problem.Message)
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
		fmt.Sprint(above+3, " mixed fits [0 1] MIG off [2 9] 4 × 1c.4g.40gb and 3c.3g.40gb"),
		fmt.Sprint(above+6, " other not-applicable"),
		fmt.Sprint(above+8, " borrowed unknown-profile [0] the board has no 3g.20gb (nearest: 3g.40gb)"),
		fmt.Sprint(above+10, " full does-not-fit [7] 2 × 3g.40gb and 1g.10gb need 9 memory units in all, but the GPU has 8"),
	}
}

func TestEveryWrappingGivesTheSameVerdicts(t *testing.T) {
	indented := strings.ReplaceAll(sample, "\n", "\n    ")
	manifests := "---\nkind: DaemonSet\n---\nkind: ConfigMap\ndata:\n  config.yaml: |\n    " + indented + "\n---\nkind: Role\n"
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
		{"1g.5gb: 7", "1g.5gb: 0, 2g.10gb: 0", "p.yaml:7: every count is 0, so mig-parted refuses the whole file"},
		{"1g.5gb: 7", "MIG 1G.5GB: 7", `p.yaml:7: "MIG 1G.5GB" is not a profile name, so mig-parted refuses the whole file; did you mean 1g.5gb?`},
		{"1g.5gb: 7", "nvidia.com/mig-1g.5gb.me: 1", "did you mean 1g.5gb+me?"},
		{"9g.1gb: 0", "half: 0", `p.yaml:5: "half" is not a profile name, so mig-parted refuses the whole file; write it like`},
		{"devices: [7]", "devices: [256]", "p.yaml:11: a GPU's index must be a whole number from 0 to 255"},
		{`"0x233010de"`, "0x233010de", "p.yaml:9: a device-filter is a PCI id in quotes"},
		{"mig-configs", "configs", "p.yaml: found no config"},
		{sample, strings.Repeat("---\n"+sample, 17), "more than 16 documents"},
		{"  other:\n", "  other:\n    - &e {devices: all, mig-enabled: false}\n" + strings.Repeat("    - *e\n", 28_000), "more than 50000 values"},
		{"  other:\n", "  other:\n" + strings.Repeat("    - {}\n", maxEntries), "p.yaml:6: the file has more than 1000 entries"},
		{sample, strings.Repeat("---\n"+strings.Replace(sample, "[7]", "["+strings.Repeat("7,", 30_000)+"]", 1), 2), "p.yaml:13: the file has more"},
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
	on := GPU{Enabled: true, Layout: layout, Memory: migtext.MemoryOf(&gpusOf("h100")[0].Device)}
	text := Write("my: plan", []GPU{on, {}, on, {Enabled: true}})
	want := []string{"3 my: plan fits [0 2] 2 × 1g.10gb and 3 × 1c.3g.40gb [1] MIG off [3] MIG on, with no instances"}
	if diff := cmp.Diff(want, verdicts(t, "h100", text)); diff != "" || !strings.Contains(text, `"1c.3g.40gb": 3`) {
		t.Errorf("%s\n%s", diff, text)
	}
}

func TestNamesAreParsedAsMIGPartedDoes(t *testing.T) {
	for name, want := range map[string]string{
		"1g.10gb": "1g.10gb", "3c.3g.40gb": "3g.40gb", "1c.3g.40gb": "1c.3g.40gb", "01g.010gb": "1g.10gb",
		"1g.24gb+me.all": "1g.24gb+me.all", "1g.24gb-me": "1g.24gb-me", "1g.5gb+me,Gfx2": "1g.5gb+me,Gfx2",
		"": "", "1g": "", "19": "", "1G.10GB": "", "1g.10g": "", "g.10gb": "", "\t1g.10gb": "", "1g.9.75gb": "", "1g.10gb.me": "",
		"1g.10gb+": "", "1g.10gb+me-gfx": "", "1g.10gb+me+gfx": "", "1g.10gb+me,me": "", "1g.10gb+2me": "", "1g.10gb+me.": "", "1g.10gb+mé": "",
	} {
		if got, ok := canonicalName(name); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %t; want %q", name, got, ok, want)
		}
	}
}

func TestNoPartOfAConfigGoesUnjudged(t *testing.T) {
	const (
		off   = "mig-enabled: false}"
		whole = "mig-enabled: true, mig-devices: {7g.80gb: 1}}"
		undo  = " / 5: this entry overlaps the one on line 4 and undoes it on GPU %s; give each GPU one entry"
		last  = ", and mig-parted reads only the last"
	)
	for _, c := range []struct {
		name, configs string
		want          []string
	}{
		{"GPUs that the board lacks", "a:\n- {devices: [0], " + off + "\n- {devices: [3, 1], mig-enabled: true, mig-devices: {7g.80gb: 2}}",
			[]string{"3 a does-not-fit [0] MIG off [1 3] a GPU holds at most 1 × 7g.80gb"}},
		{"an overlap", "a:\n- {devices: all, " + off + "\n- {devices: [0], " + whole,
			[]string{"3 a overlap [0] MIG off [0] 7g.80gb" + fmt.Sprintf(undo, "0")}},
		{"an overlap on a GPU that the board lacks", "a:\n- {devices: all, " + off + "\n- {devices: [5], " + whole,
			[]string{"3 a overlap [0 5] MIG off [5] 7g.80gb" + fmt.Sprintf(undo, "5")}},
		{"entries that agree", "a:\n- {devices: all, " + whole + "\n- {devices: [0], " + whole,
			[]string{"3 a fits [0] 7g.80gb [0] 7g.80gb"}},
		{"entries for different boards", "a:\n- {devices: all, " + whole + "\n- {device-filter: '0x233010DE', devices: all, " + off,
			[]string{"3 a fits [0] 7g.80gb"}},
		{"another board's GPUs", "a:\n- {devices: all, " + whole + "\n- {device-filter: '0x233010DE', devices: [5], " + off,
			[]string{"3 a fits [0] 7g.80gb"}},
		{"a repeated name", "a: [{devices: all, " + whole + "]\na: [{devices: all, " + off + "]",
			[]string{`3 a repeated / 3: "a" is repeated on line 4` + last, "4 a fits [0] MIG off"}},
		{"a lost dash", "a:\n- devices: [0]\n  mig-enabled: false\n  devices: all\n  mig-enabled: false",
			[]string{`3 a repeated [0] MIG off / 4: "devices" is repeated on line 6` + last}},
		{"a merged key that is replaced", "a: [&e {devices: [1], " + off + "]\nb: [{<<: *e, devices: all}]",
			[]string{"3 a fits [1] MIG off", "4 b fits [0] MIG off"}},
		{"too many compute instances", "a: [{devices: all, mig-enabled: true, mig-devices: {1c.4g.40gb: 5}}]",
			[]string{"3 a does-not-fit [0] there is no room for 5 × 1c.4g.40gb: a GPU holds at most 1 × 4g.40gb"}},
	} {
		text := "version: v1\nmig-configs:\n  " + strings.ReplaceAll(c.configs, "\n", "\n  ")
		if diff := cmp.Diff(c.want, verdicts(t, "a100-80gb", text)); diff != "" {
			t.Errorf("%s: %s", c.name, diff)
		}
	}
	got := verdicts(t, "t4", "version: v1\nmig-configs: {a: []}\nmig-configs: {b: [{devices: all, "+off+"]}")
	if diff := cmp.Diff([]string{`2 a repeated / 2: "mig-configs" is repeated on line 3` + last, "3 b fits [0] MIG off"}, got); diff != "" {
		t.Error(diff)
	}
}

// With the H100's table on a board of 95,830 MiB, mig-parted takes 1g.12gb and refuses 1g.10gb.
func TestProfilesGoByTheirComputedNames(t *testing.T) {
	gpus := gpusOf("h100")[:1]
	gpus[0].Memory = &profile.Memory{TotalBytes: 95830 << 20}
	for name, want := range map[string]string{
		"1g.12gb":    "fits: 1g.12gb",
		"1c.3g.47gb": "fits: 1c.3g.47gb",
		"1g.10gb":    "unknown-profile: mig-parted computes names from the GPU's 95830 MiB, and so knows the table's 1g.10gb as 1g.12gb",
		"1g.11gb":    "unknown-profile: the board has no 1g.11gb (nearest: 1g.12gb)",
	} {
		o := Judge([]Config{{Specs: []Spec{{All: true, Enabled: true, Devices: []Device{{name, 1}}}}}}, gpus)[0].Outcomes[0]
		if got := fmt.Sprintf("%s: %s", o.Verdict, o.Message); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	layout := mig.NewTable(gpus[0].MIG).Apply(&profile.MIG{GPUInstances: []profile.CountedGPUInstance{{Profile: "1g.10gb"}}}).Layout
	if text := Write("a", []GPU{{Enabled: true, Layout: layout, Memory: migtext.MemoryOf(&gpus[0].Device)}}); !strings.Contains(text, `"1g.12gb": 1`) {
		t.Errorf("wrote:\n%s", text)
	}
}

// The file has as many entries as it may, and each undoes the one before it on as many GPUs as can be named.
func BenchmarkTheLargestFile(b *testing.B) {
	var text strings.Builder
	text.WriteString("version: v1\nmig-configs:\n  a:\n  - {mig-enabled: false, devices: [")
	for gpu := range maxIndex + 1 {
		fmt.Fprint(&text, gpu, ",")
	}
	text.WriteString("]}\n")
	for count := 1; count < maxEntries; count++ {
		fmt.Fprintf(&text, "  - {devices: all, mig-enabled: true, mig-devices: {1c.3g.40gb: 2, 1g.10gb: %d}}\n", count)
	}
	gpus := gpusOf("h100")
	b.ReportAllocs()
	for b.Loop() {
		configs, err := Read(profile.Source{Name: "p.yaml", Data: []byte(text.String())})
		if err != nil {
			b.Fatal(err)
		}
		Judge(configs, gpus)
	}
}
