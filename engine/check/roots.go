package check

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func (p *pass) rootComplexes() []*profile.Node {
	return items(p.member(p.root, "pcie_topology").Get("root_complexes"))
}

// rootDevices returns the addresses that root complexes list.
func (p *pass) rootDevices() (all []*profile.Node) {
	for _, root := range p.rootComplexes() {
		all = append(all, items(root.Get("devices"))...)
	}
	return all
}

var rootComplexID = Rule{
	ID: "root-complex-id", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A root complex has an id of the form `pciDDDD:BB`. " +
		"Mokka's sysfs tree takes no other, and GPUs under a root without an id do not count as sharing it.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
pcie_topology:
  root_complexes: [{id: "socket0", devices: ["0000:17:00.0"]}]
`},
	check: func(p *pass) {
		for _, root := range p.rootComplexes() {
			if id := root.Get("id"); id != nil && !pciaddr.IsRoot(id.Text()) {
				p.report(id, `%s is not a root complex's name in sysfs; write pciDDDD:BB, such as "pci0000:00"`, wording.Quote(id.Text()))
			} else if p.omitted(root, "id") {
				p.report(root, `this root complex has no id, so its GPUs do not count as sharing it; add one such as "pci0000:00"`)
			}
		}
	},
}

var rootComplexDevice = Rule{
	ID: "root-complex-device", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A root complex lists the written addresses of GPUs and switches, spelled as they spell them, and each is under one root complex.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
pcie_topology:
  root_complexes:
    - {id: "pci0000:00", devices: ["0000:17:00.0", "0000:3D:00.0"]}
`},
	check: func(p *pass) {
		if len(p.rootComplexes()) == 0 {
			return
		}
		declared, listed := map[string]bool{}, map[string]*profile.Node{}
		// While an address is in doubt, it may be the one that is listed.
		certain := p.validOrOmitted(p.root, "devices") && p.switchesCertain()
		for _, n := range p.addresses() {
			declared[strings.ToLower(n.Text())] = true
			certain = certain && !n.Faulty()
		}
		for _, entry := range items(p.entries()) {
			certain = certain && (p.validOrOmitted(entry, "pci.bus_id") || p.invalid[entry] && repeats(entry) == 0)
		}
		const effect = "so the entry places nothing"
		var spare []*finding.Finding
		var last *profile.Node
		for _, n := range p.rootDevices() {
			address := strings.ToLower(n.Text())
			switch first := listed[address]; {
			case !p.valid(n) || p.full():
			case first != nil && declared[address]:
				f := p.reportAt(n, n.Site(), p.rule.Severity, "%s is listed twice, but a device hangs from one root complex; keep one",
					wording.Quote(n.Text()))
				spare, last = append(spare, f.Note(first.Site(), "first listed here")), nil
			case !declared[address] && !p.reportMisspelledAddress(n, effect, certain) && certain:
				spare, last = append(spare, p.reportUnknownAddress(n, effect)), n
			}
			listed[address] = cmp.Or(listed[address], n)
		}
		// One address too many and one GPU too few are the same slip.
		if unplaced := p.unplaced(); len(spare) == 1 && last != nil && len(unplaced) == 1 && p.wiring().GPUs[unplaced[0]].Address != "" {
			address := p.wiring().GPUs[unplaced[0]].Address
			spare[0].Message += fmt.Sprintf(", probably GPU %d's %s, which no root complex lists", unplaced[0], wording.Quote(address))
			rewrite(spare[0], last, quoted(address))
		}
	},
}

// unplaced returns the GPUs that no root complex lists.
func (p *pass) unplaced() (indices []int) {
	for index, gpu := range p.wiring().GPUs {
		if gpu.Root == wiring.None {
			indices = append(indices, index)
		}
	}
	return indices
}

var gpuUnplaced = Rule{
	ID: "root-complex-missing", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "Where there are root complexes, every GPU is under one. Any other has no NUMA node and no CPU affinity.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
  - {index: 1, pci: {bus_id: "0000:3B:00.0"}}
pcie_topology:
  root_complexes: [{id: "pci0000:00", devices: ["0000:17:00.0"]}]
`},
	check: func(p *pass) {
		roots := p.rootComplexes()
		if len(roots) == 0 || !p.gpusCertain() || !p.valid(p.rootDevices()...) || !p.eachValidOrOmitted(roots[0].Parent, "devices") {
			return
		}
		var names []string
		var at *profile.Node
		for _, index := range p.unplaced() {
			names, at = append(names, strconv.Itoa(index)), cmp.Or(at, p.entries().At(p.gpus[index].Entry).Get("pci.bus_id"))
		}
		if len(names) > 0 {
			list := roots[0].Parent
			f := p.report(cmp.Or(at, list),
				"no root complex lists %s, so NVML reports no NUMA node or CPU affinity there; list each GPU's written bus_id under one",
				gpusInWords(names))
			if at != nil {
				f.Note(list.Mark(), "the root complexes")
			}
		}
	},
}

var cpuAffinity = Rule{
	ID: "cpu-affinity", Severity: finding.Warning, Mokka: finding.Misreads, needsProfile: true,
	Doc: "`cpu_affinity` is CPU numbers and rising ranges with commas between, and two NUMA nodes do not start at one CPU. " +
		"Any other part of the list is dropped.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
pcie_topology:
  root_complexes:
    - {id: "pci0000:00", devices: ["0000:17:00.0"], cpu_affinity: "0..31"}
`},
	check: func(p *pass) {
		// The first CPU of each list is enough to catch one that was copied.
		owners := map[int]*profile.Node{}
		for _, root := range p.rootComplexes() {
			n, node := p.get(root, "cpu_affinity"), p.get(root, "numa_node")
			switch cpus, dropped := cpulist.Parse(n.Text()); {
			case len(dropped) > 0:
				p.report(n, `%s is neither a CPU number nor a rising range, so it is dropped; write it like "0-31,64-95"`,
					wording.Quote(dropped[0]))
			case len(cpus) == 0 || node == nil || number(node) < 0:
			case owners[cpus[0].First] == nil:
				owners[cpus[0].First] = node
			case number(owners[cpus[0].First]) != number(node):
				other := owners[cpus[0].First]
				p.report(n, "CPU %d is already in NUMA node %s, so it cannot be in node %s; give each node its own CPUs",
					cpus[0].First, other.Text(), node.Text()).
					Note(other.Parent.Nearest("cpu_affinity").Mark(), "the other node's CPUs").Mokka = finding.Accepts
			}
		}
	},
}
