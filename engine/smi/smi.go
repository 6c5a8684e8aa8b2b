// Package smi is nvidia-smi for a simulated node: arguments in, text and an
// exit status out.
//
// [Run] runs a command, and [Host.Run] one that repeats or writes a file. For a terminal, [Complete] finishes an argument and
// [Changes] tells a setter from a query.
//
// Like the real program it learns about GPUs only through NVML calls, and makes
// them in the same order, since an injected failure begins at a given call.
// Oddities in the output, such as stray spaces, are those of the real program.
package smi

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Options are what a run takes besides its arguments.
type Options struct {
	// Layout is the output to give. Any that is not among [Layouts] means LayoutAuto.
	Layout Layout
}

// Result is what a run leaves behind.
type Result struct {
	// Stdout has the errors too, as with the real program. It can be invalid
	// UTF-8, because the tables cut long names by bytes.
	Stdout string
	// Stderr says so when a command is not simulated.
	Stderr string
	// Status is the exit status: 0 for success, and else the real program's. A
	// command that is not simulated has 3.
	Status int
	// Layout is the one that was used, never LayoutAuto.
	Layout Layout
	// Spans mark the values in Stdout, in order and without overlap.
	Spans []Span
}

// Span ties a value in the output to the reading that it shows.
type Span struct {
	// Start and End are byte offsets into Stdout, End excluded.
	Start, End int
	// Reading can be passed to [engine.Node.Explain].
	Reading engine.Reading
	// Return is not SUCCESS where the text stands in for a value, as "N/A" does.
	Return nvml.Return
}

// Run runs nvidia-smi on a node. args leaves out the program's name. Times come
// from the node's clock, in that clock's zone. A command that repeats prints one round.
func Run(node *engine.Node, args []string, options Options) Result {
	return Host{}.Run(node, args, options)
}

// Run is like the function [Run], with the host to wait between rounds and to take "-f".
func (h Host) Run(node *engine.Node, args []string, options Options) Result {
	s := &session{node: node, host: h, layout: options.Layout}
	if ret := node.Init(); ret != nvml.SUCCESS {
		s.failCall(ret, "Failed to initialize NVML")
	} else {
		defer node.Shutdown()
		s.chooseRelease(options.Layout)
		s.dispatch(args)
	}
	return s.result()
}

func (s *session) result() Result {
	return Result{Stdout: s.stdout.String(), Stderr: s.stderr, Status: s.status, Layout: s.layout, Spans: s.spans}
}
