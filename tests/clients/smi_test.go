//go:build linux

package clients

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
)

func eachRelease(t *testing.T, test func(t *testing.T, release string)) {
	t.Helper()
	t.Parallel()
	for _, release := range nativetest.Releases {
		t.Run(release, func(t *testing.T) { test(t, release) })
	}
}

const bridgedPairs = `version: "1.0"
system: {driver_version: "550.163.01"}
device_defaults: {name: "NVIDIA A30"}
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
  - {index: 1, pci: {bus_id: "0000:18:00.0"}}
  - {index: 2, pci: {bus_id: "0000:65:00.0"}}
  - {index: 3, pci: {bus_id: "0000:CA:00.0"}}
nvlink:
  version: 3
  device_links:
%spcie_topology:
  root_complexes:
    - {id: "pci0000:16", numa_node: 0, cpu_affinity: "0-15", devices: ["0000:17:00.0", "0000:18:00.0"]}
    - {id: "pci0000:64", numa_node: 0, cpu_affinity: "0-15", devices: ["0000:65:00.0"]}
    - {id: "pci0000:c9", numa_node: 1, cpu_affinity: "16-31", devices: ["0000:CA:00.0"]}
`

func TestTopologyShowsBridgedPairs(t *testing.T) {
	var links string
	for gpu := range 4 {
		links += fmt.Sprintf("    - index: %d\n      links:\n", gpu)
		for link := range 4 {
			links += fmt.Sprintf("        - {link: %d, remote_index: %d}\n", link, gpu^1)
		}
	}
	eachRelease(t, func(t *testing.T, release string) {
		t.Helper()
		machine := nativetest.NewMachine(t, nativetest.Files{Profile: fmt.Sprintf(bridgedPairs, links)})
		wantText(t, succeed(t, machine.SMI(release, "topo", "-m")),
			"GPU0 X NV4 PHB SYS 0-15 0", "GPU1 NV4 X PHB SYS 0-15 0", "GPU2 PHB PHB X NV4 0-15 0", "GPU3 SYS SYS NV4 X 16-31 1")
		wantText(t, succeed(t, machine.SMI(release, "topo", "-mp")), "GPU0 X PIX PHB SYS", "GPU3 SYS SYS SYS X")
	})
}

func TestProcessesShowTheirOwnType(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		t.Helper()
		machine := testNode(t, "")
		wantText(t, succeed(t, machine.SMI(release)),
			"4101 C python train.py 3000MiB", "4102 C serve 1000MiB", "4103 G Xorg 64MiB", "4104 M+C mps-client 32MiB")
		wantText(t, succeed(t, machine.SMI(release, "pmon", "-c", "1")), "0 4101 C", "0 4103 G")
		wantText(t, succeed(t, machine.SMI(release, "dmon", "-c", "1", "-s", "pu")), "2 123 41 - 37 12")
	})
}

func TestProcessListIsCutToNvidiaSMIsRoom(t *testing.T) {
	const count, room = 600, 500
	overrides := "devices:\n  \"2\":\n    processes:\n"
	for i := range count {
		overrides += fmt.Sprintf("      - {pid: %d, name: \"worker\", used_memory_mib: 1}\n", 10000+i)
	}
	eachRelease(t, func(t *testing.T, release string) {
		t.Helper()
		wantEqual(t, "workers", strings.Count(succeed(t, testNode(t, overrides).SMI(release)), "worker"), room)
	})
}

func TestVgpuHostAndGuest(t *testing.T) {
	const guest = `  "0":
    virtualization:
      mode: "vgpu"
      vgpu: {guest: {host_driver_version: "580.1", host_driver_branch: "r580", license: {state: "licensed", product: "Compute"}}}
`
	eachRelease(t, func(t *testing.T, release string) {
		t.Helper()
		machine := testNode(t, vgpuHost+guest)
		wantText(t, succeed(t, machine.SMI(release, "-q", "-i", "0")), "Product Name : Compute\nLicense Status : Licensed")
		wantText(t, succeed(t, machine.SMI(release, "vgpu", "-i", "2")), "3001 GRID T-8C", "3002 GRID T-8C")
		wantText(t, succeed(t, machine.SMI(release, "vgpu", "-i", "2", "-s", "-v")), "Class : Longer than the name", "Max Instances : 10", "FB Memory : 8192 MiB")
	})
}

func TestRefusedSettersChangeNothing(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		t.Helper()
		machine := testNode(t, "")
		for command, want := range map[string]string{
			"-i 0 -pl 900":       "between 200.00 W and 700.00 W",
			"-i 0 -ac 1593,1980": "is not supported",
			"mig -i 1 -cgi 0":    "Insufficient Resources",
			"mig -i 1 -dgi":      "In use by another client",
		} {
			result := machine.SMI(release, strings.Fields(command)...)
			wantText(t, result.Stdout+result.Stderr, want)
		}
		if exists(machine.Overrides) {
			t.Error("an overrides file was written")
		}
	})
}

// The two releases read samples of different sizes through the same call.
func TestProcessMonitorShowsEachProcessItsOwnUtilization(t *testing.T) {
	var processes []string
	for pid := 1; pid <= 90; pid++ {
		processes = append(processes, fmt.Sprintf("{pid: %d, name: p, sm_util: %[1]d, mem_util: 7, dec_util: 3}", pid))
	}
	machine := nativetest.NewMachine(t, nativetest.Files{Profile: `version: "1.0"
system: {driver_version: "550.163.01", num_devices: 1}
device_defaults: {processes: [` + strings.Join(processes, ", ") + "]}\n"})
	for _, release := range nativetest.Releases {
		output := succeed(t, machine.SMI(release, "pmon", "-c", "1"))
		for pid := 1; pid <= 30; pid++ {
			wantText(t, output, fmt.Sprintf("0 %d C %[1]d 7 - 3 ", pid))
		}
		wantText(t, output, "0 90 C - - - - ")
	}
}
