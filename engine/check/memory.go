package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// rounding is how far the parts of a real GPU's memory are from its total,
// since nvidia-smi rounds each to whole MiB.
const rounding = 2 << 20

var memorySum = Rule{
	ID: "memory-sum", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "Reserved, used and free memory add up to the total, within 2 MiB, and so do those of BAR1. " +
		"Free memory is never derived: left out, it is 0.",
	Example: Example{Profile: head + `
device_defaults:
  memory:
    total_bytes: 25769803776
    free_bytes: 25769803776
    used_bytes: 8589934592
`},
	check: func(p *pass) {
		for _, block := range []string{"memory", "bar1_memory"} {
			for _, d := range p.devices(block) {
				d.checkSum(block)
			}
		}
	},
}

func (d device) checkSum(block string) {
	total := d.value(block + ".total_bytes")
	if total == nil {
		return
	}
	// In the order in which they are suspected.
	var parts []*profile.Node
	var terms []string
	var sum float64
	for _, name := range []string{"used_bytes", "free_bytes", "reserved_bytes"} {
		part := d.value(block + "." + name)
		if part == nil && !d.omits(block+"."+name) {
			return
		}
		if number(part) > 0 {
			parts, terms, sum = append(parts, part), append(terms, name), sum+number(part)
		}
	}
	if math.Abs(sum-number(total)) <= rounding {
		return
	}
	free := d.find(block + ".free_bytes")
	rest := number(total) - sum + number(free)
	at := slices.MaxFunc(append(parts, total), byLayer)
	var f *finding.Finding
	switch {
	case rest < 0:
		at = slices.MaxFunc(append(slices.DeleteFunc(parts, func(n *profile.Node) bool { return n == free }), total), byLayer)
		d.report(at, "used and reserved memory come to %s, more than the total of %s; lower them or raise it",
			inUnit(sum-number(free), "bytes"), amount(total)).
			Note(total.Mark(), "the total")
		return
	case free == nil:
		f = d.report(at.Parent, "%s has no free_bytes, which is never derived, so none of its %s is free; add free_bytes: %s",
			block, amount(total), digits(rest))
	default:
		f = d.report(at, "%s comes to %s, but the total is %s; with the others as they are, free_bytes should be %s",
			cmp.Or(strings.Join(terms, " + "), "free and used memory"), inUnit(sum, "bytes"), amount(total), digits(rest))
		if at != total {
			f.Note(total.Mark(), "the total")
		}
	}
	if free != nil && layer(total) == layer(at) {
		d.markInvalid(total)
	}
	// Otherwise the total, or a part that is left out, is as likely to be at fault.
	freeIsSuspect := free == nil || sum > number(total) && (parts[0] != free || number(free) == number(total))
	// A value for all GPUs would be wrong for one that has overrides of its own.
	forThisGPU := len(d.patches) < 2 || layer(at) < 2 || keypath.Within(at.Path(), d.patches[0].Path())
	if freeIsSuspect && forThisGPU && rest < 1<<53 {
		d.set(f, at.Parent, "free_bytes", "Set free_bytes to "+digits(rest), profile.Plain(digits(rest)))
		// Free memory is surely at fault if it is left out, or is what it was before any memory was used.
		leftAsIdle := math.Abs(sum-number(d.value(block+".used_bytes"))-number(total)) <= rounding
		markSafeIf(f, free == nil || number(free) == number(total) || leftAsIdle || layer(at) > layer(free))
	}
}

var processMemory = Rule{
	ID: "process-memory", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A GPU's processes together use no more memory than it has.",
	Example: Example{Profile: head + `
device_defaults:
  memory: {total_bytes: 25769803776, free_bytes: 25769803776}
  processes: [{pid: 4100, used_memory_mib: 30000}]
`},
	check: func(p *pass) {
		for _, d := range p.devices("memory", "processes") {
			total := d.value("memory.total_bytes")
			// A process that computes and draws is listed twice with the same memory.
			used, counted := 0.0, map[string]bool{}
			for _, process := range items(d.value("processes")) {
				n, pid := p.get(process, "used_memory_mib"), process.Get("pid").Text()
				if n == nil || counted[pid] {
					continue
				}
				counted[pid] = true
				if used += number(n); number(total) > 0 && used*(1<<20) > number(total)+rounding {
					p.report(n, "with this one the processes use %s MiB, but the GPU has %.0f MiB; lower it",
						digits(used), number(total)/(1<<20)).
						Note(total.Mark(), "the GPU's memory")
					break
				}
			}
		}
	},
}

var eccTotal = Rule{
	ID: "ecc-total", Severity: finding.Warning, Mokka: finding.Accepts,
	Doc: "A written total of ECC errors is at least the sum of the locations beside it. The total is never derived.",
	Example: Example{Profile: head + `
device_defaults:
  ecc:
    errors:
      volatile:
        double_bit: {device_memory: 2, total: 0}
`},
	check: func(p *pass) {
		for _, d := range p.devices("ecc") {
			for _, path := range []string{"volatile.single_bit", "volatile.double_bit", "aggregate.single_bit", "aggregate.double_bit"} {
				path = "ecc.errors." + path
				total := d.value(path + ".total")
				if total == nil {
					continue
				}
				at, sum := total, 0.0
				for _, key := range total.Key.Parent.Keys {
					if n := d.value(path + "." + key.Name); n != total && number(n) > 0 {
						if sum += number(n); layer(n) > layer(at) {
							at = n
						}
					}
				}
				if sum > number(total) {
					f := p.report(at, "total is %s, but the locations add up to %s, and nvidia-smi shows the total; raise it",
						total.Text(), digits(sum))
					if sum < 1<<53 {
						p.set(f, at.Parent, "total", "Set total to "+digits(sum), profile.Plain(digits(sum)))
					}
				}
			}
		}
	},
}
