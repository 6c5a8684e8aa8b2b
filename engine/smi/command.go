package smi

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
)

// commands lists what nvidia-smi can be asked to do. The first that the
// arguments call for runs, so the order also settles which error a wrong mix of
// options gets.
func commands() []command {
	return []command{
		// Subcommands go ahead of -h, since each has a -h of its own.
		migCommand(),
		nvlinkCommand(),
		topoCommand(),
		dmon.command(),
		pmon.command(),
		c2cCommand(),
		drainCommand(),
		vgpuCommand(),
		confComputeCommand(),
		computePolicyCommand(),
		helpCommand(),
		versionCommand(),
		listCommand(),
		fieldHelpCommand(),
		setCommand(),
		unsimulatedCommand(),
		dtdCommand(),
		csvCommand(),
		queryCommand(),
		summaryCommand(),
	}
}

// command is a subcommand, or a group of options that go together.
type command struct {
	// title heads the command's part of the help. Without one it has none.
	title string
	// word is a subcommand's name, which has to come first.
	word string
	// triggers are the options that call for the command, wherever they stand.
	// The last command runs when no other is called for.
	triggers []*option
	// unless is an option that keeps the triggers from counting. It may be nil.
	unless *option
	// options are the others that it takes.
	options []*option
	// unsimulated names the real program's further options, with spaces between.
	unsimulated string
	// A subcommand prints its help when it has no arguments, unless it runsAlone.
	// One that needsAction does so too when it has only -i. One that
	// helpsAfterMistakes follows any complaint with its help, and then succeeds.
	runsAlone, needsAction, helpsAfterMistakes bool
	// unknown refuses an argument that is none of these. If it is nil, such arguments are ignored.
	unknown func(s *session, arg string)
	// validate refuses wrong values and mixes, ahead of any unknown argument. It may be nil.
	validate func(commandLine) (refuse func(*session))
	// changes says whether a run may change the node. Nil means never.
	changes func(commandLine) bool
	run     func(*session, commandLine)
}

// option is a flag such as "-i" or "--id". Its value is the next argument, or
// follows an equals sign.
type option struct {
	short, long string
	// former is a spelling that still works but is not listed.
	former string
	// value names the value in the help. It is empty if the option takes none.
	value string
	// optional lets the value be left out.
	optional bool
	help     string
	// first is the oldest release that has the option.
	first release
	// values lists words that the value may be, or be a list of. It may be nil,
	// and so may its node.
	values func(*engine.Node) []string
}

func (o *option) is(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return name != "" && (name == o.short || name == o.long || name == o.former)
}

// names returns the option's spellings.
func (o *option) names() []string {
	return slices.DeleteFunc([]string{o.short, o.long}, func(name string) bool { return name == "" })
}

// given is an option as it was typed.
type given struct {
	*option
	// arg is the argument that named it, and text is its value.
	arg, text string
}

// commandLine holds the options in the order given.
type commandLine []given

// get returns the last value given for an option.
func (line commandLine) get(o *option) (text string, found bool) {
	for _, g := range slices.Backward(line) {
		if g.option == o {
			return g.text, true
		}
	}
	return "", false
}

func (line commandLine) has(o *option) bool {
	_, found := line.get(o)
	return found
}

// only returns the given options that are among some.
func (line commandLine) only(some ...*option) commandLine {
	return slices.DeleteFunc(slices.Clone(line), func(g given) bool { return !slices.Contains(some, g.option) })
}

// choose returns the command that args call for, and the arguments that are its own.
func choose(args []string) (command, []string) {
	all := commands()
	for _, c := range all {
		if c.word != "" && len(args) > 0 && args[0] == c.word {
			return c, args[1:]
		}
		triggered := slices.ContainsFunc(args, func(arg string) bool { return findOption(c.triggers, arg) != nil })
		if triggered && (c.unless == nil || !slices.ContainsFunc(args, c.unless.is)) {
			return c, args
		}
	}
	return all[len(all)-1], args
}

func findOption(options []*option, arg string) *option {
	if i := slices.IndexFunc(options, func(o *option) bool { return o.is(arg) }); i >= 0 {
		return options[i]
	}
	return nil
}

func (c command) accepted() []*option { return slices.Concat(c.triggers, c.options) }

// parse reads the command's arguments. If they are wrong, refuse says so.
func (c command) parse(args []string) (line commandLine, refuse func(*session)) {
	options := c.accepted()
	var unknown []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		o := findOption(options, arg)
		_, text, attached := strings.Cut(arg, "=")
		switch {
		case o == nil:
			unknown = append(unknown, arg)
			continue
		case o.value == "" && attached:
			unknown = append(unknown, text)
		case o.value == "" || attached:
		case o.optional && (i+1 == len(args) || findOption(options, args[i+1]) != nil):
			text = omitted
		case i+1 < len(args) && !optionID.is(args[i+1]) && findOption(c.triggers, args[i+1]) == nil:
			// nvidia-smi takes those options out first, so they are never values.
			i++
			text = args[i]
		case c.word != "" && len(unknown) > 0:
			// A subcommand complains of the first argument that it could not use.
		default:
			return nil, func(s *session) { c.missing(s, arg) }
		}
		line = append(line, given{o, arg, text})
	}
	if c.validate != nil {
		refuse = c.validate(line)
	}
	if refuse == nil && len(unknown) > 0 && c.unknown != nil {
		refuse = func(s *session) { c.unknown(s, unknown[0]) }
	}
	return line, refuse
}

// omitted is the text of an optional value that was left out.
const omitted = "default"

// missing refuses an option that lacks its value.
func (c command) missing(s *session, arg string) {
	if c.word != "" {
		s.fail(statusUsage, "Option \"%s\" is missing its value.\n", arg)
	} else {
		s.fail(statusOther, "ERROR: Option %s is missing its value. %s", arg, seeHelp)
	}
}

func (s *session) dispatch(args []string) {
	c, own := choose(args)
	c.options = slices.DeleteFunc(slices.Clone(c.options), func(o *option) bool { return o.first > s.release })
	line, refuse := c.parse(own)
	switch unsimulated := s.findUnsimulated(c, args); {
	case unsimulated != "":
		s.notSimulated(unsimulated)
	case refuse != nil:
		refuse(s)
		if c.helpsAfterMistakes {
			s.subcommandHelp(c)
			s.status = 0
		}
	case c.word == "" && c.changes == nil && len(line.only(optionID)) > 1:
		s.refuseSecondID(line)
	default:
		c.run(s, line)
	}
}

// refuseSecondID answers a query that has -i twice, which nvidia-smi takes for
// the arguments of a setter.
func (s *session) refuseSecondID(line commandLine) {
	if i := slices.IndexFunc(line, func(g given) bool { return g.option != optionID }); i >= 0 {
		notRecognized(statusOther)(s, line[i].arg)
	} else {
		s.refuseCombination()
	}
}

// Changes says whether a command may change the node, so that it should be run
// once and not again whenever the profile is edited.
func Changes(args []string) bool {
	c, own := choose(args)
	line, refuse := c.parse(own)
	return refuse == nil && c.changes != nil && c.changes(line)
}

const seeHelp = "Please run 'nvidia-smi -h' for help.\n\n"

// notValid refuses an argument of a command that takes no others.
func notValid(s *session, arg string) {
	s.fail(statusUsage, "ERROR: Option %s is not valid for this command. %s", arg, seeHelp)
}

// notRecognized refuses an argument of a query or a setter. Their statuses differ.
func notRecognized(status int) func(*session, string) {
	return func(s *session, arg string) { s.fail(status, "ERROR: Option %s is not recognized. %s", arg, seeHelp) }
}
