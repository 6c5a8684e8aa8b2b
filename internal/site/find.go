package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
)

// Find returns the embedded program. A binary from a bare `go build` or
// `go install` has none, so Find then compiles it, and says so on log.
func Find(ctx context.Context, log io.Writer) (Program, error) {
	p, err := Embedded()
	if !errors.Is(err, fs.ErrNotExist) {
		return p, err
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return p, errors.New("this server was built without its page; build it with `make build`")
	}
	if info.Main.Sum == "" {
		p, err = compileCheckout(ctx, info.Main.Path, log)
	} else {
		p, err = compileRelease(ctx, info.Main, log)
	}
	if err != nil {
		return p, fmt.Errorf("this server was built without its page (`make build` includes it), and cannot build it now: %w", err)
	}
	return p, nil
}

func compileCheckout(ctx context.Context, module string, log io.Writer) (Program, error) {
	root, err := goCommand(ctx, "", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return Program{}, err
	}
	fmt.Fprintf(log, "Building the page from %s...\n", root)
	return Compile(ctx, root)
}

// compileRelease builds the page of a module that `go install` fetched, once.
func compileRelease(ctx context.Context, module debug.Module, log io.Writer) (Program, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Program{}, err
	}
	cache = filepath.Join(cache, "boardsmith", "page-"+module.Version)
	if optimizerOff() {
		cache += "-unoptimized"
	}
	if p, err := Load(os.DirFS(cache)); err == nil {
		return p, nil
	}
	fmt.Fprintln(log, "Building the page. This happens once, and takes up to a minute...")
	answer, err := goCommand(ctx, os.TempDir(), "mod", "download", "-json", module.Path+"@"+module.Version)
	if err != nil {
		return Program{}, err
	}
	var download struct{ Dir, Sum string }
	if err := json.Unmarshal([]byte(answer), &download); err != nil {
		return Program{}, err
	}
	if download.Sum != module.Sum {
		return Program{}, fmt.Errorf("the source of %s has changed since it was installed; install it again", module.Version)
	}
	p, err := Compile(ctx, download.Dir)
	if err != nil {
		return p, err
	}
	if err := p.Save(cache, Quick); err != nil {
		fmt.Fprintln(log, "The page could not be kept for next time:", err)
	}
	return p, nil
}
