package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

func TestAdoptAllSaysWhatIsLeft(t *testing.T) {
	for machine, want := range map[string]string{
		"l40s": "Adopted all",
		"a100": "2 rows could not be adopted: MIG Mode / Current and MIG Mode / Pending",
	} {
		board, _ := profiles.Lookup(machine)
		node := paneltest.New(t, New(), board.Profile, board.Table).Workspace().Node()
		r := newRig(t)
		r.open("machine.xml", smi.Run(node, []string{"-q", "-x"}, smi.Options{}).Stdout)
		if r.Click("compare-adopt-all"); !strings.Contains(fmt.Sprint(r.Messages), want) {
			t.Errorf("%s: got %q, want %q", machine, r.Messages, want)
		}
	}
}
