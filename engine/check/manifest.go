package check

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// maxEmbedded is the most documents that are checked in one manifest.
const maxEmbedded = 256

// Manifest is a file that carries documents as values: Kubernetes ConfigMaps,
// among other objects or alone, or Helm values with gpu.customConfig. Its
// findings and fixes are at the outer file's lines and columns.
type Manifest struct {
	source profile.Source
	text   string
	parts  []*part
	// faults are those of the outer YAML, with offsets but no lines yet.
	faults []finding.Finding
	// nodes counts those of the outer YAML.
	nodes int
	// skipped is set if one of the file's own documents could not be parsed.
	skipped bool
}

var manifestKey = lazy.Regexp(`kind["']?\s*:\s*["']?ConfigMap\b|customConfig["']?\s*:`)

// OpenManifest returns the documents inside a file, or nil if it is no manifest.
func OpenManifest(source profile.Source) *Manifest {
	text, _, err := profile.ReadText(source.Data)
	if err != nil || len(source.Data) > profile.MaxDocumentBytes {
		return nil
	}
	m, isManifest := &Manifest{source: source, text: text}, false
	for base, chunk := range yamlDocuments(text) {
		if len(m.parts)+len(m.faults) <= maxEmbedded && m.nodes <= profile.MaxNodes && (strings.Contains(chunk, "ConfigMap") || strings.Contains(chunk, "customConfig")) {
			isManifest = m.read(base, chunk) || isManifest
		}
	}
	if !isManifest {
		return nil
	}
	return m
}

// yamlDocuments yields each document of a stream and its offset.
func yamlDocuments(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for offset, line := range textline.All(text) {
			if isMarker(line) && line[0] == '-' && offset > start {
				if !yield(start, text[start:offset]) {
					return
				}
				start = offset
			}
		}
		yield(start, text[start:])
	}
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && (len(line) == 3 || line[3] == ' ' || line[3] == '\t')
}

// read takes the documents out of one of the file's own, and reports whether
// that is a ConfigMap or Helm values.
func (m *Manifest) read(base int, chunk string) (isManifest bool) {
	doc := profile.Parse("", profile.Source{Name: m.source.Name, Data: []byte(chunk)})
	if m.nodes += doc.Nodes; m.nodes > profile.MaxNodes && m.nodes > doc.Nodes {
		m.faults = append(m.faults, tooManyNodes(base))
		return true
	}
	if doc.Root == nil {
		m.skipped = true
		for _, line := range textline.All(chunk) {
			if at := manifestKey().FindStringIndex(line); at != nil && !strings.Contains(line[:at[0]], "#") {
				isManifest = true
			}
		}
		// A chart's template is no YAML until Helm has rendered it.
		if isManifest && !strings.Contains(chunk, "{{") && mentions(chunk, "driver_version", "device_defaults", "nvml_profile", "cliques") {
			outer := part{base: base}
			m.faults = append(m.faults, outer.translate(doc.Findings[0]))
		}
		return isManifest
	}
	for n := range doc.Root.All() {
		switch {
		case n.Name == "customConfig" && n.Parent.Name == "gpu":
			isManifest = true
			m.embed(base, n, profile.KindProfile)
		case n.Name == "kind" && n.Value == "ConfigMap":
			isManifest = true
			if data := n.Parent.Get("data"); data != nil {
				for _, value := range data.Children {
					m.embed(base, value, "")
				}
			}
		}
	}
	return isManifest
}

// embed adds the document that a value holds, if it is of one of our kinds.
func (m *Manifest) embed(base int, n *profile.Node, kind profile.Kind) {
	if n.ShadowedBy != nil || len(m.parts) > maxEmbedded || strings.TrimSpace(n.Value) == "" && len(n.Children) == 0 {
		return
	}
	p := newPart(n)
	p.base += base
	if kind == "" {
		var sure bool
		if kind, sure = Detect(profile.Source{Name: n.Name, Data: []byte(p.text)}); !sure {
			return
		}
	}
	if slices.ContainsFunc(m.parts, func(other *part) bool { return other.base == p.base }) {
		return // an alias
	}
	p.node, p.kind, p.key, p.name = n, kind, n.Name, strconv.Itoa(len(m.parts))
	if m.parts = append(m.parts, p); len(m.parts) > maxEmbedded {
		m.faults = append(m.faults, pastLimit(base+n.KeySpan().Start.Offset, "the file holds more than %d documents, the limit; split it", maxEmbedded))
	}
}

func pastLimit(offset int, format string, limit int) finding.Finding {
	at := finding.Position{Offset: offset}
	return finding.Finding{
		Span: finding.Span{Start: at, End: at}, Rule: ruleid.Limit, Severity: finding.Error, Mokka: finding.Accepts, Message: fmt.Sprintf(format, limit),
	}
}

// tooManyNodes ends the work on a file whose documents are each within the limit.
func tooManyNodes(offset int) finding.Finding {
	return pastLimit(offset, "with aliases expanded the file's documents have more than %d nodes in all, the limit, so none from here on is checked; split it", profile.MaxNodes)
}

// Empty reports whether the manifest holds nothing to check.
func (m *Manifest) Empty() bool { return len(m.parts)+len(m.faults) == 0 }

// inputs groups the documents. A profile gets the table that has its sibling's
// key, and the only profile of a file gets one document of each other kind.
func (m *Manifest) inputs() (inputs []Input) {
	profiles := slices.DeleteFunc(slices.Clone(m.parts), func(p *part) bool { return p.kind != profile.KindProfile })
	for _, p := range profiles {
		inputs = append(inputs, Input{Profile: p.source()})
	}
	for _, p := range m.parts {
		if p.kind == profile.KindProfile {
			continue
		}
		owner, distance := -1, math.MaxInt
		for i, candidate := range profiles {
			sibling := p.kind == profile.KindMIG && profile.SiblingTable(candidate.key) == p.key
			if apart := max(p.base-candidate.base, candidate.base-p.base); (sibling || len(profiles) == 1) && inputs[i].Source(p.kind).Name == "" && apart < distance {
				owner, distance = i, apart
			}
		}
		if owner < 0 {
			owner, inputs = len(inputs), append(inputs, Input{})
		}
		*inputs[owner].Source(p.kind) = p.source()
	}
	return inputs
}

// named returns the part that a source of inputs is called after.
func (m *Manifest) named(name string) *part {
	index, _ := strconv.Atoi(name)
	return m.parts[index]
}

// Check returns the findings of every document in the manifest.
func (m *Manifest) Check() []finding.Finding {
	all := slices.Clone(m.faults)
	nodes := 0
	for _, in := range m.inputs() {
		if nodes > profile.MaxNodes {
			all = append(all, tooManyNodes(m.named(cmp.Or(in.Profile.Name, in.Table.Name, in.Overrides.Name, in.Topology.Name)).base))
			break
		}
		result := Run(in)
		for _, doc := range result.Documents {
			nodes += doc.Nodes
		}
		for _, f := range result.Findings {
			fix, related := f.Fix, slices.Clone(f.Related)
			f = m.named(f.File).translate(f)
			for i := range related {
				related[i].Span = m.named(related[i].File).span(related[i].Span)
			}
			if f.Related = related; fix != nil {
				f.Fix = m.translateFix(fix, f.Rule == ruleid.Syntax)
			}
			all = append(all, f)
		}
	}
	locate := profile.Locator(m.source.Name, m.text)
	for i := range all {
		f := &all[i]
		f.Span = locate(f.Start.Offset, f.End.Offset)
		for j, related := range f.Related {
			f.Related[j].Span = locate(related.Start.Offset, related.End.Offset)
		}
		if f.Fix != nil {
			f.Fix.File = m.source.Name
		}
	}
	return finding.Sort(all)
}

// translateFix returns a fix to embedded documents as one to the manifest, or nil if it cannot be made there.
func (m *Manifest) translateFix(inner *finding.Fix, reindents bool) *finding.Fix {
	outer := m.named(inner.File).fix(inner, reindents)
	for _, change := range inner.Also {
		more := m.named(change.File).fix(&finding.Fix{Edits: change.Edits}, reindents)
		if outer == nil || more == nil {
			return nil
		}
		outer.Edits = append(outer.Edits, more.Edits...)
	}
	return outer
}

// Mend is [Mend] for the documents in the manifest. It returns the whole file.
func (m *Manifest) Mend() (profile.Source, int) {
	sources, fixed := fixAll([]profile.Source{m.source}, func(s []profile.Source) []finding.Finding {
		if again := OpenManifest(s[0]); again != nil {
			return again.Check()
		}
		return []finding.Finding{{Rule: ruleid.Syntax, Severity: finding.Error}}
	})
	return sources[0], fixed
}
