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
		title: "The full report", triggers: []*option{optionQuery, optionXML, optionDisplay, optionUnit},
		options: append([]*option{optionDTD}, probeOptions...), validate: validateLoop, unknown: unknownOption, run: query,
	}
}

// sections lists the words that -d takes.
func sections() (all []string) {
	for _, i := range gpuReport() {
		if i.section != "" && !slices.Contains(all, i.section) {
			all = append(all, i.section)
		}
	}
	return all
}

func query(s *session, line commandLine) {
	list, filtered := line.get(optionDisplay)
	wanted := splitList(strings.ToUpper(list))
	xml, ofUnits := line.has(optionXML), line.has(optionUnit)
	const (
		invalid    = "Invalid combination of input arguments"
		needsQuery = invalid + ". Specify -q/--query and %s.  " + seeHelp
	)
	unsimulated := slices.IndexFunc(wanted, func(word string) bool { return among(unsimulatedSections[s.release], word) })
	switch {
	case unsimulated >= 0:
		s.notSimulated("-d " + wanted[unsimulated])
	case slices.ContainsFunc(wanted, func(word string) bool { return !slices.Contains(sections(), word) }):
		s.fail(statusUsage, "Failed to parse --display/-d flags\n")
	case ofUnits && !line.has(optionQuery):
		s.fail(statusUsage, needsQuery, "-u/--unit to run a unit query")
	case xml && !line.has(optionQuery):
		s.fail(statusUsage, needsQuery, "-x/--xml-format to run an XML query")
	case !line.has(optionQuery):
		s.fail(statusUsage, needsQuery, "-d/--display to run a filtered query")
	case filtered && (xml || ofUnits):
		s.fail(statusUsage, invalid+": --display/-d flags can not be combined with %s flags.\n",
			either(xml, "-x/--xml-format", "-u/--unit"))
	case line.has(optionDTD) && !xml:
		s.fail(statusUsage, invalid+": Specify -x/--xml-format with the -q/--query and --dtd flags to embed DTD.\n")
	case ofUnits:
		s.queryUnits(line)
	default:
		s.queryGPUs(line, slices.DeleteFunc(slices.Clone(gpuReport()), func(i item) bool {
			return filtered && !slices.Contains(wanted, i.section) || !filtered && i.onRequest
		}))
	}
}

// queryGPUs prints the XML report, or these items of the text.
func (s *session) queryGPUs(line commandLine, items []item) {
	gpus := s.selectGPUs(line)
	if gpus == nil || !s.redirect(line, cannotCreateLog) {
		return
	}
	s.loopWatching(line, gpus, func() {
		if line.has(optionXML) {
			s.xmlProlog(line)
			s.xmlReport(gpus)
		} else {
			s.textReport(gpus, items)
		}
	})
}

// replacedBy gives a version the notice with which 610 points to its new name.
func (r reading) replacedBy(label string) reading {
	return r.then(func(_ *target, v value) value {
		return v.with(v.text, " [Deprecated; will be removed in CUDA 14.0. Use "+label+" instead]")
	})
}

var (
	reportHead = []item{
		row("Timestamp", "timestamp", now(dateFormat)),
		row("", "driver_version", driverVersion),
		row("", "cuda_version", cudaVersion),
		row("Driver Version", "", driverVersion).until(r595),
		row("CUDA Version", "", cudaVersion).until(r595),
		row("Driver Version", "", driverVersion.replacedBy("KMD Version")).since(r610),
		row("CUDA Version", "", cudaVersion.replacedBy("CUDA UMD Version")).since(r610),
		row("KMD Version", "", driverVersion).since(r610),
		row("CUDA UMD Version", "", cudaVersion).since(r610),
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

// textHead prints how a text report begins, and returns what to write the rest with.
func (s *session) textHead() (system *target, text textWriter) {
	system, text = s.system(), textWriter{reportLabelWidth[s.release]}
	s.print("\n==============NVSMI LOG==============\n\n")
	system.write(text, 0, reportHead)
	if s.hostsVGPUs() {
		s.line(driverCapability.label)
		system.write(text, 2, driverCapability.items)
	}
	s.print("\n")
	return system, text
}

func (s *session) textReport(gpus []*target, items []item) {
	start := s.position()
	system, text := s.textHead()
	system.write(text, 0, []item{attachedGPUs})
	for n, gpu := range gpus {
		if n == 1 {
			s.reserve(start, len(gpus)-1)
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

// xmlHead opens the root element, and returns the node to read the rest from.
func (s *session) xmlHead() (system *target) {
	system = s.system()
	s.line("<nvidia_smi_log>")
	system.write(xmlWriter{}, 1, reportHead)
	if s.hostsVGPUs() {
		system.write(xmlWriter{}, 2, []item{driverCapability})
	}
	return system
}

func (s *session) xmlReport(gpus []*target) {
	s.xmlHead().write(xmlWriter{}, 1, []item{attachedGPUs})
	for _, gpu := range gpus {
		if id := busID.take(gpu); id.ok() {
			s.line("\t<gpu id=\"{}\">", id.as(s.escapeXML(id.text)))
			gpu.write(xmlWriter{}, 2, gpuReport())
			s.print("\t</gpu>\n")
		} else {
			s.fail(exitStatus(id.ret), "\t<error_string>%s%s</error_string>\n", noBusID, id)
		}
		s.print("\n")
	}
	s.print("</nvidia_smi_log>\n")
}
