package differential

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var (
	wiringViews = []string{"topo -m", "nvlink -s -c -p -e", "topo -mp", "topo -p2p r", "topo -p2p n"}
	migViews    = []string{"mig -lgip", "mig -lgi", "mig -lci", "mig -lcip", "mig -lgipp", "mig -lcipp"}
	// smallViews are quick, and all run on every profile.
	smallViews = []string{
		"-B", "-q -u", "-q -u -x", "topo -c 1", "topo -C -M -gnid -i 0", "nvlink -R", "nvlink -gt dr", "c2c -s", "conf-compute -f",
		"compute-policy -l", "vgpu", "vgpu -q", "vgpu -s", "vgpu -c -v",
	}
)

const everyMetric = "dmon -s pucvmet"

func TestSubcommandsOnBuiltInBoards(t *testing.T) {
	t.Parallel()
	for _, board := range append(profiles.Boards(), profiles.Scenarios()...) {
		t.Run(board.Name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, nativetest.Files{Profile: board.Profile, Table: board.Table})
			p.agree(wiringViews...)
			p.agree(migViews...)
			p.agree(smallViews...)
			// The binary does not end by itself once a GPU is lost.
			p.agreeOnRounds(everyMetric, 1)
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
			p.agree(everyMetric + " -c 1")
			p.agree(smallViews...)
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
`}).agree("nvlink -s -c -e", "nvlink -p", "nvlink -R -gt d")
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

// No id here starts with a letter, as in "mig -lci -gi x". For one that does, the binary
// reads an uninitialized variable (valgrind shows it), so its answer follows what the library left on the stack.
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
mig x|mig -gi 9|mig -C|mig -lgi=1|mig -lci -gi|mig -lci -gi=|mig -lci -gi 0x|mig -lci -gi 1,9 -ci 5|mig -lgi -i 1|mig -lgipp -i 1|mig -lgip -i 0
mig -lgi -i 9|mig -lci -lgi|mig -dci -lcip|mig -cgi 5 -lgipp|mig -cgi|mig -cgi=|mig -cgi x|mig -cgi :1|mig -cgi 5:1|mig -cgi 0x5|mig -dgi
mig --list-gpu-instances --id=0|mig --list-compute-instances --gpu-instance-id=0|mig --list-compute-instance-profiles
mig --list-gpu-instance-profiles --id 0|mig --list-gpu-instance-possible-placements|mig -cci -dci|mig -cci -i 0 x|mig -cci=|mig -cci :1|mig -dci -ci=
mig --destroy-compute-instance --compute-instance-id=1|mig --create-compute-instance=0:0|mig -cci default:0|mig -dci|mig --destroy-gpu-instance
mig --create-gpu-instance=05:2x,,2g.40gb:x --default-compute-instance|mig -lci`)...)
	p.agree("mig -dci", "mig -dgi", "-a", "-a -x", "-a=1")
	p.agreeOn("mig", "-cgi", "MIG 2g.40gb, 5")
	p.agreeOn("mig", "-cci", " 1c.2g.40gb")
}

func TestArgumentsOfTheSmallerCommands(t *testing.T) {
	t.Parallel()
	files := wiredFiles(t)
	files.Profile = strings.Replace(files.Profile, "nvlink:\n", "nvlink:\n  c2c_enabled: true\n", 1)
	p := newPair(t, files)
	p.agree(smallViews...)
	p.agree(commandsIn(`topo -c 99|topo -c x|topo -c -1|topo -c 0x10|topo -c=|topo -c|topo --cpu 0 -i 0|topo -c 0 -m|topo -C|topo -C -i 0,1|topo -M
topo -gnid|topo -C -c 0 -i 2 -m|topo -C -i 2 -p2p r|topo -c 0 -p2p r|topo -C -i 9|topo --get-numa-id-of-nearby-cpu --id=3
nvlink -gt r -i 0|nvlink -gt rd|nvlink -gt dd|nvlink -gt x|nvlink -gt dx|nvlink -gt d -l 1|nvlink -gt d -l 2|nvlink -gt|nvlink -gt=|nvlink -R -l 1
nvlink -R -l 5|nvlink -e -gt d -R -p -s -c -i 0|nvlink --remotelinkinfo --getthroughput=d|mig -lcipp -gi 9|mig -lcipp -lcip|mig -lcipp -lci
c2c -s -l 3|c2c -s -l 10|c2c -s -l x|c2c -i 0|c2c -l 1|c2c --status -i 9|c2c x|c2c -e
drain -q|drain -p 0000:1A:00.0|drain -q -p 0000:1A:00.0|drain --query --pciid=0000:2b:00.0|drain -q -p x|drain -q -p 1a:00.0|drain -p x
drain -q -p 0000:1B:00.0|drain -q -p 00000000:1a:00.0|drain -q -p 0000:1a:00.1|drain -q -p 0000:1a:00|drain -q -p 0:1a:0.0x|drain -q -i 0
conf-compute -grs|conf-compute -gc|conf-compute -gg|conf-compute -d|conf-compute -e|conf-compute -mgm|conf-compute -q|conf-compute -f -grs
conf-compute -f -f|conf-compute -f -i 9|conf-compute --get-cc-feature -i 1|vgpu x|vgpu -i 9
compute-policy --set-timeslice=2 -i 0,1|compute-policy --set-timeslice x|compute-policy --set-timeslice -1|compute-policy --set-timeslice
compute-policy -l --set-timeslice 1|compute-policy --list -i 3|compute-policy x
--dtd|--dtd -u|-q -x --dtd -i 3|-q -u -x --dtd|--dtd -l 1|--dtd -i 0|--dtd -x|--dtd -q|--dtd bogus|--dtd --query-gpu=name --format=csv
--list-blacklist-gpus|-B --list-blacklist-gpus|-pm 1 -dm 0|-pm 1 -acp 0
-B -i 0|-B -L|-u|-u -x|-u -d ECC|-q -u -d ECC|-q -u -x -d ECC|-q -u -i 0|-q -u -i x|-q --unit -i ,|--query-gpu=name --format=csv -u
power-smoothing|-q -d POWER_SMOOTHING|nvlink --info`)...)
}

// Whatever NVIDIA's help lists is either simulated or says that it is not.
func TestNoRealOptionIsCalledAMistake(t *testing.T) {
	t.Parallel()
	files := wiredFiles(t)
	p := newPair(t, files)
	option := regexp.MustCompile(`(?m)(?:^ +|, +|\[|\| )(--?[a-zA-Z][\w-]*)`)
	for _, word := range strings.Split(",topo,nvlink,mig,dmon,pmon,c2c,drain,vgpu,conf-compute,compute-policy", ",") {
		help := p.runTheirs(strings.Fields(word + " -h")).Stdout
		options := option.FindAllStringSubmatch(help, -1)
		if len(options) < 6 {
			t.Fatalf("found only %q in the help of %q", options, word)
		}
		for _, match := range options {
			// A few options are known only beside another.
			var said string
			known := slices.ContainsFunc([]string{"", "-pm 1", "--query-gpu=name"}, func(beside string) bool {
				said = render(t, files, smi.Layout550, word+" "+beside+" "+match[1]).Stdout
				return !strings.Contains(said, "not recognized")
			})
			if !known {
				t.Errorf("nvidia-smi %s %s: %s", word, match[1], said)
			}
		}
	}
}

// The binary takes these too, though its help does not list them, or not beside a setter.
func TestNoUnlistedOptionIsCalledAMistake(t *testing.T) {
	t.Parallel()
	p := newPair(t, wiredFiles(t))
	for _, args := range [][]string{
		{"-dm", "0"}, {"--driver-model=0"}, {"-fdm", "0"}, {"--force-driver-model=0"}, {"-acp", "0"},
		{"--applications-clocks-permission=UNRESTRICTED"}, {"-pm", "1", "--debug=" + filepath.Join(t.TempDir(), "log")},
	} {
		if theirs, ours := p.runTheirs(args), p.runOurs(args); theirs.Status != 0 || ours.Status != 3 || ours.Stdout != "" {
			t.Errorf("nvidia-smi %s: NVIDIA's gave %+v, and ours %+v", args, theirs, ours)
		}
	}
}
