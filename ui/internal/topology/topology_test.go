package topology

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func checked(text, overrides string) check.Result {
	return check.Run(check.Input{
		Profile:   profile.Source{Name: "a.yaml", Data: []byte(text)},
		Overrides: profile.Source{Name: "overrides.yaml", Data: []byte(overrides)},
	})
}

func draw(text string) *Diagram {
	result := checked(text, "")
	return Draw(result.Board, result.Overrides, result.Findings)
}

func h100(t *testing.T) string {
	t.Helper()
	board, ok := profiles.Lookup("h100")
	if !ok {
		t.Fatal("no built-in h100")
	}
	return board.Profile
}

// plainNode is a node without addresses or wiring.
func plainNode(gpus int) string {
	return fmt.Sprintf("# my node\nversion: \"1.0\"\nsystem: {driver_version: \"580.65.06\", num_devices: %d} # stays\n", gpus)
}

func count[T any](items []T, matches func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(item) }))
}

func TestDrawsEveryPartOfABoard(t *testing.T) {
	text := h100(t)
	d := draw(text)
	model := wiring.Resolve(checked(text, "").Board.Profile)
	for kind, want := range map[Kind]int{GPU: 8, Switch: len(model.Switches), Root: len(model.Roots)} {
		if got := count(d.Boxes, func(b Box) bool { return b.Kind == kind }); got != want {
			t.Errorf("%d boxes of kind %s, want %d", got, kind, want)
		}
	}
	if got := count(d.Wires, func(w Wire) bool { return w.Kind == NVLink }); got != 8*len(model.Switches) || len(d.Frames) != 2 || len(d.Faults) > 0 {
		t.Errorf("%d NVLink wires, %d NUMA nodes, faults %v", got, len(d.Frames), d.Faults)
	}
	gpu := d.Boxes[slices.IndexFunc(d.Boxes, func(b Box) bool { return b.Label == "GPU 5" })]
	if got := text[gpu.Source.Start.Offset:]; !strings.Contains(got[:16], "index: 5") {
		t.Errorf("GPU 5 leads to %.40q", got)
	}
}

func TestBoxesNeverOverlapOrLeaveTheDrawing(t *testing.T) {
	crowded := plainNode(3) + "nvlink:\n  links_per_gpu: 18\n  switches:\n"
	for i := range 200 {
		crowded += fmt.Sprintf("    - bdf: \"0001:%02X:00.0\"\n", i)
	}
	crowded += "pcie_topology:\n  root_complexes:\n" + strings.Repeat("    - {id: a-very-long-name-for-a-root-complex, numa_node: 1}\n", 100)
	texts := []string{crowded, plainNode(1)}
	for _, board := range profiles.Boards() {
		texts = append(texts, board.Profile)
	}
	for _, text := range texts {
		d := draw(text)
		for i, a := range d.Boxes {
			if a.X < 0 || a.X+a.Width > d.Width || a.Y+a.Height > d.Height || a.Width <= 0 {
				t.Errorf("%s lies outside the drawing", a.Summary)
			}
			for _, b := range d.Boxes[:i] {
				if a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height {
					t.Errorf("%s overlaps %s", a.Summary, b.Summary)
				}
			}
		}
	}
	if got, want := draw(crowded).Omitted, 300-maxSwitches-maxEmptyRoots; got != want {
		t.Errorf("%d parts omitted, want %d", got, want)
	}
}

func TestLinkFaultsAreMarkedOnTheirWires(t *testing.T) {
	text := plainNode(2) + `nvlink:
  device_links:
    - {index: 0, links: [{link: 0, remote_index: 1}, {link: 1, remote_index: 1, state: down}, {link: 2, remote_device_type: cpu}]}
    - {index: 1, links: [{link: 0, remote_index: 0}, {link: 1, remote_index: 0}]}
`
	board := checked(text, "").Board
	mistake := finding.Finding{Span: finding.Span{File: "a.yaml"}, Severity: finding.Warning, Path: "nvlink.device_links[0].links[2].link", Message: "odd"}
	hint := mistake
	hint.Severity = finding.Hint
	wires := Draw(board, nil, []finding.Finding{mistake, hint}).Wires
	arc, stub := wires[len(wires)-2], wires[len(wires)-1]
	if arc.Label != "NV1/2" || arc.Down || len(arc.Faults) != 1 || !strings.HasPrefix(text[arc.Faults[0].Source.Start.Offset:], "down") {
		t.Errorf("the arc is %+v", arc)
	}
	if stub.Label != "CPU" || len(stub.Faults) != 1 || stub.Faults[0].Text != "odd" {
		t.Errorf("the stub is %+v", stub)
	}
}

func TestTheDrawingExplainsTheMatrixWhenDirectLinksAreDown(t *testing.T) {
	text := plainNode(2) + `device_defaults: {architecture: hopper}
nvlink:
  device_links:
    - {index: 0, links: [{link: 0, remote_index: 1}, {link: 1, remote_index: 1, state: inactive}]}
    - {index: 1, links: [{link: 0, remote_index: 0}, {link: 1, remote_index: 0, state: inactive}]}
`
	d := draw(text)
	if arc := d.Wires[len(d.Wires)-1]; arc.Label != "NV1" || !strings.Contains(arc.Faults[0].Text, "topo -m still prints NV2") {
		t.Errorf("the arc is %+v", arc)
	}
	node, err := engine.New(checked(text, "").Board, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if matrix := smi.Run(node, []string{"topo", "-m"}, smi.Options{}).Stdout; !strings.Contains(matrix, "NV2") {
		t.Errorf("the matrix is\n%s", matrix)
	}
}

func TestInjectedFaultsAreMarkedAndCanBeCleared(t *testing.T) {
	const own = "# mine\nall:\n  persistence_mode: \"disabled\"\n"
	text := plainNode(2) + `device_defaults:
  architecture: hopper
  ecc: {mode_current: enabled}
  fabric: {health_summary: healthy, health_mask: 0x1AA}
  failure: {after_calls: 100}
nvlink: {links_per_gpu: 2, switches: [{bdf: "0000:A0:00.0"}]}
`
	for fault, want := range map[edit.Fault]string{
		edit.LostGPU: "fallen off the bus", edit.ECCErrors: "uncorrectable ECC errors", edit.LinkErrors: "NVLink errors are climbing",
		edit.UnhealthyFabric: "its fabric is unhealthy", edit.DegradedBandwidth: "its fabric has limited capacity",
	} {
		for _, start := range []string{"", own} {
			before, name := checked(text, start), faultLabels[fault]
			docs := edit.Documents{Board: before.Board, Overrides: before.Overrides}
			docs, err := edit.Apply(docs, edit.Inject(docs, 1, fault))
			overrides := docs.Document(profile.KindOverrides).Text
			if err != nil || !strings.HasPrefix(overrides, start) || !edit.HasFaults(docs.Overrides) {
				t.Fatalf("%s: %v\n%s", name, err, overrides)
			}
			for _, f := range checked(text, overrides).Findings {
				if f.File == "overrides.yaml" {
					t.Errorf("%s: %s", name, f)
				}
			}
			faults := Draw(docs.Board, docs.Overrides, nil).Faults
			if len(faults) != 1 || faults[0].Subject != "GPU 1" || faults[0].Text != want || faults[0].Source.File != "overrides.yaml" {
				t.Errorf("%s gives %+v", name, faults)
			}
			docs, err = edit.Apply(docs, edit.ClearFaults())
			if err != nil || docs.Overrides.Doc.Text != start || len(Draw(docs.Board, docs.Overrides, nil).Faults) > 0 {
				t.Errorf("%s cleared: %v\n%s", name, err, docs.Overrides.Doc.Text)
			}
		}
	}
}

func TestGPUsOutsideTheRootComplexesAreMarked(t *testing.T) {
	d := draw(plainNode(2) + `devices: [{pci: {bus_id: "0000:17:00.0"}}]
pcie_topology: {root_complexes: [{id: "pci0000:00", devices: ["0000:17:00.0"]}]}`)
	if len(d.Faults) != 1 || d.Faults[0].Subject != "Host" {
		t.Errorf("faults: %+v", d.Faults)
	}
}
