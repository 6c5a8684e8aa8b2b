package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// customValues starts an example's values, which can go on with more keys of gpu.
const customValues = `gpu:
  customConfig: |
    version: "1.0"
    system: {driver_version: "550.163.01", num_devices: 2}`

var chartValue = Rule{
	ID: "chart-value", Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "Helm values are ones that Mokka's chart can install. `gpu.customConfig` is text and not a nested block, " +
		"`gpu.count` is empty or from 1 to 64, and `gpu.mig` needs a board with MIG and at least one instance.",
	ExampleValues: `gpu:
  customConfig:
    version: "1.0"
    system: {driver_version: "550.163.01"}
`,
}

var chartIgnored = Rule{
	ID: "chart-ignored", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Each Helm value takes effect. The chart passes over a key that it does not know and a block that is not `enabled`, " +
		"and a topology reaches only the nodes that it names, if their profile has a `fabric` block.",
	ExampleValues: customValues + `
  failureInjection: {mode: "lost"}
`,
}

var chartCount = Rule{
	ID: "chart-count", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "In Helm values, `gpu.count` is at most the profile's number of GPUs. " +
		"Left empty, it is the number of entries in `devices`, which may be fewer than `system.num_devices`.",
	ExampleValues: customValues + `
  count: 4
`,
}

var chartDriverVersion = Rule{
	ID: "chart-driver-version", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "In Helm values, `driverVersion` is empty or the profile's `system.driver_version`. " +
		"It only names the library's file, where the container toolkit looks for the version that NVML reports.",
	ExampleValues: customValues + `
driverVersion: "580.65.06"
`,
}

var notChecked = Rule{
	ID: ruleid.NotChecked, Severity: finding.Hint, Mokka: finding.Accepts,
	Doc: "Whatever looks like one of Mokka's files is checked in full. This says what was not, and why: " +
		"a board of the chart's own, a template, another chart's values, or a file that only has the name of one of ours.",
	ExampleValues: `gpu:
  profile: "h100"
`,
}

// valuesPass applies the rules on Helm values. Its board is the values' own profile,
// or else one of the chart's, of which little more than the name is known.
type valuesPass struct {
	*pass
	chart.Values
	// custom is nil without a gpu.customConfig that can be decoded.
	custom *profile.Board
}

func (v valuesPass) run() {
	var root *profile.Node
	if v.custom != nil {
		root = v.custom.Root()
	}
	v.checkInstallable(root)
	v.rule = &chartIgnored
	v.checkKeys()
	v.checkSwitches()
	v.checkTopology()
	if v.custom != nil {
		v.rule = &chartCount
		v.checkCount()
		v.rule = &chartDriverVersion
		v.checkDriverVersion()
	}
	if v.Custom() == nil {
		v.checkChartBoard()
	}
}

// checkInstallable reports what the chart refuses. root is the top of the values' own profile, or nil.
func (v valuesPass) checkInstallable(root *profile.Node) {
	v.rule = &chartValue
	v.checkTypes()
	v.checkCustomConfig()
	v.checkMIG(root)
}

// switched are the blocks of values that count only while they are enabled.
var switched = []string{"gpu.mig", "gpu.failureInjection", "gpu.dynamicMetrics", "topology"}

func (v valuesPass) checkTypes() {
	expect := func(path string, want profile.Type) {
		if n := v.Get(path); n != nil && n.Type != want {
			f := v.report(n, "%s must be a %s, not this %s", path, want, n.Type)
			if word := strings.ToLower(n.Value); want == profile.Boolean && (word == "true" || word == "false") {
				rewrite(f, n, word)
				markSafe(f)
			}
			v.markInvalid(n)
		}
	}
	for _, path := range switched {
		expect(path, profile.Block)
		expect(path+".enabled", profile.Boolean)
	}
	expect("gpu.mig.gpuInstances", profile.List)
	expect("topology.domains", profile.List)

	n := v.Get("gpu.count")
	count := number(n)
	if n == nil || n.Type == profile.String && n.Value == "" || count >= 1 && count <= chart.MaxCount && count == float64(int(count)) {
		return
	}
	f := v.report(n, `gpu.count must be a whole number from 1 to %d, or "" for the profile's own`, chart.MaxCount)
	if count, err := strconv.Atoi(n.Value); n.Quoted && err == nil && count >= 1 && count <= chart.MaxCount {
		rewrite(f, n, strconv.Itoa(count))
		markSafe(f)
	}
}

func (v valuesPass) checkCustomConfig() {
	n := v.Custom()
	if n == nil || n.Type == profile.String {
		return
	}
	f := v.reportKey(n, "gpu.customConfig must be text, and the chart refuses this %s; write | after the colon", n.Type)
	if n.Type != profile.Block || n.Borrowed() || !v.spendEditBudget(f, n.Document(), reloadSteps) {
		return
	}
	text, colon, span := n.Document().Text, n.KeySpan().End.Offset+1, n.Span()
	whole := finding.Edit{Start: colon, End: span.End.Offset, Text: " " + quoted(textOf(n))}
	if !n.Parent.Flow {
		literal := chart.Literal(textOf(n), n.KeySpan().Start.Column-1)
		whole.Text = " " + strings.ReplaceAll(literal, "\n", n.Document().Newline())
	}
	if !n.Flow {
		whole.End = textline.End(text, whole.End)
	}
	// A lone | is enough, unless there are braces, aliases or comments outside the block's margin.
	for _, edit := range []finding.Edit{{Start: colon, End: colon, Text: " |"}, whole} {
		if becomesText(n, edit) {
			splice(f, n, "Make it text", edit)
			// Writing out braces or aliases may drop comments, which is for the author to decide.
			markSafeIf(f, edit != whole || strings.Count(edit.Text, "#") == strings.Count(text[edit.Start:edit.End], "#"))
			return
		}
	}
}

// becomesText reports whether an edit turns a block into text that says the same.
func becomesText(block *profile.Node, edit finding.Edit) bool {
	text, _ := finding.Apply(block.Document().Text, []finding.Edit{edit})
	for n := range profile.Parse("", profile.Source{Data: []byte(text)}).Root.All() {
		if n.Name == block.Name && n.KeySpan().Start == block.KeySpan().Start && n.Type == profile.String {
			inside := profile.Parse("", profile.Source{Data: []byte(n.Value)}).Root
			return inside != nil && inside.Copy().String() == block.Copy().String()
		}
	}
	return false
}

func (v valuesPass) checkMIG(root *profile.Node) {
	if !v.Enabled("gpu.mig") {
		return
	}
	enabled, list := v.Get("gpu.mig.enabled"), v.Get("gpu.mig.gpuInstances")
	switch board, _ := v.Board(); {
	case root != nil && root.Get("device_defaults.mig.max_gpu_instances") == nil:
		v.report(enabled, "the chart cannot turn MIG on, because the profile has no device_defaults.mig.max_gpu_instances; "+
			"add that and a MIG table")
	case v.Custom() == nil && board.Slices == 0:
		v.report(enabled, "the chart's %s board has no MIG; turn this off, or choose another gpu.profile", board.Name)
	case !slices.ContainsFunc(items(list), func(entry *profile.Node) bool { return instanceCount(entry) != 0 }):
		v.report(cmp.Or(list, enabled), "gpu.mig is enabled, but its layout has no instance; list some under gpuInstances")
	}
}

// instanceCount returns how many instances the chart counts for an entry of gpuInstances.
func instanceCount(entry *profile.Node) float64 {
	if count, ok := entry.Get("count").Float(); ok {
		return count
	}
	return 1
}

func (v valuesPass) checkKeys() {
	for _, path := range []string{"", "gpu", "gpu.mig", "topology"} {
		block, known := v.Get(path), chart.Keys(path)
		if block == nil || block.Type != profile.Block {
			continue
		}
		for _, n := range block.Children {
			meant := suggest.Nearest(n.Name, known)
			switch {
			case n.ShadowedBy != nil && slices.Contains(known, n.Name) && !n.Merged():
				v.reportKey(n, "%s is given again below, and only the last counts; join the two", n.Name).Note(n.ShadowedBy.KeySpan(), "the last")
			// The top has many other keys, and any that a parent chart adds.
			case meant == "" || meant == n.Name || path == "" && !strings.EqualFold(strings.ReplaceAll(n.Name, "_", ""), meant):
			default:
				if f := v.reportKey(n, "the chart ignores %s; did you mean %s?", wording.Quote(n.Name), meant); block.Get(meant) == nil {
					splice(f, n, "Rename to "+meant, newKey(n, meant))
					markSafeIf(f, slices.Equal(suggest.Misspelled(n.Name, known), []string{meant}))
				}
			}
		}
	}
}

func (v valuesPass) checkSwitches() {
	for _, path := range switched {
		if n := v.Get(path); n != nil && n.Get("enabled") == nil && !inactive(n) && v.valid(n.Children...) {
			v.report(n, "%s has no effect unless it has enabled: true; add that", path)
		}
	}
}

func (v valuesPass) checkTopology() {
	if !v.Enabled("topology") {
		return
	}
	switch _, clique := v.Clique(); {
	case len(items(v.Get("topology.domains"))) == 0:
		v.report(v.Get("topology.enabled"), "the topology has no domains, so it gives no node a clique; list them under topology.domains")
	case v.custom != nil && v.custom.Profile.DeviceDefaults.Fabric == nil:
		v.report(v.Get("topology.enabled"), "the topology has no effect, because the profile has no device_defaults.fabric; add that block")
	case v.Hostname() != nil && clique == nil:
		v.report(v.Hostname(), "no clique of the topology names node %s; add it to one", wording.Quote(v.Hostname().Text()))
	}
}

func (v valuesPass) checkCount() {
	p, n := v.custom.Profile, v.Get("gpu.count")
	switch asked := v.Count(p); {
	case n.Text() != "" && asked > p.Count():
		f := v.report(n, "gpu.count is %d, but the profile has %s, so the rest are not served; lower it", asked, wording.Count(p.Count(), "GPU"))
		rewrite(f, n, strconv.Itoa(p.Count()))
	case n.Text() == "" && asked < p.Count():
		v.reportKey(cmp.Or(n, v.Custom()), "without gpu.count the chart counts the entries in devices, and serves %d of the profile's %d GPUs; "+
			"set gpu.count to %[2]d", asked, p.Count())
	}
}

func (v valuesPass) checkDriverVersion() {
	n, own := v.Get("driverVersion"), v.custom.Profile.System.DriverVersion
	if n.Text() != "" && own != "" && n.Text() != own {
		f := v.report(n, "driverVersion %s only names the library's file, while NVML reports the profile's %s; make them equal",
			wording.Quote(n.Text()), wording.Quote(own))
		rewrite(f, n, quoted(own))
	}
}

// checkChartBoard checks what can be known of one of the chart's own boards, and says what cannot.
func (v valuesPass) checkChartBoard() {
	board, known := v.Board()
	at := cmp.Or(v.Get("gpu.profile"), v.Get("gpu"), v.Get("topology"))
	what := "its profile"
	for _, value := range []struct{ path, what string }{{"gpu.count", "its number of GPUs"}, {"driverVersion", "its driver version"}} {
		if v.Get(value.path).Text() != "" {
			what += ", " + value.what
		}
	}
	if v.Enabled("gpu.mig") {
		what += ", the names and order of the MIG layout"
		v.checkLayoutSize(board)
	}
	v.rule = &notChecked
	v.add(at.Mark(), finding.Hint, "%s is a board of the chart's own, which Boardsmith does not have; not checked: %s",
		wording.Quote(board.Name), what).Path = at.Path()
	if !known {
		var names []string
		for _, b := range chart.Boards() {
			names = append(names, b.Name)
		}
		v.rule = &chartIgnored
		v.report(at, "the chart has no board %s; choose %s, or give a profile in gpu.customConfig",
			wording.Quote(board.Name), wording.List(names, "or")).Mokka = finding.Refuses
	}
}

// checkLayoutSize holds a layout to what every board of seven slices has in common.
func (v valuesPass) checkLayoutSize(board chart.Board) {
	const memoryUnits = 8
	// The fewest memory units that an instance of each width takes.
	unitsOf := map[int]float64{1: 1, 2: 2, 3: 4, 4: 4, 7: 8}
	var compute, memory float64
	v.rule = &migLayoutFit
	for _, entry := range items(v.Get("gpu.mig.gpuInstances")) {
		width, _ := migtext.NamedSlices(entry.Get("profile").Text())
		count := max(instanceCount(entry), 1)
		compute, memory = compute+float64(width)*count, memory+unitsOf[width]*count
		if board.Slices > 0 && (compute > float64(board.Slices) || memory > memoryUnits) {
			v.report(cmp.Or(entry.Get("count"), entry), "with this entry the layout needs %s compute slices and %s memory units, "+
				"but the chart's %s has %d and %d; remove an instance or choose a smaller one",
				digits(compute), digits(memory), board.Name, board.Slices, memoryUnits)
			return
		}
	}
}
