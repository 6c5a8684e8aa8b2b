package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

const smiBoard = `version: "1.0"
system: {driver_version: "580.65.06", num_devices: 1}
device_defaults:
  name: "Example"
  thermal: {temperature_gpu_c: 40}
  dynamic_metrics: {power: {base_mw: 200000, variance_mw: 100000}}
  power: {max_limit_mw: 400000}
`

func inSMIFolder(t *testing.T) {
	t.Helper()
	inFolder(t, map[string]string{
		"a.yaml": smiBoard, "bad.yaml": "version: [\n", "broken.yaml": "all: {bogus: 1}\n",
		"hot.yaml": "version: 1\nall: {thermal: {temperature_gpu_c: 90}}\n",
	})
}

func TestSMI(t *testing.T) {
	inSMIFolder(t)
	const query = " -- --format=csv,noheader --query-gpu="
	for args, want := range map[string]outcome{
		"-f a.yaml":              {0, "| NVIDIA-SMI 580.65.06 ", ""},
		"-f - -- -L":             {0, "GPU 0: Example", ""},
		"-f a.yaml --layout 550": {0, "| NVIDIA-SMI 550.163.01 ", ""},
		"-f a.yaml --at 2030-01-02T03:04:05Z" + query + "timestamp":     {0, "2030/01/02 03:04:05.000\n", ""},
		"-f a.yaml --at 90s" + query + "timestamp":                      {0, "2026/01/01 00:01:30.000\n", ""},
		"-f a.yaml --overrides hot.yaml" + query + "temperature.gpu":    {0, "90\n", ""},
		"-f a.yaml --overrides broken.yaml" + query + "temperature.gpu": {0, "40\n", "bogus"},
		"-f a.yaml -- -i 5":               {6, "No devices were found\n", ""},
		"-f a.yaml -- replay":             {3, "", "not simulated"},
		"-f bad.yaml":                     {1, "", "bad.yaml:"},
		"":                                {2, "", "-f FILE"},
		"-f a.yaml -q":                    {2, "", "go after --"},
		"-f a.yaml --layout 535":          {2, "", "550, 580, 590, 595 or 610"},
		"-f a.yaml --at noon":             {2, "", "--at is"},
		"-f a.yaml --overrides typo.yaml": {2, "", "typo.yaml"},
		"-f - --overrides -":              {2, "", "standard input"},
	} {
		got := run(smiBoard, strings.Fields("smi "+args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) ||
			(got.stdout == "") != (want.stdout == "") || (got.stderr == "") != (want.stderr == "") {
			t.Errorf("smi %s: got %+v, want %+v", args, got, want)
		}
	}
}

func TestSMISeedAndTimeFixTheOutput(t *testing.T) {
	inSMIFolder(t)
	draw := func(seed string) string {
		return run("", "smi", "-f", "a.yaml", "--at", "1h", "--seed", seed, "--", "--query-gpu=power.draw", "--format=csv").stdout
	}
	if first, again, other := draw("1"), draw("1"), draw("2"); first != again || first == other {
		t.Errorf("seed 1 gives %q and %q, and seed 2 %q", first, again, other)
	}
}

func TestStandsInForNvidiaSMI(t *testing.T) {
	inSMIFolder(t)
	for config, want := range map[string]outcome{
		"a.yaml":   {0, "name\nExample\n", ""},
		"bad.yaml": {255, "Failed to initialize NVML: Unknown Error\n", "bad.yaml:"},
	} {
		var stdout, stderr strings.Builder
		code := Run([]string{"/usr/local/bin/nvidia-smi", "--query-gpu=name", "--format=csv"}, System{
			Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return map[string]string{"MOCK_NVML_CONFIG": config}[name] },
		})
		if code != want.status || stdout.String() != want.stdout || !strings.Contains(stderr.String(), want.stderr) {
			t.Errorf("%s: got %d, %q, %q; want %+v", config, code, &stdout, &stderr, want)
		}
	}
}

func TestSMIDoesNotWriteItsOutputOverItsInput(t *testing.T) {
	inSMIFolder(t)
	smi := func(args string) outcome {
		return run("", strings.Fields("smi -f a.yaml --overrides hot.yaml -- "+args)...)
	}
	const query = "--query-gpu=name,temperature.gpu --format=csv,noheader"
	for _, name := range []string{"a.yaml", "./hot.yaml"} {
		if got := smi("-q -f " + name); got.status != 255 || !strings.Contains(got.stderr, name+" is part of the board") {
			t.Errorf("-f %s: %+v", name, got)
		}
	}
	if got := smi(query); got.stdout != "Example, 90\n" {
		t.Errorf("afterwards: %+v", got)
	}
}

func TestAProfileCannotSteerTheTerminal(t *testing.T) {
	result := smi.Result{Stdout: "\x1b[4mGPU\x1b[0m a\x1b[2J\rb\n", Spans: []smi.Span{{Start: 12, End: 19}}}
	if got, want := forTerminal(result), "\x1b[4mGPU\x1b[0m a?[2J?b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSMISettersAreKeptOnlyInAnOverridesFile(t *testing.T) {
	inSMIFolder(t)
	smi := func(args string) outcome { return run("", strings.Fields("smi -f a.yaml "+args)...) }
	const limit = "-- -i 0 --format=csv,noheader --query-gpu=power.limit"
	if got := smi("-- -i 0 -pl 250"); got.status != 0 || !strings.Contains(got.stdout, "set to 250.00 W") || !strings.Contains(got.stderr, "--overrides") {
		t.Errorf("without a file: %+v", got)
	}
	if got := smi("--overrides new.yaml -- -i 0 -pl 250"); got.status != 0 || got.stderr != "" {
		t.Errorf("with a new file: %+v", got)
	}
	if got := smi("--overrides new.yaml -- -i 0 -pl 900"); got.status != 2 || !strings.Contains(got.stdout, "not a valid power limit") {
		t.Errorf("past the maximum: %+v", got)
	}
	if kept, plain := smi("--overrides new.yaml "+limit), smi(limit); kept.stdout != "250.00 W\n" || plain.stdout == kept.stdout {
		t.Errorf("read back %+v, and without the file %+v", kept, plain)
	}
	smi("--overrides hot.yaml -- -i 0 -pl 300")
	if got := smi("--overrides hot.yaml " + limit + ",temperature.gpu"); got.stdout != "300.00 W, 90\n" {
		t.Errorf("beside other overrides: %+v", got)
	}
	if got := smi("--overrides broken.yaml -- -i 0 -pl 300"); got.status == 0 || !strings.Contains(got.stderr, "bogus") {
		t.Errorf("with a damaged file: %+v", got)
	}
}

func TestSMIWritesToAFile(t *testing.T) {
	inSMIFolder(t)
	got := run("", strings.Fields("smi -f a.yaml -- dmon -c 2 -s p -f log")...)
	log, err := os.ReadFile("log")
	if got != (outcome{}) || err != nil || strings.Count(string(log), "\n") != 4 {
		t.Errorf("got %+v, and the file has %q (%v)", got, log, err)
	}
	got = run("", strings.Fields("smi -f a.yaml -- -q -f missing/log")...)
	if got.status != 255 || !strings.HasPrefix(got.stdout, "Failed to create the log file") || !strings.Contains(got.stderr, "missing/log") {
		t.Errorf("got %+v", got)
	}
}

// roundWriter acts on each write, which is a round of a loop.
type roundWriter func(text string) error

func (w roundWriter) Write(p []byte) (int, error) { return len(p), w(string(p)) }

func TestSMILoopsUntilInterrupted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot interrupt itself")
	}
	inSMIFolder(t)
	self, _ := os.FindProcess(os.Getpid())
	var rounds []string
	var stderr strings.Builder
	stdout := roundWriter(func(text string) error {
		if rounds = append(rounds, text); len(rounds) == 2 {
			return self.Signal(os.Interrupt)
		}
		return nil
	})
	args := strings.Fields("boardsmith smi -f a.yaml -- --query-gpu=name --format=csv -lms 20")
	status := Run(args, System{Stdout: stdout, Stderr: &stderr, Getenv: os.Getenv})
	if status != 0 || stderr.Len() > 0 || len(rounds) < 2 || rounds[0] != "name\nExample\n" || rounds[1] != "Example\n" {
		t.Errorf("status %d after %q and %q", status, rounds, &stderr)
	}

	closed := roundWriter(func(string) error { return os.ErrClosed })
	if status := Run(args, System{Stdout: closed, Stderr: &stderr, Getenv: os.Getenv}); status != int(statusUsage) {
		t.Errorf("a loop that cannot write ends with %d", status)
	}
}
