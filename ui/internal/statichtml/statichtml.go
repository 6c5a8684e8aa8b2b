// Package statichtml writes go-app's elements as HTML from which a browser
// builds the same DOM as go-app would.
//
// go-app's own HTML will not do. It is indented, which shows in a <pre>; its
// attributes are quoted as Go strings and in no fixed order; and it drops the
// value "true", which ARIA needs.
package statichtml

import (
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Render returns an element's HTML. The same element always gives the same bytes.
func Render(element app.UI) string {
	var out strings.Builder
	afterStartTag := false
	for rest := app.HTMLString(element); rest != ""; {
		// Text is escaped, so the next "<" starts a tag.
		text, tag, _ := strings.Cut(rest, "<")
		isEndTag := strings.HasPrefix(tag, "/")
		if !afterStartTag || !isEndTag {
			text = unindent(text)
		}
		tag, rest = readTag(tag)
		out.WriteString(text + "<" + tag + ">")
		name, _, _ := strings.Cut(tag, " ")
		afterStartTag = !isEndTag && !slices.Contains([]string{"input", "hr", "br", "img"}, name)
	}
	return out.String()
}

// unindent removes the line breaks and indentation that go-app puts around the children of an element that has several.
func unindent(text string) string {
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		text = text[:end]
	}
	return strings.TrimLeft(text, "\n ")
}

// readTag returns the inside of the tag whose "<" comes before text, and what follows the tag.
func readTag(text string) (tag, rest string) {
	end := strings.IndexAny(text, " >")
	parts := []string{text[:end]}
	for rest = text[end:]; rest[0] == ' '; {
		end = 1 + strings.IndexAny(rest[1:], " =>")
		name, value := rest[1:end], ""
		if rest = rest[end:]; rest[0] == '=' {
			// go-app has quoted the value with strconv, so neither call fails.
			quoted, _ := strconv.QuotedPrefix(rest[1:])
			value, _ = strconv.Unquote(quoted)
			rest = rest[1+len(quoted):]
		} else if strings.HasPrefix(name, "aria-") {
			value = "true"
		}
		if value != "false" || !slices.Contains(booleans, name) {
			parts = append(parts, name+`="`+html.EscapeString(value)+`"`)
		}
	}
	slices.Sort(parts[1:])
	return strings.Join(parts, " "), rest[1:]
}

// booleans are the attributes that hold whenever they are there, even as "false".
var booleans = []string{"checked", "disabled", "hidden", "multiple", "open", "readonly", "selected"}
