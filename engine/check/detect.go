package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// Detect recognises a document's kind by its content, even if its syntax is
// broken or a top key is misspelled. It is not sure of a file that could as well
// be some other program's, and goes by the name where the content says nothing.
func Detect(source profile.Source) (kind profile.Kind, sure bool) {
	text, _, _ := profile.ReadText(source.Data[:min(len(source.Data), profile.MaxDocumentBytes+2)])
	c := clues{keys: topKeys(text), text: strings.ToLower(text), named: chart.KindByName(source.Name)}
	if kind, sure = c.kind(); sure {
		return kind, true
	}
	if c.named != "" && c.fitName() && !chart.LooksLikeValues("", text) {
		return c.named, true
	}
	if c.has("version") || c.named != "" {
		if meant, sure := c.respelled().kind(); sure {
			return meant, true
		}
	}
	return kind, false
}

// clues are what a document's kind is told by.
type clues struct {
	// keys are the top keys, and text the whole document, both in lower case.
	keys map[string]profile.Type
	text string
	// named is the kind that the file's name stands for, if any.
	named profile.Kind
}

func (c clues) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.keys[name] != "" })
}

// only reports whether the document has no top key but these.
func (c clues) only(names ...string) bool {
	for key := range c.keys {
		if !slices.Contains(names, key) {
			return false
		}
	}
	return true
}

func (c clues) kind() (kind profile.Kind, sure bool) {
	short := len(c.keys) <= 2 && c.has("version")
	switch {
	case c.has("device_defaults", "pcie_topology", "driver_version"):
		return profile.KindProfile, true
	case c.has("supported_profiles"):
		return profile.KindMIG, true
	case c.has("system", "nvlink"), c.keys["devices"] == profile.List && !c.has("all") && c.named != profile.KindOverrides:
		return profile.KindProfile, mentions(c.text, "driver_ver", "nvml_version", "cuda_version", "num_devices", "bus_id", "minor_number")
	case c.has("domains"), short && mentions(c.text, "cliques:"):
		return profile.KindTopology, mentions(c.text, "clique")
	case c.has("version") && mentions(c.text, "driver_version") && mentions(c.text, "device_defaults", "devices:", "nvml_version"):
		return profile.KindProfile, true
	case c.has("all", "devices"):
		return profile.KindOverrides, len(c.keys) <= 3 && setsDeviceKey(c.text)
	case short && mentions(c.text, "nvml_profile"):
		return profile.KindMIG, true
	}
	return cmp.Or(c.named, profile.KindProfile), false
}

// fitName reports whether the content could be that of the kind that the name stands for.
func (c clues) fitName() bool {
	switch c.named {
	case profile.KindMIG:
		return c.only("version") || mentions(c.text, "nvml_profile")
	case profile.KindTopology:
		return mentions(c.text, "clique") || c.has("version") && c.respelled().only("version", "domains")
	}
	return len(c.keys) <= 3 && setsDeviceKey(c.text) || c.respelled().only("version", "all", "devices") && !isInventory(c.text)
}

// respelled returns the clues with each misspelled top key as it was meant.
func (c clues) respelled() clues {
	ours := []string{"version", "system", "device_defaults", "devices", "all", "supported_profiles", "domains"}
	keys := map[string]profile.Type{}
	for key, shape := range c.keys {
		if len(c.keys) <= len(ours) {
			key = cmp.Or(suggest.Nearest(key, ours), key)
		}
		keys[key] = shape
	}
	c.keys = keys
	return c
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// isInventory tells an Ansible inventory from overrides, which also start with "all".
func isInventory(text string) bool { return mentions(text, "hosts:", "children:") }

func setsDeviceKey(text string) bool {
	return !isInventory(text) && slices.ContainsFunc(profile.DeviceFormat().Keys, func(key *profile.Key) bool {
		return key.Name != "name" && mentions(text, key.Name+":", key.Name+`":`)
	})
}

// topKeys returns the first document's top keys in lower case, and which of
// them hold a list. It reads lines, since the document may not parse.
func topKeys(text string) map[string]profile.Type {
	keys, margin, last := map[string]profile.Type{}, -1, ""
	for offset, line := range textline.All(text) {
		content := strings.TrimLeft(line, " \t\u00A0")
		indent := len(line) - len(content)
		switch {
		case strings.HasPrefix(line, "---") && margin >= 0:
			return keys
		case content == "", content[0] == '#', content[0] == '%', strings.HasPrefix(line, "---"):
			continue
		case content[0] == '{' && margin < 0:
			return flowKeys(text[offset:])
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
func flowKeys(text string) map[string]profile.Type {
	keys := map[string]profile.Type{}
	var l lexer.Lexer
	// scalar is the last one seen, and key the top key whose value comes next.
	var scalar, key string
	closed, balanced := false, true
	for _, line := range textline.All(text) {
		if closed && isMarker(line) {
			break
		}
		for token := range l.Tokens(line) {
			if token.Kind == lexer.Comment || token.Kind == lexer.Property {
				continue
			}
			balanced = balanced && !closed
			switch token.Kind {
			case lexer.Plain, lexer.Quoted:
				scalar = token.Text(line)
			case lexer.Colon:
				if l.Depth == 1 {
					key = strings.ToLower(strings.Trim(scalar, `"'`))
					keys[key] = profile.Block
					continue
				}
			case lexer.Open:
				if key != "" && token.Text(line) == "[" {
					keys[key] = profile.List
				}
			case lexer.Close:
				closed = closed || l.Depth == 0
			}
			key = ""
		}
	}
	if closed && balanced {
		return keys
	}
	// With a brace too many or too few, the top keys may be at any depth.
	for _, name := range []string{"device_defaults", "supported_profiles", "domains", "system", "all"} {
		if strings.Contains(text, `"`+name+`"`) {
			keys[name] = profile.Block
		}
	}
	return keys
}
