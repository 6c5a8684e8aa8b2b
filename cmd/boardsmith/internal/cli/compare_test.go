package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// withCapture leaves the h100 board in h100.yaml and its nvidia-smi -q -x in h100.xml.
func withCapture(t *testing.T, files map[string]string) string {
	t.Helper()
	inFolder(t, files)
	run("", "new", "h100", "-o", "h100.yaml")
	xml := run("", "smi", "-f", "h100.yaml", "--", "-q", "-x").stdout
	xml = strings.ReplaceAll(xml, "GPU-233010de", "GPU-5ec2e75e")
	if err := os.WriteFile("h100.xml", []byte(xml), 0o644); err != nil {
		t.Fatal(err)
	}
	return xml
}

func TestImportWritesAValidBoard(t *testing.T) {
	xml := withCapture(t, map[string]string{"notes.txt": "hello"})
	if got := run("", "import", "h100.xml", "-o", "node.yaml"); got.status != 0 || !strings.Contains(got.stdout, "Replaced: ") {
		t.Fatalf("got %+v", got)
	}
	if got := run("", "validate", "--strict", "node.yaml"); got.status != 0 || strings.Contains(string(testenv.Read(t, "node.yaml")), "5ec2e75e") || len(testenv.Read(t, "node.mig.yaml")) == 0 {
		t.Errorf("got %+v", got)
	}
	if got := run(xml, "import", "-", "-o", "-", "--keep-identifiers"); !strings.HasPrefix(got.stdout, "# Imported") || !strings.Contains(got.stdout, "5ec2e75e") || strings.Contains(got.stdout, "\nInferred") {
		t.Errorf("got %+v", got)
	}
	for args, want := range map[string]string{
		"import -o x.yaml":                    "name the files",
		"import h100.xml notes.txt -o x.yaml": "notes.txt: this is no output of nvidia-smi",
		"import missing.xml -o x.yaml":        "missing.xml",
		"import h100.xml -o node.yaml":        "--force",
	} {
		got := run("", strings.Fields(args)...)
		if _, err := os.Stat("x.yaml"); got.status != 2 || !strings.Contains(got.stderr, want) || err == nil {
			t.Errorf("%s: got %+v, want %q", args, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	withCapture(t, map[string]string{"meminfo": "MemTotal: 2147483648 kB\n", "empty.toml": "", "blank": "\n", "bad.toml": "[benchmarks.limits]"})
	const hosts = " --mem-a 2TiB --mem-b meminfo --chassis-a 40 --chassis-b 55"
	link := strings.TrimSpace(run("", "share", "-f", "h100.yaml").stdout)
	there := run("", "fingerprint", "h100.xml", "--mem", "2T", "--chassis", "41").stdout
	run("", "new", "b200", "-o", "b200.yaml")
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"h100.yaml h100.xml" + hosts, 0, "static readings match"},
		{link + " h100.xml --exact" + hosts, 0, "VBIOS"},
		{"h100.yaml - --mem-a 2T --chassis-a 30 --policy empty.toml", 0, "default tolerances"},
		{"h100.yaml h100.xml", 1, "with --mem-a, --mem-b, --chassis-a, --chassis-b"},
		{"h100.yaml h100.xml" + hosts + ".1", 1, "15.1 °C apart"},
		{"b200.yaml h100.xml" + hosts, 1, "183359 MiB"},
		{"h100.yaml", 2, "two things"},
		{"h100.yaml h100.xml --policy bad.toml", 2, "needs the table"},
		{"h100.yaml h100.xml --mem-a empty.toml", 2, "--mem-a: empty.toml is empty"},
		{"h100.yaml h100.xml --mem-a blank", 2, "--mem-a: blank is empty"},
		{"h100.yaml meminfo", 2, "does not load"},
	} {
		if got := run(there, strings.Fields("compare "+test.args)...); got.status != test.status || !strings.Contains(got.stdout+got.stderr, test.want) {
			t.Errorf("%s: got %+v, want status %d and %q", test.args, got, test.status, test.want)
		}
	}
}

func TestFingerprintOfThisMachine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc/meminfo")
	}
	cat := testenv.Tool(t, "cat")
	withCapture(t, nil)
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	if got := run("", "fingerprint"); !strings.Contains(got.stdout, `"driver_major": null`) || !strings.Contains(got.stderr, "The GPU is not known") {
		t.Errorf("without nvidia-smi: got %+v", got)
	}
	if err := os.WriteFile(filepath.Join(bin, "nvidia-smi"), []byte("#!/bin/sh\n[ \"$*\" = '-q -x' ] && "+cat+" h100.xml\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	if got := run("", "fingerprint"); !strings.Contains(got.stdout, `"sm_clock_max_mhz": 1980`) || strings.Contains(got.stdout, `"mem_total_kb": null`) {
		t.Errorf("got %+v", got)
	}
}
