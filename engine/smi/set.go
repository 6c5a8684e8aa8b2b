package smi

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// setter is an option that changes GPUs.
type setter struct {
	*option
	// read checks the value before any GPU is looked for. It may be nil.
	read func(text string) validity
	// apply changes one GPU and reports on it. An error ends the run.
	apply func(*change) nvml.Return
	// applyAll takes the place of apply for a change that is made to all the GPUs at once.
	applyAll func(*session, []*target)
}

type validity int

const (
	valid validity = iota
	malformed
	// ignored is a value, such as -1, that nvidia-smi takes for an option not given.
	ignored
)

// change is a setter's work on one GPU.
type change struct {
	*target
	// bus is the GPU's bus id, by which every message names it.
	bus string
	// value is the option's value, as the GPUs before have left it.
	value string
	// reboot is set if the change takes effect only then.
	reboot bool
}

var setters = []setter{
	switchSetter(option{short: "-pm", long: "--persistence-mode", help: "Turn persistence mode off or on"},
		"persistence mode", setPersistence),
	switchSetter(option{short: "-e", long: "--ecc-config", help: "Turn ECC off or on, from the next reboot"},
		"ECC configuration code", setECC),
	switchSetter(option{short: "-p", long: "--reset-ecc-errors", help: "Zero the volatile (0) or aggregate (1) ECC counts"},
		"ECC type", clearECC),
	switchSetter(option{short: "-mig", long: "--multi-instance-gpu", help: "Turn MIG mode off or on"},
		"MIG Mode", setMIGMode),
	switchSetter(option{short: "-am", long: "--accounting-mode", help: "Turn the accounting of processes off or on"},
		"accounting mode", setAccounting),
	numberSetter(option{short: "-c", long: "--compute-mode", help: "Let any process compute (0), none (2), or one at a time (3)"},
		"compute mode", []string{"0", "2", "3"}, setComputeMode),
	{
		option: &option{short: "-caa", long: "--clear-accounted-apps", help: "Drop the records of processes that have ended"},
		apply:  clearAccounted,
	},
	{
		option:   &option{short: "-r", long: "--gpu-reset", help: "Reset idle GPUs, which applies their pending modes"},
		applyAll: (*session).resetGPUs,
	},
	{
		option: &option{short: "-pl", long: "--power-limit", value: "WATTS", help: "Set the power limit"},
		read:   readPowerLimit, apply: setPowerLimit,
	},
	{
		option: &option{short: "-lgc", long: "--lock-gpu-clocks", value: "MIN[,MAX]", help: "Hold the graphics clock in a range of MHz"},
		apply:  lockGPUClocks,
	},
	{
		option: &option{short: "-rgc", long: "--reset-gpu-clocks", help: "Free the graphics clock"},
		apply:  resetClocks("locked gpu", (*engine.Device).ResetGpuLockedClocks),
	},
	{
		option: &option{short: "-lmc", long: "--lock-memory-clocks", value: "MIN[,MAX]", help: "Hold the memory clock in a range of MHz"},
		apply:  lockMemoryClocks,
	},
	{
		option: &option{short: "-rmc", long: "--reset-memory-clocks", help: "Free the memory clock"},
		apply:  resetClocks("locked Memory", (*engine.Device).ResetMemoryLockedClocks),
	},
	{
		option: &option{short: "-ac", long: "--applications-clocks", value: "MEMORY,GRAPHICS", help: "Set the applications clocks, in MHz"},
		apply:  setApplicationsClocks,
	},
	{
		option: &option{short: "-rac", long: "--reset-applications-clocks", help: "Restore the default applications clocks"},
		apply:  resetClocks("applications", (*engine.Device).ResetApplicationsClocks),
	},
}

func setCommand() command {
	c := command{
		title: "Setters, one at a time", options: []*option{optionID}, validate: validateSetters, unknown: unknownBesideSetter, run: set,
		changes: func(commandLine) bool { return true }, unsimulated: "-sc --scope -m --mode -eow --error-on-warning --debug",
	}
	for _, s := range setters {
		c.triggers = append(c.triggers, s.option)
	}
	return c
}

func (s setter) check(text string) validity {
	if s.read == nil {
		return valid
	}
	return s.read(text)
}

func validateSetters(line commandLine) func(*session) {
	for _, setter := range setters {
		for _, g := range line.only(setter.option) {
			if setter.check(g.text) == malformed {
				return func(s *session) {
					s.fail(statusUsage, "ERROR: Option %s is invalid for %s. %s", g.text, g.arg, seeHelp)
				}
			}
		}
	}
	if ids := len(line.only(optionID)); ids > 1 || len(line)-ids > 1 {
		return (*session).refuseSecondSetter
	}
	return nil
}

func unknownBesideSetter(s *session, arg string) {
	if among(unsimulatedSetters, arg) {
		s.refuseSecondSetter()
	} else {
		notRecognized(statusOther)(s, arg)
	}
}

func (s *session) refuseSecondSetter() {
	s.fail(statusUsage, "Invalid combination of input arguments. Only one device modification may be done at a time.\n\n")
}

func (s *session) refuseCombination() {
	s.fail(statusOther, "Input combination for device modification is not valid.\n\n")
}

func set(s *session, line commandLine) {
	if slices.ContainsFunc(line, func(g given) bool { return g.text == exclusiveThread }) {
		s.print("Warning: EXCLUSIVE_THREAD mode is deprecated and will be removed in future releases.\n")
	}
	gpus := s.selectGPUs(line)
	if gpus == nil {
		return
	}
	chosen := setters[slices.IndexFunc(setters, func(s setter) bool { return line.has(s.option) })]
	text, _ := line.get(chosen.option)
	if chosen.check(text) == ignored {
		s.refuseCombination()
		return
	}
	if chosen.applyAll != nil {
		chosen.applyAll(s, gpus)
		return
	}
	c := change{value: text}
	for _, gpu := range gpus {
		bus := busID.take(gpu)
		c.target, c.bus = gpu, either(bus.ok(), bus.text, "(null)")
		if ret := chosen.apply(&c); ret != nvml.SUCCESS {
			s.fail(exitStatus(ret), "Terminating early due to previous errors.%s\n", either(c.reboot, " Reboot required.", ""))
			return
		}
	}
	s.print("All done.\n" + either(c.reboot, "Reboot required.\n", ""))
}

// skip reports that the GPU cannot do something, which is no error.
func (c *change) skip(format string, args ...any) nvml.Return {
	c.printf(format+"\nTreating as warning and moving on.\n", args...)
	return nvml.SUCCESS
}

// unable reports a call that failed. One that is not supported is skipped.
func (c *change) unable(ret nvml.Return, what string) nvml.Return {
	message := fmt.Sprintf("Unable to %s for GPU %s: %s", what, c.bus, errorName(ret))
	if ret == nvml.ERROR_NOT_SUPPORTED {
		return c.skip("%s", message)
	}
	c.print(message + "\n")
	return ret
}

// reportTemporary reports a change that a real driver forgets when it unloads.
func (c *change) reportTemporary(format string, args ...any) nvml.Return {
	c.printf(format+"\n", args...)
	if mode, ret := c.device.GetPersistenceMode(); ret == nvml.SUCCESS && mode == nvml.FEATURE_DISABLED {
		c.printf("\nWarning: persistence mode is disabled on device %s. See the Known Issues section of the nvidia-smi(1) man page "+
			"for more information. Run with [--help | -h] switch to get more information on how to enable persistence mode.\n", c.bus)
	}
	return nvml.SUCCESS
}

// numberWords holds the words for each number. Any setter takes those of any other.
var numberWords = []string{
	"DISABLED VOLATILE DEFAULT WDDM ALL_ON GREEN UNRESTRICTED",
	"ENABLED AGGREGATE TCC COMPUTE AMBER RESTRICTED " + exclusiveThread,
	"PROHIBITED LOW_DP",
	"EXCLUSIVE_PROCESS",
}

// switchSetter describes a setter that takes 0 or 1.
func switchSetter(o option, noun string, apply func(*change, nvml.EnableState) nvml.Return) setter {
	return numberSetter(o, noun, []string{"0", "1"}, apply)
}

// numberSetter describes a setter that takes a number up to the last of those
// offered. noun is what its error calls any greater one.
func numberSetter[N ~int32](o option, noun string, offered []string, apply func(*change, N) nvml.Return) setter {
	o.value, o.values = strings.Join(offered, "|"), func(*engine.Node) []string { return offered }
	greatest, _ := wholeNumber(offered[len(offered)-1], 10)
	parse := func(text string) (uint32, validity) {
		if i := slices.IndexFunc(numberWords, func(words string) bool { return slices.Contains(strings.Fields(words), text) }); i >= 0 {
			return uint32(i), valid
		}
		number, isNumber := wholeNumber(text, 0)
		if !isNumber || number > math.MaxInt32 || number < math.MinInt32 {
			return 0, malformed
		}
		return uint32(number), either(number == -1, ignored, valid)
	}
	return setter{
		option: &o,
		read:   func(text string) validity { _, v := parse(text); return v },
		apply: func(c *change) nvml.Return {
			number, _ := parse(c.value)
			if int64(number) > greatest {
				c.printf("Invalid %s: %d\n", noun, number)
				return nvml.ERROR_INVALID_ARGUMENT
			}
			return apply(c, N(number))
		},
	}
}

func setPersistence(c *change, mode nvml.EnableState) nvml.Return {
	switch current, ret := c.device.GetPersistenceMode(); {
	case ret == nvml.ERROR_NOT_SUPPORTED:
		return c.skip("Setting persistence mode is not supported for GPU %s on this platform.", c.bus)
	case ret != nvml.SUCCESS:
		return c.unable(ret, "determine current persistence mode")
	case current == mode:
		c.printf("Persistence mode is already %s for GPU %s.\n", enabled(mode), c.bus)
		return nvml.SUCCESS
	}
	if ret := c.device.SetPersistenceMode(mode); ret != nvml.SUCCESS {
		return c.unable(ret, "set persistence mode")
	}
	c.printf("%s persistence mode for GPU %s.\n", enabled(mode), c.bus)
	return nvml.SUCCESS
}

const withoutECC = "ECC features not supported for GPU %s."

func setECC(c *change, mode nvml.EnableState) nvml.Return {
	switch _, pending, ret := c.device.GetEccMode(); {
	case ret == nvml.ERROR_NOT_SUPPORTED:
		return c.skip(withoutECC, c.bus)
	case ret != nvml.SUCCESS:
		return c.unable(ret, "determine current ECC mode")
	case pending == mode:
		c.printf("ECC support is already %s for GPU %s.\n", enabled(mode), c.bus)
		return nvml.SUCCESS
	}
	if ret := c.device.SetEccMode(mode); ret != nvml.SUCCESS {
		return c.unable(ret, "set ECC config")
	}
	c.printf("%s ECC support for GPU %s.\n", enabled(mode), c.bus)
	c.reboot = true
	return nvml.SUCCESS
}

func clearECC(c *change, period nvml.EnableState) nvml.Return {
	switch ret := c.device.ClearEccErrorCounts(nvml.EccCounterType(period)); {
	case ret == nvml.ERROR_NOT_SUPPORTED:
		c.print(either(c.migEnabled(), "Clearing ECC errors is not supported on a MIG-enabled device.\n", ""))
		return c.skip(withoutECC, c.bus)
	case ret != nvml.SUCCESS:
		return c.unable(ret, "clear ECC errors")
	}
	c.printf("Reset %s ECC errors to zero for GPU %s.\n", either(period == 0, "volatile", "aggregate"), c.bus)
	return nvml.SUCCESS
}

func setMIGMode(c *change, mode nvml.EnableState) nvml.Return {
	verb := either(mode == nvml.FEATURE_DISABLED, "disable", "enable")
	activation, ret := c.device.SetMigMode(int(mode))
	switch {
	case ret != nvml.SUCCESS:
		return c.unable(ret, verb+" MIG Mode")
	case activation == nvml.SUCCESS:
		return c.reportTemporary("%s MIG Mode for GPU %s", enabled(mode), c.bus)
	}
	c.printf("Warning: MIG mode is in pending %s state for GPU %s:%s\n", verb, c.bus, errorName(activation))
	c.printf(either(activation == nvml.ERROR_IN_USE,
		"%s is currently being used by one or more other processes (e.g. CUDA application or a monitoring application such as another "+
			"instance of nvidia-smi). Please first kill all processes using the device and retry the command "+
			"or reboot the system to make MIG mode effective.\n",
		"Reboot the system or try nvidia-smi --gpu-reset to make MIG mode effective on GPU %s\n"), c.bus)
	return nvml.SUCCESS
}
