package profiles_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func workspace(b profiles.Board) share.Workspace {
	return share.Workspace{Name: b.Name + ".yaml", Profile: share.Document{Text: b.Profile}, Table: share.Document{Text: b.Table}}
}

func checked(b profiles.Board) check.Result {
	w := workspace(b)
	return check.Run(check.Input{Profile: w.Source(profile.KindProfile), Table: w.Source(profile.KindMIG)})
}

func everything() []profiles.Board { return slices.Concat(profiles.Boards(), profiles.Scenarios()) }

func TestNothingDrawsAnErrorOrAWarning(t *testing.T) {
	for _, b := range everything() {
		for _, f := range checked(b).Findings {
			if f.Severity != finding.Hint {
				t.Error(f)
			}
		}
	}
}

func TestBoardsHaveTheirSourcesAndParts(t *testing.T) {
	var names, partitioned, linked []string
	for _, b := range profiles.Boards() {
		names = append(names, b.Name)
		if b.Table != "" {
			name, _ := profiles.TableFor(checked(b).Board.Profile.DeviceDefaults.PCI.DeviceID)
			partitioned = append(partitioned, name)
		}
		if nvlink := checked(b).Board.Profile.NVLink; nvlink != nil && nvlink.LinksPerGPU > 0 {
			linked = append(linked, b.Name)
		}
		if !strings.Contains(b.Profile, "\n# Source: ") {
			t.Errorf("%s does not give its source", b.Name)
		}
	}
	for want, got := range map[string][]string{
		"a100 a100-80gb a30 h100 h100-nvl h200 b200 gb200 gb300 l40s t4 rtx-pro-6000 gb10": names,
		"a100 a100-80gb a30 h100 h100-nvl h200 b200 gb200 gb300 rtx-pro-6000":              partitioned,
		"a100 a100-80gb h100 h100-nvl h200 b200 gb200 gb300":                               linked,
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// The scenario has a copy beside it so that its file loads where it lies.
func TestMixedMIGHasTheTableOfTheH100(t *testing.T) {
	mixed, _ := profiles.Lookup("mixed-mig")
	if h100, _ := profiles.Lookup("h100"); mixed.Table != h100.Table {
		t.Error("scenarios/mixed-mig.mig.yaml differs from boards/h100.mig.yaml")
	}
}

func TestEditedBoardsFitAShortLink(t *testing.T) {
	for _, b := range everything() {
		text, err := checked(b).Board.Doc.Edit().
			Set("system.driver_version", profile.Text("575.57.08")).
			Set("device_defaults.name", profile.Text("Our lab's second machine")).
			Set("device_defaults.thermal.temperature_gpu_c", profile.ValueOf(71)).
			Set("devices[0].failure", profile.ValueOf(profile.Failure{Mode: profile.FailureLost, AfterCalls: 250})).Text()
		if err != nil {
			t.Fatal(err)
		}
		w := workspace(b)
		w.Profile.Text, w.Command = text, "nvidia-smi -q -d TEMPERATURE"
		if link, err := share.Link("https://boardsmith.example.org/playground/", w); err != nil || len(link) > 2000 {
			t.Errorf("%s: the link has %d characters (%v)", b.Name, len(link), err)
		}
	}
}

func TestNothingShowsAPowerCapOfZero(t *testing.T) {
	for _, b := range everything() {
		node, err := engine.New(checked(b).Board, engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := smi.Run(node, nil, smi.Options{}).Stdout; strings.Contains(got, "/    0W") {
			t.Errorf("%s:\n%s", b.Name, got)
		}
	}
}

func TestBoardsAndScenariosShowWhatTheyPromise(t *testing.T) {
	for _, test := range []struct{ name, command, want string }{
		{"gb10", "", " 11W /  N/A "},
		{"h100-nvl", "topo -m", "NV12"},
		{"mixed-mig", "-L", "MIG 1c.3g.40gb"},
		{"lost-gpu", "-q -i 2", "GPU is lost"},
		{"degraded-fabric", "-q -i 1", ": Degraded"},
		{"degraded-fabric", "-q -i 3", ": Unhealthy"},
		{"vgpu-host", "-q", ": Host VGPU"},
	} {
		b, _ := profiles.Lookup(test.name)
		node, err := engine.New(checked(b).Board, engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := smi.Run(node, strings.Fields(test.command), smi.Options{}).Stdout; !strings.Contains(got, test.want) {
			t.Errorf("%s: no %q in\n%s", test.name, test.want, got)
		}
	}
}
