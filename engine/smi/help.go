package smi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
)

var optionHelp = &option{short: "-h", long: "--help", help: "The options and what they do"}

func helpCommand() command {
	return command{title: "Help", triggers: []*option{optionHelp}, unknown: notValid, run: func(s *session, _ commandLine) {
		s.print("nvidia-smi, simulated from a board profile by Boardsmith\n\nUsage: nvidia-smi [OPTION...]\n")
		// The table has the everyday commands last.
		for _, c := range slices.Backward(commands()) {
			s.describe(c)
		}
		s.print("\nNVIDIA's other commands and options are not simulated.\n")
	}}
}

// documented leaves out the options that have no help, which are read only to be refused.
func (c command) documented() []*option {
	return slices.DeleteFunc(c.accepted(), func(o *option) bool { return o.help == "" })
}

// describe prints a command's part of the help.
func (s *session) describe(c command) {
	if c.title == "" {
		return
	}
	s.print("\n" + c.title)
	if c.word != "" {
		s.print(" (nvidia-smi " + c.word + " OPTION...)")
	}
	s.print(":\n")
	const column = 34
	for _, o := range c.documented() {
		usage := strings.TrimRight("  "+strings.Join(o.names(), ", ")+" "+o.value, " ")
		if len(usage)+2 > column {
			s.print(usage + "\n")
			usage = ""
		}
		s.print(padRight(usage, column) + o.help + "\n")
	}
}

// Completion is a way to finish an argument.
type Completion struct {
	// Text is the whole argument, finished.
	Text string
	// Help describes an option or a subcommand. It is empty for a value.
	Help string
}

// Complete lists the ways to finish the last of args, which may be empty. node
// may be nil; values that depend on it are then left out.
func Complete(node *engine.Node, args []string) []Completion {
	if len(args) == 0 {
		args = []string{""}
	}
	before, last := args[:len(args)-1], args[len(args)-1]
	all := candidates(before)
	var options []*option
	for _, c := range all {
		options = append(options, c.accepted()...)
	}
	var found []Completion
	if o := findOption(options, last); o != nil && strings.Contains(last, "=") {
		found = o.completeValue(node, last)
	} else if o := awaitingValue(options, before); o != nil {
		found = o.completeValue(node, last)
	} else {
		found = completeName(all, len(before) == 0)
	}
	found = slices.DeleteFunc(found, func(c Completion) bool { return !strings.HasPrefix(c.Text, last) })
	slices.SortStableFunc(found, func(a, b Completion) int { return cmp.Compare(a.Text, b.Text) })
	return slices.CompactFunc(found, func(a, b Completion) bool { return a.Text == b.Text })
}

// candidates returns the commands that can still follow from some arguments.
func candidates(args []string) []command {
	if len(args) > 0 && among(wordsOf550, args[0]) {
		return nil
	}
	if c, _ := choose(args); c.word != "" || len(c.triggers) > 0 {
		if c.title == "" {
			return nil
		}
		return []command{c}
	}
	return slices.DeleteFunc(commands(), func(c command) bool {
		_, refuse := c.parse(args)
		waiting := awaitingValue(c.accepted(), args) != nil
		return c.title == "" || len(args) > 0 && (c.word != "" || refuse != nil && !waiting)
	})
}

// awaitingValue returns the option that ends args, if its value comes next.
func awaitingValue(options []*option, args []string) *option {
	if len(args) == 0 || strings.Contains(args[len(args)-1], "=") {
		return nil
	}
	if o := findOption(options, args[len(args)-1]); o != nil && o.value != "" {
		return o
	}
	return nil
}

func completeName(all []command, first bool) (found []Completion) {
	for _, c := range all {
		if c.word != "" && first {
			found = append(found, Completion{c.word, c.title})
			continue
		}
		for _, o := range c.documented() {
			if o.short != "" {
				found = append(found, Completion{o.short, o.help})
			}
			if o.long != "" {
				found = append(found, Completion{o.long + either(o.value != "", "=", ""), o.help})
			}
		}
	}
	return found
}

// completeValue finishes the last word of a list.
func (o *option) completeValue(node *engine.Node, arg string) (found []Completion) {
	if o.values == nil {
		return nil
	}
	if node != nil {
		node.Init()
		defer node.Shutdown()
	}
	kept := arg[:strings.LastIndexAny(arg, "=,")+1]
	for _, word := range o.values(node) {
		found = append(found, Completion{Text: kept + word})
	}
	return found
}
