package profile

import (
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var parserMessage = regexp.MustCompile(`(?s)^(?:.*?yaml: )?(?:line (\d+): )?(.*)`)

// splitParserError returns the line that the parser names, or 1, and its complaint.
func splitParserError(err error) (line int, problem string) {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	return max(line, 1), parts[2]
}

// reportSyntax reports a parser's error on the line to mend. The parser names
// the line where the enclosing block starts, so look for the shortest run of
// lines that draws the same error.
func (d *Document) reportSyntax(err error) {
	line, problem := splitParserError(err)
	starts := d.lines.starts
	index := sort.Search(len(starts), func(i int) bool {
		cut := yaml.Unmarshal([]byte(d.Text[:nextLine(d.Text, starts[i])]), new(yaml.Node))
		return cut != nil && cut.Error() == err.Error()
	})
	if index == len(starts) {
		index = min(line, len(starts)) - 1
	}
	text := d.Text[starts[index]:lineEnd(d.Text, starts[index])]
	span := d.Span(starts[index]+len(text)-len(strings.TrimLeft(text, " ")), starts[index]+len(text))
	if strings.Contains(problem, "exceeded max depth") {
		d.report(RuleLimit, span, "", "values are nested more than "+strconv.Itoa(maxDepth)+" levels deep, the limit; flatten them")
		return
	}
	d.report(RuleSyntax, span, "", "this is not valid YAML: "+problem)
}
