package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// baselineMetrics is what the chart lays gpu.dynamicMetrics over.
const baselineMetrics = `temperature: {base_c: 55, variance_c: 3, ramp_c: 15, ramp_period_sec: 120}
power: {base_mw: 250000, variance_mw: 25000}
utilization: {pattern: "burst", gpu_min: 0, gpu_max: 100, memory_min: 0, memory_max: 100, burst_period_sec: 30}
`

// setting is a key of the profile that the chart writes while a block of its values is enabled.
type setting struct {
	block, from, to string
	value           func(from, profileRoot *profile.Node) profile.Value
}

func settings() []setting {
	on := func(_, _ *profile.Node) profile.Value { return profile.Text("enabled") }
	return []setting{
		{"gpu.mig", "gpu.mig.enabled", "device_defaults.mig.mode_current", on},
		{"gpu.mig", "gpu.mig.enabled", "device_defaults.mig.mode_pending", on},
		{"gpu.mig", "gpu.mig.gpuInstances", "device_defaults.mig.gpu_instances", func(from, _ *profile.Node) profile.Value {
			return from.Copy()
		}},
		{"gpu.failureInjection", "gpu.failureInjection", "device_defaults.failure", func(from, _ *profile.Node) profile.Value {
			return overlay(from)
		}},
		{"gpu.dynamicMetrics", "gpu.dynamicMetrics", "device_defaults.dynamic_metrics", func(from, root *profile.Node) profile.Value {
			baseline := profile.Parse("", profile.Source{Data: []byte(baselineMetrics)}).Root
			return overlay(baseline, root.Get("dynamic_metrics_defaults"), from)
		}},
	}
}

// overlay merges blocks key by key, the last winning. The chart's switch is left out.
func overlay(layers ...*profile.Node) profile.Value {
	layers = slices.DeleteFunc(layers, func(n *profile.Node) bool { return n == nil || n.Type == profile.Null })
	if len(layers) == 0 {
		return profile.Value{}
	}
	if top := layers[len(layers)-1]; top.Type != profile.Block {
		return top.Copy()
	}
	var names []string
	byName := map[string][]*profile.Node{}
	for _, layer := range layers {
		for _, n := range layer.Children {
			if layer.Type != profile.Block || n.ShadowedBy != nil || n.Name == "enabled" {
				continue
			}
			if byName[n.Name] == nil {
				names = append(names, n.Name)
			}
			byName[n.Name] = append(byName[n.Name], n)
		}
	}
	fields := make([]profile.Field, len(names))
	for i, name := range names {
		fields[i] = profile.Field{Name: name, Value: overlay(byName[name]...)}
	}
	return profile.BlockOf(fields...)
}

// Size returns about how many keys and values a value has, as [profile.Document] counts them.
func Size(value *profile.Node) (nodes int) {
	for n := range value.All() {
		if nodes++; n.Name != "" {
			nodes++
		}
	}
	return nodes
}

// Plan is the changes that the chart makes to a profile's text.
type Plan struct {
	doc *profile.Document
	// changes are named by their paths, and added counts the nodes that they bring.
	changes []profile.Field
	added   int
}

func (p *Plan) set(path string, value profile.Value) {
	p.changes = append(p.changes, profile.Field{Name: path, Value: value})
}

// Cost returns about how many nodes Text has to read, since each change parses the text anew.
func (p *Plan) Cost() int {
	const bytesPerNode = 32 // comments take time too
	return len(p.changes) * (p.doc.Nodes + p.added + len(p.doc.Text)/bytesPerNode)
}

// Text returns the profile with the changes made.
func (p *Plan) Text() (string, error) {
	editor := p.doc.Edit().KeepAliases()
	for _, change := range p.changes {
		editor.Set(change.Name, change.Value)
	}
	return editor.Text()
}

// Render plans the changes that the chart makes to a profile when it is installed.
func (v Values) Render(doc *profile.Document) *Plan {
	plan := &Plan{doc: doc}
	for _, s := range settings() {
		if from := v.Get(s.from); v.Enabled(s.block) {
			plan.set(s.to, s.value(from, doc.Root))
			plan.added += Size(from)
		}
	}
	return plan
}

// Serve plans a parsed profile as the release's node serves it: rendered, cut to
// gpu.count, and in the clique that the topology gives the node.
func (v Values) Serve(board *profile.Board) *Plan {
	plan, p := v.Render(board.Doc), board.Profile
	if count := v.Count(p); count < p.Count() {
		plan.set("system.num_devices", profile.ValueOf(count))
	}
	domain, clique := v.Clique()
	if clique == nil || p.DeviceDefaults.Fabric == nil {
		return plan
	}
	paths := []string{"device_defaults.fabric"}
	for i := range p.Devices {
		if p.Devices[i].Fabric != nil {
			paths = append(paths, fmt.Sprintf("devices[%d].fabric", i))
		}
	}
	for _, path := range paths {
		fabric := board.Root().Get(path)
		if uuid := domain.Get("uuid").Text(); uuid != fabric.Get("cluster_uuid").Text() {
			plan.set(path+".cluster_uuid", profile.Text(uuid))
		}
		if id := clique.Get("id"); id.Text() != fabric.Get("clique_id").Text() {
			plan.set(path+".clique_id", id.Copy())
		}
	}
	return plan
}

// Topology returns the cluster topology that the chart mounts, or "" if it mounts none.
func (v Values) Topology() string {
	domains := v.Get("topology.domains")
	if !v.Enabled("topology") || domains == nil {
		return ""
	}
	return "version: 1\n" + profile.BlockOf(profile.Field{Name: "domains", Value: domains.Copy()}).String()
}

// Origin returns the value from which the chart made a node of a rendered profile or
// topology, or nil for the profile's own. It is a copy if the chart took it as written.
func (v Values) Origin(n *profile.Node) (origin *profile.Node, copied bool) {
	path := n.Path()
	below := func(from, rest string) (*profile.Node, bool) {
		if origin := v.Get(from + rest); origin != nil {
			return origin, origin.Type == n.Type
		}
		return v.Nearest(from + rest), false
	}
	if n.Document().Kind == profile.KindTopology {
		return below(keypath.Join("topology", path), "")
	}
	for _, s := range settings() {
		if keypath.Within(strings.ToLower(path), s.to) && v.Enabled(s.block) {
			return below(s.from, path[len(s.to):])
		}
	}
	return nil, false
}
