package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

// scale is a unit: what it measures, and how many of the smallest unit it is.
type scale struct {
	measure string
	size    float64
}

var fahrenheit = scale{"heat", 5.0 / 9}

// scales are by lower-case name. GPU memory is sold and shown in powers of two,
// whether or not the unit has an i.
var scales = map[string]scale{
	"b": {"memory", 1}, "bytes": {"memory", 1},
	"ki": {"memory", 1 << 10}, "kib": {"memory", 1 << 10}, "kb": {"memory", 1 << 10},
	"mi": {"memory", 1 << 20}, "mib": {"memory", 1 << 20}, "mb": {"memory", 1 << 20},
	"gi": {"memory", 1 << 30}, "gib": {"memory", 1 << 30}, "gb": {"memory", 1 << 30},
	"ti": {"memory", 1 << 40}, "tib": {"memory", 1 << 40}, "tb": {"memory", 1 << 40},
	"m": {"memory", 1 << 20}, "g": {"memory", 1 << 30},
	"mw": {"power", 1}, "w": {"power", 1e3}, "watts": {"power", 1e3}, "kw": {"power", 1e6},
	"hz": {"clock", 1}, "khz": {"clock", 1e3}, "mhz": {"clock", 1e6}, "ghz": {"clock", 1e9},
	"mb/s": {"speed", 1}, "gb/s": {"speed", 1e3},
	"µs": {"time", 1}, "us": {"time", 1}, "ms": {"time", 1e3}, "s": {"time", 1e6}, "sec": {"time", 1e6},
	"seconds": {"time", 1e6}, "min": {"time", 60e6}, "minutes": {"time", 60e6}, "h": {"time", 3600e6}, "hours": {"time", 3600e6},
	"kbps": {"throughput", 1}, "mbps": {"throughput", 1e3}, "gbps": {"throughput", 1e6},
	"mj": {"energy", 1}, "j": {"energy", 1e3}, "kj": {"energy", 1e6},
	"°c": {"heat", 1}, "c": {"heat", 1}, "°f": fahrenheit, "f": fahrenheit,
	"lanes": {"width", 1}, "x": {"width", 1},
	"%": {"share", 1},
}

var quantity = lazy.Regexp(`^(\d+(?:\.\d+)?) ?([^\d\s.,]+)$`)

// convert returns a quantity such as "24Gi" as a number in key's unit, or "" if
// it is not one or does not fit the key.
func convert(text string, key *profile.Key) string {
	match := quantity().FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	from := scales[strings.ToLower(match[2])]
	// Gb/s counts bits and GB/s bytes, if the author tells them apart.
	if from.measure == "speed" && strings.Contains(match[2], "B") != strings.Contains(key.Unit, "B") {
		return ""
	}
	return scaled(match[1], from, scales[strings.ToLower(key.Unit)], key)
}

// scaled returns a number in another unit, or "" if key cannot hold it.
func scaled(text string, from, to scale, key *profile.Key) string {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || from.measure == "" || from.measure != to.measure || key.Type != profile.Integer && key.Type != profile.Number {
		return ""
	}
	if from == fahrenheit {
		amount = math.Round((amount - 32) * from.size)
	} else {
		amount = amount * from.size / to.size
	}
	if key.Type != profile.Integer {
		return digits(amount)
	}
	// Rounding may drop the last digits of a reading, but not turn 1.5 s into 2.
	whole := math.Round(amount)
	least, greatest := key.Bounds()
	if inRange := whole >= float64(least) && whole < float64(greatest); !inRange || math.Abs(whole-amount) > math.Abs(amount)/100 {
		return ""
	}
	return digits(whole)
}

// looksLikeUnit reports whether a word is a unit, even one that scales does not have.
func looksLikeUnit(word string) bool {
	for _, base := range []string{"w", "j", "s", "hz", "b", "bps", "k", "r", "v", "a", "wh"} {
		prefix, found := strings.CutSuffix(word, base)
		if found && slices.Contains([]string{"", "p", "n", "u", "µ", "m", "c", "d", "k", "g", "t", "ki", "mi", "gi"}, prefix) {
			return true
		}
	}
	return scales[word].measure != ""
}

// scaleOf returns the unit that a key's name ends in, or else the one that the format gives it.
func scaleOf(key *profile.Key) scale {
	if _, suffix := cutSuffix(key.Name); key.Unit != "" && suffix != "min" && scales[suffix].measure != "" {
		return scales[suffix]
	}
	return scales[strings.ToLower(key.Unit)]
}

// cutSuffix splits a key's name at its last underscore.
func cutSuffix(name string) (stem, suffix string) {
	i := strings.LastIndexByte(name, '_')
	return name[:max(i, 0)], name[i+1:]
}

// otherUnit reports whether name is key's with another unit at its end, as
// total_mib is total_bytes, and returns that unit.
func otherUnit(name string, key *profile.Key) (string, bool) {
	stem, unit := cutSuffix(name)
	ownStem, ownUnit := cutSuffix(key.Name)
	if stem == "" || stem != key.Name && (stem != ownStem || scales[ownUnit].measure == "") {
		return "", false
	}
	// A key without a unit in its name takes only one of its own measure, since gpu_min is not gpu in minutes.
	if stem == key.Name {
		return unit, scales[unit].measure != "" && scales[unit].measure == scaleOf(key).measure
	}
	return unit, scaleOf(key).measure != "" && looksLikeUnit(unit)
}

// unitMistake is a range that no hardware's figure is in, unless it is written in
// another unit.
type unitMistake struct {
	// keys is part of the name of each key to which the range applies.
	unit, keys  string
	least, most float64
	meant       string
}

var unitMistakes = []unitMistake{
	{"bytes", "total", 1, 1 << 10, "GiB"},
	{"bytes", "total", 1 << 10, 1 << 20, "MiB"},
	{"mW", "limit", 1, 5000, "W"},
	{"mW", "draw", 1, 1000, "W"},
	{"mW", "base", 1, 1000, "W"},
	{"MHz", "", 1e8, math.Inf(1), "Hz"},
	{"MHz", "", 1e5, 1e8, "kHz"},
	{"MB/s", "bandwidth", 1, 1000, "GB/s"},
}

var wrongUnit = Rule{
	ID: "wrong-unit", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "Memory is in bytes, power in milliwatts, clocks in MHz and link speed in MB/s. " +
		"A figure that makes sense only in another unit is reported, once for its block.",
	Example: Example{Profile: head + `
device_defaults:
  power: {default_limit_mw: 165, enforced_limit_mw: 165}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Unit == "" || n.Key.Type != profile.Integer || n.Key.Status != profile.Read {
				continue
			}
			if n.Key.Name == "total_bytes" {
				p.checkUnitsBySum(n)
			}
			for _, mistake := range unitMistakes {
				if mistake.isFor(n.Key) && mistake.holds(n) && p.valid(n) && !p.full() {
					p.reportFigures(n, p.forBAR1(n, mistake))
				}
			}
		}
	},
}

func (m unitMistake) isFor(key *profile.Key) bool {
	return m.unit == key.Unit && strings.Contains(key.Name, m.keys)
}

func (m unitMistake) holds(n *profile.Node) bool { return number(n) >= m.least && number(n) < m.most }

// checkUnitsBySum reports the figure of a memory block that makes the block add up once it is read in a larger unit.
func (p *pass) checkUnitsBySum(total *profile.Node) {
	block := total.Parent
	figures := []*profile.Node{total, block.Get("free_bytes"), block.Get("used_bytes"), block.Get("reserved_bytes")}
	// The sum of a block that adds up is 0.
	term := func(n *profile.Node) float64 {
		if n == total {
			return -number(n)
		}
		return number(n)
	}
	sum := 0.0
	for _, n := range figures {
		sum += term(n)
	}
	if figures[1] == nil || !p.valid(figures...) || math.Abs(sum) <= rounding {
		return
	}
	for _, n := range figures {
		for _, unit := range []string{"KiB", "MiB", "GiB"} {
			if math.Abs(sum+term(n)*(scales[strings.ToLower(unit)].size-1)) <= rounding {
				markSafe(p.reportWrongUnit(n, unit, nil))
				return
			}
		}
	}
}

// forBAR1 tells a BAR1 of 256 MiB from one of 256 GiB, which both exist. The
// larger kind is the GPU's memory rounded up to a power of two.
func (p *pass) forBAR1(n *profile.Node, mistake unitMistake) unitMistake {
	if mistake.meant != "GiB" || n.Parent.Key.Name != "bar1_memory" || number(n) < 256 {
		return mistake
	}
	gibibytes := number(cmp.Or(n.Parent.Parent.Get("memory.total_bytes"), p.defaults().Get("memory.total_bytes")))
	for gibibytes >= 1<<10 {
		gibibytes /= 1 << 10
	}
	if number(n) > 2*gibibytes {
		mistake.meant = "MiB"
	}
	return mistake
}

// reportFigures reports a figure in the wrong unit together with those beside it that share the mistake.
func (p *pass) reportFigures(n *profile.Node, mistake unitMistake) {
	var beside []*profile.Node
	for _, other := range n.Parent.Children {
		if other != n && other.Key != nil && other.Key.Unit == mistake.unit && other.Key.Type == profile.Integer &&
			other.ShadowedBy == nil && number(other) > 0 && p.valid(other) {
			beside = append(beside, other)
		}
	}
	// Figures that could be right are in the wrong unit too only if the whole block is small.
	large := func(other *profile.Node) bool { return number(other) >= mistake.most }
	wholeBlock := mistake.least < 1e5 && !slices.ContainsFunc(beside, large)
	if !wholeBlock {
		beside = slices.DeleteFunc(beside, func(other *profile.Node) bool {
			alike := func(m unitMistake) bool { return m.meant == mistake.meant && m.isFor(other.Key) && m.holds(other) }
			return !slices.ContainsFunc(unitMistakes, alike)
		})
	}
	f := p.reportWrongUnit(n, mistake.meant, beside)
	// Memory comes in so many sizes that 512 may be MiB or GiB, and so may a BAR1 of 256.
	eitherUnit := mistake.meant == "GiB" && (number(n) >= 512 || number(n) >= 256 && n.Parent.Key.Name == "bar1_memory")
	markSafeIf(f, mistake.unit != "bytes" || wholeBlock && !eitherUnit)
}

// reportWrongUnit reports that a figure, and those beside it, are written in a unit that is not their key's.
func (p *pass) reportWrongUnit(n *profile.Node, unit string, beside []*profile.Node) *finding.Finding {
	converted := func(n *profile.Node) string { return convert(digits(number(n))+unit, n.Key) }
	f := p.report(n, "%s counts %s, so %s is no real board's figure; for %[3]s %s, write %s",
		cmp.Or(n.Key.Name, n.Parent.Name), n.Key.Unit, n.Text(), unit, converted(n))
	edits := []finding.Edit{newValue(n, converted(n))}
	for _, other := range beside {
		p.markInvalid(other)
		edits = append(edits, newValue(other, converted(other)))
	}
	if len(beside) > 0 {
		f.Message += fmt.Sprintf(", and likewise for the %d beside it", len(beside))
	}
	if !slices.ContainsFunc(edits, func(e finding.Edit) bool { return e.Text == "" }) {
		splice(f, n, "Convert from "+unit+" to "+n.Key.Unit, edits...)
	}
	return f
}

// amount writes a value with its unit, and in a handier one if there is one.
func amount(n *profile.Node) string { return inUnit(number(n), n.Key.Unit) }

func inUnit(value float64, unit string) string {
	switch {
	case unit == "bytes" && value >= 1<<20:
		return fmt.Sprintf("%s bytes (%.0f MiB)", digits(value), value/(1<<20))
	case unit == "mW" && value >= 1000:
		return fmt.Sprintf("%s mW (%s W)", digits(value), digits(value/1000))
	case unit == "" || unit == "%":
		return digits(value) + unit
	}
	return digits(value) + " " + unit
}
