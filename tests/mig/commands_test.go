package mig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func outline(layout mig.Layout) (lines []string) {
	for _, gi := range layout.ByStart() {
		lines = append(lines, fmt.Sprintf("%s: %s", gi, gi.Computes.ByStart()))
	}
	return lines
}

// The commands are those that mig fit prints and the page copies.
func TestTheCommandsMakeTheLayoutWithNVIDIAsProgram(t *testing.T) {
	board, _ := profiles.Lookup("h100")
	board.Table = strings.Replace(board.Table, `"1g.20gb"`, `"1g.20gb; exit 3"`, 1)
	gpu := profile.Load(profile.Source{Name: "p", Data: []byte(board.Profile)}, profile.Source{Name: "t", Data: []byte(board.Table)}).Profile.GPUs()[5]
	table := mig.NewTable(gpu.MIG)
	for _, names := range []string{"3g.40gb,2g.20gb,1g.10gb,1g.10gb+me", "1c.4g.40gb,2c.4g.40gb,1c.2g.20gb,1g.20gb; exit 3"} {
		var devices []mig.Devices
		for name := range strings.SplitSeq(names, ",") {
			row, compute := table.Lookup(name)
			devices = append(devices, mig.Devices{GPU: row, Compute: compute, Count: 1})
		}
		plan, conflict := table.FitDevices(nil, devices)
		if conflict != nil {
			t.Fatal(conflict)
		}
		script := strings.Join(slices.Insert(migtext.Commands(gpu.Index, plan.Instances), 0, "nvidia-smi -i 5 -mig 1"), "\n")
		for _, release := range nativetest.Releases {
			m := nativetest.NewMachine(t, nativetest.Files{Profile: board.Profile, Table: board.Table})
			m.Setenv("PATH", filepath.Dir(nativetest.SMIPath(t, release))+string(os.PathListSeparator)+os.Getenv("PATH"))
			if result := m.Run("sh", "-ec", script); result.Status != 0 {
				t.Fatalf("%s: %+v from\n%s", release, result, script)
			}
			made, err := profile.LoadOverrides(profile.Source{Name: "o", Data: testenv.Read(t, m.Overrides)}).Apply(&gpu.Device, gpu.Index)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(outline(plan.Instances), outline(table.Apply(made.MIG).Layout)); diff != "" {
				t.Errorf("%s: %s from\n%s", release, diff, script)
			}
		}
	}
}
