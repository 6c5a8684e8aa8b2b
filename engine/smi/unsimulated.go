package smi

import (
	"slices"
	"strings"
)

// What nvidia-smi 550 has and this one lacks. Anything else is a mistake, and
// gets the real program's message.
const (
	unsimulatedWords = "base-clocks boost-slider c2c clocks compute-policy conf-compute daemon dmon drain encodersessions " +
		"fbcsessions gpm mig nvlink pci pmon power-hint replay topo vgpu"
	unsimulatedOptions = "-B --list-excluded-gpus -f --filename -l --loop -lms --loop-ms -u --unit --dtd --debug " +
		"--query-retired-pages --help-query-retired-pages -t --toggle-led " +
		"-pm --persistence-mode -e --ecc-config -p --reset-ecc-errors -c --compute-mode --gom -r --gpu-reset -vm --virt-mode " +
		"-lgc --lock-gpu-clocks -rgc --reset-gpu-clocks -lmc --lock-memory-clocks -rmc --reset-memory-clocks " +
		"-lmcd --lock-memory-clocks-deferred -rmcd --reset-memory-clocks-deferred -ac --applications-clocks " +
		"-rac --reset-applications-clocks -pl --power-limit -cc --cuda-clocks -am --accounting-mode -caa --clear-accounted-apps " +
		"--auto-boost-default --auto-boost-permission -mig --multi-instance-gpu -gtt --gpu-target-temp"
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
