package nativetest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// NewHost returns a machine for `boardsmith run` and `stage`, whose environment
// says nothing of the library. Its Profile is a built-in board or scenario, and
// its Overrides does not exist yet. Any user can read its files.
func NewHost(tb testing.TB, board string) *Machine {
	tb.Helper()
	files, found := profiles.Lookup(board)
	if !found {
		tb.Fatalf("there is no built-in board %s", board)
	}
	// The name is short, since the path of a socket below it may have only 108 bytes.
	dir, err := os.MkdirTemp("", "host")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { os.RemoveAll(dir) })
	m := &Machine{Profile: filepath.Join(dir, "board.yaml"), Overrides: filepath.Join(dir, "faults.yaml"), tb: tb}
	m.Env = append(slices.DeleteFunc(os.Environ(), steersLibrary), "TMPDIR="+dir)
	m.WriteFile(m.Profile, files.Profile)
	if files.Table != "" {
		m.WriteFile(m.Path("board.mig.yaml"), files.Table)
	}
	if err := os.Chmod(dir, 0o777|os.ModeSticky); err != nil {
		tb.Fatal(err)
	}
	return m
}

// Path returns a path in the machine's folder.
func (m *Machine) Path(name string) string { return filepath.Join(filepath.Dir(m.Profile), name) }

// WriteFile writes a file in one step, so that a running program never sees a part of it.
func (m *Machine) WriteFile(path, text string) {
	m.tb.Helper()
	if err := atomicfile.Write(path, []byte(text), 0o644); err != nil {
		m.tb.Fatal(err)
	}
}
