//go:build linux

package kubernetes

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/export"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// exportable returns built-in boards, and one whose text is awkward to embed.
func exportable(t *testing.T, names ...string) []*profile.Board {
	t.Helper()
	awkward := "\uFEFF  # {{ .Release.Name }}\r\n  version: \"1.0\"\r\n\r\n  system: {driver_version: \"550.120\", num_devices: 2}\r\n" +
		"  device_defaults: {name: \"é: #1\"}"
	boards := []*profile.Board{profile.Load(profile.Source{Name: "awkward.yaml", Data: []byte(awkward)}, profile.Source{})}
	for _, name := range names {
		b, _ := profiles.Lookup(name)
		table := profile.Source{Name: name + ".mig.yaml", Data: []byte(b.Table)}
		boards = append(boards, profile.Load(profile.Source{Name: name + ".yaml", Data: []byte(b.Profile)}, table))
	}
	return boards
}

// helmTemplate renders values with the chart in testdata. That needs no cluster.
func helmTemplate(t *testing.T, values []byte) (profile.Source, error) {
	t.Helper()
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "values.yaml"), values, 0o600))
	helm := exec.CommandContext(t.Context(), testenv.KubernetesTool(t, "helm"), "template", "test", "testdata/chart", "-f", home+"/values.yaml")
	helm.Env = []string{"HOME=" + home}
	output, err := helm.CombinedOutput()
	return profile.Source{Name: "rendered.yaml", Data: output}, err
}

// boardIn returns the board in a ConfigMap or in values, with any cluster topology.
func boardIn(t *testing.T, file profile.Source) check.Result {
	t.Helper()
	documents, err := unwrap.Read(file, profile.Source{})
	if err != nil {
		t.Fatalf("%v in:\n%s", err, file.Data)
	}
	result := check.Run(documents.Input)
	if !result.Board.Loads() {
		t.Fatalf("%v in:\n%s", result.Findings, file.Data)
	}
	return result
}

func TestHelmDeliversTheExportedBoard(t *testing.T) {
	for _, board := range exportable(t, "h100", "mixed-mig") {
		values, err := export.Board(board, export.Helm, "b")
		must(t, err)
		rendered, err := helmTemplate(t, values.Data)
		if err != nil || !reflect.DeepEqual(boardIn(t, rendered).Board.Profile, board.Profile) {
			t.Errorf("%s: %v:\n%s", board.Doc.Name, err, rendered.Data)
		}
	}
}

func TestHelmDeliversANodeOfAFleet(t *testing.T) {
	files, err := export.NewFleet(exportable(t, "gb200")[1], export.Helm, fleet.Options{Size: 19})
	must(t, err)
	for file, err := range files.Files() {
		if must(t, err); file.Name != "gb200-0018.values.yaml" {
			continue
		}
		rendered, err := helmTemplate(t, file.Data)
		must(t, err)
		got := boardIn(t, rendered)
		want := []profile.Clique{{ID: got.Board.Profile.DeviceDefaults.Fabric.CliqueID, Nodes: []string{"gb200-0018"}}}
		if !reflect.DeepEqual(got.Topology.Domains[0].Cliques, want) || !strings.Contains(string(rendered.Data), "hostname: gb200-0018") {
			t.Errorf("got:\n%s", rendered.Data)
		}
		return
	}
	t.Error("the fleet has no last node")
}

func TestValuesApplyAsHelmMergesThem(t *testing.T) {
	board := exportable(t, "h100")[1]
	board = profile.Load(profile.Source{Name: "b.yaml", Data: []byte(board.Doc.Text + "dynamic_metrics_defaults: {power: {base_mw: 400000}}\n")},
		profile.Source{Name: "b.mig.yaml", Data: []byte(board.Table.Text)})
	values, err := export.Board(board, export.Helm, "b")
	must(t, err)
	values.Data = append(values.Data, `  mig: {enabled: true, gpuInstances: [{profile: 3g.40gb}, {profile: 1g.10gb, count: 2}]}
  failureInjection: {enabled: yes, mode: lost, after_calls: 2000000, xid: {code: 79}}
  dynamicMetrics: {enabled: true, seed: 7, power: {variance_mw: 1000}, utilization: {pattern: steady}}
`...)
	rendered, err := helmTemplate(t, values.Data)
	must(t, err)
	got, want := boardIn(t, values).Board.Profile, boardIn(t, rendered).Board.Profile
	if !reflect.DeepEqual(got, want) || want.DeviceDefaults.Failure == nil {
		t.Errorf("we make %s, and Helm makes:\n%s", profile.ValueOf(got.DeviceDefaults), rendered.Data)
	}
}

func TestValuesHaveAnErrorWhereHelmFails(t *testing.T) {
	const text = "\n    version: \"1.0\"\n    system: {driver_version: \"550.163.01\"}\n"
	const custom = "gpu:\n  customConfig: |" + text
	for _, values := range []string{
		custom, custom + "  count: 64", custom + `  count: ""`, custom + "  count: 65", custom + "  count: 0", custom + `  count: "2"`,
		"gpu:\n  customConfig:" + text, custom + "  mig: {enabled: true, gpuInstances: [{profile: 1g.5gb}]}",
	} {
		output, err := helmTemplate(t, []byte(values))
		found := check.OpenManifest(profile.Source{Name: "values.yaml", Data: []byte(values)}).Check()
		if refused := slices.ContainsFunc(found, func(f finding.Finding) bool { return f.Mokka == finding.Refuses }); refused != (err != nil) {
			t.Errorf("%s\nwe find %v, and Helm says:\n%s", values, found, output.Data)
		}
	}
}

func TestKubectlAppliesTheExportedConfigMap(t *testing.T) {
	c := startControlPlane(t)
	kubectl := func(stdin []byte, args ...string) []byte {
		cmd := c.command(t, "kubectl", append([]string{"--kubeconfig=kubeconfig", "--namespace=exports"}, args...)...)
		cmd.Stdin = strings.NewReader(string(stdin))
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("kubectl %v: %v: %s", args, err, output)
		}
		return output
	}
	kubectl(nil, "create", "namespace", "exports")
	for _, board := range exportable(t, "h100") {
		file, err := export.Board(board, export.ConfigMap, "b")
		must(t, err)
		kubectl(file.Data, "apply", "--validate=strict", "--warnings-as-errors", "-f", "-")
		for _, format := range []string{"yaml", "json"} {
			stored := kubectl(nil, "get", "configmaps", "--selector=fake-gpu-operator/gpu-profile=true", "--output="+format)
			if !reflect.DeepEqual(boardIn(t, profile.Source{Name: "stored", Data: stored}).Board.Profile, board.Profile) {
				t.Errorf("%s comes back as:\n%s", board.Doc.Name, stored)
			}
		}
	}
}
