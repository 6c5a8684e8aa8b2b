// Package report writes findings for people and for CI systems.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
)

// Report is the outcome of checking some files.
type Report struct {
	Findings []finding.Finding
	// Texts holds the text of each file that was read, by name.
	Texts map[string]string
	// Files is how many were checked, and Fixed how many fixes were made first.
	Files, Fixed int
	// Fixable is how many fixes --fix would make, or Uncounted.
	Fixable int
	// Color lets the text format use a terminal's colours.
	Color bool
}

// Uncounted stands for some fixes, where counting them would take too long.
const Uncounted = -1

// Formats lists the formats by name.
func Formats() []string { return []string{"text", "json", "github", "sarif"} }

// Write writes the report in one of the formats.
func (r *Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return writeJSON(w, struct {
			Findings []finding.Finding `json:"findings"`
		}{append([]finding.Finding{}, r.Findings...)})
	case "sarif":
		return writeJSON(w, r.sarif())
	case "github":
		_, err := io.WriteString(w, r.annotations())
		return err
	}
	_, err := io.WriteString(w, r.text())
	return err
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Printable returns text with everything escaped that a terminal would act on
// or hide.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			out.WriteString(text[:size])
		} else {
			escaped := strconv.Quote(text[:size])
			out.WriteString(escaped[1 : len(escaped)-1])
		}
		text = text[size:]
	}
	return out.String()
}

// Escaping returns a writer that makes each write printable, but for its line breaks and tabs.
func Escaping(w io.Writer) io.Writer { return escaping{w} }

type escaping struct{ io.Writer }

func (e escaping) Write(data []byte) (int, error) {
	var out strings.Builder
	for rest := string(data); rest != ""; {
		end := strings.IndexAny(rest, "\n\t")
		if end < 0 {
			out.WriteString(Printable(rest))
			break
		}
		out.WriteString(Printable(rest[:end]) + rest[end:end+1])
		rest = rest[end+1:]
	}
	if _, err := io.WriteString(e.Writer, out.String()); err != nil {
		return 0, err
	}
	return len(data), nil
}

// annotations returns GitHub Actions workflow commands.
func (r *Report) annotations() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	levels := map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Hint: "notice"}
	var out strings.Builder
	for _, f := range r.Findings {
		file := property.Replace(Printable(filepath.ToSlash(f.File)))
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d", levels[f.Severity], file, f.Start.Line, f.End.Line)
		// GitHub takes columns only within one line.
		if f.Start.Line == f.End.Line {
			fmt.Fprintf(&out, ",col=%d,endColumn=%d", f.Start.Column, f.End.Column)
		}
		message := Printable(f.Message)
		for _, related := range f.Related {
			message += "\n" + place(related.Span) + ": " + Printable(related.Message)
		}
		fmt.Fprintf(&out, ",title=%s::%s\n", f.Rule, data.Replace(message))
	}
	return out.String()
}

func place(span finding.Span) string {
	return fmt.Sprintf("%s:%d:%d", Printable(span.File), span.Start.Line, span.Start.Column)
}
