package parted

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
)

const (
	configsKey = "mig-configs"
	// These bound the work on a whole file, with its aliases expanded. Each entry
	// can take a run of the solver and a line of output for every GPU.
	maxDocuments = 16
	maxValues    = 50_000
	maxEntries   = 1000

	maxFaults = 100
	// maxIndex and maxCount bound a GPU's index and a count of devices, far above any real node's.
	maxIndex = 255
	maxCount = 1 << 30
)

// reader gathers the configs of one file, and its faults.
type reader struct {
	file string
	// above is the number of the file's lines before the document being read.
	above   int
	configs []Config
	faults  []error

	documents, values, entries int
	// pastLimit is the error for a file that is too large to judge. It stops the reading.
	pastLimit error
}

// Read returns the configs in a mig-parted file, or in Kubernetes manifests or
// Helm values that hold one. Its error has a line for each fault.
func Read(source profile.Source) ([]Config, error) {
	if len(source.Data) > profile.MaxDocumentBytes {
		return nil, fmt.Errorf("%s: the file is larger than 1 MiB, the limit for a YAML document", source.Name)
	}
	text, _, err := profile.ReadText(source.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	r := &reader{file: source.Name}
	if r.stream(text, 0); r.pastLimit != nil {
		return nil, r.pastLimit
	}
	if len(r.faults) == 0 && len(r.configs) == 0 {
		return nil, fmt.Errorf("%s: found no config under a %s key; name a mig-parted config, or a ConfigMap that holds one",
			source.Name, configsKey)
	}
	if len(r.faults) > 0 {
		return nil, errors.Join(r.faults...)
	}
	return r.configs, nil
}

func (r *reader) line(n *profile.Node) int { return r.above + n.KeySpan().Start.Line }

func (r *reader) fault(line int, format string, args ...any) {
	if len(r.faults) < maxFaults {
		r.faults = append(r.faults, fmt.Errorf("%s:%d: %s", r.file, line, fmt.Sprintf(format, args...)))
	}
}

// within reports whether the file is still within its limits, given one of its counts so far.
func (r *reader) within(count, limit, line int, what string) bool {
	if count > limit && r.pastLimit == nil {
		r.pastLimit = fmt.Errorf("%s:%d: the file has more than %d %s, which is the limit; split it", r.file, line, limit, what)
	}
	return r.pastLimit == nil
}

// countValues returns the size of a tree, with the values that a repeated key replaces.
func countValues(n *profile.Node) int {
	if n == nil {
		return 0
	}
	count := 1
	for _, child := range n.Children {
		count += countValues(child)
	}
	return count
}

// documents yields the number of lines before each YAML document of a stream, and the document.
func documents(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, end, above, lines := 0, 0, 0, 0
		for line := range strings.Lines(text) {
			if rest, marked := strings.CutPrefix(line, "---"); marked && (rest == "" || strings.ContainsAny(rest[:1], " \t\n")) {
				if !yield(above, text[start:end]) {
					return
				}
				start, above = end, lines
			}
			end, lines = end+len(line), lines+1
		}
		yield(above, text[start:])
	}
}

func (r *reader) stream(text string, above int) {
	for before, document := range documents(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		if !strings.Contains(document, configsKey) {
			continue
		}
		if r.documents++; !r.within(r.documents, maxDocuments, above+before+1, "documents that hold "+configsKey) {
			return
		}
		r.document(document, above+before)
	}
}

// document reads the configs in a document, and in the strings of it that hold a mig-parted file.
func (r *reader) document(text string, above int) {
	doc := profile.Parse("", profile.Source{Name: r.file, Data: []byte(text)})
	for _, f := range doc.Findings {
		r.fault(above+f.Start.Line, "%s", f.Message)
	}
	if r.values += countValues(doc.Root); !r.within(r.values, maxValues, above+1, "values") {
		return
	}
	for n := range doc.Root.All() {
		switch {
		case r.pastLimit != nil:
			return
		case n.Name == configsKey:
			r.above = above
			r.top(n.Parent)
		case n.Type == profile.String && (strings.Contains(n.Value, configsKey+":") || strings.Contains(n.Value, configsKey+`":`)):
			r.stream(n.Value, above+n.Span().Start.Line)
		}
	}
}

// members returns the values in force in a block, after checking that it is
// one and, if keys are given, that it has no others.
func (r *reader) members(n *profile.Node, what string, keys ...string) (members []*profile.Node) {
	if n.Type != profile.Block {
		r.fault(r.line(n), "%s must be a block of keys and values", what)
		return nil
	}
	for _, member := range n.Children {
		switch near := suggest.Nearest(member.Name, keys); {
		case member.ShadowedBy != nil:
		case keys == nil || near == member.Name && near != "":
			members = append(members, member)
		case near != "":
			r.fault(r.line(member), "mig-parted has no key %s; did you mean %s?", wording.Quote(member.Name), near)
		default:
			r.fault(r.line(member), "mig-parted has no key %s; %s takes %s", wording.Quote(member.Name), what, strings.Join(keys, ", "))
		}
	}
	return members
}

func (r *reader) top(n *profile.Node) {
	r.members(n, "the file", "version", configsKey)
	if version := n.Nearest("version"); version.Value != "v1" {
		r.fault(r.line(version), "a mig-parted config needs version: v1")
	}
	r.members(n.Nearest(configsKey), configsKey)
	for _, block := range n.Children {
		if block.Name != configsKey || block.Type != profile.Block {
			continue
		}
		for _, named := range block.Children {
			switch {
			case repeated(block):
				r.dropped(named, block)
			case repeated(named):
				r.dropped(named, named)
			case block.ShadowedBy == nil && named.ShadowedBy == nil:
				r.config(named)
			}
		}
	}
}

// repeated reports whether a later key of the same name replaces a value.
// A value that a merge key brought is there to be replaced.
func repeated(n *profile.Node) bool { return n.ShadowedBy != nil && !n.Merged() }

func (r *reader) repeat(n *profile.Node) Problem {
	message := fmt.Sprintf("%s is repeated on line %d, and mig-parted reads only the last", wording.Quote(n.Name), r.line(n.ShadowedBy))
	return Problem{r.line(n), Repeated, message}
}

// dropped adds a config that mig-parted never reads, because key is repeated.
func (r *reader) dropped(named, key *profile.Node) {
	r.configs = append(r.configs, Config{Name: named.Name, Line: r.line(named), Repeats: []Problem{r.repeat(key)}})
}

func (r *reader) config(named *profile.Node) {
	config := Config{Name: named.Name, Line: r.line(named)}
	if named.Type != profile.List || len(named.Children) == 0 {
		r.fault(config.Line, "the config %s must be a list of one or more entries, each after a dash", wording.Quote(named.Name))
		return
	}
	if r.entries += len(named.Children); !r.within(r.entries, maxEntries, config.Line, "entries") {
		return
	}
	for _, entry := range named.Children {
		config.Specs = append(config.Specs, r.spec(entry))
	}
	for n := range named.All() {
		// One finding for a block is enough: an entry that has lost its dash repeats every key.
		if at := slices.IndexFunc(n.Children, repeated); at >= 0 {
			config.Repeats = append(config.Repeats, r.repeat(n.Children[at]))
		}
	}
	r.configs = append(r.configs, config)
}

func (r *reader) spec(n *profile.Node) Spec {
	spec, before := Spec{Line: r.line(n)}, len(r.faults)
	r.members(n, "an entry", "device-filter", "devices", "mig-enabled", "mig-devices")
	if len(r.faults) > before {
		return spec
	}
	spec.Filter = r.filter(n.Get("device-filter"))
	switch gpus := n.Nearest("devices"); {
	case gpus.Type == profile.String && gpus.Value == "all":
		spec.All = true
	case gpus.Type == profile.List:
		for _, index := range gpus.Children {
			spec.GPUs = append(spec.GPUs, r.number(index, "a GPU's index", maxIndex))
		}
	default:
		r.fault(r.line(gpus), "an entry needs devices, set to all or to a list of indices such as [0, 1]")
	}
	enabled, devices := n.Nearest("mig-enabled"), n.Get("mig-devices")
	spec.Enabled = enabled.Text() == "true"
	switch {
	case enabled.Type != profile.Boolean:
		r.fault(r.line(enabled), "an entry needs mig-enabled, set to true or false without quotes")
	case devices == nil && spec.Enabled:
		r.fault(spec.Line, "an entry with mig-enabled: true needs mig-devices; write mig-devices: {} for none")
	case devices != nil && len(devices.Children) > 0 && !spec.Enabled:
		r.fault(r.line(devices), "mig-devices must be empty while mig-enabled is false")
	case devices != nil:
		spec.Devices = r.devices(devices)
	}
	return spec
}

// devices reads mig-devices. A fault here makes mig-parted refuse the file, whichever config is selected.
func (r *reader) devices(n *profile.Node) (devices []Device) {
	before := len(r.faults)
	for _, device := range r.members(n, "mig-devices") {
		name := wording.Quote(device.Name)
		if _, ok := canonicalName(device.Name); !ok {
			r.fault(r.line(device), "%s is not a profile name, so mig-parted refuses the whole file; %s", name, spellingAdvice(device.Name))
		}
		devices = append(devices, Device{device.Name, r.number(device, "the count of "+name, maxCount)})
	}
	if len(r.faults) == before && len(devices) > 0 && !slices.ContainsFunc(devices, func(d Device) bool { return d.Count > 0 }) {
		r.fault(r.line(n), "every count is 0, so mig-parted refuses the whole file; write mig-devices: {} for no devices")
	}
	return devices
}

func (r *reader) number(n *profile.Node, what string, most int) int {
	value, _ := n.Float()
	if n.Type != profile.Integer || value < 0 || value > float64(most) {
		r.fault(r.line(n), "%s must be a whole number from 0 to %d, without quotes", what, most)
		return 0
	}
	return int(value)
}

func (r *reader) filter(n *profile.Node) (boards []Board) {
	if n == nil || n.Type == profile.String && n.Value == "" {
		return nil
	}
	items := []*profile.Node{n}
	if n.Type == profile.List {
		items = n.Children
	}
	for _, item := range items {
		device, subsystem, narrowed := strings.Cut(item.Value, ":")
		deviceID, err := strconv.ParseUint(device, 0, 32)
		subsystemID, subsystemErr := strconv.ParseUint(subsystem, 0, 32)
		if item.Type != profile.String || err != nil || narrowed && subsystemErr != nil {
			r.fault(r.line(item), `a device-filter is a PCI id in quotes, device before vendor, such as "0x20B010DE"`)
		}
		boards = append(boards, Board{uint32(deviceID), uint32(subsystemID)})
	}
	return boards
}
