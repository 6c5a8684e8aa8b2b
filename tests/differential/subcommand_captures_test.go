package differential

import (
	"regexp"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestSubcommandsOf580FollowTheCaptures(t *testing.T) {
	t.Parallel()
	const migOn = `mig: {mode_current: "enabled"}`
	var four []string
	for _, id := range "3456" {
		four = append(four, `{id: `+string(id)+`, profile: "1g.24gb"}`)
	}
	partitioned := boardFiles("rtx-pro-6000", `mig: {mode_current: "enabled", instances: [`+strings.Join(four, ", ")+`]}`)
	const bare = "version: \"1.0\"\nsystem: {driver_version: \"595.80\", num_devices: 1}\ndevices: [{index: 0, pci: {bus_id: \"0000:01:00.0\"}}]\n"
	// The captures have lost their UUIDs, and a GPU's own NUMA node is whatever NVML says.
	varying := regexp.MustCompile(`GPU 0: .*\(UUID: GPU-.*\)|\t\t(0|N/A)\n`)
	// The format cannot hold that board's 12 memory units, so its table has 4.
	inThirds := strings.NewReplacer("{0,3,6,9}:3", "{0,1,2,3}:1", "{0,6}:6", "{0,2}:2", "{0}:12", "{0}:4", "0:3", "0:1", "3:3", "1:1", "6:3", "2:1", "9:3", "3:1")
	for _, c := range []struct {
		capture, command string
		files            nativetest.Files
	}{
		{"mig/rtx-pro-6000_lgip.txt", "mig -lgip -i 0", boardFiles("rtx-pro-6000", migOn)},
		{"mig/rtx-pro-6000_lgipp.txt", "mig -lgipp -i 0", boardFiles("rtx-pro-6000", migOn)},
		{"text/lgi_rtx-pro-6000-4x1g.txt", "mig -lgi -i 0", partitioned},
		{"text/lci_rtx-pro-6000.txt", "mig -lci -i 0", partitioned},
		{"text/nvlink_590_h100.txt", "nvlink -s -i 0", boardFiles("h100", "")},
		{"text/nvlink_590_h200-mig.txt", "nvlink -s -i 0", boardFiles("h100", migOn)},
		{"text/nvlink_595_l40s.txt", "nvlink -s -i 0", boardFiles("l40s", "")},
		{"text/nvlink_610_rtx-2080-super.txt", "nvlink -s", nativetest.Files{Profile: bare + "nvlink: {links_per_gpu: 1}\n"}},
		{"text/topo_595_l40s.txt", "topo -m", nativetest.Files{
			Profile: bare + `pcie_topology: {root_complexes: [{id: "pci0000:00", numa_node: 0, cpu_affinity: "0-7", devices: ["0000:01:00.0"]}]}`,
		}},
	} {
		t.Run(c.capture, func(t *testing.T) {
			want := varying.ReplaceAllString(capture(t, testenv.CorpusGlob(t, c.capture)[0]), "*")
			if strings.Contains(c.capture, "rtx-pro") {
				want = inThirds.Replace(want)
			}
			got := varying.ReplaceAllString(render(t, c.files, smi.Layout580, c.command).Stdout, "*")
			if got != want {
				t.Error(difference(want, got))
			}
		})
	}
}
