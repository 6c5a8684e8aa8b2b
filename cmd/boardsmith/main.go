// Command boardsmith checks, previews, shares and imports GPU board profiles.
package main

import (
	"os"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args, cli.System{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}))
}
