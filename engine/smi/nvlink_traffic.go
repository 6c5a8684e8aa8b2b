package smi

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var optionLinkTraffic = &option{
	short: "-gt", long: "--getthroughput", value: "d|r", help: "What each link has carried: data alone, or raw with the protocol's own",
	values: func(*engine.Node) []string { return []string{"d", "r"} },
}

// trafficCounters are the fields of "nvlink -gt", by the letter that selects them.
var trafficCounters = []struct {
	letter rune
	label  string
	id     uint32
}{
	{'d', "Data Tx", nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_TX},
	{'d', "Data Rx", nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_RX},
	{'r', "Raw Tx", nvml.FI_DEV_NVLINK_THROUGHPUT_RAW_TX},
	{'r', "Raw Rx", nvml.FI_DEV_NVLINK_THROUGHPUT_RAW_RX},
}

func (l linkSet) printTraffic() bool {
	letters, _ := l.given.get(optionLinkTraffic)
	if l.isVGPUGuest() {
		l.fail(exitStatus(nvml.ERROR_NOT_SUPPORTED), "Not supported\n")
		return false
	}
	if letters == "" {
		l.print("NVML: Unable to retrieve NVLink throughput counters: Invalid Argument\n")
	}
	if letters == "" || strings.Trim(letters, "dr") != "" || len(l.numbers) == 0 {
		l.fail(statusUsage, "Failed to get throughput counters\n")
		return false
	}
	for _, link := range l.active() {
		for _, counter := range trafficCounters {
			if strings.ContainsRune(letters, counter.letter) {
				carried := field(counter.id, uint32(link)).reading(decimal).in(" KiB")
				l.printLink(link, fmt.Sprintf(": %s: ", counter.label), carried.take(l.target))
			}
		}
	}
	return true
}
