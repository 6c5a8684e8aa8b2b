package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

// smiHost writes nvidia-smi's output, and waits between its rounds.
type smiHost struct {
	sys System
	out io.Writer
	// inputs are the files that -f must not empty. It is easily taken for boardsmith's own -f.
	inputs []string
	// log is the file that -f named, or nil.
	log *os.File
	// interrupts gets Ctrl+C once the command has begun to repeat.
	interrupts chan os.Signal
	err        error
}

func (sys System) runSMI(node *engine.Node, args []string, layout smi.Layout, inputs ...string) int {
	h := &smiHost{sys: sys, out: sys.Stdout, inputs: inputs, interrupts: make(chan os.Signal, 1)}
	defer signal.Stop(h.interrupts)
	result := smi.Host{Wait: h.wait, Flush: h.flush, Redirect: h.redirect}.Run(node, args, smi.Options{Layout: layout})
	h.write(result)
	if h.log != nil {
		h.err = errors.Join(h.err, h.log.Close())
	}
	if h.err != nil {
		sys.warn(h.err)
		return int(statusUsage)
	}
	fmt.Fprint(sys.Stderr, result.Stderr)
	return result.Status
}

// redirect empties the file and writes to it in place, so that "tail -f" can follow a loop.
func (h *smiHost) redirect(name string) error {
	file, err := h.create(name)
	if err != nil {
		h.sys.warn(err)
		return err
	}
	h.out, h.log = file, file
	return nil
}

func (h *smiHost) create(name string) (*os.File, error) {
	if existing, err := os.Stat(name); err == nil {
		for _, path := range h.inputs {
			if input, err := os.Stat(path); err == nil && os.SameFile(existing, input) {
				return nil, fmt.Errorf("%s is part of the board; after --, -f names a file to overwrite with the output", name)
			}
		}
	}
	return os.Create(name)
}

func (h *smiHost) flush(round smi.Result) {
	// This comes first, since whoever reads the round may interrupt at once.
	signal.Notify(h.interrupts, os.Interrupt)
	h.write(round)
}

func (h *smiHost) write(result smi.Result) {
	text := result.Stdout
	if file, isFile := h.out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		text = forTerminal(result)
	}
	if h.err == nil {
		_, h.err = io.WriteString(h.out, text)
	}
}

func (h *smiHost) wait(delay time.Duration) bool {
	if h.err != nil {
		return false
	}
	select {
	case <-h.interrupts:
		return false
	case <-time.After(delay):
		return true
	}
}

// forTerminal keeps a profile's text from steering the terminal. The escapes
// that nvidia-smi itself prints lie outside the spans.
func forTerminal(result smi.Result) string {
	var text strings.Builder
	done := 0
	for _, span := range result.Spans {
		text.WriteString(result.Stdout[done:span.Start])
		text.WriteString(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return '?'
			}
			return r
		}, result.Stdout[span.Start:span.End]))
		done = span.End
	}
	return text.String() + result.Stdout[done:]
}
