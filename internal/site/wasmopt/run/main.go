// Command run optimizes a WebAssembly program and runs it under Node.js. As
// the -exec of `go test`, it has tests run on code such as the page has.
package main

import (
	"errors"
	"log"
	"os"
	"os/exec"

	"github.com/boardsmith-dev/boardsmith/internal/site/wasmopt"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: run PROGRAM.wasm [ARGUMENT...]")
	}
	var failed *exec.ExitError
	if err := run(os.Args[1], os.Args[2:]); errors.As(err, &failed) {
		os.Exit(failed.ExitCode())
	} else if err != nil {
		log.Fatal(err)
	}
}

func run(program string, args []string) error {
	module, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	optimized, err := os.CreateTemp("", "boardsmith-*.wasm")
	if err != nil {
		return err
	}
	defer os.Remove(optimized.Name())
	_, err = optimized.Write(wasmopt.Optimize(module))
	if err := errors.Join(err, optimized.Close()); err != nil {
		return err
	}
	// This is in lib/wasm of the toolchain, which has to be on PATH.
	cmd := exec.Command("go_js_wasm_exec", append([]string{optimized.Name()}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
