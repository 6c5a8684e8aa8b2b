package chart

import (
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// The ConfigMap that run-ai/fake-gpu-operator reads a profile from.
const (
	OperatorPrefix = "gpu-profile-"
	OperatorLabel  = "fake-gpu-operator/gpu-profile"
	OperatorKey    = "profile.yaml"
)

// IsOperatorProfile reports whether a value under a ConfigMap's data is one that
// fake-gpu-operator reads as a profile.
func IsOperatorProfile(value *profile.Node) bool {
	return value.Name == OperatorKey && member(value.Parent.Parent.Get("metadata.labels"), OperatorLabel).Text() == "true"
}

// nameParts splits a file's name, less its folders and extension, at its dots.
func nameParts(name string) []string {
	name = strings.ToLower(path.Base(strings.ReplaceAll(name, `\`, "/")))
	return strings.Split(strings.TrimSuffix(name, path.Ext(name)), ".")
}

// KindByName returns the kind of document that Mokka or Boardsmith looks for under
// a file's name, or "".
func KindByName(name string) profile.Kind {
	parts := nameParts(name)
	switch last := parts[len(parts)-1]; {
	case last == "mig" && len(parts) > 1, last == "mig-profiles":
		return profile.KindMIG
	case last == "overrides":
		return profile.KindOverrides
	case last == "topology":
		return profile.KindTopology
	}
	return ""
}

// usualValues are top keys that most charts have, or those that are installed beside Mokka's.
var usualValues = []string{
	"affinity", "controller", "dcgmExporter", "devicePlugin", "driverVersion", "fullnameOverride", "gfd", "global", "gpu", "image",
	"imagePullSecrets", "ingress", "migManager", "migStrategy", "nameOverride", "nfd", "nodeSelector", "nvidiaDriverRoot", "operator",
	"podAnnotations", "replicaCount", "resources", "service", "serviceAccount", "tolerations", "toolkit",
}

// LooksLikeValues reports whether a file is some chart's values, going by its name
// and its top keys. It says nothing of which chart. A file with a profile's
// version is an attempt at a profile, whatever its other keys.
func LooksLikeValues(name, text string) bool {
	likely := slices.ContainsFunc(nameParts(name), func(part string) bool {
		return slices.Contains(strings.FieldsFunc(part, func(r rune) bool { return r == '-' || r == '_' }), "values")
	})
	for line := range strings.Lines(bom.Trim(text)) {
		key, value, isKey := strings.Cut(line, ":")
		if value, _, _ = strings.Cut(value, "#"); key == "version" && strings.Trim(value, "\"' \t\r\n") == "1.0" {
			return false
		}
		likely = likely || isKey && slices.Contains(usualValues, key)
	}
	return likely
}

// Portable returns text as it goes inside another file: without a byte order mark,
// with LF line ends, and with one of them at its end.
func Portable(text string) string {
	return strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(bom.Trim(text)), "\n") + "\n"
}

// Literal spells a document as a value whose key stands at a column, counted from 0.
// That is after a | where it can be, and otherwise in quotes. No line break follows it.
func Literal(text string, column int) string {
	text = Portable(text)
	// YAML 1.1 breaks lines at these too.
	if strings.ContainsAny(text, "\u0085\u2028\u2029") {
		return strings.TrimSuffix(profile.Text(text).String(), "\n")
	}
	var out strings.Builder
	out.WriteString("|")
	if strings.IndexAny(strings.TrimLeft(text, "\n"), " \t") == 0 {
		out.WriteString("2") // the first line does not show the indentation
	}
	margin := strings.Repeat(" ", column+2)
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if out.WriteString("\n"); line != "" {
			out.WriteString(margin + line)
		}
	}
	return out.String()
}
