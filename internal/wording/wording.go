// Package wording puts counts, lists and a user's own text into messages.
package wording

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Quote returns a user's text in quotes for a message, cut short if it is
// long and with control characters escaped.
func Quote(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) > longest {
		text = fmt.Sprintf("%.*s…", longest, text)
	}
	return strconv.Quote(text)
}

// Label returns a name from a document as it stands if that is safe to print,
// and otherwise as [Quote] does.
func Label(name string) string {
	if name == "" || len(name) > 40 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+-_") != "" {
		return Quote(name)
	}
	return name
}

// Count returns "1 error" or "2 errors". The noun's plural has to end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins items with commas, and the last with a conjunction: "0, 2 or 4".
func List(items []string, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

// All is [List] with "and", for values that word themselves.
func All[T fmt.Stringer](values []T) string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = value.String()
	}
	return List(items, "and")
}
