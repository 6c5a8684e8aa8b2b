package profile

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// codeFence is what Markdown puts around a block of code.
const codeFence = "```"

// reportForeignLine reports the first line, up to the failing one, that is in
// another language than YAML.
func (s *diagnosis) reportForeignLine(failing line) bool {
	for _, l := range s.lines[:failing.index+1] {
		report := func(message string) *finding.Finding { return s.doc.report(ruleid.Syntax, s.span(l), "", message) }
		switch code := strings.TrimSpace(l.code); {
		case strings.HasPrefix(code, codeFence):
			report("this is a Markdown code fence, which was copied along with the YAML; keep only what is between the fences").Fix = s.unfence()
		case strings.HasPrefix(code, "<<<<<<<"):
			report("this is the marker of a merge conflict; keep one side of it, and remove the markers")
		case strings.HasPrefix(code, "//"), strings.HasPrefix(code, "/*"):
			report("YAML has no comments that start with " + code[:2] + ", even in a JSON file; start it with #, or remove it")
		default:
			continue
		}
		return true
	}
	return false
}

// unfence returns the fix that removes code fences, or nil if more than those is amiss.
func (s *diagnosis) unfence() *finding.Fix {
	fix := &finding.Fix{Title: "Remove the code fences", File: s.doc.Name}
	for _, l := range s.lines {
		if strings.HasPrefix(strings.TrimSpace(l.code), codeFence) {
			fix.Edits = append(fix.Edits, cut(l.start, textline.Next(s.doc.Text, l.start), ""))
		}
	}
	text, err := finding.Apply(s.doc.Text, fix.Edits)
	if err == nil {
		_, err = s.parse(text)
	}
	// More than one pair of fences holds more than one document.
	if err != nil || len(fix.Edits) > 2 {
		return nil
	}
	return fix
}

// reportUndecodable reports text that parses, but that Mokka's reader gives up on.
// No repair can be tried on it, since every one would seem to work.
func (d *Document) reportUndecodable(named int, problem string) {
	start := d.lines.starts[min(max(named, 1), len(d.lines.starts))-1]
	span, message := d.Span(start, textline.End(d.Text, start)), explain(problem)
	if strings.Contains(problem, "excessive aliasing") {
		message = "nearly all of the document comes from aliases, which Mokka's reader refuses; use fewer of them"
		for n := range d.Root.All() {
			if n.alias != nil {
				span = n.Site()
				break
			}
		}
	}
	d.report(ruleid.Syntax, span, "", message)
}

var unknownAnchor = lazy.Regexp(`^unknown anchor '(.*)' referenced`)

// explain puts the parser's account of an error that no repair mends in plain words.
func explain(problem string) string {
	switch anchor := unknownAnchor().FindStringSubmatch(problem); {
	case anchor != nil:
		return fmt.Sprintf("no anchor %s stands above this alias; add it to the value that is meant, or put this in quotes if it is text", wording.Quote("&"+anchor[1]))
	case strings.Contains(problem, "incompatible YAML document"):
		return "only YAML 1.1 is read; remove the %YAML line"
	case strings.Contains(problem, "unknown escape character"):
		return `a backslash in double quotes starts an escape that YAML 1.1 does not have; remove it, or write \\ for a backslash`
	}
	return "this is not valid YAML: " + problem
}
