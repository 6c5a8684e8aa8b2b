//go:build linux

package kubernetes

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var (
	plainPlugin = kube.Setup{Config: kube.Config{Strategy: kube.StrategyNone}}
	mixedPlugin = kube.Setup{Config: kube.Config{Strategy: kube.StrategyMixed}}
	staticDRA   = kube.Setup{Config: plainPlugin.Config, DRA: &kube.DRAConfig{}}
)

// objects returns what "boardsmith k8s nodes" prints, and the nodes' names.
func objects(tb testing.TB, files nativetest.Files, setup kube.Setup, options fleet.Options) (stream string, names []string) {
	tb.Helper()
	board, nodeOptions := load(tb, files)
	nodes, err := fleet.New(board, options)
	must(tb, err)
	var text strings.Builder
	must(tb, cluster.Write(&text, nodes, nodeOptions, setup))
	for i := range nodes.Size() {
		names = append(names, nodes.NodeName(i))
	}
	return text.String(), names
}

// dynamicDRA returns DynamicMIG in the form that the API server takes.
func (c *controlPlane) dynamicDRA(tb testing.TB) kube.Setup {
	tb.Helper()
	version, err := c.command(tb, "kube-apiserver", "--version").Output()
	must(tb, err)
	inline, err := kube.NeedsInlineCounters(strings.TrimPrefix(strings.TrimSpace(string(version)), "Kubernetes "))
	must(tb, err)
	return kube.Setup{Config: plainPlugin.Config, DRA: &kube.DRAConfig{DynamicMIG: true, InlineCounters: inline}}
}

// testbed is some nodes, and a namespace whose pods go only to them.
type testbed struct {
	kube.View
	t         *testing.T
	plane     *controlPlane
	namespace string
	nodes     []string
	pods      int
}

var notInAName = regexp.MustCompile(`[^a-z0-9]+`)

func (c *controlPlane) testbed(t *testing.T, files nativetest.Files, setup kube.Setup, size int) *testbed {
	t.Helper()
	_, subtest, _ := strings.Cut(t.Name(), "/")
	namespace := notInAName.ReplaceAllString(strings.ToLower(subtest), "-")
	b := &testbed{View: survey(t, files).View(setup), t: t, plane: c, namespace: namespace}
	if b.Problems.Fatal() {
		t.Fatal(b.Problems)
	}
	var stream string
	stream, b.nodes = objects(t, files, setup, fleet.Options{Size: size, Name: b.namespace})
	must(t, c.create("", fmt.Sprintf("apiVersion: v1\nkind: \"Namespace\"\nmetadata: {name: %q}\n---\n%s", b.namespace, stream)))
	return b
}

type pod struct {
	Metadata struct{ Name string }
	Spec     struct{ NodeName string }
	Status   struct {
		Conditions []struct{ Message string }
	}
}

var requestName = regexp.MustCompile(`"use-[^"]*"`)

// submit creates a request that the page offers to copy, under a new name, which it returns.
func (b *testbed) submit(request string) string {
	b.t.Helper()
	b.pods++
	name := fmt.Sprint("pod-", b.pods)
	request = requestName.ReplaceAllString(request, name) + `  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
    {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [` + strings.Join(b.nodes, ", ") + "]}]}]}}}\n"
	// A claim has to exist before its pod.
	for document := range strings.SplitSeq(request, "---\n") {
		must(b.t, b.plane.create(b.namespace, document))
	}
	return name
}

// await waits until a pod passes a check.
func (b *testbed) await(name string, check func(pod) error) {
	b.t.Helper()
	await(b.t, func() error {
		pods := list[pod](b.t, b.plane, "Pod", b.namespace)
		return check(pods[slices.IndexFunc(pods, func(p pod) bool { return p.Metadata.Name == name })])
	})
}

// binds checks that the scheduler finds a node for each of count more requests.
// They come one at a time, since kube-scheduler 1.34.3 can give one device to two claims that come in quick succession.
func (b *testbed) binds(request string, count int) {
	b.t.Helper()
	for range count {
		b.await(b.submit(request), func(p pod) error {
			if p.Spec.NodeName == "" {
				return fmt.Errorf("%s, one of %d, is not bound: %v", p.Metadata.Name, count, p.Status.Conditions)
			}
			return nil
		})
	}
}

var noDeviceLeft = regexp.MustCompile(`Insufficient nvidia.com/|cannot allocate all claims`)

// refuses checks that the scheduler leaves one more request pending for want of a device.
func (b *testbed) refuses(request string) {
	b.t.Helper()
	name := b.submit(request)
	b.await(name, func(p pod) error {
		if p.Spec.NodeName != "" {
			b.t.Fatalf("%s is bound to %s, though nothing should be left for:\n%s", name, p.Spec.NodeName, request)
		}
		if !noDeviceLeft.MatchString(fmt.Sprint(p.Status.Conditions)) {
			return fmt.Errorf("%s is not refused a device: %v", name, p.Status.Conditions)
		}
		return nil
	})
}

// bindsWhatIsAdvertised uses up each resource and offer, which together have perNode on each node.
func (b *testbed) bindsWhatIsAdvertised(perNode int) {
	b.t.Helper()
	counts, total := map[string]int{}, 0
	for _, r := range b.Resources {
		counts[r.Pod()] = r.Allocatable()
	}
	for _, o := range kube.Offers(b.Slices) {
		counts[o.Claim()] = o.Count
	}
	for request, count := range counts {
		b.binds(request, count*len(b.nodes))
		b.refuses(request)
		total += count
	}
	if total != perNode {
		b.t.Errorf("a node has %d devices, want %d", total, perNode)
	}
}

func (b *testbed) claim(profile string) string {
	b.t.Helper()
	offers := kube.Offers(b.Slices)
	at := slices.IndexFunc(offers, func(o kube.Offer) bool { return o.Profile == profile })
	if at < 0 {
		b.t.Fatalf("no offer of %q", profile)
	}
	return offers[at].Claim()
}

// unsplitMIG is the scenario mixed-mig without the compute instances that stop the plugin and the DRA driver.
func unsplitMIG() nativetest.Files {
	files := builtIn("mixed-mig")
	files.Profile = strings.Replace(files.Profile, `{profile: "1c", count: 3}`, `{profile: "3c"}`, 1)
	return files
}

func TestAControlPlane(t *testing.T) {
	c := startControlPlane(t)
	t.Run("accepts", func(t *testing.T) { testAcceptance(t, c) })
	t.Run("binds", func(t *testing.T) { testBinding(t, c) })
	t.Run("partitions", func(t *testing.T) { testPartitions(t, c) })
}

func testAcceptance(t *testing.T, c *controlPlane) {
	t.Helper()
	setups := map[string]kube.Setup{"plugin": plainPlugin, "static": staticDRA, "dynamic": c.dynamicDRA(t)}
	for _, board := range profiles.Boards() {
		for name, setup := range setups {
			t.Run(board.Name+"-"+name, func(t *testing.T) { c.testbed(t, builtIn(board.Name), setup, 1) })
		}
	}
	t.Run("long name", func(t *testing.T) {
		files := unsplitMIG()
		files.Profile = strings.Replace(files.Profile, "80GB HBM3", strings.Repeat("x", 45), 1)
		if b := c.testbed(t, files, mixedPlugin, 1); len(b.Problems) != 1 || b.Problems[0].ID != "label-value" {
			t.Errorf("got %v", b.Problems)
		}
	})
	t.Run("kubectl", func(t *testing.T) {
		stream, _ := objects(t, builtIn("gb200"), staticDRA, fleet.Options{Size: 2, Name: "kubectl"})
		cmd := c.command(t, "kubectl", "--kubeconfig=kubeconfig", "apply", "--server-side", "--validate=strict", "-f", "-")
		cmd.Stdin = strings.NewReader(stream)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	})
	t.Run("no unknown field", func(t *testing.T) {
		stream, _ := objects(t, builtIn("t4"), staticDRA, fleet.Options{Size: 1, Name: "misspelt"})
		if err := c.create("", strings.Replace(stream, " attributes:", " atributes:", 1)); err == nil {
			t.Error("validation is not strict")
		}
	})
}

func testBinding(t *testing.T, c *controlPlane) {
	t.Helper()
	shared := kube.Setup{Config: kube.Config{
		Strategy: kube.StrategyNone, Sharing: kube.TimeSlicing, RenameShared: true,
		Shared: []kube.SharedResource{{Name: "nvidia.com/gpu", Replicas: 5}},
	}}
	failed := builtIn("gb200")
	failed.Overrides = `{version: 1, devices: {"1": {failure: {mode: ecc_uncorrectable, xid: {code: 48}}}}}`
	for _, test := range []struct {
		name    string
		files   nativetest.Files
		setup   kube.Setup
		perNode int
	}{
		{"whole GPUs", builtIn("h100"), plainPlugin, 8},
		{"MIG resources", unsplitMIG(), mixedPlugin, 14},
		{"replicas", builtIn("t4"), shared, 5},
		{"healthy GPUs", failed, plainPlugin, 3},
		{"claims", unsplitMIG(), staticDRA, 14},
	} {
		t.Run(test.name, func(t *testing.T) { c.testbed(t, test.files, test.setup, 2).bindsWhatIsAdvertised(test.perNode) })
	}
}

// testPartitions uses nodes with one H200.
func testPartitions(t *testing.T, c *controlPlane) {
	t.Helper()
	files, setup := builtIn("h200"), c.dynamicDRA(t)
	for _, offer := range kube.Offers(survey(t, files).View(setup).Slices) {
		t.Run("only "+offer.Profile+" devices", func(t *testing.T) {
			b := c.testbed(t, files, setup, 1)
			b.binds(offer.Claim(), offer.Count)
			b.refuses(offer.Claim())
		})
	}
	t.Run("the whole GPU excludes all", func(t *testing.T) {
		b := c.testbed(t, files, setup, 1)
		b.binds(b.claim(""), 1)
		b.refuses(b.claim("1g.18gb"))
	})
	t.Run("overlaps are excluded", func(t *testing.T) {
		b := c.testbed(t, files, setup, 1)
		b.binds(b.claim("1g.18gb"), 1)
		// There is room enough for a 4g, but its one placement starts at the slice just taken.
		b.refuses(b.claim("4g.71gb"))
		b.refuses(b.claim(""))
		b.binds(b.claim("3g.71gb"), 1)
		b.refuses(b.claim("3g.71gb"))
		b.binds(b.claim("2g.35gb"), 1)
	})
}
