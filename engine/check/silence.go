package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// silencer opens a comment that silences rules on its line.
var silencer = lazy.Regexp(`#\s*boardsmith:\s*ignore\b([\w\s,-]*)`)

type fileLine struct {
	file string
	line int
}

// silence is a comment that names rules.
type silence struct {
	span  finding.Span
	rules []string
}

// silences are the comments of some documents.
type silences map[fileLine]*silence

func (s silences) read(doc *profile.Document) {
	const marker = "boardsmith:"
	if doc.Root == nil || !strings.Contains(doc.Text, marker) {
		return
	}
	for start, line := range textline.All(doc.Text) {
		if !strings.Contains(line, marker) {
			continue
		}
		comment := lexer.CommentAt(line)
		if comment < 0 {
			continue
		}
		if match := silencer().FindStringSubmatchIndex(line[comment:]); match != nil {
			names, _, _ := strings.Cut(line[comment+match[2]:comment+match[3]], " --")
			span := doc.Span(start+comment+match[0], start+comment+match[2]+len(strings.TrimRight(names, " ")))
			s[fileLine{doc.Name, span.Start.Line}] = &silence{span, strings.Fields(strings.ReplaceAll(names, ",", " "))}
		}
	}
}

func (p *pass) silenced(f *finding.Finding) bool {
	s := p.silences[fileLine{f.File, f.Start.Line}]
	return s != nil && f.Severity != finding.Error && slices.Contains(s.rules, f.Rule)
}

var ignoreComment = Rule{
	ID: "ignore-comment", Severity: finding.Hint, Mokka: finding.Accepts,
	Doc: "A `# boardsmith: ignore RULE` comment names rules that have a warning or a hint on its line. An error cannot be silenced.",
	Example: Example{Profile: head + `
device_defaults:
  brand: "nvidia"  # boardsmith: ignore unknown-word
`},
	check: func(p *pass) {
		if len(p.silences) == 0 {
			return
		}
		type use struct {
			fileLine
			rule string
		}
		severities := map[use]finding.Severity{}
		for _, f := range p.found {
			severities[use{fileLine{f.File, f.Start.Line}, f.Rule}] = f.Severity
		}
		for _, doc := range p.Documents {
			for _, f := range doc.Findings {
				severities[use{fileLine{f.File, f.Start.Line}, f.Rule}] = f.Severity
			}
		}
		byPlace := func(a, b fileLine) int { return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line) }
		for _, at := range slices.SortedFunc(maps.Keys(p.silences), byPlace) {
			if p.full() {
				return
			}
			severityOf := func(id string) finding.Severity { return severities[use{at, id}] }
			if problem := p.silenceProblem(p.silences[at], severityOf); problem != "" {
				p.add(p.silences[at].span, finding.Hint, "%s", problem)
			}
		}
	},
}

// silenceProblem says why a comment does not do all that it asks, or returns "".
func (p *pass) silenceProblem(s *silence, severityOf func(rule string) finding.Severity) string {
	if len(s.rules) == 0 {
		return "this comment names no rule, so it silences nothing; add the id that the finding gives"
	}
	for _, id := range s.rules {
		switch {
		case id == fleetIdentifier.ID: // only a fleet's check can tell
		case p.ruleNamed(id) == nil:
			ids := make([]string, len(p.rules))
			for i, rule := range p.rules {
				ids[i] = rule.ID
			}
			if nearest := suggest.Nearest(id, ids); nearest != "" {
				return fmt.Sprintf("no rule is called %s; did you mean %s?", wording.Quote(id), nearest)
			}
			return fmt.Sprintf("no rule is called %s; give ids as findings do, and put any reason after --", wording.Quote(id))
		case severityOf(id) == finding.Error:
			return id + " is an error here, which a comment cannot silence; fix it"
		case severityOf(id) == "":
			return id + " finds nothing on this line; remove the comment, or move it to the finding's line"
		}
	}
	return ""
}
