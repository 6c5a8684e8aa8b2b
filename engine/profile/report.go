package profile

import (
	"fmt"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// maxFindings keeps a hostile file from drawing a finding for each of its nodes.
const maxFindings = 1000

// report adds an error. The pointer is good until the next finding is added.
func (d *Document) report(rule string, span finding.Span, path, message string) *finding.Finding {
	f := finding.Finding{Span: span, Rule: rule, Severity: finding.Error, Mokka: finding.Refuses, Path: path, Message: message}
	switch {
	case len(d.Findings) > maxFindings:
		return &f
	case len(d.Findings) == maxFindings:
		f.Rule, f.Message = ruleid.Limit, fmt.Sprintf("the file has more than %d errors, the most that are listed; fix those first",
			maxFindings)
	}
	if f.Rule == ruleid.Limit {
		f.Mokka = finding.Accepts
	}
	d.Findings = append(d.Findings, f)
	return &d.Findings[len(d.Findings)-1]
}

// refuse reports an error in the value at path below n, or in its absence,
// unless loading has already found fault with it.
func (n *Node) refuse(rule, path, format string, args ...any) *finding.Finding {
	at := n.Nearest(path)
	if at.Faulty() {
		return &finding.Finding{}
	}
	place := keypath.Join(n.Path(), path)
	if written := n.find(path); written != nil {
		place, written.faulty = written.Path(), true
	} else {
		at.incomplete = true
	}
	return n.doc.report(rule, at.Mark(), place, fmt.Sprintf(format, args...))
}

// collide reports that the value at n is one that other already has. Either
// may be the block that leaves the value to its default.
func (n *Node) collide(rule string, other *Node, note, format string, args ...any) *finding.Finding {
	n.incomplete = n.Type == Block || n.Type == Null
	n.faulty = !n.incomplete
	f := n.doc.report(rule, n.Site(), n.Path(), fmt.Sprintf(format, args...))
	if other != nil {
		f.Note(other.Site(), "%s", note)
	}
	return f
}

// faultless reports whether none of the values at paths below n is faulty.
func (n *Node) faultless(paths ...string) bool {
	for _, path := range paths {
		if n.Nearest(path).Faulty() {
			return false
		}
	}
	return true
}

// item returns the node of a list's item, or else the nearest that exists.
func (n *Node) item(list string, index int) *Node {
	return n.Nearest(list + "[" + strconv.Itoa(index) + "]")
}

// seen remembers where each value of a key that must be unique was first used.
type seen[V comparable] map[V]*Node

// claim reports value, at key in owner, if another of the siblings has it.
func (s seen[V]) claim(rule string, value V, owner *Node, key, siblings string) {
	at := owner.Nearest(key)
	if at.Faulty() {
		return
	}
	shown := fmt.Sprint(value)
	if text, ok := any(value).(string); ok {
		shown = wording.Quote(text)
	}
	switch other := s[value]; {
	case other == nil, other == at:
		s[value] = at
	case owner.Get(key) == nil:
		at.collide(rule, other, "first used here", "two %s have %s %s, which is what leaving it out means; give this one its own",
			siblings, key, shown)
	default:
		at.collide(rule, other, "first used here", "two %s have %s %s; give each its own", siblings, key, shown)
	}
}

// didYouMean ends a message with the candidate nearest to word, or else with advice.
func didYouMean(word string, candidates []string, advice string) string {
	if nearest := suggest.Nearest(word, candidates); nearest != "" {
		return "; did you mean " + wording.Quote(nearest) + "?"
	}
	return advice
}
