package smi

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// p2pCapabilities holds the letter of each nvml.GpuP2PCapsIndex.
const p2pCapabilities = "rwnap"

var (
	optionMatrix    = &option{short: "-m", long: "--matrix", help: "How each pair of GPUs is joined, and the CPUs and memory near each"}
	optionPCIMatrix = &option{short: "-mp", long: "--matrix_pci", help: "The matrix of PCIe paths alone, leaving NVLink out"}
	optionP2P       = &option{
		short: "-p2p", long: "--p2pstatus", value: "r|w|n|a|p", help: "Which pairs can do peer-to-peer reads, writes, NVLink, atomics or PCIe",
		values: func(*engine.Node) []string { return strings.Split(p2pCapabilities, "") },
	}
)

func topoCommand() command {
	c := command{
		word: "topo", title: "Topology", run: topo, validate: needsNumbers(optionTopoCPU),
		options: []*option{optionMatrix, optionPCIMatrix, optionP2P, optionTopoCPU},
	}
	for _, query := range numaQueries {
		c.options = append(c.options, query.option)
	}
	c.options = append(c.options, optionID)
	return subcommand(c, "-n --nearest_gpus -p --gpu_path")
}

func topo(s *session, line commandLine) {
	var named []*target
	if line.has(optionID) {
		if named = s.selectGPUs(line); named == nil {
			return
		}
	}
	if cpu, asked := line.get(optionTopoCPU); asked && !s.printGPUsNear(cpu) {
		return
	}
	if letters, asked := line.get(optionP2P); asked {
		if letters == "" || !strings.Contains(p2pCapabilities, letters[:1]) {
			s.fail(statusUsage, "Invalid p2p capability index specified at the command-line\n")
			return
		}
		if !s.p2pMatrix(nvml.GpuP2PCapsIndex(strings.Index(p2pCapabilities, letters[:1]))) {
			s.fail(statusOther, "Failed to display p2p capability matrix for the specified p2p Index\n\n")
			return
		}
	}
	idUnused := named != nil
	for _, query := range numaQueries {
		if line.has(query.option) {
			if idUnused = false; !s.printNUMA(query, named) {
				return
			}
		}
	}
	if idUnused {
		s.fail(statusOther, "The -i command line argument must be used in conjunction with -n or -p.\n\n")
	} else if line.has(optionMatrix) && !s.pathMatrix(true) || line.has(optionPCIMatrix) && !s.pathMatrix(false) {
		s.fail(statusOther, "Failed to run topology matrix\n\n")
	}
}

// The headings are underlined even when the output is piped.
const (
	underlineOn  = "\x1b[4m"
	underlineOff = "\x1b[0m"
)

const pathLegend = `
Legend:

  X    = Self
  SYS  = Connection traversing PCIe as well as the SMP interconnect between NUMA nodes (e.g., QPI/UPI)
  NODE = Connection traversing PCIe as well as the interconnect between PCIe Host Bridges within a NUMA node
  PHB  = Connection traversing PCIe as well as a PCIe Host Bridge (typically the CPU)
  PXB  = Connection traversing multiple PCIe bridges (without traversing the PCIe Host Bridge)
  PIX  = Connection traversing at most a single PCIe bridge
`

const p2pLegend = `
Legend:

  X    = Self
  OK   = Status Ok
  CNS  = Chipset not supported
  GNS  = GPU not supported
  TNS  = Topology not supported
  NS   = Not supported
  U    = Unknown
`

// everyGPU returns the GPUs, unless one has no handle or lacks one of some readings.
func (s *session) everyGPU(needed ...reading) (gpus []*target, ok bool) {
	count, _ := s.node.DeviceGetCount()
	for index := range count {
		gpu, ret := s.gpu(index)
		if ret != nvml.SUCCESS || !gpu.readable(needed...) {
			return nil, false
		}
		gpus = append(gpus, gpu)
	}
	return gpus, true
}

func matrixHeadings(gpus []*target) (headings string) {
	for _, gpu := range gpus {
		headings += fmt.Sprintf("GPU%d\t", gpu.index)
	}
	return headings
}

func (s *session) pathMatrix(withNVLink bool) bool {
	gpus, ok := s.everyGPU(brand, busID)
	if !ok || len(gpus) == 0 {
		return false
	}
	s.line("\t" + underlineOn + matrixHeadings(gpus) + "CPU Affinity\tNUMA Affinity\tGPU NUMA ID" + underlineOff)
	for _, gpu := range gpus {
		var cells []cell
		for _, peer := range gpus {
			v := gpu.pathTo(peer, withNVLink)
			if !v.ok() {
				return false
			}
			cells = append(cells, v.as(v.text))
		}
		cpus, memory, node := cpuAffinity.take(gpu), memoryAffinity.take(gpu), numaNode.take(gpu)
		cells = append(cells, cpus.as(cpus.text), memory.as(memory.text), node.as(either(node.ok(), node.text, "N/A")))
		affinities := either(memory.ok() && memory.text == "", "{}\t\tN/A{}\t\t{}", "{}\t{}\t\t{}")
		s.line(fmt.Sprintf("GPU%d\t", gpu.index)+strings.Repeat("{}\t", len(gpus))+affinities, cells...)
	}
	s.print(pathLegend + either(withNVLink, "  NV#  = Connection traversing a bonded set of # NVLinks\n", ""))
	return true
}

// pathTo grades the way to another GPU.
func (t *target) pathTo(peer *target, withNVLink bool) value {
	if t == peer {
		return value{text: " X "}
	}
	// The binary asks through a private call, which the library answers in this way.
	level, path := ask("GetTopologyCommonAncestor", func(d *engine.Device) (nvml.GpuTopologyLevel, nvml.Return) {
		return d.GetTopologyCommonAncestor(peer.device)
	}).take(t)
	if !path.ok() {
		level, path.ret = nvml.TOPOLOGY_SYSTEM, nvml.SUCCESS
	}
	path.text = []string{"PIX", "PIX", "PXB", "PHB", "NODE", "SYS"}[level/nvml.TOPOLOGY_SINGLE]
	if !withNVLink {
		return path
	}
	links, ret := t.linksTo(peer)
	if ret != nvml.SUCCESS || links == 0 {
		path.ret = ret
		return path
	}
	return value{text: "NV" + decimal(links), about: engine.Reading{GPU: path.about.GPU, Call: "GetP2PStatus"}}
}

// linksTo counts the NVLinks to a peer. If both have links to switches, those count instead.
func (t *target) linksTo(peer *target) (links uint32, ret nvml.Return) {
	for _, end := range []*target{t, peer} {
		arch, ret := end.device.GetArchitecture()
		switch {
		case t.avoids(ret):
		case ret != nvml.SUCCESS || arch < nvml.DEVICE_ARCH_PASCAL:
			return 0, ret
		}
	}
	far, ret := peer.device.GetPciInfo()
	if ret != nvml.SUCCESS {
		return 0, ret
	}
	for link := range mostLinks {
		switch remote, ret := t.device.GetNvLinkRemotePciInfo(link); {
		case ret != nvml.SUCCESS && ret != nvml.ERROR_NOT_SUPPORTED:
			return 0, ret
		case ret == nvml.SUCCESS && remote.BusId == far.BusId:
			links++
		}
	}
	ours, _ := field(nvml.FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT, 0).get(t)
	theirs, _ := field(nvml.FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT, 0).get(peer)
	return either(theirs > 0 && (ours > 0 || t.quirks.missesDirectLinks), uint32(ours), links), nvml.SUCCESS
}

// affinityWords is the size of the masks that nvidia-smi asks for.
const affinityWords = 20

var (
	cpuAffinity = ask("GetCpuAffinity", func(d *engine.Device) ([]uint, nvml.Return) {
		return d.GetCpuAffinity(affinityWords)
	}).reading(maskRanges)
	memoryAffinity = ask("GetMemoryAffinity", func(d *engine.Device) ([]uint, nvml.Return) {
		return d.GetMemoryAffinity(affinityWords, nvml.AFFINITY_SCOPE_NODE)
	}).reading(maskRanges)
	numaNode = ask("GetNumaNodeId", (*engine.Device).GetNumaNodeId).reading(unsigned)
)

// maskRanges writes a bit mask as "0-15,32". As in nvidia-smi, the list ends
// once it is ten bytes long, and a range that reaches the mask's end is left out.
func maskRanges(mask []uint) (list string) {
	first := -1
	for bit := 0; bit < len(mask)*bits.UintSize && len(list) < 10; bit++ {
		switch set := mask[bit/bits.UintSize]>>(bit%bits.UintSize)&1 != 0; {
		case set && first < 0:
			first = bit
		case !set && first >= 0:
			list += either(list == "", "", ",") + decimal(first) + either(first == bit-1, "", "-"+decimal(bit-1))
			first = -1
		}
	}
	return list
}

func (s *session) p2pMatrix(capability nvml.GpuP2PCapsIndex) bool {
	gpus, ok := s.everyGPU()
	if !ok {
		return false
	}
	s.line(" \t" + underlineOn + matrixHeadings(gpus) + underlineOff)
	for _, gpu := range gpus {
		var cells []cell
		for _, peer := range gpus {
			v := value{text: "X"}
			if peer != gpu {
				v = ask("GetP2PStatus", func(d *engine.Device) (nvml.GpuP2PStatus, nvml.Return) {
					return d.GetP2PStatus(peer.device, capability)
				}).reading(words[nvml.GpuP2PStatus]("OK", "CNS", "GNS", "TNS", "DR", "NS", "U")).take(gpu)
			}
			if !v.ok() {
				return false
			}
			cells = append(cells, v.as(v.text))
		}
		s.line(fmt.Sprintf(" GPU%d\t", gpu.index)+strings.Repeat("{}\t", len(gpus)), cells...)
	}
	s.print(p2pLegend)
	return true
}
