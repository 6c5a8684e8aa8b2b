package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// builtInFiles returns the files of built-in boards, by name.
func builtInFiles(names ...string) map[string]string {
	files := map[string]string{}
	for _, name := range names {
		b, _ := profiles.Lookup(name)
		if files[name+".yaml"] = b.Profile; b.Table != "" {
			files[name+".mig.yaml"] = b.Table
		}
	}
	return files
}

func succeed(tb testing.TB, args string) string {
	tb.Helper()
	got := run("", strings.Fields(args)...)
	if got.status != 0 {
		tb.Fatalf("%s: %+v", args, got)
	}
	return got.stdout
}

func TestEveryCommandTakesEveryWrapper(t *testing.T) {
	files := builtInFiles("a100")
	files["parted.yaml"] = "version: v1\nmig-configs:\n  halves: [{devices: all, mig-enabled: true, mig-devices: {3g.20gb: 2}}]\n"
	files["rendered/a100.yaml"] = fmt.Sprintf(`{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"config.yaml": %q}},
		{"kind": "ConfigMap", "data": {"mig-profiles.yaml": %q}}]}`, files["a100.yaml"], files["a100.mig.yaml"])
	inFolder(t, files)
	succeed(t, "export -f a100.yaml --format helm -o a100.values.yaml")
	succeed(t, "export -f a100.yaml --format configmap -o a100.configmap.yaml")
	for _, command := range []string{
		"smi -f @ --at 0 -- -q", "mig fit -f @ 3g.20gb", "mig layouts -f @", "mig check -f @ parted.yaml", "fingerprint @",
		"compare a100.yaml @ --mem-a 1TiB --mem-b 1TiB --chassis-a 30 --chassis-b 30", "export -f @ --format helm",
		"k8s labels -f @", "k8s nodes -f @ --nodes 2 --dra",
	} {
		want := succeed(t, strings.Replace(command, "@", "a100.yaml", 1))
		for _, file := range []string{"a100.values.yaml", "a100.configmap.yaml", "rendered/a100.yaml"} {
			if got := succeed(t, strings.Replace(command, "@", file, 1)); got != want {
				t.Errorf("%s gives another answer for %s:\n%s", command, file, got)
			}
		}
	}
	link := succeed(t, "share -f a100.values.yaml")
	if got := succeed(t, "open "+link+" -o -"); got != succeed(t, "export -f a100.yaml") {
		t.Errorf("the link holds:\n%s", got)
	}
}

func TestCommandsServeWhatTheWrapperSays(t *testing.T) {
	inFolder(t, builtInFiles("h100"))
	values := strings.Replace(succeed(t, "export -f h100.yaml --format helm"), "\n  count: 8", "\n  count: 2", 1)
	got := run(values+"  mig: {enabled: true, gpuInstances: [{profile: 3g.40gb, count: 2}]}\n", "smi", "-f", "-", "--", "-L")
	if strings.Count(got.stdout, "UUID: GPU-") != 2 || strings.Count(got.stdout, "MIG 3g.40gb") != 4 {
		t.Errorf("got %+v", got)
	}
	carried := succeed(t, "export -f h100.yaml --format configmap") + "  overrides.yaml: 'all: {thermal: {temperature_gpu_c: 77}}'\n"
	if got := run(carried, "smi", "-f", "-"); !strings.Contains(got.stdout, "77C") {
		t.Errorf("got %+v", got)
	}
}

func TestWireKeepsTheWrapper(t *testing.T) {
	inFolder(t, builtInFiles("h100"))
	const more = "  mig: {enabled: true, gpuInstances: [{profile: 3g.40gb}]} # mine\n"
	files := map[string]string{"helm": more, "configmap": "immutable: true\n"}
	for format, tail := range files {
		if err := os.WriteFile(format+".yaml", []byte(succeed(t, "export -f h100.yaml --format "+format)+tail), 0o644); err != nil {
			t.Fatal(err)
		}
		succeed(t, "wire mesh -f "+format+".yaml")
	}
	succeed(t, "wire mesh -f h100.yaml")
	for format, tail := range files {
		if got := string(testenv.Read(t, format+".yaml")); got != succeed(t, "export -f h100.yaml --format "+format)+tail {
			t.Errorf("%s is now:\n%s", format, got)
		}
	}
}

func TestAWrapperThatIsNotOneBoardSaysWhy(t *testing.T) {
	one := "kind: ConfigMap\ndata:\n  c: " + strconv.Quote(soundBoard) + "\n"
	for text, want := range map[string]outcome{
		"gpu: {profile: h100}":            {2, "", `the chart's own board "h100"`},
		"apiVersion: v1\nkind: configmap": {2, "", "its kind is not ConfigMap"},
		"replicaCount: 1":                 {2, "", "is Helm values, but holds no profile"},
		one + "---\n" + one:               {2, "", "holds 2 boards"},
		one + "{{ .Values.more }}":        {2, "", "cannot be read as a whole"},
		"kind: ConfigMap\ndata: {t: " + strconv.Quote(sevenTable) + "}":        {2, "", "MIG table"},
		"gpu:\n  count: 99\n  customConfig: " + strconv.Quote(soundBoard):      {1, "", "<stdin>:2:10: error"},
		"gpu:\n  customConfig: |\n    system: {driver_version: \"550.54.15\"}": {1, "", "<stdin>:3:5: error: the profile needs a version"},
	} {
		if got := run(text, "smi", "-f", "-"); got.status != want.status || got.stdout != "" || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestExportSaysWhatItLeavesOutOrRefuses(t *testing.T) {
	files := builtInFiles("a100", "t4")
	files["bare.yaml"], files["twins.yaml"] = files["a100.yaml"], twinsBoard
	files["t4.overrides.yaml"] = `devices: {"0": {failure: {mode: "lost"}}}`
	files["over.yaml"] = strings.Replace(files["a100.yaml"], `mode_current: "disabled"`,
		"mode_current: \"enabled\"\n    gpu_instances: [{profile: 7g.40gb, count: 2}]", 1)
	files["taken/t4-0001.yaml"] = "mine"
	inFolder(t, files)
	for args, want := range map[string]outcome{
		"-f t4.yaml --format helm":                    {0, "helm upgrade --install", "not exported: devices.0.failure"},
		"-f a100.yaml --overrides t4.overrides.yaml":  {0, "supported_profiles", "devices.0.failure"},
		"-f a100.yaml --format configmap --name mine": {0, `name: "gpu-profile-mine"`, ""},
		"-f bare.yaml":                     {0, "version", "no MIG table"},
		"-f twins.yaml":                    {1, "", "minor number"},
		"-f over.yaml --mig a100.mig.yaml": {1, "", "1 error, so it is not exported"},
		"-f over.yaml --mig a100.mig.yaml --allow-errors": {0, "7g.40gb", "error"},
		"-f t4.yaml --format chart":                       {2, "", "profile, helm, configmap"},
		"-f t4.yaml --name Mine":                          {2, "", "lower-case"},
		"-f t4.yaml --nodes 2":                            {2, "", "-o DIR"},
		"-f t4.yaml --nodes 0 -o d":                       {2, "", "1 to 10000 nodes"},
		"-f t4.yaml --nodes 10001 -o d":                   {2, "", "1 to 10000 nodes"},
		"-f t4.yaml --node-names topology -o d":           {2, "", "another kind of document"},
		"-f t4.yaml --nodes 2 -o taken":                   {2, "", "--force"},
		"-f a100.yaml -o a100.yaml --force":               {2, "", "second MIG table"},
	} {
		got := run("", strings.Fields("export "+args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) ||
			want.stdout == "" && got.stdout != "" {
			t.Errorf("%s: got status %d and %q, want %+v", args, got.status, got.stderr, want)
		}
	}
	if left, _ := filepath.Glob("*/*"); len(left) != 1 {
		t.Errorf("a refused export wrote %q", left)
	}
}

func TestTheInstallCommandNamesTheFileThatIsWritten(t *testing.T) {
	inFolder(t, builtInFiles("t4"))
	for name, want := range map[string]string{"mine.yaml": "mine.yaml", "it's $mine.yaml": `'it'\''s $mine.yaml'`, "a\u2028b: c": "FILE"} {
		for _, format := range []string{"helm", "configmap"} {
			run("", "export", "-f", "t4.yaml", "--format", format, "--force", "-o", name)
			if got := string(testenv.Read(t, name)); !strings.Contains(got, " -f "+want+"\n") {
				t.Errorf("%q starts:\n%.200s", name, got)
			}
		}
	}
}

func TestExportingAgainLeavesNothingStaleUnsaid(t *testing.T) {
	inFolder(t, builtInFiles("t4"))
	succeed(t, "export -f t4.yaml --nodes 3 --format helm -o values")
	for _, c := range []struct{ args, want string }{
		{"-f values/t4-0001.values.yaml --format helm", "not these values of values/t4-0001.values.yaml: nodeSelector"},
		{"-f t4.yaml --nodes 2 --format helm -o values --force", "t4-0002.values.yaml and any later nodes are left"},
	} {
		if got := run("", strings.Fields("export "+c.args)...); got.status != 0 || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%s: got status %d and %q", c.args, got.status, got.stderr)
		}
	}
	succeed(t, "export -f t4.yaml --node-names old -o .")
	succeed(t, "export -f old.yaml --node-names new -o .")
	if got := string(testenv.Read(t, "new.yaml")); strings.Contains(got, "hostname=old") || !strings.Contains(got, "hostname=new") {
		t.Errorf("it starts:\n%.200s", got)
	}
}

func TestAFleetIsSoundAndRepeatable(t *testing.T) {
	inFolder(t, builtInFiles("gb200", "h100"))
	cluster := succeed(t, "k8s nodes -f gb200.yaml --nodes 20 --dra")
	for format, last := range map[string]string{"profile": ".yaml", "helm": ".values.yaml", "configmap": ".configmap.yaml"} {
		succeed(t, "export -f gb200.yaml --nodes 20 -o "+format+" --format "+format)
		last = filepath.Join(format, "gb200-0019"+last)
		first := string(testenv.Read(t, last))
		succeed(t, "export -f gb200.yaml --nodes 21 --force -o "+format+" --format "+format)
		grown := strings.Replace(string(testenv.Read(t, last)), `, "gb200-0020"`, "", 1)
		if grown != first || !strings.Contains(first, "kubernetes.io/hostname") {
			t.Errorf("%s was:\n%s", last, first)
		}
		if got := succeed(t, "validate --fleet --strict -q "+format); got != "No findings in 22 files.\n" {
			t.Errorf("%s: %s", format, got)
		}
		uuid := strings.TrimSpace(succeed(t, "smi -f "+last+" -- -i 0 --query-gpu=uuid --format=csv,noheader"))
		if !strings.Contains(cluster, uuid) {
			t.Errorf("k8s nodes has no %s", uuid)
		}
		if err := os.WriteFile(filepath.Join(format, "z.yaml"), []byte(first), 0o644); err != nil {
			t.Fatal(err)
		}
		succeed(t, "validate "+format)
		if got := run("", "validate", "--fleet", format); got.status != 1 || !strings.Contains(got.stdout, uuid) || !strings.Contains(got.stdout, last) {
			t.Errorf("%s, with a copy: %+v", format, got)
		}
	}
	succeed(t, "export -f h100.yaml --node-names kind-worker,kind-worker2 --format helm -o kind")
	if files, _ := filepath.Glob("kind/*"); len(files) != 2 || !strings.Contains(string(testenv.Read(t, files[1])), `hostname: "kind-worker2"`) {
		t.Errorf("got %q", files)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteExitsWithTwo(t *testing.T) {
	inFolder(t, builtInFiles("a30"))
	for _, args := range []string{
		"compare a30.yaml a30.yaml", "export -f a30.yaml", "fingerprint a30.yaml", "validate a30.yaml", "share -f a30.yaml", "smi -f a30.yaml",
		"mig layouts -f a30.yaml", "k8s labels -f a30.yaml", "new", "schema mig",
	} {
		sys := System{Stdout: fullDisk{}, Stderr: io.Discard, Getenv: func(string) string { return "" }}
		if got := Run(strings.Fields("boardsmith "+args), sys); got != 2 {
			t.Errorf("%s: status %d", args, got)
		}
	}
}

func TestFileNamesCannotSteerTheTerminal(t *testing.T) {
	const name = "a\u202E\u009B2J.yaml"
	inFolder(t, map[string]string{name: twinsBoard})
	for _, args := range []string{"smi -f @", "smi -f x@", "export -f @", "compare @ @", "new t4 -o x@", "new t4 -o @", "mig fit -f @ 1g.5gb", "import @ -o -"} {
		got := run("", strings.Fields(strings.ReplaceAll(args, "@", name))...)
		if strings.ContainsAny(got.stdout+got.stderr, "\u202E\u009B") || !strings.Contains(got.stderr, `a\u202e`) {
			t.Errorf("%s: %q", args, got.stdout+got.stderr)
		}
	}
}

// BenchmarkFleet reports how many times as long 1,000 nodes take as 100. The target is at most 12.
func BenchmarkFleet(b *testing.B) {
	b.Chdir(b.TempDir())
	succeed(b, "new gb200 -o gb200.yaml")
	seconds := map[string]float64{}
	for round := 0; b.Loop(); round++ {
		for _, nodes := range []string{"100", "1000"} {
			dir := fmt.Sprint(nodes, "-", round)
			for _, command := range []string{"export -f gb200.yaml --format helm --nodes " + nodes + " -o", "validate --fleet -q"} {
				start := time.Now()
				succeed(b, command+" "+dir)
				seconds[strings.Fields(command)[0]+nodes] += time.Since(start).Seconds()
			}
		}
	}
	for _, command := range []string{"export", "validate"} {
		b.ReportMetric(seconds[command+"1000"]/seconds[command+"100"], command+"-times")
		b.ReportMetric(seconds[command+"1000"]/float64(b.N), command+"-s/1000")
	}
}
