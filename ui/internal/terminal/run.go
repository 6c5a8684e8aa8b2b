package terminal

import (
	"cmp"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// A command that repeats stops after mostRounds, or after the round that brings it to mostLoopLines.
const (
	mostRounds    = 10
	mostLoopLines = 400
)

// output is what one or several commands printed.
type output struct {
	smi.Result
	// file is the name that -f gave.
	file string
	// rounds is how many were shown of a command that would have gone on, and otherwise 0.
	rounds int
}

// add appends the text and the values of a result, and takes over the rest.
func (o *output) add(more smi.Result) {
	if o.Stdout == "" {
		o.Result = more
		return
	}
	for _, span := range more.Spans {
		span.Start, span.End = span.Start+len(o.Stdout), span.End+len(o.Stdout)
		o.Spans = append(o.Spans, span)
	}
	o.Stdout, o.Stderr, o.Status, o.Layout = o.Stdout+more.Stdout, more.Stderr, more.Status, more.Layout
}

// run gives each command a node of its own, as each real one is a process of
// its own. Its rounds follow the simulated clock onward from the workspace's time.
func run(w *workspace.Workspace, line string) *screen {
	args, err := arguments(line)
	if err != nil {
		return newScreen(nil, output{Result: smi.Result{Stderr: "Not run: " + err.Error() + ".\n"}})
	}
	var out output
	now, rounds := w.Time(), 0
	node := w.NewNodeOn(func() time.Time { return now })
	host := smi.Host{
		Flush: out.add,
		Wait: func(delay time.Duration) bool {
			if rounds++; rounds == mostRounds || strings.Count(out.Stdout, "\n") >= mostLoopLines {
				out.rounds = rounds
				return false
			}
			now = now.Add(delay)
			return true
		},
		Redirect: func(name string) error {
			out.file = name
			return nil
		},
	}
	out.add(host.Run(node, args, smi.Options{Layout: layoutOf(w)}))
	return newScreen(node, out)
}

// commandsIn returns the commands of a script. It drops comments and empty
// lines, and joins a line that ends in a backslash with the next.
func commandsIn(script string) (commands []string) {
	script = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(script)
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			commands = append(commands, line)
		}
	}
	return commands
}

// runScript runs commands in turn, and returns a transcript. As in a shell, a failure does not stop it.
// Of the shell's language it knows only how "Copy as" passes a new GPU instance's id to the next line.
func runScript(w *workspace.Workspace, commands []string) *screen {
	var all output
	var node *engine.Node
	instance := migtext.InstanceVariable
	for _, line := range commands {
		command, keepsID := migtext.CreationIn(line)
		command = strings.ReplaceAll(command, migtext.InstanceVariable, instance)
		s := run(w, command)
		all.add(smi.Result{Stdout: "$ " + command + "\n"})
		all.add(s.result.Result)
		// Standard error goes in line, since a screen has only one place for it.
		all.Stdout, all.Stderr, node = all.Stdout+all.Stderr, "", cmp.Or(s.node, node)
		if keepsID {
			// The quotes keep an empty id an argument, so that it selects no instance and not all.
			instance = "'" + migtext.CreatedID(s.result.Stdout) + "'"
		}
	}
	return newScreen(node, all)
}
