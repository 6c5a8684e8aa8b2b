package capture

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// relabelled turns the labels of other drivers into those in the table of readings.
var relabelled = strings.NewReplacer(
	"clocks throttle reasons", "clocks event reasons",
	"gpu ceiling power limit/", "",
	"gpu current t.limit temp", "gpu t.limit temp",
	" specification", "",
	"/power draw", "/instantaneous power draw",
	"/enforced power limit", "/current power limit",
	"/power limit", "/requested power limit",
	"shared fb memory usage", "fb memory usage",
)

// otherLabels holds the paths of what is read outside the table of readings.
var otherLabels = map[string]string{
	"display mode": "display_mode",
	"module id":    "platformInfo.module_id",

	"processes/process id":      "pid",
	"processes/type":            "type",
	"processes/name":            "process_name",
	"processes/used gpu memory": "used_memory",

	"mig device/gpu instance id":                               "gpu_instance_id",
	"mig device/compute instance id":                           "compute_instance_id",
	"mig device/device attributes/shared/multiprocessor count": "device_attributes.shared.multiprocessor_count",
	"mig device/device attributes/shared/copy engine count":    "device_attributes.shared.copy_engine_count",
	"mig device/device attributes/shared/encoder count":        "device_attributes.shared.encoder_count",
	"mig device/device attributes/shared/decoder count":        "device_attributes.shared.decoder_count",
	"mig device/device attributes/shared/ofa count":            "device_attributes.shared.ofa_count",
	"mig device/device attributes/shared/jpg count":            "device_attributes.shared.jpg_count",
	"mig device/fb memory usage/total":                         "fb_memory_usage.total",
}

// textReader flattens plain -q output, whose indentation gives its structure.
type textReader struct {
	q     *query
	gpu   *gpu
	paths map[string]string
	// headings are those above the current line, outermost first.
	headings []heading
	// finished is set once the GPU has reached its processes, which come near its end.
	finished bool
	// nested is set once it has had a reading under a heading.
	nested                bool
	processes, migDevices int
}

type heading struct {
	indent int
	label  string
}

func (c *Capture) readQueryText(in *scanner) error {
	margin := indentation(in.raw())
	in.next()
	r := textReader{q: &query{node: values{}}, paths: map[string]string{}}
	for _, reading := range readings {
		r.paths[strings.ToLower(reading.label)] = reading.path
	}
	for in.skipBlank(); in.rest != ""; in.skipBlank() {
		line, indent := in.peek(), indentation(in.raw())-margin
		if strings.HasPrefix(line, "WARNING:") { // as of a corrupted InfoROM
			in.next()
			continue
		}
		_, opensGPU := pciaddr.Parse(strings.TrimPrefix(line, "GPU "))
		if !opensGPU && indent <= 0 && (r.gpu != nil || !strings.Contains(line, ":")) {
			break
		}
		in.next()
		if err := r.take(line, indent, opensGPU); err != nil {
			return in.errorf("%v", err)
		}
	}
	if r.gpu == nil || (!r.finished || !r.nested) && r.gpu.get("product_name") != "" {
		return in.errorf("the output of nvidia-smi -q is cut off, or has lost its indentation; %s", runQuery)
	}
	return c.setQuery(r.q, commandQueryText)
}

func indentation(line string) int {
	blank := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(blank) + 3*strings.Count(blank, "\t")
}

func (r *textReader) take(line string, indent int, opensGPU bool) (err error) {
	if opensGPU {
		*r = textReader{q: r.q, paths: r.paths}
		r.gpu, err = r.q.addGPU()
		return err
	}
	label, text, valued := strings.Cut(line, ":")
	label, text = strings.ToLower(strings.TrimSpace(label)), strings.TrimSpace(text)
	if r.gpu == nil {
		return r.q.put(r.q.node, strings.ReplaceAll(label, " ", "_"), text)
	}
	for len(r.headings) > 0 && r.headings[len(r.headings)-1].indent >= indent {
		r.headings = r.headings[:len(r.headings)-1]
	}
	switch {
	case len(r.headings) > 0:
		label, r.nested = r.headings[len(r.headings)-1].label+"/"+label, true
	case label == "power readings":
		label = "gpu power readings"
	case label == "processes":
		r.finished = true
	case label == "mig device":
		r.migDevices++
	}
	if len(label) > maxPathBytes {
		return fmt.Errorf("%s is longer than any label of nvidia-smi -q", wording.Quote(label))
	}
	if !valued {
		r.headings = append(r.headings, heading{indent, label})
		return nil
	}
	return r.q.put(r.gpu.values, r.path(relabelled.Replace(label)), text)
}

// path returns where a label's reading goes. One that is not known keeps its label.
func (r *textReader) path(label string) string {
	if path, ok := r.paths[label]; ok {
		return path
	}
	path, ok := otherLabels[label]
	if !ok {
		path = strings.NewReplacer(" ", "_", "/", ".").Replace(strings.TrimPrefix(strings.TrimPrefix(label, "processes/"), "mig device/"))
	}
	switch {
	case strings.HasPrefix(label, "mig device/"):
		return fmt.Sprintf("%s[%d].%s", migDeviceList, r.migDevices-1, path)
	case strings.HasPrefix(label, "processes/"):
		// Nothing separates processes but the return of a label.
		if _, again := r.gpu.values[fmt.Sprintf("%s[%d].%s", processList, r.processes, path)]; again {
			r.processes++
		}
		return fmt.Sprintf("%s[%d].%s", processList, r.processes, path)
	}
	return path
}
