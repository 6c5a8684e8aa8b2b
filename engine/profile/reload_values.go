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
		if b != nil && b.decoded != nil && b.Doc.divisible() && doc.divisible() {
			*values = *b.decoded
			before, now := passage{b.Doc.Root, 0, len(b.Doc.Text)}, passage{doc.Root, 0, len(doc.Text)}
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

// divisible reports whether the document's entries can be decoded apart. What
// the library makes of a byte order mark within the text depends on its offset.
func (d *Document) divisible() bool {
	return d.Loads() && d.Rest == nil && !strings.Contains(bom.Trim(d.Text), bom.Mark)
}

// passage is a value with all the lines up to the next one's key.
type passage struct {
	node     *Node
	from, to int
}

func (e passage) text() string { return e.node.doc.Text[e.from:e.to] }

// members divides a block into its entries, unless one of them could mean
// something else without the others.
func (e passage) members() (members []passage) {
	if n := e.node; n == nil || n.Type != Block || n.Flow || n.aliased || n.Borrowed() {
		return nil
	}
	text := e.node.doc.Text
	for i, n := range e.node.Children {
		from := textline.Start(text, n.lead)
		if n.merged || n.ShadowedBy != nil || n.Key != nil && n.Key.Name != n.Name || strings.Trim(text[from:n.lead], " ") != "" {
			return nil
		}
		if members = append(members, passage{n, from, e.to}); i > 0 {
			members[i-1].to = from
		}
	}
	return members
}

// changes returns the text of now, less the entries that are as before. value
// is what before was decoded to, and is cleared of all but those.
func changes(before, now passage, value reflect.Value) string {
	old, members := before.members(), now.members()
	// What a pointer leads to is shared with the earlier board, and so is replaced whole.
	if value.Kind() != reflect.Struct || old == nil || members == nil {
		value.SetZero()
		return now.text()
	}
	named := make(map[string]passage, len(old))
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

func (e passage) isRead() bool { return e.node.Key != nil && e.node.Key.Status == Read }
