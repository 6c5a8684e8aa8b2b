package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

type platform struct{ os, arch string }

func host() platform { return platform{runtime.GOOS, runtime.GOARCH} }

// parsePlatforms reads names such as linux/arm64. None means this machine's.
func parsePlatforms(names []string) (platforms []platform, err error) {
	for _, name := range names {
		system, arch, _ := strings.Cut(name, "/")
		if system == "" || arch == "" {
			return nil, fmt.Errorf("%q is not a platform such as linux/arm64", name)
		}
		platforms = append(platforms, platform{system, arch})
	}
	if platforms == nil {
		platforms = []platform{host()}
	}
	return platforms, nil
}

// program is a main package, built for a platform.
type program struct {
	platform
	name    string // in the archive
	pkg     string
	library bool
}

func (p platform) programs() []program {
	suffix := ""
	if p.os == "windows" {
		suffix = ".exe"
	}
	programs := []program{
		{platform: p, name: "bin/boardsmith" + suffix, pkg: "./cmd/boardsmith"},
		{platform: p, name: "bin/boardsmith-serve" + suffix, pkg: "./cmd/serve"},
	}
	// The library takes a C compiler for its platform. It has a folder of its
	// own, so that an archive unpacked over /usr/local hides no real driver.
	if p.os == "linux" && p == host() {
		programs = append(programs, program{platform: p, name: "lib/boardsmith/libnvidia-ml.so.1", pkg: "./cmd/libnvml", library: true})
	}
	return programs
}

// page is the program inside the server.
func page() program { return program{platform: platform{"js", "wasm"}, pkg: "./cmd/wasm"} }

// build gives the same bytes as the Makefile's targets do, which a test checks.
func (p program) build(version string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "boardsmith-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out := filepath.Join(scratch, filepath.Base(p.name))
	flags := []string{"-ldflags=-s -w -X github.com/boardsmith-dev/boardsmith/internal/version.stamped=" + version}
	if p.library {
		flags = []string{"-buildmode=c-shared", "-ldflags=-s -w -extldflags=-Wl,-soname,libnvidia-ml.so.1"}
	}
	if _, err := p.goCommand("build", append(flags, "-trimpath", "-buildvcs=false", "-o", out, p.pkg)...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

func (p program) goCommand(verb string, args ...string) ([]byte, error) {
	cgo := "CGO_ENABLED=0"
	if p.library {
		cgo = "CGO_ENABLED=1"
	}
	cmd := exec.Command("go", append([]string{verb}, args...)...)
	cmd.Env = append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, cgo)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s on %s/%s: %w", verb, p.pkg, p.os, p.arch, err)
	}
	return out, nil
}
