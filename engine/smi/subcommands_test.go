package smi_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestChanges(t *testing.T) {
	for command, want := range map[string]bool{
		"-pl 300": true, "-i 0 --persistence-mode=1": true, "-rac": true, "-r": true, "-c 3": true,
		"mig -cgi 19 -C": true, "mig -cci": true, "mig -dci": true, "mig -dgi -lci": true,
		"": false, "mig -lgi": false, "mig -dgi -lgi": false, "mig -dgi -h": false,
		"mig -C": false, "nvlink -e -p": false, "topo -m": false, "-pl": false,
	} {
		if got := smi.Changes(strings.Fields(command)); got != want {
			t.Errorf("%q: got %v", command, got)
		}
	}
}

func TestSubcommandsHaveTheirOwnHelp(t *testing.T) {
	node := newNode(t, sample, "", "")
	for _, word := range []string{"topo", "nvlink", "mig", "c2c", "conf-compute", "compute-policy"} {
		help := run(node, smi.LayoutAuto, word+" -h").Stdout
		for _, name := range completions(node, word, "") {
			if !strings.Contains(help, strings.TrimSuffix(name, "=")) {
				t.Errorf("the help of %s lacks %s", word, name)
			}
		}
		if alone := run(node, smi.LayoutAuto, word); alone.Stdout != help || alone.Status != 0 || strings.Contains(help, "--query-gpu") {
			t.Errorf("%s alone gives %+v", word, alone)
		}
	}
	if got, want := run(node, smi.LayoutAuto, "mig -i 0").Stdout, run(node, smi.LayoutAuto, "mig -h").Stdout; got != want {
		t.Errorf("without an action: got %q, want %q", got, want)
	}
}

func TestProfileNamesComplete(t *testing.T) {
	if got := completions(busyH100(t), "mig", "-cgi", "3g.40gb,1g.1"); !slices.Equal(got, []string{"3g.40gb,1g.10gb", "3g.40gb,1g.10gb+me"}) {
		t.Errorf("got %q", got)
	}
}

func TestSubcommandValuesLeadToTheirKeys(t *testing.T) {
	node := busyH100(t)
	for _, c := range []struct{ command, text, key string }{
		{"topo -m", "NV18", "nvlink.switches"},
		{"topo -m", "0-63", "numa_node"},
		{"nvlink -s -i 1", "26.562 GB/s", "nvlink.bandwidth_per_link_mbps"},
		{"mig -lgi", "0:4", "mig.gpu_instances"},
	} {
		result := run(node, smi.LayoutAuto, c.command)
		i := slices.IndexFunc(result.Spans, func(s smi.Span) bool { return result.Stdout[s.Start:s.End] == c.text })
		if i < 0 {
			t.Fatalf("%s shows no %s:\n%s", c.command, c.text, result.Stdout)
		}
		if why := node.Explain(result.Spans[i].Reading); !strings.HasSuffix(why.Key, c.key) {
			t.Errorf("%s in %s: %+v", c.text, c.command, why)
		}
	}
}

func TestLayout580LacksTheFaultsOf550(t *testing.T) {
	board, _ := profiles.Lookup("rtx-pro-6000")
	graphics := newNode(t, board.Profile, board.Table, `all: {mig: {mode_current: "enabled"}}`)
	for layout, has := range map[smi.Layout]bool{smi.Layout550: false, smi.Layout580: true} {
		if got := run(graphics, layout, "mig -lgip").Stdout; strings.Contains(got, "+gfx") != has {
			t.Errorf("layout %s:\n%s", layout, got)
		}
		failing := newNode(t, sample, "", `devices: {"0": {failure: {mode: lost, after_calls: 1}}}`)
		if got := run(failing, layout, "dmon -s p").Stdout; strings.Contains(got, "\n    1 ") != has {
			t.Errorf("layout %s:\n%s", layout, got)
		}
		if got := run(busyH100(t), layout, "-i 0,1 -lgc tdp,unlimited").Stdout; strings.Contains(got, "gpuClkMax tdp") == has {
			t.Errorf("layout %s:\n%s", layout, got)
		}
	}
}

func TestAnOldDriverSetsThePowerLimitWithTheOlderCall(t *testing.T) {
	node := newNode(t, strings.Replace(sample, "550.54.15", "470.256.02", 1), "", "")
	set := run(node, smi.LayoutAuto, "-i 0 -pl 200")
	if got := run(node, smi.LayoutAuto, "-i 0 --query-gpu=power.limit --format=csv,noheader").Stdout; got != "200.00 W\n" {
		t.Errorf("the limit is %q after %q", got, set.Stdout)
	}
}
