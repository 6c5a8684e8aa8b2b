// Package assist computes the editor's completions and hover text from the format.
package assist

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/keyfacts"
	"github.com/boardsmith-dev/boardsmith/schema"
)

// Tip is what the editor shows over the bytes from From up to To.
type Tip struct {
	From, To int
	Title    string
	Lines    []string
}

// Hover describes the key or scalar at a byte offset of the document's text.
func Hover(doc *profile.Document, offset int) (Tip, bool) {
	for n := range doc.Root.All() {
		if n.Key == nil || n.Parent == nil || n.Parent.Borrowed() {
			continue
		}
		span := n.KeySpan()
		if scalar := n.Type != profile.Block && n.Type != profile.List; scalar && offset >= n.Site().Start.Offset {
			span = n.Site()
		}
		if span.Start.Offset <= offset && offset <= span.End.Offset && span.Start != span.End {
			return describe(n, span.Start.Offset, span.End.Offset), true
		}
	}
	return Tip{}, false
}

func describe(n *profile.Node, from, to int) Tip {
	key := n.Key
	if key.Name == "" {
		key = key.Parent
	}
	tip := Tip{From: from, To: to, Title: key.Name + ": " + keyfacts.Type(key)}
	if number, ok := n.Float(); ok {
		if converted := Convert(number, n.Key.Unit); converted != "" {
			tip.Lines = append(tip.Lines, "= "+converted)
		}
	}
	tip.Lines = append(tip.Lines, Explain(key)...)
	return tip
}

// Explain returns a key's description and then, if there are any, the facts
// about its values.
func Explain(key *profile.Key) []string {
	facts := append(keyfacts.Values(key), keyfacts.Status(key))
	if strings.HasPrefix(key.Path(), "devices[]") {
		facts = append(facts, keyfacts.Merge(key))
	}
	lines := []string{schema.Description(key), strings.Join(strings.Fields(strings.Join(facts, " ")), " ")}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Convert returns a number in the unit that people think in, such as "80 GiB"
// for bytes, or "" if its own unit is that.
func Convert(number float64, unit string) string {
	in := func(divisor float64, name string) string {
		return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(number/divisor, 'f', 3, 64), "0"), ".") + " " + name
	}
	switch unit {
	case "bytes":
		return in(1<<30, "GiB") + " (" + in(1<<20, "MiB") + ")"
	case "MiB":
		return in(1<<10, "GiB")
	case "mW", "mW/s", "mJ", "ms":
		return in(1e3, unit[1:])
	case "µs":
		return in(1e6, "s")
	case "MB/s":
		return in(1e3, "GB/s")
	case "PCI id":
		id := uint64(max(number, 0))
		return fmt.Sprintf("id 0x%04X, vendor 0x%04X", id>>16, id&0xFFFF)
	}
	return ""
}
