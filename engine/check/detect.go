package check

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Detect recognises a document's kind by its content, even if its syntax is
// broken. It is not sure of a file that could as well be some other program's,
// and goes by the name where the content says nothing.
func Detect(source profile.Source) (kind profile.Kind, sure bool) {
	text, _, _ := profile.ReadText(source.Data)
	keys, lower := topKeys(text), strings.ToLower(text)
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { _, ok := keys[name]; return ok })
	}
	name := strings.ToLower(path.Base(strings.ReplaceAll(source.Name, `\`, "/")))
	switch {
	case has("device_defaults", "pcie_topology", "driver_version"):
		return profile.KindProfile, true
	case has("supported_profiles"):
		return profile.KindMIG, true
	case has("system", "nvlink"), keys["devices"] == profile.List && !has("all") && !strings.Contains(name, "overrides."):
		return profile.KindProfile, mentions(lower, "driver_ver", "nvml_version", "cuda_version", "num_devices", "bus_id", "minor_number")
	case has("domains"), len(keys) <= 2 && has("version") && mentions(lower, "cliques:"):
		return profile.KindTopology, mentions(lower, "clique")
	case has("version") && mentions(lower, "driver_version") && mentions(lower, "device_defaults", "devices:", "nvml_version"):
		return profile.KindProfile, true
	case has("all", "devices"):
		return profile.KindOverrides, len(keys) <= 3 && setsDeviceKey(lower)
	case strings.Contains(name, ".mig."), len(keys) <= 2 && has("version") && mentions(lower, "nvml_profile"):
		return profile.KindMIG, len(keys) == 0 || mentions(lower, "nvml_profile") || has("version") && len(keys) == 1
	case strings.Contains(name, "overrides."):
		return profile.KindOverrides, false
	case strings.Contains(name, "topology."):
		return profile.KindTopology, false
	}
	return profile.KindProfile, false
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// setsDeviceKey tells overrides from the likes of an Ansible inventory, which
// also starts with "all".
func setsDeviceKey(text string) bool {
	return !mentions(text, "hosts:", "children:") && slices.ContainsFunc(profile.DeviceFormat().Keys, func(key *profile.Key) bool {
		return key.Name != "name" && mentions(text, key.Name+":", key.Name+`":`)
	})
}

// topKeys returns the first document's top keys in lower case, and which of
// them hold a list. It reads lines, since the document may not parse.
func topKeys(text string) map[string]profile.Type {
	keys, margin, last := map[string]profile.Type{}, -1, ""
	for _, line := range textline.All(text) {
		content := strings.TrimLeft(line, " \t\u00A0")
		indent := len(line) - len(content)
		switch {
		case strings.HasPrefix(line, "---") && margin >= 0:
			return keys
		case content == "", content[0] == '#', content[0] == '%', strings.HasPrefix(line, "---"):
			continue
		case content[0] == '{' && margin < 0:
			return flowKeys(text)
		case content[0] == '-':
			if last != "" {
				keys[last] = profile.List
			}
			last = ""
			continue
		}
		last = ""
		if name, value, ok := strings.Cut(content, ":"); ok && (margin < 0 || indent <= margin) {
			margin, last = indent, strings.ToLower(strings.Trim(name, `"' “”`))
			if keys[last] = profile.Block; strings.HasPrefix(strings.TrimSpace(value), "[") {
				keys[last] = profile.List
			}
		}
	}
	return keys
}

// flowKeys is topKeys for a document in braces, such as JSON.
// Aliases are not expanded, so that the work is bounded by the text's length.
func flowKeys(text string) map[string]profile.Type {
	keys := map[string]profile.Type{}
	var doc yaml.Node
	if len(text) <= profile.MaxDocumentBytes && yaml.Unmarshal([]byte(text), &doc) == nil && len(doc.Content) > 0 && doc.Content[0].Kind == yaml.MappingNode {
		for pair := range slices.Chunk(doc.Content[0].Content, 2) {
			name := strings.ToLower(pair[0].Value)
			if keys[name] = profile.Block; pair[1].Kind == yaml.SequenceNode {
				keys[name] = profile.List
			}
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
