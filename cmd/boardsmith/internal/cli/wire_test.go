package cli

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

const unwired = `# four GPUs
version: "1.0"
system: {driver_version: "580.65.06", num_devices: 4}  # stays
device_defaults: {architecture: "ampere"}
`

func TestWireRewritesTheFileInEachStyle(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": unwired})
	for _, c := range [][2]string{{"pairs", "X NV12 PIX PIX"}, {"Mesh", "X NV4 NV4 NV4"}, {"switches", "X NV12 NV12 NV12"}} {
		if got := run("", "wire", "-f", "a.yaml", c[0]); got.status != 0 || !strings.HasPrefix(string(testenv.Read(t, "a.yaml")), unwired) {
			t.Fatalf("%s: %+v", c[0], got)
		}
		matrix := strings.Join(strings.Fields(run("", "smi", "-f", "a.yaml", "--", "topo", "-m").stdout), " ")
		if !strings.Contains(matrix, "GPU0 "+c[1]) {
			t.Errorf("%s gives %s", c[0], matrix)
		}
		if got := run("", "validate", "--strict", "a.yaml"); got.status != 0 {
			t.Errorf("%s: %+v", c[0], got)
		}
	}
}

func TestWireKeepsAFilesEncodingAndLineEndings(t *testing.T) {
	want := run(unwired, "wire", "-f", "-", "pairs").stdout
	if !strings.Contains(want, "device_links") {
		t.Fatalf("standard output has %q", want)
	}
	windows := func(text string) string {
		return string(profile.UTF16LE.Bytes(bom.Mark + strings.ReplaceAll(text, "\n", "\r\n")))
	}
	inFolder(t, map[string]string{"a.yaml": windows(unwired)})
	if got := run("", "wire", "-f", "a.yaml", "pairs"); got.status != 0 || string(testenv.Read(t, "a.yaml")) != windows(want) {
		t.Errorf("got %+v and %q", got, testenv.Read(t, "a.yaml"))
	}
}

func TestWireSaysWhyItLeavesAFileAlone(t *testing.T) {
	for _, c := range []struct {
		text, style, want string
		status            int
	}{
		{unwired, "ring", "choose pairs, mesh or switches", 2},
		{strings.Replace(unwired, "ampere", "ada", 1), "mesh", "ada GPUs have no NVLink", 2},
		{strings.Replace(unwired, "4}", "1}", 1), "pairs", "at least two GPUs", 2},
		{strings.Replace(unwired, `version: "1.0"`, "", 1), "pairs", "needs a version", 1},
	} {
		inFolder(t, map[string]string{"a.yaml": c.text})
		got := run("", "wire", "-f", "a.yaml", c.style)
		if got.status != c.status || !strings.Contains(got.stderr, c.want) || string(testenv.Read(t, "a.yaml")) != c.text {
			t.Errorf("got %+v, want %q", got, c.want)
		}
	}
}
