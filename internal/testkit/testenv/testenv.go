// Package testenv finds what tests need from outside the repository.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of a tool, or fails it when CI=true, where
// every tool is meant to be installed.
func Missing(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf(format, args...)
	}
	tb.Skipf(format, args...)
}

// Tool returns the path of the first of names that is on PATH.
func Tool(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(tb, "install %s to run this test", names[0])
	return ""
}

// KubernetesTool returns the path of a program that tools/setup-kubernetes
// installs, in the folder that BOARDSMITH_KUBERNETES names.
func KubernetesTool(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv("BOARDSMITH_KUBERNETES")
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); dir == "" || err != nil {
		Missing(tb, "this test needs %s; run it with 'make test-kubernetes'", name)
	}
	return path
}

// Corpus returns a path inside the collection of other people's profiles and
// captures that BOARDSMITH_CORPUS names. Without one, the corpus counts as a
// missing tool. BOARDSMITH_CORPUS=none waives it, so that the test is skipped in CI too.
func Corpus(tb testing.TB, path string) string {
	tb.Helper()
	dir := os.Getenv("BOARDSMITH_CORPUS")
	switch dir {
	case "":
		Missing(tb, "set BOARDSMITH_CORPUS to the corpus to run this test, or to 'none' to waive it")
	case "none":
		tb.Skip("the corpus is waived")
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// CorpusGlob returns the corpus files that match pattern, at least one.
func CorpusGlob(tb testing.TB, pattern string) []string {
	tb.Helper()
	paths, err := filepath.Glob(Corpus(tb, pattern))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("nothing in the corpus matches %s (%v)", pattern, err)
	}
	return paths
}

// Read returns a file's content or fails the test.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Root returns the repository's top directory.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("no go.mod above the working directory")
	return ""
}
