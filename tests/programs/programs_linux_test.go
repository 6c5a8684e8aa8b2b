package programs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// node is a board on which programs run.
type node struct {
	*nativetest.Machine
	t          *testing.T
	boardsmith string
}

func newNode(t *testing.T, board string) node {
	t.Helper()
	testenv.Tool(t, "bwrap")
	return node{nativetest.NewHost(t, board), t, nativetest.Boardsmith(t)}
}

// must returns what a boardsmith command prints, and fails the test unless it succeeds.
func (n node) must(args ...string) string {
	n.t.Helper()
	got := n.Run(n.boardsmith, args...)
	if got.Status != 0 {
		n.t.Fatalf("%v: status %d\n%s%s", args, got.Status, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

func (n node) runArgs(command ...string) []string {
	return append([]string{"run", "-f", n.Profile, "--overrides", n.Overrides, "--"}, command...)
}

func (n node) run(command ...string) string {
	n.t.Helper()
	return n.must(n.runArgs(command...)...)
}

// partition gives GPUs a layout with nvidia-smi, as an administrator would.
func (n node) partition(gpus, layout string) {
	n.t.Helper()
	n.run("nvidia-smi", "-i", gpus, "-mig", "1")
	n.run("nvidia-smi", "mig", "-i", gpus, "-cgi", layout, "-C")
}

func (n node) uuids() []string {
	n.t.Helper()
	return strings.Fields(n.run("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"))
}

func TestGFDPublishesWhatK8sLabelsSays(t *testing.T) {
	gfd := testenv.KubernetesTool(t, "gpu-feature-discovery")
	for _, board := range []string{"h100", "gb200", "t4", "mixed-mig"} {
		n := newNode(t, board)
		n.run(gfd, "--oneshot", "--use-node-feature-api=false", "--no-timestamp", "--machine-type-file=", "--mig-strategy=mixed", "-o", n.Path("labels"))
		got := strings.Fields(string(testenv.Read(t, n.Path("labels"))))
		want := strings.Fields(n.Run(n.boardsmith, "k8s", "labels", "-f", n.Profile, "--mig-strategy", "mixed").Stdout)
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Contains(got, "nvidia.com/gpu.mode=compute") || !slices.Equal(got, want) {
			t.Errorf("%s: GFD wrote\n%v\nwant gpu.mode=compute, and what k8s labels says:\n%v", board, got, want)
		}
	}
}

// cdiNodes returns the device nodes of each device in the spec that nvidia-ctk generates.
func (n node) cdiNodes() map[string][]string {
	n.t.Helper()
	n.run(testenv.KubernetesTool(n.t, "nvidia-ctk"), "cdi", "generate", "--output", n.Path("cdi.yaml"))
	var spec struct {
		Devices []struct {
			Name           string
			ContainerEdits struct{ DeviceNodes []struct{ Path string } }
		}
		ContainerEdits struct {
			Mounts []struct{ ContainerPath string }
		}
	}
	if err := yaml.Unmarshal(testenv.Read(n.t, n.Path("cdi.yaml")), &spec); err != nil {
		n.t.Fatal(err)
	}
	for _, want := range []string{"/usr/bin/nvidia-smi", "/usr/lib64/libnvidia-ml.so.5"} {
		if mounts := fmt.Sprint(spec.ContainerEdits.Mounts); !strings.Contains(mounts, want) {
			n.t.Errorf("the spec mounts %s, want %s among them", mounts, want)
		}
	}
	nodes := map[string][]string{}
	for _, device := range spec.Devices {
		for _, node := range device.ContainerEdits.DeviceNodes {
			nodes[device.Name] = append(nodes[device.Name], node.Path)
		}
	}
	return nodes
}

func TestNvidiaCTKDescribesGPUsAndMIGDevices(t *testing.T) {
	n := newNode(t, "h100")
	n.partition("1", "3g.40gb,1g.10gb")
	nodes := n.cdiNodes()
	for name, want := range map[string]string{
		"0":          "/dev/nvidia0",
		n.uuids()[7]: "/dev/nvidia7",
		"1":          "",
		"1:0":        "/dev/nvidia1 /dev/nvidia-caps/nvidia-cap138 /dev/nvidia-caps/nvidia-cap139",
		"1:1":        "/dev/nvidia1 /dev/nvidia-caps/nvidia-cap147 /dev/nvidia-caps/nvidia-cap148",
	} {
		if got := strings.Join(nodes[name], " "); got != want {
			t.Errorf("device %s has %q, want %q", name, got, want)
		}
	}
}

func TestNvidiaCTKWorksAfterManyLayouts(t *testing.T) {
	n := newNode(t, "h100")
	const create = "nvidia-smi mig -i 0 -cgi 19,19,19,19,19,19,19 -C; "
	const destroy = "nvidia-smi mig -i 0 -dci; nvidia-smi mig -i 0 -dgi; "
	n.run("sh", "-ec", "nvidia-smi -i 0 -mig 1; "+strings.Repeat(create+destroy, 3)+create)
	if nodes := n.cdiNodes(); len(nodes["0:6"]) != 3 {
		t.Errorf("the seventh MIG device has %v, want its GPU's node and two capabilities", nodes["0:6"])
	}
}

func TestGpustatShowsTheBoard(t *testing.T) {
	n := newNode(t, "h100")
	n.WriteFile(n.Overrides, `devices: {"3": {thermal: {temperature_gpu_c: 71}}}`)
	var report struct {
		GPUs []struct {
			Name, UUID  string
			Temperature int `json:"temperature.gpu"`
			Memory      int `json:"memory.total"`
		}
	}
	if err := json.Unmarshal([]byte(n.run(testenv.KubernetesTool(t, "gpustat"), "--json")), &report); err != nil || len(report.GPUs) != 8 {
		t.Fatalf("got %+v, %v, want eight GPUs", report, err)
	}
	if gpu := report.GPUs[3]; gpu.Name != "NVIDIA H100 80GB HBM3" || gpu.UUID != n.uuids()[3] || gpu.Temperature != 71 || gpu.Memory != 81559 {
		t.Errorf("GPU 3 is %+v", gpu)
	}
}
