package check

import (
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var overrideDevice = Rule{
	ID: "override-device", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "In overrides, each key of `devices` is the index of a GPU in plain decimal. Any other key matches no GPU.",
	Example: Example{Overrides: `devices:
  "01": {compute_mode: "prohibited"}
`},
	check: func(p *pass) {
		devices := p.get(p.overrides(), "devices")
		if devices == nil || devices.Type != profile.Block {
			return
		}
		count := profile.MaxGPUs
		if p.gpuCountCertain() {
			count = len(p.gpus)
		}
		for _, n := range devices.Children {
			index, err := strconv.Atoi(n.Name)
			switch plain := strconv.Itoa(index); {
			case p.full():
				return
			case err == nil && (index < 0 || index >= count):
				p.reportKey(n, "these overrides reach no GPU: the highest index is %d, not %d; change it", count-1, index)
			case err != nil:
				p.reportKey(n, `these overrides reach no GPU: %s is not an index; write one such as "0", or move them to all`,
					wording.Quote(n.Name))
			case plain != n.Name:
				f := p.reportKey(n, "these overrides reach no GPU: %s is compared as text; write %q", wording.Quote(n.Name), plain)
				if devices.Nearest(plain) == devices && p.reserve("override", plain) {
					splice(f, n, "Write "+plain, newKey(n, plain))
					markSafe(f)
				}
			}
		}
	},
}

// fixedAtStart are the keys of a device that overrides do not reach.
var fixedAtStart = []string{"name", "brand", "architecture", "compute_capability", "bar1_memory", "pci", "mig.supported_profiles"}

var overrideFixed = Rule{
	ID: "override-fixed", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Overrides leave alone what is fixed when the library starts: " +
		"name, brand, architecture, compute capability, BAR1 memory, `pci` and the MIG table.",
	Example: Example{Overrides: `all:
  name: "NVIDIA H200"
`},
	check: func(p *pass) {
		patches := []*profile.Node{p.overrides().Get("all")}
		if devices := p.overrides().Get("devices"); devices != nil {
			patches = append(patches, devices.Children...)
		}
		for _, patch := range patches {
			for _, path := range fixedAtStart {
				if n := p.get(patch, path); n != nil && n.Key != nil {
					p.reportKey(n, "%s is fixed when the library starts, so this override has no effect; set it in the profile", path)
					p.markInvalid(n)
				}
			}
		}
	},
}

var cliqueNode = Rule{
	ID: "clique-node", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "In the cluster topology, a node is in one clique. It takes the first that names it.",
	Example: Example{Topology: `version: 1
domains:
  - uuid: "5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7"
    cliques:
      - {id: 0, nodes: ["worker-1", "worker-2"]}
      - {id: 1, nodes: ["worker-2", "worker-3"]}
`},
	check: func(p *pass) {
		first := map[string]*profile.Node{}
		for _, domain := range items(p.cluster.Get("domains")) {
			for _, clique := range items(domain.Get("cliques")) {
				for _, n := range items(clique.Get("nodes")) {
					switch other := first[n.Text()]; {
					case other == nil:
						first[n.Text()] = n
					case p.full():
						return
					case other.Parent == n.Parent:
						p.reportAt(n, n.Site(), finding.Hint, "node %s is listed twice in this clique; one can go",
							wording.Quote(n.Text())).Mokka = finding.Accepts
					default:
						p.reportAt(n, n.Site(), p.rule.Severity,
							"node %s is already in another clique, and only the first counts; remove it from one", wording.Quote(n.Text())).
							Note(other.Site(), "the clique that it gets")
					}
				}
			}
		}
	},
}
