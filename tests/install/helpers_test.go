//go:build !js

package install

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

const (
	module  = "github.com/boardsmith-dev/boardsmith"
	tag     = "v0.7.3"
	library = "lib/boardsmith/libnvidia-ml.so.1"
)

func TestMain(m *testing.M) { browser.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// place is a folder and the environment of the commands that run in it.
type place struct {
	dir string
	env []string
}

func (p place) with(variables ...string) place { return place{p.dir, slices.Concat(p.env, variables)} }

func (p place) path(name string) string { return filepath.Join(p.dir, name) }

func (p place) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// run returns the output of a command that has to succeed.
func (p place) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (p place) make(t *testing.T, args ...string) {
	t.Helper()
	p.run(t, "make", append(args, "PACK=")...)
}

// bare is the empty home of a user who has no program on PATH.
func bare(t *testing.T) place {
	t.Helper()
	dir := t.TempDir()
	return place{dir, []string{"HOME=" + dir, "PATH=" + dir}}
}

// developer is an empty folder on this machine, less what an outer make or git passes down.
func developer(t *testing.T) place {
	t.Helper()
	steers := regexp.MustCompile(`^(GIT_|MAKE|MFLAGS=|PREFIX=|DESTDIR=|PLATFORMS=)`)
	return place{t.TempDir(), slices.DeleteFunc(os.Environ(), steers.MatchString)}.with(
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GOWORK=off",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.org", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.org")
}

// checkout returns a repository that has the working tree as one tagged commit.
func checkout(t *testing.T) place {
	t.Helper()
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("install tests are left out of a short run, and need Unix")
	}
	for _, tool := range []string{"git", "make", "tar", "cc"} {
		testenv.Tool(t, tool)
	}
	testenv.DependOnSources(t)
	repository := developer(t)
	source := place{testenv.Root(t), repository.env}
	// These put all that the copies need in this machine's module cache.
	source.run(t, "go", "mod", "download")
	source.run(t, "go", "mod", "graph")
	repository = repository.with("GOPROXY=off")
	repository.run(t, "git", "init", "--quiet", "--initial-branch=main")
	// The new repository does the listing, so the source need not be one.
	source.run(t, "git", "--git-dir", repository.path(".git"), "--work-tree=.", "add", "--all")
	repository.run(t, "git", "commit", "--quiet", "--message=Release")
	repository.run(t, "git", "reset", "--quiet", "--hard")
	repository.run(t, "git", "tag", tag)
	return repository
}

// filesIn lists the files below a folder, in order.
func filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantSame(t *testing.T, a, b string) {
	t.Helper()
	if !bytes.Equal(testenv.Read(t, a), testenv.Read(t, b)) {
		t.Errorf("%s and %s differ", a, b)
	}
}

func wantVersion(t *testing.T, program, name, version string) {
	t.Helper()
	if got, want := bare(t).run(t, program, "--version"), name+" version "+version+" (go"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}

func wantWorkingCLI(t *testing.T, program string) {
	t.Helper()
	user := bare(t)
	user.run(t, program, "new", "h100", "-o", "board.yaml")
	user.run(t, program, "validate", "--strict", "board.yaml")
	if got := user.run(t, program, "smi", "-f", "board.yaml", "--", "-L"); !strings.Contains(got, "GPU 7: NVIDIA H100") {
		t.Errorf("nvidia-smi -L lists:\n%s", got)
	}
}

// serve runs a server for the rest of the test. It returns the address, and
// what the server said before that.
func (p place) serve(t *testing.T, program string) (url, log string) {
	t.Helper()
	cmd := p.command(t.Context(), program, "--addr", "127.0.0.1:0")
	printed, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	must(t, cmd.Start())
	t.Cleanup(func() {
		// Wait gives the context's error only after a clean exit.
		if err := cmd.Wait(); !errors.Is(err, context.Canceled) {
			t.Errorf("the server ended with %v", err)
		}
	})
	for lines := bufio.NewReader(printed); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			t.Fatalf("the server gave no address:\n%s%s", log, line)
		}
		must(t, err)
		if rest, ok := strings.CutPrefix(line, "Boardsmith is at "); ok {
			return strings.Fields(rest)[0], log
		}
		log += line
	}
}

func wantWorkingPage(t *testing.T, url string) {
	t.Helper()
	p := browser.Blank(t)
	p.URL = url
	p.Visit(url)
	p.WaitText(browser.ID("smi-output"), "NVIDIA-SMI")
}
