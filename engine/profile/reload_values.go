package profile

import (
	"reflect"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// decodeAfter returns a decoder of doc that gives the library only the entries
// that differ from the board's. The others keep the values that it gave them before.
func (b *Board) decodeAfter(doc *Document) func([]byte, *Profile) error {
	return func(text []byte, values *Profile) error {
		if b != nil && b.decoded != nil && b.Doc.separable() && doc.separable() {
			*values = *b.decoded
			before, now := section{b.Doc.Root, 0, len(b.Doc.Text)}, section{doc.Root, 0, len(doc.Text)}
			changed := changes(before, now, reflect.ValueOf(values).Elem())
			start, end, newEnd := differing(b.Doc.Text, doc.Text)
			// Anchors, aliases and tags reach beyond their entry.
			linked := strings.ContainsAny(changed+b.Doc.Text[start:end]+doc.Text[start:newEnd], "&*!")
			if !linked && lenient([]byte(changed), values) == nil {
				return nil
			}
			*values = Profile{}
		}
		return lenient(text, values)
	}
}

// separable reports whether the document's entries can be decoded apart. What
// the library makes of a byte order mark within the text depends on its offset.
func (d *Document) separable() bool {
	return d.Loads() && d.Rest == nil && !strings.Contains(bom.Trim(d.Text), bom.Mark)
}

// section is a value with all the lines up to the next one's key.
type section struct {
	node     *Node
	from, to int
}

func (s section) text() string { return s.node.doc.Text[s.from:s.to] }

// members divides a block into its entries, unless one of them could mean
// something else without the others.
func (s section) members() (members []section) {
	if n := s.node; n == nil || n.Type != Block || n.Flow || n.aliased || n.Borrowed() {
		return nil
	}
	text := s.node.doc.Text
	for i, n := range s.node.Children {
		from := textline.Start(text, n.lead)
		if n.merged || n.ShadowedBy != nil || n.Key != nil && n.Key.Name != n.Name || strings.Trim(text[from:n.lead], " ") != "" {
			return nil
		}
		if members = append(members, section{n, from, s.to}); i > 0 {
			members[i-1].to = from
		}
	}
	return members
}

// changes returns the text of now, less the entries that are as before. value
// is what before was decoded to, and is cleared of all but those.
func changes(before, now section, value reflect.Value) string {
	old, members := before.members(), now.members()
	// What a pointer leads to is shared with the earlier board, and so is replaced whole.
	if value.Kind() != reflect.Struct || old == nil || members == nil {
		value.SetZero()
		return now.text()
	}
	named := make(map[string]section, len(old))
	for _, was := range old {
		named[was.node.Name] = was
	}
	var text strings.Builder
	text.WriteString(now.node.doc.Text[now.from:members[0].from])
	for _, member := range members {
		was, found := named[member.node.Name]
		delete(named, member.node.Name)
		switch {
		case found && was.text() == member.text():
		case member.isRead():
			text.WriteString(changes(was, member, value.FieldByIndex(member.node.Key.field)))
		default:
			text.WriteString(member.text())
		}
	}
	for _, gone := range named {
		if gone.isRead() {
			value.FieldByIndex(gone.node.Key.field).SetZero()
		}
	}
	return text.String()
}

func (s section) isRead() bool { return s.node.Key != nil && s.node.Key.Status == Read }
