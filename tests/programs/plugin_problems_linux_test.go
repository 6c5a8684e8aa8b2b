package programs

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

const lostOnRead = `devices: {"2": {failure: {mode: lost, after_calls: 1}}}`

func TestThePluginStopsWhereK8sResourcesSaysSo(t *testing.T) {
	migOn := func(layout string) string { return "{mig: {mode_current: enabled, " + layout + "}}" }
	for _, test := range []struct{ problem, strategy, overrides, reason string }{
		{"single-invalid", "single", `devices: {"0": ` + migOn("gpu_instances: [{profile: 7g.80gb}]") + "}", "same migEnabled value"},
		{"single-invalid", "single", "all: " + migOn("gpu_instances: []"), "no MIG devices configured"},
		{"single-invalid", "single", "all: " + migOn("gpu_instances: [{profile: 2g.20gb}, {profile: 1g.10gb}]"), "more than one MIG"},
		{
			"split-compute-instance", "mixed", "all: " + migOn("gpu_instances: [{profile: 3g.40gb, compute_instances: [{profile: 1c}]}]"),
			"does not match any resource",
		},
		{"instance-id", "mixed", "all: " + migOn("instances: [{id: 15, profile: 1g.10gb}]"), "capability path"},
		{"gpu-lost", "none", `devices: {"2": {failure: {mode: lost}}}`, "error getting device handle"},
		{"gpu-lost", "single", lostOnRead, "error getting device handle"},
	} {
		t.Run(test.problem, func(t *testing.T) {
			n := newNode(t, "h100")
			n.WriteFile(n.Overrides, test.overrides)
			ours := n.Run(n.boardsmith, "k8s", "resources", "-f", n.Profile, "--overrides", n.Overrides, "--mig-strategy", test.strategy)
			if ours.Status != 1 || !strings.Contains(ours.Stderr, "["+test.problem+"]") {
				t.Errorf("k8s resources gives %+v", ours)
			}
			var update struct{ Resource string }
			if err := n.startPlugin("--mig-strategy", test.strategy).updates.Decode(&update); !errors.Is(err, io.EOF) {
				t.Fatalf("the plugin goes on to advertise %q (%v)", update.Resource, err)
			}
			if log := string(testenv.Read(t, n.Path("plugin.log"))); !strings.Contains(log, test.reason) {
				t.Errorf("the plugin stops for another reason than %q: %s", test.reason, log[max(len(log)-600, 0):])
			}
		})
	}
}

func TestAGPULostAtItsFirstReadIsTheOnlyUnhealthyOne(t *testing.T) {
	n := newNode(t, "h100")
	lost := n.uuids()[2]
	n.WriteFile(n.Overrides, lostOnRead)
	ours := n.must("k8s", "resources", "-f", n.Profile, "--overrides", n.Overrides, "--devices")
	if strings.Count(ours, "unhealthy") != 1 || !strings.Contains(ours, lost+" replicas=1 numa=0 unhealthy") {
		t.Errorf("k8s resources gives\n%s", ours)
	}
	p := n.startPlugin()
	p.await(func() bool { return len(p.unhealthy()) > 0 })
	// The other seven get as far as the health check.
	if p.awaitHealthChecks(7); !slices.Equal(p.unhealthy(), []string{lost}) {
		t.Errorf("unhealthy: %v, want only %s", p.unhealthy(), lost)
	}
}
