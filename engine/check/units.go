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
	"°c": {"heat", 1}, "c": {"heat", 1},
	"lanes": {"width", 1}, "x": {"width", 1},
	"%": {"share", 1},
}

var quantity = lazy.Regexp(`^(\d+(?:\.\d+)?) ?([^\d\s.,]+)$`)

// convert returns a quantity such as "24Gi" as a number in key's unit, or "" if
// it is not one or does not fit the key.
func convert(text string, key *profile.Key) string {
	match := quantity().FindStringSubmatch(text)
	if match == nil || key.Type != profile.Integer && key.Type != profile.Number {
		return ""
	}
	from, to := scales[strings.ToLower(match[2])], scales[strings.ToLower(key.Unit)]
	amount, err := strconv.ParseFloat(match[1], 64)
	if err != nil || from.measure == "" || from.measure != to.measure {
		return ""
	}
	// Gb/s counts bits and GB/s bytes, if the author tells them apart.
	if from.measure == "speed" && strings.Contains(match[2], "B") != strings.Contains(key.Unit, "B") {
		return ""
	}
	if amount = amount * from.size / to.size; key.Type == profile.Integer {
		amount = math.Round(amount)
		if _, greatest := key.Bounds(); amount >= float64(greatest) {
			return ""
		}
	}
	return digits(amount)
}

// otherUnit reports whether name is key's with another unit at its end, as
// total_mib is total_bytes, and returns that unit.
func otherUnit(name string, key *profile.Key) (string, bool) {
	cut := strings.LastIndexByte(name, '_')
	if cut < 0 {
		return "", false
	}
	stem, unit := name[:cut], name[cut+1:]
	if own, ok := strings.CutPrefix(key.Name, stem); !ok || own != "" && scales[strings.TrimPrefix(own, "_")].measure == "" {
		return "", false
	}
	measure := scales[unit].measure
	return unit, measure != "" && measure == scales[strings.ToLower(key.Unit)].measure
}

// unitMistake is a range that no hardware's figure is in, unless it is written in
// another unit.
type unitMistake struct {
	// keys is part of the name of each key that can give the slip away.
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
	Doc: "Memory is in bytes, power in milliwatts, clocks in MHz and link speed in MB/s. A figure that makes sense only in another unit is reported, once for its block.",
	Example: Example{Profile: head + `
device_defaults:
  power: {default_limit_mw: 165, enforced_limit_mw: 165}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Unit == "" || n.Key.Type != profile.Integer || n.Key.Status != profile.Read {
				continue
			}
			for _, slip := range unitMistakes {
				if slip.unit == n.Key.Unit && slip.holds(n) && strings.Contains(n.Key.Name, slip.keys) && p.valid(n) && !p.full() {
					p.reportWrongUnit(n, p.forBAR1(n, slip))
				}
			}
		}
	},
}

func (s unitMistake) holds(n *profile.Node) bool { return number(n) >= s.least && number(n) < s.most }

// forBAR1 tells a BAR1 of 256 MiB from one of 256 GiB, which both exist. The
// larger kind is the GPU's memory rounded up to a power of two.
func (p *pass) forBAR1(n *profile.Node, slip unitMistake) unitMistake {
	if slip.meant != "GiB" || n.Parent.Key.Name != "bar1_memory" || number(n) < 256 {
		return slip
	}
	gibibytes := number(cmp.Or(n.Parent.Parent.Get("memory.total_bytes"), p.defaults().Get("memory.total_bytes")))
	for gibibytes >= 1<<10 {
		gibibytes /= 1 << 10
	}
	if number(n) > 2*gibibytes {
		slip.meant = "MiB"
	}
	return slip
}

func (p *pass) reportWrongUnit(n *profile.Node, slip unitMistake) {
	converted := func(n *profile.Node) string { return convert(digits(number(n))+slip.meant, n.Key) }
	f := p.report(n, "%s counts %s, so %s is no real board's figure; for %[3]s %s, write %s",
		cmp.Or(n.Key.Name, n.Parent.Name), slip.unit, n.Text(), slip.meant, converted(n))
	edits := []finding.Edit{newValue(n, converted(n))}
	// The figures beside it are in the same unit if they are of its size.
	small := !math.IsInf(slip.most, 1) && slip.least < 1e5
	for _, other := range n.Parent.Children {
		if other.Key != nil && other.Key.Unit == slip.unit && other.Key.Type == profile.Integer && other.ShadowedBy == nil && p.valid(other) &&
			(slip.holds(other) || small && number(other) > 0 && number(other) < slip.most) {
			p.markInvalid(other)
			edits = append(edits, newValue(other, converted(other)))
		}
	}
	if len(edits) > 1 {
		f.Message += fmt.Sprintf(", and likewise for the %d beside it", len(edits)-1)
	}
	if !slices.ContainsFunc(edits, func(e finding.Edit) bool { return e.Text == "" }) {
		splice(f, n, "Convert from "+slip.meant+" to "+slip.unit, edits...)
	}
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
