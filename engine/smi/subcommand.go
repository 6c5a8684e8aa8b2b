package smi

// subcommand completes the description of a subcommand with what all of them
// share. unsimulated names the real program's other options.
func subcommand(c command, unsimulated string) command {
	run := c.run
	c.options = append(c.options, optionHelp)
	c.unknown = func(s *session, arg string) {
		if among(unsimulated, arg) {
			s.notSimulated(c.word + " " + arg)
		} else {
			s.fail(statusUsage, "Option \"%s\" is not recognized.\n", arg)
		}
	}
	c.run = func(s *session, line commandLine) {
		if len(line) == 0 || line.has(optionHelp) {
			s.subcommandHelp(c)
		} else {
			run(s, line)
		}
	}
	return c
}

func (s *session) subcommandHelp(c command) {
	s.describe(c)
	s.printf("\nNVIDIA's other options of %s are not simulated.\n", c.word)
}
