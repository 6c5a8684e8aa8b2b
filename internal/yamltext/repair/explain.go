package repair

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

var (
	parserMessage = lazy.Regexp(`(?s)^(?:.*?yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = lazy.Regexp(`^unknown anchor '(.*)' referenced`)
)

// Explain returns the line that a parser's error names, or 0, and the error in plain words.
func Explain(failure error) (line int, message string) {
	parts := parserMessage().FindStringSubmatch(failure.Error())
	line, _ = strconv.Atoi(parts[1])
	problem := parts[2]
	switch anchor := unknownAnchor().FindStringSubmatch(problem); {
	case anchor != nil:
		return line, fmt.Sprintf(
			"no anchor %s stands above this alias; add it to the value that is meant, or put this in quotes if it is text",
			wording.Quote("&"+anchor[1]))
	case strings.Contains(problem, "incompatible YAML document"):
		return line, "only YAML 1.1 is read; remove the %YAML line"
	case strings.Contains(problem, "unknown escape character"):
		return line, `a backslash in double quotes starts an escape that YAML 1.1 does not have; remove it, or write \\ for a backslash`
	}
	return line, "this is not valid YAML: " + problem
}

// codeFence is what Markdown puts around a block of code.
const codeFence = "```"

// foreignLine looks for a line, up to the failing one, that is in another language than YAML.
func (d *diagnosis) foreignLine() (Problem, bool) {
	for _, l := range d.lines[:d.failing.index+1] {
		switch code := strings.TrimSpace(l.code); {
		case strings.HasPrefix(code, codeFence):
			const message = "this is a Markdown code fence, which was copied along with the YAML; keep only what is between the fences"
			return l.problem(message, d.removeFences()), true
		case strings.HasPrefix(code, "<<<<<<<"):
			return l.problem("this is the marker of a merge conflict; keep one side of it, and remove the markers", nil), true
		case strings.HasPrefix(code, "//"), strings.HasPrefix(code, "/*"):
			return l.problem("YAML has no comments that start with "+code[:2]+", even in a JSON file; start it with #, or remove it",
				nil), true
		}
	}
	return Problem{}, false
}

// removeFences returns the fix that removes code fences, or nil if more than those is wrong.
func (d *diagnosis) removeFences() *finding.Fix {
	fix := &finding.Fix{Title: "Remove the code fences", Safe: true}
	for _, l := range d.lines {
		if strings.HasPrefix(strings.TrimSpace(l.code), codeFence) {
			fix.Edits = append(fix.Edits, finding.Edit{Start: l.start, End: textline.Next(d.text, l.start)})
		}
	}
	text, err := finding.Apply(d.text, fix.Edits)
	if err == nil {
		_, _, err = d.parse(text)
	}
	// More than one pair of fences holds more than one document.
	if err != nil || len(fix.Edits) > 2 {
		return nil
	}
	return fix
}
