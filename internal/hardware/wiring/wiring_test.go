package wiring

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// GPU 3 keeps its default address, 0000:03:00.0.
const fourGPUs = `
version: "1.0"
system: {driver_version: "580.65.06"}
devices:
  - {index: 0, pci: {bus_id: "0000:1A:00.0"}}
  - {index: 1, pci: {bus_id: "0000:1B:00.0"}}
  - {index: 2, pci: {bus_id: "0000:1C:00.0"}}
  - {index: 3}
`

func resolve(t *testing.T, blocks string) *Model {
	t.Helper()
	board := profile.Load(profile.Source{Name: "a.yaml", Data: []byte(fourGPUs + blocks)}, profile.Source{})
	if !board.Loads() {
		t.Fatal(board.Findings())
	}
	m := Resolve(board.Profile)
	for _, gpu := range m.GPUs {
		paths := []string{gpu.LinksPath, gpu.RootPath}
		for _, link := range gpu.Links {
			paths = append(paths, link.Path)
		}
		for _, path := range paths {
			if path != "" && board.Root().Get(path) == nil {
				t.Errorf("the document has no %s", path)
			}
		}
	}
	return m
}

func TestExpansionDealsLinksToAddressedSwitches(t *testing.T) {
	m := resolve(t, `nvlink: {links_per_gpu: 40, switches: [{bdf: "0000:A0:00.0"}, {uuid: x}, {bdf: "0000:A1:00.0"}]}`)
	if got := len(m.GPUs[3].Links); got != MaxLinks {
		t.Fatalf("got %d links, want %d", got, MaxLinks)
	}
	want := Link{Number: 3, Up: true, Remote: profile.RemoteSwitch, Address: "0000:A1:00.0", Peer: None, Switch: 2, Path: "nvlink.switches[2]", Expanded: true}
	if diff := cmp.Diff(&want, m.GPUs[3].Link(3)); diff != "" {
		t.Error(diff)
	}
}

func TestLinksBetween(t *testing.T) {
	const switched = `links_per_gpu: 6, switches: [{bdf: "0000:A0:00.0"}]`
	for name, test := range map[string]struct {
		nvlink string
		// want holds the counts from GPU 0 to GPUs 0, 1 and 2, then from GPU 1 to GPU 0.
		want [4]int
	}{
		"switches join all":           {switched, [4]int{0, 6, 6, 6}},
		"no switch, no expansion":     {`links_per_gpu: 6`, [4]int{}},
		"links default to down":       {switched + `, defaults: {state: down}`, [4]int{}},
		"an empty list cuts a GPU":    {switched + `, device_links: [{index: 1, links: []}]`, [4]int{0, 0, 6, 0}},
		"links are GPU 0's alone":     {`links: [{link: 0, remote_index: 1}, {link: 1, remote_index: 1, state: off_}]`, [4]int{0, 1, 0, 0}},
		"the last entry wins":         {`links: [{remote_index: 1}], device_links: [{index: 0, links: [{remote_index: 1}]}, {index: 0, links: [{remote_index: 2}]}]`, [4]int{0, 0, 1, 0}},
		"each end counts its own":     {switched + `, links: [{remote_device_type: NVSwitch}, {link: 1, remote_index: 2}]`, [4]int{0, 1, 2, 6}},
		"an index beats an address":   {`links: [{remote_index: 2, remote_pci_bus_id: "0000:1B:00.0"}]`, [4]int{0, 0, 1, 0}},
		"addresses match in any case": {`links: [{remote_pci_bus_id: "0000:1b:00.0"}, {link: 1, remote_pci_bus_id: "00000000:1C:00.0"}]`, [4]int{0, 1, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			m := resolve(t, "nvlink: {"+test.nvlink+"}")
			if got := [4]int{m.LinksBetween(0, 0), m.LinksBetween(0, 1), m.LinksBetween(0, 2), m.LinksBetween(1, 0)}; got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestFarEnds(t *testing.T) {
	for link, want := range map[string]struct {
		remote   profile.RemoteType
		dangling bool
	}{
		`remote_pci_bus_id: "0000:03:00.0"`:                          {"", true},
		`remote_index: 9`:                                            {profile.RemoteGPU, true},
		`remote_pci_bus_id: "0000:a0:00.0", remote_device_type: gpu`: {profile.RemoteSwitch, false},
		`remote_pci_bus_id: "N/A", remote_device_type: c2c`:          {profile.RemoteCPU, false},
	} {
		got := resolve(t, `nvlink: {switches: [{bdf: "0000:A0:00.0"}], links: [{`+link+`}]}`).GPUs[0].Links[0]
		if got.Remote != want.remote || got.Dangling() != want.dangling || got.Address == "N/A" {
			t.Errorf("%s gives %+v", link, got)
		}
	}
}

func TestRootComplexes(t *testing.T) {
	m := resolve(t, `
pcie_topology:
  cores_per_numa: 8
  root_complexes:
    - {id: a, numa_node: 1, devices: ["0000:1a:00.0", "0000:1B:00.0", "0000:03:00.0"]}
    - {id: b, numa_node: 1, devices: ["0000:1C:00.0"], cpu_affinity: "2,40-41"}
`)
	for b, want := range []nvml.GpuTopologyLevel{nvml.TOPOLOGY_INTERNAL, nvml.TOPOLOGY_SINGLE, nvml.TOPOLOGY_HOSTBRIDGE, nvml.TOPOLOGY_SYSTEM} {
		if got := m.Level(0, b); got != want {
			t.Errorf("level of GPUs 0 and %d is %d, want %d", b, got, want)
		}
	}
	if !m.RootOf(0).HasCPU(15) || m.RootOf(0).HasCPU(16) || !m.RootOf(2).HasCPU(41) || m.RootOf(3).NUMA != None {
		t.Errorf("wrong CPUs or NUMA nodes: %+v", m)
	}
	if got := resolve(t, "").Level(0, 1); got != nvml.TOPOLOGY_SINGLE {
		t.Errorf("without root complexes the level is %d", got)
	}
}

func TestFarNumbers(t *testing.T) {
	m := resolve(t, `
nvlink:
  links_per_gpu: 4
  switches: [{bdf: "0000:A0:00.0"}, {bdf: "0000:A1:00.0"}]
  device_links:
    - {index: 0, links: [{link: 0, remote_index: 1}, {link: 1, remote_index: 1}, {link: 2, remote_index: 1}]}
    - {index: 1, links: [{link: 7, remote_index: 0}, {link: 5, remote_index: 0}]}
`)
	for _, test := range []struct{ gpu, link, want int }{{0, 0, 7}, {0, 1, 5}, {0, 2, None}, {1, 5, 1}, {2, 1, 0}, {3, 3, 3}} {
		if got := m.FarNumber(test.gpu, m.GPUs[test.gpu].Link(test.link)); got != test.want {
			t.Errorf("link %d of GPU %d ends at %d, want %d", test.link, test.gpu, got, test.want)
		}
	}
}
