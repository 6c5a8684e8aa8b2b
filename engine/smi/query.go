package smi

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionQuery   = &option{short: "-q", long: "--query", former: "-a", help: "Every reading of each GPU"}
	optionXML     = &option{short: "-x", long: "--xml-format", help: "With -q: as XML"}
	optionDisplay = &option{
		short: "-d", long: "--display", value: "SECTION,...", values: func(*engine.Node) []string { return sections() },
		help: "With -q: only these sections, such as MEMORY, ECC, POWER, CLOCK or PIDS",
	}
)

func queryCommand() command {
	return command{
		title: "The full report", triggers: []*option{optionQuery, optionXML, optionDisplay}, options: []*option{optionID},
		unknown: unknownOption, run: query,
	}
}

// sections lists the words that -d takes.
func sections() (all []string) {
	for _, i := range gpuReport {
		if i.section != "" && !slices.Contains(all, i.section) {
			all = append(all, i.section)
		}
	}
	return all
}

func query(s *session, line commandLine) {
	list, filtered := line.get(optionDisplay)
	wanted := splitList(strings.ToUpper(list))
	xml := line.has(optionXML)
	const needsQuery = "Invalid combination of input arguments. Specify -q/--query and %s.  " + seeHelp
	switch {
	case slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(sections(), word) }):
		s.fail(statusUsage, "Failed to parse --display/-d flags\n")
	case xml && !line.has(optionQuery):
		s.fail(statusUsage, needsQuery, "-x/--xml-format to run an XML query")
	case !line.has(optionQuery):
		s.fail(statusUsage, needsQuery, "-d/--display to run a filtered query")
	case xml && filtered:
		s.fail(statusUsage, "Invalid combination of input arguments: --display/-d flags can not be combined with -x/--xml-format flags.\n")
	case xml:
		s.xmlReport(s.selectGPUs(line))
	default:
		s.textReport(s.selectGPUs(line), slices.DeleteFunc(slices.Clone(gpuReport), func(i item) bool {
			return filtered && !slices.Contains(wanted, i.section) || !filtered && i.onRequest
		}))
	}
}

var (
	reportHead = []item{
		row("Timestamp", "timestamp", now(dateFormat)),
		row("Driver Version", "driver_version", driverVersion),
		row("CUDA Version", "cuda_version", cudaVersion),
	}
	driverCapability = group("vGPU Driver Capability", "vgpu_driver_capability",
		row("Heterogenous Multi-vGPU", "heterogenous_multivGPU", vgpuCapability))
	attachedGPUs = row("Attached GPUs", "attached_gpus", deviceCount)
)

const noBusID = "Unable to determine the PCI bus id for the target device: "

// hostsVGPUs judges the node by its first GPU, selected or not.
func (s *session) hostsVGPUs() bool {
	first, ret := s.gpu(0)
	return ret == nvml.SUCCESS && first.isVGPUHost()
}

var reportLabelWidth = initially(42).since(r580, 55)

func (s *session) textReport(gpus []*target, items []item) {
	if gpus == nil {
		return
	}
	system, text := s.system(), textWriter{reportLabelWidth[s.release]}
	s.print("\n==============NVSMI LOG==============\n\n")
	system.write(text, 0, reportHead)
	if s.hostsVGPUs() {
		s.line(driverCapability.label)
		system.write(text, 2, driverCapability.items)
	}
	s.print("\n")
	system.write(text, 0, []item{attachedGPUs})
	for n, gpu := range gpus {
		if n == 1 {
			s.reserve(len(gpus) - 1)
		}
		if id := busID.take(gpu); id.ok() {
			s.line("GPU {}", id.as(id.text))
			gpu.write(text, 1, items)
		} else {
			s.fail(exitStatus(id.ret), "%s%s\n", noBusID, id)
		}
		s.print("\n")
	}
}

var dtdVersion = initially(12).since(r580, 13)

func (s *session) xmlReport(gpus []*target) {
	if gpus == nil {
		return
	}
	system := s.system()
	s.line(`<?xml version="1.0" ?>`)
	s.printf("<!DOCTYPE nvidia_smi_log SYSTEM \"nvsmi_device_v%d.dtd\">\n<nvidia_smi_log>\n", dtdVersion[s.release])
	system.write(xmlWriter{}, 1, reportHead)
	if s.hostsVGPUs() {
		system.write(xmlWriter{}, 2, []item{driverCapability})
	}
	system.write(xmlWriter{}, 1, []item{attachedGPUs})
	for _, gpu := range gpus {
		if id := busID.take(gpu); id.ok() {
			s.line("\t<gpu id=\"{}\">", id.as(s.escapeXML(id.text)))
			gpu.write(xmlWriter{}, 2, gpuReport)
			s.print("\t</gpu>\n")
		} else {
			s.fail(exitStatus(id.ret), "\t<error_string>%s%s</error_string>\n", noBusID, id)
		}
		s.print("\n")
	}
	s.print("</nvidia_smi_log>\n")
}
