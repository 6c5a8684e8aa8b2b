package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// Select Graphic Rendition codes.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	cyan   = "1;36"
)

var severityColors = map[finding.Severity]string{finding.Error: red, finding.Warning: yellow, finding.Hint: cyan}

var verdicts = map[finding.Verdict]string{
	finding.Refuses:  "Mokka refuses the file",
	finding.Misreads: "Mokka loads the file, but not as written",
	finding.Accepts:  "Mokka takes this as written",
}

func (r *Report) paint(code, text string) string {
	if !r.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (r *Report) text() string {
	var out strings.Builder
	for _, f := range r.Findings {
		color, last := severityColors[f.Severity], f.Start.Line
		for _, related := range f.Related {
			last = max(last, related.Start.Line)
		}
		gutter := len(strconv.Itoa(last)) + 1
		where, severity := r.paint(bold, place(f.Span)+":"), r.paint(color, string(f.Severity)+":")
		fmt.Fprintf(&out, "%s %s %s %s\n", where, severity, Printable(f.Message), r.paint(faint, "["+f.Rule+"]"))
		out.WriteString(r.snippet(f.Span, gutter, "^", color))
		for _, related := range f.Related {
			fmt.Fprintf(&out, "%*s%s: note: %s\n", gutter+1, "", place(related.Span), Printable(related.Message))
			out.WriteString(r.snippet(related.Span, gutter, "-", faint))
		}
		if f.Severity != finding.Hint && f.Rule != ruleid.Limit {
			fmt.Fprintf(&out, "%*s = %s\n", gutter, "", verdicts[f.Mokka])
		}
		if f.Fix != nil {
			label := "fix: "
			if !f.Fix.Safe {
				label = "suggested fix: "
			}
			fmt.Fprintf(&out, "%*s = %s\n", gutter, "", r.paint(green, label+Printable(f.Fix.Title)))
		}
		out.WriteByte('\n')
	}
	return out.String() + r.summary()
}

// reach is how many bytes of a long line are shown on each side of a span's start.
const reach = 80

// snippet returns the line on which a span starts, and the span underlined.
func (r *Report) snippet(span finding.Span, gutter int, underline, color string) string {
	text, start := r.Texts[span.File], span.Start.Offset
	if start > len(text) {
		return ""
	}
	before, after := text[max(start-reach, 0):start], text[start:min(start+reach, len(text))]
	if i := strings.LastIndexAny(before, "\r\n"); i >= 0 || start <= reach {
		before = bom.Trim(before[i+1:])
	} else {
		before = "…" + strings.ToValidUTF8(before, "")
	}
	cut := ""
	if i := strings.IndexAny(after, "\r\n"); i >= 0 {
		after = after[:i]
	} else if start+reach < len(text) {
		for !utf8.RuneStart(text[start+len(after)]) && len(after) > reach-utf8.UTFMax {
			after = after[:len(after)-1]
		}
		cut = "…"
	}
	if before+after == "" {
		return ""
	}
	marked := after[:min(max(span.End.Offset-start, 0), len(after))]
	return fmt.Sprintf("%s %s\n%s %*s%s\n",
		r.paint(faint, fmt.Sprintf("%*d |", gutter, span.Start.Line)), Printable(before+after)+cut,
		r.paint(faint, fmt.Sprintf("%*s |", gutter, "")), cells(before), "", r.paint(color, strings.Repeat(underline, max(cells(marked), 1))))
}

// cells returns how wide text is on a terminal, once it is made printable.
func cells(text string) (count int) {
	for _, r := range Printable(text) {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			count += 2
		default:
			count++
		}
	}
	return count
}

func (r *Report) summary() string {
	var counts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Hint} {
		if n := finding.Count(r.Findings, severity); n > 0 {
			counts = append(counts, r.paint(severityColors[severity], wording.Count(n, string(severity))))
		}
	}
	if len(counts) == 0 {
		counts = []string{r.paint(green, "No findings")}
	}
	line := strings.Join(counts, ", ") + " in " + wording.Count(r.Files, "file") + "."
	unchecked := map[string]bool{}
	for _, f := range r.Findings {
		if f.Rule == ruleid.NotChecked {
			unchecked[f.File] = true
		}
	}
	if len(unchecked) > 0 {
		line += " Not checked in full: " + wording.Count(len(unchecked), "file") + "."
	}
	if r.Fixed > 0 {
		line = "Fixed " + wording.Count(r.Fixed, "finding") + ". " + line
	}
	return line + r.fixSummary() + "\n"
}

// fixSummary says what --fix would do, and what it would leave to the author.
func (r *Report) fixSummary() (text string) {
	problems, suggested := 0, 0
	for _, f := range r.Findings {
		if f.Severity == finding.Hint {
			continue
		}
		if problems++; f.Fix != nil && !f.Fix.Safe {
			suggested++
		}
	}
	switch {
	case r.Fixable == Uncounted:
		text = " --fix applies the safe fixes."
	case r.Fixable > problems:
		text = fmt.Sprintf(" %d can be fixed with --fix, counting those that come to light as it goes.", r.Fixable)
	case r.Fixable > 0:
		text = fmt.Sprintf(" %d can be fixed with --fix.", r.Fixable)
	}
	if suggested > 0 {
		text += " --fix leaves " + wording.Count(suggested, "suggestion") + " for you to judge."
	}
	return text
}
