package check

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// maxPerRule keeps a hostile file from drawing a finding for each of its nodes.
const maxPerRule = 100

// pass is one run of the rules over a set of documents. It holds what all rules
// share. A rule keeps what it alone needs in its own function, or in [cached].
type pass struct {
	Result
	// root, profile and gpus are nil unless a profile has been decoded.
	root    *profile.Node
	profile *profile.Profile
	gpus    []profile.GPU
	// cluster is the top of the topology document, or nil.
	cluster *profile.Node
	// nodes are the values in force in every document, parents first. It leaves
	// out those inside a value that the format does not describe.
	nodes []*profile.Node

	// rules are all the rules, and rule is the one that is running.
	rules  []*Rule
	rule   *Rule
	found  []*finding.Finding
	counts map[*Rule]int
	// reported keeps a rule from reporting one place twice.
	reported map[reportedPlace]bool
	silences silences

	validity
	fixState
	members map[member]*profile.Node
	cache   map[string]any
}

// reportedPlace is where a rule has reported. An alias brings one line to several keys.
type reportedPlace struct {
	rule   *Rule
	file   string
	offset int
}

func newPass() *pass {
	return &pass{
		rules:    rules(),
		counts:   map[*Rule]int{},
		reported: map[reportedPlace]bool{},
		silences: silences{},
		validity: newValidity(),
		fixState: fixState{budget: new(editBudget), reserved: map[string]bool{}},
		members:  map[member]*profile.Node{},
		cache:    map[string]any{},
	}
}

// cached returns what compute returns, calling it once in a pass for each name.
func cached[T any](p *pass, name string, compute func() T) T {
	value, done := p.cache[name].(T)
	if !done {
		value = compute()
		p.cache[name] = value
	}
	return value
}

func (p *pass) index() {
	var walk func(n *profile.Node)
	walk = func(n *profile.Node) {
		if n == nil || n.ShadowedBy != nil {
			return
		}
		p.nodes = append(p.nodes, n)
		if n.Key != nil && (n.Key.Type == n.Type || n.Key.Type == profile.Map && n.Type == profile.Block) {
			for _, child := range n.Children {
				walk(child)
			}
		}
	}
	for _, doc := range p.Documents {
		walk(doc.Root)
		p.silences.read(doc)
	}
}

// report adds a finding of the running rule about a value, which later rules
// then leave alone unless the finding is a hint. Nothing is added for a value
// that is nil or not valid, but the result is always safe to change.
func (p *pass) report(n *profile.Node, format string, args ...any) *finding.Finding {
	return p.reportAs(n, p.rule.Severity, format, args...)
}

// reportAs is report with a severity of the caller's choosing.
func (p *pass) reportAs(n *profile.Node, severity finding.Severity, format string, args ...any) *finding.Finding {
	if n == nil {
		return &finding.Finding{}
	}
	return p.reportAt(n, n.Mark(), severity, format, args...)
}

// reportKey is report for a finding about the value's key.
func (p *pass) reportKey(n *profile.Node, format string, args ...any) *finding.Finding {
	return p.reportAt(n, n.KeySpan(), p.rule.Severity, format, args...)
}

// reportAt is report with a place and a severity of the caller's choosing.
func (p *pass) reportAt(n *profile.Node, span finding.Span, severity finding.Severity, format string, args ...any) *finding.Finding {
	if !p.valid(n) {
		return &finding.Finding{}
	}
	// A finding about a collection, such as a key that it lacks, casts no doubt
	// on the values inside.
	if severity != finding.Hint && len(n.Children) == 0 {
		p.invalid[n] = true
	}
	f := p.add(span, severity, format, args...)
	if f.Rule != "" {
		f.Path = n.Path()
	}
	return f
}

// add adds a finding of the running rule that is about no value. One that is
// dropped has no Rule.
func (p *pass) add(span finding.Span, severity finding.Severity, format string, args ...any) *finding.Finding {
	at := reportedPlace{p.rule, span.File, span.Start.Offset}
	if p.full() || p.reported[at] {
		return &finding.Finding{}
	}
	p.reported[at] = true
	f := &finding.Finding{Span: span, Rule: p.rule.ID, Severity: severity, Mokka: p.rule.Mokka, Message: fmt.Sprintf(format, args...)}
	p.found = append(p.found, f)
	if p.silenced(f) {
		return f
	}
	if p.counts[p.rule]++; p.full() {
		f.Message += fmt.Sprintf(" (this rule lists no more than %d findings)", maxPerRule)
	}
	return f
}

// full reports whether the running rule may as well stop looking.
func (p *pass) full() bool { return p.counts[p.rule] >= maxPerRule }

// reportCause is report for a mistake that also makes loading fail on the value.
// The loader's own findings about the value are then left out.
func (p *pass) reportCause(n *profile.Node, span finding.Span, format string, args ...any) *finding.Finding {
	f := p.add(span, p.rule.Severity, format, args...)
	p.markInvalid(n)
	if f.Rule != "" {
		f.Path, p.causes[n] = n.Path(), f
	}
	return f
}

// finish returns the findings that are to be shown, in order.
func (p *pass) finish() []finding.Finding {
	all := make([]finding.Finding, 0, len(p.found))
	for _, f := range p.found {
		if cause := p.unreadable[f.File]; (cause == nil || cause == f) && !p.silenced(f) {
			all = append(all, *f)
		}
	}
	p.reviewFixes(all)
	return finding.Sort(all)
}
