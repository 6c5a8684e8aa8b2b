package smi

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionDrainQuery   = &option{short: "-q", long: "--query", help: "Whether the GPU that -p names is draining"}
	optionDrainAddress = &option{short: "-p", long: "--pciid", value: "XXXX:YY:ZZ.0", help: "The GPU's PCI address"}
)

func drainCommand() command {
	return subcommand(command{word: "drain", title: "Drain state", options: []*option{optionDrainQuery, optionDrainAddress}, run: drain},
		"-m --modify -r --remove -d --discover")
}

func drain(s *session, line commandLine) {
	text, named := line.get(optionDrainAddress)
	if !named {
		s.fail(statusUsage, "Must specify -p with this option.\n")
		return
	}
	var pci nvml.PciInfo
	if _, err := fmt.Sscanf(text, "%4x:%2x:%2x.0", &pci.Domain, &pci.Bus, &pci.Device); err != nil {
		s.fail(statusUsage, "Failed to parse device specified at the command-line\n")
		return
	}
	if !line.has(optionDrainQuery) {
		return
	}
	state, ret := s.node.DeviceQueryDrainState(&pci)
	if ret != nvml.SUCCESS {
		s.fail(statusOther, "Failed to query the GPU drain state.\n")
		return
	}
	s.printf("The current drain state of GPU %08X:%02X:%02X.0 is: %s.\n", pci.Domain, pci.Bus, pci.Device,
		either(state == nvml.FEATURE_ENABLED, "draining", "not draining"))
}
