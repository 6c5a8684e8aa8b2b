package migtext

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestDiagramGivesOverlappingPlacementsALineEach(t *testing.T) {
	got := Diagram(4, []Bar{{"a", []profile.Placement{{Start: 0, Size: 2}, {Start: 1, Size: 1}, {Start: 3, Size: 1}}, "-"}})
	want := "  memory unit   0  1  2  3\n  a            [----] . [-]\n  a             . [-] .  .\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCommandsKeepNamesOutOfTheShell(t *testing.T) {
	for name, spec := range map[string]string{"2g.10gb+me": "2g.10gb+me", "2g.$(id)": "14", "2g,7g": "14", "-r": "14", "9": "14", "2g\nid": "14"} {
		block := &profile.MIG{
			MaxGPUInstances: 4,
			SupportedProfiles: []profile.MIGRow{{
				Name: name, NVMLProfile: "2_SLICE", ProfileID: 14, Instances: 2, Placements: []profile.Placement{{Start: 0, Size: 2}, {Start: 2, Size: 2}},
				ComputeInstances: []profile.ComputeRow{{NVMLProfile: "1_SLICE", Instances: 2}, {NVMLProfile: "2_SLICE", Instances: 1}},
			}},
			GPUInstances: []profile.CountedGPUInstance{{Profile: name}, {Profile: name, ComputeInstances: []profile.CountedComputeInstance{{Profile: "1c", Count: 2}}}},
		}
		want := []string{
			`gi=$(nvidia-smi mig -i 3 -cgi ` + spec + `:2 | sed -n 's/.*GPU instance ID *\([0-9]*\).*/\1/p')`,
			`nvidia-smi mig -i 3 -gi "$gi" -cci 0,0`,
			`nvidia-smi mig -i 3 -cgi ` + spec + `:0 -C`,
		}
		if diff := cmp.Diff(want, Commands(3, mig.NewTable(block).Apply(block).Layout)); diff != "" {
			t.Errorf("%q: %s", name, diff)
		}
	}
}
