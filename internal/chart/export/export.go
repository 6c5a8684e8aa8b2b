// Package export writes a board in the forms in which it is installed. Each is one
// file with the MIG table inside, since the chart mounts none beside a custom profile.
package export

import (
	"fmt"
	"iter"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// Format is a form in which a board is installed.
type Format string

// The formats.
const (
	// Profile is the profile alone.
	Profile Format = "profile"
	// Helm is values for Mokka's chart.
	Helm Format = "helm"
	// ConfigMap is what fake-gpu-operator reads.
	ConfigMap Format = "configmap"
)

// Formats lists the formats by name.
func Formats() []string { return []string{string(Profile), string(Helm), string(ConfigMap)} }

// FileName returns the name of the file for a board or node of some name.
func (f Format) FileName(name string) string {
	return name + map[Format]string{Helm: ".values", ConfigMap: ".configmap"}[f] + ".yaml"
}

// annotationLimit is the most that kubectl apply can record of an object, which it
// does in an annotation unless the server applies it.
const annotationLimit = 256 << 10

// unit is what one file installs.
type unit struct {
	// name is the ConfigMap's, release that of the Helm release, and fileName the file's.
	name, release, fileName string
	// text is the profile with its table, and values what it says.
	text   string
	values *profile.Profile
	// node is the one node that the file is for, or "" for any. domain has its clique.
	node   string
	domain *profile.Domain
}

// Board returns a board as one file. name is what Kubernetes is to call it.
func Board(board *profile.Board, format Format, name string) (profile.Source, error) {
	return BoardAs(board, format, name, format.FileName(name))
}

// BoardAs is [Board] for a file whose name is given, so that the command in its comment names it.
func BoardAs(board *profile.Board, format Format, name, fileName string) (profile.Source, error) {
	if err := fleet.CheckName(name); err != nil {
		return profile.Source{}, err
	}
	joined, err := inline(board)
	if err != nil {
		return profile.Source{}, err
	}
	if format == Profile {
		return profile.Source{Name: fileName, Data: joined.Doc.Encoding.Bytes(joined.Doc.Text)}, nil
	}
	return unit{name: name, release: chart.Name, fileName: fileName, text: joined.Doc.Text, values: joined.Profile}.file(format)
}

// TopologyName is the name of a fleet's cluster topology.
const TopologyName = "topology.yaml"

// Fleet is the files of a fleet.
type Fleet struct {
	nodes    *fleet.Fleet
	format   Format
	topology *profile.Topology
}

// NewFleet prepares a file for each of a number of nodes with this board.
func NewFleet(board *profile.Board, format Format, options fleet.Options) (*Fleet, error) {
	joined, err := inline(board)
	if err != nil {
		return nil, err
	}
	nodes, err := fleet.New(joined, options)
	if err != nil {
		return nil, err
	}
	f := &Fleet{nodes, format, nodes.Topology()}
	// What keeps one node from being written keeps them all, and is known before any is.
	if _, err := f.nodeFile(0); err != nil {
		return nil, err
	}
	for node := range nodes.Size() {
		if name := format.FileName(nodes.NodeName(node)); chart.KindByName(name) != "" {
			return nil, fmt.Errorf("a node's file cannot be called %s, which is the name of another kind of document", name)
		}
	}
	return f, nil
}

// Names returns the files' names: the nodes' in order, and then any topology's.
func (f *Fleet) Names() (names []string) {
	for node := range f.nodes.Size() {
		names = append(names, f.format.FileName(f.nodes.NodeName(node)))
	}
	if f.topology != nil {
		names = append(names, TopologyName)
	}
	return names
}

// NextName returns the name of the file that one more node would have.
func (f *Fleet) NextName() string { return f.format.FileName(f.nodes.NumberedName(f.nodes.Size())) }

// Files yields the files one at a time, in the order of Names.
func (f *Fleet) Files() iter.Seq2[profile.Source, error] {
	return func(yield func(profile.Source, error) bool) {
		for node := range f.nodes.Size() {
			if !yield(f.nodeFile(node)) {
				return
			}
		}
		if f.topology != nil {
			const head = "# The NVLink clique of each node. The library finds this file by MOCK_TOPOLOGY_CONFIG, and its node by NODE_NAME.\n"
			yield(profile.Source{Name: TopologyName, Data: []byte(head + profile.ValueOf(f.topology).String())}, nil)
		}
	}
}

func (f *Fleet) nodeFile(node int) (profile.Source, error) {
	text, err := f.nodes.Text(node)
	if err != nil {
		return profile.Source{}, err
	}
	name := f.nodes.NodeName(node)
	u := unit{
		name: name, release: f.nodes.NumberedName(node), fileName: f.format.FileName(name),
		text: withoutNodeComment(text), values: f.nodes.Board(node).Profile, node: name,
	}
	if _, id, ok := f.nodes.Clique(node); ok {
		// With every clique in every file, a fleet's size would be the square of its nodes.
		domain := f.topology.Domains[0]
		u.domain, domain.Cliques = &domain, domain.Cliques[id-domain.Cliques[0].ID:][:1]
	}
	return u.file(f.format)
}

func (u unit) file(format Format) (profile.Source, error) {
	var text string
	switch format {
	case Helm:
		text = u.helm()
	case ConfigMap:
		text = u.configMap()
	case Profile:
		text = u.nodeComment() + chart.Portable(u.text)
	}
	if len(text) > profile.MaxDocumentBytes {
		return profile.Source{}, fmt.Errorf("%s would be larger than 1 MiB, the limit for a document", u.fileName)
	}
	return profile.Source{Name: u.fileName, Data: []byte(text)}, nil
}

const nodeCommentStart = "# For the node with the label " + chart.HostnameLabel + "="

// withoutNodeComment drops the first line of a profile that was itself exported for a node.
func withoutNodeComment(text string) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, nodeCommentStart) {
		return rest
	}
	return text
}

// fileArgument returns the file's name as it goes into a shell command inside a comment.
func (u unit) fileArgument() string {
	switch {
	case strings.ContainsFunc(u.fileName, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }):
		return "FILE"
	case strings.Trim(strings.ToLower(u.fileName), "abcdefghijklmnopqrstuvwxyz0123456789._-") == "":
		return u.fileName
	}
	return "'" + strings.ReplaceAll(u.fileName, "'", `'\''`) + "'"
}

func (u unit) nodeComment() string {
	if u.node == "" {
		return ""
	}
	return nodeCommentStart + u.node + ".\n"
}

func (u unit) helm() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Values for Mokka's Helm chart. Install them with:\n#   helm upgrade --install %s %s -f %s\n",
		u.release, chart.Address, u.fileArgument())
	if u.node != "" {
		fmt.Fprintf(&out, "nodeSelector:\n  %s: %s", chart.HostnameLabel, profile.Text(u.node))
	}
	if u.domain != nil {
		out.WriteString(profile.BlockOf(profile.Field{Name: "topology", Value: profile.BlockOf(
			profile.Field{Name: "enabled", Value: profile.Plain("true")},
			profile.Field{Name: "domains", Value: profile.ValueOf([]profile.Domain{*u.domain})},
		)}).String())
	}
	// Left to itself, the chart counts the entries and not the GPUs.
	fmt.Fprintf(&out, "gpu:\n  count: %d\n  customConfig: %s\n", u.values.Count(), chart.Literal(u.text, 2))
	return out.String()
}

func (u unit) configMap() string {
	apply := "kubectl apply"
	if len(profile.Text(u.text).String()) > annotationLimit*9/10 {
		apply += " --server-side"
	}
	return fmt.Sprintf(`# A GPU profile for fake-gpu-operator. Apply it in the operator's namespace with:
#   %s -n NAMESPACE -f %s
%sapiVersion: v1
kind: ConfigMap
metadata:
  name: %q
  labels:
    %s: "true"
data:
  %s: %s
`, apply, u.fileArgument(), u.nodeComment(),
		chart.OperatorPrefix+u.name, chart.OperatorLabel, chart.OperatorKey, chart.Literal(u.text, 2))
}

// LosesMIG reports whether a finding says that a board with MIG has no table to export.
// Before an export that is worth saying even where it is only a hint.
func LosesMIG(f finding.Finding) bool { return f.Rule == ruleid.MIGNoTable }

// LeftBehind returns a sentence that names what an overrides document sets, or "" if it
// sets nothing. Overrides are the state of a running node, which no format installs.
func LeftBehind(overrides profile.Source) string {
	if overrides.Name == "" {
		return ""
	}
	root := profile.Parse(profile.KindOverrides, overrides).Root
	if root == nil {
		return fmt.Sprintf("the overrides in %s cannot be read, and are not exported", overrides.Name)
	}
	var names []string
	for n := range root.All() {
		if n.Parent == nil || n.Type == profile.Block && len(n.Children) == 0 {
			continue
		}
		// The keys of a GPU are named, and not each value inside them.
		ofGPU := n.Parent.Path() == "all" || n.Parent.Parent != nil && n.Parent.Parent.Path() == "devices"
		if ofGPU || n.Parent == root && n.Key == nil {
			names = append(names, wording.Label(n.Path()))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("overrides belong to a running node, so these in %s are not exported: %s; to install them, set them in the profile",
		overrides.Name, wording.List(names, "and"))
}

// OtherValues returns a sentence that names what Helm values set besides the board,
// such as the nodes that it is for, or "" if that is nothing.
func OtherValues(file profile.Source) string {
	var names []string
	for values := range chart.Find(profile.Parse("", file).Root) {
		for _, n := range values.Children {
			// The topology is a document of its own, and has a sentence of its own.
			if n.Name != "gpu" && n.Name != "topology" && n.ShadowedBy == nil {
				names = append(names, wording.Label(n.Name))
			}
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("only the board is exported, and not these values of %s: %s", file.Name, wording.List(names, "and"))
}
