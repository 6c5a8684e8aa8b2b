package check

import (
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/suggest"
)

var unknownKey = Rule{
	ID: "unknown-key", Severity: finding.Warning, Mokka: finding.Misreads,
	Doc: "Every key is one that the format has. Mokka skips any other without a word.",
	Example: Example{Profile: head + `
device_defaults:
  thermal: {temperature_gpu: 41}
`},
	check: func(p *pass) {
		for _, n := range p.nodes {
			if n.Key != nil || p.full() {
				continue
			}
			if name := suggest.Nearest(n.Name, n.Parent.Key.Names()); name != "" {
				f := p.reportKey(n, "unknown key %s is ignored; did you mean %s?", profile.Quote(n.Name), name)
				p.fix(f, n.Document(), "Rename to "+name, func(e *profile.Editor) { e.Rename(n.Path(), name) })
			} else {
				p.reportKey(n, "unknown key %s is ignored; remove it", profile.Quote(n.Name))
			}
		}
	},
}
