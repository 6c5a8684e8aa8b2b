package smi

import (
	"slices"
	"strings"
)

// What the real program has and this one lacks. Anything else is a mistake, and
// gets the real program's message. Each subcommand lists its own such options.
const (
	unsimulatedSetters = "--gom -vm --virt-mode -lmcd --lock-memory-clocks-deferred -rmcd --reset-memory-clocks-deferred " +
		"-cc --cuda-clocks --auto-boost-default --auto-boost-permission -gtt --gpu-target-temp " +
		// The binary's help leaves these out.
		"-dm --driver-model -fdm --force-driver-model -acp --applications-clocks-permission"
	unsimulatedOptions = "--debug --help-vgpu-query-scheduler-logs -t --toggle-led " + unsimulatedSetters

	wordsOf550 = "base-clocks boost-slider clocks daemon encodersessions fbcsessions gpm pci power-hint replay"
)

var (
	// unsimulatedWords are subcommands.
	unsimulatedWords = initially(wordsOf550).since(r580, wordsOf550+" power-profiles power-smoothing prm rusd")
	// unsimulatedSections are words for -d.
	unsimulatedSections = initially("").since(r580, "POWER_SMOOTHING POWER_PROFILES")
	// laterOptions are those that only some releases have, by subcommand.
	laterOptions = initially[map[string]string](nil).since(r580, map[string]string{
		"":       "-den --dram-encryption --get-hostname --set-hostname",
		"nvlink": "-info --info",
		"topo":   "-nvme --matrix_nvme",
		"c2c":    "-e --errorCounters -gLowPwrInfo --getLowPowerInfo",
	})
)

func unsimulatedCommand() command {
	c := command{run: func(s *session, line commandLine) { s.notSimulated(line[0].long) }}
	for name := range strings.FieldsSeq(unsimulatedOptions) {
		c.triggers = append(c.triggers, &option{long: name})
	}
	return c
}

// findUnsimulated names the subcommand or the option in args that is not simulated. It returns "" if there is none.
func (s *session) findUnsimulated(c command, args []string) string {
	if len(args) > 0 && among(unsimulatedWords[s.release], args[0]) {
		return args[0]
	}
	for _, arg := range args {
		if among(c.unsimulated, arg) || among(laterOptions[s.release][c.word], arg) {
			return strings.TrimSpace(c.word + " " + arg)
		}
	}
	return ""
}

// among says whether arg is one of some options, given as their names with spaces between.
func among(names, arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains(strings.Fields(names), name)
}
