package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/profiles"
)

func inMIGFolder(t *testing.T) {
	t.Helper()
	a100, _ := profiles.Lookup("a100")
	t4, _ := profiles.Lookup("t4")
	rtx, _ := profiles.Lookup("rtx-pro-6000")
	inFolder(t, map[string]string{
		"rtx.yaml": rtx.Profile, "rtx.mig.yaml": rtx.Table,
		"filtered.yaml": `version: v1
mig-configs:
  any: [{devices: all, mig-enabled: false}]
  some: [{device-filter: "0x2BB510DE", devices: all, mig-enabled: true, mig-devices: {4g.96gb: 2}}]
`,
		"media.yaml": `version: v1
mig-configs:
  video: [{devices: all, mig-enabled: true, mig-devices: {1g.24gb+me.all: 1, 2g.48gb+me.all: 1}}]
`,
		"a100.yaml": a100.Profile, "a100.mig.yaml": a100.Table, "t4.yaml": t4.Profile,
		"half.yaml": withLayout(a100.Profile, "[{profile: 3g.20gb}]"),
		"over.yaml": withLayout(a100.Profile, "[{profile: 1g.5gb+me, count: 2}]"),
		"lost.yaml": withLayout(a100.Profile, "[{profile: 3g.20gb}, {profile: 4g.20gb}]"),
		"parted.yaml": `version: v1
mig-configs:
  good: [{devices: all, mig-enabled: true, mig-devices: {3g.20gb: 1, 4g.20gb: 1}}]
  big: [{devices: all, mig-enabled: true, mig-devices: {3g.40gb: 2}}]
  other: [{device-filter: "0x233010DE", devices: all, mig-enabled: false}]
  more: [{devices: [1, 2], mig-enabled: false}]
  both: [{devices: all, mig-enabled: false}, {devices: [0], mig-enabled: true, mig-devices: {}}]
`,
	})
}

func TestMIGFitDrawsThePlan(t *testing.T) {
	inMIGFolder(t)
	want := `Fits.

  memory unit   0  1  2  3  4  5  6  7
  4g.20gb      [##########] .  .  .  .
  2g.10gb       .  .  .  . [####] .  .

Create in this order: 4g.20gb 2g.10gb
  nvidia-smi mig -i 0 -cgi 4g.20gb:0,2g.10gb:4 -C

In use: 6 of 7 compute slices, 6 of 8 memory units.
That leaves room for 1g.5gb, or 1g.5gb+me, or 1g.10gb.
`
	if got := run("", "mig", "fit", "-f", "a100.yaml", "2g.10gb", "5"); got != (outcome{0, want, ""}) {
		t.Errorf("got %+v", got)
	}
}

func TestMIGAnswers(t *testing.T) {
	inMIGFolder(t)
	for args, want := range map[string]outcome{
		"fit -f a100.yaml 2x3g.20gb,1g.5gb":                         {1, "need 9 memory units", ""},
		"fit -f a100.yaml 2000000000x1g.5gb":                        {1, "at most 7 × 1g.5gb", ""},
		"fit -f a100.yaml 3x1c.3g.20gb":                             {0, "3g.20gb as 1c+1c+1c", ""},
		"fit -f a100.yaml --used 1g.5gb@2 4g.20gb":                  {1, "beside 1g.5gb at 2", ""},
		"fit -f half.yaml --mig a100.mig.yaml --declared 4g.20gb":   {1, "beside 3g.20gb at 0", ""},
		"fit -f a100.mig.yaml 7g.40gb":                              {0, "Nothing more fits", ""},
		"fit -f a100.yaml 3g.40gb":                                  {1, "did you mean 3g.20gb?", ""},
		"fit -f a100.yaml \x1b[2J":                                  {1, `"\x1b[2J"; it has 1g.5gb`, ""},
		"fit -f a100.yaml --used 3g.20gb@1":                         {2, "", "starts only at 0 or 4"},
		"fit -f a100.yaml --used 3g.20gb@0,1g.5gb@1":                {2, "", "overlaps"},
		"fit -f a100.yaml":                                          {2, "", "name the profiles"},
		"fit -f a100.yaml --gpu 9 9":                                {2, "", "from 0 to 0"},
		"fit -f t4.yaml 9":                                          {1, "", "no MIG table"},
		"layouts -f a100.yaml --format xml":                         {2, "", "text or json"},
		"layouts -f a100.yaml --only 1g.6gb":                        {2, "", "did you mean 1g.5gb?"},
		"layouts -f a100.yaml --only 4g.20gb,3g.20gb --by-position": {0, "4g.20gb@0 3g.20gb@4\n3g.20gb@0 3g.20gb@4\n", ""},
		"check -f a100.yaml parted.yaml":                            {1, "line 4: the board has no 3g.40gb (nearest: 3g.20gb)", ""},
		"check -f a100.yaml parted.yaml -c good":                    {0, "good  fits  4g.20gb and 3g.20gb\n", ""},
		"check -f a100.yaml parted.yaml -c good -c other":           {1, "not applicable", ""},
		"check -f a100.yaml parted.yaml -c god":                     {2, "", `did you mean "good"?`},
		"check -f a100.yaml a100.yaml":                              {1, "", "found no config"},
		"check -f a100.yaml missing.yaml":                           {2, "", "missing.yaml"},
		"fit -f a100.yaml MIG 2X1G.5GB 1C.3G.20GB --used 2G.10GB@0": {0, "order: 1g.5gb 1g.5gb 3g.20gb\n", ""},
		"fit -f a100.yaml --used 20@0,20@1":                         {2, "", "at most 1 × 1g.5gb+me"},
		"fit -f a100.yaml 3g.20gb@4":                                {2, "", "goes after --used"},
		"fit -f lost.yaml --mig a100.mig.yaml --declared":           {1, "mig.gpu_instances[1] is not created", ""},
		"fit -f over.yaml --mig a100.mig.yaml --declared":           {1, "at most 1 × 1g.5gb+me", ""},
		"layouts -f a100.yaml --only 7G.40GB":                       {0, "7g.40gb\n", ""},
		"check -f a100.mig.yaml parted.yaml -c other":               {1, "other  undecided  it has a device-filter", ""},
		"check -f a100.mig.yaml parted.yaml -c good":                {0, "good  fits", ""},
		"check -f a100.mig.yaml parted.yaml -c big":                 {1, "profiles go by the table's names", ""},
		"check -f a100.yaml parted.yaml -c more":                    {0, "GPU 1,2: judged as more of the same kind as GPU 0, since the board has only 1 GPU", ""},
		"check -f a100.yaml parted.yaml -c both":                    {1, "line 7: this entry overlaps", ""},
		"check -f rtx.yaml media.yaml":                              {0, "line 3: warning: the instances claim 8 decoders (the GPU has 4)", ""},
		"check -f rtx.yaml media.yaml --strict":                     {1, "Warnings: 1.", ""},
		"fit -f rtx.yaml --used 1g.24gb+me.all@0 1g.24gb":           {0, "Fits.\nWarning: the instances claim 5 decoders", ""},
		"fit -f rtx.yaml --strict 1g.24gb+me.all 1g.24gb":           {1, "Warning:", ""},
		"fit -f rtx.yaml --strict 1g.24gb+me.all 1g.24gb-me":        {0, "Fits.\n\n", ""},
		"check -f rtx.mig.yaml filtered.yaml":                       {1, "Configs that fit: 1. That fail: 0. That do not apply: 0. Undecided: 1.", ""},
		"plan":                                                      {2, "", "fit, layouts and check"},
		"fti -f h100.yaml":                                          {2, "", "fit, layouts and check"},
	} {
		got := run("", strings.Fields("mig "+args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%q: got %+v, want %+v", args, got, want)
		}
	}
}

func TestEachListedMIGLayoutFits(t *testing.T) {
	inMIGFolder(t)
	lines := strings.Split(strings.TrimSpace(run("", "mig", "layouts", "-f", "a100.yaml").stdout), "\n")
	if len(lines) != 64 {
		t.Fatalf("got %d layouts, want 64", len(lines))
	}
	for _, line := range lines {
		var report fitReport
		got := run("", "mig", "fit", "-f", "a100.mig.yaml", "--format", "json", line)
		err := json.Unmarshal([]byte(got.stdout), &report)
		if err != nil || !report.Fits || len(report.Instances) != len(strings.Fields(line)) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
}

func TestMIGReportsInJSON(t *testing.T) {
	inMIGFolder(t)
	for args, want := range map[string]string{
		"fit -f a100.yaml --used 19@2 5":          `"conflict":{"profiles":{"4g.20gb":1},"blockers":[{"profile":"1g.5gb","profile_id":19,"start":2,"size":1}],"limit":"placement"}`,
		"layouts -f a100.yaml --only 7g.40gb":     `{"by_position":false,"layouts":[[{"profile":"7g.40gb","profile_id":0,"start":0,"size":8}]]}`,
		"check -f a100.yaml parted.yaml -c more":  `"unselected_gpus":[0],"assumed_gpus":[1,2]`,
		"check -f a100.yaml parted.yaml -c both":  `"problems":[{"line":7,"verdict":"overlap"`,
		"check -f a100.yaml parted.yaml -c other": `{"name":"other","line":5,"applies":false,"fits":false,"verdict":"not-applicable","entries":[],"unselected_gpus":[0]}`,
	} {
		got := run("", strings.Fields("mig "+args+" --format json")...)
		if !strings.Contains(strings.Join(strings.Fields(got.stdout), ""), want) {
			t.Errorf("%s: got %+v, want %s", args, got, want)
		}
	}
}

func TestTheRenameOfARowReachesItsLayoutInSARIF(t *testing.T) {
	a100, _ := profiles.Lookup("a100")
	board := withLayout(a100.Profile, "[{profile: half}]")
	table := strings.Replace(a100.Table, `"3g.20gb"`, `"half"`, 1)
	indent := func(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n" }
	inFolder(t, map[string]string{
		"a.yaml": board, "a.mig.yaml": table,
		"map.yaml": "apiVersion: v1\nkind: ConfigMap\ndata:\n  config.yaml: |\n" + indent(board) + "  mig-profiles.yaml: |\n" + indent(table),
	})
	for _, file := range []string{"a.yaml", "map.yaml"} {
		if got := run("", "validate", "--format", "sarif", file).stdout; strings.Count(got, `"\"3g.20gb\""`) != 2 {
			t.Errorf("%s: want the new name in the table and in the layout, got %s", file, got)
		}
	}
}

func withLayout(board, layout string) string {
	return strings.Replace(board, "max_gpu_instances: 7", "max_gpu_instances: 7\n    gpu_instances: "+layout, 1)
}
