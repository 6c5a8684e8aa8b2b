//go:build linux

package kubernetes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestGFDAgreesOnEveryBuiltInBoard(t *testing.T) {
	for _, board := range slices.Concat(profiles.Boards(), profiles.Scenarios()) {
		t.Run(board.Name, func(t *testing.T) {
			t.Parallel()
			for _, strategy := range kube.Strategies() {
				compareWithGFD(t, builtIn(board.Name), kube.Config{Strategy: strategy})
			}
		})
	}
}

func TestGFDAgreesOnRandomProfiles(t *testing.T) {
	for seed := range randomProfiles {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			files, d := drawNode(t, seed)
			for _, strategy := range kube.Strategies() {
				compareWithGFD(t, files, d.config(survey(t, files), strategy))
			}
		})
	}
}

// fromHost reports whether a label comes from the host's files, which here are the real machine's.
func fromHost(key string) bool {
	return key == "nvidia.com/gpu.mode" || strings.HasPrefix(key, "nvidia.com/vgpu.")
}

// ourLabels returns the sorted labels that come from NVML. If GFD would stop, there are none.
func ourLabels(t *testing.T, files nativetest.Files, config kube.Config) (ours []string, problems kube.Problems) {
	t.Helper()
	labels, problems := survey(t, files).Labels(config)
	for _, label := range labels {
		if !fromHost(label.Key) && !problems.Fatal() {
			ours = append(ours, label.String())
		}
	}
	slices.Sort(ours)
	return ours, problems
}

func compareWithGFD(t *testing.T, files nativetest.Files, config kube.Config) {
	t.Helper()
	ours, problems := ourLabels(t, files, config)
	// Among several models GFD picks by a map's order, which gives each answer one time in eight or more.
	tries := 1
	if slices.ContainsFunc(problems, func(p kube.Problem) bool { return p.ID == "several-models" }) {
		tries = 150
	}
	run := gfd(t, files, config.YAML())
	theirs, log := run()
	for ; tries > 1 && !slices.Equal(theirs, ours); tries-- {
		theirs, log = run()
	}
	if diff := cmp.Diff(theirs, ours); diff != "" {
		t.Errorf("-GFD +ours:\n%s\nWe report %v\nGFD ends with: %s\n%s\n%s\n%s", diff, problems, log[max(len(log)-400, 0):],
			config.YAML(), files.Profile, files.Overrides)
	}
}

// gfd returns a function that runs GFD once, with no cluster, and returns its sorted labels. If it stops, there are none.
func gfd(t *testing.T, files nativetest.Files, config string) func() (labels []string, log string) {
	t.Helper()
	program, machine, dir := testenv.KubernetesTool(t, "gpu-feature-discovery"), nativetest.NewMachine(t, files), t.TempDir()
	configFile, output := filepath.Join(dir, "config.yaml"), filepath.Join(dir, "labels")
	if err := os.WriteFile(configFile, []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	return func() (labels []string, log string) {
		result := machine.Run(program, "--oneshot", "--no-timestamp", "--use-node-feature-api=false", "--machine-type-file=",
			"--config-file", configFile, "--output-file", output)
		if result.Status != 0 {
			return nil, result.Stderr
		}
		for line := range strings.Lines(string(testenv.Read(t, output))) {
			if key, _, _ := strings.Cut(line, "="); !fromHost(key) {
				labels = append(labels, strings.TrimSuffix(line, "\n"))
			}
		}
		slices.Sort(labels)
		return labels, result.Stderr
	}
}
