package check

import (
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// bound says that one field of a block stays on one side of another.
type bound struct {
	field, limit string
	// floor is set if limit is the least that field can be, not the most.
	floor bool
	// slack is how far a real reading can overshoot, as a share of the limit.
	slack float64
	// reading is set for a value measured at run time, which overrides may set to anything.
	reading bool
}

func atMost(field, limit string) bound  { return bound{field: field, limit: limit} }
func atLeast(field, limit string) bound { return bound{field: field, limit: limit, floor: true} }

// violation is a bound that does not hold between two values.
type violation struct {
	bound
	value, against *profile.Node
}

// checkBounds applies bounds within the block at path, for each GPU. A zero
// counts as not given, except where a key can be negative.
func (p *pass) checkBounds(path string, bounds ...bound) {
	top, _, _ := strings.Cut(path, ".")
	for _, d := range p.devices(top) {
		if d.find(path) == nil {
			continue
		}
		var violations []violation
		for _, b := range bounds {
			value, against := d.value(path+"."+b.field), d.value(path+"."+b.limit)
			if value == nil || against == nil || value.Key.GoType.Kind() != reflect.Int32 && (number(value) == 0 || number(against) == 0) {
				continue
			}
			if b.floor && number(value) < number(against) || !b.floor && number(value) > number(against)*(1+b.slack) {
				violations = append(violations, violation{b, value, against})
			}
		}
		for len(violations) > 0 {
			violations = p.reportWorst(violations)
		}
	}
}

// reportWorst reports the value that takes part in the most violations, since one
// wrong limit breaks several bounds. It returns the violations that are left.
func (p *pass) reportWorst(violations []violation) []violation {
	weight := func(n *profile.Node) int {
		weight := layer(n) * len(violations)
		for _, b := range violations {
			if b.value == n || b.against == n {
				weight++
			}
		}
		return weight
	}
	worst, culprit := violations[0], violations[0].value
	for _, b := range violations {
		for _, n := range [...]*profile.Node{b.value, b.against} {
			if weight(n) > weight(culprit) {
				worst, culprit = b, n
			}
		}
	}
	other, above := worst.against, !worst.floor
	if culprit == other {
		other, above = worst.value, !above
	}
	side, advice := "below", "raise it or lower that"
	if above {
		side, advice = "above", "lower it or raise that"
	}
	severity := p.rule.Severity
	if worst.reading && layer(worst.value) == 2 {
		severity = finding.Hint
	}
	p.reportAs(culprit, severity, "%s is %s, %s %s, which is %s; %s",
		culprit.Key.Name, amount(culprit), side, other.Key.Name, amount(other), advice).
		Note(other.Mark(), "%s is set here", other.Key.Name)
	return slices.DeleteFunc(violations, func(b violation) bool { return b.value == culprit || b.against == culprit })
}

var powerOrder = Rule{
	ID: "power-order", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "The default and enforced power limits lie between the lowest and the highest. " +
		"The draw may pass the highest by a quarter, as real boards do for moments.",
	Example: Example{Profile: head + `
device_defaults:
  power: {default_limit_mw: 165000, max_limit_mw: 165000, enforced_limit_mw: 250000}
`},
	check: func(p *pass) {
		p.checkBounds("power",
			atMost("min_limit_mw", "max_limit_mw"),
			atMost("default_limit_mw", "max_limit_mw"), atLeast("default_limit_mw", "min_limit_mw"),
			atMost("enforced_limit_mw", "max_limit_mw"), atLeast("enforced_limit_mw", "min_limit_mw"),
			bound{field: "current_draw_mw", limit: "max_limit_mw", slack: 0.25, reading: true})
	},
}

var thermalOrder = Rule{
	ID: "thermal-order", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A GPU slows down before it shuts down, its operating and target temperatures are no higher than either, " +
		"and it is not running above shutdown. The target may pass slowdown by a tenth.",
	Example: Example{Profile: head + `
device_defaults:
  thermal: {slowdown_threshold_c: 95, shutdown_threshold_c: 90}
`},
	check: func(p *pass) {
		p.checkBounds("thermal",
			atMost("slowdown_threshold_c", "shutdown_threshold_c"),
			atMost("max_operating_c", "slowdown_threshold_c"), atMost("max_operating_c", "shutdown_threshold_c"),
			// From Ada on, slowdown is known only from a margin, and a GeForce board's target can lie just above it.
			bound{field: "target_temperature_c", limit: "slowdown_threshold_c", slack: 0.1},
			atMost("target_temperature_c", "shutdown_threshold_c"),
			bound{field: "temperature_gpu_c", limit: "shutdown_threshold_c", reading: true})
	},
}

var clockOrder = Rule{
	ID: "clock-order", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "No current, application or supported clock is above its maximum, and locks and offsets lie within their ranges.",
	Example: Example{Profile: head + `
device_defaults:
  clocks: {sm_current: 1980, sm_max: 1410}
`},
	check: func(p *pass) {
		p.checkBounds("clocks",
			atMost("graphics_current", "graphics_max"), atMost("graphics_app", "graphics_max"),
			atMost("graphics_app_default", "graphics_max"),
			atMost("memory_current", "memory_max"), atMost("memory_app", "memory_max"), atMost("memory_app_default", "memory_max"),
			atMost("sm_current", "sm_max"), atMost("video_current", "video_max"))
		for _, d := range p.devices("clocks", "supported_clocks") {
			d.checkSupportedClocks()
		}
		for _, clock := range []string{"graphics", "memory"} {
			p.checkBounds("clocks.locked_"+clock, atMost("min_mhz", "max_mhz"))
			p.checkBounds("clocks.offsets."+clock,
				atMost("min_mhz", "max_mhz"), atMost("offset_mhz", "max_mhz"), atLeast("offset_mhz", "min_mhz"))
		}
	},
}

// checkSupportedClocks reports the first supported clock of each kind that is above its maximum.
func (d device) checkSupportedClocks() {
	var memory, graphics []*profile.Node
	for _, entry := range items(d.value("supported_clocks.memory_clocks")) {
		memory, graphics = append(memory, entry.Get("freq_mhz")), append(graphics, items(entry.Get("graphics_clocks"))...)
	}
	for name, clocks := range map[string][]*profile.Node{"memory_max": memory, "graphics_max": graphics} {
		highest := d.value("clocks." + name)
		i := slices.IndexFunc(clocks, func(n *profile.Node) bool { return number(n) > number(highest) })
		if i >= 0 && number(highest) > 0 && layer(highest) <= layer(clocks[i]) {
			d.report(clocks[i], "this supported clock is %s MHz, above %s, which is %s; remove it or raise that",
				clocks[i].Text(), name, amount(highest)).
				Note(highest.Mark(), "%s is set here", name)
		}
	}
}

var pcieLink = Rule{
	ID: "pcie-link", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A PCIe link has a width that PCIe allows, and runs at no more than its highest generation and width.",
	Example: Example{Profile: head + `
device_defaults:
  pcie: {max_link_gen: 4, current_link_gen: 5}
`},
	check: func(p *pass) {
		for _, d := range p.devices("pcie") {
			for _, path := range []string{"pcie.max_link_width", "pcie.current_link_width"} {
				if n := d.value(path); !slices.Contains([]float64{0, 1, 2, 4, 8, 12, 16, 32}, number(n)) {
					p.report(n, "%s is %s, but a PCIe link has 1, 2, 4, 8, 12, 16 or 32 lanes; write one of those", n.Key.Name, n.Text())
				}
			}
		}
		p.checkBounds("pcie", atMost("current_link_gen", "max_link_gen"), atMost("current_link_width", "max_link_width"))
	},
}

var rangeOrder = Rule{
	ID: "range-order", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "The ranges of dynamic utilization and of fan speed run from low to high, " +
		"and a dynamic power draw has a base within the highest limit, and varies by no more than that base.",
	Example: Example{Profile: head + `
device_defaults:
  dynamic_metrics:
    utilization: {gpu_min: 80, gpu_max: 20}
`},
	check: func(p *pass) {
		p.checkBounds("dynamic_metrics.utilization", atMost("gpu_min", "gpu_max"), atMost("memory_min", "memory_max"))
		p.checkBounds("dynamic_metrics.power", atMost("variance_mw", "base_mw"))
		for _, d := range p.devices("dynamic_metrics", "power") {
			base, highest := d.value("dynamic_metrics.power.base_mw"), d.value("power.max_limit_mw")
			if number(highest) > 0 && number(base) > number(highest) {
				p.report(base, "base_mw is %s, above max_limit_mw, which is %s; lower it or raise that", amount(base), amount(highest)).
					Note(highest.Mark(), "max_limit_mw is set here")
			}
		}
		p.checkBounds("fan", atMost("min_speed_percent", "max_speed_percent"))
	},
}
