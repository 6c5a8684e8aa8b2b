package programs

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// device is what the stand-in kubelet prints of one.
type device struct {
	ID, Health string
	NUMANodes  []int
}

// plugin is a running device plugin, as its kubelet sees it.
type plugin struct {
	node      node
	updates   *json.Decoder
	resources map[string][]device
}

// underKubelet starts its arguments only once it is sure that the plugin's fixed socket folder is the private one.
const underKubelet = `sockets=$NVIDIA_DRIVER_ROOT/var/lib/kubelet/device-plugins
test "$sockets" -ef /var/lib/kubelet/device-plugins
exec "$0" "$sockets" "$@"`

func (n node) startPlugin(flags ...string) *plugin {
	n.t.Helper()
	command := []string{"sh", "-ec", underKubelet, testenv.KubernetesTool(n.t, "stand-in-kubelet"), testenv.KubernetesTool(n.t, "nvidia-device-plugin")}
	cmd := n.Command(n.boardsmith, n.runArgs(append(command, flags...)...)...)
	cmd.Env = append(cmd.Env, "MOCK_NVML_DEBUG=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	log, err := os.Create(n.Path("plugin.log"))
	if err != nil {
		n.t.Fatal(err)
	}
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() {
		_ = cmd.Wait() // The end of the test has cancelled it.
		log.Close()
	})
	return &plugin{node: n, updates: json.NewDecoder(out), resources: map[string][]device{}}
}

// await follows the plugin's updates until done holds.
func (p *plugin) await(done func() bool) {
	p.node.t.Helper()
	for !done() {
		var update struct {
			Resource string
			Devices  []device
		}
		if err := p.updates.Decode(&update); err != nil {
			p.node.t.Fatalf("%v, with %v advertised. The plugin's log:\n%s", err, p.resources, testenv.Read(p.node.t, p.node.Path("plugin.log")))
		}
		p.resources[update.Resource] = update.Devices
	}
}

func (p *plugin) awaitResources(count int) {
	p.node.t.Helper()
	p.await(func() bool { return len(p.resources) >= count })
}

// awaitHealthChecks returns once the plugin has registered so many GPUs for
// events. It advertises them before that, so only the library's log can tell.
func (p *plugin) awaitHealthChecks(gpus int) {
	p.node.t.Helper()
	const patience = time.Minute
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		log := string(testenv.Read(p.node.t, p.node.Path("plugin.log")))
		if strings.Count(log, "nvmlDeviceRegisterEvents") >= gpus {
			return
		}
		if time.Since(start) > patience {
			p.node.t.Fatalf("the plugin has not registered %d GPUs for events:\n%s", gpus, log)
		}
	}
}

// summary returns the resources in the form of `boardsmith k8s resources`.
func (p *plugin) summary() (lines string) {
	for _, name := range slices.Sorted(maps.Keys(p.resources)) {
		lines += fmt.Sprintln(name, len(p.resources[name]))
	}
	return lines
}

func (p *plugin) unhealthy() (ids []string) {
	for _, devices := range p.resources {
		for _, d := range devices {
			if d.Health != "Healthy" {
				ids = append(ids, d.ID)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

const timeSlicing = `version: v1
sharing:
  timeSlicing:
    renameByDefault: true
    resources: [{name: nvidia.com/gpu, replicas: 4}]
`

func TestThePluginAdvertisesWhatK8sResourcesSays(t *testing.T) {
	for name, test := range map[string]struct{ board, strategy, migGPUs, layout, config string }{
		"whole GPUs":  {board: "h100", strategy: "none"},
		"time-sliced": {board: "t4", strategy: "none", config: timeSlicing},
		"single":      {board: "h100", strategy: "single", migGPUs: "0,1,2,3,4,5,6,7", layout: "3g.40gb,3g.40gb"},
		"mixed":       {board: "h100", strategy: "mixed", migGPUs: "2,5", layout: "3g.40gb,1g.10gb+me,1g.10gb"},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t, test.board)
			ours := []string{"k8s", "resources", "-f", n.Profile, "--mig-strategy", test.strategy}
			theirs := []string{"--mig-strategy", test.strategy}
			if test.layout != "" {
				n.partition(test.migGPUs, test.layout)
				ours = append(ours, "--overrides", n.Overrides)
			}
			if test.config != "" {
				n.WriteFile(n.Path("plugin.yaml"), test.config)
				ours, theirs = append(ours, "--plugin-config", n.Path("plugin.yaml")), append(theirs, "--config-file", n.Path("plugin.yaml"))
			}
			want := n.must(ours...)
			p := n.startPlugin(theirs...)
			if p.awaitResources(max(strings.Count(want, "\n"), 1)); p.summary() != want {
				t.Errorf("the plugin advertises\n%swant\n%s", p.summary(), want)
			}
		})
	}
}

func TestALiveXidMarksOnlyItsGPU(t *testing.T) {
	n := newNode(t, "h100")
	// With two resources, two event sets wait, and only one of them registered the GPU.
	n.partition("0", "7g.80gb")
	uuids := n.uuids()
	partitioned := string(testenv.Read(t, n.Overrides))
	p := n.startPlugin("--mig-strategy", "mixed")
	p.awaitResources(2)
	p.awaitHealthChecks(len(uuids))
	for _, d := range p.resources["nvidia.com/gpu"] {
		if want := []int{slices.Index(uuids, d.ID) / 4}; !slices.Equal(d.NUMANodes, want) || d.Health != "Healthy" {
			t.Errorf("got %+v, want a healthy device on NUMA node %v", d, want)
		}
	}
	fault := func(gpu, xid int) string {
		return fmt.Sprintf("  \"%d\": {failure: {mode: ecc_uncorrectable, xid: {code: %d}}}\n", gpu, xid)
	}
	// The plugin takes Xid 13 for an application's fault, and ignores it.
	n.WriteFile(n.Overrides, partitioned+fault(2, 13)+fault(5, 48))
	p.await(func() bool { return len(p.unhealthy()) > 0 })
	if got := p.unhealthy(); !slices.Equal(got, uuids[5:6]) {
		t.Fatalf("unhealthy: %v, want only %s", got, uuids[5])
	}
	// A later fault shows that the first has had all its effects.
	n.WriteFile(n.Overrides, partitioned+fault(2, 13)+fault(5, 48)+fault(7, 48))
	p.await(func() bool { return slices.Contains(p.unhealthy(), uuids[7]) })
	if got := p.unhealthy(); !slices.Equal(got, []string{uuids[5], uuids[7]}) {
		t.Errorf("unhealthy: %v, want only GPUs 5 and 7", got)
	}
}

func TestALostGPUMarksItsWholeResource(t *testing.T) {
	n := newNode(t, "h100")
	uuids := n.uuids()
	p := n.startPlugin()
	p.awaitResources(1)
	p.awaitHealthChecks(len(uuids))
	n.WriteFile(n.Overrides, `devices: {"1": {failure: {mode: lost, xid: {code: 79}}}}`)
	p.await(func() bool { return len(p.unhealthy()) >= len(uuids) })
	if got := p.unhealthy(); !slices.Equal(got, slices.Sorted(slices.Values(uuids))) {
		t.Errorf("unhealthy: %v, want %v", got, uuids)
	}
}
