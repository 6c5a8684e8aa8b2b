package check

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// maxEmbedded is the most documents that are checked in one manifest.
const maxEmbedded = 256

// Manifest is a file that carries documents as values: Kubernetes ConfigMaps,
// among other objects or alone, or the values of Mokka's Helm chart. Its
// findings and fixes are at the outer file's lines and columns.
type Manifest struct {
	source profile.Source
	text   string
	// parts are the documents inside. releases are the chart values that have no profile among them.
	parts    []*part
	releases []*release
	// faults are errors in the outer YAML, and notes say what of it is not checked.
	// Both have offsets but no lines yet.
	faults, notes []finding.Finding
	// unparsed has a note for each of the file's own documents that does not parse
	// and shows no sign of ours. They matter only beside a document that does.
	unparsed []finding.Finding
	// nodes counts those of the outer YAML.
	nodes int
}

var manifestKey = lazy.Regexp(`kind["']?\s*:\s*["']?ConfigMap\b|(customConfig|gpuInstances|failureInjection|dynamicMetrics)["']?\s*:`)

// OpenManifest returns the documents inside a file, or nil if it is no manifest.
func OpenManifest(source profile.Source) *Manifest {
	text, _, err := profile.ReadText(source.Data)
	m, isManifest := &Manifest{source: source, text: text}, false
	if tooLarge := len(source.Data) > profile.MaxDocumentBytes; tooLarge || err != nil {
		if !mentions(text, "ConfigMap", "customConfig", "gpuInstances", "failureInjection", "dynamicMetrics") || !mentionsOurKeys(text) {
			return nil
		}
		m.faults = profile.Parse("", source).Findings
		if tooLarge {
			m.faults = []finding.Finding{limitAt(0, "the file is larger than 1 MiB, the limit, so none of it is checked; split it")}
		}
		return m
	}
	for base, chunk := range yamlDocuments(text) {
		withinLimits := !m.overfull() && m.nodes <= profile.MaxNodes
		if withinLimits && (mentions(chunk, "ConfigMap", "customConfig") || chart.MayHoldValues(chunk)) {
			isManifest = m.read(base, chunk) || isManifest
		}
	}
	if !isManifest {
		return nil
	}
	if m.overfull() {
		m.faults = append(m.faults, limitAt(m.lastBase(), "the file holds more than %d documents, the limit; split it", maxEmbedded))
	}
	return m
}

func (m *Manifest) overfull() bool { return len(m.parts)+len(m.releases)+len(m.faults) > maxEmbedded }

func (m *Manifest) lastBase() int {
	if len(m.parts) == 0 {
		return 0
	}
	return m.parts[len(m.parts)-1].base
}

// mentionsOurKeys reports whether text that cannot be parsed has a key of our documents.
func mentionsOurKeys(text string) bool {
	return mentions(text, "driver_version:", `driver_version"`, `driver_version\"`, "device_defaults", "nvml_profile", "cliques",
		"overrides.yaml:", "gpuInstances", "failureInjection", "dynamicMetrics")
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
	doc := profile.Parse("", profile.Source{Name: outerName, Data: []byte(chunk)})
	if m.nodes += doc.Nodes; m.nodes > profile.MaxNodes && m.nodes > doc.Nodes {
		m.faults = append(m.faults, tooManyNodes(base))
		return true
	}
	if doc.Root == nil {
		return m.readUnparsed(base, doc)
	}
	comments := silences{}
	comments.read(doc)
	for values := range chart.Find(doc.Root) {
		isManifest = true
		if m.addRelease(&release{Values: values, base: base, silences: comments}); m.overfull() {
			break
		}
	}
	for n := range doc.Root.All() {
		if n.Name != "kind" || n.Value != "ConfigMap" {
			continue
		}
		isManifest = true
		if data := n.Parent.Get("data"); data != nil {
			for _, value := range data.Children {
				m.addData(base, value)
			}
		}
	}
	return isManifest
}

// readUnparsed is read for a document with a syntax error, such as a chart's template.
func (m *Manifest) readUnparsed(base int, doc *profile.Document) (isManifest bool) {
	for _, line := range textline.All(doc.Text) {
		if at := manifestKey().FindStringIndex(line); at != nil && !strings.Contains(line[:at[0]], "#") {
			isManifest = true
		}
	}
	fault := (&part{base: base}).translate(doc.Findings[0])
	note := notCheckedAt(fault.Start.Offset, "this part of the file is not valid YAML, so it is not checked; render it if it is a template")
	switch {
	case !isManifest || !mentionsOurKeys(doc.Text):
		m.unparsed = append(m.unparsed, note)
	case strings.Contains(doc.Text, "{{"):
		m.notes, m.unparsed = append(m.notes, note), append(m.unparsed, note)
	default:
		m.faults = append(m.faults, fault)
	}
	return isManifest
}

func (m *Manifest) addRelease(r *release) {
	// An alias of a whole block of values is checked at its anchor.
	if r.Borrowed() || r.Idle() {
		return
	}
	if custom := r.Custom(); custom != nil {
		r.profile = newPart(custom)
		r.profile.base, r.profile.release = r.profile.base+r.base, r
		m.addPart(r.profile, custom, profile.KindProfile)
		return
	}
	m.releases = append(m.releases, r)
}

// addData adds the document that a value of a ConfigMap holds, if it is of one of our kinds.
func (m *Manifest) addData(base int, n *profile.Node) {
	if n.ShadowedBy != nil || m.overfull() || strings.TrimSpace(n.Value) == "" && len(n.Children) == 0 {
		return
	}
	p := newPart(n)
	p.base += base
	kind, sure := Detect(profile.Source{Name: n.Name, Data: []byte(p.text)})
	switch {
	case slices.ContainsFunc(m.parts, func(other *part) bool { return other.base == p.base }): // an alias
	case sure:
		m.addPart(p, n, kind)
	case chart.IsOperatorProfile(n):
		m.addPart(p, n, profile.KindProfile)
	case chart.KindByName(n.Name) != "" && len(m.notes) < maxPerRule:
		m.notes = append(m.notes, notCheckedAt(base+n.KeySpan().Start.Offset,
			"%s is named like one of Mokka's documents but does not read like one, so it is not checked", wording.Quote(n.Name)))
	}
}

func (m *Manifest) addPart(p *part, n *profile.Node, kind profile.Kind) {
	p.node, p.kind, p.key, p.name = n, kind, n.Name, strconv.Itoa(len(m.parts))
	m.parts = append(m.parts, p)
}

func findingAt(offset int, rule string, severity finding.Severity, message string) finding.Finding {
	at := finding.Position{Offset: offset}
	return finding.Finding{Span: finding.Span{Start: at, End: at}, Rule: rule, Severity: severity, Mokka: finding.Accepts, Message: message}
}

func limitAt(offset int, format string, args ...any) finding.Finding {
	return findingAt(offset, ruleid.Limit, finding.Error, fmt.Sprintf(format, args...))
}

func notCheckedAt(offset int, format string, args ...any) finding.Finding {
	return findingAt(offset, ruleid.NotChecked, finding.Hint, fmt.Sprintf(format, args...))
}

// tooManyNodes ends the work on a file whose documents are each within the limit.
func tooManyNodes(offset int) finding.Finding {
	return limitAt(offset, "with aliases expanded the file's documents have more than %d nodes in all, the limit, "+
		"so none from here on is checked; split it", profile.MaxNodes)
}

// tooManyChanges is tooManyNodes where chart values add to the work.
func tooManyChanges(offset int) finding.Finding {
	return limitAt(offset, "counted again for each key that the chart sets in them and for its topology, "+
		"the file's documents have more than %d nodes, the limit, so none from here on is checked; "+
		"split the file, or set those keys in the profile itself", profile.MaxNodes)
}

// Empty reports whether the manifest holds nothing that can be checked.
// [Manifest.Check] may still say what it passes over.
func (m *Manifest) Empty() bool { return len(m.parts)+len(m.releases)+len(m.faults) == 0 }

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
