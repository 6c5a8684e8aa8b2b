package docs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/site"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// utilities is all that examples may run besides Boardsmith, so that none can
// reach a network or a cluster.
var utilities = []string{"cat", "cmp", "cp", "cut", "diff", "env", "grep", "head", "ln", "ls", "mkdir", "mv", "rm", "sed", "sort", "tail", "tee", "wc"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs pages.
type shell struct{ bash, root, bin string }

func newShell(t *testing.T) shell {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the examples are for a Unix shell")
	}
	testenv.Tool(t, "make")
	s := shell{bash: testenv.Tool(t, "bash"), root: testenv.Root(t), bin: t.TempDir()}
	for _, name := range utilities {
		must(t, os.Symlink(testenv.Tool(t, name), filepath.Join(s.bin, name)))
	}
	return s
}

// build adds the two programs. The server gets an empty WebAssembly module
// for a page, since the real one takes long and has tests of its own.
func (s shell) build(t *testing.T) {
	t.Helper()
	testenv.DependOnSources(t)
	dir, overlay := t.TempDir(), map[string]string{}
	must(t, site.Program{Wasm: []byte("\x00asm\x01\x00\x00\x00")}.Save(dir, site.Quick))
	saved, err := os.ReadDir(dir)
	must(t, err)
	for _, file := range saved {
		overlay[filepath.Join(s.root, "internal", "site", "built", file.Name())] = filepath.Join(dir, file.Name())
	}
	settings, err := json.Marshal(struct{ Replace map[string]string }{overlay})
	must(t, err)
	settingsPath := filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(settingsPath, settings, 0o644))
	cmd := exec.Command("go", "build", "-C", s.root, "-overlay", settingsPath, "-trimpath", "-buildvcs=false", "-ldflags=-s -w",
		"-o", s.bin, "./cmd/boardsmith", "./cmd/serve")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	must(t, os.Rename(filepath.Join(s.bin, "serve"), filepath.Join(s.bin, "boardsmith-serve")))
}

// run runs a page's examples in a home folder that has bin/ as after `make build`.
func (s shell) run(t *testing.T, p page) error {
	t.Helper()
	home, work, examples := t.TempDir(), t.TempDir(), p.script()
	ownBin := filepath.Join(home, ".local", "bin")
	must(t, os.MkdirAll(ownBin, 0o755))
	must(t, os.Symlink(s.bin, filepath.Join(home, "bin")))
	must(t, os.WriteFile(filepath.Join(work, "script"), []byte(strings.Join(examples.lines, "\n")+"\n"), 0o644))
	// This ends a server that a page forgot to mark.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.bash, filepath.Join(s.root, "tests", "docs", "testdata", "run.bash"))
	cmd.Dir, cmd.WaitDelay = home, time.Second
	cmd.Env = []string{
		"HOME=" + home, "PATH=" + ownBin + ":" + s.bin,
		"PAGE=" + p.name, "REPOSITORY=" + s.root, "MAKE_PATH=" + os.Getenv("PATH"), "WORK=" + work,
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		const shownBytes = 1500
		return fmt.Errorf("%w, after:\n%s", err, out[max(0, len(out)-shownBytes):])
	}
	var faults []error
	for line, shown := range examples.outputs {
		got, err := os.ReadFile(filepath.Join(work, fmt.Sprint(line, ".out")))
		if err != nil {
			faults = append(faults, fmt.Errorf(`%s: no line that starts with "$ " comes before:%s`, p.name, "\n"+shown))
		} else if !matches(shown, string(got)) {
			faults = append(faults, fmt.Errorf("%s:%d: the page shows\n%s\nbut the command prints\n%s", p.name, line, shown, got))
		}
	}
	return errors.Join(faults...)
}

func TestTheExamplesWork(t *testing.T) {
	s := newShell(t)
	s.build(t)
	_, pages := manual(t)
	for _, p := range pages {
		if len(p.script().lines) == 0 {
			continue
		}
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			if err := s.run(t, p); err != nil {
				t.Errorf("%v\n`go doc ./tests/docs` tells how to mark an example that cannot run here.", err)
			}
		})
	}
}

func TestBrokenExamplesAreNoticed(t *testing.T) {
	s := newShell(t)
	for text, want := range map[string]string{
		"~~~sh\ntrue\nfalse\ntrue\n~~~":                                  "a.md:3: this command failed",
		"~~~sh\nfalse | cat\n~~~":                                        "a.md:2:",
		"- item\n\n  ~~~bash\n  unheard-of\n  ~~~":                       "a.md:4:",
		"~~~sh\nmake unheard-of\n~~~":                                    "unheard-of",
		"~~~sh\ngo test ./unheard-of/...\n~~~":                           "no package",
		"~~~sh\ntrue  # exits 1\n~~~":                                    "is 0, not 1",
		"~~~sh needs-gpu\nfor\n~~~":                                      "syntax error",
		"~~~console\n$ echo a; echo b\na\n~~~":                           "a.md:2: the page shows",
		"~~~console\necho a\n~~~":                                        "no line that starts",
		"~~~sh\nfalse  # exits 1\nmake build\n~~~":                       "",
		"~~~sh needs-gpu\nfalse\n~~~":                                    "",
		"<!-- setup: echo a > f -->\n~~~console\n$ cat f f\na\n...\n~~~": "",
		"<!-- file: f -->\n~~~yaml\nit's\n~~~\n~~~sh\ngrep it.s f\n~~~":  "",
	} {
		if err := s.run(t, parse("a.md", []byte(text))); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
