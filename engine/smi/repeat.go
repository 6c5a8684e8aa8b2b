package smi

import (
	"math"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Host does for a run what the engine cannot: it waits, and it writes files.
// Any of its functions may be nil.
type Host struct {
	// Wait is called between the rounds of a command that repeats, such as
	// "-l 1" or "dmon", and returns false to end it as Ctrl+C would. Without
	// Wait there is one round.
	Wait func(delay time.Duration) bool
	// Flush takes a finished round's output just before Wait. That output is
	// then left out of the run's result.
	Flush func(round Result)
	// Redirect is called for "-f", before anything is printed. All the output
	// then belongs in the named file. Without Redirect, "-f" is not simulated.
	Redirect func(name string) error
}

var (
	optionFile = &option{short: "-f", long: "--filename", value: "FILE", help: "Write the output to a file"}
	optionLoop = &option{
		short: "-l", long: "--loop", value: "[SECONDS]", optional: true,
		help: "Repeat until Ctrl+C, by default every 5 seconds",
	}
	optionLoopMillis = &option{
		short: "-lms", long: "--loop-ms", value: "[MILLISECONDS]", optional: true,
		help: "Repeat until Ctrl+C, at an interval in milliseconds",
	}
	// probeOptions are those of the summary, the report and CSV.
	probeOptions = []*option{optionID, optionFile, optionLoop, optionLoopMillis}
)

// loopDelay returns the time between rounds, and whether a loop was asked for.
func loopDelay(line commandLine) (delay time.Duration, loops bool) {
	const defaultCount = 5
	for _, g := range line.only(optionLoop, optionLoopMillis) {
		count, isNumber := wholeNumber(g.text, 0)
		if !isNumber || count < 0 || count > math.MaxInt32 {
			count = defaultCount
		}
		delay, loops = time.Duration(count)*either(g.option == optionLoop, time.Second, time.Millisecond), true
	}
	return delay, loops
}

func validateLoop(line commandLine) func(*session) {
	if delay, loops := loopDelay(line); loops && delay == 0 {
		return func(s *session) {
			s.fail(statusUsage, "Provided [-l(ms) | --loop(-ms)=] value is incorrect. Loop frequency must be greater than 0.\n\n")
		}
	}
	return nil
}

// cannotCreateLog is what most commands say of a file that "-f" cannot write.
func cannotCreateLog(name string) string { return "Failed to create the log file " + name + "\n\n" }

// redirect acts on "-f", and returns false if that ends the run.
func (s *session) redirect(line commandLine, failure func(name string) string) bool {
	name, asked := line.get(optionFile)
	switch {
	case !asked:
		return true
	case s.host.Redirect == nil:
		s.notSimulated(optionFile.short)
	case s.host.Redirect(name) != nil:
		s.fail(statusOther, "%s", failure(name))
	default:
		return true
	}
	return false
}

// pause ends a round, and returns whether there is to be another.
func (s *session) pause(delay time.Duration) bool {
	if s.host.Wait == nil {
		return false
	}
	if s.host.Flush != nil {
		s.host.Flush(s.result())
		s.stdout.Reset()
		s.spans = nil
	}
	return s.host.Wait(delay)
}

// loop prints one round about some GPUs, or with "-l" as many as the host waits for.
// goOn is asked before and after each pause.
func (s *session) loop(line commandLine, gpus []*target, round func(), goOn func() bool) {
	delay, loops := loopDelay(line)
	for round(); loops && goOn() && s.pause(delay) && goOn(); round() {
		for _, gpu := range gpus {
			gpu.clearCache()
		}
	}
}

// loopWatching is loop for the summary and the report, which end when a GPU is
// lost. Except in XML, they print the Xids that occur between rounds.
func (s *session) loopWatching(line commandLine, gpus []*target, round func()) {
	if _, loops := loopDelay(line); !loops {
		round()
		return
	}
	events, ret := s.node.EventSetCreate()
	if ret == nvml.SUCCESS {
		defer events.Free()
	}
	for _, gpu := range gpus {
		gpu.device.RegisterEvents(nvml.EventTypeXidCriticalError, events)
	}
	s.loop(line, gpus, round, func() bool {
		return s.status == 0 && (len(gpus) == 0 || s.takeEvents(events, !line.has(optionXML)))
	})
}

// takeEvents takes those that are waiting, and returns false after an error.
func (s *session) takeEvents(events *engine.EventSet, announce bool) bool {
	for {
		event, ret := events.Wait(0)
		if ret == nvml.ERROR_TIMEOUT {
			return true
		}
		if ret != nvml.SUCCESS {
			s.failCall(ret, "Error occurred while waiting for the event")
			return false
		}
		if announce {
			bus := busID.take(&target{session: s, device: event.Device})
			s.line("GPU {}: Detected Critical Xid Error", bus.as(either(bus.ok(), bus.text, "(null)")))
		}
	}
}
