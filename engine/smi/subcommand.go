package smi

// subcommand completes the description of a subcommand with what all of them
// share. unsimulated names the real program's other options.
func subcommand(c command, unsimulated string) command {
	run := c.run
	c.options, c.unsimulated = append(c.options, optionHelp), unsimulated
	c.unknown = func(s *session, arg string) { s.fail(statusUsage, "Option \"%s\" is not recognized.\n", arg) }
	c.run = func(s *session, line commandLine) {
		if line.has(optionHelp) || len(line) == 0 && !c.runsAlone || c.needsAction && line.actions() == 0 {
			s.subcommandHelp(c)
		} else {
			run(s, line)
		}
	}
	return c
}

func (s *session) subcommandHelp(c command) {
	s.describe(c)
	if c.unsimulated != "" {
		s.printf("\nNVIDIA's other options of %s are not simulated.\n", c.word)
	}
}

// actions counts the options that were given, apart from -i.
func (line commandLine) actions() int { return len(line) - len(line.only(optionID)) }

// hasOneAction refuses a subcommand that was asked to do several things.
func (s *session) hasOneAction(line commandLine, word string) bool {
	if line.actions() > 1 {
		s.fail(statusUsage, "One, and only one, %s command allowed at a time\n", word)
		return false
	}
	return true
}

// needsNumbers returns the validation of a subcommand's option that takes a number.
func needsNumbers(o *option) func(commandLine) func(*session) {
	return func(line commandLine) func(*session) {
		for _, g := range line.only(o) {
			if _, rest := leadingNumber(g.text, 0); rest != "" {
				return func(s *session) { s.fail(statusUsage, "Option \"%s\" is invalid for \"%s\".\n", g.text, g.arg) }
			}
		}
		return nil
	}
}
