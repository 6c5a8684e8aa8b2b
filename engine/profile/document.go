package profile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/repair"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Source is a file's name and content. The zero Source stands for no file.
type Source struct {
	// Name is what findings call the file.
	Name string
	Data []byte
}

// Document is a YAML file read with the position of every value.
type Document struct {
	Name string
	Kind Kind
	// Text is the file as UTF-8, with its byte order mark and line endings.
	Text     string
	Encoding Encoding
	// Root is nil if the text cannot be parsed, and null if it is empty.
	Root *Node
	// Rest is where a second document starts, which nothing reads, or nil.
	Rest *finding.Span
	// Nodes is how many keys and values were read, with aliases expanded.
	Nodes int
	// Findings are the faults that loading found in this file.
	Findings []finding.Finding

	lines lineIndex
	// aliases are in written order.
	aliases []aliasUse
}

// Parse reads a document's syntax and matches its keys to those of a kind of
// document; with an empty kind, no key is matched. It does not check values.
func Parse(kind Kind, source Source) *Document {
	doc := &Document{Name: source.Name, Kind: kind, lines: newLineIndex("")}
	if len(source.Data) > MaxDocumentBytes {
		doc.report(ruleid.Limit, doc.Span(0, 0), "", "the file is larger than 1 MiB, the limit for a YAML document; "+
			"check that it is the right file")
		return doc
	}
	var err error
	doc.Text, doc.Encoding, err = ReadText(source.Data)
	doc.lines = newLineIndex(doc.Text)
	if err != nil {
		doc.report(ruleid.Syntax, doc.Span(len(doc.Text), len(doc.Text)), "", err.Error()+"; save it again as UTF-8")
		return doc
	}
	doc.parse()
	bind(doc.Root, Format(kind))
	return doc
}

func (d *Document) parse() {
	reader := repair.NewReader(d.Text)
	decoder := yaml.NewDecoder(reader)
	var first, second yaml.Node
	switch err := decoder.Decode(&first); {
	case errors.Is(err, io.EOF):
		d.Root = &Node{Type: Null, doc: d}
		return
	case err != nil:
		d.reportSyntax(reader, err)
		return
	}
	if d.Root = buildTree(d, first.Content[0]); d.Root == nil {
		return
	}
	err := decoder.Decode(&second)
	if empty := err == nil && second.Content[0].Tag == "!!null"; !empty && !errors.Is(err, io.EOF) {
		start := skipTrivia(d.Text, d.Root.end)
		rest := d.Span(start, textline.End(d.Text, start))
		d.Rest = &rest
	}
}

// bind gives each node the format's key for it.
func bind(n *Node, key *Key) {
	if n == nil || key == nil {
		return
	}
	n.Key = key
	if n.Type == List && key.Type == List || n.Type == Block && (key.Type == Block || key.Type == Map) {
		for _, child := range n.Children {
			bind(child, key.member(child.Name))
		}
	}
}

// Span returns the span between two byte offsets of Text.
func (d *Document) Span(start, end int) finding.Span {
	return finding.Span{File: d.Name, Start: d.lines.position(start), End: d.lines.position(end)}
}

// Loads reports whether nothing in the file refuses a load: neither Mokka's
// rules nor one of our limits.
func (d *Document) Loads() bool {
	return !slices.ContainsFunc(d.Findings, func(f finding.Finding) bool {
		return f.Mokka == finding.Refuses || f.Rule == ruleid.Limit
	})
}

func lenient[T any](text []byte, value *T) error { return sigsyaml.Unmarshal(text, value) }

func strict[T any](text []byte, value *T) error { return sigsyaml.UnmarshalStrict(text, value) }

// decode returns the document's values, or nil if it has none. A value of the
// wrong type is reported and left zero, so that the rest can be checked.
func decode[T any](d *Document, unmarshal func([]byte, *T) error) *T {
	if d.Root == nil {
		return nil
	}
	// A number such as .nan would stop the library before it decodes anything.
	text, err := finding.Apply(d.Text, d.checkTypes())
	if err != nil {
		return nil
	}
	value := new(T)
	if err := unmarshal([]byte(text), value); err != nil {
		if d.Loads() {
			d.reportUndecodable(fmt.Errorf("decoding: %w", err))
			return nil
		}
		if strings.HasPrefix(err.Error(), "error converting YAML to JSON") {
			return nil
		}
	}
	return value
}

// LoadTopology reads a cluster topology document. The topology is nil if the
// document cannot be parsed, and fit for use only if the document loads.
func LoadTopology(source Source) (*Topology, *Document) {
	doc := Parse(KindTopology, source)
	return decode(doc, lenient[Topology]), doc
}
