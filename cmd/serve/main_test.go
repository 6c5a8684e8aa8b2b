package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/site"
)

func smallProgram(context.Context, io.Writer) (site.Program, error) {
	return site.Program{Wasm: []byte("\x00asm")}, nil
}

func TestItPrintsItsAddressServesAndStopsCleanly(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run(ctx, []string{"--addr", "127.0.0.1:0"}, stdout, stdout, smallProgram) }()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	answer, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(line))
	if err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	defer answer.Body.Close()
	if page, _ := io.ReadAll(answer.Body); !strings.Contains(string(page), "<title>Boardsmith</title>") {
		t.Errorf("got %s", page)
	}
	stop()
	if got := <-status; got != 0 {
		t.Errorf("exit status %d", got)
	}
}

func TestTheDefaultAddressIsLoopback(t *testing.T) {
	var help strings.Builder
	if run(t.Context(), []string{"--help"}, &help, &help, smallProgram); !strings.Contains(help.String(), `(default "127.0.0.1:8080")`) {
		t.Error(help.String())
	}
}

func TestMistakesExitWithTwoAndSayWhy(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	t.Chdir(t.TempDir())
	for args, want := range map[string]string{
		"--addr " + taken.Addr().String(): "choose another address",
		"--addr 8080":                     "HOST:PORT",
		"--base /sub/":                    "goes with --export",
		"--export out --base /a?b":        "plain path",
		"extra":                           "unknown command",
	} {
		var stderr strings.Builder
		if got := run(t.Context(), strings.Fields(args), io.Discard, &stderr, smallProgram); got != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %s", args, got, stderr.String())
		}
	}
}

func TestExportWritesThePageUnderItsBase(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "site")
	status := run(t.Context(), []string{"--export", dir, "--base", "/sub/"}, io.Discard, io.Discard, smallProgram)
	if page, err := os.ReadFile(filepath.Join(dir, "index.html")); status != 0 || !strings.Contains(string(page), `src="/sub/assets/page.`) {
		t.Errorf("status %d, %v:\n%s", status, err, page)
	}
}
