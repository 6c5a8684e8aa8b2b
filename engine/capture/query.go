package capture

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// Bounds on -q output, far above what a real machine prints.
const (
	maxValues       = 200_000
	maxPathBytes    = 256
	maxElementBytes = 256 << 10
)

// values holds readings under their element paths in the newest XML, such as
// "fb_memory_usage.total" or "processes.process_info[2].pid".
type values map[string]string

// query is the output of -q, with or without -x.
type query struct {
	xml  bool
	node values
	gpus []*gpu
	size int
}

type gpu struct {
	values
	clocks []profile.MemoryClock
}

const (
	notAvailable = "N/A"
	gpuIsLost    = "GPU is lost"

	processList   = "processes.process_info"
	migDeviceList = "mig_devices.mig_device"
	// These two hold summaries of their lists.
	migDevices = "mig_devices"
	clockList  = "supported_clocks"
)

// get returns a reading, or "" if there is none to be had.
func (v values) get(path string) string {
	if text := v[path]; text != notAvailable && text != gpuIsLost {
		return text
	}
	return ""
}

// number returns the integer that a reading starts with.
func (v values) number(path string) (int, bool) {
	first, _, _ := strings.Cut(v.get(path), " ")
	n, err := strconv.ParseInt(first, 10, 32)
	return int(n), err == nil
}

// count is number for a reading that cannot be negative, and 0 in its absence.
func (v values) count(path string) int {
	if n, ok := v.number(path); ok {
		return max(n, 0)
	}
	return 0
}

// items returns the items of a list, each with paths of its own.
func (v values) items(list string) []values {
	byIndex := map[int]values{}
	for path, text := range v {
		if rest, ok := strings.CutPrefix(path, list+"["); ok {
			number, inner, _ := strings.Cut(rest, "].")
			index, _ := strconv.Atoi(number)
			if byIndex[index] == nil {
				byIndex[index] = values{}
			}
			byIndex[index][inner] = text
		}
	}
	var items []values
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		items = append(items, byIndex[index])
	}
	return items
}

func (g *gpu) lost() bool {
	for _, text := range g.values {
		if text == gpuIsLost {
			return true
		}
	}
	return false
}

func (q *query) addGPU() (*gpu, error) {
	if len(q.gpus) == maxGPUs {
		return nil, fmt.Errorf("there are more GPUs than the limit, %d", maxGPUs)
	}
	q.gpus = append(q.gpus, &gpu{values: values{}})
	return q.gpus[len(q.gpus)-1], nil
}

// put records a reading. One that says nothing about the machine, because the
// driver has dropped it or the author blanked it, counts as not printed.
func (q *query) put(into values, path, text string) error {
	if q.size++; q.size > maxValues {
		return fmt.Errorf("there are more readings than the limit, %d", maxValues)
	}
	text, _, _ = strings.Cut(text, " [Deprecated")
	switch strings.ToLower(strings.Trim(text, "[]<>")) {
	case "requested functionality has been deprecated", "redacted", "insufficient permissions", "unknown error", "err!":
	case "", "n/a", "not found", "not supported", "function not found", "not available in wddm driver model":
		into[path] = notAvailable
	case "gpu is lost":
		into[path] = gpuIsLost
	default:
		into[path] = text
	}
	return nil
}

func (c *Capture) setQuery(q *query, command Command) error {
	for _, g := range q.gpus {
		g.modernize()
	}
	if version := q.node.get("kmd_version"); version != "" {
		q.node["driver_version"] = version
	}
	if version := q.node.get("cuda_umd_version"); version != "" {
		q.node["cuda_version"] = version
	}
	switch {
	case len(q.gpus) == 0:
		return errors.New("the output lists no GPU")
	case !slices.ContainsFunc(q.gpus, func(g *gpu) bool { return g.get("product_name") != "" }):
		return errors.New("the output names no GPU; " + runQuery + ", without -d")
	case c.query == nil:
		c.query = q
	case c.query.xml == q.xml:
		return fmt.Errorf("this is a second output of nvidia-smi %s; import one machine at a time", command)
	case c.query.gpus[0].get(busID) != q.gpus[0].get(busID) || c.query.gpus[0].deviceID() != q.gpus[0].deviceID():
		return errors.New("the outputs of nvidia-smi -q and -q -x start with different GPUs; import one machine at a time")
	case q.xml: // it has the supported clocks too
		c.query = q
	}
	c.saw(command)
	return nil
}

// modernize gives the readings of older drivers their newest form.
func (g *gpu) modernize() {
	if mode, ok := g.values["display_mode"]; ok {
		g.values["display_attached"] = strings.NewReplacer("Enabled", "Yes", "Disabled", "No").Replace(mode)
		delete(g.values, "display_mode")
	}
	// Before driver 520 the board's part number went by the chip's name.
	if part := g.get("gpu_part_number"); g.values["board_part_number"] == "" && strings.Count(part, "-") == 3 {
		g.values["board_part_number"] = part
		delete(g.values, "gpu_part_number")
	}
	// Later drivers imply it by reporting limits.
	delete(g.values, "gpu_power_readings.power_management")
	if address, ok := pciaddr.Parse(g.get(busID)); ok {
		g.values[busID] = address.String()
	}
	for _, path := range []string{"pci.pci_device_id", "pci.pci_sub_system_id"} {
		if id := g.get(path); id != "" {
			g.values[path] = strings.TrimPrefix(strings.ToUpper(id), "0X")
		}
	}
	var sizes []string
	for _, device := range g.items(migDeviceList) {
		sizes = append(sizes, strconv.Itoa(device.count(sharedUnits+"multiprocessor_count")))
	}
	if g.values[migDevices] = "None"; sizes != nil {
		g.values[migDevices] = fmt.Sprintf("%d, with %s SMs", len(sizes), strings.Join(sizes, "+"))
	}
	if len(g.clocks) > 0 {
		g.values[clockList] = describeClocks(g.clocks)
	}
}

// describeClocks sums up the supported clocks. The checksum tells apart lists
// that differ only in their steps.
func describeClocks(clocks []profile.MemoryClock) string {
	pairs := 0
	for _, clock := range clocks {
		pairs += len(clock.GraphicsClocks)
	}
	return fmt.Sprintf("%d pairs, memory up to %d MHz (CRC %08x)", pairs, clocks[0].FreqMHz, crc32.ChecksumIEEE(fmt.Append(nil, clocks)))
}
