package cli

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/profiles"
)

func inKubernetesFolder(t *testing.T) {
	t.Helper()
	files := map[string]string{
		"sliced.yaml":  "\uFEFFflags: {migStrategy: single}\r\nsharing:\r\n  timeSlicing: {resources: [{name: gpu, replicas: 4}]}\r\n",
		"refused.yaml": "sharing: {mps: {resources: []}}",
		"crowded.yaml": "kind: ConfigMap\ndata:\n  any: |\n    sharing:\n      mps: {resources: [{name: gpu, replicas: 49}]}\n",
		"broken.yaml":  "sharing:\n  mps: [\n",
		"xid.yaml":     `{version: 1, devices: {"1": {failure: {mode: ecc_uncorrectable, xid: {code: 48}}}}}`,
	}
	for _, name := range []string{"h100", "gb200", "mixed-mig"} {
		board, _ := profiles.Lookup(name)
		files[name+".yaml"], files[name+".mig.yaml"] = board.Profile, board.Table
	}
	inFolder(t, files)
}

func TestK8sPrintsResultsAndProblemsApart(t *testing.T) {
	inKubernetesFolder(t)
	for _, test := range []struct {
		args   string
		status int
		// stdout and stderr are parts of those, or empty if nothing is printed.
		stdout, stderr string
	}{
		{"labels -f h100.yaml", 0, "nvidia.com/gpu.count=8\nnvidia.com/gpu.family=hopper\n", ""},
		{"labels -f h100.yaml --plugin-config sliced.yaml", 0, "mig.strategy=single", ""},
		{"labels -f h100.yaml --plugin-config sliced.yaml --mig-strategy mixed", 0, "mig.strategy=mixed", ""},
		{"labels -f mixed-mig.yaml --mig-strategy single", 0, "-MIG-INVALID\n", ": warning: "},
		{"resources -f h100.yaml --plugin-config sliced.yaml", 0, "nvidia.com/gpu 32\n", ""},
		{"resources -f h100.yaml --overrides xid.yaml --devices", 0, "replicas=1 numa=0 unhealthy\n", "xid.yaml:1:"},
		{"resources -f mixed-mig.yaml --mig-strategy mixed", 1, "", "mixed-mig.yaml:66:11: error: "},
		{"resources -f h100.yaml --plugin-config refused.yaml", 1, "", "refused.yaml:1:17: error: "},
		{"resources -f h100.yaml --plugin-config crowded.yaml", 1, "", "crowded.yaml (any):2:21: error: The config asks for 49"},
		{"resources -f h100.yaml --plugin-config broken.yaml", 1, "", "broken.yaml:2:"},
		{"resources -f h100.yaml --overrides broken.yaml", 1, "", "broken.yaml:2:"},
		{"resources -f h100.yaml --plugin-config absent.yaml", 2, "", "absent.yaml"},
		{"resources -f h100.yaml --mig-strategy all", 2, "", "none, single or mixed"},
		{"slices -f h100.yaml --dynamic-mig", 0, "resourceSliceCount: 9\n", ""},
		{"slices -f h100.yaml --dynamic-mig --kubernetes-version v1.34.3", 0, "resourceSliceCount: 8\n", ""},
		{"slices -f h100.yaml --kubernetes-version 1.33", 2, "", "1.34 or a later"},
		{"slices -f mixed-mig.yaml", 1, "", "The DRA driver stops."},
		{"nodes -f h100.yaml --overrides xid.yaml", 0, `nvidia.com/gpu: "7"`, "Xid 48"},
		{"nodes -f h100.yaml --dra --dynamic-mig", 0, "resourceSliceCount: 8\n", "--kubernetes-version"},
		{"nodes -f mixed-mig.yaml --dra", 1, "", "split-compute-instance"},
		{"nodes -f h100.yaml --dra --mig-strategy mixed", 2, "", "--dra replaces"},
		{"nodes -f h100.yaml --dynamic-mig", 2, "", "add --dra"},
		{"nodes -f h100.yaml --nodes 0", 2, "", "not 0"},
		{"lables -f h100.yaml", 2, "", "labels, resources, slices and nodes"},
		{"labels -f h100.yaml --dra", 2, "", "unknown flag"},
		{"", 2, "", "labels, resources, slices and nodes"},
	} {
		got := run("", strings.Fields("k8s "+test.args)...)
		has := func(text, part string) bool { return strings.Contains(text, part) && (text == "") == (part == "") }
		if got.status != test.status || !has(got.stdout, test.stdout) || !has(got.stderr, test.stderr) {
			t.Errorf("%s: status %d, stderr %q, stdout %.200q", test.args, got.status, got.stderr, got.stdout)
		}
	}
}

func TestK8sNodesHaveTheirOwnUUIDsAndARackIsAClique(t *testing.T) {
	inKubernetesFolder(t)
	got := run("", "k8s", "nodes", "-f", "gb200.yaml", "--nodes", "40", "--dra")
	for pattern, want := range map[string]int{`hostname: .*`: 40, `uuid: .*`: 160, `gpu.clique: .*`: 3} {
		found := regexp.MustCompile(pattern).FindAllString(got.stdout, -1)
		if slices.Sort(found); len(slices.Compact(found)) != want {
			t.Errorf("want %d different %q; status %d, %s", want, pattern, got.status, got.stderr)
		}
	}
}
