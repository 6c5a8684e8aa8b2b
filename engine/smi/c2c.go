package smi

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func c2cCommand() command {
	return subcommand(command{
		word: "c2c", title: "Chip-to-chip links to the CPU", run: c2c, validate: needsNumbers(optionLink),
		options: []*option{optionLinkStatus, optionID, optionLink},
	}, "")
}

var c2cLinkCount = field(nvml.FI_DEV_C2C_LINK_COUNT, 0)

func c2c(s *session, line commandLine) {
	gpus := s.selectGPUs(line)
	if gpus == nil {
		return
	}
	gpus = slices.DeleteFunc(gpus, func(gpu *target) bool { count, _ := c2cLinkCount.get(gpu); return count == 0 })
	if len(gpus) == 0 {
		s.fail(exitStatus(nvml.ERROR_NOT_SUPPORTED), "No Devices support C2C.\n")
	}
	for _, gpu := range gpus {
		count, _ := c2cLinkCount.get(gpu)
		links := chooseLinks(gpu, int(count), line)
		name, uuid := productName.take(gpu), deviceUUID.take(gpu)
		s.line(fmt.Sprintf("GPU %d: {} (UUID: {})", gpu.index), name.as(name.text), uuid.as(uuid.text))
		if !line.has(optionLinkStatus) {
			continue
		}
		if len(links.numbers) == 0 {
			s.printf("NVML: Unable to retrieve C2C link information for link %d - inActive\n", links.chosen)
		}
		for _, link := range links.numbers {
			speed := field(nvml.FI_DEV_C2C_LINK_GET_MAX_BW, uint32(link)).reading(linkSpeed).take(gpu)
			s.line(fmt.Sprintf("\t C2C Link %d: {}", link), speed.as(speed.String()))
		}
	}
}
