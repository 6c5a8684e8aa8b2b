package check

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var a100Default = Rule{
	ID: "a100-default", Severity: finding.Hint, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A board that is not an A100 gives its own name, architecture, compute capability, memory, BAR1 memory and PCI ids. " +
		"What it leaves out is reported as an A100's.",
	Example: Example{Profile: head + `
device_defaults:
  name: "NVIDIA H200"
  architecture: "hopper"
`},
	check: func(p *pass) {
		for _, d := range p.devices("name", "architecture") {
			name, architecture := d.find("name"), d.find("architecture")
			total := d.find("memory.total_bytes")
			ampere := profile.Architecture(architecture.Text()).NVML() == nvml.DEVICE_ARCH_AMPERE
			a100 := slices.Contains(nameWords(name.Text()), "a100") || name == nil && ampere && (total == nil || number(total) == migsize.DefaultGPUBytes)
			var shown []string
			for _, fallback := range a100Fallbacks {
				differs := !a100 || fallback.key == "memory" && nameGiB(name.Text()) > 40
				if differs && d.omits(fallback.key) && !p.someEntryHas(fallback.key) {
					shown = append(shown, fallback.key+" ("+fallback.value+")")
				}
			}
			if len(shown) > 0 {
				p.report(cmp.Or(name, architecture, d.defaults()), "this board is reported with an A100's %s; write its own",
					inWords(shown))
				return
			}
		}
	},
}

var a100Fallbacks = []struct{ key, value string }{
	{"name", "Mock NVIDIA A100-SXM4-40GB"},
	{"architecture", "ampere"},
	{"compute_capability", "8.0"},
	{"memory", "40 GiB"},
	{"bar1_memory", "256 MiB"},
	{"pci", "device 0x20B010DE"},
}

func (p *pass) someEntryHas(name string) bool {
	return slices.ContainsFunc(p.gpus, func(gpu profile.GPU) bool { return p.member(p.entries().At(gpu.Entry), name) != nil })
}

var zeroReading = Rule{
	ID: "zero-reading", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A block that is present gives its main figures, " +
		"since each one that it leaves out is reported as 0 rather than as not supported. " +
		"Total memory, the major compute capability and the enforced power limit are warnings; " +
		"PCI ids, the range of power limits and thermal thresholds are hints.",
	Example: Example{Profile: head + `
device_defaults:
  power: {default_limit_mw: 165000}
`},
	check: func(p *pass) {
		for _, d := range p.devices("memory", "bar1_memory", "power", "thermal") {
			for _, block := range []string{"memory", "bar1_memory"} {
				if n := d.value(block); n != nil && layer(n) < 2 && d.omits(block+".total_bytes") {
					p.report(n.Nearest("total_bytes"), "%s has no total_bytes, so it is reported as 0; write the board's", block)
				}
			}
			if total := d.value("memory.total_bytes"); total != nil && layer(total) < 2 && number(total) == 0 {
				p.report(total, "total_bytes is 0, so the GPU has no memory; write the board's, such as 25769803776 for 24 GiB")
			}
			d.checkPowerCap()
			d.hintAtZeros("thermal", "slowdown_threshold_c", "shutdown_threshold_c")
		}
		if capability := p.get(p.defaults(), "compute_capability"); capability != nil && p.omitted(capability, "major") {
			p.report(capability, "compute_capability has no major, so it is reported as 0; add it")
		}
		// Any pci block, even one with just an address, turns off the default ids.
		for _, d := range p.devices("pci") {
			if (d.entry != nil || !p.someEntryHas("pci")) && d.hintAtZeros("pci", "device_id", "subsystem_id") {
				return
			}
		}
	},
}

func (d device) checkPowerCap() {
	limit := d.value("power.default_limit_mw")
	if number(limit) > 0 && layer(limit) < 2 && d.omits("power.enforced_limit_mw") {
		f := d.report(limit.Parent, "power has no enforced_limit_mw, so nvidia-smi shows a cap of 0 W; "+
			"add it, usually equal to default_limit_mw")
		d.set(f, limit.Parent, "enforced_limit_mw", "Add enforced_limit_mw: "+limit.Text(), limit.Copy())
		return
	}
	d.hintAtZeros("power", "default_limit_mw", "enforced_limit_mw", "min_limit_mw", "max_limit_mw")
}

// hintAtZeros reports those of a block's fields that it leaves out, if any.
func (d device) hintAtZeros(block string, fields ...string) bool {
	n := d.value(block)
	if n == nil || layer(n) == 2 {
		return false
	}
	fields = slices.DeleteFunc(fields, func(field string) bool { return !d.omits(block + "." + field) })
	if len(fields) == 0 {
		return false
	}
	if shared := d.member(d.defaults(), block); shared != nil {
		n = shared
	}
	d.reportAs(n, finding.Hint, "%s leaves out %s, so NVML reports 0 there; add the board's own under device_defaults.%[1]s",
		block, inWords(fields))
	return true
}

var nameMismatch = Rule{
	ID: "name-mismatch", Severity: finding.Hint, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A well-known board's name agrees with its architecture and memory. They part when a copied profile is renamed and little else.",
	Example: Example{Profile: head + `
device_defaults:
  name: "NVIDIA H100 80GB HBM3"
  architecture: "ampere"
`},
	check: func(p *pass) {
		for _, d := range p.devices("name", "architecture", "memory") {
			name, total := d.value("name"), d.value("memory.total_bytes")
			if architecture, usual := d.value("architecture"), architectureOf(name.Text()); usual != "" && architecture.Text() != "" &&
				profile.Architecture(architecture.Text()).NVML() != usual.NVML() {
				p.report(architecture, "architecture is %s, but the real %s is %s; change one of them",
					wording.Quote(architecture.Text()), wording.Quote(name.Text()), usual).
					Note(name.Mark(), "the board's name")
			}
			// ECC and the vendor's rounding take up to an eighth.
			if sold, has := nameGiB(name.Text()), number(total)/(1<<30); sold > 0 && has > 0 && math.Abs(has-sold) > sold/6 {
				p.report(total, "total_bytes is %.1f GiB, but the name says %g GB; change one of them", has, sold).
					Note(name.Mark(), "the board's name")
			}
		}
	},
}

func nameWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
}

// nameGiB returns the GPU's memory size in a name such as "A100-SXM4-80GB", or 0.
func nameGiB(name string) float64 {
	for _, word := range nameWords(name) {
		if word == "gh200" {
			return 0 // its name gives the memory of its CPU
		}
		if size, ok := strings.CutSuffix(word, "gb"); ok {
			if gigabytes, err := strconv.Atoi(size); err == nil {
				return float64(gigabytes)
			}
		}
	}
	return 0
}

// unreported are the keys whose getters in Mokka give a fixed answer.
var unreported = []struct{ block, fields, answer string }{
	{"utilization", "encoder decoder", "0"},
	{"pcie", "replay_counter tx_throughput_kbps rx_throughput_kbps", "0"},
	{"ecc", "device_memory l1_cache l2_cache register_file", "0 in its detailed ECC counts"},
	{"retired_pages", "count addresses", "no retired pages"},
	{"gpu_operation_mode", "current pending", "all_on"},
	{"power", "power_state", "performance_state"},
}

var mokkaIgnores = Rule{
	ID: "mokka-ignores", Severity: finding.Hint, Mokka: finding.Misreads,
	Doc: "Boardsmith reports a few values that Mokka's getters ignore: " +
		"encoder and decoder utilization, PCIe replays and throughput, detailed ECC counts, " +
		"retired pages, the operation mode and `power_state`. A test that relies on one gets another answer from Mokka.",
	Example: Example{Profile: head + `
device_defaults:
  utilization: {encoder: 35}
`},
	check: func(p *pass) {
		for _, group := range unreported {
		search:
			for _, d := range p.devices(group.block) {
				for n := range d.value(group.block).All() {
					if n.Key == nil || n.Type == profile.Block || inactive(n) ||
						!slices.Contains(strings.Fields(group.fields), n.Key.Name) {
						continue
					}
					// Mokka's fixed answer may happen to be the written value.
					state := cmp.Or(d.find("performance_state").Text(), "P0")
					if n.Text() == group.answer || n.Key.Name == "power_state" && n.Text() == state {
						continue
					}
					p.report(n, "Boardsmith reports this %s, but Mokka answers with %s instead", n.Key.Name, group.answer)
					break search
				}
			}
		}
	},
}
