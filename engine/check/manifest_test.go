package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const configMap = `apiVersion: v1
kind: Service
---
apiVersion: v1
kind: ConfigMap
metadata: {name: "é"}
data:
  start.sh: |
    echo "system: driver_version"
  config.yaml: |
    ---
    version: "1.0"
    system:
      driver_version: 550.120

    devices:
      - index: 0
        bus_id: "0000:17:00.0"
      - {index: 1, name: "é", minor_number: 0}
  overrides.yaml: |
    devices:
      "2": {draining: true}
immutable: true
`

func places(found []finding.Finding) (all []string) {
	for _, f := range grave(found) {
		place := fmt.Sprintf("%s %s:%d:%d-%d", f.Rule, f.File, f.Start.Line, f.Start.Column, f.End.Column)
		for _, related := range f.Related {
			place += fmt.Sprintf(" %s:%d:%d", related.File, related.Start.Line, related.Start.Column)
		}
		all = append(all, place)
	}
	return all
}

func TestManifestsAreCheckedAndFixedAtTheirOwnLines(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		want  []string
		fixed *strings.Replacer
	}{
		"ConfigMap": {
			configMap,
			[]string{"unquoted-text m:14:23-30", "misplaced-key m:18:9-15", "minor-collision m:19:45-46 m:17:16", "override-device m:22:7-10"},
			strings.NewReplacer("550.120", `"550.120"`, "        bus_id", "        pci:\n          bus_id", "minor_number: 0", "minor_number: 1"),
		},
		"Helm text": {
			"gpu:\n  count: 2\n  customConfig: |-\n    system:\n      driver_version: \"550.163.01\"\nimage: x\n",
			[]string{"missing-key m:4:5-12"},
			strings.NewReplacer("    system:", "    version: \"1.0\"\n    system:"),
		},
		"Helm block in a parent chart": {
			"mock:\n  gpu:\n    customConfig:\n      version: 1.0\n      system: {driver_version: \"550.163.01\"}\n    count: 2\n",
			[]string{"chart-value m:3:5-17", "unquoted-text m:4:16-19"},
			strings.NewReplacer("1.0", `"1.0"`, "customConfig:", "customConfig: |"),
		},
		"escaped, as kubectl prints it": {
			"kind: List\nitems:\n- kind: ConfigMap\n  data:\n    c: \"version: \\\"1.0\\\" \\n# \\u00e9\\nsystem:\\n\n      \\ driver_version: 550.120\\nsytem2:\\\n      \\ 1\\n\"\n",
			[]string{"unquoted-text m:6:25-32", "unknown-key m:6:34-40"},
			strings.NewReplacer("550.120", `\"550.120\"`),
		},
		"broken inside": {
			"kind: ConfigMap\ndata:\n  c: |\n    version: \"1.0\"\n    system:\n      driver_version: \"550.163.01\"\n       num_devices: 2\n",
			[]string{"syntax m:7:8-22"},
			strings.NewReplacer("       num", "      num"),
		},
		"a table in a ConfigMap of its own": {
			"kind: ConfigMap\ndata:\n  c: |\n    " + strings.ReplaceAll(head, "\n", "\n    ") + "\n---\nkind: ConfigMap\ndata:\n  t: |\n    " +
				strings.ReplaceAll(wholeRow, "\n", "\n    ") + "\n        placements: [{start: 0, size: 8}]\n",
			[]string{"mig-width m:4:5-19 m:11:5"},
			strings.NewReplacer("\n---", "\n    device_defaults:\n      mig:\n        max_gpu_instances: 7\n---"),
		},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			manifest := OpenManifest(profile.Source{Name: "m", Data: []byte(strings.ReplaceAll(c.text, "\n", newline))})
			if got := places(manifest.Check()); !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
			if got, _ := manifest.Mend(); string(got.Data) != strings.ReplaceAll(c.fixed.Replace(c.text), "\n", newline) {
				t.Errorf("%s is fixed to:\n%s", name, got.Data)
			}
		}
	}
}

func TestTheDocumentsOfAManifestShareOneLimitOnNodes(t *testing.T) {
	// Some 120,000 nodes, which one document may have.
	wide := "a: &a [1" + strings.Repeat(", 1", 349) + "]\nb: [*a" + strings.Repeat(", *a", 349) + "]\n"
	inner := "kind: ConfigMap\ndata:\n  c: |\n    " + strings.ReplaceAll(head+"\n"+wide, "\n", "\n    ") + "\n---\n"
	for name, text := range map[string]string{"inner": inner, "outer": "kind: ConfigMap\n" + wide + "---\n"} {
		found := OpenManifest(profile.Source{Name: "m", Data: []byte(strings.Repeat(text, 200))}).Check()
		last := found[len(found)-1]
		if !strings.Contains(last.Message, "200000 nodes in all") || last.Start.Offset > 3*len(text) {
			t.Errorf("%s: got:%s", name, listed(found))
		}
	}
}

func TestFoldedTextIsNamedAsTheCause(t *testing.T) {
	text := "gpu:\n  customConfig: >\n    " + strings.ReplaceAll(head, "\n", "\n    ")
	if found := OpenManifest(profile.Source{Name: "m", Data: []byte(text)}).Check(); len(found) != 1 || !strings.Contains(found[0].Message, "write | in its place") {
		t.Errorf("got:%s", listed(found))
	}
}

func TestOnlyManifestsOpenAsManifests(t *testing.T) {
	if OpenManifest(profile.Source{Data: []byte("# goes in a kind: ConfigMap\n" + head)}) != nil {
		t.Error("a profile opens as a manifest")
	}
	for _, text := range []string{
		"kind: ConfigMap\ndata: {level: debug}",
		"gpu:\n  customConfig: \"\"",
		"kind: ConfigMap\ndata:\n  c: |\n    driver_version: x\n{{ .Values.rest | indent 4 }}",
	} {
		if manifest := OpenManifest(profile.Source{Data: []byte(text)}); manifest == nil || !manifest.Empty() {
			t.Errorf("%q is not an empty manifest", text)
		}
	}
}
