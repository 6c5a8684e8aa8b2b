package docs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

var (
	setupComment = regexp.MustCompile(`(?s)^<!-- setup:(.*?)-->`)
	fileComment  = regexp.MustCompile(`^<!-- file: (\S+) -->`)
	exitsComment = regexp.MustCompile(`#.*\bexits (\d+)$`)
)

// script is a page's examples as bash, each on the line that it has in the page.
type script struct {
	lines []string
	// outputs holds what the page says is printed, by the line of the command.
	outputs map[int]string
}

// put adds commands at a line. Fences and comments leave room for all of them.
func (s *script) put(line int, commands string) {
	for len(s.lines) < line-1 {
		s.lines = append(s.lines, "")
	}
	s.lines = append(s.lines, strings.Split(strings.TrimSuffix(commands, "\n"), "\n")...)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (p page) script() script {
	s, saveAs := script{outputs: map[int]string{}}, ""
	for _, n := range p.nodes {
		switch n := n.(type) {
		case *ast.HTMLBlock:
			comment := p.content(n)
			if n.HasClosure() {
				comment += string(n.ClosureLine.Value(p.source))
			}
			if m := setupComment.FindStringSubmatch(comment); m != nil {
				s.put(p.line(n), m[1])
			} else if m := fileComment.FindStringSubmatch(comment); m != nil {
				saveAs = m[1]
			}
		case *ast.FencedCodeBlock:
			switch {
			case n.Lines().Len() == 0:
			case saveAs != "":
				s.put(p.line(n), "printf %s "+quote(p.content(n))+" > "+quote(saveAs))
				saveAs = ""
			case n.Info != nil:
				s.addBlock(strings.Fields(string(n.Info.Value(p.source))), p.line(n), p.content(n))
			}
		}
	}
	return s
}

func (s *script) addBlock(info []string, line int, content string) {
	shell := slices.Contains([]string{"sh", "bash", "shell"}, info[0])
	runs := len(info) == 1 || !strings.HasPrefix(info[1], "needs-")
	switch {
	case shell && runs:
		for command := range strings.Lines(content) {
			command = strings.TrimSuffix(command, "\n")
			if m := exitsComment.FindStringSubmatch(command); m != nil {
				command = "exits " + m[1] + " " + quote(command)
			}
			s.put(line, command)
		}
	case shell:
		s.put(line, `"$BASH" -n -c `+quote(strings.TrimSuffix(content, "\n")))
	case info[0] == "console" && runs:
		s.addSession(line, content)
	}
}

func (s *script) addSession(line int, content string) {
	prompt := 0
	for text := range strings.Lines(content) {
		if command, ok := strings.CutPrefix(text, "$ "); ok {
			prompt, s.outputs[line] = line, ""
			s.put(line, fmt.Sprintf("shows %d %s", line, quote(strings.TrimSpace(command))))
		} else {
			s.outputs[prompt] += text
		}
		line++
	}
}

var lineEndSpace = regexp.MustCompile(`(?m)[ \t]+$`)

// matches reports whether got is what a page shows. Editors drop the spaces
// at the ends of lines, so those do not count.
func matches(shown, got string) bool {
	tidy := func(text string) string { return strings.Trim(lineEndSpace.ReplaceAllString(text, ""), "\n") + "\n" }
	pattern := ""
	for line := range strings.Lines(tidy(shown)) {
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(tidy(got))
}
