package check

import (
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Detect recognises a document's kind by its top keys, even if its syntax is
// broken. Where those say nothing, it goes by the file's name and reports
// that it is not sure.
func Detect(source profile.Source) (kind profile.Kind, sure bool) {
	keys := topKeys(source)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { _, ok := keys[name]; return ok })
	}
	switch {
	case has("device_defaults"), has("system") && has("version", "devices"):
		return profile.KindProfile, true
	case has("supported_profiles"):
		return profile.KindMIG, true
	case has("domains"):
		return profile.KindTopology, true
	case has("system", "nvlink", "pcie_topology"), keys["devices"] == profile.List:
		return profile.KindProfile, true
	case has("all", "devices"):
		return profile.KindOverrides, true
	}
	switch name := strings.ToLower(path.Base(strings.ReplaceAll(source.Name, `\`, "/"))); {
	case strings.Contains(name, ".mig."):
		return profile.KindMIG, false
	case strings.Contains(name, "overrides."):
		return profile.KindOverrides, false
	case strings.Contains(name, "topology."):
		return profile.KindTopology, false
	}
	return profile.KindProfile, false
}

// topKeys returns the first document's top keys in lower case, and which of
// them hold a list. It reads lines, since the document may not parse.
func topKeys(source profile.Source) map[string]profile.Type {
	text, _, _ := profile.ReadText(source.Data)
	keys, margin, last := map[string]profile.Type{}, -1, ""
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		content := strings.TrimLeft(line, " \t\u00A0")
		indent := len(line) - len(content)
		switch {
		case strings.HasPrefix(line, "---") && margin >= 0:
			return keys
		case content == "", content[0] == '#', content[0] == '%', strings.HasPrefix(line, "---"):
			continue
		case content[0] == '{' && margin < 0:
			return flowKeys(source, text)
		case content[0] == '-':
			if last != "" {
				keys[last] = profile.List
			}
			last = ""
			continue
		}
		last = ""
		if name, value, ok := strings.Cut(content, ":"); ok && (margin < 0 || indent <= margin) {
			margin, last = indent, strings.ToLower(strings.Trim(name, `"' `))
			if keys[last] = profile.Block; strings.HasPrefix(strings.TrimSpace(value), "[") {
				keys[last] = profile.List
			}
		}
	}
	return keys
}

// flowKeys is topKeys for a document in braces, such as JSON.
func flowKeys(source profile.Source, text string) map[string]profile.Type {
	keys := map[string]profile.Type{}
	if root := profile.Parse("", source).Root; root != nil {
		for _, n := range root.Children {
			keys[strings.ToLower(n.Name)] = n.Type
		}
		return keys
	}
	for _, name := range []string{"device_defaults", "supported_profiles", "domains", "system", "all"} {
		if strings.Contains(text, `"`+name+`"`) {
			keys[name] = profile.Block
		}
	}
	return keys
}
