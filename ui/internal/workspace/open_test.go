package workspace

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

const carriedProfile = "# mine\nversion: \"1.0\"\n\nsystem:\n  driver_version: \"550.163.01\"  # pinned\n"

func indented(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ") + "\n"
}

func configMap(key, text string) string {
	return "apiVersion: v1\nkind: ConfigMap\ndata:\n  " + key + ": |\n" + indented(text)
}

func TestManifestsOpenAsTheDocumentsThatTheyCarry(t *testing.T) {
	const overrides = "all:\n  serial: \"1\"\n"
	table := builtIn("h100").Table.Text
	alone := func(name, text string) share.Workspace {
		return share.Workspace{Name: name, Profile: share.Document{Text: text}}
	}
	whole := alone("config.yaml", carriedProfile)
	whole.Table.Text, whole.Overrides.Text = table, overrides
	chart := strings.Join([]string{
		"kind: Service\ndata: {a: " + strconv.Quote(carriedProfile) + "}\n",
		"# Source: an empty template\n",
		configMap("config.yaml", carriedProfile) + "  start.sh: exec true\n  overrides.yaml: |\n" + indented(overrides),
		configMap("topology.yaml", "version: 1\ndomains: [{cliques: []}]\n"),
		configMap("table.yaml", table),
	}, "---\n")
	for name, c := range map[string]struct {
		text string
		want share.Workspace
	}{
		"a rendered chart": {"---\n" + chart, whole},
		"from PowerShell":  {string(profile.UTF16LE.Bytes("\uFEFF" + strings.ReplaceAll(chart, "\n", "\r\n"))), whole},
		"a list as JSON":   {`{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"a.yaml": ` + strconv.Quote(carriedProfile) + `}}]}`, alone("a.yaml", carriedProfile)},
		"Helm text":        {"gpu:\n  customConfig: |\n" + indented(carriedProfile), alone("customConfig.yaml", carriedProfile)},
		"a Helm block":     {"gpu:\n  customConfig:\n" + indented(carriedProfile) + "  count: 2\n", alone("customConfig.yaml", carriedProfile+"  num_devices: 2\n")},
		"a Helm alias":     {"v: &v \"1.0\"\nmock:\n  gpu:\n    customConfig:\n      version: *v\n", alone("customConfig.yaml", "version: \"1.0\"\n")},
		"only a mention":   {"# goes in a kind: ConfigMap\n" + carriedProfile, alone("", "# goes in a kind: ConfigMap\n"+carriedProfile)},
	} {
		files, err := ReadFiles([]profile.Source{{Data: []byte(c.text)}})
		if diff := cmp.Diff(c.want, files.Onto(share.Workspace{})); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestAManifestThatIsNotOneBoardSaysWhy(t *testing.T) {
	wide := "kind: ConfigMap\na: &a [1" + strings.Repeat(", 1", 349) + "]\nb: [*a" + strings.Repeat(", *a", 349) + "]\n---\n"
	for _, c := range []struct{ text, want string }{
		{configMap("a.yaml", carriedProfile) + "---\n" + configMap("b.yaml", carriedProfile), `"a.yaml" and "b.yaml" each hold`},
		{configMap("level", "debug\n"), "holds no profile"},
		{"gpu:\n  customConfig: null\n", "holds no profile"},
		{"gpu:\n  profile: h100\n", "holds no profile"},
		{"replicaCount: 1\n", "hold no profile"},
		{configMap("a.yaml", carriedProfile) + "{{ .Values.rest }}\n", "render it"},
		{strings.Repeat(wide, 200), "cannot be read"},
	} {
		if _, err := ReadFiles([]profile.Source{{Name: "m.yaml", Data: []byte(c.text)}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
