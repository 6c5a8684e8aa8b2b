package cli

import (
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestNothingOfOursIsSkippedInSilence(t *testing.T) {
	padding := strings.Repeat("# "+strings.Repeat("x", 1021)+"\n", 1025)
	configMap := func(key, text string) string {
		return "kind: ConfigMap\ndata:\n  " + key + ": " + strconv.Quote(text) + "\n"
	}
	const lost = `{"0": {failure: {mode: "lost"}}}`
	for _, c := range []struct{ name, text, want string }{
		{"overrides.yaml", "version: 1\ndevice: " + lost, "1 override-key"},
		{"OVERRIDES.YML", "gpus: " + lost, "1 override-key"},
		{"a.overrides.yaml", "all: {termal: {}}", "1 override-key"},
		{"faults.yaml", "version: 1\ndevcies: " + lost, "1 override-key"},
		{"b.yaml", "version: \"1.0\"\nsytem: {driver_version: \"550.54.15\"}", "1 unknown-key"},
		{"b.mig.yaml", strings.Replace(sevenTable, "version: 1\nsupported_profiles", "rows", 1), "1 mig-table"},
		{"topology.yaml", "domain: [{cliques: []}]", "0 unknown-key"},
		{"tabled.yaml", "", "1 missing-key"},
		{"cm.yaml", configMap("overrides.yaml", "device: "+lost), "1 override-key"},
		{"cm.yaml", configMap("profile.yaml", "name: x") + "metadata: {labels: {fake-gpu-operator/gpu-profile: \"true\"}}", "1 missing-key"},
		{"cm.yaml", configMap("c", soundBoard) + padding, "1 limit"},
		{"cm.yaml", padding + "---\n" + configMap("c", soundBoard), "1 limit"},
		{"cm.yaml", string(profile.UTF16LE.Bytes("\uFEFF"+configMap("c", soundBoard))) + "x", "1 syntax"},
		{"values.yaml", padding + "gpu: {customConfig: " + strconv.Quote(soundBoard) + "}", "1 limit"},
		{"values.yaml", "gpu:\n  profile: h100\n   failureInjection: {}", "1 syntax"},
		{"b.yaml", soundBoard + padding, "1 limit"},
		{"b.yaml", padding + soundBoard, "1 limit"},
		{"prod.yaml", "gpu:\n  mig: {enabled: true, gpuInstances: []}\n" + padding, "1 limit"},
		{"topology.yaml", "version: 1\ndomain: [{name: a}]", "0 unknown-key"},

		{"values.yaml", "gpu: {profile: h100}", "0 not-checked"},
		{"overrides.yaml", "resources: {limits: {memory: 1Gi}}", "0 not-checked"},
		{"cm.yaml", configMap("topology.yaml", "racks: 2"), "0 not-checked"},
		{"secret.yaml", "kind: Secret\nstringData: {c: " + strconv.Quote(soundBoard) + "}", "0 not-checked"},
		{"template.yaml", "kind: ConfigMap\ndata:\n  c: |\n    device_defaults:\n{{ .Values.rest }}", "0 not-checked"},

		{"values.yaml", "gpu: {enabled: true, count: 0}\nimage: x", "0"},
		{"hosts.yaml", "all:\n  hosts: {a: {}}", "0"},
		{"crds.yaml", configMap("level", "debug") + padding, "0"},
	} {
		files := map[string]string{"d/" + c.name: c.text, "d/ok/ok.yaml": soundBoard}
		if c.name == "tabled.yaml" {
			files["d/tabled.mig.yaml"] = sevenTable
		}
		inFolder(t, files)
		status, rule, _ := strings.Cut(c.want, " ")
		// The second is what the pre-commit hook runs.
		for _, args := range []string{"-q d", "-q --skip-unknown d/" + c.name} {
			got := validated(t, "", strings.Fields(args)...)
			if !strings.HasPrefix(got, status) || !strings.Contains(got, rule) || rule == "" && got != status {
				t.Errorf("%s with %.60q: got %q, want %q", args, c.text, got, c.want)
			}
		}
	}
}

func TestAnotherChartsValuesAreNotABrokenProfile(t *testing.T) {
	files := map[string]string{
		"values.yaml": "daemonsets: {priorityClassName: high}", "prod.yaml": "replicaCount: 2\ndevices: [a]",
		"cluster.yaml": "driver: {enabled: false}\ntoolkit: {enabled: true}",
	}
	inFolder(t, files)
	for name := range files {
		got := run("", "validate", "--fix", "-q", name)
		if got.status != 0 || !strings.Contains(got.stdout, "Helm values hold no profile") || !strings.Contains(got.stdout, "Not checked in full: 1 file") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnAttemptAtAProfileDoesNotPassAsValues(t *testing.T) {
	files := map[string]string{"mine.yaml": "gpu:\n  name: A100\nversion: \"1.0\" # a guess\r\n", "my-values.yaml": "version: 1.0"}
	inFolder(t, files)
	for name := range files {
		if got := validated(t, "", name); !strings.HasPrefix(got, "1") || !strings.Contains(got, "missing-key") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestSARIFDoublesBracesInMessagesOnly(t *testing.T) {
	got := run(soundBoard+"device_defaults: {brand: \"{0}\"}\ndevices: [{index: 0, bus_id: \"0000:17:00.0\"}]\n", "validate", "--format", "sarif", "-").stdout
	for _, want := range []string{`\"{{0}}\"`, `pci: {bus_id: \"0000:17:00.0\"}`} {
		if !strings.Contains(got, want) || strings.Contains(got, `\"{0}\"`) {
			t.Errorf("no %s in the SARIF", want)
		}
	}
}
