package builtin

import (
	"fmt"
	"slices"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestEveryBoardIsSoundWithAnyNumberOfGPUs(t *testing.T) {
	for _, original := range slices.Concat(profiles.Boards(), profiles.Scenarios()) {
		t.Run(original.Name, func(t *testing.T) {
			for count := 1; count <= 8; count++ {
				board, err := WithGPUs(original, count)
				if err != nil {
					t.Fatalf("%d GPUs: %v", count, err)
				}
				result := check.Run(check.Example{Profile: board.Profile, Table: board.Table}.Input())
				for _, f := range result.Findings {
					if f.Severity != finding.Hint {
						t.Errorf("%d GPUs: %s", count, f)
					}
				}
				if got := result.Board.Profile.Count(); got != count {
					t.Fatalf("%d GPUs, want %d", got, count)
				}
				checkWiring(t, wiring.Resolve(Load(original).Profile), wiring.Resolve(result.Board.Profile))
			}
		})
	}
}

func checkWiring(t *testing.T, original, resized *wiring.Model) {
	t.Helper()
	count := len(resized.GPUs)
	for index, gpu := range resized.GPUs {
		if gpu.Root == wiring.None && (count > len(original.GPUs) || len(original.Roots) > 0) {
			t.Errorf("GPU %d of %d has no root complex", index, count)
		}
		want := original.GPUs[0].LinksUp()
		if original.GPUs[0].SwitchLinks() == 0 && index^1 >= count {
			want = 0 // it has no partner to be bridged to
		}
		if gpu.LinksUp() != want {
			t.Errorf("GPU %d of %d has %d links, want %d", index, count, gpu.LinksUp(), want)
		}
	}
	for root := range resized.Roots {
		if !slices.ContainsFunc(resized.GPUs, func(gpu wiring.GPU) bool { return gpu.Root == root }) {
			t.Errorf("with %d GPUs, root complex %d has none", count, root)
		}
	}
}

func TestAddedGPUsFillTheRootsAndHaveTheirOwnSerials(t *testing.T) {
	for name, want := range map[string]string{
		"a100":  "[0 0 0 0 1 1 1 1] [0 1 2 3 4 5 6 7]",
		"gb200": "[0 0 1 1 2 2 3 3] [0 0 1 1 2 3 4 5]",
	} {
		original, _ := profiles.Lookup(name)
		board, _ := WithGPUs(original, 8)
		p := Load(board).Profile
		var nodes []int
		var serials []string
		for _, gpu := range p.GPUs() {
			nodes, serials = append(nodes, wiring.Resolve(p).RootOf(gpu.Index).NUMA), append(serials, gpu.Serial[12:])
		}
		if got := fmt.Sprint(nodes, serials); got != want {
			t.Errorf("%s: NUMA nodes and serials are %s, want %s", name, got, want)
		}
	}
}

func TestTheSameCountChangesNothing(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	if same, err := WithGPUs(h100, 8); same != h100 || err != nil {
		t.Errorf("got %v and %s", err, same.Title)
	}
	if pair, _ := WithGPUs(h100, 2); pair.Title != "H100, 2 GPUs" {
		t.Errorf("the title is %q", pair.Title)
	}
}
