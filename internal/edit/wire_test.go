package edit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/generations"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func wire(board *profile.Board, style Style) (string, error) { return Text(board, Wire(board, style)) }

func TestWiringAnyArchitectureIsRefusedOrDrawsNoWarning(t *testing.T) {
	withoutNVLink := []profile.Architecture{"kepler", "maxwell", "ada"}
	for _, g := range generations.All() {
		for _, keys := range []string{
			"device_defaults: {architecture: %s}\n",
			"devices: [{index: 0, architecture: %s}, {index: 1, architecture: %[1]s}]\n",
			"device_defaults: {architecture: hopper}\ndevices: [{index: 1, architecture: %s}]\n",
			"device_defaults: {architecture: %s}\ndevices: [{index: 0, architecture: rubin}, {index: 1, architecture: rubin}]\n",
		} {
			for _, style := range Styles() {
				for _, count := range []int{2, 8} {
					before := plainNode(count) + fmt.Sprintf(keys, g.Architecture)
					text, err := wire(checked(before, "").Board, style)
					if (err != nil) != slices.Contains(withoutNVLink, g.Architecture) {
						t.Errorf("as %s, got %v for\n%s", style, err, before)
					}
					if found := newProblems(checked(before, ""), checked(text, "")); len(found) > 0 {
						t.Errorf("as %s, got %v for\n%s", style, found, text)
					}
				}
			}
		}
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
		if Wire(before.Board, Pairs).refusal != nil {
			continue
		}
		// Each style starts from the one before.
		for _, style := range []Style{Pairs, Switches, Mesh, Pairs} {
			rewired, err := wire(checked(text, "").Board, style)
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
	got, err := wire(checked(before, "").Board, Pairs)
	if err != nil || !strings.HasPrefix(got, want) {
		t.Fatalf("got %v and\n%s\nwant it to start with\n%s", err, got, want)
	}
	board := checked(got, "").Board
	checkStyle(t, board.Profile, Pairs)
	if again, _ := wire(board, Pairs); again != got {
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
		if _, err := wire(checked(text, "").Board, Mesh); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
