package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/vacancy"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

var retiredKey = Rule{
	ID: "retired-key", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "No key is one that only earlier releases read. The fix writes what replaced it.",
	Example: Example{Profile: head + `
nvlink:
  bandwidth_per_link_gbps: 25
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key == nil || n.Key.Status != profile.Retired || !p.valid(n) || p.full() {
				continue
			}
			replacement, replaced := replacements[n.Key.Name]
			advice := cmp.Or(replacement.advice, "nothing replaces it, so remove it")
			f := p.reportKey(n, "%s is retired and ignored; %s", n.Key.Name, advice)
			switch {
			case !replaced || n.Parent.Get(replacement.name) != nil || inactive(n):
				p.remove(f, n)
			case fits(n, n.Key):
				replacement.migrate(p, f, n)
			}
			markSafe(f)
			p.markInvalid(n)
			if replaced && !inactive(n) {
				p.noteMistakenKey(n, guess{path: keypath.Join(n.Parent.Path(), replacement.name)}, f)
			}
		}
	},
}

// replacements are the keys that took the place of retired ones, beside them.
var replacements = map[string]struct {
	name, advice string
	migrate      func(*pass, *finding.Finding, *profile.Node)
}{
	"bandwidth_per_link_gbps": {"bandwidth_per_link_mbps", "write bandwidth_per_link_mbps, which is 1000 times as large", migrateBandwidth},
	"switch_support":          {"switches", "list the switches under nvlink.switches", migrateSwitchSupport},
	"switch_count":            {"switches", "list the switches under nvlink.switches", migrateSwitchCount},
	"grace_superchip":         {"cpu", `write a cpu block with type: "grace"`, migrateGrace},
}

func migrateBandwidth(_ *pass, f *finding.Finding, n *profile.Node) {
	key := n.Key.Parent.Get("bandwidth_per_link_mbps")
	if scalar := convert(digits(number(n))+"GB/s", key); scalar != "" {
		splice(f, n, "Write "+key.Name+": "+scalar, newKey(n, key.Name), newValue(n, scalar))
	}
}

func migrateSwitchSupport(p *pass, f *finding.Finding, n *profile.Node) {
	if number(n.Parent.Get("switch_count")) > 0 {
		p.remove(f, n)
	}
}

func migrateSwitchCount(p *pass, f *finding.Finding, n *profile.Node) {
	const most = 64
	support := n.Parent.Get("switch_support")
	if support != nil && inactive(support) {
		p.remove(f, n)
		return
	}
	if number(n) < 1 || number(n) > most {
		return
	}
	switches := make([]profile.Value, int(number(n)))
	for i := range switches {
		address := vacancy.Address(pciaddr.Address{Bus: 0xF0}, p.reserveAddress).String()
		switches[i] = profile.BlockOf(profile.Field{Name: "bdf", Value: profile.Text(address)}).Inline()
	}
	p.fix(f, n.Document(), fmt.Sprintf("List %d switches at free addresses", len(switches)), func(e *profile.Editor) {
		e.Set(n.Path(), profile.ListOf(switches...)).Rename(n.Path(), "switches")
	})
}

func migrateGrace(_ *pass, f *finding.Finding, n *profile.Node) {
	edits := []finding.Edit{newKey(n, "cpu")}
	for _, field := range n.Children {
		switch name := strings.ToLower(field.Name); name {
		case "enabled":
			edits = append(edits, newKey(field, "type"), newValue(field, quoted("grace")))
		case "cpu_cores", "cpu_memory_gb":
			edits = append(edits, newKey(field, strings.TrimPrefix(name, "cpu_")))
		}
	}
	splice(f, n, "Write it as a cpu block", edits...)
}
