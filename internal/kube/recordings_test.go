package kube_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/internal/kube/pluginconfig"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestCommittedRecordingsMatch(t *testing.T) { matchRecordings(t, "testdata") }

func TestCorpusRecordingsMatch(t *testing.T) { matchRecordings(t, testenv.Corpus(t, "kubernetes")) }

// recording is a file named PROFILE.WORD[.WORD].EXTENSION, as testdata/README.md describes.
type recording struct {
	folder string
	board  *profile.Board
	words  []string
	text   string
}

func matchRecordings(t *testing.T, folder string) {
	t.Helper()
	for program, match := range map[string]func(*testing.T, recording){"gfd": matchLabels, "plugin": matchResources, "dra": matchSlices} {
		paths, _ := filepath.Glob(filepath.Join(folder, program, "*"))
		if len(paths) == 0 {
			t.Errorf("%s has no recording of %s", folder, program)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				words := strings.Split(filepath.Base(path), ".")
				stem := filepath.Join(folder, "profiles", words[0])
				table, _ := os.ReadFile(stem + ".mig.yaml")
				board := load(t, string(testenv.Read(t, stem+".yaml")), string(table))
				match(t, recording{folder, board, words[1 : len(words)-1], string(testenv.Read(t, path))})
			})
		}
	}
}

func (r recording) config(t *testing.T) (config kube.Config) {
	t.Helper()
	if len(r.words) > 1 {
		read, findings := pluginconfig.Read(profile.Source{Data: testenv.Read(t, filepath.Join(r.folder, "configs", r.words[1]+".yaml"))})
		if read == nil {
			t.Fatal(findings)
		}
		config = *read
	}
	config.Strategy = kube.Strategy(r.words[0])
	return config
}

func (r recording) machine(t *testing.T) *kube.Machine {
	t.Helper()
	m, err := cluster.Machine(r.board, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func matchLabels(t *testing.T, r recording) {
	t.Helper()
	labels, _ := r.machine(t).Labels(r.config(t))
	var got strings.Builder
	for _, label := range labels {
		fmt.Fprintln(&got, label)
	}
	// GFD was recorded on a host with no PCI tree to read the mode from.
	if diff := cmp.Diff(strings.Replace(r.text, "gpu.mode=unknown", "gpu.mode=compute", 1), got.String()); diff != "" {
		t.Errorf("-recorded +ours:\n%s", diff)
	}
}

func matchResources(t *testing.T, r recording) {
	t.Helper()
	resources, _ := r.machine(t).Resources(r.config(t))
	var got strings.Builder
	for _, resource := range resources {
		fmt.Fprintln(&got, resource.Name, resource.Capacity())
	}
	if diff := cmp.Diff(r.text, got.String()); diff != "" {
		t.Errorf("-recorded +ours:\n%s", diff)
	}
}

// sliceSpec reads both our slices and the recorded ones, since JSON's keys match in any letter case.
type sliceSpec struct {
	Devices, SharedCounters []map[string]json.RawMessage
}

func matchSlices(t *testing.T, r recording) {
	t.Helper()
	dynamic := r.words[0] == "dynamic"
	want := make([]sliceSpec, 1)
	if dynamic {
		decode(t, r.text, &want)
	} else {
		decode(t, r.text, &want[0].Devices)
	}
	published, _ := r.machine(t).Slices(kube.DRAConfig{DynamicMIG: dynamic})
	var text strings.Builder
	if err := kube.WriteSlices(&text, "node", published); err != nil {
		t.Fatal(err)
	}
	var got []sliceSpec
	for document := range strings.SplitSeq(text.String(), "---\n") {
		var object struct{ Spec sliceSpec }
		decode(t, document, &object)
		got = append(got, object.Spec)
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(m json.RawMessage) string { return string(m) })); diff != "" {
		t.Errorf("-recorded +ours:\n%s", diff)
	}
}

func decode[T any](t *testing.T, text string, into *T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
}

func load(t *testing.T, text, table string) *profile.Board {
	t.Helper()
	var tableSource profile.Source
	if table != "" {
		tableSource = profile.Source{Name: "board.mig.yaml", Data: []byte(table)}
	}
	board := profile.Load(profile.Source{Name: "board.yaml", Data: []byte(text)}, tableSource)
	if !board.Loads() {
		t.Fatalf("%v in:\n%s", board.Findings(), text)
	}
	return board
}
