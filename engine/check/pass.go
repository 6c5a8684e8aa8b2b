package check

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// maxPerRule keeps a hostile file from drawing a finding for each of its nodes.
const maxPerRule = 100

// pass is one run of the rules over a set of documents.
type pass struct {
	Result
	// root, profile and gpus are nil unless a profile has been decoded.
	root    *profile.Node
	profile *profile.Profile
	gpus    []profile.GPU
	// cluster is the top of the topology document, or nil.
	cluster *profile.Node
	// nodes are the values in force in every document, parents first, less those
	// inside a value that the format does not describe.
	nodes []*profile.Node
	// migGPUs is worked out by the first MIG rule that needs it.
	migGPUs []*migGPU

	// rules are all the rules, and rule is the one that is running.
	rules  []*Rule
	rule   *Rule
	found  []*finding.Finding
	counts map[*Rule]int
	marked map[mark]bool
	// blamed are the values that have drawn an error or a warning.
	blamed map[*profile.Node]bool
	// strays are the unknown keys whose meaning is clear.
	strays []stray
	// strayIndex is the finding of an ignored entry that has a minor number.
	strayIndex *finding.Finding
	// causes are the findings that say why loading fails on a value.
	causes map[*profile.Node]*finding.Finding
	// garbled holds, by file name, a finding that makes the file's others worthless.
	garbled  map[string]*finding.Finding
	silences map[fileLine]*silence
	members  map[member]*profile.Node
	// These are worked out when first needed.
	wired         *wiring.Model
	held          map[pciaddr.Address][]*profile.Node
	switchesSound *bool
	// edited is how much of editBudget is spent, and offered holds the free
	// values that fixes have taken, so that no two take the same.
	edited  int
	offered map[string]bool
	// seed makes the UUIDs of fixes differ from one profile to the next.
	seed string
}

// mark is where a rule has reported. An alias brings one line to several keys.
type mark struct {
	rule   *Rule
	file   string
	offset int
}

// stray is a key that was meant to be at another path of its document.
type stray struct {
	node    *profile.Node
	meant   string
	finding *finding.Finding
}

func newPass() *pass {
	return &pass{
		rules: rules(), counts: map[*Rule]int{}, marked: map[mark]bool{}, blamed: map[*profile.Node]bool{},
		causes: map[*profile.Node]*finding.Finding{}, garbled: map[string]*finding.Finding{},
		silences: map[fileLine]*silence{}, members: map[member]*profile.Node{}, offered: map[string]bool{},
	}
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
		p.readSilences(doc)
	}
}

// sound reports whether the values can be trusted: none has drawn an error or
// a warning, nor has any that holds it. An absent value is sound.
func (p *pass) sound(nodes ...*profile.Node) bool {
	for _, n := range nodes {
		if n.Faulty() {
			return false
		}
		for ; n != nil && len(p.blamed) > 0; n = n.Parent {
			if p.blamed[n] {
				return false
			}
		}
	}
	return true
}

// get returns the value at path below n if it is written and sound, or else nil.
func (p *pass) get(n *profile.Node, path string) *profile.Node {
	if found := n.Get(path); found != nil && p.sound(found) {
		return found
	}
	return nil
}

// known reports whether the value at path below n is what its author meant:
// sound if it is written, and if not, not merely misspelled or misplaced.
func (p *pass) known(n *profile.Node, path string) bool {
	if n == nil {
		return true
	}
	if !p.sound(n.Nearest(path)) {
		return false
	}
	if len(p.strays) == 0 {
		return true
	}
	full := keypath.Join(n.Path(), path)
	for _, s := range p.strays {
		if s.node.Document() == n.Document() && keypath.Within(full, s.meant) {
			return false
		}
	}
	return true
}

// intact reports whether a value and all inside it are read as they were meant.
func (p *pass) intact(n *profile.Node) bool {
	for inner := range n.All() {
		if p.causes[inner] != nil {
			return false
		}
	}
	return n.Sound() && !slices.ContainsFunc(p.strays, func(s stray) bool { return s.node.Document() == n.Document() && keypath.Within(s.meant, n.Path()) })
}

// lacks reports whether the author left out the value at path below n.
func (p *pass) lacks(n *profile.Node, path string) bool {
	return n.Get(path) == nil && p.known(n, path)
}

// report adds a finding of the running rule about a value, which later rules
// then leave alone unless the finding is a hint. Nothing is added for a value
// that is nil or not sound, but the result is always safe to change.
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
	if !p.sound(n) {
		return &finding.Finding{}
	}
	// A finding about a collection, such as a key that it lacks, casts no doubt
	// on the values inside.
	if severity != finding.Hint && len(n.Children) == 0 {
		p.blamed[n] = true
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
	at := mark{p.rule, span.File, span.Start.Offset}
	if p.full() || p.marked[at] {
		return &finding.Finding{}
	}
	p.marked[at] = true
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

// condemn keeps later rules away from everything inside a value.
func (p *pass) condemn(n *profile.Node) { p.blamed[n] = true }

// finish returns the findings that are to be shown, in order.
func (p *pass) finish() []finding.Finding {
	all := make([]finding.Finding, 0, len(p.found))
	for _, f := range p.found {
		if cause := p.garbled[f.File]; (cause == nil || cause == f) && !p.silenced(f) {
			all = append(all, *f)
		}
	}
	return finding.Sort(all)
}

// blame reports the cause of whatever else is wrong with a value, even if
// loading has found fault with it.
func (p *pass) blame(n *profile.Node, span finding.Span, format string, args ...any) *finding.Finding {
	f := p.add(span, p.rule.Severity, format, args...)
	if p.condemn(n); f.Rule != "" {
		f.Path, p.causes[n] = n.Path(), f
	}
	return f
}
