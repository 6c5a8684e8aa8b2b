package smi

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// writer prints items as text or XML.
type writer interface {
	// has says whether an item appears in this form.
	has(*item) bool
	row(t *target, depth int, i *item, v value)
	// group prints a group with its members.
	group(t *target, depth int, i *item)
}

// write takes each reading as its turn comes, and none that is not shown.
func (t *target) write(w writer, depth int, items []item) {
	for n := range items {
		switch i := &items[n]; {
		case i.absent.covers(t.release), i.shown != nil && !i.shown(t):
		case i.about != nil:
			i.about.write(w, depth, i.items)
		case i.expand != nil:
			t.write(w, depth, i.expand(t))
		case w.has(i):
			var v value
			if i.value.take != nil {
				v = i.value.take(t)
			}
			if i.group && v.ok() {
				w.group(t, depth, i)
			} else {
				w.row(t, depth, i, v)
			}
		}
	}
}

type textWriter struct {
	// labelWidth is the room before the colon of a row.
	labelWidth int
}

func (textWriter) has(i *item) bool { return i.label != "" || i.flat }

func (w textWriter) row(t *target, depth int, i *item, v value) {
	indent := 4 * (depth + i.indent)
	t.print(spaces(indent))
	t.print(i.label)
	t.print(spaces(w.labelWidth - indent - len(i.label)))
	t.print(": ")
	t.show(v, v.String())
	t.print("\n")
}

func (w textWriter) group(t *target, depth int, i *item) {
	inner := textWriter{cmp.Or(i.labelWidth, w.labelWidth)}
	switch {
	case i.flat:
		t.write(inner, depth, i.items)
	case len(i.items) == 0:
		w.row(t, depth, i, i.value.take(t).with("None", ""))
	default:
		t.print(spaces(4 * depth))
		t.line(i.label)
		t.write(inner, depth+1, i.items)
	}
}

type xmlWriter struct{}

var xmlEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", `"`, "&quot;", "'", "&apos;")

// escapeXML also replaces what XML cannot hold at all, such as control characters and broken UTF-8.
func (s *session) escapeXML(text string) string {
	if s.quirks.unescapedXML {
		return text
	}
	return xmlEscaper.Replace(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return utf8.RuneError
		}
		return r
	}, text))
}

func (xmlWriter) has(i *item) bool { return i.tag != "" }

func (xmlWriter) row(t *target, depth int, i *item, v value) {
	text := v.String()
	if i.bare {
		text = strings.TrimPrefix(text, "0x")
	}
	if i.escaped && t.quirks.unescapedXML {
		text = xmlEscaper.Replace(text)
	} else {
		text = t.escapeXML(text)
	}
	t.line(strings.Repeat("\t", depth)+"<"+i.tag+">{}</"+i.tag+">", v.as(text))
}

func (w xmlWriter) group(t *target, depth int, i *item) {
	tabs := strings.Repeat("\t", depth)
	t.line(tabs + "<" + i.tag + ">")
	if len(i.items) == 0 && i.none != "" {
		t.line(tabs + "\t" + i.none)
	}
	t.write(w, depth+1+i.indent, i.items)
	t.line(tabs + "</" + i.tag + ">")
}
