package fleet

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

const (
	// maxNameBytes leaves room for a node's number within the 53 of a Helm release's name.
	maxNameBytes = 40
	// maxNodeNameBytes is the longest value of a label, by which a node is selected.
	maxNodeNameBytes = 63
)

// NameOf returns the name that a board has in Kubernetes, made from its file's:
// "my-h100" for "boards/My H100.yaml", and "node" where nothing of that is left.
func NameOf(file string) string {
	// A profile from inside another file is called "FILE (KEY)".
	if key := strings.LastIndex(file, " ("); key >= 0 && strings.HasSuffix(file, ")") {
		file = file[:key]
	}
	stem := strings.ToLower(path.Base(strings.ReplaceAll(file, `\`, "/")))
	if stem == "<stdin>" {
		stem = ""
	}
	stem = strings.TrimSuffix(stem, path.Ext(stem))
	for _, wrapper := range []string{".values", ".configmap"} {
		stem = strings.TrimSuffix(stem, wrapper)
	}
	return cmp.Or(label(stem, maxNameBytes), "node")
}

// label returns the words of text in lower-case ASCII, joined by dashes and cut to a length.
func label(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	joined := strings.Join(words, "-")
	return strings.TrimSuffix(joined[:min(len(joined), limit)], "-")
}

// CheckName refuses a name that cannot start those of nodes, releases and ConfigMaps.
func CheckName(name string) error {
	if len(name) > maxNameBytes || !isLabel(name) {
		return fmt.Errorf("%q cannot be a name in Kubernetes; use up to %d lower-case letters, digits and inner dashes", name, maxNameBytes)
	}
	return nil
}

func checkNodeName(name string) error {
	for part := range strings.SplitSeq(name, ".") {
		if len(name) > maxNodeNameBytes || !isLabel(part) {
			return fmt.Errorf("%q cannot be a node's name; use up to %d lower-case letters, digits, dashes and dots", name, maxNodeNameBytes)
		}
	}
	return nil
}

// isLabel reports whether text has the form of a DNS label in lower case.
func isLabel(text string) bool {
	return text != "" && strings.Trim(text, "-") == text && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
