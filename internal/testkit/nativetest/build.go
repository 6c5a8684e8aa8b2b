package nativetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// A product is built at most once in a test process, into .tools/lib.
type product struct {
	name, source, cgo string
	flags             []string

	once sync.Once
	err  error
}

var (
	library = product{name: "libnvidia-ml.so.1", source: "cmd/libnvml", cgo: "1",
		flags: []string{"-buildmode=c-shared", "-ldflags=-extldflags=-Wl,-soname,libnvidia-ml.so.1"}}
	program = product{name: "boardsmith", source: "cmd/boardsmith", cgo: "0", flags: []string{"-ldflags=-s -w"}}
)

// Library builds the library if it is out of date, and returns its path.
func Library(tb testing.TB) string {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("the library is built only on Linux")
	}
	testenv.Tool(tb, "gcc", "cc")
	return library.path(tb)
}

// Boardsmith builds the CLI, with the library beside it as in a checkout, and returns its path.
func Boardsmith(tb testing.TB) string {
	tb.Helper()
	Library(tb)
	return program.path(tb)
}

func (p *product) path(tb testing.TB) string {
	tb.Helper()
	root := testenv.Root(tb)
	path := filepath.Join(root, ".tools", "lib", p.name)
	p.once.Do(func() {
		testenv.DependOnSources(tb)
		p.err = p.build(filepath.Join(root, p.source), path)
	})
	if p.err != nil {
		tb.Fatal(p.err)
	}
	return path
}

func (p *product) build(source, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock") // Packages are tested side by side.
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	cmd := exec.Command("go", slices.Concat([]string{"build", "-C", source, "-buildvcs=false", "-trimpath", "-o", path}, p.flags)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED="+p.cgo)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", p.name, err, out)
	}
	return nil
}
