package smi

import (
	"slices"
	"strings"
)

// What nvidia-smi 550 has and this one lacks. Anything else is a mistake, and
// gets the real program's message.
const (
	unsimulatedWords = "base-clocks boost-slider c2c clocks compute-policy conf-compute daemon dmon drain encodersessions " +
		"fbcsessions gpm pci pmon power-hint replay vgpu"
	unsimulatedSetters = "-c --compute-mode --gom -r --gpu-reset -vm --virt-mode " +
		"-lmcd --lock-memory-clocks-deferred -rmcd --reset-memory-clocks-deferred -cc --cuda-clocks " +
		"-am --accounting-mode -caa --clear-accounted-apps --auto-boost-default --auto-boost-permission -gtt --gpu-target-temp"
	unsimulatedOptions = "-B --list-excluded-gpus -f --filename -l --loop -lms --loop-ms -u --unit --dtd --debug " +
		"--query-retired-pages --help-query-retired-pages -t --toggle-led " + unsimulatedSetters
)

func unsimulatedCommand() command {
	c := command{run: func(s *session, line commandLine) { s.notSimulated(line[0].long) }}
	for name := range strings.FieldsSeq(unsimulatedOptions) {
		c.triggers = append(c.triggers, &option{long: name})
	}
	return c
}

// unsimulatedSubcommand returns the command that refuses word, if it is one of
// the real program's subcommands.
func unsimulatedSubcommand(word string) (command, bool) {
	return command{word: word, run: func(s *session, _ commandLine) { s.notSimulated(word) }},
		slices.Contains(strings.Fields(unsimulatedWords), word)
}

// among says whether arg is one of some options, given as their names with spaces between.
func among(names, arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains(strings.Fields(names), name)
}
