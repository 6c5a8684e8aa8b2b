package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Unpack returns the manifest's documents as files of their own, named after
// their keys, and reports whether those are all. They are not if a part of the
// manifest is a template, has a syntax error or is past a limit. A profile from
// Helm values is as the chart would serve it.
func (m *Manifest) Unpack() (inputs []Input, whole bool) {
	inputs, whole = m.inputs(), len(m.unparsed)+len(m.faults) == 0
	budget := profile.MaxNodes
	for i := range inputs {
		r := m.releaseOf(inputs[i])
		m.extract(&inputs[i])
		if r != nil && (budget < 0 || !r.serve(&inputs[i], &budget)) {
			whole = false
		}
	}
	return inputs, whole
}

// extract gives an input's documents their own names and their text as it is written.
func (m *Manifest) extract(in *Input) {
	for _, kind := range profile.Kinds() {
		if source := in.Source(kind); source.Name != "" {
			p := m.named(source.Name)
			if *source = (profile.Source{Name: p.key, Data: []byte(textOf(p.node))}); p.release != nil {
				source.Name += ".yaml"
			}
		}
	}
}

// serve applies the values to their profile, and reports whether it could, within a
// budget of nodes to read. A profile that does not load is left as it is.
func (r *release) serve(in *Input, budget *int) bool {
	if topology := r.Topology(); topology != "" {
		in.Topology = profile.Source{Name: "topology.yaml", Data: []byte(topology)}
	}
	board := profile.Load(in.Profile, profile.Source{})
	if *budget -= board.Doc.Nodes; board.Profile == nil {
		return true
	}
	plan := r.Serve(board)
	if *budget -= plan.Cost(); *budget < 0 {
		return false
	}
	text, err := plan.Text()
	if err == nil {
		in.Profile.Data = []byte(text)
	}
	return err == nil || !board.Loads()
}

// Rewrite returns the file with its one profile replaced by what edit makes of it.
// edit gets the documents as they are written, without the changes of any chart values.
func (m *Manifest) Rewrite(edit func(Input) (string, error)) (profile.Source, error) {
	inputs := slices.DeleteFunc(m.inputs(), func(in Input) bool { return in.Profile.Name == "" })
	if len(inputs) != 1 {
		return m.source, fmt.Errorf("%s holds %s, but has to hold one", m.source.Name, wording.Count(len(inputs), "profile"))
	}
	p := m.named(inputs[0].Profile.Name)
	if p.node.Type != profile.String || p.node.Borrowed() {
		return m.source, fmt.Errorf("the profile in %s is a block or an alias; write it as text after a |", m.source.Name)
	}
	m.extract(&inputs[0])
	text, err := edit(inputs[0])
	if err != nil || text == p.node.Value {
		return m.source, err
	}
	whole, err := finding.Apply(m.text, []finding.Edit{p.replacement(text)})
	_, encoding, _ := profile.ReadText(m.source.Data)
	return profile.Source{Name: m.source.Name, Data: encoding.Bytes(whole)}, err
}

// replacement returns the edit of the outer file that gives the part another text.
// Text after | keeps its header and its indentation, and any other is put in quotes.
func (p *part) replacement(text string) finding.Edit {
	doc, span := p.node.Document(), p.node.Span()
	if p.offsets != nil {
		return finding.Edit{Start: p.base, End: p.base + span.End.Offset - span.Start.Offset, Text: quoted(text)}
	}
	start := textline.Next(doc.Text, span.Start.Offset)
	// The value may be indented itself, which its first line shows.
	content := strings.TrimLeft(p.node.Value, "\n")
	margin := strings.Repeat(" ", p.margin-(len(content)-len(strings.TrimLeft(content, " "))))
	written := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range written {
		if line != "" {
			written[i] = margin + line
		}
	}
	return finding.Edit{Start: p.base, End: p.base + span.End.Offset - start, Text: strings.Join(written, doc.Newline())}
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
	outer, span := n.Document().Text, n.Span()
	margin := strings.Repeat(" ", span.Start.Column-1)
	for line := range strings.Lines(outer[textline.Next(outer, n.KeySpan().Start.Offset):textline.Next(outer, span.End.Offset)]) {
		text.WriteString(strings.TrimPrefix(line, margin))
	}
	return text.String()
}
