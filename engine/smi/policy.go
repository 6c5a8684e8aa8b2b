package smi

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionListPolicies = &option{short: "-l", long: "--list", help: "Each GPU's time slice"}
	optionTimeslice    = &option{
		long: "--set-timeslice", value: "0|1|2|3", help: "Accept a default, short, medium or long time slice. It is not kept",
		values: func(*engine.Node) []string { return []string{"0", "1", "2", "3"} },
	}

	timesliceName = words[int]("Default", "Short", "Medium", "Long")
	timeslice     = ask("GetTimeslice", (*engine.Device).GetTimeslice).reading(timesliceName)
)

func computePolicyCommand() command {
	return subcommand(command{
		word: "compute-policy", title: "Compute policies", run: computePolicy, needsAction: true, validate: needsNumbers(optionTimeslice),
		options: []*option{optionListPolicies, optionTimeslice, optionID},
	}, "")
}

func computePolicy(s *session, line commandLine) {
	gpus := s.selectGPUs(line)
	if gpus == nil || !s.hasOneAction(line, "compute-policy") {
		return
	}
	if text, sets := line.get(optionTimeslice); sets {
		length, _ := leadingNumber(text, 0)
		s.setTimeslice(gpus, int(int32(length)))
	} else {
		s.listPolicies(gpus)
	}
}

func (s *session) setTimeslice(gpus []*target, length int) {
	for _, gpu := range gpus {
		what := fmt.Sprintf("set timeslice policy with value %s for GPU %d", timesliceName(length), gpu.index)
		if ret := gpu.device.SetTimeslice(length); ret != nvml.SUCCESS {
			s.fail(exitStatus(ret), "Failed to %s : %s\nFailed to set timeslice for requested devices : %[2]s\n", what, errorName(ret))
			return
		}
		s.printf("Successfully %s\n", what)
	}
}

func (s *session) listPolicies(gpus []*target) {
	rule := s.listBox("GPU compute policies", "| GPU     Name           Value        |")
	for _, gpu := range gpus {
		v := timeslice.take(gpu)
		if !v.ok() {
			s.fail(exitStatus(v.ret), "Failed to get compute policies for GPU %d : %s\n"+
				"Failed to retrieve compute policies for requested devices : %[2]s\n", gpu.index, errorName(v.ret))
			return
		}
		s.line(fmt.Sprintf("| %3d   Timeslice       {} |\n", gpu.index)+rule, v.as(v.text).left(13))
	}
}
