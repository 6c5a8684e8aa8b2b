// Package nativetest runs real programs over the project's libnvidia-ml.so.1.
package nativetest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// Releases names the branches of nvidia-smi that tools/fetch-nvidia-smi unpacks.
var Releases = []string{"535", "550"}

// patience ends a program that hangs, and is far more than any needs.
const patience = 3 * time.Minute

// Files holds the documents of a machine. All but the profile may be empty.
type Files struct {
	Profile, Table, Overrides, Topology string
}

// A Machine is a temporary folder of documents, and the environment that points
// the library at them. Its programs share one overrides file.
type Machine struct {
	// Profile and Overrides are the paths of those documents.
	Profile, Overrides string
	// Env is given to each program. Of two values for a name the later wins.
	Env []string

	tb testing.TB
}

// NewMachine writes the files for the length of a test.
func NewMachine(tb testing.TB, files Files) *Machine {
	tb.Helper()
	if nodes, _ := filepath.Glob("/dev/nvidia[0-9]*"); len(nodes) > 0 {
		testenv.Missing(tb, "%s makes the library hide GPUs; run this test in a container without it", nodes[0])
	}
	dir := tb.TempDir()
	m := &Machine{Profile: filepath.Join(dir, "config.yaml"), Overrides: filepath.Join(dir, "overrides.yaml"), tb: tb}
	topology := filepath.Join(dir, "topology.yaml")
	for path, text := range map[string]string{
		m.Profile: files.Profile, filepath.Join(dir, "config.mig.yaml"): files.Table,
		m.Overrides: files.Overrides, topology: files.Topology,
	} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	m.Env = append(slices.DeleteFunc(os.Environ(), steersLibrary),
		"LD_LIBRARY_PATH="+filepath.Dir(Library(tb)), "MOCK_NVML_CONFIG="+m.Profile,
		"MOCK_NVML_OVERRIDES="+m.Overrides, "MOCK_TOPOLOGY_CONFIG="+topology, "TZ=UTC")
	return m
}

func steersLibrary(variable string) bool {
	return slices.ContainsFunc([]string{"MOCK_", "NODE_NAME=", "NVIDIA_", "BOARDSMITH_SEED=", "BOARDSMITH_TIME="},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// Setenv sets a variable for the programs started from now on.
func (m *Machine) Setenv(name, value string) { m.Env = append(m.Env, name+"="+value) }

// Command prepares a program to run on the machine. It is killed when the test
// ends, or if it hangs.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(m.tb.Context(), patience)
	m.tb.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.Clone(m.Env)
	return cmd
}

// A Result is what a program printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a program to its end. The test fails if a signal ends it.
func (m *Machine) Run(program string, args ...string) Result {
	m.tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := m.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || !exit.Exited()) {
		m.tb.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// SMI runs NVIDIA's nvidia-smi of the given release.
func (m *Machine) SMI(release string, args ...string) Result {
	m.tb.Helper()
	return m.Run(SMIPath(m.tb, release), args...)
}

// SMIPath finds NVIDIA's nvidia-smi of the given release.
func SMIPath(tb testing.TB, release string) string {
	tb.Helper()
	dir := os.Getenv("BOARDSMITH_NVIDIA_SMI")
	path := filepath.Join(dir, release, "nvidia-smi")
	if _, err := os.Stat(path); dir == "" || err != nil {
		testenv.Missing(tb, "run tools/fetch-nvidia-smi DIR and set BOARDSMITH_NVIDIA_SMI=DIR to run this test")
	}
	return path
}
