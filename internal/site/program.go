package site

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/google/renameio/v2/maybe"

	"github.com/boardsmith-dev/boardsmith/internal/site/wasmopt"
)

// The files of a saved Program.
const (
	programFile = "app.wasm.br"
	runtimeFile = "wasm_exec.js"
	stampFile   = "stamp"
)

// Brotli qualities for Save. Best takes about a minute and saves a sixth.
const (
	Quick = 5
	Best  = brotli.BestCompression
)

//go:embed all:built
var built embed.FS

// Program is the page's Go half.
type Program struct {
	Wasm []byte
	// Runtime is wasm_exec.js, which has to come from the toolchain that built Wasm.
	Runtime []byte

	packed []byte // Wasm under Brotli, if that is at hand
}

// Embedded returns the program that was built before this binary was. The
// error is fs.ErrNotExist if there was none.
func Embedded() (Program, error) {
	dir, err := fs.Sub(built, "built")
	if err != nil {
		return Program{}, err
	}
	return Load(dir)
}

// Load reads what Save wrote.
func Load(dir fs.FS) (p Program, err error) {
	if p.packed, err = fs.ReadFile(dir, programFile); err != nil {
		return p, err
	}
	if p.Runtime, err = fs.ReadFile(dir, runtimeFile); err != nil {
		return p, err
	}
	p.Wasm, err = io.ReadAll(brotli.NewReader(bytes.NewReader(p.packed)))
	return p, err
}

// Save writes the program to a folder, unless it is there already at this
// quality or better.
func (p Program) Save(dir string, quality int) error {
	sum := fmt.Sprintf("%x", sha256.Sum256(append(bytes.Clone(p.Wasm), p.Runtime...)))
	stamp := filepath.Join(dir, stampFile)
	var savedSum string
	var savedQuality int
	old, _ := os.ReadFile(stamp)
	if _, err := fmt.Sscan(string(old), &savedSum, &savedQuality); err == nil && savedSum == sum && savedQuality >= quality {
		if _, err := Load(os.DirFS(dir)); err == nil {
			return nil
		}
	}
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.RemoveAll(stamp)); err != nil {
		return err
	}
	if err := errors.Join(
		maybe.WriteFile(filepath.Join(dir, runtimeFile), p.Runtime, 0o644),
		maybe.WriteFile(filepath.Join(dir, programFile), packBrotli(p.Wasm, quality), 0o644),
	); err != nil {
		return err
	}
	return maybe.WriteFile(stamp, fmt.Appendln(nil, sum, quality), 0o644)
}

// Compile builds the program from the module in root with the go command.
func Compile(ctx context.Context, root string) (p Program, err error) {
	scratch, err := os.MkdirTemp("", "boardsmith-page-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, "app.wasm")
	flags, err := withoutServer(ctx, root, scratch)
	if err != nil {
		return p, err
	}
	flags = append(flags, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, "./cmd/wasm")
	if _, err := goCommand(ctx, root, append([]string{"build"}, flags...)...); err != nil {
		return p, err
	}
	settings, err := goCommand(ctx, root, "env", "GOROOT", "GOVERSION")
	if err != nil {
		return p, err
	}
	goroot, toolchain, _ := strings.Cut(settings, "\n")
	if p.Runtime, err = os.ReadFile(filepath.Join(goroot, "lib", "wasm", runtimeFile)); err != nil {
		return p, err
	}
	if p.Wasm, err = os.ReadFile(out); err == nil && optimizes(toolchain) {
		p.Wasm = wasmopt.Optimize(p.Wasm)
	}
	return p, err
}

// optimizes reports whether a toolchain's output is to be rewritten. Someone who
// used `go install` builds the page with their own Go, which may be newer than any we have seen.
func optimizes(toolchain string) bool { return !optimizerOff() && wasmopt.TestedWith(toolchain) }

func optimizerOff() bool { return strings.EqualFold(os.Getenv("BOARDSMITH_WASMOPT"), "off") }

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	// No checksum database knows a fork. The server has its own module's sum, and go.sum the others.
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GONOSUMDB=github.com/boardsmith-dev/boardsmith")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
