package profile

import "slices"

// keptTable returns a copy of the board's MIG table if source is the same file
// and drew no finding, or else nil. The copy is for the next board's findings,
// since a table is checked against its profile.
func (b *Board) keptTable(source Source) *Document {
	if b == nil || len(b.rows) == 0 || len(b.Table.Findings) > 0 || b.Table.Name != source.Name ||
		b.Table.Encoding != UTF8 || b.Table.Text != string(source.Data) {
		return nil
	}
	doc := *b.Table
	doc.Root = b.Table.Root.copyTo(&doc, nil)
	return &doc
}

func (n *Node) copyTo(doc *Document, parent *Node) *Node {
	twin := *n
	twin.doc, twin.Parent, twin.Children = doc, parent, slices.Clone(n.Children)
	for i, child := range n.Children {
		twin.Children[i] = child.copyTo(doc, &twin)
	}
	for _, child := range twin.Children {
		if child.ShadowedBy != nil {
			child.ShadowedBy = twin.Children[slices.Index(n.Children, child.ShadowedBy)]
		}
	}
	return &twin
}
