package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// outcome is what a run of the command leaves behind.
type outcome struct {
	status         int
	stdout, stderr string
}

// run calls the command with an empty environment.
func run(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	sys := System{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
	return outcome{Run(append([]string{"boardsmith"}, args...), sys), stdout.String(), stderr.String()}
}

// inFolder makes a folder with these files the test's working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUsageErrorsExitWithTwo(t *testing.T) {
	inFolder(t, nil)
	for args, want := range map[string]string{
		"shema":                                "schema",
		"schema":                               "profile, mig, overrides, topology",
		"schema board":                         "profile, mig, overrides, topology",
		"export --format helm --clique-size 0": "a clique has 1 to",
		"schema --bogus":                       "boardsmith schema --help",
	} {
		if got := run("", strings.Fields(args)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want status 2 and %q", args, got, want)
		}
	}
}

func TestStandardInputGivesOnlyOneFile(t *testing.T) {
	const board = `{version: "1.0", system: {driver_version: "550.163.01"}}`
	inFolder(t, map[string]string{"a.yaml": board})
	for _, args := range []string{
		"smi -f - --mig -", "smi -f - --overrides -", "mig fit -f - --mig - 1g.5gb", "mig layouts -f - --mig -", "mig check -f - -",
		"share -f a.yaml --mig - --overrides -", "import - - -o b.yaml", "fingerprint - --mem -", "compare a.yaml - --mem-b -",
	} {
		if got := run(board, strings.Fields(args)...); got.status != 2 || !strings.Contains(got.stderr, "only one file") {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func TestSchemaPrintsEachKind(t *testing.T) {
	for kind, key := range map[string]string{"profile": "device_defaults", "mig": "placements", "overrides": "all", "topology": "cliques"} {
		if got := run("", "schema", kind); got.status != 0 || !strings.Contains(got.stdout, `"`+key+`": {`) {
			t.Errorf("%s: status %d and no %s", kind, got.status, key)
		}
	}
}
