//go:build linux

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var loadHeader = sync.OnceValues(nvmlheader.Load)

func header(tb testing.TB) *nvmlheader.Header {
	tb.Helper()
	h, err := loadHeader()
	if err != nil {
		tb.Fatal(err)
	}
	return h
}

func builtIn(tb testing.TB, name string) nativetest.Files {
	tb.Helper()
	board, ok := profiles.Lookup(name)
	if !ok {
		tb.Fatalf("no built-in board is called %s", name)
	}
	return nativetest.Files{Profile: board.Profile, Table: board.Table}
}

// testNode returns a machine with testdata/node.yaml and the given overrides.
func testNode(tb testing.TB, overrides string) *nativetest.Machine {
	tb.Helper()
	return nativetest.NewMachine(tb, nativetest.Files{
		Profile: string(testenv.Read(tb, "testdata/node.yaml")), Table: builtIn(tb, "h100").Table, Overrides: overrides,
	})
}

// compile builds a C program against nvml.h, and returns its path.
func compile(tb testing.TB, source string, flags ...string) string {
	tb.Helper()
	program := filepath.Join(tb.TempDir(), "program")
	args := []string{"-O1", "-Wall", "-Werror", "-Wno-deprecated-declarations", "-I", header(tb).Dir, "-o", program, source}
	if out, err := exec.Command(testenv.Tool(tb, "gcc", "cc"), append(args, flags...)...).CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", source, err, out)
	}
	return program
}

func writeFile(tb testing.TB, path, text string) string {
	tb.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		tb.Fatal(err)
	}
	return path
}

// succeed returns what a program printed, which must have ended well.
func succeed(tb testing.TB, result nativetest.Result) string {
	tb.Helper()
	if result.Status != 0 || result.Stderr != "" {
		tb.Fatalf("exit status %d\n%s%s", result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

var decoration = regexp.MustCompile(`\x1b\[\d*m|\|`)

// squeeze drops a table's bars, styles and padding, and keeps its lines.
func squeeze(text string) string {
	var lines []string
	for line := range strings.Lines(decoration.ReplaceAllString(text, " ")) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// wantText checks that output holds each of the parts, padding aside.
func wantText(tb testing.TB, output string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(squeeze(output), squeeze(part)) {
			tb.Errorf("missing %q in:\n%s", part, output)
		}
	}
}

func wantEqual[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// query asks nvidia-smi for fields of every GPU, without header or units.
func query(tb testing.TB, machine *nativetest.Machine, release, fields string) string {
	tb.Helper()
	return succeed(tb, machine.SMI(release, "--query-gpu="+fields, "--format=csv,noheader,nounits"))
}
