package check

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Unpack returns the manifest's documents as files of their own, named after
// their keys, and reports whether those are all. They are not if a part of the
// manifest is a template, has a syntax error or is past a limit.
func (m *Manifest) Unpack() (inputs []Input, whole bool) {
	inputs = m.inputs()
	for i := range inputs {
		for _, kind := range profile.Kinds() {
			if source := inputs[i].Source(kind); source.Name != "" {
				p := m.named(source.Name)
				if *source = (profile.Source{Name: p.key, Data: []byte(textOf(p.node))}); p.key == "customConfig" {
					source.Name += ".yaml"
				}
			}
		}
	}
	return inputs, !m.skipped && len(m.faults) == 0
}

// textOf returns a value as a document of its own: text as it is, and a block
// without its margin, so that it keeps its comments.
func textOf(n *profile.Node) string {
	switch {
	case n.Type == profile.String:
		return n.Value
	case len(n.Children) == 0:
		return ""
	case n.Flow || slices.ContainsFunc(slices.Collect(n.All()), (*profile.Node).Borrowed):
		return n.Copy().String()
	}
	var text strings.Builder
	key, span, number := n.KeySpan(), n.Span(), 0
	margin := strings.Repeat(" ", span.Start.Column-1)
	for line := range strings.Lines(n.Document().Text) {
		if number++; number > key.Start.Line && number <= span.End.Line {
			text.WriteString(strings.TrimPrefix(line, margin))
		}
	}
	return text.String()
}
