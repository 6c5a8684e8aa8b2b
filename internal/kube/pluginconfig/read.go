// Package pluginconfig reads the config file of the device plugin and GFD.
package pluginconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Read returns the config in a file, alone or in a ConfigMap. It is nil if the
// plugin would refuse it. The findings say why, and warn of what the plugin ignores.
func Read(source profile.Source) (*kube.Config, []finding.Finding) {
	var r reader
	root := r.parse(source)
	if root.Get("kind") != nil {
		root = r.unwrap(root)
	}
	if root == nil {
		return nil, r.findings
	}
	if values := cmp.Or(root.Get("config.map"), root.Get("devicePlugin")); values != nil {
		r.refuse(values, "these are Helm values; give the plugin's config in a file of its own, or in its ConfigMap")
		return nil, r.findings
	}
	if root.Type == profile.Null {
		r.warn(root.Mark(), "the config is empty, so nothing is shared")
	}
	configFile(&r, root)
	config := r.config(root)
	if slices.ContainsFunc(r.findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
		config = nil
	}
	return config, finding.Sort(r.findings)
}

// reader collects findings, so that reading need not stop at the first.
type reader struct{ findings []finding.Finding }

func (r *reader) report(severity finding.Severity, at finding.Span, message string) {
	r.findings = append(r.findings, finding.Finding{Span: at, Rule: "plugin-config", Severity: severity, Message: message})
}

func (r *reader) refuse(n *profile.Node, format string, args ...any) {
	r.report(finding.Error, n.Mark(), fmt.Sprintf(format, args...))
}

func (r *reader) warn(at finding.Span, format string, args ...any) {
	r.report(finding.Warning, at, fmt.Sprintf(format, args...))
}

// parse returns nil for a syntax error, or a file past the limits.
func (r *reader) parse(source profile.Source) *profile.Node {
	doc := profile.Parse("", source)
	if !doc.Loads() {
		r.findings = append(r.findings, doc.Findings...)
		return nil
	}
	if doc.Rest != nil {
		r.warn(*doc.Rest, "only the first YAML document is read")
	}
	return doc.Root
}

// unwrap returns the one config in a ConfigMap, or else nil.
func (r *reader) unwrap(object *profile.Node) *profile.Node {
	kind, data := object.Get("kind"), object.Get("data")
	switch {
	case kind.Value != "ConfigMap":
		r.refuse(kind, "this is a Kubernetes object, but its kind is not ConfigMap")
	case data == nil || len(data.Children) == 0:
		r.refuse(kind, "the ConfigMap holds no config under data")
	case slices.ContainsFunc(data.Children, func(n *profile.Node) bool { return n.Type != profile.String }):
		r.refuse(data, "each value under data has to be text; write | after its key")
	case len(data.Children) > 1:
		var names []string
		for _, n := range data.Children {
			names = append(names, wording.Quote(n.Name))
		}
		r.refuse(data, "the ConfigMap holds the configs %s, and a node uses one; give a file with only that one", wording.List(names, "and"))
	default:
		// As for a board in a ConfigMap, a line number beside such a name counts within the value.
		only := data.Children[0]
		return r.parse(profile.Source{Name: fmt.Sprintf("%s (%s)", object.Document().Name, only.Name), Data: []byte(only.Value)})
	}
	return nil
}

// config takes the settings that change labels and resources.
func (r *reader) config(root *profile.Node) *kube.Config {
	config := &kube.Config{Strategy: kube.StrategyNone}
	if strategy := anyCase.get(anyCase.get(root, "flags"), "migStrategy"); strategy != nil {
		config.Strategy = kube.Strategy(strategy.Value)
	}
	sharing := anyCase.get(root, "sharing")
	timeSlicing, mps := anyCase.get(sharing, "timeSlicing"), anyCase.get(sharing, "mps")
	inForce := timeSlicing
	switch {
	case mps != nil:
		config.Sharing, inForce = kube.MPS, mps
		if timeSlicing != nil {
			r.warn(timeSlicing.Mark(), "the plugin ignores %s, because %s is there", timeSlicing.Path(), mps.Path())
		}
	case timeSlicing != nil:
		config.Sharing = kube.TimeSlicing
	}
	config.RenameShared = inForce.Get("renameByDefault").Text() == "true"
	if entries := inForce.Get("resources"); entries != nil {
		for _, entry := range entries.Children {
			name, _ := fullName(entry.Get("name"))
			replicas, _ := wholeNumber(entry.Get("replicas"))
			config.Shared = append(config.Shared, kube.SharedResource{Name: name, Replicas: replicas, Span: entry.Mark()})
		}
	}
	return config
}
