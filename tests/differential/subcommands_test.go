package differential

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var (
	wiringViews = []string{"topo -m", "nvlink -s -c -p -e", "topo -mp", "topo -p2p r", "topo -p2p n"}
	migViews    = []string{"mig -lgip", "mig -lgi", "mig -lci", "mig -lcip", "mig -lgipp"}
)

func TestSubcommandsOnBuiltInBoards(t *testing.T) {
	t.Parallel()
	for _, board := range append(profiles.Boards(), profiles.Scenarios()...) {
		t.Run(board.Name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, nativetest.Files{Profile: board.Profile, Table: board.Table})
			p.agree(wiringViews...)
			p.agree(migViews...)
		})
	}
}

func TestSubcommandsOnRandomProfiles(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			node := drawNode(t, seed)
			p, r := newPair(t, node.Files), node.rand
			gpu := fmt.Sprint(" -i ", r.IntN(len(node.profile.GPUs())))
			p.agree(wiringViews[:2]...)
			p.agree(oneOf(r, "topo -mp", "topo -p2p "+oneOf(r, "r", "w", "n", "a", "p"),
				fmt.Sprint("nvlink ", oneOf(r, "-s", "-c", "-e", "-p"), " -l ", r.IntN(6), gpu)))
			if node.Table == "" {
				p.agree(oneOf(r, migViews...))
				return
			}
			for _, view := range migViews {
				p.agree(view + oneOf(r, "", "", gpu, gpu+" -gi 1,5"))
			}
		})
	}
}

// Every way for three links to be up, down or left out, under more that are up.
func TestGapsInTheLinkNumbers(t *testing.T) {
	t.Parallel()
	for pattern := range 27 {
		var links string
		for link, rest := 0, pattern; link < 3; link, rest = link+1, rest/3 {
			if state := []string{"", "active", "down"}[rest%3]; state != "" {
				links += fmt.Sprintf("{link: %d, state: %s, remote_index: 1}, ", link, state)
			}
		}
		newPair(t, nativetest.Files{Profile: `version: "1.0"
system: {driver_version: "550.163.01", num_devices: 2}
device_defaults: {architecture: ampere}
nvlink:
  bandwidth_per_link_mbps: 25000
  defaults: {error_rate: 0.01}
  device_links:
    - {index: 0, links: [` + links + `{link: 8, state: active, remote_index: 1}, {link: 9, state: active, remote_index: 1}]}
`}).agree("nvlink -s -c -e", "nvlink -p")
	}
}

func TestDirectLinksBesideSwitchedOnes(t *testing.T) {
	t.Parallel()
	const toSwitch = `state: active, remote_device_type: switch, remote_pci_bus_id: "0000:F0:00.0"`
	newPair(t, nativetest.Files{Profile: `version: "1.0"
system: {driver_version: "550.163.01", num_devices: 3}
device_defaults: {architecture: ampere}
nvlink:
  switches: [{bdf: "0000:F0:00.0"}]
  device_links:
    - {index: 0, links: [{link: 0, state: active, remote_index: 1}, {link: 1, state: active, remote_index: 2}, {link: 2, ` + toSwitch + `}]}
    - {index: 1, links: [{link: 0, state: active, remote_index: 0}]}
    - {index: 2, links: [{link: 0, state: active, remote_index: 0}, {link: 1, ` + toSwitch + `}, {link: 2, ` + toSwitch + `}]}
`}).agree(wiringViews...)
}

func wiredFiles(t *testing.T) nativetest.Files {
	t.Helper()
	return nativetest.Files{Profile: string(testenv.Read(t, "testdata/wired.yaml"))}
}

// commandsIn splits lines of commands that have bars between them.
func commandsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '|' || r == '\n' })
}

func TestSubcommandArguments(t *testing.T) {
	t.Parallel()
	p := newPair(t, wiredFiles(t))
	p.agree(wiringViews...)
	p.agree(migViews...)
	p.agree(commandsIn(`topo x|topo -m x|topo -mp -m|topo -m -i 0|topo -m -i 9|topo -i 0|topo -m=1|topo -p2p|topo x -p2p|topo -p2p x|topo -p2p=
topo -p2p rw|topo --p2pstatus=w -i 1|topo -m -p2p r|topo --matrix|topo --matrix_pci|topo -p2p x -i 9|topo -mp -p2p x|mig -cgi -i 0|nvlink x -l
nvlink x|nvlink -i 0|nvlink -l 0|nvlink -s -l|nvlink -s -l x|nvlink -s --link=1x|nvlink -s -l 1|nvlink -s -e -l 18|nvlink -s -l -2|nvlink -s -l 0x2
nvlink -s --link=|nvlink -s -l 0 -l 2|nvlink -s -i 1 -i 0|nvlink -s -i 9|nvlink -s=1|nvlink -p -i 2|nvlink -s -l x bogus
nvlink --status --capabilities --pcibusid --errorcounters --id=0000:2B:00.0
mig x|mig -gi 9|mig -C|mig -lgi=1|mig -lci -gi|mig -lci -gi=|mig -lci -gi x|mig -lci -gi 1,9 -ci 5|mig -lgi -i 1|mig -lgipp -i 1|mig -lgip -i 0
mig -lgi -i 9|mig -lci -lgi|mig -dci -lcip|mig -cgi 5 -lgipp|mig -cgi|mig -cgi=|mig -cgi x|mig -cgi :1|mig -cgi 5:1|mig -cgi 0x5|mig -dgi
mig --list-gpu-instances --id=0|mig --list-compute-instances --gpu-instance-id=0|mig --list-compute-instance-profiles
mig --list-gpu-instance-profiles --id 0|mig --list-gpu-instance-possible-placements|mig -cci -dci|mig -cci -i 0 x|mig -cci=|mig -cci :1|mig -dci -ci=
mig --destroy-compute-instance --compute-instance-id=1|mig --create-compute-instance=0:0|mig -cci default:0|mig -dci|mig --destroy-gpu-instance
mig --create-gpu-instance=05:2x,,2g.40gb:x --default-compute-instance|mig -lci`)...)
	p.agree("mig -dci", "mig -dgi", "-a", "-a -x", "-a=1")
	p.agreeOn("mig", "-cgi", "MIG 2g.40gb, 5")
	p.agreeOn("mig", "-cci", " 1c.2g.40gb")
}
