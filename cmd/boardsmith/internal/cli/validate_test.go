package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

const (
	soundBoard = `version: "1.0"
system: {driver_version: "550.54.15"}
`
	twinsBoard = soundBoard + `devices:
  - {index: 0, name: "板 A100", minor_number: 3, uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a0"}
  - {index: 1, name: "板 A100", minor_number: 3, uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a1"}
`
	brandBoard = soundBoard + "device_defaults: {brand: Tesla} # on purpose?\n"
	widthBoard = soundBoard + "device_defaults: {mig: {max_gpu_instances: 7}}\n"
	sevenTable = `version: 1
supported_profiles:
  - {name: "7g.40gb", nvml_profile: "7_SLICE", instances: 1, memory_mb: 40192, multiprocessors: 98,
     placements: [{start: 0, size: 7}], compute_instances: [{nvml_profile: "7_SLICE", instances: 1, multiprocessors: 98}]}
`
)

// validated returns the exit status and each finding's file, line and rule.
func validated(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	got := run(stdin, append([]string{"validate", "--format", "json"}, args...)...)
	var report struct {
		Findings []struct {
			File, Rule string
			Line       int
		}
	}
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || report.Findings == nil {
		t.Fatalf("%v: %v in %+v", args, err, got)
	}
	summary := fmt.Sprint(got.status)
	for _, f := range report.Findings {
		summary += fmt.Sprintf(" %s:%d:%s", strings.ReplaceAll(f.File, `\`, "/"), f.Line, f.Rule)
	}
	return summary
}

func TestValidateFindsAndPairsFiles(t *testing.T) {
	inFolder(t, map[string]string{
		"ok.yaml": soundBoard, "brand.txt": brandBoard, "lone.mig.yaml": sevenTable, "empty.yaml": "",
		"d/a.yaml": widthBoard, "d/a.mig.yaml": sevenTable, "d/ci.yml": "jobs: {build: [}", "d/.git/x.yaml": twinsBoard,
		"d/values.yaml": "gpu: {customConfig: ''}", "d/notes.txt": twinsBoard,
		"narrow/b.yml": brandBoard, "narrow/b.mig.yaml": strings.Replace(sevenTable, "size: 7", "size: 8", 1),
		"e/x.yaml": twinsBoard, "e/x.overrides.yaml": `devices: {"2": {draining: true}}`,
		"cm.yaml": "kind: ConfigMap\ndata:\n  config.yaml: |\n    " + strings.ReplaceAll(brandBoard, "\n", "\n    "),
	})
	for args, want := range map[string]string{
		"ok.yaml":                         "0",
		"brand.txt":                       "0 brand.txt:3:unknown-word",
		"--strict brand.txt":              "1 brand.txt:3:unknown-word",
		"empty.yaml":                      "1 empty.yaml:1:missing-key",
		"d":                               "1 d/a.mig.yaml:4:mig-placement",
		"d/a.yaml":                        "1 d/a.mig.yaml:4:mig-placement",
		"d/a.mig.yaml ./d/a.yaml d":       "1 d/a.mig.yaml:4:mig-placement",
		"d/a.mig.yaml":                    "1 d/a.mig.yaml:4:mig-placement",
		"lone.mig.yaml":                   "1 lone.mig.yaml:2:mig-table-alone lone.mig.yaml:4:mig-placement",
		"-q lone.mig.yaml":                "1 lone.mig.yaml:4:mig-placement",
		"narrow/b.mig.yaml":               "1 narrow/b.yml:3:mig-width",
		"--mig lone.mig.yaml d/a.yaml":    "1 lone.mig.yaml:4:mig-placement",
		"e":                               "1 e/x.overrides.yaml:1:override-device e/x.yaml:5:minor-collision",
		"e/x.overrides.yaml":              "0 e/x.overrides.yaml:1:override-device",
		"cm.yaml":                         "0 cm.yaml:6:unknown-word",
		"-":                               "1 <stdin>:5:minor-collision",
		"--stdin-filename x.yaml -":       "1 x.yaml:5:minor-collision",
		"--skip-unknown d/ci.yml":         "0",
		"--skip-unknown d/values.yaml":    "0",
		"missing.yaml --strict brand.txt": "2 brand.txt:3:unknown-word",
	} {
		if got := validated(t, twinsBoard, strings.Fields(args)...); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestValidateSaysWhyItCheckedNothing(t *testing.T) {
	inFolder(t, map[string]string{"d/ci.yml": "jobs: {}", "values.yaml": "gpu: {customConfig: ''}", "t.mig.yaml": sevenTable})
	for args, want := range map[string]string{
		"":                            "name a file",
		"missing.yaml":                "missing.yaml",
		"d":                           "found no profile",
		"values.yaml":                 "holds no profile",
		"--format xml d":              "text, json, github, sarif",
		"--mig t.mig.yaml t.mig.yaml": "no profile file",
	} {
		if got := run("", append([]string{"validate"}, strings.Fields(args)...)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want status 2 and %q", args, got, want)
		}
	}
}

func TestValidatePrintsEachFormat(t *testing.T) {
	inFolder(t, map[string]string{"a,b.yaml": twinsBoard})
	const message = "minor number 3 of GPU 1 is already taken by GPU 0; choose a free one"
	for format, want := range map[string]string{
		"text": "a,b.yaml:5:46: error: " + message + ` [minor-collision]
 5 |   - {index: 1, name: "板 A100", minor_number: 3, uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a1"}
   |                                               ^
   a,b.yaml:4:46: note: minor number 3 is taken here
 4 |   - {index: 0, name: "板 A100", minor_number: 3, uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a0"}
   |                                               -
   = Mokka refuses the file
   = fix: Give GPU 1 the free minor number 0

1 error in 1 file. 1 can be fixed with --fix.
`,
		"github": "::error file=a%2Cb.yaml,line=5,endLine=5,col=46,endColumn=47,title=minor-collision::" + message + "%0Aa,b.yaml:4:46: minor number 3 is taken here\n",
	} {
		if diff := cmp.Diff(want, run("", "validate", "--format", format, "a,b.yaml").stdout); diff != "" {
			t.Errorf("%s: %s", format, diff)
		}
	}
	sarif := strings.Join(strings.Fields(run("", "validate", "--format", "sarif", "a,b.yaml").stdout), "")
	for _, want := range []string{
		`"version":"2.1.0"`, `{"id":"minor-collision",`, `"ruleId":"minor-collision","level":"error"`,
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"a,b.yaml"},"region":{"startLine":5,"startColumn":46,"endLine":5,"endColumn":47}}}]`,
		`"deletedRegion":{"startLine":5,"startColumn":46,"endLine":5,"endColumn":47},"insertedContent":{"text":"0"}`,
	} {
		if !json.Valid([]byte(sarif)) || !strings.Contains(sarif, want) {
			t.Errorf("no %s in the SARIF", want)
		}
	}
}

func TestValidateKeepsUsersTextAwayFromTheTerminal(t *testing.T) {
	text := soundBoard + "\"\\e[2J\\n::error::\": 1 # \u202Eevil" + strings.Repeat("é", 200) + "\n"
	for _, text := range []string{text, text + "name: \x1b[31m\n"} {
		for _, format := range []string{"text", "github"} {
			got := run(text, "validate", "--format", format, "--stdin-filename", "a\x1b\n::b", "-").stdout
			if got == "" || strings.ContainsAny(got, "\x1b\u202E") || strings.Contains(got, "\n::b") || strings.Contains(got, "\n::error::") || strings.Count(got, "é") > 80 {
				t.Errorf("%s: %q", format, got)
			}
		}
	}
	if got := run(twinsBoard, "validate", "--color", "always", "-").stdout; !strings.Contains(got, "\x1b[1;31merror:") {
		t.Errorf("no colour in %q", got)
	}
}

func TestFixChangesNothingButTheFault(t *testing.T) {
	saved := func(text string) string {
		return string(profile.UTF16BE.Bytes("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")))
	}
	files := map[string]string{
		"real/a.yaml": saved(brandBoard), "ok.yaml": soundBoard, "b.yaml": widthBoard + "Devices: []\n", "b.mig.yaml": sevenTable,
		"j.json": `{"version": "1.0", "system": {"driver_version": "550.54.15"}, "devices": [{"index": 0, "bus_id": "0000:17:00.0"}], "device_defaults": {"pci": {"device_id": 551682048}}}`,
	}
	inFolder(t, files)
	if err := os.Symlink("real/a.yaml", "link.yaml"); err != nil {
		t.Skip(err)
	}
	if err := os.Chmod("real/a.yaml", 0o660); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat("ok.yaml")
	if got := run("", "validate", "--fix", "link.yaml", "ok.yaml", "b.mig.yaml", "j.json"); got.status != 0 || !strings.Contains(got.stdout, "Fixed 3 findings.") {
		t.Errorf("got %+v", got)
	}
	files["real/a.yaml"] = saved(strings.Replace(brandBoard, "Tesla", `"tesla"`, 1))
	files["b.mig.yaml"] = strings.Replace(sevenTable, "size: 7", "size: 8", 1)
	files["j.json"] = strings.Replace(files["j.json"], `"bus_id": "0000:17:00.0"`, `"pci": {"bus_id": "0000:17:00.0"}`, 1)
	for name, want := range files {
		if got := string(testenv.Read(t, name)); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	link, _ := os.Lstat("link.yaml")
	target, _ := os.Stat("real/a.yaml")
	after, _ := os.Stat("ok.yaml")
	left, _ := os.ReadDir("real")
	if link.Mode()&os.ModeSymlink == 0 || runtime.GOOS != "windows" && target.Mode() != 0o660 || !os.SameFile(before, after) || len(left) != 1 {
		t.Errorf("the link is %v, its target %v, and the folder holds %v", link.Mode(), target.Mode(), left)
	}
}

func TestOnlyWhatFixWouldApplyIsCounted(t *testing.T) {
	const guess = "device_defaults: {clocks: {graphics_min: 300}}\n"
	inFolder(t, map[string]string{
		"guess.yaml": soundBoard + guess, "both.yaml": twinsBoard + guess, "locked.yaml": brandBoard,
		"hidden.yaml": strings.Replace(twinsBoard, "system:", "system", 1), "large.yaml": brandBoard + strings.Repeat("#\n", maxDryRunBytes),
	})
	if err := os.Chmod("locked.yaml", 0o444); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"guess.yaml", "= suggested fix: Rename to graphics_max\n\n1 warning in 1 file. --fix leaves 1 suggestion for you to judge.\n"},
		{"both.yaml", " 1 can be fixed with --fix. --fix leaves 1 suggestion for you to judge.\n"},
		{"--fix both.yaml", "Fixed 1 finding. 1 warning in 1 file. --fix leaves 1 suggestion for you to judge.\n"},
		{"hidden.yaml", " 2 can be fixed with --fix, counting those that come to light as it goes.\n"},
		{"--fix hidden.yaml", "Fixed 2 findings. No findings in 1 file.\n"},
		{"locked.yaml", "1 warning in 1 file.\n"},
		{"large.yaml", "1 warning in 1 file. --fix applies the safe fixes.\n"},
	} {
		if got := run("", append([]string{"validate", "-q"}, strings.Fields(c[0])...)...); !strings.HasSuffix(got.stdout, c[1]) {
			t.Errorf("%s: got %+v, want it to end in %q", c[0], got, c[1])
		}
	}
	got := run("", "validate", "--fix", "locked.yaml")
	if got.status != 2 || !strings.Contains(got.stderr, "locked.yaml is read-only") || string(testenv.Read(t, "locked.yaml")) != brandBoard {
		t.Errorf("got %+v", got)
	}
}

func TestFixWritesStandardInputToStandardOutput(t *testing.T) {
	got := run(brandBoard, "validate", "--fix", "-")
	if want := strings.Replace(brandBoard, "Tesla", `"tesla"`, 1); got.stdout != want || got.stderr != "Fixed 1 finding. No findings in 1 file.\n" {
		t.Errorf("got %+v", got)
	}
}

func TestShellsCompleteValidate(t *testing.T) {
	if got := run("", "__complete", "validate", "--format", "").stdout; !slices.Contains(strings.Fields(got), "sarif") {
		t.Errorf("formats: %q", got)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if got := run("", "completion", shell); got.status != 0 || !strings.Contains(got.stdout, "boardsmith") {
			t.Errorf("%s: %+v", shell, got)
		}
	}
}

func TestThePreCommitHookRuns(t *testing.T) {
	var hooks []struct{ Entry string }
	if err := yaml.Unmarshal(testenv.Read(t, testenv.Root(t)+"/.pre-commit-hooks.yaml"), &hooks); err != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{"ci.yaml": "jobs: {}", "a.yaml": twinsBoard})
	for file, want := range map[string]int{"ci.yaml": 0, "a.yaml": 1} {
		if got := run("", append(strings.Fields(hooks[0].Entry)[1:], file)...); got.status != want {
			t.Errorf("%s: got %+v, want status %d", file, got, want)
		}
	}
}
