package topology

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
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

func TestRewiringGivesTheStyleAndNoNewFinding(t *testing.T) {
	texts := map[string]string{"three plain GPUs": plainNode(3), "eight plain GPUs": plainNode(8), "switches under a root": plainNode(2) + `
devices: [{index: 0, pci: {bus_id: "0000:08:00.0"}}, {index: 1, pci: {bus_id: "0000:0a:00.0"}}]
nvlink: {links_per_gpu: 4, switches: [{bdf: "0000:A0:00.0"}, {bdf: "0000:A1:00.0"}], links: [{remote_index: 1}]}
pcie_topology: {root_complexes: [{id: "pci0000:00", devices: ["0000:A0:00.0", "0000:08:00.0", "0000:a1:00.0", "0000:0a:00.0"]}]}
`}
	for _, board := range profiles.Boards() {
		texts[board.Name] = board.Profile
	}
	for name, text := range texts {
		before := checked(text, "")
		if Unwirable(before.Board) != nil {
			continue
		}
		// Each style starts from the one before.
		for _, style := range []Style{Pairs, Switched, Mesh, Pairs} {
			rewired, err := Rewire(checked(text, "").Board, style)
			if err != nil {
				t.Fatalf("%s as %s: %v", name, style, err)
			}
			after := checked(rewired, "")
			for _, f := range after.Findings {
				if !slices.ContainsFunc(before.Findings, func(old finding.Finding) bool { return old.Rule == f.Rule && old.Path == f.Path }) {
					t.Errorf("%s as %s: %s", name, style, f)
				}
			}
			if head, _, _ := strings.Cut(text, "\nnvlink:"); !strings.HasPrefix(rewired, head) {
				t.Errorf("%s as %s: the text before nvlink changed", name, style)
			}
			checkStyle(t, after.Board.Profile, style)
			text = rewired
		}
	}
}

func TestRewiringKeepsTheCommentsOfWhatStays(t *testing.T) {
	const (
		head  = "nvlink:\n  version: 3\n  links_per_gpu: 1\n  bandwidth_per_link_mbps: 25000\n"
		right = "    # The left card.\n    - index: 0\n      links:\n        - {link: 0, remote_index: 1} # upper bridge\n"
	)
	before := plainNode(5) + head + "  # The baseboard's\n  # switches.\n  switches:\n    - bdf: \"0000:A0:00.0\"\n  device_links:\n" + right + `    # The right card.
    - index: 1 # by the fan
      links: [{link: 0, remote_index: 4}]
    # The odd one out.
    - {index: 4, links: [{link: 0, remote_index: 1}]}
`
	want := plainNode(5) + head + "  device_links:\n" + right + `    # The right card.
    - index: 1 # by the fan
      links: [{link: 0, remote_index: 0}]
    - index: 2
`
	got, err := Rewire(checked(before, "").Board, Pairs)
	if err != nil || !strings.HasPrefix(got, want) {
		t.Fatalf("got %v and\n%s\nwant it to start with\n%s", err, got, want)
	}
	board := checked(got, "").Board
	checkStyle(t, board.Profile, Pairs)
	if again, _ := Rewire(board, Pairs); again != got {
		t.Errorf("wiring it the same way again gives\n%s", again)
	}
}

func checkStyle(t *testing.T, p *profile.Profile, style Style) {
	t.Helper()
	model, links := wiring.Resolve(p), p.NVLink.LinksPerGPU
	for a := range model.GPUs {
		for b := range model.GPUs {
			want := links
			switch {
			case a == b, style == Pairs && a/2 != b/2:
				want = 0
			case style == Mesh:
				want = links / (len(model.GPUs) - 1)
			}
			if got := model.LinksBetween(a, b); got != want {
				t.Fatalf("%s: %d links from GPU %d to GPU %d, want %d", style, got, a, b, want)
			}
		}
	}
}

func TestRewiringSaysWhyItCannot(t *testing.T) {
	for text, want := range map[string]string{
		plainNode(1): "two GPUs",
		"version: [": "has an error",
		plainNode(2) + "device_defaults: {architecture: ada}": "no NVLink",
	} {
		if _, err := Rewire(checked(text, "").Board, Mesh); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInjectedFaultsAreMarkedAndCanBeHealed(t *testing.T) {
	const own = "# mine\nall:\n  persistence_mode: \"disabled\"\n"
	text := plainNode(2) + `device_defaults:
  architecture: hopper
  ecc: {mode_current: enabled}
  fabric: {health_summary: healthy, health_mask: 0x1AA}
  failure: {after_calls: 100}
nvlink: {links_per_gpu: 2, switches: [{bdf: "0000:A0:00.0"}]}
`
	for fault, want := range map[Injection]string{
		LostGPU: "fallen off the bus", ECCErrors: "uncorrectable ECC errors", LinkErrors: "NVLink errors are climbing",
		UnhealthyFabric: "its fabric is unhealthy", DegradedBandwidth: "its fabric has limited capacity",
	} {
		for _, start := range []string{"", own} {
			before := checked(text, start)
			overrides, err := Inject(before.Board, before.Overrides, 1, fault)
			if err != nil || !strings.HasPrefix(overrides, start) {
				t.Fatalf("%s: %v\n%s", fault, err, overrides)
			}
			after := checked(text, overrides)
			for _, f := range after.Findings {
				if f.File == "overrides.yaml" {
					t.Errorf("%s: %s", fault, f)
				}
			}
			if faults := Draw(after.Board, after.Overrides, nil).Faults; len(faults) != 1 || faults[0].Subject != "GPU 1" || faults[0].Text != want || faults[0].Source.File != "overrides.yaml" {
				t.Errorf("%s gives %+v", fault, faults)
			}
			healed, err := Heal(after.Overrides)
			if after = checked(text, healed); err != nil || healed != start || !after.Overrides.Doc.Loads() || len(Draw(after.Board, after.Overrides, nil).Faults) > 0 {
				t.Errorf("%s healed: %v\n%s", fault, err, healed)
			}
		}
	}
}

func TestInjectionRefusesWhatNothingWouldReport(t *testing.T) {
	plain := checked(plainNode(2), "")
	for _, fault := range Injections() {
		if _, err := Inject(plain.Board, plain.Overrides, 0, fault); (err == nil) != (fault == LostGPU) {
			t.Errorf("%s: %v", fault, err)
		}
	}
	if _, err := Inject(plain.Board, plain.Overrides, 2, LostGPU); err == nil {
		t.Error("a GPU that is not there was lost")
	}
	if _, err := Inject(plain.Board, checked(plainNode(2), "all: [").Overrides, 0, LostGPU); err == nil {
		t.Error("damaged overrides were edited")
	}
}

func TestGPUsOutsideTheRootComplexesAreMarked(t *testing.T) {
	d := draw(plainNode(2) + `devices: [{pci: {bus_id: "0000:17:00.0"}}]
pcie_topology: {root_complexes: [{id: "pci0000:00", devices: ["0000:17:00.0"]}]}`)
	if len(d.Faults) != 1 || d.Faults[0].Subject != "Host" {
		t.Errorf("faults: %+v", d.Faults)
	}
}
