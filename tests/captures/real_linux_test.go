package captures

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// The corpus has no mig -lcip and no topo -m of several GPUs, so NVIDIA's own
// program prints them here, over the library.
func TestTheRealProgramsListingsComeBack(t *testing.T) {
	for name, commands := range map[string][]string{
		"mixed-mig": {"mig -lgip", "mig -lgipp", "mig -lcip", "mig -lgi", "mig -lci"},
		"h100":      {"topo -m", "nvlink -s"},
	} {
		for _, version := range []string{"535", "550"} {
			listings := func(text, table string) (query, all string) {
				machine := nativetest.NewMachine(t, nativetest.Files{Profile: text, Table: table})
				for _, command := range commands {
					// The mig commands fail once they reach a GPU that has MIG off.
					all += "$ nvidia-smi " + command + "\n" + machine.SMI(version, strings.Fields(command)...).Stdout
				}
				return machine.SMI(version, "-q", "-x").Stdout, all
			}
			b, _ := profiles.Lookup(name)
			query, want := listings(b.Profile, b.Table)
			c, err := capture.Read(profile.Source{Name: name, Data: []byte(want + query)})
			if err != nil {
				t.Fatal(err)
			}
			result, err := c.Import(capture.Options{KeepIdentifiers: true})
			if err != nil {
				t.Fatal(err)
			}
			if _, got := listings(result.Profile, result.Table); got != want || len(c.Commands()) != len(commands)+1 {
				t.Errorf("%s, %s: read %v\n%s", name, version, c.Commands(), cmp.Diff(want, got))
			}
		}
	}
}
