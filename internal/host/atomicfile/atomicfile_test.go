//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// holds fails unless the working directory has just these names, and the first has this content.
func holds(t *testing.T, content string, names ...string) {
	t.Helper()
	data, readErr := os.ReadFile(names[0])
	entries, listErr := os.ReadDir(".")
	must(t, readErr, listErr)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if string(data) != content || !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		t.Errorf("%s has %q, among %q", names[0], data, got)
	}
}

func owner(t *testing.T, path string) [2]uint32 {
	t.Helper()
	var info syscall.Stat_t
	must(t, syscall.Stat(path, &info))
	return [2]uint32{info.Uid, info.Gid}
}

func TestAFileKeepsItsModeAndItsLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("real", []byte("old text"), 0o600), os.Chmod("real", 0o662), os.Symlink("real", "near"), os.Symlink("near", "far"))
	must(t, Write("far", []byte("new"), 0o644))
	holds(t, "new", "real", "near", "far")
	if info, err := os.Stat("real"); err != nil || info.Mode() != 0o662 || Target("far") != "real" {
		t.Errorf("got %v, %v and the target %s", info, err, Target("far"))
	}
}

func TestALinkToNothingGetsItsTarget(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o755), os.Symlink("a/b", "short"), os.Symlink("../real", "a/b/link"))
	must(t, Write("short/link", []byte("new"), 0o644))
	t.Chdir("a")
	holds(t, "new", "real", "b")
}

func TestTheLongestNameCanBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	name := strings.Repeat("n", 255)
	must(t, Write(name, []byte("new"), 0o644))
	holds(t, "new", name)
}

func TestWhatMayNotBeReplacedIsLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("locked", []byte("old"), 0o444), syscall.Mkfifo("pipe", 0o644), os.Symlink("loop", "loop"))
	if err := Write("locked", []byte("new"), 0o644); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "locked is read-only") {
		t.Errorf("got %v", err)
	}
	for _, name := range []string{"locked", "pipe", "loop", "."} {
		if Check(name) == nil || Write(name, nil, 0o644) == nil {
			t.Errorf("%s is not refused", name)
		}
	}
	if err := Write("absent/file", nil, 0o644); err == nil || err.Error() != "writing absent/file: no such file or directory" {
		t.Errorf("got %v", err)
	}
	holds(t, "old", "locked", "pipe", "loop")
}

func TestAFileKeepsItsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make a file that is another user's")
	}
	t.Chdir(t.TempDir())
	theirs := [2]uint32{1234, 5678}
	must(t, os.WriteFile("file", []byte("old"), 0o600), os.Chown("file", 1234, 5678), os.Chmod("file", 0o666), os.Chmod(".", 0o777))
	must(t, Write("file", []byte("by root"), 0o644))
	holds(t, "by root", "file")
	if got := owner(t, "file"); got != theirs {
		t.Errorf("root made the owner %v", got)
	}

	must(t, syscall.Seteuid(4321))
	err := Write("file", []byte("user"), 0o644)
	must(t, syscall.Seteuid(0), err)
	holds(t, "user", "file")
	if got := owner(t, "file"); got != theirs {
		t.Errorf("another user made the owner %v", got)
	}
}
